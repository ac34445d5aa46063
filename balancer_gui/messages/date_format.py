"""Writes dates in the order and with the separators of the analyst's locale, and times by the 24-hour clock.

Only the window sets a pattern. Without one, dates are in ISO form, which is what files need.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date

from .number_format import follows_locale

ISO_PATTERN = "yyyy-MM-dd"
ISO_DATE = re.compile(
    r"(?P<year>\d{4})-(?P<month>0[1-9]|1[0-2])"
    r"(?:-(?P<day>[0-3]\d)(?:[ T](?P<time>\d\d:\d\d[\d:.]*(?:Z|[+-][\d:]+)?))?)?",
    re.ASCII,
)

_program_pattern = ISO_PATTERN
_is_copying = ContextVar("iso_dates", default=False)


class IsoDate(str):
    """Marks ISO text as a date. Unlike a `datetime`, it can be a month alone, or have nanoseconds."""


def set_date_pattern(short_format: str | None) -> None:
    """Show dates on every thread as this format of Qt's, such as "M/d/yy", does, but with all digits."""
    global _program_pattern
    # Quoted words and marks of writing direction are left out.
    pattern = re.sub(r"\s*'.*?'\.?|[^dMy./ -]", "", short_format or "").strip()
    for field in ("yyyy", "MM", "dd"):
        pattern = re.sub(f"{field[0]}+", field, pattern)
    is_whole = sorted(re.findall(r"\w+", pattern)) == ["MM", "dd", "yyyy"]
    _program_pattern = pattern if is_whole else ISO_PATTERN


def current_date_pattern() -> str:
    """Return a pattern such as "dd.MM.yyyy"."""
    return _program_pattern if follows_locale() and not _is_copying.get() else ISO_PATTERN


@contextmanager
def iso_dates() -> Iterator[None]:
    """Write ISO dates inside this block, since any spreadsheet reads them. Numbers keep their format."""
    token = _is_copying.set(True)
    try:
        yield
    finally:
        _is_copying.reset(token)


def localised_date(value: date | str) -> str:
    """Write a date, or rewrite ISO text, in the current pattern. Any other text is left as it is."""
    text = str(value)
    pattern = current_date_pattern()
    if pattern == ISO_PATTERN or not (found := ISO_DATE.fullmatch(text)):
        return text
    pattern = pattern.replace("dd", found["day"]) if found["day"] else re.sub(r"dd\W+|\W+dd", "", pattern)
    day = pattern.replace("MM", found["month"]).replace("yyyy", found["year"])
    return f"{day} {found['time']}" if found["time"] else day
