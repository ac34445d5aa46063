"""Defines `Stage`, the table between two steps, and builds the first stage from a table that was read.

Real and synthetic rows are kept in separate blocks, `real` and `new`. Steps then learn from the real block as
it is, resamplers leave it alone, and nothing is joined until an export or a second resampler needs it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np

from ...batches.batch import NUMERIC_KINDS
from ...messages import Text, found_by
from ...numerics import arrow
from ...numerics.arrays import MISSING_CODE, Flags, Ints
from ...tables import limits
from ...tables.columns.source_column import SourceColumn
from ...tables.table import Table
from .block import Block
from .lineage import Lineage
from .resampler_input import ResamplerInput
from .schema import BaseCells, Classes, StageColumn

Part: TypeAlias = Literal["real", "new", "test", "removed"]
PARTS: tuple[Part, ...] = ("real", "new", "test", "removed")


@dataclass(frozen=True, eq=False)
class Stage:
    columns: Mapping[str, StageColumn]
    """They are in the order of an export."""
    classes: Classes | None
    real: Block
    new: Block
    test: Block
    """Steps are applied to the test set, but none learns from it."""
    removed: Block
    """Removed rows are kept, and changed along with the rest, only so that the views can show them."""
    lineage: Lineage
    classes_fixed: bool = False
    """The hold-out and the folds have been drawn by class, so no step may change a row's class."""
    tables: Mapping[str, Any] = field(default_factory=dict)
    """Steps may take columns from these. Each is an `OtherTable`, which itself holds a stage."""
    groups_of: Callable[[Block], Ints] | None = None
    """Once the rows are split, this numbers the groups of real rows that any further split keeps together."""

    def __len__(self) -> int:
        """Return how many rows an export of this stage would have."""
        return len(self.real) + len(self.new)

    @property
    def source_rows(self) -> int:
        """Every real row's id is below this, and no synthetic row's is."""
        return self.lineage.source_rows

    @property
    def column_capacity(self) -> int:
        return min(limits.COLUMNS, limits.RESULT_CELLS // (len(self) or 1)) - len(self.columns)

    def title_of(self, name: str) -> str:
        """Return the name with its variable label, if the column is here and has one."""
        return self.columns[name].title if name in self.columns else name

    def columns_found_by(self, search: str) -> list[str]:
        """Return the columns whose name and variable label together hold every word of the search."""
        if not search.strip():
            return list(self.columns)
        return [name for name, column in self.columns.items() if found_by(search, [column.title])]

    @cached_property
    def number_names(self) -> tuple[str, ...]:
        return tuple(self.real.numbers)

    @cached_property
    def category_names(self) -> tuple[str, ...]:
        return tuple(self.real.categories)

    @cached_property
    def target(self) -> StageColumn | None:
        return next((column for column in self.columns.values() if column.role == "target"), None)

    @property
    def non_targets(self) -> list[StageColumn]:
        return [column for column in self.columns.values() if column.role != "target"]

    @cached_property
    def weights(self) -> StageColumn | None:
        """Return the column that its file declared as the rows' weights, unless a step has rescaled it."""
        found = (column for column in self.non_targets if column.base.codebook.metadata.is_weight)
        return next((column for column in found if not column.rescaled), None)

    @property
    def class_names(self) -> tuple[str, ...]:
        return () if self.classes is None else self.classes.names

    @cached_property
    def real_counts(self) -> Ints:
        return self.real.class_counts(len(self.class_names))

    @cached_property
    def counts(self) -> Ints:
        return self.real_counts + self.new.class_counts(len(self.class_names))

    @cached_property
    def resampler_input(self) -> ResamplerInput:
        """Return the rows for a resampler. They are cached: the neighbour search knows them by identity."""
        block = Block.join([self.real.where(self.real.labels != MISSING_CODE), self.new])
        capacity = limits.RESULT_CELLS // len(self.columns) - (len(self) - len(block))
        return ResamplerInput.of(block, self.columns, self.class_names, capacity)

    def block(self, part: Part) -> Block:
        return getattr(self, part)

    def with_blocks(self, change: Callable[[Part, Block], Block]) -> "Stage":
        real, new, test, removed = (change(part, self.block(part)) for part in PARTS)
        return replace(self, real=real, new=new, test=test, removed=removed)

    def with_only(self, rows: Block) -> "Stage":
        nothing = rows.emptied()
        return replace(self, real=rows, new=nothing, test=nothing, removed=nothing)

    def with_classes(self, classes: Classes) -> "Stage":
        """Rename the classes or, as long as there is no synthetic row, replace them."""
        if self.classes is not None and self.classes.labels is classes.labels:
            return replace(self, classes=classes)

        def labelled(_part: Part, block: Block) -> Block:
            is_all = len(block) == len(classes.labels) == self.lineage.next_id
            return replace(block, labels=classes.labels if is_all else classes.labels[block.ids])

        return replace(self.with_blocks(labelled), classes=classes)

    def without_rows(self, gone: Flags, step: Text) -> "Stage":
        """Remove the rows where `gone`, a boolean mask by row id, is true."""
        if not gone.any():
            return self
        kept = (self.real, self.new, self.test)
        removed = Block.join([self.removed, *(block.where(gone[block.ids]) for block in kept)])
        if (removed.ids[1:] < removed.ids[:-1]).any():
            removed = removed.take(np.argsort(removed.ids, kind="stable"))
        real, new, test = (block.where(~gone[block.ids]) for block in kept)
        lineage = replace(self.lineage, removals=(*self.lineage.removals, (step, np.flatnonzero(gone))))
        return replace(self, real=real, new=new, test=test, removed=removed, lineage=lineage)


def first_stage(table: Table) -> Stage:
    """Turn the table into the first stage. From here on, nothing reads the table."""
    columns = {
        name: StageColumn(name, column.kind, table.roles[name], _source_cells(column, table), units=name)
        for name, column in table.columns.items()
    }
    features = [column for column in columns.values() if column.role == "feature"]
    numeric = {column.name: column.base.values for column in features if column.kind in NUMERIC_KINDS}
    classes = None if table.target is None else Classes.of(columns[table.target.name])
    real = Block(
        np.arange(len(table)),
        dict(zip(numeric, arrow.matrix(list(numeric.values()), len(table)).T, strict=True)),
        {column.name: column.levels.codes for column in features if column.kind == "category"},
        np.full(len(table), MISSING_CODE, np.int32) if classes is None else classes.labels,
    )
    nothing = real.emptied()
    carried = tuple(column for column in columns.values() if column.role == "carried")
    lineage = Lineage(real.ids + 1 if table.file_rows is None else table.file_rows, len(table), carried)
    return Stage(columns, classes, real, nothing, nothing, nothing, lineage)


def _source_cells(column: SourceColumn, table: Table) -> BaseCells:
    """Reuse the levels that the table has already worked out."""
    has_levels = column.kind == "category" and table.roles[column.name] != "carried"
    levels = column.levels if has_levels else None
    order = table.date_orders.get(column.name)
    return BaseCells(column.values, column.kind, column.decimal, levels, order, column.codebook)
