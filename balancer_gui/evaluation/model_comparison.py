"""Compares every installed model, with and without the recipe's balancing, on the same rows and folds."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..diagnostics.guards import Guards, guards_of
from ..engine.plugins.catalogue import Catalogue
from ..engine.result import Result
from ..engine.training.classifier import ChosenModel, quiet_and_single_threaded
from ..engine.training.folds import Folds
from ..engine.training.plans import recipe_plan, unbalanced_plan
from ..engine.training.thresholds import Goal
from ..messages import Message, Note, Refusal, Text, number_text
from ..numerics.progress import SILENT, Progress
from .candidates import Candidate
from .evaluate import EvaluationSettings, judged_steps, require_scorable, study_and_folds
from .model_choice import (
    SIMPLEST_FIRST,
    ModelScorer,
    distinct_notes,
    first_near_best,
    left_out_note,
    models_for,
)
from .score_tables import ALMOST_NONE, TextTable
from .scores import MEASURES

_MEASURES = {
    "sensitivity": Message("Sensitivity"),
    "specificity": Message("Specificity"),
    **{name: MEASURES[name] for name in ("precision", "f1", "roc_auc", "pr_auc")},
}


@dataclass(frozen=True, eq=False)
class ComparedModel:
    model: ChosenModel
    candidate: Candidate
    is_balanced: bool
    scores: dict[str, float]

    @classmethod
    def of(
        cls, model: ChosenModel, candidate: Candidate, is_balanced: bool, scored: tuple[int, ...]
    ) -> "ComparedModel":
        scores = {"sensitivity": candidate.mean("recall"), "specificity": candidate.specificity(scored)}
        scores |= {name: candidate.mean(name) for name in _MEASURES if name in MEASURES}
        return cls(model, candidate, is_balanced, scores)


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelComparison:
    rows: tuple[ComparedModel, ...]
    """They are ranked by PR-AUC."""
    balancing: tuple[Message, ...]
    """These are the titles of the recipe's steps that balance."""
    class_names: tuple[str, ...]
    scored: tuple[int, ...]
    folds: Folds
    guards: Guards
    notes: tuple[Note, ...]

    @cached_property
    def _with_recipe(self) -> list[ComparedModel]:
        return [row for row in self.rows if row.candidate.name == "recipe"]

    @cached_property
    def recommended(self) -> ComparedModel:
        """This is the best model for the recipe as it is, or a simpler one in a near tie."""
        ranks = {name: rank for rank, name in enumerate(SIMPLEST_FIRST)}
        rows = sorted(self._with_recipe, key=lambda row: ranks.get(row.model.entry.id, len(ranks)))
        return rows[first_near_best([row.scores["pr_auc"] for row in rows])]

    @property
    def warnings(self) -> list[Note]:
        return [*self.guards.warnings, *(note for note in self.notes if note.level == "warning")]

    @property
    def recommendation(self) -> Message:
        best = self.recommended
        if all(row.candidate.is_near_chance for row in self.rows):
            template = Message(
                "No model is much better than guessing, including {model!l}, which has a PR-AUC of "
                "{score:.3f}."
            )
        elif best is self._with_recipe[0]:
            template = Message("With this recipe, {model!l} has the highest PR-AUC ({score:.3f}).")
        else:
            template = Message(
                "With this recipe, {model!l} is recommended, because its PR-AUC ({score:.3f}) is almost the "
                "highest."
            )
        return Message(template, model=best.model.entry.title, score=best.scores["pr_auc"])

    @property
    def method(self) -> Message:
        """Say how the scores were made, and add the notes that are not warnings."""
        scores = Message(
            "Each score is for class {rare!q}, and is the mean of the same {count} folds."
            if len(self.scored) == 1
            else "Each score is averaged over the classes, and is the mean of the same {count} folds.",
            rare=self.class_names[self.scored[0]],
            count=len(self.folds.usable),
        )
        threshold = Message("Sensitivity, specificity, precision and F1 use each model's default threshold.")
        remarks = [note.message for note in self.notes if note.level != "warning"]
        return Message.join([scores, threshold, *remarks])

    def table(self) -> TextTable:
        """Tabulate the rows under a header. A recipe with no balancing needs no column for it."""
        steps = Message("{steps}", steps=self.balancing)
        balancing: list[Text] = [Message("Balancing")] if self.balancing else []
        table: TextTable = [[Message("Model"), *balancing, *_MEASURES.values()]]
        for row in self.rows:
            cells: dict[str, Text] = {name: number_text(row.scores[name], ".3f") for name in _MEASURES}
            if len(self.scored) == 1 and row.candidate.flags_almost_none(self.scored[0]):
                cells["precision"] = ALMOST_NONE
            balancing = [steps if row.is_balanced else row.candidate.plan.title] if self.balancing else []
            table.append([row.model.entry.title, *balancing, *cells.values()])
        return table

    def to_json(self) -> dict[str, Any]:
        return {
            "models": [
                {
                    "model": row.model.entry.id,
                    "title": row.model.entry.title.english,
                    "balanced": row.is_balanced,
                    **row.scores,
                    "pr_auc_by_fold": row.candidate.by_fold["pr_auc"].tolist(),
                }
                for row in self.rows
            ],
            "recommendation": {"model": self.recommended.model.entry.id, "text": self.recommendation.english},
            "folds": len(self.folds.usable),
            "method": self.method.english,
            "notes": [note.message.english for note in self.notes],
            **self.guards.to_json(),
        }


def compare_models(
    result: Result, catalogue: Catalogue, settings: EvaluationSettings, progress: Progress = SILENT
) -> ModelComparison:
    """Cross-validate every model. The one that the settings name has their options, and the rest defaults."""
    require_scorable(result)
    models, unusable = installed_models(catalogue, settings)
    guards = guards_of(result, catalogue, progress.part(0, 0.02))
    study, folds = study_and_folds(result, models, replace(settings, goal=Goal()), guards)
    recipe = recipe_plan(result)
    unbalanced = unbalanced_plan(result, catalogue)
    balances = not recipe.trains_like(unbalanced)
    with quiet_and_single_threaded():
        scorer = ModelScorer(result, catalogue, study, folds)
        plans = [unbalanced, recipe] if balances else [recipe]
        tried, left_out = scorer.score_each(models, plans, progress.part(0.02, 1))
    rows = [
        ComparedModel.of(scored.model, candidate, balances and candidate.plan is recipe, study.scored)
        for scored in tried
        for candidate in scored.candidates
    ]
    return ModelComparison(
        rows=tuple(sorted(rows, key=lambda row: -row.scores["pr_auc"])),
        balancing=judged_steps(result)[0] if balances else (),
        class_names=tuple(result.first.class_names[label] for label in study.classes),
        scored=study.scored,
        folds=folds,
        guards=guards,
        notes=(*study.notes, *folds.notes, *unusable, *left_out, *distinct_notes(tried)),
    )


def installed_models(
    catalogue: Catalogue, settings: EvaluationSettings
) -> tuple[list[ChosenModel], list[Note]]:
    """Return the models that can be set up, and a note for each of the others."""
    named = {model.entry.id: model for model in models_for(catalogue, settings.model, settings.model_options)}
    models = []
    notes = []
    for name, entry in catalogue.models.items():
        try:
            models.append(named.get(name) or ChosenModel.of(catalogue, name))
        except Refusal as refusal:
            notes.append(left_out_note(entry.title, refusal))
    return models, notes
