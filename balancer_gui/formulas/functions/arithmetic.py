"""Operators and functions on numbers. What has no answer is a gap, and is reported."""

from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from functools import reduce
from typing import Any

import numpy as np

from ...numerics.arrays import Floats, Ints
from ...numerics.parallel import slices
from ..calls import Call
from ..operands import Operand, any_gap, chosen_dates, clocks_beside
from .date_functions import days_between, shifted

_ROWS_IN_CACHE = 2**14
_EXACT_POWERS = 22
"""Up to here, a float holds a power of ten exactly."""


def add(call: Call) -> Operand:
    for at in (0, 1):
        if call.operands[at].sort == "date":
            return shifted(call, call.date(at), call.number(1 - at).floats)
    return _exact_if_whole(call, np.add, call.number(0), call.number(1))


def subtract(call: Call) -> Operand:
    left, right = (operand.sort for operand in call.operands)
    if right == "date" or (left == "date" and right == "text"):
        return days_between(call)
    if left == "date":
        return shifted(call, call.date(0), -call.number(1).floats)
    return _exact_if_whole(call, np.subtract, call.number(0), call.number(1))


def multiply(call: Call) -> Operand:
    product = _exact_if_whole(call, np.multiply, call.number(0), call.number(1))
    if not product.whole:
        np.add(product.data, 0.0, out=product.data)  # Or 0 * -1 would be exported as -0.
    return product


def negative(call: Call) -> Operand:
    return _exact_if_whole(call, np.subtract, Operand("number", np.zeros(1, np.int64)), call.number(0))


def divide(call: Call) -> Operand:
    left, right = call.number(0), call.number(1)
    return finite(call, left.floats / right.floats, (left, right), division_by_zero=lambda: right.floats == 0)


def power(call: Call) -> Operand:
    base, exponent = call.number(0), call.number(1)
    # np.power rounds otherwise for a lone exponent than for a column of them.
    result = np.float_power(base.floats, exponent.floats)
    result[any_gap(base, exponent) | ((base.floats == 0) & (exponent.floats == 0))] = np.nan
    return finite(
        call,
        result,
        (base, exponent),
        division_by_zero=lambda: (base.floats == 0) & (exponent.floats < 0),
        undefined=lambda: np.isnan(result),
    )


def absolute(call: Call) -> Operand:
    number = call.number(0)
    if not number.whole:
        return Operand("number", np.abs(number.floats))
    sizes = np.abs(number.integers)
    return whole_result(call, sizes, number.gaps, too_large=sizes < 0)


def rounded_down(call: Call) -> Operand:
    number = call.number(0)
    if number.whole:
        return Operand("number", number.integers, number.gaps)
    # As in a spreadsheet, 4.35 * 100 is 435, and not a hair less.
    nearest = np.rint(number.floats)
    is_whole = np.abs(number.floats - nearest) <= np.abs(nearest) * 2.0**-51
    result = np.where(is_whole, nearest, np.floor(number.floats))
    too_large = ~(np.abs(result) < 2.0**63)
    return whole_result(call, np.where(too_large, 0, result).astype(np.int64), number.gaps, too_large)


def total(call: Call) -> Operand:
    """Blanks are skipped, as in a spreadsheet. A row with no number at all gives a gap, as in SPSS."""
    numbers = [call.number(at) for at in range(len(call))]
    filled = [
        Operand("number", np.where(one.gaps, 0, one.integers if one.whole else one.data)) for one in numbers
    ]
    result = reduce(lambda left, right: _exact_if_whole(call, np.add, left, right), filled)
    gaps = result.gaps | reduce(np.logical_and, (number.gaps for number in numbers))
    return Operand("number", result.data if result.whole else np.where(gaps, np.nan, result.data), gaps)


def average(call: Call) -> Operand:
    counts = sum(~call.number(at).gaps for at in range(len(call)))
    return Operand("number", total(call).floats / counts)


def elementwise(function: Callable[[Floats], Floats]) -> Callable[[Call], Operand]:
    def run(call: Call) -> Operand:
        number = call.number(0)
        return finite(call, function(number.floats), (number,), undefined=lambda: number.floats <= 0)

    return run


def extreme(pick: np.ufunc) -> Callable[[Call], Operand]:
    def picked_date(date: Operand, other: Operand) -> Operand:
        is_picked = pick(date.data, clocks_beside(other, date)) == date.data
        return chosen_dates(is_picked, date, other, any_gap(date, other))

    def run(call: Call) -> Operand:
        if any(operand.sort == "date" for operand in call.operands):
            dates = [call.date(at) for at in range(len(call))]
            return reduce(picked_date, dates)
        numbers = [call.number(at) for at in range(len(call))]
        if all(number.whole for number in numbers):
            return Operand("number", reduce(pick, (n.integers for n in numbers)), any_gap(*numbers))
        return Operand("number", reduce(pick, (number.floats for number in numbers)))

    return run


def finite(call: Call, result: Floats, inputs: tuple[Operand, ...], **causes: Callable[[], Any]) -> Operand:
    """A row without an answer is put down to the first cause that fits it, or else to overflow."""
    answered = np.isfinite(result)
    if answered.all():
        return Operand("number", result, np.zeros(len(result), bool))
    failed = gaps = ~answered
    for operand in inputs:
        if operand.gaps.any():
            failed = failed & ~operand.gaps
    if failed.any():
        unexplained = failed
        for problem, fits in causes.items():
            call.report(problem, explained := unexplained & fits())
            unexplained = unexplained & ~explained
        call.report("overflow", unexplained)
        result[failed] = np.nan
    return Operand("number", result, gaps)


def whole_result(call: Call, result: Ints, gaps: Any, too_large: Any) -> Operand:
    call.report("overflow", too_large & ~gaps)
    return Operand("number", result, gaps | too_large)


def _exact_if_whole(call: Call, operation: np.ufunc, left: Operand, right: Operand) -> Operand:
    if not (left.whole and right.whole):
        result = operation(left.floats, right.floats)
        if operation is not np.multiply:
            _remove_rounding_errors(result, left.floats, right.floats)
        return finite(call, result, (left, right))
    result, gaps = operation(left.integers, right.integers), any_gap(left, right)
    if _largest(left) < 2**31 and _largest(right) < 2**31:
        return Operand("number", result, gaps)
    # A result that wrapped is a multiple of 2^64 away from the rough one.
    return whole_result(call, result, gaps, np.abs(operation(left.floats, right.floats) - result) > 2.0**62)


def _remove_rounding_errors(result: Floats, left: Floats, right: Floats) -> None:
    """Make 1.23 - 0.82 exactly 0.41, as it is on paper, so that a settled bill comes to 0.

    A sum is replaced by a short decimal only if the two differ by no more than the floats' own error.
    """
    left, right = np.broadcast_to(left, result.shape), np.broadcast_to(right, result.shape)
    for part in slices(len(result), _ROWS_IN_CACHE):
        sizes = np.maximum(np.abs(left[part]), np.abs(right[part]))
        scale: Any = 1e8
        if np.fmax.reduce(sizes) >= 1e6:
            scale = np.select([sizes < 1e6, sizes < 1e10, sizes < 1e13], [1e8, 1e4, 1e2], np.nan)
        short = np.rint(result[part] * scale) / scale + 0.0
        np.copyto(result[part], short, where=np.abs(short - result[part]) <= sizes * 2.0**-50)


def _largest(number: Operand) -> int:
    return max(int(number.integers.max(initial=0)), -int(number.integers.min(initial=0)))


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
