"""Excel and OpenDocument workbooks."""

import datetime
from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from ....api.formats.metadata import NO_METADATA, ColumnMetadata
from ....messages import MOST_LISTED, Note, Refusal, ShortList, in_quotes, quoted
from ....numerics import arrow
from ....numerics.arrays import Ints, places_when_parted
from ....numerics.cell_text import as_text
from ....numerics.progress import Progress
from ...settings import Reading
from ...sheet import Cells, Sheet, Source
from ..layout.grid import Grid
from ..layout.table_finder import find_table
from ..sheet_choice import choose_sheet
from .sheet_cells import SheetCells
from .sheet_survey import SheetSurvey
from .workbook_file import WorkbookFile, refusing_damage

_CALCULATE = "Open the workbook in a spreadsheet, let it calculate, and save it."


def read_workbook(data: bytes, source: Source, reading: Reading, progress: Progress) -> Sheet:
    notes: list[Note] = []

    def size_of(name: str) -> float | None:
        at, share = book.names.index(name), 0.4 / len(book.names)
        found = book.survey(name, progress.part(0.1 + at * share, 0.1 + (at + 1) * share))
        return found.size if found.filled else None

    with refusing_damage():
        book = WorkbookFile(data, progress.part(0, 0.1))
        name = choose_sheet(book.names, book.visible, size_of, reading.sheet, notes)
        found = book.survey(name, progress.part(0.1, 0.5))
        sheet = book.cells(name, progress.part(0.5, 0.7))
    if sheet is None and found.uncalculated:
        raise Refusal(f"Sheet {in_quotes(name)} holds only formulas with no stored result. {_CALCULATE}")
    if sheet is None:
        raise Refusal(
            f"Sheet {in_quotes(name)} is empty. Choose another sheet: there are {quoted(book.names)}."
        )
    (top, left), (width, height) = sheet.start, sheet.codes.shape
    columns, merged = [], _merged_downwards(sheet)
    hidden = set(found.hidden_columns)
    for done, own in enumerate(sheet.codes):
        progress(0.7 + 0.2 * done / width)
        used, codes = np.unique(own, return_inverse=True)
        shown = sheet.values[used].tolist()
        _show_as_the_sheet_does(shown, codes, found, top, left + done)
        for first, end in merged[done]:
            codes[first:end] = codes[first]
        about = ColumnMetadata(
            number_format=found.formats.get(left + done) or "", hidden=left + done in hidden
        )
        columns.append(replace(_cells(shown, codes), metadata=NO_METADATA if about == NO_METADATA else about))
    if firsts := sorted({top + first + 1 for spans in merged.values() for first, _ in spans}):
        template = "Cells are merged downwards from {rows:row|rows} {rows}. Each row gets their value."
        notes.append(Note.of("merged_cells", template, rows=ShortList.of(firsts)))
    grid = replace(
        Grid.of(columns, top + 1, np.full(height, width)),
        hidden_rows=[row - top for row in found.hidden_rows],
        hidden_columns={column - left for column in found.hidden_columns},
    )
    source = replace(source, format="xlsx", sheet=name, sheets=tuple(book.names))
    return find_table(grid, source, reading, [*notes, *_on_formulas(found)], progress.part(0.9, 1))


def _on_formulas(found: SheetSurvey) -> list[Note]:
    if places := found.uncalculated:
        template = "{cells:# formula has|# formulas have} no stored result, which leaves gaps: {cells}. "
        cells = ShortList(tuple(places[:MOST_LISTED]), len(places))
        return [Note.of("uncalculated", template + _CALCULATE, "warning", cells=cells)]
    if count := found.zero_formulas:
        template = "{count:The formula holds|All # formulas hold} 0, and may never have been worked out. "
        return [Note.of("uncalculated", template + _CALCULATE, "warning", count=count)]
    return []


def _merged_downwards(sheet: SheetCells) -> dict[int, list[tuple[int, int]]]:
    """For each column, the stretches of rows that share one cell. Both count from the sheet's start."""
    (top, left), spans = sheet.start, defaultdict(list)
    for (first, column), (last, last_column) in sheet.merged:
        if column == last_column and top <= first < (end := min(last + 1, top + sheet.codes.shape[1])) - 1:
            spans[column - left].append((first - top, end - top))
    return spans


def _show_as_the_sheet_does(
    values: list[Any], codes: Ints, found: SheetSurvey, top: int, column: int
) -> None:
    """`codes` gives each row's position in `values`."""

    def show(row: int, text: str) -> None:
        codes[row - top] = len(values)
        values.append(text)

    for row, text in found.texts.get(column, {}).items():
        if 0 <= row - top < len(codes):
            show(row, text)
    for row, digits in found.digits.get(column, {}).items():
        value = values[codes[row - top]] if 0 <= row - top < len(codes) else None
        if isinstance(value, float) and value >= 0 and value.is_integer():
            show(row, f"{int(value):0{digits}}")


def _cells(values: list[Any], codes: Ints) -> Cells:
    stored = np.array([type(value) in (float, int) for value in values])
    clock = bool(np.array([type(value) is datetime.datetime for value in values])[codes].any())
    held = np.array(values, object)
    others = pa.array([_text(value, clock) for value in held[~stored]], arrow.TEXT)
    texts = pa.concat_arrays([as_text(pa.array(held[stored].astype(float))), others])
    return Cells(texts.take(places_when_parted(stored)[codes]), stored[codes])


def _text(value: Any, clock: bool) -> str | None:
    if isinstance(value, str):
        return value or None
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, datetime.timedelta):  # As 36:00:00, and not as 1 day, 12:00:00.
        rest = str(abs(value) % datetime.timedelta(hours=1)).removeprefix("0")
        return f"{'-' * (value.days < 0)}{abs(value) // datetime.timedelta(hours=1)}{rest}"
    if clock and type(value) is datetime.date:  # Midnight comes without its time.
        return f"{value} 00:00:00"
    return str(value)
