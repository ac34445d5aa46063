"""CSV, TSV and other separated text."""

import re
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from ....api.notes import Note, Remedy
from ....api.templates import Examples
from ....numerics.progress import Progress
from ... import arrow, limits
from ...settings import Reading, separator_character
from ...sheet import Sheet, Source
from ..decoding import Text
from ..layout.grid import Grid
from ..layout.table_finder import WHOLE_FILE, Stretch, find_table
from .plain import read_plain
from .separators import find_separator, may_be_split_by_spaces, sample_lines, usual_width
from .splitting import split_cells

_NO_SEPARATOR = "\x1f"
_QUOTED_CELL = rb'"(?:[^"]|"")*+"'
_ONE_COLUMN = Note.of(
    "one_column",
    "The file is read as one column, but its cells may be separated by spaces.",
    "warning",
    remedies=(
        Remedy("Split at spaces", lambda settings: settings.reread(separator=" "), "--separator space"),
    ),
)


def read_text(text: Text, source: Source, reading: Reading, progress: Progress) -> Sheet:
    def ordinary(data: bytes) -> Sheet:
        return read_delimited(Text(data, text.encoding), source, reading, Progress())

    if (sheet := read_plain(text.utf8, ordinary, progress)) is not None:
        return replace(sheet, notes=text.notes)
    return read_delimited(text, source, reading, progress)


def read_delimited(
    text: Text, source: Source, reading: Reading, progress: Progress, stretch: Stretch = WHOLE_FILE
) -> Sheet:
    data, head, separator, first_row = text.utf8, text.head, reading.separator, stretch.rows_above + 1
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
    if separator is None and may_be_split_by_spaces(sample_lines(head)):
        notes.append(_ONE_COLUMN)
    if separator == " ":
        data, separator = _spaces_to_tabs(data), "\t"
        head = Text(data, "utf-8").head
    elif separator and f'{separator} "' in head:
        data = _without_spaces_before_quotes(data, separator)
    separator = separator or _NO_SEPARATOR
    width, _ = usual_width(sample_lines(head, separator), separator)
    limits.check_width(width)
    grid = split_cells(data, separator, width, first_row, progress.part(0, 0.9))
    notes += _swallowed_rows(grid, separator) if b'"' in data else []
    return find_table(grid, source, reading, notes, progress.part(0.9, 1), stretch)


def _spaces_to_tabs(data: bytes) -> bytes:
    data = re.sub(rb"(?m)^[ \t]+|[ \t]+(?=\r?$)", b"", data)
    return re.sub(rb"(%s)|[ \t]+" % _QUOTED_CELL, lambda match: match[1] or b"\t", data)


def _without_spaces_before_quotes(data: bytes, separator: str) -> bytes:
    """Arrow sees a quote as opening a cell only when it comes first."""
    return re.sub(rb"(?:^|(?<=[\r\n%s])) *(%s)" % (re.escape(separator).encode(), _QUOTED_CELL), rb"\1", data)


def _swallowed_rows(grid: Grid, separator: str) -> list[Note]:
    """A stray quote that a later one closes joins the rows between them into one cell."""
    suspect = np.zeros(len(grid), bool)
    for cells in grid.columns:
        if len(grid.columns) > 1 and arrow.raw_bytes(cells.values).min(initial=255) <= ord("\r"):
            wide = pc.greater_equal(
                pc.count_substring(cells.values, separator), int(np.median(grid.widths)) - 1
            )
            suspect |= arrow.matches(cells.values, r"[\r\n]") & arrow.flags(wide)
    if not suspect.any():
        return []
    return [
        Note.of(
            "swallowed_rows",
            "A quoted cell in {rows:row|rows} {rows} runs over several lines that look like rows. "
            "Check for a stray quotation mark.",
            "warning",
            rows=Examples.of(np.flatnonzero(suspect) + grid.first_row),
        )
    ]
