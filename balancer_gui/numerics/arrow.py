"""Converts between Arrow and numpy arrays, and tests, samples, splits and edits Arrow arrays quickly."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .arrays import Flags, Floats, Ints, read_only
from .parallel import in_parallel

TEXT = pa.large_string()
_FLOAT = pa.float64()
_TEXT_TYPES = (pa.string().id, TEXT.id)


def is_text(values: pa.Array) -> bool:
    return values.type.id in _TEXT_TYPES


def is_numeric(values: pa.Array) -> bool:
    kind = values.type
    return bool(pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_decimal(kind))


def text(value: str | None) -> pa.Scalar:
    return pa.scalar(value, TEXT)


def flags(booleans: pa.Array) -> Flags:
    """Convert to numpy booleans. Null counts as false."""
    return (pc.fill_null(booleans, False) if booleans.null_count else booleans).to_numpy(zero_copy_only=False)


def as_ones_and_zeros(booleans: pa.Array) -> pa.Array:
    """Convert booleans to int8. Arrow's own cast takes ten times as long."""
    if booleans.offset or not len(booleans):
        return booleans.cast(pa.int8())
    valid, bits = booleans.buffers()
    data = pa.py_buffer(_unpack_bits(bits, booleans))
    return pa.Array.from_buffers(pa.int8(), len(booleans), [valid, data])


def flag_codes(values: pa.Array) -> Ints | None:
    """Return an int8 array's cells with -1 for null, or None unless all the others are 0 or 1."""
    if values.type != pa.int8() or not len(values):
        return None
    validity, data = values.buffers()
    cells = np.frombuffer(data, np.uint8, len(values), values.offset)
    if not values.null_count:
        return cells.view(np.int8) if cells.max() <= 1 else None
    is_valid = _unpack_bits(validity, values)
    cells = cells * is_valid
    return (cells + is_valid).view(np.int8) - 1 if cells.max() <= 1 else None


def _unpack_bits(bits: pa.Buffer, owner: pa.Array) -> NDArray[np.uint8]:
    cells = np.unpackbits(np.frombuffer(bits, np.uint8), count=owner.offset + len(owner), bitorder="little")
    return cells[owner.offset :]


def matches(values: pa.Array, pattern: str) -> Flags:
    return flags(pc.match_substring_regex(values, pattern)) if len(values) else np.zeros(0, bool)


def ascii_pattern(pattern: str, values: pa.Array) -> str:
    """Put ASCII for Unicode classes in brackets, which are slow to compile, if the values are all ASCII."""
    if not pc.all(pc.string_is_ascii(values), min_count=0).as_py():
        return pattern
    return pattern.replace(r"\pL", "A-Za-z").replace(r"\pN", "0-9").replace(r"\p{Sc}", "$")


def floats(values: pa.Array) -> Floats:
    """Convert to numpy floats. Null becomes NaN."""
    if pa.types.is_decimal(values.type):
        values = values.cast(TEXT)  # The direct cast is not correctly rounded.
    values = values if values.type == _FLOAT else values.cast(_FLOAT, safe=False)
    return values.to_numpy(zero_copy_only=False)


def floats_as_shown(values: pa.Array) -> Floats:
    """Convert to floats by the digits shown, so that a 32-bit 0.1 is 0.1 and not 0.10000000149."""
    return floats(values.cast(TEXT) if values.type == pa.float32() else values)


def matrix(columns: Sequence[pa.Array], rows: int) -> Floats:
    """Return rows by columns. Floats that are adjacent in memory, as a DataFrame's are, are not copied."""
    if columns and all(column.type == pa.float64() and not column.null_count for column in columns):
        starts = [column.buffers()[1].address + 8 * column.offset for column in columns]
        if starts == list(range(starts[0], starts[0] + 8 * rows * len(columns), 8 * rows)):
            memory = pa.foreign_buffer(starts[0], 8 * rows * len(columns), base=columns)
            return read_only(np.frombuffer(memory, np.float64).reshape(len(columns), rows).T)
    numbers = np.empty((rows, len(columns)), order="F")

    def fill(position: int) -> None:
        numbers[:, position] = floats(columns[position])

    list(in_parallel(fill, range(len(columns)), worthwhile=rows > 100_000))
    return numbers


def split_evenly(values: pa.Array, count: int) -> list[pa.Array]:
    """Separate `count` columns that were joined end to end so that one call could serve them all."""
    rows = len(values) // count
    return [values.slice(position * rows, rows) for position in range(count)]


def with_nulls(values: pa.Array, where: Flags) -> pa.Array:
    return pc.if_else(where, pa.scalar(None, values.type), values) if where.any() else values


def take_or_null(values: pa.Array, positions: Ints) -> pa.Array:
    """Return the values at these positions, and null for a negative position."""
    return values.take(pa.array(positions, mask=positions < 0))


def sample(values: pa.Array, size: int = 1000) -> pa.Array:
    """Return non-null cells that are spaced evenly along the column."""
    if len(values) <= size:
        return values.drop_null() if values.null_count else values
    valid = np.flatnonzero(flags(values.is_valid())) if values.null_count else None
    count = len(values) if valid is None else len(valid)
    chosen = np.linspace(0, count - 1, min(size, count)).astype(np.intp)
    return values.take(chosen if valid is None else valid[chosen])


def raw_bytes(values: pa.Array) -> NDArray[np.uint8]:
    """Return all the text of a `TEXT` array, end to end, without a copy."""
    _, offsets, data = values.buffers()
    if not len(values) or data is None:
        return np.empty(0, np.uint8)
    ends = np.frombuffer(offsets, np.int64)
    return np.frombuffer(data, np.uint8)[ends[values.offset] : ends[values.offset + len(values)]]


def cell_ends(values: pa.Array) -> Ints:
    """Return where in `raw_bytes` the first cell starts, and then where each cell ends."""
    ends = np.frombuffer(values.buffers()[1], np.int64)[values.offset :][: len(values) + 1]
    return ends - ends[0] if len(ends) and ends[0] else ends


def with_byte_replaced(values: pa.Array, old: str, new: str) -> pa.Array:
    """Replace an ASCII character in a `TEXT` array. Arrow's own function takes several times as long."""
    letters = raw_bytes(values)
    replaced = (letters == ord(old)).view(np.uint8)
    replaced *= ord(old) ^ ord(new)
    replaced ^= letters
    valid = pa.array(flags(values.is_valid())).buffers()[1] if values.null_count else None
    buffers = [valid, pa.py_buffer(cell_ends(values)), pa.py_buffer(replaced)]
    return pa.Array.from_buffers(TEXT, len(values), buffers)
