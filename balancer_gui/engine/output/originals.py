"""The normalised columns in their original units, to export beside them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ...api.context import Context
from ...messages import Note
from ...numerics import arrow
from ...numerics.arrays import Floats
from ...tables.columns.codebook import NO_CODEBOOK
from ...tables.columns.names import free_name
from ...tables.writing import Output
from ..plugins.faults import calling_plugin
from ..result import Outcome
from ..stages.block import Block
from ..stages.cell_values import in_type_of, joined
from ..stages.schema import Untouched
from ..stages.stage import Stage
from .export import ExtraColumns

_ByColumn = dict[Untouched, Floats]


def originals_of(
    stage: Stage,
    order: Iterable[str],
    real: Block,
    new: Block,
    outcomes: Sequence[Outcome],
    notes: list[Note],
) -> ExtraColumns:
    """A row made after a normaliser gets its value by the inverse, or stays empty without an exact one."""
    columns, unknown = {}, []
    made, parents = _as_first_made(outcomes, new), stage.lineage.parents(new.ids)[:, 0]
    copies = np.flatnonzero(stage.lineage.copies(new.ids) & (parents < stage.source_rows))
    for name in order:
        if not (column := stage.columns[name]).edits:
            continue
        untouched = column.untouched
        parts = [untouched.values.take(real.ids)]
        if len(new):
            numbers = made.get(untouched, np.full(len(new), np.nan))
            if arrow.is_numeric(untouched.values):
                numbers[copies] = arrow.floats(untouched.values.take(parents[copies]))
                older = np.flatnonzero(new.ids < len(untouched.values))  # Than the column itself.
                numbers[older] = arrow.floats(untouched.values.take(new.ids[older]))
                parts.append(in_type_of(untouched, numbers))
            else:
                parts.append(pa.nulls(len(new), untouched.values.type))
            if (np.isnan(numbers) & ~np.isnan(new.numbers[name])).any():
                unknown.append(name)
        columns[free_name(f"{name}_original", stage.columns, notes)] = (joined(parts), untouched.kind)
    if unknown:
        template = (
            "Some new rows have no original value in {columns}: "
            "they were made after a step that has no exact inverse, or from a gap."
        )
        notes.append(Note.of("no_original_value", template, columns=unknown))
    return columns


def with_original_formats(output: Output, stage: Stage) -> Output:
    """Give each original column its source's number format, and hide it if that was hidden."""
    codebooks = dict(output.codebooks)
    for name, column in stage.columns.items():
        about, original = column.untouched.codebook.metadata, f"{name}_original"
        if (
            (about.number_format or about.hidden)
            and original in output.kinds
            and original not in stage.columns
        ):
            codebooks[original] = NO_CODEBOOK.but(number_format=about.number_format, hidden=about.hidden)
    return replace(output, codebooks=codebooks)


def _as_first_made(outcomes: Sequence[Outcome], new: Block) -> _ByColumn:
    found: _ByColumn = {}
    for index, outcome in enumerate(outcomes):
        stage = outcome.after
        born = np.flatnonzero((new.ids >= outcome.before.lineage.next_id) & (new.ids < stage.lineage.next_id))
        if len(born):
            block = stage.new.take(np.searchsorted(stage.new.ids, new.ids[born]))
            numbers = _numbers_of(stage, block)
            for earlier in reversed(outcomes[:index]):
                numbers |= _undone(earlier, block, numbers)
            for untouched, values in numbers.items():
                found.setdefault(untouched, np.full(len(new), np.nan))[born] = values
    return found


def _numbers_of(stage: Stage, block: Block) -> _ByColumn:
    numbers = {stage.columns[name].untouched: values for name, values in block.numbers.items()}
    for name, codes in block.categories.items():
        if arrow.is_numeric(levels := stage.columns[name].levels.values):
            numbers[stage.columns[name].untouched] = np.append(arrow.floats(levels), np.nan)[codes]
    return numbers


def _undone(outcome: Outcome, rows: Block, numbers: _ByColumn) -> _ByColumn:
    """The columns whose numbers this step changed, as they were before it."""
    stage, gaps = outcome.after, np.full(len(rows), np.nan)
    edits = {column.untouched: column.edits for column in outcome.before.columns.values()}
    changed = {n: c.untouched for n, c in stage.columns.items() if c.edits > edits.get(c.untouched, 0)}
    if outcome.step is None or not changed:
        return {}
    with calling_plugin(outcome.step.plugin):
        if outcome.step.adapter.inverse() != "exact" or not outcome.fitted.ranges:
            return dict.fromkeys(changed.values(), gaps)
        given = {name: numbers.get(untouched, gaps) for name, untouched in changed.items()}
        only = stage.with_only(Block(rows.ids, given, {}, rows.labels))
        back = outcome.step.adapter.invert(outcome.fitted, only, Context())
    return {untouched: back.real.numbers[name] for name, untouched in changed.items()}
