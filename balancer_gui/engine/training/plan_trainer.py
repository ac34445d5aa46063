"""Runs the steps of each way of training (a `Plan`) on one fold, trains the model, and predicts test rows."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...messages import Refusal
from ...numerics.arrays import MISSING_CODE, Floats, Ints
from ...numerics.progress import Progress
from ..plugins.catalogue import Catalogue
from ..recipes.spec import Step
from ..result import Result, require_settled
from ..runner import Runner
from ..stages.block import Block
from ..stages.stage import Stage
from .classifier import ChosenModel
from .plans import Plan
from .study import Study

_CACHE_BYTES = 2**27
"""This is for the steps and neighbours that plans have in common."""


@dataclass(frozen=True, eq=False)
class Predictions:
    """Holds what a model predicted for the test rows. A class is given by its position in the study."""

    ids: Ints
    truth: Ints
    probabilities: Floats
    predicted: Ints
    trained_on_sample: bool = False


class PlanTrainer:
    """Trains every plan on the rows of one fold at a time. Several threads can use it at once."""

    def __init__(
        self, result: Result, catalogue: Catalogue, model: ChosenModel, study: Study, plans: Sequence[Plan]
    ) -> None:
        self._result = result
        self._catalogue = catalogue
        self._model = model
        self._study = study
        self._plans = plans
        self._starts = [self._start(plan) for plan in plans]
        self._twins = [list(map(plan.trains_like, plans)).index(True) for plan in plans]
        """For each plan, this is the position of the first that trains as it does."""

    def run(self, trained_ids: Ints, tested_ids: Ints, progress: Progress) -> Iterator[Predictions | Refusal]:
        """Yield each plan's predictions in turn. Only an optional plan may have a Refusal in their place."""
        runner = Runner(self._catalogue, _CACHE_BYTES)
        splits: dict[Stage, Stage] = {}
        by_plan: list[Predictions | Refusal] = []
        for at, (plan, start, twin) in enumerate(zip(self._plans, self._starts, self._twins, strict=True)):
            part = progress.part(at / len(self._plans), (at + 1) / len(self._plans))
            try:
                if isinstance(start, Refusal):
                    raise _copy_of(start)
                stage, head = start
                if stage not in splits:
                    training = stage.with_only(_rows(stage, trained_ids))
                    splits[stage] = replace(training, test=_rows(stage, tested_ids))
                split = splits[stage]
                predictions = by_plan[twin] if twin < at else self._train(plan, split, head, runner, part)
                if isinstance(predictions, Refusal):
                    raise _copy_of(predictions)
                first = by_plan[0] if by_plan else predictions
                if isinstance(first, Predictions) and not np.array_equal(first.ids, predictions.ids):
                    raise Refusal.of(
                        "plans_not_comparable",
                        "Its steps remove different test rows, so the scores cannot be compared.",
                    )
                if plan.moves_threshold:
                    relative = predictions.probabilities / np.maximum(split.counts[self._study.classes], 1)
                    predictions = replace(predictions, predicted=relative.argmax(axis=1))
                by_plan.append(predictions)
            except Refusal as refusal:
                if not plan.optional:
                    raise
                by_plan.append(_copy_of(refusal))
            yield by_plan[-1]

    def _start(self, plan: Plan) -> tuple[Stage, int] | Refusal:
        """Return the stage that the plan goes on from, and how many of its steps made that stage."""
        result = self._result
        steps = plan.recipe.steps
        if steps[: result.head] == result.recipe.steps[: result.head]:
            return result.first, result.head
        head = self._catalogue.head_of(steps)
        outcomes = Runner(self._catalogue, budget=0).run(result.opened, steps[:head], result.recipe.seed)
        if error := next((outcome.error for outcome in outcomes if outcome.error), None):
            return Refusal.of("step_failed", error)
        stage = outcomes[-1].after if outcomes else result.opened
        rows = self._study.rows
        has_rows = stage.class_names == result.first.class_names and np.isin(rows.ids, stage.real.ids).all()
        if not has_rows or not np.array_equal(_rows(stage, rows.ids).labels, rows.labels):
            return Refusal.of(
                "plans_not_comparable",
                "Its first steps keep different rows or classes, so the scores cannot be compared.",
            )
        return replace(stage, classes_fixed=True, groups_of=result.split.groups_in_any_class), head

    def _train(self, plan: Plan, stage: Stage, head: int, runner: Runner, progress: Progress) -> Predictions:
        study = self._study
        seed = self._result.recipe.seed
        steps = [
            with_scaled_counts(step, self._catalogue, self._result.first, stage)
            for step in plan.recipe.steps[head:]
        ]
        # The 0/1 column of a rare label, say, is not made in the fold that tests that label's rows.
        outcomes = runner.run(stage, steps, seed, progress.part(0, 0.3), skip_absent=self._made_columns)
        require_settled(note for outcome in outcomes for note in outcome.notes)
        last = outcomes[-1].after if outcomes else stage
        if not last.number_names and not last.category_names:
            raise Refusal.of(
                "no_features",
                "The model has no features to learn from. Give at least one column the role of feature.",
            )
        if not study.can_score(last.test):
            raise Refusal.of(
                "too_few_test_classes",
                "After the steps, the rows to be scored have too few classes. Move the steps that remove "
                "rows to the top of the recipe.",
            )
        probabilities = self._model.probabilities(last, study, seed, plan.weighted, progress.part(0.3, 1))
        truth = np.searchsorted(study.classes, last.test.labels)
        is_sampled = int(last.counts.sum()) > study.most_trained
        return Predictions(last.test.ids, truth, probabilities, probabilities.argmax(axis=1), is_sampled)

    @cached_property
    def _made_columns(self) -> Collection[str]:
        """These are the columns that the steps made when they were fitted to all training rows."""
        later = self._result.outcomes[self._result.head :]
        return {name for outcome in later for name in outcome.after.columns} - set(self._result.first.columns)


def with_scaled_counts(step: Step, catalogue: Catalogue, whole: Stage, stage: Stage) -> Step:
    """Scale the step's row counts, which are meant for the training rows of `whole`, to those of `stage`."""
    if not step.enabled:
        return step
    options = dict(step.options)
    share = np.count_nonzero(stage.real.labels != MISSING_CODE) / max(whole.real_counts.sum(), 1)
    absent = {name for name, size in zip(stage.class_names, stage.counts, strict=True) if not size}
    for option in catalogue.entry_for(step).options:
        given = options.get(option.name)
        if option.type in ("amount", "sizes") and isinstance(given, dict):
            options[option.name] = {
                name: round(count * share) if isinstance(count, int) else count
                for name, count in given.items()
                if name not in absent
            }
        elif option.type == "sizes" and isinstance(given, int):
            options[option.name] = max(round(given * share), 1)
    return step.but(options=options)


def _copy_of(refusal: Refusal) -> Refusal:
    """Copy a refusal without its traceback, which would keep a fold's arrays in memory."""
    return Refusal.of(refusal.kind, refusal.message)


def _rows(stage: Stage, ids: Ints) -> Block:
    """Return the rows with these ids, which must all be training rows or all be test rows."""
    block = stage.test if len(stage.test) and ids[0] in stage.test.ids else stage.real
    return block if len(ids) == len(block) else block.take(np.searchsorted(block.ids, ids))
