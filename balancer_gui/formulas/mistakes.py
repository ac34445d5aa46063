"""Defines the error that points to the wrong part of a formula, and checks that a formula's columns exist."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import Any, NamedTuple

from ..messages import Message, Refusal, ShortList, UnknownColumns
from .nodes import Node


class FormulaMistake(Refusal):
    """A mistake in a formula. `formula[start:end]` is the text to underline."""

    start = 0
    end = 0


class UnknownFormulaColumns(FormulaMistake, UnknownColumns):
    """The formula names columns that the table lacks."""


class Place(NamedTuple):
    """The stretch `formula[start:end]` of a formula's text."""

    formula: str
    start: int
    end: int

    @property
    def message(self) -> Message:
        part = self.formula[self.start : self.end]
        return Message("'{part:.40t}' at character {position}", part=part, position=self.start + 1)

    def mistake(self, kind: str, template: Message, /, **values: Any) -> FormulaMistake:
        """Return a mistake at this place, which the template may name as `{place}`."""
        mistake = FormulaMistake.of(kind, template, place=self.message, **values)
        mistake.start = self.start
        mistake.end = self.end
        return mistake


def nearest_name(name: str, known: Iterable[str]) -> str | None:
    by_case = {other.casefold(): other for other in known}
    return next((by_case[match] for match in get_close_matches(name.casefold(), by_case, n=1)), None)


def require_columns(tree: Node, present: Collection[str]) -> None:
    absent = [node for node in tree.walk() if node.kind == "column" and node.name not in present]
    if not absent:
        return
    first = absent[0]
    names = list(dict.fromkeys(node.name for node in absent))
    template = Message(
        "The formula uses column {name!q} at character {position}, but the table has no such column."
    )
    sentences = [Message(template, name=first.name, position=first.start + 1)]
    if close := nearest_name(first.name, present):
        sentences.append(Message("Did you mean {name!q}?", name=close))
    elif present:
        sentences.append(
            Message(
                "The table has the {names:column|columns} {names!q}.",
                names=ShortList.of(list(present), most=12),
            )
        )
    else:
        sentences.append(Message("Add the column, or change the formula."))
    if names[1:]:
        sentences.append(
            Message("{names:Column|Columns} {names!q} {names:is|are} also not in the table.", names=names[1:])
        )
    mistake = UnknownFormulaColumns(Message.join(sentences), names=names)
    mistake.start = first.start
    mistake.end = first.end
    raise mistake
