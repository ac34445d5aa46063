"""This module defines `Formula`, the type of a method's option that holds a spreadsheet formula."""

from collections.abc import Sequence

import pyarrow as pa
from pydantic import ConfigDict, RootModel

from ..batches.batch import Batch, Column
from ..formulas.calculation import Calculation
from ..formulas.grammar import parse
from ..formulas.in_words import phrase
from ..formulas.mistakes import FormulaMistake, require_columns
from ..messages import Message
from ..numerics.arrays import Flags
from .context import Context
from .preparer import NewColumn


class Formula(RootModel[str]):
    """It holds any text, so that a recipe keeps a broken formula. Using a broken one raises a Refusal."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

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
        """Return the columns that it names, each once."""
        return parse(self.root).columns

    def values(self, batch: Batch, context: Context) -> pa.Array:
        """Return numbers, text, dates or booleans, with null for a missing value."""
        return Calculation(self.root, batch, context).values()[0]

    def new_column(self, name: str, batch: Batch, context: Context) -> NewColumn:
        """Return the values as a column, which replaces any column of that name."""
        values, are_dates = Calculation(self.root, batch, context).values()
        return NewColumn(name, values, instead_of=name, kind="date" if are_dates else None)

    def holds(self, batch: Batch, context: Context) -> Flags:
        """Return the rows in which it is true. A missing value is not true."""
        return Calculation(self.root, batch, context).holds()

    def as_message(self) -> Message:
        """Return it as a phrase for a step's sentence, such as `age > 120`. This never raises."""
        try:
            return Message("{formula}", formula=phrase(self.root, parse(self.root)))
        except FormulaMistake:
            return Message("{formula}", formula=self.root.strip())

    def in_words(self) -> str:
        """Return the English of `as_message`."""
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
