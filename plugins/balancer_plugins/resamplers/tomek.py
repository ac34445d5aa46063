"""Removes rows in Tomek links, which are pairs from different classes that are each other's nearest row."""

import numpy as np

from balancer_gui.api import Context, Ints, Rows

from .cleaner import Classes, Cleaner, removable_classes


class Tomek(Cleaner):
    """Removes rows that are next to another class.

    Use it to clean the border between classes a little. It does not make the classes equal in size.
    """

    id = "tomek"
    title = "Tomek links"
    also_called = ("TomekLinks",)
    rank = 1
    main_options = ("classes",)
    source = "Tomek, 1976"
    citations = (
        "Tomek, I. (1976). Two modifications of CNN. IEEE Transactions on Systems, Man, and Cybernetics, "
        "6(11), 769–772.",
    )

    classes: Classes = "larger"

    def rows_to_remove(self, rows: Rows, context: Context) -> Ints:
        linked = self.linked_rows(rows, np.arange(len(rows)), context)
        return linked[removable_classes(rows, self.classes, context)[rows.labels[linked]]]

    def linked_rows(self, rows: Rows, among: Ints, context: Context) -> Ints:
        """Return both ends of every link among these rows."""
        # Every link has an end outside the largest class, so that class's rows need no search of their own.
        ends = among[rows.labels[among] != rows.counts.argmax()]
        partners = self.nearest_rows(rows, 1, ends, context.part(0, 0.6), among)[:, 0]
        across = rows.labels[partners] != rows.labels[ends]
        ends = ends[across]
        partners = partners[across]
        mutual = self.nearest_rows(rows, 1, partners, context.part(0.6, 1), among)[:, 0] == ends
        return np.union1d(ends[mutual], partners[mutual])
