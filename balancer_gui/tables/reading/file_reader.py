"""Reading a file, or pasted text, into a Sheet."""

import re
from dataclasses import replace
from pathlib import Path

from ...messages import Refusal
from ...numerics.progress import SILENT, Progress
from .. import limits
from ..formats import Formats, extension, reader_of
from ..settings import Reading
from ..sheet import Sheet, Source
from .arff_reader import read_arff
from .decoding import Text, decode
from .delimited.delimited_reader import read_delimited
from .file_bytes import GZIP_START, all_bytes, opened_file
from .plugin_reader import read_copy_with, read_with
from .typed import read_parquet
from .web_page_reader import is_web_page, read_web_page

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
START_BYTES = 256
PARQUET_START = b"PAR1"
_ARFF_START = re.compile(r"(?:[ \t]*(?:%[^\r\n]*)?[\r\n])*+[ \t]*@relation\b", re.IGNORECASE)


def read_file(path: Path, reading: Reading, progress: Progress = SILENT, formats: Formats = ()) -> Sheet:
    """The format is told by the content, since files are often named for a format that they are not in."""
    source = Source.of(path)
    with opened_file(path) as file:
        start, size = file.peek(START_BYTES), path.stat().st_size
        if (
            file.seekable()
            and not start.startswith(GZIP_START)
            and (plugin := reader_of(path, start, formats))
        ):
            limits.check_size(size)
            return read_with(plugin, path, source, reading, progress)
        data = all_bytes(file, size, progress.part(0, 0.05))
        if plugin := reader_of(path, data, formats):
            return read_copy_with(plugin, data, source, reading, progress.part(0.05, 1))
        if data.startswith(WORKBOOK_STARTS):
            from .workbooks.workbook_reader import read_workbook  # Many runs never need it.

            return read_workbook(data, source, reading, progress.part(0.05, 1))
        if is_parquet(path, data[:4], data[-4:]):
            return read_parquet(data, source, progress.part(0.05, 1))
        if data.startswith(b"PARE") and data.endswith(b"PARE"):
            raise Refusal("The Parquet file is encrypted. Ask for a copy that is not.")
        progress(0.05)
        text = decode(data, reading, progress.part(0.05, 0.1))
        source = replace(source, foreign_word=text.word)
        progress(0.1)
        if is_arff(path, text):
            return read_arff(text, source, progress.part(0.1, 1))
        if is_web_page(path, text):
            return read_web_page(text, source, reading, progress.part(0.1, 1))
        return read_delimited(text, source, reading, progress.part(0.1, 1))


def read_pasted(pasted: str, reading: Reading, progress: Progress = SILENT) -> Sheet:
    if not pasted.strip():
        raise Refusal("The clipboard holds no table. Copy some cells, with their header, and paste again.")
    text = Text.of_bytes(pasted.encode(errors="replace"))
    return read_delimited(text, Source("Pasted table"), reading, progress)


def is_parquet(path: Path, start: bytes, end: bytes) -> bool:
    """By its first and last four bytes."""
    return start == PARQUET_START and (extension(path) == "parquet" or end == PARQUET_START)


def is_arff(path: Path, text: Text) -> bool:
    return extension(path) == "arff" or _ARFF_START.match(text.head) is not None
