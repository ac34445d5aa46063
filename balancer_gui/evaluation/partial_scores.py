"""Collects each plan's PR-AUC fold by fold, so that another thread can show it before the evaluation ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock

from ..engine.training.plans import Plan
from .scores import Scores


@dataclass(frozen=True)
class PartialScore:
    """Holds a plan's means over the folds that it has done."""

    plan: Plan
    folds: int = 0
    pr_auc: float = 0.0
    difference: float = 0.0
    """This is from no balancing, on the same folds."""


class PartialScores:
    def __init__(self) -> None:
        self.fold_count = 0
        self.is_choosing_model = False
        self._rows: list[PartialScore] = []
        self._lock = Lock()

    def begin(self, plans: Sequence[Plan], fold_count: int) -> None:
        with self._lock:
            self.fold_count = fold_count
            self._rows = [PartialScore(plan) for plan in plans]

    def add(self, position: int, scores: Scores, baseline: Scores) -> None:
        """Count one more fold for the plan at this position."""
        pr_auc = scores.means["pr_auc"]
        difference = pr_auc - baseline.means["pr_auc"]
        with self._lock:
            old = self._rows[position]
            folds = old.folds + 1
            self._rows[position] = PartialScore(
                old.plan,
                folds,
                old.pr_auc + (pr_auc - old.pr_auc) / folds,
                old.difference + (difference - old.difference) / folds,
            )

    def rows(self) -> list[PartialScore]:
        """Return a row for each plan. The first is for no balancing."""
        with self._lock:
            return list(self._rows)
