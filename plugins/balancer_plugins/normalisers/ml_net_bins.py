"""Chooses the same bin borders as ML.NET, ties included, by lowering the sum of squared bin sizes.

A border's place is the number of distinct values below it, and `below[place]` is the number of rows below it.
"""

from bisect import bisect_left
from collections.abc import Hashable
from typing import Generic, TypeVar

import numpy as np

from balancer_gui.api import Context, Ints

Key = TypeVar("Key", bound=Hashable)


def ml_net_cuts(counts: Ints, bins: int, context: Context) -> Ints:
    """The last distinct value of each bin but the last. `counts` has more entries than there are bins."""
    below = [0, *np.cumsum(counts).tolist()]
    borders = _split_greedily(below, bins)
    context.expect(_seconds_to_even_out(below, borders))
    _even_out(below, borders, context)
    return np.array(borders[1:-1]) - 1


def _split_greedily(below: list[int], bins: int) -> list[int]:
    borders, runs = [0, len(below) - 1], _Heap[tuple[int, int, int]]()
    fresh = [(0, len(below) - 1)]
    while len(borders) <= bins:
        for start, end in fresh:
            if end - start > 1:
                place = _best_places(below, start, end)[0]
                runs.add((start, place, end), _product(below, start, place, end))
        start, place, end = runs.pop()
        borders.append(place)
        fresh = [(start, place), (place, end)]
    return sorted(borders)


def _seconds_to_even_out(below: list[int], borders: list[int]) -> float:
    """A rough guess. Among many bins, the borders creep to their goals about one value at a time."""
    ways = ([below[place] for place in borders], borders)
    creep = min(np.abs(way - np.linspace(0, way[-1], len(way))).sum() for way in ways)
    return creep * 1e-5 * min(len(borders) / 300, 1)


def _even_out(below: list[int], borders: list[int], context: Context) -> None:
    """Moves the border that gains most between its two neighbours, until none would move."""
    bins, moves, goals = len(borders) - 1, _Heap[int](), dict[int, int]()
    mean_size = np.float32(below[-1]) / np.float32(bins)

    def consider(number: int) -> None:
        start, place, end = borders[number - 1 : number + 2]
        best = _best_places(below, start, end)
        if len(best) > 1:  # The one nearer to where equal bins would have it, in 32 bits as there.
            best.sort(key=lambda one: float(abs(np.float32(below[one]) - mean_size * np.float32(number))))
        moves.discard(number)
        if best[0] != place:
            goals[number] = best[0]
            moves.add(number, _product(below, start, best[0], end) - _product(below, start, place, end))

    for number in range(1, bins):
        consider(number)
    made = 0
    while moves:
        if made % 1000 == 0:
            context.progress(made / (made + 100 * bins))
        number, made = moves.pop(), made + 1
        borders[number] = goals[number]
        for neighbour in (number - 1, number + 1):
            if 0 < neighbour < bins:
                consider(neighbour)


def _best_places(below: list[int], start: int, end: int) -> list[int]:
    """Where to split a run. Of two equally good places, that found by its middle row comes first."""
    middle = bisect_left(below, (below[start] + below[end]) // 2, start, end)
    if middle in (start, end):
        return [start + 1 if middle == start else end - 1]
    own = _product(below, start, middle, end)
    for other in (middle + 1, middle - 1):
        if (product := _product(below, start, other, end)) >= own:
            return [other] if product > own else [middle, other]
    return [middle]


def _product(below: list[int], start: int, place: int, end: int) -> int:
    return (below[place] - below[start]) * (below[end] - below[place])


class _Heap(Generic[Key]):
    """The greatest gain first. Equal gains are common, and `heapq` would give them in another order."""

    def __init__(self) -> None:
        self._entries: list[tuple[int, Key]] = []
        self._slots: dict[Key, int] = {}

    def __len__(self) -> int:
        return len(self._entries)

    def add(self, key: Key, gain: int) -> None:
        slot = len(self._entries)
        self._entries.append((gain, key))
        while slot and (parent := self._entries[(slot - 1) // 2])[0] < gain:
            self._put(slot, parent)
            slot = (slot - 1) // 2
        self._put(slot, (gain, key))

    def pop(self) -> Key:
        self.discard(key := self._entries[0][1])
        return key

    def discard(self, key: Key) -> None:
        """The last entry takes its slot and sinks. As in ML.NET, it never rises."""
        if key not in self._slots:
            return
        entries, slot = self._entries, self._slots.pop(key)
        last = entries.pop()
        if slot == len(entries):
            return
        while (child := 2 * slot + 1) < len(entries):
            if child + 1 < len(entries) and entries[child + 1][0] > entries[child][0]:
                child += 1
            if entries[child][0] <= last[0]:
                break
            self._put(slot, entries[child])
            slot = child
        self._put(slot, last)

    def _put(self, slot: int, entry: tuple[int, Key]) -> None:
        self._entries[slot], self._slots[entry[1]] = entry, slot
