"""Defines `Block`, which holds some rows of a stage as the NumPy arrays that methods work on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...numerics.arrays import (
    Flags,
    Floats,
    Ints,
    code_counts,
    column_groups,
    is_short_and_wide,
    join_rows,
    stack_columns,
)
from ...numerics.equal_rows import first_equal
from ...numerics.parallel import in_parallel
from ...numerics.statistics import sample_positions


@dataclass(frozen=True, eq=False)
class Block:
    """Holds rows with one array for each feature, so that a step shares all those that it leaves alone."""

    ids: Ints
    """A real row's id is its position in the source. Synthetic rows count on. In a stage, ids ascend."""
    numbers: Mapping[str, Floats]
    categories: Mapping[str, Ints]
    """These are codes into their columns' levels."""
    labels: Ints

    def __len__(self) -> int:
        return len(self.ids)

    def number_matrix(self, names: Sequence[str] | None = None) -> Floats:
        columns = list(self.numbers.values()) if names is None else [self.numbers[name] for name in names]
        return stack_columns(columns, len(self), np.float64)

    def number_runs(self, names: Sequence[str]) -> list[Floats]:
        """Return the columns as `column_groups` gives them, with no copy of a long column."""
        if is_short_and_wide(len(self), len(names)):
            return column_groups(self.number_matrix(names))
        return [self.numbers[name][None] for name in names]

    def category_matrix(self) -> Ints:
        return stack_columns(list(self.categories.values()), len(self), np.int32)

    def first_equal_rows(self) -> Ints:
        """For each row, return the position of the first row with the same features and class."""
        return first_equal(self.number_matrix(), np.column_stack([self.category_matrix(), self.labels]))

    def take(self, positions: Ints) -> "Block":
        numbers = _take_columns(self.numbers, positions, np.float64)
        categories = _take_columns(self.categories, positions, np.int32)
        return Block(self.ids[positions], numbers, categories, self.labels[positions])

    def where(self, keep: Flags) -> "Block":
        return self if keep.all() else self.take(np.flatnonzero(keep))

    def with_columns(self, names: Sequence[str]) -> "Block":
        numbers = {name: self.numbers[name] for name in names if name in self.numbers}
        categories = {name: self.categories[name] for name in names if name in self.categories}
        return Block(self.ids, numbers, categories, self.labels)

    def emptied(self) -> "Block":
        return self.take(np.empty(0, np.intp))

    @classmethod
    def join(cls, blocks: Sequence["Block"]) -> "Block":
        filled = [block for block in blocks if len(block)] or [blocks[0]]
        if len(filled) == 1:
            return filled[0]
        ids = join_rows([block.ids for block in filled])
        return cls(
            ids,
            _join_columns([block.numbers for block in filled], len(ids), np.float64),
            _join_columns([block.categories for block in filled], len(ids), np.int32),
            join_rows([block.labels for block in filled]),
        )

    def class_counts(self, classes: int) -> Ints:
        return code_counts(self.labels, classes)


def _take_columns(columns: Mapping[str, NDArray[Any]], positions: Ints, dtype: type[Any]) -> dict[str, Any]:
    if len(positions) and is_short_and_wide(rows := len(next(iter(columns.values()), ())), len(columns)):
        matrix = stack_columns(list(columns.values()), rows, dtype).T.take(positions, axis=1, mode="clip")
        return dict(zip(columns, matrix, strict=True))
    taken = _empty_columns(columns, len(positions), dtype)

    def fill(name: str) -> None:
        # In its default mode, numpy writes to a buffer first.
        np.take(columns[name].astype(dtype, copy=False), positions, out=taken[name], mode="clip")

    if len(positions):
        list(in_parallel(fill, list(columns), worthwhile=len(positions) > 100_000))
    return taken


def _join_columns(parts: Sequence[Mapping[str, NDArray[Any]]], rows: int, dtype: type[Any]) -> dict[str, Any]:
    if is_short_and_wide(rows, len(parts[0])):
        matrices = [np.array([part[name] for name in parts[0]], dtype) for part in parts]
        return dict(zip(parts[0], np.hstack(matrices), strict=True))
    joined = _empty_columns(parts[0], rows, dtype)
    for name, column in joined.items():
        np.concatenate([part[name] for part in parts], out=column)
    return joined


def _empty_columns(names: Mapping[str, object], rows: int, dtype: type[Any]) -> dict[str, NDArray[Any]]:
    """Allocate columns that lie end to end, so that they form a matrix without being copied."""
    return dict(zip(names, np.empty((len(names), rows), dtype), strict=True))


def sample(block: Block, most: int) -> Block:
    return block if len(block) <= most else block.take(sample_positions(len(block), most))


def class_sample(block: Block, label: int, most: int) -> Block:
    members = np.flatnonzero(block.labels == label)
    return block.take(members[sample_positions(len(members), most)])
