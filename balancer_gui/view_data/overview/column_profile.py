"""The figures of one column, in a stage's real training rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...batches.batch import NUMERIC
from ...engine.stages.cell_values import cells_in
from ...engine.stages.schema import Untouched
from ...engine.stages.stage import Stage
from ...messages import rounded, shortened
from ...numerics import arrow
from ...numerics.arrays import Floats, Ints
from ...numerics.cell_text import as_text
from ...numerics.levels import Levels, comparable
from ...numerics.statistics import sample_positions
from ...tables.columns.dates.text_dates import date_converter
from ..groups import Groups
from .class_strength import StrengthScorer
from .small_histogram import MOST_BARS, HistogramPart, RowWeights, label_histogram, number_histogram

LONG_COLUMN = 100_000
MOST_COUNTED = 20_000
"""In a long column of text, distinct values beyond these are not counted."""

_SAMPLE_ROWS = 40_000
_LEAST_PER_CLASS = 50
_TICKS_A_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


@dataclass(frozen=True, eq=False)
class ColumnProfile:
    gaps: int
    distinct: int | None
    """None for more than `MOST_COUNTED`."""
    histogram: list[HistogramPart]
    """Empty where bars would say nothing, as for IDs."""
    summary: str
    """The range, or the commonest labels."""
    strength: float | None
    """None for the target itself, and without two classes to tell apart."""


class Profiler:
    """Counts are of all the rows. Histograms and strengths are of a sample from each class."""

    def __init__(self, stage: Stage, groups: Groups) -> None:
        self._stage, self._groups = stage, groups
        labels = stage.real.labels
        sizes = np.bincount(labels + 1, minlength=1)
        most = max(_SAMPLE_ROWS // (int(np.count_nonzero(sizes)) or 1), _LEAST_PER_CLASS)
        by_class = np.split(np.argsort(labels, kind="stable"), np.cumsum(sizes)[:-1])
        self._sample = np.sort(np.concatenate([rows[sample_positions(len(rows), most)] for rows in by_class]))
        labels = labels[self._sample]
        members, weights = np.array(groups.by_label)[labels], np.maximum(sizes / most, 1)[labels + 1]
        self._group_sizes = np.bincount(members, weights, len(groups.names))
        self._rows = RowWeights(members, weights / self._group_sizes[members], len(groups.names))
        self._scorer = StrengthScorer(labels)

    def profile(self, name: str) -> ColumnProfile:
        column, real = self._stage.columns[name], self._stage.real
        if column.role == "target":
            return self._of_target()
        if name in real.categories:
            return self._of_labels(
                Levels(column.levels.values, real.categories[name]), column.untouched.level_places
            )
        if name in real.numbers:
            return self._of_numbers(name, real.numbers[name], _number_text)
        cells = cells_in(self._stage, real, name)
        if column.kind in NUMERIC and arrow.is_numeric(cells):
            return self._of_numbers(name, arrow.floats(cells), _number_text)
        if column.kind == "date" and not pa.types.is_temporal(cells.type):
            cells = _as_dates(column.untouched, cells)
        if pa.types.is_date(cells.type) or pa.types.is_timestamp(cells.type):
            seconds = _seconds(cells)
            # Over less than a week or so, the days alone would say too little.
            timed = np.fmax.reduce(seconds, initial=-np.inf) - np.fmin.reduce(seconds, initial=np.inf) < 5e5
            return self._of_numbers(
                name, seconds, partial(_date_text, timed=timed and pa.types.is_timestamp(cells.type))
            )
        cells = comparable(cells)
        if len(cells) > LONG_COLUMN and pc.count_distinct(cells[:LONG_COLUMN]).as_py() > MOST_COUNTED:
            return self._of_many_labels(cells)
        return self._of_labels(Levels.of(cells))

    def _of_numbers(self, name: str, numbers: Floats, text: Callable[[float], str]) -> ColumnProfile:
        values, sample = np.sort(numbers), numbers[self._sample]
        values = values[: np.searchsorted(values, np.nan)]
        gaps, strength = len(numbers) - len(values), self._strength(self._scorer.of_numbers, sample)
        if not len(values):
            return ColumnProfile(gaps, 0, [], "No values", strength)
        distinct = 1 + int(np.count_nonzero(values[1:] != values[:-1]))
        if max(-values[0], values[-1]) >= 2**53:  # Floats merge long whole numbers.
            cells = cells_in(self._stage, self._stage.real, name)
            distinct = distinct if pa.types.is_floating(cells.type) else pc.count_distinct(cells).as_py()
        if distinct == 1 and not gaps:
            return ColumnProfile(0, 1, [], f"Always {text(values[0])}", strength)
        summary = f"From {text(values[0])} to {text(values[-1])}"
        return ColumnProfile(gaps, distinct, number_histogram(sample, self._rows, text), summary, strength)

    def _of_labels(self, levels: Levels, places: Ints | None = None) -> ColumnProfile:
        """`places` gives the levels another order than the sorted one."""
        counts, sample = levels.counts, levels.codes[self._sample]
        distinct, gaps = int(np.count_nonzero(counts)), len(levels.codes) - int(counts.sum())
        strength = self._strength(self._scorer.of_labels, sample)
        shown = np.argsort(-counts, kind="stable")[: min(distinct, MOST_BARS)]
        names = _label_texts(levels.values.take(shown))
        if not distinct:
            return ColumnProfile(gaps, 0, [], "No values", strength)
        if distinct == 1 and not gaps:
            return ColumnProfile(0, 1, [], f"Always {names[0]}", strength)
        if distinct > MOST_BARS and counts.max() == 1:
            return ColumnProfile(gaps, distinct, [], f"All different: {', '.join(names)}…", strength)
        summary = _commonest(names, counts[shown] / len(levels.codes))
        if distinct <= MOST_BARS:  # In order, so that alike columns can be compared down the list.
            shown = np.sort(shown) if places is None else shown[np.argsort(places[shown])]
            names = _label_texts(levels.values.take(shown))
        # Beside so many others, the commonest labels' bars would be too low to see.
        scattered = counts[shown].sum() < 0.1 * counts.sum()
        histogram = [] if scattered else label_histogram(sample, shown, names, self._rows)
        return ColumnProfile(gaps, distinct, histogram, summary, strength)

    def _of_many_labels(self, cells: pa.Array) -> ColumnProfile:
        strength = self._strength(self._scorer.of_labels, Levels.of(cells.take(self._sample)).codes)
        gaps = pc.sum(pc.is_null(cells, nan_is_null=True)).as_py()
        examples = _label_texts(arrow.sample(cells, MOST_BARS))
        return ColumnProfile(gaps, None, [], f"Such as {', '.join(examples)}…", strength)

    def _of_target(self) -> ColumnProfile:
        """Its bars are shares of all rows, since each would be the whole of its own class."""
        counts, rows = self._stage.real_counts, max(len(self._stage.real), 1)
        shares = np.diag(self._group_sizes / rows)
        bars = [HistogramPart((name,), shares[:, [at]]) for at, name in enumerate(self._groups.names)]
        distinct = int(np.count_nonzero(counts))
        shown = np.argsort(-counts, kind="stable")[: min(distinct, MOST_BARS)]
        summary = _commonest([shortened(self._stage.class_names[at]) for at in shown], counts[shown] / rows)
        return ColumnProfile(len(self._stage.real) - int(counts.sum()), distinct, bars, summary, None)

    def _strength(self, score: Callable[..., float], sample: Floats | Ints) -> float | None:
        return score(sample) if self._scorer.possible else None


def share_text(share: float) -> str:
    """Never 0% for some rows, nor 100% for only most."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.0%}" if 0.1 <= share <= 0.99 or share in (0, 1) else f"{share:.1%}"


def _as_dates(untouched: Untouched, cells: pa.Array) -> pa.Array:
    """Return the cells as true dates, or as they are if that needs a guess."""
    order = untouched.date_order
    convert = date_converter(lambda: [cells], order.found if order else None)
    return convert(cells) if convert else cells


def _commonest(names: list[str], shares: Floats) -> str:
    return ", ".join(f"{name} ({share_text(share)})" for name, share in zip(names, shares, strict=True))


def _label_texts(values: pa.Array) -> list[str]:
    return [shortened(text) for text in as_text(values).to_pylist()]


def _number_text(number: float) -> str:
    return rounded(number + 0.0, 4).replace("inf", "∞")


def _seconds(dates: pa.Array) -> Floats:
    """Since 1970, by the column's own clock."""
    if pa.types.is_date(dates.type):
        dates = dates.cast(pa.timestamp("ms"))
    elif dates.type.tz:
        dates = pc.local_timestamp(dates)
    return arrow.floats(dates.cast(pa.int64())) / _TICKS_A_SECOND[dates.type.unit]


def _date_text(seconds: float, timed: bool) -> str:
    moment = np.datetime64(int(seconds), "s")
    return str(moment if timed else moment.astype("datetime64[D]")).replace("T", " ")
