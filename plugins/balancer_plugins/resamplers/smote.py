"""Defines SMOTE, which makes each synthetic row between a parent row and one of its nearest neighbours."""

from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from balancer_gui.api import (
    ChoiceTitles,
    Context,
    Distance,
    Floats,
    Ints,
    Neighbours,
    NewRows,
    Rows,
    interpolate,
    share_out,
)

from .base import NeighbourCount, Oversampler

Partners = Annotated[
    NeighbourCount,
    Field(
        description="Each synthetic row is made from an original row and one of its k nearest neighbours. A "
        "larger k gives more varied rows."
    ),
]


class Smote(Oversampler):
    """Adds synthetic rows to the minority classes.

    It is the usual first choice. Each synthetic row lies between a real row and one of its nearest
    neighbours.
    """

    id = "smote"
    title = "SMOTE"
    also_called: ClassVar[tuple[str, ...]] = (
        "oversample",
        "oversampling",
        "synthetic rows",
        "SMOTE-NC",
        "SMOTENC",
        "imbalanced",
    )
    rank = 1
    main_options: ClassVar[tuple[str, ...]] = ("amount", "k")
    source = "Chawla, Bowyer, Hall and Kegelmeyer, 2002"
    citations: ClassVar[tuple[str, ...]] = (
        "Chawla, N. V., Bowyer, K. W., Hall, L. O., & Kegelmeyer, W. P. (2002). SMOTE: Synthetic minority "
        "over-sampling technique. Journal of Artificial Intelligence Research, 16, 321–357.",
    )

    k: Partners = 5
    placement: Annotated[
        Literal["line", "box"],
        ChoiceTitles({"line": "On a line", "box": "In a box"}),
    ] = Field(
        default="line",
        title="Placement",
        description="'On a line' puts a synthetic row on the straight line between its two source rows. 'In "
        "a box' puts each value anywhere between their two values.",
    )
    distance: Distance = "standardised"
    categories: Annotated[
        Literal["copy", "vote"],
        ChoiceTitles({"copy": "From the original row", "vote": "Most frequent (SMOTE-NC)"}),
    ] = Field(
        default="copy",
        title="Category values",
        description="'From the original row' copies that row's categories. 'Most frequent' takes the most "
        "frequent category among the neighbours.",
    )

    def grow_class(self, rows: Rows, members: Ints, count: int, context: Context) -> NewRows:
        """Grow the class by plain SMOTE, in which every member is a parent equally often."""
        neighbours = self.class_neighbours(rows, members, members, context.part(0, 0.8))
        return self.grow_from(rows, neighbours, np.ones(len(members)), count, context.part(0.8, 1))

    def grow_from(
        self, rows: Rows, neighbours: Neighbours, weights: Floats, count: int, context: Context
    ) -> NewRows:
        """Make `count` synthetic rows, shared out among the parents `neighbours.of` by their weights."""
        return self.synthesise(rows, neighbours, share_out(count, weights, context.rng), context)

    def synthesise(
        self, rows: Rows, neighbours: Neighbours, parents: Ints, context: Context, steps: Floats | None = None
    ) -> NewRows:
        """Make a row for each parent, a position in `neighbours.of`. Step lengths are random by default."""
        return interpolate(
            rows,
            neighbours,
            parents,
            context,
            placement=self.placement,
            categories=self.categories,
            gaps=steps,
        )

    def class_neighbours(self, rows: Rows, parents: Ints, members: Ints, context: Context) -> Neighbours:
        neighbours = context.neighbours(rows, self.k, of=parents, among=members, distance=self.distance)
        if neighbours.k < self.k:
            context.note(
                "k_lowered_for_class",
                "Class {classes} has only {size} rows, so k was lowered from {k} to {lowered}. "
                "All its synthetic rows lie on one line."
                if len(members) == 2 and self.placement == "line"
                else "Class {classes} has only {size} rows, so k was lowered from {k} to {lowered}.",
                classes=[rows.class_names[rows.labels[members[0]]]],
                size=len(members),
                k=self.k,
                lowered=neighbours.k,
                merged="{classes:# class has|# classes have} too few rows for k = {k}, so k was lowered: "
                "{classes}.",
            )
        return neighbours
