"""Converts a pandas DataFrame to the engine's input (a `Sheet`), and results back with the same dtypes."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from ...messages import Message, Refusal
from ...numerics import arrow
from ...numerics.arrays import Floats
from ...numerics.parallel import in_parallel
from ...numerics.progress import Progress
from ...tables.formats import Formats
from ...tables.reading.parquet_reader import sheet_from_arrow
from ...tables.reading.table_input import TableInput
from ...tables.settings import Reading, TableSettings
from ...tables.sheet import Sheet, Source
from ..other_tables import TableFiles

OtherTables = Mapping[str, pd.DataFrame | str | os.PathLike[str]]
"""Each other table that steps name is given as a DataFrame or as a file."""
FrameColumns: TypeAlias = dict[str, pa.ChunkedArray | Floats]


def labels_by_name(frame: pd.DataFrame) -> dict[str, Any]:
    """Map each column's name as text to its label in the DataFrame, which may be of any type."""
    if not isinstance(frame, pd.DataFrame):
        kind = f"{type(frame).__module__.partition('.')[0]} {type(frame).__name__}".removeprefix("builtins ")
        template = Message(
            "A recipe needs a pandas DataFrame, but it got a {type}. Convert the data to a DataFrame first."
        )
        raise Refusal.of("not_a_dataframe", template, type=kind)
    names = pd.Index([str(label) for label in frame.columns])
    if "" in names:
        raise Refusal.of("empty_column_name", "A column has no name. Give it a name.")
    if names.has_duplicates:
        template = Message("More than one column is called {names!q}. Rename them.")
        raise Refusal.of("duplicate_column_names", template, names=list(names[names.duplicated()]))
    return dict(zip(names, frame.columns, strict=True))


def sheet_of(frame: pd.DataFrame) -> Sheet:
    columns = {name: array_of(name, frame[label]) for name, label in labels_by_name(frame).items()}
    return sheet_from_arrow(pa.table(columns), Source("DataFrame"))


def with_words_as_text(frame: pd.DataFrame, settings: TableSettings) -> pd.DataFrame:
    """Turn mixed columns into text if a word in them may mean missing. `pd.read_excel` makes such columns."""
    for name, label in labels_by_name(frame).items():
        if settings.choice(name).missing and has_mixed_types(frame[label]):
            frame = frame.copy(deep=False)
            frame[label] = frame[label].map(str, na_action="ignore").astype(object)
    return frame


def has_mixed_types(series: "pd.Series[Any]") -> bool:
    try:
        if series.dtype == object:
            array_of(str(series.name), series)
    except Refusal:
        return True
    return False


def array_of(name: str, series: "pd.Series[Any]") -> pa.Array:
    if _holds_intervals(series.dtype):
        series = series.cat.rename_categories(str)
    try:
        # NaN already means missing here, and turning it into null would cost a pass.
        return pa.array(series.to_numpy() if series.dtype == np.float64 else series)
    except (pa.ArrowException, OverflowError, TypeError):
        template = Message(
            "Column {name!q} has mixed types or an unsupported type. "
            "Convert it to numbers with pd.to_numeric, or to text with astype(str)."
        )
        raise Refusal.of("mixed_types", template, name=name) from None


def frame_of(
    columns: FrameColumns, like: pd.DataFrame, edited: Collection[str], nullable: Collection[str] = ()
) -> pd.DataFrame:
    """Build a DataFrame with the labels and types of `like`. `nullable` columns can hold missing values."""
    labels = labels_by_name(like)
    dtypes = dict(zip(map(str, like.columns), like.dtypes, strict=True))

    def convert(name: str) -> Any:
        values = columns[name]
        if isinstance(values, np.ndarray):
            return values
        if values.type == pa.float64():
            return np.concatenate([arrow.floats(chunk) for chunk in values.chunks])
        dtype = dtypes.get(name)
        if isinstance(dtype, pd.CategoricalDtype) and name in edited:
            dtype = None  # Its values have become numbers, rather than its categories.
        return _series(values, dtype, name in nullable)

    series = in_parallel(convert, list(columns), worthwhile=len(like) > 100_000)
    new_labels = [labels.get(name, name) for name in columns]
    return pd.DataFrame(dict(zip(new_labels, series, strict=True)), copy=False)


def _series(values: pa.ChunkedArray, dtype: Any, nullable: bool) -> "pd.Series[Any]":
    """Convert the cells. Whole numbers with missing values get a type that keeps every digit."""
    exact = pa.types.is_integer(values.type) or pa.types.is_boolean(values.type)
    if exact and (values.null_count or nullable):
        series = values.to_pandas(types_mapper=pd.ArrowDtype).convert_dtypes(dtype_backend="numpy_nullable")
    else:
        series = values.to_pandas().copy()  # Arrow's own memory is read-only.
    if not _still_fits(dtype, values.type):
        return series
    if _holds_intervals(dtype):
        as_labels = pd.CategoricalDtype(dtype.categories.map(str), dtype.ordered)
        return series.astype(as_labels).cat.rename_categories(dtype.categories)
    if isinstance(dtype, pd.CategoricalDtype):  # A merge may have brought in a label.
        added = pd.Index(series.dropna().unique()).difference(dtype.categories)
        dtype = pd.CategoricalDtype(dtype.categories.append(added), dtype.ordered) if len(added) else dtype
    return series.astype(dtype)


def _holds_intervals(dtype: Any) -> bool:
    """Tell whether these are the intervals that `pd.cut` makes, which are read as labels."""
    return isinstance(dtype, pd.CategoricalDtype) and isinstance(dtype.categories, pd.IntervalIndex)


def _still_fits(dtype: Any, kind: pa.DataType) -> bool:
    """Tell whether a column's original type still suits it. A step may have made numbers of its labels."""
    if not isinstance(dtype, pd.api.extensions.ExtensionDtype) or _holds_intervals(dtype):
        return _holds_intervals(dtype) and kind == arrow.TEXT
    old = pa.array(pd.Series([], dtype=dtype)).type
    old = old.value_type if pa.types.is_dictionary(old) else old
    return old == kind or pa.types.is_null(old) or (kind == arrow.TEXT and "string" in str(old))


@dataclass(frozen=True, eq=False)
class _FrameInput:
    frame: pd.DataFrame
    paths = ()

    def read(self, reading: Reading, progress: Progress, formats: Formats) -> Sheet:
        return sheet_of(self.frame)


def table_files(tables: OtherTables | None) -> TableFiles:
    return {
        name: _FrameInput(table) if isinstance(table, pd.DataFrame) else TableInput(Path(table))
        for name, table in (tables or {}).items()
    }
