"""Finds cells that would lose their meaning as numbers: codes like 1.10 or 12E2, or 1.125 read as 1125."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...numerics import arrow
from ...numerics.arrays import Flags, Ints
from ..settings import DecimalMark
from .numbers import Numbers

_Bytes: TypeAlias = NDArray[np.uint8]
_FEW_CELLS = 200
_MOST_DECIMALS = 3
CLEAR_AMOUNT = rf"^-\d|[.,]\d{{{_MOST_DECIMALS + 1}}}"
_EXPONENT_CODE = r"^\d+[eE]\d+$"


def may_spell_a_number_twice(pieces: Callable[[], Iterable[tuple[_Bytes, Flags]]]) -> bool:
    """Check quickly if two cells may be one number, which spares most columns comparing their cells.

    Two spellings need an exponent, or a fraction with a needless final zero and one with other decimals.
    Each piece is an array of characters, with a boolean mask of those that end a cell.
    """
    has_needless_zero = False
    for characters, is_last in pieces():
        if characters.max(initial=0) > ord("9"):
            digits = _are_digits(characters)
            between_digits = digits[:-2] & digits[2:] & (characters[1:-1] | 32 == ord("e"))
            if between_digits.any() and (between_digits & ~is_last[:-2] & ~is_last[1:-1]).any():
                return True
        if not has_needless_zero:
            zeros = np.flatnonzero((characters == ord("0")) & is_last)
            has_needless_zero = max(_decimals_before(zeros, characters, is_last), default=0) > 1
    decimals: set[int] = set()
    for characters, is_last in pieces() if has_needless_zero else ():
        decimals |= _decimals_before(np.flatnonzero(is_last & _are_digits(characters)), characters, is_last)
    return len(decimals) > 1


def _decimals_before(ends: Ints, characters: _Bytes, is_last: Flags) -> set[int]:
    """Return the numbers of decimals, up to three, of the cells that end at these positions."""
    found = set()
    for count in range(1, _MOST_DECIMALS + 1):
        ends = ends[ends > 0] - 1
        ends = ends[~is_last[ends]]
        if (((before := characters[ends]) | 2) == ord(".")).any():  # This matches a point or a comma.
            found.add(count)
        ends = ends[_are_digits(before)]
    return found


def _are_digits(characters: _Bytes) -> Flags:
    return characters - ord("0") < 10


def two_spellings(cells: pa.Array, numbers: pa.Array) -> list[str]:
    """Return two cells, such as 1.1 and 1.10, that give one number. The list is empty if there are none."""
    if not arrow.is_text(cells):
        return []
    pairs = pa.table({"cell": cells, "number": numbers}).drop_null()
    ends = pairs.group_by("number", use_threads=False).aggregate([("cell", "min"), ("cell", "max")])
    differing = ends.filter(pc.field("cell_min") != pc.field("cell_max"))
    return [differing[end][0].as_py() for end in ("cell_min", "cell_max")] if len(differing) else []


def codes_with_equal_numbers(cells: pa.Array, numbers: Numbers) -> list[str]:
    """Return two cells that are one number but may be different codes: 1.1 and 1.10, or 1E5 and 10E4."""
    values = numbers.values
    if not arrow.is_text(cells) or not pa.types.is_floating(values.type) or numbers.unit:
        return []
    if len(cells) > _FEW_CELLS and _are_clearly_amounts(cells[:_FEW_CELLS]):
        return []
    is_last = np.zeros(len(characters := arrow.raw_bytes(cells)) + 1, bool)
    is_last[arrow.cell_ends(cells)] = True
    if not may_spell_a_number_twice(lambda: [(characters, is_last[1:])]):
        return []
    if _are_clearly_amounts(spellings := cells.unique()):
        return []
    values = values.take(pc.index_in(spellings, cells))
    with_exponents = pc.is_in(values, values.filter(arrow.matches(spellings, _EXPONENT_CODE)))
    may_be_code = arrow.flags(with_exponents) | arrow.matches(spellings, r"^\d+[.,]\d+$")
    return two_spellings(arrow.with_nulls(spellings, ~may_be_code), values)


def _are_clearly_amounts(cells: pa.Array) -> bool:
    """Return whether any cell is negative or has as many decimals as a measurement, which no code does."""
    return bool(arrow.matches(cells, CLEAR_AMOUNT).any())


def has_exponents(cells: pa.Array) -> bool:
    return arrow.is_text(cells) and bool(arrow.matches(cells, _EXPONENT_CODE).any())


def exponent_code(cells: pa.Array) -> str | None:
    """Return a cell such as 12E2 if most cells are of that shape. Scientific notation has one digit first."""
    if not arrow.is_text(cells) or not any("E" in cell.upper() for cell in cells[:5].drop_null().to_pylist()):
        return None
    sample = arrow.sample(cells, 200)
    codes = sample.filter(arrow.matches(sample, _EXPONENT_CODE))
    odd = codes.filter(arrow.matches(codes, r"^\d\d"))
    return odd[0].as_py() if len(odd) and 2 * len(codes) > len(sample) else None


def serial_code(cells: pa.Array, numbers: pa.Array) -> str | None:
    """Return a cell that is more than its number, in a column with a name such as 'code' or 'phone'."""
    if not arrow.is_text(cells):
        return None
    codes = cells.filter(arrow.matches(cells, r"^(?:\+[\d ]+|\d+[eE]\d+)$"))[:1].to_pylist()
    if not codes and pa.types.is_floating(numbers.type):
        codes = two_spellings(cells, numbers)[1:]
    return codes[0] if codes else None


def cell_with_thousands_mark(cells: pa.Array, numbers: pa.Array, decimal: DecimalMark) -> str | None:
    """Return a cell such as 1.125 that was read as 1125, in a column where no cell shows the decimal mark."""
    if not arrow.is_text(cells) or not pa.types.is_integer(numbers.type):
        return None
    marked = cells.filter(arrow.matches(cells, rf"^[+-]?\d{{1,3}}[{'.' if decimal == ',' else ','}]\d{{3}}$"))
    return marked[0].as_py() if len(marked) else None
