"""Scans xls, xlsb and ods sheets for what the calamine library does not report, such as hidden rows.

It defines `SheetScan`, which the xlsx scan fills too, and refuses stray cells that would exhaust the memory.
"""

import io
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any
from xml.parsers import expat

from ....messages import Message, Refusal
from ....numerics.progress import Progress
from ... import limits
from ...cell_references import cell_reference
from ...number_formats import BUILT_IN, placeholders

_XLSB_ROW_RECORD = 0
_XLSB_CELL_RECORDS = range(2, 12)
_MOST_ROWS = 2**20
_MOST_COLUMNS = 2**14


@dataclass
class SheetScan:
    """Where a sheet's filled cells lie, and what calamine does not report. Rows and columns count from 0."""

    filled: int = 0
    rows: set[int] = field(default_factory=set)
    columns: set[int] = field(default_factory=set)
    texts: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    """This has the text of errors and of dates before 1900, by column and row. Calamine loses both."""
    digits: dict[int, dict[int, int]] = field(default_factory=lambda: defaultdict(dict))
    """This says how many digits a format such as 00000 shows, by column and row."""
    formats: dict[int, str] = field(default_factory=dict)
    """This has the commonest number format of each column."""
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    uncalculated: list[str] = field(default_factory=list)
    """These cells, such as B2, hold formulas with no stored result."""
    zero_formulas: int = 0
    """This counts the formulas, if all hold the 0 that a program puts in until they are calculated."""

    def add_filled(self, count: int, rows: Iterable[int], columns: Iterable[int]) -> None:
        self.filled += count
        self.rows.update(rows)
        self.columns.update(columns)

    @property
    def size(self) -> float:
        """Estimate how many cells of data the sheet has. A single column is seldom the table."""
        if not self.filled:
            return 0
        return self.filled * (1 - 1 / len(self.rows)) * (1 - 0.9 / len(self.columns))

    def check_spread(self, sheet: str) -> None:
        """Refuse a nearly empty sheet, since calamine takes memory for each cell from first to last."""
        if not self.filled:
            return
        area = _span(self.rows) * _span(self.columns)
        compact = len(self.rows) * len(self.columns)
        has_strays = area - compact > max(limits.EMPTY_CELLS, 3 * compact)
        if has_strays or area - self.filled > 10 * max(limits.EMPTY_CELLS, self.filled):
            first, last = (cell_reference(end(self.rows), end(self.columns)) for end in (min, max))
            template = Message(
                "Sheet {sheet!q} extends from {first} to {last}, but nearly all its cells are empty. "
                "Delete any cells that are far from the table, or copy the table to a new workbook."
            )
            raise Refusal.of("stray_cells", template, sheet=sheet, first=first, last=last)


def shows_a_day(number_format: str) -> bool:
    return re.search("[dy]", placeholders(number_format), re.IGNORECASE) is not None


def early_date(days: float, *, from_1904: bool) -> str:
    """Spell a negative count of days, which is how LibreOffice stores a date before 1900."""
    try:
        moment = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)
        return str(moment + timedelta(seconds=round(days * 86_400))).removesuffix(" 00:00:00")
    except OverflowError:
        return "#NUM!"


def padded_digits(number_format: str) -> int:
    code = number_format.split(";")[0]
    return len(code) if len(code) > 1 and set(code) == {"0"} else 0


def _span(positions: Collection[int]) -> int:
    return max(positions) - min(positions) + 1


def scan_xls(data: bytes, progress: Progress, *, with_styles: bool) -> dict[str, SheetScan]:
    """Scan every sheet. Calamine loads them all at once, so stray cells in any refuse the workbook."""
    import xlrd  # It is seldom needed.

    book = xlrd.open_workbook(
        file_contents=data,
        formatting_info=with_styles,
        ignore_workbook_corruption=True,
        on_demand=True,
        ragged_rows=True,
        logfile=io.StringIO(),
    )
    fixed = (0, *range(9, 41), *range(45, 50))
    codes = BUILT_IN | {key: entry.format_str for key, entry in book.format_map.items() if key not in fixed}
    formats = [codes.get(style.format_key) or "" for style in book.xf_list if with_styles]
    scans = {}
    for index, name in enumerate(book.sheet_names()):
        progress(index / book.nsheets)
        scans[name] = _scan_xls_sheet(book.sheet_by_index(index), formats)
        scans[name].check_spread(name)
        book.unload_sheet(index)
    return scans


def check_xlsb_spread(archive: zipfile.ZipFile, progress: Progress) -> None:
    """Refuse stray cells in any sheet of an xlsb file. A record is its type, its length and its fields."""
    for part in archive.namelist():
        if part.startswith("xl/worksheets/sheet") and part.endswith(".bin"):
            scan = SheetScan()
            data = archive.read(part)
            row = offset = 0
            while offset < len(data):
                record_type, offset = _read_varint(data, offset)
                length, offset = _read_varint(data, offset)
                first_field = int.from_bytes(data[offset : offset + 4], "little")
                offset += length
                if record_type == _XLSB_ROW_RECORD:
                    row = first_field
                    progress(offset / len(data))
                elif record_type in _XLSB_CELL_RECORDS:
                    scan.add_filled(1, (row,), (first_field,))
            scan.check_spread(part.removeprefix("xl/worksheets/sheet").removesuffix(".bin"))


def _scan_xls_sheet(sheet: Any, formats: list[str]) -> SheetScan:
    import xlrd

    scan = SheetScan()
    styles = Counter[tuple[int, str]]()
    padding = [padded_digits(code) for code in formats]
    for row in range(sheet.nrows):
        for column, kind in enumerate(sheet.row_types(row)):
            if kind in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                continue
            scan.add_filled(1, (row,), (column,))
            if kind == xlrd.XL_CELL_ERROR:
                scan.texts[column][row] = xlrd.error_text_from_code[sheet.cell_value(row, column)]
            elif formats and kind in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                style = sheet.cell_xf_index(row, column)
                styles[column, formats[style]] += 1
                if (days := sheet.cell_value(row, column)) < 0 and shows_a_day(formats[style]):
                    scan.texts[column][row] = early_date(days, from_1904=bool(sheet.book.datemode))
                if padding[style]:
                    scan.digits[column][row] = padding[style]
    scan.formats = dict(pair for pair, _ in reversed(styles.most_common()))
    scan.hidden_rows = {row for row, info in sheet.rowinfo_map.items() if info.hidden}
    scan.hidden_columns = {column for column, info in sheet.colinfo_map.items() if info.hidden}
    return scan


def _read_varint(data: bytes, offset: int) -> tuple[int, int]:
    """Return the number that is stored in groups of seven bits, and the offset after it."""
    number = count = 0
    for count, byte in enumerate(data[offset : offset + 4]):
        number |= (byte & 127) << 7 * count
        if byte < 128:
            break
    return number, offset + count + 1


def scan_ods(archive: zipfile.ZipFile, progress: Progress) -> dict[str, SheetScan]:
    """Scan every sheet. Calamine loads them all at once, so stray cells in any refuse the workbook."""
    scanner = _OdsScanner()
    parser = expat.ParserCreate()
    size = archive.getinfo("content.xml").file_size
    parser.StartElementHandler = scanner.start
    with archive.open("content.xml") as stream:
        while block := stream.read(2**17):
            progress(stream.tell() / size)
            parser.Parse(block)
    parser.Parse(b"", True)
    for name, scan in scanner.sheets.items():
        scan.check_spread(name)
    return scanner.sheets


class _OdsScanner:
    """Receives the start tags of content.xml. Like calamine, it relies on the usual namespace prefixes."""

    def __init__(self) -> None:
        self.sheets: dict[str, SheetScan] = {}
        self._scan = SheetScan()
        self._rows = range(0)
        self._column = self._columns_declared = self._cell_tags = self._filled = 0
        self._expects_result = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._expects_result and tag == "text:p":  # The formula's result is empty text.
            self._scan.uncalculated.pop()
        self._expects_result = False
        if tag in ("table:table-cell", "table:covered-table-cell"):
            self._cell(attributes)
        elif tag == "table:table-row":
            self._rows = _repeated(self._rows.stop, attributes, "rows")
            self._column = 0
            if _is_hidden(attributes) and self._rows.stop <= _MOST_ROWS:
                self._scan.hidden_rows.update(self._rows)
        elif tag == "table:table-column":
            columns = _repeated(self._columns_declared, attributes, "columns")
            self._columns_declared = columns.stop
            if _is_hidden(attributes) and columns.stop <= _MOST_COLUMNS:
                self._scan.hidden_columns.update(columns)
        elif tag == "table:table":
            self._scan = self.sheets[attributes.get("table:name", "")] = SheetScan()
            self._rows = range(0)
            self._columns_declared = 0

    def _cell(self, attributes: dict[str, str]) -> None:
        columns = _repeated(self._column, attributes, "columns")
        self._column = columns.stop
        if "office:value-type" in attributes:
            self._cell_tags += 1
            self._filled += (count := len(self._rows) * len(columns))
            if self._filled > max(limits.EMPTY_CELLS, 50 * self._cell_tags):
                raise Refusal.of(
                    "repeated_cells",
                    "The workbook repeats a few cells millions of times. "
                    "Delete the filled cells around the table.",
                )
            self._scan.add_filled(count, self._rows, columns)
        elif "table:formula" in attributes:
            self._scan.uncalculated.append(cell_reference(self._rows.start, columns.start))
            self._expects_result = True


def _repeated(start: int, attributes: dict[str, str], axis: str) -> range:
    return range(start, start + min(max(int(attributes.get(f"table:number-{axis}-repeated", 1)), 1), 2**31))


def _is_hidden(attributes: dict[str, str]) -> bool:
    return attributes.get("table:visibility", "visible") != "visible"
