"""How a worksheet shows a column: its number format and its width."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...numerics import arrow
from ..number_formats import placeholders

_WIDEST, _WIDEST_LAST = 50, 110


def format_of(column: pa.ChunkedArray, sources: str) -> str:
    """The source's format, if it is one for such values. Empty for the general one."""
    is_for_dates = re.search("[dmyhs]", placeholders(sources), re.IGNORECASE) is not None
    if arrow.is_numeric(column):
        return "" if is_for_dates or sources.lower() in ("general", "@") else sources
    if not pa.types.is_temporal(column.type):
        return ""
    return sources if is_for_dates else "yyyy-mm-dd" + ("" if pa.types.is_date(column.type) else " hh:mm:ss")


def as_durations(cells: pa.Array, sources: str) -> pa.Array | None:
    """Times of day and durations are held as text. Those that came from a workbook go back as such."""
    pattern = r"^(?P<h>\d{1,6}):(?P<m>\d\d):(?P<s>\d\d(?:\.\d+)?)$"
    if not (arrow.is_text(cells) and ":" in sources and arrow.matches(cells.drop_null(), pattern).all()):
        return None
    hours, minutes, seconds = map(arrow.floats, pc.extract_regex(cells, pattern).flatten())
    whole = np.round(1000 * (3600 * hours + 60 * minutes + seconds))
    return pa.array(whole, from_pandas=True).cast(pa.int64()).cast(pa.duration("ms"))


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
