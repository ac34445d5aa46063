"""Reading with pyreadstat."""

import datetime
import io
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from balancer_gui.api import Context, Refusal

_MOST_CELLS = 500_000_000
_READS_AT_ONCE = 5000


def read_cells(
    read: Callable[..., Any], path: Path, package: str, context: Context
) -> tuple[dict[str, Any], Any]:
    """Each column's cells, and pyreadstat's account of the file."""
    try:
        with _WatchedFile(path, context) as file, warnings.catch_warnings(action="ignore"):
            _, about = read(file, metadataonly=True, output_format="dict")
            _check_size(about, file.size)
            file.seek(0)
            return read(file, user_missing=True, output_format="dict")
    except (Refusal, MemoryError):
        raise
    except Exception as error:
        context.progress(1)  # The fault may only be that the analyst cancelled.
        if isinstance(error, UnicodeError) or "encoding" in str(error) or "character set" in str(error):
            raise Refusal(
                "Its text is not in the encoding that it names. "
                f"Open it in {package}, and save it as Unicode."
            ) from None
        raise Refusal(
            f"It is damaged, cut short, or not a {package} data file ({str(error).rstrip('.')}). "
            "Get a fresh copy."
        ) from None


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


def _check_size(about: Any, size: int) -> None:
    """Memory is set aside for as many rows as the header claims."""
    cells = (about.number_rows or 0) * about.number_columns
    if cells > 2000 * size:
        raise Refusal("It is damaged: it claims far more rows than it can hold. Get a fresh copy.")
    if cells > _MOST_CELLS:
        raise Refusal("It holds over the limit of 500 million cells. Split it, or leave out rows or columns.")


class _WatchedFile(io.BufferedReader):
    """The library offers no other way to show progress, to cancel, or to let other threads run."""

    def __init__(self, path: Path, context: Context) -> None:
        super().__init__(io.FileIO(path))
        self.size, self._context, self._reads = path.stat().st_size, context, 0

    def read(self, size: int | None = -1) -> bytes:
        self._reads += 1
        if not self._reads % _READS_AT_ONCE:
            self._context.progress(min(self.tell() / self.size, 1))
        return super().read(min(size or 0, self.size) if size != -1 else size)
