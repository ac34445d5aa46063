"""Splitting the real training rows into folds, and running a recipe inside one."""

from dataclasses import dataclass, replace

import numpy as np

from ...api.errors import Refusal
from ...api.phrases import counted, quoted
from ...engine.recipes.spec import RecipeSpec, Step
from ...engine.result import Result
from ...engine.runner import Runner
from ...engine.stages.hold_out import repeats_across, stratified_places
from ...engine.stages.stage import Block, Stage
from ...numerics.arrays import NONE, Ints
from ...numerics.progress import Progress

_FOLDS = 5
_ENOUGH_OF_THE_SMALLER = 200


@dataclass(frozen=True, eq=False)
class Folds:
    first: Stage
    rows: Block
    numbers: Ints
    """Each row's fold. -1 is always trained on."""
    usable: tuple[int, ...]
    scored: tuple[int, ...]
    """The classes that the scores are for: the smaller of two, or else all."""
    notes: tuple[str, ...]

    @property
    def caution(self) -> str:
        """A sentence to add to a verdict, or nothing."""
        told = repeats_across(self.rows, self.numbers, self.numbers != NONE, "scored")
        return f" {told}" if told else ""

    def stage(self, fold: int) -> Stage:
        inside = self.numbers == fold
        return replace(self.first, real=self.rows.where(~inside), test=self.rows.where(inside))

    def run(self, stage: Stage, recipe: RecipeSpec, runner: Runner, progress: Progress) -> Stage:
        """A count of rows is meant for the whole table, so a fold gets its share of it."""
        share = len(stage.real) / self.first.real_counts.sum()
        result = runner.run(
            stage, recipe.but(steps=[_scaled(step, share) for step in recipe.steps]), progress
        )
        result.require_complete()
        return result.last


def folds_of(result: Result, most_rows: int) -> Folds:
    """Held-out rows take no part, so they stay fit for one final test."""
    first, hold_out, notes = result.first, result.recipe.hold_out, []
    sizes, names = first.real_counts, first.class_names
    if not first.number_names and not first.category_names:
        raise Refusal("There is no feature for a model to learn from. Make at least one column a feature.")
    if np.count_nonzero(sizes > 1) < 2:
        raise Refusal(
            "Evaluating needs a target with two classes of at least 2 rows each. Choose such a target."
        )
    rows, classes = first.real.where(first.real.labels != NONE), np.flatnonzero(sizes > 1)
    group = hold_out.group if hold_out else None
    places, _ = stratified_places(rows, first.table, group, result.recipe.seed)
    smallest = int(classes[sizes[classes] == sizes[classes].min()][-1])
    two = len(classes) == 2
    share = max(most_rows / len(rows), two * _ENOUGH_OF_THE_SMALLER / sizes[smallest])
    if share < 1:
        kept = places < share
        notes.append(
            f"The models use a sample of {kept.sum():,} of the {len(rows):,} rows, in the same proportions."
        )
        rows, places = rows.where(kept), places[kept] / share
    count = min(_FOLDS, int(np.sort(sizes)[-2]))
    numbers = np.where(sizes[rows.labels] > 1, (places * count).astype(np.intp), NONE)
    usable = [
        fold
        for fold in range(count)
        if len(np.intersect1d(rows.labels[numbers == fold], rows.labels[numbers != fold])) > 1
    ]
    if len(usable) < 2:
        raise Refusal(
            "Too few groups hold the smaller classes to make folds. Choose another group column, or none."
        )
    if len(usable) < _FOLDS:
        notes.append(f"There are only {counted(len(usable), 'fold')}, since the smaller classes are so few.")
    if single := [names[j] for j in np.flatnonzero(sizes == 1)]:
        notes.append(f"Class {quoted(single)} has one row, so it is trained on but never scored.")
    if tiny := [names[j] for j in classes if sizes[j] < 2 * _FOLDS]:
        notes.append(f"Class {quoted(tiny)} has under {2 * _FOLDS} rows, so its scores are largely chance.")
    if group:
        notes.append(f"Rows that share a '{group}' stay in one fold.")
    return Folds(
        first, rows, numbers, tuple(usable), (smallest,) if two else tuple(classes.tolist()), tuple(notes)
    )


def _scaled(step: Step, share: float) -> Step:
    """Only an amount can be a mapping."""
    options = dict(step.options)
    for name, value in step.options.items():
        if isinstance(value, dict):
            options[name] = {
                label: round(n * share) if isinstance(n, int) else n for label, n in value.items()
            }
    return step.but(options=options)
