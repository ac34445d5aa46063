"""Each way of reading or writing many cells at once, against the way that takes one at a time."""

import datetime
import errno
import io
import os
import re
import threading
import zipfile
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from balancer_gui.api import Refusal
from balancer_gui.numerics import arrow
from balancer_gui.numerics.progress import SILENT
from balancer_gui.tables import table as table_module
from balancer_gui.tables.columns.numbers import parse_numbers
from balancer_gui.tables.columns.plain_numbers import plain_numbers
from balancer_gui.tables.reading import arff_reader
from balancer_gui.tables.reading.decoding import DecodedText
from balancer_gui.tables.reading.workbooks import xlsx_fast_path, xlsx_survey
from balancer_gui.tables.reading.workbooks.workbook_reader import read_workbook
from balancer_gui.tables.settings import Reading
from balancer_gui.tables.sheet import Cells, Source
from balancer_gui.tables.writing import Dialect, Output, delimited_writer, whole_file, write_files
from balancer_gui.tables.writing.workbook_writer import write_workbook
from tests.tables.opening import opened, values

SPELLINGS = ["0", "-7", "12", "1.5", "1,5", "1.234", "1,234", "0.10", "2.5e-7", "1.5e20", None]
ODD_SPELLINGS = ["007", "+1", "1e5", "1234567890123456", ".5", "5.", "NA", "$5", "-0", "1.2.3", "١"]


def fields_of(numbers):
    return {
        name: (value.type, value.to_pylist()) if name == "values" else str(value)
        for name, value in vars(numbers).items()
    }


@given(
    st.lists(st.lists(st.sampled_from(3 * SPELLINGS + ODD_SPELLINGS), min_size=3, max_size=3), max_size=12)
)
def test_plain_numbers_are_those_of_the_full_search(columns):
    given = {str(at): Cells(pa.array(cells, arrow.TEXT)) for at, cells in enumerate(columns)}
    for name, numbers in plain_numbers(given, SILENT).items():
        assert fields_of(numbers) == fields_of(parse_numbers(given[name].values, None))


@pytest.mark.parametrize("cells", [["1.234", "2", None], ["3", None, "-4"], ["0.5", "1.5e-7", "2"]])
def test_so_are_those_that_a_workbook_stored(cells):
    text, stored = pa.array(cells, arrow.TEXT), np.array([cell is not None for cell in cells])
    assert fields_of(plain_numbers({"x": Cells(text, stored)}, SILENT)["x"]) == fields_of(
        parse_numbers(text, None, stored)
    )


def test_a_wide_table_opens_as_it_does_column_by_column(tmp_path, monkeypatch):
    rng, every = np.random.default_rng(0), [cell or "" for cell in SPELLINGS + ODD_SPELLINGS]
    columns = [rng.choice(rng.choice(every[: 11 if j % 2 else None], 2), 8) for j in range(150)]
    names = ["id", "code", *(f"x{j}" for j in range(148))]
    (path := tmp_path / "t.csv").write_text(
        "\n".join(map(";".join, [names, *zip(*columns, strict=True)])), "utf-8"
    )

    def seen():
        table = opened(path)
        kinds = [(one.kind, one.decimal, one.values.type) for one in table.columns.values()]
        return values(table), kinds, table.roles, [note.text for note in table.notes]

    found = []
    monkeypatch.setattr(
        table_module, "plain_numbers", lambda *given: found.append(plain_numbers(*given)) or found[0]
    )
    quick = seen()
    assert 30 < len(found[0]) < 120
    monkeypatch.setattr(table_module, "plain_numbers", lambda *_: {})
    assert quick == seen()


def outcome(read):
    try:
        sheet = read()
    except Refusal as refusal:
        return str(refusal)
    columns = {
        name: (one.values.to_pylist(), str(one.stored_numbers), one.metadata)
        for name, one in sheet.columns.items()
    }
    return columns, sheet.file_rows.tolist(), [note.text for note in sheet.notes]


ARFF_VALUES = [
    "a",
    " a b ",
    "'a b'",
    ' "c" ',
    "'?'",
    "?",
    "",
    "''",
    "<null>",
    "\u00a0é",
    "x\\y",
    "\t1",
    "'5%'",
]
ODD_ARFF_VALUES = ["'a,b'", r"'it\'s'", "it's", "'\"'", "a % b", "{2}", "a,b", "'a' b", "\t'a'"]


@given(
    st.lists(st.lists(st.sampled_from(4 * ARFF_VALUES + ODD_ARFF_VALUES), min_size=2, max_size=2), max_size=8)
)
def test_arff_lines_are_split_at_once_as_they_are_one_by_one(rows):
    text = "@relation r\n@attribute a string\n@attribute b string\n@data\n" + "\n".join(map(",".join, rows))

    def read():
        return arff_reader.read_arff(DecodedText.of_bytes(text.encode()), Source("t"), SILENT)

    with patch.object(arff_reader, "_CELLS_AT_ONCE", 6):
        quick = outcome(read)
    with patch.object(arff_reader, "_PLAIN_LINE", "^$"):
        assert quick == outcome(read)


def workbook(seed):
    rng = np.random.default_rng(seed)
    with xlsxwriter.Workbook(
        data := io.BytesIO(), {"constant_memory": seed % 2, "date_1904": seed % 3 == 0}
    ) as book:
        sheet, (top, left) = book.add_worksheet(), rng.integers(3, size=2).tolist()
        day, clock, span, padded, share = (
            book.add_format({"num_format": code})
            for code in (14, "yyyy-mm-dd hh:mm", "[h]:mm", "00000", "0%")
        )
        makers = [
            lambda *at: sheet.write(*at, rng.normal() * 10.0 ** rng.integers(-9, 22)),
            lambda *at: sheet.write(*at, int(rng.integers(5)), rng.choice([None, padded, share])),
            lambda *at: sheet.write_string(
                *at, rng.choice(["a", " b ", '<c r="A1">', "row>", "_x0041_", "1,5"])
            ),
            lambda *at: sheet.write(*at, 45_000 + rng.integers(4) / 2, rng.choice([day, clock])),
            lambda *at: sheet.write(*at, rng.integers(9) / 4, span),
            lambda *at: sheet.write_boolean(*at, rng.random() < 0.5),
            lambda *at: sheet.write_formula(*at, "=A1", None, [3, "#N/A", "text", ""][rng.integers(4)]),
            lambda *at: sheet.write_blank(*at, None, share),
        ]
        sheet.write_row(top, left, [f"c{j}" for j in range(6)])
        kinds = rng.integers(len(makers), size=(6, 2))
        for row in range(top + 1, top + 25):
            sheet.write(row, left, row * 1.5)
            for column in range(1, 6):
                makers[rng.choice(kinds[column])](row, left + column)
        if not seed % 2:
            sheet.set_row(top + 3, None, None, {"hidden": True})
            sheet.merge.append([top + 5, left + 1, top + 7, left + 1])
    return data.getvalue()


def with_sheet_edited(data, old, new, part="sheet1.xml"):
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(copy := io.BytesIO(), "w") as packed:
        for name in source.namelist():
            xml = source.read(name)
            packed.writestr(name, re.sub(old, new, xml) if name.endswith(part) else xml)
    return copy.getvalue()


def both_ways(data, monkeypatch, calamine_share=1):
    """Return the outcomes with and without the fast path, and whether it was taken."""
    taken, read_sheet = [], xlsx_fast_path.FastSheetReader.sheet
    for least in ("MIN_SHEET_BYTES", "TRIAL_CELLS"):
        monkeypatch.setattr(xlsx_fast_path, least, 0)
    monkeypatch.setattr(xlsx_fast_path, "MAX_CALAMINE_SHARE", calamine_share)
    monkeypatch.setattr(
        xlsx_fast_path.FastSheetReader, "sheet", lambda *given: taken.append(read_sheet(*given)) or taken[-1]
    )

    def read():
        return read_workbook(data, Source("t"), Reading(), SILENT)

    quick = outcome(read)
    monkeypatch.setattr(xlsx_fast_path.CellBlock, "of", lambda *_, **__: None)
    return quick, outcome(read), any(taken)


@pytest.mark.parametrize("seed", range(16))
def test_distinct_cells_give_what_calamine_reads_from_the_whole_sheet(seed, monkeypatch):
    monkeypatch.setattr(xlsx_survey, "BLOCK_BYTES", [2**19, 900][seed // 8])
    quick, plain, is_taken = both_ways(workbook(seed), monkeypatch)
    assert is_taken
    assert quick == plain
    assert len(quick[0]) == 6


@pytest.mark.parametrize(
    ("old", "new", "is_plain"),
    [
        (rb"(</c>|<row[^>]*>|</row>|<sheetData>)", rb"\1\n  ", True),
        (rb'<c r="(\w+)"><v>', rb'<c r="\1" s="0" t="n"><v>', True),
        (rb'<c r="(\w+)" s="(\d+)"', rb'<c s="\2" r="\1"', False),
        (rb'<c r="D9"', rb"<c", False),
        (rb'<c r="D9"', rb'<c r="D9" r="D10"', False),
        (rb'(<c r="[A-C]9"[^>]*><v>[^<]*)</v>', rb"\1", False),
        (rb'<c r="D9"', rb'<c r="D4"', False),
        (rb'<c r="D9"', rb'<c r="d9"', False),
        (rb'(<row r="9")', rb'<!-- <c r="D8"><v>1</v></c> -->\1', False),
        (rb"(</sheetData>)", rb'<row r="40"><c r="A40" t="str"><v></v></c></row>\1', False),
        (rb'(</row><row r="9")', rb'<c r="XFD8"><f>1</f></c>\1', False),
        (rb"<(/?)(c|v|row)\b", rb"<\1x:\2", False),
    ],
)
def test_other_spellings_of_a_sheet_read_the_same_either_way(old, new, is_plain, monkeypatch):
    edited = with_sheet_edited(workbook(2), old, new)
    assert edited != with_sheet_edited(workbook(2), b"nothing", b"")
    quick, plain, is_taken = both_ways(edited, monkeypatch)
    assert (quick, is_taken) == (plain, is_plain)


def test_calamine_says_which_styles_are_dates(monkeypatch):
    shifted = rb'\1<AlternateContent><xf numFmtId="14"/></AlternateContent>'
    quick, plain, is_taken = both_ways(
        with_sheet_edited(workbook(2), rb"(<cellXfs.*?/>)", shifted, "styles.xml"), monkeypatch
    )
    assert (quick, is_taken) == (plain, True)


def test_a_sheet_of_mostly_distinct_text_is_left_to_calamine(monkeypatch):
    quick, plain, is_taken = both_ways(workbook(2), monkeypatch, calamine_share=0.05)
    assert (quick, is_taken) == (plain, False)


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
        sheet, bold, day = (
            book.add_worksheet(),
            *map(book.add_format, ({"bold": 1}, {"num_format": "yyyy-mm-dd"})),
        )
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
    with pytest.raises(Refusal, match="Cell 2 of column 'a' has over 32,767 characters"):
        sheet_xml(output_of(a=pa.array(["b", "😀" * 16_384], arrow.TEXT)))


def test_a_sheet_beyond_the_old_limit_of_a_zip_file_is_written(monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 50_000)
    assert sheet_xml(output_of(a=pa.array(["\x01" * 100] * 100, arrow.TEXT))).count(b"_x0001_") == 10_000


@pytest.mark.parametrize("ending", ["csv", "arff"])
def test_many_columns_are_written_as_few_are(ending, tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    kinds = [[0.5, None, 2.0], [1.0, 2.0, None], [1, None, 3], [1e12, np.inf, np.nan], ["a,b", None, "=1"]]
    columns = {"double": pa.array(kinds[1]), "int64": pa.array(kinds[4])}
    columns |= {f"x{j}": pa.array(kinds[rng.integers(5)]) for j in range(40)}
    columns = {name: one.cast(arrow.TEXT) if arrow.is_text(one) else one for name, one in columns.items()}
    written = []
    for many in (1, 100):
        monkeypatch.setattr(delimited_writer, "_MANY_COLUMNS", many)
        notes = write_files({(path := tmp_path / f"t.{ending}"): output_of(**columns)}, Dialect(";", ","))
        written.append((path.read_text(), [note.text for note in notes]))
    assert written[0] == written[1]


def test_a_disk_that_fails_early_in_a_long_export_is_not_forgotten(tmp_path, monkeypatch):
    def fail_aside(_descriptor):
        if threading.current_thread().name.startswith("balancer-disk"):
            raise OSError(errno.ENOSPC, "No space")

    monkeypatch.setattr(whole_file, "_SYNC_BYTES", 10)
    monkeypatch.setattr(os, "fsync", fail_aside)
    with pytest.raises(Refusal, match="disk is full"):
        write_files({tmp_path / "t.csv": output_of(a=list(range(100)))}, Dialect())
    assert not list(tmp_path.iterdir())
