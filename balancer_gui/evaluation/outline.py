"""Says what an evaluation will run, before it starts: the model, the methods and the rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..engine.plugins.catalogue import Catalogue
from ..engine.result import Result
from ..engine.training.classifier import ChosenModel
from ..engine.training.folds import make_folds
from ..engine.training.plans import comparison_plans
from ..engine.training.study import make_study
from ..messages import Message
from .evaluate import EvaluationSettings, judged_steps, slow_methods
from .model_choice import models_for
from .model_comparison import installed_models


@dataclass(frozen=True)
class Outline:
    method_count: int
    """A comparison tries this many methods, besides no balancing."""
    comparison: Message
    evaluation: Message | None
    """This is None if the recipe has no step to judge."""
    models: Message
    """This describes a comparison of models."""


def outline_of(result: Result, catalogue: Catalogue, settings: EvaluationSettings) -> Outline:
    """Describe both an evaluation of the recipe and a comparison. This splits the rows, so it can be slow."""
    models = models_for(catalogue, settings.model, settings.model_options)
    model = models[0].entry.title
    if len(models) > 1:
        model = Message("The best of {count} models", count=len(models))
    scoring = _scoring(result, models, settings)
    skipped = slow_methods(catalogue) if settings.skip_slow else []
    count = len(comparison_plans(result, catalogue, settings.variants, skipped)) - 1
    balancing, normalising = judged_steps(result)
    comparison = Message(
        "Balancer will compare {count:# balancing method|# balancing methods} with no balancing, using "
        "{model!l} as the model."
        if balancing
        else "The recipe has no balancing step, so Balancer will compare {count:# balancing method|"
        "# balancing methods} with no balancing, using {model!l} as the model.",
        count=count,
        model=model,
    )
    steps = (*balancing, *normalising)
    evaluation = Message(
        "Balancer will train {model!l} with {steps}, without {steps:that step|those steps}, and with class "
        "weights.",
        model=model,
        steps=steps,
    )
    installed, _ = installed_models(catalogue, settings)
    model_comparison = Message(
        "Balancer will train {count:# model|# models}, with and without {steps}."
        if balancing
        else "Balancer will train {count:# model|# models} on the same rows.",
        count=len(installed),
        steps=balancing,
    )
    is_same_study = _most_rows(installed) == _most_rows(models)
    return Outline(
        count,
        Message.join([comparison, scoring]),
        Message.join([evaluation, scoring]) if steps else None,
        Message.join([model_comparison, scoring if is_same_study else _scoring(result, installed, settings)]),
    )


def _most_rows(models: Sequence[ChosenModel]) -> int:
    return min(model.model.most_rows for model in models)


def _scoring(result: Result, models: Sequence[ChosenModel], settings: EvaluationSettings) -> Message:
    study = make_study(result, _most_rows(models))
    folds = make_folds(result, study, settings.repeats)
    total = len(result.first.real)
    rows = Message(
        "{count} of the {total} training rows" if len(study.rows) < total else "{count} training rows",
        count=len(study.rows),
        total=total,
    )
    return Message(
        "The scores come from {folds}-fold cross-validation on {rows}, repeated {repeats} times."
        if folds.repeats > 1
        else "The scores come from {folds}-fold cross-validation on {rows}.",
        folds=folds.per_repeat,
        rows=rows,
        repeats=folds.repeats,
    )
