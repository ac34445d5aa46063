"""Sorts events by key and time, finds each row's window of earlier events, and summarises the windows.

The work for all events is done once. A window then takes constant or logarithmic time, however many events
it has, and its result depends on no event outside it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from balancer_gui.api import Floats, Ints, in_parallel

from .keys import NO_KEY

_DIGIT_BITS = 32
BLOCK = 2**15
"""This many rows are worked on at a time, so that they stay in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Windows:
    """Each row's events are those of a timeline from `starts` up to, but without, `ends`."""

    starts: Ints
    ends: Ints

    @cached_property
    def sizes(self) -> Ints:
        return self.ends - self.starts


Measure: TypeAlias = Callable[[Windows], NDArray[Any]]


def sort_order(numbers: Ints) -> Ints:
    """Sort stably. Where they fit, numbers are packed with their places, which sorts many times faster."""
    place_bits = len(numbers).bit_length()
    if (numbers[1:] >= numbers[:-1]).all():
        return np.arange(len(numbers))
    packed = np.subtract(numbers, numbers.min(), dtype=np.int64)
    if packed.max() >> (63 - place_bits):
        packed //= np.gcd.reduce(packed)  # Times are mostly whole seconds or days.
    if packed.max() >> (63 - place_bits):
        return np.argsort(numbers, kind="stable")
    packed <<= place_bits
    packed |= np.arange(len(numbers))
    packed.sort()
    packed &= (1 << place_bits) - 1
    return packed


class Timeline:
    """Holds the events that have a key, by key, then by time, and then in the order of their table."""

    def __init__(self, keys: Ints, key_count: int, times: Ints | None) -> None:
        sizes = np.bincount(keys + 1, minlength=key_count + 1)
        self.rows = sort_order(keys)[sizes[0] :]
        """These are the events' rows in their table."""
        self.times = None if times is None else np.empty(len(self.rows), np.int64)
        self._bounds = np.append(0, np.cumsum(sizes[1:]))
        if times is not None:
            cuts = np.searchsorted(self._bounds, np.arange(0, len(self.rows), BLOCK), "right") - 1
            blocks = list(pairwise(np.unique([*cuts, key_count]).tolist()))
            list(in_parallel(lambda block: self._sort_by_time(times, *block), blocks))

    def _sort_by_time(self, times: Ints, first_key: int, end_key: int) -> None:
        assert self.times is not None
        bounds = self._bounds[first_key : end_key + 1]
        block = slice(bounds[0], bounds[-1])
        keys = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
        times = times.take(self.rows[block])
        order = sort_order(times)
        order = order.take(sort_order(keys.take(order)))
        self.rows[block] = self.rows[block].take(order)
        self.times[block] = times.take(order)

    def windows(self, keys: Ints, before: Ints | None = None, width: int | None = None) -> Windows:
        """Find each key's events that are strictly before its time, and at most `width` before it."""
        starts = self._bounds.take(keys)
        ends = np.where(keys == NO_KEY, starts, self._bounds.take(keys + 1))
        if before is None:
            return Windows(starts, ends)

        def narrow(start: int) -> None:
            block = slice(start, start + BLOCK)
            ends[block] = self._first_from(before[block], starts[block], ends[block])
            if width is not None:
                starts[block] = self._first_from(before[block] - width, starts[block], ends[block])

        list(in_parallel(narrow, range(0, len(keys), BLOCK)))
        return Windows(starts, ends)

    def _first_from(self, times: Ints, starts: Ints, ends: Ints) -> Ints:
        """Search all the ranges at once, by halving, for the first event at or after each time."""
        assert self.times is not None
        found = starts.copy()
        rows = np.flatnonzero(starts < ends)
        low = starts.take(rows)
        high = ends.take(rows)
        times = times.take(rows)
        while len(rows):
            middle = (low + high) >> 1
            is_earlier = self.times.take(middle) < times
            low = np.where(is_earlier, middle + 1, low)
            high = np.where(is_earlier, high, middle)
            if len(going := np.flatnonzero(low < high)) < len(rows):
                found[rows] = low
                rows, low, high, times = (array.take(going) for array in (rows, low, high, times))
        return found

    def _in_order(self, values: NDArray[Any]) -> NDArray[Any]:
        ordered = np.empty(len(self.rows), values.dtype)
        blocks = [slice(start, start + 8 * BLOCK) for start in range(0, len(ordered), 8 * BLOCK)]
        list(
            in_parallel(lambda block: values.take(self.rows[block], out=ordered[block], mode="clip"), blocks)
        )
        return ordered

    def sums(self, numbers: Floats) -> Measure:
        total = _ExactSums(self._in_order(numbers))
        return lambda windows: np.where(total.counts(windows) > 0, total.within(windows), np.nan)

    def means(self, numbers: Floats) -> Measure:
        total = _ExactSums(self._in_order(numbers))
        return lambda windows: total.within(windows) / total.counts(windows)

    def extremes(self, numbers: Floats, better: np.ufunc) -> Measure:
        """Build a segment tree, in which each level holds the better of each pair of the level below."""
        levels = [self._in_order(numbers) + 0.0]
        while len(below := levels[-1]) > 1:
            levels.append(better(below[:-1:2], below[1::2]))

        def extreme(windows: Windows) -> Floats:
            best = np.full(len(windows.starts), np.nan)
            rows = np.arange(len(best))
            low = windows.starts
            high = windows.ends
            for level in levels:
                going = np.flatnonzero(low < high)
                rows, low, high = (array.take(going) for array in (rows, low, high))
                # The ends may be taken twice, which changes no extreme.
                best[rows] = better(best.take(rows), better(level.take(low), level.take(high - 1)))
                low = (low + 1) >> 1
                high = high >> 1
            return best

        return extreme

    def distinct_counts(self, codes: Ints, width: int | None) -> Measure:
        """Count a window's values, less each pair of successive equal values that lies within it.

        If a pair is shorter than a window and starts before it, then it also ends before the window does.
        So the pairs within a window are those that end before its end, less those that start before it.
        """
        codes = self._in_order(codes)
        is_filled = codes != NO_KEY
        order = sort_order(codes)[np.count_nonzero(~is_filled) :]
        first = order[:-1]
        second = order[1:]
        keys = np.repeat(np.arange(len(self._bounds) - 1), np.diff(self._bounds))
        is_pair = (codes[first] == codes[second]) & (keys[first] == keys[second])
        if width is not None and self.times is not None:
            is_pair &= self.times[second] - self.times[first] < width
        counted_before = []
        for repeats in (first[is_pair], second[is_pair]):
            counts = is_filled.copy()
            counts[repeats] = False
            counted_before.append(_Totals(counts).before)
        before_start, before_end = counted_before
        return lambda windows: before_end(windows.ends) - before_start(windows.starts)

    def latest_rows(self, is_filled: NDArray[np.bool_]) -> Measure:
        """Find the row of each window's last event that has a value, or `NO_KEY`."""
        filled = self._in_order(is_filled)
        totals = _Totals(filled)
        rows = np.append(NO_KEY, self.rows[filled])
        return lambda windows: np.where(totals.within(windows) > 0, rows[totals.before(windows.ends)], NO_KEY)


class _Totals:
    """Holds running totals of whole numbers. If most are zero, it keeps only the others."""

    def __init__(self, numbers: NDArray[Any], room: Ints | None = None) -> None:
        """`room` is an array to overwrite, which holds a zero and then the numbers."""
        self._places = np.flatnonzero(numbers) if np.count_nonzero(numbers) < len(numbers) / 8 else None
        if room is None or self._places is not None:
            room = np.append(np.int64(0), numbers if self._places is None else numbers[self._places])
        self._running = np.cumsum(room, out=room)

    def before(self, places: Ints) -> Ints:
        return self._running.take(places if self._places is None else np.searchsorted(self._places, places))

    def within(self, windows: Windows) -> Ints:
        return self.before(windows.ends) - self.before(windows.starts)


class _ExactSums:
    """Splits floats into 32-bit digits at fixed binary places, whose running totals lose nothing.

    The difference of two running totals of floats would carry the rounding of all earlier events.
    """

    def __init__(self, numbers: Floats) -> None:
        """It overwrites `numbers`."""
        self._missing = _Totals(np.isnan(numbers))
        self._infinite = []
        if not (is_finite := np.isfinite(numbers)).all():
            self._infinite = [(value, _Totals(numbers == value)) for value in (np.inf, -np.inf)]
            numbers[~is_finite] = 0
        self._digits = []
        largest = _largest(numbers)
        while largest:
            place = (int(np.frexp(largest)[1]) - 1) // _DIGIT_BITS * _DIGIT_BITS
            digits = np.zeros(len(numbers) + 1, np.int64)
            split = partial(_split_off, numbers, place, digits[1:])
            largest = max(in_parallel(split, range(0, len(numbers), 4 * BLOCK)))
            self._digits.append((place, _Totals(digits[1:], room=digits)))

    def counts(self, windows: Windows) -> Floats:
        """Return how many values each window has, or NaN for none."""
        counts = windows.sizes - self._missing.within(windows)
        return np.where(counts > 0, counts, np.nan)

    def within(self, windows: Windows) -> Floats:
        total = np.zeros(len(windows.starts))
        with np.errstate(over="ignore", invalid="ignore"):
            for part in in_parallel(
                lambda pair: _shifted(pair[1].within(windows), pair[0]),
                self._digits,
                worthwhile=len(total) > BLOCK,
            ):
                total += part
            for value, totals in self._infinite:
                total[totals.within(windows) > 0] += value
        return total


def _largest(numbers: Floats) -> float:
    return float(max(numbers.max(initial=0), -numbers.min(initial=0)))


def _split_off(numbers: Floats, place: int, digits: Ints, start: int) -> float:
    """Move a block's digit at this place from `numbers` to `digits`, and return the largest that is left."""
    block = slice(start, start + 4 * BLOCK)
    digits[block] = _shifted(numbers[block], -place)
    numbers[block] -= _shifted(digits[block], place)
    return _largest(numbers[block])


def _shifted(numbers: NDArray[Any], bits: int) -> Floats:
    """Multiply by a power of two. `ldexp` is slower, but also takes powers that are not floats themselves."""
    return numbers * 2.0**bits if abs(bits) < 1000 else np.ldexp(numbers.astype(float), bits)
