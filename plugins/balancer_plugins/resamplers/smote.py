"""Defines SMOTE, which makes each synthetic row between a parent row and one of its nearest neighbours."""

from functools import partial
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from balancer_gui.api import (
    Amount,
    Change,
    Context,
    Distance,
    Floats,
    Ints,
    Neighbours,
    NewRows,
    Purpose,
    Resampler,
    Rows,
    Slider,
    grow_classes,
    interpolate,
    share_out,
)

Placement = Annotated[
    Literal["line", "box"],
    Field(
        title="Placement",
        description="Line puts a new row on the segment between its two parents. "
        "Box puts it anywhere in the box that they span.",
    ),
]
Categories = Annotated[
    Literal["copy", "vote"],
    Field(
        title="Categories",
        description="Copy takes all of a new row's categories from its seed, which keeps their rates and "
        "combinations. Vote takes each one from the majority of the neighbours (SMOTE-NC).",
    ),
]

Partners = Annotated[
    int,
    Slider(1, 20),
    Field(
        ge=1,
        le=1000,
        title="Neighbours (k)",
        description="How many of its nearest rows a seed chooses its partner from. "
        "More spreads new rows wider.",
    ),
]

_K_LOWERED = (
    "Class {classes} has {size} rows, so k was lowered: it uses {lowered:# neighbour|# "
    "neighbours} instead of {k}."
)
_K_LOWERED_TO_A_LINE = (
    "Class {classes} has {size} rows, so k was lowered: it uses {lowered:# neighbour|# "
    "neighbours} instead of {k}. Its new rows all lie on one line."
)


class Smote(Resampler):
    """The usual first choice. Makes new rows between each row of a small class and its nearest neighbours."""

    id = "smote"
    title = "SMOTE"
    also_called: ClassVar[tuple[str, ...]] = ("oversample", "synthetic rows")
    purpose = Purpose.GROW
    rank = 1
    source = "Chawla, Bowyer, Hall and Kegelmeyer, 2002"
    citations: ClassVar[tuple[str, ...]] = (
        "Chawla, N. V., Bowyer, K. W., Hall, L. O., & Kegelmeyer, W. P. (2002). SMOTE: Synthetic minority "
        "over-sampling technique. Journal of Artificial Intelligence Research, 16, 321–357.",
    )
    handles_categories = True
    handles_gaps = True

    amount: Amount = Amount()
    k: Partners = 5
    placement: Placement = "line"
    distance: Distance = "standardised"
    categories: Categories = "copy"

    def resample(self, rows: Rows, context: Context) -> Change:
        return grow_classes(rows, self.amount, context, partial(self.new_rows, rows))

    def new_rows(self, rows: Rows, members: Ints, count: int, context: Context) -> NewRows:
        neighbours, weights = self.first_parents(rows, members, context.part(0, 0.8))
        return self.between(rows, neighbours, share_out(count, weights, context.rng), context.part(0.8, 1))

    def between(
        self, rows: Rows, neighbours: Neighbours, seeds: Ints, context: Context, gaps: Floats | None = None
    ) -> NewRows:
        return interpolate(
            rows, neighbours, seeds, context, placement=self.placement, categories=self.categories, gaps=gaps
        )

    def first_parents(self, rows: Rows, members: Ints, context: Context) -> tuple[Neighbours, Floats]:
        """The rows that new ones grow from, with their neighbours, and each one's share of the new rows."""
        return self.partners(rows, members, members, context), np.ones(len(members))

    def partners(self, rows: Rows, parents: Ints, members: Ints, context: Context) -> Neighbours:
        """Each parent's nearest rows of its own class."""
        neighbours = context.neighbours(rows, self.k, of=parents, among=members, distance=self.distance)
        if neighbours.k < self.k:
            on_a_line = len(members) == 2 and self.placement == "line"
            context.note(
                "k_lowered_for_class",
                _K_LOWERED_TO_A_LINE if on_a_line else _K_LOWERED,
                classes=[rows.class_names[rows.labels[members[0]]]],
                size=len(members),
                k=self.k,
                lowered=neighbours.k,
                merged="{classes:# class has|# classes have} too few rows for k = {k}, so it was lowered for "
                "them: {classes}.",
            )
        return neighbours
