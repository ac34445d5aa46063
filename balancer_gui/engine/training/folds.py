"""Splitting a study's rows into folds: at random and repeated, or forwards in time."""

from dataclasses import dataclass

import numpy as np

from ...messages import Note, Refusal
from ...numerics.arrays import NONE, Flags, Ints
from ..result import Result
from ..splitting.hold_out import equal_rows_together
from ..splitting.places import places_in_time, repeats_across, stratified_places
from ..splitting.split_rule import ROW_BY_ROW
from .study import Study

FOLDS = 5
_REPEATS, _REPEATED_UNDER = 5, 500
"""With few rare rows, one split into folds is much a matter of luck."""


@dataclass(frozen=True, eq=False)
class Fold:
    repeat: int
    trained: Flags
    tested: Flags
    """Over the study's rows."""


@dataclass(frozen=True, eq=False)
class Folds:
    each: tuple[Fold, ...]
    count: int
    """In one repeat."""
    repeats: int
    in_time: bool
    notes: tuple[Note, ...]

    @property
    def overlap(self) -> float:
        """A fold's test rows to its training rows, which says how much the folds have in common."""
        return 1 / (self.count - 1)


def folds_of(result: Result, study: Study, repeats: int | None = None) -> Folds:
    rule, rows = result.split, study.rows
    if rule.times is None:
        is_small = study.sizes[list(study.scored)].min() < _REPEATED_UNDER
        repeats, count = repeats or (_REPEATS if is_small else 1), min(FOLDS, int(np.sort(study.sizes)[-2]))
        drawn, numbers = _at_random(result, study, count, repeats)
    else:
        repeats, count = 1, FOLDS
        drawn, numbers = _in_time(result, study)
    usable = [f for f in drawn if len(np.intersect1d(rows.labels[f.trained], rows.labels[f.tested])) > 1]
    # A cut-off is learned on the other folds of the same repeat.
    usable = [fold for fold in usable if sum(other.repeat == fold.repeat for other in usable) > 1]
    if not usable and rule.times is not None:
        raise Refusal(
            f"Taken {rule.order_words}, too few stretches of time hold more than one class to make folds. "
            "If the table is sorted by class or has few dates, choose another column, or a random split."
        )
    if not usable:
        raise Refusal(
            "Too few groups hold the smaller classes to make folds. Choose another group column, or none.",
            flag=ROW_BY_ROW.flag,
        )
    notes = _notes(result, study, count, len(drawn) - len(usable))
    if rule.entered_twice is not None:
        notes.append(equal_rows_together())
    if not rule.is_guessed and (twice := repeats_across(rows, numbers, numbers != NONE)):
        notes.append(twice)
    return Folds(tuple(usable), count, repeats, rule.times is not None, tuple(notes))


def _at_random(result: Result, study: Study, count: int, repeats: int) -> tuple[list[Fold], Ints]:
    """Also gives each row's fold in the first repeat. -1 is never tested."""
    labels, groups = study.rows.labels, result.split.groups(study.rows)
    places = (stratified_places(labels, groups, result.recipe.seed, repeat) for repeat in range(repeats))
    can_split = np.bincount(labels)[labels] > 1
    drawn = [np.where(can_split, (one * count).astype(np.int8), NONE) for one in places]
    folds = [
        Fold(repeat, numbers != fold, numbers == fold)
        for repeat, numbers in enumerate(drawn)
        for fold in range(count)
    ]
    return folds, drawn[0]


def _in_time(result: Result, study: Study) -> tuple[list[Fold], Ints]:
    """The first stretch of time is only trained on."""
    assert result.split.times is not None
    times = result.split.times[study.rows.ids]
    places = places_in_time(times, result.split.groups(study.rows))
    numbers = np.where(times == NONE, NONE, np.nan_to_num(places * (FOLDS + 1)).astype(np.intp))
    folds = []
    for stretch in np.unique(numbers[numbers != NONE])[1:]:
        tested = numbers == stretch
        # An earlier group may go on into this stretch.
        folds.append(Fold(0, (numbers != NONE) & (numbers < stretch) & (times < times[tested].min()), tested))
    return folds, numbers


def _notes(result: Result, study: Study, count: int, unusable: int) -> list[Note]:
    rule, notes = result.split, []
    sizes = {
        result.first.class_names[label]: size for label, size in zip(study.classes, study.sizes, strict=True)
    }
    if count < FOLDS:
        template = "There are only {count} folds, since the smaller classes are so few."
        notes.append(Note.of("few_folds", template, count=count))
    if unusable:
        template = (
            "{count:# fold is|# folds are} left out, for having only one class to learn from or to test."
        )
        notes.append(Note.of("folds_left_out", template, "warning", count=unusable))
    if single := [name for name, size in sizes.items() if size == 1]:
        template = (
            "{classes:Class|Classes} {classes} {classes:has|have} one row: trained on, but never scored."
        )
        notes.append(Note.of("class_unscored", template, classes=single))
    if tiny := [name for name, size in sizes.items() if 1 < size < 2 * FOLDS]:
        template = (
            "{classes:Class|Classes} {classes} {classes:has|have} under {least} rows, "
            "so {classes:its|their} scores are largely "
            "chance. Only more such rows would give an answer to trust."
        )
        notes.append(Note.of("class_tiny", template, "warning", classes=tiny, least=2 * FOLDS))
    if rule.group:
        template = "Rows that share a {columns} stay in one fold."
        notes.append(Note.of("folds_grouped", template, columns=[rule.group.name]))
    if rule.order and rule.times is not None and (undated := (rule.times[study.rows.ids] == NONE).sum()):
        template = "The {count:# row|# rows} with no {columns} {count:takes|take} no part."
        notes.append(Note.of("undated_left_out", template, columns=[rule.order.name], count=undated))
    return notes
