"""Turns a stage's rows into a table that can be written, and makes the columns that an export may add.

Those are each row's origin and parents, the class weights, and normalised columns in their original units.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from ...api.context import Context
from ...batches.batch import Kind
from ...messages import Message, Note, Refusal
from ...numerics import arrow
from ...numerics.arrays import MISSING_CODE, Floats, Ints
from ...numerics.levels import Levels
from ...numerics.statistics import class_weights
from ...tables.columns.codebook import NO_CODEBOOK, Codebook
from ...tables.columns.names import unused_name
from ...tables.sheet import Source
from ...tables.spool import LazyDict
from ...tables.writing import Output
from ...tables.writing.declared_labels import labels_in_declared_order
from ..plugins.faults import calling_plugin
from ..result import Outcome
from ..stages.block import Block
from ..stages.cell_values import column_of, in_one_type, in_type_of
from ..stages.lookup import ORIGINS, origin_codes, row_numbers
from ..stages.schema import BaseCells, StageColumn
from ..stages.stage import Stage

ExtraColumns: TypeAlias = dict[str, tuple[pa.ChunkedArray, Kind]]
_ByColumn: TypeAlias = dict[BaseCells, Floats]


def output_of(stage: Stage, blocks: Sequence[Block], extra: ExtraColumns) -> Output:
    """Return the blocks' rows in turn. Each block holds only real rows or only synthetic ones."""
    blocks = [block for block in blocks if len(block)] or blocks[:1]
    own = stage.columns.values()
    columns = {column.name: (column_of(stage, blocks, column.name), column.kind) for column in own} | extra
    with_codebook = [column for column in own if column.base.codebook is not NO_CODEBOOK]
    codebooks = {column.name: _codebook(stage, column, blocks) for column in with_codebook}
    return Output(
        pa.table({name: cells for name, (cells, _) in columns.items()}),
        {name: kind for name, (_, kind) in columns.items()},
        {column.name: order.given for column in own if (order := column.base.date_order)},
        codebooks | _formats_of_originals(with_codebook, extra),
        labels_of(stage),
        stage.target.name if stage.target else None,
        stage.weights.name if stage.weights and stage.weights.role == "carried" else None,
    )


def exported_columns(stage: Stage) -> Mapping[str, StageColumn]:
    """Return the columns of an export with no provenance.

    Synthetic rows have no ID, date or free text. An empty cell would reveal their class, so those columns go.
    """
    if not len(stage.new) or stage.lineage.has_whole_copies:
        return stage.columns
    own = stage.columns.values()
    return {column.name: column for column in own if column.role != "carried" or column is stage.weights}


def with_hidden_rows(output: Output, source: Source, file_rows: Ints | None, ids: Ints) -> Output:
    """Mark the rows that the source's worksheet hides. `ids` are those of the output's rows."""
    if not source.hidden_rows or file_rows is None:
        return output
    is_hidden = np.append(np.isin(file_rows, source.hidden_rows), False)
    return replace(output, hidden_rows=is_hidden.take(ids, mode="clip"))


def labels_of(stage: Stage) -> Mapping[str, tuple[str, ...]]:
    """Return each category's labels: those that its file declared, and those of any training or test row."""

    def labels(column: StageColumn) -> tuple[str, ...]:
        levels = column.levels
        is_used = arrow.flags(levels.values.is_valid())
        if column.role == "target" and stage.classes is not None:
            is_used = is_used & (stage.counts + stage.test.class_counts(len(levels)) > 0)
        used = Levels(levels.values.filter(is_used), levels.codes[:0])
        return tuple(labels_in_declared_order(column.base.codebook.metadata.categories, used)[0])

    categories = [column for column in stage.columns.values() if column.kind == "category"]
    return LazyDict({column.name: partial(labels, column) for column in categories})


def _codebook(stage: Stage, column: StageColumn, blocks: Sequence[Block]) -> Codebook:
    """Return the codebook for these rows. A missing value in a copy has its original's code."""
    codebook = column.base.codebook
    if column.rescaled:
        return codebook.without_codes()
    if codebook.missing is None:
        return codebook
    ids = np.concatenate([block.ids for block in blocks])
    originals = stage.lineage.originals(ids, len(codebook.missing))
    return replace(codebook, missing=arrow.take_or_null(codebook.missing, originals))


def provenance_of(
    stage: Stage, blocks: Sequence[Block], notes: list[Note], *, file_rows: bool = False
) -> ExtraColumns:
    ids = np.concatenate([block.ids for block in blocks])
    number_rows = partial(row_numbers, stage, as_in_file=file_rows)
    first, second = map(number_rows, stage.lineage.parents(ids).T)
    columns: ExtraColumns = {
        "_row": (pa.array(number_rows(ids)), "integer"),
        "_origin": (pa.array(ORIGINS, arrow.TEXT).take(origin_codes(stage, ids)), "category"),
        "_parent_1": (pa.array(first, mask=first == MISSING_CODE), "integer"),
        "_parent_2": (pa.array(second, mask=second == MISSING_CODE), "integer"),
    }
    return {
        unused_name(name, stage.columns, notes): (pa.chunked_array([cells]), kind)
        for name, (cells, kind) in columns.items()
    }


def weights_of(stage: Stage, notes: list[Note]) -> ExtraColumns:
    """Weight the training rows so that every class has the same total. A row with no class gets none."""
    if not stage.counts.any():
        template = Message("Class weights need a target. Choose the column that contains the classes.")
        raise Refusal.of("no_target", template, flag="--target COLUMN")
    labels = np.concatenate([stage.real.labels, stage.new.labels])
    weights = class_weights(stage.counts)[labels]
    if stage.weights is not None:  # Within a class, the rows keep the weights that their file gave them.
        given = column_of(stage, [stage.real, stage.new], stage.weights.name)
        own = np.nan_to_num(arrow.floats(given.combine_chunks()))
        totals = np.bincount(labels + 1, own, minlength=len(stage.counts) + 1)[1:]
        weights *= own * np.divide(stage.counts, totals, out=np.zeros(len(totals)), where=totals > 0)[labels]
    cells = pa.chunked_array([pa.array(weights, mask=labels == MISSING_CODE)])
    return {unused_name("_weight", stage.columns, notes): (cells, "number")}


def originals_of(
    stage: Stage, real: Block, new: Block, outcomes: Sequence[Outcome], notes: list[Note]
) -> ExtraColumns:
    """Return the original columns. A row made after a normaliser has a value only by an exact inverse."""
    columns = {}
    unknown = []
    made = _original_numbers(outcomes, new)
    parents = stage.lineage.parents(new.ids)[:, 0]
    copies = np.flatnonzero(stage.lineage.copies(new.ids) & (parents < stage.source_rows))
    for name, column in stage.columns.items():
        if not column.edits:
            continue
        base = column.base
        parts = [base.values.take(real.ids)]
        if len(new):
            numbers = made.get(base, np.full(len(new), np.nan))
            if arrow.is_numeric(base.values):
                numbers[copies] = arrow.floats(base.values.take(parents[copies]))
                older = np.flatnonzero(new.ids < len(base.values))  # They predate the column.
                numbers[older] = arrow.floats(base.values.take(new.ids[older]))
                parts.append(in_type_of(base, numbers))
            else:
                parts.append(pa.nulls(len(new), base.values.type))
            if (np.isnan(numbers) & ~np.isnan(new.numbers[name])).any():
                unknown.append(name)
        cells = pa.chunked_array(in_one_type(parts))
        columns[unused_name(f"{name}_original", stage.columns, notes)] = (cells, base.kind)
    if unknown:
        template = Message(
            "Some synthetic rows have no original value in {columns}. "
            "They were made from a missing value, or after a step that cannot be reversed exactly."
        )
        notes.append(Note.of("no_original_value", template, columns=unknown))
    return columns


def _formats_of_originals(columns: Sequence[StageColumn], extra: ExtraColumns) -> dict[str, Codebook]:
    """Give each original column its source's number format, and hide it if that was hidden."""
    sources = {f"{column.name}_original": column.base.codebook.metadata for column in columns}
    return {
        name: NO_CODEBOOK.but(number_format=source.number_format, hidden=source.hidden)
        for name, source in sources.items()
        if name in extra and (source.number_format or source.hidden)
    }


def _original_numbers(outcomes: Sequence[Outcome], new: Block) -> _ByColumn:
    """Return the synthetic rows' numbers as they were made, taken back through all earlier steps."""
    found: _ByColumn = {}
    for index, outcome in enumerate(outcomes):
        stage = outcome.after
        is_added = (new.ids >= outcome.before.lineage.next_id) & (new.ids < stage.lineage.next_id)
        if is_added.any():
            block = stage.new.take(np.searchsorted(stage.new.ids, new.ids[is_added]))
            numbers = _numbers_of(stage, block)
            for earlier in reversed(outcomes[:index]):
                numbers |= _invert_step(earlier, block, numbers)
            for base, values in numbers.items():
                found.setdefault(base, np.full(len(new), np.nan))[is_added] = values
    return found


def _numbers_of(stage: Stage, block: Block) -> _ByColumn:
    numbers = {stage.columns[name].base: values for name, values in block.numbers.items()}
    for name, codes in block.categories.items():
        if arrow.is_numeric(levels := stage.columns[name].levels.values):
            numbers[stage.columns[name].base] = np.append(arrow.floats(levels), np.nan)[codes]
    return numbers


def _invert_step(outcome: Outcome, rows: Block, numbers: _ByColumn) -> _ByColumn:
    """Return the columns whose numbers this step changed, as they were before it."""
    stage = outcome.after
    missing = np.full(len(rows), np.nan)
    edits = {column.base: column.edits for column in outcome.before.columns.values()}
    changed = [column for column in stage.columns.values() if column.edits > edits.get(column.base, 0)]
    if outcome.step is None or not changed:
        return {}
    with calling_plugin(outcome.step.plugin):
        if outcome.step.adapter.inverse() != "exact" or not outcome.fitted.ranges or outcome.fitted.inputs:
            return {column.base: missing for column in changed}
        given = {column.name: numbers.get(column.base, missing) for column in changed}
        only = stage.with_only(Block(rows.ids, given, {}, rows.labels))
        inverted = outcome.step.adapter.invert(outcome.fitted, only, Context())
    return {column.base: inverted.real.numbers[column.name] for column in changed}
