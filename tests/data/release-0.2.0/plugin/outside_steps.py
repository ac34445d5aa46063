"""A third party's methods of every kind that Balancer 0.2.0 added, and a resampler with a built-in's id."""

import json
from typing import Annotated

import numpy as np
from pydantic import Field

from balancer_gui.api import (
    Amount,
    Blank,
    Edit,
    FileFormat,
    Model,
    NewColumn,
    Preparer,
    Purpose,
    Refusal,
    Resampler,
    State,
    grow_classes,
    hookimpl,
    interpolate,
    share_out,
)


class Midpoints(Resampler):
    """Puts each new row halfway between two neighbours."""

    id = "prowsyn"
    title = "Midpoints"
    purpose = Purpose.GROW
    handles_categories = handles_gaps = True

    amount: Amount = Amount()

    def resample(self, rows, context):
        def make(members, count, context):
            near = context.neighbours(rows, 3, of=members, among=members)
            seeds = share_out(count, np.ones(len(members)), context.rng)
            return interpolate(rows, near, seeds, context, gaps=0.5)

        return grow_classes(rows, self.amount, context, make)


class Counts(State):
    columns: dict[str, dict[str, int]]


class CountLabels(Preparer):
    """Replaces each label with its number of training rows."""

    id = "count_labels"
    title = "Count labels"
    purpose = Purpose.ENCODE
    learns = Counts

    most: Annotated[int | None, Blank("none")] = Field(default=None, ge=1)

    def fit(self, batch, context):
        for column in batch.columns:
            context.note("counted", "Column {columns} has {count:# label|# labels}.", columns=[column.name], count=len(column.counts))
        return Counts(columns={column.name: column.counts for column in batch.columns})

    def transform(self, batch, state, context):
        added = []
        for column in batch.columns:
            counts = state.columns[column.name]
            values = np.array([*counts.values(), 0, 0])[column.codes(list(counts))]
            added.append(NewColumn(column.name, np.minimum(values, self.most or values), instead_of=column.name))
        return Edit(add=added)


class Bayes(Model):
    """Naive Bayes."""

    id = "bayes"
    title = "Naive Bayes"

    def estimator(self, seed):
        from sklearn.naive_bayes import GaussianNB

        return GaussianNB()


class JsonColumns(FileFormat):
    """One JSON object, with a list for each column."""

    id = "json_columns"
    title = "JSON columns"
    extensions = ("jsoncols",)

    def read(self, path, context):
        try:
            return json.loads(path.read_bytes())
        except ValueError:
            raise Refusal("It is not JSON. Get a fresh copy.") from None

    def write(self, data, path, context):
        path.write_text(json.dumps(data.table.to_pydict(), default=str))


@hookimpl
def balancer_resamplers():
    return [Midpoints]


@hookimpl
def balancer_preparers():
    return [CountLabels]


@hookimpl
def balancer_models():
    return [Bayes]


@hookimpl
def balancer_formats():
    return [JsonColumns]
