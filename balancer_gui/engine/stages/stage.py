"""The table between two steps, as arrays.

Real and new rows are kept in separate blocks. Normalisers then learn from the real block as it is,
resamplers leave it untouched, and nothing is joined until an export or a second resampler needs it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from ...api.rows import Rows
from ...numerics.arrays import NONE, Flags, Floats, Ints, join_rows, take_rows
from ...numerics.statistics import all_finite
from ...tables import arrow, limits
from ...tables.settings import NUMERIC
from ...tables.table import Table
from .lineage import Lineage

Part: TypeAlias = Literal["real", "new", "test", "removed"]
PARTS: tuple[Part, ...] = ("real", "new", "test", "removed")


@dataclass(frozen=True, eq=False)
class Block:
    ids: Ints
    """A real row's id is its position in the table. New rows count on from the table's length.

    In a stage's blocks, the ids are in rising order.
    """
    numbers: Floats
    categories: Ints
    labels: Ints

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, positions: Ints) -> "Block":
        return Block(*(take_rows(array, positions) for array in vars(self).values()))

    def where(self, keep: Flags) -> "Block":
        return self if keep.all() else self.take(np.flatnonzero(keep))

    @classmethod
    def join(cls, blocks: Sequence["Block"]) -> "Block":
        return cls(*map(join_rows, zip(*(vars(block).values() for block in blocks), strict=True)))

    def class_counts(self, classes: int) -> Ints:
        return np.bincount(self.labels + 1, minlength=classes + 1)[1:]


@dataclass(frozen=True, eq=False)
class Stage:
    table: Table
    number_names: tuple[str, ...]
    category_names: tuple[str, ...]
    normalised: frozenset[str]
    real: Block
    new: Block
    test: Block
    """Held-out rows. They are normalised, and no step learns from them."""
    removed: Block
    """Kept, and normalised along with the rest, only so that the plots can show them."""
    lineage: Lineage

    @classmethod
    def first(cls, table: Table) -> "Stage":
        numeric = [column for column in table.features if column.kind in NUMERIC]
        grouped = [column for column in table.features if column.kind == "category"]
        numbers = arrow.matrix([column.values for column in numeric], len(table))
        codes = np.array([column.levels.codes for column in grouped], np.int32).reshape(-1, len(table)).T
        labels = np.full(len(table), NONE, np.int32) if table.target is None else table.target.levels.codes
        real = Block(np.arange(len(table)), numbers, codes, labels)
        names, nothing = (
            [tuple(c.name for c in columns) for columns in (numeric, grouped)],
            real.take(real.ids[:0]),
        )
        return cls(
            table, names[0], names[1], frozenset(), real, nothing, nothing, nothing, Lineage(len(table))
        )

    def __len__(self) -> int:
        """The rows that an export of this stage would have."""
        return len(self.real) + len(self.new)

    def block(self, part: Part) -> Block:
        return getattr(self, part)

    def with_blocks(self, change: Callable[[Part, Block], Block]) -> "Stage":
        real, new, test, removed = (change(part, self.block(part)) for part in PARTS)
        return replace(self, real=real, new=new, test=test, removed=removed)

    @property
    def class_names(self) -> tuple[str, ...]:
        return () if self.table.target is None else self.table.target.levels.names

    @cached_property
    def real_counts(self) -> Ints:
        return self.real.class_counts(len(self.class_names))

    @cached_property
    def counts(self) -> Ints:
        return self.real_counts + self.new.class_counts(len(self.class_names))

    def is_whole(self, name: str) -> bool:
        return self.table.columns[name].kind == "integer" and name not in self.normalised

    @cached_property
    def offer(self) -> "Offer":
        """What a resampler is given.

        It is kept, since the neighbour cache goes by the identity of the rows.
        """
        block = Block.join([self.real.where(self.real.labels != NONE), self.new])
        numbers, infinite, signs = block.numbers, [], None
        if not all_finite(numbers) and (beyond := np.isinf(numbers)).any():
            columns = np.flatnonzero(beyond.any(axis=0))
            infinite = [self.number_names[j] for j in columns]
            signs = np.isposinf(numbers[:, columns]).astype(np.int8) - np.isneginf(numbers[:, columns])
            numbers = np.where(beyond, np.nan, numbers)
        rows = Rows(
            numbers=numbers,
            categories=block.categories,
            labels=block.labels,
            number_names=self.number_names,
            category_names=self.category_names,
            class_names=self.class_names,
            whole=np.array([self.is_whole(name) for name in self.number_names], bool),
            capacity=limits.RESULT_CELLS // len(self.table.columns) - (len(self) - len(block)),
            _infinities=signs,
        )
        return Offer(rows, block.ids, infinite)


@dataclass(frozen=True, eq=False)
class Offer:
    rows: Rows
    ids: Ints
    infinite: list[str]
    """The columns whose infinite values are shown to the resampler as missing."""
