"""Excel and OpenDocument workbooks."""

import datetime
from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineSheet

from ....api.errors import Refusal
from ....api.formats.metadata import NO_METADATA, ColumnMetadata
from ....api.notes import Note
from ....api.phrases import in_quotes, quoted
from ....api.templates import MOST_LISTED, Examples
from ....numerics import arrow
from ....numerics.cell_text import as_text
from ....numerics.progress import Progress
from ... import limits
from ...settings import Reading
from ...sheet import Cells, Sheet, Source
from ..layout.grid import Grid
from ..layout.table_finder import find_table
from ..sheet_choice import choose_sheet
from .sheet_survey import SheetSurvey
from .workbook_file import WorkbookFile, refusing_damage

_CALCULATE = "Open the workbook in a spreadsheet, let it calculate, and save it."


def read_workbook(data: bytes, source: Source, reading: Reading, progress: Progress) -> Sheet:
    notes: list[Note] = []

    def size_of(name: str) -> float | None:
        at, share = book.names.index(name), 0.2 / len(book.names)
        found = book.survey(name, progress.part(0.1 + at * share, 0.1 + (at + 1) * share))
        return found.size if found.filled else None

    with refusing_damage():
        book = WorkbookFile(data, progress.part(0, 0.1))
        name = choose_sheet(book.names, book.visible, size_of, reading.sheet, notes)
        found = book.survey(name, progress.part(0.1, 0.3))
        sheet = book.sheet(name, progress)
        if sheet.start is None and found.uncalculated:
            raise Refusal(f"Sheet {in_quotes(name)} holds only formulas with no stored result. {_CALCULATE}")
        if sheet.start is None:
            raise Refusal(
                f"Sheet {in_quotes(name)} is empty. Choose another sheet: there are {quoted(book.names)}."
            )
        limits.check_width(sheet.width)
        rows = sheet.to_python(skip_empty_area=True)
    columns, merged, (top, left) = [], _merged_downwards(sheet), sheet.start
    for done, values in enumerate(zip(*rows, strict=True)):
        progress(0.3 + 0.6 * done / sheet.width)
        shown = _as_shown(values, found, top, left + done)
        for first, end in merged[done]:
            shown[first:end] = [shown[first]] * (end - first)
        code = found.formats.get(left + done)
        columns.append(
            replace(_cells(shown), metadata=ColumnMetadata(number_format=code) if code else NO_METADATA)
        )
    if firsts := sorted({top + first + 1 for spans in merged.values() for first, _ in spans}):
        template = "Cells are merged downwards from {rows:row|rows} {rows}. Each row gets their value."
        notes.append(Note.of("merged_cells", template, rows=Examples.of(firsts)))
    grid = replace(
        Grid.of(columns, top + 1, np.full(sheet.height, sheet.width)),
        hidden_rows=[row - top for row in found.hidden_rows],
        hidden_columns={column - left for column in found.hidden_columns},
    )
    source = replace(source, format="xlsx", sheet=name, sheets=tuple(book.names))
    return find_table(grid, source, reading, [*notes, *_on_formulas(found)], progress.part(0.9, 1))


def _on_formulas(found: SheetSurvey) -> list[Note]:
    if places := found.uncalculated:
        template = "{cells:# formula has|# formulas have} no stored result, which leaves gaps: {cells}. "
        cells = Examples(tuple(places[:MOST_LISTED]), len(places))
        return [Note.of("uncalculated", template + _CALCULATE, "warning", cells=cells)]
    if count := found.zero_formulas:
        template = "{count:The formula holds|All # formulas hold} 0, and may never have been worked out. "
        return [Note.of("uncalculated", template + _CALCULATE, "warning", count=count)]
    return []


def _merged_downwards(sheet: CalamineSheet) -> dict[int, list[tuple[int, int]]]:
    """For each column, the stretches of rows that share one cell. Both count from the sheet's start."""
    top, left = sheet.start or (0, 0)
    spans = defaultdict(list)
    for (first, column), (last, last_column) in sheet.merged_cell_ranges or ():
        if column == last_column and top <= first < (end := min(last + 1, top + sheet.height)) - 1:
            spans[column - left].append((first - top, end - top))
    return spans


def _as_shown(values: tuple[Any, ...], found: SheetSurvey, top: int, column: int) -> list[Any]:
    shown = list(values)
    for row, text in found.errors.get(column, {}).items():
        if 0 <= row - top < len(shown):
            shown[row - top] = text
    for row, digits in found.digits.get(column, {}).items():
        value = shown[row - top] if 0 <= row - top < len(shown) else None
        if isinstance(value, float) and value >= 0 and value.is_integer():
            shown[row - top] = f"{int(value):0{digits}}"
    return shown


def _cells(values: list[Any]) -> Cells:
    stored = np.array([type(value) in (float, int) for value in values])
    numbers = pa.array(
        [float(value) for value, is_number in zip(values, stored, strict=True) if is_number], pa.float64()
    )
    clock = any(type(value) is datetime.datetime for value in values)
    others = [
        None if is_number else _text(value, clock) for value, is_number in zip(values, stored, strict=True)
    ]
    return Cells(pc.replace_with_mask(pa.array(others, arrow.TEXT), stored, as_text(numbers)), stored)


def _text(value: Any, clock: bool) -> str | None:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, datetime.timedelta):  # As 36:00:00, and not as 1 day, 12:00:00.
        rest = str(abs(value) % datetime.timedelta(hours=1)).removeprefix("0")
        return f"{'-' * (value.days < 0)}{abs(value) // datetime.timedelta(hours=1)}{rest}"
    if clock and type(value) is datetime.date:  # Midnight comes without its time.
        return f"{value} 00:00:00"
    return str(value) or None
