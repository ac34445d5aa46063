"""What is to be written, and how."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import pyarrow as pa

from ...batches.batch import Kind
from ...messages import Note
from ...numerics import arrow
from ...numerics.arrays import Flags, Ints
from ...numerics.cell_text import as_text
from ..columns.codebook import NO_CODEBOOK, Codebook
from ..columns.dates.text_dates import date_converter
from ..settings import DateOrder, Mark
from ..table import Table


@dataclass(frozen=True, eq=False)
class Output:
    table: pa.Table
    kinds: dict[str, Kind]
    date_orders: Mapping[str, DateOrder | None] = field(default_factory=dict)
    """For dates held as text, where the analyst or a recipe has told day from month."""
    codebooks: Mapping[str, Codebook] = field(default_factory=dict)
    """Their missing codes go by the rows of `table`."""
    labels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For categories: all that a header declares, so that files which belong together agree."""
    target: str | None = None
    weights: str | None = None
    """The column that holds the rows' weights."""
    sheet: str = "Data"
    more_sheets: tuple["Output", ...] = ()
    """Only a workbook has room for them."""
    hidden_rows: Flags | None = None

    def codebook(self, name: str) -> Codebook:
        return self.codebooks.get(name, NO_CODEBOOK)

    def take(self, order: Ints) -> "Output":
        codebooks = {
            name: book if book.missing is None else replace(book, missing=book.missing.take(order))
            for name, book in self.codebooks.items()
        }
        hidden_rows = None if self.hidden_rows is None else self.hidden_rows[order]
        return replace(self, table=self.table.take(order), codebooks=codebooks, hidden_rows=hidden_rows)


def with_true_dates(outputs: Sequence[Output], notes: list[Note]) -> list[Output]:
    """Convert dates that are held as text or numbers alike in all the outputs, where that needs no guess."""
    first, every = outputs[0], [one for output in outputs for one in (output, *output.more_sheets)]
    tables = {one: one.table for one in every}
    for name, kind in first.kinds.items():
        if kind == "date" and not pa.types.is_temporal(first.table[name].type):
            alike = [one for one in every if one.kinds.get(name) == "date"]
            held = {one: one.table[name].combine_chunks() for one in alike}
            if (convert := date_converter(held.values, first.date_orders.get(name))) is None:
                notes += unconverted_dates(name, held[first])
                continue
            for one, cells in held.items():
                position = one.table.schema.get_field_index(name)
                tables[one] = tables[one].set_column(position, name, convert(cells))

    def dated(output: Output) -> Output:
        return replace(output, table=tables[output], more_sheets=tuple(map(dated, output.more_sheets)))

    return list(map(dated, outputs))


def unconverted_dates(name: str, cells: pa.Array) -> list[Note]:
    """Times of day are always written as text, and need no note."""
    if arrow.matches(as_text(cells.drop_null()[:100]), r"^\d+:\d\d").all():
        return []
    causes = "A cell is no date, the day and the month cannot be told apart, or the time zones differ."
    note = Note.of(
        "uncertain_dates",
        "Column {columns} is written as it is spelled, and not as dates. " + causes,
        columns=[name],
        merged="{notes} columns are written as they are spelled, and not as dates: {columns}. " + causes,
    )
    return [note]


@dataclass(frozen=True)
class Dialect:
    """How separated text is written. It is always UTF-8."""

    separator: str = ","
    decimal: Mark = "."
    byte_order_mark: bool = False
    """Without one, Excel garbles letters beyond ASCII."""
    exact_text: bool = False
    """Put no apostrophe before text that a spreadsheet would run as a formula."""

    @classmethod
    def like(cls, table: Table) -> "Dialect":
        """What opens in the same program that saved the table."""
        source = table.source
        decimal = table.decimal or ("," if source.separator == ";" else ".")
        separator = (
            source.separator if source.separator not in (None, " ") else ";" if decimal == "," else ","
        )
        return cls(separator or ",", decimal, source.encoding != "utf-8" or separator == ";")

    def for_format(self, form: str) -> "Dialect":
        return replace(self, separator="\t") if form == "tsv" else self
