"""Fits and applies a `ColumnNormaliser` within each group of rows, for its `GroupColumn` option.

A row gets the overall figures if its group is missing, unseen, or gave nothing to learn from.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...api.context import Context
from ...api.method import State
from ...api.normaliser import ByColumnAndGroup, ColumnNormaliser
from ...batches.batch import Column, Kind, Role
from ...messages import Message, Note, Refusal, ShortList, as_note
from ...numerics.arrays import MISSING_CODE, Floats, Ints, read_only
from ...tables.table import require_columns
from ..stages.block import Block
from ..stages.preparer_input import column_in
from ..stages.stage import Stage

_FEWEST_VALUES = 5
_DECIMALS = 9
"""A number that a later step scaled and restored must still name its group."""


def groups_in(stage: Stage, block: Block, name: str, seen_as: tuple[Kind, Role] | None = None) -> Column:
    require_columns([name], stage.columns)
    column = column_in(stage, block, name, seen_as)
    if name in block.categories or not pa.types.is_floating(column.cells.type):
        return column
    cells = pc.round(column.cells.cast(pa.float64()), _DECIMALS)
    return Column(name, column.kind, column.role, lambda: cells)


def check_group(stage: Stage, groups: Column) -> None:
    """Refuse the target, and any column that follows from it. New rows would not have either."""
    if groups.role == "target":
        template = Message(
            "Column {name!q} is the target, so it cannot be the group: the values would reveal the class "
            "(data leakage). Choose another column."
        )
        raise Refusal.of("group_is_target", template, name=groups.name)
    known = ~groups.gaps & (stage.real.labels != MISSING_CODE)
    codes = groups.codes(list(groups.counts))[known]
    labels = stage.real.labels[known]
    by_class = np.zeros(len(stage.class_names), np.intp)
    by_class[labels] = codes
    if len(codes) and codes.min() < codes.max() and (by_class[labels] == codes).all():
        template = Message(
            "Column {name!q} repeats the target, so it cannot be the group: the values would reveal the "
            "class (data leakage). Choose another column."
        )
        raise Refusal.of("group_is_target", template, name=groups.name)


def fit_groups(
    method: ColumnNormaliser, values: Floats, labels: Ints | None, groups: Column, context: Context
) -> dict[str, dict[str, State]]:
    """Return each group's state for each column. One that the method warns about is left out."""
    names = list(groups.counts)
    members = list(_members(groups.codes(names), len(names)))
    learned: dict[str, dict[str, State]] = {name: {} for name in names}
    for position, column in enumerate(context.columns):
        left_out = []
        for done, (code, rows) in enumerate(members):
            context.progress((position + done / len(members)) / len(context.columns))
            rows = rows[~np.isnan(values[rows, position])]
            own = read_only(values[rows, position])
            if len(own) >= _FEWEST_VALUES and not (method.zeroes_constants and own.min() == own.max()):
                warnings: list[object] = []
                quiet = Context(rng=context.rng, columns=(column,), warn=warnings.append)
                state = method.fit_column(own, None if labels is None else labels[rows], quiet)
                if not warnings:
                    learned[names[code]][column] = state
                    continue
            left_out.append(names[code])
        if left_out:
            context.note(
                "groups_too_small",
                "In column {columns}, the figures of all rows are used for {groups!q}, because there are "
                "too few values, or too few different ones, to learn from.",
                merged="In {notes} columns, the figures of all rows are used for groups with too few "
                "values, or too few different ones: {columns}.",
                columns=[column],
                groups=ShortList.of(left_out, 5),
            )
    return learned


def map_groups(
    rule: Callable[[Floats, Any, Context], Floats],
    values: Floats,
    state: ByColumnAndGroup[Any],
    groups: Column,
    context: Context,
) -> Floats:
    """Apply `transform` or `inverse` to each group's rows, with that group's states."""
    names = list(state.groups)
    codes = groups.codes(names)
    ungrouped = (codes == MISSING_CODE) | (codes == len(names))
    if count := int(np.count_nonzero(ungrouped)):
        context.note(
            "group_unknown",
            "In {count:# row|# rows}, the group in {columns} is missing or is not in the training rows, so "
            "the figures of all training rows are used.",
            columns=[groups.name],
            count=count,
        )
    notes: list[Note] = []
    quiet = replace(context, warn=lambda text: notes.append(as_note(text)))
    result = np.empty(values.shape, order="F")
    for code, rows in _members(np.where(ungrouped, len(names), codes), len(names) + 1):
        own = state.groups[names[code]] if code < len(names) else {}
        columns = state.columns | own
        progress = partial(_report, context, code / (len(names) + 1))
        result[rows] = rule(
            read_only(values[rows]),
            state.model_copy(update={"columns": columns}),
            replace(quiet, progress=progress),
        )
    for note in _added_up(notes):
        context.warn(note)
    return result


def _report(context: Context, share: float, _share_of_group: float) -> None:
    context.progress(share)


def _members(codes: Ints, count: int) -> Iterator[tuple[int, Ints]]:
    """Yield each code below `count` that some rows have, with their positions."""
    order = np.argsort(codes, kind="stable")
    starts = np.searchsorted(codes[order], np.arange(count + 1))
    for code in np.flatnonzero(np.diff(starts)).tolist():
        yield code, order[starts[code] : starts[code + 1]]


def _added_up(notes: list[Note]) -> Iterator[Note]:
    """Join the groups' notes on a column. Their merged wording has no figure that holds for only one."""
    alike = defaultdict(list)
    for note in notes:
        alike[note.kind, note.template, note.columns].append(note)
    for first, *others in alike.values():
        if first.merged and "count" in first.values:
            count = sum(note.values["count"] for note in (first, *others))
            yield replace(first, template=first.merged, values={**first.values, "notes": 1, "count": count})
        else:
            yield from (first, *others)
