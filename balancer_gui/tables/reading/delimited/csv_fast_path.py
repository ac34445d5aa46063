"""Reads large, clean CSV files faster, by parsing columns of decimals straight into numbers.

Keeping every cell as text takes a third more time and memory. The ordinary reader decides what each column is
from the file's first and last lines, and takes over at the first sign of anything that it would make a note
about; tests check that both give the same values and notes.
"""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow.csv import ParseOptions, ReadOptions, read_csv

from ....messages import Refusal
from ....numerics import arrow
from ....numerics.arrays import Flags, is_short_and_wide
from ....numerics.parallel import in_parallel, slices
from ....numerics.progress import Progress
from ...columns.likely_kind import has_fractions
from ...columns.numbers import Numbers, parse_numbers
from ...columns.plain_numbers import plain_numbers
from ...columns.spellings import CLEAR_AMOUNT, may_spell_a_number_twice
from ...settings import DecimalMark
from ...sheet import Cells, Sheet
from ..layout.footer import labelled_as_total, may_end_in_a_total
from ..layout.grid import trim_cells
from .quoting import Quoting
from .splitting import LONGEST_ROW, convert_options, piece_bytes

END_BYTES = 2**18
_FIRST_CELLS = 30
_CACHED_BYTES = 2**18
"""Several passes over this many bytes find them in the processor's cache."""

_EMPTY_CELL = re.compile(rb",,|;;|\t\t")
_FRACTION = r"^-?\d*[.,]?\d+(?:[eE][+-]?\d+)?$"
_LEADING_ZERO_OR_PLUS = r"^(?:0[0-9]|\+)"


def read_numbers_directly(data: bytes, read: Callable[[bytes], Sheet], progress: Progress) -> Sheet | None:
    """Return the sheet, or None if the file must be left to `read`, which is the ordinary reader."""
    if (ends := _read_clean_ends(data, read)) is None:
        return None
    names = list(ends.columns)
    is_wide = is_short_and_wide(len(ends), len(names))
    plain = plain_numbers(ends.columns, progress.part(0, 0)) if is_wide else {}
    marks = {name: _decimal_mark(cells, plain.get(name)) for name, cells in ends.columns.items()}
    marks |= dict.fromkeys(_columns_needing_text(ends, marks, data, progress.part(0, 0)))
    if len(used_marks := {mark for mark in marks.values() if mark}) != 1:
        return None
    (mark,) = used_marks
    types = {name: pa.float64() if marks[name] else arrow.TEXT for name in names}
    if (table := _parse(data, str(ends.source.separator), mark, types, progress.part(0, 0.85))) is None:
        return None
    as_saved = cache(partial(read, data))
    table = table.combine_chunks() if is_short_and_wide(len(table), len(names)) else table
    parsed = dict(zip(names, table.columns, strict=True))

    def clean_cells(name: str) -> Cells | None:
        values = parsed[name].chunk(0) if parsed[name].num_chunks == 1 else parsed[name].combine_chunks()
        if not marks[name]:
            return Cells(values) if _is_plain_text(values) else None
        is_finite = np.count_nonzero(np.isfinite(arrow.floats(values))) == len(values) - values.null_count
        return Cells(values, decimal=mark, as_saved=lambda: as_saved().columns[name]) if is_finite else None

    results = in_parallel(clean_cells, names, progress.part(0.85, 1), worthwhile=len(table) > 20_000)
    columns = {name: cells for name, cells in zip(names, results, strict=True) if cells is not None}
    if len(columns) < len(names) or _has_an_empty_row(table):
        return None
    return replace(ends, columns=columns, file_rows=np.arange(2, len(table) + 2))


def _read_clean_ends(data: bytes, read: Callable[[bytes], Sheet]) -> Sheet | None:
    """Read the file's first and last lines as a table. Return None if the file is small or looks untidy."""
    head = data[: data.find(b"\n", END_BYTES) + 1]
    tail = data[data.rfind(b"\n", 0, -END_BYTES) + 1 :]
    if len(data) < 8 * END_BYTES or not head or 2 * len(head + tail) > len(data):
        return None
    if _EMPTY_CELL.search(tail.splitlines()[-1] if tail else b""):  # The last row may be a total.
        return None
    try:
        ends = read(head + tail)
    except Refusal:
        return None
    if ends.notes or ends.source.header_row != 1 or ends.source.separator in (None, " "):
        return None
    if may_end_in_a_total([cells.values for cells in ends.columns.values()]):
        return None
    if len(ends) + 1 != len((head + tail).splitlines()):  # There are empty rows, or cells of several lines.
        return None
    # The ordinary reader drops spaces before quotes, and may take a backslash before one for an escape.
    # The backslash is searched for alone first, since one byte is found far sooner.
    return None if b' "' in head + tail or (b"\\" in data and b'\\"' in data) else ends


def _decimal_mark(cells: Cells, numbers: Numbers | None) -> DecimalMark | None:
    """Return the decimal mark of a column of plain fractions, or None for any other column."""
    if numbers is None and arrow.matches(arrow.sample(cells.values, 200), _FRACTION).all():
        numbers = parse_numbers(cells.values, None)
    if numbers is None or numbers.code or numbers.unit or len(numbers.words) or len(numbers.unparsed):
        return None
    return numbers.decimal if has_fractions(numbers.values) else None


def _columns_needing_text(
    ends: Sheet, marks: dict[str, DecimalMark | None], data: bytes, progress: Progress
) -> list[str]:
    """Return the columns of fractions that may hold both 1.1 and 1.10, which only their text can tell."""
    if not (names := [name for name, mark in marks.items() if mark]):
        return []
    firsts = pa.concat_arrays([ends.columns[name].values.slice(0, _FIRST_CELLS) for name in names])
    are_amounts = np.asarray(arrow.matches(firsts, CLEAR_AMOUNT).reshape(len(names), -1).any(axis=1))
    characters = np.frombuffer(data, np.uint8)

    def pieces() -> Iterator[tuple[NDArray[np.uint8], Flags]]:
        """Yield pieces that overlap, so that the end of every cell is whole in one of them."""
        for part in slices(len(characters), END_BYTES):
            progress(0)
            piece = characters[max(part.start - 8, 0) : part.stop]
            is_break = (piece == ord(str(ends.source.separator))) | (piece <= ord('"'))
            yield piece, np.append(is_break[1:], part.stop == len(characters)) | is_break

    if are_amounts.all() or not may_spell_a_number_twice(pieces):
        return []
    return [name for name, is_amount in zip(names, are_amounts, strict=True) if not is_amount]


def _parse(
    data: bytes, separator: str, mark: DecimalMark, types: dict[str, pa.DataType], progress: Progress
) -> pa.Table | None:
    options = (
        ReadOptions(column_names=list(types), block_size=LONGEST_ROW, use_threads=False),
        ParseOptions(delimiter=separator, ignore_empty_lines=False),
        convert_options(column_types=types, decimal_point=mark),
    )
    text_names = [name for name in types if types[name] == arrow.TEXT]

    def parse(piece: pa.Buffer) -> pa.Table:
        table = read_csv(pa.BufferReader(piece), *options)
        texts = [table[name] for name in text_names]
        lines = piece.to_pybytes()
        if separator == "\t" and b'"' in lines and lines.count(b"\t") > len(table) * (len(types) - 1):
            raise pa.ArrowInvalid("A quoted cell holds a tab, which parsing would drop from a number.")
        is_well_formed = Quoting().is_well_formed(lines + b"\n", separator)
        if not is_well_formed or _parsing_drops_characters(lines, texts, separator):
            raise pa.ArrowInvalid("A column of fractions holds more than its numbers.")
        return table

    try:
        pieces = _body_pieces(data, piece_bytes(len(types) // 4))
        return pa.concat_tables(in_parallel(parse, pieces, progress)) if pieces else None
    except pa.ArrowInvalid:
        return None


def _body_pieces(data: bytes, size: int) -> list[pa.Buffer]:
    """Cut the lines below the header into views of about `size` bytes, or none if line ends are too few."""
    cuts = [data.index(b"\n") + 1]
    while 0 < (cut := data.find(b"\n", cuts[-1] + size) + 1) < len(data):
        cuts.append(cut)
    if len(data) - cuts[-1] > 2 * size:
        return []
    whole = pa.py_buffer(data)
    return [whole[first:end] for first, end in pairwise([*cuts, len(data)])]


def _parsing_drops_characters(piece: bytes, texts: list[pa.ChunkedArray], separator: str) -> bool:
    """Return whether a space, a leading zero or a plus lies outside `texts`, where parsing would lose it."""

    def total(counts: Iterable[pa.ChunkedArray]) -> int:
        return sum(pc.sum(column, min_count=0).as_py() for column in counts)

    for space in {" ", "\t"} - {separator}:
        in_texts = (pc.count_substring(cells, space) for cells in texts)
        if space.encode() in piece and piece.count(space.encode()) > total(in_texts):
            return True
    count = _count_leading_zeros_and_pluses(piece, separator)
    if count and count > total(pc.match_substring_regex(cells, _LEADING_ZERO_OR_PLUS) for cells in texts):
        return True
    return piece.startswith(codecs.BOM_UTF8)


def _count_leading_zeros_and_pluses(piece: bytes, separator: str) -> int:
    """Return an upper bound for the number of cells that match `_LEADING_ZERO_OR_PLUS`."""
    count = 0
    for part in slices(len(piece), _CACHED_BYTES):
        data = piece[part.start - 1 : part.stop + 1] if part.start else b"\n" + piece[: part.stop + 1]
        characters = np.frombuffer(data, np.uint8)
        before = characters[:-2]
        first = characters[1:-1]
        found = characters[2:] - ord("0") < 10  # The cell's second character is a digit.
        found &= first == ord("0")
        if b"+" in data:
            found |= first == ord("+")
        starts = before == ord(separator)
        starts |= before <= ord("\r")
        if b'"' in data:
            starts |= before == ord('"')
        found &= starts
        count += int(np.count_nonzero(found))
    return count


def _is_plain_text(values: pa.Array) -> bool:
    characters = arrow.raw_bytes(values)
    trimmed = trim_cells(Cells(values))[0].values
    if characters.min(initial=255) <= ord("\r") or (trimmed is not values and not trimmed.equals(values)):
        return False
    return characters.max(initial=0) <= ord("9") or not labelled_as_total(pc.unique(values)).any()


def _has_an_empty_row(table: pa.Table) -> bool:
    if not all(column.null_count for column in table.itercolumns()):
        return False
    return bool(np.logical_and.reduce([arrow.flags(column.is_null()) for column in table.columns]).any())
