"""The type of an option that holds a formula."""

from collections.abc import Sequence

import pyarrow as pa
from pydantic import ConfigDict, RootModel

from ..batches.batch import Batch, Column
from ..formulas.calculation import Calculation
from ..formulas.grammar import parsed
from ..formulas.in_words import phrase
from ..formulas.mistakes import FormulaMistake, require_named_columns
from ..numerics.arrays import Flags
from .context import Context
from .preparing.edit import NewColumn


class Formula(RootModel[str]):
    """It holds any text, so that a recipe keeps a broken formula. Using one raises a Refusal."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    root: str = ""

    def reads(self, columns: Sequence[Column]) -> list[str]:
        """Which of the table's columns it names, for `Preparer.also_reads`."""
        tree = parsed(self.root)
        # The host's columns can be asked for by name, which spares making each of thousands.
        if not all(name in columns for name in tree.columns):  # type: ignore[comparison-overlap]
            require_named_columns(tree, [column.name for column in columns])
        return tree.columns

    @property
    def names(self) -> list[str]:
        """The columns that it names, each once."""
        return parsed(self.root).columns

    def values(self, batch: Batch, context: Context) -> pa.Array:
        """Numbers, text, dates, or true and false, with null for a gap."""
        return Calculation(self.root, batch, context).values()[0]

    def new_column(self, name: str, batch: Batch, context: Context) -> NewColumn:
        """The values as a column, which replaces any column of that name."""
        values, are_dates = Calculation(self.root, batch, context).values()
        return NewColumn(name, values, instead_of=name, kind="date" if are_dates else None)

    def holds(self, batch: Batch, context: Context) -> Flags:
        """Where it is true. A gap is not."""
        return Calculation(self.root, batch, context).holds()

    def in_words(self) -> str:
        """For a step's sentence: `age > 120`. It never raises."""
        try:
            return phrase(self.root, parsed(self.root))
        except FormulaMistake:
            return self.root.strip()

    @staticmethod
    def column(name: str) -> str:
        """A column's name as a formula spells it."""
        return f"[{name.replace(']', ']]')}]"

    @staticmethod
    def literal(value: str | float | bool) -> str:
        """A value as a formula spells it."""
        if isinstance(value, str):
            return '"{}"'.format(value.replace('"', '""'))
        return str(value).upper() if isinstance(value, bool) else repr(value).removesuffix(".0")
