"""Reads summaries such as 'mean:minutes', names their columns, and computes them from a table of events."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pydantic import Field

from balancer_gui.api import Blank, Column, Context, Floats, Ints, Message, NewColumn, Refusal

from .keyed_step import Made, cells_to_copy, free_name
from .keys import NO_KEY, Coded, cells_of
from .timeline import Measure, Timeline, Windows
from .times import DAY

Summaries = Annotated[
    list[str],
    Field(
        title="Summaries",
        description="Each adds a column. Use count or days_since, or sum, mean, min, max, distinct or latest "
        "with a column, such as mean:amount.",
    ),
]
Days = Annotated[
    int | None,
    Blank("no limit"),
    Field(ge=1, le=100_000, title="Days", description="Only rows at most this many days earlier count."),
]
_OF_ROWS = ("count", "days_since")
_OF_NUMBERS = ("sum", "mean", "min", "max")
_OF_A_COLUMN = (*_OF_NUMBERS, "distinct", "latest")


class Summary(NamedTuple):
    function: str
    column: str

    @classmethod
    def parse(cls, text: str) -> "Summary":
        function, _, column = text.partition(":")
        if function not in (_OF_A_COLUMN if column else _OF_ROWS):
            template = Message(
                "{text!q} is not a summary. Use count or days_since, or sum, mean, min, max, distinct or "
                "latest with a column, such as mean:amount."
            )
            raise Refusal.of("unknown_summary", template, text=text)
        return cls(function, column)

    @property
    def needs_numbers(self) -> bool:
        return self.function in _OF_NUMBERS


def columns_read_by(summaries: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, (Summary.parse(text).column for text in summaries))))


def named(summaries: Sequence[str], prefix: str, days: int | None, columns: Sequence[Column]) -> list[Made]:
    """Name the columns. If one of the names is taken, they all get the number of days."""
    if not summaries:
        template = Message("This step has no summaries. Choose at least one, such as count.")
        raise Refusal.of("no_summaries", template)
    names = {text: "_".join(filter(None, [prefix, *Summary.parse(text)])) for text in summaries}
    taken = {column.name for column in columns}
    suffix = f"_{days}d" if days and not taken.isdisjoint(names.values()) else ""
    made = []
    for text, name in names.items():
        made.append(Made(source=text, name=free_name(name + suffix, taken)))
        taken.add(made[-1].name)
    return made


@dataclass(frozen=True, eq=False)
class Moments:
    """These are the times of the rows that get the summaries."""

    times: Ints
    is_missing: NDArray[np.bool_]

    def note_missing(self, name: str, context: Context) -> None:
        if count := int(np.count_nonzero(self.is_missing)):
            template = Message(
                "Column {columns} has no date in {count:# row|# rows}, so {count:its|their} summaries are "
                "missing."
            )
            context.note("times_missing", template, columns=[name], count=count)


class Events:
    """Summarises a table's rows. It keeps what it has prepared, for the next rows that ask."""

    def __init__(
        self, timeline: Timeline, is_day: NDArray[np.bool_] | None, column: Callable[[str], Sequence[Column]]
    ) -> None:
        """`column` gives a column's parts, which hold the events end to end."""
        self._timeline = timeline
        self._is_day = is_day
        self._column = column
        self._measures: dict[Hashable, Callable[[Windows], Any]] = {}

    def summarised(
        self, wanted: Sequence[Made], keys: Ints, moments: Moments | None, days: int | None, context: Context
    ) -> list[NewColumn]:
        width = None if days is None else days * DAY
        if moments is None:
            windows = self._timeline.windows(keys)
        else:
            windows = self._timeline.windows(np.where(moments.is_missing, NO_KEY, keys), moments.times, width)
            _note_if_nearly_empty(windows, keys, context)
        columns = []
        for done, made in enumerate(wanted, 1):
            context.progress(done / (len(wanted) + 1))
            columns.append(self._new_column(made, windows, moments, width))
        return columns

    def _new_column(
        self, made: Made, windows: Windows, moments: Moments | None, width: int | None
    ) -> NewColumn:
        summary = Summary.parse(made.source)
        if summary.function == "count":
            return NewColumn(made.name, pa.array(windows.sizes, mask=moments.is_missing if moments else None))
        if summary.function == "days_since":
            assert moments is not None
            return NewColumn(made.name, self._days_since(windows, moments.times))
        key = (summary, width if summary.function == "distinct" else None)
        if key not in self._measures:
            self._measures[key] = self._measure(summary, width)
        values = self._measures[key](windows)
        if summary.function == "latest":
            source = self._column(summary.column)[-1]
            return NewColumn(made.name, values, kind=source.kind, role=source.role)
        is_count = summary.function == "distinct"
        return NewColumn(made.name, pa.array(values, mask=windows.sizes == 0) if is_count else values)

    def _days_since(self, windows: Windows, now: Ints) -> Floats:
        assert self._timeline.times is not None
        assert self._is_day is not None
        rows = np.flatnonzero(windows.sizes)
        last = windows.ends[rows] - 1
        elapsed = (now[rows] - self._timeline.times[last]) / DAY
        days = np.full(len(now), np.nan)
        # An event that has only a day is timed at that day's end, and is a whole number of days ago.
        days[rows] = np.where(self._is_day[self._timeline.rows[last]], np.ceil(elapsed), elapsed)
        return days

    def _measure(self, summary: Summary, width: int | None) -> Measure:
        parts = self._column(summary.column)
        timeline = self._timeline
        if summary.function == "distinct":
            return timeline.distinct_counts(codes_of(parts), width)
        if summary.function == "latest":
            cells = end_to_end(list(map(cells_to_copy, parts)))
            latest_rows = timeline.latest_rows(np.asarray(cells.is_valid()))
            return lambda windows: cells.take(pa.array(rows := latest_rows(windows), mask=rows == NO_KEY))
        numbers = np.concatenate([part.numbers for part in parts]) if parts[1:] else parts[0].numbers
        if summary.function in ("min", "max"):
            return timeline.extremes(numbers, np.fmin if summary.function == "min" else np.fmax)
        return timeline.sums(numbers) if summary.function == "sum" else timeline.means(numbers)


def codes_of(parts: Sequence[Column]) -> Ints:
    """Return a number for each cell, which is the same for equal cells, and `NO_KEY` for a missing one."""
    are_dates = len(parts) > 1 and all(part.kind == "date" for part in parts)
    cells = end_to_end([part.dates if are_dates else cells_of(part) for part in parts])
    if pa.types.is_nested(cells.type) or isinstance(cells.type, pa.BaseExtensionType):
        cells = pa.array([None if cell is None else str(cell) for cell in cells.to_pylist()], pa.string())
    return np.full(len(cells), NO_KEY) if cells.null_count == len(cells) else Coded.of(cells).codes


def end_to_end(parts: Sequence[pa.Array]) -> pa.Array:
    """Join the parts in a type that holds them all, which at worst is text."""
    if len(parts) == 1:
        return parts[0]
    filled = [part if part.null_count < len(part) else pa.nulls(len(part)) for part in parts]
    if all(pa.types.is_null(part.type) for part in filled):
        return pa.nulls(sum(map(len, parts)), parts[0].type)
    try:
        tables = [pa.table({"cells": part}) for part in filled]
        return pa.concat_tables(tables, promote_options="permissive")["cells"].combine_chunks()
    except pa.ArrowException:
        return pa.concat_arrays([part.cast(pa.large_string()) for part in filled])


def _note_if_nearly_empty(windows: Windows, keys: Ints, context: Context) -> None:
    """A wrong date column, such as the day of joining, lies before nearly all events."""
    matched = int(np.count_nonzero(keys != NO_KEY))
    if not context.is_another_file and matched >= 100 and np.count_nonzero(windows.sizes) < matched / 100:
        context.note(
            "no_earlier_events",
            "Almost no row has an event before its date, so the summaries are nearly empty. "
            "Check which date you chose, and the number of days.",
        )
