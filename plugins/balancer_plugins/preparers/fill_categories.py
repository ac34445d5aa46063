"""Fills missing categories with the most frequent label, a given one, or one that means "left blank"."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from balancer_gui.api import Batch, Blank, Column, Context, Edit, Label, Message, Purpose, State

from .. import references
from .base import OneWayPreparer, with_progress
from .recode import with_new_labels

BLANK = "(blank)"
_UNTICKED = {"1": "0", "true": "false"}
"""For the one label of a tick box, this gives the label that its blanks stand for."""


class Filler(State):
    label: str
    """It is empty if the column had no label to learn."""
    numeric: bool = Field(repr=False)


class Fillers(State):
    columns: dict[str, Filler]


class FillCategories(OneWayPreparer):
    """Fills missing values in category columns.

    Use it when your model does not accept missing values. It fills them with the most frequent category, or
    with one that you enter.
    """

    id = "fill_categories"
    title = "Fill missing categories"
    also_called = ("impute categories", "mode", "most frequent")
    purpose = Purpose.REPAIR
    rank = 3
    main_options = ("label",)
    source = "Pedregosa et al., 2011 (scikit-learn's SimpleImputer)"
    citations = (references.SCIKIT_LEARN,)
    learns = Fillers
    default_columns_title = "All category features"

    label: Annotated[Label, Blank("the most frequent")] = Field(
        default="",
        title="Fill with",
        description="Enter a new category, such as 'unknown', to keep the missing values as a separate "
        "group.",
    )
    blanks_apart: bool = Field(
        default=True,
        title="Treat empty cells as answers",
        description="In a tick box column, or a column that is mostly empty, empty cells get their own "
        "category instead of the most frequent one.",
    )

    def idle_options(self) -> set[str]:
        return {"blanks_apart"} if self.label else set()

    def sentence(self, columns: str, rows: str) -> Message:
        if self.label:
            return Message("Fill missing values in {columns} with {label}", columns=columns, label=self.label)
        if self.blanks_apart:  # Then some columns may not get their most frequent label.
            return Message("Fill missing categories in {columns}", columns=columns)
        return Message("Fill missing values in {columns} with the most frequent category", columns=columns)

    def default_columns(self, columns: Sequence[Column]) -> list[str]:
        return [column.name for column in columns if (column.kind, column.role) == ("category", "feature")]

    def fit(self, batch: Batch, context: Context) -> Fillers:
        fillers = {}
        for column in batch.columns:
            label = self.label or self._label_for(column)
            is_numeric = column.holds_numbers and not self.label and label != BLANK
            fillers[column.name] = Filler(label=label, numeric=is_numeric)
            if not label:
                template = Message("Column {columns} was not filled, because it has no values to learn from.")
                context.note("no_values", template, columns=[column.name])
        return Fillers(columns=fillers)

    def _label_for(self, column: Column) -> str:
        if not (self.blanks_apart and column.blanks_are_answers):
            return max(column.counts, key=column.counts.__getitem__, default="")
        if column.is_tick_box and (unticked := _UNTICKED.get(next(iter(column.counts)))):
            return unticked
        return BLANK

    def transform(self, batch: Batch, state: Fillers, context: Context) -> Edit:
        added = []
        for column in with_progress(batch.columns, context):
            if not (filler := state.columns[column.name]).label:
                continue
            if count := int(np.count_nonzero(column.gaps)):
                self._note_filled(column, filler.label, count, context.for_column(column.name))
            values = column.relabelled({}, gaps=filler.label)
            if filler.numeric and count == batch.rows > 0 and not column.holds_numbers:
                number = float(filler.label)  # A file's empty column has no type of its own.
                values = np.full(batch.rows, int(number) if number.is_integer() else number)
            added.append(with_new_labels(column, values))
        return Edit(add=added)

    def _note_filled(self, column: Column, label: str, count: int, context: Context) -> None:
        is_unticked = any(
            label == unticked and set(column.counts) <= {ticked} for ticked, unticked in _UNTICKED.items()
        )
        if self.blanks_apart and not self.label and (label == BLANK or is_unticked):
            context.note(
                "blanks_kept_as_answers",
                "In column {columns}, an empty cell is treated as an answer, such as 'not ticked'. "
                "{count:# cell was|# cells were} set to {label!q}.",
                merged="Empty cells are treated as an answer, such as 'not ticked', in "
                "{columns:# column|# columns}: {columns}.",
                count=count,
                label=label,
            )
        else:
            context.note(
                "gaps_filled",
                "In column {columns}, {count:# missing value was|# missing values were} filled with "
                "{label!q}.",
                merged="{count:# missing value was|# missing values were} filled in "
                "{columns:# column|# columns}: {columns}.",
                count=count,
                label=label,
            )
