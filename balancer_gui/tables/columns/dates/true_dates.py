"""Recognising dates. They take no part in arithmetic, so they keep the spelling that they came in."""

import re
from collections.abc import Callable, Iterable
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from ....numerics import arrow
from ...settings import DateOrder
from ..numbers import is_missing_word

_DAY = r"(?:0?[1-9]|[12]\d|3[01])"
_MONTH = r"(?:0?[1-9]|1[0-2])"
_YEAR = r"[12]\d{3}"
_MONTH_NAME = (
    r"(?:jan|feb|mar|mär|apr|may|mai|jun|jul|aug|sep|oct|okt|nov|dec|dez"
    r"|oca|şub|nis|haz|tem|ağu|eyl|eki|kas|ara|fév|avr|jui|aoû|déc|ene|abr|ago|dic)[^\W\d]{0,7}\.?"
)
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|[+-]\d\d(?::?\d\d)?))?"
_DATE = "|".join(
    [
        rf"{_YEAR}[-/.]{_MONTH}[-/.]{_DAY}",
        rf"{_DAY}[-/.]{_DAY}[-/.]{_YEAR}",
        rf"{_DAY}/{_DAY}/\d\d",
        r"[0-3]\d[-.][01]\d[-.]\d\d",
        rf"{_YEAR}-[01]\d",
        rf"(?:{_DAY}\.?[- ])?{_MONTH_NAME}[- ](?:{_YEAR}|\d\d)",
        rf"{_MONTH_NAME} {_DAY},? {_YEAR}",
    ]
)
_SPELLINGS = re.compile(rf"(?:{_DATE})(?:,?[ t]{_TIME})?|{_TIME}", re.IGNORECASE)

# Each group is the ways to read one spelling. A column is converted only if they leave one answer.
_YEAR_FIRST_OR_NAMED = [["%Y-%m-%d"], ["%Y/%m/%d"], ["%Y.%m.%d"], ["%d %b %Y"], ["%d-%b-%Y"], ["%b %d, %Y"]]
_READINGS = [*_YEAR_FIRST_OR_NAMED, ["%d.%m.%Y"], ["%d/%m/%Y", "%m/%d/%Y"], ["%d-%m-%Y", "%m-%d-%Y"]]
_IN_ORDER = {
    "day-first": [["%d.%m.%Y"], ["%d/%m/%Y"], ["%d-%m-%Y"]],
    "month-first": [["%m.%d.%Y"], ["%m/%d/%Y"], ["%m-%d-%Y"]],
}
_ENGLISH_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_CLOCKS = ["", " %H:%M:%S", "T%H:%M:%S", " %H:%M"]


def looks_like_date(cell: str) -> bool:
    return _SPELLINGS.fullmatch(cell) is not None


def holds_dates(cells: pa.Array) -> bool:
    seen = [cell for cell in arrow.sample(cells, 200).to_pylist() if not is_missing_word(cell)]
    return bool(seen) and sum(map(looks_like_date, seen)) >= 0.8 * len(seen)


def true_dates(cells: pa.Array, order: DateOrder | None = None) -> pa.Array | None:
    """The column as dates or timestamps, if every cell is one and there is only one way to read them."""
    parse = date_parser(lambda: [cells], order)
    return parse(cells) if parse else None


def date_parser(
    parts: Callable[[], Iterable[pa.Array]], order: DateOrder | None = None
) -> Callable[[pa.Array], pa.Array] | None:
    """The one way to read all the parts of a column as dates, if there is just one."""
    if not all(arrow.matches(cells.drop_null(), _YEAR).all() for cells in parts()):
        return None
    for readings in _READINGS if order is None else [*_IN_ORDER[order], *_YEAR_FIRST_OR_NAMED]:
        for clock in _CLOCKS:
            patterns = [reading + clock for reading in readings]
            fits = [one for one in patterns if all(_parsed(cells, one) is not None for cells in parts())]
            if not fits:
                continue
            parsers = [partial(_as_dates, pattern=one, has_clock=bool(clock)) for one in fits]
            agreed = all(other(cells).equals(parsers[0](cells)) for other in parsers[1:] for cells in parts())
            return parsers[0] if agreed else None
    try:
        for cells in parts():
            _as_timestamps(cells)
    except pa.ArrowInvalid:
        return None
    return _as_timestamps


def _as_dates(cells: pa.Array, pattern: str, has_clock: bool) -> pa.Array:
    found = _strptime(cells, pattern)
    return found if has_clock else found.cast(pa.date32())


def _strptime(cells: pa.Array, pattern: str) -> pa.Array:
    """Arrow would read the names of months in the desktop's language, so it is given their numbers."""
    if "%b" in pattern:
        for number, name in enumerate(_ENGLISH_MONTHS, 1):
            cells = pc.replace_substring_regex(cells, rf"(?i)\b(?:{name}|{name[:3]})\b", f"m{number}")
    return pc.strptime(cells, pattern.replace("%b", "m%m"), "s", error_is_null=True)


def _as_timestamps(cells: pa.Array) -> pa.Array:
    return cells.cast(pa.timestamp("us"))


def _parsed(cells: pa.Array, reading: str) -> pa.Array | None:
    for part in (arrow.sample(cells, 5), cells):
        found = _strptime(part, reading)
        if found.null_count > part.null_count:
            return None
    return found
