"""Candidates from a k-d tree, which is fastest for a few numeric columns."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats, Ints
from ..distance import Points
from ..parallel import in_parallel, slices
from .ranking import best_candidates

_TIE = 1 + 1e-12


def search_tree(
    asking: Points, pool: Points, k: int, progress: Callable[[float], None]
) -> tuple[Ints, Floats]:
    from scipy.spatial import cKDTree  # Slow to import, and many runs never search.

    def build(numbers: Floats) -> "cKDTree":
        return cKDTree(numbers, leafsize=64, balanced_tree=False)

    # With both sides in leaf order, one query finds in the processor's cache what the last one used.
    pool_order = build(pool.numbers).indices
    tree = build(pool.numbers[pool_order])
    asking_order = (
        pool_order if np.array_equal(asking.numbers, pool.numbers) else build(asking.numbers).indices
    )

    def answer(points: Points, reach: int) -> tuple[Ints, Floats]:
        reach = min(reach, len(pool))
        distances, leaves = (np.reshape(part, (-1, reach)) for part in tree.query(points.numbers, reach))
        candidates = pool_order[leaves]
        found = candidates[:, :k]
        squared = points.squared_distances(np.arange(len(points))[:, None], pool, found)
        tied = (distances[:, 1:] <= distances[:, :-1] * _TIE).any(axis=1)
        # Where a tie runs to the last candidate, more points may share it.
        unsure = (distances[:, -1] <= distances[:, k - 1] * _TIE) & (reach < len(pool))
        if len(rows := np.flatnonzero(tied & ~unsure)):
            askers = np.repeat(np.arange(len(rows)), reach)
            found[rows], squared[rows] = best_candidates(
                points.take(rows), pool, askers, candidates[rows].ravel(), k
            )
        if len(rows := np.flatnonzero(unsure)):
            found[rows], squared[rows] = answer(points.take(rows), 3 * reach)
        return found, squared

    found, squared = np.empty((len(asking), k), np.intp), np.empty((len(asking), k))
    parts = [asking_order[part] for part in slices(len(asking), max(64, 16_384 // k))]
    answers = in_parallel(lambda part: answer(asking.take(part), k + 1), parts, progress)
    for part, part_answer in zip(parts, answers, strict=True):
        found[part], squared[part] = part_answer
    return found, squared
