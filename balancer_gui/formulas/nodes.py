"""Defines the syntax tree of a parsed formula.

A long sum makes a deep tree, so no code may walk it by recursion.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal


@dataclass(frozen=True, eq=False)
class Node:
    """A node stands for `formula[start:end]`. Its `arguments` are those of an operator or a function."""

    kind: Literal["literal", "column", "operator", "function"]
    start: int
    end: int
    name: str = ""
    """This is the column's name, the operator's sign, or the function's name in capitals."""
    value: str | bool | Decimal | None = None
    arguments: tuple["Node", ...] = field(default=(), repr=False)

    def walk(self) -> Iterator["Node"]:
        """Yield this node and all below it. Columns and literals come in the order of writing."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting.extend(reversed(node.arguments))

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(node.name for node in self.walk() if node.kind == "column"))

    def calls(self, *names: str) -> bool:
        return self.kind == "function" and self.name in names
