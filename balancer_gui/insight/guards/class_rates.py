"""How well each column alone tells a class, by the out-of-fold rate of that class in the column's bins."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...engine.stages.block import Block
from ...numerics.arrays import NONE, Floats, Ints
from ...numerics.parallel import in_parallel, slices
from ...numerics.progress import Progress
from ...numerics.statistics import sample_positions

_FOLDS, _QUANTILES = 5, 20
_LEAST_ROWS = 10
"""A smaller class can be told apart by luck."""
_MOST_CLASSES, _MOST_LABELS = 50, 500
_SAMPLE, _OF_EACH_CLASS = 20_000, 300
_CELLS_AT_ONCE = 400_000
_SURE, _LEAST_SURE_ROWS, _PURE = 0.9, 20, 0.98


@dataclass(frozen=True)
class Rating:
    auc: float
    """For the class that it tells best, against the rest."""
    label: int
    sure_share: float
    """The largest share of a small class that it picks out with almost no other row."""
    sure_label: int


def ratings(rows: Block, names: Sequence[str], progress: Progress) -> dict[str, Rating]:
    """Of these features. There are none unless a class is large enough to judge by."""
    sizes = np.bincount(rows.labels + 1, minlength=1)[1:]
    judged = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= _LEAST_ROWS)][:_MOST_CLASSES]
    if not names or len(judged) < 2:
        return {}
    most = max(_SAMPLE, _OF_EACH_CLASS * len(rows) // int(sizes[judged[-1]]))
    positions = sample_positions(len(rows), most)
    positions = positions[rows.labels[positions] != NONE]
    rater = _Rater(rows.labels[positions], judged, len(sizes))
    numeric = [name for name in names if name in rows.numbers]
    at_once = max(_CELLS_AT_ONCE // max(len(positions), _FOLDS * _QUANTILES * len(judged)), 1)
    batches = [numeric[part] for part in slices(len(numeric), at_once)]
    batches += [[name] for name in names if name in rows.categories]

    def rate(batch: list[str]) -> list[Rating]:
        if batch[0] in rows.categories:
            return rater.of(_label_bins(rows.categories[batch[0]][positions])[None])
        return rater.of(_number_bins(np.stack([rows.numbers[name][positions] for name in batch])))

    found = in_parallel(rate, batches, progress, worthwhile=len(positions) >= _SAMPLE)
    by_name = {
        n: r for batch, rated in zip(batches, found, strict=True) for n, r in zip(batch, rated, strict=True)
    }
    return {name: by_name[name] for name in names}


class _Rater:
    def __init__(self, labels: Ints, judged: Ints, classes: int) -> None:
        """`judged` has the largest class first. All other classes count as one more."""
        self._judged, places = judged, np.full(classes, len(judged))
        places[judged] = np.arange(len(judged))
        order = np.random.default_rng(0).permutation(len(labels))
        folds = np.empty(len(labels), np.intp)
        folds[order[np.argsort(labels[order], kind="stable")]] = np.arange(len(labels)) % _FOLDS
        self._slots = places[labels] * _FOLDS + folds

    def of(self, bins: Ints) -> list[Rating]:
        """`bins` is columns by rows."""
        shape = (len(bins), len(self._judged) + 1, _FOLDS, int(bins.max()) + 1)
        cells = (np.arange(len(bins))[:, None] * shape[1] * _FOLDS + self._slots) * shape[3] + bins
        counts = np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape)
        learned = counts.sum(2, keepdims=True) - counts
        overall = learned.sum(3, keepdims=True) / learned.sum((1, 3), keepdims=True)
        rates = (learned + overall) / (learned.sum(1, keepdims=True) + 1)  # As if with one more, usual row.
        others = counts.sum(1, keepdims=True) - counts
        rates, own, others = (
            part[:, :-1].reshape(len(bins), shape[1] - 1, -1) for part in (rates, counts, others)
        )
        sizes = np.maximum(own.sum(2), 1)
        hits, strays = ((part * (rates >= _SURE)).sum(2) for part in (own, others))
        is_sure = (hits + strays >= _LEAST_SURE_ROWS) & (hits >= _PURE * (hits + strays))
        shares = np.where(is_sure, hits / sizes, 0)
        shares[:, 0] = 0  # The largest class always has stretches to itself.
        order = np.argsort(rates, axis=2, kind="stable")
        own, others = (np.take_along_axis(part, order, 2) for part in (own, others))
        aucs = (own * (others.cumsum(2) - others / 2)).sum(2) / (sizes * others.sum(2))
        if not counts[0, 2:].any():  # Of two classes, the smaller is the one to name.
            aucs[:, 0] = 0
        return [
            Rating(
                float(auc.max()), self._judged[auc.argmax()], float(sure.max()), self._judged[sure.argmax()]
            )
            for auc, sure in zip(aucs, shares, strict=True)
        ]


def _number_bins(values: Floats) -> Ints:
    """Quantiles, with one bin for the gaps and one for the commonest value. `values` is columns by rows."""
    ordered, gaps = np.sort(values, axis=1), np.isnan(values)
    filled, along = values.shape[1] - gaps.sum(1, keepdims=True), np.arange(values.shape[1], dtype=np.int32)
    bins = np.zeros(values.shape, np.int8)
    for edge in np.take_along_axis(ordered, filled * np.arange(1, _QUANTILES) // _QUANTILES, 1).T:
        bins += values > edge[:, None]
    starts = np.ones(values.shape, bool)
    starts[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    run_lengths = along - np.maximum.accumulate(starts * along, axis=1)
    bins[values == np.take_along_axis(ordered, run_lengths.argmax(1, keepdims=True), 1)] = _QUANTILES
    bins[gaps] = _QUANTILES + 1
    return bins


def _label_bins(codes: Ints) -> Ints:
    """A gap is a label like any other. Those that are seen once share a bin, as do the rarest of many."""
    counts = np.bincount(codes + 1)
    own = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts > 1), _MOST_LABELS)]
    bins = np.zeros(len(counts), np.intp)
    bins[own] = 1 + np.arange(len(own))
    return bins[codes + 1]
