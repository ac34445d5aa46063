"""Chooses the best of several models by cross-validation, and keeps that choice from inflating the scores.

Each fold is scored with a model that was chosen without its rows (nested cross-validation). The other folds'
usual scores would not do: their models trained on those rows, and on noise that leaves half of the inflation.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from ..engine.plugins.catalogue import Catalogue
from ..engine.result import Result
from ..engine.training.classifier import ChosenModel
from ..engine.training.folds import Folds
from ..engine.training.plan_trainer import PlanTrainer, Predictions
from ..engine.training.plans import Plan
from ..engine.training.study import Study
from ..messages import Message, Note, Refusal
from ..numerics.arrays import Floats, Ints
from ..numerics.parallel import run_tasks
from ..numerics.progress import Progress
from .candidates import Candidate, cross_validate
from .partial_scores import PartialScores
from .scores import LEAST_CHANGE, Scores

BEST = "best"
BEST_TITLE = Message("Best of several (automatic)")
SIMPLEST_FIRST = ("linear", "additive", "trees", "boosting")
"""These are the models that `BEST` chooses among."""


@dataclass(frozen=True, eq=False)
class ScoredModel:
    model: ChosenModel
    candidates: list[Candidate]
    notes: list[Note]


@dataclass(frozen=True, eq=False)
class ModelChoice:
    pr_aucs: Mapping[str, float]
    """These are the scores that the choice was made by, by the models' ids. The highest is partly luck."""
    model: ChosenModel
    """All folds together chose this one."""
    by_fold: tuple[str, ...]
    """Each fold has the id of the model that was chosen without its rows."""
    notes: tuple[Note, ...]

    def unbiased(self, by_model: Mapping[str, Candidate]) -> Candidate:
        """Take each fold's scores from that fold's model. New rows get the chosen model's calibration."""
        own = by_model[self.model.entry.id]
        sources = [by_model[name] for name in self.by_fold]
        risks = own.risks and own.risks.with_folds_of([source.risks for source in sources if source.risks])
        return replace(own, folds=tuple(source.folds[at] for at, source in enumerate(sources)), risks=risks)

    def to_json(self) -> dict[str, Any]:
        return {"pr_auc": dict(self.pr_aucs), "by_fold": list(self.by_fold)}


def models_for(catalogue: Catalogue, name: str, options: Mapping[str, Any]) -> list[ChosenModel]:
    """Return the named model, or for `BEST` those to choose among. Refuse an unknown name or a bad option."""
    installed = [model for model in SIMPLEST_FIRST if model in catalogue.models]
    if name != BEST or name in catalogue.models or not installed:
        return [ChosenModel.of(catalogue, name, options)]
    if options:
        raise Refusal.of(
            "best_takes_no_options",
            "You cannot set model options if the model is chosen automatically. Choose one model, or remove "
            "the options.",
        )
    return [ChosenModel.of(catalogue, model) for model in installed]


def first_near_best(pr_aucs: Sequence[float]) -> int:
    """Return the position of the first score that is in a near tie with the highest."""
    return next(at for at, score in enumerate(pr_aucs) if score >= max(pr_aucs) - LEAST_CHANGE)


@dataclass(frozen=True, eq=False)
class ModelScorer:
    """Cross-validates any model on one study's rows and folds."""

    result: Result
    catalogue: Catalogue
    study: Study
    folds: Folds

    def score(
        self,
        model: ChosenModel,
        plans: Sequence[Plan],
        progress: Progress,
        partial_scores: PartialScores | None = None,
    ) -> ScoredModel:
        trainer = PlanTrainer(self.result, self.catalogue, model, self.study, plans)
        candidates, notes = cross_validate(
            plans, trainer, self.study, self.folds, progress, partial_scores or PartialScores()
        )
        return ScoredModel(model, candidates, notes)

    def score_each(
        self, models: Sequence[ChosenModel], plans: Sequence[Plan], progress: Progress
    ) -> tuple[list[ScoredModel], list[Note]]:
        """Return the models that work, and a note for each of the others. Refuse if none works."""
        scored = []
        notes = []
        refusals = []
        for at, model in enumerate(models):
            try:
                part = progress.part(at / len(models), (at + 1) / len(models))
                scored.append(self.score(model, plans, part))
            except Refusal as refusal:
                refusals.append(refusal)
                notes.append(left_out_note(model.entry.title, refusal))
        if not scored:
            raise refusals[0]
        return scored, notes

    def score_best(
        self,
        models: Sequence[ChosenModel],
        deciding: Plan,
        plans: Sequence[Plan],
        progress: Progress,
        partial_scores: PartialScores | None = None,
    ) -> tuple[ScoredModel, ModelChoice | None]:
        """Choose among the models by the deciding plan, and score the plans. One model needs no choice."""
        if len(models) == 1:
            return self.score(models[0], plans, progress, partial_scores), None
        only_deciding = list(plans) == [deciding]
        share = 1 if only_deciding else 3 * len(models) / (3 * len(models) + len(plans))
        if partial_scores is not None:
            partial_scores.is_choosing_model = True
        choosing = progress.part(0, share)
        tried, left_out = self.score_each(models, [deciding], choosing.part(0, 0.4))
        inner = []
        for at, scored in enumerate(tried):
            part = choosing.part(0.4, 1).part(at / len(tried), (at + 1) / len(tried))
            inner.append(self._inner_scores(scored, part))
        choice = _choose(tried, np.array(inner), left_out)
        by_id = {scored.model.entry.id: scored for scored in tried}
        # The chosen model is last, so that its partial scores stay on show until the end.
        needed = [*sorted(set(choice.by_fold) - {choice.model.entry.id}), choice.model.entry.id]
        if not only_deciding:
            rest = progress.part(share, 1)
            for at, name in enumerate(needed):
                part = rest.part(at / len(needed), (at + 1) / len(needed))
                shown = partial_scores if name == needed[-1] else None
                by_id[name] = self.score(by_id[name].model, plans, part, shown)
        candidates = []
        for plan in plans:
            by_model = {name: own for name in needed for own in by_id[name].candidates if own.plan is plan}
            if len(by_model) == len(needed):
                candidates.append(choice.unbiased(by_model))
        notes = distinct_notes([by_id[name] for name in needed])
        return ScoredModel(choice.model, candidates, [*choice.notes, *notes]), choice

    def _inner_scores(self, scored: ScoredModel, progress: Progress) -> Floats:
        """Return at [i, j] the PR-AUC on fold j of a model that never saw fold i, or NaN if there is none."""
        folds = self.folds.usable
        rows = self.study.rows
        candidate = scored.candidates[0]
        pr_aucs = np.full((len(folds), len(folds)), np.nan)
        if self.folds.in_time:  # Earlier folds never saw a later one.
            for at in range(len(folds)):
                pr_aucs[at, :at] = candidate.by_fold["pr_auc"][:at]
            return pr_aucs
        # With fewer rows, a step may refuse. The other pairs then decide.
        plan = replace(candidate.plan, optional=True)
        trainer = PlanTrainer(self.result, self.catalogue, scored.model, self.study, [plan])

        def run(pair: tuple[int, int], part: Progress) -> None:
            """Train without both folds, so that one model serves the choice for each."""
            first, second = pair
            trained = folds[first].trained & folds[second].trained
            if len(np.unique(rows.labels[trained])) < 2:
                return
            (predictions,) = trainer.run(rows.ids[trained], rows.ids[~trained], part)
            if isinstance(predictions, Predictions):
                pr_aucs[first, second] = self._pr_auc(predictions, rows.ids[folds[second].tested])
                pr_aucs[second, first] = self._pr_auc(predictions, rows.ids[folds[first].tested])

        pairs = [(i, j) for i, j in combinations(range(len(folds)), 2) if j in self.folds.others(i)]
        run_tasks(run, pairs, progress, self.study.threads)
        return pr_aucs

    def _pr_auc(self, predictions: Predictions, ids: Ints) -> float:
        kept = np.isin(predictions.ids, ids)
        truth = predictions.truth[kept]
        if len(np.unique(truth)) < 2 or not np.isin(self.study.scored, truth).any():
            return np.nan
        own = Predictions(
            predictions.ids[kept], truth, predictions.probabilities[kept], predictions.predicted[kept]
        )
        return Scores.of(own, self.study.scored).means["pr_auc"]


def left_out_note(title: Message, refusal: Refusal) -> Note:
    template = Message("{title} is left out of the comparison. {why}")
    return Note.of("model_left_out", template, title=title, why=refusal.message)


def distinct_notes(models: Sequence[ScoredModel]) -> list[Note]:
    return list({note.message.english: note for scored in models for note in scored.notes}.values())


def _choose(tried: Sequence[ScoredModel], inner: Floats, left_out: Sequence[Note]) -> ModelChoice:
    """`inner` has each model's inner scores. A fold that has none gets the simplest model."""
    ids = [scored.model.entry.id for scored in tried]
    by_fold = []
    for pr_aucs in inner.swapaxes(0, 1):
        known = pr_aucs[:, ~np.isnan(pr_aucs).any(axis=0)]
        by_fold.append(ids[first_near_best(known.mean(axis=1).tolist()) if known.size else 0])
    means = [scored.candidates[0].mean("pr_auc") for scored in tried]
    model = tried[first_near_best(means)].model
    note = Note.of(
        "model_chosen",
        "{model} was chosen by PR-AUC from {count:# model|# models}: {titles}. In a near tie, the simpler "
        "model was preferred. Each fold was scored with a model that was chosen without that fold.",
        model=model.entry.title,
        count=len(tried),
        titles=[scored.model.entry.title for scored in tried],
    )
    return ModelChoice(dict(zip(ids, means, strict=True)), model, tuple(by_fold), (note, *left_out))
