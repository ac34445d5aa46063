"""Running plans on one set of training rows, and getting their answers for one set of test rows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...messages import Refusal
from ...numerics.arrays import NONE, Floats, Ints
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

_SHARED_BYTES = 2**26
"""For the steps and neighbours that plans have in common."""


@dataclass(frozen=True, eq=False)
class Answers:
    """What a model said of the test rows. Classes go by their position in the study."""

    ids: Ints
    truth: Ints
    probabilities: Floats
    predicted: Ints
    sampled: bool = False
    """The model saw only a sample of what the steps made."""


class Trials:
    """It can be used from several threads at once."""

    def __init__(
        self, result: Result, catalogue: Catalogue, model: ChosenModel, study: Study, plans: Sequence[Plan]
    ) -> None:
        self._result, self._catalogue, self._model, self._study = result, catalogue, model, study
        self._plans = plans
        self._starts = [self._start(plan) for plan in plans]
        self._twins = [next(at for at, one in enumerate(plans) if plan.trains_like(one)) for plan in plans]
        """For each plan, the first that trains as it does."""

    def run(self, trained: Ints, tested: Ints, progress: Progress) -> list[Answers | Refusal]:
        """For each plan, given row ids. Only an optional plan gives a Refusal in place of answers."""
        runner, found = Runner(self._catalogue, _SHARED_BYTES), list[Answers | Refusal]()
        splits: dict[Stage, Stage] = {}
        for at, (plan, start, twin) in enumerate(zip(self._plans, self._starts, self._twins, strict=True)):
            part = progress.part(at / len(self._plans), (at + 1) / len(self._plans))
            try:
                if isinstance(start, Refusal):
                    raise Refusal(str(start))
                stage, head = start
                if stage not in splits:
                    splits[stage] = replace(stage.with_only(_rows(stage, trained)), test=_rows(stage, tested))
                answers = found[twin] if twin < at else self._answers(plan, splits[stage], head, runner, part)
                if isinstance(answers, Refusal):
                    raise Refusal(str(answers))
                if isinstance(first := (*found, answers)[0], Answers) and not np.array_equal(
                    first.ids, answers.ids
                ):
                    raise Refusal("Its steps remove other test rows, so the scores cannot be compared.")
                found.append(self._moved(answers, splits[stage]) if plan.moves_threshold else answers)
            except Refusal as refusal:
                if not plan.optional:
                    raise
                found.append(Refusal(str(refusal)))  # Without its traceback, which holds the fold's arrays.
        return found

    def _start(self, plan: Plan) -> tuple[Stage, int] | Refusal:
        """The stage that it goes on from, and how many of its steps made that."""
        result, steps = self._result, plan.recipe.steps
        if steps[: result.head] == result.recipe.steps[: result.head]:
            return result.first, result.head
        head = self._catalogue.head_of(steps)
        outcomes = Runner(self._catalogue, budget=0).run(result.opened, steps[:head], result.recipe.seed)
        stage, rows = outcomes[-1].after if outcomes else result.opened, self._study.rows
        if failed := next((outcome.error for outcome in outcomes if outcome.error), None):
            return Refusal(failed)
        has_rows = stage.class_names == result.first.class_names and np.isin(rows.ids, stage.real.ids).all()
        if not has_rows or not np.array_equal(_rows(stage, rows.ids).labels, rows.labels):
            return Refusal("Its first steps leave other rows or classes, so the scores cannot be compared.")
        return replace(stage, classes_fixed=True), head

    def _answers(self, plan: Plan, stage: Stage, head: int, runner: Runner, progress: Progress) -> Answers:
        study, seed = self._study, self._result.recipe.seed
        steps = [self._scaled(step, stage) for step in plan.recipe.steps[head:]]
        # A flag for a rare label, say, is not made in the fold that tests that label's rows.
        outcomes = runner.run(stage, steps, seed, progress.part(0, 0.3), skip_absent=self._made_columns)
        require_settled(note for outcome in outcomes for note in outcome.notes)
        last = outcomes[-1].after if outcomes else stage
        if not last.number_names and not last.category_names:
            raise Refusal(
                "There is no feature for a model to learn from. Make at least one column a feature."
            )
        if not study.can_score(last.test):
            raise Refusal(
                "The steps leave test rows of too few classes to score. "
                "Move the steps that remove rows to the top."
            )
        found = self._model.probabilities(last, study, seed, plan.weighted, progress.part(0.3, 1))
        truth = np.searchsorted(study.classes, last.test.labels)
        return Answers(
            last.test.ids, truth, found, found.argmax(axis=1), int(last.counts.sum()) > study.most_trained
        )

    def _moved(self, answers: Answers, stage: Stage) -> Answers:
        sizes = np.maximum(stage.counts[self._study.classes], 1)
        return replace(answers, predicted=(answers.probabilities / sizes).argmax(axis=1))

    @cached_property
    def _made_columns(self) -> Collection[str]:
        """Those that the steps made when they were fitted to all training rows."""
        later = self._result.outcomes[self._result.head :]
        return {name for outcome in later for name in outcome.after.columns} - set(self._result.first.columns)

    def _scaled(self, step: Step, stage: Stage) -> Step:
        """A count of rows is meant for the whole table, so these rows get their share of it."""
        if not step.enabled:
            return step
        first, options = self._result.first, dict(step.options)
        share = np.count_nonzero(stage.real.labels != NONE) / first.real_counts.sum()
        absent = {name for name, size in zip(stage.class_names, stage.counts, strict=True) if not size}
        for option in self._catalogue.entry_for(step).options:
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


def _rows(stage: Stage, ids: Ints) -> Block:
    """These are all training rows, or all held out."""
    block = stage.test if len(stage.test) and ids[0] in stage.test.ids else stage.real
    return block if len(ids) == len(block) else block.take(np.searchsorted(block.ids, ids))
