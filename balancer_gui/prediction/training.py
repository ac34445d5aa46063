"""Trains a model to keep: it cross-validates and calibrates it, and then fits it on all rows with a class."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from ..api.stored_model import StoredModel
from ..diagnostics.guards import guards_of
from ..edits.placement import stage_at
from ..engine.output.save_recipe import fitted_recipe
from ..engine.plugins.catalogue import Catalogue
from ..engine.questions import BEFORE_TRAINING, with_questions
from ..engine.result import Result, require_settled
from ..engine.runner import Runner
from ..engine.stages.block import Block, sample
from ..engine.stages.stage import Stage
from ..engine.training.classifier import ChosenModel, quiet_and_single_threaded
from ..engine.training.features import FeatureEncoder, label_texts
from ..engine.training.plan_trainer import with_scaled_counts
from ..engine.training.study import Study, make_study
from ..evaluation.assessment import Assessment, assess
from ..evaluation.evaluate import EvaluationSettings
from ..messages import Message, Note, Refusal
from ..numerics import arrow
from ..numerics.arrays import MISSING_CODE, Ints
from ..numerics.progress import SILENT, Progress
from .importance import permutation_importance
from .input_columns import describe_inputs, origins_of
from .model_file import CrossValidation, Decision, ModelFacts, SavedModel
from .tree_lines import tree_lines

_TIMES_A_FOLDS_ROWS = 10
"""The kept model is fitted once, so it can afford this many times the rows that an evaluation allows."""
_MOST_SHUFFLED_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Trained:
    saved: SavedModel
    notes: tuple[Note, ...]
    unlabelled_count: int
    """So many of the table's rows have no class, and could be scored."""


@dataclass(frozen=True, eq=False)
class _Fit:
    result: Result
    encoder: FeatureEncoder
    model: StoredModel


def train(
    result: Result,
    catalogue: Catalogue,
    settings: EvaluationSettings,
    progress: Progress = SILENT,
    *,
    weighted: bool = False,
) -> Trained:
    """Train on the result's training rows and test rows alike. A leak is a question, and stops it."""
    result.require_complete()
    require_storable(catalogue, settings.model)
    warnings = guards_of(result, catalogue, progress.part(0, 0.02)).warnings
    require_settled(with_questions(warnings, BEFORE_TRAINING, result.recipe.allow))
    whole = _without_test_set(result, catalogue, progress.part(0.02, 0.05))
    assessment = assess(whole, catalogue, settings, progress.part(0.05, 0.7), weighted=weighted)
    study = make_study(whole, _TIMES_A_FOLDS_ROWS * assessment.model.model.most_rows)
    if any(note.kind == "classes_sampled" for note in study.notes):
        template = Message("A saved model can have at most {most} classes. Merge some classes.")
        raise Refusal.of("too_many_classes", template, most=len(study.classes))
    with quiet_and_single_threaded():
        start = whole.first.with_only(study.rows)
        fit = _fit(whole, start, catalogue, assessment.model, study, weighted, progress.part(0.7, 0.85))
        importances = _importances(whole, catalogue, assessment, weighted, progress.part(0.85, 1))
    inputs = describe_inputs(fit.result, fit.encoder)
    first_target = whole.first.target
    last_target = fit.result.last.target
    assert first_target is not None
    assert last_target is not None
    decision, scores = _decision_and_scores(assessment, settings)
    facts = ModelFacts(
        model=assessment.model.entry.id,
        title=assessment.model.entry.title.english,
        options=assessment.model.model.model_dump(mode="json"),
        weighted=weighted,
        trained_on=result.source.name,
        trained_rows=len(study.rows),
        target=last_target.name,
        classes=_plain_values(first_target.levels.values.take(study.classes)),
        class_texts=label_texts(last_target.levels.values.take(study.classes)).fill_null("").to_pylist(),
        encoder=fit.encoder,
        inputs=tuple(column.but(importance=importances.get(column.name)) for column in inputs),
        decision=decision,
        scores=scores,
        tree=tree_lines(fit.model, fit.encoder, fit.result, study.classes),
    )
    notes = [*assessment.guards.warnings, *assessment.notes]
    if len(study.rows) < whole.first.real_counts.sum() and any(
        note.kind == "rows_sampled" for note in study.notes
    ):
        template = Message("The saved model is fitted on a stratified sample of {count} rows.")
        notes.append(Note.of("final_fit_sampled", template, count=len(study.rows)))
    saved = SavedModel(facts, fitted_recipe(fit.result, catalogue), fit.model)
    return Trained(saved, tuple(notes), int(np.count_nonzero(whole.first.real.labels == MISSING_CODE)))


def require_storable(catalogue: Catalogue, model: str) -> None:
    if model in catalogue.models and not (entry := catalogue.models[model]).method.can_be_stored():
        template = Message("{title} can be evaluated, but it cannot be saved. Choose another model.")
        raise Refusal.of("model_not_storable", template, title=entry.title)


def _without_test_set(result: Result, catalogue: Catalogue, progress: Progress) -> Result:
    if result.recipe.hold_out is None:
        return result
    whole = replace(
        stage_at(result, result.head), classes_fixed=True, groups_of=result.split.groups_in_any_class
    )
    unsplit = replace(
        result, recipe=result.recipe.with_hold_out(None), hold_out_notes=tuple(result.split.notes)
    )
    return _run_from(unsplit, whole, catalogue, progress)


def _run_from(result: Result, first: Stage, catalogue: Catalogue, progress: Progress) -> Result:
    """Run the steps that learn on other rows. Row counts in their options grow or shrink with the rows."""
    recipe = result.recipe
    steps = [with_scaled_counts(step, catalogue, result.first, first) for step in recipe.steps[result.head :]]
    outcomes = Runner(catalogue, budget=0).run(first, steps, recipe.seed, progress)
    require_settled(note for outcome in outcomes for note in outcome.notes)
    recipe = recipe.but(steps=(*recipe.steps[: result.head], *steps))
    return replace(result, recipe=recipe, first=first, outcomes=(*result.outcomes[: result.head], *outcomes))


def _fit(
    result: Result,
    first: Stage,
    catalogue: Catalogue,
    model: ChosenModel,
    study: Study,
    weighted: bool,
    progress: Progress,
) -> _Fit:
    ran = _run_from(result, first, catalogue, progress.part(0, 0.3))
    encoder, stored = model.stored(ran.last, study, result.recipe.seed, weighted, progress.part(0.3, 1))
    return _Fit(ran, encoder, stored)


def _importances(
    result: Result, catalogue: Catalogue, assessment: Assessment, weighted: bool, progress: Progress
) -> dict[str, float]:
    """Train on the last fold's training rows, and shuffle each column among that fold's other rows."""
    study = assessment.study
    fold = assessment.folds.usable[-1]
    tested = _with_every_class(study.rows.where(fold.tested), _MOST_SHUFFLED_ROWS)
    first = replace(result.first.with_only(study.rows.where(fold.trained)), test=tested)
    with suppress(Refusal):  # A step may name a column that these rows do not give. There is then no chart.
        fit = _fit(result, first, catalogue, assessment.model, study, weighted, progress.part(0, 0.7))
        last = fit.result.last
        groups = {column.name: features for column, features in origins_of(fit.result, fit.encoder).items()}
        truth = np.searchsorted(study.classes, last.test.labels)
        inputs = fit.encoder.inputs_of(last, last.test)
        return permutation_importance(
            fit.model, fit.encoder, inputs, truth, study.scored, groups, progress.part(0.7, 1)
        )
    return {}


def _with_every_class(rows: Block, most: int) -> Block:
    """Sample the rows, but keep enough of a very rare class to score it."""
    return (
        rows
        if np.bincount(rows.labels)[np.unique(rows.labels)].min() * most < 50 * len(rows)
        else sample(rows, most)
    )


def _decision_and_scores(
    assessment: Assessment, settings: EvaluationSettings
) -> tuple[Decision | None, CrossValidation]:
    candidate = assessment.candidate
    means = {measure: candidate.mean(measure) for measure in ("pr_auc", "roc_auc", "recall", "precision")}
    scores = CrossValidation(rows=len(assessment.study.rows), folds=assessment.folds.per_repeat, **means)
    if candidate.risks is None:
        return None, scores
    (rare,) = assessment.scored
    sizes: Ints = assessment.study.sizes.copy()
    sizes[rare] = -1
    threshold = candidate.risks.threshold(settings.goal)
    calibration = candidate.risks.calibration
    decision = Decision(
        rare=rare,
        common=int(sizes.argmax()),
        slope=calibration.slope,
        intercept=calibration.intercept,
        floor=calibration.floor,
        threshold=threshold.value,
    )
    return decision, scores.but(
        recall=threshold.recall, precision=threshold.precision, flagged_share=threshold.flagged_share
    )


def _plain_values(cells: pa.Array) -> Any:
    """Return numbers and truth values as they are, and anything else as text."""
    is_plain = pa.types.is_boolean(cells.type) or pa.types.is_integer(cells.type)
    if pa.types.is_floating(cells.type):
        is_plain = bool(np.isfinite(arrow.floats(cells)).all())
    return tuple((cells if is_plain else label_texts(cells)).to_pylist())
