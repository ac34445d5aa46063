"""Writes an Arrow array's values as text, with just the digits that they need, and counts numbers' digits."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from . import arrow


def as_text(values: pa.Array, decimal: str = ".", *, point_zero: bool = False) -> pa.Array:
    """Return the values as text. With `point_zero`, whole floats end in '.0'."""
    kind = values.type
    if pa.types.is_dictionary(kind):
        return as_text(values.dictionary, decimal, point_zero=point_zero).take(values.indices)
    if pa.types.is_floating(kind):
        text = _float_text(values, point_zero)
    elif pa.types.is_nested(kind) or "binary" in str(kind) or isinstance(kind, pa.BaseExtensionType):
        cells = (values.cast(_with_text_dates(kind)) if pa.types.is_nested(kind) else values).to_pylist()
        return pa.array([None if cell is None else _object_text(cell) for cell in cells], arrow.TEXT)
    elif pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        text = pc.replace_substring_regex(values.cast(arrow.TEXT), r"\.0+(Z|[+-]\d+)?$", r"\1")
    elif pa.types.is_duration(kind):
        text = pc.binary_join_element_wise(values.cast(arrow.TEXT), arrow.text(kind.unit), arrow.text(" "))
    else:
        text = values.cast(arrow.TEXT)
    return pc.replace_substring(text, ".", ",") if decimal == "," and arrow.is_numeric(values) else text


def only_whole_floats(values: pa.Array | pa.ChunkedArray) -> bool:
    """Return whether all are whole floats. Written without '.0', they would be read back as integers."""
    if not pa.types.is_floating(values.type):
        return False
    if len(values) and (first := values[0].as_py()) and first % 1 > 0:
        return False
    wide = values.cast(pa.float64())
    return all(pc.all(pc.equal(part, pc.floor(part)), min_count=0).as_py() for part in (wide[:100], wide))


def most_digits(numbers: pa.Array | pa.ChunkedArray) -> int:
    """Return how many digits the longest number has, without leading zeros or those that end a fraction."""
    plain = pc.replace_substring_regex(numbers.cast(arrow.TEXT), r"(\.\d*?)0*(?:E.*)?$|E.*", r"\1")
    return pc.max(pc.binary_length(pc.replace_substring_regex(plain, r"^[-0.]+|\.", ""))).as_py() or 0


def _float_text(values: pa.Array, point_zero: bool) -> pa.Array:
    text = values.cast(arrow.TEXT)
    numbers = arrow.floats(values)
    # Arrow turns to exponents from 1e10, where people still expect plain digits.
    if (large := (np.abs(numbers) >= 1e10) & (np.abs(numbers) < 1e15)).any():
        plain = pa.array(numbers[large].astype("U32")).cast(arrow.TEXT)
        text = pc.replace_with_mask(text, large, pc.replace_substring_regex(plain, r"\.0$", ""))
    if point_zero:
        text = pc.replace_substring_regex(text, r"^(-?\d+)$", r"\1.0")
    return arrow.with_nulls(text, np.isnan(numbers))


def _with_text_dates(kind: pa.DataType) -> pa.DataType:
    """Return the type with dates as text, since Python's end at the year 9999 and at microseconds."""
    if pa.types.is_map(kind):
        return pa.map_(_with_text_dates(kind.key_type), _with_text_dates(kind.item_type))
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_with_text_dates(field.type)) for field in kind])
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        return pa.large_list(_with_text_dates(kind.value_type))
    return pa.string() if pa.types.is_temporal(kind) else kind


def _object_text(value: object) -> str:
    return value.hex() if isinstance(value, bytes) else str(value)
