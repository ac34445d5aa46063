"""What the SMOTE variants that favour a class's border have in common."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from balancer_gui.api import Change, Context, Floats, Ints, Neighbours, NewRows, Rows, grow_classes, share_out

from .smote import Smote

BorderParents = Callable[[Rows, Ints, Floats, Context], tuple[Neighbours, Floats]]
"""As `first_parents`, given also each member's share of other classes among its neighbours."""


class BorderSmote(Smote):
    rarely_needed = True

    def growing_classes(self, rows: Rows, context: Context) -> Ints:
        """Those that get more than copies."""
        quiet = replace(context, warn=lambda _text: None)  # Growing tells of the amount.
        return np.flatnonzero((self.amount.grown(rows, quiet) > rows.counts) & (rows.counts > 1))

    def shares_of_other_classes(self, rows: Rows, of: Ints, k: int, context: Context) -> Floats:
        """By row, for those in `of`: the share of its `k` nearest rows that belong to other classes.

        Ask once for all classes, since each search goes through the whole table.
        """
        around, shares = context.neighbours(rows, k, of=of, distance=self.distance), np.zeros(len(rows))
        if len(of):
            shares[of] = (rows.labels[around.nearest] != rows.labels[of, None]).mean(axis=1)
        return shares

    def note_few_judges(self, rows: Rows, k: int, context: Context) -> None:
        if len(rows) <= k:
            context.note(
                "border_neighbours_lowered",
                "The table has {size} rows, so {lowered:# neighbour judges|# neighbours judge} the "
                "border, not {k}.",
                size=len(rows),
                lowered=len(rows) - 1,
                k=k,
            )

    def grown_at_border(self, rows: Rows, k: int, parents: BorderParents, context: Context) -> Change:
        growing = np.flatnonzero(np.isin(rows.labels, self.growing_classes(rows, context)))
        foreign_shares = self.shares_of_other_classes(rows, growing, k, context.part(0, 0.65))

        def make(members: Ints, count: int, context: Context) -> NewRows:
            self.note_few_judges(rows, k, context)
            neighbours, weights = parents(rows, members, foreign_shares[members], context.part(0, 0.5))
            return self.between(
                rows, neighbours, share_out(count, weights, context.rng), context.part(0.5, 1)
            )

        return grow_classes(rows, self.amount, context.part(0.65, 1), make)

    def plain_smote_parents(self, rows: Rows, members: Ints, context: Context) -> tuple[Neighbours, Floats]:
        self.note_no_border(rows, members, context)
        return self.first_parents(rows, members, context)

    def note_no_border(self, rows: Rows, members: Ints, context: Context) -> None:
        context.note(
            "no_border_rows",
            "Class {classes} has no rows on a border with another class, so it grows by plain SMOTE.",
            classes=[rows.class_names[rows.labels[members[0]]]],
            merged="{classes:# class has|# classes have} no rows on a border with another class, so "
            "plain SMOTE grows them: {classes}.",
        )
