"""Parses the plainly written numbers of many short columns at once, which makes wide tables faster to open.

Each call to Arrow costs as much as some hundreds of cells do. Tests check this against `parse_numbers`.
"""

from collections.abc import Mapping
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...numerics import arrow
from ...numerics.arrays import Flags
from ...numerics.parallel import in_parallel, slices
from ...numerics.progress import Progress
from ..settings import DecimalMark
from ..sheet import Cells
from .numbers import EITHER_WAY, Numbers

_CELLS_AT_ONCE = 100_000
_PLAIN = r"^-?(?:0|[1-9]\d{0,14})(?:[.,]\d+(?:[eE][+-]?\d\d?)?)?$"


def plain_numbers(columns: Mapping[str, Cells], progress: Progress) -> dict[str, Numbers]:
    """For each plain column, return what `parse_numbers` gives when no decimal mark is chosen."""
    names = [name for name, cells in columns.items() if _may_be_plain(cells)]
    size = max(_CELLS_AT_ONCE // len(columns[names[0]].values), 1) if names else 1
    parts = [[columns[name] for name in names[part]] for part in slices(len(names), size)]
    found = chain.from_iterable(in_parallel(_numbers_of, parts, progress))
    return {name: numbers for name, numbers in zip(names, found, strict=True) if numbers}


def _may_be_plain(cells: Cells) -> bool:
    """Return whether it is untyped text in which either no cell or every cell was stored as a number."""
    values = cells.values
    stored = cells.stored_numbers
    if values.type != arrow.TEXT or cells.typed:
        return False
    return stored is None or np.count_nonzero(stored) in (0, len(values) - values.null_count)


def _numbers_of(columns: list[Cells]) -> list[Numbers | None]:
    cells = pa.concat_arrays([column.values for column in columns])
    stored = [column.stored_numbers for column in columns]
    is_stored = np.array([flags is not None and flags.any() for flags in stored])

    def in_any(flags: Flags) -> Flags:
        return np.asarray(flags.reshape(len(columns), -1).any(axis=1))

    is_filled = arrow.flags(cells.is_valid())
    is_plain = arrow.matches(cells, _PLAIN)
    points, commas = (arrow.flags(pc.match_substring(cells, mark)) for mark in ".,")
    has_point = in_any(points)
    has_comma = in_any(commas)
    proves_mark = is_stored | in_any((points | commas) & ~arrow.matches(cells, EITHER_WAY))
    settled = proves_mark & (has_point != has_comma)
    plain = in_any(is_filled) & ~in_any(is_filled & ~is_plain)
    cells = arrow.with_nulls(cells, ~is_plain)
    fractions = arrow.with_byte_replaced(cells, ",", ".").cast(pa.float64())
    whole = arrow.with_nulls(cells, points | commas).cast(pa.int64())
    rows = len(cells) // len(columns)
    found: list[Numbers | None] = [None] * len(columns)
    for index in np.flatnonzero(plain & settled).tolist():
        mark: DecimalMark = "." if has_point[index] else ","
        found[index] = Numbers(fractions.slice(index * rows, rows), None if is_stored[index] else mark)
    for index in np.flatnonzero(plain & ~has_point & ~has_comma).tolist():
        found[index] = Numbers(whole.slice(index * rows, rows))
    return found
