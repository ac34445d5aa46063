"""Applying a saved recipe to another file. Text and Parquet go a part at a time, in bounded memory."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...api import note_merging
from ...api.errors import Refusal
from ...api.notes import Note
from ...numerics.arrays import Floats
from ...numerics.progress import SILENT, Progress
from ...tables.reading.file_bytes import rereadable
from ...tables.settings import Found, Kind, Reading, TableSettings
from ...tables.table import Table, require_columns
from ...tables.table_parts import read_tables
from ...tables.writing import Dialect, Output
from ...tables.writing.parts_writer import write_parts
from ..recipes.spec import RecipeSpec
from ..replay import Normalisers, Tally
from ..steps.normalising import as_floats
from .deliver import Delivery, check_delivery
from .export import free_name, nullable

_ABOUT_ROLES = ("column_carried", "cannot_be_feature", "kind_from_recipe")


def settings_for_applying(recipe: RecipeSpec, normalisers: Normalisers) -> RecipeSpec:
    """The recipe's choices about reading, as far as they can hold for another file."""

    def is_spelled(name: str, found: Found) -> bool:
        return found.kind in ("text", "category") and name not in normalisers.ranges

    kept = {
        name: Found(kind=found.kind if is_spelled(name, found) else None, decimal=found.decimal)
        for name, found in recipe.found.items()
    }
    recipe = recipe.but(target=None, guess_target=False, found=kept)
    if not normalisers.inverse:
        return recipe
    # What is inverted is an export, which owes nothing to how the source was saved.
    kept = {name: found.but(decimal=None) for name, found in kept.items() if name not in normalisers.ranges}
    return recipe.but(
        reading=Reading(code_page=recipe.reading.code_page, keep_all_rows=recipe.reading.keep_all_rows),
        columns={},
        found=kept,
    )


def apply_to_file(
    normalisers: Normalisers,
    settings: TableSettings,
    path: Path,
    delivery: Delivery,
    progress: Progress = SILENT,
    *,
    like_source: bool = False,
) -> tuple[int, list[Note]]:
    """Returns the number of rows, and the notes. With `like_source`, text is saved as the file was."""
    check_delivery(delivery, path)
    tally, notes, sizes = Tally(), note_merging.Tally(), list[int]()

    def tables(settings: TableSettings) -> Iterator[Table]:
        reading = progress.part(0, 0.6, f"Normalising {path.name}")
        for table in read_tables(source, settings, normalisers.ranges, reading):
            require_columns(normalisers.ranges, table.columns)
            for note in table.notes:
                if note.kind not in _ABOUT_ROLES:
                    notes.add(note)
            sizes.append(len(table))
            yield table

    def output_of(table: Table) -> Output:
        return _applied(table, normalisers, tally, delivery.extras.originals, settings)

    with rereadable(path) as source:
        try:
            first = next(rest := tables(settings))
        except Refusal:
            automatic = settings.with_reading(sheet=None, header_row=None, separator=None, encoding=None)
            if automatic == settings:
                raise
            first = next(rest := tables(automatic))
            notes.add(
                Note.plain(
                    "The import settings do not fit this file, so its layout was found afresh.", "warning"
                )
            )
        dialect, outputs = (
            Dialect.like(first) if like_source else delivery.dialect,
            map(output_of, chain([first], rest)),
        )
        written = write_parts(delivery.path, outputs, dialect, [path], progress.part(0.6, 1, "Writing"))
    return sum(sizes), [*notes.notes, *normalisers.notes(tally), *written]


def numbers_of(table: Table, normalisers: Normalisers) -> dict[str, Floats]:
    columns = [table.columns[name] for name in normalisers.ranges]
    for note in (note for column in columns for note in column.notes if note.blocks):
        raise Refusal(note.with_flags())
    return {column.name: as_floats(column, column.values) for column in columns}


def _applied(
    table: Table, normalisers: Normalisers, tally: Tally, originals: bool, settings: TableSettings
) -> Output:
    """Columns are matched by name. The others pass through."""
    values = {name: column.values for name, column in table.columns.items()}
    kinds: dict[str, Kind] = {name: column.kind for name, column in table.columns.items()}
    for name, numbers in normalisers.run(numbers_of(table, normalisers), tally).items():
        if originals:
            kept = free_name(f"{name}_original", table, [])
            values[kept], kinds[kept] = values[name], kinds[name]
        whole = normalisers.inverse and _all_whole(numbers)
        values[name] = nullable(numbers).cast(pa.int64()) if whole else nullable(numbers)
        kinds[name] = "integer" if whole else "number"
    for name in table.columns:
        if settings.choice(name).kind == "number" and pa.types.is_integer(values[name].type):
            values[name] = values[name].cast(pa.float64(), safe=False)  # A later part may hold fractions.
    return Output(pa.table(values), kinds)


def _all_whole(values: Floats) -> bool:
    filled = values[~np.isnan(values)]
    return bool(len(filled) and np.abs(filled).max() < 2**53 and (filled == np.rint(filled)).all())
