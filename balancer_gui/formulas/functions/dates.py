"""Implements a formula's date functions, such as YEAR, WEEKDAY and DAYS, and arithmetic on dates.

A date's year, day or hour is that of its local time, but a difference between dates allows for time zones.
"""

import numpy as np
import pyarrow.compute as pc

from ...messages import Message
from ...numerics.arrays import Floats
from ..calls import Call
from ..operands import DAY, Operand, any_missing, in_zone_of, int64_of

_FIRST_DAY = -719_162
_LAST_DAY = 2_932_896
"""These days, counted from 1970, bound the years 1 to 9999."""


def part(name: str, call: Call) -> Operand:
    date = call.date(0, or_time=name == "hour")
    return Operand("number", int64_of(pc.call_function(name, [date.to_arrow()])), date.missing)


def weekday(call: Call) -> Operand:
    date = call.date(0)
    week_type = call.number(1) if len(call) > 1 else Operand("number", np.ones(1))
    unknown = ~np.isin(week_type.floats, (1, 2, 3))
    if unknown.any() and call.constant[1]:
        template = Message(
            "In the formula, {place} is not a valid type for WEEKDAY. "
            "Use 1 (Sunday is 1), 2 (Monday is 1) or 3 (Monday is 0)."
        )
        raise call.mistake(1, "formula_unknown_week_type", template)
    missing = any_missing(date, week_type)
    call.report("undefined", unknown & ~missing)
    # 1 January 1970 was a Thursday.
    days = (date.data // DAY + np.where(week_type.floats == 1, 4, 3)) % 7 + (week_type.floats != 3)
    return Operand("number", days, missing | unknown)


def days(call: Call) -> Operand:
    end, start = call.dates()
    return Operand("number", in_zone_of(end, start) // DAY - start.data // DAY, any_missing(end, start))


def days_between(call: Call) -> Operand:
    """Subtract two dates. Even whole days are floats, since another file's dates may have times."""
    end, start = call.dates()
    difference = (in_zone_of(end, start) - start.data) / DAY
    return Operand("number", np.where(any_missing(end, start), np.nan, difference))


def add_days(call: Call, date: Operand, by: Floats) -> Operand:
    missing = date.missing | np.isnan(by)
    day = date.data // DAY + by
    fits = (day >= _FIRST_DAY) & (day <= _LAST_DAY) & ~missing
    call.report("overflow", ~fits & ~missing)
    fraction, whole = np.modf(np.where(fits, by, 0))
    moved = whole.astype(np.int64) * DAY + np.rint(fraction * DAY / 1000).astype(np.int64) * 1000
    return Operand("date", date.data + moved, ~fits, offsets=date.offsets)
