"""Defines `Refusal`, the exception that tells the analyst why something cannot be done and how to fix it."""

from collections.abc import Sequence
from typing import Any, Self

from .message import Message, Text


class Refusal(Exception):
    """The work cannot be done as asked. The message tells the analyst the cause and the remedy."""

    kind = "plain"
    """Code and tests tell refusals apart by this, since the wording may change."""
    flag: Text = ""
    """The remedy as the command line spells it. Only the command line shows it."""

    def __init__(self, *args: object, flag: Text = "") -> None:
        super().__init__(*args)
        self.flag = flag

    @classmethod
    def of(cls, kind: str, template: Text, /, *, flag: Text = "", **values: Any) -> Self:
        refusal = cls(Message(template, **values), flag=flag)
        refusal.kind = kind
        return refusal

    @property
    def message(self) -> Message:
        """Return the text as a `Message`, even if a plugin gave a plain string."""
        return self.args[0] if self.args and isinstance(self.args[0], Message) else Message(str(self))

    def with_flags(self) -> str:
        """Return the text as the command line prints it."""
        return f"{self} [{self.flag}]" if self.flag else str(self)


class UnknownColumns(Refusal):
    """A step names columns that the table lacks. The engine finds out why, and offers a remedy."""

    kind = "unknown_columns"

    def __init__(self, *args: object, names: Sequence[str] = ()) -> None:
        super().__init__(*args)
        self.names = tuple(names)
