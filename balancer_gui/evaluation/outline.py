"""Says what an evaluation will run, before it starts: the model, the methods and the rows."""

from dataclasses import dataclass

from ..engine.plugins.catalogue import Catalogue
from ..engine.result import Result
from ..engine.training.classifier import ChosenModel
from ..engine.training.folds import make_folds
from ..engine.training.plans import comparison_plans
from ..engine.training.study import make_study
from ..messages import Message
from .evaluate import EvaluationSettings, judged_steps, slow_methods


@dataclass(frozen=True)
class Outline:
    method_count: int
    """A comparison tries this many methods, besides no balancing."""
    comparison: Message
    evaluation: Message | None
    """This is None if the recipe has no step to judge."""


def outline_of(result: Result, catalogue: Catalogue, settings: EvaluationSettings) -> Outline:
    """Describe both an evaluation of the recipe and a comparison. This splits the rows, so it can be slow."""
    model = ChosenModel.of(catalogue, settings.model, settings.model_options)
    scoring = _scoring(result, model, settings)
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
        model=model.entry.title,
    )
    steps = (*balancing, *normalising)
    evaluation = Message(
        "Balancer will train {model!l} with {steps}, without {steps:that step|those steps}, and with class "
        "weights.",
        model=model.entry.title,
        steps=steps,
    )
    return Outline(
        count, Message.join([comparison, scoring]), Message.join([evaluation, scoring]) if steps else None
    )


def _scoring(result: Result, model: ChosenModel, settings: EvaluationSettings) -> Message:
    study = make_study(result, model.model.most_rows)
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
