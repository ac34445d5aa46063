"""This recipe against its cheaper rivals, or all installed resamplers against each other."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..diagnostics.guards import Guards, guards_of
from ..diagnostics.leaks import surviving_columns
from ..engine.plugins.catalogue import Catalogue
from ..engine.questions import BEFORE_BALANCING, with_questions
from ..engine.recipes.spec import RecipeSpec
from ..engine.result import Result, Unsettled, require_settled
from ..engine.runner import Runner
from ..engine.training.classifier import ChosenModel, quiet_and_single_threaded
from ..engine.training.folds import Folds, folds_of
from ..engine.training.plans import Plan, contenders, first_choice, rivals
from ..engine.training.study import study_of
from ..engine.training.thresholds import CutOff, Goal
from ..engine.training.trial import Trials
from ..messages import Note, Refusal
from ..numerics.progress import SILENT, Progress
from .candidates import Candidate, cross_validated
from .scores import Difference


@dataclass(frozen=True, kw_only=True)
class EvaluationSettings:
    model: str = "linear"
    model_options: Mapping[str, Any] = field(default_factory=dict)
    compare: bool = False
    skip_slow: bool = False
    """A comparison leaves out the resamplers that say they are slow, unless a recipe has them."""
    variants: Mapping[str, RecipeSpec] = field(default_factory=dict)
    """More recipes for a comparison, by title."""
    goal: Goal = field(default_factory=Goal)
    repeats: int | None = None
    """None goes by the size of the smallest class."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation:
    """Its goal can be changed without training again."""

    settings: EvaluationSettings
    model: ChosenModel
    class_names: tuple[str, ...]
    """Of the classes that took part."""
    scored: tuple[int, ...]
    """Positions in those: the smaller of two, or else all that can be split."""
    candidates: tuple[Candidate, ...]
    """A comparison's are ranked by PR-AUC."""
    baseline: Candidate
    """No balancing."""
    first_choice: Plan
    balancing: tuple[str, ...]
    """The titles of the recipe's steps that balance."""
    normalising: tuple[str, ...]
    skipped: tuple[str, ...]
    """The titles of the slow methods that were not tried."""
    folds: Folds
    order_words: str
    guards: Guards
    notes: tuple[Note, ...]

    @property
    def rare_name(self) -> str | None:
        """The smaller of two classes."""
        return self.class_names[self.scored[0]] if len(self.scored) == 1 else None

    @property
    def tried(self) -> int:
        """The best of many is partly luck, so a comparison's intervals allow for their number."""
        return max(len(self.candidates) - 1, 1) if self.settings.compare else 1

    @property
    def normalising_difference(self) -> Difference | None:
        """What the normalisers do on their own."""
        untouched = None if self.settings.compare else self.named("untouched")
        return self.difference(self.baseline, untouched) if untouched else None

    def named(self, name: str) -> Candidate | None:
        return next((candidate for candidate in self.candidates if candidate.name == name), None)

    def difference(
        self, one: Candidate, other: Candidate | None = None, measure: str = "pr_auc"
    ) -> Difference:
        """From no balancing, unless another is given."""
        steps = one.by_fold[measure] - (other or self.baseline).by_fold[measure]
        return Difference.over_folds(steps, self.folds.overlap, self._share_of_risk(one))

    def _share_of_risk(self, candidate: Candidate) -> float:
        """Of a false gain. The first choice was not picked from among many, so it gets half."""
        if self.tried == 1:
            return 1
        return 1 / 2 if candidate.plan.trains_like(self.first_choice) else 1 / 2 / (self.tried - 1)

    def with_goal(self, goal: Goal) -> "Evaluation":
        return replace(self, settings=replace(self.settings, goal=goal))

    def at_its_cut_off(self) -> "Evaluation":
        """With the cost that is otherwise assumed as a chosen one."""
        cut_off = self.cut_off(self.baseline)
        return self if self.settings.goal or cut_off is None else self.with_goal(Goal(cut_off.miss_cost))

    def cut_off(self, candidate: Candidate) -> CutOff | None:
        return candidate.risks.cut_off(self.settings.goal) if candidate.risks else None


def evaluate(
    result: Result,
    catalogue: Catalogue,
    settings: EvaluationSettings | None = None,
    progress: Progress = SILENT,
) -> Evaluation:
    result.require_complete()
    _require_real_rows(result)
    require_settled(with_questions(result.reading_notes, BEFORE_BALANCING, result.recipe.allow))
    settings = settings or EvaluationSettings()
    model = ChosenModel.of(catalogue, settings.model, settings.model_options)
    guards = guards_of(result, catalogue, progress.part(0, 0.02))
    try:
        study = study_of(result, model.model.most_rows)
        folds = folds_of(result, study, settings.repeats)
    except Refusal:
        if measured := guards.measurement:
            raise Refusal(measured.text, flag=" ".join(one.flag for one in measured.remedies)) from None
        raise
    if settings.goal and len(study.scored) > 1:
        raise Refusal(
            f"A cut-off needs two classes, and the target has {len(result.first.class_names):,}. "
            "Merge them into two, or give no cost or recall."
        )
    variants, left_out = screened(result, catalogue, settings.variants, guards, progress.part(0.02, 0.02))
    slow = [entry for entry in catalogue.entries.values() if entry.traits.is_slow]
    skipped = slow if settings.compare and settings.skip_slow else []
    if skipped:
        template = "{titles} {titles:is|are} slow, and {titles:was|were} not compared."
        left_out.append(Note.of("slow_skipped", template, titles=[entry.title for entry in skipped]))
    plans = (
        contenders(result, catalogue, variants, skipped) if settings.compare else rivals(result, catalogue)
    )
    with quiet_and_single_threaded():
        trials = Trials(result, catalogue, model, study, plans)
        candidates, notes = cross_validated(plans, trials, study, folds, progress.part(0.02, 1))
    ranked = sorted(candidates, key=lambda one: -one.mean("pr_auc")) if settings.compare else candidates
    ran = [outcome.step.adapter for outcome in result.outcomes if outcome.step]
    return Evaluation(
        settings=settings,
        model=model,
        class_names=tuple(result.first.class_names[label] for label in study.classes),
        scored=study.scored,
        candidates=tuple(ranked),
        baseline=candidates[0],
        first_choice=first_choice(result.recipe, catalogue),
        balancing=tuple(dict.fromkeys(one.method.title for one in ran if one.balances)),
        normalising=tuple(dict.fromkeys(one.method.title for one in ran if one.normalises)),
        skipped=tuple(str(entry.title) for entry in skipped),
        folds=folds,
        order_words=result.split.order_words,
        guards=guards,
        notes=(*study.notes, *folds.notes, *left_out, *notes),
    )


def _require_real_rows(result: Result) -> None:
    """Synthetic rows have close relatives in every fold, so scores on them say nothing."""
    earlier = result.split.earlier_balancing
    if earlier is not None and earlier.made is None:
        raise Unsettled(replace(earlier.note, level="question"))


def screened(
    result: Result,
    catalogue: Catalogue,
    variants: Mapping[str, RecipeSpec],
    guards: Guards,
    progress: Progress,
) -> tuple[dict[str, RecipeSpec], list[Note]]:
    """Those with no leak that the recipe lacks, and a warning for each of the others."""
    known = {name for warning in guards.warnings for name in warning.columns} | {result.recipe.group}
    kept, notes = {}, []
    for title, variant in variants.items():
        columns = surviving_columns(_on_training_rows(result, catalogue, variant, progress), progress)
        if leaking := [one.name for one in columns if one.leaks and one.name not in known]:
            template = "{title} is left out: it uses {columns}, which {columns:gives|give} the class away."
            notes.append(Note.of("variant_leaks", template, "warning", columns=leaking, title=title))
        else:
            kept[title] = variant
    return kept, notes


def _on_training_rows(
    result: Result, catalogue: Catalogue, variant: RecipeSpec, progress: Progress
) -> Result:
    opened, head = result.opened, catalogue.head_of(variant.steps)
    start = opened.with_only(opened.real.where(np.isin(opened.real.ids, result.first.real.ids)))
    outcomes = Runner(catalogue, budget=0).run(start, variant.steps, result.recipe.seed, progress)
    return replace(result, first=outcomes[head - 1].after if head else start, head=head, outcomes=outcomes)
