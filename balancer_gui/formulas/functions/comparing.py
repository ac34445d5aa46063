"""The comparison operators, and EXACT."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...messages import quoted
from ...numerics import arrow
from ...numerics.arrays import Flags
from ..calls import Call
from ..number_text import label_numbers
from ..operands import Operand, any_gap, as_array, clocks_beside, flag_operand, literal_operand
from .conditions import is_blank
from .text_functions import composed, folded

SIGNS = {"=": "eq", "<>": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_IN_ARROW = {"=": "equal", "<": "less", "<=": "less_equal", ">": "greater", ">=": "greater_equal"}
_TRUTHS = ("true", "false", "1", "0")
_EXACT_BELOW = 2.0**53


def comparison(sign: str) -> Callable[[Call], Operand]:
    def run(call: Call) -> Operand:
        if sign != "<>":
            return _compared(call, sign)
        equal = _compared(call, "=")
        return flag_operand(~equal.data, equal.gaps)

    return run


def exact(call: Call) -> Operand:
    if call.is_empty_text(0) or call.is_empty_text(1):
        return _compared(call, "=")
    return _compared_as_text(call, "=", match_case=True)


def _compared(call: Call, sign: str) -> Operand:
    sorts = {operand.sort for operand in call.operands}
    for at in (0, 1):
        if sign == "=" and call.is_empty_text(at):  # How a spreadsheet's user asks for a gap.
            return is_blank(call, 1 - at)
    if "date" in sorts:
        left, right = call.date(0), call.date(1)
        return flag_operand(
            getattr(operator, SIGNS[sign])(left.data, clocks_beside(right, left)), any_gap(left, right)
        )
    if sorts <= {"text", "label"}:
        if sign != "=" and (order := _shared_order(call)):
            left, right = (_ranks(call, at, order) for at in (0, 1))
            return flag_operand(
                getattr(operator, SIGNS[sign])(left.floats, right.floats), any_gap(left, right)
            )
        return _compared_as_text(call, sign)
    if sign == "=" and "label" in sorts:  # A label that is no number is just another label.
        left, right = (label_numbers(o) if o.sort == "label" else o for o in call.operands)
        return Operand("flag", _compared_numbers(call, sign, left, right), any_gap(*call.operands))
    left, right = _number(call, 0), _number(call, 1)
    return Operand("flag", _compared_numbers(call, sign, left, right), lambda: any_gap(left, right))


def _number(call: Call, at: int) -> Operand:
    word = str(call.nodes[at].value).lower()
    if word in ("true", "false") and call.operands[1 - at].sort == "flag":
        return Operand("flag", np.array([word == "true"]))
    return call.number(at)


def _compared_numbers(call: Call, sign: str, left: Operand, right: Operand) -> Flags:
    compare = getattr(operator, SIGNS[sign])
    first, second = left.floats, right.floats
    result = compare(first, second)
    pairs = zip(call.nodes, (left, right), strict=True)
    if any(node.arguments and not number.whole for node, number in pairs):
        # As in a spreadsheet, 0.1 + 0.2 = 0.3. Numbers that were typed or read are taken as they are.
        sizes = np.maximum(np.abs(first), np.abs(second))
        result[(np.abs(first - second) < sizes * 2.0**-50) & (sizes < 1e14)] = compare(0, 0)
    if any(len(side) == 1 and not abs(side[0]) >= _EXACT_BELOW for side in (first, second)):
        return result
    # Floats can only be wrong about large integers by calling them equal.
    if (tied := first == second).any() and (tied := tied & (np.abs(first) >= _EXACT_BELOW)).any():
        if left.whole and right.whole:
            result[tied] = compare(left.integers, right.integers)[tied]
        else:
            rows = np.flatnonzero(tied)
            result[rows] = list(map(compare, left.exactly(rows), right.exactly(rows)))
    return result


def _compared_as_text(call: Call, sign: str, match_case: bool = False) -> Operand:
    left, right = _label_or_text(call, 0), _label_or_text(call, 1)
    prepared = composed if match_case else folded
    result = _in_arrow(_IN_ARROW[sign], prepared(left), prepared(right))
    by_number: Any = np.zeros(1, bool)
    labels = [operand.data for operand in call.operands if operand.sort == "label"]
    any_number = sign != "=" or not all(map(_is_typed_as_text, labels))
    truths = not match_case and any(str(node.value).lower() in _TRUTHS for node in call.nodes)
    if labels and (any_number or truths):
        # The label 2 is "2.0" and comes before "10", as it would in a file that typed it as a number.
        sides = zip(call.operands, (left, right), strict=True)
        first, second = (label_numbers(given if given.sort == "label" else text) for given, text in sides)
        by_number = ~any_gap(first, second)
        if not any_number:  # Among text labels, "true" is "1" but "01" is not.
            by_number = by_number & (_is_truth(left) | _is_truth(right))
        result = np.where(by_number, _compared_numbers(call, sign, first, second), result)
    if sign == "=" and not match_case and result.any():
        same = _in_arrow("equal", composed(left), composed(right))
        call.report("case_ignored", result & ~same & ~by_number)
    return Operand("flag", result, lambda: any_gap(left, right))


def _label_or_text(call: Call, at: int) -> Operand:
    """A code in quotes stands for its label, beside a column whose file has value labels."""
    typed, other = call.nodes[at].value, call.operands[1 - at].column
    if isinstance(typed, str) and other and typed.casefold() not in map(str.casefold, other.value_codes):
        for label, code in other.value_codes.items():
            if str(code) == typed:
                return literal_operand(label)
    return call.text(at)


def _shared_order(call: Call) -> tuple[str, ...]:
    """Return the labels of an ordinal column that is compared with a label, or with a column like it."""
    columns = [operand.column for operand in call.operands if operand.column]
    orders = {column.declared if column.ordered and not column.holds_numbers else () for column in columns}
    are_plain = all(
        one.column or constant for one, constant in zip(call.operands, call.constant, strict=True)
    )
    return orders.pop() if len(orders) == 1 and are_plain else ()


def _ranks(call: Call, at: int, order: tuple[str, ...]) -> Operand:
    labels = folded(Operand("text", pa.array(order, arrow.TEXT)))
    ranks = arrow.floats(pc.index_in(folded(_label_or_text(call, at)).data, labels.data))
    if call.constant[at] and np.isnan(ranks).any():
        raise call.mistake(at, f"has no place in the column's order. Use one of {quoted(order)}.")
    return Operand("number", ranks)


def _in_arrow(function: str, left: Operand, right: Operand) -> Flags:
    return arrow.flags(as_array(pc.call_function(function, [left.for_arrow, right.for_arrow])))


def _is_typed_as_text(values: pa.Array) -> bool:
    return not (arrow.is_numeric(values) or pa.types.is_boolean(values.type))


def _is_truth(text: Operand) -> Flags:
    return arrow.matches(text.data, "(?i)^(true|false)$")
