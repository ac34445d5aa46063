"""The last word on which candidates are nearest."""

import numpy as np

from ..arrays import Floats, Ints
from ..distance import Points
from ..parallel import slices


def best_candidates(
    asking: Points, pool: Points, askers: Ints, candidates: Ints, k: int, farthest: bool = False
) -> tuple[Ints, Floats]:
    """Each asking point's best `k` of the pairs (`askers[i]`, `candidates[i]`). It has at least `k`."""
    squared = np.concatenate(
        [
            asking.squared_distances(askers[part], pool, candidates[part])
            for part in slices(len(askers), 16_384)
        ]
    )
    order = np.lexsort((candidates, -squared if farthest else squared, askers))
    best = order[np.searchsorted(askers[order], np.arange(len(asking)))[:, None] + np.arange(k)]
    return candidates[best], squared[best]


def best_of_all(asking: Points, pool: Points, k: int, farthest: bool = False) -> tuple[Ints, Floats]:
    """The same, with every pair as a candidate."""
    askers = np.arange(len(asking))[:, None]
    squared = asking.squared_distances(askers, pool, np.arange(len(pool))[None])
    best = np.argsort(-squared if farthest else squared, axis=1, kind="stable")[:, :k]
    return best, squared[askers, best]
