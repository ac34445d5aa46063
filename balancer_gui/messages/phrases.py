"""Formats bare dates, and English counts and lists for plugins that write messages as plain strings."""

from collections.abc import Iterable, Sequence
from typing import SupportsInt

from .date_format import IsoDate
from .message import Message, ShortList


def counted(count: SupportsInt, singular: str, plural: str = "") -> str:
    """Return a count with its noun, such as "1 row" or "2,000 rows"."""
    return f"{int(count):,} {singular if count == 1 else plural or singular + 's'}"


def listed(items: Sequence[str], most: int = 6, total: int = 0) -> str:
    """Return "a, b and c", or "a, b and 7 more". Give `total` when `items` holds only the first few."""
    return Message("{items}", items=ShortList(tuple(items[:most]), max(total, len(items)))).english


def quoted(names: Iterable[str], most: int = 6) -> str:
    """As `listed`, with each name in quotes."""
    return Message("{names!q}", names=ShortList.of(list(names), most)).english


def date_text(iso: str) -> Message:
    """Return a bare date in ISO form as a message. It may have a time, or be a month such as "2024-03"."""
    return Message("{date}", date=IsoDate(iso))
