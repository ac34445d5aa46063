"""Writes tables as an Excel workbook of typed cells, so text never becomes a formula or a link.

It refuses what a worksheet cannot hold, and writes as text the numbers and dates that it would change.
XlsxWriter makes the styles and an empty workbook, but is slow at the rows' XML, which is made here.
"""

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

from ...messages import Message, Note, Refusal, in_quotes
from ...numerics import arrow
from ...numerics.arrays import Flags
from ...numerics.cell_text import as_text, most_digits
from ...numerics.parallel import in_parallel, slices
from ...numerics.progress import Progress
from ..cell_references import column_letters
from ..columns.dates.number_dates import SPREADSHEET_DAYS_AT_1970
from ..number_formats import BUILT_IN, placeholders
from .delimited_writer import concatenate
from .output import Output

_ROWS = 1_048_575
_COLUMNS = 16_384
_CHARACTERS = 32_767
_BUILT_IN_INDICES = {code: index for index, code in BUILT_IN.items()}
_WIDEST = 50
_WIDEST_LAST = 110
_CELLS_AT_ONCE = 100_000
_MILLISECONDS_A_DAY = 86_400_000
_UNUSUAL = "[&<>\\x00-\\x08\\x0b-\\x1f\ufffe\uffff]|_x"
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")
"""XML cannot hold these characters, so they are spelled as _x000B_. So is the _ of text that looks so."""
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def check_shape(rows: int, columns: int) -> None:
    if rows > _ROWS:
        cause = Message("A worksheet can have at most {most} rows, but this table has at least {count}.")
        raise _does_not_fit("too_many_rows", cause, most=_ROWS, count=rows)
    if columns > _COLUMNS:
        cause = Message("A worksheet can have at most {most} columns, but this table has at least {count}.")
        raise _does_not_fit("too_many_columns", cause, most=_COLUMNS, count=columns)


def _does_not_fit(kind: str, cause: Message, **values: object) -> Refusal:
    return Refusal.of(kind, "{cause} Export as CSV or Parquet instead.", cause=Message(cause, **values))


def write_workbook(output: Output, stream: IO[bytes], progress: Progress) -> list[Note]:
    notes: list[Note] = []
    sheets = [_storable_sheet(sheet, notes) for sheet in (output, *output.more_sheets)]
    rows = sum(sheet.table.num_rows + 1 for sheet in sheets)
    done = 0
    empty = _empty_workbook(sheets)
    by_part = {f"xl/worksheets/sheet{number}.xml": sheet for number, sheet in enumerate(sheets, 1)}
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in empty.namelist():
            pieces: Iterable[bytes | memoryview] = [xml := empty.read(name)]
            if (sheet := by_part.get(name)) is not None:
                start = done
                done += sheet.table.num_rows + 1
                pieces = sheet_as_xml(xml, sheet, progress.part(start / rows, done / rows))
            is_huge = sheet is not None and _max_xml_bytes(sheet.table) > zipfile.ZIP64_LIMIT
            with archive.open(name, "w", force_zip64=is_huge) as part:
                part.writelines(pieces)
    return notes


def _empty_workbook(sheets: Sequence[Output]) -> zipfile.ZipFile:
    """Make a workbook whose placeholders, in each sheet's first cell and last row, set styles and size."""
    import xlsxwriter  # It is slow to import, and seldom needed.

    with xlsxwriter.Workbook(packed := io.BytesIO(), {"in_memory": True}) as book:
        for output in sheets:
            sheet = book.add_worksheet(output.sheet)
            table = output.table
            for position, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
                metadata = output.codebook(name).metadata
                code = _number_format(column, metadata.number_format)
                style = book.add_format({"num_format": _BUILT_IN_INDICES.get(code, code)}) if code else None
                width = _column_width(name, column, code, is_last=position + 1 == table.num_columns)
                sheet.set_column(position, position, width, None, {"hidden": metadata.hidden})
                sheet.write_number(table.num_rows, position, 0, style)
            sheet.write_number(0, 0, 0, book.add_format({"bold": True}))
            sheet.freeze_panes(1, 0)
    return zipfile.ZipFile(packed)


def _storable_sheet(output: Output, notes: list[Note]) -> Output:
    check_shape(output.table.num_rows, output.table.num_columns)
    names = output.table.column_names
    _check_length(pa.array(names), None)
    return replace(output, table=pa.table([_storable_column(name, output, notes) for name in names], names))


def _storable_column(name: str, output: Output, notes: list[Note]) -> pa.Array:
    """Return the column in a type that a worksheet holds exactly, or as text if there is no other."""
    column = output.table[name].combine_chunks()
    if (times := _as_durations(column, output.codebook(name).metadata.number_format)) is not None:
        return times
    if pa.types.is_boolean(column.type):
        return column
    if arrow.is_numeric(column):
        numbers = arrow.floats(as_text(column) if pa.types.is_float32(column.type) else column)
        if np.isinf(numbers).any():
            cause = Message("Column {column} contains infinite values, which a worksheet cannot store.")
            raise _does_not_fit("infinite_values", cause, column=in_quotes(name))
        if pa.types.is_floating(column.type) or most_digits(column) <= 15:
            return pa.array(numbers, from_pandas=True)
        note = Note.of(
            "long_numbers_as_text",
            "Column {columns} is written as text, because a worksheet keeps only 15 digits of a number.",
            columns=[name],
            merged="{notes} columns are written as text, "
            "because a worksheet keeps only 15 digits of a number: {columns}.",
        )
        notes.append(note)
    elif pa.types.is_date(column.type) or pa.types.is_timestamp(column.type):
        if _fits_a_date_cell(column):
            notes += _early_dates_notes(name, column)
            return column
        note = Note.of(
            "dates_as_text",
            "Column {columns} is written as text, because a worksheet cannot store its dates exactly.",
            columns=[name],
            merged="{notes} columns are written as text, "
            "because a worksheet cannot store their dates exactly: {columns}.",
        )
        notes.append(note)
    return _check_length(as_text(column), name)


def _fits_a_date_cell(column: pa.Array) -> bool:
    """Return whether the dates have no time zone, nothing finer than milliseconds, and no year after 9999."""
    if pa.types.is_timestamp(column.type) and (
        column.type.tz or not pc.floor_temporal(column, unit="millisecond").equals(column)
    ):
        return False
    return not arrow.flags(pc.greater(column.cast(pa.date32(), safe=False), datetime.date.max)).any()


def _early_dates_notes(name: str, column: pa.Array) -> Iterator[Note]:
    if count := np.count_nonzero(_are_too_early(column)):
        yield Note.of(
            "early_dates_as_text",
            "{count:# date|# dates} in column {columns} {count:is|are} written as text, "
            "because Excel cannot store dates before March 1900.",
            columns=[name],
            merged="{count} dates in columns {columns} are written as text, "
            "because Excel cannot store dates before March 1900.",
            count=count,
        )


def _check_length(cells: pa.Array, column: str | None) -> pa.Array:
    """Refuse text that is too long, where an emoji counts as two characters. No column means the header."""
    for index in np.flatnonzero(arrow.flags(pc.greater(pc.binary_length(cells), _CHARACTERS))):
        if len(cells[index].as_py().encode("utf-16-le")) > 2 * _CHARACTERS:
            cause = Message(
                "Cell {cell:d} of the header has more than {most} characters, "
                "which is the limit in a worksheet."
                if column is None
                else "Cell {cell:d} of column {name} has more than {most} characters, "
                "which is the limit in a worksheet."
            )
            name = in_quotes(column or "")
            raise _does_not_fit("text_too_long", cause, cell=index + 1, name=name, most=_CHARACTERS)
    return cells


def _number_format(column: pa.ChunkedArray, original: str) -> str:
    """Return the source's number format if it suits these values. An empty one means General."""
    is_for_dates = re.search("[dmyhs]", placeholders(original), re.IGNORECASE) is not None
    if arrow.is_numeric(column):
        return "" if is_for_dates or original.lower() in ("general", "@") else original
    if not pa.types.is_temporal(column.type):
        return ""
    default = "yyyy-mm-dd" if pa.types.is_date(column.type) else "yyyy-mm-dd hh:mm:ss"
    return original if is_for_dates else default


def _as_durations(cells: pa.Array, original: str) -> pa.Array | None:
    """Return text such as 36:00:00 as durations if its workbook had them as times, or else None."""
    pattern = r"^(?P<h>\d{1,6}):(?P<m>\d\d):(?P<s>\d\d(?:\.\d+)?)$"
    if not (arrow.is_text(cells) and ":" in original and arrow.matches(cells.drop_null(), pattern).all()):
        return None
    hours, minutes, seconds = map(arrow.floats, pc.extract_regex(cells, pattern).flatten())
    whole = np.round(1000 * (3600 * hours + 60 * minutes + seconds))
    return pa.array(whole, from_pandas=True).cast(pa.int64()).cast(pa.duration("ms"))


def _column_width(name: str, column: pa.ChunkedArray, code: str, *, is_last: bool) -> float:
    """Return the width in characters. A number or a date that does not fit would show as ####."""
    first = re.sub(r'\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|["\\]|[_*].', lambda m: m[1] or "", code.split(";")[0])
    if arrow.is_numeric(column):
        numbers = np.abs(arrow.floats(column))
        digits = len(f"{np.fmax.reduce(numbers, initial=0) * (100 if '%' in code else 1):.0f}")
        around = len(re.sub("[#,0]+", "", first, count=1)) + digits // 3 + 2
        needed = digits + (around if code else 9 if (numbers % 1 > 0).any() else 1)
    elif pa.types.is_temporal(column.type):
        needed = max(len(first) + 5 * len(re.findall("mmmm|dddd", first, re.IGNORECASE)) + 2, 11)
        needed = 30 if "F800" in code.upper() else needed  # This is the system's long date.
    else:
        needed = pc.max(pc.utf8_length(column)).as_py() or 0 if arrow.is_text(column) else 5
    return min(max(1.1 * max(len(name), needed) + 2, 9), _WIDEST_LAST if is_last else _WIDEST)


def sheet_as_xml(empty_sheet: bytes, output: Output, progress: Progress) -> Iterator[bytes | memoryview]:
    """Yield the sheet's XML, a block at a time, with the header and the rows in place of its placeholders."""
    table = output.table
    hidden = output.hidden_rows
    before, placeholder_rows, after = re.split(rb"(?<=<sheetData>)(.*)(?=</sheetData>)", empty_sheet)
    # The first placeholder has the header's style, and the last row's have the columns'. Style 0 is plain.
    styles = [int(style or 0) for style in re.findall(rb'<c r="\w+"(?: s="(\d+)")?', placeholder_rows)]
    letters = [column_letters(position) for position in range(table.num_columns)]

    def block(part: slice) -> memoryview:
        rows = pa.array(np.arange(part.start + 2, part.stop + 2)).cast(arrow.TEXT)
        cells = (
            concatenate(f'<c r="{column}', rows, *_cell_xml(values[part].combine_chunks(), style))
            for column, values, style in zip(letters, table.columns, styles[-len(letters) :], strict=True)
        )
        flag = "" if hidden is None else pc.if_else(hidden[part], arrow.text(' hidden="1"'), arrow.text(""))
        xml = concatenate('<row r="', rows, '"', flag, ">", *cells, "</row>", null_handling="replace")
        return arrow.raw_bytes(xml).data

    names = _cell_xml(pa.array(table.column_names, arrow.TEXT), styles[0])
    yield before + b'<row r="1">'
    yield arrow.raw_bytes(concatenate('<c r="', pa.array(letters, arrow.TEXT), "1", *names)).data
    yield b"</row>"
    parts = slices(table.num_rows, max(200, _CELLS_AT_ONCE // table.num_columns))
    yield from in_parallel(block, parts, progress)
    yield after


def _max_xml_bytes(table: pa.Table) -> int:
    text = sum(column.nbytes for column in table.columns if arrow.is_text(column))
    return 100 * (table.num_rows + 1) * (table.num_columns + 1) + 7 * text


def _cell_xml(values: pa.Array, style: int) -> list[str | pa.Array]:
    """Return the pieces of XML that follow each cell's address."""
    opening = f'" s="{style}"' if style else '"'
    if arrow.is_text(values):
        text = _escaped(values)
        is_padded = pc.not_equal(pc.utf8_trim_whitespace(text), text)
        start = pc.if_else(is_padded, arrow.text(' xml:space="preserve">'), arrow.text(">"))
        return [f'{opening} t="inlineStr"><is><t', start, text, "</t></is></c>"]
    if pa.types.is_boolean(values.type):
        return [f'{opening} t="b"><v>', arrow.as_ones_and_zeros(values).cast(arrow.TEXT), "</v></c>"]
    numbers = _as_days(values) if pa.types.is_temporal(values.type) else values
    contents: list[str | pa.Array] = [f"{opening}><v>", numbers.cast(arrow.TEXT), "</v></c>"]
    if (early := _are_too_early(values)).any():
        return [pc.if_else(early, concatenate(*_cell_xml(as_text(values), style)), concatenate(*contents))]
    return contents


def _are_too_early(values: pa.Array) -> Flags:
    """Spreadsheets disagree about the days before March 1900, so those are written as text."""
    if not (pa.types.is_date(values.type) or pa.types.is_timestamp(values.type)):
        return np.zeros(0, bool)
    return arrow.flags(pc.less(values.cast(pa.date32(), safe=False), datetime.date(1900, 3, 1)))


def _escaped(text: pa.Array) -> pa.Array:
    if not (is_unusual := arrow.matches(text, _UNUSUAL)).any():
        return text
    unusual = text.filter(is_unusual).dictionary_encode()
    spelled = [
        _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", cell).translate(_ENTITIES)
        for cell in unusual.dictionary.to_pylist()
    ]
    return pc.replace_with_mask(text, is_unusual, pa.array(spelled, text.type).take(unusual.indices))


def _as_days(times: pa.Array) -> pa.Array:
    """Return the times in days. A worksheet counts dates from the end of 1899."""
    is_duration = pa.types.is_duration(times.type)
    counted = times.cast(pa.duration("ms") if is_duration else pa.timestamp("ms")).cast(pa.int64())
    days, rest = np.divmod(arrow.floats(counted), _MILLISECONDS_A_DAY)
    days += 0 if is_duration else SPREADSHEET_DAYS_AT_1970
    return pa.array(days + rest / _MILLISECONDS_A_DAY, from_pandas=True)
