"""Puts the dates and times of two tables on one clock, in microseconds."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pydantic import Field

from balancer_gui.api import Answer, Batch, ChoiceTitles, Column, Ints, Message, Question, Refusal

TimeZone = Annotated[
    Literal["ask", "local", "utc"],
    ChoiceTitles({"ask": "Ask", "local": "Local time", "utc": "UTC"}),
    Field(
        title="Times without a zone",
        description="If only some times have a time zone, the others can be read as local time or as UTC. "
        "With local time, all times are compared as they are written.",
    ),
]
DAY = 86_400 * 10**6
_FEWEST_DAYS = 5
"""Times of day may start with fewer midnights by chance."""
_MICROSECONDS = {"s": 10**6, "ms": 1000, "us": 1}


@dataclass(frozen=True, eq=False)
class Times:
    name: str
    local: Ints
    """These are the times as they are written, and 0 for a missing one."""
    is_missing: NDArray[np.bool_]
    is_day: NDArray[np.bool_]
    """These cells give only a day, and not when in that day."""
    offsets: Ints | None = None
    """This is how far each time is ahead of UTC, if any has a time zone."""
    lacks_some_zones: bool = False

    @classmethod
    def in_batch(cls, batch: Batch, name: str) -> "Times":
        return batch.cached(("times", name), lambda: cls.of(batch[name]))

    @classmethod
    def of(cls, column: Column) -> "Times":
        dates = column.dates
        if not (pa.types.is_date(dates.type) or pa.types.is_timestamp(dates.type)):
            template = Message("Column {name!q} has times but no dates. Choose a column of dates.")
            raise Refusal.of("not_dates", template, name=column.name)
        is_missing = np.asarray(dates.is_null())
        local = _microseconds(dates)
        zones = column.utc_offsets
        offsets = None if zones is None or zones.null_count == len(zones) else _microseconds(zones)
        if offsets is not None and getattr(dates.type, "tz", None):
            local = local + offsets
        is_day = _days_among(column.cells, local, is_missing)
        if offsets is not None and is_day.all() and np.ptp(offsets[~is_missing]):
            offsets = None  # With summer time, these days do not all have 24 hours.
        lacks_some_zones = offsets is not None and zones is not None and zones.null_count > dates.null_count
        return cls(column.name, local, is_missing, is_day, offsets, lacks_some_zones)

    @classmethod
    def fixed(cls, text: str, rows: int) -> "Times":
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            template = Message("{text!q} is not a date. Write the year, month and day, such as 2024-11-01.")
            raise Refusal.of("invalid_value", template, text=text) from None
        unit = timedelta(microseconds=1)
        local = (moment.replace(tzinfo=None) - datetime(1970, 1, 1)) // unit
        offset = moment.utcoffset()
        offsets = None if offset is None else np.full(rows, offset // unit)
        return cls(text, np.full(rows, local), np.zeros(rows, bool), np.full(rows, not local % DAY), offsets)

    @cached_property
    def in_utc(self) -> Ints:
        return self.local if self.offsets is None else self.local - self.offsets

    @cached_property
    def has_clock_without_zone(self) -> bool:
        return self.lacks_some_zones or (self.offsets is None and not (self.is_day | self.is_missing).all())

    def starts(self, utc: bool) -> Ints:
        """Return the earliest moment that each cell can mean."""
        return self.in_utc if utc else self.local

    def ends(self, utc: bool) -> Ints:
        """Return the latest moment that each cell can mean."""
        return self.starts(utc) + self.is_day * (DAY - 1) if self.is_day.any() else self.starts(utc)


def compare_in_utc(columns: Sequence[Times], time_zone: str) -> bool:
    """Choose the clock. A day without a zone is compared with the day that the other column writes."""
    if time_zone != "ask":
        return time_zone == "utc"
    zoned = [times for times in columns if times.offsets is not None]
    unclear = [times for times in columns if times.has_clock_without_zone] if zoned else []
    if not unclear:
        return bool(zoned) and all(times in zoned or times.is_missing.all() for times in columns)
    template = Message(
        "The times in {zoned!q} have a time zone, but some in {plain!q} have none. "
        "Choose how to read the times without a zone."
    )
    question = Question.of("time_zone_unknown", template, zoned=zoned[0].name, plain=unclear[0].name)
    raise question.offering(
        Answer(Message("They are local time"), {"time_zone": "local"}),
        Answer(Message("They are UTC"), {"time_zone": "utc"}),
    )


def _microseconds(values: pa.Array) -> Ints:
    if pa.types.is_date(values.type):
        values = values.cast(pa.timestamp("ms"))
    counts = np.asarray(values.cast(pa.int64()).fill_null(0))
    unit = values.type.unit
    return counts // 1000 if unit == "ns" else counts if unit == "us" else counts * _MICROSECONDS[unit]


def _days_among(cells: pa.Array, local: Ints, is_missing: NDArray[np.bool_]) -> Any:
    """Find the cells that give only a day. Many programs store a column of days as their midnights.

    Such days stay days if times of day follow later, so that a later event does not change them.
    """
    is_midnight = local // DAY * DAY == local  # This is quicker than a remainder.
    if is_midnight.all() or not is_midnight.any():
        return is_midnight
    is_day = ~is_missing & (local < local.min(where=~is_midnight, initial=np.iinfo(np.int64).max))
    if len(np.unique(local[is_day])) < _FEWEST_DAYS:
        is_day = np.zeros(len(local), bool)
    if pa.types.is_large_string(cells.type) or pa.types.is_string(cells.type):
        has_clock = pc.match_substring(cells.take(np.flatnonzero(is_midnight)), ":").fill_null(False)
        is_day[is_midnight] |= ~np.asarray(has_clock)
    return is_day
