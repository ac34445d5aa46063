from typing import Annotated

import numpy as np
from pydantic import Field

from balancer_gui.api import Context, Ints, Rows, Slider

from .cleaner import Cleaner, Voters, commonest, smallest_class
from .enn import Enn


class NeighbourhoodCleaning(Cleaner):
    """Removes rows that their neighbours outvote, and rows that crowd the smallest class.

    Use it to clear room around a rare class; it does not balance.
    """

    id = "neighbourhood_cleaning"
    title = "Neighbourhood cleaning"
    rank = 3
    rarely_needed = True
    source = "Laurikkala, 2001"
    citations = (
        "Laurikkala, J. (2001). Improving identification of difficult small classes by balancing class "
        "distribution. Conference on Artificial Intelligence in Medicine in Europe, 63–66.",
    )

    k: Voters = 3
    threshold: Annotated[float, Slider(0, 5)] = Field(
        default=0.5,
        ge=0,
        title="Size threshold",
        description="Rows that crowd the smallest class are removed only from classes "
        "more than this many times its size.",
    )

    def misplaced(self, rows: Rows, context: Context) -> Ints:
        editing = Enn(k=self.k, agree="most", distance=self.distance)
        outvoted = editing.misplaced(rows, context.part(0, 0.8))
        smallest = smallest_class(rows)
        small = rows.members(smallest)
        nearest = self.voters(rows, self.k, small, context.part(0.8, 1))
        # As in imbalanced-learn, a row of the smallest class is one of its own k voters.
        votes = rows.labels[np.column_stack([small, nearest])[:, : self.k]]
        crowding = np.unique(nearest[commonest(votes) != smallest])
        large = rows.counts > self.threshold * len(small)
        large[smallest] = False
        return np.union1d(outvoted, crowding[large[rows.labels[crowding]]])
