"""What is lost when cells of text are taken for their numbers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...numerics import arrow
from ..settings import Mark
from .numbers import Numbers

END_ROWS = 1000


def two_spellings(cells: pa.Array, numbers: pa.Array) -> list[str]:
    """Two cells, such as 1.1 and 1.10, that give one number. Empty if there are none."""
    if not arrow.is_text(cells):
        return []
    pairs = pa.table({"cell": cells, "number": numbers}).drop_null()
    ends = pairs.group_by("number", use_threads=False).aggregate([("cell", "min"), ("cell", "max")])
    differing = ends.filter(pc.field("cell_min") != pc.field("cell_max"))
    return [differing[end][0].as_py() for end in ("cell_min", "cell_max")] if len(differing) else []


def spelled_two_ways(cells: pa.Array, numbers: Numbers) -> list[str]:
    """The same, for fractions at the ends of a column, where looking costs next to nothing."""
    values = numbers.values
    if not arrow.is_text(cells) or not pa.types.is_floating(values.type) or numbers.unit:
        return []
    if len(cells) > 2 * END_ROWS:
        cells, values = (pa.concat_arrays([one[:END_ROWS], one[-END_ROWS:]]) for one in (cells, values))
    ordered = np.sort(arrow.floats(values))
    if not np.count_nonzero(ordered[1:] == ordered[:-1]) or pc.count_distinct(cells) == pc.count_distinct(
        values
    ):
        return []
    return two_spellings(arrow.blanked(cells, ~arrow.matches(cells, r"^\d+[.,]\d+$")), values)


def serial_code(cells: pa.Array, numbers: pa.Array) -> str | None:
    """A cell that, in a column with a name such as 'code' or 'phone', is more than its number."""
    if not arrow.is_text(cells):
        return None
    codes = cells.filter(arrow.matches(cells, r"^(?:\+[\d ]+|\d+[eE]\d+)$"))[:1].to_pylist()
    if not codes and pa.types.is_floating(numbers.type):
        codes = two_spellings(cells, numbers)[1:]
    return codes[0] if codes else None


def thousands_marked(cells: pa.Array, numbers: pa.Array, decimal: Mark) -> str | None:
    """A cell such as 1.125 that was read as 1125, where no cell shows the decimal mark."""
    if not arrow.is_text(cells) or not pa.types.is_integer(numbers.type):
        return None
    marked = cells.filter(arrow.matches(cells, rf"^[+-]?\d{{1,3}}[{'.' if decimal == ',' else ','}]\d{{3}}$"))
    return marked[0].as_py() if len(marked) else None
