"""Candidates from 32-bit matrix products, which are fastest for many columns or for categories.

Asking points are taken a compact cell at a time. Measuring from the cell's centre keeps rounding small
however far the cell lies from the origin, and shows which pool points are too far away to matter.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from ..arrays import Floats, Ints
from ..distance import Points
from ..parallel import in_parallel, slices
from .ranking import best_candidates

Singles = NDArray[np.float32]

_CELLS = 16
"""Each cell costs a pass over the pool, and a larger cell rules less of the pool out."""
_SCORES_AT_ONCE = 2**20
_GROUP = 32
_MOST_SPREAD_LEVELS = 48
_FAR = 1e30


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


@dataclass(frozen=True)
class _Side:
    """Points with each small category spread over a coordinate per level. Large ones stay as codes."""

    coordinates: Floats
    codes: Ints


def search_blocks(
    asking: Points, pool: Points, k: int, progress: Callable[[float], None]
) -> tuple[Ints, Floats]:
    asking_side, pool_side = _spread_categories(asking, pool)

    share = 0.0

    def answer(cell: Ints) -> tuple[Ints, Floats]:
        side = _Side(asking_side.coordinates[cell], asking_side.codes[cell])
        askers, candidates = _candidates(side, pool_side, pool.mismatch, k, lambda: progress(share))
        return best_candidates(asking.take(cell), pool, askers, candidates, k)

    found, squared = np.empty((len(asking), k), np.intp), np.empty((len(asking), k))
    with one_blas_thread():
        cells = compact_cells(asking_side.coordinates, int(np.clip(len(asking) // _CELLS, 768, 6144)))
        for cell, cell_answer in zip(cells, in_parallel(answer, cells, progress), strict=True):
            found[cell], squared[cell] = cell_answer
            share += 1 / len(cells)
    return found, squared


def one_blas_thread() -> AbstractContextManager[object]:
    """The work is already spread over threads, and those of the BLAS would only fight them."""
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _spread_categories(asking: Points, pool: Points) -> tuple[_Side, _Side]:
    levels = np.maximum(asking.categories.max(axis=0), pool.categories.max(axis=0))
    small = levels < _MOST_SPREAD_LEVELS

    def spread(points: Points) -> _Side:
        parts = [points.numbers if points.numbers.shape[1] else np.zeros((len(points), 1))]
        for codes, top in zip(points.categories.T[small], levels[small], strict=True):
            parts.append((codes[:, None] == np.arange(-1, top + 1)) * np.sqrt(points.mismatch / 2))
        return _Side(np.hstack(parts) if len(parts) > 1 else parts[0], points.categories[:, ~small])

    return spread(asking), spread(pool)


def _candidates(
    cell: _Side, pool: _Side, mismatch: float, k: int, may_stop: Callable[[], None]
) -> tuple[Ints, Ints]:
    """Pairs of a cell point and a pool point, among them every pair that belongs to the answer."""
    # One far outlier would drag a mean away from all the others, and rounding would then rule out nothing.
    centre = np.median(cell.coordinates[:: max(1, len(cell.coordinates) // 64)], axis=0)
    radii, pool_radii = _radii(cell.coordinates, centre), _radii(pool.coordinates, centre)

    def scorer(positions: Ints) -> _Scorer:
        return _Scorer(
            cell, pool, positions, centre, max(radii.max(), pool_radii[positions].max()), mismatch, k
        )

    # The points near the centre cap each k-th distance. By the triangle inequality, that caps the reach.
    few = min(max(1024, 4 * k), len(pool_radii))
    near = scorer(np.argpartition(pool_radii, few - 1)[:few])
    if few == len(pool_radii):
        return near.candidates(np.arange(len(radii)), few)
    reach = (radii + near.kth_distance_bound()) * (1 + 1e-9)
    within = np.flatnonzero(pool_radii <= reach.max())
    within = within[np.argsort(pool_radii[within])]
    needed = np.searchsorted(pool_radii[within], reach, side="right")
    far, pairs = scorer(within), []
    for part in _batches(needed):
        may_stop()
        pairs.append(far.candidates(part, needed[part].max()))
    askers, candidates = zip(*pairs, strict=True)
    return np.concatenate(askers), np.concatenate(candidates)


def _radii(points: Floats, centre: Floats) -> Floats:
    """scipy's cdist takes longer to import than most searches take."""
    squared = np.empty(len(points))
    for part in slices(len(points), max(2**16 // len(centre), 1)):
        steps = points[part] - centre
        np.einsum("ij,ij->i", steps, steps, out=squared[part])
    return np.sqrt(squared, out=squared)


def _batches(needed: Ints) -> Iterator[Ints]:
    """Asking points that need about as many pool points. Matrix products are slow for only a few."""
    waiting = np.argsort(-needed)
    while len(waiting):
        size = np.clip(_SCORES_AT_ONCE // needed[waiting[0]], 16, 256)
        yield waiting[:size]
        waiting = waiting[size:]


class _Scorer:
    """Scores pairs as |p|² - 2 a·p: the squared distance, less the asking point's own |a|²."""

    def __init__(
        self,
        cell: _Side,
        pool: _Side,
        positions: Ints,
        centre: Floats,
        radius: float,
        mismatch: float,
        k: int,
    ) -> None:
        self._k, self._positions = k, positions
        self._unit = max(radius, np.sqrt(mismatch) if pool.codes.shape[1] else 0.0) or 1.0
        self._mismatch = np.float32(mismatch / self._unit**2 if pool.codes.shape[1] else 0.0)
        asking = (cell.coordinates - centre) / self._unit
        self._own = np.square(asking).sum(axis=1)
        self._asking = np.column_stack([-2 * asking, np.ones(len(asking))]).astype(np.float32)
        self._asking_codes = cell.codes
        # Padded to whole groups with points that are never near.
        count, padding = len(positions), -len(positions) % _GROUP
        self._pool = np.zeros((count + padding, len(centre) + 1), np.float32)
        for part in slices(count, 2048):  # Small enough to stay in the processor's cache.
            centred = pool.coordinates.take(positions[part], axis=0)
            centred -= centre
            centred *= 1 / self._unit
            self._pool[part, :-1] = centred
            self._pool[part, -1] = np.einsum("ij,ij->i", centred, centred)
        self._pool[count:, -1] = _FAR
        self._pool_codes = np.pad(pool.codes[positions], ((0, padding), (0, 0))).T.copy()
        self._rounding = 4 * (len(centre) + pool.codes.shape[1] + 8) * float(np.finfo(np.float32).eps)

    def kth_distance_bound(self) -> Floats:
        """For each asking point, a distance within which at least k pool points lie."""
        _, _, limit = self._score(np.arange(len(self._own)), len(self._positions))
        return np.sqrt(np.maximum(limit + self._own, 0.0)) * self._unit

    def candidates(self, askers: Ints, count: int) -> tuple[Ints, Ints]:
        """The pairs, among the first `count` pool points, that rounding cannot rule out."""
        scores, minima, limit = self._score(askers, count)
        rows, groups = np.divmod(np.flatnonzero(minima <= limit[:, None]), minima.shape[1])
        hits, members = np.nonzero(scores[rows, :, groups] <= limit[rows, None])
        return askers[rows[hits]], self._positions[members * minima.shape[1] + groups[hits]]

    def _score(self, askers: Ints, count: int) -> tuple[Singles, Singles, Singles]:
        """Scores in groups, each group's least score, and a score that the k nearest cannot exceed."""
        size = _GROUP if count >= 4 * _GROUP * self._k else 1
        count += -count % size
        scores = self._asking[askers] @ self._pool[:count].T
        for asking_codes, pool_codes in zip(self._asking_codes[askers].T, self._pool_codes, strict=True):
            scores += self._mismatch * (asking_codes[:, None] != pool_codes[:count])
        scores = scores.reshape(len(askers), size, -1)
        minima = scores.min(axis=1)
        # k different groups hold a score this low. Finding it among the minima is `size` times less work.
        kth = np.partition(minima, self._k - 1, axis=1)[:, self._k - 1]
        own = self._own[askers]
        # A score's error grows with |a|² + |p|², and |p|² is at most 2 |a|² + 2 distance².
        margin = self._rounding * (3 * own + 2 * np.abs(kth + own)) + 1e-35
        return scores, minima, (kth + margin).astype(np.float32)
