"""Excel workbooks. Each cell is written with its type, so text never becomes a formula or a link."""

import datetime
import tempfile
from collections.abc import Callable
from dataclasses import replace
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...api.errors import Refusal
from ...api.notes import Note
from ...api.phrases import in_quotes
from ...numerics import arrow
from ...numerics.cell_text import as_text
from ...numerics.progress import Progress
from ..number_formats import BUILT_IN
from .column_looks import as_durations, format_of, width_of
from .output import Output

_ROWS, _COLUMNS, _CHARACTERS = 1_048_575, 16_384, 32_767
_INDICES = {code: index for index, code in BUILT_IN.items()}
_INSTEAD = "Export as CSV or Parquet instead."


def check_shape(rows: int, columns: int) -> None:
    if rows > _ROWS or columns > _COLUMNS:
        raise Refusal(
            f"A worksheet holds {_ROWS:,} rows and {_COLUMNS:,} columns, and this table has "
            f"{rows:,} and {columns:,}. {_INSTEAD}"
        )


def write_workbook(output: Output, stream: IO[bytes], progress: Progress) -> list[Note]:
    import xlsxwriter  # Slow to import, and seldom needed.

    notes: list[Note] = []
    outputs = [output, *output.more_sheets]
    rows, done = sum(one.table.num_rows + 1 for one in outputs), 0
    for one in outputs:
        check_shape(one.table.num_rows, one.table.num_columns)
    with tempfile.TemporaryDirectory(prefix="balancer-", ignore_cleanup_errors=True) as scratch:
        book = xlsxwriter.Workbook(stream, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        try:
            for one in outputs:
                names, start = one.table.column_names, done
                _check_text("the header", pa.array(names))
                columns = [_storable(name, one, notes) for name in names]
                done += one.table.num_rows + 1
                _fill(
                    book,
                    replace(one, table=pa.table(columns, names)),
                    progress.part(start / rows, done / rows),
                )
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            for sheet in book.worksheets():
                sheet.row_data_fh.close()  # XlsxWriter leaves its scratch file open when it is stopped early.
    return notes


def _fill(book: Any, output: Output, progress: Progress) -> None:
    sheet, table, bold = book.add_worksheet(output.sheet), output.table, book.add_format({"bold": True})
    styles, writers, row = dict[str, Any](), [], 1
    for position, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        code = format_of(column, output.codebook(name).metadata.number_format)
        if code and code not in styles:
            styles[code] = book.add_format({"num_format": _INDICES.get(code, code)})
        sheet.set_column(
            position, position, width_of(name, column, code, is_last=position + 1 == table.num_columns)
        )
        _write_text(sheet, 0, position, name, bold)
        writers.append(_writer(sheet, column, styles.get(code)))
    sheet.freeze_panes(1, 0)
    for batch in table.to_batches(max(1, 10_000 // table.num_columns)):
        progress(0.9 * row / (table.num_rows + 1))
        for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
            for position, value in enumerate(values):
                if value is not None:
                    writers[position](row, position, value)
            row += 1


class _EveryDigit(float):
    """XlsxWriter formats numbers with 16 digits, and some need 17."""

    def __format__(self, _spec: str) -> str:
        return float.__repr__(self).removesuffix(".0").upper()


def _writer(sheet: Any, column: pa.ChunkedArray, style: Any) -> Callable[[int, int, Any], Any]:
    if arrow.is_numeric(column):
        return lambda row, position, value: sheet.write_number(row, position, _EveryDigit(value), style)
    if pa.types.is_boolean(column.type):
        return sheet.write_boolean
    if pa.types.is_temporal(column.type):
        return lambda row, position, value: sheet.write_datetime(row, position, value, style)
    return lambda row, position, value: _write_text(sheet, row, position, value)


def _write_text(sheet: Any, row: int, position: int, text: str, *style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own markup.
        sheet.write_rich_string(row, position, text[:1], text[1:2], text[2:], *style)
    else:
        sheet.write_string(row, position, text, *style)


def _storable(name: str, output: Output, notes: list[Note]) -> pa.Array:
    """The column in a type that a worksheet holds exactly: as text, if there is no other."""
    kind = (column := output.table[name].combine_chunks()).type
    if (times := as_durations(column, output.codebook(name).metadata.number_format)) is not None:
        return times
    if arrow.is_numeric(column):
        numbers = arrow.floats(as_text(column) if pa.types.is_float32(kind) else column)
        if np.isinf(numbers).any():
            raise Refusal(
                f"Column {in_quotes(name)} holds infinite values, which a worksheet cannot. {_INSTEAD}"
            )
        digits = (
            None
            if pa.types.is_floating(kind)
            else pc.replace_substring_regex(as_text(column), r"^[-0.]+|\.0*$|\.", "")
        )
        if digits is None or (pc.max(pc.binary_length(digits)).as_py() or 0) <= 15:
            return pa.array(numbers, from_pandas=True)
        notes.append(
            Note.of(
                "long_numbers_as_text",
                "Column {columns} is written as text, since a worksheet keeps only 15 of its digits.",
                columns=[name],
                merged="{notes} columns are written as text, since a worksheet keeps only 15 digits: "
                "{columns}.",
            )
        )
    elif pa.types.is_boolean(kind):
        return column
    elif pa.types.is_date(kind) or pa.types.is_timestamp(kind):
        if _fits_a_date_cell(column):
            return column
        notes.append(
            Note.of(
                "dates_as_text",
                "Column {columns} is written as text, since a worksheet cannot hold its dates exactly.",
                columns=[name],
                merged="{notes} columns are written as text, since a worksheet cannot hold their dates "
                "exactly: {columns}.",
            )
        )
    return _check_text(f"column {in_quotes(name)}", as_text(column))


def _fits_a_date_cell(column: pa.Array) -> bool:
    """A worksheet has no time zones, nothing finer than milliseconds, and no reliable day before March
    1900.
    """
    if pa.types.is_timestamp(column.type) and (
        column.type.tz or not pc.floor_temporal(column, unit="millisecond").equals(column)
    ):
        return False
    days = column.cast(pa.date32(), safe=False)
    inside = pc.and_(pc.greater_equal(days, datetime.date(1900, 3, 1)), pc.less(days, datetime.date.max))
    return bool(pc.all(inside, min_count=0).as_py())


def _check_text(where: str, cells: pa.Array) -> pa.Array:
    if len(long := np.flatnonzero(arrow.flags(pc.greater(pc.utf8_length(cells), _CHARACTERS)))):
        raise Refusal(
            f"Cell {long[0] + 1} of {where} has over {_CHARACTERS:,} characters, "
            f"more than a worksheet holds. {_INSTEAD}"
        )
    return cells
