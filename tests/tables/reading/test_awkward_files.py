"""Files of every format that are easy to misread, or that must be refused."""

import gzip
import io
import struct
import zipfile

import pyarrow as pa
import pyarrow.parquet
import pytest

from balancer_gui.messages import Refusal
from tests.support import FAULTS
from tests.tables.opening import opened, saved_lines, values

REPEATS = (
    '<t xmlns:table="t" xmlns:office="o"><table:table><table:table-row table:number-rows-repeated="999999">'
    '<table:table-cell office:value-type="float" table:number-columns-repeated="999"/></table:table-row>'
    "</table:table></t>"
)
UNUSABLE = {
    "a stray cell": (lambda: (FAULTS / "stray-cell.xlsx").read_bytes(), "from A1 to Z1048576"),
    "a stray cell in ods": (lambda: (FAULTS / "stray-cell.ods").read_bytes(), "from A1 to AMG1048022"),
    "a stray cell in xlsb": (
        lambda: zipped(
            {"xl/workbook.bin": "", "xl/worksheets/sheet1.bin": xlsb_cell(0, 0) + xlsb_cell(10**6, 25)}
        ),
        "from A1 to Z1000001",
    ),
    "a stray cell in xls": (
        # The record of the text in D23, moved to the last row and column.
        lambda: (
            (FAULTS / "hidden-rows.xls")
            .read_bytes()
            .replace(b"\xfd\0\n\0\x16\0\3\0", b"\xfd\0\n\0\xff\xff\xff\0")
        ),
        "from A1 to IV65536",
    ),
    "a long row": (lambda: b"a,b\n" + b"1,2\n" * 50_000 + b"1," * 4999 + b"1\n", "Row 50002 has 5,000 cells"),
    "repeats": (lambda: zipped({"content.xml": REPEATS}), "millions of times"),
    "a bomb": (lambda: zipped({"xl/workbook.xml": bytes(2**27 + 1)}), "times its size"),
    "cut xlsx": (lambda: (FAULTS / "footer.xlsx").read_bytes()[:-200], "damaged or incomplete"),
    "cut xls": (lambda: (FAULTS / "hidden-rows.xls").read_bytes()[:1500], "damaged or incomplete"),
    "cut gzip": (lambda: gzip.compress(b"a,b\n1,2\n" * 50)[:-12], "damaged or incomplete"),
    "locked xlsx": (lambda: b"\xd0\xcf\x11\xe0" + "EncryptedPackage\0".encode("utf-16-le"), "password"),
    "locked ods": (
        lambda: zipped({"META-INF/manifest.xml": "<encryption-data/>", "content.xml": "?"}),
        "password",
    ),
    "locked Parquet": (lambda: b"PARE" + bytes(40) + b"PARE", "encrypted"),
    "an archive": (lambda: zipped({"t.csv": "a,b"}), "not a workbook"),
    "a page": (lambda: b"<html><p>Please sign in</p></html>", "no table in it"),
}


def zipped(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def xlsb_cell(row, column):
    return b"\x00\x04" + struct.pack("<I", row) + b"\x02\x0c" + struct.pack("<III", column, 0, 6)


@pytest.mark.parametrize(
    ("name", "rows", "names", "note"),
    [
        ("footer.xlsx", 40, "name,age,fee,left", "footnotes"),
        ("row-count.csv", 12, "item,fee,left", "total_rows"),
        ("wrapped-lines.csv", 12, None, "wrapped_lines"),
        ("quotes.tsv", 40, None, "stray_quotes"),
        ("labels-no-header.csv", 38, "column_1,column_2,column_3,column_4", "no_header"),
        ("header-with-blanks.csv", 40, "column_1,town,column_3,left", "unnamed_column"),
        ("spectra.csv", 20, "400.0,400.5,401.0,401.5,402.0,402.5,403.0,403.5,label", "numbered_header"),
        (
            "two-row-header.xlsx",
            30,
            "Patient,Before high,Before low,After high,After low,Relapse",
            "grouped_header",
        ),
        ("hidden-rows.xlsx", 30, "age,old_score,fee,left", "hidden_cells"),
        ("hidden-rows.xls", 30, "age,old_score,fee,left", "hidden_cells"),
        ("hidden-rows.ods", 30, "age,old_score,fee,left", "hidden_cells"),
        ("uncalculated.xlsx", 8, "x,y,class,z", "uncalculated"),
        ("notes-sheet.xlsx", 20, "x,label", "other_sheets"),
        ("orange.tab", 40, "age,fee,left", "orange_header"),
        ("keel.dat", 40, "age,Class", None),
        ("tabs.arff", 2, "x,y,class", None),
        ("weights.arff", 2, "x,y,class,_weight", "column_carried"),
        ("spaces.data", 40, None, None),
        ("zip-time.xlsx", 40, "age,fee,left", None),
        ("web-page.xls", 30, "age,old_score,fee,left", None),
    ],
)
def test_rows_names_and_note(name, rows, names, note):
    table = opened(FAULTS / name)
    assert len(table) == rows
    assert ",".join(table.columns) == names if names else len(table.columns) > 1
    assert note in (None, *(found.kind for found in table.notes))


def test_the_last_value_of_a_workbook_and_an_impossible_date_stay(balancer, tmp_path):
    assert values(opened(FAULTS / "gap.xlsx"))["x"][-1] == 4.5
    balancer("run", FAULTS / "bad-dates.csv", "-o", tmp_path / "t.parquet")
    assert "30" in str(pyarrow.parquet.read_table(tmp_path / "t.parquet").to_pydict())
    assert not any(
        pa.types.is_temporal(kind) for kind in pyarrow.parquet.read_schema(tmp_path / "t.parquet").types
    )


@pytest.mark.parametrize("kind", UNUSABLE)
def test_the_message_names_the_cause(tmp_path, kind):
    content, cause = UNUSABLE[kind]
    (tmp_path / "t.xlsx").write_bytes(content())
    with pytest.raises(Refusal, match=cause):
        opened(tmp_path / "t.xlsx")


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ('age,y,at\n31,a,"Rose Villa\n14, High Street, Leeds"\n22,b,Leeds\n43,a,York', "y", ["a", "b", "a"]),
        ('y\tcode\na\t"if x:\n\tgo()\n\tstop()"\nb\tpass', "y", ["a", "b"]),
        ('name,y\n"Smith,John",x\n"Roe,Rick",\n"Poe,Ed",z', "y", ["x", None, "z"]),
        (
            '<p>Buy it right here</p>,spam\nhi,ham\nyo,ham\n"<table><tr><td>a</table>",spam',
            "column_2",
            ["spam", "ham", "ham", "spam"],
        ),
        ('name,age,y;;\nAnn,20,no;;\n"""Zed, Jr"",22,no";;', "name", ["Ann", "Zed, Jr"]),
        ('"a" "b" "y"\n0.5 0 "low risk"\n1.5 3 "high"', "y", ["low risk", "high"]),
        (
            "ham\tGo on until the end\nham\tOk\nspam\tFree\nham\tYes",
            "column_1",
            ["ham", "ham", "spam", "ham"],
        ),
        ("id,450,520,680\na,.1,.5,.2\nb,.3,.2,.4\nc,.9,.1,.3\nd,.4,.6,.5", "450", [0.1, 0.3, 0.9, 0.4]),
        ("name,a,b\np,1,2\nq,2,5\nr,4,3\ns,1,1\nEveryone,8,11", "a", [1, 2, 4, 1]),
        (
            "<table><tr><th>x<th>n<tfoot><tr><td>Total<td>9</tfoot><tr><td>10<sup>3</sup><td>4"
            '<tr><td><span style="display:none">70</span>a<td>3<tr><td>b<td>2</table>',
            "x",
            ["10^3", "a", "b"],
        ),
        (
            "MIME-Version: 1.0\nContent-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: "
            "quoted-printable"
            "\n\n<table><tr><td>x<tr><td>=C5=9F</table>",
            "x",
            ["ş"],
        ),
    ],
    ids=range(11),
)
def test_files_that_resemble_other_kinds(tmp_path, text, column, expected):
    assert values(opened(saved_lines(tmp_path, text)))[column] == expected
