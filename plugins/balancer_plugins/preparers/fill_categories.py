"""Fills a category's missing cells with its commonest label, a given one, or one that means "left blank"."""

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
    """Imputes labels: puts the commonest label, or one of your own, into each empty cell."""

    id = "fill_categories"
    title = "Fill missing labels"
    also_called = ("impute labels", "imputation", "mode")
    purpose = Purpose.REPAIR
    rank = 3
    source = "Pedregosa et al., 2011 (scikit-learn's SimpleImputer)"
    citations = (references.SCIKIT_LEARN,)
    learns = Fillers
    default_columns_title = "All category features"

    label: Annotated[Label, Blank("the commonest")] = Field(
        default="", title="Fill with", description="A new label, such as 'unknown', keeps the gaps apart."
    )
    blanks_apart: bool = Field(
        default=True,
        title="Keep blanks apart",
        description="In a tick box, or a column that is mostly empty, a blank is an answer. "
        "It gets a label of its own, and not the commonest one.",
    )

    def idle_options(self) -> set[str]:
        return {"blanks_apart"} if self.label else set()

    def sentence(self, columns: str, rows: str) -> Message:
        if self.label:
            return Message("Fill gaps in {columns} with {label}", columns=columns, label=self.label)
        return Message("Fill gaps in {columns} with the commonest label", columns=columns)

    def default_columns(self, columns: Sequence[Column]) -> list[str]:
        return [column.name for column in columns if (column.kind, column.role) == ("category", "feature")]

    def fit(self, batch: Batch, context: Context) -> Fillers:
        fillers = {}
        for column in batch.columns:
            label = self.label or self._label_for(column)
            is_numeric = column.holds_numbers and not self.label and label != BLANK
            fillers[column.name] = Filler(label=label, numeric=is_numeric)
            if not label:
                template = Message("Column {columns} has no labels to learn from, so it is left as it is.")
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
            if count := np.count_nonzero(column.gaps):
                context.note(
                    "gaps_filled",
                    "Column {columns}: {count:# gap was|# gaps were} filled with {label!q}.",
                    merged="{count:# gap was|# gaps were} filled in {columns:# column|# columns}: {columns}.",
                    columns=[column.name],
                    count=count,
                    label=filler.label,
                )
            values = column.relabelled({}, gaps=filler.label)
            if filler.numeric and count == batch.rows > 0 and not column.holds_numbers:
                number = float(filler.label)  # A file's empty column has no type of its own.
                values = np.full(batch.rows, int(number) if number.is_integer() else number)
            added.append(with_new_labels(column, values))
        return Edit(add=added)
