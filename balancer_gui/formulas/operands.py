"""The values that pass between the parts of a formula."""

from collections.abc import Callable
from decimal import Decimal
from functools import cached_property, reduce
from typing import Any, Literal, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..batches.batch import Column
from ..numerics import arrow
from ..numerics.arrays import Flags, Floats, Ints

Sort: TypeAlias = Literal["number", "flag", "text", "date", "label"]
"""A label is a category's value, which one file types as a number and the next as text."""

DAY = 86_400_000_000
"""In microseconds, which is how dates are held."""


class Operand:
    """A value for each row, for each level of a category, or one for all.

    | Sort   | `data`                                     |
    |--------|--------------------------------------------|
    | number | float64 with NaN at the gaps, or int64     |
    | flag   | bool, false at the gaps                    |
    | date   | int64: microseconds from 1970, by the clock |
    | text   | An Arrow `TEXT` array                      |
    | label  | An Arrow array of any type                 |
    """

    column: Column | None = None
    """The column that it is, if nothing was done to it."""
    offsets: Floats | None = None
    """For dates with time zones: how many microseconds each is ahead of UTC, or NaN if it names none."""

    def __init__(
        self, sort: Sort, data: Any, gaps: Flags | Callable[[], Flags] | None = None, digits: Any = None
    ) -> None:
        self.sort, self._data, self._gaps = sort, data, gaps
        self._digits = digits  # An Arrow array of what a float was read from.

    def __len__(self) -> int:
        return len(self.data)

    @property
    def data(self) -> Any:
        return self._data

    @property
    def whole(self) -> bool:
        return bool(self.data.dtype != np.float64)

    @cached_property
    def gaps(self) -> Flags:
        if self._gaps is not None:
            gaps = self._gaps() if callable(self._gaps) else self._gaps
            return gaps if len(gaps) == len(self) else np.broadcast_to(gaps, len(self))
        if isinstance(self.data, pa.Array):
            return np.asarray(pc.is_null(self.data, nan_is_null=True))
        return np.zeros(len(self), bool) if self.whole else np.isnan(self.data)

    @cached_property
    def floats(self) -> Floats:
        if not self.whole:
            return self.data
        floats = self.data.astype(np.float64)
        if self.gaps.any():
            floats[self.gaps] = np.nan
        return floats

    @property
    def integers(self) -> Ints:
        return self.data.astype(np.int64, copy=False)

    @property
    def digits(self) -> Any:
        return self._digits

    @property
    def for_arrow(self) -> Any:
        """Arrow repeats a scalar, where numpy repeats an array of one."""
        return self.data[0] if len(self) == 1 else self.data

    def exactly(self, rows: Ints) -> list[Decimal]:
        """Its numbers in these rows, with the digits that a float has no room for."""
        rows = rows if len(self) > 1 else np.zeros_like(rows)
        values = self.data[rows].tolist() if self.digits is None else self.digits.take(rows).to_pylist()
        return [Decimal(value) for value in values]

    def spread(self, codes: Ints) -> "Operand":
        """From levels to rows. The last level is the gap, which the code -1 picks."""
        if isinstance(self.data, pa.Array):
            rows = Operand(self.sort, self.data.take(_from_start(codes, len(self))))
        else:
            data = spread_flags(self.data, codes) if self.sort == "flag" else self.data[codes]
            digits = None if self.digits is None else self.digits.take(_from_start(codes, len(self)))
            rows = Operand(self.sort, data, lambda: spread_flags(self.gaps, codes), digits)
        rows.column = self.column
        rows.offsets = None if self.offsets is None else np.broadcast_to(self.offsets, len(self))[codes]
        return rows

    def to_arrow(self) -> pa.Array:
        if isinstance(self.data, pa.Array):
            return without_empty_text(self.data)
        kind = pa.timestamp("us") if self.sort == "date" else pa.from_numpy_dtype(self.data.dtype)
        data = _bits(self.data) if self.sort == "flag" else np.ascontiguousarray(self.data)
        filled = pa.py_buffer(~_bits(self.gaps)) if self.gaps.any() else None
        return pa.Array.from_buffers(kind, len(self), [filled, pa.py_buffer(data)])


def literal_operand(value: str | bool | Decimal | None) -> Operand:
    if isinstance(value, bool):
        return Operand("flag", np.array([value]))
    if not isinstance(value, Decimal):
        return Operand("text", pa.array([value], arrow.TEXT))
    if value.as_tuple().exponent == 0 and -(2**63) <= value < 2**63:
        return Operand("number", np.array([int(value)], np.int64))
    return Operand("number", np.array([float(value) + 0.0]), digits=pa.array([str(value)]))


def zoned_dates(clocks: Ints, gaps: Flags | None, offsets: Floats | None) -> Operand:
    dates = Operand("date", clocks, gaps)
    dates.offsets = offsets
    return dates


def clocks_beside(date: Operand, other: Operand) -> Ints:
    """Return the dates by the other dates' clocks. If either has no time zone, a clock stays as it is."""
    if date.offsets is None or other.offsets is None:
        return date.data
    return date.data + np.nan_to_num(other.offsets - date.offsets).astype(np.int64)


def chosen_dates(condition: Flags, yes: Operand, no: Operand, gaps: Flags) -> Operand:
    """Each date keeps its own time zone."""
    offsets = None
    if yes.offsets is not None or no.offsets is not None:
        offsets = np.where(
            condition, *(np.nan if date.offsets is None else date.offsets for date in (yes, no))
        )
    return zoned_dates(np.where(condition, yes.integers, no.integers), gaps, offsets)


def flag_operand(holds: Any, gaps: Flags) -> Operand:
    holds = arrow.flags(holds) if isinstance(holds, pa.Array) else holds
    return Operand("flag", holds & ~gaps, gaps)


def any_gap(*operands: Operand) -> Flags:
    # Numpy is slow to repeat one flag, so a constant that is no gap is left out.
    gaps = [operand.gaps for operand in operands if len(operand) != 1 or operand.gaps[0]]
    rows = next((len(operand) for operand in operands if len(operand) != 1), 1)
    found = reduce(np.logical_or, gaps or [operands[0].gaps])
    return found if len(found) == rows else np.broadcast_to(found, rows)


def spread_flags(flags: Flags, codes: Ints) -> Flags:
    """`flags[codes]`. Mostly one level differs from the rest, and comparing is ten times as fast."""
    for odd, compare in ((flags, np.equal), (~flags, np.not_equal)):
        if len(found := np.flatnonzero(odd)) == 1:
            return compare(codes, int(found[0]) if found[0] < len(flags) - 1 else -1)
    return flags[codes]


def without_empty_text(values: pa.Array) -> pa.Array:
    if not arrow.is_text(values) or pc.min(pc.binary_length(values)).as_py() != 0:
        return values
    return arrow.blanked(values, arrow.flags(pc.equal(pc.binary_length(values), 0)))


def as_array(result: Any) -> pa.Array:
    """Arrow answers scalars with a scalar."""
    return pa.repeat(result, 1) if isinstance(result, pa.Scalar) else result


def _from_start(codes: Ints, levels: int) -> Ints:
    return np.where(codes < 0, levels - 1, codes)


def _bits(flags: Flags) -> Any:
    return np.packbits(flags, bitorder="little")
