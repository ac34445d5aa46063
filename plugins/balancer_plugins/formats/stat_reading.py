"""Reads an SPSS, Stata or SAS file with pyreadstat, and turns its cells into Arrow columns."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from balancer_gui.api import ColumnMetadata, Context, LabelledTable, Refusal

from ..readstat_process import ReadstatFailed, TooManyCells, call
from .dates import DateFormats, as_dates

BYTE_FOR_LETTER = "ISO-8859-1"
"""Read so, text keeps all its bytes, and the host can decode it in any encoding."""
_BAD_TEXT = re.compile("decode|encoding|character set|byte sequence", re.IGNORECASE)
_DAMAGE = re.compile(
    "invalid file|unable to (?:read|seek|allocate)|expected number|claims far more|stopped on it|has no name",
    re.IGNORECASE,
)


def read_cells(
    function: str, path: Path, package: str, context: Context, *, undecoded: bool
) -> tuple[dict[str, Any], Any]:
    """Return each column's cells, and pyreadstat's account of the file."""
    try:
        cells, about = call(function, context.progress, path, encoding=BYTE_FOR_LETTER if undecoded else None)
        if None in cells:
            raise ReadstatFailed("a variable has no name")
    except TooManyCells:
        raise Refusal(
            "It holds over the limit of 500 million cells. Split it, or leave out rows or columns."
        ) from None
    except ReadstatFailed as error:
        raise _refusal(str(error), package) from None
    return cells, about


def _refusal(cause: str, package: str) -> Refusal:
    if _BAD_TEXT.search(cause):
        return Refusal(
            "Its text is not in the encoding that it names. "
            f"Choose its encoding in the import settings, or save it from {package} as Unicode.",
            flag="--encoding",
        )
    if _DAMAGE.search(cause):
        return Refusal(
            f"It is damaged, cut short, or no data file from {package} ({cause}). Get a fresh copy."
        )
    return Refusal(
        f"It holds something that Balancer cannot read ({cause}). "
        f"Save it again from {package} with the usual settings, or as CSV."
    )


def with_dates(data: LabelledTable, formats: DateFormats, format_key: str, context: Context) -> LabelledTable:
    """Turn the numbers that have a date's display format into dates. Declared missing codes become gaps."""
    columns, metadata = dict(zip(data.table.column_names, data.table.columns, strict=True)), {**data.metadata}
    for name, values in columns.items():
        about = data.about(name)
        calendar = formats.calendar(about.extra[format_key])
        if calendar is None or pa.types.is_string(values.type):
            continue
        numbers = np.asarray(values.cast(pa.float64()))
        numbers = np.where(is_declared_missing(numbers, about), np.nan, numbers)
        if (dates := as_dates(numbers, calendar, name, context)) is not None:
            columns[name] = dates
            extra = {format_key: about.extra[format_key]}
            metadata[name] = ColumnMetadata(about.label, extra=extra, measure=about.measure)
    return replace(data, table=pa.table(columns), metadata=metadata)


def is_declared_missing(numbers: Any, about: ColumnMetadata) -> Any:
    found = np.isin(numbers, [code for code in about.missing_values if not isinstance(code, str)])
    for low, high in about.missing_ranges:
        found |= (numbers >= low) & (numbers <= high)
    return found


def as_column(cells: Any, is_single: bool = False) -> pa.Array:
    """Whole numbers come as floats, and gaps in text as empty text."""
    values = pa.array(cells, from_pandas=True)
    if pa.types.is_string(values.type):
        return pc.if_else(pc.equal(values, ""), None, values)
    if pa.types.is_null(values.type) or pa.types.is_floating(values.type):
        with suppress(pa.ArrowInvalid):
            if np.fmax.reduce(np.abs(np.asarray(values.cast(pa.float64()))), initial=0) <= 2**53:
                return values.cast(pa.int64())
        return values.cast(pa.float32()) if is_single else values
    return values


def plain_code(code: Any) -> int | float | str:
    """Return 1 for 1.0."""
    if isinstance(code, float) and code.is_integer() and abs(code) <= 2**53:
        return int(code)
    return str(code) if code is None else code
