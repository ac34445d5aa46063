"""Sums up a column: its missing and distinct values, range, histogram, and how well it predicts the class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...batches.batch import NUMERIC_KINDS
from ...engine.stages.cell_values import block_cells
from ...engine.stages.stage import Stage
from ...messages import Message, Text, date_text, number_text, shortened
from ...numerics import arrow
from ...numerics.arrays import MISSING_CODE, Floats, Ints
from ...numerics.cell_text import as_text
from ...numerics.levels import Levels, comparable
from ...numerics.statistics import finite_values, sample_positions
from ...tables.columns.dates.text_dates import date_converter
from ..bins import edges_for
from ..groups import Groups
from .class_strength import StrengthScorer

MOST_BARS = 5
LONG_COLUMN = 100_000
MOST_COUNTED = 20_000
"""In a long column of text, distinct values beyond these are not counted."""

_MOST_BINS = 30
_SAMPLE_ROWS = 40_000
_LEAST_PER_CLASS = 50
_TICKS_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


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
    bars = np.where(codes == MISSING_CODE, len(shown) + 1, len(shown))
    for bar, code in enumerate(shown):
        bars[codes == code] = bar
    shares = rows.shares(bars, len(shown) + 2)
    own = [HistogramPart((name,), shares[:, [bar]]) for bar, name in enumerate(names)]
    return [*own, *_bar(Message("(others)"), shares[:, -2]), *_bar(Message("(missing)"), shares[:, -1])]


def number_histogram(numbers: Floats, rows: RowWeights, text: Callable[[float], Text]) -> list[HistogramPart]:
    """Bin the numbers. Far outliers and infinities get a bar at either end, so as not to squeeze the rest."""
    missing = np.isnan(numbers)
    finite = np.sort(finite_values(numbers))
    if not len(finite) or np.count_nonzero(finite[1:] != finite[:-1]) < MOST_BARS:
        values = np.unique(numbers[~missing])
        codes = np.where(missing, MISSING_CODE, np.searchsorted(values, numbers))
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
        *_bar(Message("lower"), shares[:, count]),
        HistogramPart((text(bulk[0]), text(bulk[-1])), shares[:, :count]),
        *_bar(Message("higher"), shares[:, count + 1]),
        *_bar(Message("missing"), shares[:, count + 2]),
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


@dataclass(frozen=True, eq=False)
class ColumnProfile:
    missing: int
    distinct: int | None
    """It is None if there are more than `MOST_COUNTED`."""
    histogram: list[HistogramPart]
    """It is empty where bars would say nothing, as for IDs."""
    summary: Message
    """It gives the range, or the commonest labels."""
    strength: float | None
    """It is None for the target itself, and unless there are two classes to tell apart."""


class Profiler:
    """Profiles a stage's real training rows. Histograms and strengths use a sample from each class."""

    def __init__(self, stage: Stage, groups: Groups) -> None:
        self._stage = stage
        self._groups = groups
        labels = stage.real.labels
        sizes = np.bincount(labels + 1, minlength=1)
        most = max(_SAMPLE_ROWS // (int(np.count_nonzero(sizes)) or 1), _LEAST_PER_CLASS)
        by_class = np.split(np.argsort(labels, kind="stable"), np.cumsum(sizes)[:-1])
        self._sample = np.sort(np.concatenate([rows[sample_positions(len(rows), most)] for rows in by_class]))
        labels = labels[self._sample]
        members = np.array(groups.by_label)[labels]
        weights = np.maximum(sizes / most, 1)[labels + 1]
        self._group_sizes = np.bincount(members, weights, len(groups.names))
        self._rows = RowWeights(members, weights / self._group_sizes[members], len(groups.names))
        self._scorer = StrengthScorer(labels)

    def profile(self, name: str) -> ColumnProfile:
        column = self._stage.columns[name]
        real = self._stage.real
        if column.role == "target":
            return self._of_target()
        if name in real.categories:
            levels = Levels(column.levels.values, real.categories[name])
            return self._of_labels(levels, column.base.level_places)
        if name in real.numbers:
            return self._of_numbers(name, real.numbers[name], _number_text)
        cells = block_cells(self._stage, real, name)
        if column.kind in NUMERIC_KINDS and arrow.is_numeric(cells):
            return self._of_numbers(name, arrow.floats(cells), _number_text)
        if column.kind == "date" and not pa.types.is_temporal(cells.type):
            order = column.base.date_order
            if convert := date_converter(partial(list, [cells]), order.found if order else None):
                cells = convert(cells)
        if pa.types.is_date(cells.type) or pa.types.is_timestamp(cells.type):
            seconds = _seconds(cells)
            # Over less than a week or so, the days alone would say too little.
            span = np.fmax.reduce(seconds, initial=-np.inf) - np.fmin.reduce(seconds, initial=np.inf)
            with_time = span < 5e5 and pa.types.is_timestamp(cells.type)
            return self._of_numbers(name, seconds, partial(_date_text, with_time=with_time))
        cells = comparable(cells)
        if len(cells) > LONG_COLUMN and pc.count_distinct(cells[:LONG_COLUMN]).as_py() > MOST_COUNTED:
            return self._of_many_labels(cells)
        return self._of_labels(Levels.of(cells))

    def _of_numbers(self, name: str, numbers: Floats, text: Callable[[float], Text]) -> ColumnProfile:
        values = np.sort(numbers)
        sample = numbers[self._sample]
        values = values[: np.searchsorted(values, np.nan)]
        missing = len(numbers) - len(values)
        strength = self._scorer.of_numbers(sample)
        if not len(values):
            return ColumnProfile(missing, 0, [], Message("No values"), strength)
        distinct = 1 + int(np.count_nonzero(values[1:] != values[:-1]))
        if max(-values[0], values[-1]) >= 2**53:  # Floats merge long whole numbers.
            cells = block_cells(self._stage, self._stage.real, name)
            distinct = distinct if pa.types.is_floating(cells.type) else pc.count_distinct(cells).as_py()
        if distinct == 1 and not missing:
            return ColumnProfile(0, 1, [], Message("Always {value}", value=text(values[0])), strength)
        summary = Message("From {low} to {high}", low=text(values[0]), high=text(values[-1]))
        return ColumnProfile(missing, distinct, number_histogram(sample, self._rows, text), summary, strength)

    def _of_labels(self, levels: Levels, places: Ints | None = None) -> ColumnProfile:
        """Profile a column of labels. `places` gives them another order than the sorted one."""
        counts = levels.counts
        sample = levels.codes[self._sample]
        distinct = int(np.count_nonzero(counts))
        missing = len(levels.codes) - int(counts.sum())
        strength = self._scorer.of_labels(sample)
        shown = np.argsort(-counts, kind="stable")[: min(distinct, MOST_BARS)]
        names = _label_texts(levels.values.take(shown))
        if not distinct:
            return ColumnProfile(missing, 0, [], Message("No values"), strength)
        if distinct == 1 and not missing:
            return ColumnProfile(0, 1, [], Message("Always {value}", value=names[0]), strength)
        if distinct > MOST_BARS and counts.max() == 1:
            summary = Message("All different: {examples}…", examples=", ".join(names))
            return ColumnProfile(missing, distinct, [], summary, strength)
        summary = _commonest(names, counts[shown] / len(levels.codes))
        if distinct <= MOST_BARS:  # Bars in the labels' order let similar columns be compared down the list.
            shown = np.sort(shown) if places is None else shown[np.argsort(places[shown])]
            names = _label_texts(levels.values.take(shown))
        # Beside so many others, the commonest labels' bars would be too low to see.
        scattered = counts[shown].sum() < 0.1 * counts.sum()
        histogram = [] if scattered else label_histogram(sample, shown, names, self._rows)
        return ColumnProfile(missing, distinct, histogram, summary, strength)

    def _of_many_labels(self, cells: pa.Array) -> ColumnProfile:
        strength = self._scorer.of_labels(Levels.of(cells.take(self._sample)).codes)
        missing = pc.sum(pc.is_null(cells, nan_is_null=True)).as_py()
        examples = ", ".join(_label_texts(arrow.sample(cells, MOST_BARS)))
        return ColumnProfile(
            missing, None, [], Message("For example: {examples}…", examples=examples), strength
        )

    def _of_target(self) -> ColumnProfile:
        """Profile the target, in shares of all rows, since each bar would be the whole of its own class."""
        counts = self._stage.real_counts
        rows = max(len(self._stage.real), 1)
        shares = np.diag(self._group_sizes / rows)
        bars = [HistogramPart((name,), shares[:, [index]]) for index, name in enumerate(self._groups.names)]
        distinct = int(np.count_nonzero(counts))
        shown = np.argsort(-counts, kind="stable")[: min(distinct, MOST_BARS)]
        names = [shortened(self._stage.class_names[index]) for index in shown]
        missing = len(self._stage.real) - int(counts.sum())
        return ColumnProfile(missing, distinct, bars, _commonest(names, counts[shown] / rows), None)


def share_text(share: float) -> Message:
    """Format a share, but never as 0% if there are some rows, nor as 100% if some are left."""
    if 0 < share < 0.001:
        return Message("<{share:.1%}", share=0.001)
    if 0.999 < share < 1:
        return Message(">{share:.1%}", share=0.999)
    return number_text(share, ".0%" if 0.1 <= share <= 0.99 or share in (0, 1) else ".1%")


def _commonest(names: list[str], shares: Floats) -> Message:
    pairs = zip(names, map(share_text, shares), strict=True)
    return Message.join((f"{name} ({share})" for name, share in pairs), ", ")


def _label_texts(values: pa.Array) -> list[str]:
    return [shortened(text) for text in as_text(values).to_pylist()]


def _number_text(number: float) -> Text:
    if np.isinf(number):
        return "∞" if number > 0 else "-∞"
    return Message("{number:.4r}", number=number + 0.0)  # Adding zero turns -0.0 into 0.0.


def _seconds(dates: pa.Array) -> Floats:
    """Return the seconds since 1970, in the column's local time."""
    if pa.types.is_date(dates.type):
        dates = dates.cast(pa.timestamp("ms"))
    elif dates.type.tz:
        dates = pc.local_timestamp(dates)
    return arrow.floats(dates.cast(pa.int64())) / _TICKS_PER_SECOND[dates.type.unit]


def _date_text(seconds: float, with_time: bool) -> Message:
    moment = np.datetime64(int(seconds), "s")
    return date_text(str(moment if with_time else moment.astype("datetime64[D]")).replace("T", " "))
