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

_MOST_ANSWERS_AMONG = 4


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
    """Finds neighbours, and caches the latest answers up to `budget` bytes. Use it from one thread.

    Methods share the answers row by row: a row is not searched again among the same rows.
    """

    def __init__(self, budget: int = 256 * 2**20) -> None:
        self._metrics: weakref.WeakKeyDictionary[Features, dict[str, Metric]] = weakref.WeakKeyDictionary()
        self._cache: LRUCache[Hashable, list[Neighbours]] = LRUCache(budget, _size_in_bytes)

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
        k = max(0, min(k, len(among) - _overlap(of, among)))
        if k == 0 or len(of) == 0:
            return Neighbours(of, np.empty((len(of), k), np.intp), np.empty((len(of), k)))
        key = (weakref.ref(rows), distance, farthest, _digest(among))
        known = self._cache.get(key, [])
        # Ties have one fixed order, so the answer for a smaller k is the start of that for a larger one.
        usable = [earlier for earlier in known if earlier.k >= k]
        if same := [earlier for earlier in usable if np.array_equal(earlier.of, of)]:
            return Neighbours(same[0].of, same[0].nearest[:, :k], same[0].distances[:, :k])
        found, distances, missing = _known_answers(usable, of, k, len(rows.numbers))
        if len(missing):
            metrics = self._metrics.setdefault(rows, {})
            if distance not in metrics:
                metrics[distance] = Metric.fit(rows.numbers, distance == "standardised")
            answer = _search(rows, k, of[missing], among, metrics[distance], progress, farthest, expect)
            found[missing], distances[missing] = answer
        neighbours = Neighbours(read_only(of.copy()), read_only(found), read_only(distances))
        for kept in ([*known[-_MOST_ANSWERS_AMONG:], neighbours], [neighbours]):
            if _size_in_bytes(kept) <= self._cache.maxsize:
                self._cache[key] = kept
                break
        return neighbours


def _known_answers(earlier: list[Neighbours], of: Ints, k: int, row_count: int) -> tuple[Ints, Floats, Ints]:
    """Copy the neighbours and distances that earlier answers have. Return them, and the positions left."""
    found = np.empty((len(of), k), np.intp)
    distances = np.empty((len(of), k))
    missing = np.arange(len(of))
    for answer in earlier:
        places = np.full(row_count, -1)
        places[answer.of] = np.arange(len(answer.of))
        places = places[of[missing]]
        is_known = places >= 0
        found[missing[is_known]] = answer.nearest[places[is_known], :k]
        distances[missing[is_known]] = answer.distances[places[is_known], :k]
        missing = missing[~is_known]
    return found, distances, missing


def _search(
    rows: Features,
    k: int,
    of: Ints,
    among: Ints,
    metric: Metric,
    progress: OnProgress,
    farthest: bool,
    expect: Callable[[float], None],
) -> tuple[Ints, Floats]:
    pool = metric.to_points(rows.numbers, rows.categories, among)
    queries = pool if np.array_equal(of, among) else metric.to_points(rows.numbers, rows.categories, of)
    expect(search_seconds(queries, pool, k, farthest))
    found, squared = nearest(queries, pool, k + _overlap(of, among), progress, farthest)
    found = among[found]
    if found.shape[1] > k:
        # Leave each row out by position, not by distance: its duplicates are at distance 0 too.
        surplus = found == of[:, None]
        surplus[:, -1] |= ~surplus.any(axis=1)
        found = found[~surplus].reshape(-1, k)
        squared = squared[~surplus].reshape(-1, k)
    return found, np.sqrt(squared) * metric.scale


def _overlap(of: Ints, among: Ints) -> int:
    """Return 1 if some row would find itself, and otherwise 0."""
    return int(np.isin(of, among, kind="table").any())


def _digest(positions: Ints) -> bytes:
    return hashlib.blake2b(np.ascontiguousarray(positions).data).digest()


def _size_in_bytes(answers: list[Neighbours]) -> int:
    return sum(found.of.nbytes + found.nearest.nbytes + found.distances.nbytes for found in answers)
