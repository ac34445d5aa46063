"""Implements a formula's arithmetic, and its numeric functions such as ROUND and SUM.

A row that has no answer becomes missing, and a note counts such rows.
"""

from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from functools import reduce
from typing import Any

import numpy as np

from ...numerics.arrays import Floats, Ints
from ...numerics.parallel import slices
from ..calls import Call
from ..operands import Operand, any_missing, choose_dates, in_zone_of
from .dates import add_days, days_between

_ROWS_IN_CACHE = 2**14
_EXACT_POWERS = 22
"""A float holds the powers of ten up to this one exactly."""


def add(call: Call) -> Operand:
    for index in (0, 1):
        if call.operands[index].kind == "date":
            return add_days(call, call.date(index), call.number(1 - index).floats)
    return _calculate(call, np.add, *call.numbers())


def subtract(call: Call) -> Operand:
    left, right = (operand.kind for operand in call.operands)
    if right == "date" or (left == "date" and right == "text"):
        return days_between(call)
    if left == "date":
        return add_days(call, call.date(0), -call.number(1).floats)
    return _calculate(call, np.subtract, *call.numbers())


def multiply(call: Call) -> Operand:
    product = _calculate(call, np.multiply, *call.numbers())
    if not product.whole:
        np.add(product.data, 0.0, out=product.data)  # Otherwise 0 * -1 would be exported as -0.
    return product


def negative(call: Call) -> Operand:
    return _calculate(call, np.subtract, Operand("number", np.zeros(1, np.int64)), call.number(0))


def divide(call: Call) -> Operand:
    left, right = call.numbers()
    quotient = left.floats / right.floats
    return _finite_result(call, quotient, (left, right), division_by_zero=lambda: right.floats == 0)


def power(call: Call) -> Operand:
    base, exponent = call.numbers()
    # np.power rounds differently for a lone exponent than for a column of them.
    result = np.float_power(base.floats, exponent.floats)
    result[any_missing(base, exponent) | ((base.floats == 0) & (exponent.floats == 0))] = np.nan
    return _finite_result(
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
    return _whole_result(call, sizes, number.missing, too_large=sizes < 0)


def round_down(call: Call) -> Operand:
    number = call.number(0)
    if number.whole:
        return Operand("number", number.integers, number.missing)
    # As in a spreadsheet, 4.35 * 100 is 435, and not slightly less.
    nearest = np.rint(number.floats)
    is_whole = np.abs(number.floats - nearest) <= np.abs(nearest) * 2.0**-51
    result = np.where(is_whole, nearest, np.floor(number.floats))
    too_large = ~(np.abs(result) < 2.0**63)
    return _whole_result(call, np.where(too_large, 0, result).astype(np.int64), number.missing, too_large)


def round_half_away(call: Call) -> Operand:
    number, places = call.numbers()
    digits = np.nan_to_num(places.floats).clip(-400, 400).astype(np.int64)
    missing = any_missing(number, places)
    if number.whole:
        return _round_integers(call, number.integers, digits, missing)
    result = _round_floats(number.floats, digits)
    result[missing] = np.nan
    if call.constant[1] and digits[0] <= 0:
        fits = np.abs(result) < 2.0**63
        return _whole_result(call, np.rint(np.where(fits, result, 0)).astype(np.int64), missing, ~fits)
    return _finite_result(call, result, (number, places))


def total(call: Call) -> Operand:
    """Sum each row. As in a spreadsheet, missing values are skipped. As in SPSS, all missing is missing."""
    numbers = call.numbers()
    filled = [
        Operand("number", np.where(term.missing, 0, term.integers if term.whole else term.data))
        for term in numbers
    ]
    result = reduce(lambda left, right: _calculate(call, np.add, left, right), filled)
    missing = result.missing | reduce(np.logical_and, (number.missing for number in numbers))
    return Operand("number", result.data if result.whole else np.where(missing, np.nan, result.data), missing)


def average(call: Call) -> Operand:
    return Operand("number", total(call).floats / sum(~number.missing for number in call.numbers()))


def elementwise(function: Callable[[Floats], Floats], call: Call) -> Operand:
    number = call.number(0)
    return _finite_result(call, function(number.floats), (number,), undefined=lambda: number.floats <= 0)


def extreme(pick: np.ufunc, call: Call) -> Operand:
    def pick_date(date: Operand, other: Operand) -> Operand:
        is_picked = pick(date.data, in_zone_of(other, date)) == date.data
        return choose_dates(is_picked, date, other, any_missing(date, other))

    if any(operand.kind == "date" for operand in call.operands):
        return reduce(pick_date, call.dates())
    numbers = call.numbers()
    if all(number.whole for number in numbers):
        return Operand("number", reduce(pick, (number.integers for number in numbers)), any_missing(*numbers))
    return Operand("number", reduce(pick, (number.floats for number in numbers)))


def _finite_result(
    call: Call, result: Floats, inputs: tuple[Operand, ...], **causes: Callable[[], Any]
) -> Operand:
    """Make rows without a finite answer missing. Report each by the first cause that fits, or overflow."""
    answered = np.isfinite(result)
    if answered.all():
        return Operand("number", result, np.zeros(len(result), bool))
    missing = ~answered
    failed = missing
    for operand in inputs:
        if operand.missing.any():
            failed = failed & ~operand.missing
    if failed.any():
        unexplained = failed
        for problem, fits in causes.items():
            call.report(problem, explained := unexplained & fits())
            unexplained = unexplained & ~explained
        call.report("overflow", unexplained)
        result[failed] = np.nan
    return Operand("number", result, missing)


def _whole_result(call: Call, result: Ints, missing: Any, too_large: Any) -> Operand:
    call.report("overflow", too_large & ~missing)
    return Operand("number", result, missing | too_large)


def _calculate(call: Call, operation: np.ufunc, left: Operand, right: Operand) -> Operand:
    """Add, subtract or multiply. If both sides are whole, the result is exact or reported as overflow."""
    if not (left.whole and right.whole):
        result = operation(left.floats, right.floats)
        if operation is not np.multiply:
            _remove_rounding_errors(result, left.floats, right.floats)
        return _finite_result(call, result, (left, right))
    result = operation(left.integers, right.integers)
    missing = any_missing(left, right)
    if _magnitude(left) < 2**31 and _magnitude(right) < 2**31:
        return Operand("number", result, missing)
    # A result that wrapped is a multiple of 2^64 away from the result in floats.
    too_large = np.abs(operation(left.floats, right.floats) - result) > 2.0**62
    return _whole_result(call, result, missing, too_large)


def _remove_rounding_errors(result: Floats, left: Floats, right: Floats) -> None:
    """Make 1.23 - 0.82 exactly 0.41, as it is on paper, so that a settled bill comes to 0.

    A sum is replaced by a short decimal only if the two differ by no more than the floats' own error.
    """
    left = np.broadcast_to(left, result.shape)
    right = np.broadcast_to(right, result.shape)
    for part in slices(len(result), _ROWS_IN_CACHE):
        sizes = np.maximum(np.abs(left[part]), np.abs(right[part]))
        scale: Any = 1e8
        if np.fmax.reduce(sizes) >= 1e6:
            scale = np.select([sizes < 1e6, sizes < 1e10, sizes < 1e13], [1e8, 1e4, 1e2], np.nan)
        short = np.rint(result[part] * scale) / scale + 0.0
        np.copyto(result[part], short, where=np.abs(short - result[part]) <= sizes * 2.0**-50)


def _magnitude(number: Operand) -> int:
    return max(int(number.integers.max(initial=0)), -int(number.integers.min(initial=0)))


def _round_integers(call: Call, values: Ints, digits: Ints, missing: np.ndarray) -> Operand:
    unit = np.uint64(10) ** (-digits).clip(0, 19).astype(np.uint64)
    sizes = (np.abs(values).astype(np.uint64) + unit // 2) // unit * unit * (digits >= -19)
    too_large = sizes > np.uint64(2**63 - 1) + (values < 0)
    return _whole_result(call, sizes.astype(np.int64) * np.sign(values), missing, too_large)


def _round_floats(values: Floats, digits: Ints) -> Floats:
    powers = np.array([float(10**power) for power in range(_EXACT_POWERS + 1)])
    up = powers[digits.clip(0, _EXACT_POWERS)]
    down = powers[(-digits).clip(0, _EXACT_POWERS)]
    sizes = np.abs(values)
    units = np.floor(sizes * up / down)
    half = (units + 0.5) / up * down
    # A sum that misses the half by its last bit or two still shows as the half.
    units += sizes >= np.where(units < 1e13, half * (1 - 2.0**-51), half)
    result = np.where(units < 1e15, np.copysign(units / up * down, values), values)
    if (far := np.abs(digits) > _EXACT_POWERS).any():
        values, digits, far = np.broadcast_arrays(values, digits, far & np.isfinite(values))
        result[far] = list(map(_round_decimal, values[far].tolist(), digits[far].tolist()))
    return result + 0.0


def _round_decimal(value: float, digits: int) -> float:
    shown = Decimal(repr(value))
    return float(shown.scaleb(digits).to_integral_value(ROUND_HALF_UP).scaleb(-digits))
