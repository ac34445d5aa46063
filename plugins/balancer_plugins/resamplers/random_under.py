"""Defines random undersampling, and the base class of resamplers that choose which rows of a class stay."""

from abc import abstractmethod

import numpy as np

from balancer_gui.api import Amount, Change, Context, Ints, Purpose, Resampler, Rows

from .. import references


class Undersampler(Resampler):
    purpose = Purpose.SHRINK
    handles_categories = True
    handles_gaps = True

    amount: Amount = Amount()

    @abstractmethod
    def rows_to_keep(self, rows: Rows, label: int, count: int, context: Context) -> Ints:
        """Return the positions of up to `count` rows of this class that stay."""

    def resample(self, rows: Rows, context: Context) -> Change:
        asked = self.amount.shrunk(rows, context)
        shrinking = asked < rows.counts
        dropped = shrinking[rows.labels]
        labels = np.flatnonzero(shrinking).tolist()
        for done, label in enumerate(labels):
            part = context.turn(done, len(labels))
            part.progress(0)
            dropped[self.rows_to_keep(rows, label, int(asked[label]), part)] = False
        return Change(dropped=np.flatnonzero(dropped), asked=asked)


class RandomUnder(Undersampler):
    """Removes rows of the large classes at random. Use it when you have rows to spare; it invents nothing."""

    id = "random_under"
    title = "Random undersampling"
    also_called = ("undersample", "downsample")
    rank = 1
    source = "Batista, Prati and Monard, 2004"
    citations = (references.BATISTA,)
    needs_features = False

    def rows_to_keep(self, rows: Rows, label: int, count: int, context: Context) -> Ints:
        return context.rng.choice(rows.members(label), count, replace=False)
