"""From a DataFrame to a sheet, and from a stage's cells back to a DataFrame."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...messages import Refusal, in_quotes, quoted
from ...numerics import arrow
from ...numerics.arrays import Floats
from ...numerics.parallel import in_parallel
from ...tables.reading.typed import typed_sheet
from ...tables.settings import TableSettings
from ...tables.sheet import Sheet, Source


def labels_by_name(frame: pd.DataFrame) -> dict[str, Any]:
    if not isinstance(frame, pd.DataFrame):
        kind = f"{type(frame).__module__.partition('.')[0]} {type(frame).__name__}".removeprefix("builtins ")
        raise Refusal(f"A recipe works on a pandas DataFrame, not on a {kind}. Make one first.")
    names = pd.Index([str(label) for label in frame.columns])
    if "" in names:
        raise Refusal("A column has an empty name. Give it one.")
    if names.has_duplicates:
        raise Refusal(f"More than one column is called {quoted(names[names.duplicated()])}. Rename them.")
    return dict(zip(names, frame.columns, strict=True))


def sheet_of(frame: pd.DataFrame) -> Sheet:
    columns = {name: array_of(name, frame[label]) for name, label in labels_by_name(frame).items()}
    return typed_sheet(pa.table(columns), Source("DataFrame"))


def with_words_as_text(frame: pd.DataFrame, settings: TableSettings) -> pd.DataFrame:
    """`pd.read_excel` mixes types where a word stands among numbers. That is no fault if it means missing."""
    for name, label in labels_by_name(frame).items():
        if settings.choice(name).missing and frame[label].dtype == object:
            try:
                array_of(name, frame[label])
            except Refusal:
                frame = frame.copy(deep=False)
                frame[label] = frame[label].map(str, na_action="ignore").astype(object)
    return frame


def array_of(name: str, series: "pd.Series[Any]") -> pa.Array:
    if _holds_ranges(series.dtype):
        series = series.cat.rename_categories(str)
    try:
        # NaN already means missing here, and turning it into null would cost a pass.
        return pa.array(series.to_numpy() if series.dtype == np.float64 else series)
    except (pa.ArrowException, OverflowError, TypeError):
        raise Refusal(
            f"Column {in_quotes(name)} has mixed types, or one that Balancer cannot hold. "
            "Convert it to numbers with pd.to_numeric, or to text with astype(str)."
        ) from None


def frame_of(
    columns: Mapping[str, pa.ChunkedArray | Floats],
    like: pd.DataFrame,
    edited: Collection[str],
    nullable: Collection[str] = (),
) -> pd.DataFrame:
    """Columns that `like` has get their labels and types from there. `nullable` ones get room for gaps."""
    labels, dtypes = labels_by_name(like), dict(zip(map(str, like.columns), like.dtypes, strict=True))

    def converted(name: str) -> Any:
        values = columns[name]
        if isinstance(values, np.ndarray):
            return values
        if values.type == pa.float64():
            return np.concatenate([arrow.floats(chunk) for chunk in values.chunks])
        dtype = dtypes.get(name)
        if isinstance(dtype, pd.CategoricalDtype) and name in edited:
            dtype = None  # Its values are numbers now, and no longer its categories.
        return _series(values, dtype, name in nullable)

    answers = in_parallel(converted, list(columns), worthwhile=len(like) > 100_000)
    return pd.DataFrame(
        dict(zip((labels.get(name, name) for name in columns), answers, strict=True)), copy=False
    )


def _series(values: pa.ChunkedArray, dtype: Any, nullable: bool) -> "pd.Series[Any]":
    """Whole numbers with gaps get a type that keeps every digit."""
    exact = pa.types.is_integer(values.type) or pa.types.is_boolean(values.type)
    if exact and (values.null_count or nullable):
        series = values.to_pandas(types_mapper=pd.ArrowDtype).convert_dtypes(dtype_backend="numpy_nullable")
    else:
        series = values.to_pandas().copy()  # Arrow's own memory is read-only.
    if not _still_fits(dtype, values.type):
        return series
    if _holds_ranges(dtype):
        return series.astype(
            pd.CategoricalDtype(dtype.categories.map(str), dtype.ordered)
        ).cat.rename_categories(dtype.categories)
    if isinstance(dtype, pd.CategoricalDtype):  # A merge may have brought in a label.
        added = pd.Index(series.dropna().unique()).difference(dtype.categories)
        dtype = pd.CategoricalDtype(dtype.categories.append(added), dtype.ordered) if len(added) else dtype
    return series.astype(dtype)


def _holds_ranges(dtype: Any) -> bool:
    """As `pd.cut` makes them. They are read as labels."""
    return isinstance(dtype, pd.CategoricalDtype) and isinstance(dtype.categories, pd.IntervalIndex)


def _still_fits(dtype: Any, kind: pa.DataType) -> bool:
    """Whether the type that a column came in suits it still. A step may have made numbers of its labels."""
    if not isinstance(dtype, pd.api.extensions.ExtensionDtype) or _holds_ranges(dtype):
        return _holds_ranges(dtype) and kind == arrow.TEXT
    was = pa.array(pd.Series([], dtype=dtype)).type
    was = was.value_type if pa.types.is_dictionary(was) else was
    return was == kind or pa.types.is_null(was) or (kind == arrow.TEXT and "string" in str(was))
