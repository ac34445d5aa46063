"""Finds the totals, summary statistics and footnotes below a table's data, and the subtotals within it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice, takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ....numerics import arrow
from ....numerics.arrays import Flags, Floats, Ints
from ...columns.numbers import parse_numbers
from ...sheet import Cells
from .grid import Grid, as_rows
from .top_rows import is_datum, is_word, plain_number

_MOST_FOOTER_ROWS = 20
_MOST_SUMMARY_ROWS = 6
_MOST_SUMMED_COLUMNS = 100
_LABEL_COLUMNS = 6
_TOTAL_WORD = (
    r"(?:(?:grand|genel|ara|sub)[ -]?)?(?:totals?|totale|totaal|toplam|sum|summe|gesamt|gesamtergebnis"
    r"|insgesamt|average|avg|mean|ortalama|mittelwert)(?: \(.*\))? ?:?"
)
_TOTAL = re.compile(_TOTAL_WORD, re.IGNORECASE)
_STATISTIC_LABEL = re.compile(
    rf"{_TOTAL_WORD}|(?:count|records|rows|cases|n|min(?:imum)?|max(?:imum)?|median|sd|std(?:\.? ?dev\.?)?"
    r"|adet|sayı|anzahl) ?[:=]?",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(
    r"[*†#©]|```|\(\d+ rows?|(?:sources?|notes?|not|kaynak|quelle|hinweis) ?:", re.IGNORECASE
)
_COMPARED_ROWS = 30
_LEAST_LARGE_SUM = 10
_STATISTICS: dict[str, Callable[[Floats], float]] = {
    "sum": lambda numbers: np.sum(numbers) if np.count_nonzero(numbers) > 2 else np.nan,
    "count": len,
    "mean": np.mean,
    "exact mean": np.mean,
    "median": np.median,
    "min": np.min,
    "max": np.max,
    "sd": lambda numbers: float(np.std(numbers, ddof=1)),
}


def totals_and_footnotes(grid: Grid, body: Ints, numeric: list[int]) -> tuple[list[int], list[int]]:
    """Return the totals and the footnotes at the end of `body`, working upwards to the last row of data."""
    footer = _Footer(grid, body, numeric)
    totals: list[int] = []
    footnotes: list[int] = []
    for index, cells in reversed(footer.last_rows.items()):
        row = footer.row(index, cells, above=body[: len(body) - len(totals) - len(footnotes) - 1])
        if footer.is_total(row):
            totals.append(index)
        elif footer.is_footnote(row, has_footnote_below=bool(footnotes)):
            footnotes.append(index)
        else:
            break
    rest = footer.rest_of_summary(body[: len(body) - len(totals) - len(footnotes)], has_totals=bool(totals))
    return rest + totals[::-1], footnotes[::-1]


@dataclass(frozen=True)
class _Row:
    index: int
    cells: list[str]
    above: Ints
    words: list[int]
    """These columns hold a word in this row."""
    numbers: list[int]
    """These numeric columns hold a number or a date in this row."""
    is_sparse: bool
    is_set_apart: bool
    """It is sparse, and it follows an empty row or has fewer cells than any row of data."""

    @property
    def label(self) -> str:
        return self.cells[self.words[0]] if self.words else ""


class _Footer:
    """The rules that tell the last rows of a table from its data."""

    def __init__(self, grid: Grid, body: Ints, numeric: list[int]) -> None:
        self.grid = grid
        self.numeric = numeric
        self.usual_filled = float(np.median(grid.filled[body[:1000]]))
        tail = body[1:][-_MOST_FOOTER_ROWS:]
        self.last_rows = dict(zip(tail.tolist(), grid.rows(tail), strict=True))
        is_doubtful = [
            grid.filled[index] < self.usual_filled or _STATISTIC_LABEL.fullmatch(next(filter(None, cells)))
            for index, cells in self.last_rows.items()
        ]
        self.data = body[: len(body) - len(list(takewhile(bool, reversed(is_doubtful))))]
        """This leaves out the last rows as long as they are sparse or labelled as statistics."""
        self.fewest_filled = int(grid.filled[self.data[:1000]].min())

    def row(self, index: int, cells: list[str], above: Ints) -> _Row:
        words = [col for col, cell in enumerate(cells) if is_word(cell)]
        numbers = [col for col in self.numeric if is_datum(cells[col])]
        filled = int(self.grid.filled[index])
        is_sparse = filled < self.usual_filled
        is_set_apart = is_sparse and (filled < self.fewest_filled or self._follows_empty_row(index))
        return _Row(index, cells, above, words, numbers, is_sparse, is_set_apart)

    def rest_of_summary(self, body: Ints, *, has_totals: bool) -> list[int]:
        """Return the few sparse rows that follow an empty one, if any row of their block is a total."""
        rest = body[len(self.data) :].tolist()
        if not 0 < len(rest) <= _MOST_SUMMARY_ROWS or not self._follows_empty_row(rest[0]):
            return []
        if (self.grid.filled[rest] >= self.fewest_filled).any():
            return []
        rows = (self.row(index, self.last_rows[index], self.data) for index in rest)
        return rest if has_totals or any(map(self.is_total, rows)) else []

    def is_total(self, row: _Row) -> bool:
        if not row.numbers:
            return self._is_row_count(row)
        if _STATISTIC_LABEL.fullmatch(row.label):
            return self._is_labelled_total(row)
        if len(row.words) > 1:
            return len(row.numbers) > 1 and self._stands_out(row) and self._has_large_sums(row, row.above, 2)
        if row.is_sparse:
            return self._summarises(row, self._possible_statistics(row))
        may_be_sums = (len(row.numbers) > 1 or len(row.above) >= 8) and self._stands_out(row)
        return may_be_sums and not self._label_occurs_above(row) and self._summarises(row, ["sum"])

    def _is_row_count(self, row: _Row) -> bool:
        """Return whether the row holds only the number of rows, in a column of words."""
        is_count = set(row.cells) <= {"", str(len(row.above)), str(len(self.data))}
        return is_count and row.is_set_apart and not row.words and len(row.above) > 4

    def _is_labelled_total(self, row: _Row) -> bool:
        if len(row.words) > 1 or self._label_occurs_above(row):  # 'Total' may be a label like any other.
            return self._summarises(row, ["sum"])
        may_be_name = row.label.lower() in ("max", "min") and not self._follows_empty_row(row.index)
        is_sure = not all(row.cells) if _TOTAL.fullmatch(row.label) else row.is_set_apart and not may_be_name
        return is_sure or row.words[0] in self.numeric or self._summarises(row, list(_STATISTICS))

    def _possible_statistics(self, row: _Row) -> list[str]:
        """Return the statistics that a sparse row may hold. The further it stands apart, the more."""
        if not row.is_set_apart or len(row.above) <= 4 or self._label_occurs_above(row):
            return ["sum"]
        if self._follows_empty_row(row.index):
            return list(_STATISTICS)
        has_decimals = len(row.numbers) > 1 and not all(row.cells[col].isdigit() for col in row.numbers)
        return ["sum", "count", "mean" if has_decimals and not row.words else "exact mean"]

    def _summarises(self, row: _Row, statistics: list[str]) -> bool:
        """Return whether all the row's numbers are statistics of their columns, or some are large sums."""
        sums_needed = 1 if row.is_set_apart and not row.words else 2
        for rows in [row.above, self.data] if len(self.data) < len(row.above) else [row.above]:
            columns = (self.grid.columns[col] for col in row.numbers)
            matches = (_equals_a_statistic(cells, row.index, rows, statistics) for cells in columns)
            if len(rows) > 2 and (all(matches) or self._has_large_sums(row, rows, sums_needed)):
                return True
        return False

    def _has_large_sums(self, row: _Row, rows: Ints, needed: int) -> bool:
        """Return whether `needed` cells are large sums. The others may hold anything, such as a mean."""
        columns = row.numbers[:_MOST_SUMMED_COLUMNS]
        sums = (col for col in columns if _is_a_large_sum(self.grid.columns[col], row.index, rows))
        return len(rows) > 4 and len(list(islice(sums, needed))) == needed

    def _stands_out(self, row: _Row) -> bool:
        return _may_hold_sums(row.cells, self.grid.rows(row.above[:_COMPARED_ROWS]))

    def _label_occurs_above(self, row: _Row) -> bool:
        return bool(row.words) and self.grid.holds(row.words[0], row.label, row.above)

    def is_footnote(self, row: _Row, *, has_footnote_below: bool) -> bool:
        grid = self.grid
        column, text = next((col, cell) for col, cell in enumerate(row.cells) if cell)
        if not is_word(text) or self._label_occurs_above(row):
            return False
        if self._is_remark(row, has_footnote_below):
            return True
        first = int(row.above[0])
        if any(cells.values[first].is_valid for cells in grid.columns[:column]):
            return False  # A footnote begins in the table's first column.
        is_marked = bool(_FOOTNOTE.match(text))
        if grid.filled[row.index] > 1:  # A comma in a footnote splits it.
            return is_marked and grid.widths[row.index] < grid.widths[first]
        if self.usual_filled < 2:
            return is_marked and column in self.numeric
        is_apart = bool((grid.filled[max(first, row.index - 3) : row.index] == 0).any())
        return is_marked or is_apart or column in self.numeric or len(text.split()) > 3

    def _is_remark(self, row: _Row, has_footnote_below: bool) -> bool:
        """Return whether the row is set apart and has no cell that fits its column, wherever they stand."""
        if not row.is_set_apart or any(self.grid.holds(col, row.cells[col], self.data) for col in row.words):
            return False
        follows_empty_row = self._follows_empty_row(row.index)
        if row.numbers:  # It may be a word and a date, such as when the table was printed.
            filled = self.grid.filled[row.index]
            is_short = self.grid.widths[row.index] < self.usual_filled or 2 * filled <= self.usual_filled
            are_few = np.count_nonzero(self.grid.filled[self.data[-1] + 1 :]) <= 4
            return bool(follows_empty_row and filled == 2 and is_short and are_few)
        return has_footnote_below or follows_empty_row or any(is_word(row.cells[col]) for col in self.numeric)

    def _follows_empty_row(self, index: int) -> bool:
        """Return whether an empty row parts this one from the data, in a table that has few others."""
        is_compact = self.data[-1] - self.data[0] < 1.2 * len(self.data)
        return bool(is_compact and (self.grid.filled[self.data[-1] : index] == 0).any())


def subtotal_rows(grid: Grid, body: Ints) -> Ints:
    """Return the rows inside the table that are labelled as totals and leave other cells empty."""
    sparse = body[grid.filled[body] < np.median(grid.filled[body[:1000]])]
    found = np.zeros(len(sparse), bool)
    for position in range(min(len(grid.columns), _LABEL_COLUMNS) if len(sparse) else 0):
        column = grid.columns[position].values
        labels = column.take(sparse)
        if (is_total := labelled_as_total(labels)).any():
            # 'North Total' is a subtotal only if North is a group, since 'Total Recall' is a film.
            groups = pc.replace_substring_regex(labels, f"(?i)^{_TOTAL_WORD} | {_TOTAL_WORD}$", "")
            is_alone = arrow.matches(labels, f"(?i)^{_TOTAL_WORD}$")
            found |= is_alone & (position < 2)
            found |= is_total & ~is_alone & arrow.flags(pc.is_in(groups, column))
    return sparse[found]


def labelled_as_total(cells: pa.Array) -> Flags:
    return arrow.matches(cells, f"(?i)^{_TOTAL_WORD}(?: |$)| {_TOTAL_WORD}$")


def may_end_in_a_total(columns: list[pa.Array]) -> bool:
    """Guess whether the last row is a total, from the columns' first and last cells alone."""
    last = [cells[-1].as_py() or "" for cells in columns]
    if not all(last) or any(map(_STATISTIC_LABEL.fullmatch, last)):
        return True
    compared = _compared_columns(last)
    first_rows = as_rows(columns[col][:-1][:_COMPARED_ROWS].to_pylist() for col in compared)
    return _may_hold_sums([last[col] for col in compared], first_rows)


def _equals_a_statistic(cells: Cells, index: int, rows: Ints, statistics: list[str]) -> bool:
    """Return whether the cell at `index` is one of these statistics of `rows`, allowing for rounding.

    An 'exact mean' is a fraction that is rounded to no fewer than two decimals, so it seldom fits by chance.
    """
    numbers = arrow.floats(parse_numbers(cells.values, None, cells.stored_numbers).values)
    stated = numbers[index]
    parts = numbers[rows][np.isfinite(numbers[rows])]
    decimals = len("".join(re.findall(r"[.,](\d+)$", cells.values[index].as_py())))
    is_next_id = numbers[rows[-1]] == stated - 1 == numbers[rows[-2]] + 1
    if "count" in statistics and stated == len(rows) and not is_next_id:
        return True
    if len(parts) < 2 or not np.isfinite(stated):
        return False
    half = 0.5 * 10.0**-decimals
    rounding = {
        "mean": half,
        "sd": half,
        "exact mean": half * (decimals > 1),
        "sum": half * (abs(stated) > 20),
    }
    ruled_out = {"count": is_next_id, "exact mean": not stated % 1}
    with np.errstate(over="ignore", invalid="ignore"):
        return any(
            abs(_STATISTICS[name](parts) - stated) <= max(1e-6 * abs(stated), rounding.get(name, 0))
            for name in statistics
            if not ruled_out.get(name)
        )


def _is_a_large_sum(cells: Cells, index: int, rows: Ints) -> bool:
    """Return whether the cell is its column's sum and far above all the others, which cannot be chance."""

    def is_far_above(others: Ints) -> bool:
        wanted = np.append(others, index)
        stored = None if cells.stored_numbers is None else cells.stored_numbers[wanted]
        sizes = np.abs(arrow.floats(parse_numbers(cells.values.take(wanted), None, stored).values))
        return bool(sizes[-1] > max(2 * np.fmax.reduce(sizes[:-1], initial=0), _LEAST_LARGE_SUM))

    is_large = is_far_above(rows[:_COMPARED_ROWS]) and is_far_above(rows)
    return is_large and _equals_a_statistic(cells, index, rows, ["sum"])


def _may_hold_sums(row: list[str], first_rows: list[list[str]]) -> bool:
    """Return whether the row's numbers are large enough for sums. This spares most tables the adding up."""
    wanted = _compared_columns(row)
    sizes = np.abs([[plain_number(other[col]) for col in wanted] for other in [row, *first_rows]])
    return bool(wanted) and bool((sizes[0] > 2 * np.fmax.reduce(sizes[1:], initial=0)).mean() >= 0.2)


def _compared_columns(row: list[str]) -> list[int]:
    return list(islice((col for col, cell in enumerate(row) if not np.isnan(plain_number(cell))), 20))
