"""Excel workbooks. XlsxWriter makes all but the rows, which it would write one cell at a time."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...messages import Note, Refusal, in_quotes
from ...numerics import arrow
from ...numerics.cell_text import as_text, most_digits
from ...numerics.progress import Progress
from ..number_formats import BUILT_IN, placeholders
from .output import Output
from .worksheet_rows import are_too_early, most_bytes, rows_as_xml

_ROWS, _COLUMNS, _CHARACTERS = 1_048_575, 16_384, 32_767
_INDICES = {code: index for index, code in BUILT_IN.items()}
_INSTEAD = "Export as CSV or Parquet instead."
_WIDEST, _WIDEST_LAST = 50, 110


def check_shape(rows: int, columns: int) -> None:
    for count, most, what in ((rows, _ROWS, "rows"), (columns, _COLUMNS, "columns")):
        if count > most:
            raise Refusal(
                f"A worksheet holds {most:,} {what}, and this table has at least {count:,}. {_INSTEAD}"
            )


def write_workbook(output: Output, stream: IO[bytes], progress: Progress) -> list[Note]:
    notes: list[Note] = []
    sheets = [_storable_sheet(one, notes) for one in (output, *output.more_sheets)]
    rows, done = sum(one.table.num_rows + 1 for one in sheets), 0
    empty = _empty_workbook(sheets)
    by_part = {f"xl/worksheets/sheet{number}.xml": one for number, one in enumerate(sheets, 1)}
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in empty.namelist():
            pieces: Iterable[bytes | memoryview] = [xml := empty.read(name)]
            if (sheet := by_part.get(name)) is not None:
                start, done = done, done + sheet.table.num_rows + 1
                pieces = _filled(xml, sheet, progress.part(start / rows, done / rows))
            is_huge = sheet is not None and most_bytes(sheet.table) > zipfile.ZIP64_LIMIT
            with archive.open(name, "w", force_zip64=is_huge) as part:
                part.writelines(pieces)
    return notes


def _empty_workbook(sheets: Sequence[Output]) -> zipfile.ZipFile:
    """Each sheet has stand-ins for its first cell and its last row, which give it its styles and its size."""
    import xlsxwriter  # Slow to import, and seldom needed.

    with xlsxwriter.Workbook(packed := io.BytesIO(), {"in_memory": True}) as book:
        for output in sheets:
            sheet, table = book.add_worksheet(output.sheet), output.table
            for at, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
                code = format_of(column, output.codebook(name).metadata.number_format)
                style = book.add_format({"num_format": _INDICES.get(code, code)}) if code else None
                width = width_of(name, column, code, is_last=at + 1 == table.num_columns)
                sheet.set_column(at, at, width, None, {"hidden": output.codebook(name).metadata.hidden})
                sheet.write_number(table.num_rows, at, 0, style)
            sheet.write_number(0, 0, 0, book.add_format({"bold": True}))
            sheet.freeze_panes(1, 0)
    return zipfile.ZipFile(packed)


def _filled(sheet: bytes, output: Output, progress: Progress) -> Iterator[bytes | memoryview]:
    """The first stand-in has the header's style, and those of the last row have the columns'."""
    before, stand_ins, after = re.split(rb"(?<=<sheetData>)(.*)(?=</sheetData>)", sheet)
    styles = [int(style or 0) for style in re.findall(rb'<c r="\w+"(?: s="(\d+)")?', stand_ins)]
    yield before
    table = output.table
    yield from rows_as_xml(table, styles[0], styles[-table.num_columns :], progress, output.hidden_rows)
    yield after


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
        if pa.types.is_floating(kind) or most_digits(column) <= 15:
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
            notes += _on_early_dates(name, column)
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
    """A worksheet has no time zones, nothing finer than milliseconds, and no year after 9999."""
    if pa.types.is_timestamp(column.type) and (
        column.type.tz or not pc.floor_temporal(column, unit="millisecond").equals(column)
    ):
        return False
    return not arrow.flags(pc.greater(column.cast(pa.date32(), safe=False), datetime.date.max)).any()


def _on_early_dates(name: str, column: pa.Array) -> list[Note]:
    if not (count := np.count_nonzero(are_too_early(column))):
        return []
    note = Note.of(
        "early_dates_as_text",
        "Column {columns}: {count:# date is|# dates are} before March 1900, "
        "which Excel can hold only as text.",
        columns=[name],
        merged="{count} dates are before March 1900, which Excel can hold only as text, in {columns}.",
        count=count,
    )
    return [note]


def _check_text(where: str, cells: pa.Array) -> pa.Array:
    """A worksheet counts an emoji as two characters."""
    suspects = np.flatnonzero(arrow.flags(pc.greater(pc.binary_length(cells), _CHARACTERS)))
    if long := [at for at in suspects if len(cells[at].as_py().encode("utf-16-le")) > 2 * _CHARACTERS]:
        raise Refusal(
            f"Cell {long[0] + 1} of {where} has over {_CHARACTERS:,} characters, "
            f"more than a worksheet holds. {_INSTEAD}"
        )
    return cells


def format_of(column: pa.ChunkedArray, sources: str) -> str:
    """The source's format, if it is one for such values. Empty for the general one."""
    is_for_dates = re.search("[dmyhs]", placeholders(sources), re.IGNORECASE) is not None
    if arrow.is_numeric(column):
        return "" if is_for_dates or sources.lower() in ("general", "@") else sources
    if not pa.types.is_temporal(column.type):
        return ""
    return sources if is_for_dates else "yyyy-mm-dd" + ("" if pa.types.is_date(column.type) else " hh:mm:ss")


def as_durations(cells: pa.Array, sources: str) -> pa.Array | None:
    """Times of day and durations are held as text. Those that came from a workbook go back as such."""
    pattern = r"^(?P<h>\d{1,6}):(?P<m>\d\d):(?P<s>\d\d(?:\.\d+)?)$"
    if not (arrow.is_text(cells) and ":" in sources and arrow.matches(cells.drop_null(), pattern).all()):
        return None
    hours, minutes, seconds = map(arrow.floats, pc.extract_regex(cells, pattern).flatten())
    whole = np.round(1000 * (3600 * hours + 60 * minutes + seconds))
    return pa.array(whole, from_pandas=True).cast(pa.int64()).cast(pa.duration("ms"))


def width_of(name: str, column: pa.ChunkedArray, code: str, *, is_last: bool) -> float:
    """In letters. A number or date that does not fit would show as ####."""
    first = re.sub(r'\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|["\\]|[_*].', lambda m: m[1] or "", code.split(";")[0])
    if arrow.is_numeric(column):
        numbers = np.abs(arrow.floats(column))
        digits = len(f"{np.fmax.reduce(numbers, initial=0) * (100 if '%' in code else 1):.0f}")
        around = len(re.sub("[#,0]+", "", first, count=1)) + digits // 3 + 2
        needed = digits + (around if code else 9 if (numbers % 1 > 0).any() else 1)
    elif pa.types.is_temporal(column.type):
        needed = max(len(first) + 5 * len(re.findall("mmmm|dddd", first, re.IGNORECASE)) + 2, 11)
        needed = 30 if "F800" in code.upper() else needed  # The system's long date.
    else:
        needed = pc.max(pc.utf8_length(column)).as_py() or 0 if arrow.is_text(column) else 5
    return min(max(1.1 * max(len(name), needed) + 2, 9), _WIDEST_LAST if is_last else _WIDEST)
