"""Quotes, shortens and searches the analyst's own names, such as those of columns and classes."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import filterfalse


def in_quotes(name: str) -> str:
    """Put a name in quotes, unless it has its own, as a Weka label may."""
    if len(name) > 2 and name[0] == name[-1] == "'":
        return name
    return f'"{name}"' if "'" in (name[:1], name[-1:]) else f"'{name}'"


def for_searching(text: str) -> str:
    """Drop letter case and accents, so that 'asiri' finds 'AŞIRI' and 'aşırı'."""
    letters = unicodedata.normalize("NFD", text.casefold().replace("ı", "i"))
    return letters if letters.isascii() else "".join(filterfalse(unicodedata.combining, letters))


def found_by(search: str, names: Iterable[str]) -> list[str]:
    """Return the names that hold every word of the search."""
    words = for_searching(search).split()
    return [name for name in names if all(word in for_searching(name) for word in words)]


def shortened(text: str, most: int = 60) -> str:
    line = " ".join(text[: most + 1].splitlines())
    return line if len(text) <= most else line[: most - 1] + "…"


def shortened_apart(names: Sequence[str], most: int) -> list[str]:
    """Shorten the names but keep them distinct. Those that start alike keep their ends or get a number."""

    def replace_duplicates(texts: list[str], others: list[str]) -> list[str]:
        counts = Counter(texts)
        return [other if counts[text] > 1 else text for text, other in zip(texts, others, strict=True)]

    starts = [shortened(name, most) for name in names]
    with_ends = [
        shortened(f"{name[: most // 3]}…{name[most // 3 + 1 - most :]}" if len(name) > most else name, most)
        for name in names
    ]
    numbered = [f"{start} ({number})" for number, start in enumerate(starts, 1)]
    return replace_duplicates(replace_duplicates(starts, with_ends), numbered)
