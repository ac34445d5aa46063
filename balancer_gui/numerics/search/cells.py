"""Grouping points that lie close together."""

import numpy as np

from ..arrays import Floats, Ints


def compact_cells(coordinates: Floats, most: int) -> list[Ints]:
    """Split the points in two, again and again, until no cell holds more than `most`."""
    cells, waiting = [], [np.arange(len(coordinates))]
    while waiting:
        cell = waiting.pop()
        if len(cell) <= most:
            cells.append(cell)
            continue
        side = _two_means(coordinates[cell])
        # Peeling off a few outliers at a time would take quadratic time, so then halve instead.
        if min(side.sum(), (~side).sum()) < max(1, len(cell) // 64):
            side = np.arange(len(cell)) < len(cell) // 2
        waiting += [cell[side], cell[~side]]
    return cells


def _two_means(points: Floats) -> np.typing.NDArray[np.bool_]:
    """Which side each point falls on, with the two centres learned from a sample."""
    sample = points[:: max(1, len(points) // 256)]
    middle = sample.mean(axis=0)
    sample = sample - middle
    direction, border = sample[np.square(sample).sum(axis=1).argmax()], 0.0
    for _ in range(4):
        side = sample @ direction > border
        if side.all() or not side.any():
            break
        one, other = sample[side].mean(axis=0), sample[~side].mean(axis=0)
        direction = one - other
        border = (one + other) @ direction / 2
    return points @ direction > border + middle @ direction
