"""Brings each class to a given size, by oversampling the small ones and undersampling the large ones."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from balancer_gui.api import Amount, Change, ChoiceTitles, Context, Distance, Purpose, Resampler, Rows, Sizes

from .base import BuiltInResampler
from .random_sampling import RandomOver, RandomUnder
from .smote import Partners, Smote


class Resize(BuiltInResampler):
    """Brings each class to a size that you choose.

    Use it when you need exact class sizes. It oversamples the smaller classes and undersamples the larger
    ones at random.
    """

    id = "resize"
    title = "Resize classes"
    also_called = ("class size", "same size", "equalise", "exact counts")
    purpose = Purpose.RESIZE
    rank = 1
    rarely_needed = True
    main_options = ("size", "grow_with")
    source = Smote.source
    citations = Smote.citations
    needs_features = False

    size: Sizes = Field(
        default=Sizes(),
        title="Class size",
        description="Enter one number of rows for all classes, or a number for each class. The mean keeps "
        "the table at about its current size.",
    )
    grow_with: Annotated[
        Literal["smote", "copies"],
        ChoiceTitles({"smote": "SMOTE", "copies": "Copies of real rows"}),
    ] = Field(
        default="smote",
        title="Oversample with",
        description="SMOTE adds synthetic rows. Copies of real rows add no new values.",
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
            context.note(
                "size_already_met", "Every class already has the chosen size, so nothing was changed."
            )
        return Change(added=grown.added, dropped=shrunk.dropped, asked=asked)

    def _oversampler(self, rows: Rows, amount: Amount, context: Context) -> Resampler:
        if self.grow_with == "copies":
            return RandomOver(amount=amount)
        if rows.number_names or rows.category_names:
            return Smote(amount=amount, k=self.k, distance=self.distance)
        context.note("copied_without_features", "Rows were copied, because SMOTE needs at least one feature.")
        return RandomOver(amount=amount)
