"""Defines `Operand`, the array of values that a formula's functions take and return.

It also makes operands from columns and literals, converts them to Arrow, and aligns their time zones.
"""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, reduce
from typing import Any, Literal, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..batches.batch import NUMERIC_KINDS, Column
from ..numerics import arrow
from ..numerics.arrays import Flags, Floats, Ints
from ..numerics.cell_text import as_text

OperandKind: TypeAlias = Literal["number", "boolean", "text", "date", "label"]
"""A label is a category's value, which one file types as a number and the next as text."""

DAY = 86_400_000_000
"""Dates are held in microseconds, and a day has this many."""


@dataclass(eq=False, repr=False)
class Operand:
    """An operand holds a value for each row, one for each level of a category, or one for all.

    | Kind    | `data`                                       |
    |---------|----------------------------------------------|
    | number  | float64 with NaN where missing, or int64     |
    | boolean | bool, false where missing                    |
    | date    | int64: microseconds from 1970, in local time |
    | text    | An Arrow `TEXT` array                        |
    | label   | An Arrow array of any type                   |
    """

    kind: OperandKind
    data: Any
    _missing: Flags | Callable[[], Flags] | None = None
    digits: Any = None
    """This is the Arrow array that its floats were read from, if any. It may hold more digits."""
    column: Column | None = None
    """This is the column that it came from, if nothing was done to its values."""
    offsets: Floats | None = None
    """Each date is so many microseconds ahead of UTC, or NaN if it names no time zone."""

    def __len__(self) -> int:
        return len(self.data)

    @property
    def whole(self) -> bool:
        """Return whether it holds integers or booleans, on which arithmetic is exact."""
        return bool(self.data.dtype != np.float64)

    @cached_property
    def missing(self) -> Flags:
        if self._missing is not None:
            missing = self._missing() if callable(self._missing) else self._missing
            return missing if len(missing) == len(self) else np.broadcast_to(missing, len(self))
        if isinstance(self.data, pa.Array):
            return np.asarray(pc.is_null(self.data, nan_is_null=True))
        return np.zeros(len(self), bool) if self.whole else np.isnan(self.data)

    @cached_property
    def floats(self) -> Floats:
        if not self.whole:
            return self.data
        floats = self.data.astype(np.float64)
        if self.missing.any():
            floats[self.missing] = np.nan
        return floats

    @property
    def integers(self) -> Ints:
        return self.data.astype(np.int64, copy=False)

    @property
    def for_arrow(self) -> Any:
        """Return the data for an Arrow function. Arrow broadcasts a scalar, but not an array of one."""
        return self.data[0] if len(self) == 1 else self.data

    def as_decimals(self, rows: Ints) -> list[Decimal]:
        """Return the numbers in these rows, with the digits that a float has no room for."""
        rows = rows if len(self) > 1 else np.zeros_like(rows)
        values = self.data[rows].tolist() if self.digits is None else self.digits.take(rows).to_pylist()
        return [Decimal(value) for value in values]

    def by_row(self, codes: Ints) -> "Operand":
        """Go from a value for each level to one for each row. The code -1 picks the last level: missing."""
        if isinstance(self.data, pa.Array):
            return Operand(self.kind, self.data.take(_non_negative(codes, len(self))), column=self.column)
        data = flags_by_row(self.data, codes) if self.kind == "boolean" else self.data[codes]
        digits = None if self.digits is None else self.digits.take(_non_negative(codes, len(self)))
        offsets = None if self.offsets is None else np.broadcast_to(self.offsets, len(self))[codes]
        return Operand(
            self.kind, data, lambda: flags_by_row(self.missing, codes), digits, self.column, offsets
        )

    def to_arrow(self) -> pa.Array:
        if isinstance(self.data, pa.Array):
            return _without_empty_text(self.data)
        arrow_type = pa.timestamp("us") if self.kind == "date" else pa.from_numpy_dtype(self.data.dtype)
        data = _pack_bits(self.data) if self.kind == "boolean" else np.ascontiguousarray(self.data)
        validity = pa.py_buffer(~_pack_bits(self.missing)) if self.missing.any() else None
        return pa.Array.from_buffers(arrow_type, len(self), [validity, pa.py_buffer(data)])


class _NumberColumn(Operand):
    """A numeric column. Its floats cost nothing, so its cells are fetched only where whole numbers matter."""

    column: Column

    def __init__(self, column: Column) -> None:
        self.kind = "number"
        self.column = column
        self.floats: Floats = column.numbers
        self._missing = lambda: np.isnan(column.numbers)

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

    @cached_property
    def digits(self) -> Any:
        cells = self.column.cells
        return cells if arrow.is_numeric(cells) and not pa.types.is_floating(cells.type) else None


class _DateColumn(Operand):
    """A date column, parsed only on demand, since ISBLANK and LEFT work however the dates are spelled."""

    column: Column

    def __len__(self) -> int:
        return len(self.column.cells)

    @cached_property
    def missing(self) -> Flags:
        return self.column.gaps


def column_operand(column: Column) -> tuple[Operand, Ints | None]:
    """Return the column as an operand, which depends on its kind and type, and never on its rows.

    For a category, also return each row's code. The operand then holds its levels and one missing value.
    """
    if column.kind in NUMERIC_KINDS:
        return _NumberColumn(column), None
    if column.kind == "date":
        return _DateColumn("date", None, column=column), None
    if column.kind == "category" and not _is_encoded_or_empty(column):
        levels = column._distinct
        values = pa.concat_arrays([levels.values, pa.nulls(1, levels.values.type)])
        codes = levels.codes
    else:
        values = column.cells
        codes = None
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if arrow.is_text(values):
        values = _without_empty_text(values.cast(arrow.TEXT))
    return Operand("label", values, column=column), codes


def date_operand(dates: pa.Array, offsets: pa.Array | None = None) -> Operand:
    """Return Arrow dates or times as an operand. A time of day counts from midnight."""
    if pa.types.is_time(dates.type):
        dates = dates.cast(pa.time64("us"), safe=False)
    else:
        if getattr(dates.type, "tz", None):
            dates = pc.local_timestamp(dates)
        dates = dates.cast(pa.timestamp("us"), safe=False)
    ahead = None if offsets is None else arrow.floats(offsets.cast(pa.int64()))
    return Operand("date", int64_of(dates), np.asarray(dates.is_null()), offsets=ahead)


def literal_operand(value: str | bool | Decimal | None) -> Operand:
    if isinstance(value, bool):
        return Operand("boolean", np.array([value]))
    if not isinstance(value, Decimal):
        return Operand("text", pa.array([value], arrow.TEXT))
    if value.as_tuple().exponent == 0 and -(2**63) <= value < 2**63:
        return Operand("number", np.array([int(value)], np.int64))
    return Operand("number", np.array([float(value) + 0.0]), digits=pa.array([str(value)]))


def in_zone_of(date: Operand, other: Operand) -> Ints:
    """Return the dates in the other dates' local time. If either has no time zone, they stay as they are."""
    if date.offsets is None or other.offsets is None:
        return date.data
    return date.data + np.nan_to_num(other.offsets - date.offsets).astype(np.int64)


def choose_dates(condition: Flags, yes: Operand, no: Operand, missing: Flags) -> Operand:
    """Take `yes` where the condition holds, and `no` elsewhere. Each date keeps its own time zone."""
    offsets = None
    if yes.offsets is not None or no.offsets is not None:
        both = (np.nan if date.offsets is None else date.offsets for date in (yes, no))
        offsets = np.where(condition, *both)
    return Operand("date", np.where(condition, yes.integers, no.integers), missing, offsets=offsets)


def boolean_operand(holds: Flags, missing: Flags) -> Operand:
    return Operand("boolean", holds & ~missing, missing)


def any_missing(*operands: Operand) -> Flags:
    # Numpy is slow to repeat one boolean, so a constant that is not missing is left out.
    missing = [operand.missing for operand in operands if len(operand) != 1 or operand.missing[0]]
    rows = next((len(operand) for operand in operands if len(operand) != 1), 1)
    found = reduce(np.logical_or, missing or [operands[0].missing])
    return found if len(found) == rows else np.broadcast_to(found, rows)


def flags_by_row(flags: Flags, codes: Ints) -> Flags:
    """Return `flags[codes]`. Often one level differs from the rest, and comparing is ten times as fast."""
    for odd, compare in ((flags, np.equal), (~flags, np.not_equal)):
        if len(found := np.flatnonzero(odd)) == 1:
            return compare(codes, int(found[0]) if found[0] < len(flags) - 1 else -1)
    return flags[codes]


def as_array(result: Any) -> pa.Array:
    """Return an array even where Arrow answered scalars with a scalar."""
    return pa.repeat(result, 1) if isinstance(result, pa.Scalar) else result


def with_time_zones(dates: Operand, zone: str | None) -> pa.Array:
    """Return dates with offsets as timestamps in this zone, or else as text, which can hold any zones."""
    assert dates.offsets is not None
    local_times = dates.to_arrow()
    offsets = np.broadcast_to(dates.offsets, len(dates))
    minutes = pa.array(offsets // 60_000_000, from_pandas=True).cast(pa.int64())
    if zone:
        moments = pc.subtract(local_times, pc.multiply(minutes, 60_000_000).cast(pa.duration("us")))
        assumed = pc.assume_timezone(local_times, zone, ambiguous="earliest", nonexistent="latest")
        return pc.coalesce(moments.cast(assumed.type), assumed)
    encoded = minutes.dictionary_encode()
    names = [
        f"{'-' if offset < 0 else '+'}{abs(offset) // 60:02}:{abs(offset) % 60:02}"
        for offset in encoded.dictionary.to_pylist()
    ]
    zones = pa.array(names, arrow.TEXT).take(encoded.indices).fill_null("")
    return pc.binary_join_element_wise(as_text(local_times), zones, arrow.text(""))


def fits_int64(values: pa.Array) -> bool:
    return bool(pa.types.is_integer(values.type) and values.type != pa.uint64())


def int64_of(values: pa.Array) -> Ints:
    """Convert to numpy integers, with 0 for a missing value."""
    values = values.cast(pa.int64())
    return np.asarray(values.fill_null(0) if values.null_count else values)


def _without_empty_text(values: pa.Array) -> pa.Array:
    if not arrow.is_text(values) or pc.min(pc.binary_length(values)).as_py() != 0:
        return values
    return arrow.with_nulls(values, arrow.flags(pc.equal(pc.binary_length(values), 0)))


def _non_negative(codes: Ints, levels: int) -> Ints:
    return np.where(codes < 0, levels - 1, codes)


def _pack_bits(flags: Flags) -> Any:
    return np.packbits(flags, bitorder="little")


def _is_encoded_or_empty(column: Column) -> bool:
    if column._levels is not None:
        return False
    return bool(pa.types.is_null(column.cells.type) or pa.types.is_dictionary(column.cells.type))
