"""Reads one sheet of an Excel or OpenDocument workbook, with its cells as text, and finds the table in it.

It notes merged cells and uncalculated formulas, and refuses a damaged, encrypted or oversized workbook.
"""

import datetime
import io
import shutil
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ....api.file_format import NO_METADATA, ColumnMetadata
from ....messages import Message, Note, Refusal, ShortList
from ....numerics import arrow
from ....numerics.arrays import Ints, partition_positions
from ....numerics.cell_text import as_text
from ....numerics.progress import Cancelled, Progress
from ... import limits
from ...settings import Reading
from ...sheet import Cells, Sheet, Source
from ..layout.grid import Grid
from ..layout.table_finder import find_table
from ..sheet_choice import choose_sheet
from .sheet_scan import SheetScan, check_xlsb_spread, scan_ods, scan_xls
from .xlsx_fast_path import FastSheetReader, SheetCells
from .xlsx_scan import find_sheet_part, scan_xlsx

_DAMAGE_ERRORS = (
    *(CalamineError, zipfile.BadZipFile, zlib.error, ParseError, ExpatError),
    *(NotImplementedError, ValueError, EOFError, LookupError, OverflowError, OSError),
)
_DAMAGED = Message(
    "The workbook is damaged or incomplete. "
    "Get a new copy, or open it in a spreadsheet program and save it again."
)
_ENCRYPTED = Message(
    "The workbook is protected by a password. "
    "Open it in a spreadsheet program, and save a copy without a password."
)
_NO_WORKBOOK = Message(
    "The file is an archive or a document, not a workbook. "
    "Extract the files from it, or save its table as xlsx or CSV."
)
_CALCULATE = Message("Open the workbook in a spreadsheet program, recalculate it, and save it.")


def read_workbook(data: bytes, source: Source, reading: Reading, progress: Progress) -> Sheet:
    notes: list[Note] = []

    def size_of(name: str) -> float | None:
        part = progress.part(0.1, 0.5)
        position = book.names.index(name)
        scan = book.scan(name, part.part(position / len(book.names), (position + 1) / len(book.names)))
        return scan.size if scan.filled else None

    with _refusing_damage():
        book = _Workbook(data, progress.part(0, 0.1))
        name = choose_sheet(book.names, book.visible, size_of, reading.sheet, notes)
        scan = book.scan(name, progress.part(0.1, 0.5))
        sheet = book.cells(name, progress.part(0.5, 0.7))
    if sheet is None and scan.uncalculated:
        template = Message("Sheet {sheet!q} contains only formulas with no saved results. {advice}")
        raise Refusal.of("uncalculated", template, sheet=name, advice=_CALCULATE)
    if sheet is None:
        template = Message(
            "Sheet {sheet!q} is empty. Choose a sheet that contains a table. "
            "The workbook has {sheets:sheet|sheets} {sheets!q}."
        )
        raise Refusal.of("empty_table", template, sheet=name, sheets=book.names)
    grid = _grid_of(sheet, scan, notes, progress.part(0.7, 0.9))
    source = replace(source, format="xlsx", sheet=name, sheets=tuple(book.names))
    return find_table(grid, source, reading, [*notes, *_formula_notes(scan)], progress.part(0.9, 1))


def _grid_of(sheet: SheetCells, scan: SheetScan, notes: list[Note], progress: Progress) -> Grid:
    top, left = sheet.start
    width, height = sheet.codes.shape
    merged = _merged_downwards(sheet)
    hidden_columns = {column - left for column in scan.hidden_columns}
    columns = []
    for column, sheet_codes in enumerate(sheet.codes):
        progress(column / width)
        used, codes = np.unique(sheet_codes, return_inverse=True)
        values = sheet.values[used].tolist()
        _use_shown_text(values, codes, scan, top, left + column)
        for first, end in merged[column]:
            codes[first:end] = codes[first]
        number_format = scan.formats.get(left + column) or ""
        metadata = ColumnMetadata(number_format=number_format, hidden=column in hidden_columns)
        columns.append(_text_cells(values, codes, NO_METADATA if metadata == NO_METADATA else metadata))
    if rows := sorted({top + first + 1 for spans in merged.values() for first, _ in spans}):
        template = Message(
            "Vertically merged cells start in {rows:row|rows} {rows}. "
            "Their value was copied to each row that they cover."
        )
        notes.append(Note.of("merged_cells", template, rows=ShortList.of(rows)))
    grid = Grid.of(columns, top + 1, np.full(height, width))
    return replace(grid, hidden_rows=[row - top for row in scan.hidden_rows], hidden_columns=hidden_columns)


def _formula_notes(scan: SheetScan) -> Iterator[Note]:
    if scan.uncalculated:
        template = Message(
            "{cells:# formula has|# formulas have} no saved result, "
            "so {cells:it is read as a missing value|they are read as missing values}: {cells}. {advice}"
        )
        cells = ShortList.of(scan.uncalculated)
        yield Note.of("uncalculated", template, "warning", cells=cells, advice=_CALCULATE)
    elif scan.zero_formulas:
        template = Message(
            "{count:The only formula has|All # formulas have} the result 0, "
            "so {count:it|they} may never have been calculated. {advice}"
        )
        yield Note.of("uncalculated", template, "warning", count=scan.zero_formulas, advice=_CALCULATE)


def _merged_downwards(sheet: SheetCells) -> dict[int, list[tuple[int, int]]]:
    """Return the ranges of rows that share one cell, by column. Both count from the sheet's start."""
    top, left = sheet.start
    spans = defaultdict(list)
    for (first, column), (last, last_column) in sheet.merged:
        if column == last_column and top <= first < (end := min(last + 1, top + sheet.codes.shape[1])) - 1:
            spans[column - left].append((first - top, end - top))
    return spans


def _use_shown_text(values: list[Any], codes: Ints, scan: SheetScan, top: int, column: int) -> None:
    """Put in the text of errors, early dates and padded numbers. `codes` indexes `values` for each row."""

    def show(row: int, text: str) -> None:
        codes[row - top] = len(values)
        values.append(text)

    for row, text in scan.texts.get(column, {}).items():
        if 0 <= row - top < len(codes):
            show(row, text)
    for row, digits in scan.digits.get(column, {}).items():
        value = values[codes[row - top]] if 0 <= row - top < len(codes) else None
        if isinstance(value, float) and value >= 0 and value.is_integer():
            show(row, f"{int(value):0{digits}}")


def _text_cells(values: list[Any], codes: Ints, metadata: ColumnMetadata) -> Cells:
    objects = np.fromiter(values, object, len(values))
    types = np.fromiter(map(type, values), object, len(values))
    is_number = np.isin(types, np.array([float, int]))
    has_times = bool((types == datetime.datetime)[codes].any())
    others = pa.array([_cell_text(value, has_times) for value in objects[~is_number]], arrow.TEXT)
    texts = pa.concat_arrays([as_text(pa.array(objects[is_number].astype(float))), others])
    return Cells(texts.take(partition_positions(is_number)[codes]), is_number[codes], metadata=metadata)


def _cell_text(value: Any, has_times: bool) -> str | None:
    if isinstance(value, str):
        return value or None
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, datetime.timedelta):  # Write 36:00:00, and not "1 day, 12:00:00".
        rest = str(abs(value) % datetime.timedelta(hours=1)).removeprefix("0")
        return f"{'-' * (value.days < 0)}{abs(value) // datetime.timedelta(hours=1)}{rest}"
    if has_times and type(value) is datetime.date:  # Midnight comes without its time.
        return f"{value} 00:00:00"
    return str(value)


class _Workbook:
    """An open workbook whose sheets are scanned on demand. Use it inside `_refusing_damage`."""

    def __init__(self, data: bytes, progress: Progress) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        if self._archive:
            self._scans = _scan_archive(self._archive, data, progress)
        else:
            self._scans = _scan_ole_file(data, progress)
        self._largest: dict[str, FastSheetReader] = {}
        """This keeps the cells of only the largest sheet so far, which is the likeliest to be read."""
        try:
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        except CalamineError:
            if self._archive is None:
                raise
            self._book = CalamineWorkbook.from_filelike(_repacked(self._archive))
        sheets = [entry for entry in self._book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
        self.names = [entry.name for entry in sheets]
        self.visible = [entry.name for entry in sheets if entry.visible == SheetVisibleEnum.Visible]

    def scan(self, name: str, progress: Progress) -> SheetScan:
        if name not in self._scans:
            scan = self._scan_xlsx(name, progress)
            if not scan.filled:
                scan = _scan_with_calamine(self._book.get_sheet_by_name(name, load_merged_cells=False))
            self._scans[name] = scan
        return self._scans[name]

    def cells(self, name: str, progress: Progress) -> SheetCells | None:
        """Return the sheet's cells, or None if it is empty."""
        self.scan(name, progress).check_spread(name)
        cells = self._largest.pop(name).sheet(progress) if name in self._largest else None
        self._largest.clear()
        if cells:
            return cells
        # Calamine cannot read the merged cells of an ods file.
        with_merged = self._archive is None or "content.xml" not in self._archive.namelist()
        sheet = self._book.get_sheet_by_name(name, load_merged_cells=with_merged)
        if sheet.start is None:
            return None
        limits.check_width(sheet.width)
        values = np.array(sheet.to_python(skip_empty_area=True), object)
        codes = np.arange(values.size).reshape(values.shape).T
        merged = sheet.merged_cell_ranges if with_merged else None
        return SheetCells(sheet.start, values.ravel(), codes, merged or ())

    def _scan_xlsx(self, name: str, progress: Progress) -> SheetScan:
        if self._archive is None or (part := find_sheet_part(self._archive, name)) is None:
            return SheetScan()
        reader = FastSheetReader(self._archive, name, part)
        scan = scan_xlsx(self._archive, part, reader.add, progress)
        if all(scan.size > other.size for other in self._scans.values()):
            self._largest = {name: reader}
        return scan


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # A panic in calamine is not an Exception, and its class cannot be imported.
        if isinstance(error, _DAMAGE_ERRORS) or type(error).__name__ == "PanicException":
            raise Refusal.of("damaged_file", _DAMAGED) from None
        raise


def _scan_archive(archive: zipfile.ZipFile, data: bytes, progress: Progress) -> dict[str, SheetScan]:
    parts = archive.namelist()
    unpacked = sum(entry.file_size for entry in archive.infolist())
    limits.check_size(unpacked, "unpacked_workbook")
    if unpacked > max(2**27, 200 * len(data)):
        template = Message(
            "The workbook expands to {ratio} times its size when uncompressed, "
            "so it may be damaged or unsafe. Get a new copy, or save its table as CSV."
        )
        raise Refusal.of("zip_bomb", template, ratio=unpacked // len(data))
    is_encrypted = any(entry.flag_bits & 1 for entry in archive.infolist())
    manifest = "META-INF/manifest.xml"
    if is_encrypted or (manifest in parts and b"encryption-data" in archive.read(manifest)):
        raise Refusal.of("encrypted_file", _ENCRYPTED)
    if "content.xml" in parts and ("mimetype" not in parts or b"spreadsheet" in archive.read("mimetype")):
        return scan_ods(archive, progress)
    if not any("workbook" in part.lower() and part.lower().startswith("xl") for part in parts):
        raise Refusal.of("not_a_workbook", _NO_WORKBOOK)
    check_xlsb_spread(archive, progress)
    return {}


def _scan_ole_file(data: bytes, progress: Progress) -> dict[str, SheetScan]:
    """Scan an xls file. Word documents and encrypted xlsx files use the same container, and are refused."""

    def has_stream(name: str) -> bool:
        return f"{name}\0".encode("utf-16-le") in data

    if has_stream("EncryptedPackage"):
        raise Refusal.of("encrypted_file", _ENCRYPTED)
    if has_stream("WordDocument") and not has_stream("Workbook"):
        raise Refusal.of("not_a_workbook", _NO_WORKBOOK)
    for with_styles in (True, False):  # Some programs write sound cells and broken styles.
        try:
            return scan_xls(data, progress, with_styles=with_styles)
        except (Cancelled, Refusal):
            raise
        except Exception as error:  # xlrd raises whatever it runs into.
            if "encrypted" in str(error):
                raise Refusal.of("encrypted_file", _ENCRYPTED) from None
    raise Refusal.of("damaged_file", _DAMAGED)


def _repacked(archive: zipfile.ZipFile) -> io.BytesIO:
    """Copy the archive, since calamine refuses one whose two records of a date differ. Excel does not."""
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for name in dict.fromkeys(archive.namelist()):
            with archive.open(name) as old, packed.open(name, "w", force_zip64=True) as new:
                shutil.copyfileobj(old, new)
    copy.seek(0)
    return copy


def _scan_with_calamine(sheet: CalamineSheet) -> SheetScan:
    scan = SheetScan()
    for row, cells in enumerate(sheet.iter_rows() if sheet.start else ()):
        if filled := len(cells) - cells.count(""):
            scan.filled += filled
            scan.rows.add(row)
            if len(scan.columns) < sheet.width:
                scan.columns.update(column for column, cell in enumerate(cells) if cell != "")
    return scan
