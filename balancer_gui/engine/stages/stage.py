"""The table between two steps: its own columns, and its rows as arrays.

Real and new rows are kept in separate blocks. Steps then learn from the real block as it is,
resamplers leave it untouched, and nothing is joined until an export or a second resampler needs it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from ...messages import found_by
from ...numerics.arrays import NONE, Flags, Ints
from ...tables import limits
from .block import Block
from .lineage import Lineage
from .resampler_input import Offer
from .schema import Classes, StageColumn

Part: TypeAlias = Literal["real", "new", "test", "removed"]
PARTS: tuple[Part, ...] = ("real", "new", "test", "removed")


@dataclass(frozen=True, eq=False)
class Stage:
    columns: Mapping[str, StageColumn]
    """In the order of an export."""
    classes: Classes | None
    real: Block
    new: Block
    test: Block
    """Held-out rows. Steps are applied to them, and none learns from them."""
    removed: Block
    """Kept, and changed along with the rest, only so that the views can show them."""
    lineage: Lineage
    classes_fixed: bool = False
    """The hold-out and the folds have been drawn by class, so no step may change a row's class."""

    def __len__(self) -> int:
        """The rows that an export of this stage would have."""
        return len(self.real) + len(self.new)

    @property
    def source_rows(self) -> int:
        """Every real row's id is below this, and no new row's is."""
        return self.lineage.source_rows

    @property
    def column_capacity(self) -> int:
        """How many columns it may gain."""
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

    @cached_property
    def weights(self) -> StageColumn | None:
        """The column that its file declared to hold the rows' weights, unless a step has rescaled it."""
        columns = (
            column for column in self.columns.values() if column.role != "target" and not column.rescaled
        )
        return next((column for column in columns if column.untouched.codebook.metadata.is_weight), None)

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
    def offer(self) -> Offer:
        """It is kept, since the neighbour cache goes by the identity of the rows."""
        block = Block.join([self.real.where(self.real.labels != NONE), self.new])
        capacity = limits.RESULT_CELLS // len(self.columns) - (len(self) - len(block))
        return Offer.of(block, self.columns, self.class_names, capacity)

    def block(self, part: Part) -> Block:
        return getattr(self, part)

    def with_blocks(self, change: Callable[[Part, Block], Block]) -> "Stage":
        real, new, test, removed = (change(part, self.block(part)) for part in PARTS)
        return replace(self, real=real, new=new, test=test, removed=removed)

    def with_only(self, rows: Block) -> "Stage":
        nothing = rows.emptied()
        return replace(self, real=rows, new=nothing, test=nothing, removed=nothing)

    def with_classes(self, classes: Classes) -> "Stage":
        """Other names for the same classes, or, while there is no new row, other classes."""
        if self.classes is not None and self.classes.labels is classes.labels:
            return replace(self, classes=classes)

        def labelled(_part: Part, block: Block) -> Block:
            is_all = len(block) == len(classes.labels) == self.lineage.next_id
            return replace(block, labels=classes.labels if is_all else classes.labels[block.ids])

        relabelled = self.with_blocks(labelled)
        return replace(relabelled, classes=classes)

    def without_rows(self, gone: Flags, step: str) -> "Stage":
        """`gone` goes by row id."""
        if not gone.any():
            return self
        kept = (self.real, self.new, self.test)
        removed = Block.join([self.removed, *(block.where(gone[block.ids]) for block in kept)])
        if (removed.ids[1:] < removed.ids[:-1]).any():
            removed = removed.take(np.argsort(removed.ids, kind="stable"))
        real, new, test = (block.where(~gone[block.ids]) for block in kept)
        lineage = self.lineage.with_removal(step, np.flatnonzero(gone))
        return replace(self, real=real, new=new, test=test, removed=removed, lineage=lineage)
