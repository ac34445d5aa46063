"""Tables of a file's parts. The first part decides how each column is read, and the others must agree."""

import shlex
from collections.abc import Collection, Iterable, Iterator

from ..api.errors import Refusal
from . import arrow
from .settings import TableSettings
from .sheet import Sheet
from .table import Table, TableMaker


def tables_of(
    sheets: Iterable[Sheet], settings: TableSettings, numeric: Collection[str]
) -> Iterator[tuple[Sheet, Table]]:
    """The `numeric` columns are never taken for text, however empty their first part is."""
    numbers: set[str] = set()
    for done, sheet in enumerate(sheets):
        settings = settings.for_columns(sheet.columns)
        table = TableMaker(sheet).make(settings)
        for name, column in table.columns.items():
            if arrow.is_numeric(column.values):
                numbers.add(name)
                if column.decimal and not settings.choice(name).decimal:
                    settings = settings.with_column(name, decimal=column.decimal)
            elif name in numbers and column.filled:
                raise Refusal(
                    f"Column '{name}' holds numbers up to row {sheet.file_rows[0] - 1:,}, "
                    "but not only after it. "
                    f"{' '.join(note.text for note in column.notes)} Say how to read it, with "
                    f"--kind {shlex.quote(f'{name}=text')} or --kind {shlex.quote(f'{name}=number')}."
                )
            elif (
                not done
                and name not in numeric
                and arrow.is_text(column.values)
                and not settings.choice(name).kind
            ):
                settings = settings.with_column(name, kind="text")
        yield sheet, table
