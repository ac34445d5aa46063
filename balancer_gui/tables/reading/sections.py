"""Reading a text or Parquet file of any size.

Its cells are split as any file's are, but go to a temporary file, from which one column is loaded at a time.
Only when a column outgrows `COLUMN_BYTES` does another section begin.
"""

import gzip
import io
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import pyarrow as pa

from ...messages import Refusal
from ...numerics import arrow
from ...numerics.progress import SILENT, Progress
from ..formats import Formats, reader_of
from ..settings import Reading
from ..sheet import Cells, Sheet, Source
from ..spool import LazyDict, Spool, SpooledArray
from .decoding import Text, decode_stream, in_blocks
from .delimited.delimited_reader import split_text
from .file_bytes import GZIP_START, opened_file, rereadable
from .file_reader import PARQUET_START, START_BYTES, WORKBOOK_STARTS, is_arff, is_parquet, read_file
from .layout.grid import Grid
from .layout.spooled_grid import SpooledGrid
from .layout.table_finder import Stretch
from .typed import bytes_as_text, parquet_parts, parquet_shape
from .web_page_reader import is_web_page

PART_BYTES = 2**25
COLUMN_BYTES = 2**28

Part = TypeVar("Part")


@dataclass(frozen=True)
class Section:
    """It can be used until the next one is asked for."""

    sheet: Sheet
    progress: Progress
    """For the work that is done with it."""
    spool: Spool | None = None
    """Where its cells are. A small file, or one in another format, is in memory."""
    ends_file: bool = True

    @property
    def part_rows(self) -> int:
        """How many of its rows make about `PART_BYTES`."""
        size = sum(self.spool.sizes) if self.spool else 0
        return max(len(self.sheet) * PART_BYTES // max(size, PART_BYTES), 1)


def read_sections(
    path: Path, reading: Reading, progress: Progress, formats: Formats = ()
) -> Iterator[Section]:
    source = Source.of(path)
    with rereadable(path) as path:
        with opened_file(path) as file:
            sections = _spooled_sections(file, path, source, reading, formats, _Position(progress))
            if sections is not None:
                yield from sections
                return
        yield Section(read_file(path, reading, progress.part(0, 0.8), formats), progress.part(0.8, 1))


class _Position:
    """Half of a section's progress is for reading it, and half for the work that is done with it."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._start, self._end = progress, 0.0, 0.0

    def reach(self, share: float) -> None:
        self._end = share
        self._progress((self._start + share) / 2)

    def end_section(self) -> Progress:
        middle, self._start = (self._start + self._end) / 2, self._end
        return self._progress.part(middle, self._end)


class _Parts(Generic[Part]):
    """Hands out a file's parts, a section's worth at a time."""

    def __init__(self, parts: Iterator[Part]) -> None:
        self._rest, self.ahead = parts, deque(islice(parts, 2))

    def to_fill(self, spool: Spool) -> Iterator[Part]:
        """The last section is never short, so that totals and footnotes are seen beside their data."""
        while self.ahead:
            yield self.ahead.popleft()
            self.ahead.extend(islice(self._rest, 1))
            if len(self.ahead) == 2 and max(spool.sizes) >= COLUMN_BYTES:
                return


def _spooled_sections(
    file: io.BufferedReader,
    path: Path,
    source: Source,
    reading: Reading,
    formats: Formats,
    position: _Position,
) -> Iterator[Section] | None:
    """None for a file that is read whole."""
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
        parts = parquet_parts(path, source, max(PART_BYTES // 8 // width, 1), position.reach)
        return _parquet_sections(_Parts(parts), position)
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
            position.reach(0 if text is None else file.tell() / size)  # Finding the encoding is quick.
            yield block

    text = None
    text = decode_stream(blocks, max(size, PART_BYTES), reading)
    if is_arff(path, text) or is_web_page(path, text):
        return None
    return _text_sections(text, source, reading, position)


def _parquet_sections(parts: _Parts[Sheet], position: _Position) -> Iterator[Section]:
    while parts.ahead:
        with Spool() as spool:
            sheet = _spooled_sheet(parts.to_fill(spool), spool)
            yield Section(sheet, position.end_section(), spool, ends_file=not parts.ahead)


def _spooled_sheet(parts: Iterator[Sheet], spool: Spool) -> Sheet:
    def load(like: Cells, array: SpooledArray) -> Cells:
        return bytes_as_text(replace(like, values=array.whole()))

    first = next(parts)
    arrays, file_rows = {name: spool.new_array() for name in first.columns}, []
    for part in chain([first], parts):
        file_rows.append(part.file_rows)
        for name, cells in part.columns.items():
            arrays[name].append(cells.values)
    columns = LazyDict({name: partial(load, first.columns[name], arrays[name]) for name in arrays})
    return replace(first, columns=columns, file_rows=np.concatenate(file_rows))


def _text_sections(text: Text, source: Source, reading: Reading, position: _Position) -> Iterator[Section]:
    """Each later section is read under a copy of the header."""
    split = split_text(text, source, reading, SILENT, PART_BYTES)
    parts = _Parts(split.grids)
    names: list[str] = []
    header: list[Grid] = []
    while parts.ahead:
        first_row = parts.ahead[0].first_row
        header = [replace(rows, first_row=first_row - len(rows)) for rows in header]
        with Spool() as spool:
            grid = SpooledGrid.joining(chain(header, parts.to_fill(spool)), spool)
            stretch = Stretch(
                starts_file=not names, ends_file=not parts.ahead, header_rows=sum(map(len, header))
            )
            progress = position.end_section()
            sheet = split.sheet(grid, reading, progress.part(0, 0.1), stretch)
            if not names:
                names, source = list(sheet.columns), sheet.source
                header = _header_of(grid, source)
            elif list(sheet.columns) != names:
                raise Refusal(
                    f"Its columns change after row {first_row - 1:,}. Give every column a name in the header."
                )
            yield Section(replace(sheet, source=source), progress.part(0.1, 1), spool, stretch.ends_file)


def _header_of(grid: Grid, source: Source) -> list[Grid]:
    """The header as a grid of its own, if there is one."""
    if not source.header_row:
        return []
    indices = np.arange(source.header_rows) + source.header_row - grid.first_row
    columns = [[cell or None for cell in cells] for cells in zip(*grid.rows(indices), strict=True)]
    return [Grid.of([Cells(pa.array(cells, arrow.TEXT)) for cells in columns], 1, grid.widths[indices])]
