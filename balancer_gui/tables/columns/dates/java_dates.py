"""Parses dates in a format that the file declares in Java's notation, such as MM.dd.yyyy in an ARFF file."""

import re
from datetime import datetime

import pyarrow as pa

from ....messages import Message, Note
from .date_formats import full_year, month_number


def in_declared_format(name: str, cells: pa.Array, date_format: str, notes: list[Note]) -> pa.Array:
    """Return the cells as dates. They stay text if they have only one reading, or do not fit the format."""
    if date_format.startswith("yyyy-MM") or not {"y", "M"} <= set(date_format):
        return cells
    encoded = cells.dictionary_encode()
    try:
        pattern = re.compile(re.sub(r"'[^']*'|([A-Za-z])\1*|.", _pattern_of, date_format), re.IGNORECASE)
        moments = [_parse_datetime(pattern, cell) for cell in encoded.dictionary.to_pylist()]
    except (ValueError, KeyError, re.error):
        template = Message(
            "The dates in column {columns} could not be read with the file's date format, {declared!q}. "
            "They are kept as they are written."
        )
        notes.append(Note.of("date_format_unused", template, "warning", columns=[name], declared=date_format))
        return cells
    kind = pa.timestamp("ms" if "S" in pattern.groupindex else "s")
    dates = pa.array(moments, kind).take(encoded.indices)
    return dates if {"H", "h"} & pattern.groupindex.keys() else dates.cast(pa.date32(), safe=False)


def _pattern_of(match: re.Match[str]) -> str:
    letter = match[1]
    length = len(match[0])
    if letter is None:
        return re.escape(match[0].strip("'"))
    if letter in "Ea" or (letter == "M" and length > 2):
        return f"(?P<{letter}>[^\\W\\d]+)"
    if letter not in "yMdHhmsS":
        raise ValueError(letter)
    digits = {"S": "3", "y": "2" if length == 2 else "4"}.get(letter, "1,2")
    return f"(?P<{letter}>[0-9]{{{digits}}})"


def _parse_datetime(pattern: re.Pattern[str], cell: str) -> datetime:
    if (match := pattern.fullmatch(cell)) is None:
        raise ValueError(cell)
    parts = match.groupdict()
    day, minute, second, milli = (int(parts.get(letter, letter == "d")) for letter in "dmsS")
    month = int(parts["M"]) if parts["M"].isdigit() else month_number(parts["M"])
    hour = int(parts.get("H", 0))
    if "h" in parts:
        hour = int(parts["h"]) % 12 + 12 * (parts.get("a", "").lower() == "pm")
    return datetime(full_year(parts["y"]), month, day, hour, minute, second, 1000 * milli)
