"""Defines the base class, options and helpers of resamplers that remove rows by their neighbours' classes."""

from abc import abstractmethod
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from balancer_gui.api import Change, ChoiceTitles, Context, Distance, Ints, Purpose, Refusal, Rows

from .base import BuiltInResampler, NeighbourCount

Classes = Annotated[
    Literal["larger", "all"],
    ChoiceTitles({"larger": "All but the smallest class", "all": "All classes"}),
    Field(
        title="Remove from",
        description="'All but the smallest class' keeps every row of the smallest class. 'All classes' can "
        "remove its rows too.",
    ),
]
Voters = Annotated[
    NeighbourCount,
    Field(description="Each row's class is compared with the classes of this many nearest neighbours."),
]


class Cleaner(BuiltInResampler):
    purpose = Purpose.CLEAN
    rarely_needed = True

    distance: Distance = "standardised"

    @abstractmethod
    def rows_to_remove(self, rows: Rows, context: Context) -> Ints:
        """Return the positions of the rows to remove. There are at least two classes."""

    def resample(self, rows: Rows, context: Context) -> Change:
        if np.count_nonzero(rows.counts) < 2:
            raise Refusal.of(
                "one_class",
                "The target has only one class, but this method needs at least two. Choose another target.",
            )
        dropped = self.rows_to_remove(rows, context)
        if not len(dropped):
            context.note("nothing_removed", "This step found no rows to remove.")
        return Change(dropped=dropped)

    def nearest_rows(self, rows: Rows, k: int, of: Ints, context: Context, among: Ints | None = None) -> Ints:
        found = context.neighbours(rows, k, of=of, among=among, distance=self.distance)
        if found.k < k:
            context.note(
                "k_lowered_for_table",
                "There are only {size} rows, so k was lowered from {k} to {lowered}.",
                size=found.k + 1,
                k=k,
                lowered=found.k,
                merged="Too few rows were left in {notes} rounds, so k was lowered in those rounds.",
            )
        return found.nearest


def smallest_class(rows: Rows) -> int:
    return int(np.where(rows.counts > 0, rows.counts, len(rows) + 1).argmin())


def removable_classes(rows: Rows, classes: Classes, context: Context) -> NDArray[np.bool_]:
    removable = rows.counts > 0
    if classes == "larger":
        spared = smallest_class(rows)
        removable[spared] = False
        if (rows.counts[removable] == rows.counts[spared]).any():
            context.note(
                "smallest_class_tied",
                "Several classes have the smallest size. Only the first, {classes}, keeps all its rows.",
                classes=[rows.class_names[spared]],
            )
    return removable


def majority_labels(labels: Ints) -> Ints:
    """Return the most frequent label in each row of labels. The first class wins a tie."""
    ordered = np.sort(labels, axis=1)
    places = np.arange(ordered.shape[1])
    run_starts = np.maximum.accumulate(np.where(np.diff(ordered, axis=1, prepend=-1) != 0, places, 0), axis=1)
    return ordered[np.arange(len(ordered)), (places - run_starts).argmax(axis=1)]
