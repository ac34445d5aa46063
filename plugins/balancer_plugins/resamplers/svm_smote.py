"""Defines SVM-SMOTE, which makes synthetic rows from a class's support vectors, and the SVM to find them."""

from itertools import combinations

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
    grow_classes,
    one_blas_thread,
    share_out,
)

from .base import BorderNeighbourCount
from .border_smote import BorderSmote

_MOST_PAIRED_CLASSES = 10
_TOLERANCE = 1e-3
_WORKING_ROWS = 256
"""A round takes this many rows from each side. Twice as many may stay on from earlier rounds."""
_CELLS_AT_ONCE = 2**17


class SvmSmote(BorderSmote):
    """Runs SMOTE from the support vectors.

    Use it on small tables, to add rows near the class border that a support vector machine (SVM) finds.
    """

    id = "svm_smote"
    title = "SVM-SMOTE"
    also_called = ("SVMSMOTE", "support vector machine")
    rank = 6
    source = "Nguyen, Cooper and Kamei, 2011"
    citations = (
        "Nguyen, H. M., Cooper, E. W., & Kamei, K. (2011). Borderline over-sampling for imbalanced data "
        "classification. International Journal of Knowledge Engineering and Soft Data Paradigms, 3(1), 4–21.",
    )
    is_slow = True

    m: BorderNeighbourCount = Field(
        default=10,
        description="If fewer than half of a row's m nearest neighbours are in other classes, synthetic "
        "rows are placed outwards from it. If all of them are, the row is skipped as noise.",
    )
    out_step: float = Field(
        default=0.5,
        ge=0,
        le=1,
        title="Outward step",
        description="A synthetic row can be placed this far outwards, as a proportion of the distance "
        "between its source rows.",
    )

    def resample(self, rows: Rows, context: Context) -> Change:
        growing = self.growing_classes(rows, context)
        with one_blas_thread():
            supports = self._support_vectors(rows, growing.tolist(), context.part(0, 0.9))
        judged = np.flatnonzero(supports & np.isin(rows.labels, growing))
        other_shares = self.shares_of_other_classes(rows, judged, self.m, context.part(0.9, 0.95))

        def make(members: Ints, count: int, context: Context) -> NewRows:
            if supports[members].any():
                self.note_too_few_rows(rows, self.m, context)
            parents = members[supports[members] & (other_shares[members] < 1)]
            if not len(parents):
                return self.grow_without_border(rows, members, count, context)
            neighbours = self.class_neighbours(rows, parents, members, context.part(0, 0.8))
            starts = share_out(count, np.ones(len(parents)), context.rng)
            steps = self._step_lengths(rows, other_shares[parents[starts]] >= 0.5, context)
            return self.synthesise(rows, neighbours, starts, context.part(0.8, 1), steps)

        return grow_classes(rows, self.amount, context.part(0.95, 1), make)

    def _support_vectors(self, rows: Rows, growing: list[int], context: Context) -> NDArray[np.bool_]:
        """Mark the growing classes' support vectors, against each other class or, if many, against all."""
        classes = np.flatnonzero(rows.counts).tolist()
        supports = np.zeros(len(rows), bool)
        if in_pairs := len(classes) <= _MOST_PAIRED_CLASSES:  # scikit-learn pairs the classes too.
            problems = [(a, [b]) for a, b in combinations(classes, 2) if a in growing or b in growing]
        else:
            problems = [(own, [other for other in classes if other != own]) for own in growing]
        svm = RadialSvm(context.coordinates(rows, distance=self.distance))
        context.expect(
            sum(svm.estimate_seconds(rows.counts[own], rows.counts[others].sum()) for own, others in problems)
        )
        for done, (own, others) in enumerate(problems):
            part = context.turn(done, len(problems))
            found = svm.support_vectors(rows.members(own), np.flatnonzero(np.isin(rows.labels, others)), part)
            supports[found if in_pairs else found[rows.labels[found] == own]] = True
        return supports

    def _step_lengths(self, rows: Rows, inwards: NDArray[np.bool_], context: Context) -> Floats:
        """Draw a step length for each synthetic row, or in a box for each cell. Outward ones are negative."""
        steps = context.rng.random((len(inwards), rows.numbers.shape[1] if self.placement == "box" else 1))
        steps *= np.where(inwards, 1, -self.out_step)[:, None]
        return steps if self.placement == "box" else steps[:, 0]


class RadialSvm:
    """Finds support vectors as scikit-learn's SVC does by default, but reports progress and can be cancelled.

    It solves the dual problem for C = 1, on a few hundred rows at a time (Joachims, 1999).
    A row's weight is signed by its side. Its error is its side, +1 or -1, less the weighted sum of its kernel
    with all rows. The weights are best when none that may rise has a greater error than one that may fall.
    """

    def __init__(self, points: Floats) -> None:
        spread = np.sqrt(points.shape[1] * points.var()) or 1.0
        self._points = (points - points.mean(axis=0)) / spread

    def estimate_seconds(self, positives: int, negatives: int) -> float:
        """Return a rough guess for so many rows on two sides that overlap."""
        rows = positives + negatives
        supports = np.sqrt(min(positives, negatives) * rows) / 2
        return supports * (rows * (self._points.shape[1] + 50) * 3e-10 + 6e-4)

    def support_vectors(self, positives: Ints, negatives: Ints, context: Context) -> Ints:
        positions = np.append(positives, negatives)
        points = self._points[positions]
        # A row of `left` times a row of `right` is minus the squared distance between the two points.
        squares = np.square(points).sum(axis=1)
        ones = np.ones(len(points))
        left = np.column_stack([2 * points, -squares, -ones]).astype(np.float32)
        right = np.column_stack([points, ones, squares]).astype(np.float32)
        errors = np.repeat([1.0, -1.0], [len(positives), len(negatives)])
        weights = np.zeros(len(points))
        upper = np.maximum(errors, 0)
        working = np.empty(0, np.intp)
        done = 0.0
        for _ in range(1000 + len(points) // 10):  # The limit is ample, but rounding must not loop for ever.
            rising = np.where(weights < upper, errors, -np.inf)
            falling = np.where(weights > upper - 1, errors, np.inf)
            if (violation := rising.max() - falling.min()) < _TOLERANCE:
                break
            done = max(done, np.log(2 / violation) / np.log(2 / _TOLERANCE))
            # Without the rows whose weights are still free, each round would undo much of the last.
            free = working[weights[working] % 1 != 0]
            worst = np.union1d(_smallest(-rising), _smallest(falling))
            working = np.append(worst, free[~np.isin(free, worst)][: 2 * _WORKING_ROWS])
            kernel = np.exp(left[working] @ right[working].T).astype(float)
            better = _optimise_pairs(kernel, weights[working], errors[working], upper[working], violation / 5)
            steps = (better - weights[working]).astype(np.float32)
            weights[working] = better
            moved = right[working[steps != 0]].T
            steps = steps[steps != 0]
            size = _CELLS_AT_ONCE // max(len(steps), 1)
            for start in range(0, len(points), size):
                context.progress(done)
                kernel = np.exp(left[start : start + size] @ moved)
                errors[start : start + size] -= np.einsum("ij,j->i", kernel, steps)
        return positions[weights != 0]


def _smallest(values: Floats) -> Ints:
    count = min(_WORKING_ROWS, len(values))
    return np.argpartition(values, count - 1)[:count]


def _optimise_pairs(
    kernel: Floats, weights: Floats, errors: Floats, upper: Floats, tolerance: float
) -> Floats:
    """Move weight within the pair that gains most (Fan, Chen and Lin, 2005), again and again."""
    curvatures = np.maximum(2 - 2 * kernel, 1e-12)
    lower = upper - 1
    for _ in range(4 * len(weights)):
        up = np.where(weights < upper, errors, -np.inf).argmax()
        violations = np.where(weights > lower, errors[up] - errors, 0)
        if violations.max() < tolerance:
            break
        down = (violations * np.abs(violations) / curvatures[up]).argmax()
        room_up = upper[up] - weights[up]
        room_down = weights[down] - lower[down]
        step = min(violations[down] / curvatures[up, down], room_up, room_down)
        weights[up] = upper[up] if step == room_up else weights[up] + step
        weights[down] = lower[down] if step == room_down else weights[down] - step
        errors -= step * (kernel[up] - kernel[down])
    return weights
