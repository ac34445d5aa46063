"""Reading a file, or pasted text, into a Sheet."""

import gzip
import io
import re
import zlib
from pathlib import Path

from ...api.errors import Refusal
from ...numerics.progress import SILENT, Progress
from .. import limits
from ..formats import extension
from ..settings import Reading
from ..sheet import Sheet, Source
from .arff_reader import read_arff
from .decoding import Text, decode
from .delimited.delimited_reader import read_delimited, read_text
from .typed import read_parquet
from .workbooks.workbook_reader import read_workbook

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_READ_AT_ONCE = 300_000_000
"""One read is fastest, but cannot be cancelled. The rest of a larger file comes in blocks."""
_ARFF_START = re.compile(r"(?:[ \t]*(?:%[^\r\n]*)?[\r\n])*+[ \t]*@relation\b", re.IGNORECASE)


def read_file(path: Path, reading: Reading, progress: Progress = SILENT) -> Sheet:
    """The format is told by the content, since files are often named for a format that they are not in."""
    source = Source(path.name, path.absolute())
    try:
        data = _load(path, progress.part(0, 0.05))
        if data.startswith(WORKBOOK_STARTS):
            return read_workbook(data, source, reading, progress.part(0.05, 1))
        if data.startswith(b"PAR1") and (extension(path) == "parquet" or data.endswith(b"PAR1")):
            return read_parquet(data, source, progress.part(0.05, 1))
        progress(0.05)
        text = decode(data, reading)
        progress(0.1)
        if extension(path) == "arff" or _ARFF_START.match(text.head):
            return read_arff(text, source, progress.part(0.1, 1))
        return read_text(text, source, reading, progress.part(0.1, 1))
    except Refusal as refusal:
        raise Refusal(f"Cannot open '{path.name}'. {refusal}", flag=refusal.flag) from None


def read_pasted(pasted: str, reading: Reading, progress: Progress = SILENT) -> Sheet:
    if not pasted.strip():
        raise Refusal("The clipboard holds no table. Copy some cells, with their header, and paste again.")
    return read_delimited(
        Text(pasted.encode(errors="replace"), "utf-8"), Source("Pasted table"), reading, progress
    )


def _load(path: Path, progress: Progress) -> bytes:
    try:
        if path.is_dir():
            raise Refusal("It is a folder. Choose a file inside it.")
        limits.check_size(size := path.stat().st_size)
        with path.open("rb") as file, io.BytesIO(file.read(min(size, _READ_AT_ONCE))) as held:
            held.seek(0, io.SEEK_END)
            while block := file.read(2**22):
                limits.check_size(held.tell())  # A pipe does not tell its size.
                progress(held.tell() / (size or 1))
                held.write(block)
            data = held.getvalue()
    except FileNotFoundError:
        raise Refusal(
            f"There is no such file in '{path.absolute().parent}'. Check its name and folder."
        ) from None
    except OSError as error:
        raise Refusal(
            f"{error.strerror}. Close any program that has it open, and check that you may read it."
        ) from None
    return _unpacked(data, progress) if data.startswith(b"\x1f\x8b") else data


def _unpacked(data: bytes, progress: Progress) -> bytes:
    packed, size = io.BytesIO(data), 0
    try:
        with gzip.open(packed) as stream:
            # Measured first, so that a small file that unpacks to a huge one costs no memory.
            while block := stream.read(2**24):
                size += len(block)
                limits.check_size(size, "Unpacked, the file")
                progress(packed.tell() / len(data))
        return gzip.decompress(data)
    except (OSError, EOFError, zlib.error):
        raise Refusal("The compressed file is damaged or cut short. Get a fresh copy.") from None
