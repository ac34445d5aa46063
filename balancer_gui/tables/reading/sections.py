"""Reads a large text or Parquet file as sections (long runs of rows), and any other file whole.

The cells are split as usual but go to a temporary file (a spool), from which one column is loaded at a time.
A new section begins only when a column outgrows `COLUMN_BYTES`.
"""

import gzip
import io
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import pyarrow as pa

from ...messages import Message, Refusal
from ...numerics import arrow
from ...numerics.arrays import Flags, Ints
from ...numerics.parallel import read_ahead
from ...numerics.progress import SILENT, Progress
from ..formats import Formats, reader_of
from ..settings import Reading
from ..sheet import Cells, Sheet, Source
from ..spool import LazyDict, LazyList, Spool, SpooledArray
from .decoding import DecodedText, decode_stream, in_blocks
from .delimited.delimited_reader import split_text
from .file_bytes import GZIP_START, opened_file, rereadable_path
from .file_reader import PARQUET_START, START_BYTES, WORKBOOK_STARTS, is_arff, is_parquet
from .layout.grid import Grid, QuoteRepairs, as_rows
from .layout.table_finder import FileSpan
from .parquet_reader import bytes_as_text, parquet_parts, parquet_shape
from .table_input import TableInput
from .web_page_reader import is_web_page

PART_BYTES = 2**25
COLUMN_BYTES = 2**28
_COLUMNS_CHANGE = Message(
    "The columns of the file change after row {row}. Give every column a name in the header row."
)

Part = TypeVar("Part")


@dataclass(frozen=True)
class Section:
    """Consecutive rows of a file. They can be used until the next section is asked for."""

    sheet: Sheet
    progress: Progress
    """The caller reports its own work on the section to this."""
    spool: Spool | None = None
    """This holds the cells. A small file, or one in another format, is in memory and has none."""
    ends_file: bool = True

    @property
    def part_rows(self) -> int:
        """Return how many of its rows take about `PART_BYTES`."""
        size = sum(self.spool.sizes) if self.spool else 0
        return max(len(self.sheet) * PART_BYTES // max(size, PART_BYTES), 1)


def read_sections(
    path: Path, reading: Reading, progress: Progress, formats: Formats = (), short: bool = False
) -> Iterator[Section]:
    """`short` sections take less memory, but a column's type is then judged by fewer of its rows."""
    most = PART_BYTES // 4 if short else COLUMN_BYTES
    source = Source.of(path)
    with rereadable_path(path) as path:
        with opened_file(path) as file:
            sections = _spooled_sections(
                file, path, source, reading, formats, _SectionProgress(progress), most
            )
            if sections is not None:
                yield from sections
                return
        yield Section(TableInput(path).read(reading, progress.part(0, 0.8), formats), progress.part(0.8, 1))


class _SectionProgress:
    """Reports progress: half of a section's share is for reading it, and half for the work done with it."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._start = self._end = 0.0

    def reach(self, share: float) -> None:
        self._end = share
        self._progress((self._start + share) / 2)

    def end_section(self) -> Progress:
        middle = (self._start + self._end) / 2
        self._start = self._end
        return self._progress.part(middle, self._end)


class _PartQueue(Generic[Part]):
    """Hands out a file's chunks of rows, a section's worth at a time."""

    def __init__(self, parts: Iterator[Part], column_bytes: int) -> None:
        self._column_bytes = column_bytes
        self._rest = parts
        self.ahead = deque(islice(parts, 2))

    def next_section(self, spool: Spool) -> Iterator[Part]:
        """Yield chunks until a column is full. Leave two or more, so totals are seen with their data."""
        while self.ahead:
            yield self.ahead.popleft()
            self.ahead.extend(islice(self._rest, 1))
            if len(self.ahead) == 2 and max(spool.sizes) >= self._column_bytes:
                return


def _spooled_sections(
    file: io.BufferedReader,
    path: Path,
    source: Source,
    reading: Reading,
    formats: Formats,
    tracker: _SectionProgress,
    column_bytes: int,
) -> Iterator[Section] | None:
    """Return the sections of a large text or Parquet file, or None for a file that is to be read whole."""
    size = file.seek(0, io.SEEK_END)
    file.seek(max(size - 4, 0))
    end = file.read(4)
    file.seek(0)
    start = file.read(4)
    file.seek(0)
    if is_parquet(path, start, end):
        rows, width = parquet_shape(path)
        if rows * width * 8 <= PART_BYTES:
            return None
        parts = parquet_parts(path, source, max(PART_BYTES // 8 // width, 1), tracker.reach)
        return _parquet_sections(_PartQueue(parts, column_bytes), tracker)
    stream: io.BufferedIOBase = gzip.GzipFile(fileobj=file) if start.startswith(GZIP_START) else file
    packed_formats = WORKBOOK_STARTS if stream is file else (*WORKBOOK_STARTS, PARQUET_START)
    start = stream.read(START_BYTES)
    if start.startswith(packed_formats) or reader_of(path, start, formats):
        return None
    if len(start) + len(stream.read(PART_BYTES)) < PART_BYTES:
        return None

    def blocks() -> Iterator[bytes]:
        stream.seek(0)
        for block in in_blocks(stream):
            tracker.reach(0 if text is None else file.tell() / size)  # Finding the encoding is quick.
            yield block

    text = None
    text = decode_stream(blocks, max(size, PART_BYTES), reading)
    if is_arff(path, text) or is_web_page(path, text):
        return None
    return _text_sections(text, source, reading, tracker, column_bytes)


def _parquet_sections(parts: _PartQueue[Sheet], tracker: _SectionProgress) -> Iterator[Section]:
    while parts.ahead:
        with Spool() as spool:
            sheet = _spooled_sheet(parts.next_section(spool), spool)
            yield Section(sheet, tracker.end_section(), spool, ends_file=not parts.ahead)


def _spooled_sheet(parts: Iterator[Sheet], spool: Spool) -> Sheet:
    def load(like: Cells, array: SpooledArray) -> Cells:
        return bytes_as_text(replace(like, values=array.whole()))

    first = next(parts)
    arrays = {name: spool.new_array() for name in first.columns}
    file_rows = []
    for part in chain([first], parts):
        file_rows.append(part.file_rows)
        for name, cells in part.columns.items():
            arrays[name].append(cells.values)
    columns = LazyDict({name: partial(load, first.columns[name], arrays[name]) for name in arrays})
    return replace(first, columns=columns, file_rows=np.concatenate(file_rows))


def _text_sections(
    text: DecodedText, source: Source, reading: Reading, tracker: _SectionProgress, column_bytes: int
) -> Iterator[Section]:
    """Yield the sections of delimited text. Each after the first is read under a copy of the header."""
    split = split_text(text, source, reading, SILENT, PART_BYTES)
    parts = _PartQueue(read_ahead(split.grids), column_bytes)
    names: list[str] = []
    header: list[Grid] = []
    while parts.ahead:
        first_row = parts.ahead[0].first_row
        header = [replace(rows, first_row=first_row - len(rows)) for rows in header]
        with Spool() as spool:
            grid = _SpooledGrid.concatenate(chain(header, parts.next_section(spool)), spool)
            span = FileSpan(not names, ends_file=not parts.ahead, header_rows=sum(map(len, header)))
            progress = tracker.end_section()
            sheet = split.sheet(grid, reading, progress.part(0, 0.1), span)
            if not names:
                names = list(sheet.columns)
                source = sheet.source
                header = _header_of(grid, source)
            elif list(sheet.columns) != names:
                raise Refusal.of("columns_change", _COLUMNS_CHANGE, row=first_row - 1)
            yield Section(replace(sheet, source=source), progress.part(0.1, 1), spool, span.ends_file)


def _header_of(grid: Grid, source: Source) -> list[Grid]:
    """Return the header as a grid of its own, in a list that is empty if there is no header."""
    if not source.header_row:
        return []
    indices = np.arange(source.header_rows) + source.header_row - grid.first_row
    columns = [[cell or None for cell in cells] for cells in zip(*grid.rows(indices), strict=True)]
    return [Grid.of([Cells(pa.array(cells, arrow.TEXT)) for cells in columns], 1, grid.widths[indices])]


@dataclass(frozen=True, eq=False)
class _SpooledGrid(Grid):
    """A grid that is too large for memory. Its columns are loaded one at a time."""

    texts: list[SpooledArray]

    @classmethod
    def concatenate(cls, grids: Iterable[Grid], spool: Spool) -> "_SpooledGrid":
        """Join grids that follow one another in their file. They may differ in width."""
        texts: list[SpooledArray] = []
        trimmed: list[SpooledArray] = []
        first_rows: list[int] = []
        widths: list[Ints] = []
        filled: list[Ints] = []
        repairs = QuoteRepairs()

        def add_empty(column: int, rows: int) -> None:
            texts[column].append(pa.nulls(rows, arrow.TEXT))
            trimmed[column].append(pa.nulls(rows, pa.bool_()))

        for grid in grids:
            for column in range(len(texts), len(grid.columns)):
                texts.append(spool.new_array())
                trimmed.append(spool.new_array())
                for earlier in widths:
                    add_empty(column, len(earlier))
            for column, (cells, flags) in enumerate(zip(grid.columns, grid.trimmed, strict=True)):
                texts[column].append(cells.values)
                trimmed[column].append(pa.nulls(len(grid), pa.bool_()) if flags is None else pa.array(flags))
            for column in range(len(grid.columns), len(texts)):
                add_empty(column, len(grid))
            first_rows.append(grid.first_row)
            widths.append(grid.widths)
            filled.append(grid.filled)
            repairs += grid.repairs
        return cls(
            LazyList([partial(_load_cells, array) for array in texts]),
            first_rows[0],
            np.concatenate(widths),
            np.concatenate(filled),
            LazyList([partial(_load_flags, array) for array in trimmed]),
            texts,
            repairs=repairs,
        )

    def rows(self, indices: Ints | list[int]) -> list[list[str]]:
        return as_rows(array.values_at(indices) for array in self.texts)

    def select(self, positions: Mapping[str, int], body: Ints, progress: Progress) -> Mapping[str, Cells]:
        return LazyDict({name: partial(self.select_column, positions[name], body) for name in positions})


def _load_cells(array: SpooledArray) -> Cells:
    return Cells(array.whole())


def _load_flags(array: SpooledArray) -> Flags:
    return arrow.flags(array.whole())
