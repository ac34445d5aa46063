"""A batch's column as an operand. It goes by the kind and the type, never by the rows."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..batches.batch import NUMERIC, Column
from ..numerics import arrow
from ..numerics.arrays import Flags, Floats, Ints
from ..numerics.cell_text import as_text
from .operands import Operand, without_empty_text, zoned_dates


class _NumberColumn(Operand):
    """Its floats cost nothing, so its cells are fetched only where whole numbers matter."""

    column: Column

    def __init__(self, column: Column) -> None:
        numbers = column.numbers
        super().__init__("number", None, lambda: np.isnan(numbers))
        self.column = column
        self.floats: Floats = numbers

    def __len__(self) -> int:
        return len(self.floats)

    @cached_property
    def whole(self) -> bool:
        if self.column.kind != "integer":
            return False
        return fits_int64(self.column.cells) or not arrow.is_numeric(self.column.cells)

    @cached_property
    def data(self) -> Any:
        return int64_of(self.column.cells) if self.whole else self.floats

    @property
    def digits(self) -> Any:
        cells = self.column.cells
        return cells if arrow.is_numeric(cells) and not pa.types.is_floating(cells.type) else None


class _DateColumn(Operand):
    """It is read as dates only on demand, since ISBLANK and LEFT work however it is spelled."""

    column: Column

    def __init__(self, column: Column) -> None:
        super().__init__("date", None)
        self.column = column

    def __len__(self) -> int:
        return len(self.column.cells)

    @cached_property
    def gaps(self) -> Flags:
        return self.column.gaps


def column_operand(column: Column) -> tuple[Operand, Ints | None]:
    """With codes, the operand holds a category's levels and then a gap."""
    if column.kind in NUMERIC:
        return _NumberColumn(column), None
    if column.kind == "date":
        return _DateColumn(column), None
    if column.kind == "category" and not _is_encoded_or_empty(column):
        values, codes = column._distinct.values, column._distinct.codes
        values = pa.concat_arrays([values, pa.nulls(1, values.type)])
    else:
        values, codes = column.cells, None
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    labels = Operand(
        "label", without_empty_text(values.cast(arrow.TEXT)) if arrow.is_text(values) else values
    )
    labels.column = column
    return labels, codes


def date_operand(dates: pa.Array, offsets: pa.Array | None = None) -> Operand:
    """A time of day counts from midnight."""
    if pa.types.is_time(dates.type):
        dates = dates.cast(pa.time64("us"), safe=False)
    else:
        if getattr(dates.type, "tz", None):
            dates = pc.local_timestamp(dates)
        dates = dates.cast(pa.timestamp("us"), safe=False)
    ahead = None if offsets is None else arrow.floats(offsets.cast(pa.int64()))
    return zoned_dates(int64_of(dates), np.asarray(dates.is_null()), ahead)


def with_time_zones(dates: Operand, zone: str | None) -> pa.Array:
    """Return dates with offsets as timestamps in this zone, or else as text, which can hold any zones."""
    assert dates.offsets is not None
    clocks, offsets = dates.to_arrow(), np.broadcast_to(dates.offsets, len(dates))
    minutes = pa.array(offsets // 60_000_000, from_pandas=True).cast(pa.int64())
    if zone:
        moments = pc.subtract(clocks, pc.multiply(minutes, 60_000_000).cast(pa.duration("us")))
        assumed = pc.assume_timezone(clocks, zone, ambiguous="earliest", nonexistent="latest")
        return pc.coalesce(moments.cast(assumed.type), assumed)
    encoded = minutes.dictionary_encode()
    names = [
        f"{'-' if size < 0 else '+'}{abs(size) // 60:02}:{abs(size) % 60:02}"
        for size in encoded.dictionary.to_pylist()
    ]
    zones = pa.array(names, arrow.TEXT).take(encoded.indices).fill_null("")
    return pc.binary_join_element_wise(as_text(clocks), zones, arrow.text(""))


def fits_int64(values: pa.Array) -> bool:
    return bool(pa.types.is_integer(values.type) and values.type != pa.uint64())


def int64_of(values: pa.Array) -> Ints:
    """With 0 for a gap."""
    values = values.cast(pa.int64())
    return np.asarray(values.fill_null(0) if values.null_count else values)


def _is_encoded_or_empty(column: Column) -> bool:
    if column._levels is not None:
        return False
    return bool(pa.types.is_null(column.cells.type) or pa.types.is_dictionary(column.cells.type))
