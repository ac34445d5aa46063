"""Applies or inverts a saved recipe on another file and writes the result, streaming text and Parquet."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...batches.batch import NUMERIC_KINDS
from ...messages import Message, Note, Refusal, Tally, merged
from ...numerics import arrow
from ...numerics.progress import SILENT, Progress
from ...tables.formats import extension
from ...tables.reading.file_bytes import rereadable_path
from ...tables.settings import TableSettings
from ...tables.table import Table
from ...tables.table_parts import read_tables, read_whole_table
from ...tables.writing import Dialect, Output
from ...tables.writing.parts_writer import write_parts
from ..recipes.recipe_file import SavedRecipe
from ..replay import ABOUT_ABSENT_VALUES, Replay
from ..stages.stage import Stage
from .columns import originals_of, output_of, with_hidden_rows
from .export import ExportSettings, check_export

_ABOUT_ROLES = ("column_carried", "cannot_be_feature", "kind_from_recipe", "may_be_codes", "missing_as_class")
"""These notes on reading matter only for making synthetic rows, which applying never does."""
_LAYOUT_SETTINGS = ("sheet", "header_row", "separator", "quote", "escape", "encoding")
_FOUND_AFRESH = Note.of(
    "import_settings_ignored",
    "The recipe's import settings do not match this file, so the settings were detected automatically.",
    "warning",
)
_NO_HEADER = Note.of(
    "no_training_header",
    "The recipe does not list the training table's categories, so Weka may reject this file as a test set. "
    "Run the recipe on its training table, and save it again.",
    "warning",
)


def apply_to_file(
    replay: Replay,
    settings: TableSettings,
    path: Path,
    export: ExportSettings,
    progress: Progress = SILENT,
    *,
    like_source: bool = False,
) -> tuple[int, list[Note]]:
    """Write the result, and return its row count and notes. `like_source` keeps a text file's own dialect."""
    sizes: list[int] = []

    def convert(table: Table, notes: list[Note]) -> Output:
        output = _output(replay, table, export, notes)
        sizes.append(len(table))
        return output

    progress = replace(progress, label=Message("Applying the recipe to {name}", name=path.name))
    notes = convert_file(
        path,
        settings,
        replay,
        export,
        convert,
        progress,
        later_notes=lambda: replay.notes,
        like_source=like_source,
    )
    return sum(sizes), notes


def convert_file(
    path: Path,
    settings: TableSettings,
    replay: Replay,
    export: ExportSettings,
    convert: Callable[[Table, list[Note]], Output],
    progress: Progress,
    *,
    later_notes: Callable[[], list[Note]],
    finish: Callable[[Iterator[Output]], Iterator[Output]] = iter,
    like_source: bool = False,
    short_sections: bool = False,
) -> list[Note]:
    """Convert each chunk of the file, pass the results through `finish`, and write them as one file.

    `convert` may add to a chunk's notes. `later_notes` come between those on reading and on writing.
    """
    sources = [path, *(file for given in replay.files.values() for file in given.paths)]
    check_export(export, sources)
    tally = Tally()

    def output_parts(source: Path, settings: TableSettings) -> Iterator[tuple[Dialect, Output]]:
        reading = progress.part(0, 0.6)
        names = replay.column_names
        if replay.reads_all_rows:
            tables: Iterable[Table] = [read_whole_table(source, settings, reading, export.formats, names)]
        else:
            tables = read_tables(
                source, settings, replay.numeric, reading, export.formats, short_sections, names
            )
        for table in tables:
            notes = [note for note in table.notes if note.kind not in (*_ABOUT_ROLES, *ABOUT_ABSENT_VALUES)]
            output = convert(table, notes)
            for note in notes:
                tally.add(note)
            yield Dialect.like(table), output
        replay.require_matches()

    with rereadable_path(path) as source:
        try:
            dialect, first = next(rest := output_parts(source, settings))
        except Refusal:
            automatic = settings.with_reading(**dict.fromkeys(_LAYOUT_SETTINGS))
            if automatic == settings:
                raise
            dialect, first = next(rest := output_parts(source, automatic))
            tally.add(_FOUND_AFRESH)
        outputs = finish(chain([first], (output for _, output in rest)))
        dialect = dialect if like_source else export.dialect
        writing = progress.part(0.6, 1, Message("Writing {name}", name=export.path.name))
        written = write_parts(export.path, outputs, dialect, sources, writing, export.formats)
    return [*merged(_sorted_notes(tally.notes, settings)), *later_notes(), *written]


def _sorted_notes(notes: list[Note], settings: TableSettings) -> list[Note]:
    """Put the counts of cells made missing last, whichever chunk of the file they first came up in."""
    places = {name: at for at, name in enumerate(settings.columns)}
    return sorted(
        notes, key=lambda note: places.get(note.columns[0], 0) if note.kind == "made_missing" else -1
    )


def _output(replay: Replay, table: Table, export: ExportSettings, notes: list[Note]) -> Output:
    stage = replay.apply(table)
    notes += replay.layout_notes(table, stage)
    originals = originals_of(stage, stage.real, stage.new, (), notes) if export.extras.originals else {}
    output = output_of(stage, [stage.real], originals)
    output = with_hidden_rows(output, table.source, table.file_rows, stage.real.ids)
    output = replace(output, labels={})  # Those of one chunk of a file are not those of all of it.
    if replay.inverse:
        return _with_whole_numbers(output, stage)
    is_arff = extension(export.path) == "arff"
    return _with_training_header(output, replay.saved, notes) if is_arff else output


def _with_training_header(output: Output, saved: SavedRecipe, notes: list[Note]) -> Output:
    """Give the output the training table's labels and class column, which Weka needs in every file."""
    if (header := saved.header) is None:
        notes.append(_NO_HEADER)
        return output
    table = output.table
    kinds = dict(output.kinds)
    for position, name in enumerate(table.column_names):
        kind = saved.recipe.saved_for(name).kind
        is_empty_text = table[name].null_count == len(table) and kinds[name] == "text"
        if is_empty_text and kind in (*NUMERIC_KINDS, "date"):
            empty = pa.nulls(len(table), arrow.TEXT if kind == "date" else pa.float64())
            table = table.set_column(position, name, empty)
            kinds[name] = kind
    for name, column in header.items():
        if column.is_target and name not in table.column_names:
            position = min(column.position, table.num_columns)
            table = table.add_column(position, name, pa.nulls(len(table), arrow.TEXT))
    labels = {name: column.labels for name, column in header.items() if name in table.column_names}
    return replace(output, table=table, kinds={**kinds, **dict.fromkeys(labels, "category")}, labels=labels)


def _with_whole_numbers(output: Output, stage: Stage) -> Output:
    """Turn back into integers the whole numbers that the inverse gives as floats."""
    table = output.table
    kinds = dict(output.kinds)
    for position, (name, column) in enumerate(stage.columns.items()):
        if column.rescaled:
            numbers = stage.real.numbers[name]
            filled = numbers[~np.isnan(numbers)]
            if len(filled) and (np.abs(filled) < 2**53).all() and not (filled % 1).any():
                table = table.set_column(position, name, table[name].cast(pa.int64()))
                kinds[name] = "integer"
    return replace(output, table=table, kinds=kinds)
