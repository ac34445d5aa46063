"""ROUND, which takes a half away from zero, and goes by the digits that one sees: 2.675 gives 2.68."""

from decimal import ROUND_HALF_UP, Decimal

import numpy as np

from ....numerics.arrays import Floats, Ints
from ..calls import Call
from ..operands import Operand, any_gap
from .arithmetic import finite, whole_result

_EXACT_POWERS = 22
"""Up to here, a float holds a power of ten exactly."""


def round_half_away(call: Call) -> Operand:
    number, places = call.number(0), call.number(1)
    digits = np.nan_to_num(places.floats).clip(-400, 400).astype(np.int64)
    gaps = any_gap(number, places)
    if number.whole:
        return _rounded_integers(call, number.integers, digits, gaps)
    result = _rounded_floats(number.floats, digits)
    result[gaps] = np.nan
    if call.constant[1] and digits[0] <= 0:
        fits = np.abs(result) < 2.0**63
        return whole_result(call, np.rint(np.where(fits, result, 0)).astype(np.int64), gaps, ~fits)
    return finite(call, result, (number, places))


def _rounded_integers(call: Call, values: Ints, digits: Ints, gaps: np.ndarray) -> Operand:
    unit = np.uint64(10) ** (-digits).clip(0, 19).astype(np.uint64)
    sizes = (np.abs(values).astype(np.uint64) + unit // 2) // unit * unit * (digits >= -19)
    too_large = sizes > np.uint64(2**63 - 1) + (values < 0)
    return whole_result(call, sizes.astype(np.int64) * np.sign(values), gaps, too_large)


def _rounded_floats(values: Floats, digits: Ints) -> Floats:
    powers = np.array([float(10**power) for power in range(_EXACT_POWERS + 1)])
    up, down = powers[digits.clip(0, _EXACT_POWERS)], powers[(-digits).clip(0, _EXACT_POWERS)]
    sizes = np.abs(values)
    units = np.floor(sizes * up / down)
    half = (units + 0.5) / up * down
    # A sum that misses the half by its last bit or two still shows as the half.
    units += sizes >= np.where(units < 1e13, half * (1 - 2.0**-51), half)
    result = np.where(units < 1e15, np.copysign(units / up * down, values), values)
    if (far := np.abs(digits) > _EXACT_POWERS).any():
        values, digits, far = np.broadcast_arrays(values, digits, far & np.isfinite(values))
        result[far] = list(map(_rounded_decimal, values[far].tolist(), digits[far].tolist()))
    return result + 0.0


def _rounded_decimal(value: float, digits: int) -> float:
    shown = Decimal(repr(value))
    return float(shown.scaleb(digits).to_integral_value(ROUND_HALF_UP).scaleb(-digits))
