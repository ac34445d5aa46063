"""Adds a 0/1 column that says where a column's values are missing."""

from collections.abc import Sequence

import numpy as np

from balancer_gui.api import (
    Batch,
    Column,
    Context,
    Edit,
    Message,
    NewColumn,
    Preparer,
    Purpose,
    Refusal,
    State,
)

from .. import references
from .base import with_progress


class Marked(State):
    columns: list[str]


class MarkMissing(Preparer):
    """Adds 0/1 columns that mark missing values.

    Use it before you fill missing values, when the fact that a value is missing may say something about the
    class.
    """

    id = "mark_missing"
    title = "Mark missing values"
    also_called = ("MissingIndicator", "missing indicator", "missingness", "flag missing values", "isna")
    purpose = Purpose.REPAIR
    rank = 6
    rarely_needed = True
    main_options = ()
    source = "Pedregosa et al., 2011 (scikit-learn's MissingIndicator)"
    citations = (references.SCIKIT_LEARN,)
    learns = Marked
    default_columns_title = "All with missing values"
    needs_columns = False

    def sentence(self, columns: str, rows: str) -> Message:
        return Message("Mark missing values in {columns}", columns=columns)

    def default_columns(self, columns: Sequence[Column]) -> list[str]:
        features = (column for column in columns if column.role == "feature")
        return [column.name for column in features if column.gaps.any() or _was_filled(column)]

    def fit(self, batch: Batch, context: Context) -> Marked:
        if filled := [column.name for column in batch.columns if _was_filled(column)]:
            raise Refusal.of(
                "already_filled",
                "An earlier step has filled the missing values in {names!q}. Move this step before it.",
                names=filled,
            )
        if not batch.columns:
            context.note(
                "nothing_to_mark",
                "No feature has missing values, so this step adds no columns. If an earlier step fills "
                "them, move this step before it.",
            )
        elif complete := [column.name for column in batch.columns if not column.gaps.any()]:
            context.note(
                "nothing_to_mark",
                "The training rows have no missing values in {columns}, so the marks are all 0. If an "
                "earlier step fills them, move this step before it.",
                columns=complete,
            )
        return Marked(columns=[column.name for column in batch.columns])

    def transform(self, batch: Batch, state: Marked, context: Context) -> Edit:
        columns = with_progress(batch.columns, context)
        return Edit(add=[NewColumn(_mark_of(column.name), column.gaps) for column in columns])

    def inverse(self, batch: Batch, state: Marked, context: Context) -> Edit:
        return Edit(drop=[mark for mark in map(_mark_of, state.columns) if mark in batch])


def _mark_of(name: str) -> str:
    return f"{name}_missing"


def _was_filled(column: Column) -> bool:
    is_numeric = column.kind in ("number", "integer")
    return is_numeric and bool((np.isnan(column.unrepaired) & ~column.gaps).any())
