"""Turning a stage's arrays back into cells, as an export writes them."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...numerics import arrow
from ...numerics.arrays import Floats, Ints
from .block import Block
from .lineage import Lineage
from .schema import StageColumn, Untouched
from .stage import Stage

_WIDE_DECIMAL = pa.decimal128(38, 9)


def column_of(stage: Stage, blocks: Sequence[Block], name: str) -> pa.ChunkedArray:
    """The blocks' cells, one after the other. Each block holds only real rows or only new ones."""
    return joined([cells_in(stage, block, name) for block in blocks])


def cells_of(stage: Stage, rows: Block, name: str) -> pa.ChunkedArray:
    """One column of a block that may mix real and new rows."""
    is_new = rows.ids >= stage.source_rows
    if is_new.all() or not is_new.any():
        return column_of(stage, [rows], name)
    rows = rows.with_columns([name])
    cells = column_of(stage, [rows.where(~is_new), rows.where(is_new)], name)
    return cells.take(np.argsort(np.argsort(is_new, kind="stable")))


def cells_in(stage: Stage, block: Block, name: str) -> pa.Array:
    column = stage.columns[name]
    if column.rescaled:
        return nullable(block.numbers[name])
    if len(block) and block.ids[0] >= stage.source_rows:
        return _new_cells(column, block, stage.lineage)
    cells = untouched_cells(column.untouched, block.ids)
    return _repaired(cells, block.numbers[name]) if column.edits else cells


def text_columns(stage: Stage) -> list[str]:
    """Return the columns whose cells are anything but numbers."""
    return [
        name
        for name, column in stage.columns.items()
        if not (column.rescaled or arrow.is_numeric(column.untouched.values))
    ]


def untouched_cells(untouched: Untouched, ids: Ints) -> pa.Array:
    is_all = len(ids) == len(untouched.values) and bool((ids[1:] > ids[:-1]).all())
    return untouched.values if is_all else untouched.values.take(ids)


def nullable(numbers: Floats) -> pa.Array:
    gaps = np.isnan(numbers)
    return pa.array(numbers, mask=gaps if np.count_nonzero(gaps) else None)


def joined(parts: list[pa.Array]) -> pa.ChunkedArray:
    return pa.chunked_array(_in_one_type(parts))


def in_type_of(untouched: Untouched, numbers: Floats) -> pa.Array:
    """New rows' numbers in the column's own type, where that holds them."""
    kind = untouched.values.type
    if not arrow.is_numeric(untouched.values) or (pa.types.is_integer(kind) and untouched.kind == "number"):
        return nullable(numbers)
    return _cast_if_fitting(numbers, kind)


def _new_cells(column: StageColumn, block: Block, lineage: Lineage) -> pa.Array:
    if column.name in block.numbers:
        return in_type_of(column.untouched, block.numbers[column.name])
    if column.name in block.categories:
        return arrow.picked(column.levels.values, block.categories[column.name])
    if column.role == "target":
        return arrow.picked(column.levels.values, block.labels)
    if column.untouched.codebook.metadata.is_weight:
        weights = arrow.picked(column.untouched.values, lineage.ancestors(block.ids))
        return weights.fill_null(1) if arrow.is_numeric(weights) else weights
    if lineage.has_whole_copies:
        return arrow.picked(
            column.untouched.values, lineage.originals(block.ids, len(column.untouched.values))
        )
    if block.ids.min() >= len(column.untouched.values):
        return pa.nulls(len(block), column.untouched.values.type)
    return arrow.picked(column.untouched.values, column.untouched.positions(block.ids))


def _repaired(cells: pa.Array, numbers: Floats) -> pa.Array:
    """A cell that no step changed stays as it came in, with every digit."""
    before = arrow.floats(cells)
    changed = (before != numbers) & ~(np.isnan(before) & np.isnan(numbers))
    if not changed.any():
        return cells
    kept, made = _in_one_type([cells, _cast_if_fitting(np.where(changed, numbers, np.nan), cells.type)])
    return pc.if_else(changed, made, kept)


def _cast_if_fitting(numbers: Floats, kind: pa.DataType) -> pa.Array:
    values = nullable(numbers)
    try:
        return (pc.round(values, kind.scale) if pa.types.is_decimal(kind) else values).cast(kind)
    except pa.ArrowInvalid:
        return values


def _in_one_type(parts: list[pa.Array]) -> list[pa.Array]:
    """Whole numbers give way to floats, or to decimals where floats would lose their digits."""
    if all(part.type == parts[0].type for part in parts[1:]):
        return parts
    floats = [arrow.floats(part) for part in parts]
    exact = [
        numbers for part, numbers in zip(parts, floats, strict=True) if not pa.types.is_floating(part.type)
    ]
    if any((np.abs(numbers) > 2**53).any() for numbers in exact) and not any(
        (np.abs(numbers) >= 1e29).any() for numbers in floats
    ):
        return [part.cast(_WIDE_DECIMAL, safe=False) for part in parts]
    return [nullable(numbers) for numbers in floats]
