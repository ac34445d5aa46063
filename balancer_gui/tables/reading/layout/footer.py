"""Telling totals, summaries and footnotes from the data above them."""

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
from .grid import Grid
from .header import is_datum, is_word, plain_number

_DEEPEST_FOOT = 20
_MOST_FIGURE_ROWS = 6
_MOST_SUMMED = 100
_LABEL_COLUMNS = 6
_TOTAL = re.compile(
    r"(?:(?:grand|genel|ara|sub)[ -]?)?(?:totals?|totale|totaal|toplam|sum|summe|gesamt|gesamtergebnis"
    r"|insgesamt|average|avg|mean|ortalama|mittelwert)(?: \(.*\))? ?:?",
    re.IGNORECASE,
)
_FIGURE = re.compile(
    rf"{_TOTAL.pattern}|(?:count|records|rows|cases|n|min(?:imum)?|max(?:imum)?|median|sd|std(?:\.? ?dev\.?)?"
    r"|adet|sayı|anzahl) ?[:=]?",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(
    r"[*†#©]|```|\(\d+ rows?|(?:sources?|notes?|not|kaynak|quelle|hinweis) ?:", re.IGNORECASE
)
FIRST_ROWS = 30
_LEAST_TELLING_SUM = 10
FIGURES: dict[str, Callable[[Floats], float]] = {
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
    """The rows at the end of `body` that are not data."""
    foot, tail = _Foot.of(grid, body, numeric), body[1:][-_DEEPEST_FOOT:]
    totals: list[int] = []
    footnotes: list[int] = []
    for index, row in reversed(list(zip(tail.tolist(), grid.rows(tail), strict=True))):
        above = body[: len(body) - len(totals) - len(footnotes) - 1]
        if foot.is_total(index, row, above):
            totals.append(index)
        elif foot.is_footnote(index, row, above, goes_on=bool(footnotes)):
            footnotes.append(index)
        else:
            break
    rest = foot.rest_of_a_summary(body[: len(body) - len(totals) - len(footnotes)], has_totals=bool(totals))
    return rest + totals[::-1], footnotes[::-1]


@dataclass(frozen=True)
class _Foot:
    grid: Grid
    numeric: list[int]
    usual: float
    """How many cells most rows fill."""
    fewest: int
    """And how few any fills, above the last rows."""
    data: Ints
    """The rows above the last ones that are sparse, set apart or labelled as figures."""

    @classmethod
    def of(cls, grid: Grid, body: Ints, numeric: list[int]) -> "_Foot":
        usual, tail = float(np.median(grid.filled[body[:1000]])), body[1:][-_DEEPEST_FOOT:]
        labels = [next(filter(None, row)) for row in grid.rows(tail)]
        is_odd = (grid.filled[tail] < usual) | np.array(
            [bool(_FIGURE.fullmatch(one)) for one in labels], bool
        )
        data = body[: len(body) - len(list(takewhile(bool, is_odd[::-1])))]
        return cls(grid, numeric, usual, int(grid.filled[data[:1000]].min()), data)

    def rest_of_a_summary(self, body: Ints, *, has_totals: bool) -> list[int]:
        """Return the few sparse rows that follow an empty one, if any row of their block states a figure."""
        rest = body[len(self.data) :]
        if not 0 < len(rest) <= _MOST_FIGURE_ROWS or not self._follows_a_gap(int(rest[0])):
            return []
        if (self.grid.filled[rest] >= self.fewest).any():
            return []
        rows = zip(rest.tolist(), self.grid.rows(rest), strict=True)
        return rest.tolist() if has_totals or any(self.is_total(*row, self.data) for row in rows) else []

    def is_total(self, index: int, row: list[str], above: Ints) -> bool:
        words = [(j, cell) for j, cell in enumerate(row) if is_word(cell)]
        stated = [j for j in self.numeric if is_datum(row[j])]
        (at, label), is_sparse = words[0] if words else (0, ""), self.grid.filled[index] < self.usual
        is_alone = is_sparse and (self.grid.filled[index] < self.fewest or self._follows_a_gap(index))
        if not stated and is_alone and not words and len(above) > 4:  # A count, in a column of words.
            return set(row) - {""} <= {str(len(above)), str(len(self.data))}
        if not stated:
            return False
        figures = ["sum"]
        if _FIGURE.fullmatch(label):
            # 'Total' may also be a label like any other in its column.
            is_label = len(words) == 1 and not self.grid.holds(at, label, above)
            may_be_a_name = label.lower() in ("max", "min") and not self._follows_a_gap(index)
            has_gaps = not all(row) if _TOTAL.fullmatch(label) else is_alone and not may_be_a_name
            if is_label and (at in self.numeric or has_gaps):
                return True
            figures = list(FIGURES) if is_label else figures
        elif len(words) > 1:
            may_be_sums = len(stated) > 1 and stands_out(row, self.grid.rows(above[:FIRST_ROWS]))
            return may_be_sums and self._has_large_sums(index, stated, above, needed=2)
        elif not is_sparse:
            if (len(stated) < 2 and len(above) < 8) or not stands_out(
                row, self.grid.rows(above[:FIRST_ROWS])
            ):
                return False
            if words and self.grid.holds(at, label, above):
                return False
        elif is_alone and len(above) > 4 and not (words and self.grid.holds(at, label, above)):
            has_decimals = len(stated) > 1 and not all(row[j].isdigit() for j in stated)
            figures = ["sum", "count", "mean" if has_decimals and not words else "exact mean"]
            if self._follows_a_gap(index):
                figures = list(FIGURES)

        def states_figures(rows: Ints) -> bool:
            if all(states_a_figure(self.grid.columns[j], index, rows, figures) for j in stated):
                return True
            return self._has_large_sums(index, stated, rows, needed=1 if is_alone and not words else 2)

        return any(
            len(rows) > 2 and states_figures(rows)
            for rows in ([above, self.data] if len(self.data) < len(above) else [above])
        )

    def _has_large_sums(self, index: int, stated: list[int], rows: Ints, needed: int) -> bool:
        """The row's other cells may hold anything, such as an average, a 0 or the next row number."""
        sums = (j for j in stated[:_MOST_SUMMED] if states_a_large_sum(self.grid.columns[j], index, rows))
        return len(rows) > 4 and len(list(islice(sums, needed))) == needed

    def is_footnote(self, index: int, row: list[str], above: Ints, *, goes_on: bool) -> bool:
        """`goes_on` says that there is one below."""
        grid, numeric = self.grid, self.numeric
        j, text = next((j, cell) for j, cell in enumerate(row) if cell)
        if not is_word(text) or grid.holds(j, text, above):
            return False
        if self._is_a_remark(index, row, goes_on):
            return True
        first_column = not any(cells.values[int(above[0])].is_valid for cells in grid.columns[:j])
        if grid.filled[index] > 1:  # A comma in a footnote splits it.
            return first_column and bool(_FOOTNOTE.match(text)) and grid.widths[index] < grid.widths[above[0]]
        if self.usual < 2 or not first_column:
            return j in numeric and bool(_FOOTNOTE.match(text)) and first_column
        after_a_gap = bool((grid.filled[max(above[0], index - 3) : index] == 0).any())
        return bool(_FOOTNOTE.match(text)) or after_a_gap or j in numeric or len(text.split()) > 3

    def _is_a_remark(self, index: int, row: list[str], goes_on: bool) -> bool:
        """Fewer cells than any row of data has, wherever they stand, and none that fits its column."""
        filled, after_a_gap = self.grid.filled[index], self._follows_a_gap(index)
        if filled >= self.usual or (filled >= self.fewest and not after_a_gap):
            return False
        cells = {j: cell for j, cell in enumerate(row) if cell}
        if any(is_word(cell) and self.grid.holds(j, cell, self.data) for j, cell in cells.items()):
            return False
        if any(is_datum(cells.get(j, "")) for j in self.numeric):
            is_short = self.grid.widths[index] < self.usual or 2 * filled <= self.usual
            are_few = np.count_nonzero(self.grid.filled[self.data[-1] + 1 :]) <= 4
            return bool(after_a_gap and filled == 2 and is_short and are_few)
        return goes_on or after_a_gap or any(is_word(row[j]) for j in self.numeric)

    def _follows_a_gap(self, index: int) -> bool:
        """One that parts it from the data, in a table whose rows otherwise touch."""
        is_unbroken = self.data[-1] - self.data[0] < 1.2 * len(self.data)
        return bool(is_unbroken and (self.grid.filled[self.data[-1] : index] == 0).any())


def subtotal_rows(grid: Grid, body: Ints) -> Ints:
    """Return the rows inside the table that are labelled as totals and leave other cells empty."""
    gappy = body[grid.filled[body] < np.median(grid.filled[body[:1000]])]
    found = np.zeros(len(gappy), bool)
    for position in range(min(len(grid.columns), _LABEL_COLUMNS) if len(gappy) else 0):
        column = grid.columns[position].values
        labels = column.take(gappy)
        if (is_total := labelled_as_total(labels)).any():
            # 'North Total' is a subtotal only if North is a group, since 'Total Recall' is a film.
            groups = pc.replace_substring_regex(
                labels, f"(?i)^(?:{_TOTAL.pattern}) | (?:{_TOTAL.pattern})$", ""
            )
            is_alone = arrow.matches(labels, f"(?i)^(?:{_TOTAL.pattern})$")
            found |= (is_alone & (position < 2)) | (
                is_total & ~is_alone & arrow.flags(pc.is_in(groups, column))
            )
    return gappy[found]


def labelled_as_total(cells: pa.Array) -> Flags:
    return arrow.matches(cells, f"(?i)^(?:{_TOTAL.pattern})(?: |$)| (?:{_TOTAL.pattern})$")


def may_end_in_a_total(columns: list[pa.Array]) -> bool:
    """Going by their first and last cells. Only all of them can tell for sure."""
    last = [cells[-1].as_py() or "" for cells in columns]
    if not all(last) or any(map(_FIGURE.fullmatch, last)):
        return True
    judged = judged_columns(last)
    first = zip(*(columns[j][:-1][:FIRST_ROWS].fill_null("").to_pylist() for j in judged), strict=True)
    return stands_out([last[j] for j in judged], list(map(list, first)))


def states_a_figure(cells: Cells, index: int, rows: Ints, figures: list[str]) -> bool:
    """An 'exact mean' is a fraction with two decimals or all that it has, which seldom fits by chance."""
    numbers = arrow.floats(parse_numbers(cells.values, None, cells.stored_numbers).values)
    stated, parts = numbers[index], numbers[rows][np.isfinite(numbers[rows])]
    decimals = len("".join(re.findall(r"[.,](\d+)$", cells.values[index].as_py())))
    counts_on = numbers[rows[-1]] == stated - 1 == numbers[rows[-2]] + 1  # It is the next ID.
    if "count" in figures and stated == len(rows) and not counts_on:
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
    ruled_out = {"count": counts_on, "exact mean": not stated % 1}
    with np.errstate(over="ignore", invalid="ignore"):
        return any(
            abs(FIGURES[name](parts) - stated) <= max(1e-6 * abs(stated), rounding.get(name, 0))
            for name in figures
            if not ruled_out.get(name)
        )


def states_a_large_sum(cells: Cells, index: int, rows: Ints) -> bool:
    """A number that is the sum of its column, and far above all the others, is so by no chance."""

    def is_far_above(others: Ints) -> bool:
        wanted = np.append(others, index)
        stored = None if cells.stored_numbers is None else cells.stored_numbers[wanted]
        sizes = np.abs(arrow.floats(parse_numbers(cells.values.take(wanted), None, stored).values))
        return bool(sizes[-1] > max(2 * np.fmax.reduce(sizes[:-1], initial=0), _LEAST_TELLING_SUM))

    return (
        is_far_above(rows[:FIRST_ROWS])
        and is_far_above(rows)
        and states_a_figure(cells, index, rows, ["sum"])
    )


def stands_out(row: list[str], first_rows: list[list[str]]) -> bool:
    """Whether its numbers are large enough for sums. A quick look, to spare most tables the adding up."""
    wanted = judged_columns(row)
    sizes = np.abs([[plain_number(other[j]) for j in wanted] for other in [row, *first_rows]])
    return bool(wanted) and bool((sizes[0] > 2 * np.fmax.reduce(sizes[1:], initial=0)).mean() >= 0.2)


def judged_columns(row: list[str]) -> list[int]:
    """Those that `stands_out` goes by."""
    return list(islice((j for j, cell in enumerate(row) if not np.isnan(plain_number(cell))), 20))
