"""Brings each class to a given size, by oversampling the small ones and undersampling the large ones."""

from typing import Literal

import numpy as np
from pydantic import Field

from balancer_gui.api import Amount, Change, Context, Distance, Purpose, Resampler, Rows, Sizes

from .base import BuiltInResampler
from .random_sampling import RandomOver, RandomUnder
from .smote import Partners, Smote


class Resize(BuiltInResampler):
    """Brings every class to one size: it grows those under it, and removes rows at random from those over it.

    Use it to meet halfway, or when you need exact counts.
    """

    id = "resize"
    title = "Resize classes"
    also_called = ("SMOTE and undersampling", "same size", "equalise")
    purpose = Purpose.RESIZE
    rank = 1
    source = Smote.source
    citations = Smote.citations
    needs_features = False

    size: Sizes = Field(
        default=Sizes(),
        title="Size",
        description="One number of rows for every class, or a count for each. "
        "The mean keeps the table about as large as it is.",
    )
    grow_with: Literal["smote", "copies"] = Field(
        default="smote", title="Grow with", description="SMOTE makes new rows. Copies invent no values."
    )
    k: Partners = 5
    distance: Distance = "standardised"

    def idle_options(self) -> set[str]:
        return {"k", "distance"} if self.grow_with == "copies" else set()

    def resample(self, rows: Rows, context: Context) -> Change:
        context.progress(0)
        asked = self.size.of(rows)
        grown = Change()
        shrunk = Change()

        def amount(classes: np.typing.NDArray[np.bool_]) -> Amount:
            return Amount({rows.class_names[label]: int(asked[label]) for label in np.flatnonzero(classes)})

        if (over := asked < rows.counts).any():
            shrunk = RandomUnder(amount=amount(over)).resample(rows, context.part(0, 0.1))
        if (under := asked > rows.counts).any():
            grown = self._oversampler(rows, amount(under), context).resample(rows, context.part(0.1, 1))
        if not (over | under).any():
            context.note("size_already_met", "Every class already has that size, so none changes.")
        return Change(added=grown.added, dropped=shrunk.dropped, asked=asked)

    def _oversampler(self, rows: Rows, amount: Amount, context: Context) -> Resampler:
        if self.grow_with == "copies":
            return RandomOver(amount=amount)
        if rows.number_names or rows.category_names:
            return Smote(amount=amount, k=self.k, distance=self.distance)
        context.note("copied_without_features", "SMOTE has no feature to work on, so rows are copied.")
        return RandomOver(amount=amount)
