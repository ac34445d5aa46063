"""CSV, TSV and other separated text."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from ....api.notes import Note, Remedy
from ....api.templates import Examples
from ....numerics import arrow
from ....numerics.progress import SILENT, Progress
from ... import limits
from ...settings import Reading, separator_character
from ...sheet import Sheet, Source
from ..decoding import Text
from ..layout.grid import Grid
from ..layout.table_finder import WHOLE_FILE, Stretch, find_table
from .pieces import line_pieces, with_paired_quotes
from .separators import find_separator, may_be_split_by_spaces, sample_lines, usual_width
from .short_cut import read_by_short_cut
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


@dataclass(frozen=True)
class SplitText:
    grids: Iterator[Grid]
    source: Source
    separator: str
    notes: tuple[Note, ...]

    def sheet(self, grid: Grid, reading: Reading, progress: Progress, stretch: Stretch = WHOLE_FILE) -> Sheet:
        notes = [*self.notes, *_swallowed_rows(grid, self.separator)]
        return find_table(grid, self.source, reading, notes, progress, stretch)


def read_delimited(text: Text, source: Source, reading: Reading, progress: Progress) -> Sheet:
    def read(utf8: bytes) -> Sheet:
        return _read_as_text(Text.of_bytes(utf8, text.encoding), source, reading, SILENT)

    if (sheet := read_by_short_cut(text.in_memory, read, progress)) is not None:
        return replace(sheet, notes=text.notes)
    return _read_as_text(text, source, reading, progress)


def _read_as_text(text: Text, source: Source, reading: Reading, progress: Progress) -> Sheet:
    split = split_text(text, source, reading, progress.part(0, 0.9))
    (grid,) = split.grids
    return split.sheet(grid, reading, progress.part(0.9, 1))


def split_text(
    text: Text, source: Source, reading: Reading, progress: Progress, part_bytes: float = math.inf
) -> SplitText:
    """The start of the text decides how all of it is split. There is a grid for every `part_bytes`."""
    head, separator, first_row = text.head, reading.separator, 1
    if declared := re.match(r'"?sep=([^\w"\r\n])"?[^\w\r\n]*(?:\r\n|\r|\n)', head, re.ASCII | re.IGNORECASE):
        if declared[1].isascii() and declared[1] != "\0":
            separator = separator or separator_character(declared[1])
        head, first_row = head[declared.end() :], 2
        text = replace(text, first=text.first[len(declared[0].encode()) :])
    separator = separator or find_separator(sample_lines(head))
    source = replace(
        source, format="tsv" if separator == "\t" else "csv", separator=separator, encoding=text.encoding
    )
    notes = list(text.notes)
    if separator is None and may_be_split_by_spaces(sample_lines(head)):
        notes.append(_ONE_COLUMN)
    has_spaces = separator == " "
    if has_spaces:
        head, separator = _spaces_to_tabs(text.first).decode(errors="ignore"), "\t"
    separator = separator or _NO_SEPARATOR
    width, _ = usual_width(sample_lines(head, separator), separator)
    limits.check_width(width)
    pieces = line_pieces(text.blocks(), width)
    if has_spaces:
        pieces = map(_spaces_to_tabs, with_paired_quotes(pieces))
    elif f'{separator} "' in head:
        pieces = (_without_spaces_before_quotes(piece, separator) for piece in with_paired_quotes(pieces))
    grids = split_cells(pieces, separator, width, first_row, min(text.size, part_bytes), part_bytes, progress)
    return SplitText(grids, source, separator, tuple(notes))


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
