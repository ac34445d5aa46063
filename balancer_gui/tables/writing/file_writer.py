"""Writes tables to files, each in the format that its extension names, or as text for the clipboard."""

import gzip
import io
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from ...messages import Message, Note, Refusal, merged
from ...numerics.progress import SILENT, Progress
from ..formats import Format, Formats, PluginFormat, extension, writable
from .arff_writer import write_arff
from .atomic_files import all_or_none, atomic_write
from .delimited_writer import write_delimited
from .output import Dialect, Output, with_typed_dates
from .parquet_writer import write_parquet
from .plugin_writer import write_with_plugin
from .workbook_writer import check_shape, write_workbook

_MOST_COPIED_CELLS = 5_000_000
_TEXT_FORMATS = ("csv", "tsv")
_TYPED_WRITERS = {"xlsx": write_workbook, "parquet": write_parquet, "arff": write_arff}


def format_for(path: Path, formats: Formats = ()) -> Format | PluginFormat:
    found = writable(formats).get(extension(path))
    if found is None or (path.suffix.lower() == ".gz" and found not in ("csv", "tsv", "arff")):
        raise Refusal.of(
            "unknown_extension",
            "Cannot choose a format for the file name '{name}'. "
            "End the name with one of these extensions: {extensions}.",
            name=path.name,
            extensions=", ".join(f".{ending}" for ending in writable(formats)),
        )
    return found


def check_fits(path: Path, rows: int, columns: int, formats: Formats = ()) -> None:
    if format_for(path, formats) == "xlsx":
        check_shape(rows, columns)


def write_files(
    outputs: Mapping[Path, Output],
    dialect: Dialect,
    sources: Collection[Path] = (),
    progress: Progress = SILENT,
    formats: Formats = (),
) -> list[Note]:
    """Write every file whole, or leave them all as they were. `sources` are never overwritten."""
    notes: list[Note] = []
    file_formats = [format_for(path, formats) for path in outputs]
    is_all_text = all(file_format in _TEXT_FORMATS for file_format in file_formats)
    typed = [] if is_all_text else with_typed_dates([*outputs.values()], notes)
    with all_or_none():
        for index, (path, output) in enumerate(outputs.items()):
            file_format = file_formats[index]
            part = progress.part(index / len(outputs), (index + 1) / len(outputs))
            with open_for_writing(path, sources) as stream:
                if isinstance(file_format, PluginFormat):
                    notes += write_with_plugin(file_format, extension(path), typed[index], stream, part)
                elif file_format in _TEXT_FORMATS:
                    notes += write_delimited(output, stream, dialect.for_format(file_format), part)
                else:
                    notes += _TYPED_WRITERS[file_format](typed[index], stream, part)
            notes += _lost_metadata_notes(output, file_format)
        progress(1)  # This is the last chance to cancel.
    return merged(notes)


@contextmanager
def open_for_writing(path: Path, sources: Collection[Path]) -> Iterator[IO[bytes]]:
    """Open a file that is written whole or not at all, and is gzipped if its name ends in .gz."""
    with atomic_write(path, sources) as file:
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", 3, file, mtime=0) as packed:
                yield cast(IO[bytes], packed)
        else:
            yield file


def clipboard_text(output: Output, dialect: Dialect, progress: Progress = SILENT) -> tuple[str, list[Note]]:
    """Return tab-separated text with formulas guarded, since it will be pasted into a spreadsheet."""
    if output.table.num_rows * output.table.num_columns > _MOST_COPIED_CELLS:
        raise Refusal.of(
            "too_large_to_copy",
            "Cannot copy more than 5 million cells to the clipboard. Export to a file instead.",
        )
    stream = io.BytesIO()
    notes = write_delimited(output, stream, Dialect("\t", dialect.decimal), progress)
    return stream.getvalue().decode(), notes


def _lost_metadata_notes(output: Output, file_format: Format | PluginFormat) -> Iterator[Note]:
    coded = [name for name, book in output.codebooks.items() if book.codes or book.missing is not None]
    if coded and not (isinstance(file_format, PluginFormat) and file_format.method.keeps_codes):
        template = Message(
            "This format cannot store the codes of categories or missing values, so {columns:column|columns} "
            "{columns} {columns:is|are} written without codes. To keep the codes, export as SPSS or Stata."
        )
        yield Note.of("codes_left_out", template, columns=coded)
    hidden = [name for name, book in output.codebooks.items() if book.metadata.hidden]
    if hidden and file_format != "xlsx":
        template = Message(
            "The hidden {columns:column|columns} {columns} {columns:is|are} visible in this file, "
            "because only a workbook can hide columns."
        )
        yield Note.of("hidden_shown", template, "warning", columns=hidden, flag="--skip-hidden")
