"""Counts, numbers and lists as they read in a message."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import SupportsInt


def counted(count: SupportsInt, singular: str, plural: str = "") -> str:
    """'1 row', '2,000 rows'."""
    return f"{int(count):,} {singular if count == 1 else plural or singular + 's'}"


def rounded(value: float, digits: int) -> str:
    """To so many significant digits, but a large number is written out: '29,270,412', not '2.927e+07'."""
    return f"{value:,.0f}" if 10**digits - 0.5 <= abs(value) < 1e15 else f"{value:.{digits}g}"


def listed(items: Sequence[str], most: int = 6, total: int = 0) -> str:
    """'a, b and c', or 'a, b and 7 more'. Give `total` when `items` holds only the first few."""
    shown = list(items[:most])
    if (rest := max(total, len(items)) - len(shown)) > 0:
        shown.append(f"{rest:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def in_quotes(name: str) -> str:
    """A name that comes in quotes of its own, as a Weka label may, gets no second pair."""
    if len(name) > 2 and name[0] == name[-1] == "'":
        return name
    return f'"{name}"' if "'" in (name[:1], name[-1:]) else f"'{name}'"


def quoted(names: Iterable[str], most: int = 6) -> str:
    return listed([in_quotes(shortened(name)) for name in names], most)


def command_line(*words: str) -> str:
    """Flags to paste into sh, or on Windows into cmd.exe. Double quotes mean the same in most shells."""
    spelled = _cmd_word if os.name == "nt" else _sh_word
    return " ".join(word if re.fullmatch(r"[\w=.:/+-]+", word) else spelled(word) for word in words)


def _sh_word(word: str) -> str:
    if re.search(r"[$`]|![^=\s]|\\\\", word):  # sh reads these even in double quotes.
        return shlex.quote(word)
    return _in_double_quotes(word, r"\"")


def _cmd_word(word: str) -> str:
    """After \\" cmd.exe would take & for the start of a command, and it expands %NAME% even in quotes."""
    spelled = _in_double_quotes(word, '""')
    return re.sub(r'[%"^&|<>()]', r"^\g<0>", spelled) if word.count("%") > 1 else spelled


def _in_double_quotes(text: str, inner_quote: str) -> str:
    escaped = re.sub(r'(\\*)("|\Z)', lambda match: 2 * match[1] + (match[2] and inner_quote), text)
    return f'"{escaped}"'


def in_sentence(title: str) -> str:
    """'random forest' for 'Random forest', but 'SMOTE' as it is."""
    return title[0].lower() + title[1:] if title.partition(" ")[0].istitle() else title


def found_by(search: str, names: Iterable[str]) -> list[str]:
    """The names that hold every word of the search, in any letter case."""
    words = search.casefold().split()
    return (
        [name for name in names if all(word in name.casefold() for word in words)] if words else list(names)
    )


def shortened(text: str, most: int = 60) -> str:
    line = " ".join(text[: most + 1].splitlines())
    return line if len(text) <= most else line[: most - 1] + "…"


def shortened_apart(names: Sequence[str], most: int) -> list[str]:
    """Names that start alike keep their ends, and failing that get a number."""

    def replacing_twins(texts: list[str], others: list[str]) -> list[str]:
        counts = Counter(texts)
        return [other if counts[text] > 1 else text for text, other in zip(texts, others, strict=True)]

    starts = [shortened(name, most) for name in names]
    with_ends = [
        shortened(f"{name[: most // 3]}…{name[most // 3 + 1 - most :]}" if len(name) > most else name, most)
        for name in names
    ]
    numbered = [f"{start} ({number})" for number, start in enumerate(starts, 1)]
    return replacing_twins(replacing_twins(starts, with_ends), numbered)
