"""Replaying a recipe on a DataFrame. Only the columns that it has to do with are read."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_numeric_dtype

from ...api.errors import Refusal
from ...api.note_merging import merged
from ...api.notes import Note
from ...api.preparing.batch import NUMERIC
from ...numerics import arrow
from ...numerics.arrays import Floats
from ...tables.columns.source_column import SourceColumn
from ...tables.settings import ColumnChoice, Found
from ...tables.sheet import Cells, Source
from ...tables.table import Table, TableMaker
from ..replaying.replay import Replay
from ..stages.cell_values import column_of
from ..stages.stage import Stage
from .conversion import array_of, frame_of, labels_by_name, sheet_of


def replayed(replay: Replay, probe: Replay, frame: pd.DataFrame) -> tuple[pd.DataFrame, list[Note]]:
    """`probe` is a second replay of the same recipe, whose notes are of no interest."""
    frame = _without_unusable(frame, replay.dispensable)
    labels = labels_by_name(frame)
    table, unchanged = _table_of(replay, frame)
    stage = replay.apply(table)
    # The first stage's columns are told by their cells, whatever they are called by now.
    sources = {id(table.columns[name].values): labels[name] for name in unchanged}
    kept = {
        name: sources[id(column.untouched.values)]
        for name, column in stage.columns.items()
        if not column.edits and id(column.untouched.values) in sources
    }
    floats = _may_hold_fractions(probe, table, stage, frame)
    made: dict[str, pa.ChunkedArray | Floats] = {
        name: stage.real.numbers[name].copy() if name in floats else column_of(stage, [stage.real], name)
        for name in stage.columns
        if name not in kept
    }
    converted = frame_of(made, frame, {name for name, column in stage.columns.items() if column.edits})
    columns = {}
    for name in stage.columns:
        label = labels.get(name, name)
        columns[label] = frame[kept[name]].reset_index(drop=True) if name in kept else converted[label]
    answer = pd.DataFrame(columns, index=pd.RangeIndex(len(frame)), copy=False).set_axis(frame.index)
    if list(answer.columns) == list(frame.columns):
        answer.columns = frame.columns
    answer.attrs = frame.attrs
    on_reading = [note for one in table.columns.values() for note in one.notes if note.level == "warning"]
    return answer, [*merged(on_reading), *replay.notes]


def _without_unusable(frame: pd.DataFrame, dispensable: Collection[str]) -> pd.DataFrame:
    """A column of mixed types is no fault if the recipe would only drop it."""
    for name, label in labels_by_name(frame).items():
        if name in dispensable and frame[label].dtype == object:
            try:
                array_of(name, frame[label])
            except Refusal:
                frame = frame.drop(columns=[label])
    return frame


def _table_of(replay: Replay, frame: pd.DataFrame) -> tuple[Table, list[str]]:
    """The table, and the columns that reading left as they were. Those not read are all gaps in it."""
    settings, labels = replay.settings(), labels_by_name(frame)
    needed = [
        name
        for name in labels
        if name in replay.reads
        or settings.choice(name).but(role=None) != ColumnChoice()
        or (replay.inverse and replay.saved.format_version > 1 and name not in settings.found)
    ]
    columns = {name: SourceColumn(name, "text", pa.nulls(len(frame))) for name in labels}
    changed = []
    if needed and len(frame):
        sheet = sheet_of(frame[[labels[name] for name in needed]])
        sheet = replace(sheet, columns={n: _as_in_a_file(c, replay, n) for n, c in sheet.columns.items()})
        read = TableMaker(sheet).make(settings.for_columns(needed)).columns
        for name, column, cells in zip(needed, read.values(), sheet.columns.values(), strict=True):
            columns[name] = replace(column, name=name)
            if column.values is not cells.values and not column.values.equals(cells.values):
                changed.append(name)
    else:
        columns |= {name: _with_no_rows(name, frame[labels[name]], replay) for name in needed}
        changed = [
            n
            for n in needed
            if arrow.is_numeric(columns[n].values) and not is_numeric_dtype(frame[labels[n]])
        ]
    table = Table(Source("DataFrame"), columns, dict.fromkeys(columns, "carried"), ())
    return table, [name for name in labels if name not in changed]


def _as_in_a_file(cells: Cells, replay: Replay, name: str) -> Cells:
    """Text in a column that the recipe knows as numbers is searched for them, as a file's text is."""
    if arrow.is_text(cells.values) and replay.saved.recipe.found.get(name, Found()).kind in NUMERIC:
        return Cells(arrow.blanked(cells.values, arrow.matches(cells.values, "^$")))
    return cells


def _with_no_rows(name: str, series: "pd.Series[Any]", replay: Replay) -> SourceColumn:
    """Dask learns the answer's types from an empty frame."""
    values = array_of(name, series)
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if arrow.is_numeric(values):
        return SourceColumn(name, "number", values)
    if replay.saved.recipe.found.get(name, Found()).kind in NUMERIC:
        return SourceColumn(name, "number", pa.nulls(0, pa.float64()))
    is_text = arrow.is_text(values) or pa.types.is_null(values.type)
    return SourceColumn(name, "text", values.cast(arrow.TEXT) if is_text else values)


def _may_hold_fractions(probe: Replay, table: Table, stage: Stage, frame: pd.DataFrame) -> set[str]:
    """The whole-number columns into which a repair could put a fraction, in these rows or in any others.

    Every partition of a Dask frame must come back in the same types, so extreme rows are asked, not these.
    """
    repaired = {
        name
        for name, column in stage.columns.items()
        if column.edits and not column.rescaled and pa.types.is_integer(column.untouched.values.type)
    }
    if not repaired:
        return repaired
    dtypes = dict(zip(table.columns, frame.dtypes, strict=True))
    extremes = {name: _extremes(column, dtypes[name]) for name, column in table.columns.items()}
    with suppress(Refusal):
        tried = probe.apply(replace(table, columns=extremes))
        return {name for name in repaired if (tried.real.numbers[name] % 1 > 0).any()}
    return repaired


def _extremes(column: SourceColumn, dtype: object) -> SourceColumn:
    kind = column.values.type
    if not pa.types.is_integer(kind):
        return replace(column, values=pa.nulls(3, kind))
    limits = np.iinfo(kind.to_pandas_dtype())
    gap = limits.min if isinstance(dtype, np.dtype) and dtype.kind in "iu" else None
    return replace(column, values=pa.array([limits.min, limits.max, gap], kind))
