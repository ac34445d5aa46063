"""Puts text in the alphabetical order of the analyst's locale, whose comparison the window supplies."""

import unicodedata
from collections.abc import Callable
from functools import cmp_to_key
from typing import Any

Comparison = Callable[[str, str], int]

_locale_comparison: Comparison | None = None


def set_collation(comparison: Comparison | None) -> None:
    """Compare text with this function on every thread. It returns a number below, at or above zero."""
    global _locale_comparison
    _locale_comparison = comparison


def alphabetical(text: str) -> Any:
    """Return a key for `sorted`. Without a locale, letters sort as if they had no case and no accent."""
    if _locale_comparison is not None:
        return cmp_to_key(_locale_comparison)(text)
    decomposed = unicodedata.normalize("NFD", text.casefold())
    letters = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    return letters, decomposed, text.swapcase()
