"""The day, or the time of day, that one piece of text stands for."""

import re
import unicodedata
from datetime import date
from functools import lru_cache

from ...settings import DateOrder

# English, German, Turkish, French and Spanish, without their accents.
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
_NAME = r"(?P<name>[^\W\d]{3,})\.?"
_YEAR = r"(?P<year>[12]\d{3})"
_ANY_YEAR = r"(?P<year>[12]\d{3}|\d\d)"
# 'Jan-20' is not among them, since it is January 2020 to some programs and 20 January to others.
_ONE_WAY = [
    re.compile(rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)"),
    re.compile(rf"{_YEAR}-(?P<month>\d\d)"),
    re.compile(rf"(?P<day>\d\d?)\.?[- ]{_NAME}[- ]{_ANY_YEAR}"),
    re.compile(rf"{_NAME}[- ]{_YEAR}"),
    re.compile(rf"{_NAME} (?P<day>\d\d?),? {_YEAR}"),
]
_TWO_WAYS = re.compile(rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)[-/.]{_ANY_YEAR}")
_CLOCK = re.compile(r"(\d\d?):([0-5]\d)(?::([0-5]\d))? ?(am|pm)?")


def day_of(text: str, order: DateOrder) -> date | None:
    """None if there is no such day. A month alone stands for its first day."""
    if match := _TWO_WAYS.fullmatch(text):
        day, month = ("first", "second") if order == "day-first" else ("second", "first")
        return _date(match["year"], int(match[month]), int(match[day]))
    for spelling in _ONE_WAY:
        if match := spelling.fullmatch(text):
            parts = match.groupdict()
            number = _month_called(parts["name"]) if "name" in parts else int(parts["month"])
            return _date(parts["year"], number, int(parts.get("day", 1)))
    return None


def depends_on_order(text: str) -> bool:
    if not _TWO_WAYS.fullmatch(text):
        return False
    return day_of(text, "day-first") != day_of(text, "month-first")


def order_proven_by(text: str) -> DateOrder | None:
    """20-01-15 proves none, since its year may be the 20."""
    match = _TWO_WAYS.fullmatch(text)
    if not match or (match["mark"] == "-" and len(match["year"]) == 2 and int(match["year"]) <= 31):
        return None
    day_first, month_first = day_of(text, "day-first"), day_of(text, "month-first")
    if bool(day_first) == bool(month_first):
        return None
    return "day-first" if day_first else "month-first"


def seconds_of(clock: str) -> int | None:
    """Since midnight, or None if there is no such time."""
    if not (match := _CLOCK.fullmatch(clock.lower())):
        return None
    hour, minute, second = (int(part or 0) for part in match.groups()[:3])
    if hour > (12 if match[4] else 23):
        return None
    if match[4]:
        hour = hour % 12 + (12 if match[4] == "pm" else 0)
    return 3600 * hour + 60 * minute + second


def _date(year: str, month: int, day: int) -> date | None:
    # As in Excel, two digits are a year from 1930 to 2029.
    century = 0 if len(year) == 4 else 2000 if int(year) < 30 else 1900
    try:
        return date(century + int(year), month, day)
    except ValueError:
        return None


@lru_cache(maxsize=256)
def _month_called(name: str) -> int:
    """0 unless just one month's name starts so: 'jui' may be juin or juillet."""
    start = unicodedata.normalize("NFKD", name.replace("ı", "i")).casefold()
    start = "".join(letter for letter in start if not unicodedata.combining(letter))
    fitting = [at for at, names in enumerate(_MONTHS, 1) if any(n.startswith(start) for n in names.split())]
    return fitting[0] if len(fitting) == 1 else 0
