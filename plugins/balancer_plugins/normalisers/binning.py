"""Replaces values by the position of their bin. Bins hold equally many rows, or separate the classes."""

import heapq
from typing import Annotated

import numpy as np
from pydantic import Field

from balancer_gui.api import ColumnNormaliser, Context, Floats, Ints, Purpose, Refusal, Slider, State

from .. import references
from .ml_net_bins import ml_net_cuts
from .range_scaling import FixZero


class Bins(State):
    borders: list[float]

    @classmethod
    def from_cuts(cls, cuts: Ints, distinct: Floats) -> "Bins":
        """Put each border halfway between `distinct[cut]` and the next value."""
        below = distinct[cuts]
        above = distinct[cuts + 1]
        halfway = below / 2 + above / 2
        # Between two adjacent floats, halfway can round up, which would put both in one bin.
        return cls(borders=np.where(halfway < above, halfway, below).tolist())


class Binner(ColumnNormaliser):
    purpose = Purpose.RESHAPE
    rarely_needed = True
    main_options = ("max_bins",)
    learns = Bins
    is_deterministic = True

    max_bins: Annotated[int, Slider(2, 1024)] = Field(
        default=1024,
        ge=2,
        le=65_536,
        title="Maximum bins",
        description="With fewer bins, the column keeps less detail.",
    )
    fix_zero: FixZero = False

    def transform_column(self, values: Floats, state: Bins, context: Context) -> Floats:
        borders = np.array(state.borders)
        start = np.searchsorted(borders, 0.0) if self.fix_zero else 0
        return (np.searchsorted(borders, values) - start) / max(1, len(borders))


class Binning(Binner):
    """Groups values into equal-frequency bins.

    Use it to reduce the effect of outliers. Each value becomes the position of its bin, from 0 to 1.
    """

    id = "binning"
    title = "Binning (equal frequency)"
    also_called = (
        "discretise",
        "discretisation",
        "KBinsDiscretizer",
        "qcut",
        "buckets",
        "bins",
        "visual binning",
    )
    rank = 4
    source = "Dougherty, Kohavi and Sahami, 1995; Ahmed et al., 2019 (ML.NET)"
    citations = (references.DOUGHERTY, references.ML_NET)

    mlnet_compatible: bool = Field(
        default=False,
        title="Match ML.NET",
        description="Use this only to reproduce the output of ML.NET, which places the bin edges "
        "differently.",
    )

    def fit_column(self, values: Floats, labels: Ints | None, context: Context) -> Bins:
        distinct, counts = np.unique(values, return_counts=True)
        if len(distinct) <= self.max_bins:
            return Bins.from_cuts(np.arange(len(distinct) - 1), distinct)
        if self.mlnet_compatible:
            return Bins.from_cuts(ml_net_cuts(counts, self.max_bins, context), distinct)
        return Bins.from_cuts(_even_cuts(counts, self.max_bins), distinct)


def _even_cuts(counts: Ints, bins: int) -> Ints:
    """Return where to cut the runs of equal values, so that the bins are of nearly equal size."""
    # A value with more than a bin's share of the rows fills one bin and no more. Counting it as just
    # that share spreads the other values evenly over the other bins, on whichever side of it they lie.
    largest = np.sort(counts)[::-1][:bins]
    shares = (counts.sum() - np.cumsum(largest) + largest) / np.arange(bins, 0, -1)
    share = shares[np.argmax(largest <= shares)]
    ends = np.cumsum(np.minimum(counts, share))
    cuts: list[int] = []
    cut = -1
    for bins_left in range(bins, 1, -1):
        done = ends[cut] if cuts else 0.0
        goal = done + (ends[-1] - done) / bins_left
        above = int(np.searchsorted(ends, goal))
        closest = above - 1 if above and goal - ends[above - 1] <= ends[above] - goal else above
        cut = min(max(closest, cut + 1), len(counts) - bins_left)
        cuts.append(cut)
    return np.array(cuts)


class SupervisedBinning(Binner):
    """Chooses bins that separate the classes.

    Use it when the class changes at certain values of a column.
    """

    id = "supervised_binning"
    title = "Supervised binning"
    also_called = ("optimal binning", "entropy binning")
    rank = 5
    source = "Ahmed et al., 2019 (ML.NET's NormalizeSupervisedBinning)"
    citations = (references.ML_NET,)

    min_bin_size: Annotated[int, Slider(1, 200)] = Field(
        default=10,
        ge=1,
        title="Minimum rows to split",
        description="A bin with fewer rows is not split further.",
    )

    def fit(self, values: Floats, labels: Ints | None, context: Context) -> State:
        if labels is None:
            raise Refusal.of(
                "no_target",
                "Supervised binning needs a target. Choose a target column, or use equal-frequency binning.",
            )
        return super().fit(values, labels, context)

    def fit_column(self, values: Floats, labels: Ints | None, context: Context) -> Bins:
        assert labels is not None
        values = values[labels >= 0]
        labels = labels[labels >= 0]
        order = np.argsort(values)
        distinct, starts = np.unique(values[order], return_index=True)
        column = _SortedColumn(labels[order], np.append(starts, len(values)), self.min_bin_size)
        cuts: list[int] = []
        candidates = column.best_cut(0, len(distinct))
        while candidates and len(cuts) + 1 < self.max_bins:
            context.progress(len(cuts) / self.max_bins)
            _, cut, first, end = heapq.heappop(candidates)
            cuts.append(cut)
            for candidate in column.best_cut(first, cut + 1) + column.best_cut(cut + 1, end):
                heapq.heappush(candidates, candidate)
        if not cuts:
            context.note(
                "no_useful_border",
                "All values in column {columns} became 0, because no bins were found that separate the "
                "classes.",
                merged="No bins were found that separate the classes, so all values became 0 in "
                "{columns:# column|# columns}: {columns}.",
            )
        return Bins.from_cuts(np.array(sorted(cuts), np.intp), distinct)


class _SortedColumn:
    """Class codes, sorted by a column's values. The i-th distinct value starts at `starts[i]`."""

    def __init__(self, labels: Ints, starts: Ints, min_bin_size: int) -> None:
        self._labels = labels
        self._starts = starts
        self._min_bin_size = min_bin_size
        self._class_count = len(np.unique(labels))

    def best_cut(self, first: int, end: int) -> list[tuple[float, int, int, int]]:
        """Return the best cut of the distinct values `first` to `end` as a heap entry, if it gains."""
        labels = self._labels[self._starts[first] : self._starts[end]]
        classes = np.unique(labels)
        n = len(labels)
        if n < self._min_bin_size or len(classes) < 2 or end - first < 2:
            return []
        left = self._starts[first + 1 : end] - self._starts[first]
        right = n - left
        # The entropy of n rows, times n, is n ln n less the sum of c ln c over the class counts c.
        whole = _x_log_x(np.array(n))
        on_left = _x_log_x(left)
        on_right = _x_log_x(right)
        for label in classes:
            running = np.cumsum(labels == label)
            whole = whole - _x_log_x(running[-1])
            on_left -= _x_log_x(running[left - 1])
            on_right -= _x_log_x(running[-1] - running[left - 1])
        cost = np.log(end - first) - self._class_count * (whole / n - on_left / left - on_right / right)
        gains = whole - on_left - on_right - cost
        noise = 1e-12 * n  # Gains that differ only by rounding are a tie, and the leftmost wins.
        best = int(np.argmax(gains >= gains.max() - noise))
        return [(-float(gains[best]), first + best, first, end)] if gains[best] > noise else []


def _x_log_x(counts: Ints) -> Floats:
    return np.log(np.maximum(counts, 1.0)) * counts
