"""The neighbour search among rows, and its memory of earlier searches."""

import hashlib
import weakref
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from cachetools import LRUCache

from .arrays import Floats, Ints, read_only
from .distance import Metric
from .search import nearest, search_seconds


class Features(Protocol):
    """Rows by columns. Searches are remembered by this object's identity."""

    @property
    def numbers(self) -> Floats: ...

    @property
    def categories(self) -> Ints: ...


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Row `of[i]` has the neighbours `nearest[i]`, nearest first, at `distances[i]`."""

    of: Ints
    nearest: Ints
    distances: Floats

    @property
    def k(self) -> int:
        return self.nearest.shape[1]


class NeighbourSearch:
    """Finds neighbours, and keeps the latest answers up to `budget` bytes. Use it from one thread."""

    def __init__(self, budget: int = 256 * 2**20) -> None:
        self._metrics: weakref.WeakKeyDictionary[Features, dict[str, Metric]] = weakref.WeakKeyDictionary()
        self._found: LRUCache[Hashable, Neighbours] = LRUCache(budget, _size)

    def find(
        self,
        rows: Features,
        k: int,
        of: Ints,
        among: Ints,
        distance: Literal["standardised", "raw"],
        progress: Callable[[float], None],
        farthest: bool = False,
        expect: Callable[[float], None] = lambda _seconds: None,
    ) -> Neighbours:
        if distance not in ("standardised", "raw"):
            raise ValueError(f"distance is 'standardised' or 'raw', not {distance!r}")
        k = max(0, min(k, len(among) - int(np.isin(of, among, kind="table").any())))
        if k == 0 or len(of) == 0:
            return Neighbours(of, np.empty((len(of), k), np.intp), np.empty((len(of), k)))
        key = (weakref.ref(rows), distance, farthest, _digest(of), _digest(among))
        found = self._found.get(key)
        # Ties have one fixed order, so the answer for a smaller k is the start of that for a larger one.
        if found is None or found.k < k:
            expect(search_seconds(len(of), len(among), rows.numbers.shape[1], rows.categories.shape[1]))
            found = self._search(rows, k, of, among, distance, progress, farthest)
            if _size(found) <= self._found.maxsize:
                self._found[key] = found
        return Neighbours(found.of, found.nearest[:, :k], found.distances[:, :k])

    def _search(
        self,
        rows: Features,
        k: int,
        of: Ints,
        among: Ints,
        distance: Literal["standardised", "raw"],
        progress: Callable[[float], None],
        farthest: bool = False,
    ) -> Neighbours:
        metrics = self._metrics.setdefault(rows, {})
        if distance not in metrics:
            metrics[distance] = Metric.over(rows.numbers, distance == "standardised")
        pool = metrics[distance].place(rows.numbers, rows.categories, among)
        asking = (
            pool if np.array_equal(of, among) else metrics[distance].place(rows.numbers, rows.categories, of)
        )
        found, squared = nearest(asking, pool, min(k + 1, len(among)), progress, farthest)
        found = among[found]
        if found.shape[1] > k:
            # Leave each row out by position, not by distance: its duplicates are at distance 0 too.
            surplus = found == of[:, None]
            surplus[:, -1] |= ~surplus.any(axis=1)
            found, squared = found[~surplus].reshape(-1, k), squared[~surplus].reshape(-1, k)
        distances = np.sqrt(squared) * metrics[distance].scale
        return Neighbours(read_only(of.copy()), read_only(found), read_only(distances))


def _digest(positions: Ints) -> bytes:
    return hashlib.blake2b(np.ascontiguousarray(positions).data).digest()


def _size(found: Neighbours) -> int:
    return found.of.nbytes + found.nearest.nbytes + found.distances.nbytes
