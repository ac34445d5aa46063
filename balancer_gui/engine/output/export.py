"""A stage's rows as a table to write."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from ...batches.batch import Kind
from ...messages import Note, Refusal
from ...numerics import arrow
from ...numerics.arrays import NONE, Ints
from ...numerics.levels import Levels
from ...numerics.statistics import class_weights
from ...tables.columns.codebook import NO_CODEBOOK, Codebook
from ...tables.columns.names import free_name
from ...tables.sheet import Source
from ...tables.spool import LazyDict
from ...tables.writing import Output
from ...tables.writing.declared_labels import in_order
from ..stages.block import Block
from ..stages.cell_values import column_of
from ..stages.lookup import ORIGINS, origin_codes, row_numbers
from ..stages.schema import StageColumn
from ..stages.stage import Stage

ExtraColumns: TypeAlias = dict[str, tuple[pa.ChunkedArray, Kind]]

PROVENANCE: Mapping[str, Kind] = {
    "_row": "integer",
    "_origin": "category",
    "_parent_1": "integer",
    "_parent_2": "integer",
}


def output_of(stage: Stage, blocks: Sequence[Block], extra: ExtraColumns | None = None) -> Output:
    """The blocks' rows, one after the other. Each block holds only real rows or only new ones."""
    blocks = [block for block in blocks if len(block)] or blocks[:1]
    columns = {name: (column_of(stage, blocks, name), one.kind) for name, one in stage.columns.items()}
    columns |= extra or {}
    return Output(
        pa.table({name: cells for name, (cells, _) in columns.items()}),
        {name: kind for name, (_, kind) in columns.items()},
        {name: order.given for name, one in stage.columns.items() if (order := one.untouched.date_order)},
        {
            name: _codebook(stage, one, blocks)
            for name, one in stage.columns.items()
            if one.untouched.codebook is not NO_CODEBOOK
        },
        labels_of(stage),
        stage.target.name if stage.target else None,
        stage.weights.name if stage.weights and stage.weights.role == "carried" else None,
    )


def exported_columns(stage: Stage) -> Mapping[str, StageColumn]:
    """Return the columns of an export with no provenance.

    New rows have no ID, date or free text. An empty cell there would tell their class, so those columns go.
    """
    if not len(stage.new) or stage.lineage.has_whole_copies:
        return stage.columns
    return {
        name: column
        for name, column in stage.columns.items()
        if column.role != "carried" or column is stage.weights
    }


def with_hidden_rows(output: Output, source: Source, file_rows: Ints | None, ids: Ints) -> Output:
    """Mark the rows that the source's worksheet hides. `ids` are those of the output's rows."""
    if not source.hidden_rows or file_rows is None:
        return output
    is_hidden = np.append(np.isin(file_rows, source.hidden_rows), False)
    return replace(output, hidden_rows=is_hidden.take(ids, mode="clip"))


def labels_of(stage: Stage) -> Mapping[str, tuple[str, ...]]:
    """For each category, those that its file declared and those of any row, in training or not."""

    def labels(column: StageColumn) -> tuple[str, ...]:
        levels = column.levels
        is_used = arrow.flags(levels.values.is_valid())
        if column.role == "target" and stage.classes is not None:
            is_used = is_used & (stage.counts + stage.test.class_counts(len(levels)) > 0)
        declared = column.untouched.codebook.metadata.categories
        return tuple(in_order(declared, Levels(levels.values.filter(is_used), levels.codes[:0]))[0])

    categories = {name: one for name, one in stage.columns.items() if one.kind == "category"}
    return LazyDict({name: partial(labels, one) for name, one in categories.items()})


def _codebook(stage: Stage, column: StageColumn, blocks: Sequence[Block]) -> Codebook:
    """A gap in a copy has its original's code."""
    book = column.untouched.codebook
    if column.rescaled:
        return book.only_label()
    if book.missing is None:
        return book
    ids = np.concatenate([block.ids for block in blocks])
    return replace(book, missing=arrow.picked(book.missing, stage.lineage.originals(ids, len(book.missing))))


def provenance_of(
    stage: Stage, blocks: Sequence[Block], notes: list[Note], *, file_rows: bool = False
) -> ExtraColumns:
    ids = np.concatenate([block.ids for block in blocks])
    own, *parents = (
        row_numbers(stage, one, as_in_file=file_rows) for one in (ids, *stage.lineage.parents(ids).T)
    )
    origins = pa.array(ORIGINS, arrow.TEXT).take(origin_codes(stage, ids))
    columns = [pa.array(own), origins, *(pa.array(p, mask=p == NONE) for p in parents)]
    return {
        free_name(name, stage.columns, notes): (pa.chunked_array([values]), kind)
        for (name, kind), values in zip(PROVENANCE.items(), columns, strict=True)
    }


def weights_of(stage: Stage, notes: list[Note]) -> ExtraColumns:
    """For the training rows, so that every class weighs the same in all. A row with no class gets none."""
    if not stage.counts.any():
        raise Refusal(
            "Weights need classes. Choose the column that holds them as the target.", flag="--target COLUMN"
        )
    labels = np.concatenate([stage.real.labels, stage.new.labels])
    weights = class_weights(stage.counts)[labels]
    if stage.weights is not None:  # Within a class, the rows keep the weights that their file gave them.
        own = np.nan_to_num(
            arrow.floats(column_of(stage, [stage.real, stage.new], stage.weights.name).combine_chunks())
        )
        totals = np.bincount(labels + 1, own, minlength=len(stage.counts) + 1)[1:]
        weights *= own * np.divide(stage.counts, totals, out=np.zeros(len(totals)), where=totals > 0)[labels]
    cells = pa.chunked_array([pa.array(weights, mask=labels == NONE)])
    return {free_name("_weight", stage.columns, notes): (cells, "number")}
