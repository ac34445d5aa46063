"""Defines a resampler's input, `Rows`, and the `NewRows` that it adds. Checks and rounds the new rows."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from ..numerics.arrays import MISSING_CODE, Flags, Floats, Ints, join_rows, read_only, take_rows
from ..numerics.equal_rows import first_equal
from ..numerics.neighbours import Neighbours
from ..numerics.statistics import all_finite
from .array_checks import MalformedResult, checked_floats, checked_integers


@dataclass(frozen=True, eq=False, kw_only=True)
class NewRows:
    """Synthetic rows or copies to add. Parents are positions in the rows that the resampler was given."""

    numbers: Floats
    labels: Ints
    categories: Ints | None = None
    """If this is left out, each row takes its first parent's."""
    parents: Ints | None = None
    """Each row has one parent, or two if it lies between a parent and its neighbour. -1 is unknown."""
    region: Literal["segment", "box"] | None = None
    """This tells the plot where between its parents a row was drawn from."""
    neighbours: Neighbours | None = None
    """This tells the plot which rows each first parent chose among."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Rows:
    """The features and classes of the rows that reach a step and have a class. They are read-only."""

    numbers: Floats
    """This is rows by numeric columns. NaN is missing, and nothing is infinite."""
    categories: Ints
    """This is rows by category columns, as codes from 0. -1 is missing."""
    labels: Ints
    """This is each row's class, as a position in `class_names`."""
    number_names: tuple[str, ...]
    category_names: tuple[str, ...]
    class_names: tuple[str, ...]
    whole: Flags
    """This marks the numeric columns of whole numbers. Balancer rounds those in synthetic rows."""
    capacity: int = sys.maxsize
    """A result may have at most this many rows."""
    _infinities: Ints | None = None
    """Where a NaN in `numbers` stands for an infinity, this is its sign. It only tells rows apart."""
    _fractional: Mapping[int, tuple[float, float]] = field(default_factory=dict)
    """This has the range of each whole-number column that a repair put fractions into, by position."""
    _duplicates: Ints | None = None
    """This is the answer of `first_duplicate`, if the engine has computed it."""

    def __post_init__(self) -> None:
        for name in ("numbers", "categories", "labels", "whole"):
            object.__setattr__(self, name, read_only(getattr(self, name)))

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def counts(self) -> Ints:
        """Return the number of rows in each class. A class of the table may have none here."""
        return read_only(np.bincount(self.labels, minlength=len(self.class_names)))

    def members(self, label: int) -> Ints:
        return np.flatnonzero(self.labels == label)

    def first_equal(self) -> Ints:
        """Return, for each row, the position of the first row with the same features and class."""
        signs = [] if self._infinities is None else [self._infinities]
        return first_equal(self.numbers, np.column_stack([self.categories, self.labels, *signs]))

    def first_duplicate(self) -> Ints:
        """Do as `first_equal` does, by the class and the picked columns. With none picked, IDs count too."""
        return self.first_equal() if self._duplicates is None else self._duplicates

    def copies(self, positions: Ints) -> NewRows:
        return NewRows(
            numbers=take_rows(self.numbers, positions),
            categories=take_rows(self.categories, positions),
            labels=self.labels[positions],
            parents=np.column_stack([positions, np.full(len(positions), MISSING_CODE)]),
        )

    def extended(self, added: Sequence[NewRows]) -> "Rows":
        """Return these rows followed by the added ones as Balancer will store them, for a second method."""
        batches = [checked_rows(batch, self) for batch in added]
        padding = ((0, sum(len(batch.labels) for batch in batches)), (0, 0))
        return replace(
            self,
            numbers=join_rows([self.numbers, *(batch.numbers for batch in batches)]),
            categories=join_rows([self.categories, *(batch.categories for batch in batches)]),
            labels=join_rows([self.labels, *(batch.labels for batch in batches)]),
            _duplicates=None,
            _infinities=None if self._infinities is None else np.pad(self._infinities, padding),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class CheckedRows(NewRows):
    """New rows with their categories, two parents each (-1 for none), and whole numbers rounded."""

    categories: Ints
    parents: Ints


def checked_rows(batch: object, rows: Rows) -> CheckedRows:
    if not isinstance(batch, NewRows):
        raise MalformedResult(f"`added` holds {type(batch).__name__}, not NewRows")
    labels = checked_integers("labels", batch.labels, (None,), 0, len(rows.class_names))
    numbers = checked_floats("numbers", batch.numbers, (len(labels), rows.numbers.shape[1]))
    if not all_finite(numbers) and np.isinf(numbers).any():
        raise MalformedResult("`numbers` holds infinite values")
    parents = _checked_parents(batch.parents, len(labels), len(rows))
    if rows.whole.any():
        numbers = _round_whole_columns(numbers, parents, rows)
    if batch.region not in (None, "segment", "box"):
        raise MalformedResult(f"`region` is {batch.region!r}, not 'segment', 'box' or None")
    if batch.neighbours is not None:
        if not isinstance(batch.neighbours, Neighbours):
            raise MalformedResult("`neighbours` must be what context.neighbours returned")
        of = checked_integers("neighbours.of", batch.neighbours.of, (None,), 0, len(rows))
        checked_integers("neighbours.nearest", batch.neighbours.nearest, (len(of), None), 0, len(rows))
    return CheckedRows(
        numbers=numbers,
        labels=labels.astype(rows.labels.dtype, copy=False),
        categories=_checked_categories(batch.categories, parents, rows),
        parents=parents,
        region=batch.region,
        neighbours=batch.neighbours,
    )


def _round_whole_columns(numbers: Floats, parents: Ints, rows: Rows) -> Floats:
    rounded = np.array(numbers, order="F")
    for position in np.flatnonzero(rows.whole).tolist():
        rounded[:, position] = np.rint(numbers[:, position]) + 0.0  # Adding 0 turns -0 into 0.
    if not rows._fractional:
        return rounded
    # A column clipped at 13.5 must not be rounded up to 14, and a copy of its 13.5 must stay a copy.
    copies = np.flatnonzero((parents[:, 0] != MISSING_CODE) & (parents[:, 1] == MISSING_CODE))
    copied = numbers[copies]
    given = rows.numbers[parents[copies, 0]]
    copies = copies[((copied == given) | (np.isnan(copied) & np.isnan(given))).all(axis=1)]
    for position, (low, high) in rows._fractional.items():
        exact = numbers[:, position]
        whole = rounded[:, position]
        whole -= (exact <= high) & (whole > high)
        whole += (exact >= low) & (whole < low)
        whole[copies] = exact[copies]
    return rounded


def _checked_parents(given: object, count: int, row_count: int) -> Ints:
    if given is None:
        return np.full((count, 2), MISSING_CODE)
    if np.ndim(given) == 1:  # type: ignore[arg-type]
        first_parents = checked_integers("parents", given, (count,), MISSING_CODE, row_count)
        return np.column_stack([first_parents, np.full(count, MISSING_CODE)])
    return checked_integers("parents", given, (count, 2), MISSING_CODE, row_count)


def _checked_categories(given: object, parents: Ints, rows: Rows) -> Ints:
    shape = (len(parents), rows.categories.shape[1])
    if not shape[1]:
        return np.empty(shape, rows.categories.dtype)
    if given is None:
        if (parents[:, 0] == MISSING_CODE).any():
            raise MalformedResult("new rows need `categories`, or `parents` to take them from")
        return take_rows(rows.categories, parents[:, 0])
    codes = checked_integers("categories", given, shape, MISSING_CODE, 2**31)
    if (codes > rows.categories.max(axis=0)).any():
        raise MalformedResult("`categories` holds a code that no row has")
    return codes.astype(rows.categories.dtype, copy=False)
