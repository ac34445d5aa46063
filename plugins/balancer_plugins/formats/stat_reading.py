"""Reading with pyreadstat."""

import datetime
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from balancer_gui.api import Context, Refusal

from ..readstat_process import ReadstatFailed, TooManyCells, call


def read_cells(function: str, path: Path, package: str, context: Context) -> tuple[dict[str, Any], Any]:
    """Each column's cells, and pyreadstat's account of the file."""
    try:
        cells, about = call(function, context.progress, path)
        if None in cells:
            raise ReadstatFailed("a variable has no name")
    except TooManyCells:
        raise Refusal(
            "It holds over the limit of 500 million cells. Split it, or leave out rows or columns."
        ) from None
    except ReadstatFailed as error:
        if any(word in str(error) for word in ("decode", "encoding", "character set")):
            raise Refusal(
                "It is damaged, or its text is not in the encoding that it names. "
                f"Save it from {package} as Unicode."
            ) from None
        raise Refusal(
            f"It is damaged, cut short, or no data file from {package} ({error}). Get a fresh copy."
        ) from None
    if about.durations:
        template = (
            "{columns} {columns:holds|hold} times of a day or more, which are read as numbers of {unit}."
        )
        unit = "milliseconds" if package == "Stata" else "seconds"
        context.note("durations_as_numbers", template, columns=about.durations, unit=unit)
    return cells, about


def as_column(cells: Any, is_single: bool = False) -> pa.Array:
    """Whole numbers come as floats, gaps in text as empty text, and moments with rounding errors."""
    values = pa.array(cells, from_pandas=True)
    if pa.types.is_string(values.type):
        return pc.if_else(pc.equal(values, ""), None, values)
    if pa.types.is_timestamp(values.type):
        values = pc.round_temporal(values, unit="millisecond").cast(pa.timestamp("ms"))
        with suppress(pa.ArrowInvalid):
            return values.cast(pa.timestamp("s"))
    if pa.types.is_null(values.type) or pa.types.is_floating(values.type):
        with suppress(pa.ArrowInvalid):
            if np.fmax.reduce(np.abs(np.asarray(values.cast(pa.float64()))), initial=0) <= 2**53:
                return values.cast(pa.int64())
        return values.cast(pa.float32()) if is_single else values
    return values


def plain_code(code: Any) -> int | float | str:
    """1.0 is 1. A code on a date is of no use to anyone, but must not stop the file."""
    if isinstance(code, float) and code.is_integer() and abs(code) <= 2**53:
        return int(code)
    return str(code) if isinstance(code, datetime.date | datetime.time) or code is None else code
