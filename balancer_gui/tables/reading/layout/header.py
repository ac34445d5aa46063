"""Telling the header from the titles above it and the data below it."""

import re
from dataclasses import dataclass
from itertools import pairwise

from ...columns.dates import looks_like_date
from ...columns.numbers import is_missing_word, looks_like_number

_DEEPEST_HEADER = 40
_UNITS = re.compile(
    r"[(\[].{0,20}[)\]]|[%‰°$€£₺].{0,3}|(?:[kmcµnd]?[gmlsw]|kwh?|[kmg]?hz|[kmg]?pa|mmhg|mmol|km|h|min|sec|units?"
    r"|years?|yrs?|months?|days?|hours?|usd|eur|gbp|tl|try|yıl|ay|gün|saat|adet|count|pcs|ppm|bpm)[²³23]?(?:/\S{1,6})?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Top:
    """The first filled rows of a grid, with their indices."""

    rows: list[list[str]]
    indices: list[int]
    numeric: list[int]
    """The columns that hold numbers or dates further down."""
    width: int

    @classmethod
    def of(cls, rows: list[list[str]], indices: list[int]) -> "Top":
        body = rows[min(len(rows) // 2, _DEEPEST_HEADER) :]
        columns = [[cell for cell in column if cell] for column in zip(*body, strict=True)]
        known = [[cell for cell in column[:40] if not is_missing_word(cell)] for column in columns]
        numeric = [j for j, cells in enumerate(known) if 2 * sum(map(is_datum, cells)) > len(cells)]
        return cls(rows, indices, numeric, sum(map(bool, columns)))

    def start(self) -> int:
        """The position in `rows` of the table's own first row."""
        depth = min(len(self.rows), _DEEPEST_HEADER)
        start = next((at for at in range(depth) if self._is_wide(self.rows[at])), 0)
        for at in range(start + 1, min(depth, len(self.rows) - 1)):
            if self._is_better_header(at, start):
                start = at
        return start

    def is_header(self, at: int) -> bool:
        row, below = self.rows[at], [other for other in self.rows[at + 1 :] if other != self.rows[at]]
        if not below:
            return True
        if known := [row[j] for j in self.numeric if _says_something(row[j])]:
            return not all(map(is_datum, known)) or self.has_numbered_names(at)
        labels = [(j, cell) for j, cell in enumerate(row) if cell and j not in self.numeric]
        columns = [(cell, [other[j] for other in below]) for j, cell in labels]
        repeating = [cell in column for cell, column in columns if len(set(column)) < len(column)]
        return len(repeating) < 2 or not all(repeating)

    def has_numbered_names(self, at: int) -> bool:
        """Names such as 0, 1, 2, years or months, over values of another sort."""
        names = [self.rows[at][j] for j in self.numeric]
        below = [row[j] for row in self.rows[at + 1 : at + 6] for j in self.numeric]
        if len(names) > 1 and all(map(looks_like_date, names)):
            return not any(map(looks_like_date, below))
        if not names or not all(re.fullmatch(r"[0-9]{1,4}", name) for name in names):
            return False
        years = r"(?:19|20)\d\d"
        if all(re.fullmatch(years, name) for name in names) and len(set(names)) == len(names):
            return not any(re.fullmatch(years, cell) for cell in below)
        counting = all(int(b) - int(a) == 1 for a, b in pairwise(names)) and int(names[0]) <= 1
        return counting and len(names) > 1 and (len(names) > 3 or not all(cell.isdigit() for cell in below))

    def is_units(self, at: int) -> bool:
        row = self.rows[at]
        if _filled(row) > 1 and set(row) <= {"", "-", "–", "—"}:  # Dashes for "no unit", and no data.
            return True
        over_numbers = [row[j] for j in self.numeric if _says_something(row[j])]
        if not over_numbers or any(map(is_datum, over_numbers)):
            return False
        others = [(j, cell) for j, cell in enumerate(row) if cell and j not in self.numeric]
        if any(cell == other[j] for j, cell in others for other in self.rows[at + 1 :]):
            return False
        known = sum(_UNITS.fullmatch(cell) is not None for cell in over_numbers)
        return 2 * known >= len(over_numbers) or (len(over_numbers) > 1 and max(map(len, over_numbers)) <= 12)

    def _is_wide(self, row: list[str]) -> bool:
        unnamed_index = len(row) > 1 and not row[0] and all(row[1:])
        return 2 * _filled(row) > self.width or unnamed_index

    def _is_better_header(self, at: int, start: int) -> bool:
        row, first = self.rows[at], self.rows[start]
        if sum(map(self._is_wide, self.rows[start + 1 : at])) > max(len(self.rows) - at - 1, 3):
            return False  # A summary below the table.
        after_a_gap = self.indices[at] > self.indices[at - 1] + 1
        fuller = _filled(row) > max(map(_filled, self.rows[start:at]))
        if not self.numeric:
            return fuller and after_a_gap and _filled(row) > _filled(first) + 1
        wordy = all(is_word(row[j]) for j in self.numeric)
        if not wordy or row == first or _filled(row) < _filled(first) or _repeats(row):
            return False
        if (
            any(_UNITS.fullmatch(row[j]) for j in self.numeric)
            and not after_a_gap
            and _filled(first) >= _filled(row) - 1
            and not _repeats(first)
        ):
            return False
        if any(
            cell == other[j]
            for j, cell in enumerate(row)
            if cell
            for other in self.rows[at + 1 :]
            if other != row
        ):
            return False
        return fuller or (after_a_gap and at - start <= 10) or (at == start + 1 and _repeats(first))


def is_datum(cell: str) -> bool:
    return looks_like_number(cell) or looks_like_date(cell)


def is_word(cell: str) -> bool:
    return _says_something(cell) and not is_datum(cell)


def _says_something(cell: str) -> bool:
    return bool(cell) and not is_missing_word(cell)


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _repeats(row: list[str]) -> bool:
    """As a row of group names does, when each is written over all of its columns."""
    return any(a and a == b for a, b in pairwise(row))
