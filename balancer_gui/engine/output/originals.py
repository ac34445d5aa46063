"""The normalised columns in their original units, to export beside them."""

import numpy as np
import pyarrow as pa

from ...api.context import Context
from ...api.notes import Note
from ...api.phrases import quoted
from ...numerics.arrays import Floats
from ...tables import arrow
from ...tables.settings import Kind
from ..plugins.faults import calling_plugin
from ..result import Result
from ..stages.stage import Block, Stage
from .export import free_name, in_type_of, joined


def originals_of(
    result: Result, real: Block, new: Block, notes: list[Note]
) -> dict[str, tuple[pa.ChunkedArray, Kind]]:
    """A row made after a normaliser gets its value by the inverse, or stays empty if there is no exact
    one.
    """
    last, columns, unknown = result.last, {}, []
    made, parents = _as_first_made(result, new), last.lineage.parents(new.ids)[:, 0]
    copies = np.flatnonzero(last.lineage.copies(new.ids) & (parents < len(result.table)))
    for name, column in result.table.columns.items():
        if name not in last.normalised:
            continue
        parts = [column.values.take(real.ids)]
        if len(new):
            numbers = made.get(name, np.full(len(new), np.nan))
            if arrow.is_numeric(column.values):
                numbers[copies] = arrow.floats(column.values.take(parents[copies]))
            if (np.isnan(numbers) & ~np.isnan(new.numbers[:, last.number_names.index(name)])).any():
                unknown.append(name)
            if arrow.is_numeric(column.values):
                parts.append(in_type_of(column, numbers))
            else:
                parts.append(pa.nulls(len(new), column.values.type))
        columns[free_name(f"{name}_original", last.table, notes)] = (joined(parts), column.kind)
    if unknown:
        notes.append(
            Note.plain(
                f"Some new rows have no original value in {quoted(unknown)}: "
                "they were made after a step that has no exact inverse, or from a gap."
            )
        )
    return columns


def _as_first_made(result: Result, new: Block) -> dict[str, Floats]:
    found: dict[str, Floats] = {}
    for index, outcome in enumerate(result.outcomes):
        stage = outcome.after
        born = np.flatnonzero((new.ids >= outcome.before.lineage.next_id) & (new.ids < stage.lineage.next_id))
        if len(born):
            block = stage.new.take(np.searchsorted(stage.new.ids, new.ids[born]))
            for name, values in _unwound(result, index, stage, block).items():
                found.setdefault(name, np.full(len(new), np.nan))[born] = values
    return found


def _unwound(result: Result, index: int, stage: Stage, block: Block) -> dict[str, Floats]:
    columns = dict(zip(stage.number_names, block.numbers.T, strict=True))
    for name, codes in zip(stage.category_names, block.categories.T, strict=True):
        if arrow.is_numeric(levels := stage.table.columns[name].levels.values):
            columns[name] = np.append(arrow.floats(levels), np.nan)[codes]
    for outcome in reversed(result.outcomes[:index]):
        if (fit := outcome.fit) is not None:
            values = np.column_stack([columns[name] for name in fit.columns])
            with calling_plugin(outcome.title):
                exact = fit.method.has_inverse() and fit.method.inverse_is_exact()
                values = fit.inverse(values, Context()) if exact else np.full_like(values, np.nan)
            columns |= zip(fit.columns, values.T, strict=True)
    return columns
