"""Defines ProWSyn, an oversampler that draws more parents from the rows that lie nearer to other classes."""

import numpy as np
from pydantic import Field

from balancer_gui.api import Context, Distance, Ints, Neighbours, NewRows, Rows, interpolate, share_out

from .base import NeighbourCount, Oversampler


class ProWSyn(Oversampler):
    """Adds most synthetic rows near other classes.

    Use it when a minority class forms one group. Its synthetic rows vary more than those of SMOTE.
    """

    id = "prowsyn"
    title = "ProWSyn"
    also_called = ("proximity weighted synthetic oversampling",)
    rank = 8
    main_options = ("amount",)
    source = "Barua, Islam and Murase, 2013"
    citations = (
        "Barua, S., Islam, M. M., & Murase, K. (2013). ProWSyn: Proximity weighted synthetic oversampling "
        "technique for imbalanced data set learning. Pacific-Asia Conference on Knowledge Discovery and Data "
        "Mining, 317–328.",
    )
    rarely_needed = True

    k: NeighbourCount = Field(
        default=5,
        description="Each row of another class puts this many of its nearest minority rows into the next "
        "proximity level.",
    )
    levels: int = Field(
        default=5,
        ge=1,
        le=20,
        title="Proximity levels",
        description="Minority rows are sorted into this many levels by their distance from other classes.",
    )
    theta: float = Field(
        default=1.0,
        ge=0,
        le=10,
        title="Weight decay (theta)",
        description="A larger value makes more of the synthetic rows from the levels nearest to other "
        "classes.",
    )
    distance: Distance = "standardised"

    def grow_class(self, rows: Rows, members: Ints, count: int, context: Context) -> NewRows:
        levels = self._levels(rows, members, context.part(0, 0.9))
        order = np.argsort(levels, kind="stable")
        members = members[order]
        levels = levels[order]
        parents = share_out(count, np.exp(-self.theta * (levels - levels[0])), context.rng)
        partners = members[_draw_partners(levels, parents, context.rng)]
        empty = np.empty((len(members), 0), np.intp)  # Partners are not picked among neighbours.
        neighbours = Neighbours(members, empty, empty.astype(float))
        return interpolate(rows, neighbours, parents, context.part(0.9, 1), partners=partners)

    def _levels(self, rows: Rows, members: Ints, context: Context) -> Ints:
        """Return each member's level. Level 0 is the nearest to the other classes."""
        others = np.flatnonzero(rows.labels != rows.labels[members[0]])
        levels = np.zeros(len(members), np.intp)
        left = np.ones(len(members), bool)
        for level in range(self.levels - 1):
            if left.sum() <= self.k:
                break
            part = context.part(1 - 0.5**level, 1 - 0.5 ** (level + 1))
            near = part.neighbours(rows, self.k, of=others, among=members[left], distance=self.distance)
            left &= ~np.isin(members, near.nearest, kind="table")
            levels[left] += 1
        return levels


def _draw_partners(levels: Ints, parents: Ints, rng: np.random.Generator) -> Ints:
    """Draw another row of each parent's level, or any other if it is alone there. `levels` is sorted."""
    starts, ends = (np.searchsorted(levels, levels, side)[parents] for side in ("left", "right"))
    alone = ends - starts == 1
    drawn = rng.integers(np.where(alone, 0, starts), np.where(alone, len(levels), ends) - 1)
    return drawn + (drawn >= parents)
