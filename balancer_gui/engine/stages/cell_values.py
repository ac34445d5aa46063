"""Converts a stage's NumPy arrays to typed Arrow cells, and makes other columns numeric when a step asks."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...batches.batch import NUMERIC_KINDS
from ...messages import Message, Refusal
from ...numerics import arrow
from ...numerics.arrays import Floats
from ...numerics.cell_text import as_text
from ...numerics.statistics import finite_values
from ...tables.columns.numbers import parse_numbers
from .block import Block
from .lineage import Lineage
from .schema import BaseCells, StageColumn
from .stage import Part, Stage

_WIDE_DECIMAL = pa.decimal128(38, 9)


def column_of(stage: Stage, blocks: Sequence[Block], name: str) -> pa.ChunkedArray:
    """Return one column of these blocks in turn. Each block holds only real rows or only synthetic ones."""
    return pa.chunked_array(in_one_type([block_cells(stage, block, name) for block in blocks]))


def mixed_block_cells(stage: Stage, rows: Block, name: str) -> pa.ChunkedArray:
    """Return one column of a block that may mix real and synthetic rows."""
    is_new = rows.ids >= stage.source_rows
    if is_new.all() or not is_new.any():
        return column_of(stage, [rows], name)
    rows = rows.with_columns([name])
    cells = column_of(stage, [rows.where(~is_new), rows.where(is_new)], name)
    return cells.take(np.argsort(np.argsort(is_new, kind="stable")))


def block_cells(stage: Stage, block: Block, name: str) -> pa.Array:
    column = stage.columns[name]
    if column.rescaled:
        return nullable(block.numbers[name])
    if len(block) and block.ids[0] >= stage.source_rows:
        return _synthetic_cells(column, block, stage.lineage)
    cells = column.base.values
    if len(block) != len(cells) or not (block.ids[1:] > block.ids[:-1]).all():
        cells = cells.take(block.ids)
    return _with_changes(cells, block.numbers[name]) if column.edits else cells


def text_columns(stage: Stage) -> list[str]:
    return [name for name, column in stage.columns.items() if not column.holds_numbers]


def nullable(numbers: Floats) -> pa.Array:
    is_missing = np.isnan(numbers)
    return pa.array(numbers, mask=is_missing if np.count_nonzero(is_missing) else None)


def in_type_of(base: BaseCells, numbers: Floats) -> pa.Array:
    """Return synthetic rows' numbers in the column's own type, if that can hold them."""
    kind = base.values.type
    if not arrow.is_numeric(base.values) or (pa.types.is_integer(kind) and base.kind == "number"):
        return nullable(numbers)
    return _cast_if_fitting(numbers, kind)


def _synthetic_cells(column: StageColumn, block: Block, lineage: Lineage) -> pa.Array:
    if column.name in block.numbers:
        return in_type_of(column.base, block.numbers[column.name])
    if column.name in block.categories:
        return arrow.take_or_null(column.levels.values, block.categories[column.name])
    if column.role == "target":
        return arrow.take_or_null(column.levels.values, block.labels)
    cells = column.base.values
    if column.base.codebook.metadata.is_weight:
        weights = arrow.take_or_null(cells, lineage.ancestors(block.ids))
        return weights.fill_null(1) if arrow.is_numeric(weights) else weights
    if lineage.has_whole_copies:
        return arrow.take_or_null(cells, lineage.originals(block.ids, len(cells)))
    if block.ids.min() >= len(cells):
        return pa.nulls(len(block), cells.type)
    return arrow.take_or_null(cells, column.base.positions(block.ids))


def _with_changes(cells: pa.Array, numbers: Floats) -> pa.Array:
    """Put in the changed numbers. A cell that no step changed stays as it came in, with every digit."""
    before = arrow.floats(cells)
    changed = (before != numbers) & ~(np.isnan(before) & np.isnan(numbers))
    if not changed.any():
        return cells
    kept, made = in_one_type([cells, _cast_if_fitting(np.where(changed, numbers, np.nan), cells.type)])
    return pc.if_else(changed, made, kept)


def _cast_if_fitting(numbers: Floats, kind: pa.DataType) -> pa.Array:
    values = nullable(numbers)
    try:
        return (pc.round(values, kind.scale) if pa.types.is_decimal(kind) else values).cast(kind)
    except pa.ArrowInvalid:
        return values


def in_one_type(parts: list[pa.Array]) -> list[pa.Array]:
    """Give arrays of mixed types one type: floats, or decimals where floats would lose digits."""
    if all(part.type == parts[0].type for part in parts[1:]):
        return parts
    floats = [arrow.floats(part) for part in parts]
    is_exact = [not pa.types.is_floating(part.type) for part in parts]
    loses_digits = any((np.abs(numbers) > 2**53).any() for numbers in compress(floats, is_exact))
    if loses_digits and not any((np.abs(numbers) >= 1e29).any() for numbers in floats):
        return [part.cast(_WIDE_DECIMAL, safe=False) for part in parts]
    return [nullable(numbers) for numbers in floats]


def with_numeric_features(stage: Stage, names: Collection[str]) -> Stage:
    """Make category and carried columns into numeric features, for a step that changes their numbers."""
    columns = [stage.columns[name] for name in names if name not in stage.real.numbers]
    if not columns:
        return stage
    coded = [column for column in columns if column.name in stage.real.categories]
    by_level = {column.name: as_floats(column, column.levels.values) for column in coded}
    others = [column for column in columns if column.name not in by_level]
    by_id = {column.name: as_floats(column, column.base.values) for column in others}

    def numbers_in(block: Block, column: StageColumn) -> Floats:
        if column.name in by_level:
            return np.append(by_level[column.name], np.nan)[block.categories[column.name]]
        known = by_id[column.name]
        if not len(block) or (len(block) == len(known) and block.ids[-1] == len(known) - 1):
            return known[: len(block)]
        return np.append(known, np.nan)[column.base.positions(block.ids)]

    def with_numbers(_part: Part, block: Block) -> Block:
        numbers = {**block.numbers, **{column.name: numbers_in(block, column) for column in columns}}
        categories = {name: codes for name, codes in block.categories.items() if name not in by_level}
        return replace(block, numbers=numbers, categories=categories)

    values = by_level | by_id
    changed = {column.name: _as_feature(column, values[column.name]) for column in columns}
    return replace(stage.with_blocks(with_numbers), columns={**stage.columns, **changed})


def as_floats(column: StageColumn, values: pa.Array) -> Floats:
    """Return some of a column's values as numbers, whatever its kind."""
    if arrow.is_numeric(values) or pa.types.is_boolean(values.type):
        return arrow.floats(values)
    cells = as_text(values)
    flags = pc.index_in(pc.utf8_lower(cells), pa.array(["false", "true"], arrow.TEXT))
    if flags.null_count == cells.null_count:
        return arrow.floats(flags)
    numbers = parse_numbers(cells, column.base.decimal)
    if len(numbers.unparsed) or numbers.ambiguous_cell:
        template = Message(
            "Column {name!q} contains text such as {example!q}, but this step needs numbers. Leave the "
            "column out of the step, or change its type to number, which treats the text as missing."
            if numbers.count
            else "Column {name!q} contains text such as {example!q}, but this step needs numbers. "
            "Leave the column out of the step."
        )
        example = numbers.ambiguous_cell or cells[numbers.unparsed[0]].as_py()
        raise Refusal.of("text_where_numbers_needed", template, name=column.name, example=example)
    return arrow.floats(numbers.values)


def _as_feature(column: StageColumn, values: Floats) -> StageColumn:
    kind = column.kind
    if kind not in NUMERIC_KINDS:
        kind = "number" if (finite_values(values) % 1).any() else "integer"
    return replace(column, kind=kind, role="feature", rescaled=not arrow.is_numeric(column.base.values))
