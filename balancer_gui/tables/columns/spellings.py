"""What is lost when cells of text are taken for their numbers."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...numerics import arrow
from ...numerics.arrays import Flags, Ints
from ..settings import Mark
from .numbers import Numbers

_Letters: TypeAlias = NDArray[np.uint8]
_FEW_CELLS = 200
_MOST_DECIMALS = 3
AMOUNT = rf"^-\d|[.,]\d{{{_MOST_DECIMALS + 1}}}"
_EXPONENT_CODE = r"^\d+[eE]\d+$"


def may_spell_a_number_twice(pieces: Callable[[], Iterable[tuple[_Letters, Flags]]]) -> bool:
    """Take a quick look at some text, which spares most columns the comparison of their cells.

    It takes an exponent, or else a fraction that ends in a needless zero and one with other decimals.
    Each piece is letters, and a flag for each one that ends a cell.
    """
    has_needless_zero = False
    for letters, is_last in pieces():
        if letters.max(initial=0) > ord("9"):
            digits = _are_digits(letters)
            between_digits = digits[:-2] & digits[2:] & (letters[1:-1] | 32 == ord("e"))
            if between_digits.any() and (between_digits & ~is_last[:-2] & ~is_last[1:-1]).any():
                return True
        if not has_needless_zero:
            zeros = np.flatnonzero((letters == ord("0")) & is_last)
            has_needless_zero = max(_decimals_before(zeros, letters, is_last), default=0) > 1
    decimals: set[int] = set()
    for letters, is_last in pieces() if has_needless_zero else ():
        decimals |= _decimals_before(np.flatnonzero(is_last & _are_digits(letters)), letters, is_last)
    return len(decimals) > 1


def _decimals_before(ends: Ints, letters: _Letters, is_last: Flags) -> set[int]:
    """Return the numbers of decimals, up to three, of the cells that end at these positions."""
    found = set()
    for count in range(1, _MOST_DECIMALS + 1):
        ends = ends[ends > 0] - 1
        ends = ends[~is_last[ends]]
        if (((before := letters[ends]) | 2) == ord(".")).any():  # A point or a comma.
            found.add(count)
        ends = ends[_are_digits(before)]
    return found


def _are_digits(letters: _Letters) -> Flags:
    return letters - ord("0") < 10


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
    if not may_spell_a_number_twice(lambda: [(letters, is_last[1:])]) or are_plainly_amounts(
        spellings := cells.unique()
    ):
        return []
    values = values.take(pc.index_in(spellings, cells))
    with_exponents = pc.is_in(values, values.filter(arrow.matches(spellings, _EXPONENT_CODE)))
    may_be_code = arrow.flags(with_exponents) | arrow.matches(spellings, r"^\d+[.,]\d+$")
    return two_spellings(arrow.blanked(spellings, ~may_be_code), values)


def are_plainly_amounts(cells: pa.Array) -> bool:
    """No code is negative, or has as many decimals as a measurement."""
    return bool(arrow.matches(cells, AMOUNT).any())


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
