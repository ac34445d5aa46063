"""Holds the grammar of formulas, and parses a formula's text into a syntax tree."""

import math
from dataclasses import replace
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any

from . import syntax_errors
from .nodes import Node

TEXT_PATTERN = r'"(?:[^"]|"")*+"'
COLUMN_PATTERN = r"\[(?:[^\]]|\]\])*+\]"

# As in Excel, a sign binds more tightly than ^, and every operator groups from the left.
_GRAMMAR = rf"""
?start: "="? comparison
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
def parse(formula: str) -> Node:
    from lark import UnexpectedCharacters, UnexpectedToken

    syntax_errors.check_text(formula)
    try:
        tokens = list(_parser().lex(formula))
        syntax_errors.check_brackets(formula, tokens)
        tree = _parser().parse(formula)
    except UnexpectedCharacters as error:
        mistake = syntax_errors.unexpected_character(formula, error.pos_in_stream or 0)
    except UnexpectedToken as error:
        mistake = syntax_errors.unexpected_token(formula, tokens, error.token)
    else:
        syntax_errors.check_tree(formula, tokens, tree)
        return tree
    # Raised out here, it is not chained to Lark's error, which cannot be pickled. Dask pickles the chain.
    raise mistake


@cache
def _parser() -> Any:
    from lark import Lark

    # Nodes are built while parsing, which needs no recursion.
    builder: Any = _NodeBuilder()
    return Lark(_GRAMMAR, parser="lalr", lexer="basic", transformer=builder)


class _NodeBuilder:
    """Builds the tree's nodes. Lark calls the method that is named after each rule of the grammar."""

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
        name = parts[0].upper()
        arguments = tuple(part for part in parts if isinstance(part, Node))
        if name in ("TRUE", "FALSE") and not arguments:
            return replace(self.word(parts), end=parts[-1].end_pos)
        return Node("function", parts[0].start_pos, parts[-1].end_pos, name, arguments=arguments)

    def group(self, parts: list[Any]) -> Node:
        return replace(parts[1], start=parts[0].start_pos, end=parts[2].end_pos)


def _literal(token: Any, value: str | bool | Decimal | None) -> Node:
    return Node("literal", token.start_pos, token.end_pos, value=value)
