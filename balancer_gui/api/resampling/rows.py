"""What a resampler is given, and what it gives back."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from ...numerics.arrays import NONE, Flags, Floats, Ints, join_rows, read_only, take_rows
from ...numerics.equal_rows import first_equal

if TYPE_CHECKING:
    from .neighbours import Neighbours


@dataclass(frozen=True, eq=False, kw_only=True)
class NewRows:
    """A batch of rows to add. Parents are positions in the rows that the resampler was given."""

    numbers: Floats
    labels: Ints
    categories: Ints | None = None
    """Left out, each row takes its first parent's."""
    parents: Ints | None = None
    """One position a row (its seed), or two (its seed and its neighbour). -1 is unknown."""
    region: Literal["segment", "box"] | None = None
    """For the plot: where between its parents a row was drawn from."""
    neighbours: "Neighbours | None" = None
    """For the plot: the rows that each seed chose among."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Change:
    """A resampler's answer."""

    added: Sequence[NewRows] = ()
    dropped: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    """Positions of the rows to remove. The added rows count on from the last given row."""
    asked: Ints | None = None
    """The size that the options asked for, by class. The host notes any class that misses it."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Rows:
    """The labelled rows that reach a step: their features and classes, read-only."""

    numbers: Floats
    """Rows by numeric columns. NaN is missing; nothing is infinite."""
    categories: Ints
    """Rows by category columns, as codes from 0. -1 is missing."""
    labels: Ints
    """Each row's class, as a position in `class_names`."""
    number_names: tuple[str, ...]
    category_names: tuple[str, ...]
    class_names: tuple[str, ...]
    whole: Flags
    """Which numeric columns hold whole numbers. The host rounds those in new rows."""
    capacity: int = sys.maxsize
    """The most rows that a result may have."""
    _infinities: Ints | None = None
    """Where a NaN in `numbers` stands for an infinity, its sign. It only tells rows apart."""

    def __post_init__(self) -> None:
        for name in ("numbers", "categories", "labels", "whole"):
            object.__setattr__(self, name, read_only(getattr(self, name)))

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def counts(self) -> Ints:
        """The number of rows in each class. A class of the table may have none here."""
        return read_only(np.bincount(self.labels, minlength=len(self.class_names)))

    def members(self, label: int) -> Ints:
        """The positions of one class's rows."""
        return np.flatnonzero(self.labels == label)

    def first_equal(self) -> Ints:
        """For each row, the position of the first row with the same features and class."""
        signs = [] if self._infinities is None else [self._infinities]
        return first_equal(self.numbers, np.column_stack([self.categories, self.labels, *signs]))

    def copies(self, positions: Ints) -> NewRows:
        """Exact copies of these rows, to add."""
        return NewRows(
            numbers=take_rows(self.numbers, positions),
            categories=take_rows(self.categories, positions),
            labels=self.labels[positions],
            parents=np.column_stack([positions, np.full(len(positions), NONE)]),
        )

    def extended(self, added: Sequence[NewRows]) -> "Rows":
        """These rows followed by the added ones as the host will store them, for a second method."""
        from ..result_checks import checked_rows

        batches = [checked_rows(batch, self) for batch in added]
        return replace(
            self,
            numbers=join_rows([self.numbers, *(batch.numbers for batch in batches)]),
            categories=join_rows([self.categories, *(batch.categories for batch in batches)]),
            labels=join_rows([self.labels, *(batch.labels for batch in batches)]),
            _infinities=None
            if self._infinities is None
            else np.pad(self._infinities, ((0, sum(len(batch.labels) for batch in batches)), (0, 0))),
        )
