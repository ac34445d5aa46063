"""Splits delimited text into a grid of cells, once its separator and quoting are known.

Arrow splits the rows of the usual width in parallel, and Python's csv module splits the few uneven rows.
"""

import codecs
import csv
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa
from pyarrow.csv import ConvertOptions, InvalidRow, ParseOptions, ReadOptions, read_csv

from ....messages import Message, Refusal
from ....numerics import arrow
from ....numerics.arrays import ArrayT, partition_positions
from ....numerics.parallel import in_parallel, thread_count
from ....numerics.progress import Progress
from ... import limits
from ...sheet import Cells
from ..layout.grid import Grid, QuoteRepairs
from .quoting import Quoting, StrayQuotes

PIECE_BYTES = 2**19
LONGEST_ROW = 2**24

_LINE_END = re.compile(rb"\n|\r(?=[^\n])")
convert_options = partial(ConvertOptions, null_values=[""], strings_can_be_null=True, check_utf8=False)
"""Only an empty cell is null, and the text is already known to be UTF-8."""


def piece_bytes(width: int) -> int:
    """Return the size of a piece. Each piece costs one call per column, so a wide table has larger ones."""
    return PIECE_BYTES * (14 if width > 1000 else min(max(2, width // 8), 7))


def line_pieces(blocks: Iterable[bytes], width: int) -> Iterator[bytes]:
    """Yield pieces that end with a line end, which may lie inside a quoted cell."""
    size = piece_bytes(width)
    pending = bytearray()
    for block in blocks:
        pending += block
        while line_end := _LINE_END.search(pending, size):
            yield bytes(memoryview(pending)[: line_end.end()])
            del pending[: line_end.end()]
        if len(pending) > size + LONGEST_ROW:
            raise Refusal.of(
                "line_too_long",
                "A line in the file is longer than 16 MB. Check that the file contains a table.",
            )
    if pending:
        yield bytes(pending if pending.endswith((b"\n", b"\r")) else pending + b"\n")


def with_paired_quotes(pieces: Iterable[bytes], quoting: Quoting) -> Iterator[bytes]:
    """Join pieces until their quotation marks pair up, so that a pattern sees each quoted cell whole."""
    pending = b""
    quote = (quoting.quote or "").encode()
    for piece in pieces:
        pending += piece
        escaped = pending.count(quoting.escape.encode() + quote) if quoting.escape else 0
        if not quote or (pending.count(quote) - escaped) % 2 == 0 or len(pending) > LONGEST_ROW:
            yield pending
            pending = b""
    if pending:
        yield pending


class _TextBuilder:
    """Appends pieces to a text column as they come. Joining them at the end doubles the memory and time."""

    def __init__(self) -> None:
        self._ends = np.zeros(1, np.int64)
        self._bytes = np.empty(0, np.uint8)
        self._count = 0
        self._first: pa.Array | None = None
        """The first piece is copied only when a second comes."""

    def add(self, piece: pa.Array, share_done: float) -> None:
        """Append a `TEXT` array whose empty cells are null. `share_done` predicts the final size."""
        if self._first is None and not self._count:
            self._first = piece
            return
        if self._first is not None:
            self._append(self._first, share_done)
        self._first = None
        self._append(piece, share_done)

    def _append(self, piece: pa.Array, share_done: float) -> None:
        data = arrow.raw_bytes(piece)
        start = int(self._ends[self._count])
        end = start + len(data)
        count = self._count + len(piece)
        if count >= len(self._ends):
            self._ends = _enlarged(self._ends[: self._count + 1], count + 1, share_done)
        if end > len(self._bytes):
            self._bytes = _enlarged(self._bytes[:start], end, share_done)
        np.add(arrow.cell_ends(piece)[1:], start, out=self._ends[self._count + 1 : count + 1])
        self._bytes[start:end] = data
        self._count = count

    def build(self) -> pa.Array:
        if self._first is not None:
            return self._first
        ends = self._ends[: self._count + 1]
        is_filled = ends[1:] > ends[:-1]
        filled = None if is_filled.all() else pa.array(is_filled).buffers()[1]
        buffers = [filled, pa.py_buffer(ends), pa.py_buffer(self._bytes)]
        return pa.Array.from_buffers(arrow.TEXT, self._count, buffers)


def _enlarged(array: ArrayT, needed: int, share_done: float) -> ArrayT:
    """Return a copy with generous room, since room that is never written to costs no memory."""
    room = np.empty_like(array, shape=int(needed * min(1.3 / share_done, 1000)))
    room[: len(array)] = array
    return room


@dataclass(frozen=True)
class _Piece:
    usual: pa.Table
    uneven: dict[int, str]
    """This has the text of each row of another width, by its position."""
    open_row: bytes
    """This is the start of a last row whose quoted cell continues in the next piece."""
    size: int
    repairs: QuoteRepairs

    def __len__(self) -> int:
        return len(self.usual) + len(self.uneven)


class _GridBuilder:
    """Collects the rows of the usual width by column, and the text of each uneven row by its position."""

    def __init__(self, width: int, expected_bytes: float) -> None:
        self._columns = [_TextBuilder() for _ in range(width)]
        self._uneven: dict[int, str] = {}
        self._expected_bytes = expected_bytes
        self._repairs = QuoteRepairs()
        self.count = self.size = 0

    @property
    def share_done(self) -> float:
        return min(self.size / self._expected_bytes, 1)

    def add(self, piece: _Piece) -> None:
        self._uneven |= {self.count + index: line for index, line in piece.uneven.items()}
        self.count += len(piece)
        self.size += piece.size
        self._repairs += piece.repairs
        share_done = self.share_done
        if len(piece.usual):
            for column, cells in zip(self._columns, piece.usual.columns, strict=True):
                for chunk in cells.chunks:
                    column.add(chunk, share_done)

    def grid(self, cells_of: Callable[[str], list[str]], first_row: int, progress: Progress) -> Grid:
        widths = np.full(self.count, len(self._columns), np.int32)
        uneven = {}
        for index, line in self._uneven.items():
            cells = uneven[index] = cells_of(line)
            widths[index] = len(cells)
            while cells and not cells[-1]:
                cells.pop()
            self._check_spread(len(cells), index + first_row)
        usual = list(in_parallel(_TextBuilder.build, self._columns, worthwhile=self.count > 20_000))
        columns = list(map(Cells, _with_uneven_rows(usual, uneven)))
        return replace(Grid.of(columns, first_row, widths, progress), repairs=self._repairs)

    def _check_spread(self, cells: int, row: int) -> None:
        """Refuse a far longer row, since every other row would be padded to its width."""
        usual = len(self._columns)
        if cells > 3 * usual and (cells - usual) * self.count > limits.EMPTY_CELLS:
            raise Refusal.of(
                "wrong_row_width",
                "Row {row:d} has {count} cells, but most rows have {expected:d}. "
                "Correct or remove that row, or choose another separator.",
                flag="--separator",
                row=row,
                count=cells,
                expected=usual,
            )


@dataclass(frozen=True)
class Splitter:
    separator: str
    quoting: Quoting
    width: int

    def grids(
        self, pieces: Iterator[bytes], first_row: int, size: float, part_bytes: float, progress: Progress
    ) -> Iterator[Grid]:
        """Yield a grid for every `part_bytes`, and at least one. Each should take about `size` bytes."""
        rows = _GridBuilder(self.width, size)
        for piece in self._split_pieces(pieces, first_row):
            if rows.size >= part_bytes and rows.count:
                yield rows.grid(self._cells_of, first_row, progress.part(1, 1))
                first_row += rows.count
                rows = _GridBuilder(self.width, size)
            rows.add(piece)
            progress(0.95 * rows.share_done)
        yield rows.grid(self._cells_of, first_row, progress.part(0.95, 1))

    def _split_pieces(self, pieces: Iterator[bytes], row: int) -> Iterator[_Piece]:
        """Split the pieces in parallel. One that turns out to begin inside a quoted cell is split again."""
        open_row = b""
        quote = self.quoting.quote or ""
        while batch := list(islice(pieces, 8 * thread_count())):
            for data, piece in zip(batch, in_parallel(self._split, batch), strict=True):
                if open_row:
                    piece = self._split(open_row + data)
                row += len(piece)
                if len(open_row := piece.open_row) > LONGEST_ROW:
                    raise _unclosed_quote(quote, row)
                yield piece
        if not open_row:
            return
        yield (piece := self._split(open_row, ends_file=True))
        if piece.open_row:
            if self._cells_of(piece.open_row.decode())[-1].strip(f"{quote}\r\n"):
                raise _unclosed_quote(quote, row + len(piece))
            # The quote opened nothing but the last line end.
            yield self._split(piece.open_row + f"{quote}\n".encode())

    def _split(self, piece: bytes, ends_file: bool = False) -> _Piece:
        uneven: dict[int, str] = {}

        def set_aside(row: InvalidRow) -> str:
            uneven[row.number - 1] = row.text
            return "skip"

        data = self.quoting.protect_lone_escapes(piece, self.separator)
        data, strays = StrayQuotes(self.quoting, self.separator, self.width, ends_file).repair(data)
        # The probe makes the last row too wide, so that Arrow hands over its text. If a quoted cell is still
        # open, the probe closes it, and its row is that last one. Otherwise the probe stands alone.
        probe = f"x{self.quoting.quote or ''}{self.separator * self.width}"
        # Arrow drops one byte order mark. Given its own, it drops none of the file's, wherever the cuts fall.
        probed = b"".join([codecs.BOM_UTF8, data, probe.encode(), b"\n"])
        names = [str(position) for position in range(self.width)]
        usual = read_csv(
            pa.BufferReader(probed),
            ReadOptions(column_names=names, block_size=len(probed), use_threads=False),
            ParseOptions(
                delimiter=self.separator,
                quote_char=self.quoting.quote or False,
                escape_char=self.quoting.escape or False,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            convert_options(column_types=dict.fromkeys(names, arrow.TEXT)),
        )
        _, last_row = uneven.popitem()
        repairs = QuoteRepairs(stray_quotes=len(strays), first_stray=b"".join(strays[:1]).decode())
        return _Piece(usual, uneven, last_row.removesuffix(probe).encode(), len(piece), repairs)

    def _cells_of(self, line: str) -> list[str]:
        csv.field_size_limit(2**31 - 1)
        reader = csv.reader(
            [line], delimiter=self.separator, quotechar=self.quoting.quote, escapechar=self.quoting.escape
        )
        return next(reader, [])


def _with_uneven_rows(columns: list[pa.Array], uneven: dict[int, list[str]]) -> list[pa.Array]:
    if not uneven:
        return columns
    usual = len(columns[0])
    width = max(len(columns), *map(len, uneven.values()))
    limits.check_width(width)
    is_uneven = np.zeros(usual + len(uneven), bool)
    is_uneven[list(uneven)] = True
    order = partition_positions(~is_uneven)
    merged = []
    for position in range(width):
        rest = [(row[position] or None) if position < len(row) else None for row in uneven.values()]
        column = columns[position] if position < len(columns) else pa.nulls(usual, arrow.TEXT)
        merged.append(pa.concat_arrays([column, pa.array(rest, arrow.TEXT)]).take(order))
    return merged


def _unclosed_quote(quote: str, row: int) -> Refusal:
    template = Message(
        "A quotation mark ({quote}) in row {row:d} is never closed. "
        "Close or remove it, or set the quote mark to none in the import settings."
    )
    return Refusal.of("unclosed_quote", template, flag="--quote none", quote=quote, row=row)
