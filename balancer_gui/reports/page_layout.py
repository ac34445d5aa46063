"""Fits a report's tables and figures on A4 pages, for Word and PDF alike. All lengths are in points.

A table that is too wide gets a smaller font, then a landscape page, and at last is split between its columns.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from ..numerics.progress import Progress
from .content import Figure, Heading, Items, Paragraph, ReportContent, Table

Measure: TypeAlias = Callable[[str], float]
"""It gives the width of a text in a font of one point."""

FONT = "Times New Roman"
TITLE_SIZE = 18
HEADING_SIZES = {1: 14, 2: 12}
BODY_SIZE = 11
NOTE_SIZE = 9
TABLE_SIZES = (10, 9, 8)
PAGE_WIDTH = 595.3
PAGE_HEIGHT = 841.9
MARGIN = 70.85
"""This is 2.5 cm, which leaves the 16 cm that figures are drawn for."""
CELL_PADDING = 3.5
_TALLEST_FIGURE = 560
_MOST_ROWS_TOGETHER = 14
# These widths are in multiples of the font's size.
_LONGEST_UNBROKEN = 14
_ENOUGH_FOR_TEXT = 11
_ENOUGH_FOR_HALF_A_TITLE = 5


@dataclass(frozen=True)
class TablePart:
    columns: list[int]
    widths: list[float]


@dataclass(frozen=True)
class FittedTable:
    table: Table
    font_size: int
    landscape: bool
    parts: list[TablePart]
    """They go one below the other, and each repeats the table's stubs."""


PlacedBlock: TypeAlias = Heading | Paragraph | Items | FittedTable | Figure


@dataclass(frozen=True)
class PageRun:
    """These blocks go on pages of one orientation."""

    landscape: bool
    blocks: list[PlacedBlock] = field(default_factory=list)


def page_size(landscape: bool) -> tuple[float, float]:
    return (PAGE_HEIGHT, PAGE_WIDTH) if landscape else (PAGE_WIDTH, PAGE_HEIGHT)


def text_width(landscape: bool) -> float:
    return page_size(landscape)[0] - 2 * MARGIN


def figure_size(figure: Figure) -> tuple[float, float]:
    width, height = figure.pixels
    scale = min(text_width(False) / width, _TALLEST_FIGURE / height)
    return width * scale, height * scale


def page_runs(content: ReportContent, measure: Measure, progress: Progress) -> list[PageRun]:
    """Fit the tables, and group the blocks by orientation. A heading stays with what follows it."""
    runs = [PageRun(False)]
    headings: list[Heading] = []
    for number, block in enumerate(content.blocks):
        progress(number / len(content.blocks))
        if isinstance(block, Heading):
            headings.append(block)
            continue
        placed = fit_table(block, measure) if isinstance(block, Table) else block
        landscape = isinstance(placed, FittedTable) and placed.landscape
        if landscape != runs[-1].landscape:
            runs.append(PageRun(landscape))
        runs[-1].blocks.extend([*headings, placed])
        headings.clear()
    return runs


def row_groups(table: Table) -> Iterator[range]:
    """Yield the rows that should share a page: all of a short table, or else those of one first cell."""
    count = len(table.rows)
    if count <= _MOST_ROWS_TOGETHER:
        yield range(count)
        return
    for span in table.spans:
        for first in span[::_MOST_ROWS_TOGETHER]:
            yield range(first, min(first + _MOST_ROWS_TOGETHER, span.stop))


@dataclass(frozen=True)
class _Need:
    """These are a column's widths in a font of one point."""

    least: float
    body: float
    """With this, no cell below the header wraps."""
    whole: float


def fit_table(table: Table, measure: Measure) -> FittedTable:
    needs = [_need_of(table, column, measure) for column in range(len(table.header))]
    every = list(range(len(needs)))

    def fits(columns: Sequence[int], size: int, landscape: bool) -> bool:
        return sum(needs[at].least * size + 2 * CELL_PADDING for at in columns) <= text_width(landscape)

    def part(columns: list[int], size: int, landscape: bool) -> TablePart:
        return TablePart(columns, _widths([needs[at] for at in columns], size, text_width(landscape)))

    for landscape in (False, True):
        for size in TABLE_SIZES:
            if fits(every, size, landscape):
                return FittedTable(table, size, landscape, [part(every, size, landscape)])
    size = TABLE_SIZES[-1]
    groups = [every[: table.stubs]]
    for column in every[table.stubs :]:
        if not fits([*groups[-1], column], size, True):
            groups.append(every[: table.stubs])
        groups[-1].append(column)
    return FittedTable(table, size, True, [part(columns, size, True) for columns in groups])


def _need_of(table: Table, column: int, measure: Measure) -> _Need:
    title = table.header[column]
    cells = {row[column] for row in table.rows}
    body = max(map(measure, cells))
    unbroken = title.split()
    for cell in cells:
        is_figure = table.numeric[column] and not cell[:1].isalpha()
        unbroken += [cell] if is_figure else cell.split()
    longest = min(max(map(measure, unbroken), default=1), _LONGEST_UNBROKEN)
    longest = max(longest, min(measure(title) / 2, _ENOUGH_FOR_HALF_A_TITLE))
    least = longest if table.numeric[column] else max(longest, min(body, _ENOUGH_FOR_TEXT))
    return _Need(least, max(least, body), max(least, body, measure(title)))


def _widths(needs: Sequence[_Need], size: int, total: float) -> list[float]:
    """Use spare room to part the columns a little, then for the cells and titles that wrap, then evenly."""
    widths = [need.least * size + 2 * CELL_PADDING for need in needs]
    apart = [need.least + 0.5 for need in needs]
    for wanted in (apart, [need.body for need in needs], [need.whole for need in needs]):
        lacking = [want * size + 2 * CELL_PADDING - width for want, width in zip(wanted, widths, strict=True)]
        for done, at in enumerate(sorted(range(len(needs)), key=lacking.__getitem__)):
            widths[at] += min(max(lacking[at], 0), (total - sum(widths)) / (len(needs) - done))
    spare = (total - sum(widths)) / len(widths)
    return [width + spare for width in widths]
