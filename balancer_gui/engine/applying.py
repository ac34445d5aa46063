"""Applying a saved recipe to another file."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from ..api.arrays import Floats
from ..api.errors import Refusal
from ..api.progress import SILENT, Progress
from ..tables.notes import Note
from ..tables.reading import read_file
from ..tables.settings import Found, Kind, Reading, TableSettings
from ..tables.table import Table, TableMaker, require_columns
from ..tables.writing import Dialect, Output, write_files
from .deliver import Delivery, check_delivery
from .export import free_name, nullable
from .normalising import as_floats
from .recipe import Recipe
from .refitless import Normalisers, Tally


def settings_for_applying(recipe: Recipe, normalisers: Normalisers) -> Recipe:
    """The recipe's choices about reading, as far as they can hold for another file."""
    kept = {
        name: Found(kind="text" if found.kind == "text" else None, decimal=found.decimal)
        for name, found in recipe.found.items()
    }
    recipe = recipe.but(target=None, guess_target=False, found=kept)
    if not normalisers.inverse:
        return recipe
    # What is inverted is an export, which owes nothing to how the source was saved.
    kept = {name: found.but(decimal=None) for name, found in kept.items() if name not in normalisers.ranges}
    return recipe.but(reading=Reading(code_page=recipe.reading.code_page), columns={}, found=kept)


def apply_to_file(
    normalisers: Normalisers,
    settings: TableSettings,
    path: Path,
    delivery: Delivery,
    progress: Progress = SILENT,
    *,
    like_source: bool = False,
) -> tuple[int, list[Note]]:
    """Returns the number of rows written, and the notes.

    With `like_source`, text is saved as the file was.
    """
    check_delivery(delivery, path)
    sheet = read_file(path, settings.reading, progress.part(0, 0.3, f"Reading {path.name}"))
    table = TableMaker(sheet).make(settings.for_columns(sheet.columns), progress=progress.part(0.3, 0.5))
    tally = Tally()
    output = applied(table, normalisers, tally, delivery.extras.originals, progress.part(0.5, 0.6))
    dialect = Dialect.like(table) if like_source else delivery.dialect
    notes = write_files({delivery.path: output}, dialect, [path], progress.part(0.6, 1, "Writing"))
    reading_notes = [*sheet.notes, *(note for column in table.columns.values() for note in column.notes)]
    return len(table), [*reading_notes, *normalisers.notes(tally), *notes]


def applied(
    table: Table, normalisers: Normalisers, tally: Tally, originals: bool = False, progress: Progress = SILENT
) -> Output:
    """Columns are matched by name. The others pass through."""
    columns: dict[str, tuple[pa.Array, Kind]] = {n: (c.values, c.kind) for n, c in table.columns.items()}
    for name, values in normalisers.run(numbers_of(table, normalisers), tally, progress).items():
        if originals:
            columns[free_name(f"{name}_original", table, [])] = columns[name]
        whole = normalisers.inverse and _all_whole(values)
        columns[name] = (
            (nullable(values).cast(pa.int64()), "integer") if whole else (nullable(values), "number")
        )
    return Output(
        pa.table({n: pair[0] for n, pair in columns.items()}), {n: pair[1] for n, pair in columns.items()}
    )


def numbers_of(table: Table, normalisers: Normalisers) -> dict[str, Floats]:
    require_columns(normalisers.ranges, table.columns)
    columns = [table.columns[name] for name in normalisers.ranges]
    for note in (note for column in columns for note in column.notes if note.blocks):
        raise Refusal(note.with_flags())
    return {column.name: as_floats(column, column.values) for column in columns}


def _all_whole(values: Floats) -> bool:
    filled = values[~np.isnan(values)]
    return bool(len(filled) and np.abs(filled).max() < 2**53 and (filled == np.rint(filled)).all())
