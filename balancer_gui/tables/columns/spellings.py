"""What is lost when cells of text are taken for their numbers."""

import pyarrow as pa
import pyarrow.compute as pc

from ...numerics import arrow
from ..settings import Mark


def two_spellings(cells: pa.Array, numbers: pa.Array) -> list[str]:
    """Two cells, such as 1.1 and 1.10, that give one number. Empty if there are none."""
    if not arrow.is_text(cells):
        return []
    pairs = pa.table({"cell": cells, "number": numbers}).drop_null()
    ends = pairs.group_by("number", use_threads=False).aggregate([("cell", "min"), ("cell", "max")])
    differing = ends.filter(pc.field("cell_min") != pc.field("cell_max"))
    return [differing[end][0].as_py() for end in ("cell_min", "cell_max")] if len(differing) else []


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
