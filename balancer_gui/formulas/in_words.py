"""A formula as it reads in a step's sentence."""

import re

from .grammar import COLUMN_PATTERN, TEXT_PATTERN
from .nodes import Node

_PHRASES = {
    "ISBLANK": ("{} is empty", "{} is not empty"),
    "EXACT": ("{} is exactly {}", "{} is not exactly {}"),
    "CONTAINS": ("{} contains {}", "{} does not contain {}"),
}


def phrase(formula: str, node: Node) -> str:
    if node.calls("AND", "OR"):
        parts = [
            f"({phrase(formula, part)})" if part.calls("AND", "OR") else phrase(formula, part)
            for part in node.arguments
        ]
        return f" {node.name.lower()} ".join(parts)
    negated = node.calls("NOT")
    inner = node.arguments[0] if negated else node
    if inner.calls(*_PHRASES):
        return _PHRASES[inner.name][negated].format(*(_bare(formula, part) for part in inner.arguments))
    return f"not ({phrase(formula, inner)})" if negated else _bare(formula, node)


def _bare(formula: str, node: Node) -> str:
    def plain(found: re.Match[str]) -> str:
        piece = found.group()
        return piece[1:-1].replace("]]", "]") if piece[0] == "[" else piece if piece[0] == '"' else " "

    return re.sub(rf"{TEXT_PATTERN}|{COLUMN_PATTERN}|\s+", plain, formula[node.start : node.end])
