"""Finds each row's nearest or farthest other rows by means of `search.py`, and caches the answers."""

import hashlib
import weakref
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from cachetools import LRUCache

from .arrays import Floats, Ints, read_only
from .distance import Metric
from .progress import OnProgress
from .search import nearest, search_seconds


class Features(Protocol):
    """A table's numbers and categories, each rows by columns. Searches are cached by its identity."""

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
    """Finds neighbours, and caches the latest answers up to `budget` bytes. Use it from one thread."""

    def __init__(self, budget: int = 256 * 2**20) -> None:
        self._metrics: weakref.WeakKeyDictionary[Features, dict[str, Metric]] = weakref.WeakKeyDictionary()
        self._cache: LRUCache[Hashable, Neighbours] = LRUCache(budget, _size_in_bytes)

    def find(
        self,
        rows: Features,
        k: int,
        of: Ints,
        among: Ints,
        distance: Literal["standardised", "raw"],
        progress: OnProgress,
        farthest: bool = False,
        expect: Callable[[float], None] = lambda _seconds: None,
    ) -> Neighbours:
        if distance not in ("standardised", "raw"):
            raise ValueError(f"distance is 'standardised' or 'raw', not {distance!r}")
        k = max(0, min(k, len(among) - int(np.isin(of, among, kind="table").any())))
        if k == 0 or len(of) == 0:
            return Neighbours(of, np.empty((len(of), k), np.intp), np.empty((len(of), k)))
        key = (weakref.ref(rows), distance, farthest, _digest(of), _digest(among))
        found = self._cache.get(key)
        # Ties have one fixed order, so the answer for a smaller k is the start of that for a larger one.
        if found is None or found.k < k:
            metrics = self._metrics.setdefault(rows, {})
            if distance not in metrics:
                metrics[distance] = Metric.fit(rows.numbers, distance == "standardised")
            found = _search(rows, k, of, among, metrics[distance], progress, farthest, expect)
            if _size_in_bytes(found) <= self._cache.maxsize:
                self._cache[key] = found
        return Neighbours(found.of, found.nearest[:, :k], found.distances[:, :k])


def _search(
    rows: Features,
    k: int,
    of: Ints,
    among: Ints,
    metric: Metric,
    progress: OnProgress,
    farthest: bool,
    expect: Callable[[float], None],
) -> Neighbours:
    pool = metric.to_points(rows.numbers, rows.categories, among)
    queries = pool if np.array_equal(of, among) else metric.to_points(rows.numbers, rows.categories, of)
    expect(search_seconds(queries, pool, k, farthest))
    found, squared = nearest(queries, pool, min(k + 1, len(among)), progress, farthest)
    found = among[found]
    if found.shape[1] > k:
        # Leave each row out by position, not by distance: its duplicates are at distance 0 too.
        surplus = found == of[:, None]
        surplus[:, -1] |= ~surplus.any(axis=1)
        found = found[~surplus].reshape(-1, k)
        squared = squared[~surplus].reshape(-1, k)
    return Neighbours(read_only(of.copy()), read_only(found), read_only(np.sqrt(squared) * metric.scale))


def _digest(positions: Ints) -> bytes:
    return hashlib.blake2b(np.ascontiguousarray(positions).data).digest()


def _size_in_bytes(found: Neighbours) -> int:
    return found.of.nbytes + found.nearest.nbytes + found.distances.nbytes
