"""Computes recall, precision, PR-AUC and other scores, and confidence intervals of their differences."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from ..engine.training.plan_trainer import Predictions
from ..messages import Message, number_text
from ..numerics.arrays import Flags, Floats, Ints

MEASURES = {
    "recall": Message("Recall"),
    "precision": Message("Precision"),
    "f1": Message("F1"),
    "pr_auc": Message("PR-AUC"),
    "roc_auc": Message("ROC-AUC"),
    "brier": Message("Brier score"),
}
RECALLS = np.linspace(0, 1, 101)
"""These are the edges of a precision-recall curve's steps."""
FALSE_POSITIVE_RATES = np.linspace(0, 1, 201)
"""A ROC curve is kept at these points."""

Judgement: TypeAlias = Literal["gain", "harm", "no_useful_gain", "cannot_tell"]

LEAST_CHANGE = 0.01
_USEFUL_GAIN = 0.02
_FEW_FLAGGED = 0.1
"""This is a share of the rows that really have the class."""


@dataclass(frozen=True, eq=False)
class Scores:
    by_class: Floats
    """Each scored class has a row of the MEASURES, against the rest. It is NaN if no row has that class."""
    precisions: Floats
    """These lie between the RECALLS. The area under these steps is the PR-AUC."""
    sensitivities: Floats
    """This is the ROC curve, at the FALSE_POSITIVE_RATES."""
    confusion: Ints
    """The rows are the true classes, and the columns the predicted ones."""
    probability_sums: Floats

    @classmethod
    def of(cls, predictions: Predictions, scored: tuple[int, ...]) -> "Scores":
        probabilities = predictions.probabilities
        by_class = np.full((len(scored), len(MEASURES)), np.nan)
        curves = []
        roc_curves = []
        for at, label in enumerate(scored):
            if (truth := predictions.truth == label).any():
                predicted = predictions.predicted == label
                by_class[at], curve, roc_curve = _class_scores(truth, predicted, probabilities[:, label])
                curves.append(curve)
                roc_curves.append(roc_curve)
        count = probabilities.shape[1]
        confusion = np.bincount(predictions.truth * count + predictions.predicted, minlength=count**2)
        return cls(
            by_class,
            np.mean(curves, axis=0),
            np.mean(roc_curves, axis=0),
            confusion.reshape(count, count),
            probabilities.sum(0),
        )

    def specificity(self, label: int) -> float:
        """Return the share of the other classes' rows that are not predicted to be of this class."""
        others = np.delete(self.confusion, label, axis=0)
        return float(1 - others[:, label].sum() / others.sum())

    @property
    def means(self) -> dict[str, float]:
        return dict(zip(MEASURES, np.nanmean(self.by_class, axis=0).tolist(), strict=True))


@dataclass(frozen=True)
class Difference:
    mean: float
    low: float
    high: float

    @classmethod
    def over_folds(cls, differences: Floats, folds_per_repeat: int, alpha_share: float) -> "Difference":
        """Return the mean difference with its 95% interval.

        Folds share training rows, so the plain standard error is too small (Nadeau and Bengio, 2003).
        Trying many plans makes a false gain likelier, so each lower end takes only a share of alpha.
        It makes a false "none helps" no likelier, so the upper end need not.
        """
        from scipy.special import stdtrit

        mean = float(differences.mean())
        count = len(differences)
        error = differences.std(ddof=1) * np.sqrt(1 / count + 1 / (folds_per_repeat - 1))
        below, above = (float(stdtrit(count - 1, 1 - 0.025 * share) * error) for share in (alpha_share, 1))
        return cls(mean, max(mean - below, -1.0), min(mean + above, 1.0))

    @property
    def outcome(self) -> Judgement:
        if self.low > 0 and self.mean > LEAST_CHANGE:
            return "gain"
        if self.high < 0 and self.mean < -LEAST_CHANGE:
            return "harm"
        return "no_useful_gain" if self.high < _USEFUL_GAIN else "cannot_tell"

    @property
    def likely_harms(self) -> bool:
        """Tell whether the score falls and cannot usefully rise, so there is no reason to wait for proof."""
        return self.mean < -LEAST_CHANGE and self.high < _USEFUL_GAIN

    @property
    def message(self) -> Message:
        mean, low, high = map(signed, (self.mean, self.low, self.high))
        return Message("{mean} ({low} to {high})", mean=mean, low=low, high=high)

    def __str__(self) -> str:
        return str(self.message)


def flags_almost_none(confusion: Ints | Floats, label: int) -> bool:
    """Tell whether the class is predicted so rarely that its precision means little."""
    return bool(confusion[:, label].sum() < _FEW_FLAGGED * confusion[label].sum())


def signed(value: float) -> Message:
    if not round(value, 3):
        return number_text(0.0, ".3f")
    return Message("+{size:.3f}" if value > 0 else "−{size:.3f}", size=abs(value))


class Ranking:
    """Orders rows from the likeliest to the least likely to be of a class. Ties are taken together."""

    def __init__(self, truth: Flags, probabilities: Floats) -> None:
        self._order = np.argsort(-probabilities, kind="stable")
        self._ends = np.append(np.flatnonzero(np.diff(probabilities[self._order])), len(truth) - 1)
        self._truth = truth[self._order]

    def counts(self, copies: Ints | None = None) -> tuple[Ints, Ints]:
        """Count, at each threshold, the class's rows that are found and all rows that are flagged."""
        if copies is None:
            return self._truth.cumsum()[self._ends], self._ends + 1
        copies = copies[self._order]
        return (copies * self._truth).cumsum()[self._ends], copies.cumsum()[self._ends]


def precision_areas(found: Ints, flagged: Ints) -> Floats:
    """Return the area under the precision-recall curve up to each threshold. The last is the PR-AUC."""
    return np.cumsum(np.diff(found, prepend=0) * found / np.maximum(flagged, 1)) / found[-1]


def _class_scores(
    truth: Flags, predicted: Flags, probabilities: Floats
) -> tuple[list[float], Floats, Floats]:
    found, flagged = Ranking(truth, probabilities).counts()
    recalls = np.append(0, found / found[-1])
    areas = np.append(0, precision_areas(found, flagged))
    alarms = np.append(0, flagged - found)
    hits, actual, positives = (int(flags.sum()) for flags in (truth & predicted, truth, predicted))
    scores = [
        hits / actual,
        hits / max(positives, 1),
        2 * hits / (actual + positives),
        areas[-1],
        np.trapezoid(recalls, alarms / alarms[-1]),
        np.square(probabilities - truth).mean(),
    ]
    precisions = np.diff(np.interp(RECALLS, recalls, areas)) / np.diff(RECALLS)
    return scores, precisions, np.interp(FALSE_POSITIVE_RATES, alarms / alarms[-1], recalls)
