"""A support vector machine with the settings of scikit-learn's SVC, which cannot be followed or stopped."""

import numpy as np

from balancer_gui.api import Context, Floats, Ints

_TOLERANCE = 1e-3
_WORKING_ROWS = 256
"""On each side. Twice as many may stay on from earlier rounds."""
_CELLS_AT_ONCE = 2**17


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
