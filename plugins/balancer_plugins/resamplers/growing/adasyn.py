from balancer_gui.api import Change, Context, Floats, Ints, Neighbours, Rows

from .border import BorderSmote


class Adasyn(BorderSmote):
    """SMOTE that adds most where other classes crowd in. Use it on clean data, since it also grows noise."""

    id = "adasyn"
    title = "ADASYN"
    rank = 4
    source = "He, Bai, Garcia and Li, 2008"
    citations = (
        "He, H., Bai, Y., Garcia, E. A., & Li, S. (2008). ADASYN: Adaptive synthetic sampling approach for "
        "imbalanced learning. IEEE International Joint Conference on Neural Networks, 1322–1328.",
    )

    def resample(self, rows: Rows, context: Context) -> Change:
        return self.grown_at_border(rows, self.k, self._crowded_rows, context)

    def _crowded_rows(
        self, rows: Rows, members: Ints, foreign_share: Floats, context: Context
    ) -> tuple[Neighbours, Floats]:
        if not (crowded := foreign_share > 0).any():
            return self.plain_smote_parents(rows, members, context)
        return self.partners(rows, members[crowded], members, context), foreign_share[crowded]
