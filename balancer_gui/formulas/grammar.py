"""From a formula's text to its tree."""

import math
import re
from dataclasses import replace
from decimal import Decimal
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from . import syntax_errors as typing_slips
from .functions import FUNCTIONS
from .mistakes import FormulaMistake, mistake_at, nearest_name
from .nodes import Node

if TYPE_CHECKING:
    from lark import Lark, Token

MOST_CHARACTERS = 5000
MOST_LEVELS = 50

TEXT_PATTERN = r'"(?:[^"]|"")*+"'
COLUMN_PATTERN = r"\[(?:[^\]]|\]\])*+\]"

# As in Excel, a sign binds more tightly than ^, and every operator groups from the left.
_GRAMMAR = rf"""
start: EQUALS? comparison
?comparison: joined | comparison (EQUALS | COMPARES) joined -> binary
?joined: sum | joined JOINS sum -> binary
?sum: product | sum SIGN product -> binary
?product: power | product TIMES power -> binary
?power: signed | power RAISES signed -> binary
?signed: atom | SIGN signed -> unary
?atom: NUMBER -> number
     | TEXT -> text
     | COLUMN -> column
     | WORD -> word
     | WORD OPEN (comparison (SEPARATOR comparison)*)? CLOSE -> call
     | OPEN comparison CLOSE -> group

EQUALS: "="
COMPARES: /<>|<=|>=|<|>/
JOINS: "&"
SIGN: /[-+]/
TIMES: /[*\/]/
RAISES: "^"
OPEN: "("
CLOSE: ")"
SEPARATOR: /[,;]/
NUMBER: /(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?/
TEXT: /{TEXT_PATTERN}/
COLUMN: /{COLUMN_PATTERN}/
WORD: /[^\W\d][\w.]*/
%ignore /\s+/
"""


@lru_cache(maxsize=256)
def parsed(formula: str) -> Node:
    from lark import UnexpectedCharacters, UnexpectedToken

    _check_size(formula)
    try:
        tokens = list(_parser().lex(formula))
    except UnexpectedCharacters as error:
        raise typing_slips.stray_character(formula, error.pos_in_stream or 0) from None
    _check_nesting(formula, tokens)
    try:
        tree: Any = _parser().parse(formula)
    except UnexpectedToken as error:
        # The mistake is chained to this error, and Dask pickles the whole chain. A parser cannot be pickled.
        vars(error).update(state=None, interactive_parser=None)
        raise typing_slips.stray_token(formula, tokens, error.token) from None
    commas = typing_slips.commas_between_digits(tokens)
    for node in tree.walk():
        if node.kind == "function":
            _check_call(formula, node, commas)
        elif node.kind == "literal" and node.value is None:
            raise typing_slips.bare_word(formula, node.start, node.end)
        elif isinstance(node.value, Decimal) and not node.value.is_finite():
            raise mistake_at(formula, node.start, node.end, "is too large. Use a number below 1e308.")
    if commas and any(token == ";" for token in tokens):
        raise typing_slips.decimal_comma(formula, *next(iter(commas.values())))
    return tree


@cache
def _parser() -> "Lark":
    from lark import Lark

    # Nodes are built while parsing, which needs no recursion.
    builder: Any = _NodeBuilder()
    return Lark(_GRAMMAR, parser="lalr", lexer="basic", transformer=builder)


class _NodeBuilder:
    """One method for each rule of the grammar."""

    def start(self, parts: list[Any]) -> Node:
        return parts[-1]

    def binary(self, parts: list[Any]) -> Node:
        left, sign, right = parts
        return Node("operator", left.start, right.end, str(sign), arguments=(left, right))

    def unary(self, parts: list[Any]) -> Node:
        sign, operand = parts
        if sign == "+":
            return operand
        if isinstance(operand.value, Decimal):
            return replace(operand, start=sign.start_pos, value=operand.value.copy_negate())
        return Node("operator", sign.start_pos, operand.end, "negative", arguments=(operand,))

    def number(self, parts: list[Any]) -> Node:
        (token,) = parts
        if token.isdigit() and math.isfinite(float(token)):
            return _literal(token, Decimal(token))
        number = float(token)  # Beyond 2**53 it stands for a float's own value, as a cell that holds it does.
        return _literal(token, Decimal(number) if abs(number) >= 2**53 else Decimal(repr(number)))

    def text(self, parts: list[Any]) -> Node:
        return _literal(parts[0], parts[0][1:-1].replace('""', '"'))

    def word(self, parts: list[Any]) -> Node:
        return _literal(parts[0], {"TRUE": True, "FALSE": False}.get(parts[0].upper()))

    def column(self, parts: list[Any]) -> Node:
        (token,) = parts
        return Node("column", token.start_pos, token.end_pos, token[1:-1].replace("]]", "]"))

    def call(self, parts: list[Any]) -> Node:
        name, arguments = parts[0].upper(), tuple(part for part in parts if isinstance(part, Node))
        if name in ("TRUE", "FALSE") and not arguments:
            return replace(self.word(parts), end=parts[-1].end_pos)
        return Node("function", parts[0].start_pos, parts[-1].end_pos, name, arguments=arguments)

    def group(self, parts: list[Any]) -> Node:
        return replace(parts[1], start=parts[0].start_pos, end=parts[2].end_pos)


def _literal(token: Any, value: str | bool | Decimal | None) -> Node:
    return Node("literal", token.start_pos, token.end_pos, value=value)


def _check_size(formula: str) -> None:
    if len(formula) > MOST_CHARACTERS:
        raise FormulaMistake(
            f"The formula has {len(formula):,} characters, and the most is {MOST_CHARACTERS:,}. "
            "Work out a part of it in an earlier step.",
            start=MOST_CHARACTERS,
            end=len(formula),
        )
    if formula.strip() in ("", "="):
        raise FormulaMistake("The formula is empty. Type one, such as [age] > 60.", end=len(formula))
    if broken := re.search("[\ud800-\udfff]", formula):
        raise FormulaMistake(
            f"The formula's character {broken.end():,} is damaged. Type it again.",
            start=broken.start(),
            end=broken.end(),
        )


def _check_nesting(formula: str, tokens: list["Token"]) -> None:
    opened: list[int] = []
    for token in tokens:
        at = token.start_pos or 0
        if token.type == "OPEN":
            opened.append(at)
            if len(opened) > MOST_LEVELS:
                rest = f"nests more than {MOST_LEVELS} levels deep. Work out a part in an earlier step."
                raise mistake_at(formula, at, at + 1, rest)
        elif token.type == "CLOSE":
            if not opened:
                raise mistake_at(formula, at, at + 1, "closes no bracket. Remove it, or add a '(' before it.")
            opened.pop()
    if opened:
        raise mistake_at(formula, opened[-1], opened[-1] + 1, "is never closed. Add a ')'.")


def _check_call(formula: str, node: Node, commas: dict[int, tuple[int, int]]) -> None:
    function = FUNCTIONS.get(node.name)
    if function is None:
        close = nearest_name(node.name, FUNCTIONS)
        advice = f"Did you mean {close}?" if close else f"The functions are {', '.join(sorted(FUNCTIONS))}."
        start = node.start + len(formula[node.start :]) - len(formula[node.start :].lstrip("( \t\r\n"))
        raise mistake_at(formula, start, start + len(node.name), f"is not a function. {advice}")
    given = len(node.arguments)
    too_many = function.most is not None and given > function.most
    for argument in node.arguments[1:]:
        if argument.start in commas and (too_many or typing_slips.splits_number(formula, node, argument)):
            raise typing_slips.decimal_comma(formula, *commas[argument.start])
    if too_many or given < function.least:
        raise mistake_at(
            formula,
            node.start,
            node.end,
            f"has {given} argument{'' if given == 1 else 's'}, but {node.name} takes {function.arity}. "
            f"Write it as {function.usage}. {function.help}",
        )
