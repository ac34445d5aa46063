"""This example plugin adds a resampler, a normaliser and a preparer to Balancer.

To write your own, copy the folder, rename it, and replace the three methods.
"""

import numpy as np
from pydantic import Field

from balancer_gui.api import (
    Amount,
    Batch,
    Change,
    ColumnNormaliser,
    Context,
    Edit,
    Floats,
    Ints,
    Message,
    NewColumn,
    NewRows,
    Normaliser,
    Preparer,
    Purpose,
    Resampler,
    Rows,
    State,
    grow_classes,
    hookimpl,
)


class TowardsCentre(Resampler):
    """Makes new rows between real ones and the centre of their class.

    Use it for classes that form one lump.
    """

    id = "towards_centre"
    title = "Towards the centre"
    purpose = Purpose.GROW

    amount: Amount = Amount()
    pull: float = Field(
        default=0.5, ge=0, le=1, title="Pull", description="How far towards the centre a new row may lie."
    )

    def resample(self, rows: Rows, context: Context) -> Change:
        # Balancer deals with categories, missing values and whole numbers, if each row names a parent.
        def make(members: Ints, count: int, context: Context) -> NewRows:
            parents = context.rng.choice(members, count)
            starts = rows.numbers[parents]
            centre = rows.numbers[members].mean(axis=0)
            shares = context.rng.uniform(0, self.pull, (count, 1))
            return NewRows(
                numbers=starts + shares * (centre - starts), labels=rows.labels[parents], parents=parents
            )

        return grow_classes(rows, self.amount, context, make)


class TypicalSize(State):
    size: float


class SoftLog(ColumnNormaliser):
    """Like a logarithm, but takes zeros and negative values too. Use it for profits and balances."""

    id = "soft_log"
    title = "Soft logarithm"
    purpose = Purpose.RESHAPE
    learns = TypicalSize

    bend: float = Field(
        default=1.0, ge=0.1, le=10, title="Bend", description="More pulls the large values in harder."
    )

    def fit_column(self, values: Floats, labels: Ints | None, context: Context) -> TypicalSize:
        return TypicalSize(size=float(np.median(np.abs(values[values != 0]))))

    def transform_column(self, values: Floats, state: TypicalSize, context: Context) -> Floats:
        return np.arcsinh(values / state.size * self.bend)

    def inverse_column(self, values: Floats, state: TypicalSize, context: Context) -> Floats:
        return np.sinh(values) / self.bend * state.size

    def inverse_is_exact(self) -> bool:
        return True


class Shares(State):
    columns: dict[str, dict[str, float]]


class Frequency(Preparer):
    """Replaces each label by the share of the training rows that have it. Use it for very many labels."""

    id = "frequency"
    title = "Frequency encoding"
    purpose = Purpose.ENCODE
    learns = Shares

    def sentence(self, columns: str, rows: str) -> Message:
        return Message("Replace each label of {columns} by its share", columns=columns)

    def fit(self, batch: Batch, context: Context) -> Shares:
        return Shares(
            columns={
                column.name: {label: count / batch.rows for label, count in column.counts.items()}
                for column in batch.columns
            }
        )

    def transform(self, batch: Batch, state: Shares, context: Context) -> Edit:
        added = []
        for column in batch.columns:
            shares = state.columns[column.name]
            # After the known labels come the codes of any other label, and of a missing value.
            values = np.array([*shares.values(), 0, np.nan])[column.codes(list(shares))]
            added.append(NewColumn(column.name, values, instead_of=column.name, encodes=True))
        return Edit(add=added)


@hookimpl
def balancer_resamplers() -> list[type[Resampler]]:
    return [TowardsCentre]


@hookimpl
def balancer_normalisers() -> list[type[Normaliser]]:
    return [SoftLog]


@hookimpl
def balancer_preparers() -> list[type[Preparer]]:
    return [Frequency]
