"""This module rewrites a formula as a phrase for the step list, such as 'town is empty or age > 120'."""

import re

from ..messages import Message, Text
from .grammar import COLUMN_PATTERN, TEXT_PATTERN
from .nodes import Node

_PHRASES = {
    "ISBLANK": (Message("{value} is empty"), Message("{value} is not empty")),
    "EXACT": (Message("{value} is exactly {text}"), Message("{value} is not exactly {text}")),
    "CONTAINS": (Message("{value} contains {text}"), Message("{value} does not contain {text}")),
}
_PAIRS = {"AND": Message("{first} and {last}"), "OR": Message("{first} or {last}")}


def phrase(formula: str, node: Node) -> Text:
    if node.calls(*_PAIRS):
        return _chain(formula, node.arguments, _PAIRS[node.name])
    negated = node.calls("NOT")
    inner = node.arguments[0] if negated else node
    if inner.calls(*_PHRASES):
        arguments = [_without_brackets(formula, argument) for argument in inner.arguments]
        return Message(_PHRASES[inner.name][negated], value=arguments[0], text=arguments[-1])
    if negated:
        return Message("not ({condition})", condition=phrase(formula, inner))
    return _without_brackets(formula, node)


def _chain(formula: str, nodes: tuple[Node, ...], pair: Message) -> Text:
    """Join the conditions of an AND or an OR. Halving them keeps the messages from nesting deeply."""
    if half := len(nodes) // 2:
        first = _chain(formula, nodes[:half], pair)
        return Message(pair, first=first, last=_chain(formula, nodes[half:], pair))
    words = phrase(formula, nodes[0])
    return Message("({condition})", condition=words) if nodes[0].calls(*_PAIRS) else words


def _without_brackets(formula: str, node: Node) -> str:
    def plain(found: re.Match[str]) -> str:
        piece = found.group()
        return piece[1:-1].replace("]]", "]") if piece[0] == "[" else piece if piece[0] == '"' else " "

    return re.sub(rf"{TEXT_PATTERN}|{COLUMN_PATTERN}|\s+", plain, formula[node.start : node.end])
