"""The fast path for xlsx sheets must give what calamine reads from the whole sheet."""

import io
import re
import zipfile

import numpy as np
import pytest
import xlsxwriter

from balancer_gui.numerics.progress import SILENT
from balancer_gui.tables.reading.workbooks import xlsx_fast_path, xlsx_scan
from balancer_gui.tables.reading.workbooks.workbook_reader import read_workbook
from balancer_gui.tables.settings import Reading
from balancer_gui.tables.sheet import Source
from tests.tables.reading.samples import outcome


def workbook(seed):
    rng = np.random.default_rng(seed)
    with xlsxwriter.Workbook(
        data := io.BytesIO(), {"constant_memory": seed % 2, "date_1904": seed % 3 == 0}
    ) as book:
        sheet = book.add_worksheet()
        (top, left) = rng.integers(3, size=2).tolist()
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
    taken = []
    read_sheet = xlsx_fast_path.FastSheetReader.sheet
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
    monkeypatch.setattr(xlsx_scan, "BLOCK_BYTES", [2**19, 900][seed // 8])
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
