"""Defines `Formula`, the option type that holds a spreadsheet formula, calculates it and puts it in words."""

import re
from collections.abc import Sequence

import pyarrow as pa
from pydantic import RootModel

from ..batches.batch import Batch, Column
from ..formulas.calculation import Calculation
from ..formulas.grammar import COLUMN_PATTERN, TEXT_PATTERN, parse
from ..formulas.mistakes import FormulaMistake, require_columns
from ..formulas.nodes import Node
from ..messages import Message, Text
from ..numerics.arrays import Flags
from .context import Context
from .preparer import NewColumn

_PHRASES = {
    "ISBLANK": (Message("{value} is missing"), Message("{value} is not missing")),
    "EXACT": (Message("{value} is exactly {text}"), Message("{value} is not exactly {text}")),
    "CONTAINS": (Message("{value} contains {text}"), Message("{value} does not contain {text}")),
}
_PAIRS = {"AND": Message("{first} and {last}"), "OR": Message("{first} or {last}")}


class Formula(RootModel[str], frozen=True, coerce_numbers_to_str=True):
    """A formula's text, which may be broken so that a recipe can keep it. Using it then raises a Refusal."""

    root: str = ""

    def reads(self, columns: Sequence[Column]) -> list[str]:
        """Return which of the table's columns it names, for `Preparer.also_reads`."""
        tree = parse(self.root)
        # The engine's columns can be asked for by name, which spares making each of thousands.
        if not all(name in columns for name in tree.columns):  # type: ignore[comparison-overlap]
            require_columns(tree, [column.name for column in columns])
        return tree.columns

    @property
    def names(self) -> list[str]:
        return parse(self.root).columns

    def values(self, batch: Batch, context: Context) -> pa.Array:
        """Return numbers, text, dates or booleans, with null for a missing value."""
        return Calculation(self.root, batch, context.progress, context.note).values()[0]

    def new_column(self, name: str, batch: Batch, context: Context) -> NewColumn:
        """Return the values as a column, which replaces any column of that name."""
        values, are_dates = Calculation(self.root, batch, context.progress, context.note).values()
        return NewColumn(name, values, instead_of=name, kind="date" if are_dates else None)

    def holds(self, batch: Batch, context: Context) -> Flags:
        """Return a boolean mask of the rows in which it is true. A missing value is not true."""
        return Calculation(self.root, batch, context.progress, context.note).holds()

    def as_message(self) -> Message:
        """Return it as a phrase for a step's sentence, such as `age > 120`. This never raises."""
        try:
            return Message("{formula}", formula=_phrase(self.root, parse(self.root)))
        except FormulaMistake:
            return Message("{formula}", formula=self.root.strip())

    def in_words(self) -> str:
        return self.as_message().english

    @staticmethod
    def column(name: str) -> str:
        """Return a column's name as a formula spells it."""
        return f"[{name.replace(']', ']]')}]"

    @staticmethod
    def literal(value: str | float | bool) -> str:
        """Return a value as a formula spells it."""
        if isinstance(value, str):
            return '"{}"'.format(value.replace('"', '""'))
        return str(value).upper() if isinstance(value, bool) else repr(value).removesuffix(".0")


def _phrase(formula: str, node: Node) -> Text:
    """Rewrite a formula as a phrase for the step list, such as 'town is missing or age > 120'."""
    if node.calls(*_PAIRS):
        return _chain(formula, node.arguments, _PAIRS[node.name])
    negated = node.calls("NOT")
    inner = node.arguments[0] if negated else node
    if inner.calls(*_PHRASES):
        arguments = [_without_brackets(formula, argument) for argument in inner.arguments]
        return Message(_PHRASES[inner.name][negated], value=arguments[0], text=arguments[-1])
    if negated:
        return Message("not ({condition})", condition=_phrase(formula, inner))
    return _without_brackets(formula, node)


def _chain(formula: str, nodes: tuple[Node, ...], pair: Message) -> Text:
    """Join the conditions of an AND or an OR. Halving them keeps the messages from nesting deeply."""
    if half := len(nodes) // 2:
        first = _chain(formula, nodes[:half], pair)
        return Message(pair, first=first, last=_chain(formula, nodes[half:], pair))
    words = _phrase(formula, nodes[0])
    return Message("({condition})", condition=words) if nodes[0].calls(*_PAIRS) else words


def _without_brackets(formula: str, node: Node) -> str:
    def plain(found: re.Match[str]) -> str:
        piece = found.group()
        if piece[0] == "[":
            return piece[1:-1].replace("]]", "]")
        return piece if piece[0] == '"' else " "

    return re.sub(rf"{TEXT_PATTERN}|{COLUMN_PATTERN}|\s+", plain, formula[node.start : node.end])
