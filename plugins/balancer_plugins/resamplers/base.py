"""Defines the base classes of the built-in resamplers, and their options for a number of neighbours."""

from abc import abstractmethod
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

from balancer_gui.api import (
    Amount,
    Change,
    Context,
    Ints,
    NewRows,
    Purpose,
    Resampler,
    Rows,
    Slider,
    grow_classes,
)

NeighbourCount = Annotated[int, Slider(1, 20), Field(ge=1, le=1000, title="Neighbours (k)")]
BorderNeighbourCount = Annotated[int, Slider(2, 30), Field(ge=2, le=1000, title="Border neighbours (m)")]


class BuiltInResampler(Resampler):
    handles_categories = True
    handles_gaps = True


class Oversampler(BuiltInResampler):
    purpose = Purpose.GROW

    amount: Amount = Amount()

    @abstractmethod
    def grow_class(self, rows: Rows, members: Ints, count: int, context: Context) -> NewRows:
        """Make `count` rows for the class whose rows are at the positions `members`."""

    def resample(self, rows: Rows, context: Context) -> Change:
        return grow_classes(rows, self.amount, context, partial(self.grow_class, rows))


class Undersampler(BuiltInResampler):
    purpose = Purpose.SHRINK

    amount: Amount = Amount()

    @abstractmethod
    def rows_to_keep(self, rows: Rows, label: int, count: int, context: Context) -> Ints:
        """Return the positions of up to `count` rows of this class that stay."""

    def resample(self, rows: Rows, context: Context) -> Change:
        asked = self.amount.shrunk(rows, context)
        shrinking = asked < rows.counts
        dropped = shrinking[rows.labels]
        labels = np.flatnonzero(shrinking).tolist()
        for done, label in enumerate(labels):
            part = context.turn(done, len(labels))
            part.progress(0)
            dropped[self.rows_to_keep(rows, label, int(asked[label]), part)] = False
        return Change(dropped=np.flatnonzero(dropped), asked=asked)
