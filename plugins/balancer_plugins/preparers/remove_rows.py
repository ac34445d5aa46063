"""The steps that remove rows by what they hold."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from balancer_gui.api import Batch, Column, Condition, Context, Edit, Formula, Preparer, Purpose, State

from .. import references
from ..normalisers.fences import FenceOptions, Fences
from .numeric import numeric_features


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
    columns: dict[str, Fences]


class DropOutliers(FenceOptions, Preparer):
    """Removes training rows with a far outlier. Mind the count by class: rare rows often are outliers."""

    id = "drop_outliers"
    title = "Drop outliers"
    purpose = Purpose.CHOOSE_ROWS
    rank = 3
    source = "Tukey, 1977 (fences)"
    citations = (references.TUKEY,)
    learns = AllFences
    default_columns_title = "All numeric features"
    removes_rows = True

    def sentence(self, columns: str, rows: str) -> str:
        return f"Remove {rows} with an outlier in {columns}"

    def default_columns(self, columns: Sequence[Column]) -> list[str]:
        return numeric_features(columns)

    def fit(self, batch: Batch, context: Context) -> AllFences:
        fences = {}
        for done, column in enumerate(batch.columns):
            context.progress(done / len(batch.columns))
            finite = column.numbers[np.isfinite(column.numbers)]
            fences[column.name] = self.fences_of(finite, context.for_column(column.name))
        return AllFences(columns=fences)

    def transform(self, batch: Batch, state: AllFences, context: Context) -> Edit:
        gone = np.zeros(batch.rows, bool)
        for column in batch.columns:
            gone |= state.columns[column.name].beyond(column.numbers)
        return Edit(remove=gone)
