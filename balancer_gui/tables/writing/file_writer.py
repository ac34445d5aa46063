"""Writing tables to files, or to text for the clipboard."""

import gzip
import io
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from ...messages import Note, Refusal, merged
from ...numerics.progress import SILENT, Progress
from ..formats import Format, Formats, PluginFormat, extension, writable
from .arff_writer import write_arff
from .delimited_writer import write_delimited
from .output import Dialect, Output, with_true_dates
from .parquet_writer import write_parquet
from .plugin_writer import write_with
from .whole_file import all_or_none, whole_file
from .workbook_writer import check_shape, write_workbook

_MOST_COPIED_CELLS = 5_000_000


def format_for(path: Path, formats: Formats = ()) -> Format | PluginFormat:
    found = writable(formats).get(extension(path))
    if found is None or (path.suffix.lower() == ".gz" and found not in ("csv", "tsv", "arff")):
        endings = ", ".join(f".{ending}" for ending in writable(formats))
        raise Refusal(
            f"Cannot tell from the name '{path.name}' which format to write. End it with one of {endings}."
        )
    return found


def check_fits(path: Path, rows: int, columns: int, formats: Formats = ()) -> None:
    """Refuse a table that is too large for the file's format."""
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
    forms = [format_for(path, formats) for path in outputs]
    dated = [] if all(map(_is_text, forms)) else with_true_dates([*outputs.values()], notes)
    with all_or_none():
        for done, ((path, output), form) in enumerate(zip(outputs.items(), forms, strict=True)):
            part = progress.part(done / len(outputs), (done + 1) / len(outputs))
            with opened(path, sources) as stream:
                notes += _write(
                    output if _is_text(form) else dated[done], stream, form, extension(path), dialect, part
                )
            if not (isinstance(form, PluginFormat) and form.method.keeps_codes):
                notes += _on_codes(output)
            if form != "xlsx":
                notes += _on_hidden_columns(output)
        progress(1)  # The last chance to cancel.
    return merged(dict.fromkeys(notes))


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
    notes = write_delimited(output, stream, Dialect("\t", dialect.decimal), progress)
    return stream.getvalue().decode(), notes


def _on_codes(output: Output) -> list[Note]:
    names = [name for name, book in output.codebooks.items() if book.codes or book.missing is not None]
    template = (
        "This format has no room for codes, so {columns} {columns:is|are} written with labels and plain "
        "gaps. "
        "SPSS and Stata files keep the codes."
    )
    return [Note.of("codes_left_out", template, columns=names)] if names else []


def _on_hidden_columns(output: Output) -> list[Note]:
    names = [name for name, book in output.codebooks.items() if book.metadata.hidden]
    template = "Only a workbook can hide a column, so {columns} {columns:is|are} visible in this file."
    return (
        [Note.of("hidden_shown", template, "warning", columns=names, flag="--skip-hidden")] if names else []
    )


def _is_text(form: Format | PluginFormat) -> bool:
    return form in ("csv", "tsv")


def _write(
    output: Output,
    stream: IO[bytes],
    form: Format | PluginFormat,
    ending: str,
    dialect: Dialect,
    progress: Progress,
) -> list[Note]:
    if isinstance(form, PluginFormat):
        return write_with(form, ending, output, stream, progress)
    if form == "xlsx":
        return write_workbook(output, stream, progress)
    if form == "parquet":
        return write_parquet(output, stream, progress)
    if form == "arff":
        return write_arff(output, stream, progress)
    return write_delimited(output, stream, dialect.for_format(form), progress)
