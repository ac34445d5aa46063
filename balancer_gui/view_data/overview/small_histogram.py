"""Builds the small histogram by class that the overview draws on each column's line."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...messages import Message, Text
from ...numerics.arrays import NONE, Floats, Ints
from ...numerics.statistics import finite_values
from ..bins import edges_for

MOST_BARS = 5

_MOST_BINS = 30


@dataclass(frozen=True, eq=False)
class HistogramPart:
    """This is a run of bins with a caption at each end, or one bar with one caption."""

    captions: tuple[Text, ...]
    shares: Floats
    """It has a row per group and a column per bin. Over all parts, a group's shares add up to 1."""


@dataclass(frozen=True, eq=False)
class RowWeights:
    """This gives each sampled row its group, and the share of that group that the row stands for."""

    groups: Ints
    weights: Floats
    group_count: int

    def shares(self, bins: Ints, count: int) -> Floats:
        sums = np.bincount(self.groups * count + bins, self.weights, self.group_count * count)
        return sums.reshape(self.group_count, count).astype(np.float64)


def label_histogram(codes: Ints, shown: Ints, names: Sequence[Text], rows: RowWeights) -> list[HistogramPart]:
    """Return a bar for each of the `shown` codes, one for all others, and one for missing values."""
    bars = np.where(codes == NONE, len(shown) + 1, len(shown))
    for bar, code in enumerate(shown):
        bars[codes == code] = bar
    shares = rows.shares(bars, len(shown) + 2)
    own = [HistogramPart((name,), shares[:, [bar]]) for bar, name in enumerate(names)]
    return [*own, *_bar(Message("(others)"), shares[:, -2]), *_bar(Message("(gaps)"), shares[:, -1])]


def number_histogram(numbers: Floats, rows: RowWeights, text: Callable[[float], Text]) -> list[HistogramPart]:
    """Far outliers and infinities get a bar at either end, so that they do not squeeze the rest."""
    missing = np.isnan(numbers)
    finite = np.sort(finite_values(numbers))
    if not len(finite) or np.count_nonzero(finite[1:] != finite[:-1]) < MOST_BARS:
        values = np.unique(numbers[~missing])
        codes = np.where(missing, NONE, np.searchsorted(values, numbers))
        return label_histogram(codes, np.arange(len(values)), [text(value) for value in values], rows)
    bulk = _without_outliers(finite)
    edges = edges_for([bulk], most=_MOST_BINS)
    count = len(edges) - 1
    bins = np.searchsorted(edges[1:-1], numbers, side="right")
    bins[numbers < bulk[0]] = count
    bins[numbers > bulk[-1]] = count + 1
    bins[missing] = count + 2
    shares = rows.shares(bins, count + 3)
    return [
        *_bar(Message("less"), shares[:, count]),
        HistogramPart((text(bulk[0]), text(bulk[-1])), shares[:, :count]),
        *_bar(Message("more"), shares[:, count + 1]),
        *_bar(Message("gaps"), shares[:, count + 2]),
    ]


def _without_outliers(ordered: Floats) -> Floats:
    """Cut off each end that reaches further beyond the middle 98% than that middle is wide."""
    tail = max(len(ordered) // 100, 1)
    low = float(ordered[tail])
    high = float(ordered[-1 - tail])
    if low == high:
        return ordered
    start = np.searchsorted(ordered, low) if ordered[0] < low - (high - low) else 0
    end = np.searchsorted(ordered, high, side="right") if ordered[-1] > high + (high - low) else None
    return ordered[start:end]


def _bar(caption: Message, shares: Floats) -> list[HistogramPart]:
    return [HistogramPart((caption,), shares[:, None])] if shares.any() else []
