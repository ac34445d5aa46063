"""Surveying the sheets of Excel's binary workbooks: xls and xlsb."""

import io
import zipfile
from collections import Counter
from typing import Any

from ....numerics.progress import Progress
from ...number_formats import BUILT_IN
from .sheet_survey import SheetSurvey, early_date, padded_digits, shows_a_day

_ROW_RECORD, _CELL_RECORDS = 0, range(2, 12)


def survey_xls(data: bytes, progress: Progress, *, with_styles: bool = True) -> dict[str, SheetSurvey]:
    """Calamine loads every sheet at once, so one with stray cells refuses them all."""
    import xlrd  # Seldom needed.

    log, surveys = io.StringIO(), {}
    book = xlrd.open_workbook(
        file_contents=data,
        formatting_info=with_styles,
        ignore_workbook_corruption=True,
        on_demand=True,
        ragged_rows=True,
        logfile=log,
    )
    given = {
        key: one.format_str
        for key, one in book.format_map.items()
        if key not in (0, *range(9, 41), *range(45, 50))
    }
    formats = [(BUILT_IN | given).get(style.format_key) or "" for style in book.xf_list if with_styles]
    for done, name in enumerate(book.sheet_names()):
        progress(done / book.nsheets)
        surveys[name] = _survey_of(book.sheet_by_index(done), formats)
        surveys[name].check_spread(name)
        book.unload_sheet(done)
    return surveys


def check_xlsb_spread(archive: zipfile.ZipFile, progress: Progress) -> None:
    """A record is its type and its length, each in groups of seven bits, and then its fields."""
    for part in archive.namelist():
        if part.startswith("xl/worksheets/sheet") and part.endswith(".bin"):
            found, row, data, at = SheetSurvey(), 0, archive.read(part), 0
            while at < len(data):
                kind, at = _seven_bit_number(data, at)
                length, at = _seven_bit_number(data, at)
                first, at = int.from_bytes(data[at : at + 4], "little"), at + length
                if kind == _ROW_RECORD:
                    row = first
                    progress(at / len(data))
                elif kind in _CELL_RECORDS:
                    found.filled += 1
                    found.rows.add(row)
                    found.columns.add(first)
            found.check_spread(part.removeprefix("xl/worksheets/sheet").removesuffix(".bin"))


def _survey_of(sheet: Any, formats: list[str]) -> SheetSurvey:
    import xlrd

    found, styles = SheetSurvey(), Counter[tuple[int, str]]()
    padding = [padded_digits(code) for code in formats]
    for row in range(sheet.nrows):
        for column, kind in enumerate(sheet.row_types(row)):
            if kind in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                continue
            found.filled += 1
            found.rows.add(row)
            found.columns.add(column)
            if kind == xlrd.XL_CELL_ERROR:
                found.texts[column][row] = xlrd.error_text_from_code[sheet.cell_value(row, column)]
            elif formats and kind in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                style = sheet.cell_xf_index(row, column)
                styles[column, formats[style]] += 1
                if (days := sheet.cell_value(row, column)) < 0 and shows_a_day(formats[style]):
                    found.texts[column][row] = early_date(days, from_1904=bool(sheet.book.datemode))
                if padding[style]:
                    found.digits[column][row] = padding[style]
    found.formats = dict(pair for pair, _ in reversed(styles.most_common()))
    found.hidden_rows = {row for row, about in sheet.rowinfo_map.items() if about.hidden}
    found.hidden_columns = {column for column, about in sheet.colinfo_map.items() if about.hidden}
    return found


def _seven_bit_number(data: bytes, at: int) -> tuple[int, int]:
    """And the position after it."""
    number = count = 0
    for count, byte in enumerate(data[at : at + 4]):
        number |= (byte & 127) << 7 * count
        if byte < 128:
            break
    return number, at + count + 1
