"""Removes the rows that a nearest-neighbour classifier does not need, by Hart's condensing rule.

The two methods are condensed nearest neighbour and one-sided selection.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from balancer_gui.api import Change, Context, Floats, Ints, Rows

from .cleaner import Cleaner, removable_classes
from .tomek import Tomek

_RIVALS = 16


class Condenser(Cleaner):
    rarely_needed = True

    def resample(self, rows: Rows, context: Context) -> Change:
        # All the searches together take about three times as long as the first.
        return super().resample(rows, replace(context, expect=lambda seconds: context.expect(3 * seconds)))

    def first_kept(self, rows: Rows, removable: NDArray[np.bool_], context: Context) -> NDArray[np.bool_]:
        """The class that is spared, and a row of each other class."""
        kept, shuffled = ~removable[rows.labels], context.rng.permutation(len(rows))
        kept[shuffled[np.unique(rows.labels[shuffled], return_index=True)[1]]] = True
        return kept

    def judged(self, rows: Rows, of: Ints, among: Ints, context: Context) -> tuple[NDArray[np.bool_], Floats]:
        """Whether each row's nearest is of another class, and how far away that is."""
        near = context.neighbours(rows, 1, of=of, among=among, distance=self.distance)
        return rows.labels[near.nearest[:, 0]] != rows.labels[of], near.distances[:, 0]

    def redundant(self, rows: Rows, kept: Ints, waiting: Ints, context: Context) -> Ints:
        """Hart's rule: keep a waiting row if its nearest kept row is of another class, until none is."""
        waiting, spare = context.rng.permutation(waiting), [waiting[:0]]
        wrong, reach = np.ones(len(waiting), bool), np.full(len(waiting), np.inf)
        one_class, added, most_wrong, done = len(np.unique(rows.labels[waiting])) == 1, kept, 1, 0.0
        while len(waiting):
            foreign, distances = self.judged(rows, waiting, added, context.part(done, done))
            nearer = (distances < reach) | ((distances == reach) & ~foreign)
            wrong, reach = np.where(nearer, foreign, wrong), np.minimum(reach, distances)
            if not wrong.any():
                break
            most_wrong = max(most_wrong, int(wrong.sum()))
            done = max(done, 1 - np.sqrt(wrong.sum() / most_wrong))
            turn = np.flatnonzero(wrong)[: 2 * len(added) + _RIVALS]
            turn = turn[self._still_wrong(rows, waiting[turn], reach[turn], context.part(done, done))]
            added, stays = waiting[turn], np.ones(len(waiting), bool)
            stays[turn] = False
            if one_class:  # More rows of its own class can never put a row wrong.
                spare.append(waiting[~wrong])
                stays &= wrong
            waiting, wrong, reach = waiting[stays], wrong[stays], reach[stays]
        return np.concatenate([*spare, waiting])

    def _still_wrong(self, rows: Rows, batch: Ints, reach: Floats, context: Context) -> NDArray[np.bool_]:
        """Those that no earlier row of the batch could put right, so that all may be kept at once."""
        near = context.neighbours(rows, _RIVALS, of=batch, among=batch, distance=self.distance)
        turns = np.zeros(len(rows), np.intp)
        turns[batch] = np.arange(len(batch))
        close = near.distances <= reach[:, None]
        unaffected = (close & (turns[near.nearest] < turns[batch, None])).sum(axis=1) == 0
        if near.k < len(batch) - 1:  # Beyond the last rival, there may be more that are close.
            unaffected[1:] &= ~close[1:, -1]
        return unaffected


class CondensedNn(Condenser):
    """Keeps only as many rows as it takes for every other row to lie nearest one of its own class.

    Use it to make a large table much smaller; it keeps noise, and you cannot choose the size.
    """

    id = "condensed_nn"
    title = "Condensed nearest neighbour"
    also_called = ("CNN", "condensing")
    rank = 4
    source = "Hart, 1968"
    citations = (
        "Hart, P. E. (1968). The condensed nearest neighbor rule. IEEE Transactions on Information Theory, "
        "14(3), 515–516.",
    )

    def misplaced(self, rows: Rows, context: Context) -> Ints:
        kept = self.first_kept(rows, removable_classes(rows, "larger", context), context)
        return self.redundant(rows, np.flatnonzero(kept), np.flatnonzero(~kept), context)


class OneSidedSelection(Condenser):
    """Removes some rows that lie deep inside a large class, and then those in Tomek links.

    Use it for a light thinning; it does not balance.
    """

    id = "one_sided_selection"
    title = "One-sided selection"
    also_called = ("OSS",)
    rank = 5
    source = "Kubat and Matwin, 1997"
    citations = (
        "Kubat, M., & Matwin, S. (1997). Addressing the curse of imbalanced training sets: One-sided "
        "selection. International Conference on Machine Learning, 179–186.",
    )

    def misplaced(self, rows: Rows, context: Context) -> Ints:
        removable = removable_classes(rows, "larger", context)
        kept = self.first_kept(rows, removable, context)
        others = np.flatnonzero(~kept)
        kept[others] = self.judged(rows, others, np.flatnonzero(kept), context.part(0, 0.4))[0]
        deep = np.flatnonzero(~kept)
        linked = Tomek(distance=self.distance).linked(rows, np.flatnonzero(kept), context.part(0.4, 0.8))
        linked = linked[removable[rows.labels[linked]]]
        kept[linked] = False
        # A link may have taken the very row that made others redundant.
        return np.append(linked, self.redundant(rows, np.flatnonzero(kept), deep, context.part(0.8, 1)))
