"""Guesses a text file's separator from its first lines, and spots R's row names and trailing semicolons."""

import re
from collections import Counter
from itertools import islice

from ...columns.names import names_a_serial, names_an_entity
from ...columns.numbers import is_missing_word, looks_like_number
from .quoting import Quoting

# These are in order of preference. Commas come last, since they also turn up in numbers and prose.
_CANDIDATES = "\t;|,"
_MOST_ROWS = 300
_USUAL_QUOTING = Quoting()
_NAME = re.compile(r"name|title|gene|^ad|isim", re.IGNORECASE)
_WORD = re.compile(r'"[^"]*"(?!\S)|\S+')
_BETWEEN_DIGITS = re.compile(r"(?<=\d),(?=\d)")


def sample_lines(head: str, separator: str | None = None, quoting: Quoting = _USUAL_QUOTING) -> list[str]:
    """Return the first rows that are not empty, with each quoted cell reduced to a letter."""
    first_lines = "\n".join(head.split("\n", 2 * _MOST_ROWS)[:-1])
    rows = _rows_of(first_lines, separator, quoting)
    if len(rows) < _MOST_ROWS or any(quoting.quote and quoting.quote in row for row in rows):
        rows = _rows_of(head, separator, quoting)  # A quoted cell may run on past those lines.
    return [row for row in rows if not row.isspace()]


def _rows_of(head: str, separator: str | None, quoting: Quoting) -> list[str]:
    if quoting.quote and quoting.quote in head:
        ends = re.escape(separator or _CANDIDATES) + r"\r\n"
        # A mark that closes on a later line, in the middle of a cell, was never meant to pair with this one.
        cell = "|".join([quoting.cell_pattern(r"\r\n"), f"{quoting.cell_pattern()} *(?![^{ends}])"])
        end = head.find("\n", head.rfind(quoting.quote)) + 1 or len(head)
        # The replacement is a function so that other threads get their turn meanwhile.
        head = re.sub(f"(?<![^{ends}]) *(?:{cell})", lambda _: "q", head[:end]) + head[end:]
    return list(islice(filter(None, head.replace("\r", "\n").split("\n")), _MOST_ROWS))


def usual_width(lines: list[str], separator: str) -> tuple[int, int]:
    """Return the commonest number of cells among rows that have several, and how many rows have it."""
    widths = Counter(line.count(separator) + 1 for line in lines if separator in line)
    return max(widths.items(), key=lambda entry: entry[::-1], default=(1, 0))


def find_separator(lines: list[str]) -> str | None:
    """Return the separator that gives most rows the same width, or None if there is only one column."""
    scores = {candidate: usual_width(lines, candidate)[1] for candidate in _CANDIDATES}
    if _commas_are_in_numbers(lines):
        scores[","] = 0
    best = max(scores, key=scores.__getitem__)
    if scores[best] and (best in lines[0] or scores[best] >= max(2, len(lines) / 3)):
        return best
    return " " if _aligned_with_spaces(lines) else None


def is_plainly_split(lines: list[str], separator: str) -> bool:
    """Return whether most lines have the same width, and are not sentences, names or decimal numbers."""
    width, count = usual_width(lines, separator)
    rows = [row for line in lines if len(row := line.split(separator)) == width]
    has_numbers = any(looks_like_number(cell.strip()) for row in rows for cell in row)
    if not has_numbers and (width == 2 or rows[0][1].startswith(" ")):
        return False
    if width == 2:
        return count == len(lines) and not all(map(looks_like_number, lines))
    return count >= 0.7 * len(lines)


def ends_in_semicolons(lines: list[str]) -> bool:
    """Return whether a spreadsheet that took semicolons for the separator padded these rows with them."""
    bare = [line.rstrip(";") for line in lines]
    are_rows = len(bare) > 1 and "," in bare[0] and not looks_like_number(bare[0])
    return are_rows and ";" in lines[0] and not any(";" in line for line in bare)


def _commas_are_in_numbers(lines: list[str]) -> bool:
    for other in _CANDIDATES[:-1]:
        split = [line for line in lines if other in line]
        if 2 * len(split) > len(lines) and not any("," in _BETWEEN_DIGITS.sub("", line) for line in split):
            return True
    with_commas = [line.strip() for line in lines if "," in line]
    one_column = r"[+-]?(?:[\d.]+,\d+|\d{1,3}(?:,\d{3})+(?:\.\d+)?)"
    return bool(lines) and "," not in lines[0] and all(re.fullmatch(one_column, line) for line in with_commas)


def separator_after_row_names(head: str, chosen: str | None) -> str | None:
    """Return the separator if each row starts with a name that has no cell in the header, as in R."""
    first, *lines = [line for line in head[: 2**16].splitlines()[:200] if line.strip()] or [""]
    lines = lines[:-1] if len(head) > 2**16 else lines
    if len(lines) < 2:
        return None
    for separator in chosen or _CANDIDATES + " ":
        cell = re.compile(rf'"(?:[^"\\]|\\.|"")*"|[^"{re.escape(separator)}]+')
        names = cell.findall(first)
        rows = [cell.findall(line) for line in lines]
        if len(names) < 2 or any(len(row) != len(names) + 1 for row in rows):
            continue
        if list(map(separator.join, [names, *rows])) == [first, *lines]:
            return separator if _are_row_names([row[0] for row in rows], names, separator) else None
    return None


def _are_row_names(cells: list[str], names: list[str], separator: str) -> bool:
    """Tell R's row names from a stray decimal comma or a lost header name, which also leave a cell over."""
    if len(set(cells)) < len(cells):
        return False
    if all(cell.startswith('"') for cell in (*names, *cells)):
        return separator != "," or all(cell.strip('"').isdecimal() for cell in cells)
    is_numbered = separator in " \t" and cells == [str(number) for number in range(1, len(cells) + 1)]
    is_named = separator == "\t" and not any(map(looks_like_number, cells))
    header_names_them = names_an_entity(names[0]) or names_a_serial(names[0]) or _NAME.search(names[0])
    return (is_numbered or is_named) and not header_names_them


def may_be_split_by_spaces(lines: list[str]) -> bool:
    """Return whether most rows have equally many words and all have a number, which is only a hint."""
    first, *rows = [_WORD.findall(line) for line in lines if not line.startswith("#")] or [[]]
    width, count = Counter(map(len, rows)).most_common(1)[0] if len(rows) > 1 else (0, 0)
    is_regular = width > 1 and count >= 0.8 * len(rows) and len(first) >= max(2, width - 1)
    return is_regular and all(any(map(looks_like_number, row)) for row in rows)


def _aligned_with_spaces(lines: list[str]) -> bool:
    rows = [_WORD.findall(line) for line in lines]
    if len(rows) < 3 or len({len(row) for row in rows}) > 1 or len(rows[0]) < 2:
        return False
    # R quotes each name of a header. The first has already been reduced to a letter.
    if all(word.startswith('"') for word in rows[0][1:]):
        return True
    # Spaces may also group the thousands of one number.
    if all(re.fullmatch(r"\d{3}(?:[.,]\d+)?", cell) for row in rows[1:] for cell in row[1:]):
        return False
    return all(2 * sum(map(looks_like_number, row)) > len(row) for row in rows[1:]) or _are_columns(rows[1:])


def _are_columns(rows: list[list[str]]) -> bool:
    """Tell columns from sentences: each position holds only numbers or only words, and most vary."""
    columns = [{cell for cell in column if not is_missing_word(cell)} for column in zip(*rows, strict=True)]
    are_numbers = [set(map(looks_like_number, column)) for column in columns]
    varying = sum(len(column) > 1 for column in columns)
    is_enough = len(rows) >= 9 and len(columns) >= 4 and 3 * varying > 2 * len(columns)
    return is_enough and {True} in are_numbers and {True, False} not in are_numbers
