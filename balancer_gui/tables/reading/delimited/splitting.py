"""Splitting separated text into cells.

Arrow takes the rows of the usual width, and the few others go apart.
"""

import csv
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ....api.errors import Refusal
from ....numerics.parallel import in_parallel
from ....numerics.progress import Progress
from ... import arrow, limits
from ...sheet import Cells
from ..layout.grid import Grid
from .growing_text import GrowingText

_PIECE_BYTES = 2**19
LONGEST_ROW = 2**23


class _Rows:
    """The rows so far: those of the usual width by column, and the text of each other one by its position."""

    def __init__(self, width: int) -> None:
        self.columns = [GrowingText() for _ in range(width)]
        self.odd: dict[int, str] = {}
        self.usual = 0

    def add(self, batch: pa.RecordBatch, share_done: float) -> None:
        self.usual += len(batch)
        for column, piece in zip(self.columns, batch.columns if len(batch) else (), strict=False):
            column.add(piece, share_done)


def split_cells(data: bytes, separator: str, width: int, first_row: int, progress: Progress) -> Grid:
    splitting = progress.part(0, 0.95)
    rows = _side_by_side(data, separator, width, splitting) or _in_order(
        data, separator, width, first_row, splitting
    )
    csv.field_size_limit(2**31 - 1)
    odd = {index: next(csv.reader([line], delimiter=separator), []) for index, line in rows.odd.items()}
    columns = _with_odd_rows(
        list(in_parallel(GrowingText.whole, rows.columns, worthwhile=rows.usual > 20_000)), odd
    )
    _check_last_quote(data, columns, first_row)
    widths = np.full(len(columns[0]), width, np.int32)
    widths[list(odd)] = [len(cells) for cells in odd.values()]
    return Grid.of([Cells(column) for column in columns], first_row, widths, progress.part(0.95, 1))


def line_pieces(data: bytes, width: int, start: int = 0) -> list[pa.Buffer]:
    """The data cut at line ends, into pieces for several threads.

    None at all if it is small, or has too few.
    """
    cuts, step = [start], _PIECE_BYTES * min(max(2, width // 32), 7)
    while 0 < (cut := data.find(b"\n", cuts[-1] + step) + 1) < len(data):
        cuts.append(cut)
    if len(cuts) == 1 or len(data) - cuts[-1] > 2 * step:
        return []
    whole = pa.py_buffer(data)
    return [*(whole[start:end] for start, end in pairwise(cuts)), pa.py_buffer(_ended(data[cuts[-1] :]))]


def _side_by_side(data: bytes, separator: str, width: int, progress: Progress) -> _Rows | None:
    """None if a cut may have fallen inside a quoted cell."""
    if not (pieces := line_pieces(data, 4 * width)):  # Larger ones, since each costs a call a column.
        return None
    rows = _Rows(width)

    def split(piece: pa.Buffer) -> tuple[pa.Table, dict[int, str]]:
        odd: dict[int, str] = {}
        return pyarrow.csv.read_csv(pa.BufferReader(piece), *_options(separator, width, odd)), odd

    try:
        for done, (table, odd) in enumerate(in_parallel(split, pieces, progress), 1):
            ends_oddly = not len(table) or len(table) + len(odd) - 1 in odd
            if done < len(pieces) and (ends_oddly or (table[width - 1][-1].as_py() or "").endswith("\n")):
                return None
            above = rows.usual + len(rows.odd)
            rows.odd |= {above + index: line for index, line in odd.items()}
            for batch in table.to_batches():
                rows.add(batch, done / len(pieces))
    except pa.ArrowInvalid:
        return None
    return rows


def _in_order(data: bytes, separator: str, width: int, first_row: int, progress: Progress) -> _Rows:
    rows = _Rows(width)
    try:
        batches = pyarrow.csv.open_csv(pa.BufferReader(_ended(data)), *_options(separator, width, rows.odd))
        for done, batch in enumerate(batches, 1):
            progress(share := min(done * LONGEST_ROW / (len(data) or 1), 1))
            rows.add(batch, share)
    except pa.ArrowInvalid:
        raise Refusal(_unclosed_quote(first_row + rows.usual + len(rows.odd), "or soon after ")) from None
    return rows


def _options(separator: str, width: int, odd: dict[int, str]) -> tuple[object, object, object]:
    """Every cell is taken as text. Rows of another width are put into `odd`."""

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    return (
        pyarrow.csv.ReadOptions(column_names=names, block_size=LONGEST_ROW, use_threads=False),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, arrow.TEXT),
            null_values=[],
            check_utf8=False,
        ),
    )


def _ended(data: bytes) -> bytes:
    return data if data.endswith((b"\n", b"\r")) else data + b"\n"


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


def _check_last_quote(data: bytes, columns: list[pa.Array], first_row: int) -> None:
    """A quote that never closes makes the rest of the file one cell."""
    last = next(
        (column[-1].as_py() for column in reversed(columns) if len(column) and column[-1].is_valid), ""
    )
    opened = b'"' + last.replace('"', '""').encode().rstrip(b"\r\n")
    if last.strip('"\r\n') and data[-len(opened) - 64 :].rstrip(b"\r\n").endswith(opened):
        raise Refusal(_unclosed_quote(first_row + len(columns[0]) - 1))


def _unclosed_quote(row: int, vague: str = "") -> str:
    return (
        f'A quotation mark (") opens in {vague}row {row} and never closes. '
        "Close or remove it, and open the file again."
    )
