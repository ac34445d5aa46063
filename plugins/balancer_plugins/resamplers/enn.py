"""Removes rows that their neighbours outvote: edited nearest neighbours and neighbourhood cleaning."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from balancer_gui.api import ChoiceTitles, Context, Ints, Rows, Slider

from .cleaner import Classes, Cleaner, Voters, majority_labels, removable_classes, smallest_class

Agreement = Annotated[
    Literal["all", "most"],
    ChoiceTitles({"all": "All neighbours", "most": "Most neighbours"}),
    Field(
        title="Neighbours that must agree",
        description="'All neighbours' keeps a row only if every neighbour has the same class. 'Most "
        "neighbours' keeps it if its class is the most frequent among its neighbours.",
    ),
]

_MOST_ROUNDS = 100


class Enn(Cleaner):
    """Removes rows that lie among other classes.

    Use it when the classes overlap, or when some rows have the wrong class. It does not make the classes
    equal in size.
    """

    id = "enn"
    title = "Edited nearest neighbours (ENN)"
    also_called = ("AllKNN", "RENN", "noise removal")
    rank = 2
    main_options = ("k", "agree")
    source = "Wilson, 1972; Tomek, 1976 (repeated and All-kNN)"
    citations = (
        "Wilson, D. L. (1972). Asymptotic properties of nearest neighbor rules using edited data. IEEE "
        "Transactions on Systems, Man, and Cybernetics, 2(3), 408–421.",
        "Tomek, I. (1976). An experiment with the edited nearest-neighbor rule. IEEE Transactions on "
        "Systems, Man, and Cybernetics, 6(6), 448–452.",
    )

    k: Voters = 3
    agree: Agreement = "all"
    rounds: Annotated[
        Literal["once", "repeated", "all_knn"],
        ChoiceTitles(
            {"once": "One round", "repeated": "Repeat until no change", "all_knn": "Increase k (All-kNN)"}
        ),
    ] = Field(
        default="once",
        title="Rounds",
        description="'Repeat until no change' runs until a round removes no rows. 'Increase k' runs with 1 "
        "neighbour, then 2, up to k. Both stop early if a class becomes smaller than the minority class.",
    )
    classes: Classes = "larger"

    def rows_to_remove(self, rows: Rows, context: Context) -> Ints:
        removable = removable_classes(rows, self.classes, context)
        smallest = smallest_class(rows)
        larger = (rows.counts > 0) & (np.arange(len(rows.counts)) != smallest)
        kept = np.ones(len(rows), bool)
        # A row's verdict can change only when k does, or when it loses a neighbour.
        judged = np.flatnonzero(removable[rows.labels])
        nearest = np.empty((len(judged), 0), np.intp)
        for k, part in self._rounds(context):
            if nearest.shape[1] == k < kept.sum():
                stale = ~kept[nearest].all(axis=1)
                nearest[stale] = self.nearest_rows(rows, k, judged[stale], part, np.flatnonzero(kept))
            else:
                nearest = self.nearest_rows(rows, k, judged, part, np.flatnonzero(kept))
            stays = self._agrees(rows.labels[nearest], rows.labels[judged])
            kept[judged[~stays]] = False
            judged = judged[stays]
            nearest = nearest[stays]
            left = np.bincount(rows.labels[kept], minlength=len(rows.counts))
            settled = self.rounds == "repeated" and stays.all()
            if settled or not left[smallest] or (left[larger] < rows.counts[smallest]).any():
                break
        return np.flatnonzero(~kept)

    def _agrees(self, votes: Ints, labels: Ints) -> np.typing.NDArray[np.bool_]:
        if self.agree == "all":
            return (votes == labels[:, None]).all(axis=1)
        return majority_labels(votes) == labels

    def _rounds(self, context: Context) -> list[tuple[int, Context]]:
        """Return each round's k, and its part of the progress bar."""
        if self.rounds == "all_knn":
            return [(k, context.part((k - 1) / self.k, k / self.k)) for k in range(1, self.k + 1)]
        if self.rounds == "repeated":  # Its rounds get shorter, and their number is unknown.
            return [(self.k, context.part(1 - 0.5**n, 1 - 0.5 ** (n + 1))) for n in range(_MOST_ROUNDS)]
        return [(self.k, context.part(0, 1))]


class NeighbourhoodCleaning(Cleaner):
    """Removes majority rows around minority rows.

    Use it when a minority class overlaps other classes. It does not make the classes equal in size.
    """

    id = "neighbourhood_cleaning"
    title = "Neighbourhood cleaning rule"
    also_called = ("NCR", "NCL", "neighborhood cleaning")
    rank = 3
    main_options = ("k",)
    source = "Laurikkala, 2001"
    citations = (
        "Laurikkala, J. (2001). Improving identification of difficult small classes by balancing class "
        "distribution. Conference on Artificial Intelligence in Medicine in Europe, 63–66.",
    )

    k: Voters = 3
    threshold: Annotated[float, Slider(0, 5)] = Field(
        default=0.5,
        ge=0,
        title="Class size threshold",
        description="Neighbours of minority rows are removed only if their class is more than this many "
        "times the size of the minority class.",
    )

    def rows_to_remove(self, rows: Rows, context: Context) -> Ints:
        editing = Enn(k=self.k, agree="most", distance=self.distance)
        outvoted = editing.rows_to_remove(rows, context.part(0, 0.8))
        smallest = smallest_class(rows)
        small = rows.members(smallest)
        nearest = self.nearest_rows(rows, self.k, small, context.part(0.8, 1))
        # As in imbalanced-learn, a row of the smallest class is one of its own k voters.
        votes = rows.labels[np.column_stack([small, nearest])[:, : self.k]]
        crowding = np.unique(nearest[majority_labels(votes) != smallest])
        large = rows.counts > self.threshold * len(small)
        large[smallest] = False
        return np.union1d(outvoted, crowding[large[rows.labels[crowding]]])
