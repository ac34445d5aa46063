"""Opening a file with a plugin's format."""

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ...api.formats.file_format import LabelledTable, checked_table
from ...api.formats.metadata import NO_METADATA, ColumnMetadata
from ...api.formats.scratch import scratch_folder
from ...messages import Note, Refusal
from ...numerics import arrow
from ...numerics.progress import Progress
from .. import limits
from ..formats import PluginFormat
from ..settings import Reading
from ..sheet import Cells, Sheet, Source
from ..spool import refusing_a_full_disk
from .decoding import decode_each
from .layout.grid import Grid
from .typed import typed_sheet


def read_with(
    plugin: PluginFormat, path: Path, source: Source, reading: Reading, progress: Progress
) -> Sheet:
    notes: list[Note] = []
    with plugin.called(notes, progress, reading.encoding) as context:
        try:
            answer = plugin.method.read(path, context)
        except UnicodeDecodeError as error:
            raise Refusal(
                f"It is damaged, or its text is not in {error.encoding}. Get a fresh copy."
            ) from None
        data = checked_table(answer)
    limits.check_width(data.table.num_columns)
    if data.undecoded:
        data, source = _decoded(data, source, reading, notes)
    ending = plugin.method.extensions[0] if plugin.method.writes() else "csv"
    sheet = typed_sheet(data.table, replace(source, format=ending))
    columns = {
        name: _described(cells, data.about(given)) if isinstance(answer, LabelledTable) else _untyped(cells)
        for (name, cells), given in zip(sheet.columns.items(), data.table.column_names, strict=True)
    }
    return replace(sheet, columns=columns, notes=(*notes, *sheet.notes))


def read_copy_with(
    plugin: PluginFormat, data: bytes, source: Source, reading: Reading, progress: Progress
) -> Sheet:
    """For what was gzipped, or came through a pipe."""
    with scratch_folder() as folder:
        with refusing_a_full_disk():
            (path := Path(folder, f"table.{plugin.method.extensions[0]}")).write_bytes(data)
        return read_with(plugin, path, source, reading, progress)


def _decoded(
    data: LabelledTable, source: Source, reading: Reading, notes: list[Note]
) -> tuple[LabelledTable, Source]:
    """Decode the names, labels and cells together, as the lines of one file."""
    table = data.table
    columns = {
        at: one.combine_chunks().dictionary_encode()
        for at, one in enumerate(table.columns)
        if arrow.is_text(one)
    }
    cells = {at: column.dictionary.to_pylist() for at, column in columns.items()}
    texts = [*chain.from_iterable(cells.values()), *table.column_names]
    for about in data.metadata.values():
        texts += [about.label, *about.value_labels.values()]
        texts += [code for code in (*about.value_labels, *about.missing_values) if isinstance(code, str)]
    foreign = [text for text in dict.fromkeys(texts) if not text.isascii()]
    decoded = decode_each([text.encode("latin-1") for text in foreign], reading)
    by_text: dict[Any, Any] = dict(zip(foreign, decoded.texts, strict=True))
    notes += decoded.notes

    def read(text: Any) -> Any:
        return by_text.get(text, text)

    values = table.columns
    for at, column in columns.items():
        values[at] = pa.array(list(map(read, cells[at])), arrow.TEXT).take(column.indices)
    metadata = {
        read(name): replace(
            about,
            label=read(about.label),
            value_labels={read(code): read(label) for code, label in about.value_labels.items()},
            missing_values=tuple(map(read, about.missing_values)),
        )
        for name, about in data.metadata.items()
    }
    table = pa.table(values, names=list(map(read, table.column_names)))
    return LabelledTable(table, metadata), replace(
        source, encoding=decoded.encoding, foreign_word=decoded.word
    )


def _described(cells: Cells, about: ColumnMetadata) -> Cells:
    if about is NO_METADATA:
        return cells
    return replace(cells, metadata=about, declared="category" if about.categories else cells.declared)


def _untyped(cells: Cells) -> Cells:
    if cells.declared or not arrow.is_text(cells.values):
        return cells
    trimmed = Grid.of([Cells(cells.values)], 1, np.empty(len(cells.values), np.intp)).columns[0].values
    return Cells(arrow.blanked(trimmed, arrow.matches(trimmed, "^$")))
