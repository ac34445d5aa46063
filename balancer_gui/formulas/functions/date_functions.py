"""Functions on dates. A date's parts go by the clock as it is written, and differences by the instant."""

from collections.abc import Callable

import numpy as np
import pyarrow.compute as pc

from ...numerics.arrays import Floats
from ..calls import Call
from ..column_operands import int64_of
from ..operands import DAY, Operand, any_gap, clocks_beside, zoned_dates

_FIRST_DAY, _LAST_DAY = -719_162, 2_932_896
"""The years 1 to 9999, in days from 1970."""


def date_part(name: str) -> Callable[[Call], Operand]:
    def run(call: Call) -> Operand:
        date = call.date(0, or_time=name == "hour")
        return Operand("number", int64_of(pc.call_function(name, [date.to_arrow()])), date.gaps)

    return run


def weekday(call: Call) -> Operand:
    date = call.date(0)
    style = call.number(1) if len(call) > 1 else Operand("number", np.ones(1))
    unknown = ~np.isin(style.floats, (1, 2, 3))
    if unknown.any() and len(call) > 1 and call.constant[1]:
        raise call.mistake(
            1, "is not a type of week. Use 1 (Sunday is 1), 2 (Monday is 1) or 3 (Monday is 0)."
        )
    gaps = any_gap(date, style)
    call.report("undefined", unknown & ~gaps)
    # 1 January 1970 was a Thursday.
    days = (date.data // DAY + np.where(style.floats == 1, 4, 3)) % 7 + (style.floats != 3)
    return Operand("number", days, gaps | unknown)


def days(call: Call) -> Operand:
    end, start = call.date(0), call.date(1)
    return Operand("number", clocks_beside(end, start) // DAY - start.data // DAY, any_gap(end, start))


def days_between(call: Call) -> Operand:
    """Always floats, since another file's dates may have times."""
    end, start = call.date(0), call.date(1)
    return Operand(
        "number", np.where(any_gap(end, start), np.nan, (clocks_beside(end, start) - start.data) / DAY)
    )


def shifted(call: Call, date: Operand, by: Floats) -> Operand:
    gaps, day = date.gaps | np.isnan(by), date.data // DAY + by
    fits = (day >= _FIRST_DAY) & (day <= _LAST_DAY) & ~gaps
    call.report("overflow", ~fits & ~gaps)
    fraction, whole = np.modf(np.where(fits, by, 0))
    moved = whole.astype(np.int64) * DAY + np.rint(fraction * DAY / 1000).astype(np.int64) * 1000
    return zoned_dates(date.data + moved, ~fits, date.offsets)
