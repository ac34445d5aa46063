"""Turning a stage's rows back into the table's own columns."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...api.notes import Note
from ...numerics.arrays import NONE, Floats, Ints
from ...tables import arrow
from ...tables.columns.source_column import SourceColumn
from ...tables.settings import Kind
from ...tables.table import Table
from ...tables.writing import Output
from ..stages.stage import Block, Stage

ORIGINS = ("real", "synthetic", "copy")
PROVENANCE: dict[str, Kind] = {
    "_row": "integer",
    "_origin": "category",
    "_parent_1": "integer",
    "_parent_2": "integer",
}


def output_of(
    stage: Stage, blocks: list[Block], extra: dict[str, tuple[pa.ChunkedArray, Kind]] | None = None
) -> Output:
    """The blocks' rows, one after the other. Each block holds only real rows or only new ones."""
    blocks = [block for block in blocks if len(block)] or blocks[:1]
    columns = {
        name: (column_of(stage, blocks, name), kind_of(stage, name)) for name in stage.table.columns
    } | (extra or {})
    return Output(
        pa.table({name: pair[0] for name, pair in columns.items()}),
        {name: pair[1] for name, pair in columns.items()},
    )


def kind_of(stage: Stage, name: str) -> Kind:
    return "number" if name in stage.normalised else stage.table.columns[name].kind


def column_of(stage: Stage, blocks: list[Block], name: str) -> pa.ChunkedArray:
    column = stage.table.columns[name]
    if name in stage.normalised:
        position = stage.number_names.index(name)
        return pa.chunked_array([nullable(block.numbers[:, position]) for block in blocks])
    return joined(
        [_real_cells(column, b.ids) if _is_real(stage, b) else _new_cells(stage, b, column) for b in blocks]
    )


def provenance_of(
    stage: Stage, blocks: list[Block], notes: list[Note]
) -> dict[str, tuple[pa.ChunkedArray, Kind]]:
    ids = np.concatenate([block.ids for block in blocks])
    parents = [row_numbers(stage, column) for column in stage.lineage.parents(ids).T]
    origins = pa.array(ORIGINS, arrow.TEXT).take(origin_codes(stage, ids))
    columns = [pa.array(row_numbers(stage, ids)), origins, *(pa.array(p, mask=p == NONE) for p in parents)]
    return {
        free_name(name, stage.table, notes): (pa.chunked_array([values]), kind)
        for (name, kind), values in zip(PROVENANCE.items(), columns, strict=True)
    }


def origin_codes(stage: Stage, ids: Ints) -> Ints:
    """Positions in ORIGINS."""
    return (ids >= len(stage.table)).astype(np.int8) + stage.lineage.copies(ids)


def row_numbers(stage: Stage, ids: Ints) -> Ints:
    """Real rows count from 1 as in the source, and new rows continue the count.

    A removed new row has none (-1).
    """
    count, kept = len(stage.table), stage.new.ids
    real = np.where((ids == NONE) | (ids >= count), NONE, ids + 1)
    if not len(kept):
        return real
    place = np.minimum(np.searchsorted(kept, ids), len(kept) - 1)
    return np.where(kept[place] == ids, count + place + 1, real)


def free_name(wanted: str, table: Table, notes: list[Note]) -> str:
    name = wanted
    while name in table.columns:
        name += "_"
    if name != wanted:
        notes.append(
            Note.plain(f"The table already has a column '{wanted}', so the added one is called '{name}'.")
        )
    return name


def nullable(numbers: Floats) -> pa.Array:
    gaps = np.isnan(numbers)
    return pa.array(numbers, mask=gaps if gaps.any() else None)


def joined(parts: list[pa.Array]) -> pa.ChunkedArray:
    """Integers give way to floats when new rows do not fit their type."""
    if len({part.type for part in parts}) > 1:
        parts = [nullable(arrow.floats(part)) for part in parts]
    return pa.chunked_array(parts)


def in_type_of(column: SourceColumn, numbers: Floats) -> pa.Array:
    """New numbers in the column's own type, where that holds them."""
    values, kind = nullable(numbers), column.values.type
    if not arrow.is_numeric(column.values) or (pa.types.is_integer(kind) and column.kind == "number"):
        return values
    try:
        return (pc.round(values, kind.scale) if pa.types.is_decimal(kind) else values).cast(kind)
    except pa.ArrowInvalid:
        return values


def _is_real(stage: Stage, block: Block) -> bool:
    return not len(block) or bool(block.ids[0] < len(stage.table))


def _real_cells(column: SourceColumn, ids: Ints) -> pa.Array:
    is_all = len(ids) == len(column.values) and bool((ids[1:] > ids[:-1]).all())
    return column.values if is_all else column.values.take(ids)


def _new_cells(stage: Stage, block: Block, column: SourceColumn) -> pa.Array:
    if column.name in stage.number_names:
        return in_type_of(column, block.numbers[:, stage.number_names.index(column.name)])
    if column.name in stage.category_names:
        return arrow.picked(
            column.levels.values, block.categories[:, stage.category_names.index(column.name)]
        )
    if column is stage.table.target:
        return arrow.picked(column.levels.values, block.labels)
    return pa.nulls(len(block), column.values.type)
