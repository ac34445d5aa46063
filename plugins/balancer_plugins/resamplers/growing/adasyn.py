from balancer_gui.api import Context, Floats, Ints, Neighbours, Rows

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

    def first_parents(self, rows: Rows, members: Ints, context: Context) -> tuple[Neighbours, Floats]:
        foreign_share = self.share_of_other_classes(rows, members, self.k, context.part(0, 0.8))
        crowded, rest = foreign_share > 0, context.part(0.8, 1)
        if not crowded.any():
            return self.plain_smote_parents(rows, members, rest)
        return self.partners(rows, members[crowded], members, rest), foreign_share[crowded]
