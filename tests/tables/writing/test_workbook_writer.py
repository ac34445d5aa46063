"""The XML and the limits of a written worksheet."""

import datetime
import io
import os
import re
import zipfile

import pyarrow as pa
import pytest
import xlsxwriter

from balancer_gui.api import Refusal
from balancer_gui.numerics import arrow
from balancer_gui.numerics.progress import SILENT
from balancer_gui.tables.writing import Output
from balancer_gui.tables.writing.workbook_writer import write_workbook


def output_of(**columns):
    return Output(pa.table(columns), dict.fromkeys(columns, "text"))


def sheet_xml(output):
    write_workbook(output, data := io.BytesIO(), SILENT)
    return zipfile.ZipFile(data).read("xl/worksheets/sheet1.xml")


def test_a_worksheets_rows_are_spelled_as_xlsxwriter_spells_them():
    texts = [
        "=1+1",
        "a&b <c>",
        " padded",
        "end\n",
        "\x0b\r\uffff",
        "_x0041_",
        "_x41",
        "é😀",
        "http://a.b",
        None,
    ]
    columns = {
        "text": pa.array(texts, arrow.TEXT),
        "flag": [True, False, None, *[True] * 7],
        "<n>": [0.5, -3.0, None, *range(7)],
        "day": [
            datetime.date(1900, 3, 1),
            datetime.date(9999, 1, 1),
            None,
            *[datetime.date(1969, 7, 20)] * 7,
        ],
    }
    with xlsxwriter.Workbook(data := io.BytesIO(), {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        bold = book.add_format({"bold": 1})
        day = book.add_format({"num_format": "yyyy-mm-dd"})
        sheet.write_row(0, 0, columns, bold)
        for row, cells in enumerate(zip(texts, *list(columns.values())[1:], strict=True), 1):
            for column, cell in enumerate(cells):
                if cell is not None:
                    write = sheet.write_string if column == 0 else sheet.write
                    write(row, column, cell, day if column == 3 else None)
    theirs = zipfile.ZipFile(data).read("xl/worksheets/sheet1.xml")
    theirs = theirs.replace(os.linesep.encode(), b"\n")  # It writes through a text file.
    rows = re.compile(rb"<dimension[^>]*>|<row[^>]*>|<c .*?</c>", re.DOTALL)
    assert rows.findall(sheet_xml(output_of(**columns))) == rows.findall(theirs)


def test_a_cell_of_emoji_that_a_worksheet_cannot_hold_is_refused_and_not_cut():
    assert sheet_xml(output_of(a=pa.array(["😀" * 16_383], arrow.TEXT))).count("😀".encode()) == 16_383
    with pytest.raises(Refusal, match="Cell 2 of column 'a' has more than 32,767 characters"):
        sheet_xml(output_of(a=pa.array(["b", "😀" * 16_384], arrow.TEXT)))


def test_a_sheet_beyond_the_old_limit_of_a_zip_file_is_written(monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 50_000)
    assert sheet_xml(output_of(a=pa.array(["\x01" * 100] * 100, arrow.TEXT))).count(b"_x0001_") == 10_000
