"""Defines Borderline-SMOTE and ADASYN, which put synthetic rows where a class meets other classes."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from balancer_gui.api import (
    Change,
    ChoiceTitles,
    Context,
    Floats,
    Ints,
    Neighbours,
    NewRows,
    Rows,
    grow_classes,
)

from .base import BorderNeighbourCount
from .smote import Smote


class BorderSmote(Smote):
    rarely_needed = True

    def growing_classes(self, rows: Rows, context: Context) -> Ints:
        """Return the classes that get synthetic rows. A class of one row only gets copies."""
        quiet = replace(context, warn=lambda _text: None)  # `grow_classes` gives these notes.
        return np.flatnonzero((self.amount.grown(rows, quiet) > rows.counts) & (rows.counts > 1))

    def shares_of_other_classes(self, rows: Rows, of: Ints, k: int, context: Context) -> Floats:
        """Return each row's share of other classes among its `k` nearest rows, or 0 if it is not in `of`.

        Ask once for all classes, since each search goes through the whole table.
        """
        nearest = context.neighbours(rows, k, of=of, distance=self.distance).nearest
        shares = np.zeros(len(rows))
        if len(of):
            shares[of] = (rows.labels[nearest] != rows.labels[of, None]).mean(axis=1)
        return shares

    def note_too_few_rows(self, rows: Rows, k: int, context: Context) -> None:
        if len(rows) <= k:
            context.note(
                "border_neighbours_lowered",
                "The table has only {size} rows, so the class border was found with "
                "{lowered:# neighbour|# neighbours} instead of {k}.",
                size=len(rows),
                lowered=len(rows) - 1,
                k=k,
            )

    def parent_weights(self, other_shares: Floats) -> Floats:
        """Return each row's weight as a parent, given its share of neighbours from other classes."""
        return other_shares

    def grow_at_border(self, rows: Rows, k: int, context: Context) -> Change:
        growing = np.flatnonzero(np.isin(rows.labels, self.growing_classes(rows, context)))
        weights = self.parent_weights(self.shares_of_other_classes(rows, growing, k, context.part(0, 0.65)))

        def make(members: Ints, count: int, context: Context) -> NewRows:
            self.note_too_few_rows(rows, k, context)
            border = members[weights[members] > 0]
            if not len(border):
                return self.grow_without_border(rows, members, count, context)
            neighbours = self.border_partners(rows, border, members, context.part(0, 0.5))
            return self.grow_from(rows, neighbours, weights[border], count, context.part(0.5, 1))

        return grow_classes(rows, self.amount, context.part(0.65, 1), make)

    def border_partners(self, rows: Rows, parents: Ints, members: Ints, context: Context) -> Neighbours:
        return self.class_neighbours(rows, parents, members, context)

    def grow_without_border(self, rows: Rows, members: Ints, count: int, context: Context) -> NewRows:
        context.note(
            "no_border_rows",
            "Class {classes} has no rows on the border with another class, so ordinary SMOTE was used.",
            classes=[rows.class_names[rows.labels[members[0]]]],
            merged="{classes:# class has|# classes have} no rows on the border with another class, so "
            "ordinary SMOTE was used: {classes}.",
        )
        return self.grow_class(rows, members, count, context)


class BorderlineSmote(BorderSmote):
    """Runs SMOTE only near the class border.

    Use it when a model makes most of its errors where the classes meet.
    """

    id = "borderline_smote"
    title = "Borderline-SMOTE"
    also_called = ("BorderlineSMOTE",)
    rank = 3
    source = "Han, Wang and Mao, 2005"
    citations = (
        "Han, H., Wang, W.-Y., & Mao, B.-H. (2005). Borderline-SMOTE: A new over-sampling method in "
        "imbalanced data sets learning. International Conference on Intelligent Computing, 878–887.",
    )

    kind: Annotated[Literal[1, 2], ChoiceTitles({1: "Borderline-1", 2: "Borderline-2"})] = Field(
        default=1,
        title="Variant",
        description="Borderline-1 places synthetic rows towards neighbours of the same class. Borderline-2 "
        "also places them up to halfway towards other classes.",
    )
    m: BorderNeighbourCount = Field(
        default=10,
        description="A row is on the border if at least half, but not all, of its m nearest neighbours are "
        "in other classes.",
    )

    def resample(self, rows: Rows, context: Context) -> Change:
        return self.grow_at_border(rows, self.m, context)

    def parent_weights(self, other_shares: Floats) -> Floats:
        return np.where((other_shares >= 0.5) & (other_shares < 1), 1.0, 0.0)

    def border_partners(self, rows: Rows, parents: Ints, members: Ints, context: Context) -> Neighbours:
        if self.kind == 2:
            return context.neighbours(rows, self.k, of=parents, distance=self.distance)
        return self.class_neighbours(rows, parents, members, context)


class Adasyn(BorderSmote):
    """Adds synthetic rows where classes overlap.

    Use it on data with few errors, because it also adds rows around noisy ones.
    """

    id = "adasyn"
    title = "ADASYN"
    also_called = ("adaptive synthetic sampling",)
    rank = 4
    source = "He, Bai, Garcia and Li, 2008"
    citations = (
        "He, H., Bai, Y., Garcia, E. A., & Li, S. (2008). ADASYN: Adaptive synthetic sampling approach for "
        "imbalanced learning. IEEE International Joint Conference on Neural Networks, 1322–1328.",
    )

    def resample(self, rows: Rows, context: Context) -> Change:
        return self.grow_at_border(rows, self.k, context)
