from itertools import combinations
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from balancer_gui.api import (
    Change,
    Context,
    Floats,
    Ints,
    NewRows,
    Rows,
    Slider,
    grow_classes,
    one_blas_thread,
    share_out,
)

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
        growing = self.growing_classes(rows, context)
        with one_blas_thread():
            supports = self._support_vectors(rows, growing.tolist(), context.part(0, 0.9))
        judged = np.flatnonzero(supports & np.isin(rows.labels, growing))
        foreign_shares = self.shares_of_other_classes(rows, judged, self.m, context.part(0.9, 0.95))

        def make(members: Ints, count: int, context: Context) -> NewRows:
            seeds = members[supports[members]]
            return self._grown_from(rows, seeds, foreign_shares[seeds], members, count, context)

        return grow_classes(rows, self.amount, context.part(0.95, 1), make)

    def _support_vectors(self, rows: Rows, growing: list[int], context: Context) -> NDArray[np.bool_]:
        """Of the growing classes: against each other class as in scikit-learn, or against many at once."""
        classes, supports = np.flatnonzero(rows.counts).tolist(), np.zeros(len(rows), bool)
        in_pairs = len(classes) <= _MOST_PAIRED_CLASSES
        if in_pairs:
            contests = [(a, [b]) for a, b in combinations(classes, 2) if a in growing or b in growing]
        else:
            contests = [(own, [other for other in classes if other != own]) for own in growing]
        svm = RadialSvm(context.coordinates(rows, distance=self.distance))
        context.expect(
            sum(svm.seconds(rows.counts[own], rows.counts[rivals].sum()) for own, rivals in contests)
        )
        for done, (own, rivals) in enumerate(contests):
            part = context.turn(done, len(contests))
            found = svm.supports(rows.members(own), np.flatnonzero(np.isin(rows.labels, rivals)), part)
            supports[found if in_pairs else found[rows.labels[found] == own]] = True
        return supports

    def _grown_from(
        self, rows: Rows, seeds: Ints, foreign_share: Floats, members: Ints, count: int, context: Context
    ) -> NewRows:
        if len(seeds):
            self.note_few_judges(rows, self.m, context)
        seeds, inwards = seeds[foreign_share < 1], foreign_share[foreign_share < 1] >= 0.5
        if not len(seeds):
            self.note_no_border(rows, members, context)
            return self.new_rows(rows, members, count, context)
        neighbours = self.partners(rows, seeds, members, context.part(0, 0.8))
        starts = share_out(count, np.ones(len(seeds)), context.rng)
        gaps: Floats = context.rng.random((count, rows.numbers.shape[1] if self.placement == "box" else 1))
        gaps *= np.where(inwards[starts], 1, -self.out_step)[:, None]
        return self.between(
            rows, neighbours, starts, context.part(0.8, 1), gaps if self.placement == "box" else gaps[:, 0]
        )
