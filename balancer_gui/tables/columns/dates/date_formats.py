"""Recognises and parses days and times of day in text, in the common formats of five languages."""

import re
import unicodedata
from datetime import date
from functools import lru_cache

import pyarrow as pa

from ....numerics import arrow
from ...settings import DateOrder
from ..numbers import is_missing_word

# The names are English, German, Turkish, French and Spanish, without their accents.
_MONTHS = (
    "january januar ocak janvier enero",
    "february februar subat fevrier febrero",
    "march marz maerz mrz mart mars marzo",
    "april nisan avril abril",
    "may mai mayis mayo",
    "june juni haziran juin junio",
    "july juli temmuz juillet julio",
    "august agustos aout agosto",
    "september eylul septembre septiembre",
    "october oktober ekim octobre octubre",
    "november kasim novembre noviembre",
    "december dezember aralik decembre diciembre",
)
_WEEKDAYS = (
    "monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun "
    "montag dienstag mittwoch donnerstag freitag samstag sonntag "
    "pazartesi salı çarşamba perşembe cuma cumartesi pazar "
    "lundi mardi mercredi jeudi vendredi samedi dimanche lunes martes miércoles jueves viernes sábado domingo"
).replace(" ", "|")
_WEEKDAY = re.compile(rf"^(?:{_WEEKDAYS}),? | (?:{_WEEKDAYS})$", re.IGNORECASE)
_NAME = r"(?P<name>[^\W\d_]{3,})\.?"
_DAY = r"(?P<day>\d\d?)(?:\.|st|nd|rd|th|er)?"
_YEAR = r"(?P<year>\d{4})"
_ANY_YEAR = r"(?P<year>\d{4}|\d\d)"
_NEAR_YEAR = r"(?P<year>[12]\d{3})"
_BETWEEN = r"(?:[-/ ]| de |, )"
_UNAMBIGUOUS = [
    re.compile(spelling, re.IGNORECASE)
    for spelling in (
        rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"{_NEAR_YEAR}-(?P<month>\d\d)",
        rf"{_DAY}{_BETWEEN}{_NAME}{_BETWEEN}{_ANY_YEAR}",
        rf"(?P<day>\d\d){_NAME}{_YEAR}",
        rf"{_NAME}{_BETWEEN}{_NEAR_YEAR}",
        rf"{_NAME} {_DAY},? {_YEAR}",
    )
]
_AMBIGUOUS = re.compile(rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)[-/.]{_ANY_YEAR}")
_MONTH_AND_NUMBER = re.compile(rf"{_NAME}[- ]\d\d")
"""'Jan-20' is January 2020 to some programs and 20 January to others, so it is recognised but never read."""
_VERSION = re.compile(r"(?!\d\d.\d\d.)\d\d?[-.]\d\d?[-.]\d\d")
"""'1.2.10' is far more often a version than a date."""
_HALF_DAY = "am|pm|öö|ös"
_CLOCK = re.compile(rf"(\d\d?):([0-5]\d)(?::([0-5]\d))?(?:[.,]\d+)? ?({_HALF_DAY})?")
DAY_AND_CLOCK = (
    r"(?is)^(?P<day>.*?)(?:(?:^|,?[ t])"
    rf"(?P<clock>\d\d?:\d\d(?::\d\d(?:[.,](?P<fraction>\d+))?)?(?: ?(?:{_HALF_DAY}))?)"
    r"(?: ?(?P<zone>z|utc|[+-]\d\d(?::?\d\d)?))?)?$"
)
"""It matches any text, both in Python and in Arrow."""
_DAY_AND_CLOCK = re.compile(DAY_AND_CLOCK)
_HAS_TWO_DIGITS = re.compile(r"\d\d")
_LONGEST = 60


def looks_like_date(cell: str) -> bool:
    """Return whether the cell is a date or a time of day, with either the day or the month first."""
    if len(cell) > _LONGEST or not _HAS_TWO_DIGITS.search(cell):
        return False
    parts = _DAY_AND_CLOCK.match(cell)
    assert parts is not None
    day = parts["day"]
    if not day:
        return parts["clock"] is not None
    if unreadable := _MONTH_AND_NUMBER.fullmatch(day):
        return bool(month_number(unreadable["name"]))
    return not _VERSION.fullmatch(day) and bool(day_of(day, "day-first") or day_of(day, "month-first"))


def holds_dates(cells: pa.Array) -> bool:
    """Return whether most of a column of text is dates, going by a sample."""
    sample = [cell for cell in arrow.sample(cells, 200).to_pylist() if not is_missing_word(cell)]
    return bool(sample) and sum(map(looks_like_date, sample)) >= 0.8 * len(sample)


def day_of(text: str, order: DateOrder) -> date | None:
    """Return the day, or None if there is no such day. A month alone stands for its first day."""
    if match := _AMBIGUOUS.fullmatch(text):
        day, month = ("first", "second") if order == "day-first" else ("second", "first")
        return _date(match["year"], int(match[month]), int(match[day]))
    text = _WEEKDAY.sub("", text) if " " in text else text
    for spelling in _UNAMBIGUOUS:
        if match := spelling.fullmatch(text):
            parts = match.groupdict()
            number = month_number(parts["name"]) if "name" in parts else int(parts["month"])
            return _date(parts["year"], number, int(parts.get("day", 1)))
    return None


def depends_on_order(text: str) -> bool:
    return bool(_AMBIGUOUS.fullmatch(text)) and day_of(text, "day-first") != day_of(text, "month-first")


def order_proven_by(text: str) -> DateOrder | None:
    """Return the only order in which the text is a date. 20-01-15 proves none, since its year may be 20."""
    match = _AMBIGUOUS.fullmatch(text)
    if not match or (match["mark"] == "-" and len(match["year"]) == 2 and int(match["year"]) <= 31):
        return None
    day_first = day_of(text, "day-first")
    month_first = day_of(text, "month-first")
    if bool(day_first) == bool(month_first):
        return None
    return "day-first" if day_first else "month-first"


def seconds_since_midnight(clock: str) -> int | None:
    if not (match := _CLOCK.fullmatch(clock.lower())):
        return None
    hour, minute, second = (int(part or 0) for part in match.groups()[:3])
    if hour > (12 if match[4] else 23):
        return None
    if match[4]:
        hour = hour % 12 + (12 if match[4] in ("pm", "ös") else 0)
    return 3600 * hour + 60 * minute + second


def full_year(digits: str) -> int:
    """Return the year with its century. As in Excel, two digits are a year from 1930 to 2029."""
    century = 2000 if int(digits) < 30 else 1900
    return int(digits) + (0 if len(digits) == 4 else century)


def _date(year: str, month: int, day: int) -> date | None:
    try:
        return date(full_year(year), month, day)
    except ValueError:
        return None


@lru_cache(maxsize=256)
def month_number(name: str) -> int:
    """Return the number of the one month whose name starts so, or 0: 'jui' may be juin or juillet."""
    start = unicodedata.normalize("NFKD", name.replace("ı", "i")).casefold()
    start = "".join(letter for letter in start if not unicodedata.combining(letter))
    matches = [any(name.startswith(start) for name in names.split()) for names in _MONTHS]
    return matches.index(True) + 1 if sum(matches) == 1 else 0
