"""Screens all numeric columns at once, so that the rules of advice need examine only a few closely.

Its limits are a little looser than the rules' own, for rounding. Tests check that it misses no column.
"""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from ..engine.stages.block import Block
from ..numerics.arrays import Flags, Floats, Ints


class ColumnSketch:
    """It describes some rows' finite numbers. Each figure is an array, in the order of `names`."""

    def __init__(self, rows: Block) -> None:
        self.names = list(rows.numbers)
        self._rows = len(rows)
        numbers = rows.number_matrix().T if len(rows) else np.full((len(self.names), 1), np.nan)
        self._ordered = np.sort(np.where(finite := np.isfinite(numbers), numbers, np.nan), axis=1)
        self._counts = finite.sum(axis=1)
        self.lows = self._ordered[:, 0]
        self.highs = self._at(self._counts - 1)

    def where(self, flags: Flags) -> list[str]:
        return [self.names[at] for at in np.flatnonzero(flags).tolist()]

    @cached_property
    def zero_shares(self) -> Floats:
        return (self._ordered == 0).sum(axis=1) / max(self._rows, 1)

    def may_be_squeezed(self, spans: Mapping[str, tuple[float, float] | None]) -> list[str]:
        """Return the columns in which `squeezing_outliers` could find any, given their extremes."""
        # Quartiles that are rounded inwards give fences that lie within the true ones.
        first = self._at((self._counts + 2) // 4)
        third = self._at(3 * (self._counts - 1) // 4)
        low, high = np.array([spans.get(name) or (np.nan, np.nan) for name in self.names]).reshape(-1, 2).T
        with np.errstate(all="ignore"):
            beyond = np.maximum(first[:, None] - self._ordered, self._ordered - third[:, None])
            inside = np.where(beyond <= 1.49 * (third - first)[:, None], self._ordered, np.nan)
            room = (np.fmax.reduce(inside, axis=1) - np.fmin.reduce(inside, axis=1)) / (high - low)
        return self.where(~(room >= 0.5) & (high > low))

    def may_have_a_long_tail(self) -> list[str]:
        """Return at least the columns that are positive and have a skew of over 1.5."""
        with np.errstate(all="ignore"):
            scaled = (self._ordered - self.lows[:, None]) / (self.highs - self.lows)[:, None]
            centred = scaled - (np.nansum(scaled, axis=1) / self._counts)[:, None]
            second = np.nansum(centred**2, axis=1) / self._counts
            third = np.nansum(centred**2 * centred, axis=1) / self._counts
            return self.where((self.lows > 0) & ~(third <= 1.4 * second**1.5))

    def _at(self, ranks: Ints) -> Floats:
        return np.take_along_axis(self._ordered, np.maximum(ranks, 0)[:, None], axis=1)[:, 0]
