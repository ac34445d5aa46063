"""Cross-validating plans, with the folds in parallel."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..engine.training.folds import Fold, Folds
from ..engine.training.plans import Plan
from ..engine.training.study import Study
from ..engine.training.thresholds import Risks
from ..engine.training.trial import Answers, Trials
from ..messages import Note, Refusal
from ..numerics.arrays import Flags, Floats
from ..numerics.parallel import long_tasks
from ..numerics.progress import Progress
from .scores import MEASURES, Scores


@dataclass(frozen=True, eq=False)
class Candidate:
    """A plan, and how it did."""

    plan: Plan
    folds: tuple[Scores, ...]
    repeats: int
    risks: Risks | None
    """Only for two classes."""

    @property
    def name(self) -> str:
        return self.plan.name

    @property
    def title(self) -> str:
        return self.plan.title

    @cached_property
    def by_fold(self) -> dict[str, Floats]:
        """A fold counts only the classes that it holds."""
        means = np.array([np.nanmean(fold.by_class, axis=0) for fold in self.folds])
        return dict(zip(MEASURES, means.T, strict=True))

    @cached_property
    def by_class(self) -> list[dict[str, float] | None]:
        """For each scored class, over the folds that hold it."""
        every = np.stack([fold.by_class for fold in self.folds], axis=1)
        held = [scores[~np.isnan(scores[:, 0])] for scores in every]
        return [dict(zip(MEASURES, one.mean(0).tolist(), strict=True)) if len(one) else None for one in held]

    @cached_property
    def precisions(self) -> Floats:
        return np.mean([fold.precisions for fold in self.folds], axis=0)

    @cached_property
    def confusion(self) -> Floats:
        """Over all folds, as the mean of the repeats."""
        return np.sum([fold.confusion for fold in self.folds], axis=0) / self.repeats

    @cached_property
    def mean_probabilities(self) -> Floats:
        sums = np.sum([fold.probability_sums for fold in self.folds], axis=0)
        return sums / sums.sum()

    @property
    def only_guesses(self) -> bool:
        return self.mean("roc_auc") < 0.6

    def mean(self, measure: str) -> float:
        return float(self.by_fold[measure].mean())

    def spread(self, measure: str) -> float:
        return float(self.by_fold[measure].std(ddof=1))

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "title": self.title,
            **{measure: self.mean(measure) for measure in MEASURES},
            "spread": {measure: self.spread(measure) for measure in MEASURES},
            "pr_auc_by_fold": self.by_fold["pr_auc"].tolist(),
        }


@dataclass(frozen=True, eq=False)
class _Kept:
    """What is kept of a fold's answers. All of them, for many classes, would be too large."""

    scores: Scores
    answers: Floats
    is_rare: Flags
    sampled: bool

    @classmethod
    def of(cls, answers: Answers, scored: tuple[int, ...]) -> "_Kept":
        rare, rows = scored[0], slice(None if len(scored) == 1 else 0)
        given = answers.probabilities[rows, rare].copy()
        return cls(Scores.of(answers, scored), given, answers.truth[rows] == rare, answers.sampled)


def cross_validated(
    plans: Sequence[Plan], trials: Trials, study: Study, folds: Folds, progress: Progress
) -> tuple[list[Candidate], list[Note]]:
    def run(fold: Fold, part: Progress) -> list[_Kept | Refusal]:
        found = trials.run(study.rows.ids[fold.trained], study.rows.ids[fold.tested], part)
        return [_Kept.of(one, study.scored) if isinstance(one, Answers) else one for one in found]

    by_fold = long_tasks(run, folds.each, progress.part(0, 0.93), study.threads)
    candidates, notes = list[Candidate](), list[Note]()
    rare = int(study.sizes[study.scored[0]])
    usual_cost = float(f"{(len(study.rows) - rare) / rare:.2g}")
    for at, (plan, found) in enumerate(zip(plans, zip(*by_fold, strict=True), strict=True)):
        progress(0.93 + 0.07 * at / len(plans))
        if refusal := next((one for one in found if isinstance(one, Refusal)), None):
            template = "{title} is left out. {why}"
            notes.append(Note.of("method_left_out", template, title=plan.title, why=str(refusal)))
            continue
        kept, risks = [one for one in found if isinstance(one, _Kept)], None
        if len(study.scored) == 1:
            twins = (one.risks for one in candidates if one.plan.trains_like(plan))
            answers, truths = [one.answers for one in kept], [one.is_rare for one in kept]
            risks = next(twins, None) or Risks.of(answers, truths, folds, usual_cost)
        candidates.append(Candidate(plan, tuple(one.scores for one in kept), folds.repeats, risks))
    if any(isinstance(one, _Kept) and one.sampled for found in by_fold for one in found):
        notes.append(training_sampled(study))
    return candidates, notes


def training_sampled(study: Study) -> Note:
    template = "Where balancing gives over {count} rows, a model is trained on a random sample of that many."
    return Note.of("training_sampled", template, count=study.most_trained)
