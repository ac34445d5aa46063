"""Defines the steps that replace a column's labels: by other labels, or by the codes 0, 1, 2 and so on."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import compress, islice
from typing import Annotated

import numpy as np
import pyarrow as pa
from pydantic import AfterValidator, Field

from balancer_gui.api import (
    Batch,
    Blank,
    Column,
    Context,
    Edit,
    Label,
    Message,
    NewColumn,
    Preparer,
    Purpose,
    Refusal,
    ShortList,
    State,
)

from .. import references


class Recode(Preparer):
    """Renames or merges categories.

    Use it to fix spellings, or to merge classes that are too small to learn from.
    """

    id = "recode"
    title = "Recode values"
    also_called = (
        "merge categories",
        "combine classes",
        "rename categories",
        "find and replace",
        "map values",
        "relabel",
    )
    purpose = Purpose.MAKE_COLUMNS
    rank = 3
    rarely_needed = True
    main_options = ("labels",)
    source = "McKinney, 2010 (pandas' Series.replace)"
    citations = (references.PANDAS,)
    takes_target = True

    labels: dict[Label, Label] = Field(
        default={},
        title="New values",
        description="Values that get the same new value are merged. Other values do not change.",
    )

    def sentence(self, columns: str, rows: str) -> Message:
        old_labels = defaultdict(list)
        for label, replacement in self.labels.items():
            old_labels[replacement].append(label)
        match [(ShortList.of(old, 3), new or Message("a missing value")) for new, old in old_labels.items()]:
            case [(old, new)]:
                return Message("Recode {old} as {new} in {columns}", old=old, new=new, columns=columns)
            case [(old, new), (old_2, new_2), *others]:
                template = Message(
                    "Recode {old} as {new}, {old_2} as {new_2} and {count} more in {columns}"
                    if others
                    else "Recode {old} as {new} and {old_2} as {new_2} in {columns}"
                )
                return Message(
                    template, old=old, new=new, old_2=old_2, new_2=new_2, count=len(others), columns=columns
                )
        return Message("Recode values in {columns}", columns=columns)

    def check(self, batch: Batch, context: Context) -> None:
        if not self.labels:
            raise Refusal.of(
                "nothing_to_recode",
                "Enter a new value for at least one category.",
                flag='labels=\'{"old": "new"}\'',
            )
        _note_unknown_labels(list(self.labels), batch, context)

    def transform(self, batch: Batch, state: State, context: Context) -> Edit:
        return Edit(add=[with_new_labels(column, column.relabelled(self.labels)) for column in batch.columns])


def with_new_labels(column: Column, values: pa.Array) -> NewColumn:
    """Return the column that takes this one's place. Text stays text, and a category stays a category."""
    kind = column.kind if column.kind in ("text", "category") else None
    return NewColumn(column.name, values, instead_of=column.name, kind=kind)


def _check_unique(labels: list[str]) -> list[str]:
    if len(set(labels)) < len(labels):
        raise ValueError(Message("it should list each category only once"))
    return labels


def _declared_order(column: Column, context: Context) -> list[str]:
    """Return the labels in the order that the file declares, and then any others in sorted order."""
    declared = [label for label in column.declared if label in column.counts]
    labels = list(dict.fromkeys([*declared, *column.counts]))
    if labels != list(column.counts):
        context.note(
            "declared_order",
            "Column {columns} is coded in the order that is defined for it: {labels!q}.",
            merged="{notes} columns are coded in the order that is defined for them: {columns}.",
            columns=[column.name],
            labels=tuple(labels),
        )
    return labels


class Order(State):
    labels: Annotated[list[str], AfterValidator(_check_unique)]
    """The first has the code 0. If it is empty, it stands for a tick box's blanks."""


class Orders(State):
    columns: dict[str, Order]


class Ordinal(Preparer):
    """Codes categories as 0, 1, 2 and so on.

    Use it for categories that have an order, or for a target that is text.
    """

    id = "ordinal"
    title = "Ordinal encoding"
    also_called = (
        "label encoding",
        "LabelEncoder",
        "OrdinalEncoder",
        "factorise",
        "integer codes",
        "Likert",
        "autorecode",
    )
    purpose = Purpose.ENCODE
    rank = 2
    rarely_needed = True
    main_options = ("order",)
    source = "Pedregosa et al., 2011 (scikit-learn's OrdinalEncoder)"
    citations = (references.SCIKIT_LEARN,)
    learns = Orders
    takes_target = True

    order: Annotated[list[Label], AfterValidator(_check_unique), Blank("automatic order")] = Field(
        default=[],
        title="Category order",
        description="The first category becomes 0. Categories that are not in the list become missing "
        "values.",
    )
    by_meaning: bool = Field(
        default=True,
        title="Detect the natural order",
        description="Code no as 0, and yes or a tick as 1. A rating scale, such as low, medium, high, keeps "
        "its order.",
    )

    def idle_options(self) -> set[str]:
        return {"by_meaning"} if self.order else set()

    def sentence(self, columns: str, rows: str) -> Message:
        codes = [f"{label} = {code}" for code, label in enumerate(self.order)]
        if codes:
            return Message("Code {columns} as {codes}", columns=columns, codes=ShortList.of(codes, 3))
        return Message("Code {columns} as 0, 1, 2… in order", columns=columns)

    def fit(self, batch: Batch, context: Context) -> Orders:
        _note_unknown_labels(self.order, batch, context)
        return Orders(columns={column.name: self._order_of(column, context) for column in batch.columns})

    def _order_of(self, column: Column, context: Context) -> Order:
        if self.order or not self.by_meaning:
            return Order(labels=self.order or _declared_order(column, context))
        if column.is_tick_box and column.role != "target":
            return Order(labels=["", *column.counts])
        natural = column.natural_order
        is_declared = column.ordered or (column.value_codes and len(natural) > 2)
        return Order(labels=natural if natural and not is_declared else _declared_order(column, context))

    def transform(self, batch: Batch, state: Orders, context: Context) -> Edit:
        added = []
        for column in batch.columns:
            labels = state.columns[column.name].labels
            codes = column.codes(labels)
            if labels[:1] == [""]:
                codes = np.maximum(codes, 0)
            if count := np.count_nonzero(unseen := codes == len(labels)):
                context.note(
                    "unseen_labels",
                    "In column {columns}, {count:# value|# values} became missing, because "
                    "{count:its category has|their categories have} no code.",
                    merged="Categories with no code became missing values in {notes} columns: {columns}.",
                    columns=[column.name],
                    count=count,
                )
            values = pa.array(codes.astype(np.int64), mask=unseen | (codes < 0))
            added.append(NewColumn(column.name, values, instead_of=column.name, encodes=True))
        return Edit(add=added)

    def check(self, batch: Batch, context: Context) -> None:
        for column in batch.columns:
            if column.role == "target" and self.order:
                _, first_rows = np.unique(column.codes(list(column.counts))[~column.gaps], return_index=True)
                lacking = column.codes(self.order)[~column.gaps][first_rows] == len(self.order)
                if classes := list(compress(column.counts, lacking)):
                    raise Refusal.of(
                        "class_not_in_order",
                        "The order does not include {classes:the class|the classes} {classes!q}. Add "
                        "{classes:it|them} to the order.",
                        classes=classes,
                    )

    def inverse(self, batch: Batch, state: Orders, context: Context) -> Edit:
        added = []
        for name, order in state.columns.items():
            if name in batch:
                codes = np.round(batch[name].numbers)
                known = (codes >= 0) & (codes < len(order.labels))
                places = pa.array(np.where(known, codes, 0).astype(np.int64), mask=~known)
                labels = pa.array([label or None for label in order.labels], pa.string()).take(places)
                added.append(NewColumn(name, labels, instead_of=name, kind="category"))
        return Edit(add=added)


def _note_unknown_labels(labels: Sequence[str], batch: Batch, context: Context) -> None:
    """Point out each label in an option that no row has, since it is most likely misspelt."""
    found = np.zeros(len(labels), bool)
    for column in batch.columns:
        found |= column.has(labels)
    for label in compress(labels, ~found):
        known = {name.casefold(): name for column in batch.columns for name in islice(column.counts, 1000)}
        close = [known[match] for match in get_close_matches(label.casefold(), known, n=1)]
        context.note(
            "label_not_found",
            "The value {label!q} was not found in {columns}. Did you mean {close!q}?"
            if close
            else "The value {label!q} was not found in {columns}. Check its spelling.",
            columns=[column.name for column in batch.columns],
            label=label,
            close=close,
        )
