"""Replaces each label by a rate: that of a class among its rows, or its own share of all rows."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from balancer_gui.api import (
    Batch,
    Column,
    Context,
    Edit,
    Floats,
    Ints,
    Message,
    NewColumn,
    Preparer,
    Purpose,
    Refusal,
    Slider,
    State,
    plain_names,
)

from .. import references
from .base import categories_to_encode, with_progress


class LabelEncoder(Preparer):
    purpose = Purpose.ENCODE
    rarely_needed = True
    default_columns_title = "All category features"

    def default_columns(self, columns: Sequence[Column]) -> list[str]:
        return categories_to_encode(columns)


class Rates(State):
    labels: list[str]
    rates: list[list[float]]
    """For each class, it has the rate of each label, then of an unseen label, then of a missing value."""


class RatesByColumn(State):
    classes: list[str]
    overall: list[float]
    columns: dict[str, Rates]


class TargetEncode(LabelEncoder):
    """Replaces each category with its class rate.

    Use it for a column with too many categories for dummy columns, such as towns or merchants. Each training
    row gets a rate that was learned from other rows, so the column does not reveal the row's class.
    """

    id = "target_encode"
    title = "Target encoding"
    also_called = ("TargetEncoder", "mean encoding", "impact coding", "high cardinality", "many categories")
    rank = 3
    main_options = ()
    source = "Micci-Barreca, 2001"
    citations = (
        "Micci-Barreca, D. (2001). A preprocessing scheme for high-cardinality categorical attributes in "
        "classification and prediction problems. ACM SIGKDD Explorations Newsletter, 3(1), 27–32.",
    )
    learns = RatesByColumn

    smoothing: Annotated[float, Slider(1, 100)] = Field(
        default=10,
        gt=0,
        title="Smoothing",
        description="Each category is counted as if it also had this many average rows, so a rare category "
        "stays near the overall rate.",
    )

    def sentence(self, columns: str, rows: str) -> Message:
        return Message("Replace {columns} with class rates", columns=columns)

    def fit(self, batch: Batch, context: Context) -> RatesByColumn:
        labels = np.empty(0, np.intp) if batch.labels is None else batch.labels
        sizes = np.bincount(labels[labels >= 0])
        if np.count_nonzero(sizes) < 2:
            raise Refusal.of(
                "no_classes_to_encode",
                "Target encoding needs a target with at least two classes. Choose a target, or use "
                "frequency encoding.",
                flag="--target NAME",
            )
        # The largest class's rate follows from the others.
        rated = [label for label in np.flatnonzero(sizes) if label != sizes.argmax()]
        count = len(rated) * len(batch.columns)
        if count > (most := batch.capacity + len(batch.columns)):
            raise Refusal.of(
                "too_many_rates",
                "This step would make {count:# column|# columns}, but the table has room for only {most}. "
                "Choose fewer columns, or use frequency encoding.",
                count=count,
                most=most,
            )
        unlearned = RatesByColumn(
            classes=[batch.class_names[label] for label in rated],
            overall=(sizes[rated] / sizes.sum()).tolist(),
            columns={},
        )
        return self.fit_fold(batch, unlearned, context)

    def fit_fold(self, batch: Batch, state: RatesByColumn, context: Context) -> RatesByColumn:
        """Keep the overall rates. Those of the other folds would be lower where this fold's are higher."""
        assert batch.labels is not None
        in_class = [batch.labels == batch.class_names.index(name) for name in state.classes]
        columns = {}
        for column in with_progress(batch.columns, context):
            labels = list(column.counts)
            places = column.codes(labels) % (len(labels) + 2)
            sizes = np.bincount(places[batch.labels >= 0], minlength=len(labels) + 2)
            rates = []
            for rows, overall in zip(in_class, state.overall, strict=True):
                hits = np.bincount(places[rows], minlength=len(sizes))
                rates.append((overall + (hits - sizes * overall) / (sizes + self.smoothing)).tolist())
            columns[column.name] = Rates(labels=labels, rates=rates)
        return RatesByColumn(classes=state.classes, overall=state.overall, columns=columns)

    def transform(self, batch: Batch, state: RatesByColumn, context: Context) -> Edit:
        names = iter(
            plain_names([f"{column.name}_{name}_rate" for column in batch.columns for name in state.classes])
        )
        added = []
        for column in with_progress(batch.columns, context):
            learned = state.columns[column.name]
            codes = column.codes(learned.labels)
            if unseen := np.count_nonzero(codes == len(learned.labels)):
                context.note(
                    "unseen_labels",
                    "In column {columns}, {count:# row has|# rows have} a category that is not in the "
                    "training rows. {count:It gets|They get} the overall rate.",
                    merged="{notes} columns have categories that are not in the training rows: {columns}. "
                    "Those categories get the overall rate.",
                    columns=[column.name],
                    count=unseen,
                )
            added += [_encoding(column, next(names), rates, codes) for rates in learned.rates]
        return Edit(add=added, drop=[column.name for column in batch.columns])


class Shares(State):
    labels: list[str]
    shares: list[float]
    missing: float


class SharesByColumn(State):
    columns: dict[str, Shares]


class FrequencyEncode(LabelEncoder):
    """Replaces each category with its frequency.

    Use it for a column with too many categories for dummy columns, when there is no target or when it matters
    how common a category is. The frequency is the category's share of the training rows.
    """

    id = "frequency_encode"
    title = "Frequency encoding"
    also_called = ("count encoding", "CountEncoder", "value_counts", "high cardinality", "many categories")
    rank = 4
    main_options = ()
    source = "McKinney, 2010 (pandas' value_counts)"
    citations = (references.PANDAS,)
    learns = SharesByColumn

    def sentence(self, columns: str, rows: str) -> Message:
        return Message("Replace {columns} with frequencies", columns=columns)

    def fit(self, batch: Batch, context: Context) -> SharesByColumn:
        columns = {
            column.name: Shares(
                labels=list(column.counts),
                shares=[count / batch.rows for count in column.counts.values()],
                missing=float(column.gaps.mean()),
            )
            for column in with_progress(batch.columns, context)
        }
        return SharesByColumn(columns=columns)

    def transform(self, batch: Batch, state: SharesByColumn, context: Context) -> Edit:
        names = plain_names([f"{column.name}_frequency" for column in batch.columns])
        added = []
        for column, name in zip(with_progress(batch.columns, context), names, strict=True):
            learned = state.columns[column.name]
            codes = column.codes(learned.labels)
            if unseen := np.count_nonzero(codes == len(learned.labels)):
                context.note(
                    "unseen_labels",
                    "In column {columns}, {count:# row has|# rows have} a category that is not in the "
                    "training rows. {count:Its|Their} frequency is 0.",
                    merged="{notes} columns have categories that are not in the training rows: {columns}. "
                    "The frequency is 0 for those categories.",
                    columns=[column.name],
                    count=unseen,
                )
            added.append(_encoding(column, name, [*learned.shares, 0.0, learned.missing], codes))
        return Edit(add=added, drop=[column.name for column in batch.columns])


def _encoding(column: Column, name: str, by_code: Sequence[float], codes: Ints) -> NewColumn:
    values: Floats = np.array(by_code)[codes]
    return NewColumn(name, values, instead_of=column.name, encodes=True)
