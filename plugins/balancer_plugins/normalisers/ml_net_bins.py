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
    """Return the last distinct value of each bin but the last. `counts` must be longer than `bins`."""
    below = [0, *np.cumsum(counts).tolist()]
    borders = _split_greedily(below, bins)
    context.expect(_seconds_to_even_out(below, borders))
    _even_out(below, borders, context)
    return np.array(borders[1:-1]) - 1


def _split_greedily(below: list[int], bins: int) -> list[int]:
    borders = [0, len(below) - 1]
    splits = _Heap[tuple[int, int, int]]()
    new_bins = [(0, len(below) - 1)]
    while len(borders) <= bins:
        for start, end in new_bins:
            if end - start > 1:
                place = _best_places(below, start, end)[0]
                splits.add((start, place, end), _size_product(below, start, place, end))
        start, place, end = splits.pop()
        borders.append(place)
        new_bins = [(start, place), (place, end)]
    return sorted(borders)


def _seconds_to_even_out(below: list[int], borders: list[int]) -> float:
    """Guess how long `_even_out` takes. Among many bins, borders move about one value at a time."""
    scales = ([below[place] for place in borders], borders)
    distance = min(np.abs(scale - np.linspace(0, scale[-1], len(scale))).sum() for scale in scales)
    return distance * 1e-5 * min(len(borders) / 300, 1)


def _even_out(below: list[int], borders: list[int], context: Context) -> None:
    """Move the border that gains most between its two neighbours, until none would move."""
    bins = len(borders) - 1
    moves = _Heap[int]()
    goals: dict[int, int] = {}
    mean_size = np.float32(below[-1]) / np.float32(bins)

    def queue_best_move(number: int) -> None:
        start, place, end = borders[number - 1 : number + 2]
        best = _best_places(below, start, end)
        if len(best) > 1:  # ML.NET takes the one nearer to where equal bins would have it, in 32 bits.
            best.sort(key=lambda tied: float(abs(np.float32(below[tied]) - mean_size * np.float32(number))))
        moves.discard(number)
        if best[0] != place:
            goals[number] = best[0]
            gain = _size_product(below, start, best[0], end) - _size_product(below, start, place, end)
            moves.add(number, gain)

    for number in range(1, bins):
        queue_best_move(number)
    moves_made = 0
    while moves:
        if moves_made % 1000 == 0:
            context.progress(moves_made / (moves_made + 100 * bins))
        moves_made += 1
        number = moves.pop()
        borders[number] = goals[number]
        for neighbour in (number - 1, number + 1):
            if 0 < neighbour < bins:
                queue_best_move(neighbour)


def _best_places(below: list[int], start: int, end: int) -> list[int]:
    """Return where to split a bin. Of two equally good places, that at its middle row comes first."""
    middle = bisect_left(below, (below[start] + below[end]) // 2, start, end)
    if middle in (start, end):
        return [start + 1 if middle == start else end - 1]
    own = _size_product(below, start, middle, end)
    for other in (middle + 1, middle - 1):
        if (product := _size_product(below, start, other, end)) >= own:
            return [other] if product > own else [middle, other]
    return [middle]


def _size_product(below: list[int], start: int, place: int, end: int) -> int:
    return (below[place] - below[start]) * (below[end] - below[place])


class _Heap(Generic[Key]):
    """A heap that pops the greatest gain first. Ties are common, and `heapq` would order them otherwise."""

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
        """Remove the key. The last entry takes its slot and sifts down, but never up, as in ML.NET."""
        if key not in self._slots:
            return
        entries = self._entries
        slot = self._slots.pop(key)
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
        self._entries[slot] = entry
        self._slots[entry[1]] = slot
