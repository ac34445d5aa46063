"""Writing tables to files, or to text for the clipboard."""

import gzip
import io
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from ...api.errors import Refusal
from ...api.note_merging import merged
from ...api.notes import Note
from ...numerics.progress import SILENT, Progress
from ..formats import WRITABLE, Format, extension
from .arff_writer import write_arff
from .delimited_writer import write_delimited
from .output import Dialect, Output
from .parquet_writer import write_parquet
from .whole_file import whole_file
from .workbook_writer import write_workbook

_MOST_COPIED_CELLS = 5_000_000


def format_for(path: Path) -> Format:
    found = WRITABLE.get(extension(path))
    if found is None or (path.suffix.lower() == ".gz" and found in ("xlsx", "parquet")):
        endings = ", ".join(f".{ending}" for ending in WRITABLE)
        raise Refusal(
            f"Cannot tell from the name '{path.name}' which format to write. End it with one of {endings}."
        )
    return found


def write_files(
    outputs: Mapping[Path, Output],
    dialect: Dialect,
    sources: Collection[Path] = (),
    progress: Progress = SILENT,
) -> list[Note]:
    """Write every file whole, or leave them all as they were. `sources` are never overwritten."""
    notes: list[Note] = []
    with ExitStack() as finish:
        for done, (path, output) in enumerate(outputs.items()):
            form, part = format_for(path), progress.part(done / len(outputs), (done + 1) / len(outputs))
            stream = finish.enter_context(opened(path, sources))
            notes += _write(output, stream, form, dialect, part)
            stream.flush()
        progress(1)  # The last chance to cancel.
    return merged(notes)


@contextmanager
def opened(path: Path, sources: Collection[Path]) -> Iterator[IO[bytes]]:
    """A file that is written whole or not at all, and packed if its name ends in .gz."""
    with whole_file(path, sources) as file:
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", 3, file, mtime=0) as packed:
                yield cast(IO[bytes], packed)
        else:
            yield file


def clipboard_text(output: Output, dialect: Dialect, progress: Progress = SILENT) -> tuple[str, list[Note]]:
    """Tab-separated and guarded, since it will be pasted into a spreadsheet."""
    if output.table.num_rows * output.table.num_columns > _MOST_COPIED_CELLS:
        raise Refusal("That is over 5 million cells, too many for the clipboard. Export to a file instead.")
    stream = io.BytesIO()
    notes = write_delimited(output, stream, Dialect("\t", dialect.decimal, for_excel=True), progress)
    return stream.getvalue().decode("utf-8-sig"), notes


def _write(
    output: Output, stream: IO[bytes], form: Format, dialect: Dialect, progress: Progress
) -> list[Note]:
    if form == "xlsx":
        return write_workbook(output, stream, progress)
    if form == "parquet":
        return write_parquet(output, stream, progress)
    if form == "arff":
        return write_arff(output, stream, progress)
    return write_delimited(output, stream, dialect.for_format(form), progress)
