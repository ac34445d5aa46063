"""Telling totals and footnotes from the data above them."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...api.arrays import Flags, Ints
from .. import arrow
from ..numbers import is_missing_word, parse_numbers
from .grid import Grid
from .header import is_datum

_DEEPEST_FOOT = 20
_TOTAL = re.compile(
    r"(?:(?:grand|genel|ara|sub)[ -]?)?(?:totals?|totale|totaal|toplam|sum|summe|gesamt|gesamtergebnis"
    r"|insgesamt|average|avg|mean|ortalama|mittelwert)(?: \(.*\))? ?:?",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(
    r"[*†#©]|```|\(\d+ rows?|(?:sources?|notes?|not|kaynak|quelle|hinweis) ?:", re.IGNORECASE
)


def foot_rows(grid: Grid, body: Ints, numeric: list[int]) -> list[tuple[int, str]]:
    """The rows at the end of `body` that are not data, each with what it is instead."""
    tail = body[1:][-_DEEPEST_FOOT:]
    usual = int(np.median(grid.filled[body[:1000]]))
    found: list[tuple[int, str]] = []
    for index, row in reversed(list(zip(tail.tolist(), grid.rows(tail), strict=True))):
        above = body[: len(body) - len(found) - 1]
        if _is_total(grid, row, above, numeric):
            found.append((index, "a total"))
        elif _is_footnote(grid, index, row, above, numeric, usual):
            found.append((index, "a footnote"))
        else:
            break
    return found[::-1]


def subtotal_rows(grid: Grid, body: Ints) -> Ints:
    """Rows inside the table that are labelled as totals and leave other cells empty."""
    gappy = body[grid.filled[body] < np.median(grid.filled[body[:1000]])]
    return gappy[np.any([labelled_as_total(cells.values.take(gappy)) for cells in grid.columns[:2]], axis=0)]


def labelled_as_total(cells: pa.Array) -> Flags:
    return arrow.matches(cells, f"(?i)^(?:{_TOTAL.pattern})$")


def _is_total(grid: Grid, row: list[str], above: Ints, numeric: list[int]) -> bool:
    words = [
        (j, cell) for j, cell in enumerate(row) if cell and not is_datum(cell) and not is_missing_word(cell)
    ]
    summed = [j for j in numeric if is_datum(row[j])]
    if len(words) > 1 or not summed:
        return False
    if words and _TOTAL.fullmatch(words[0][1]):
        ((j, label),) = words
        # 'Total' may also be a label like any other in its column.
        if not arrow.flags(pc.equal(grid.columns[j].values, label))[above].any() and (
            j in numeric or not all(row)
        ):
            return True
    elif sum(map(bool, row)) >= np.median(grid.filled[above[:1000]]):
        return False
    return len(above) > 2 and all(_adds_up(grid, j, row[j], above) for j in summed)


def _adds_up(grid: Grid, j: int, total: str, above: Ints) -> bool:
    cells = grid.columns[j]
    numbers = arrow.floats(parse_numbers(cells.values, None, cells.stored_numbers).values)
    stated = numbers[arrow.flags(pc.equal(cells.values, total))][-1]
    parts = numbers[above][np.isfinite(numbers[above])]
    return bool(np.count_nonzero(parts) > 2 and abs(parts.sum() - stated) <= 1e-6 * abs(stated))


def _is_footnote(grid: Grid, index: int, row: list[str], above: Ints, numeric: list[int], usual: int) -> bool:
    j, text = next((j, cell) for j, cell in enumerate(row) if cell)
    if (
        is_datum(text)
        or is_missing_word(text)
        or arrow.flags(pc.equal(grid.columns[j].values, text))[above].any()
    ):
        return False
    first_column = not any(cells.values[int(above[0])].is_valid for cells in grid.columns[:j])
    if grid.filled[index] > 1:  # A comma in a footnote splits it.
        return first_column and bool(_FOOTNOTE.match(text)) and grid.widths[index] < grid.widths[above[0]]
    if usual < 2 or not first_column:
        return j in numeric and bool(_FOOTNOTE.match(text)) and first_column
    after_a_gap = bool((grid.filled[max(above[0], index - 3) : index] == 0).any())
    return bool(_FOOTNOTE.match(text)) or after_a_gap or j in numeric or len(text.split()) > 3
