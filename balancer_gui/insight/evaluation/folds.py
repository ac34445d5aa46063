"""Splitting the real training rows into folds, and running a recipe inside one."""

from dataclasses import dataclass, replace

import numpy as np

from ...api.errors import Refusal
from ...api.notes import Note
from ...engine.plugins.catalogue import Catalogue
from ...engine.recipes.spec import RecipeSpec, Step
from ...engine.result import Result, require_settled
from ...engine.runner import Runner
from ...engine.stages.block import Block
from ...engine.stages.hold_out import repeats_across, stratified_places
from ...engine.stages.stage import Stage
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
    notes: tuple[Note, ...]
    head: int
    """How many of a recipe's steps have run already."""
    made_columns: frozenset[str]
    """Those that the other steps made when they were fitted to all training rows."""

    @property
    def caution(self) -> str:
        """A sentence to add to a verdict, or nothing."""
        note = repeats_across(self.rows, self.numbers, self.numbers != NONE)
        return f" {note.text}" if note else ""

    def stage(self, fold: int) -> Stage:
        inside = self.numbers == fold
        return replace(self.first.with_only(self.rows.where(~inside)), test=self.rows.where(inside))

    def run(self, stage: Stage, recipe: RecipeSpec, runner: Runner, progress: Progress) -> Stage:
        """A count of rows is meant for the whole table, so a fold gets its share of it."""
        share = len(stage.real) / self.first.real_counts.sum()
        steps = [_scaled(step, share, runner.catalogue) for step in recipe.steps[self.head :]]
        # A flag for a rare label, say, is not made in the fold that tests that label's rows.
        outcomes = runner.run(stage, steps, recipe.seed, progress, skip_absent=self.made_columns)
        require_settled(note for outcome in outcomes for note in outcome.notes)
        last = outcomes[-1].after if outcomes else stage
        if not last.number_names and not last.category_names:
            raise Refusal(
                "There is no feature for a model to learn from. Make at least one column a feature."
            )
        if np.count_nonzero(last.test.class_counts(len(last.class_names))) < 2:
            raise Refusal(
                "The steps leave a fold with too few classes to score. "
                "Move the steps that remove rows to the top."
            )
        return last


def folds_of(result: Result, most_rows: int) -> Folds:
    """Held-out rows take no part, so they stay fit for one final test."""
    first, group, notes = result.first, result.group, []
    sizes, names = first.real_counts, first.class_names
    if np.count_nonzero(sizes > 1) < 2:
        raise Refusal(
            "Evaluating needs a target with two classes of at least 2 rows each. Choose such a target."
        )
    rows, classes = first.real.where(first.real.labels != NONE), np.flatnonzero(sizes > 1)
    places, _ = stratified_places(rows, group, result.recipe.seed)
    smallest = int(classes[sizes[classes] == sizes[classes].min()][-1])
    two = len(classes) == 2
    share = max(most_rows / len(rows), two * _ENOUGH_OF_THE_SMALLER / sizes[smallest])
    if share < 1:
        kept = places < share
        template = "The models use a sample of {count} of the {total} rows, in the same proportions."
        notes.append(Note.of("rows_sampled", template, count=int(kept.sum()), total=len(rows)))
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
        template = "There are only {count} folds, since the smaller classes are so few."
        notes.append(Note.of("few_folds", template, count=len(usable)))
    if single := [names[j] for j in np.flatnonzero(sizes == 1)]:
        template = "Class {classes} has one row, so it is trained on but never scored."
        notes.append(Note.of("class_unscored", template, classes=single))
    if tiny := [names[j] for j in classes if sizes[j] < 2 * _FOLDS]:
        template = "Class {classes} has under {least} rows, so its scores are largely chance."
        notes.append(Note.of("class_tiny", template, classes=tiny, least=2 * _FOLDS))
    if group:
        notes.append(
            Note.of("folds_grouped", "Rows that share a {columns} stay in one fold.", columns=[group.name])
        )
    scored = (smallest,) if two else tuple(classes.tolist())
    made = {name for one in result.outcomes[result.head :] for name in one.after.columns} - set(first.columns)
    return Folds(first, rows, numbers, tuple(usable), scored, tuple(notes), result.head, frozenset(made))


def _scaled(step: Step, share: float, catalogue: Catalogue) -> Step:
    if not step.enabled:
        return step
    options = dict(step.options)
    for option in catalogue.entry(step.method).options:
        if option.type == "amount" and isinstance(counts := options.get(option.name), dict):
            options[option.name] = {
                c: round(n * share) if isinstance(n, int) else n for c, n in counts.items()
            }
    return step.but(options=options)
