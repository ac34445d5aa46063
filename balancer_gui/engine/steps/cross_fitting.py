"""Splits the training rows into folds, for a preparer that must not give a row anything of its own class.

A row gets the values that were learned without its fold. A synthetic row counts as its source row.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ...api.array_checks import MalformedResult
from ...api.context import Context
from ...api.method import State
from ...api.preparer import Edit, layout_of
from ...numerics.arrays import MISSING_CODE, Ints
from ..stages.block import Block
from ..stages.preparer_input import column_in
from ..stages.stage import Stage

_FOLDS = 5


@dataclass(frozen=True, eq=False)
class CrossFit:
    folds: Ints
    """It holds each real row's fold by id, and -1 for a row that is not a training row."""
    states: Sequence[State]
    """Each was learned without the fold of that number."""

    def combined(self, stage: Stage, rows: Block, whole: Edit, by_fold: Sequence[Edit]) -> Edit:
        """Give each row the values from its fold's edit. A row with no fold keeps those of `whole`."""
        if any(layout_of(edit) != layout_of(whole) for edit in by_fold):
            raise MalformedResult("the state from `fit_fold` gives other columns than that from `fit`")
        places: dict[str | None, Ints] = {}
        added = []
        for at, new in enumerate(whole.add):
            if new.instead_of not in places:
                folds = self._folds_of(stage, rows, new.instead_of)
                places[new.instead_of] = (folds + 1) * len(rows) + np.arange(len(rows))
            values = pa.concat_arrays([edit.add[at].values for edit in (whole, *by_fold)])
            added.append(replace(new, values=values.take(places[new.instead_of])))
        return replace(whole, add=added)

    def _folds_of(self, stage: Stage, rows: Block, name: str | None) -> Ints:
        """Return the fold of each row, or of the real row that gave it its label in the named column."""
        sources = stage.lineage.ancestors(rows.ids)
        if rows is not stage.real and name is not None and name in rows.categories:
            sources = _label_sources(stage, rows, name, sources)
        return np.append(self.folds, MISSING_CODE)[sources]


def draw_folds(stage: Stage, rng: np.random.Generator) -> Ints:
    """Return each row's fold by id. Folds are alike in their classes, and keep a group's rows together."""
    rows = stage.real
    groups = stage.groups_of(rows) if stage.groups_of else None
    if groups is None or not groups.any():
        groups = np.arange(len(rows))
    classes = np.empty(groups.max(initial=MISSING_CODE) + 1, np.intp)
    classes[groups] = rows.labels
    order = rng.permutation(len(classes))
    by_group = np.empty(len(classes), np.intp)
    by_group[order[np.argsort(classes[order], kind="stable")]] = np.arange(len(classes)) % _FOLDS
    folds = np.full(stage.source_rows, MISSING_CODE)
    folds[rows.ids] = by_group[groups]
    return folds


def note_labels_in_one_fold(stage: Stage, names: Sequence[str], folds: Ints, context: Context) -> None:
    """Warn of a column whose labels no two folds share, as when the rows are split by that column."""
    own = folds[stage.real.ids]
    for name in names:
        column = column_in(stage, stage.real, name)
        codes = column.codes(list(column.counts))
        known = codes != MISSING_CODE
        last_fold = np.empty(codes.max(initial=0) + 1, np.intp)
        last_fold[codes[known]] = own[known]
        if known.any() and (last_fold[codes[known]] == own[known]).all():
            context.note(
                "labels_in_one_fold",
                "Each category of {columns} is in only one row, or in one group of rows that are kept "
                "together. The training rows therefore all get the same value from this step.",
                columns=[name],
            )


def _label_sources(stage: Stage, rows: Block, name: str, ancestors: Ints) -> Ints:
    """A synthetic row may have a neighbour's label. Its source is then a real row of that label and class."""

    def keys_of(block: Block) -> Ints:
        return block.categories[name].astype(np.int64) * (len(stage.class_names) + 1) + block.labels

    real = Block.join([block.with_columns([name]) for block in (stage.real, stage.removed)])
    real = real.where(real.ids < stage.source_rows)
    real_keys = keys_of(real)
    keys = keys_of(rows)
    by_id = np.full(stage.source_rows + 1, np.iinfo(np.int64).min)
    by_id[real.ids] = real_keys
    known, firsts = np.unique(real_keys, return_index=True)
    places = np.minimum(np.searchsorted(known, keys), len(known) - 1)
    is_borrowed = (by_id[ancestors] != keys) & (known[places] == keys)
    return np.where(is_borrowed, real.ids[firsts[places]], ancestors)
