"""Scores from 0 to 1 how well a single column predicts the class.

The score is 2 * AUC - 1 of a cross-validated prediction from the column's bins, less what chance could give.
"""

import numpy as np

from ...messages import Message
from ...numerics.arrays import MISSING_CODE, Floats, Ints

FOLDS = 5
"""A class needs a row in each fold, or it is left out."""

_BINS = 16
_MOST_OWN_BINS = 32
_MOST_CELLS = 400_000
STRENGTH_WORDS = {
    0.5: Message("strong"),
    0.25: Message("moderate"),
    0.1: Message("weak"),
    0.0: Message("none"),
}


def strength_word(strength: float) -> Message:
    return next(word for least, word in STRENGTH_WORDS.items() if round(strength, 2) >= least)


class StrengthScorer:
    """Scores columns against the same rows' classes, on the same folds. A score needs two classes."""

    def __init__(self, labels: Ints) -> None:
        sizes = np.bincount(labels + 1, minlength=1)
        sizes[0] = 0
        rows = np.random.default_rng(0).permutation(np.flatnonzero(sizes[labels + 1] >= FOLDS))
        self._rows = rows[np.argsort(labels[rows], kind="stable")]
        self._sizes = sizes[sizes >= FOLDS]
        self._classes = len(self._sizes)
        folds = np.arange(len(rows)) % FOLDS
        self._slots = folds * self._classes + np.repeat(np.arange(self._classes), self._sizes)

    def of_numbers(self, numbers: Floats) -> float | None:
        """Score numbers in bins of equally many rows. Ties share a bin, and missing values have their own."""
        if self._classes < 2:
            return None
        numbers = numbers[self._rows]
        filled = ~np.isnan(numbers)
        bins = np.zeros(len(numbers), np.intp)
        _, codes, counts = np.unique(numbers[filled], return_inverse=True, return_counts=True)
        if len(counts) > max(_MOST_OWN_BINS, self._classes):
            middle_ranks = np.cumsum(counts) - counts / 2
            codes = (middle_ranks * _BINS / len(codes)).astype(np.intp)[codes]
        bins[filled] = codes + 1
        return self._of_bins(bins)

    def of_labels(self, codes: Ints) -> float | None:
        """Score a bin per label, and one for missing values. Single ones and the rarest of many share one."""
        if self._classes < 2:
            return None
        codes = codes[self._rows]
        counts = np.bincount(codes[codes != MISSING_CODE])
        own = np.argsort(-counts, kind="stable")[: max(_MOST_CELLS // self._classes, self._classes)]
        own = own[counts[own] > 1]
        bins = np.append(np.ones(len(counts), np.intp), 0)
        # The bins are shuffled because ties go by their order, which must not follow the classes.
        bins[own] = 2 + np.random.default_rng(0).permutation(len(own))
        return self._of_bins(bins[codes])

    def _of_bins(self, bins: Ints) -> float:
        shape = (FOLDS, self._classes, int(bins.max()) + 1)
        counts = np.bincount(self._slots * shape[2] + bins, minlength=np.prod(shape)).reshape(shape)
        # Shares of each class make a rare class count as much as a common one.
        trained, tested = (part / part.sum(2, keepdims=True) for part in (counts.sum(0) - counts, counts))
        average = trained.mean(1, keepdims=True)
        order = np.argsort((trained - average) / (average + 1 / len(bins)), axis=2, kind="stable")
        others = (tested.sum(1, keepdims=True) - tested) / (self._classes - 1)
        own, others = (np.take_along_axis(part, order, 2) for part in (tested, others))
        auc = (own * (others.cumsum(2) - others / 2)).sum(2).mean()
        # This is two standard errors of the score of a column of noise.
        pairs = self._classes * (self._classes - 1) / 2
        chance = float(2 * np.sqrt((1 / self._sizes).sum() / 3 / pairs))
        return float(np.clip((2 * auc - 1 - chance) / (1 - chance), 0, 1))
