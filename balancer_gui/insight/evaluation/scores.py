"""Scoring one way of training over the folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...numerics.arrays import Floats, Ints

MEASURES = {
    "recall": "Recall",
    "precision": "Precision",
    "f1": "F1",
    "pr_auc": "PR-AUC",
    "roc_auc": "ROC-AUC",
    "brier": "Brier",
}
RECALLS = np.linspace(0, 1, 101)


@dataclass(frozen=True, eq=False)
class Answers:
    """What a model predicted for one fold's test rows."""

    truth: Ints
    chances: Floats
    predicted: Ints


@dataclass(frozen=True, eq=False)
class Candidate:
    name: str
    title: str
    by_fold: dict[str, Floats]
    precisions: Floats
    """The precision-recall curve, at RECALLS."""
    confusion: Ints
    """True classes by predicted ones, over all folds."""
    mean_chances: Floats
    """The mean probability given to each class."""

    def mean(self, measure: str) -> float:
        return float(self.by_fold[measure].mean())

    def spread(self, measure: str) -> float:
        return float(self.by_fold[measure].std(ddof=1))

    def to_json(self) -> dict[str, Any]:
        means = {measure: self.mean(measure) for measure in MEASURES}
        return {"name": self.name, **means, "spread": {measure: self.spread(measure) for measure in MEASURES}}


def score_table(candidates: Sequence[Candidate]) -> list[list[str]]:
    rows = [[c.title, *(f"{c.mean(m):.3f} ± {c.spread(m):.3f}" for m in MEASURES)] for c in candidates]
    return [["Training", *MEASURES.values()], *rows]


def scored(name: str, title: str, folds: Sequence[Answers], classes: Sequence[int]) -> Candidate:
    """The mean over `classes`, each against the rest. A fold counts only the classes that it holds."""
    by_fold = np.array([np.mean([_scores(f, c) for c in classes if c in f.truth], axis=0) for f in folds])
    truth, predicted = (
        np.concatenate([getattr(fold, part) for fold in folds]) for part in ("truth", "predicted")
    )
    chances = np.concatenate([fold.chances for fold in folds])
    curves = [_curve(truth == label, chances[:, label]) for label in classes if label in truth]
    count = chances.shape[1]
    confusion = np.bincount(truth.astype(np.intp) * count + predicted, minlength=count**2).reshape(
        count, count
    )
    measures = dict(zip(MEASURES, by_fold.T, strict=True))
    return Candidate(name, title, measures, np.mean(curves, axis=0), confusion, chances.mean(axis=0))


def _scores(fold: Answers, label: int) -> list[float]:
    from sklearn.metrics import average_precision_score, roc_auc_score

    truth, predicted, chance = fold.truth == label, fold.predicted == label, fold.chances[:, label]
    hits = int((truth & predicted).sum())
    return [
        hits / int(truth.sum()),
        hits / max(int(predicted.sum()), 1),
        2 * hits / int(truth.sum() + predicted.sum()),
        average_precision_score(truth, chance),
        roc_auc_score(truth, chance),
        float(np.square(chance - truth).mean()),
    ]


def _curve(truth: np.typing.NDArray[np.bool_], chance: Floats) -> Floats:
    """The best precision that reaches each recall."""
    from sklearn.metrics import precision_recall_curve

    precision, recall, _ = precision_recall_curve(truth, chance)
    best = np.maximum.accumulate(precision[:-1])[::-1]
    return best[np.searchsorted(recall[:-1][::-1], RECALLS)]
