"""Counts and lists as they read in a message."""

from collections.abc import Iterable, Sequence
from typing import SupportsInt


def counted(count: SupportsInt, singular: str, plural: str = "") -> str:
    """'1 row', '2,000 rows'."""
    return f"{int(count):,} {singular if count == 1 else plural or singular + 's'}"


def listed(items: Sequence[str], most: int = 6, total: int = 0) -> str:
    """'a, b and c', or 'a, b and 7 more'. Give `total` when `items` holds only the first few."""
    shown = list(items[:most])
    if (rest := max(total, len(items)) - len(shown)) > 0:
        shown.append(f"{rest:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def quoted(names: Iterable[str], most: int = 6) -> str:
    return listed([f"'{shortened(name)}'" for name in names], most)


def shortened(text: str, most: int = 60) -> str:
    line = " ".join(text[: most + 1].splitlines())
    return line if len(text) <= most else line[: most - 1] + "…"
