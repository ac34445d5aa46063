"""Cross-validates only the recipe itself, for a model that is then trained on all rows and kept."""

from dataclasses import dataclass, replace

from ..diagnostics.guards import Guards, guards_of
from ..engine.plugins.catalogue import Catalogue
from ..engine.result import Result
from ..engine.training.classifier import ChosenModel, quiet_and_single_threaded
from ..engine.training.folds import Folds
from ..engine.training.plans import recipe_plan
from ..engine.training.study import Study
from ..messages import Note
from ..numerics.progress import SILENT, Progress
from .candidates import Candidate
from .evaluate import EvaluationSettings, require_scorable, study_and_folds
from .model_choice import ModelChoice, ModelScorer, models_for


@dataclass(frozen=True, eq=False, kw_only=True)
class Assessment:
    model: ChosenModel
    """This is the one to train on all rows."""
    choice: ModelChoice | None
    """This is None unless the model was chosen from several."""
    candidate: Candidate
    """Choosing does not inflate its scores. Its `risks.calibration` is that of `model` alone."""
    study: Study
    folds: Folds
    class_names: tuple[str, ...]
    scored: tuple[int, ...]
    guards: Guards
    notes: tuple[Note, ...]


def assess(
    result: Result,
    catalogue: Catalogue,
    settings: EvaluationSettings,
    progress: Progress = SILENT,
    *,
    weighted: bool = False,
) -> Assessment:
    """Make the checks of an evaluation, and cross-validate the recipe, with class weights if `weighted`."""
    require_scorable(result)
    models = models_for(catalogue, settings.model, settings.model_options)
    guards = guards_of(result, catalogue, progress.part(0, 0.02))
    study, folds = study_and_folds(result, models, settings, guards)
    plan = replace(recipe_plan(result), weighted=weighted)
    with quiet_and_single_threaded():
        scorer = ModelScorer(result, catalogue, study, folds)
        best, choice = scorer.score_best(models, plan, [plan], progress.part(0.02, 1))
    return Assessment(
        model=best.model,
        choice=choice,
        candidate=best.candidates[0],
        study=study,
        folds=folds,
        class_names=tuple(result.first.class_names[label] for label in study.classes),
        scored=study.scored,
        guards=guards,
        notes=(*study.notes, *folds.notes, *best.notes),
    )
