from typing import Annotated

import numpy as np
from pydantic import Field

from balancer_gui.api import (
    Amount,
    Categories,
    Change,
    Context,
    Distance,
    Floats,
    Ints,
    Neighbours,
    NewRows,
    Placement,
    Purpose,
    Resampler,
    Rows,
    Slider,
    counted,
    grow_classes,
    interpolate,
    share_out,
)


class Smote(Resampler):
    """The usual first choice. Makes new rows between each row of a small class and its nearest neighbours."""

    id = "smote"
    title = "SMOTE"
    purpose = Purpose.GROW
    rank = 1
    source = "Chawla, Bowyer, Hall and Kegelmeyer, 2002"
    handles_categories = True
    handles_gaps = True

    amount: Amount = Amount()
    k: Annotated[int, Slider(1, 20)] = Field(
        default=5,
        ge=1,
        le=1000,
        title="Neighbours (k)",
        description="How many of its nearest rows a seed chooses its partner from. "
        "More spreads new rows wider.",
    )
    placement: Placement = "line"
    distance: Distance = "standardised"
    categories: Categories = "copy"

    def resample(self, rows: Rows, context: Context) -> Change:
        def make(members: Ints, count: int) -> NewRows:
            neighbours, weights = self.seeds(rows, members, context)
            seeds = share_out(count, weights, context.rng)
            return interpolate(
                rows, neighbours, seeds, context, placement=self.placement, categories=self.categories
            )

        return grow_classes(rows, self.amount, context, make)

    def seeds(self, rows: Rows, members: Ints, context: Context) -> tuple[Neighbours, Floats]:
        """The rows that may seed new ones, with their neighbours, and each one's share of the new rows."""
        neighbours = context.neighbours(rows, self.k, of=members, among=members, distance=self.distance)
        if neighbours.k < self.k:
            on_a_line = len(members) == 2 and self.placement == "line"
            context.warn(
                f"Class '{rows.class_names[rows.labels[members[0]]]}' has {len(members)} rows, "
                "so k was lowered: "
                f"it uses {counted(neighbours.k, 'neighbour')} instead of {self.k}."
                + (" Its new rows all lie on one line." if on_a_line else "")
            )
        return neighbours, np.ones(len(members))
