"""Excel workbooks. XlsxWriter makes all but the rows, which it would write one cell at a time."""

import datetime
import io
import re
import zipfile
from collections.abc import Sequence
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
from .worksheet_rows import most_bytes, rows_as_xml

_ROWS, _COLUMNS, _CHARACTERS = 1_048_575, 16_384, 32_767
_INDICES = {code: index for index, code in BUILT_IN.items()}
_PACKING = 2
"""zlib's usual level takes several times as long, for a somewhat smaller file."""
_INSTEAD = "Export as CSV or Parquet instead."


def check_shape(rows: int, columns: int) -> None:
    if rows > _ROWS or columns > _COLUMNS:
        raise Refusal(
            f"A worksheet holds {_ROWS:,} rows and {_COLUMNS:,} columns, and this table has "
            f"{rows:,} and {columns:,}. {_INSTEAD}"
        )


def write_workbook(output: Output, stream: IO[bytes], progress: Progress) -> list[Note]:
    notes: list[Note] = []
    sheets = [_storable_sheet(one, notes) for one in (output, *output.more_sheets)]
    rows, done = sum(one.table.num_rows + 1 for one in sheets), 0
    empty, bold, styles = _empty_workbook(sheets)
    parts = {f"xl/worksheets/sheet{at + 1}.xml": at for at in range(len(sheets))}
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=_PACKING) as archive:
        for name in empty.namelist():
            table = sheets[parts[name]].table if name in parts else None
            is_huge = table is not None and most_bytes(table) > zipfile.ZIP64_LIMIT
            with archive.open(name, "w", force_zip64=is_huge) as part:
                if table is None:
                    part.write(empty.read(name))
                    continue
                before, after = re.split(rb"(?<=<sheetData>).*(?=</sheetData>)", empty.read(name))
                share = progress.part(done / rows, (done := done + table.num_rows + 1) / rows)
                part.write(before)
                part.writelines(rows_as_xml(table, bold, styles[parts[name]], share))
                part.write(after)
    return notes


def _empty_workbook(sheets: Sequence[Output]) -> tuple[zipfile.ZipFile, int, list[list[int]]]:
    """With the numbers of the header's style, and of each sheet's columns' styles."""
    import xlsxwriter  # Slow to import, and seldom needed.

    with xlsxwriter.Workbook(packed := io.BytesIO(), {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        styles = [_laid_out(book, one, bold) for one in sheets]
    numbers = [[(style and style.xf_index) or 0 for style in of_sheet] for of_sheet in styles]
    return zipfile.ZipFile(packed), bold.xf_index, numbers


def _laid_out(book: Any, output: Output, bold: Any) -> list[Any]:
    """Add a sheet, and give each column's style. Stand-ins for cells make it note the styles and its size."""
    sheet, table, styles = book.add_worksheet(output.sheet), output.table, []
    for position, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        code = format_of(column, output.codebook(name).metadata.number_format)
        styles.append(book.add_format({"num_format": _INDICES.get(code, code)}) if code else None)
        sheet.set_column(
            position, position, width_of(name, column, code, is_last=position + 1 == table.num_columns)
        )
        sheet.write_number(table.num_rows, position, 0, styles[-1])
    sheet.write_number(0, 0, 0, bold)
    sheet.freeze_panes(1, 0)
    return styles


def _storable_sheet(output: Output, notes: list[Note]) -> Output:
    check_shape(output.table.num_rows, output.table.num_columns)
    names = output.table.column_names
    _check_text("the header", pa.array(names))
    return replace(output, table=pa.table([_storable(name, output, notes) for name in names], names))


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
    """A worksheet counts an emoji as two characters."""
    suspects = np.flatnonzero(arrow.flags(pc.greater(pc.binary_length(cells), _CHARACTERS)))
    if long := [at for at in suspects if len(cells[at].as_py().encode("utf-16-le")) > 2 * _CHARACTERS]:
        raise Refusal(
            f"Cell {long[0] + 1} of {where} has over {_CHARACTERS:,} characters, "
            f"more than a worksheet holds. {_INSTEAD}"
        )
    return cells
