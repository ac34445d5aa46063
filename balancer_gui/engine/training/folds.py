"""Splits the rows of an evaluation into cross-validation folds: stratified at random, or forwards in time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...messages import Note, Refusal, in_quotes
from ...numerics.arrays import MISSING_CODE, Flags, Ints
from ..result import Result
from ..splitting.hold_out import equal_rows_together
from ..splitting.places import places_in_time, repeats_across, stratified_places
from ..splitting.split_rule import ROW_BY_ROW, SplitRule
from .study import Study

_FOLDS = 5
_REPEATS = 5
_REPEATED_UNDER = 500
"""If a scored class has fewer rows, a single split is much a matter of luck, so it is repeated."""


@dataclass(frozen=True, eq=False)
class Fold:
    """`trained` and `tested` are masks over the study's rows."""

    repeat: int
    trained: Flags
    tested: Flags


@dataclass(frozen=True, eq=False)
class Folds:
    """`usable` has the folds of all repeats. `in_time` says that each trains only on earlier rows."""

    usable: tuple[Fold, ...]
    per_repeat: int
    repeats: int
    in_time: bool
    notes: tuple[Note, ...]

    def others(self, position: int) -> list[int]:
        """Return the folds that may decide anything for this one. Another repeat tests the same rows."""
        known = self.usable[:position] if self.in_time else self.usable
        repeat = self.usable[position].repeat
        return [at for at, other in enumerate(known) if other.repeat == repeat and at != position]


def make_folds(result: Result, study: Study, repeats: int | None = None) -> Folds:
    rule = result.split
    if rule.times is None:
        repeats = repeats or (_REPEATS if study.sizes[list(study.scored)].min() < _REPEATED_UNDER else 1)
        count = min(_FOLDS, int(np.sort(study.sizes)[-2]))
        folds, fold_numbers = _random_folds(result, study, count, repeats)
    else:
        repeats = 1
        count = _FOLDS
        folds, fold_numbers = _folds_in_time(rule.times[study.rows.ids], rule.groups(study.rows))
    if not (usable := _usable_folds(folds, study.rows.labels)):
        raise _too_few_folds(rule)
    notes = list(_notes(result, study, count, len(folds) - len(usable)))
    if not rule.is_guessed and (
        repeated := repeats_across(study.rows, fold_numbers, fold_numbers != MISSING_CODE)
    ):
        notes.append(repeated)
    return Folds(tuple(usable), count, repeats, rule.times is not None, tuple(notes))


def _random_folds(result: Result, study: Study, count: int, repeats: int) -> tuple[list[Fold], Ints]:
    """Return the folds, and each row's fold in the first repeat, which is -1 if it is never tested."""
    labels = study.rows.labels
    groups = result.split.groups(study.rows)
    draws = (stratified_places(labels, groups, result.recipe.seed, repeat) for repeat in range(repeats))
    can_split = np.bincount(labels)[labels] > 1
    by_repeat = [np.where(can_split, (places * count).astype(np.int8), MISSING_CODE) for places in draws]
    folds = [
        Fold(repeat, numbers != fold, numbers == fold)
        for repeat, numbers in enumerate(by_repeat)
        for fold in range(count)
    ]
    return folds, by_repeat[0]


def _folds_in_time(times: Ints, groups: Ints) -> tuple[list[Fold], Ints]:
    """Return the folds, and each row's period. The first period is only trained on."""
    places = places_in_time(times, groups)
    periods = np.where(
        times == MISSING_CODE, MISSING_CODE, np.nan_to_num(places * (_FOLDS + 1)).astype(np.intp)
    )
    folds = []
    for period in np.unique(periods[periods != MISSING_CODE])[1:]:
        tested = periods == period
        # An earlier group may go on into this period.
        folds.append(
            Fold(0, (periods != MISSING_CODE) & (periods < period) & (times < times[tested].min()), tested)
        )
    return folds, periods


def _usable_folds(folds: list[Fold], labels: Ints) -> list[Fold]:
    mixed = [fold for fold in folds if len(np.intersect1d(labels[fold.trained], labels[fold.tested])) > 1]
    # A threshold is learned on the other folds of the same repeat, so there must be some.
    return [fold for fold in mixed if sum(other.repeat == fold.repeat for other in mixed) > 1]


def _too_few_folds(rule: SplitRule) -> Refusal:
    if rule.times is None:
        return Refusal.of(
            "too_few_groups",
            "Cross-validation is not possible, because too few groups contain the minority classes. Choose "
            "another group column, or split the rows without groups.",
            flag=ROW_BY_ROW.flag,
        )
    return Refusal.of(
        "too_few_periods",
        "Cross-validation in the order of {column} is not possible, because too few time periods contain "
        "more than one class. Choose another column, or split the rows at random."
        if rule.order
        else "Cross-validation in the order of the file is not possible, because too few parts of the file "
        "contain more than one class. Order the rows by a date column, or split them at random.",
        column=rule.order and in_quotes(rule.order.name),
    )


def _notes(result: Result, study: Study, count: int, unusable: int) -> Iterator[Note]:
    rule = result.split
    sizes = dict(zip((result.first.class_names[label] for label in study.classes), study.sizes, strict=True))
    if count < _FOLDS:
        yield Note.of(
            "few_folds",
            "Cross-validation uses only {n} folds, because the minority classes have very few rows.",
            n=count,
        )
    if unusable:
        yield Note.of(
            "folds_left_out",
            "{count:# fold is|# folds are} left out, because {count:its|their} rows have too few classes "
            "to train and score a model.",
            "warning",
            count=unusable,
        )
    if single := [name for name, size in sizes.items() if size == 1]:
        yield Note.of(
            "class_unscored",
            "{classes:Class {classes} has|Classes {classes} each have} only one row, so {classes:it "
            "is|they are} used for training but not scored.",
            classes=single,
        )
    if tiny := [name for name, size in sizes.items() if 1 < size < 2 * _FOLDS]:
        yield Note.of(
            "class_tiny",
            "{classes:Class {classes} has|Classes {classes} have} fewer than {least} rows, so "
            "{classes:its|their} scores are not reliable. Collect more rows of {classes:this class|these "
            "classes}.",
            "warning",
            classes=tiny,
            least=2 * _FOLDS,
        )
    if rule.group:
        yield Note.of(
            "folds_grouped",
            "Rows with the same value in {columns} stay in the same fold.",
            columns=[rule.group.name],
        )
    if (
        rule.order
        and rule.times is not None
        and (undated := (rule.times[study.rows.ids] == MISSING_CODE).sum())
    ):
        yield Note.of(
            "undated_left_out",
            "{count:# row is|# rows are} left out of cross-validation, because {count:its|their} value in "
            "{columns} is missing.",
            columns=[rule.order.name],
            count=undated,
        )
    if rule.entered_twice is not None:
        yield equal_rows_together()
