"""Cross-validates a recipe against no balancing and class weights, or against all resamplers and variants."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..api.method import Method
from ..diagnostics.guards import Guards, guards_of
from ..diagnostics.leaks import rate_used_columns
from ..engine.plugins.catalogue import Catalogue, StepEntry
from ..engine.questions import BEFORE_BALANCING, with_questions
from ..engine.recipes.spec import RecipeSpec
from ..engine.result import Result, Unsettled, require_settled
from ..engine.runner import Runner
from ..engine.splitting.calendar import rows_per_month
from ..engine.training.classifier import ChosenModel, quiet_and_single_threaded
from ..engine.training.folds import Folds, make_folds
from ..engine.training.plans import Plan, comparison_plans, first_choice, recipe_plan, standard_plans
from ..engine.training.study import Study, make_study
from ..engine.training.thresholds import Goal, Threshold
from ..messages import Message, Note, Refusal
from ..numerics.progress import SILENT, Progress
from .candidates import Candidate
from .model_choice import ModelChoice, ModelScorer, models_for
from .partial_scores import PartialScores
from .scores import Difference


@dataclass(frozen=True, kw_only=True)
class EvaluationSettings:
    model: str = "linear"
    """This is a model's id, or "best" to choose among several."""
    model_options: Mapping[str, Any] = field(default_factory=dict)
    compare: bool = False
    skip_slow: bool = False
    """A comparison leaves out the resamplers that say they are slow, unless a recipe has them."""
    variants: Mapping[str, RecipeSpec] = field(default_factory=dict)
    """These are more recipes for a comparison, by title."""
    goal: Goal = field(default_factory=Goal)
    repeats: int | None = None
    """If this is None, the size of the smallest class decides."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation:
    """Holds the cross-validated scores of all plans. The goal can change without training again."""

    settings: EvaluationSettings
    model: ChosenModel
    choice: ModelChoice | None
    """This is None unless the model was chosen from several."""
    class_names: tuple[str, ...]
    """These are the classes that took part."""
    scored: tuple[int, ...]
    """These are the positions of the scored classes: the smaller of two, or else all that can be split."""
    candidates: tuple[Candidate, ...]
    """In a comparison, they are ranked by PR-AUC."""
    baseline: Candidate
    """This is the candidate with no balancing."""
    first_choice: Plan
    balancing: tuple[Message, ...]
    """These are the titles of the recipe's steps that balance."""
    normalising: tuple[Message, ...]
    skipped: tuple[Message, ...]
    """These are the titles of the slow methods that were not tried."""
    folds: Folds
    order_column: str | None
    """If the folds go forwards in time and this is None, they follow the file's order."""
    rows_per_month: float | None
    """It is known if the rows are ordered by dates that cover a month or more."""
    guards: Guards
    notes: tuple[Note, ...]

    @property
    def rare_name(self) -> str | None:
        """This is the smaller of two classes."""
        return self.class_names[self.scored[0]] if len(self.scored) == 1 else None

    @property
    def comparisons(self) -> int:
        """Count the plans that the intervals must allow for, since the best of many is partly luck."""
        return max(len(self.candidates) - 1, 1) if self.settings.compare else 1

    @property
    def normalising_difference(self) -> Difference | None:
        """This is the effect of the normalisers alone."""
        only_preparing = None if self.settings.compare else self.named("untouched")
        return self.difference(self.baseline, only_preparing) if only_preparing else None

    def named(self, name: str) -> Candidate | None:
        return next((candidate for candidate in self.candidates if candidate.name == name), None)

    def difference(
        self, candidate: Candidate, baseline: Candidate | None = None, measure: str = "pr_auc"
    ) -> Difference:
        differences = candidate.by_fold[measure] - (baseline or self.baseline).by_fold[measure]
        return Difference.over_folds(differences, self.folds.per_repeat, self._alpha_share(candidate))

    def _alpha_share(self, candidate: Candidate) -> float:
        """Return its Bonferroni weight. The first choice was not picked from among many, so it gets half."""
        if self.comparisons == 1:
            return 1
        return 1 / 2 if candidate.plan.trains_like(self.first_choice) else 1 / 2 / (self.comparisons - 1)

    def flags_almost_no_rows(self, candidate: Candidate) -> bool:
        """Tell whether it rarely predicts the smaller of two classes."""
        return len(self.scored) == 1 and candidate.flags_almost_none(self.scored[0])

    def with_goal(self, goal: Goal) -> "Evaluation":
        return replace(self, settings=replace(self.settings, goal=goal))

    def with_assumed_goal(self) -> "Evaluation":
        """Return the evaluation with the assumed cost of a miss as its goal, unless it has a goal."""
        risks = self.baseline.risks
        return self if self.settings.goal or risks is None else self.with_goal(Goal(risks.usual_cost))

    def threshold_of(self, candidate: Candidate) -> Threshold | None:
        return candidate.risks.threshold(self.settings.goal) if candidate.risks else None


def evaluate(
    result: Result,
    catalogue: Catalogue,
    settings: EvaluationSettings | None = None,
    progress: Progress = SILENT,
    partial_scores: PartialScores | None = None,
) -> Evaluation:
    """Cross-validate the plans. Another thread can read `partial_scores` in the meantime."""
    require_scorable(result)
    settings = settings or EvaluationSettings()
    models = models_for(catalogue, settings.model, settings.model_options)
    guards = guards_of(result, catalogue, progress.part(0, 0.02))
    study, folds = study_and_folds(result, models, settings, guards)
    variants, left_out = _leak_free_variants(result, catalogue, settings, guards, progress.part(0.02, 0.02))
    skipped = slow_methods(catalogue) if settings.compare and settings.skip_slow else []
    if skipped_titles := tuple(entry.title for entry in skipped):
        template = Message("{titles} {titles:was|were} not compared, because {titles:it is|they are} slow.")
        left_out.append(Note.of("slow_skipped", template, titles=skipped_titles))
    if settings.compare:
        plans = comparison_plans(result, catalogue, variants, skipped)
    else:
        plans = standard_plans(result, catalogue)
    with quiet_and_single_threaded():
        scorer = ModelScorer(result, catalogue, study, folds)
        best, choice = scorer.score_best(
            models, recipe_plan(result), plans, progress.part(0.02, 1), partial_scores
        )
    candidates = best.candidates
    baseline = candidates[0]
    if settings.compare:
        candidates.sort(key=lambda candidate: -candidate.mean("pr_auc"))
    balancing, normalising = judged_steps(result)
    return Evaluation(
        settings=settings,
        model=best.model,
        choice=choice,
        class_names=tuple(result.first.class_names[label] for label in study.classes),
        scored=study.scored,
        candidates=tuple(candidates),
        baseline=baseline,
        first_choice=first_choice(result.recipe, catalogue),
        balancing=balancing,
        normalising=normalising,
        skipped=skipped_titles,
        folds=folds,
        rows_per_month=rows_per_month(result.split),
        order_column=result.split.order.name if result.split.order else None,
        guards=guards,
        notes=(*study.notes, *folds.notes, *left_out, *best.notes),
    )


def require_scorable(result: Result) -> None:
    """Refuse if a step failed, a question is open, or scores would mean nothing."""
    result.require_complete()
    earlier = result.split.earlier_balancing
    if earlier is not None and earlier.is_synthetic is None:
        # Its synthetic rows are not marked. They have close relatives in every fold, so scores say nothing.
        raise Unsettled(replace(earlier.note, level="question"))
    require_settled(with_questions(result.reading_notes, BEFORE_BALANCING, result.recipe.allow))


def slow_methods(catalogue: Catalogue) -> list[StepEntry]:
    return [entry for entry in catalogue.entries.values() if entry.traits.is_slow]


def judged_steps(result: Result) -> tuple[tuple[Message, ...], tuple[Message, ...]]:
    """Return the titles of the steps that balance, and of those that normalise."""
    adapters = [outcome.step.adapter for outcome in result.outcomes if outcome.step]
    return (
        _distinct_titles(adapter.method for adapter in adapters if adapter.balances),
        _distinct_titles(adapter.method for adapter in adapters if adapter.normalises),
    )


def _distinct_titles(methods: Iterable[Method]) -> tuple[Message, ...]:
    return tuple(dict.fromkeys(Message(method.title) for method in methods))


def study_and_folds(
    result: Result, models: Sequence[ChosenModel], settings: EvaluationSettings, guards: Guards
) -> tuple[Study, Folds]:
    try:
        study = make_study(result, min(model.model.most_rows for model in models))
        folds = make_folds(result, study, settings.repeats)
    except Refusal:
        if cause := guards.numeric_target:
            flag = " ".join(remedy.flag for remedy in cause.remedies)
            raise Refusal.of(cause.kind, cause.message, flag=flag) from None
        raise
    if settings.goal and len(study.scored) > 1:
        raise Refusal.of(
            "threshold_needs_two_classes",
            "A threshold needs two classes, but the target has {count}. Merge them into two classes, or do "
            "not set a cost, a minimum recall or a share of rows to flag.",
            count=len(result.first.class_names),
        )
    return study, folds


def _leak_free_variants(
    result: Result, catalogue: Catalogue, settings: EvaluationSettings, guards: Guards, progress: Progress
) -> tuple[dict[str, RecipeSpec], list[Note]]:
    """Return the variants that add no leak to the recipe's own, and a warning for each of the others."""
    known = {name for warning in guards.warnings for name in warning.columns} | {result.recipe.group}
    kept = {}
    notes = []
    for title, variant in settings.variants.items():
        columns = rate_used_columns(_run_variant(result, catalogue, variant, progress), progress)
        if leaking := [column.name for column in columns if column.leaks and column.name not in known]:
            template = Message(
                "{title} is left out of the comparison because of possible data leakage: it uses "
                "{columns}, which {columns:predicts|predict} the target almost perfectly."
            )
            notes.append(Note.of("variant_leaks", template, "warning", columns=leaking, title=title))
        else:
            kept[title] = variant
    return kept, notes


def _run_variant(result: Result, catalogue: Catalogue, variant: RecipeSpec, progress: Progress) -> Result:
    """Run its steps on the training rows alone."""
    head = catalogue.head_of(variant.steps)
    rows = result.opened.real
    start = result.opened.with_only(rows.where(np.isin(rows.ids, result.first.real.ids)))
    outcomes = Runner(catalogue, budget=0).run(start, variant.steps, result.recipe.seed, progress)
    return replace(result, first=outcomes[head - 1].after if head else start, head=head, outcomes=outcomes)
