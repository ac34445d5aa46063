"""Functions on text. Empty text stays text inside a formula, and is a gap only in its result."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...numerics import arrow
from ...numerics.arrays import Floats
from ..calls import Call
from ..column_operands import int64_of
from ..number_text import read_numbers
from ..operands import Operand, any_gap, as_array, flag_operand

_LONGEST = 2**30


def join(call: Call) -> Operand:
    parts = call.text(0).for_arrow, call.text(1).for_arrow
    return Operand("text", as_array(pc.binary_join_element_wise(*parts, arrow.text(""))))


def left(call: Call) -> Operand:
    count = _count(call, 1)
    return _sliced(call, np.zeros(1), count, invalid=count < 0)


def right(call: Call) -> Operand:
    count = _count(call, 1)
    return _sliced(call, -count, np.where(count > 0, _LONGEST, 0), invalid=count < 0)


def middle(call: Call) -> Operand:
    start, count = _count(call, 1) - 1, _count(call, 2)
    return _sliced(call, start, start + count, invalid=(start < 0) | (count < 0))


def length(call: Call) -> Operand:
    text = call.text(0)
    return Operand("number", int64_of(pc.utf8_length(text.data)), text.gaps)


def trim(call: Call) -> Operand:
    return Operand("text", pc.replace_substring_regex(pc.utf8_trim(call.text(0).data, " "), "  +", " "))


def upper(call: Call) -> Operand:
    # Arrow gives ß a capital that spreadsheets, and most writers, do not use.
    return Operand("text", pc.replace_substring(pc.utf8_upper(call.text(0).data), "ẞ", "ß"))


def lower(call: Call) -> Operand:
    return Operand("text", pc.utf8_lower(call.text(0).data))


def contains(call: Call) -> Operand:
    text, part = folded(call.text(0)), folded(call.text(1))
    gaps = any_gap(text, part)
    if len(part) == 1:
        return flag_operand(pc.match_substring(text.data, part.data[0].as_py() or ""), gaps)
    pairs = zip(_listed(text, len(gaps)), _listed(part, len(gaps)), strict=True)
    return flag_operand(np.array([piece in whole for whole, piece in pairs], bool), gaps)


def value(call: Call) -> Operand:
    if call.operands[0].sort in ("number", "date"):
        return Operand("number", call.number(0).floats)
    text = call.text(0)
    numbers = read_numbers(text.data)
    call.report("not_a_number", numbers.gaps & arrow.matches(text.data, r"\S"))
    return numbers


def composed(text: Operand) -> Operand:
    """An accent is the same whether it is stored with its letter or after it."""
    return text if _is_ascii(text) else Operand("text", pc.utf8_normalize(text.data, "NFC"))


def folded(text: Operand) -> Operand:
    """Without letter case. Turkish capitals pair i with İ and ı with I, so all four are folded together."""
    if _is_ascii(text):
        return Operand("text", pc.ascii_lower(text.data))
    return Operand("text", pc.replace_substring(pc.utf8_lower(composed(text).data), "ı", "i"))


def _is_ascii(text: Operand) -> bool:
    return bool(arrow.raw_bytes(text.data).max(initial=0) < 128)


def _count(call: Call, at: int) -> Floats:
    return np.floor(call.number(at).floats.clip(-1, _LONGEST)) if at < len(call) else np.ones(1)


def _sliced(call: Call, start: Any, stop: Any, invalid: Any) -> Operand:
    text = call.text(0)
    gaps = text.gaps | np.isnan(start + stop)
    call.report("undefined", invalid & ~gaps)
    start, stop = np.broadcast_arrays(np.nan_to_num(start).astype(int), np.nan_to_num(stop).astype(int))
    if len(start) == 1:
        pieces = pc.utf8_slice_codeunits(text.data, int(start[0]), int(stop[0]))
    else:
        rows = zip(_listed(text, len(start)), start.tolist(), stop.tolist(), strict=True)
        pieces = pa.array([whole[first:last] for whole, first, last in rows], arrow.TEXT)
    return Operand("text", arrow.blanked(pieces, gaps | invalid))


def _listed(text: Operand, rows: int) -> list[str]:
    return text.data.fill_null("").to_pylist() * (rows if len(text) == 1 else 1)
