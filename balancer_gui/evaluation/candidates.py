"""Cross-validates each way of training, with folds in parallel, and keeps its scores as a `Candidate`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from ..engine.training.folds import Fold, Folds
from ..engine.training.plan_trainer import PlanTrainer, Predictions
from ..engine.training.plans import Plan
from ..engine.training.study import Study
from ..engine.training.thresholds import Risks
from ..messages import Message, Note, Refusal, Text
from ..numerics.arrays import Flags, Floats
from ..numerics.parallel import run_tasks
from ..numerics.progress import Progress
from .partial_scores import PartialScores
from .scores import MEASURES, Scores, flags_almost_none


@dataclass(frozen=True, eq=False)
class Candidate:
    plan: Plan
    folds: tuple[Scores, ...]
    repeats: int
    risks: Risks | None
    """This is None unless there are two classes."""

    @property
    def name(self) -> str:
        return self.plan.name

    @property
    def title(self) -> Text:
        return self.plan.title

    @cached_property
    def by_fold(self) -> dict[str, Floats]:
        """Return each measure's score in each fold, averaged over the classes that the fold holds."""
        means = np.array([np.nanmean(fold.by_class, axis=0) for fold in self.folds])
        return dict(zip(MEASURES, means.T, strict=True))

    @cached_property
    def by_class(self) -> list[dict[str, float] | None]:
        """Each scored class has its mean scores over the folds that hold it."""
        classes = np.stack([fold.by_class for fold in self.folds], axis=1)
        present = [scores[~np.isnan(scores[:, 0])] for scores in classes]
        return [
            dict(zip(MEASURES, scores.mean(0).tolist(), strict=True)) if len(scores) else None
            for scores in present
        ]

    @cached_property
    def precisions(self) -> Floats:
        return np.mean([fold.precisions for fold in self.folds], axis=0)

    @cached_property
    def sensitivities(self) -> Floats:
        return np.mean([fold.sensitivities for fold in self.folds], axis=0)

    @cached_property
    def confusion(self) -> Floats:
        """This is the sum of the folds, averaged over the repeats."""
        return np.sum([fold.confusion for fold in self.folds], axis=0) / self.repeats

    @cached_property
    def mean_probabilities(self) -> Floats:
        sums = np.sum([fold.probability_sums for fold in self.folds], axis=0)
        return sums / sums.sum()

    @property
    def is_near_chance(self) -> bool:
        return self.mean("roc_auc") < 0.6

    def flags_almost_none(self, label: int) -> bool:
        """Tell whether the class is rarely predicted. A fold that never predicts it has a precision of 0."""
        flagged = [bool(fold.confusion[:, label].any()) for fold in self.folds if fold.confusion[label].any()]
        return flags_almost_none(self.confusion, label) or 2 * sum(flagged) < len(flagged)

    def mean(self, measure: str) -> float:
        return float(self.by_fold[measure].mean())

    def specificity(self, scored: Sequence[int]) -> float:
        """Return the mean specificity, over the folds and the scored classes that each fold holds."""
        by_fold = [
            np.mean([fold.specificity(label) for label in scored if fold.confusion[label].any()])
            for fold in self.folds
        ]
        return float(np.mean(by_fold))

    def standard_deviation(self, measure: str) -> float:
        return float(self.by_fold[measure].std(ddof=1))


@dataclass(frozen=True, eq=False)
class _FoldSummary:
    """Keeps what is needed of a fold's predictions. With many classes, they are too large to keep whole."""

    scores: Scores
    rare_probabilities: Floats
    is_rare: Flags
    trained_on_sample: bool

    @classmethod
    def of(cls, predictions: Predictions, scored: tuple[int, ...]) -> "_FoldSummary":
        rows = slice(None if len(scored) == 1 else 0)
        probabilities = predictions.probabilities[rows, scored[0]].copy()
        is_rare = predictions.truth[rows] == scored[0]
        return cls(Scores.of(predictions, scored), probabilities, is_rare, predictions.trained_on_sample)


def cross_validate(
    plans: Sequence[Plan],
    trainer: PlanTrainer,
    study: Study,
    folds: Folds,
    progress: Progress,
    partial_scores: PartialScores,
) -> tuple[list[Candidate], list[Note]]:
    def run(fold: Fold, part: Progress) -> list[_FoldSummary | Refusal]:
        summaries: list[_FoldSummary | Refusal] = []
        outcomes = trainer.run(study.rows.ids[fold.trained], study.rows.ids[fold.tested], part)
        for position, outcome in enumerate(outcomes):
            summary = outcome if isinstance(outcome, Refusal) else _FoldSummary.of(outcome, study.scored)
            summaries.append(summary)
            if isinstance(summary, _FoldSummary) and isinstance(baseline := summaries[0], _FoldSummary):
                partial_scores.add(position, summary.scores, baseline.scores)
        return summaries

    partial_scores.begin(plans, len(folds.usable))
    by_fold = run_tasks(run, folds.usable, progress.part(0, 0.93), study.threads)
    candidates: list[Candidate] = []
    notes = []
    for at, (plan, outcomes) in enumerate(zip(plans, zip(*by_fold, strict=True), strict=True)):
        progress(0.93 + 0.07 * at / len(plans))
        if refusal := next((outcome for outcome in outcomes if isinstance(outcome, Refusal)), None):
            template = Message("{title} is left out of the comparison. {why}")
            notes.append(Note.of("method_left_out", template, title=plan.title, why=refusal.message))
            continue
        twins = (candidate.risks for candidate in candidates if candidate.plan.trains_like(plan))
        risks = next(twins, None) or _risks(outcomes, study, folds)
        candidates.append(Candidate(plan, tuple(fold.scores for fold in outcomes), folds.repeats, risks))
    if any(isinstance(fold, _FoldSummary) and fold.trained_on_sample for fold in chain(*by_fold)):
        notes.append(training_sampled_note(study))
    return candidates, notes


def _risks(summaries: Sequence[_FoldSummary], study: Study, folds: Folds) -> Risks | None:
    if len(study.scored) != 1:
        return None
    rare = int(study.sizes[study.scored[0]])
    usual_cost = float(f"{(len(study.rows) - rare) / rare:.2g}")
    probabilities = [fold.rare_probabilities for fold in summaries]
    return Risks.of(probabilities, [fold.is_rare for fold in summaries], folds, usual_cost)


def training_sampled_note(study: Study) -> Note:
    return Note.of(
        "training_sampled",
        "If balancing gives more than {count} rows, the model is trained on a random sample of that size.",
        count=study.most_trained,
    )
