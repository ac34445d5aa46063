from functools import cache
from typing import Annotated

import numpy as np
from pydantic import Field

from balancer_gui.api import Change, Context, Floats, Ints, NewRows, Rows, Slider, grow_classes, share_out

from .border import BorderSmote
from .support_vectors import RadialSvm

_MOST_PAIRED_CLASSES = 10


class SvmSmote(BorderSmote):
    """SMOTE from the rows that hold up a class's border in a support vector machine.

    Where few other rows are near, it grows the class outwards. Use it on small tables.
    """

    id = "svm_smote"
    title = "SVM-SMOTE"
    also_called = ("borderline over-sampling", "support vectors")
    rank = 6
    source = "Nguyen, Cooper and Kamei, 2011"
    citations = (
        "Nguyen, H. M., Cooper, E. W., & Kamei, K. (2011). Borderline over-sampling for imbalanced data "
        "classification. International Journal of Knowledge Engineering and Soft Data Paradigms, 3(1), 4–21.",
    )
    is_slow = True
    recipe_format = 2

    m: Annotated[int, Slider(2, 30)] = Field(
        default=10,
        ge=2,
        le=1000,
        title="Border neighbours (m)",
        description="A seed grows inwards when at least half of this many nearest rows belong to other "
        "classes, and outwards when fewer do. If all do, it is noise, and no seed.",
    )
    out_step: float = Field(
        default=0.5,
        ge=0,
        le=1,
        title="Outward step",
        description="How far a row may grow outwards, as a share of its seed's distance to the neighbour.",
    )

    def resample(self, rows: Rows, context: Context) -> Change:
        @cache
        def machine() -> RadialSvm:
            svm = RadialSvm(context.coordinates(rows, distance=self.distance))
            context.expect(svm.seconds(len(rows) - rows.counts.max()))
            return svm

        def make(members: Ints, count: int, context: Context) -> NewRows:
            seeds = _support_vectors(machine(), rows, members, context.part(0, 0.9))
            return self._grown_from(rows, seeds, members, count, context.part(0.9, 1))

        return grow_classes(rows, self.amount, context, make)

    def _grown_from(self, rows: Rows, seeds: Ints, members: Ints, count: int, context: Context) -> NewRows:
        foreign_share = (
            self.share_of_other_classes(rows, seeds, self.m, context.part(0, 0.5))
            if len(seeds)
            else np.empty(0)
        )
        seeds, inwards = seeds[foreign_share < 1], foreign_share[foreign_share < 1] >= 0.5
        if not len(seeds):
            neighbours, weights = self.plain_smote_parents(rows, members, context.part(0.5, 0.8))
            return self.between(
                rows, neighbours, share_out(count, weights, context.rng), context.part(0.8, 1)
            )
        neighbours = self.partners(rows, seeds, members, context.part(0.5, 0.8))
        starts = share_out(count, np.ones(len(seeds)), context.rng)
        gaps: Floats = context.rng.random((count, rows.numbers.shape[1] if self.placement == "box" else 1))
        gaps *= np.where(inwards[starts], 1, -self.out_step)[:, None]
        return self.between(
            rows, neighbours, starts, context.part(0.8, 1), gaps if self.placement == "box" else gaps[:, 0]
        )


def _support_vectors(svm: RadialSvm, rows: Rows, members: Ints, context: Context) -> Ints:
    """The class's own, against each other class in turn as in scikit-learn, or against many at once."""
    own = rows.labels[members[0]]
    others = [label for label in np.flatnonzero(rows.counts).tolist() if label != own]
    if len(others) < _MOST_PAIRED_CLASSES:
        rivals = [rows.members(label) for label in others]
    else:
        rivals = [np.flatnonzero(rows.labels != own)]
    supports = np.zeros(len(members), bool)
    for done, rival in enumerate(rivals):
        supports |= svm.supports(members, rival, context.part(done / len(rivals), (done + 1) / len(rivals)))
    return members[supports]
