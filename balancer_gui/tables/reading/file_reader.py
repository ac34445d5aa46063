"""Makes a `Sheet` of pasted text or of a file, by detecting its format and calling its reader or plugin."""

import re
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from ...api.file_format import NO_METADATA, ColumnMetadata, LabelledTable, checked_sheets, checked_table
from ...api.scratch_folders import scratch_folder
from ...messages import Message, Note, Refusal
from ...numerics import arrow
from ...numerics.progress import SILENT, Progress
from .. import limits
from ..formats import Formats, PluginFormat, extension, reader_of
from ..settings import Reading
from ..sheet import Cells, Sheet, Source
from ..spool import refusing_a_full_disk
from .arff_reader import read_arff
from .decoding import DecodedText, decode, decode_cells
from .delimited.delimited_reader import read_delimited
from .file_bytes import GZIP_START, opened_file, read_bytes
from .layout.grid import trim_cells
from .parquet_reader import ENCRYPTED_PARQUET, read_parquet, sheet_from_arrow
from .sheet_choice import choose_listed_sheet
from .web_page_reader import is_web_page, read_web_page

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
START_BYTES = 256
PARQUET_START = b"PAR1"
_ARFF_START = re.compile(r"(?:[ \t]*(?:%[^\r\n]*)?[\r\n])*+[ \t]*@relation\b", re.IGNORECASE)


def read_file(path: Path, reading: Reading, progress: Progress = SILENT, formats: Formats = ()) -> Sheet:
    """Detect the format from the content, since files are often named for a format that they are not in."""
    source = Source.of(path)
    with opened_file(path) as file:
        start = file.peek(START_BYTES)
        size = path.stat().st_size
        is_plain_file = file.seekable() and not start.startswith(GZIP_START)
        if is_plain_file and (plugin := reader_of(path, start, formats)):
            limits.check_size(size)
            return _read_with_plugin(plugin, path, source, reading, progress)
        data = read_bytes(file, size, progress.part(0, 0.05))
        if plugin := reader_of(path, data, formats):
            # A plugin needs a path, so what was gzipped or came through a pipe gets a temporary file.
            with scratch_folder() as folder:
                copy = folder / f"table.{plugin.method.extensions[0]}"
                with refusing_a_full_disk():
                    copy.write_bytes(data)
                return _read_with_plugin(plugin, copy, source, reading, progress.part(0.05, 1))
        if data.startswith(WORKBOOK_STARTS):
            from .workbooks.workbook_reader import read_workbook  # Many runs never need it.

            return read_workbook(data, source, reading, progress.part(0.05, 1))
        if is_parquet(path, data[:4], data[-4:]):
            return read_parquet(data, source, progress.part(0.05, 1))
        if data.startswith(b"PARE") and data.endswith(b"PARE"):
            raise Refusal.of("encrypted_file", ENCRYPTED_PARQUET)
        progress(0.05)
        text = decode(data, reading, progress.part(0.05, 0.1))
        source = replace(source, non_ascii_word=text.word)
        progress(0.1)
        if is_arff(path, text):
            return read_arff(text, source, progress.part(0.1, 1))
        if is_web_page(path, text):
            return read_web_page(text, source, reading, progress.part(0.1, 1))
        return read_delimited(text, source, reading, progress.part(0.1, 1))


def read_pasted(pasted: str, reading: Reading, progress: Progress = SILENT) -> Sheet:
    if not pasted.strip():
        raise Refusal.of(
            "empty_clipboard",
            "There is no table on the clipboard. Copy the cells and their header row, and paste again.",
        )
    text = DecodedText.of_bytes(pasted.encode(errors="replace"))
    return read_delimited(text, Source("Pasted table"), reading, progress)


def is_parquet(path: Path, start: bytes, end: bytes) -> bool:
    """Judge by the file's name, and by its first and last four bytes."""
    return start == PARQUET_START and (extension(path) == "parquet" or end == PARQUET_START)


def is_arff(path: Path, text: DecodedText) -> bool:
    return extension(path) == "arff" or _ARFF_START.match(text.head) is not None


def _read_with_plugin(
    plugin: PluginFormat, path: Path, source: Source, reading: Reading, progress: Progress
) -> Sheet:
    notes: list[Note] = []
    with plugin.calling(notes, progress, reading.encoding) as context:
        try:
            if sheets := checked_sheets(
                plugin.method.sheets(path, replace(context, progress=progress.part(0, 0)))
            ):
                name = choose_listed_sheet(sheets, reading.sheet, notes)
                source = replace(source, sheet=name, sheets=tuple(sheet.name for sheet in sheets))
            answer = plugin.method.read(path, replace(context, sheet=source.sheet))
        except UnicodeDecodeError as error:
            template = Message(
                "The file is damaged, or its text does not match the encoding {encoding}. "
                "Get a new copy of the file."
            )
            raise Refusal.of("damaged_file", template, encoding=error.encoding) from None
        data = checked_table(answer)
    limits.check_width(data.table.num_columns)
    if data.undecoded:
        data, source = _decode_table(data, source, reading, notes)
    export_format = plugin.method.extensions[0] if plugin.method.writes() else "csv"
    sheet = sheet_from_arrow(data.table, replace(source, format=export_format))
    is_labelled = isinstance(answer, LabelledTable)
    columns = {
        name: _with_metadata(cells, data.about(original_name)) if is_labelled else _as_untyped_text(cells)
        for (name, cells), original_name in zip(sheet.columns.items(), data.table.column_names, strict=True)
    }
    return replace(sheet, columns=columns, notes=(*notes, *sheet.notes))


def _decode_table(
    data: LabelledTable, source: Source, reading: Reading, notes: list[Note]
) -> tuple[LabelledTable, Source]:
    """Decode the names, labels and cells together, as the lines of one file."""
    table = data.table
    columns = {
        position: column.combine_chunks().dictionary_encode()
        for position, column in enumerate(table.columns)
        if arrow.is_text(column)
    }
    cells = {position: column.dictionary.to_pylist() for position, column in columns.items()}
    texts = [*chain.from_iterable(cells.values()), *table.column_names]
    for metadata in data.metadata.values():
        codes = (*metadata.value_labels, *metadata.missing_values)
        texts += [metadata.label, *metadata.value_labels.values()]
        texts += [code for code in codes if isinstance(code, str)]
    non_ascii = [text for text in dict.fromkeys(texts) if not text.isascii()]
    decoded, source = decode_cells([text.encode("latin-1") for text in non_ascii], source, reading, notes)
    replacements: dict[Any, Any] = dict(zip(non_ascii, decoded, strict=True))

    def decode(text: Any) -> Any:
        return replacements.get(text, text)

    values = table.columns
    for position, column in columns.items():
        values[position] = pa.array(list(map(decode, cells[position])), arrow.TEXT).take(column.indices)
    all_metadata = {
        decode(name): replace(
            metadata,
            label=decode(metadata.label),
            value_labels={decode(code): decode(label) for code, label in metadata.value_labels.items()},
            missing_values=tuple(map(decode, metadata.missing_values)),
        )
        for name, metadata in data.metadata.items()
    }
    return LabelledTable(pa.table(values, names=list(map(decode, table.column_names))), all_metadata), source


def _with_metadata(cells: Cells, metadata: ColumnMetadata) -> Cells:
    if metadata is NO_METADATA:
        return cells
    return replace(cells, metadata=metadata, declared="category" if metadata.categories else cells.declared)


def _as_untyped_text(cells: Cells) -> Cells:
    if cells.declared or not arrow.is_text(cells.values):
        return cells
    trimmed = trim_cells(cells)[0].values
    return Cells(arrow.with_nulls(trimmed, arrow.matches(trimmed, "^$")))
