from typing import Annotated

import numpy as np
from pydantic import Field

from balancer_gui.api import ColumnNormaliser, Context, Floats, Ints, Purpose, Slider, State

from .. import references
from .ml_net import FixZero
from .ml_net_bins import ml_net_cuts


class Bins(State):
    borders: list[float]

    @classmethod
    def after(cls, cuts: Ints, distinct: Floats) -> "Bins":
        """Borders halfway between `distinct[cut]` and the next value."""
        below, above = distinct[cuts], distinct[cuts + 1]
        halfway = below / 2 + above / 2
        # Between two adjacent floats, halfway can round up, which would put both in one bin.
        return cls(borders=np.where(halfway < above, halfway, below).tolist())


class Binner(ColumnNormaliser):
    also_called = ("discretise", "buckets")
    purpose = Purpose.RESHAPE
    learns = Bins
    is_deterministic = True

    max_bins: Annotated[int, Slider(2, 1024)] = Field(
        default=1024, ge=2, le=65_536, title="Most bins", description="Fewer bins give a coarser column."
    )
    fix_zero: FixZero = False

    def transform_column(self, values: Floats, state: Bins, context: Context) -> Floats:
        borders = np.array(state.borders)
        start = np.searchsorted(borders, 0.0) if self.fix_zero else 0
        return (np.searchsorted(borders, values) - start) / max(1, len(borders))


class Binning(Binner):
    """Replaces each value by its bin's place, with equally many rows in each bin.

    Outliers lose their pull.
    """

    id = "binning"
    title = "Binning"
    rank = 4
    source = "Dougherty, Kohavi and Sahami, 1995; Ahmed et al., 2019 (ML.NET)"
    citations = (references.DOUGHERTY, references.ML_NET)

    mlnet_compatible: bool = Field(
        default=False,
        title="Match ML.NET",
        description="Only for reproducing ML.NET's output. "
        "Where there are more values than bins, ML.NET puts the borders elsewhere.",
    )

    def fit_column(self, values: Floats, labels: Ints | None, context: Context) -> Bins:
        distinct, counts = np.unique(values, return_counts=True)
        if len(distinct) <= self.max_bins:
            return Bins.after(np.arange(len(distinct) - 1), distinct)
        if self.mlnet_compatible:
            return Bins.after(ml_net_cuts(counts, self.max_bins, context), distinct)
        return Bins.after(_even_cuts(counts, self.max_bins), distinct)


def _even_cuts(counts: Ints, bins: int) -> Ints:
    """Where to cut the runs of equal values into `bins` bins of nearly equal size."""
    # A value with more than a bin's share of the rows fills one bin and no more. Counting it as just
    # that share spreads the other values evenly over the other bins, on whichever side of it they lie.
    largest = np.sort(counts)[::-1][:bins]
    shares = (counts.sum() - np.cumsum(largest) + largest) / np.arange(bins, 0, -1)
    share = shares[np.argmax(largest <= shares)]
    ends = np.cumsum(np.minimum(counts, share))
    cuts: list[int] = []
    cut = -1
    for left in range(bins, 1, -1):
        done = ends[cut] if cuts else 0.0
        goal = done + (ends[-1] - done) / left
        above = int(np.searchsorted(ends, goal))
        closest = above - 1 if above and goal - ends[above - 1] <= ends[above] - goal else above
        cut = min(max(closest, cut + 1), len(counts) - left)
        cuts.append(cut)
    return np.array(cuts)
