"""Removes the rows that a nearest-neighbour classifier does not need, by Hart's condensing rule.

The two methods are condensed nearest neighbour and one-sided selection.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from balancer_gui.api import Change, Context, Floats, Ints, Rows

from .cleaner import Cleaner, removable_classes
from .tomek import Tomek

_BATCH_NEIGHBOURS = 16


class Condenser(Cleaner):
    main_options = ()

    def resample(self, rows: Rows, context: Context) -> Change:
        # All the searches together take about three times as long as the first.
        return super().resample(rows, replace(context, expect=lambda seconds: context.expect(3 * seconds)))

    def initially_kept(self, rows: Rows, removable: NDArray[np.bool_], context: Context) -> NDArray[np.bool_]:
        """Start with all of the class that is spared, and one random row of each other class."""
        kept = ~removable[rows.labels]
        shuffled = context.rng.permutation(len(rows))
        kept[shuffled[np.unique(rows.labels[shuffled], return_index=True)[1]]] = True
        return kept

    def nearest_kept(
        self, rows: Rows, of: Ints, among: Ints, context: Context
    ) -> tuple[NDArray[np.bool_], Floats]:
        """Return whether each row's nearest row is of another class, and how far away it is."""
        near = context.neighbours(rows, 1, of=of, among=among, distance=self.distance)
        return rows.labels[near.nearest[:, 0]] != rows.labels[of], near.distances[:, 0]

    def redundant_rows(self, rows: Rows, kept: Ints, waiting: Ints, context: Context) -> Ints:
        """Return the waiting rows that Hart's rule does not keep.

        It keeps a row whose nearest kept row is of another class, until no such row is left.
        """
        waiting = context.rng.permutation(waiting)
        is_one_class = len(np.unique(rows.labels[waiting])) == 1
        wrong = np.ones(len(waiting), bool)
        kept_distance = np.full(len(waiting), np.inf)
        redundant = []
        added = kept
        most_wrong = 1
        done = 0.0
        while len(waiting):
            is_other_class, distances = self.nearest_kept(rows, waiting, added, context.part(done, done))
            nearer = (distances < kept_distance) | ((distances == kept_distance) & ~is_other_class)
            wrong = np.where(nearer, is_other_class, wrong)
            kept_distance = np.minimum(kept_distance, distances)
            if not wrong.any():
                break
            most_wrong = max(most_wrong, int(wrong.sum()))
            done = max(done, 1 - np.sqrt(wrong.sum() / most_wrong))
            part = context.part(done, done)
            batch = np.flatnonzero(wrong)[: 2 * len(added) + _BATCH_NEIGHBOURS]
            batch = batch[self._independent(rows, waiting[batch], kept_distance[batch], part)]
            added = waiting[batch]
            stays = np.ones(len(waiting), bool)
            stays[batch] = False
            if is_one_class:  # More rows of its own class can never make a row misclassified.
                redundant.append(waiting[~wrong])
                stays &= wrong
            waiting = waiting[stays]
            wrong = wrong[stays]
            kept_distance = kept_distance[stays]
        return np.concatenate([*redundant, waiting])

    def _independent(
        self, rows: Rows, batch: Ints, kept_distance: Floats, context: Context
    ) -> NDArray[np.bool_]:
        """Find the rows that can be kept at once, since no earlier row of the batch can correct them."""
        near = context.neighbours(rows, _BATCH_NEIGHBOURS, of=batch, among=batch, distance=self.distance)
        order = np.zeros(len(rows), np.intp)
        order[batch] = np.arange(len(batch))
        close = near.distances <= kept_distance[:, None]
        unaffected = (close & (order[near.nearest] < order[batch, None])).sum(axis=1) == 0
        if near.k < len(batch) - 1:  # Beyond the last neighbour, there may be more that are close.
            unaffected[1:] &= ~close[1:, -1]
        return unaffected


class CondensedNn(Condenser):
    """Removes majority rows far from the border.

    Use it to make a large table much smaller. It keeps noisy rows, and you cannot choose the final size.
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

    def rows_to_remove(self, rows: Rows, context: Context) -> Ints:
        kept = self.initially_kept(rows, removable_classes(rows, "larger", context), context)
        return self.redundant_rows(rows, np.flatnonzero(kept), np.flatnonzero(~kept), context)


class OneSidedSelection(Condenser):
    """Removes redundant and noisy majority rows.

    Use it to reduce the majority classes a little. It does not make the classes equal in size.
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

    def rows_to_remove(self, rows: Rows, context: Context) -> Ints:
        removable = removable_classes(rows, "larger", context)
        kept = self.initially_kept(rows, removable, context)
        others = np.flatnonzero(~kept)
        kept[others] = self.nearest_kept(rows, others, np.flatnonzero(kept), context.part(0, 0.4))[0]
        deep = np.flatnonzero(~kept)
        linked = Tomek(distance=self.distance).linked_rows(rows, np.flatnonzero(kept), context.part(0.4, 0.8))
        linked = linked[removable[rows.labels[linked]]]
        kept[linked] = False
        # A link may have taken the very row that made others redundant.
        return np.append(linked, self.redundant_rows(rows, np.flatnonzero(kept), deep, context.part(0.8, 1)))
