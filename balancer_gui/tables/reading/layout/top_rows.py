"""Judges whether each of the first rows of a grid is a title, the header, a row of units or data."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ....numerics.arrays import Ints
from ...columns.dates.date_formats import looks_like_date
from ...columns.numbers import is_missing_word, looks_like_number
from .grid import Grid

YEAR = re.compile(r"(?:19|20)\d\d")

_SAMPLED_ROWS = 100
_DEEPEST_HEADER = 40
UNITS = re.compile(
    r"[(\[].{0,20}[)\]]|[%‰°$€£₺].{0,3}|(?:[kmcµnd]?[gmlsw]|kwh?|[kmg]?hz|[kmg]?pa|mmhg|mmol|km|h|min|sec|units?"
    r"|years?|yrs?|months?|days?|hours?|usd|eur|gbp|tl|try|yıl|ay|gün|saat|adet|count|pcs|ppm|bpm)[²³23]?(?:/\S{1,6})?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class TopRows:
    """The first rows of a grid that are not empty. The methods' `at` and `start` are positions in `rows`."""

    rows: list[list[str]]
    indices: list[int]
    widths: list[int]
    numeric: list[int]
    """These columns hold numbers or dates further down."""
    used: list[int]
    """These columns hold anything at all further down."""

    @classmethod
    def of(cls, grid: Grid, among: Ints) -> "TopRows":
        indices = among[:_SAMPLED_ROWS]
        rows = grid.rows(indices)
        body = rows[min(len(rows) // 2, _DEEPEST_HEADER) :]
        columns = [[cell for cell in column if cell] for column in zip(*body, strict=True)]
        numeric = [col for col, cells in enumerate(columns) if _mostly_data(cells[:40])]
        used = [col for col, cells in enumerate(columns) if cells]
        return cls(rows, indices.tolist(), grid.widths[indices].tolist(), numeric, used)

    def table_start(self) -> int:
        """Return the position of the table's first row, which is below any titles."""
        depth = min(len(self.rows), _DEEPEST_HEADER)
        start = next((at for at in range(depth) if self._is_wide(self.rows[at])), 0)
        for at in range(start + 1, min(depth, len(self.rows) - 1)):
            if self._is_better_header(at, start):
                start = at
        return start - 1 if self._is_below_sparse_header(start) else start

    def follows_directly(self, at: int) -> bool:
        """Return whether no empty row lies between this row and the one before."""
        return 0 < at < len(self.rows) and self.indices[at] == self.indices[at - 1] + 1

    def column(self, col: int, below: int) -> list[str]:
        return [row[col] for row in self.rows[below + 1 :]]

    def is_header(self, at: int) -> bool:
        row = self.rows[at]
        if not (below := [other for other in self.rows[at + 1 :] if other != row]):
            return True
        if over_numbers := self._in_numeric_columns(row):
            return not all(map(is_datum, over_numbers)) or self.has_numbered_names(at)
        copies = [other == row for other in self.rows[at + 1 :]]
        # A header that comes again has data between its copies.
        return (True, True) not in pairwise(copies) and not self._labels_recur(row, below)

    def has_numbered_names(self, at: int) -> bool:
        """Return whether the row has names such as 0, 1, 2, years or wavelengths, unlike the values below."""
        names = [self.rows[at][col] for col in self.numeric]
        below = [row[col] for row in self.rows[at + 1 : at + 6] for col in self.numeric]
        if len(names) > 1 and all(map(looks_like_date, names)):
            return not any(map(looks_like_date, below))
        if self._is_an_axis(at):
            return True
        if not names or not all(re.fullmatch(r"[0-9]{1,4}", name) for name in names):
            return False
        if all(map(YEAR.fullmatch, names)) and len(set(names)) == len(names):
            return not any(map(YEAR.fullmatch, below))
        counts_up = all(int(b) - int(a) == 1 for a, b in pairwise(names)) and int(names[0]) <= 1
        return counts_up and len(names) > 1 and (len(names) > 3 or not all(cell.isdigit() for cell in below))

    def is_units(self, at: int) -> bool:
        row = self.rows[at]
        if _count_filled(row) > 1 and set(row) <= {"", "-", "–", "—"}:  # A dash stands for "no unit".
            return True
        over_numbers = self._in_numeric_columns(row)
        if not over_numbers or any(map(is_datum, over_numbers)):
            return False
        if any(cell == other[col] for col, cell in self._labels(row) for other in self.rows[at + 1 :]):
            return False
        known = sum(UNITS.fullmatch(cell) is not None for cell in over_numbers)
        return 2 * known >= len(over_numbers) or (len(over_numbers) > 1 and max(map(len, over_numbers)) <= 12)

    def _in_numeric_columns(self, row: list[str]) -> list[str]:
        return [row[col] for col in self.numeric if _is_present(row[col])]

    def _labels(self, row: list[str]) -> list[tuple[int, str]]:
        return [(col, cell) for col, cell in enumerate(row) if cell and col not in self.numeric]

    def _labels_recur(self, row: list[str], below: list[list[str]]) -> bool:
        """Return whether the row's words also occur as categories further down, which shows it to be data."""
        labels = self._labels(row)
        columns = [(cell, [other[col] for other in below]) for col, cell in labels]
        recurring = [
            cell in column
            for cell, column in columns
            if len(set(column)) < len(column) and set(column) != {cell, ""}  # A tick box holds its own name.
        ]
        is_message_and_class = recurring == [True] and any(len(cell.split()) > 3 for _, cell in labels)
        return is_message_and_class or (sum(recurring) >= 2 and 2 * sum(recurring) > len(recurring))

    def _is_an_axis(self, at: int) -> bool:
        """Return whether the row is an axis, such as a spectrum's wavelengths. That takes two clues."""
        row = self.rows[at]
        rows = self.rows[at : at + 30]
        columns = [col for col in self.numeric[:200] if not math.isnan(plain_number(row[col]))]
        if len(columns) < 3 or len(rows) < 5:
            return False
        numbers = np.array([[plain_number(other[col]) for col in columns] for other in rows])
        steps = np.diff(numbers)
        in_order = np.abs(np.sign(steps).sum(axis=1)) == len(columns) - 1
        alone_in_order = len(columns) > 3 and in_order[0] and in_order[1:].mean() < 0.2
        evenly_spaced = alone_in_order and np.ptp(steps[0]) <= 0.02 * abs(steps[0, 0])
        low = np.fmin.reduce(numbers[1:])
        high = np.fmax.reduce(numbers[1:])
        beyond = np.maximum(low - numbers[0], numbers[0] - high)
        far_off = (beyond > high - low).mean() > 0.9
        if in_order[0] and (beyond > 10 * (high - low)).all() and (high > low).all():
            return True
        alone_in_order &= len(columns) > 5 or evenly_spaced or far_off  # A few fall in order by chance.
        labels = [(cell, self.column(col, at)) for col, cell in enumerate(row) if is_word(cell)]
        names_labels = any(cell not in cells and 2 * len(set(cells)) <= len(cells) for cell, cells in labels)
        return sum(map(bool, (alone_in_order, evenly_spaced, far_off, names_labels))) >= 2

    def _is_below_sparse_header(self, at: int) -> bool:
        """Return whether this is data right under a row of words, which name it however few they are."""
        if not self.follows_directly(at) or self.widths[at - 1] < self.widths[at] or self.is_header(at):
            return False
        above = self.rows[at - 1]
        words = sum(map(is_word, above))
        return words > 1 or (words == 1 and not above[self.used[0]])

    def _is_data(self, row: list[str]) -> bool:
        cells = self._in_numeric_columns(row)
        return _count_filled(row) >= len(self.used) - 1 and bool(cells) and all(map(is_datum, cells))

    def _is_shifted_data(self, at: int, start: int) -> bool:
        """Return whether an extra separator moved words into numeric columns, or a cell past the last."""
        first = self.rows[start]
        if not all(is_word(first[col]) for col in self.numeric):
            return False
        sticks_out = any(self.rows[at][self.used[-1] + 1 :]) and all(first[col] for col in self.used[1:])
        is_below_data = at > start + 1 and all(map(self._is_data, self.rows[start + 1 : at]))
        return (sticks_out or is_below_data) if self.follows_directly(at) else (sticks_out and is_below_data)

    def _is_wide(self, row: list[str]) -> bool:
        unnamed_index = len(row) > 1 and not row[0] and all(row[1:])
        return 2 * _count_filled(row) > len(self.used) or unnamed_index

    def _is_better_header(self, at: int, start: int) -> bool:
        if sum(map(self._is_wide, self.rows[start + 1 : at])) > max(len(self.rows) - at - 1, 3):
            return False  # It belongs to a summary below the table.
        row = self.rows[at]
        first = self.rows[start]
        is_apart = not self.follows_directly(at)
        is_fuller = _count_filled(row) > max(map(_count_filled, self.rows[start:at]))
        if not self.numeric:
            return is_fuller and is_apart and _count_filled(row) > _count_filled(first) + 1
        if not all(is_word(row[col]) for col in self.numeric) or row == first or _has_repeated_name(row):
            return False
        if _count_filled(row) < _count_filled(first) or self._belongs_under(at, start):
            return False
        return is_fuller or (is_apart and at - start <= 10) or (at == start + 1 and _has_repeated_name(first))

    def _belongs_under(self, at: int, start: int) -> bool:
        """Return whether a row of words is shifted data, units or ordinary labels under the row `start`."""
        row = self.rows[at]
        first = self.rows[start]
        has_units = any(UNITS.fullmatch(row[col]) for col in self.numeric) and self.follows_directly(at)
        if has_units and _count_filled(first) >= _count_filled(row) - 1 and not _has_repeated_name(first):
            return True
        below = [other for other in self.rows[at + 1 :] if other != row]
        recurs = any(cell == other[col] for col, cell in enumerate(row) if cell for other in below)
        return recurs or self._is_shifted_data(at, start)


def is_datum(cell: str) -> bool:
    return looks_like_number(cell) or looks_like_date(cell)


def is_word(cell: str) -> bool:
    return _is_present(cell) and not is_datum(cell)


def plain_number(cell: str) -> float:
    """Parse a plain number with either decimal mark. Anything else gives NaN."""
    is_plain = re.fullmatch(r"-?(?:[0-9]{0,15}[.,][0-9]+|[0-9]{1,15})", cell)
    return float(cell.replace(",", ".")) if is_plain else math.nan


def _mostly_data(cells: list[str]) -> bool:
    """Return whether numbers and dates outnumber words. Stop as soon as the rest cannot change that."""
    lead = 0
    for done, cell in enumerate(cells):
        if abs(lead) > len(cells) - done:
            break
        if is_datum(cell):
            lead += 1
        elif not is_missing_word(cell):
            lead -= 1
    return lead > 0


def _is_present(cell: str) -> bool:
    return bool(cell) and not is_missing_word(cell)


def _count_filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _has_repeated_name(row: list[str]) -> bool:
    """Return whether two neighbours are equal, as where a group's name stands over each of its columns."""
    return any(a and a == b for a, b in pairwise(row))
