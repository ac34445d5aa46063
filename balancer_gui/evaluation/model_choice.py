"""Chooses the best of several models by cross-validation, and keeps that choice from inflating the scores.

Each fold is scored with the model that the other folds chose, so a model's luck on a fold does not count.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..engine.plugins.catalogue import Catalogue
from ..engine.result import Result
from ..engine.training.classifier import ChosenModel
from ..engine.training.folds import Folds
from ..engine.training.plan_trainer import PlanTrainer
from ..engine.training.plans import Plan
from ..engine.training.study import Study
from ..messages import Message, Note, Refusal
from ..numerics.progress import Progress
from .candidates import Candidate, cross_validate
from .partial_scores import PartialScores
from .scores import LEAST_CHANGE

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
    """Each fold has the id of the model that the other folds chose."""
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
        share = 1 if only_deciding else len(models) / (len(models) + len(plans))
        if partial_scores is not None:
            partial_scores.is_choosing_model = True
        tried, left_out = self.score_each(models, [deciding], progress.part(0, share))
        choice = _choose(tried, self.folds, left_out)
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


def left_out_note(title: Message, refusal: Refusal) -> Note:
    template = Message("{title} is left out of the comparison. {why}")
    return Note.of("model_left_out", template, title=title, why=refusal.message)


def distinct_notes(models: Sequence[ScoredModel]) -> list[Note]:
    return list({note.message.english: note for scored in models for note in scored.notes}.values())


def _choose(tried: Sequence[ScoredModel], folds: Folds, left_out: Sequence[Note]) -> ModelChoice:
    ids = [scored.model.entry.id for scored in tried]
    pr_aucs = np.array([scored.candidates[0].by_fold["pr_auc"] for scored in tried])
    by_fold = []
    for at in range(len(folds.usable)):
        others = folds.others(at)
        by_fold.append(ids[first_near_best(pr_aucs[:, others].mean(axis=1).tolist()) if others else 0])
    means = pr_aucs.mean(axis=1).tolist()
    model = tried[first_near_best(means)].model
    note = Note.of(
        "model_chosen",
        "{model} was chosen by PR-AUC from {count:# model|# models}: {titles}. In a near tie, the simpler "
        "model was preferred. Each fold was scored with the model that the other folds chose.",
        model=model.entry.title,
        count=len(tried),
        titles=[scored.model.entry.title for scored in tried],
    )
    return ModelChoice(dict(zip(ids, means, strict=True)), model, tuple(by_fold), (note, *left_out))
