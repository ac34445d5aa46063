"""What is to be written, and how."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import pyarrow as pa

from ...api.notes import Note
from ...api.preparing.batch import Kind
from ...numerics import arrow
from ..columns.dates.true_dates import true_dates
from ..formats import Format
from ..settings import DateOrder, Mark
from ..table import Table


@dataclass(frozen=True, eq=False)
class Output:
    table: pa.Table
    kinds: dict[str, Kind]
    date_orders: Mapping[str, DateOrder | None] = field(default_factory=dict)
    """For dates held as text, where the analyst or a recipe has told day from month."""

    def with_true_dates(self) -> tuple[pa.Table, list[Note]]:
        """For formats that have a date type: dates held as text are converted, where that needs no guess."""
        table, notes = self.table, []
        for position, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
            if self.kinds[name] == "date" and arrow.is_text(column):
                if (dates := true_dates(column.combine_chunks(), self.date_orders.get(name))) is not None:
                    table = table.set_column(position, name, dates)
                else:
                    notes.append(uncertain_dates(name))
        return table, notes


def uncertain_dates(name: str) -> Note:
    return Note.of(
        "uncertain_dates",
        "Column {columns} is written as text, since its dates have no one certain reading.",
        columns=[name],
        merged="{notes} columns are written as text, since their dates have no one certain reading: "
        "{columns}.",
    )


@dataclass(frozen=True)
class Dialect:
    """How separated text is written. It is always UTF-8."""

    separator: str = ","
    decimal: Mark = "."
    byte_order_mark: bool = False
    """Without one, Excel garbles letters beyond ASCII."""
    for_excel: bool = False
    """Add the mark, and put an apostrophe before text that a spreadsheet would run as a formula."""

    @classmethod
    def like(cls, table: Table) -> "Dialect":
        """What opens in the same program that saved the table."""
        source = table.source
        decimal = table.decimal or ("," if source.separator == ";" else ".")
        separator = (
            source.separator if source.separator not in (None, " ") else ";" if decimal == "," else ","
        )
        return cls(separator or ",", decimal, source.encoding != "utf-8" or separator == ";")

    def for_format(self, form: Format) -> "Dialect":
        return replace(self, separator="\t") if form == "tsv" else self
