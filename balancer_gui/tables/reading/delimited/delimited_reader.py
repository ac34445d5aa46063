"""CSV, TSV and other separated text."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from ....messages import Note, Refusal
from ....numerics import arrow
from ....numerics.progress import SILENT, Progress
from ... import limits
from ...settings import Reading, separator_character
from ...sheet import Sheet, Source
from ..decoding import Text
from ..layout.grid import Grid
from ..layout.table_finder import WHOLE_FILE, Stretch, find_table
from . import delimited_notes
from .direct_numbers import read_by_short_cut
from .pieces import line_pieces, with_paired_quotes
from .quoting import Quoting, escapes_with_backslashes
from .separators import (
    ends_in_semicolons,
    find_separator,
    is_plainly_split,
    may_be_split_by_spaces,
    sample_lines,
    separator_after_row_names,
    usual_width,
)
from .splitting import Splitter
from .wrapped_lines import unwrapped, unwrapped_head

_NO_SEPARATOR = "\x1f"


@dataclass(frozen=True)
class SplitText:
    grids: Iterator[Grid]
    source: Source
    separator: str
    notes: tuple[Note, ...]

    def sheet(self, grid: Grid, reading: Reading, progress: Progress, stretch: Stretch = WHOLE_FILE) -> Sheet:
        notes = [*self.notes, *_swallowed_rows(grid, self.separator)]
        if len(wrapped := grid.mended.wrapped_rows):
            notes.append(delimited_notes.wrapped_lines(wrapped))
        if grid.mended.stray_quotes:
            notes.append(delimited_notes.stray_quotes(grid.mended.first_stray, grid.mended.stray_quotes))
        return find_table(grid, self.source, reading, notes, progress, stretch)


def read_delimited(text: Text, source: Source, reading: Reading, progress: Progress) -> Sheet:
    def read(utf8: bytes) -> Sheet:
        return _read_as_text(Text.of_bytes(utf8, text.encoding), source, reading, SILENT)

    is_usual = Quoting.of(reading) == Quoting()
    if is_usual and (sheet := read_by_short_cut(text.in_memory, read, progress)) is not None:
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
    notes, quoting = list(text.notes), Quoting.of(reading)
    if (
        quoting.quote == '"'
        and reading.header_row is None
        and (after := separator_after_row_names(head, separator))
    ):
        separator, unnamed = after, f'""{after}'
        head, text = unnamed + head.lstrip(), replace(text, first=unnamed.encode() + text.first.lstrip())
    if is_padded := separator is None and ends_in_semicolons(sample_lines(head, quoting=quoting)):
        head = _without_last_semicolons(head.encode()).decode()
        notes.append(delimited_notes.LAST_SEMICOLONS)
    if quoting.is_guessed:
        head = unwrapped_head(head)
    separator = separator or _guessed_separator(head, quoting, source.path is None, notes)
    source = replace(
        source, format="tsv" if separator == "\t" else "csv", separator=separator, encoding=text.encoding
    )
    if separator is not None and separator in (quoting.quote, quoting.escape):
        raise Refusal("The separator is also the quote or escape mark. Choose another.", flag="--separator")
    has_spaces = separator == " "
    if has_spaces:
        head, separator = _spaces_to_tabs(text.first, quoting).decode(errors="ignore"), "\t"
    separator = separator or _NO_SEPARATOR
    if quoting.is_guessed and reading.escape is None and escapes_with_backslashes(head, separator):
        quoting = replace(quoting, escape="\\")
        notes.append(delimited_notes.BACKSLASHES)
    width, _ = usual_width(sample_lines(head, separator, quoting), separator)
    limits.check_width(width)
    pieces = line_pieces(text.blocks(), width)
    if is_padded:
        pieces = map(_without_last_semicolons, pieces)
    if has_spaces:
        pieces = (_spaces_to_tabs(piece, quoting) for piece in with_paired_quotes(pieces, quoting))
    elif quoting.quote and f"{separator} {quoting.quote}" in head:
        pieces = (
            _without_spaces_before_quotes(piece, separator, quoting)
            for piece in with_paired_quotes(pieces, quoting)
        )
    splitter = Splitter(separator, quoting, width)
    grids = splitter.grids(pieces, first_row, min(text.size, part_bytes), part_bytes, progress)
    if quoting.is_guessed:
        grids = (unwrapped(grid, separator, width) for grid in grids)
    return SplitText(grids, source, separator, tuple(notes))


def _guessed_separator(head: str, quoting: Quoting, is_pasted: bool, notes: list[Note]) -> str | None:
    """A spreadsheet parts the cells that it copies with tabs, and quotes none for a comma."""
    lines = sample_lines(head, quoting=quoting)
    if is_pasted and any("\t" in line for line in lines):
        return "\t"
    separator = find_separator(lines)
    if is_pasted and separator not in (None, " ") and not is_plainly_split(lines, str(separator)):
        notes.append(delimited_notes.one_column(str(separator), is_pasted=True))
        return None
    if separator is None and may_be_split_by_spaces(lines):
        notes.append(delimited_notes.one_column(" "))
    return separator


def _without_last_semicolons(data: bytes) -> bytes:
    return re.sub(rb"(?<!;);++(?![^\r\n])", b"", data)


def _spaces_to_tabs(data: bytes, quoting: Quoting) -> bytes:
    data = re.sub(rb"(?<![^\r\n])[ \t]+|(?<![ \t])[ \t]++(?![^\r\n])", b"", data)
    return re.sub(rf"({quoting.cell()})|[ \t]+".encode(), lambda match: match[1] or b"\t", data)


def _without_spaces_before_quotes(data: bytes, separator: str, quoting: Quoting) -> bytes:
    """Arrow sees a quote as opening a cell only when it comes first."""
    return re.sub(rf"(?:^|(?<=[\r\n{re.escape(separator)}])) *({quoting.cell()})".encode(), rb"\1", data)


def _swallowed_rows(grid: Grid, separator: str) -> list[Note]:
    """A stray quote that a later one closes joins the rows between them into one cell."""
    suspect = np.zeros(len(grid), bool)
    for cells in grid.columns:
        if len(grid.columns) > 1 and arrow.raw_bytes(cells.values).min(initial=255) <= ord("\r"):
            wide = pc.greater_equal(
                pc.count_substring(cells.values, separator), int(np.median(grid.widths)) - 1
            )
            suspect |= arrow.matches(cells.values, r"[\r\n]") & arrow.flags(wide)
    return [delimited_notes.swallowed_rows(np.flatnonzero(suspect) + grid.first_row)] if suspect.any() else []
