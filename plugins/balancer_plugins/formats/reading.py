"""Reads an SPSS, Stata or SAS file with pyreadstat into Arrow columns and dates, or says why it cannot."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from balancer_gui.api import ColumnMetadata, Context, LabelledTable, Message, Refusal, Text

from ..readstat_process import ImpossibleRowCount, ReadstatCrashed, ReadstatFailed, TooManyCells, call
from .dates import DateFormats, as_dates

LOSSLESS_ENCODING = "ISO-8859-1"
"""Text that is read in this keeps all its bytes, so the host can decode it in any encoding."""
_BAD_TEXT = re.compile("decode|encoding|character set|byte sequence", re.IGNORECASE)
_DAMAGE = re.compile("invalid file|unable to (?:read|seek|allocate)|expected number", re.IGNORECASE)


def read_cells(
    function: str, path: Path, package: str, context: Context, *, undecoded: bool
) -> tuple[dict[str, Any], Any]:
    """Return each column's cells, and pyreadstat's metadata of the file."""
    encoding = LOSSLESS_ENCODING if undecoded else None
    try:
        cells, header = call(function, context.progress, path, encoding=encoding)
    except ReadstatFailed as error:
        raise _refusal(error, package) from None
    if None in cells:
        raise _damaged(package, Message("a variable has no name"))
    return cells, header


def _refusal(error: ReadstatFailed, package: str) -> Refusal:
    cause = str(error)
    if isinstance(error, TooManyCells):
        return Refusal.of(
            "too_many_cells",
            "The table has more than 500 million cells, which is the limit. "
            "Split it into smaller files, or remove some rows or columns.",
        )
    if isinstance(error, ReadstatCrashed):
        return _damaged(package, Message("the file reader crashed"))
    if isinstance(error, ImpossibleRowCount):
        return _damaged(package, Message("it declares more rows than it can contain"))
    if _BAD_TEXT.search(cause):
        return Refusal.of(
            "wrong_encoding",
            "The text in the file does not match its declared encoding. "
            "Choose the encoding in the import settings, or save the file from {package} as Unicode.",
            package=package,
            flag="--encoding",
        )
    if _DAMAGE.search(cause):
        return _damaged(package, cause)
    return Refusal.of(
        "unsupported_file",
        "Balancer cannot read part of the file ({cause}). "
        "Save it again from {package} with the default settings, or as CSV.",
        package=package,
        cause=cause,
    )


def _damaged(package: str, cause: Text) -> Refusal:
    return Refusal.of(
        "damaged_file",
        "The file is damaged or incomplete, or it is not a data file from {package} ({cause}). "
        "Get a new copy of the file.",
        package=package,
        cause=cause,
    )


def with_dates(data: LabelledTable, formats: DateFormats, format_key: str, context: Context) -> LabelledTable:
    """Turn numbers with a date's display format into dates. Codes that are declared missing become null."""
    columns = dict(zip(data.table.column_names, data.table.columns, strict=True))
    metadata = dict(data.metadata)
    for name, values in columns.items():
        about = data.about(name)
        calendar = formats.calendar(about.extra[format_key])
        if calendar is None or pa.types.is_string(values.type):
            continue
        numbers = np.asarray(values.cast(pa.float64()))
        numbers = np.where(is_declared_missing(numbers, about), np.nan, numbers)
        if (dates := as_dates(numbers, calendar, context.for_column(name))) is not None:
            columns[name] = dates
            extra = {format_key: about.extra[format_key]}
            metadata[name] = ColumnMetadata(about.label, extra=extra, measure=about.measure)
    return replace(data, table=pa.table(columns), metadata=metadata)


def is_declared_missing(numbers: Any, about: ColumnMetadata) -> Any:
    found = np.isin(numbers, [code for code in about.missing_values if not isinstance(code, str)])
    for low, high in about.missing_ranges:
        found |= (numbers >= low) & (numbers <= high)
    return found


def as_column(cells: Any, is_float32: bool = False) -> pa.Array:
    """Restore the integers that pyreadstat gives as floats, and the missing text that it gives as empty."""
    values = pa.array(cells, from_pandas=True)
    if pa.types.is_string(values.type):
        return pc.if_else(pc.equal(values, ""), None, values)
    if pa.types.is_null(values.type) or pa.types.is_floating(values.type):
        with suppress(pa.ArrowInvalid):
            if np.fmax.reduce(np.abs(np.asarray(values.cast(pa.float64()))), initial=0) <= 2**53:
                return values.cast(pa.int64())
        return values.cast(pa.float32()) if is_float32 else values
    return values


def normalised_code(code: Any) -> int | float | str:
    """Return the code as labels are keyed by it, so 1 for 1.0."""
    if isinstance(code, float) and code.is_integer() and abs(code) <= 2**53:
        return int(code)
    return str(code) if code is None else code


def value_labels(header: Any, name: str) -> dict[Any, str]:
    return {normalised_code(code): text for code, text in header.variable_value_labels.get(name, {}).items()}
