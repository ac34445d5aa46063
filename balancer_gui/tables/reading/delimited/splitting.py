"""Splitting separated text into cells.

Arrow takes the rows of the usual width, and the few others go apart.
"""

import codecs
import csv
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ....messages import Refusal
from ....numerics import arrow
from ....numerics.arrays import ArrayT
from ....numerics.parallel import in_parallel, thread_count
from ....numerics.progress import Progress
from ... import limits
from ...sheet import Cells
from ..layout.grid import Grid, Mended
from .pieces import LONGEST_ROW
from .quoting import Quoting, StrayQuotes

_NO_ENDS, _NO_LETTERS = np.zeros(1, np.int64), np.empty(0, np.uint8)


class GrowingText:
    """Each piece can be let go at once.

    Keeping them all to join at the end takes twice the memory and time.
    """

    def __init__(self) -> None:
        self._ends, self._letters = _NO_ENDS, _NO_LETTERS
        self._count = 0
        self._first: pa.Array | None = None
        """It is copied only when a second comes."""

    def add(self, piece: pa.Array, share_done: float) -> None:
        """`piece` is a `TEXT` array whose empty cells are null. `share_done` helps to foresee the size."""
        if self._first is None and not self._count:
            self._first = piece
            return
        if self._first is not None:
            self._append(self._first, share_done)
        self._first = None
        self._append(piece, share_done)

    def _append(self, piece: pa.Array, share_done: float) -> None:
        letters, start = arrow.raw_bytes(piece), int(self._ends[self._count])
        count, end = self._count + len(piece), start + len(letters)
        if count >= len(self._ends):
            self._ends = _with_room(self._ends[: self._count + 1], count + 1, share_done)
        if end > len(self._letters):
            self._letters = _with_room(self._letters[:start], end, share_done)
        np.add(arrow.cell_ends(piece)[1:], start, out=self._ends[self._count + 1 : count + 1])
        self._letters[start:end] = letters
        self._count = count

    def whole(self) -> pa.Array:
        if self._first is not None:
            return self._first
        ends = self._ends[: self._count + 1]
        is_filled = ends[1:] > ends[:-1]
        filled = None if is_filled.all() else pa.array(is_filled).buffers()[1]
        return pa.Array.from_buffers(
            arrow.TEXT, self._count, [filled, pa.py_buffer(ends), pa.py_buffer(self._letters)]
        )


def _with_room(held: ArrayT, needed: int, share_done: float) -> ArrayT:
    """Room that is never written to costs no memory."""
    room = np.empty_like(held, shape=int(needed * min(1.3 / share_done, 1000)))
    room[: len(held)] = held
    return room


@dataclass(frozen=True)
class _Piece:
    usual: pa.Table
    odd: dict[int, str]
    """The text of each row of another width, by its position."""
    open_row: bytes
    """The start of a last row whose quoted cell runs on into the next piece."""
    size: int
    mended: Mended

    def __len__(self) -> int:
        return len(self.usual) + len(self.odd)


class _Rows:
    """The rows so far: those of the usual width by column, and the text of each other one by its position."""

    def __init__(self, width: int, expected_bytes: float) -> None:
        self._columns = [GrowingText() for _ in range(width)]
        self._odd: dict[int, str] = {}
        self._expected_bytes = expected_bytes
        self._mended = Mended()
        self.count = self.size = 0

    @property
    def share_done(self) -> float:
        return min(self.size / self._expected_bytes, 1)

    def add(self, piece: _Piece) -> None:
        self._odd |= {self.count + index: line for index, line in piece.odd.items()}
        self.count += len(piece)
        self.size += piece.size
        self._mended += piece.mended
        share_done = self.share_done
        if len(piece.usual):
            for column, cells in zip(self._columns, piece.usual.columns, strict=True):
                for chunk in cells.chunks:
                    column.add(chunk, share_done)

    def grid(self, cells_of: Callable[[str], list[str]], first_row: int, progress: Progress) -> Grid:
        widths, odd = np.full(self.count, len(self._columns), np.int32), {}
        for index, line in self._odd.items():
            cells = odd[index] = cells_of(line)
            widths[index] = len(cells)
            while cells and not cells[-1]:
                cells.pop()
            self._check_spread(len(cells), index + first_row)
        usual = list(in_parallel(GrowingText.whole, self._columns, worthwhile=self.count > 20_000))
        grid = Grid.of([Cells(column) for column in _with_odd_rows(usual, odd)], first_row, widths, progress)
        return replace(grid, mended=self._mended)

    def _check_spread(self, cells: int, row: int) -> None:
        """One far longer row would give every other as many cells."""
        usual = len(self._columns)
        if cells > 3 * usual and (cells - usual) * self.count > limits.EMPTY_CELLS:
            raise Refusal(
                f"Row {row} has {cells:,} cells, where most rows have {usual}. "
                "Correct or remove that row, or choose the separator.",
                flag="--separator",
            )


@dataclass(frozen=True)
class Splitter:
    separator: str
    quoting: Quoting
    width: int

    def grids(
        self,
        pieces: Iterator[bytes],
        first_row: int,
        expected_bytes: float,
        part_bytes: float,
        progress: Progress,
    ) -> Iterator[Grid]:
        """A grid for every `part_bytes`, and at least one. `expected_bytes` foresees the size of each."""
        rows = _Rows(self.width, expected_bytes)
        for piece in self._split_pieces(pieces, first_row):
            if rows.size >= part_bytes and rows.count:
                yield rows.grid(self._cells_of, first_row, progress.part(1, 1))
                first_row, rows = first_row + rows.count, _Rows(self.width, expected_bytes)
            rows.add(piece)
            progress(0.95 * rows.share_done)
        yield rows.grid(self._cells_of, first_row, progress.part(0.95, 1))

    def _split_pieces(self, pieces: Iterator[bytes], row: int) -> Iterator[_Piece]:
        """Pieces are split side by side. One that turns out to begin inside a quoted cell is split again."""
        open_row, quote = b"", self.quoting.quote or ""
        while several := list(islice(pieces, 8 * thread_count())):
            for data, piece in zip(several, in_parallel(self._split, several), strict=True):
                if open_row:
                    piece = self._split(open_row + data)
                row, open_row = row + len(piece), piece.open_row
                if len(open_row) > LONGEST_ROW:
                    raise _unclosed_quote(quote, row)
                yield piece
        if open_row:
            yield (piece := self._split(open_row, ends_file=True))
            row, open_row = row + len(piece), piece.open_row
        if open_row:
            if self._cells_of(open_row.decode())[-1].strip(f"{quote}\r\n"):
                raise _unclosed_quote(quote, row)
            yield self._split(open_row + f"{quote}\n".encode())  # It opened nothing but the last line end.

    def _split(self, piece: bytes, ends_file: bool = False) -> _Piece:
        """Every cell is taken as text."""
        odd: dict[int, str] = {}

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            odd[row.number - 1] = row.text
            return "skip"

        data = self.quoting.with_lone_escapes_kept(piece, self.separator)
        data, strays = StrayQuotes(self.quoting, self.separator, self.width, ends_file).mended(data)
        # The probe makes the last row too wide, so that Arrow hands over its text. If a quoted cell is still
        # open, the probe closes it, and its row is that last one. Otherwise the probe stands alone.
        probe = f"x{self.quoting.quote or ''}{self.separator * self.width}"
        # Arrow drops one byte order mark. Given its own, it drops none of the file's, wherever the cuts fall.
        probed = b"".join([codecs.BOM_UTF8, data, probe.encode(), b"\n"])
        names = [str(position) for position in range(self.width)]
        usual = pyarrow.csv.read_csv(
            pa.BufferReader(probed),
            pyarrow.csv.ReadOptions(column_names=names, block_size=len(probed), use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                quote_char=self.quoting.quote or False,
                escape_char=self.quoting.escape or False,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, arrow.TEXT),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
        _, last_row = odd.popitem()
        mended = Mended(stray_quotes=len(strays), first_stray=b"".join(strays[:1]).decode())
        return _Piece(usual, odd, last_row.removesuffix(probe).encode(), len(piece), mended)

    def _cells_of(self, line: str) -> list[str]:
        csv.field_size_limit(2**31 - 1)
        quote, escape = self.quoting.quote, self.quoting.escape
        return next(csv.reader([line], delimiter=self.separator, quotechar=quote, escapechar=escape), [])


def _with_odd_rows(columns: list[pa.Array], odd: dict[int, list[str]]) -> list[pa.Array]:
    if not odd:
        return columns
    usual, width = len(columns[0]), max(len(columns), *map(len, odd.values()))
    limits.check_width(width)
    is_odd = np.zeros(usual + len(odd), bool)
    is_odd[list(odd)] = True
    order = np.where(is_odd, usual + np.cumsum(is_odd), np.cumsum(~is_odd)) - 1
    merged = []
    for position in range(width):
        rest = pa.array(
            [(row[position] or None) if position < len(row) else None for row in odd.values()], arrow.TEXT
        )
        column = columns[position] if position < len(columns) else pa.nulls(usual, arrow.TEXT)
        merged.append(pa.concat_arrays([column, rest]).take(order))
    return merged


def _unclosed_quote(quote: str, row: int) -> Refusal:
    return Refusal(
        f"A quotation mark ({quote}) opens in row {row} and never closes. "
        "Close or remove it, or set the quote mark to none in the import settings.",
        flag="--quote none",
    )
