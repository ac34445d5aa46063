"""Defines the step that adds summaries of the table's own earlier rows with the same key."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import pyarrow as pa
from pydantic import Field

from balancer_gui.api import (
    Answer,
    Batch,
    Blank,
    Column,
    ColumnName,
    Context,
    Edit,
    Ints,
    Message,
    Question,
    Refusal,
    TableName,
)

from ... import references
from .keyed_step import MOST_ANSWERS, KeyColumns, KeyedStep, Layout, require_in_table, require_key
from .keys import NO_KEY, Coded, Key, SimilarKeys, taken
from .summaries import Days, Events, Moments, Summaries, codes_of, columns_read_by, named
from .timeline import Timeline
from .times import Times, TimeZone, compare_in_utc


class History(KeyedStep):
    """Adds counts and means of earlier rows.

    Use it when each row is an event, such as a payment, and the past of its card or customer matters. A row
    never sees itself or any later row.
    """

    id = "history"
    title = "Summarise earlier rows"
    also_called = ("lag", "rolling window", "running total", "velocity", "previous", "cumulative")
    rank = 3
    main_options = ("key", "time")
    rarely_needed = True
    source = "Kaufman et al., 2012 (no use of later events)"
    citations = (references.KAUFMAN,)
    reads_all_rows = True

    key: KeyColumns = Field(default=[])
    time: ColumnName = Field(default="", title="Date", description="This column says when each row happened.")
    summaries: Summaries = Field(default=["count"])
    days: Days = None
    table: Annotated[TableName, Blank("no earlier rows")] = Field(
        default="earlier",
        title="Table of earlier rows",
        description="This table holds the rows from before the file starts. Training does not need it, but "
        "it is asked for when another file is scored.",
    )
    similar_keys: SimilarKeys = "ask"
    time_zone: TimeZone = "ask"

    def sentence(self, columns: str, rows: str) -> Message:
        if not self.key:
            return Message(self.title)
        template = Message(
            "Summarise the last {days:# day|# days} of each {key!q}"
            if self.days
            else "Summarise the earlier rows of each {key!q}"
        )
        return Message(template, key=self.key, days=self.days)

    def answerable_options(self) -> set[str]:
        return super().answerable_options() | {"table"}

    def also_reads(self, columns: Sequence[Column]) -> list[str]:
        return [*self.key, *filter(None, [self.time]), *columns_read_by(self.summaries)]

    def lay_out(self, columns: Sequence[Column], context: Context) -> Layout:
        require_key(self.key, columns)
        if not self.time:
            dates = [column.name for column in columns if column.kind == "date"][:MOST_ANSWERS]
            answers = [Answer(Message("Use {name!q}", name=name), {"time": name}) for name in dates]
            template = Message("This step needs to know when each row happened. Choose a date column.")
            raise Question.of("time_needed", template, flag="" if dates else "time=COLUMN").offering(*answers)
        for column in columns:
            if column.role == "target" and column.name in self.also_reads(columns):
                template = Message(
                    "Column {name!q} is the target. An earlier row's outcome may not yet be known when a "
                    "row is scored, so it cannot be summarised. Leave it out, or choose another target."
                )
                raise Refusal.of("target_summarised", template, name=column.name)
        return Layout(columns=named(self.summaries, "_".join(self.key), self.days, columns))

    def transform(self, batch: Batch, state: Layout, context: Context) -> Edit:
        earlier = self._earlier_rows(context)
        parts = [earlier, batch] if earlier else [batch]
        times = [Times.in_batch(part, self.time) for part in parts]
        utc = compare_in_utc(times, self.time_zone)
        moments = Moments(times[-1].starts(utc), times[-1].is_missing)
        moments.note_missing(self.time, context)
        key = Key(batch, tuple(self.key))
        groups, own_keys = key.find(key, self.similar_keys)
        context.progress(0.2)
        keys = own_keys
        if earlier:
            compared, found = key.find(Key(earlier, key.names), self.similar_keys)
            earlier_keys = taken(own_keys[compared.first_rows], found)
            is_matched = np.isin(own_keys, earlier_keys) & (own_keys != NO_KEY)
            context.count_matches(self.table, is_matched, key.examples(~is_matched))
            keys = np.concatenate([earlier_keys, own_keys])
        keys = np.where(np.concatenate([part.is_missing for part in times]), NO_KEY, keys)
        ends = np.concatenate([part.ends(utc) for part in times])
        if earlier:
            starts = np.concatenate([part.starts(utc) for part in times])
            keys[self._given_twice(parts, keys, starts)] = NO_KEY
        is_day = np.concatenate([part.is_day for part in times])
        events = Events(Timeline(keys, groups.count, ends), is_day, lambda name: [p[name] for p in parts])
        return Edit(add=events.summarised(state.columns, own_keys, moments, self.days, context.part(0.5, 1)))

    def _earlier_rows(self, context: Context) -> Batch | None:
        if context.has_table(self.table):
            earlier = context.table(self.table)
            require_in_table(self.also_reads(()), earlier, self.table)
            return earlier
        if not (self.table and context.is_another_file):
            return None
        template = Message(
            "Without the rows from before this file, its first rows would seem to have no past. "
            "Give those rows as the table {name!q}, or say that there are none."
        )
        question = Question.of("table_missing", template, flag=f"--table {self.table}=FILE", name=self.table)
        raise question.offering(Answer(Message("There are no earlier rows"), {"table": ""}))

    def _given_twice(self, parts: Sequence[Batch], keys: Ints, times: Ints) -> Ints:
        """Return the file's rows that the earlier table also has, by their key, time and summarised values.

        Rows that are equal in all these are paired one to one, since a table may rightly have several.
        """
        split = parts[0].rows
        has_key = keys != NO_KEY
        shared = np.intersect1d(times[:split][has_key[:split]], times[split:][has_key[split:]])
        rows = np.flatnonzero(has_key & np.isin(times, shared))
        if not len(rows):
            return rows
        values = [_comparable([part[name] for part in parts]) for name in columns_read_by(self.summaries)]
        fields = np.array([field[rows] for field in (keys, times, *values)])
        order = np.lexsort(fields)  # It is stable, so each run of equal rows has the earlier table's first.
        rows = rows[order]
        is_first = np.append(True, np.diff(fields[:, order]).any(axis=0))
        runs = np.cumsum(is_first) - 1
        places = np.arange(len(rows)) - np.flatnonzero(is_first)[runs]
        return rows[(rows >= split) & (places < 2 * np.bincount(runs, rows < split)[runs])]


def _comparable(parts: Sequence[Column]) -> Ints:
    """Compare fractions in 32 bits, since programs may read the same text with different last digits."""
    if not all(part.holds_numbers for part in parts):
        return codes_of(parts)
    numbers = np.concatenate([part.numbers for part in parts])
    with np.errstate(over="ignore", invalid="ignore"):
        rounded = np.where(numbers % 1 == 0, numbers, numbers.astype(np.float32))
    return Coded.of(pa.array(rounded + 0.0, from_pandas=True)).codes
