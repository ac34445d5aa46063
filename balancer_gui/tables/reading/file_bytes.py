"""Getting at a file's bytes, whether it is plain, gzipped or a pipe."""

import gzip
import io
import shutil
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ...api.formats.scratch import scratch_folder
from ...messages import Refusal
from ...numerics.progress import Progress
from .. import limits
from ..spool import refusing_a_full_disk

GZIP_START = b"\x1f\x8b"
_READ_AT_ONCE = 300_000_000
"""One read is fastest, but cannot be cancelled. The rest of a larger file comes in blocks."""


@contextmanager
def opened_file(path: Path) -> Iterator[io.BufferedReader]:
    """Whatever goes wrong inside the block becomes a refusal that names the file."""
    try:
        with _refusing_unreadable(path), path.open("rb") as file:
            yield file
    except Refusal as refusal:
        refusal.args = (f"Cannot open '{path.name}'. {refusal}",)
        raise


def all_bytes(file: io.BufferedReader, size: int, progress: Progress) -> bytes:
    """Unpacked, if they are gzipped."""
    limits.check_size(size)
    with io.BytesIO(file.read(min(size, _READ_AT_ONCE))) as held:
        held.seek(0, io.SEEK_END)
        while block := file.read(2**22):
            limits.check_size(held.tell())  # A pipe does not tell its size.
            progress(held.tell() / (size or 1))
            held.write(block)
        data = held.getvalue()
    return _unpacked(data, progress) if data.startswith(GZIP_START) else data


@contextmanager
def rereadable(path: Path) -> Iterator[Path]:
    """The path itself, or a temporary copy of the same name if it is a pipe, which can be read only once."""
    with ExitStack() as cleanup:
        with opened_file(path) as file, refusing_a_full_disk():
            if not file.seekable():
                folder = cleanup.enter_context(scratch_folder())
                path = Path(folder, path.name)
                with path.open("wb") as copy:
                    shutil.copyfileobj(file, copy)
        yield path


@contextmanager
def _refusing_unreadable(path: Path) -> Iterator[None]:
    try:
        if path.is_dir():
            raise Refusal("It is a folder. Choose a file inside it.")
        yield
    except FileNotFoundError:
        raise Refusal(
            f"There is no such file in '{path.absolute().parent}'. Check its name and folder."
        ) from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise Refusal("The compressed file is damaged or cut short. Get a fresh copy.") from None
    except OSError as error:
        raise Refusal(
            f"{error.strerror or error}. Close any program that has it open, and check that you may read it."
        ) from None


def _unpacked(data: bytes, progress: Progress) -> bytes:
    packed, size = io.BytesIO(data), 0
    with gzip.open(packed) as stream:
        # Measured first, so that a small file that unpacks to a huge one costs no memory.
        while block := stream.read(2**24):
            size += len(block)
            limits.check_size(size, "Unpacked, the file")
            progress(packed.tell() / len(data))
    return gzip.decompress(data)
