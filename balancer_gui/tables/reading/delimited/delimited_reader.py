"""Reads CSV, TSV and other delimited text.

It works out the separator and the quoting from the start of the text, has the text split, and reports the
quotation marks that it repaired.
"""

import csv
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ....messages import Message, Note, Refusal, Remedy, ShortList
from ....numerics import arrow
from ....numerics.arrays import Flags, is_short_and_wide
from ....numerics.progress import SILENT, Progress
from ... import limits
from ...columns.numbers import looks_like_number
from ...settings import SEPARATORS, Reading, separator_character
from ...sheet import Cells, Sheet, Source
from ..decoding import DecodedText
from ..layout.grid import Grid
from ..layout.table_finder import WHOLE_FILE, FileSpan, find_table
from . import separators
from .csv_fast_path import read_numbers_directly
from .quoting import Quoting, escapes_with_backslashes
from .separators import find_separator, sample_lines
from .splitting import Splitter, line_pieces, with_paired_quotes

_NO_SEPARATOR = "\x1f"
_SEPARATOR_LINE = re.compile(r'"?sep=([^\w"\r\n])"?[^\w\r\n]*(?:\r\n|\r|\n)', re.ASCII | re.IGNORECASE)
_WRAPPED_LINE = re.compile(r'(?m)^"((?:[^"\r\n]|"")*+)";*\r?$')
"""A spreadsheet that took a whole row for one cell wraps that row in quotes when it saves it."""
_SEPARATOR_TITLES = {
    ",": Message("commas"),
    ";": Message("semicolons"),
    "|": Message("vertical bars"),
    " ": Message("spaces"),
    "\t": Message("tab characters"),
}


def _remedy(label: Message, option: str, value: str) -> Remedy:
    return Remedy(label, lambda settings: settings.with_reading(**{option: value}), f"--{option} {value}")


_NO_QUOTES = _remedy(Message("Treat quotes as text"), "quote", "none")


@dataclass(frozen=True)
class SplitText:
    """Delimited text as grids, which are split off as they are asked for."""

    grids: Iterator[Grid]
    source: Source
    separator: str
    notes: tuple[Note, ...]

    def sheet(self, grid: Grid, reading: Reading, progress: Progress, span: FileSpan = WHOLE_FILE) -> Sheet:
        notes = [*self.notes, *_quoting_notes(grid, self.separator)]
        return find_table(grid, self.source, reading, notes, progress, span)


def read_delimited(text: DecodedText, source: Source, reading: Reading, progress: Progress) -> Sheet:
    def read(utf8: bytes) -> Sheet:
        return _read_as_text(DecodedText.of_bytes(utf8, text.encoding), source, reading, SILENT)

    has_default_quoting = Quoting.of(reading) == Quoting()
    if has_default_quoting and (sheet := read_numbers_directly(text.in_memory, read, progress)) is not None:
        return replace(sheet, notes=text.notes)
    return _read_as_text(text, source, reading, progress)


def _read_as_text(text: DecodedText, source: Source, reading: Reading, progress: Progress) -> Sheet:
    split = split_text(text, source, reading, progress.part(0, 0.9))
    (grid,) = split.grids
    return split.sheet(grid, reading, progress.part(0.9, 1))


def split_text(
    text: DecodedText, source: Source, reading: Reading, progress: Progress, part_bytes: float = math.inf
) -> SplitText:
    """Split the text into a grid for every `part_bytes`. Its start decides how all of it is split."""
    notes = list(text.notes)
    quoting = Quoting.of(reading)
    text, separator, first_row = _without_separator_line(text, reading.separator)
    if quoting.quote == '"' and reading.header_row is None:
        text, separator = _with_header_for_row_names(text, separator)
    head = text.head
    if is_padded := separator is None and separators.ends_in_semicolons(sample_lines(head, quoting=quoting)):
        head = _without_last_semicolons(head.encode()).decode()
        template = Message("The semicolons at the ends of the lines were ignored.")
        notes.append(Note.of("last_semicolons", template, flag="--separator"))
    if quoting.is_guessed:
        head = _unwrap_head(head)
    separator = separator or _guess_separator(head, quoting, source.path is None, notes)
    extension = "tsv" if separator == "\t" else "csv"
    source = replace(source, format=extension, separator=separator, encoding=text.encoding)
    if separator is not None and separator in (quoting.quote, quoting.escape):
        template = Message(
            "The separator cannot be the same as the quote mark or the escape mark. Choose another separator."
        )
        raise Refusal.of("separator_is_quote", template, flag="--separator")
    if has_spaces := separator == " ":
        head = _spaces_to_tabs(text.first, quoting).decode(errors="ignore")
        separator = "\t"
    separator = separator or _NO_SEPARATOR
    if quoting.is_guessed and reading.escape is None and escapes_with_backslashes(head, separator):
        quoting = replace(quoting, escape="\\")
        template = Message(
            r'Backslashes were read as escape marks and removed. For example, \" was read as ".'
        )
        remedy = _remedy(Message("Keep backslashes"), "escape", "none")
        notes.append(Note.of("backslash_escapes", template, remedies=[remedy]))
    width, _ = separators.usual_width(sample_lines(head, separator, quoting), separator)
    limits.check_width(width)
    pieces = line_pieces(text.blocks(), width)
    if is_padded:
        pieces = map(_without_last_semicolons, pieces)
    pieces = _normalise_spaces(pieces, head, separator, quoting, has_spaces)
    size = min(text.approximate_size, part_bytes)
    grids = Splitter(separator, quoting, width).grids(pieces, first_row, size, part_bytes, progress)
    if quoting.is_guessed:
        grids = (_unwrap_rows(grid, separator, width) for grid in grids)
    return SplitText(grids, source, separator, tuple(notes))


def _without_separator_line(text: DecodedText, separator: str | None) -> tuple[DecodedText, str | None, int]:
    """Drop a first line such as Excel's `sep=;`. Also return the separator and the first row's number."""
    if not (declared := _SEPARATOR_LINE.match(text.head)):
        return text, separator, 1
    if declared[1].isascii() and declared[1] != "\0":
        separator = separator or separator_character(declared[1])
    return replace(text, first=text.first[len(declared[0].encode()) :]), separator, 2


def _with_header_for_row_names(text: DecodedText, separator: str | None) -> tuple[DecodedText, str | None]:
    """Give R's row names the empty header cell that they lack. Also return the separator."""
    if found := separators.separator_after_row_names(text.head, separator):
        return replace(text, first=f'""{found}'.encode() + text.first.lstrip()), found
    return text, separator


def _guess_separator(head: str, quoting: Quoting, is_pasted: bool, notes: list[Note]) -> str | None:
    lines = sample_lines(head, quoting=quoting)
    # A spreadsheet separates the cells that it copies with tabs, and does not quote those that hold commas.
    if is_pasted and any("\t" in line for line in lines):
        return "\t"
    separator = find_separator(lines)
    if is_pasted and separator and separator != " " and not separators.is_plainly_split(lines, separator):
        notes.append(_one_column_note(separator, is_pasted=True))
        return None
    if separator is None and separators.may_be_split_by_spaces(lines):
        notes.append(_one_column_note(" ", is_pasted=False))
    return separator


def _one_column_note(separator: str, *, is_pasted: bool) -> Note:
    name = next(name for name, character in SEPARATORS.items() if character == separator)
    label = Message("Split at {marks}", marks=_SEPARATOR_TITLES[separator])
    split = Remedy(label, lambda settings: settings.reread(separator=separator), f"--separator {name}")
    template = Message(
        "The pasted text was read as one column, but its values may be separated by {marks}."
        if is_pasted
        else "The file was read as one column, but its values may be separated by {marks}."
    )
    return Note.of("one_column", template, "warning", remedies=[split], marks=_SEPARATOR_TITLES[separator])


def _without_last_semicolons(data: bytes) -> bytes:
    return re.sub(rb"(?<!;);++(?![^\r\n])", b"", data)


def _normalise_spaces(
    pieces: Iterator[bytes], head: str, separator: str, quoting: Quoting, are_separators: bool
) -> Iterator[bytes]:
    if are_separators:
        return (_spaces_to_tabs(piece, quoting) for piece in with_paired_quotes(pieces, quoting))
    if quoting.quote and f"{separator} {quoting.quote}" in head:
        # Arrow sees a quote as opening a cell only when no space comes before it.
        padded = rf"(?:^|(?<=[\r\n{re.escape(separator)}])) *({quoting.cell_pattern()})".encode()
        return (re.sub(padded, rb"\1", piece) for piece in with_paired_quotes(pieces, quoting))
    return pieces


def _spaces_to_tabs(data: bytes, quoting: Quoting) -> bytes:
    data = re.sub(rb"(?<![^\r\n])[ \t]+|(?<![ \t])[ \t]++(?![^\r\n])", b"", data)
    return re.sub(rf"({quoting.cell_pattern()})|[ \t]+".encode(), lambda match: match[1] or b"\t", data)


def _unwrap_head(head: str) -> str:
    """Remove the quotes around whole lines of the text's start, if that leaves rows of one width."""
    if not _WRAPPED_LINE.match(head):
        return head
    bare = _WRAPPED_LINE.sub(lambda line: line[1].replace('""', '"'), head[: 2**16])
    lines = sample_lines(bare)[: -1 if len(head) > 2**16 else None]
    separator = find_separator(lines) if len(lines) > 1 else None
    if separator is None or separator == " " or len({line.count(separator) for line in lines}) > 1:
        return head
    return bare if all(_may_be_a_row(line, separator) for line in lines) else head


def _unwrap_rows(grid: Grid, separator: str, width: int) -> Grid:
    """Split the rows that were read as one cell because they were wrapped whole in quotes."""
    lone = np.flatnonzero(grid.filled == 1) if width > 1 else np.empty(0, np.intp)
    texts = grid.columns[0].values.take(lone)
    is_wide = arrow.flags(pc.greater_equal(pc.count_substring(texts, separator), width - 1))
    is_wide &= ~arrow.matches(texts, r"[\r\n]")
    rows = {
        index: cells
        for index, text in zip(lone[is_wide].tolist(), texts.filter(is_wide).to_pylist(), strict=True)
        if (grid.widths[index] == 1 or '"' in text)
        and _may_be_a_row(text, separator)
        and len(cells := next(csv.reader([text], delimiter=separator))) == width
    }
    if not rows:
        return grid
    is_wrapped = np.zeros(len(grid), bool)
    is_wrapped[list(rows)] = True
    columns = list(grid.columns)
    for position, values in enumerate(zip(*rows.values(), strict=True)):
        cells = pa.array([value or None for value in values], arrow.TEXT)
        columns[position] = Cells(pc.replace_with_mask(columns[position].values, is_wrapped, cells))
    unwrapped = Grid.of(columns, grid.first_row, np.where(is_wrapped, width, grid.widths))
    repairs = replace(grid.repairs, wrapped_rows=np.flatnonzero(is_wrapped) + grid.first_row)
    return replace(unwrapped, trimmed=list(map(_union, grid.trimmed, unwrapped.trimmed)), repairs=repairs)


def _union(first: Flags | None, second: Flags | None) -> Flags | None:
    if first is None:
        return second
    return first if second is None else first | second


def _may_be_a_row(text: str, separator: str) -> bool:
    """Rule out a sentence, and a number with a decimal comma."""
    is_number = text.count(separator) == 1 and looks_like_number(text)
    return not is_number and ('"' in text or f"{separator} " not in text)


def _may_have_line_breaks(grid: Grid) -> bool:
    """Rule out a single column, and a wide table in which one search of all the cells finds no break."""
    if not is_short_and_wide(len(grid), len(grid.columns)):
        return len(grid.columns) > 1
    cells = pa.concat_arrays([column.values for column in grid.columns])
    return bool(arrow.raw_bytes(cells).min(initial=255) <= ord("\r"))


def _quoting_notes(grid: Grid, separator: str) -> Iterator[Note]:
    # A stray quote that a later one closes joins the rows between them into one cell.
    holds_rows = np.zeros(len(grid), bool)
    for cells in grid.columns if _may_have_line_breaks(grid) else ():
        if arrow.raw_bytes(cells.values).min(initial=255) <= ord("\r"):
            counts = pc.count_substring(cells.values, separator)
            is_wide = arrow.flags(pc.greater_equal(counts, int(np.median(grid.widths)) - 1))
            holds_rows |= is_wide & arrow.matches(cells.values, r"[\r\n]")
    if holds_rows.any():
        yield Note.of(
            "swallowed_rows",
            "A quoted cell in {rows:row|rows} {rows} contains several lines that look like separate rows. "
            "Check the file for a quotation mark that should not be there.",
            "warning",
            remedies=[_NO_QUOTES],
            rows=grid.row_numbers(np.flatnonzero(holds_rows)),
        )
    if len(grid.repairs.wrapped_rows):
        yield Note.of(
            "wrapped_lines",
            "{rows:Row|Rows} {rows} had one pair of quotation marks around the whole row. "
            "The marks were removed, and the values were split into columns.",
            remedies=[_remedy(Message("Do not split rows"), "quote", "double")],
            rows=ShortList.of(grid.repairs.wrapped_rows),
        )
    if grid.repairs.stray_quotes:
        yield Note.of(
            "stray_quotes",
            "{count:# cell starts|# cells start} with a quotation mark but {count:is|are} not quoted "
            "correctly, for example {example!q}. These marks were kept as text.",
            "warning",
            remedies=[_NO_QUOTES, _remedy(Message("Use standard quoting"), "quote", "double")],
            count=grid.repairs.stray_quotes,
            example=grid.repairs.first_stray,
        )
