"""Scans the XML of an xlsx sheet for what the calamine library does not report.

It finds error cells, early dates, number formats, formulas with no result, and hidden rows and columns.
"""

import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain, islice
from xml.etree import ElementTree

import numpy as np

from ....numerics import arrow
from ....numerics.parallel import in_parallel, read_ahead, thread_count
from ....numerics.progress import Progress
from ...cell_references import column_letters, column_position
from ...number_formats import BUILT_IN
from .sheet_scan import SheetScan, early_date, padded_digits, shows_a_day
from .xlsx_fast_path import CellBlock, XmlBlock

BLOCK_BYTES = 2**19
_SAMPLED_BLOCKS = 2
"""These first blocks show the number formats. Later ones are twice as large, which is faster."""

_WORKBOOK = "xl/workbook.xml"
_CELL = rb"<(?:\w+:)?c(?=\s)"
_ADDRESS = rb'(?=[^<>]*?\sr="([A-Z]{1,3})(\d{1,9})")'
_OPENS = rb"[^<>]*(?<!/)>"
_FILLED = re.compile(_CELL + _ADDRESS + _OPENS + rb"(?!</)")
_ERROR = re.compile(
    _CELL + rb'(?=[^<>]*?\st="e")' + _ADDRESS + _OPENS + rb"(?:<[^<>]*>[^<]*){0,2}?<(?:\w+:)?v>([^<]+)"
)
_FORMULA = re.compile(
    _CELL + _ADDRESS + rb"([^<>]*)>\s*<(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*</[^<>]*>)\s*(?:<(?:\w+:)?v>([^<]*))?"
)
_NEGATIVE = rb"(?:<(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*</[^<>]*>))?\s*<(?:\w+:)?v>(-\d+(?:\.\d+)?)<"
_ROW_OR_CELL = re.compile(rb"<(?:\w+:)?(row|c)(?=[\s/>])([^<>]*)")
_WITHOUT_ADDRESS = re.compile(rb"<(?:\w+:)?(?:row|c)(?=[\s/>])(?![^<>]*?\sr=)")
_FORMULA_TAG = re.compile(rb"f(?<=[<:]f)[\s>/]")  # A pattern that begins with one letter is found sooner.
_NUMBER = re.compile(
    _CELL + rb'(?![^<>]*?\st="[^nd])' + _ADDRESS + rb'(?:(?=[^<>]*?\ss="(\d{1,9})"))?' + _OPENS
)
_ROW_NUMBER = re.compile(rb'<(?:\w+:)?row\s(?:[^<>]*?\s)?r="(\d{1,9})"')
_HIDDEN = rb'(?=[^<>]*?\s(?:hidden="(?:1|true)"|(?:ht|width)="0"))'
_HIDDEN_ROW = re.compile(rb"<(?:\w+:)?row(?=\s)" + _HIDDEN + rb'[^<>]*?\sr="(\d{1,9})"')
_HIDDEN_COLUMNS = re.compile(
    rb"<(?:\w+:)?col(?=\s)" + _HIDDEN + rb'(?=[^<>]*?\smin="(\d{1,5})")[^<>]*?\smax="(\d{1,5})"'
)


def scan_xlsx(
    archive: zipfile.ZipFile, part: str, keep: Callable[[CellBlock | None], None], progress: Progress
) -> SheetScan:
    """Scan the sheet. Each block's cells are also handed to `keep`, or None if its XML is unusual."""
    scanner = _Scanner(archive)
    scan = scanner.scan
    formats = Counter[tuple[bytes, str]]()
    for index, (xml, cells) in enumerate(_with_cells(_blocks(archive, part, progress))):
        keep(cells)
        scanner.count_filled(xml, cells)
        # Most blocks hold nothing of note, which their distinct cells and their rows' tags show sooner.
        contents = xml if cells is None else arrow.raw_bytes(cells.contents.dictionary).tobytes()
        scanner.find_shown_text(xml, contents)
        scanner.find_formulas(xml, contents)
        scanner.find_hidden(xml if cells is None else cells.before + cells.row_tags + cells.after)
        if scanner.formats and index < _SAMPLED_BLOCKS:
            numbers = _NUMBER.findall(xml)
            formats.update((column, scanner.formats.get(style, "")) for column, _, style in numbers)
    scan.formats = {column_position(column): code for (column, code), _ in reversed(formats.most_common())}
    is_stale = any(entry.get("fullCalcOnLoad") for entry in _elements(archive, _WORKBOOK, "{*}calcPr"))
    scan.zero_formulas = scanner.results[b"0"] if is_stale and len(scanner.results) == 1 else 0
    return scan


class _Scanner:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.scan = SheetScan()
        self.results = Counter[bytes]()
        """This counts the formulas by the start of their stored result."""
        self.formats = formats = _formats_by_style(archive)
        self._padding = {style: digits for style, code in formats.items() if (digits := padded_digits(code))}
        self._padded = re.compile(_CELL + rb'(?=[^<>]*?\ss="(%s)")' % b"|".join(self._padding) + _ADDRESS)
        self._date_styles = dates = b"|".join(style for style, code in formats.items() if shows_a_day(code))
        self._negative_date = re.compile(rb' s="(?:%s)"' % dates + _OPENS + _NEGATIVE)
        self._early = re.compile(_CELL + rb'(?=[^<>]*?\ss="(?:%s)")' % dates + _ADDRESS + _OPENS + _NEGATIVE)
        settings = _elements(archive, _WORKBOOK, "{*}workbookPr")
        self._from_1904 = any(entry.get("date1904") in ("1", "true") for entry in settings)

    def count_filled(self, xml: bytes, cells: CellBlock | None) -> None:
        if cells is not None:
            columns = np.flatnonzero(np.bincount(cells.columns)).tolist()
            starts_a_row = np.diff(cells.rows, prepend=-1) != 0
            self.scan.add_filled(len(cells.rows), cells.rows[starts_a_row].tolist(), columns)
        else:
            addresses = _FILLED.findall(xml)
            rows = [int(row) - 1 for row in {row for _, row in addresses}]
            columns = [column_position(column) for column in {column for column, _ in addresses}]
            self.scan.add_filled(len(addresses), rows, columns)

    def find_shown_text(self, xml: bytes, contents: bytes) -> None:
        """Find the errors, early dates and zero-padded numbers, which show other text than calamine gives."""
        for column, row, text in _ERROR.findall(xml) if b't="e"' in contents else ():
            self.scan.texts[column_position(column)][int(row) - 1] = text.decode()
        if self._date_styles and self._negative_date.search(contents):
            for column, row, days in self._early.findall(xml):
                date = early_date(float(days), from_1904=self._from_1904)
                self.scan.texts[column_position(column)][int(row) - 1] = date
        for style, column, row in self._padded.findall(xml) if self._padding else ():
            self.scan.digits[column_position(column)][int(row) - 1] = self._padding[style]

    def find_formulas(self, xml: bytes, contents: bytes) -> None:
        for column, row, attributes, result in _FORMULA.findall(xml) if _FORMULA_TAG.search(contents) else ():
            self.results[result[:2]] += 1
            if not result and b't="str"' not in attributes:  # A result that is text may well be empty.
                self.scan.uncalculated.append((column + row).decode())

    def find_hidden(self, tags: bytes) -> None:
        if b"hidden=" in tags or b'="0"' in tags:
            self.scan.hidden_rows |= {int(row) - 1 for row in _HIDDEN_ROW.findall(tags)}
            for first, last in _HIDDEN_COLUMNS.findall(tags):
                self.scan.hidden_columns.update(range(int(first) - 1, int(last)))


def _with_cells(blocks: Iterator[XmlBlock]) -> Iterator[tuple[bytes, CellBlock | None]]:
    def parsed() -> Iterator[list[tuple[XmlBlock, CellBlock | None]]]:
        while batch := list(islice(blocks, 4 * thread_count())):
            yield list(zip(batch, in_parallel(CellBlock.of, batch), strict=True))

    last_row = 0
    with closing(read_ahead(parsed())) as batches:
        for block, cells in chain.from_iterable(batches):
            xml = block.xml
            if cells is None and _WITHOUT_ADDRESS.search(xml):
                xml = _with_addresses(xml, last_row)
            last_row = _last_row_number(xml if cells is None else cells.row_tags, last_row)
            yield xml, cells


def _last_row_number(xml: bytes, default: int) -> int:
    # The last row nearly always has a number, which saves a search of the others.
    numbers = _ROW_NUMBER.findall(xml, max(xml.rfind(b"<row"), 0)) or _ROW_NUMBER.findall(xml)
    return int(numbers[-1]) if numbers else default


def _with_addresses(xml: bytes, row: int) -> bytes:
    """Give each row or cell with no address the next one. `row` is the number of the row just above."""
    column = -1

    def with_address(tag: re.Match[bytes]) -> bytes:
        nonlocal row, column
        stated = re.search(rb"""\sr=["']([A-Z]*)(\d{1,9})""", tag[2])
        if tag[1] == b"row":
            row = int(stated[2]) if stated else row + 1
            column = -1
            address = str(row)
        else:
            column = column_position(stated[1]) if stated else column + 1
            address = f"{column_letters(column)}{row}"
        opening = tag[0][: tag.end(1) - tag.start()]
        return tag[0] if stated else b'%s r="%s"%s' % (opening, address.encode(), tag[2])

    return _ROW_OR_CELL.sub(with_address, xml)


def _blocks(archive: zipfile.ZipFile, part: str, progress: Progress) -> Iterator[XmlBlock]:
    pending: list[bytes] = []
    count = 0
    with archive.open(part) as stream:
        while block := stream.read(BLOCK_BYTES if count < _SAMPLED_BLOCKS else 2 * BLOCK_BYTES):
            progress(stream.tell() / archive.getinfo(part).file_size)
            whole, end, rest = block.rpartition(b"row>")
            if end:
                yield XmlBlock(b"".join([*pending, whole, end]), is_first=not count, is_last=False)
                pending = []
                count += 1
            pending.append(rest)
    yield XmlBlock(b"".join(pending), is_first=not count, is_last=True)


def _elements(archive: zipfile.ZipFile, part: str, path: str) -> list[ElementTree.Element]:
    return ElementTree.fromstring(archive.read(part)).findall(path) if part in archive.namelist() else []


def find_sheet_part(archive: zipfile.ZipFile, sheet: str) -> str | None:
    links = _elements(archive, "xl/_rels/workbook.xml.rels", "{*}Relationship")
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    for entry in _elements(archive, _WORKBOOK, "{*}sheets/{*}sheet"):
        if entry.get("name") == sheet:
            link = next((value for key, value in entry.items() if key.endswith("}id")), None)
            part = "xl/" + targets.get(link, "").removeprefix("/").removeprefix("xl/")
            return part if part in archive.namelist() else None
    return None


def _formats_by_style(archive: zipfile.ZipFile) -> dict[bytes, str]:
    codes = {str(index): code for index, code in BUILT_IN.items()}
    for entry in _elements(archive, "xl/styles.xml", "{*}numFmts/{*}numFmt"):
        codes[entry.get("numFmtId", "")] = entry.get("formatCode", "")
    styles = _elements(archive, "xl/styles.xml", "{*}cellXfs/{*}xf")
    formats = (codes.get(style.get("numFmtId", "0")) for style in styles)
    return {b"%d" % index: code for index, code in enumerate(formats) if code}
