"""Defines the steps that remove rows which meet a condition, have missing values or hold outliers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pydantic import Field

from balancer_gui.api import (
    Batch,
    Column,
    Condition,
    Context,
    Edit,
    Floats,
    Formula,
    Ints,
    Preparer,
    Purpose,
    State,
)

from .. import references
from ..normalisers.clip import FenceOptions, Fences
from .numeric import numeric_features

_LEAST_TO_JUDGE = 10


class RemoveRows(Preparer):
    """Filters out the rows that meet a condition. Use it for test entries and impossible values."""

    id = "remove_rows"
    title = "Remove rows"
    also_called = ("filter", "delete rows")
    purpose = Purpose.CHOOSE_ROWS
    rank = 1
    source = "McKinney, 2010 (pandas' boolean indexing)"
    citations = (references.PANDAS,)
    picks_columns = False
    removes_rows = True

    where: Condition = Field(
        default=Formula(), title="Where", description="A row stays if a gap leaves the condition open."
    )

    def sentence(self, columns: str, rows: str) -> str:
        return f"Remove {rows} where {self.where.in_words() or '…'}"

    def also_reads(self, columns: Sequence[Column]) -> list[str]:
        return self.where.reads(columns)

    def transform(self, batch: Batch, state: State, context: Context) -> Edit:
        return Edit(remove=self.where.holds(batch, context))


class DropGaps(Preparer):
    """Removes the rows that have a missing value. Use it when they are few, or have no class."""

    id = "drop_gaps"
    title = "Drop rows with gaps"
    also_called = ("dropna", "nulls", "blanks", "complete cases")
    purpose = Purpose.CHOOSE_ROWS
    rank = 2
    source = "McKinney, 2010 (pandas' DataFrame.dropna)"
    citations = (references.PANDAS,)
    default_columns_title = "All features and the target"
    takes_target = True
    removes_rows = True

    def sentence(self, columns: str, rows: str) -> str:
        return f"Remove {rows} with a gap in {columns}"

    def default_columns(self, columns: Sequence[Column]) -> list[str]:
        return [column.name for column in columns if column.role != "carried"]

    def transform(self, batch: Batch, state: State, context: Context) -> Edit:
        gone = np.zeros(batch.rows, bool)
        for column in batch.columns:
            gone |= column.gaps
        return Edit(remove=gone)


class AllFences(State):
    classes: list[str]
    """Empty if one pair of limits serves all rows."""
    columns: dict[str, list[Fences]]
    """For each class, and last for the rows with no class."""


class DropOutliers(FenceOptions, Preparer):
    """Removes training rows with a value that lies far from the others of their class."""

    id = "drop_outliers"
    title = "Drop outliers"
    purpose = Purpose.CHOOSE_ROWS
    rank = 3
    source = "Tukey, 1977 (fences)"
    citations = (references.TUKEY,)
    learns = AllFences
    default_columns_title = "All numeric features"
    removes_rows = True

    by_class: bool = Field(
        default=True,
        title="Within each class",
        description="Otherwise a rare class that differs from the rest is removed for being different.",
    )

    def idle_options(self) -> set[str]:
        return super().idle_options() | ({"by_class"} if self.typed else set())

    def also_reads(self, columns: Sequence[Column]) -> list[str]:
        by_class = self.by_class and not self.typed
        return [column.name for column in columns if by_class and column.role == "target"]

    def sentence(self, columns: str, rows: str) -> str:
        return f"Remove {rows} with an outlier in {columns}"

    def default_columns(self, columns: Sequence[Column]) -> list[str]:
        return numeric_features(columns)

    def fit(self, batch: Batch, context: Context) -> AllFences:
        target = _target_of(batch)
        classes = [] if target is None else list(target.counts)
        members = _members(batch, classes)
        fences = {}
        for done, column in enumerate(batch.columns):
            context.progress(done / len(batch.columns))
            own = context.for_column(column.name)
            overall = self.fences_of(_finite(column.numbers), own) if len(members[-1]) else Fences()
            by_class = [self._class_fences(_finite(column.numbers[rows]), own) for rows in members[:-1]]
            fences[column.name] = [*by_class, overall]
        return AllFences(classes=classes, columns=fences)

    def _class_fences(self, values: Floats, context: Context) -> Fences:
        """The quartiles of a few rows say too little to remove any of them."""
        if len(values) < _LEAST_TO_JUDGE:
            return Fences()
        return self.fences_of(values, replace(context, warn=lambda _text: None))

    def transform(self, batch: Batch, state: AllFences, context: Context) -> Edit:
        gone = np.zeros(batch.rows, bool)
        members = _members(batch, state.classes)
        for column in batch.columns:
            for rows, fences in zip(members, state.columns[column.name], strict=True):
                gone[rows] |= fences.beyond(column.numbers[rows])
        return Edit(remove=gone)


def _target_of(batch: Batch) -> Column | None:
    return next((batch[name] for name in batch.names if batch[name].role == "target"), None)


def _members(batch: Batch, classes: list[str]) -> list[Ints]:
    """Return the positions of each class's rows, and last those of all other rows."""
    if not classes or (target := _target_of(batch)) is None:
        return [*(np.empty(0, np.intp) for _ in classes), np.arange(batch.rows)]
    codes = target.codes(classes) % (len(classes) + 1)
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.searchsorted(codes[order], np.arange(1, len(classes) + 1)))


def _finite(values: Floats) -> Floats:
    return values[np.isfinite(values)]
