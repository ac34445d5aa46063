"""Saying what was probably meant, where a formula cannot be parsed."""

import re
from decimal import Decimal
from typing import Any

from ..messages import shortened
from .functions import FUNCTIONS
from .mistakes import FormulaMistake, mistake_at
from .nodes import Node

_CURLY = "“”„‟«»‘’‚"
_STRAIGHT = 'Put text in straight double quotes, as in "old".'
_REMEDIES = {
    "'": _STRAIGHT,
    "!": "Write <> for 'is not', or use NOT(condition).",
    "≠": "Write <> instead.",
    "≤": "Write <= instead.",
    "≥": "Write >= instead.",
    "×": "Write * instead.",
    "÷": "Write / instead.",
    "−": "Write the keyboard's - instead.",
    "–": "Write the keyboard's - instead.",
    "%": "Write a share as a number: 0.05 for 5%.",
    "|": "Write OR(condition, condition).",
    "]": "Remove it, or put a '[' before the column's name.",
}
_PAIRS = {
    "==": "Write a single = instead.",
    "=>": "Write >= instead.",
    "=<": "Write <= instead.",
    "><": "Write <> instead.",
    "**": "Write ^ instead.",
    "&&": "Write AND(condition, condition).",
}
_VALUES = ("NUMBER", "TEXT", "COLUMN", "WORD", "CLOSE")


def stray_character(formula: str, at: int) -> FormulaMistake:
    character = formula[at]
    if character == '"' and (curly := re.search(f"[{_CURLY[:6]}]", formula[at:])):
        at, character = at + curly.start(), curly.group()
    if character in _CURLY:
        return mistake_at(formula, at, at + 1, f"is a typographic quote. {_STRAIGHT}")
    if character == '"':
        return mistake_at(formula, at, len(formula), 'has no closing quote. Add a " where the text ends.')
    if character == "[":
        return mistake_at(formula, at, len(formula), "is never closed. Add a ']' after the column's name.")
    remedy = _REMEDIES.get(character, "Remove it, or put it in double quotes if it is text.")
    return mistake_at(formula, at, at + 1, f"has no meaning. {remedy}")


def stray_token(formula: str, tokens: list[Any], token: Any) -> FormulaMistake:
    if token.type == "$END":
        last = tokens[-1]
        return mistake_at(formula, last.start_pos, last.end_pos, "has nothing after it. Add a value.")
    start, end = token.start_pos, token.end_pos
    before = next((other for other in reversed(tokens) if other.start_pos < start), None)
    if number := commas_between_digits(tokens).get(end):
        return decimal_comma(formula, *number)
    if before is not None and (remedy := _PAIRS.get(before + token)):
        return mistake_at(formula, before.start_pos, end, f"is not an operator. {remedy}")
    if before is None or before.type not in _VALUES:
        return mistake_at(formula, start, end, "has no value before it. Add one, or remove it.")
    if before.type == "WORD" and before.upper() not in ("TRUE", "FALSE"):
        return bare_word(formula, before.start_pos, end if token.type == "WORD" else before.end_pos)
    if token.upper() in ("AND", "OR"):
        rest = f"cannot stand between conditions. Write {token.upper()}(condition, condition)."
    elif token.type == "SEPARATOR":
        rest = "is not between a function's arguments. Remove it, or name a function before the bracket."
    else:
        rest = "follows another value. Put an operator such as + or &, or a comma, between them."
    return mistake_at(formula, start, end, rest)


def bare_word(formula: str, start: int, end: int) -> FormulaMistake:
    word = shortened(formula[start:end].strip("() "), 40)
    rest = f'has no brackets or quotes. Write [{word}] for a column, or "{word}" for text.'
    if function := FUNCTIONS.get(word.upper()):
        rest += f" The function is written {function.usage}."
    return mistake_at(formula, start, end, rest)


def commas_between_digits(tokens: list[Any]) -> dict[int, tuple[int, int]]:
    """Where each thing like `1,5` starts and ends, by the position after its comma."""
    return {
        after.start_pos: (before.start_pos, after.end_pos)
        for before, comma, after in zip(tokens, tokens[1:], tokens[2:], strict=False)
        if comma == ","
        and before.type == after.type == "NUMBER"
        and before.isdigit()
        and before.end_pos + 1 == after.start_pos
    }


def splits_number(formula: str, call: Node, argument: Node) -> bool:
    """Whether the comma before it is a decimal one, in a function that takes any number of arguments."""
    if call.calls("AND", "OR"):
        first = call.arguments[0]
        return isinstance(argument.value, Decimal) and first.kind != "literal"
    return call.calls("MIN", "MAX") and any(formula[other.start - 1] == " " for other in call.arguments[1:])


def decimal_comma(formula: str, start: int, end: int) -> FormulaMistake:
    return mistake_at(
        formula,
        start,
        end,
        "has a comma inside a number. Use a decimal point and no thousands separator, as in 1234.5. "
        "If these are two arguments, put a space after the comma.",
    )
