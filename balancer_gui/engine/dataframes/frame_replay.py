"""Replaying a recipe on a DataFrame. Only the columns that it has to do with are read."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_numeric_dtype, is_string_dtype

from ...batches.batch import NUMERIC
from ...messages import Note, Refusal, merged
from ...numerics import arrow
from ...numerics.arrays import Floats
from ...tables.columns.dates.text_dates import DayMonthOrder
from ...tables.columns.likely_kind import kind_of_other
from ...tables.columns.source_column import SourceColumn
from ...tables.settings import ColumnChoice, Found, TableSettings
from ...tables.sheet import Cells, Source
from ...tables.table import Table, TableMaker
from ..replaying.replay import ABOUT_ABSENT_VALUES, Replay
from ..stages.cell_values import column_of
from ..stages.stage import Stage
from .conversion import array_of, frame_of, labels_by_name, sheet_of, with_words_as_text

_UNSEEN = "\0"
"""A label that no table has."""


def replayed(new_replay: Callable[[], Replay], frame: pd.DataFrame) -> tuple[pd.DataFrame, list[Note]]:
    replay = new_replay()
    settings = replay.settings()
    frame = _without_unusable(with_words_as_text(frame, settings), replay.dispensable)
    labels = labels_by_name(frame)
    table, unchanged = _table_of(replay, settings, frame)
    stage = replay.apply(table)
    # The first stage's columns are told by their cells, whatever they are called by now.
    sources = {id(table.columns[name].values): labels[name] for name in unchanged}
    kept = {
        name: sources[id(column.untouched.values)]
        for name, column in stage.columns.items()
        if not column.edits and id(column.untouched.values) in sources
    }
    blanked = [name for name in labels if settings.choice(name).missing]
    floats, nullable = wider_types(new_replay, table, stage, frame.dtypes, blanked)
    made: dict[str, pa.ChunkedArray | Floats] = {
        name: stage.real.numbers[name].copy() if name in floats else column_of(stage, [stage.real], name)
        for name in stage.columns
        if name not in kept
    }
    edited = {name for name, column in stage.columns.items() if column.edits}
    converted = frame_of(made, frame, edited, nullable)
    # An empty frame does not tell what its objects are, so they stay objects in every frame.
    objects = {
        id(table.columns[name].values)
        for name in labels
        if (name in blanked or settings.found_for(name).labels)
        and frame[labels[name]].dtype == object
        and not _held_numbers(replay, name)
    }
    columns = {}
    for name in stage.columns:
        label = labels.get(name, name)
        columns[label] = frame[kept[name]].reset_index(drop=True) if name in kept else converted[label]
        if name not in edited and id(stage.columns[name].untouched.values) in objects:
            columns[label] = columns[label].astype(object)
    answer = pd.DataFrame(columns, index=pd.RangeIndex(len(frame)), copy=False).set_axis(frame.index)
    if list(answer.columns) == list(frame.columns):
        answer.columns = frame.columns
    answer.attrs = frame.attrs
    on_reading = [note for one in table.columns.values() for note in one.notes if note.level == "warning"]
    on_reading = [note for note in on_reading if note.kind not in ABOUT_ABSENT_VALUES]
    layout = [
        note for note in replay.layout_notes(table, stage) if note.kind == "features_absent" or note.flag
    ]
    return answer, [*merged(on_reading), *layout, *replay.notes]


def _without_unusable(frame: pd.DataFrame, dispensable: Collection[str]) -> pd.DataFrame:
    """A column of mixed types is no fault if the recipe would only drop it."""
    for name, label in labels_by_name(frame).items():
        if name in dispensable and frame[label].dtype == object:
            try:
                array_of(name, frame[label])
            except Refusal:
                frame = frame.drop(columns=[label])
    return frame


def _table_of(replay: Replay, settings: TableSettings, frame: pd.DataFrame) -> tuple[Table, list[str]]:
    """The table, and the columns that reading left as they were. Those not read are all gaps in it."""
    labels = labels_by_name(frame)
    needed = [
        name
        for name in labels
        if name in replay.reads
        or settings.choice(name).but(role=None, dates=None) != ColumnChoice()
        or (replay.inverse and name not in settings.found)
        or (
            replay.saved.recipe.model_ready
            and name in settings.found
            and not is_numeric_dtype(frame[labels[name]])
        )
        or _has_other_labels(frame[labels[name]], settings.found_for(name))
    ]
    columns = {name: SourceColumn(name, "text", pa.nulls(len(frame))) for name in labels}
    changed, orders = [], dict[str, DayMonthOrder]()
    notes: tuple[Note, ...] = ()
    if needed and len(frame):
        sheet = sheet_of(frame[[labels[name] for name in needed]])
        sheet = replace(sheet, columns={n: _as_in_a_file(c, replay, n) for n, c in sheet.columns.items()})
        made = TableMaker(sheet).make(settings.for_columns(needed))
        read, orders, notes = made.columns, dict(made.date_orders), made.notes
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
    for name in needed:
        if settings.choice(name).missing:  # Its type must not depend on whether these rows have the value.
            changed.append(name)
            if _held_numbers(replay, name) and not is_numeric_dtype(frame[labels[name]]):
                columns[name] = _in_floats(columns[name])
    table = Table(Source("DataFrame"), columns, dict.fromkeys(columns, "carried"), notes, orders)
    return table, [name for name in labels if name not in changed]


def _has_other_labels(series: "pd.Series[Any]", found: Found) -> bool:
    """Whether it has text that the recipe's table lacked, which may be another spelling of a label."""
    return (
        bool(found.labels)
        and is_string_dtype(others := series[~series.isin(found.labels)].dropna())
        and len(others) > 0
    )


def _as_in_a_file(cells: Cells, replay: Replay, name: str) -> Cells:
    """Text in a column that the recipe knows as numbers is searched for them, as a file's text is."""
    if not arrow.is_text(cells.values):
        return cells
    if _held_numbers(replay, name):
        return Cells(arrow.blanked(cells.values, arrow.matches(cells.values, "^$")))
    if replay.saved.recipe.choice(name).missing:  # Labels stay text, even if only digits are left here.
        return replace(cells, declared=cells.declared or kind_of_other(cells.values))
    return cells


def _held_numbers(replay: Replay, name: str) -> bool:
    found = replay.saved.recipe.found.get(name, Found())
    return found.kind in NUMERIC or found.number_labels


def _in_floats(column: SourceColumn) -> SourceColumn:
    if column.filled and not arrow.is_numeric(column.values):
        return column
    return replace(column, kind="number", values=column.values.cast(pa.float64(), safe=False))


def _with_no_rows(name: str, series: "pd.Series[Any]", replay: Replay) -> SourceColumn:
    """Dask learns the answer's types from an empty frame."""
    values = array_of(name, series)
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if arrow.is_numeric(values):
        return SourceColumn(name, "number", values)
    if _held_numbers(replay, name) and not pa.types.is_boolean(values.type):
        return SourceColumn(name, "number", pa.nulls(0, pa.float64()))
    is_text = arrow.is_text(values) or pa.types.is_null(values.type)
    return SourceColumn(name, "text", values.cast(arrow.TEXT) if is_text else values)


def wider_types(
    new_replay: Callable[[], Replay],
    table: Table,
    stage: Stage,
    dtypes: Iterable[object],
    blanked: Collection[str],
) -> tuple[set[str], set[str]]:
    """The whole-number columns that could get a fraction, and the columns that could get a gap.

    That is in these rows or in any others. `blanked` are the table's columns in which a value means missing.
    """
    repaired = {
        name
        for name, column in stage.columns.items()
        if column.edits and not column.rescaled and pa.types.is_integer(column.untouched.values.type)
    }
    read = {id(column.values) for column in table.columns.values()}
    made = {
        name
        for name, column in stage.columns.items()
        if id(cells := column.untouched.values) not in read and pa.types.is_integer(cells.type)
    }
    at_risk = set(stage.columns) if blanked else made
    if not repaired and not at_risk:
        return set(), set()
    probe = new_replay()  # Its notes are of no interest.
    labelled = {name for name, found in probe.saved.recipe.found.items() if found.kind == "category"}
    extremes = {
        name: _extremes(column, name in blanked or not _is_plain_integer(dtype), name in labelled)
        for (name, column), dtype in zip(table.columns.items(), dtypes, strict=True)
    }
    try:
        tried = probe.apply(replace(table, columns=extremes))
    except Refusal:
        return repaired, at_risk
    fractions = {name for name in repaired if (tried.real.numbers[name] % 1 > 0).any()}
    return fractions, {name for name in at_risk if column_of(tried, [tried.real], name).null_count}


def _is_plain_integer(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iu"


def _extremes(column: SourceColumn, may_have_gaps: bool, is_category: bool) -> SourceColumn:
    kind = column.values.type
    if is_category and arrow.is_text(column.values):
        return replace(column, values=pa.array([_UNSEEN, None, None], kind))
    if not pa.types.is_integer(kind):
        return replace(column, values=pa.nulls(3, kind))
    limits = np.iinfo(kind.to_pandas_dtype())
    return replace(
        column, values=pa.array([limits.min, limits.max, None if may_have_gaps else limits.min], kind)
    )
