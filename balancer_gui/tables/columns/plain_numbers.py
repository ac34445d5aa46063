"""The numbers of many short columns at once, where nothing in their spelling needs a second look.

Each call of Arrow costs as much as some hundreds of cells do. Tests hold this to `parse_numbers`.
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
from ..sheet import Cells
from .numbers import EITHER_WAY, Numbers

_CELLS_AT_ONCE = 100_000
_PLAIN = r"^-?(?:0|[1-9]\d{0,14})(?:[.,]\d+(?:[eE][+-]?\d\d?)?)?$"


def plain_numbers(columns: Mapping[str, Cells], progress: Progress) -> dict[str, Numbers]:
    """What `parse_numbers` gives with no decimal mark chosen, for those columns that are plain."""
    names = [name for name, cells in columns.items() if _may_be_plain(cells)]
    size = max(_CELLS_AT_ONCE // len(columns[names[0]].values), 1) if names else 1
    parts = [[columns[name] for name in names[part]] for part in slices(len(names), size)]
    found = chain.from_iterable(in_parallel(_numbers_of, parts, progress))
    return {name: numbers for name, numbers in zip(names, found, strict=True) if numbers}


def _may_be_plain(cells: Cells) -> bool:
    """It is untyped text, or all that it holds was stored as numbers."""
    values, stored = cells.values, cells.stored_numbers
    if values.type != arrow.TEXT or cells.typed:
        return False
    return stored is None or np.count_nonzero(stored) in (0, len(values) - values.null_count)


def _numbers_of(columns: list[Cells]) -> list[Numbers | None]:
    cells = pa.concat_arrays([one.values for one in columns])
    is_stored = np.array([one.stored_numbers is not None and one.stored_numbers.any() for one in columns])

    def in_any(flags: Flags) -> Flags:
        return np.asarray(flags.reshape(len(columns), -1).any(axis=1))

    is_filled, is_plain = arrow.flags(cells.is_valid()), arrow.matches(cells, _PLAIN)
    points, commas = (arrow.flags(pc.match_substring(cells, mark)) for mark in ".,")
    has_point, has_comma = in_any(points), in_any(commas)
    settled = (is_stored | in_any((points | commas) & ~arrow.matches(cells, EITHER_WAY))) & (
        has_point != has_comma
    )
    plain = in_any(is_filled) & ~in_any(is_filled & ~is_plain)
    cells = arrow.blanked(cells, ~is_plain)
    fractions = arrow.cut_up(arrow.with_byte_replaced(cells, ",", ".").cast(pa.float64()), len(columns))
    whole = arrow.cut_up(arrow.blanked(cells, points | commas).cast(pa.int64()), len(columns))
    found: list[Numbers | None] = [None] * len(columns)
    for at in np.flatnonzero(plain & settled).tolist():
        found[at] = Numbers(fractions[at], None if is_stored[at] else "." if has_point[at] else ",")
    for at in np.flatnonzero(plain & ~has_point & ~has_comma).tolist():
        found[at] = Numbers(whole[at])
    return found
