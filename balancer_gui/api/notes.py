"""What Balancer tells the analyst about a guess, an adjustment or a shortfall."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from .phrases import listed

Level: TypeAlias = Literal["question", "error", "warning", "advice", "info"]
"""Most urgent first. A question or an error must be settled before anything is exported."""


@dataclass(frozen=True)
class Remedy:
    """A change that one click makes. `edit` turns a recipe into the remedied one."""

    label: str
    edit: Callable[[Any], Any] = field(compare=False)
    flag: str = ""
    """The same change on the command line."""


@dataclass(frozen=True)
class Note:
    text: str
    level: Level = "info"
    remedies: tuple[Remedy, ...] = ()

    @property
    def blocks(self) -> bool:
        return self.level in ("question", "error")

    def with_flags(self) -> str:
        """The note as the command line prints it."""
        return " ".join([self.text, *(f"[{r.label}: {r.flag}]" for r in self.remedies if r.flag)])


def rows_named(numbers: Sequence[int] | Any) -> str:
    """'row 4', 'rows 4, 9 and 12'."""
    return ("row " if len(numbers) == 1 else "rows ") + listed(
        [str(n) for n in numbers[:6]], total=len(numbers)
    )
