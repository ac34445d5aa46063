"""Implements a formula's comparisons, and IF, AND, OR, NOT, ISBLANK and EXACT.

IF, AND, OR and ISBLANK can give an answer even where an argument is missing.
"""

from functools import reduce
from operator import eq, ge, gt, le, lt, ne
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...messages import Message
from ...numerics import arrow
from ...numerics.arrays import Flags
from ..calls import Call, iso_datetime, label_numbers
from ..operands import Operand, OperandKind, any_missing, as_array, boolean_operand, choose_dates, in_zone_of
from .text import compose_accents, fold_case

COMPARISONS = {"=": eq, "<>": ne, "<": lt, "<=": le, ">": gt, ">=": ge}
_ARROW_FUNCTIONS = {"=": "equal", "<": "less", "<=": "less_equal", ">": "greater", ">=": "greater_equal"}
_EXACT_BELOW = 2.0**53
_QUOTE_THE_OTHER = Message("To return text from IF, put its other value in quotes.")


def all_of(call: Call) -> Operand:
    conditions = [call.boolean(index) for index in range(len(call))]
    holds = reduce(np.logical_and, (condition.data for condition in conditions))
    possible = reduce(np.logical_and, (condition.data | condition.missing for condition in conditions))
    return Operand("boolean", holds, possible & ~holds)


def any_of(call: Call) -> Operand:
    conditions = [call.boolean(index) for index in range(len(call))]
    holds = reduce(np.logical_or, (condition.data for condition in conditions))
    return Operand("boolean", holds, any_missing(*conditions) & ~holds)


def negation(call: Call) -> Operand:
    condition = call.boolean(0)
    return boolean_operand(~condition.data, condition.missing)


def is_blank(call: Call, index: int = 0) -> Operand:
    operand = call.operands[index]
    if operand.kind == "text":
        operand = Operand("text", operand.to_arrow())  # This makes empty text missing.
    return Operand("boolean", operand.missing)


def choose(call: Call) -> Operand:
    condition = call.boolean(0)
    kind = _common_kind(call)
    yes = _branch(call, 1, kind)
    no = _branch(call, 2, kind)
    if kind == "text":
        flags = condition.to_arrow()[0] if len(condition) == 1 else condition.to_arrow()
        return Operand("text", as_array(pc.if_else(flags, yes.for_arrow, no.for_arrow)))
    if kind == "number" and not (yes.whole and no.whole):
        chosen = np.where(condition.data, yes.floats, no.floats)
        if condition.missing.any():
            chosen = np.where(condition.missing, np.nan, chosen)
        return Operand(kind, chosen)
    missing = condition.missing | (condition.data & yes.missing) | (~condition.data & no.missing)
    if kind == "boolean":
        return boolean_operand(np.where(condition.data, yes.data, no.data), missing)
    if kind == "date":
        return choose_dates(condition.data, yes, no, missing)
    return Operand(kind, np.where(condition.data, yes.integers, no.integers), missing)


def _common_kind(call: Call) -> OperandKind:
    """Return the one kind that both branches of an IF get. Empty text goes with any, as a missing value."""
    branches = [index for index in range(1, len(call)) if not call.is_empty_text(index)]
    kinds = {call.operands[index].kind for index in branches}
    if "date" in kinds:
        others = [index for index in branches if call.operands[index].kind == "text"]
        is_text = len(call) == 2 or any(iso_datetime(call.nodes[index]) is None for index in others)
        return "text" if is_text else "date"
    if kinds == {"label"}:
        labels = [call.operands[index].data for index in branches]
        return "number" if all(arrow.is_numeric(values) for values in labels) else "text"
    if "text" in kinds or not kinds:
        return "text"
    return "boolean" if kinds == {"boolean"} else "number"


def _branch(call: Call, index: int, kind: OperandKind) -> Operand:
    if index == len(call):
        return Operand(kind, pa.array(["FALSE"], arrow.TEXT) if kind == "text" else np.zeros(1, bool))
    if kind == "text":
        return call.text(index)
    if call.is_empty_text(index):
        return Operand(kind, np.zeros(1, bool), np.ones(1, bool))
    if kind == "date":
        return call.date(index)
    return call.number(index, _QUOTE_THE_OTHER)


def compare(sign: str, call: Call) -> Operand:
    if sign == "<>":
        equal = compare("=", call)
        return boolean_operand(~equal.data, equal.missing)
    kinds = {operand.kind for operand in call.operands}
    for index in (0, 1):
        if sign == "=" and call.is_empty_text(index):  # This is how spreadsheets test for a blank.
            return is_blank(call, 1 - index)
    if "date" in kinds:
        left, right = call.dates()
        holds = COMPARISONS[sign](left.data, in_zone_of(right, left))
        return boolean_operand(holds, any_missing(left, right))
    if kinds <= {"text", "label"}:
        if sign != "=" and (order := _shared_order(call)):
            left, right = (_ranks(call, index, order) for index in (0, 1))
            return boolean_operand(COMPARISONS[sign](left.floats, right.floats), any_missing(left, right))
        return _compare_text(call, sign)
    if sign == "=" and "label" in kinds:  # A label that is no number is just another label.
        left, right = (label_numbers(side) if side.kind == "label" else side for side in call.operands)
        return Operand("boolean", _compare_numbers(call, sign, left, right), any_missing(*call.operands))
    left = _comparable_number(call, 0)
    right = _comparable_number(call, 1)
    return Operand("boolean", _compare_numbers(call, sign, left, right), lambda: any_missing(left, right))


def exact(call: Call) -> Operand:
    if call.is_empty_text(0) or call.is_empty_text(1):
        return compare("=", call)
    return _compare_text(call, "=", match_case=True)


def _comparable_number(call: Call, index: int) -> Operand:
    word = str(call.nodes[index].value).lower()
    if word in ("true", "false") and call.operands[1 - index].kind == "boolean":
        return Operand("boolean", np.array([word == "true"]))
    return call.number(index)


def _compare_numbers(call: Call, sign: str, left: Operand, right: Operand) -> Flags:
    test = COMPARISONS[sign]
    first = left.floats
    second = right.floats
    result = test(first, second)
    pairs = zip(call.nodes, (left, right), strict=True)
    if any(node.arguments and not number.whole for node, number in pairs):
        # As in a spreadsheet, 0.1 + 0.2 = 0.3. Numbers that were typed or read are taken as they are.
        sizes = np.maximum(np.abs(first), np.abs(second))
        result[(np.abs(first - second) < sizes * 2.0**-50) & (sizes < 1e14)] = test(0, 0)
    if any(len(side) == 1 and not abs(side[0]) >= _EXACT_BELOW for side in (first, second)):
        return result
    # Floats can only be wrong about large integers by calling them equal.
    if (tied := first == second).any() and (tied := tied & (np.abs(first) >= _EXACT_BELOW)).any():
        if left.whole and right.whole:
            result[tied] = test(left.integers, right.integers)[tied]
        else:
            rows = np.flatnonzero(tied)
            result[rows] = list(map(test, left.as_decimals(rows), right.as_decimals(rows)))
    return result


def _compare_text(call: Call, sign: str, match_case: bool = False) -> Operand:
    left = _label_or_text(call, 0)
    right = _label_or_text(call, 1)
    normalise = compose_accents if match_case else fold_case
    result = _compare_in_arrow(_ARROW_FUNCTIONS[sign], normalise(left), normalise(right))
    by_number: Any = np.zeros(1, bool)
    labels = [operand.data for operand in call.operands if operand.kind == "label"]
    any_number = sign != "=" or any(arrow.is_numeric(side) or side.type == pa.bool_() for side in labels)
    words = {str(node.value).lower() for node in call.nodes}
    names_a_boolean = not match_case and not words.isdisjoint(("true", "false", "1", "0"))
    if labels and (any_number or names_a_boolean):
        # The label 2 is "2.0" and comes before "10", as it would in a file that typed it as a number.
        sides = zip(call.operands, (left, right), strict=True)
        first, second = (label_numbers(given if given.kind == "label" else text) for given, text in sides)
        by_number = ~any_missing(first, second)
        if not any_number:  # Among text labels, "true" is "1" but "01" is not.
            by_number = by_number & (_is_true_or_false(left) | _is_true_or_false(right))
        result = np.where(by_number, _compare_numbers(call, sign, first, second), result)
    if sign == "=" and not match_case and result.any():
        same = _compare_in_arrow("equal", compose_accents(left), compose_accents(right))
        call.report("case_ignored", result & ~same & ~by_number)
    return Operand("boolean", result, lambda: any_missing(left, right))


def _label_or_text(call: Call, index: int) -> Operand:
    """Return the argument as text. Beside a column with value labels, a code in quotes means its label."""
    typed = call.nodes[index].value
    other = call.operands[1 - index].column
    if isinstance(typed, str) and other and typed.casefold() not in map(str.casefold, other.value_codes):
        for label, code in other.value_codes.items():
            if str(code) == typed:
                return Operand("text", pa.array([label], arrow.TEXT))
    return call.text(index)


def _shared_order(call: Call) -> tuple[str, ...]:
    """Return the labels of an ordinal column that is compared with a label, or with a column like it."""
    columns = [operand.column for operand in call.operands if operand.column]
    orders = {column.declared if column.ordered and not column.holds_numbers else () for column in columns}
    pairs = zip(call.operands, call.constant, strict=True)
    are_plain = all(operand.column or constant for operand, constant in pairs)
    return orders.pop() if len(orders) == 1 and are_plain else ()


def _ranks(call: Call, index: int, order: tuple[str, ...]) -> Operand:
    labels = fold_case(Operand("text", pa.array(order, arrow.TEXT)))
    ranks = arrow.floats(pc.index_in(fold_case(_label_or_text(call, index)).data, labels.data))
    if call.constant[index] and np.isnan(ranks).any():
        template = Message(
            "In the formula, {place} is not a category of the ordinal column. Its categories are {order!q}."
        )
        raise call.mistake(index, "formula_label_not_in_order", template, order=order)
    return Operand("number", ranks)


def _compare_in_arrow(function: str, left: Operand, right: Operand) -> Flags:
    return arrow.flags(as_array(pc.call_function(function, [left.for_arrow, right.for_arrow])))


def _is_true_or_false(text: Operand) -> Flags:
    return arrow.matches(text.data, "(?i)^(true|false)$")
