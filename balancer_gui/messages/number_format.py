"""Writes and reads numbers with the decimal mark and the thousands separator of the analyst's locale.

Only the window sets a format. Without one, a message's numbers are written as its language writes them.
"""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache

from ..languages import current_language, is_language_overridden, translate

_PYTHON_NUMBER = re.compile(r"(?P<whole>\d[\d,]*)(?P<rest>\S*)")
_BEFORE_THOUSANDS = re.compile(r"(?<=\d)(?=(?:\d{3})+$)")
_TYPED_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_KEYBOARD_MARKS = str.maketrans("−\u2019\u00a0\u202f", "-'  ")


@dataclass(frozen=True)
class NumberFormat:
    decimal: str
    thousands: str

    def rewrite(self, number: str, *, grouped: bool = True) -> str:
        """Rewrite a number that Python formatted, such as "-1234.5" or "1,234%"."""

        def with_marks(match: re.Match[str]) -> str:
            whole = match["whole"].replace(",", "")
            if grouped:
                whole = self.thousands.join(_BEFORE_THOUSANDS.split(whole))
            return whole + match["rest"].replace(".", self.decimal)

        return _PYTHON_NUMBER.sub(with_marks, number)


_program_format: NumberFormat | None = None
_is_suspended = ContextVar("plain_numbers", default=False)


def set_number_format(number_format: NumberFormat | None) -> None:
    """Show numbers in this format on every thread."""
    global _program_format
    _program_format = number_format


def follows_locale() -> bool:
    """Tell whether text that is made now is for the window, and not for a file or the terminal."""
    return not (_program_format is None or _is_suspended.get() or is_language_overridden())


def current_number_format() -> NumberFormat | None:
    return _program_format if follows_locale() else _customs_of(current_language())[0]


def with_percent_sign_placed(number: str, language: str) -> str:
    """Move the sign of a percentage that Python formatted, if the language puts it first."""
    return re.sub(r"(\d.*)%$", r"%\1", number) if _customs_of(language)[1] else number


def _customs_of(language: str) -> tuple[NumberFormat | None, bool]:
    """Learn from one translated sentence how a language writes numbers, and if its percent sign is first."""
    return _customs_in(translate("Numbers are written like 1,234.5 and percentages like 67%.", language))


@cache
def _customs_in(sample: str) -> tuple[NumberFormat | None, bool]:
    marks = re.search(r"1(\D?)234(\D)5", sample)
    number_format = NumberFormat(marks[2], marks[1]) if marks and marks[0] != "1,234.5" else None
    return number_format, "%67" in sample


@contextmanager
def plain_numbers() -> Iterator[None]:
    """Ignore the locale inside this block, on this thread only. Use it for a report or a figure."""
    token = _is_suspended.set(True)
    try:
        yield
    finally:
        _is_suspended.reset(token)


def localised(number: str, *, grouped: bool = True) -> str:
    """Rewrite a number that Python formatted in the current format, if there is one."""
    number_format = current_number_format()
    return number_format.rewrite(number, grouped=grouped) if number_format else number


def are_years(low: float, high: float) -> bool:
    """Return whether whole numbers in this range are probably years, which take no thousands separator."""
    return 1800 <= low <= high <= 2200


def read_number(text: str) -> float | None:
    """Return the number that the analyst typed, or None if the text is not a finite number.

    A thousands separator counts only between groups of three digits. Any other point or comma is the decimal
    mark, so "0.5" is a half in every locale.
    """
    marks = current_number_format() or NumberFormat(".", ",")
    text = text.strip().translate(_KEYBOARD_MARKS)
    separator = marks.thousands.translate(_KEYBOARD_MARKS)
    grouped = rf"[+-]?[1-9]\d{{0,2}}({re.escape(separator)}\d{{3}})+({re.escape(marks.decimal)}\d*)?"
    if separator and re.fullmatch(grouped, text):
        text = text.replace(separator, "")
    text = text.replace(marks.decimal, ".").replace(",", ".")
    return float(text) if _TYPED_NUMBER.fullmatch(text) and math.isfinite(float(text)) else None
