"""CSV, TSV and other separated text."""

import csv
import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...api.errors import Refusal
from ...api.parallel import in_parallel
from ...api.progress import SILENT, Progress
from .. import arrow, limits
from ..notes import Note, rows_named
from ..settings import Reading, separator_character
from ..sheet import Cells, Sheet, Source
from .grid import Grid
from .layout import find_table
from .separators import find_separator, sample_lines, usual_width
from .text import Text

_BLOCK_BYTES = 2**23
_NO_SEPARATOR = "\x1f"
_QUOTED_CELL = rb'"(?:[^"]|"")*+"'


def read_delimited(text: Text, source: Source, reading: Reading, progress: Progress) -> Sheet:
    data, head, separator, first_row = text.utf8, text.head, reading.separator, 1
    if declared := re.match(r'"?sep=([^\w"\r\n])"?[^\w\r\n]*(?:\r\n|\r|\n)', head, re.ASCII | re.IGNORECASE):
        if declared[1].isascii() and declared[1] != "\0":
            separator = separator or separator_character(declared[1])
        head, first_row = head[declared.end() :], 2
        data = data.removeprefix(b"\xef\xbb\xbf")[len(declared[0].encode()) :]
    separator = separator or find_separator(sample_lines(head))
    source = replace(
        source, format="tsv" if separator == "\t" else "csv", separator=separator, encoding=text.encoding
    )
    notes = list(text.notes)
    if separator == " ":
        data, separator = _spaces_to_tabs(data), "\t"
        head = Text(data, "utf-8").head
    elif separator and f'{separator} "' in head:
        data = _without_spaces_before_quotes(data, separator)
    separator = separator or _NO_SEPARATOR
    width, _ = usual_width(sample_lines(head, separator), separator)
    limits.check_width(width)
    grid = _parse(data, separator, width, first_row, progress.part(0, 0.9))
    notes += _swallowed_rows(grid, separator) if b'"' in data else []
    return find_table(grid, source, reading, notes, progress.part(0.9, 1))


def _spaces_to_tabs(data: bytes) -> bytes:
    data = re.sub(rb"(?m)^[ \t]+|[ \t]+(?=\r?$)", b"", data)
    return re.sub(rb"(%s)|[ \t]+" % _QUOTED_CELL, lambda match: match[1] or b"\t", data)


def _without_spaces_before_quotes(data: bytes, separator: str) -> bytes:
    """Arrow sees a quote as opening a cell only when it comes first."""
    return re.sub(rb"(?:^|(?<=[\r\n%s])) *(%s)" % (re.escape(separator).encode(), _QUOTED_CELL), rb"\1", data)


def _parse(data: bytes, separator: str, width: int, first_row: int, progress: Progress) -> Grid:
    """Arrow takes the rows of the usual width, as text. The few others are split here and put back."""
    odd: dict[int, str] = {}
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    pieces, rows = _pieces(data if data.endswith((b"\n", b"\r")) else data + b"\n"), 0
    # With one piece, the work is on this thread, and reports its own progress.
    within = progress.part(0, 0.9) if len(pieces) == 1 else SILENT

    def parse(piece: pa.Buffer) -> tuple[list[pa.RecordBatch], dict[int, str]]:
        return _parse_piece(piece, separator, width, first_row if len(pieces) == 1 else None, within)

    for batches, aside in in_parallel(parse, pieces, progress.part(0, 0.9)):
        odd |= {rows + index: line for index, line in aside.items()}
        rows += len(aside) + sum(map(len, batches))
        while batches:
            for column, chunk in zip(chunks, batches.pop(0).columns, strict=True):
                column.append(chunk)

    def joined(parts: list[pa.Array]) -> pa.Array:
        column = pa.concat_arrays([pa.array([], arrow.TEXT), *parts])
        parts.clear()
        return column

    columns = list(in_parallel(joined, chunks, progress.part(0.9, 1), worthwhile=len(data) > _BLOCK_BYTES))
    csv.field_size_limit(2**31 - 1)
    split = {index: next(csv.reader([line], delimiter=separator), []) for index, line in odd.items()}
    columns = _with_odd_rows(columns, split)
    _check_last_quote(data, columns, first_row)
    widths = np.full(len(columns[0]), width, np.int32)
    widths[list(split)] = [len(cells) for cells in split.values()]
    return Grid.of([Cells(column) for column in columns], first_row, widths)


def _pieces(data: bytes) -> list[pa.Buffer]:
    """Without quotes every line end ends a row, so the pieces can be parsed side by side."""
    whole, cuts = pa.py_buffer(data), [0]
    if b'"' in data:
        return [whole]
    while 0 < (cut := data.find(b"\n", cuts[-1] + _BLOCK_BYTES // 2) + 1) < len(data):
        cuts.append(cut)
    return [whole[start:end] for start, end in pairwise([*cuts, len(data)])]


def _parse_piece(
    piece: pa.Buffer, separator: str, width: int, first_row: int | None, progress: Progress
) -> tuple[list[pa.RecordBatch], dict[int, str]]:
    """`first_row` is None for one of several pieces, which hold no quotes."""
    odd: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    batches: list[pa.RecordBatch] = []
    try:
        for batch in pyarrow.csv.open_csv(
            pa.BufferReader(piece),
            pyarrow.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                quote_char=False if first_row is None else '"',
                newlines_in_values=first_row is not None,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, arrow.TEXT),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        ):
            progress(len(batches) * _BLOCK_BYTES / len(piece))
            batches.append(batch)
    except pa.ArrowInvalid:
        if first_row is None:
            raise Refusal("One of its lines is over 8 MB long. Check that the file holds a table.") from None
        row = first_row + len(odd) + sum(map(len, batches))
        raise Refusal(_unclosed_quote(row, "or soon after ")) from None
    return batches, odd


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


def _swallowed_rows(grid: Grid, separator: str) -> list[Note]:
    """A stray quote that a later one closes joins the rows between them into one cell."""
    suspect = np.zeros(len(grid), bool)
    for cells in grid.columns:
        if len(grid.columns) > 1 and np.isin(arrow.raw_bytes(cells.values), (10, 13), kind="table").any():
            wide = pc.greater_equal(
                pc.count_substring(cells.values, separator), int(np.median(grid.widths)) - 1
            )
            suspect |= arrow.matches(cells.values, r"[\r\n]") & arrow.flags(wide)
    if not suspect.any():
        return []
    where = rows_named(np.flatnonzero(suspect) + grid.first_row)
    return [
        Note(
            f"A quoted cell in {where} runs over several lines that look like rows. "
            "Check for a stray quotation mark.",
            "warning",
        )
    ]
