"""How a worksheet shows a column: its number format and its width."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...numerics import arrow

_WIDEST, _WIDEST_LAST = 50, 110


def format_of(column: pa.ChunkedArray, sources: str) -> str:
    """The source's format, if it is one for such values. Empty for the general one."""
    is_for_dates = re.search("[dmyhs]", _placeholders(sources), re.IGNORECASE) is not None
    if arrow.is_numeric(column):
        return sources if re.search("[0#?]", _placeholders(sources)) and not is_for_dates else ""
    if not pa.types.is_temporal(column.type):
        return ""
    return sources if is_for_dates else "yyyy-mm-dd" + ("" if pa.types.is_date(column.type) else " hh:mm:ss")


def width_of(name: str, column: pa.ChunkedArray, code: str, *, is_last: bool) -> float:
    """In letters. A number or date that does not fit would show as ####."""
    first = re.sub(r'\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|["\\]|[_*].', lambda m: m[1] or "", code.split(";")[0])
    if arrow.is_numeric(column):
        numbers = np.abs(arrow.floats(column))
        digits = len(f"{np.fmax.reduce(numbers, initial=0) * (100 if '%' in code else 1):.0f}")
        around = len(re.sub("[#,0]+", "", first, count=1)) + digits // 3 + 2
        needed = digits + (around if code else 9 if (numbers % 1 > 0).any() else 1)
    elif pa.types.is_temporal(column.type):
        needed = max(len(first) + 5 * len(re.findall("mmmm|dddd", first, re.IGNORECASE)) + 2, 11)
        needed = 30 if "F800" in code.upper() else needed  # The system's long date.
    else:
        needed = pc.max(pc.utf8_length(column)).as_py() or 0 if arrow.is_text(column) else 5
    return min(max(1.1 * max(len(name), needed) + 2, 9), _WIDEST_LAST if is_last else _WIDEST)


def _placeholders(code: str) -> str:
    return re.sub(r'"[^"]*"|\[[^\]]*\]|[\\_*].|General', "", code, flags=re.IGNORECASE)
