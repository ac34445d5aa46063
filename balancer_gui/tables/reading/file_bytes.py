"""Reads the bytes of a plain file, a gzipped file or a pipe, and explains why a file cannot be opened."""

import gzip
import io
import shutil
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ...api.scratch_folders import scratch_folder
from ...messages import Message, Refusal
from ...numerics.progress import Progress
from .. import limits
from ..spool import refusing_a_full_disk

GZIP_START = b"\x1f\x8b"
_READ_AT_ONCE = 300_000_000
"""One read is fastest, but cannot be cancelled. The rest of a larger file comes in blocks."""


@contextmanager
def opened_file(path: Path) -> Iterator[io.BufferedReader]:
    """Open the file. Any failure to read it inside the block becomes a refusal that names the file."""
    try:
        with _refusing_unreadable(path), path.open("rb") as file:
            yield file
    except Refusal as refusal:
        refusal.args = (Message("Cannot open '{name}'. {reason}", name=path.name, reason=refusal.message),)
        raise


def read_bytes(file: io.BufferedReader, size: int, progress: Progress) -> bytes:
    """Return all of the file's bytes, decompressed if they are gzipped."""
    limits.check_size(size)
    with io.BytesIO(file.read(min(size, _READ_AT_ONCE))) as buffer:
        buffer.seek(0, io.SEEK_END)
        while block := file.read(2**22):
            limits.check_size(buffer.tell())  # A pipe does not report its size.
            progress(buffer.tell() / (size or 1))
            buffer.write(block)
        data = buffer.getvalue()
    return _decompress(data, progress) if data.startswith(GZIP_START) else data


@contextmanager
def rereadable_path(path: Path) -> Iterator[Path]:
    """Yield the path, or a temporary copy of the same name if it is a pipe, which can be read only once."""
    with ExitStack() as cleanup:
        with opened_file(path) as file, refusing_a_full_disk():
            if not file.seekable():
                path = cleanup.enter_context(scratch_folder()) / path.name
                with path.open("wb") as copy:
                    shutil.copyfileobj(file, copy)
        yield path


@contextmanager
def _refusing_unreadable(path: Path) -> Iterator[None]:
    try:
        if path.is_dir():
            raise Refusal.of("not_a_file", "This is a folder. Choose a file inside it.")
        yield
    except FileNotFoundError:
        template = Message("The file was not found in '{folder}'. Check the file name and the folder.")
        raise Refusal.of("file_not_found", template, folder=str(path.absolute().parent)) from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        template = Message("The compressed file is damaged or incomplete. Get a new copy of the file.")
        raise Refusal.of("damaged_file", template) from None
    except OSError as error:
        template = Message(
            "{reason}. "
            "Close any program that is using the file, and check that you have permission to read it."
        )
        raise Refusal.of("unreadable_file", template, reason=error.strerror or str(error)) from None


def _decompress(data: bytes, progress: Progress) -> bytes:
    with gzip.open(packed := io.BytesIO(data)) as stream:
        # The size is measured first, so that a small file that unpacks to a huge one costs no memory.
        while stream.read(2**24):
            limits.check_size(stream.tell(), "unpacked_file")
            progress(packed.tell() / len(data))
    return gzip.decompress(data)
