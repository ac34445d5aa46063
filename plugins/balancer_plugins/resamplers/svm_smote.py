"""Defines SVM-SMOTE, which makes synthetic rows from a class's support vectors, and the SVM to find them."""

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

from .border_smote import BorderSmote

_MOST_PAIRED_CLASSES = 10

_TOLERANCE = 1e-3
_WORKING_ROWS = 256
"""On each side. Twice as many may stay on from earlier rounds."""
_CELLS_AT_ONCE = 2**17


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


class RadialSvm:
    """It solves the dual problem for C = 1, on a few hundred rows at a time (Joachims, 1999).

    A row's weight is signed by its side. Its error is its side, +1 or -1, less the weighted sum of its kernel
    with all rows. The weights are best when none that may rise has a greater error than one that may fall.
    """

    def __init__(self, points: Floats) -> None:
        spread = np.sqrt(points.shape[1] * points.var()) or 1.0
        self._points = (points - points.mean(axis=0)) / spread

    def seconds(self, ones: int, others: int) -> float:
        """A rough guess, for so many rows on two sides that overlap."""
        rows = ones + others
        supports = np.sqrt(min(ones, others) * rows) / 2
        return supports * (rows * (self._points.shape[1] + 50) * 3e-10 + 6e-4)

    def supports(self, ones: Ints, others: Ints, context: Context) -> Ints:
        """The support vectors of both sides."""
        points = self._points[np.append(ones, others)]
        # The product of a row of each is minus their squared distance.
        squares, unit = np.square(points).sum(axis=1), np.ones(len(points))
        left = np.column_stack([2 * points, -squares, -unit]).astype(np.float32)
        right = np.column_stack([points, unit, squares]).astype(np.float32)
        errors = np.repeat([1.0, -1.0], [len(ones), len(others)])
        weights, most = np.zeros(len(points)), np.maximum(errors, 0)
        work, done = np.empty(0, np.intp), 0.0
        for _ in range(1000 + len(points) // 10):  # Ample, but rounding must not keep it going for ever.
            rising = np.where(weights < most, errors, -np.inf)
            falling = np.where(weights > most - 1, errors, np.inf)
            if (gap := rising.max() - falling.min()) < _TOLERANCE:
                break
            done = max(done, np.log(2 / gap) / np.log(2 / _TOLERANCE))
            # Without the rows whose weights are still free, each round would undo much of the last.
            worst, free = np.union1d(_least(-rising), _least(falling)), work[weights[work] % 1 != 0]
            work = np.append(worst, free[~np.isin(free, worst)][: 2 * _WORKING_ROWS])
            kernel = np.exp(left[work] @ right[work].T).astype(float)
            better = _improved(kernel, weights[work], errors[work], most[work], gap / 5)
            steps, weights[work] = (better - weights[work]).astype(np.float32), better
            moved, steps = right[work[steps != 0]].T, steps[steps != 0]
            size = _CELLS_AT_ONCE // max(len(steps), 1)
            for start in range(0, len(points), size):
                context.progress(done)
                kernel = np.exp(left[start : start + size] @ moved)
                errors[start : start + size] -= np.einsum("ij,j->i", kernel, steps)
        return np.append(ones, others)[weights != 0]


def _least(values: Floats) -> Ints:
    count = min(_WORKING_ROWS, len(values))
    return np.argpartition(values, count - 1)[:count]


def _improved(kernel: Floats, weights: Floats, errors: Floats, most: Floats, tolerance: float) -> Floats:
    """Moves weight within the pair that gains most (Fan, Chen and Lin, 2005), again and again."""
    curvatures, least = np.maximum(2 - 2 * kernel, 1e-12), most - 1
    for _ in range(4 * len(weights)):
        up = np.where(weights < most, errors, -np.inf).argmax()
        gaps = np.where(weights > least, errors[up] - errors, 0)
        if gaps.max() < tolerance:
            break
        down = (gaps * np.abs(gaps) / curvatures[up]).argmax()
        room_up, room_down = most[up] - weights[up], weights[down] - least[down]
        step = min(gaps[down] / curvatures[up, down], room_up, room_down)
        weights[up] = most[up] if step == room_up else weights[up] + step
        weights[down] = least[down] if step == room_down else weights[down] - step
        errors -= step * (kernel[up] - kernel[down])
    return weights
