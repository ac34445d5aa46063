"""Clusters points by k-means, for the resamplers that need clusters.

This version reports progress, can be cancelled, and gives the same answer on any number of threads.
"""

import numpy as np

from balancer_gui.api import Context, Floats, Ints, one_blas_thread

_SEEDING_ROUNDS = 16
_MOST_ROUNDS = 15
_CELLS_AT_ONCE = 2**18


def k_means_seconds(rows: int, columns: int, clusters: int) -> float:
    return rows * clusters * (columns + 30) * _MOST_ROUNDS * 4e-11


def k_means(points: Floats, clusters: int, context: Context) -> Floats:
    """The centres. There are fewer where the distinct points run out."""
    centres = _first_centres(points, clusters, context.part(0, 0.1))
    earlier = np.full(len(points), -1)
    for done in range(_MOST_ROUNDS):
        part = context.part(0.1 + 0.9 * done / _MOST_ROUNDS, 0.1 + 0.9 * (done + 1) / _MOST_ROUNDS)
        labels, _ = nearest_centres(points, centres, part)
        sizes = np.bincount(labels, minlength=len(centres))
        sums = np.column_stack([np.bincount(labels, column, len(centres)) for column in points.T])
        centres[sizes > 0] = sums[sizes > 0] / sizes[sizes > 0, None]
        if (labels != earlier).mean() < 0.005:
            break
        earlier = labels
    return centres


def nearest_centres(points: Floats, centres: Floats, context: Context) -> tuple[Ints, Floats]:
    """Each point's nearest centre, and its squared distance."""
    middle = centres.mean(axis=0)  # Far from 0, the products below would lose their last digits.
    scorer = np.vstack([-2 * (centres - middle).T, np.square(centres - middle).sum(axis=1)])
    labels, size = np.empty(len(points), np.intp), max(_CELLS_AT_ONCE // max(scorer.shape), 16)
    squared = np.empty(len(points))
    with one_blas_thread():
        for start in range(0, len(points), size):
            context.progress(start / len(points))
            some = points[start : start + size]
            found = (np.column_stack([some - middle, np.ones(len(some))]) @ scorer).argmin(axis=1)
            steps = some - centres[found]
            labels[start : start + size], squared[start : start + size] = (
                found,
                np.einsum("ij,ij->i", steps, steps),
            )
    return labels, squared


def _first_centres(points: Floats, clusters: int, context: Context) -> Floats:
    """As in k-means++, each is drawn by its squared distance from the others. Many are drawn in batches."""
    chosen = context.rng.integers(len(points), size=1)
    latest, squared = chosen, np.full(len(points), np.inf)
    while len(chosen) < clusters:
        part = context.part((len(chosen) - len(latest)) / clusters, len(chosen) / clusters)
        squared = np.minimum(squared, nearest_centres(points, points[latest], part)[1])
        if not len(apart := np.flatnonzero(squared)):
            break
        count = min(-(-clusters // _SEEDING_ROUNDS), len(chosen), clusters - len(chosen), len(apart))
        race = context.rng.standard_exponential(len(apart)) / squared[apart]
        latest = apart[np.argpartition(race, count - 1)[:count]]
        latest = latest[np.unique(points[latest], axis=0, return_index=True)[1]]
        chosen = np.append(chosen, latest)
    return points[chosen]
