"""What is lost when cells of text are taken for their numbers."""

import pyarrow as pa
import pyarrow.compute as pc

from ...numerics import arrow
from ..settings import Mark
from .numbers import Numbers

_FEW_CELLS = 200
_EXPONENT_CODE = r"^\d+[eE]\d+$"


def two_spellings(cells: pa.Array, numbers: pa.Array) -> list[str]:
    """Two cells, such as 1.1 and 1.10, that give one number. Empty if there are none."""
    if not arrow.is_text(cells):
        return []
    pairs = pa.table({"cell": cells, "number": numbers}).drop_null()
    ends = pairs.group_by("number", use_threads=False).aggregate([("cell", "min"), ("cell", "max")])
    differing = ends.filter(pc.field("cell_min") != pc.field("cell_max"))
    return [differing[end][0].as_py() for end in ("cell_min", "cell_max")] if len(differing) else []


def spelled_two_ways(cells: pa.Array, numbers: Numbers) -> list[str]:
    """Return two cells that are one number but may be different codes: 1.1 and 1.10, or 1E5 and 10E4."""
    values = numbers.values
    if not arrow.is_text(cells) or not pa.types.is_floating(values.type) or numbers.unit:
        return []
    if are_plainly_amounts(cells):
        return []
    pairs = pa.table({"cell": cells, "number": values})
    if len(cells) > _FEW_CELLS:
        pairs = (
            pairs.group_by("cell", use_threads=False)
            .aggregate([("number", "min")])
            .rename_columns({"number_min": "number"})
        )
    spellings, values = pairs["cell"].combine_chunks(), pairs["number"].combine_chunks()
    if pc.count_distinct(spellings) == pc.count_distinct(values) or are_plainly_amounts(
        spellings, len(spellings)
    ):
        return []
    is_exponent = arrow.matches(spellings, _EXPONENT_CODE)
    with_exponents = arrow.flags(pc.is_in(values, values.filter(is_exponent)))
    return two_spellings(
        arrow.blanked(spellings, ~(with_exponents | arrow.matches(spellings, r"^\d+[.,]\d+$"))), values
    )


def are_plainly_amounts(cells: pa.Array, count: int = _FEW_CELLS) -> bool:
    """No code is negative, or has as many decimals as a measurement. The first cells mostly show that."""
    return bool(arrow.matches(cells[:count], r"^-\d|[.,]\d{4}").any())


def exponent_code(cells: pa.Array) -> str | None:
    """Return a cell such as 12E2 if most cells are of that shape. Scientific notation has one digit first."""
    if not arrow.is_text(cells) or not any("E" in cell.upper() for cell in cells[:5].drop_null().to_pylist()):
        return None
    seen = arrow.sample(cells, 200)
    codes = seen.filter(arrow.matches(seen, _EXPONENT_CODE))
    odd = codes.filter(arrow.matches(codes, r"^\d\d"))
    return odd[0].as_py() if len(odd) and 2 * len(codes) > len(seen) else None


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
