"""Excel and OpenDocument workbooks."""

import datetime
import io
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ....api.errors import Refusal
from ....api.notes import Note, Remedy
from ....api.phrases import command_line, in_quotes, quoted
from ....api.templates import Examples
from ....numerics import arrow
from ....numerics.cell_text import as_text
from ....numerics.progress import Progress
from ... import limits
from ...settings import Reading
from ...sheet import Cells, Sheet, Source
from ..layout.grid import Grid
from ..layout.table_finder import find_table
from .xlsx_cells import Overlooked, survey

_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    NotImplementedError,
    ValueError,
    EOFError,
    ParseError,
)
_DAMAGED = (
    "It is damaged, protected by a password, or not a workbook. "
    "Open it in a spreadsheet and save it again as xlsx, without a password."
)


def read_workbook(data: bytes, source: Source, reading: Reading, progress: Progress) -> Sheet:
    notes: list[Note] = []
    overlooked: dict[str, Overlooked] = {}
    with _refusing_damage():
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        if archive is not None:
            limits.check_size(sum(entry.file_size for entry in archive.infolist()), "Unpacked, the workbook")
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:

            def load(name: str, part: Progress) -> CalamineSheet:
                overlooked[name] = survey(archive, name, part)
                return book.get_sheet_by_name(name)

            sheet, names = _choose_sheet(book, load, reading.sheet, notes, progress.part(0, 0.3))
    if sheet.start is None:
        raise Refusal(
            f"Sheet {in_quotes(sheet.name)} is empty. Choose another sheet: there are {quoted(names)}."
        )
    limits.check_width(sheet.width)
    with _refusing_damage():
        rows = sheet.to_python(skip_empty_area=True)
    columns, merged = [], _merged_downwards(sheet)
    for done, values in enumerate(zip(*rows, strict=True)):
        progress(0.3 + 0.6 * done / sheet.width)
        shown = _as_shown(values, overlooked[sheet.name], sheet.start[0], sheet.start[1] + done)
        for first, end in merged[done]:
            shown[first:end] = [shown[first]] * (end - first)
        columns.append(_cells(shown))
    if firsts := sorted({sheet.start[0] + first + 1 for spans in merged.values() for first, _ in spans}):
        template = "Cells are merged downwards from {rows:row|rows} {rows}. Each row gets their value."
        notes.append(Note.of("merged_cells", template, rows=Examples.of(firsts)))
    grid = Grid.of(columns, sheet.start[0] + 1, np.full(sheet.height, sheet.width))
    source = replace(source, format="xlsx", sheet=sheet.name, sheets=tuple(names))
    return find_table(grid, source, reading, notes, progress.part(0.9, 1))


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # A panic in calamine is not an Exception, and its class cannot be imported.
        if isinstance(error, _DAMAGE) or type(error).__name__ == "PanicException":
            raise Refusal(_DAMAGED) from None
        raise


def _merged_downwards(sheet: CalamineSheet) -> dict[int, list[tuple[int, int]]]:
    """For each column, the stretches of rows that share one cell. Both count from the sheet's start."""
    top, left = sheet.start or (0, 0)
    spans = defaultdict(list)
    for (first, column), (last, last_column) in sheet.merged_cell_ranges or ():
        if column == last_column and top <= first < (end := min(last + 1, top + sheet.height)) - 1:
            spans[column - left].append((first - top, end - top))
    return spans


def _as_shown(values: tuple[Any, ...], overlooked: Overlooked, top: int, column: int) -> list[Any]:
    shown = list(values)
    for row, text in overlooked.errors.get(column, {}).items():
        if 0 <= row - top < len(shown):
            shown[row - top] = text
    for row, digits in overlooked.digits.get(column, {}).items():
        value = shown[row - top] if 0 <= row - top < len(shown) else None
        if isinstance(value, float) and value >= 0 and value.is_integer():
            shown[row - top] = f"{int(value):0{digits}}"
    return shown


def _choose_sheet(
    book: CalamineWorkbook,
    load: Callable[[str, Progress], CalamineSheet],
    chosen: str | None,
    notes: list[Note],
    progress: Progress,
) -> tuple[CalamineSheet, list[str]]:
    """The sheet that was asked for, or else the first visible one that is about as large as any."""
    entries = [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
    names = [entry.name for entry in entries]
    if not names:
        raise Refusal("It has no worksheet. Choose a workbook that holds a table.")
    if chosen is not None:
        if chosen not in names:
            raise Refusal(f"It has no sheet {in_quotes(chosen)}. Choose one of {quoted(names, most=20)}.")
        return load(chosen, progress), names
    visible = [entry.name for entry in entries if entry.visible == SheetVisibleEnum.Visible] or names
    sheets = []
    for done, name in enumerate(visible):
        progress(done / len(visible))
        sheets.append(load(name, progress.part(done / len(visible), (done + 1) / len(visible))))
    sizes = [max(sheet.height - 1, 0) * (sheet.width - 0.9) for sheet in sheets]
    sheet = next(sheet for sheet, size in zip(sheets, sizes, strict=True) if size >= max(sizes) / 2)
    empty = {other.name for other in sheets if other.start is None}
    if others := [name for name in names if name != sheet.name and name not in empty]:
        notes.append(_other_sheets(sheet.name, others, visible))
    return sheet, names


def _other_sheets(name: str, others: list[str], visible: list[str]) -> Note:
    shown = tuple(other for other in others if other in visible)
    hidden = tuple(other for other in others if other not in visible)
    if shown and hidden:
        template = "Read sheet {sheet!q}. The workbook also has {shown!q}, and {hidden!q} (hidden)."
    elif hidden:
        template = "Read sheet {sheet!q}. The workbook also has {hidden!q} (hidden)."
    else:
        template = "Read sheet {sheet!q}. The workbook also has {shown!q}."
    remedies = [_open_sheet(other) for other in others[:2]]
    return Note.of("other_sheets", template, remedies=remedies, sheet=name, shown=shown, hidden=hidden)


def _open_sheet(name: str) -> Remedy:
    flag = command_line("--sheet", name)
    return Remedy(
        f"Open {in_quotes(name)}", lambda settings: settings.with_reading(sheet=name, header_row=None), flag
    )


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
    if clock and type(value) is datetime.date:  # Midnight comes without its time.
        return f"{value} 00:00:00"
    return str(value) or None
