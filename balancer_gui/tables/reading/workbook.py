"""Excel and OpenDocument workbooks."""

import datetime
import io
import shlex
import zipfile
import zlib
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ...api.errors import Refusal
from ...api.phrases import listed, quoted
from ...api.progress import Progress
from .. import arrow, limits
from ..cell_text import as_text
from ..notes import Note, Remedy
from ..settings import Reading
from ..sheet import Cells, Sheet, Source
from .grid import Grid
from .layout import find_table

_DAMAGED = (
    "It is damaged, protected by a password, or not a workbook. "
    "Open it in a spreadsheet and save it again as xlsx, without a password."
)


def read_workbook(data: bytes, source: Source, reading: Reading, progress: Progress) -> Sheet:
    notes: list[Note] = []
    try:
        if data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                limits.check_size(
                    sum(entry.file_size for entry in archive.infolist()), "Unpacked, the workbook"
                )
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            sheet, names = _choose_sheet(book, reading.sheet, notes, progress.part(0, 0.3))
    except (CalamineError, zipfile.BadZipFile, zlib.error, NotImplementedError, UnicodeError):
        raise Refusal(_DAMAGED) from None
    if sheet.start is None:
        raise Refusal(f"Sheet '{sheet.name}' is empty. Choose another sheet: there are {quoted(names)}.")
    limits.check_width(sheet.width)
    columns = []
    for done, values in enumerate(zip(*sheet.to_python(skip_empty_area=True), strict=True)):
        progress(0.3 + 0.6 * done / sheet.width)
        columns.append(_cells(values))
    grid = Grid.of(columns, sheet.start[0] + 1, np.full(sheet.height, sheet.width))
    source = replace(source, format="xlsx", sheet=sheet.name, sheets=tuple(names))
    return find_table(grid, source, reading, notes, progress.part(0.9, 1))


def _choose_sheet(
    book: CalamineWorkbook, chosen: str | None, notes: list[Note], progress: Progress
) -> tuple[CalamineSheet, list[str]]:
    """The sheet that was asked for, or else the first visible one that is about as large as any."""
    entries = [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
    names = [entry.name for entry in entries]
    if not names:
        raise Refusal("It has no worksheet. Choose a workbook that holds a table.")
    if chosen is not None:
        if chosen not in names:
            raise Refusal(f"It has no sheet '{chosen}'. Choose one of {quoted(names, most=20)}.")
        return book.get_sheet_by_name(chosen), names
    visible = [entry.name for entry in entries if entry.visible == SheetVisibleEnum.Visible] or names
    sheets = []
    for done, name in enumerate(visible):
        progress(done / len(visible))
        sheets.append(book.get_sheet_by_name(name))
    sizes = [max(sheet.height - 1, 0) * (sheet.width - 0.9) for sheet in sheets]
    sheet = next(sheet for sheet, size in zip(sheets, sizes, strict=True) if size >= max(sizes) / 2)
    empty = {other.name for other in sheets if other.start is None}
    if others := [name for name in names if name != sheet.name and name not in empty]:
        shown = listed([f"'{name}'" + ("" if name in visible else " (hidden)") for name in others])
        remedies = tuple(_open_sheet(name) for name in others[:2])
        notes.append(Note(f"Read sheet '{sheet.name}'. The workbook also has {shown}.", remedies=remedies))
    return sheet, names


def _open_sheet(name: str) -> Remedy:
    flag = f"--sheet {shlex.quote(name)}"
    return Remedy(f"Open '{name}'", lambda settings: settings.reread(sheet=name, header_row=None), flag)


def _cells(values: tuple[Any, ...]) -> Cells:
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
