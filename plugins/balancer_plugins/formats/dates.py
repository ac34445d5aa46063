"""Converts between dates and the numbers that SPSS, Stata and SAS store for them.

A column's display format says what its numbers count, and from which day.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from balancer_gui.api import Context, Floats, Refusal

_DAY = 86_400_000  # This and the next two are in milliseconds.
_YEAR_1 = np.datetime64("0001-01-01", "ms").astype(np.int64)
_YEAR_10000 = np.datetime64("10000-01-01", "ms").astype(np.int64)
_GREGORIAN = "1582-10-14"
_1960 = "1960-01-01"
_WEEKS_A_YEAR = 52


@dataclass(frozen=True)
class Calendar:
    """A calendar says what the numbers of one display format count."""

    shows: Literal["date", "datetime", "time"]
    epoch: str
    unit_milliseconds: int = 0
    """It is 0 if the units are weeks, months, quarters or half years."""
    periods_a_year: int = 0

    def to_milliseconds(self, numbers: Floats) -> Floats:
        """Return the milliseconds from 1970, or from midnight for a time of day."""
        if self.unit_milliseconds:
            return np.rint(numbers * self.unit_milliseconds) + self._start
        is_plausible = np.abs(numbers) < 10**6
        years, periods = np.divmod(np.where(is_plausible, numbers, 0).astype(np.int64), self.periods_a_year)
        is_weekly = self.periods_a_year == _WEEKS_A_YEAR
        months = np.datetime64(self.epoch, "M") + 12 * years + periods * (12 // self.periods_a_year)
        starts = months.astype("datetime64[ms]").astype(np.int64) + is_weekly * 7 * _DAY * periods
        return np.where(is_plausible, starts, numbers * np.inf)

    def from_milliseconds(self, milliseconds: Floats) -> Floats:
        if self.unit_milliseconds:
            return (milliseconds - self._start) / self.unit_milliseconds
        datetimes = np.nan_to_num(milliseconds).astype("datetime64[ms]")
        years = datetimes.astype("datetime64[Y]")
        if self.periods_a_year == _WEEKS_A_YEAR:
            periods = np.minimum((datetimes - years) // np.timedelta64(7, "D"), _WEEKS_A_YEAR - 1)
        else:
            periods = (datetimes.astype("datetime64[M]") - years).astype(np.int64) * self.periods_a_year // 12
        numbers = (years - np.datetime64(self.epoch, "Y")).astype(np.int64) * self.periods_a_year + periods
        return np.where(np.isnan(milliseconds), np.nan, numbers)

    @property
    def _start(self) -> int:
        return 0 if self.shows == "time" else int(np.datetime64(self.epoch, "ms").astype(np.int64))


@dataclass(frozen=True)
class DateFormats:
    calendars: dict[str, Calendar]
    """Each key is a pattern of formats. The first that matches is used."""
    defaults: tuple[str, ...] = ()
    """A date, a datetime and a time of day are written with these formats, in that order."""

    def calendar(self, display_format: str) -> Calendar | None:
        patterns = (pattern for pattern in self.calendars if re.fullmatch(pattern, display_format))
        return next((self.calendars[pattern] for pattern in patterns), None)

    def default_for(self, kind: pa.DataType) -> str:
        date, datetime, time = self.defaults
        if pa.types.is_time(kind):
            return time
        return datetime if pa.types.is_timestamp(kind) else date


SPSS_DATES = DateFormats(
    {
        r"(?:[AEJS]?DATE|MOYR|QYR|WKYR)[\d.]*": Calendar("date", _GREGORIAN, 1000),
        r"(?:DATETIME|YMDHMS)[\d.]*": Calendar("datetime", _GREGORIAN, 1000),
        r"[DM]?TIME[\d.]*": Calendar("time", _GREGORIAN, 1000),
    },
    ("DATE11", "DATETIME20", "TIME8"),
)
STATA_DATES = DateFormats(
    {
        r"%-?t?d.*": Calendar("date", _1960, _DAY),
        r"%-?t[cC](?:[Hh][Hh]|MM|mm|SS|ss|\.s*|[AaPp]\.?[Mm]\.?|[:_])+": Calendar("time", _1960, 1),
        r"%-?t[cC].*": Calendar("datetime", _1960, 1),
        r"%-?tw.*": Calendar("date", _1960, periods_a_year=_WEEKS_A_YEAR),
        r"%-?tm.*": Calendar("date", _1960, periods_a_year=12),
        r"%-?tq.*": Calendar("date", _1960, periods_a_year=4),
        r"%-?th.*": Calendar("date", _1960, periods_a_year=2),
    },
    ("%td", "%tc", "%tcHH:MM:SS"),
)
SAS_DATES = DateFormats(
    {
        r"(?:DATETIME|DATEAMPM|MDYAMPM|DT(?:DATE|MONYY|WKDATX|YYQC)"
        r"|(?:[BE]|IS)8601D[NTZ]|NLDATM)[\d.]*": Calendar("datetime", _1960, 1000),
        r"(?:TIME|TIMEAMPM|TOD|HHMM|MMSS|(?:[BE]|IS)8601TM|NLTIME)[\d.]*": Calendar("time", _1960, 1000),
        r"(?:DATE|(?:DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|JULIAN|WEEKDAT[EX]|WORDDAT[EX]"
        r"|(?:[BE]|IS)8601DA|NLDATE)[\d.]*": Calendar("date", _1960, _DAY),
    }
)


def as_dates(numbers: Floats, calendar: Calendar, context: Context) -> pa.Array | None:
    """Return the dates or times, or None for durations, which stay numbers."""
    with np.errstate(all="ignore"):
        milliseconds = calendar.to_milliseconds(numbers)
    low, end = (0, _DAY) if calendar.shows == "time" else (_YEAR_1, _YEAR_10000)
    fits = (milliseconds >= low) & (milliseconds < end)
    if len(outside := np.flatnonzero(~fits & ~np.isnan(numbers))):
        if calendar.shows == "time":
            context.note(
                "durations_as_numbers",
                "Column {columns} contains durations, not times of day, "
                "so its values are read as numbers of milliseconds."
                if calendar.unit_milliseconds == 1
                else "Column {columns} contains durations, not times of day, "
                "so its values are read as numbers of seconds.",
            )
            return None
        context.note(
            "dates_out_of_range",
            "{count:# date|# dates} in column {columns} {count:is|are} outside the years 1 to 9999, so "
            "{count:it is read as a missing value|they are read as missing values}. "
            "The first is in row {row:d}.",
            merged="{count} dates in columns {columns} are outside the years 1 to 9999, "
            "so they are read as missing values.",
            count=len(outside),
            row=int(outside[0]) + 1,
        )
    ticks = pa.array(np.where(fits, milliseconds, 0).astype(np.int64), mask=~fits)
    if calendar.shows == "time":
        return pc.multiply(ticks, 1000).cast(pa.time64("us"))
    datetimes = ticks.cast(pa.timestamp("ms"))
    if calendar.shows == "date":
        return datetimes.cast(pa.date32(), safe=False)
    with suppress(pa.ArrowInvalid):
        return datetimes.cast(pa.timestamp("s"))
    return datetimes


def as_numbers(dates: pa.ChunkedArray, formats: DateFormats, earlier: str, name: str) -> tuple[Floats, str]:
    """Return the numbers to store, and their display format. That is the format `earlier`, if it fits."""
    is_time = pa.types.is_time(dates.type)
    ticks = dates.cast(pa.time64("us") if is_time else pa.timestamp("ms"), safe=False).cast(pa.int64())
    milliseconds = np.asarray(ticks.cast(pa.float64(), safe=False)) / (1000 if is_time else 1)
    if ((milliseconds < _YEAR_1) | (milliseconds >= _YEAR_10000)).any():
        raise Refusal.of(
            "dates_out_of_range",
            "Column '{name}' contains dates outside the years 1 to 9999, which this format cannot store. "
            "Export as CSV or Parquet instead.",
            name=name,
        )
    default = formats.default_for(dates.type)
    usual = formats.calendar(default)
    assert usual is not None
    if (own := formats.calendar(earlier)) and own.shows == usual.shows:
        numbers = own.from_milliseconds(milliseconds)
        if np.array_equal(own.to_milliseconds(numbers), milliseconds, equal_nan=True):
            return numbers, earlier
    return usual.from_milliseconds(milliseconds), default
