"""Writes and reads numbers with the decimal mark and the thousands separator of the analyst's locale.

Only the window sets a format. Without one, numbers are as Python writes them, which is what files need.
"""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from ..languages import is_language_overridden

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


def current_number_format() -> NumberFormat | None:
    return None if _is_suspended.get() or is_language_overridden() else _program_format


@contextmanager
def plain_numbers() -> Iterator[None]:
    """Ignore the locale inside this block, on this thread only. Use it for text that goes into a file."""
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
