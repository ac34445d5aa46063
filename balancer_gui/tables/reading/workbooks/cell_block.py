"""Some rows of an xlsx sheet, taken apart into each cell's place and content, with no look at the content."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ....numerics import arrow
from ....numerics.arrays import Ints

CELL_START = '<c r="'

_Bytes: TypeAlias = NDArray[np.uint8]
_PADDING = bytes(8)
"""So that looking a few letters ahead never passes the end."""
_ATTRIBUTES = r'(?:\s+[\w:]+="[^"<>]*")*\s*'
_FORMULA, _VALUE, _TEXT = (rf"(?:<{tag}{_ATTRIBUTES}(?:/>|>[^<]*</{tag}>)\s*)?" for tag in "fvt")
_OF_A_CELL = r'(?:\s+(?:s|t|cm|vm|ph)="\w*")*\s*'
_CONTENT = rf'^"{_OF_A_CELL}(?:/>|>\s*{_FORMULA}{_VALUE}(?:<is>\s*{_TEXT}</is>\s*)?</c>)\s*$'
_FILLED = r'^"(?:[^<>]*[^/<>])?>(?:[^<]|<[^/])'
_ROW_TAG = rf"^(?:<row{_ATTRIBUTES}/?>|</row>)\s*$"


class XmlBlock(NamedTuple):
    """Whole rows of a sheet."""

    xml: bytes
    is_first: bool
    is_last: bool


@dataclass(frozen=True, eq=False)
class CellBlock:
    """It has only the cells that hold something. Rows and columns count from 0."""

    rows: Ints
    columns: Ints
    contents: pa.DictionaryArray
    """The XML that follows each one's place, such as `" t="s"><v>3</v></c>`."""
    before: bytes
    after: bytes
    """The XML above the sheet's first row and below its last, if the block has those."""
    row_tags: bytes

    @classmethod
    def of(cls, block: XmlBlock) -> "CellBlock | None":
        """None unless it is spelled as Excel and most programs spell it."""
        xml, is_first, is_last = block
        start = xml.find(b"<sheetData>") + len(b"<sheetData>") if is_first else 0
        end = xml.find(b"</sheetData>") if is_last else len(xml)
        if (is_first and start < len(b"<sheetData>")) or end < start:
            return None
        letters = np.frombuffer(xml[start:end].strip() + _PADDING, np.uint8)
        cells = _positions(CELL_START.encode(), letters)
        tags = np.concatenate([_positions(b"<row", letters), _positions(b"</row", letters)])
        columns, row_starts = _number(letters, cells + len(CELL_START), "A", "Z", worth=1, longest=3)
        rows, content_starts = _number(letters, row_starts, "0", "9", worth=0, longest=7)
        cuts = np.sort(np.concatenate([cells, content_starts, tags, [len(letters) - len(_PADDING)]]))
        if cuts[0] or (len(cells) and min(rows.min(), columns.min()) < 1):
            return None
        pieces = pa.Array.from_buffers(
            pa.large_binary(), len(cuts) - 1, [None, *map(pa.py_buffer, (cuts, letters))]
        )
        row_tags = pieces.take(np.searchsorted(cuts, np.sort(tags)))
        coded = pieces.take(np.searchsorted(cuts, cells) + 1).dictionary_encode()
        if not (arrow.matches(row_tags, _ROW_TAG).all() and arrow.matches(coded.dictionary, _CONTENT).all()):
            return None
        filled = arrow.matches(coded.dictionary, _FILLED)[np.asarray(coded.indices)]
        return cls(
            rows[filled] - 1,
            columns[filled] - 1,
            coded if filled.all() else coded.filter(filled),
            xml[:start],
            xml[end:],
            arrow.raw_bytes(row_tags).tobytes(),
        )


def _positions(text: bytes, letters: _Bytes) -> Ints:
    last = len(text) - 1
    found = np.flatnonzero((letters[:-last] == text[0]) & (letters[last:] == text[last]))
    for offset in range(1, last):
        found = found[letters[found + offset] == text[offset]]
    return found


def _number(letters: _Bytes, at: Ints, first: str, last: str, worth: int, longest: int) -> tuple[Ints, Ints]:
    """The number that starts at each position, and where it ends. `worth` is that of the `first` digit."""
    number, base = np.zeros(len(at), np.int32), ord(last) - ord(first) + 1
    for _ in range(longest):
        digit = letters[at] - np.uint8(ord(first))
        if not (goes_on := digit < base).any():
            break
        number = np.where(goes_on, number * base + digit + worth, number)
        at = at + goes_on
    return number, at
