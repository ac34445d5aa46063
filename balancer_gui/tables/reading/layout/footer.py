"""Telling totals, summaries and footnotes from the data above them."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ....numerics import arrow
from ....numerics.arrays import Flags, Ints
from ...columns.numbers import parse_numbers
from .grid import Grid
from .header import is_datum, is_word

_DEEPEST_FOOT = 20
_LONGEST_SUMMARY = 50
_TOTAL = re.compile(
    r"(?:(?:grand|genel|ara|sub)[ -]?)?(?:totals?|totale|totaal|toplam|sum|summe|gesamt|gesamtergebnis"
    r"|insgesamt|average|avg|mean|ortalama|mittelwert)(?: \(.*\))? ?:?",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(
    r"[*†#©]|```|\(\d+ rows?|(?:sources?|notes?|not|kaynak|quelle|hinweis) ?:", re.IGNORECASE
)


def totals_and_footnotes(grid: Grid, body: Ints, numeric: list[int]) -> tuple[list[int], list[int]]:
    """The rows at the end of `body` that are not data."""
    tail = body[1:][-_DEEPEST_FOOT:]
    usual = int(np.median(grid.filled[body[:1000]]))
    totals: list[int] = []
    footnotes: list[int] = []
    for index, row in reversed(list(zip(tail.tolist(), grid.rows(tail), strict=True))):
        above = body[: len(body) - len(totals) - len(footnotes) - 1]
        if _is_total(grid, row, above, numeric):
            totals.append(index)
        elif _is_footnote(grid, index, row, above, numeric, usual):
            footnotes.append(index)
        else:
            break
    return totals[::-1], footnotes[::-1]


def summary_rows(grid: Grid, body: Ints, numeric: list[int]) -> Ints:
    """A smaller table at the end of `body`. It comes after an empty row, and has a header of its own."""
    tail = body[max(len(body) // 2 + 1, len(body) - _LONGEST_SUMMARY) : -1]
    starts = tail[grid.filled[tail - 1] == 0]
    for start in starts.tolist():
        at = start + int(grid.filled[start] == 1)  # It may have a title.
        (row,), above = grid.rows([at]), body[body < start]
        names = {j: cell for j, cell in enumerate(row) if cell}
        if len(names) < 2 or at == body[-1] or not names.keys() & numeric:
            continue
        if all(is_word(name) and not _occurs(grid, j, name, above) for j, name in names.items()):
            return body[len(above) :]
    return body[:0]


def subtotal_rows(grid: Grid, body: Ints) -> Ints:
    """Rows inside the table that are labelled as totals and leave other cells empty."""
    gappy = body[grid.filled[body] < np.median(grid.filled[body[:1000]])]
    return gappy[np.any([labelled_as_total(cells.values.take(gappy)) for cells in grid.columns[:2]], axis=0)]


def labelled_as_total(cells: pa.Array) -> Flags:
    return arrow.matches(cells, f"(?i)^(?:{_TOTAL.pattern})$")


def _is_total(grid: Grid, row: list[str], above: Ints, numeric: list[int]) -> bool:
    words = [(j, cell) for j, cell in enumerate(row) if is_word(cell)]
    summed = [j for j in numeric if is_datum(row[j])]
    if not summed:
        return False
    if words and _TOTAL.fullmatch(words[0][1]):
        j, label = words[0]
        # 'Total' may also be a label like any other in its column.
        if len(words) == 1 and not _occurs(grid, j, label, above) and (j in numeric or not all(row)):
            return True
    elif len(words) > 1 or sum(map(bool, row)) >= np.median(grid.filled[above[:1000]]):
        return False
    return len(above) > 2 and all(_adds_up(grid, j, row[j], above) for j in summed)


def _occurs(grid: Grid, j: int, text: str, among: Ints) -> bool:
    return bool(arrow.flags(pc.equal(grid.columns[j].values, text))[among].any())


def _adds_up(grid: Grid, j: int, total: str, above: Ints) -> bool:
    cells = grid.columns[j]
    numbers = arrow.floats(parse_numbers(cells.values, None, cells.stored_numbers).values)
    stated = numbers[arrow.flags(pc.equal(cells.values, total))][-1]
    parts = numbers[above][np.isfinite(numbers[above])]
    return bool(np.count_nonzero(parts) > 2 and abs(parts.sum() - stated) <= 1e-6 * abs(stated))


def _is_footnote(grid: Grid, index: int, row: list[str], above: Ints, numeric: list[int], usual: int) -> bool:
    j, text = next((j, cell) for j, cell in enumerate(row) if cell)
    if not is_word(text) or _occurs(grid, j, text, above):
        return False
    first_column = not any(cells.values[int(above[0])].is_valid for cells in grid.columns[:j])
    if grid.filled[index] > 1:  # A comma in a footnote splits it.
        return first_column and bool(_FOOTNOTE.match(text)) and grid.widths[index] < grid.widths[above[0]]
    if usual < 2 or not first_column:
        return j in numeric and bool(_FOOTNOTE.match(text)) and first_column
    after_a_gap = bool((grid.filled[max(above[0], index - 3) : index] == 0).any())
    return bool(_FOOTNOTE.match(text)) or after_a_gap or j in numeric or len(text.split()) > 3
