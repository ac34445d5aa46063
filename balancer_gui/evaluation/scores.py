"""The scores of one model's answers, and how far apart two sets of scores are."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from ..engine.training.trial import Answers
from ..numerics.arrays import Flags, Floats, Ints

MEASURES = {
    "recall": "Recall",
    "precision": "Precision",
    "f1": "F1",
    "pr_auc": "PR-AUC",
    "roc_auc": "ROC-AUC",
    "brier": "Brier",
}
RECALLS = np.linspace(0, 1, 101)
"""The edges of a precision-recall curve's steps."""

Judgement: TypeAlias = Literal["gain", "harm", "no_useful_gain", "cannot_tell"]

LEAST_CHANGE, _USEFUL_GAIN = 0.01, 0.02


@dataclass(frozen=True, eq=False)
class Scores:
    by_class: Floats
    """Scored classes by MEASURES, each against the rest. NaN for a class that the rows lack."""
    precisions: Floats
    """Between the RECALLS. The area under these steps is the PR-AUC."""
    confusion: Ints
    """True classes by predicted ones."""
    probability_sums: Floats

    @classmethod
    def of(cls, answers: Answers, scored: tuple[int, ...]) -> "Scores":
        by_class, curves = np.full((len(scored), len(MEASURES)), np.nan), []
        for at, label in enumerate(scored):
            if (truth := answers.truth == label).any():
                by_class[at], curve = _scores(
                    truth, answers.predicted == label, answers.probabilities[:, label]
                )
                curves.append(curve)
        count = answers.probabilities.shape[1]
        confusion = np.bincount(answers.truth * count + answers.predicted, minlength=count**2)
        return cls(
            by_class, np.mean(curves, axis=0), confusion.reshape(count, count), answers.probabilities.sum(0)
        )

    @property
    def means(self) -> dict[str, float]:
        return dict(zip(MEASURES, np.nanmean(self.by_class, axis=0).tolist(), strict=True))


@dataclass(frozen=True)
class Difference:
    mean: float
    low: float
    high: float

    @classmethod
    def over_folds(cls, differences: Floats, overlap: float, share: float = 1) -> "Difference":
        """With a 95% interval.

        Folds share training rows, so the plain standard error is too small (Nadeau and Bengio, 2003).
        Trying many ways makes a false gain likelier, so each lower end takes a `share` of that risk.
        It makes a false "none helps" no likelier, so the upper end need not.
        """
        from scipy.special import stdtrit

        mean, count = float(differences.mean()), len(differences)
        error = differences.std(ddof=1) * np.sqrt(1 / count + overlap)
        below, above = (float(stdtrit(count - 1, 1 - 0.025 * part) * error) for part in (share, 1))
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
        """It lowers the score and cannot usefully raise it, so there is no reason to wait for proof."""
        return self.mean < -LEAST_CHANGE and self.high < _USEFUL_GAIN

    def __str__(self) -> str:
        return f"{signed(self.mean)} ({signed(self.low)} to {signed(self.high)})"


def signed(value: float) -> str:
    return f"{value:+.3f}".replace("-", "−") if round(value, 3) else "0.000"


class Ranking:
    """Rows from the likeliest to the least likely to be of a class. Equal ones are taken together."""

    def __init__(self, truth: Flags, probabilities: Floats) -> None:
        self._order = np.argsort(-probabilities, kind="stable")
        self._ends = np.append(np.flatnonzero(np.diff(probabilities[self._order])), len(truth) - 1)
        self._truth = truth[self._order]

    def counts(self, copies: Ints | None = None) -> tuple[Ints, Ints]:
        """At each threshold, the rows of the class that are found, and all that are flagged."""
        if copies is None:
            return self._truth.cumsum()[self._ends], self._ends + 1
        copies = copies[self._order]
        return (copies * self._truth).cumsum()[self._ends], copies.cumsum()[self._ends]


def precision_areas(found: Ints, flagged: Ints) -> Floats:
    """The area under the precision-recall curve up to each threshold. The last is the average precision."""
    return np.cumsum(np.diff(found, prepend=0) * found / np.maximum(flagged, 1)) / found[-1]


def _scores(truth: Flags, predicted: Flags, probabilities: Floats) -> tuple[list[float], Floats]:
    found, flagged = Ranking(truth, probabilities).counts()
    recalls, areas = np.append(0, found / found[-1]), np.append(0, precision_areas(found, flagged))
    alarms = np.append(0, flagged - found)
    hits, real, said = (int(flags.sum()) for flags in (truth & predicted, truth, predicted))
    scores = [
        hits / real,
        hits / max(said, 1),
        2 * hits / (real + said),
        areas[-1],
        np.trapezoid(recalls, alarms / alarms[-1]),
        np.square(probabilities - truth).mean(),
    ]
    return scores, np.diff(np.interp(RECALLS, recalls, areas)) / np.diff(RECALLS)
