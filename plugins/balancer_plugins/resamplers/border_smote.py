"""Defines Borderline-SMOTE and ADASYN, which put synthetic rows where a class meets other classes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from balancer_gui.api import (
    Change,
    Context,
    Floats,
    Ints,
    Neighbours,
    NewRows,
    Rows,
    Slider,
    grow_classes,
    share_out,
)

from .smote import Smote

ParentChooser = Callable[[Rows, Ints, Floats, Context], tuple[Neighbours, Floats]]
"""This chooses a class's parents, given each member's share of neighbours from other classes.

It returns the parents with their neighbours, and the weight of each parent.
"""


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
                "The table has {size} rows, so {lowered:# neighbour judges|# neighbours judge} the "
                "border, not {k}.",
                size=len(rows),
                lowered=len(rows) - 1,
                k=k,
            )

    def grow_at_border(self, rows: Rows, k: int, choose: ParentChooser, context: Context) -> Change:
        growing = np.flatnonzero(np.isin(rows.labels, self.growing_classes(rows, context)))
        other_shares = self.shares_of_other_classes(rows, growing, k, context.part(0, 0.65))

        def make(members: Ints, count: int, context: Context) -> NewRows:
            self.note_too_few_rows(rows, k, context)
            neighbours, weights = choose(rows, members, other_shares[members], context.part(0, 0.5))
            parents = share_out(count, weights, context.rng)
            return self.synthesise(rows, neighbours, parents, context.part(0.5, 1))

        return grow_classes(rows, self.amount, context.part(0.65, 1), make)

    def plain_smote_parents(self, rows: Rows, members: Ints, context: Context) -> tuple[Neighbours, Floats]:
        self.note_no_border(rows, members, context)
        return self.class_neighbours(rows, members, members, context), np.ones(len(members))

    def note_no_border(self, rows: Rows, members: Ints, context: Context) -> None:
        context.note(
            "no_border_rows",
            "Class {classes} has no rows on a border with another class, so it grows by plain SMOTE.",
            classes=[rows.class_names[rows.labels[members[0]]]],
            merged="{classes:# class has|# classes have} no rows on a border with another class, so "
            "plain SMOTE grows them: {classes}.",
        )


class BorderlineSmote(BorderSmote):
    """SMOTE from only the rows on a class's border. Use it when a model errs where the classes meet."""

    id = "borderline_smote"
    title = "Borderline-SMOTE"
    rank = 3
    source = "Han, Wang and Mao, 2005"
    citations = (
        "Han, H., Wang, W.-Y., & Mao, B.-H. (2005). Borderline-SMOTE: A new over-sampling method in "
        "imbalanced data sets learning. International Conference on Intelligent Computing, 878–887.",
    )

    kind: Literal[1, 2] = Field(
        default=1,
        title="Kind",
        description="Kind 1 grows towards rows of the same class. "
        "Kind 2 also grows towards other classes, at most halfway.",
    )
    m: Annotated[int, Slider(2, 30)] = Field(
        default=10,
        ge=2,
        le=1000,
        title="Border neighbours (m)",
        description="A row is on the border when at least half, but not all, "
        "of this many nearest rows belong to other classes.",
    )

    def resample(self, rows: Rows, context: Context) -> Change:
        return self.grow_at_border(rows, self.m, self._border_rows, context)

    def _border_rows(
        self, rows: Rows, members: Ints, other_shares: Floats, context: Context
    ) -> tuple[Neighbours, Floats]:
        border = members[(other_shares >= 0.5) & (other_shares < 1)]
        if not len(border):
            return self.plain_smote_parents(rows, members, context)
        if self.kind == 2:
            return context.neighbours(rows, self.k, of=border, distance=self.distance), np.ones(len(border))
        return self.class_neighbours(rows, border, members, context), np.ones(len(border))


class Adasyn(BorderSmote):
    """SMOTE that adds most where other classes crowd in. Use it on clean data, since it also grows noise."""

    id = "adasyn"
    title = "ADASYN"
    rank = 4
    source = "He, Bai, Garcia and Li, 2008"
    citations = (
        "He, H., Bai, Y., Garcia, E. A., & Li, S. (2008). ADASYN: Adaptive synthetic sampling approach for "
        "imbalanced learning. IEEE International Joint Conference on Neural Networks, 1322–1328.",
    )

    def resample(self, rows: Rows, context: Context) -> Change:
        return self.grow_at_border(rows, self.k, self._crowded_rows, context)

    def _crowded_rows(
        self, rows: Rows, members: Ints, other_shares: Floats, context: Context
    ) -> tuple[Neighbours, Floats]:
        if not (crowded := other_shares > 0).any():
            return self.plain_smote_parents(rows, members, context)
        return self.class_neighbours(rows, members[crowded], members, context), other_shares[crowded]
