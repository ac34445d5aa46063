from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from balancer_gui.api import Change, Context, Floats, Ints, Neighbours, Rows, Slider

from .border import BorderSmote


class BorderlineSmote(BorderSmote):
    """SMOTE from only the rows on a class's border. Use it when a model errs where the classes meet."""

    id = "borderline_smote"
    title = "Borderline-SMOTE"
    rank = 3
    source = "Han, Wang and Mao, 2005"
    citations = (
        "Han, H., Wang, W.-Y., & Mao, B.-H. (2005). Borderline-SMOTE: A new over-sampling method in "
        "imbalanced data sets learning. International Conference on Intelligent Computing, 878–887.",
    )

    kind: Literal[1, 2] = Field(
        default=1,
        title="Kind",
        description="Kind 1 grows towards rows of the same class. "
        "Kind 2 also grows towards other classes, at most halfway.",
    )
    m: Annotated[int, Slider(2, 30)] = Field(
        default=10,
        ge=2,
        le=1000,
        title="Border neighbours (m)",
        description="A row is on the border when at least half, but not all, "
        "of this many nearest rows belong to other classes.",
    )

    def resample(self, rows: Rows, context: Context) -> Change:
        return self.grown_at_border(rows, self.m, self._border_rows, context)

    def _border_rows(
        self, rows: Rows, members: Ints, foreign_share: Floats, context: Context
    ) -> tuple[Neighbours, Floats]:
        border = members[(foreign_share >= 0.5) & (foreign_share < 1)]
        if not len(border):
            return self.plain_smote_parents(rows, members, context)
        if self.kind == 2:
            return context.neighbours(rows, self.k, of=border, distance=self.distance), np.ones(len(border))
        return self.partners(rows, border, members, context), np.ones(len(border))
