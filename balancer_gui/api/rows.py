"""What a resampler is given, and the rows that it adds."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from ..numerics.arrays import NONE, Flags, Floats, Ints, join_rows, read_only, take_rows
from ..numerics.equal_rows import first_equal
from ..numerics.neighbours import Neighbours
from ..numerics.statistics import all_finite
from .array_checks import MalformedResult, checked_floats, checked_integers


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
    neighbours: Neighbours | None = None
    """For the plot: the rows that each seed chose among."""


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
    _fractional: Mapping[int, tuple[float, float]] = field(default_factory=dict)
    """The whole columns that a repair has put fractions into, by position, each with its range."""
    _duplicates: Ints | None = None
    """The answer of `first_duplicate`, where the host has worked it out."""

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

    def first_duplicate(self) -> Ints:
        """As `first_equal`, but by the class and the picked columns. With none picked, IDs count too."""
        return self.first_equal() if self._duplicates is None else self._duplicates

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
        batches = [checked_rows(batch, self) for batch in added]
        return replace(
            self,
            numbers=join_rows([self.numbers, *(batch.numbers for batch in batches)]),
            categories=join_rows([self.categories, *(batch.categories for batch in batches)]),
            labels=join_rows([self.labels, *(batch.labels for batch in batches)]),
            _duplicates=None,
            _infinities=None
            if self._infinities is None
            else np.pad(self._infinities, ((0, sum(len(batch.labels) for batch in batches)), (0, 0))),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class CheckedRows(NewRows):
    """New rows with nothing left out, two parents each, and whole numbers rounded."""

    categories: Ints
    parents: Ints


def checked_rows(batch: object, rows: Rows) -> CheckedRows:
    if not isinstance(batch, NewRows):
        raise MalformedResult(f"`added` holds {type(batch).__name__}, not NewRows")
    labels = checked_integers("labels", batch.labels, (None,), 0, len(rows.class_names))
    numbers = checked_floats("numbers", batch.numbers, (len(labels), rows.numbers.shape[1]))
    if not all_finite(numbers) and np.isinf(numbers).any():
        raise MalformedResult("`numbers` holds infinite values")
    parents = _parents(batch.parents, len(labels), len(rows))
    if rows.whole.any():
        numbers = _rounded(numbers, parents, rows)
    if batch.region not in (None, "segment", "box"):
        raise MalformedResult(f"`region` is {batch.region!r}, not 'segment', 'box' or None")
    if batch.neighbours is not None:
        if not isinstance(batch.neighbours, Neighbours):
            raise MalformedResult("`neighbours` must be what context.neighbours returned")
        seeds = checked_integers("neighbours.of", batch.neighbours.of, (None,), 0, len(rows))
        checked_integers("neighbours.nearest", batch.neighbours.nearest, (len(seeds), None), 0, len(rows))
    return CheckedRows(
        numbers=numbers,
        labels=labels.astype(rows.labels.dtype, copy=False),
        categories=_categories(batch.categories, parents, rows),
        parents=parents,
        region=batch.region,
        neighbours=batch.neighbours,
    )


def _rounded(numbers: Floats, parents: Ints, rows: Rows) -> Floats:
    rounded = np.array(numbers, order="F")
    for position in np.flatnonzero(rows.whole).tolist():
        rounded[:, position] = np.rint(numbers[:, position]) + 0.0  # No negative zero.
    if not rows._fractional:
        return rounded
    # A column clipped at 13.5 must not be rounded up to 14, and a copy of its 13.5 must stay a copy.
    copies = np.flatnonzero((parents[:, 0] != NONE) & (parents[:, 1] == NONE))
    made, given = numbers[copies], rows.numbers[parents[copies, 0]]
    copies = copies[((made == given) | (np.isnan(made) & np.isnan(given))).all(axis=1)]
    for position, (low, high) in rows._fractional.items():
        exact, whole = numbers[:, position], rounded[:, position]
        whole -= (exact <= high) & (whole > high)
        whole += (exact >= low) & (whole < low)
        whole[copies] = exact[copies]
    return rounded


def _parents(given: object, count: int, row_count: int) -> Ints:
    if given is None:
        return np.full((count, 2), NONE)
    if np.ndim(given) == 1:  # type: ignore[arg-type]
        seeds = checked_integers("parents", given, (count,), NONE, row_count)
        return np.column_stack([seeds, np.full(count, NONE)])
    return checked_integers("parents", given, (count, 2), NONE, row_count)


def _categories(given: object, parents: Ints, rows: Rows) -> Ints:
    shape = (len(parents), rows.categories.shape[1])
    if not shape[1]:
        return np.empty(shape, rows.categories.dtype)
    if given is None:
        if (parents[:, 0] == NONE).any():
            raise MalformedResult("new rows need `categories`, or `parents` to take them from")
        return take_rows(rows.categories, parents[:, 0])
    codes = checked_integers("categories", given, shape, NONE, 2**31)
    if (codes > rows.categories.max(axis=0)).any():
        raise MalformedResult("`categories` holds a code that no row has")
    return codes.astype(rows.categories.dtype, copy=False)
