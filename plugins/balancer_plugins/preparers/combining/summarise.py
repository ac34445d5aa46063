"""Defines the step that adds counts and other summaries of another table's earlier matching rows."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime
from functools import partial
from operator import call
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from balancer_gui.api import (
    Answer,
    Batch,
    Blank,
    Column,
    ColumnName,
    Context,
    Edit,
    Message,
    OtherColumnName,
    Question,
    Refusal,
    in_parallel,
)

from ... import references
from .keyed_step import (
    MOST_ANSWERS,
    KeyColumns,
    KeyedStep,
    Layout,
    OtherKeyColumns,
    OtherTable,
    other_key_of,
    require_in_table,
    require_key,
    shared_names,
)
from .keys import NO_KEY, Groups, Key, SimilarKeys
from .summaries import Days, Events, Moments, Summaries, Summary, columns_read_by, named
from .timeline import BLOCK, Timeline
from .times import Times, TimeZone, compare_in_utc


class Summarise(KeyedStep):
    """Adds counts and means from another table.

    Use it when the other table has many rows for each key, such as a customer's orders. Only rows from before
    each row's own date count, so that nothing leaks from the future.
    """

    id = "summarise"
    title = "Summarise a table"
    also_called = ("aggregate", "group by", "countif", "sumif", "roll up", "point in time", "summarize")
    rank = 2
    main_options = ("table", "key")
    rarely_needed = True
    source = "Kaufman et al., 2012 (no use of later events)"
    citations = (references.KAUFMAN,)

    table: OtherTable = ""
    key: KeyColumns = Field(default=[])
    other_key: OtherKeyColumns = Field(default=[])
    summaries: Summaries = Field(default=["count"])
    time: Annotated[ColumnName, Blank("no column")] = Field(
        default="", title="Date", description="Only rows from before the date in this column count."
    )
    before: Annotated[str, Blank("no fixed date")] = Field(
        default="",
        title="Fixed date",
        description="If the table has no date column, only rows from before this date, such as 2024-11-01, "
        "count. It is asked for again for another file.",
    )
    all_rows: bool = Field(
        default=False,
        title="Use all rows",
        description="Rows count whatever their date. This is safe only if they all precede the outcome.",
    )
    other_time: Annotated[OtherColumnName, Blank("its only date column")] = Field(
        default="",
        title="Date in the other table",
        description="This column says when each of the other table's rows became known.",
    )
    days: Days = None
    similar_keys: SimilarKeys = "ask"
    time_zone: TimeZone = "ask"

    def sentence(self, columns: str, rows: str) -> Message:
        if not (self.table and self.key):
            return Message(self.title)
        template = Message(
            "Summarise the last {days:# day|# days} of {table!q} by {key!q}"
            if self.days
            else "Summarise {table!q} by {key!q}"
        )
        return Message(template, table=self.table, key=self.key, days=self.days)

    def idle_options(self) -> set[str]:
        return {"time_zone"} if self.all_rows else set()

    def answerable_options(self) -> set[str]:
        return super().answerable_options() | ({"before"} if self.before else set())

    def also_reads(self, columns: Sequence[Column]) -> list[str]:
        return [*self.key, *filter(None, [self.time])]

    def lay_out(self, columns: Sequence[Column], context: Context) -> Layout:
        other = context.table(self.table)
        require_key(self.key, columns, shared_names(columns, other))
        key = other_key_of(self.key, self.other_key, self.table, context)
        made = named(self.summaries, self.table, self.days, columns)
        require_in_table(
            [*columns_read_by(self.summaries), *filter(None, [self.other_time])], other, self.table
        )
        if sum(map(bool, (self.time, self.before, self.all_rows))) > 1:
            template = Message("Choose only one of these: a date column, a fixed date, or all rows.")
            raise Refusal.of("options_conflict", template)
        dates = [column.name for column in other.columns if column.kind == "date"]
        dates = [self.other_time] if self.other_time else [name for name in dates if name not in key.names]
        functions = {Summary.parse(text).function for text in self.summaries}
        needs_time = bool(self.days) or "days_since" in functions
        if not (self.time or self.before) and (needs_time or (dates and not self.all_rows)):
            raise self._which_rows(columns, needs_time)
        if not (self.time or self.before or (dates and "latest" in functions)):
            return Layout(columns=made)
        if len(dates) != 1:
            raise self._which_date(dates)
        return Layout(columns=made, other_time=dates[0])

    def transform(self, batch: Batch, state: Layout, context: Context) -> Edit:
        other_key = other_key_of(self.key, self.other_key, self.table, context)
        other = other_key.batch
        read = columns_read_by([made.source for made in state.columns])
        require_in_table([*read, *filter(None, [state.other_time])], other, self.table)
        key = Key(batch, tuple(self.key))
        tasks: list[Callable[[], Any]] = [
            lambda: Times.in_batch(other, state.other_time) if state.other_time else None,
            lambda: other_key.find(key, self.similar_keys),
            lambda: self._own_times(batch, context),
        ]
        times, (groups, found), own_times = in_parallel(call, tasks, worthwhile=batch.rows > BLOCK)
        context.count_matches(self.table, found != NO_KEY, key.examples(found == NO_KEY))
        context.progress(0.2)
        utc = compare_in_utc([own_times, times], self.time_zone) if own_times and times else True
        moments = own_times and Moments(own_times.starts(utc), own_times.is_missing)
        if moments and times:
            moments.note_missing(self.time, context)
            self._note_undated(times, context)
        events = other.cached(
            ("events", groups, state.other_time, utc, moments is None),
            partial(_events, other, groups, times, utc, keeps_undated=moments is None),
        )
        return Edit(add=events.summarised(state.columns, found, moments, self.days, context.part(0.5, 1)))

    def _own_times(self, batch: Batch, context: Context) -> Times | None:
        if self.time:
            return Times.of(batch[self.time])
        if "before" in context.answered or (self.before and not context.is_another_file):
            return Times.fixed(self.before, batch.rows)
        if not self.before:
            return None
        template = Message(
            "In training, only rows of {table!q} from before {date} counted. Give the date for this file."
        )
        day = _as_date(self.before)
        question = Question.of(
            "date_needed", template, flag="--answer before=YYYY-MM-DD", table=self.table, date=day
        )
        raise question.offering(Answer(Message("Use {date} again", date=day), {"before": self.before}))

    def _note_undated(self, times: Times, context: Context) -> None:
        if undated := int(np.count_nonzero(times.is_missing)):
            template = Message(
                "In the table {table!q}, {undated:# row has|# rows have} no date in {name!q}, and "
                "{undated:is|are} not counted."
            )
            context.note("events_undated", template, table=self.table, undated=undated, name=times.name)

    def _which_rows(self, columns: Sequence[Column], needs_time: bool) -> Question:
        template = Message(
            "To count days, this step needs a date for each row. Choose a date column or a fixed date."
            if needs_time
            else "The table {table!q} has dates, and its later rows could reveal the outcome (data leakage). "
            "Choose a date column or a fixed date, so that only earlier rows count, or use all rows."
        )
        dates = [column.name for column in columns if column.kind == "date"][:MOST_ANSWERS]
        undo = {"all_rows": False} if self.all_rows else {}
        answers = [
            Answer(Message("Count rows before {name!q}", name=name), {"time": name, **undo}) for name in dates
        ]
        answers += [] if needs_time else [Answer(Message("Use all rows"), {"all_rows": True})]
        question = Question.of("time_needed", template, flag="before=YYYY-MM-DD", table=self.table)
        return question.offering(*answers)

    def _which_date(self, dates: Sequence[str]) -> Question:
        template = Message(
            "The table {table!q} has several date columns. Choose the one that dates each row."
            if dates
            else "No date column was found in the table {table!q}. Choose one, or use all rows."
        )
        answers = [Answer(Message("Use {name!q}", name=name), {"other_time": name}) for name in dates]
        question = Question.of("other_time_needed", template, flag="other_time=COLUMN", table=self.table)
        return question.offering(*answers[:MOST_ANSWERS])


def _events(other: Batch, groups: Groups, times: Times | None, utc: bool, keeps_undated: bool) -> Events:
    keys = groups.codes
    ends = times.ends(utc) if times else None
    if times and ends is not None and times.is_missing.any():
        ends = np.where(times.is_missing, ends.min() - 1, ends)
        keys = keys if keeps_undated else np.where(times.is_missing, NO_KEY, keys)
    columns = {column.name: [column] for column in other.columns}
    return Events(Timeline(keys, groups.count, ends), times.is_day if times else None, columns.__getitem__)


def _as_date(text: str) -> date | str:
    """Return a value that messages write as the locale does, unless the text is not a date."""
    for kind in (date, datetime):
        with suppress(ValueError):
            return kind.fromisoformat(text)
    return text
