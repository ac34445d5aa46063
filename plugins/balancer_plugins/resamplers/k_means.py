"""Clusters points by k-means, for the resamplers that need clusters.

This version reports progress, can be cancelled, and gives the same answer on any number of threads.
"""

import numpy as np

from balancer_gui.api import Context, Floats, Ints, one_blas_thread

_INITIAL_BATCHES = 16
_MOST_ROUNDS = 15
_CELLS_AT_ONCE = 2**18


def k_means(points: Floats, clusters: int, context: Context) -> Floats:
    """Return the centres. There are fewer than asked if there are too few distinct points."""
    context.expect(len(points) * clusters * (points.shape[1] + 30) * _MOST_ROUNDS * 4e-11)
    centres = _initial_centres(points, clusters, context.part(0, 0.1))
    previous_labels = np.full(len(points), -1)
    for done in range(_MOST_ROUNDS):
        part = context.part(0.1 + 0.9 * done / _MOST_ROUNDS, 0.1 + 0.9 * (done + 1) / _MOST_ROUNDS)
        labels, _ = nearest_centres(points, centres, part)
        sizes = np.bincount(labels, minlength=len(centres))
        sums = np.column_stack([np.bincount(labels, column, len(centres)) for column in points.T])
        centres[sizes > 0] = sums[sizes > 0] / sizes[sizes > 0, None]
        if (labels != previous_labels).mean() < 0.005:
            break
        previous_labels = labels
    return centres


def nearest_centres(points: Floats, centres: Floats, context: Context) -> tuple[Ints, Floats]:
    """Return each point's nearest centre, and its squared distance from it."""
    middle = centres.mean(axis=0)  # Far from 0, the products below would lose their last digits.
    scorer = np.vstack([-2 * (centres - middle).T, np.square(centres - middle).sum(axis=1)])
    size = max(_CELLS_AT_ONCE // max(scorer.shape), 16)
    labels = np.empty(len(points), np.intp)
    squared = np.empty(len(points))
    with one_blas_thread():
        for start in range(0, len(points), size):
            context.progress(start / len(points))
            block = points[start : start + size]
            nearest = (np.column_stack([block - middle, np.ones(len(block))]) @ scorer).argmin(axis=1)
            offsets = block - centres[nearest]
            labels[start : start + size] = nearest
            squared[start : start + size] = np.einsum("ij,ij->i", offsets, offsets)
    return labels, squared


def _initial_centres(points: Floats, clusters: int, context: Context) -> Floats:
    """Draw each centre by its squared distance from the others, as k-means++ does, but in batches."""
    chosen = context.rng.integers(len(points), size=1)
    latest = chosen
    squared = np.full(len(points), np.inf)
    while len(chosen) < clusters:
        part = context.part((len(chosen) - len(latest)) / clusters, len(chosen) / clusters)
        squared = np.minimum(squared, nearest_centres(points, points[latest], part)[1])
        if not len(apart := np.flatnonzero(squared)):
            break
        count = min(-(-clusters // _INITIAL_BATCHES), len(chosen), clusters - len(chosen), len(apart))
        # The smallest of these keys are a weighted sample without replacement.
        keys = context.rng.standard_exponential(len(apart)) / squared[apart]
        latest = apart[np.argpartition(keys, count - 1)[:count]]
        latest = latest[np.unique(points[latest], axis=0, return_index=True)[1]]
        chosen = np.append(chosen, latest)
    return points[chosen]
