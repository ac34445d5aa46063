"""Reading a text or Parquet file of any size, one part at a time."""

import gzip
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.parquet

from ...api.errors import Refusal
from ...numerics.progress import Progress
from .. import limits
from ..formats import extension
from ..settings import Reading
from ..sheet import Sheet, Source
from .decoding import BLOCK_BYTES, Text, checked_text, decoded, encoding_of
from .delimited.delimited_reader import read_delimited
from .file_reader import WORKBOOK_STARTS, read_file
from .layout.table_finder import Stretch
from .typed import typed_sheet, with_named_index

PART_BYTES = 2**25

_ROW = rb'(?:"[^"]*+"|[^"\r\n])*+(?:\r\n|\r|\n)'


def read_in_parts(path: Path, reading: Reading, progress: Progress) -> Iterator[Sheet]:
    """Sheets with the same columns. A small file, or one in another format, is a single part."""
    try:
        with path.open("rb") as file:
            start, size = file.read(4), path.stat().st_size
    except OSError:
        start, size = b"", 0  # Reading it whole tells what is wrong.
    is_packed = start.startswith(b"\x1f\x8b")
    is_small = size < PART_BYTES // (32 if is_packed or start == b"PAR1" else 1)
    if is_small or start in WORKBOOK_STARTS or extension(path) == "arff":
        yield read_file(path, reading, progress.part(0, 0.5))
        return
    source = Source(path.name, path.absolute())
    try:
        if start == b"PAR1":
            yield from _parquet_parts(path, replace(source, format="parquet"), progress)
            return
        with path.open("rb") as file:
            stream = gzip.open(file) if is_packed else file  # noqa: SIM115 - It holds nothing but the file.
            for sheet in _text_parts(stream, source, reading):  # type: ignore[arg-type]
                progress(file.tell() / size)
                yield sheet
    except Refusal as refusal:
        raise Refusal(f"Cannot open '{path.name}'. {refusal}", flag=refusal.flag) from None
    except (OSError, EOFError, zlib.error, pa.ArrowException):
        raise Refusal(f"Cannot open '{path.name}'. It is damaged or cut short. Get a fresh copy.") from None


def _parquet_parts(path: Path, source: Source, progress: Progress) -> Iterator[Sheet]:
    with pyarrow.parquet.ParquetFile(path, buffer_size=2**16, pre_buffer=False) as file:
        limits.check_width(width := len(file.schema_arrow))
        done = 0
        for batch in file.iter_batches(max(PART_BYTES // 8 // width, 1)):
            progress(done / file.metadata.num_rows)
            batch.validate(full=True)
            sheet = typed_sheet(with_named_index(pa.Table.from_batches([batch]), file, done), source)
            yield replace(sheet, file_rows=sheet.file_rows + done)
            done += len(sheet)


def _text_parts(stream: IO[bytes], source: Source, reading: Reading) -> Iterator[Sheet]:
    """Each later part is read under a copy of the header row, in the way that the first part was."""
    encoding = reading.encoding or encoding_of(
        iter(partial(stream.read, BLOCK_BYTES), b""), reading.code_page
    )
    stream.seek(0)
    texts = _whole_rows(decoded(iter(partial(stream.read, BLOCK_BYTES), b""), encoding))
    first, header, rows_above = None, b"", 0
    for data, following in pairwise(chain(texts, [b""])):
        stretch = Stretch(rows_above, ends_file=not following)
        if first is None:
            first = sheet = read_delimited(
                checked_text(data, encoding, reading), source, reading, Progress(), stretch
            )
            if at := sheet.source.header_row:
                header = found[1] if (found := re.match(rb"(%s){%d}" % (_ROW, at), data)) else b""
        else:
            fixed = reading.but(separator=first.source.separator, header_row=rows_above + 1 if header else 0)
            sheet = read_delimited(Text(header + data, encoding), source, fixed, Progress(), stretch)
            if list(sheet.columns) != list(first.columns):
                raise Refusal(
                    f"Its columns change after row {rows_above:,}. Give every column a name in the header."
                )
        rows_above = sheet.last_row - bool(header)
        yield sheet


def _whole_rows(pieces: Iterator[str]) -> Iterator[bytes]:
    """The last part is never short, so that totals and footnotes are seen beside their data."""
    held = bytearray()
    for piece in pieces:
        held += piece.encode()
        if len(held) > PART_BYTES + PART_BYTES // 8:
            cut = _row_end(held)
            yield bytes(held[:cut])
            del held[:cut]
    yield bytes(held)


def _row_end(data: bytearray) -> int:
    """A line end that is outside quotes. If stray quotes mislead this, the part is refused, not misread."""
    mark = b"\n" if b"\n" in data else b"\r"
    first = cut = data.rfind(mark, 0, PART_BYTES) + 1
    inside = data.count(b'"', 0, cut) % 2
    while inside and cut > 0 and first - cut < BLOCK_BYTES:
        earlier = data.rfind(mark, 0, cut - 1) + 1
        inside, cut = (inside + data.count(b'"', earlier, cut)) % 2, earlier
    if not first:
        raise Refusal("One of its lines is over 32 MB long. Check that the file holds a table.")
    return first if inside or not cut else cut
