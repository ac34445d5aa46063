"""Detects that a table was already oversampled, by any tool, and which rows are synthetic if that shows."""

from dataclasses import dataclass, replace
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow.compute as pc

from ...messages import Message, Note
from ...numerics import arrow
from ...numerics.arrays import MISSING_CODE, Flags, Ints, code_counts
from ...numerics.oversampling_detection import copied_classes, interpolated_class
from ...tables.columns.names import is_bookkeeping, names_an_entity, provenance_name
from ...tables.settings import allow_remedy
from ..stages.lookup import ORIGINS
from ..stages.schema import StageColumn
from ..stages.stage import Stage

ALREADY_BALANCED = "already_balanced"
_ALL_REAL = allow_remedy(ALREADY_BALANCED, Message("Treat rows as real"))
_LEAST_ROWS = 5
_FEW_MISSING = 0.05
_FEW_COPIES = 0.05
_LEAST_HIDDEN_COPIES = 50
_SIGNS = {
    "marked": Message(
        "This table is already balanced: column {columns} shows that {count:# row is|# rows are} not real. "
        "{count:That row is|Those rows are} left out of evaluations and of any export with a test set."
    ),
    "empty": Message(
        "This table seems to be balanced already: {count:# row|# rows} of the minority classes "
        "{count:has|have} no value in {columns}, like synthetic rows. {count:That row is|Those rows are} "
        "left out of evaluations and of any export with a test set."
    ),
    "maybe_empty": Message(
        "This table may be balanced already: {columns} is missing in the last {count:row|# rows}, and only "
        "in minority classes. If {count:that row is|those rows are} synthetic, open the original table "
        "instead."
    ),
    "copies": Message(
        "This table seems to be balanced already: {count:# row|# rows} of {classes} {count:is a copy of "
        "another row|are copies of other rows}. Copies are left out of evaluations and of any export with a "
        "test set."
    ),
    "hidden_copies": Message(
        "This table seems to be balanced already: many rows of {classes} are copies of other rows. "
        "This makes scores look better than they are, so open the original table instead."
    ),
    "interpolated": Message(
        "This table seems to be balanced already: many rows of {classes} look like synthetic rows from "
        "SMOTE. This makes scores look better than they are, so open the original table instead."
    ),
}


@dataclass(frozen=True, eq=False)
class EarlierBalancing:
    sign: Literal["marked", "empty", "maybe_empty", "copies", "hidden_copies", "interpolated"]
    column: str
    """This is the column that shows it, or else the target."""
    is_synthetic: Flags | None
    """It is true for synthetic rows, by row id. It is None if they cannot be told from the real ones."""
    count: int = 0
    classes: tuple[str, ...] = ()

    @property
    def note(self) -> Note:
        return Note.of(
            ALREADY_BALANCED,
            _SIGNS[self.sign],
            "warning",
            columns=[self.column],
            classes=self.classes,
            remedies=[] if self.sign == "marked" else [_ALL_REAL],
            count=self.count,
        )


_guess_cache: WeakKeyDictionary[Stage, EarlierBalancing | None] = WeakKeyDictionary()
"""Guesses are cached, since most edits do not change the stage that is split."""


def marked_balancing(opened: Stage, stage: Stage) -> EarlierBalancing | None:
    """Return what the provenance columns of an export say about the rows that `stage` still has."""
    made = np.zeros(opened.source_rows, bool)
    names = []
    for name, column in opened.columns.items():
        if provenance_name(name) == "_origin" and {*column.levels.names} & {*ORIGINS}:
            # It is empty in the rows that a second balancing made.
            made |= np.append(np.isin(column.levels.names, ORIGINS[1:]), True)[column.levels.codes]
            names.append(name)
    count = int(made[stage.real.ids].sum()) if names else 0
    return EarlierBalancing("marked", names[0], made, count) if count else None


def guessed_balancing(opened: Stage, stage: Stage) -> EarlierBalancing | None:
    """Look for signs in the rows that `stage` still has, with its classes and the cells as they were read."""
    if stage.classes is None:
        return None
    if stage not in _guess_cache:
        by_features = _guess_by_features(opened, stage)
        _guess_cache[stage] = _guess_by_empty_cells(opened, stage, bool(by_features)) or by_features
    return _guess_cache[stage]


def _guess_by_empty_cells(opened: Stage, stage: Stage, has_other_signs: bool) -> EarlierBalancing | None:
    """Look for rows with no ID, as Balancer makes them. A date may be empty too, so it needs other signs."""
    assert stage.classes is not None
    labels = stage.classes.labels
    for column in _carried(opened):
        if column.base.missing < _LEAST_ROWS or not (has_other_signs or names_an_entity(column.name)):
            continue
        is_empty = arrow.flags(pc.is_null(column.base.values, nan_is_null=True))
        made = _likely_synthetic(is_empty, labels)
        if made is not None and (count := int(made[stage.real.ids].sum())):
            sizes = np.unique(labels[labels != MISSING_CODE], return_counts=True)[1]
            if has_other_signs or sizes.min() >= 0.9 * sizes.max():
                return EarlierBalancing("empty", column.name, made, count)
            # Sorting by an ID also puts the rows without one last.
            return EarlierBalancing("maybe_empty", column.name, None, count)
    return None


def _carried(opened: Stage) -> list[StageColumn]:
    return [column for column in opened.lineage.carried if not is_bookkeeping(column.name)]


def _likely_synthetic(is_empty: Flags, labels: Ints) -> Flags | None:
    """Return a mask of the empty rows, if they are of small classes and come last or even the classes out."""
    if is_empty.all():
        return None
    sizes = np.bincount(labels + 1)[1:]
    end = len(is_empty) - int(is_empty[::-1].argmin())
    if len(is_empty) - end >= _LEAST_ROWS and is_empty[:end].mean() <= _FEW_MISSING:
        made = np.arange(len(is_empty)) >= end
    elif len(np.unique(sizes[sizes > 0])) == 1 and is_empty.sum() >= 4 * _LEAST_ROWS:  # It was shuffled.
        made = is_empty
    else:
        return None
    before = code_counts(labels[~made], len(sizes))
    grown = np.unique(labels[made])
    are_small = MISSING_CODE not in grown and ((before[grown] > 0) & (before[grown] < before.max())).all()
    return made if are_small else None


def _guess_by_features(opened: Stage, stage: Stage) -> EarlierBalancing | None:
    assert stage.target is not None
    rows = opened.real if len(stage.real) == len(opened.real) else opened.real.take(stage.real.ids)
    labels = stage.real.labels
    numbers = list(rows.numbers.values())
    if (label := interpolated_class(numbers, labels)) is not None:
        return EarlierBalancing("interpolated", stage.target.name, None, classes=(stage.class_names[label],))
    if not (copied := copied_classes(numbers, list(rows.categories.values()), labels)):
        return None
    classes = tuple(stage.class_names[label] for label in copied)
    firsts = replace(rows, labels=labels).first_equal_rows()
    is_copy = firsts != np.arange(len(rows))
    is_grown = np.isin(labels, copied)
    # A copy has its original's ID or none. Rows with IDs of their own are only alike.
    for column in _carried(opened):
        codes = column.levels.codes[rows.ids]
        has_own = (codes != MISSING_CODE) & (codes[firsts] != MISSING_CODE) & (codes != codes[firsts])
        if has_own[is_copy & is_grown].mean() > 0.5:
            return None
    sizes = np.bincount(labels + 1)[1:]
    rates = code_counts(labels[is_copy], len(sizes)) / np.maximum(sizes, 1)
    if rates[sizes >= sizes.max() / 2].min() > _FEW_COPIES:  # Real rows are often equal too.
        if np.count_nonzero(is_copy & is_grown) < _LEAST_HIDDEN_COPIES:
            return None
        return EarlierBalancing("hidden_copies", stage.target.name, None, classes=classes)
    made = np.zeros(opened.source_rows, bool)
    made[rows.ids[is_copy & np.isin(labels, np.flatnonzero(rates > _FEW_COPIES))]] = True
    return EarlierBalancing("copies", stage.target.name, made, int(made.sum()), classes)
