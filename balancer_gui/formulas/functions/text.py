"""Implements a formula's & operator, and its text functions such as LEFT, TRIM, CONTAINS and VALUE.

Empty text stays text inside a formula, and becomes a missing value only in the formula's result.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...numerics import arrow
from ...numerics.arrays import Floats
from ..calls import Call, parse_numbers
from ..operands import Operand, any_missing, as_array, boolean_operand, int64_of

_LONGEST = 2**30


def join(call: Call) -> Operand:
    parts = call.text(0).for_arrow, call.text(1).for_arrow
    return Operand("text", as_array(pc.binary_join_element_wise(*parts, arrow.text(""))))


def left(call: Call) -> Operand:
    count = _count(call, 1)
    return _substring(call, np.zeros(1), count, invalid=count < 0)


def right(call: Call) -> Operand:
    count = _count(call, 1)
    return _substring(call, -count, np.where(count > 0, _LONGEST, 0), invalid=count < 0)


def middle(call: Call) -> Operand:
    start = _count(call, 1) - 1
    count = _count(call, 2)
    return _substring(call, start, start + count, invalid=(start < 0) | (count < 0))


def length(call: Call) -> Operand:
    text = call.text(0)
    return Operand("number", int64_of(pc.utf8_length(text.data)), text.missing)


def trim(call: Call) -> Operand:
    return Operand("text", pc.replace_substring_regex(pc.utf8_trim(call.text(0).data, " "), "  +", " "))


def upper(call: Call) -> Operand:
    # Arrow gives ß a capital that spreadsheets, and most writers, do not use.
    return Operand("text", pc.replace_substring(pc.utf8_upper(call.text(0).data), "ẞ", "ß"))


def lower(call: Call) -> Operand:
    return Operand("text", pc.utf8_lower(call.text(0).data))


def contains(call: Call) -> Operand:
    text = fold_case(call.text(0))
    part = fold_case(call.text(1))
    missing = any_missing(text, part)
    if len(part) == 1:
        found = pc.match_substring(text.data, part.data[0].as_py() or "")
        return boolean_operand(arrow.flags(found), missing)
    pairs = zip(_as_list(text, len(missing)), _as_list(part, len(missing)), strict=True)
    return boolean_operand(np.array([piece in whole for whole, piece in pairs], bool), missing)


def value(call: Call) -> Operand:
    if call.operands[0].kind in ("number", "date"):
        return Operand("number", call.number(0).floats)
    text = call.text(0)
    numbers = parse_numbers(text.data)
    call.report("not_a_number", numbers.missing & arrow.matches(text.data, r"\S"))
    return numbers


def compose_accents(text: Operand) -> Operand:
    """Make an accent the same whether it is stored with its letter or after it."""
    return text if _is_ascii(text) else Operand("text", pc.utf8_normalize(text.data, "NFC"))


def fold_case(text: Operand) -> Operand:
    """Remove letter case. Turkish pairs i with İ and ı with I, so all four are folded together."""
    if _is_ascii(text):
        return Operand("text", pc.ascii_lower(text.data))
    return Operand("text", pc.replace_substring(pc.utf8_lower(compose_accents(text).data), "ı", "i"))


def _is_ascii(text: Operand) -> bool:
    return bool(arrow.raw_bytes(text.data).max(initial=0) < 128)


def _count(call: Call, index: int) -> Floats:
    return np.floor(call.number(index).floats.clip(-1, _LONGEST)) if index < len(call) else np.ones(1)


def _substring(call: Call, start: Any, stop: Any, invalid: Any) -> Operand:
    text = call.text(0)
    missing = text.missing | np.isnan(start + stop)
    call.report("undefined", invalid & ~missing)
    start, stop = np.broadcast_arrays(np.nan_to_num(start).astype(int), np.nan_to_num(stop).astype(int))
    if len(start) == 1:
        pieces = pc.utf8_slice_codeunits(text.data, int(start[0]), int(stop[0]))
    else:
        rows = zip(_as_list(text, len(start)), start.tolist(), stop.tolist(), strict=True)
        pieces = pa.array([whole[first:last] for whole, first, last in rows], arrow.TEXT)
    return Operand("text", arrow.with_nulls(pieces, missing | invalid))


def _as_list(text: Operand, rows: int) -> list[str]:
    return text.data.fill_null("").to_pylist() * (rows if len(text) == 1 else 1)
