"""Reads large xlsx sheets faster, by parsing plain numbers straight from the XML.

The calamine library reads each other distinct cell once, and decides what it means, such as a date or a
shared string. Tests check that the result equals calamine's reading of the whole sheet.
"""

import io
import re
import string
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from python_calamine import CalamineSheet, CalamineWorkbook

from ....numerics import arrow
from ....numerics.arrays import Floats, Ints, partition_positions
from ....numerics.progress import Progress
from ... import limits
from ...cell_references import column_letters

_RowAndColumn: TypeAlias = tuple[int, int]
_CELL_START = '<c r="'
_Bytes: TypeAlias = NDArray[np.uint8]
_PADDING = bytes(8)
"""With this, looking a few bytes ahead never passes the end."""
_ATTRIBUTES = r'(?:\s+[\w:]+="[^"<>]*")*\s*'
_FORMULA, _VALUE, _TEXT = (rf"(?:<{tag}{_ATTRIBUTES}(?:/>|>[^<]*</{tag}>)\s*)?" for tag in "fvt")
_CELL_ATTRIBUTES = r'(?:\s+(?:s|t|cm|vm|ph)="\w*")*\s*'
_CONTENT = rf'^"{_CELL_ATTRIBUTES}(?:/>|>\s*{_FORMULA}{_VALUE}(?:<is>\s*{_TEXT}</is>\s*)?</c>)\s*$'
_FILLED = r'^"(?:[^<>]*[^/<>])?>(?:[^<]|<[^/])'
_ROW_TAG = rf"^(?:<row{_ATTRIBUTES}/?>|</row>)\s*$"
MIN_SHEET_BYTES = 2**20
"""Calamine reads a sheet with less XML than this just as fast."""
MAX_CALAMINE_SHARE = 1 / 3
"""If calamine must see more of the cells, as where most are formulas, the fast path only costs memory."""
TRIAL_CELLS = 60_000
"""The share is taken of at least this many cells, since a wide header alone is no reason to give up."""
_STYLES = 300
"""A number in a later style is left to calamine."""
_SCRATCH_WIDTH = 500
_EMPTY_SHEET = (b"<worksheet><sheetData>", b"</sheetData></worksheet>")
_XML = pa.large_binary()


@dataclass(frozen=True, eq=False)
class SheetCells:
    """A sheet's values, from the first row and column that hold something to the last. Both count from 0."""

    start: _RowAndColumn
    values: NDArray[Any]
    """These are as calamine gives them, with "" for an empty cell."""
    codes: Ints
    """This has each cell's position in `values`, by column and then by row."""
    merged: Sequence[tuple[_RowAndColumn, _RowAndColumn]]


class XmlBlock(NamedTuple):
    """Whole rows of a sheet."""

    xml: bytes
    is_first: bool
    is_last: bool


@dataclass(frozen=True, eq=False)
class CellBlock:
    """The cells of an `XmlBlock` that hold something, each as its address and its unparsed content."""

    rows: Ints
    columns: Ints
    contents: pa.DictionaryArray
    """This is the XML that follows each cell's address, such as `" t="s"><v>3</v></c>`."""
    before: bytes
    after: bytes
    """These are the XML above the sheet's first row and below its last, if the block has those."""
    row_tags: bytes

    @classmethod
    def of(cls, block: XmlBlock) -> "CellBlock | None":
        """Return None unless the XML is written as Excel and most programs write it."""
        xml, is_first, is_last = block
        start = xml.find(b"<sheetData>") + len(b"<sheetData>") if is_first else 0
        end = xml.find(b"</sheetData>") if is_last else len(xml)
        if (is_first and start < len(b"<sheetData>")) or end < start:
            return None
        data = np.frombuffer(xml[start:end].strip() + _PADDING, np.uint8)
        cells = _find_all(_CELL_START.encode(), data)
        tags = _find_row_tags(data)
        addresses = cells + len(_CELL_START)
        columns, row_starts = _parse_integers(data, addresses, string.ascii_uppercase, lowest=1, longest=3)
        rows, content_starts = _parse_integers(data, row_starts, string.digits, lowest=0, longest=7)
        cuts = np.sort(np.concatenate([cells, content_starts, tags, [len(data) - len(_PADDING)]]))
        if cuts[0] or (len(cells) and min(rows.min(), columns.min()) < 1):
            return None
        pieces = pa.Array.from_buffers(_XML, len(cuts) - 1, [None, pa.py_buffer(cuts), pa.py_buffer(data)])
        row_tags = pieces.take(np.searchsorted(cuts, tags))
        coded = pieces.take(np.searchsorted(cuts, cells) + 1).dictionary_encode()
        if not (arrow.matches(row_tags, _ROW_TAG).all() and arrow.matches(coded.dictionary, _CONTENT).all()):
            return None
        filled = arrow.matches(coded.dictionary, _FILLED)[np.asarray(coded.indices)]
        contents = coded if filled.all() else coded.filter(filled)
        tags_xml = arrow.raw_bytes(row_tags).tobytes()
        return cls(rows[filled] - 1, columns[filled] - 1, contents, xml[:start], xml[end:], tags_xml)


def _find_all(text: bytes, data: _Bytes) -> Ints:
    last = len(text) - 1
    found = np.flatnonzero((data[:-last] == text[0]) & (data[last:] == text[last]))
    for offset in range(1, last):
        found = found[data[found + offset] == text[offset]]
    return found


def _find_row_tags(data: _Bytes) -> Ints:
    """Return where each `<row` and `</row` starts. Looking back from the first byte finds the padding."""
    names = _find_all(b"row", data)
    starts = names - 1 - (data[names - 1] == ord("/"))
    return np.asarray(starts[data[starts] == ord("<")])


def _parse_integers(data: _Bytes, at: Ints, digits: str, lowest: int, longest: int) -> tuple[Ints, Ints]:
    """Return the number that starts at each position, and its end. The first digit is worth `lowest`."""
    number = np.zeros(len(at), np.int32)
    for _ in range(longest):
        digit = data[at] - np.uint8(ord(digits[0]))
        if not (goes_on := digit < len(digits)).any():
            break
        number = np.where(goes_on, number * len(digits) + digit + lowest, number)
        at = at + goes_on
    return number, at


@dataclass(frozen=True, eq=False)
class _ParsedBlock:
    """A block's cells. Their codes count through the numbers, and then through the others."""

    rows: Ints
    columns: Ints
    codes: Ints
    numbers: Floats
    others: pa.Array


class FastSheetReader:
    """Collects a sheet's cells block by block, and gives up if calamine alone would do as well."""

    def __init__(self, archive: zipfile.ZipFile, name: str, part: str) -> None:
        self._archive = archive
        self._name = name
        self._part = part
        self._blocks: list[_ParsedBlock] = []
        self._before = self._after = b""
        self._cells = self._calamine_cells = 0
        self._has_given_up = archive.getinfo(part).file_size < MIN_SHEET_BYTES

    def add(self, block: CellBlock | None) -> None:
        is_too_varied = self._calamine_cells > MAX_CALAMINE_SHARE * max(self._cells, TRIAL_CELLS)
        if block is None or self._has_given_up or is_too_varied:
            self._has_given_up = True
            self._blocks = []
            return
        is_number = arrow.matches(contents := block.contents.dictionary, self._number_pattern)
        ends = pc.list_element(pc.split_pattern(contents.filter(is_number), ">", max_splits=2), 2)
        numbers = arrow.floats(pc.ascii_rtrim(ends.cast(arrow.TEXT), "</vc>"))
        codes = partition_positions(is_number).astype(np.int32)[np.asarray(block.contents.indices)]
        others = contents.filter(~is_number)
        self._blocks.append(_ParsedBlock(block.rows, block.columns, codes, numbers, others))
        self._before = self._before or block.before
        self._after = block.after
        self._cells += len(codes)
        self._calamine_cells += len(contents) - len(numbers)

    def sheet(self, progress: Progress) -> SheetCells | None:
        """Return the cells of all the blocks, or None if the whole sheet must be left to calamine."""
        blocks = [block for block in self._blocks if len(block.rows)]
        self._blocks = []
        if not blocks:
            return None
        rows = np.concatenate([block.rows for block in blocks])
        columns = np.concatenate([block.columns for block in blocks])
        top = int(rows[0])
        left = int(columns.min())
        width = int(np.ptp(columns)) + 1
        if width > limits.COLUMNS or (np.diff(rows.astype(np.int64) << 16 | columns) <= 0).any():
            return None
        progress(0.2)
        others = pa.concat_arrays([block.others for block in blocks]).dictionary_encode()
        sheet = self._scratch_sheet(others.dictionary, self._before, self._after, "workbook|styles|strings")
        progress(0.8)
        other_values = np.array(["", *_values(sheet)[: len(others.dictionary)]], object)
        values = np.concatenate([other_values, *(block.numbers for block in blocks)])
        grid = np.zeros((width, rows[-1] - top + 1), np.int32)
        first_number = len(other_values)
        ends = np.cumsum([len(block.others) for block in blocks])
        for block, other_codes in zip(blocks, np.split(np.asarray(others.indices) + 1, ends), strict=False):
            codes = np.concatenate([first_number + np.arange(len(block.numbers)), other_codes])
            grid[block.columns - left, block.rows - top] = codes[block.codes]
            first_number += len(block.numbers)
        # Whether an edge with nothing to show belongs to the sheet is for calamine to say.
        if any((values[edge] == "").all() for edge in (grid[0], grid[-1], grid[:, 0], grid[:, -1])):
            return None
        return SheetCells((top, left), values, grid, sheet.merged_cell_ranges or ())

    @cached_property
    def _number_pattern(self) -> str:
        """Return the pattern of a number with no style, or with one that calamine does not see as a date."""
        probes = pa.array([b'" s="%d"><v>1.5</v></c>' % style for style in range(_STYLES)], _XML)
        sheet = self._scratch_sheet(probes, *_EMPTY_SHEET, "workbook|styles")
        styles = "|".join(f' s="{style}"' for style, value in enumerate(_values(sheet)) if value == 1.5)
        return rf'^"(?:{styles})?(?: t="n")?><v>-?\d{{1,20}}(?:\.\d+)?(?:[eE][+-]?\d\d?)?</v></c>$'

    def _scratch_sheet(self, contents: pa.Array, before: bytes, after: bytes, needed: str) -> CalamineSheet:
        """Have calamine read these cells, row after row, from a workbook with only the `needed` parts."""
        rows, columns = np.divmod(np.arange(len(contents)), _SCRATCH_WIDTH)
        letters = [column_letters(column) for column in range(_SCRATCH_WIDTH)]
        starts = pa.array([_CELL_START + column for column in letters], _XML).take(columns)
        numbers = pa.array(rows + 1).cast(arrow.TEXT).cast(_XML)
        cells = arrow.raw_bytes(pc.binary_join_element_wise(starts, numbers, contents, pa.scalar(b"", _XML)))
        # A cell in the far corner keeps calamine from leaving out empty ones.
        corner = f'{_CELL_START}{letters[-1]}{len(contents) // _SCRATCH_WIDTH + 2}"><v>0</v></c>'.encode()
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as copy:
            copy.writestr(self._part, b"".join([before, b"<row>", cells.data, corner, b"</row>", after]))
            for part in set(self._archive.namelist()) - {self._part}:
                if re.search(rf"(?i)(?:{needed})[^/]*$|^_rels/|^\[", part):
                    copy.writestr(part, self._archive.read(part))
        packed.seek(0)
        return CalamineWorkbook.from_filelike(packed).get_sheet_by_name(self._name, load_merged_cells=True)


def _values(sheet: CalamineSheet) -> list[Any]:
    return list(chain.from_iterable(sheet.to_python(skip_empty_area=False)))
