"""A parsed formula. A long sum is a deep tree, so nothing walks it by recursion."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal


@dataclass(frozen=True, eq=False)
class Node:
    kind: Literal["literal", "column", "operator", "function"]
    start: int
    end: int
    name: str = ""
    """The column's name, the operator's sign, or the function's name in capitals."""
    value: str | bool | Decimal | None = None
    arguments: tuple["Node", ...] = field(default=(), repr=False)

    def walk(self) -> Iterator["Node"]:
        """Itself and all below it, with the columns and literals in the order of writing."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting.extend(reversed(node.arguments))

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(node.name for node in self.walk() if node.kind == "column"))

    def calls(self, *names: str) -> bool:
        return self.kind == "function" and self.name in names
