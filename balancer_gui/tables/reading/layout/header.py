"""Telling the header from the titles above it and the data below it."""

import math
import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ....numerics.arrays import Ints
from ...columns.dates.date_spellings import looks_like_date
from ...columns.numbers import is_missing_word, looks_like_number
from .grid import Grid

YEAR = re.compile(r"(?:19|20)\d\d")

_SAMPLE = 100
_DEEPEST_HEADER = 40
UNITS = re.compile(
    r"[(\[].{0,20}[)\]]|[%‰°$€£₺].{0,3}|(?:[kmcµnd]?[gmlsw]|kwh?|[kmg]?hz|[kmg]?pa|mmhg|mmol|km|h|min|sec|units?"
    r"|years?|yrs?|months?|days?|hours?|usd|eur|gbp|tl|try|yıl|ay|gün|saat|adet|count|pcs|ppm|bpm)[²³23]?(?:/\S{1,6})?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Top:
    """The first filled rows of a grid, with their indices."""

    rows: list[list[str]]
    indices: list[int]
    widths: list[int]
    """How many cells each was written with."""
    numeric: list[int]
    """The columns that hold numbers or dates further down."""
    used: list[int]
    """The columns that hold anything there."""

    @classmethod
    def of(cls, grid: Grid, among: Ints) -> "Top":
        indices = among[:_SAMPLE]
        rows = grid.rows(indices)
        body = rows[min(len(rows) // 2, _DEEPEST_HEADER) :]
        columns = [[cell for cell in column if cell] for column in zip(*body, strict=True)]
        numeric = [j for j, cells in enumerate(columns) if _mostly_data(cells[:40])]
        used = [j for j, cells in enumerate(columns) if cells]
        return cls(rows, indices.tolist(), grid.widths[indices].tolist(), numeric, used)

    def start(self) -> int:
        """The position in `rows` of the table's own first row."""
        depth = min(len(self.rows), _DEEPEST_HEADER)
        start = next((at for at in range(depth) if self._is_wide(self.rows[at])), 0)
        for at in range(start + 1, min(depth, len(self.rows) - 1)):
            if self._is_better_header(at, start):
                start = at
        return start - 1 if self._is_below_a_gappy_header(start) else start

    def follows_at_once(self, at: int) -> bool:
        """With no empty row above it."""
        return 0 < at < len(self.rows) and self.indices[at] == self.indices[at - 1] + 1

    def column(self, j: int, below: int) -> list[str]:
        return [row[j] for row in self.rows[below + 1 :]]

    def is_header(self, at: int) -> bool:
        row, below = self.rows[at], [other for other in self.rows[at + 1 :] if other != self.rows[at]]
        if not below:
            return True
        if known := [row[j] for j in self.numeric if _says_something(row[j])]:
            return not all(map(is_datum, known)) or self.has_numbered_names(at)
        copies = [other == row for other in self.rows[at + 1 :]]
        if (True, True) in pairwise(copies):  # A header that comes again has data between its copies.
            return False
        labels = [(j, cell) for j, cell in enumerate(row) if cell and j not in self.numeric]
        columns = [(cell, [other[j] for other in below]) for j, cell in labels]
        recurring = [
            cell in column
            for cell, column in columns
            if len(set(column)) < len(column) and set(column) != {cell, ""}  # A tick box holds its own name.
        ]
        if recurring == [True] and any(
            len(cell.split()) > 3 for _, cell in labels
        ):  # A message and its class.
            return False
        return sum(recurring) < 2 or 2 * sum(recurring) <= len(recurring)

    def has_numbered_names(self, at: int) -> bool:
        """Names such as 0, 1, 2, years, months or wavelengths, over values of another sort."""
        names = [self.rows[at][j] for j in self.numeric]
        below = [row[j] for row in self.rows[at + 1 : at + 6] for j in self.numeric]
        if len(names) > 1 and all(map(looks_like_date, names)):
            return not any(map(looks_like_date, below))
        if self._is_an_axis(at):
            return True
        if not names or not all(re.fullmatch(r"[0-9]{1,4}", name) for name in names):
            return False
        if all(map(YEAR.fullmatch, names)) and len(set(names)) == len(names):
            return not any(map(YEAR.fullmatch, below))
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
        known = sum(UNITS.fullmatch(cell) is not None for cell in over_numbers)
        return 2 * known >= len(over_numbers) or (len(over_numbers) > 1 and max(map(len, over_numbers)) <= 12)

    def _is_an_axis(self, at: int) -> bool:
        """It takes two signs that the row's numbers say where the others were measured."""
        row, rows = self.rows[at], self.rows[at : at + 30]
        wanted = [j for j in self.numeric[:200] if not math.isnan(plain_number(row[j]))]
        if len(wanted) < 3 or len(rows) < 5:
            return False
        numbers = np.array([[plain_number(other[j]) for j in wanted] for other in rows])
        steps = np.diff(numbers)
        in_order = np.abs(np.sign(steps).sum(axis=1)) == len(wanted) - 1
        alone_in_order = len(wanted) > 3 and in_order[0] and in_order[1:].mean() < 0.2
        evenly_spaced = alone_in_order and np.ptp(steps[0]) <= 0.02 * abs(steps[0, 0])
        low, high = np.fmin.reduce(numbers[1:]), np.fmax.reduce(numbers[1:])
        beyond = np.maximum(low - numbers[0], numbers[0] - high)
        far_off = (beyond > high - low).mean() > 0.9
        if in_order[0] and (beyond > 10 * (high - low)).all() and (high > low).all():
            return True
        alone_in_order &= len(wanted) > 5 or evenly_spaced or far_off  # A few fall in order by chance.
        labels = [(cell, self.column(j, at)) for j, cell in enumerate(row) if is_word(cell)]
        names_labels = any(cell not in cells and 2 * len(set(cells)) <= len(cells) for cell, cells in labels)
        return sum(map(bool, (alone_in_order, evenly_spaced, far_off, names_labels))) >= 2

    def _is_below_a_gappy_header(self, at: int) -> bool:
        """Data does not begin right under a row of words unless they name it, however few they are."""
        if not self.follows_at_once(at) or self.widths[at - 1] < self.widths[at] or self.is_header(at):
            return False
        above = self.rows[at - 1]
        words = sum(map(is_word, above))
        return words > 1 or (words == 1 and not above[self.used[0]])

    def _is_data(self, row: list[str]) -> bool:
        known = [row[j] for j in self.numeric if _says_something(row[j])]
        return _filled(row) >= len(self.used) - 1 and bool(known) and all(map(is_datum, known))

    def _is_shifted_data(self, at: int, start: int) -> bool:
        """A separator too many moves words over the numbers, and the last cell out of the table."""
        row, first = self.rows[at], self.rows[start]
        if not all(is_word(first[j]) for j in self.numeric):
            return False
        sticks_out = any(row[self.used[-1] + 1 :]) and all(first[j] for j in self.used[1:])
        is_below_data = at > start + 1 and all(map(self._is_data, self.rows[start + 1 : at]))
        return (sticks_out or is_below_data) if self.follows_at_once(at) else (sticks_out and is_below_data)

    def _is_wide(self, row: list[str]) -> bool:
        unnamed_index = len(row) > 1 and not row[0] and all(row[1:])
        return 2 * _filled(row) > len(self.used) or unnamed_index

    def _is_better_header(self, at: int, start: int) -> bool:
        row, first = self.rows[at], self.rows[start]
        if sum(map(self._is_wide, self.rows[start + 1 : at])) > max(len(self.rows) - at - 1, 3):
            return False  # A summary below the table.
        after_a_gap = not self.follows_at_once(at)
        fuller = _filled(row) > max(map(_filled, self.rows[start:at]))
        if not self.numeric:
            return fuller and after_a_gap and _filled(row) > _filled(first) + 1
        wordy = all(is_word(row[j]) for j in self.numeric)
        if not wordy or row == first or _filled(row) < _filled(first) or _repeats(row):
            return False
        if self._is_shifted_data(at, start):
            return False
        if (
            any(UNITS.fullmatch(row[j]) for j in self.numeric)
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


def plain_number(cell: str) -> float:
    """With either decimal mark. NaN for anything else."""
    return (
        float(cell.replace(",", "."))
        if re.fullmatch(r"-?(?:[0-9]{0,15}[.,][0-9]+|[0-9]{1,15})", cell)
        else math.nan
    )


def _mostly_data(cells: list[str]) -> bool:
    """Of those that say something. It stops as soon as the rest cannot change the answer."""
    lead = 0
    for done, cell in enumerate(cells):
        if abs(lead) > len(cells) - done:
            break
        lead += 1 if is_datum(cell) else 0 if is_missing_word(cell) else -1
    return lead > 0


def _says_something(cell: str) -> bool:
    return bool(cell) and not is_missing_word(cell)


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _repeats(row: list[str]) -> bool:
    """As a row of group names does, when each is written over all of its columns."""
    return any(a and a == b for a, b in pairwise(row))
