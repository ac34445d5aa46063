"""What is lost when cells of text are taken for their numbers."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...numerics import arrow
from ...numerics.arrays import Flags
from ..settings import Mark
from .numbers import Numbers

_FEW_CELLS = 200
_MOST_DECIMALS = 3
_EXPONENT_CODE = r"^\d+[eE]\d+$"


class Endings(NamedTuple):
    """How the numbers in some text end. It takes a quick look, which spares most columns the comparison."""

    decimals: frozenset[int] = frozenset()
    has_needless_zero: bool = False
    has_exponent: bool = False

    @classmethod
    def of(cls, letters: NDArray[np.uint8], is_last: Flags) -> "Endings":
        """`is_last` flags the last letter of each cell."""
        is_digit = letters - ord("0") < 10
        last_digit, inner_digit, last_zero = (
            is_digit & is_last,
            is_digit & ~is_last,
            (letters == ord("0")) & is_last,
        )
        run = ((letters == ord(".")) | (letters == ord(","))) & ~is_last
        decimals, has_needless_zero = set(), False
        for count in range(1, _MOST_DECIMALS + 1):
            decimals |= {count} if (run[:-1] & last_digit[count:]).any() else set()
            has_needless_zero |= count > 1 and bool((run[:-1] & last_zero[count:]).any())
            run = run[:-1] & inner_digit[count:]
        has_exponent = (inner_digit[:-2] & (letters[1:-1] | 32 == ord("e")) & is_digit[2:]).any()
        return cls(frozenset(decimals), has_needless_zero, bool(has_exponent))

    def joined(self, other: "Endings") -> "Endings":
        return Endings(
            self.decimals | other.decimals,
            self.has_needless_zero or other.has_needless_zero,
            self.has_exponent or other.has_exponent,
        )

    @property
    def may_repeat_a_number(self) -> bool:
        return self.has_exponent or (self.has_needless_zero and len(self.decimals) > 1)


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
    if len(cells) > _FEW_CELLS and are_plainly_amounts(cells[:_FEW_CELLS]):
        return []
    is_last = np.zeros(len(letters := arrow.raw_bytes(cells)) + 1, bool)
    is_last[arrow.cell_ends(cells)] = True
    if not Endings.of(letters, is_last[1:]).may_repeat_a_number or are_plainly_amounts(
        spellings := cells.unique()
    ):
        return []
    values = values.take(pc.index_in(spellings, cells))
    with_exponents = pc.is_in(values, values.filter(arrow.matches(spellings, _EXPONENT_CODE)))
    may_be_code = arrow.flags(with_exponents) | arrow.matches(spellings, r"^\d+[.,]\d+$")
    return two_spellings(arrow.blanked(spellings, ~may_be_code), values)


def are_plainly_amounts(cells: pa.Array) -> bool:
    """No code is negative, or has as many decimals as a measurement."""
    return bool(arrow.matches(cells, rf"^-\d|[.,]\d{{{_MOST_DECIMALS + 1}}}").any())


def has_exponents(cells: pa.Array) -> bool:
    return arrow.is_text(cells) and bool(arrow.matches(cells, _EXPONENT_CODE).any())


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
