"""Presents a stage's columns to a preparer plugin, as the `Column` objects of the plugin API."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from ...batches.batch import NUMERIC_KINDS, Column, Kind, Role
from ...numerics import arrow
from ...numerics.arrays import MISSING_CODE, Floats
from ...numerics.levels import Levels
from .block import Block
from .cell_values import as_floats, mixed_block_cells, nullable
from .stage import Stage


def column_in(stage: Stage, block: Block, name: str, seen_as: tuple[Kind, Role] | None = None) -> Column:
    """Return a block's column. `seen_as` forces the kind and role that the step was fitted with."""
    column = stage.columns[name]
    kind, role = seen_as or (column.kind, column.role)

    def cells() -> pa.Array:
        chunks = mixed_block_cells(stage, block, name)
        values = chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()
        must_convert = kind in NUMERIC_KINDS and not arrow.is_numeric(values)
        return nullable(as_floats(column, values)) if must_convert else values

    def dates() -> pa.Array:
        # Removed rows are only shown, and may have been removed for holding no date.
        return column.base.dates.of(cells(), name, strict=block is not stage.removed)

    def unrepaired() -> Floats:
        real_ids = np.where(block.ids < stage.source_rows, block.ids, MISSING_CODE)
        return arrow.floats_as_shown(arrow.take_or_null(column.base.values, real_ids))

    is_text = arrow.is_text(column.base.values) and not column.rescaled
    is_float32 = column.base.values.type == pa.float32() and not column.rescaled
    is_repaired = column.edits and not column.rescaled
    levels = Levels(column.levels.values, block.categories[name]) if name in block.categories else None
    return Column(
        name,
        kind,
        role,
        cells,
        None if is_float32 else block.numbers.get(name),
        levels,
        dates if is_text or kind == "date" else None,
        unrepaired if is_repaired else None,
        column.encodes is not None,
        tuple(map(str, column.base.codebook.metadata.categories)),
        lambda: column.base.dates.offsets(cells(), name) if is_text else None,
        column.is_ordinal,
        column.base.codebook.codes if kind == "category" else {},
    )


@dataclass(eq=False)
class ColumnsIn(Sequence[Column]):
    """Lists all of a stage's columns. Many steps never read the list, so it is made only on demand."""

    _stage: Stage
    _block: Block

    def __len__(self) -> int:
        return len(self._stage.columns)

    def __getitem__(self, index: Any) -> Any:
        return self._columns[index]

    def __contains__(self, wanted: object) -> bool:
        return wanted in self._stage.columns if isinstance(wanted, str) else wanted in self._columns

    @cached_property
    def _columns(self) -> list[Column]:
        return [column_in(self._stage, self._block, name) for name in self._stage.columns]
