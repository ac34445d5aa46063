"""Defines `Output`, a table that is ready to be written, and `Dialect`, the settings for a CSV file.

It also converts dates that are held as text, for the formats that have a type for dates.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pyarrow as pa

from ...batches.batch import Kind
from ...messages import Note
from ...numerics import arrow
from ...numerics.arrays import Flags, Ints
from ...numerics.cell_text import as_text
from ..columns.codebook import NO_CODEBOOK, Codebook
from ..columns.dates.text_dates import date_converter
from ..settings import DateOrder, DecimalMark
from ..table import Table


@dataclass(frozen=True, eq=False)
class Output:
    table: pa.Table
    kinds: dict[str, Kind]
    date_orders: Mapping[str, DateOrder | None] = field(default_factory=dict)
    """For dates held as text, these say whether day or month is first, if the analyst or a recipe chose."""
    codebooks: Mapping[str, Codebook] = field(default_factory=dict)
    """Their `missing` arrays have one code for each row of `table`."""
    labels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """These are all the labels that a header declares, so that files which belong together agree."""
    target: str | None = None
    weights: str | None = None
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


def with_typed_dates(outputs: Sequence[Output], notes: list[Note]) -> list[Output]:
    """Convert dates that are held as text or numbers alike in all the outputs, where that needs no guess."""
    first = outputs[0]
    tables = {sheet: sheet.table for output in outputs for sheet in (output, *output.more_sheets)}
    for name, kind in first.kinds.items():
        if kind == "date" and not pa.types.is_temporal(first.table[name].type):
            sheets = [sheet for sheet in tables if sheet.kinds.get(name) == "date"]
            columns = {sheet: sheet.table[name].combine_chunks() for sheet in sheets}
            if (convert := date_converter(columns.values, first.date_orders.get(name))) is None:
                notes += unconverted_dates_notes(name, columns[first])
                continue
            for sheet, cells in columns.items():
                position = sheet.table.schema.get_field_index(name)
                tables[sheet] = tables[sheet].set_column(position, name, convert(cells))

    def dated(output: Output) -> Output:
        return replace(output, table=tables[output], more_sheets=tuple(map(dated, output.more_sheets)))

    return list(map(dated, outputs))


def unconverted_dates_notes(name: str, cells: pa.Array) -> Iterator[Note]:
    if arrow.matches(as_text(cells.drop_null()[:100]), r"^\d+:\d\d").all():
        return  # Times of day are always written as text.
    yield Note.of(
        "uncertain_dates",
        "Column {columns} is not converted to a date format. "
        "Some values are not dates, the order of day and month is unclear, or the time zones differ.",
        columns=[name],
        merged="{notes} columns are not converted to a date format: {columns}. "
        "Some values are not dates, the order of day and month is unclear, or the time zones differ.",
    )


@dataclass(frozen=True)
class Dialect:
    """The settings for writing delimited text, which is always in UTF-8."""

    separator: str = ","
    decimal: DecimalMark = "."
    byte_order_mark: bool = False
    """Without one, Excel garbles letters beyond ASCII."""
    exact_text: bool = False
    """Put no apostrophe before text that a spreadsheet would run as a formula."""

    @classmethod
    def like(cls, table: Table) -> "Dialect":
        """Return the dialect that opens in the same program that saved the table."""
        separator = table.source.separator
        decimal = table.decimal or ("," if separator == ";" else ".")
        if not separator or separator == " ":
            separator = ";" if decimal == "," else ","
        return cls(separator, decimal, table.source.encoding != "utf-8" or separator == ";")

    def for_format(self, file_format: str) -> "Dialect":
        return replace(self, separator="\t") if file_format == "tsv" else self
