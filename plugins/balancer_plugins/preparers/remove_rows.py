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
    Message,
    Preparer,
    Purpose,
    State,
)

from .. import references
from ..normalisers.clip import FenceOptions, Fences
from .base import with_progress
from .numeric import NumericPreparer

_FEWEST_ROWS_FOR_FENCES = 10


class RemoveRows(Preparer):
    """Removes the rows that meet a condition.

    Use it for invalid entries, or for cases that you do not want to analyse.
    """

    id = "remove_rows"
    title = "Remove rows (filter)"
    also_called = ("select cases", "delete rows", "exclude cases", "drop rows", "subset", "query")
    purpose = Purpose.CHOOSE_ROWS
    rank = 1
    main_options = ("where",)
    source = "McKinney, 2010 (pandas' boolean indexing)"
    citations = (references.PANDAS,)
    picks_columns = False
    removes_rows = True

    where: Condition = Field(
        default=Formula(),
        title="Condition",
        description="Rows that meet this condition are removed. A row is kept if a missing value makes the "
        "result unknown.",
    )

    def sentence(self, columns: str, rows: str) -> Message:
        return Message("Remove {rows} where {condition}", rows=rows, condition=self.where.as_message() or "…")

    def also_reads(self, columns: Sequence[Column]) -> list[str]:
        return self.where.reads(columns)

    def transform(self, batch: Batch, state: State, context: Context) -> Edit:
        return Edit(remove=self.where.holds(batch, context))


class DropGaps(Preparer):
    """Removes rows that have a missing value.

    Use it when only a few rows have missing values, or when the target is missing.
    """

    id = "drop_gaps"
    title = "Drop rows with missing values"
    also_called = (
        "dropna",
        "listwise deletion",
        "complete cases",
        "incomplete rows",
        "nulls",
        "NaN",
        "blanks",
    )
    purpose = Purpose.CHOOSE_ROWS
    rank = 2
    main_options = ()
    source = "McKinney, 2010 (pandas' DataFrame.dropna)"
    citations = (references.PANDAS,)
    default_columns_title = "All features and the target"
    takes_target = True
    removes_rows = True

    def sentence(self, columns: str, rows: str) -> Message:
        return Message("Remove {rows} with missing values in {columns}", rows=rows, columns=columns)

    def default_columns(self, columns: Sequence[Column]) -> list[str]:
        return [column.name for column in columns if column.role != "carried"]

    def transform(self, batch: Batch, state: State, context: Context) -> Edit:
        removed = np.zeros(batch.rows, bool)
        for column in batch.columns:
            removed |= column.gaps
        return Edit(remove=removed)


class FencesByClass(State):
    classes: list[str]
    """It is empty if one pair of limits serves all rows."""
    columns: dict[str, list[Fences]]
    """A column has fences for each class, and last for the rows with no class."""


class DropOutliers(FenceOptions, NumericPreparer):
    """Removes training rows that have outliers.

    Use it when extreme values are likely to be errors.
    """

    id = "drop_outliers"
    title = "Drop rows with outliers"
    also_called = ("remove outliers", "delete outliers", "trim", "extreme values")
    purpose = Purpose.CHOOSE_ROWS
    rank = 3
    rarely_needed = True
    main_options = ("limits", "reach", "quantile_min", "quantile_max")
    source = "Tukey, 1977 (fences)"
    citations = (references.TUKEY,)
    learns = FencesByClass
    removes_rows = True

    by_class: bool = Field(
        default=True,
        title="Within each class",
        description="Find outliers separately in each class. Without this, the rows of a minority class can "
        "be removed because they differ from the majority.",
    )

    def idle_options(self) -> set[str]:
        return super().idle_options() | ({"by_class"} if self.has_own_limits else set())

    def also_reads(self, columns: Sequence[Column]) -> list[str]:
        by_class = self.by_class and not self.has_own_limits
        return [column.name for column in columns if by_class and column.role == "target"]

    def sentence(self, columns: str, rows: str) -> Message:
        return Message("Remove {rows} with outliers in {columns}", rows=rows, columns=columns)

    def fit(self, batch: Batch, context: Context) -> FencesByClass:
        target = _target_of(batch)
        classes = [] if target is None else list(target.counts)
        members = _rows_by_class(batch, classes)
        fences = {}
        for column in with_progress(batch.columns, context):
            column_context = context.for_column(column.name)
            overall = Fences()
            if len(members[-1]):
                overall = self.fit_fences(_finite(column.numbers), column_context)
            by_class = [self._class_fences(column.numbers[rows], column_context) for rows in members[:-1]]
            fences[column.name] = [*by_class, overall]
        return FencesByClass(classes=classes, columns=fences)

    def _class_fences(self, values: Floats, context: Context) -> Fences:
        """Learn one class's limits, or none if it has too few rows for its quartiles to be trusted."""
        values = _finite(values)
        if len(values) < _FEWEST_ROWS_FOR_FENCES:
            return Fences()
        return self.fit_fences(values, replace(context, warn=lambda _text: None))

    def transform(self, batch: Batch, state: FencesByClass, context: Context) -> Edit:
        removed = np.zeros(batch.rows, bool)
        members = _rows_by_class(batch, state.classes)
        for column in batch.columns:
            for rows, fences in zip(members, state.columns[column.name], strict=True):
                removed[rows] |= fences.is_outlier(column.numbers[rows])
        return Edit(remove=removed)


def _target_of(batch: Batch) -> Column | None:
    return next((batch[name] for name in batch.names if batch[name].role == "target"), None)


def _rows_by_class(batch: Batch, classes: list[str]) -> list[Ints]:
    """Return the positions of each class's rows, and last those of all other rows."""
    if not classes or (target := _target_of(batch)) is None:
        return [*(np.empty(0, np.intp) for _ in classes), np.arange(batch.rows)]
    codes = target.codes(classes) % (len(classes) + 1)
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.searchsorted(codes[order], np.arange(1, len(classes) + 1)))


def _finite(values: Floats) -> Floats:
    return values[np.isfinite(values)]
