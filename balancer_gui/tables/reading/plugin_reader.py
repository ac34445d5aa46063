"""Opening a file with a plugin's format."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...api.errors import Refusal
from ...api.formats.file_format import LabelledTable, checked_table
from ...api.formats.metadata import NO_METADATA, ColumnMetadata
from ...api.formats.scratch import scratch_folder
from ...api.notes import Note
from ...numerics import arrow
from ...numerics.progress import Progress
from .. import limits
from ..formats import PluginFormat
from ..sheet import Cells, Sheet, Source
from ..spool import refusing_a_full_disk
from .layout.grid import Grid
from .typed import typed_sheet


def read_with(plugin: PluginFormat, path: Path, source: Source, progress: Progress) -> Sheet:
    notes: list[Note] = []
    with plugin.called(notes, progress) as context:
        try:
            answer = plugin.method.read(path, context)
        except UnicodeDecodeError as error:
            raise Refusal(
                f"It is damaged, or its text is not in {error.encoding}. Get a fresh copy."
            ) from None
        data = checked_table(answer)
    limits.check_width(data.table.num_columns)
    ending = plugin.method.extensions[0] if plugin.method.writes() else "csv"
    sheet = typed_sheet(data.table, replace(source, format=ending))
    columns = {
        name: _described(cells, data.about(given)) if isinstance(answer, LabelledTable) else _untyped(cells)
        for (name, cells), given in zip(sheet.columns.items(), data.table.column_names, strict=True)
    }
    return replace(sheet, columns=columns, notes=(*notes, *sheet.notes))


def read_copy_with(plugin: PluginFormat, data: bytes, source: Source, progress: Progress) -> Sheet:
    """For what was gzipped, or came through a pipe."""
    with scratch_folder() as folder:
        with refusing_a_full_disk():
            (path := Path(folder, f"table.{plugin.method.extensions[0]}")).write_bytes(data)
        return read_with(plugin, path, source, progress)


def _described(cells: Cells, about: ColumnMetadata) -> Cells:
    if about is NO_METADATA:
        return cells
    return replace(cells, metadata=about, declared="category" if about.categories else cells.declared)


def _untyped(cells: Cells) -> Cells:
    if cells.declared or not arrow.is_text(cells.values):
        return cells
    trimmed = Grid.of([Cells(cells.values)], 1, np.empty(len(cells.values), np.intp)).columns[0].values
    return Cells(arrow.blanked(trimmed, arrow.matches(trimmed, "^$")))
