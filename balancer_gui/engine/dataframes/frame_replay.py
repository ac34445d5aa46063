"""Applies a fitted recipe to a pandas DataFrame, converting only the columns that the recipe needs.

It picks dtypes that do not depend on the rows given, so that all partitions of a Dask frame agree.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_numeric_dtype, is_string_dtype

from ...batches.batch import NUMERIC_KINDS
from ...messages import Note, Refusal, merged
from ...numerics import arrow
from ...numerics.arrays import Floats
from ...tables.columns.likely_kind import kind_of_non_numbers
from ...tables.columns.name_matching import matching_names
from ...tables.columns.source_column import SourceColumn
from ...tables.settings import ColumnChoice, TableSettings
from ...tables.sheet import Cells, Source
from ...tables.table import Table, TableMaker
from ..replay import ABOUT_ABSENT_VALUES, Replay
from ..stages.cell_values import column_of
from ..stages.stage import Stage
from .conversion import array_of, frame_of, has_mixed_types, labels_by_name, sheet_of, with_words_as_text

_UNSEEN_LABEL = "\0"


class ReadFrame(NamedTuple):
    frame: pd.DataFrame
    table: Table
    unchanged: dict[int, Any]
    """These are the labels of the columns that reading left alone, by the `id` of their cells."""


def with_recipe_labels(replay: Replay, frame: pd.DataFrame) -> pd.DataFrame:
    """Spell the columns as the recipe does, where they differ only in letter case or spacing."""
    labels = labels_by_name(frame)
    if names := matching_names(labels, replay.column_names):
        frame = frame.copy(deep=False)
        frame.columns = pd.Index([names.get(name, label) for name, label in labels.items()])
    return frame


def read_frame(replay: Replay, frame: pd.DataFrame) -> ReadFrame:
    settings = replay.settings()
    frame = with_words_as_text(with_recipe_labels(replay, frame), settings)
    for name, label in labels_by_name(frame).items():
        if name in replay.dispensable and has_mixed_types(frame[label]):  # The recipe would drop it anyway.
            frame = frame.drop(columns=[label])
    return ReadFrame(frame, *_table_of(replay, settings, frame))


def notes_on_reading(table: Table) -> list[Note]:
    reading = [note for column in table.columns.values() for note in column.notes if note.level == "warning"]
    return merged(note for note in reading if note.kind not in ABOUT_ABSENT_VALUES)


def apply_to_frame(new_replay: Callable[[], Replay], frame: pd.DataFrame) -> tuple[pd.DataFrame, list[Note]]:
    replay = new_replay()
    settings = replay.settings()
    frame, table, unchanged = read_frame(replay, frame)
    stage = replay.apply(table)
    replay.require_matches()

    def new_probe() -> Replay:
        probe = new_replay()
        probe.tables = replay.tables
        return probe

    blanked = {name for name in table.columns if settings.choice(name).missing}
    floats, nullable = _wider_types(new_probe, table, stage, frame.dtypes, blanked)
    # An empty frame does not show what its objects are, so they stay objects in every frame.
    objects = {
        id(table.columns[name].values)
        for name, label in labels_by_name(frame).items()
        if (name in blanked or settings.saved_for(name).labels)
        and frame[label].dtype == object
        and not _was_numeric(replay, name)
    }
    result = _result_frame(stage, frame, unchanged, floats, nullable, objects)
    return result, _notes(replay, table, stage)


def _result_frame(
    stage: Stage,
    frame: pd.DataFrame,
    unchanged: Mapping[int, Any],
    floats: Collection[str],
    nullable: Collection[str],
    objects: Collection[int],
) -> pd.DataFrame:
    """Build it. `unchanged` and `objects` hold the `id` of columns' cells, which survives renaming."""
    labels = labels_by_name(frame)
    edited = {name for name, column in stage.columns.items() if column.edits}
    cell_ids = {name: id(column.base.values) for name, column in stage.columns.items()}
    made: dict[str, pa.ChunkedArray | Floats] = {
        name: stage.real.numbers[name].copy() if name in floats else column_of(stage, [stage.real], name)
        for name in stage.columns
        if name in edited or cell_ids[name] not in unchanged
    }
    converted = frame_of(made, frame, edited, nullable)
    columns = {}
    for name, cell_id in cell_ids.items():
        label = labels.get(name, name)
        series = converted[label] if name in made else frame[unchanged[cell_id]].reset_index(drop=True)
        columns[label] = series.astype(object) if name not in edited and cell_id in objects else series
    result = pd.DataFrame(columns, index=pd.RangeIndex(len(frame)), copy=False).set_axis(frame.index)
    if list(result.columns) == list(frame.columns):
        result.columns = frame.columns
    result.attrs = frame.attrs
    return result


def _notes(replay: Replay, table: Table, stage: Stage) -> list[Note]:
    layout = replay.layout_notes(table, stage)
    layout = [note for note in layout if note.kind == "features_absent" or note.flag]
    return [*notes_on_reading(table), *layout, *(note for note in replay.notes if note.level != "info")]


def _table_of(replay: Replay, settings: TableSettings, frame: pd.DataFrame) -> tuple[Table, dict[int, Any]]:
    """Return the table, and the labels of the columns that reading left alone, by the `id` of their cells.

    A column that need not be read has only missing values in the table.
    """
    labels = labels_by_name(frame)
    needed = [name for name, label in labels.items() if _must_be_read(name, frame[label], replay, settings)]
    columns = {name: SourceColumn(name, "text", pa.nulls(len(frame))) for name in labels}
    table = Table(Source("DataFrame"), columns, dict.fromkeys(columns, "carried"), (), {})
    changed = set()
    if needed and len(frame):
        sheet = sheet_of(frame[[labels[name] for name in needed]])
        searchable = {name: _as_in_a_file(cells, replay, name) for name, cells in sheet.columns.items()}
        read = TableMaker(replace(sheet, columns=searchable)).make(settings.for_columns(needed))
        table = replace(table, notes=read.notes, date_orders=dict(read.date_orders))
        for name, column, cells in zip(needed, read.columns.values(), searchable.values(), strict=True):
            columns[name] = replace(column, name=name)
            if column.values is not cells.values and not column.values.equals(cells.values):
                changed.add(name)
    else:
        for name in needed:
            columns[name] = _with_no_rows(name, frame[labels[name]], replay)
            if arrow.is_numeric(columns[name].values) and not is_numeric_dtype(frame[labels[name]]):
                changed.add(name)
    for name in needed:
        if settings.choice(name).missing:  # Its type must not depend on whether these rows have the value.
            changed.add(name)
            if _was_numeric(replay, name) and not is_numeric_dtype(frame[labels[name]]):
                columns[name] = _in_floats(columns[name])
    unchanged = {id(columns[name].values): label for name, label in labels.items() if name not in changed}
    return replace(table, columns=columns), unchanged


def _must_be_read(name: str, series: "pd.Series[Any]", replay: Replay, settings: TableSettings) -> bool:
    if name in replay.reads or settings.choice(name).but(role=None, dates=None) != ColumnChoice():
        return True
    if name not in settings.found:
        return replay.inverse
    if replay.saved.recipe.model_ready and not is_numeric_dtype(series):
        return True
    if not (labels := settings.saved_for(name).labels):
        return False
    others = series[~series.isin(labels)].dropna()  # Unknown text may be another spelling of a label.
    return is_string_dtype(others) and len(others) > 0


def _as_in_a_file(cells: Cells, replay: Replay, name: str) -> Cells:
    """Where the recipe knows a column as numbers, have its text searched for them, as a file's text is."""
    if not arrow.is_text(cells.values):
        return cells
    if _was_numeric(replay, name):
        return Cells(arrow.with_nulls(cells.values, arrow.matches(cells.values, "^$")))
    if replay.saved.recipe.choice(name).missing:  # Labels stay text, even if only digits are left here.
        return replace(cells, declared=cells.declared or kind_of_non_numbers(cells.values))
    return cells


def _was_numeric(replay: Replay, name: str) -> bool:
    """Tell whether the column held numbers in the table that the recipe was fitted on."""
    found = replay.saved.recipe.saved_for(name)
    return found.kind in NUMERIC_KINDS or found.number_labels


def _in_floats(column: SourceColumn) -> SourceColumn:
    if column.filled and not arrow.is_numeric(column.values):
        return column
    return replace(column, kind="number", values=column.values.cast(pa.float64(), safe=False))


def _with_no_rows(name: str, series: "pd.Series[Any]", replay: Replay) -> SourceColumn:
    """Return an empty column of the right type, since Dask learns the result's types from an empty frame."""
    values = array_of(name, series)
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if arrow.is_numeric(values):
        return SourceColumn(name, "number", values)
    if _was_numeric(replay, name) and not pa.types.is_boolean(values.type):
        return SourceColumn(name, "number", pa.nulls(0, pa.float64()))
    is_text = arrow.is_text(values) or pa.types.is_null(values.type)
    return SourceColumn(name, "text", values.cast(arrow.TEXT) if is_text else values)


def _wider_types(
    new_replay: Callable[[], Replay], table: Table, stage: Stage, dtypes: Iterable[object], blanked: set[str]
) -> tuple[set[str], set[str]]:
    """Return the whole-number columns that could get a fraction, and those that could get a missing value.

    It goes by any possible rows, so every partition gets one type. `blanked` columns have missing codes.
    """
    whole = [column for column in stage.columns.values() if pa.types.is_integer(column.base.values.type)]
    repaired = {column.name for column in whole if column.edits and not column.rescaled}
    read = {id(column.values) for column in table.columns.values()}
    made = {column.name for column in whole if id(column.base.values) not in read}
    at_risk = set(stage.columns) if blanked else made
    if not repaired and not at_risk:
        return set(), set()
    probe = new_replay()  # Its notes are of no interest.
    labelled = {name for name, found in probe.saved.recipe.found.items() if found.kind == "category"}
    extremes = {
        name: _extreme_values(column, dtype, name in blanked, name in labelled)
        for (name, column), dtype in zip(table.columns.items(), dtypes, strict=True)
    }
    try:
        tried = probe.apply(replace(table, columns=extremes))
    except Refusal:
        return repaired, at_risk
    fractions = {name for name in repaired if (tried.real.numbers[name] % 1 > 0).any()}
    return fractions, {name for name in at_risk if column_of(tried, [tried.real], name).null_count}


def _extreme_values(column: SourceColumn, dtype: object, is_blanked: bool, is_category: bool) -> SourceColumn:
    """Return the column with three cells that are the hardest for a step to keep whole and filled."""
    kind = column.values.type
    if is_category and arrow.is_text(column.values):
        return replace(column, values=pa.array([_UNSEEN_LABEL, None, None], kind))
    if not pa.types.is_integer(kind):
        return replace(column, values=pa.nulls(3, kind))
    limits = np.iinfo(kind.to_pandas_dtype())
    is_always_filled = isinstance(dtype, np.dtype) and dtype.kind in "iu" and not is_blanked
    last = limits.min if is_always_filled else None
    return replace(column, values=pa.array([limits.min, limits.max, last], kind))
