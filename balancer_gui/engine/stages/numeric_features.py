"""Making flags and carried columns into numeric features, for a step that changes their numbers."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...batches.batch import NUMERIC
from ...messages import Refusal, in_quotes, quoted
from ...numerics import arrow
from ...numerics.arrays import Floats
from ...numerics.cell_text import as_text
from ...numerics.statistics import present
from ...tables.columns.numbers import parse_numbers
from .block import Block
from .schema import StageColumn
from .stage import Part, Stage


def with_numeric_features(stage: Stage, names: Collection[str]) -> Stage:
    columns = [stage.columns[name] for name in names if name not in stage.real.numbers]
    if not columns:
        return stage
    by_level = {c.name: as_floats(c, c.levels.values) for c in columns if c.name in stage.real.categories}
    by_id = {c.name: as_floats(c, c.untouched.values) for c in columns if c.name not in by_level}

    def numbers_in(block: Block, column: StageColumn) -> Floats:
        if column.name in by_level:
            return np.append(by_level[column.name], np.nan)[block.categories[column.name]]
        known = by_id[column.name]
        if not len(block) or (len(block) == len(known) and block.ids[-1] == len(known) - 1):
            return known[: len(block)]
        return np.append(known, np.nan)[column.untouched.positions(block.ids)]

    def widened(_part: Part, block: Block) -> Block:
        numbers = {**block.numbers, **{column.name: numbers_in(block, column) for column in columns}}
        categories = {name: codes for name, codes in block.categories.items() if name not in by_level}
        return replace(block, numbers=numbers, categories=categories)

    values = by_level | by_id
    changed = {column.name: _as_feature(column, values[column.name]) for column in columns}
    return replace(stage.with_blocks(widened), columns={**stage.columns, **changed})


def as_floats(column: StageColumn, values: pa.Array) -> Floats:
    """Some of a column's values as numbers, whatever its kind."""
    if arrow.is_numeric(values) or pa.types.is_boolean(values.type):
        return arrow.floats(values)
    cells = as_text(values)
    flags = pc.index_in(pc.utf8_lower(cells), pa.array(["false", "true"], arrow.TEXT))
    if flags.null_count == cells.null_count:
        return arrow.floats(flags)
    numbers = parse_numbers(cells, column.untouched.decimal)
    if len(numbers.strays) or numbers.unsettled:
        example = quoted([numbers.unsettled or cells[numbers.strays[0]].as_py()])
        remedy = "Leave it out of the step."
        if numbers.count:
            remedy = (
                "Leave it out of the step, or make its kind 'number', which treats such cells as missing."
            )
        raise Refusal(
            f"Column {in_quotes(column.name)} holds text such as {example}, where numbers are needed. "
            f"{remedy}"
        )
    return arrow.floats(numbers.values)


def _as_feature(column: StageColumn, values: Floats) -> StageColumn:
    kind = column.kind
    if kind not in NUMERIC:
        kind = "number" if (present(values) % 1).any() else "integer"
    return replace(column, kind=kind, role="feature", rescaled=not arrow.is_numeric(column.untouched.values))
