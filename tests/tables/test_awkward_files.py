"""Files that were once misread or refused, and others of their kinds."""

import datetime
import gzip
import io
import struct
import zipfile

import pyarrow as pa
import pyarrow.parquet
import pytest
import xlsxwriter

from balancer_gui.messages import Refusal
from balancer_gui.tables.reading import read_pasted, sections
from balancer_gui.tables.settings import Reading, TableSettings
from balancer_gui.tables.table import TableMaker
from balancer_gui.tables.table_parts import read_tables
from tests.support import FAULTS
from tests.tables.opening import note_of, opened, saved_lines, small_parts, values

ROWS = [f"part {n},{10 + n * 1.25},{'yes' if n % 3 == 0 else 'no'}" for n in range(12)]
HEADER = "item,fee,left"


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
    assert note in (None, *(one.kind for one in table.notes))


@pytest.mark.parametrize("at", [0, 1, 3, 11])
def test_a_row_with_a_cell_too_many_is_refused_by_its_number(tmp_path, at):
    with pytest.raises(Refusal, match=f"Row {at + 2} has 4 cells"):
        opened(saved_lines(tmp_path, HEADER, *ROWS[:at], "tube, brass,48.69,maybe", *ROWS[at:]))


@pytest.mark.parametrize(
    "foot",
    [
        [",202.5,"],
        [",12,"],
        [",202,"],
        ["All parts,202.5,"],
        ["12,,"],
        ["Records,12,"],
        ["Number of parts,12"],
        [",16.88,"],
        ["Min,10,", "Max,23.75,", "Mean,16.9,"],
        ["", "Printed,2024-01-02"],
        ["", ",,checked by us"],
        ["Checked,,", ",on Monday,"],
    ],
)
def test_figures_and_remarks_under_a_table_are_left_out(tmp_path, foot):
    clean = values(opened(saved_lines(tmp_path, HEADER, *ROWS)))
    table = opened(saved_lines(tmp_path, HEADER, *ROWS, *foot))
    assert values(table) == clean
    assert table.notes[0].remedies[0].flag == "--keep-all-rows"


@pytest.mark.parametrize(
    "last", [["part 12,26.5,"], ["part 12,,"], ["Max,11.5,"], ["", "part 12,,no"], ["", "part 12,26.5,no"]]
)
def test_a_last_row_with_gaps_is_data(tmp_path, last):
    assert len(opened(saved_lines(tmp_path, HEADER, *ROWS, *last))) == 13


def test_a_full_row_of_sums_is_left_out_and_the_next_id_is_not(tmp_path):
    rows = [f"{n},{n * 2.5}" for n in range(9)]
    assert len(opened(saved_lines(tmp_path, "x,y", *rows, "36,90"))) == 9
    assert len(opened(saved_lines(tmp_path, "x,y", *rows, "9,"))) == 10


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (["id,Before,,After,,left", ",a,b,a,b,"], "id,Before a,Before b,After a,After b,left"),
        ([",Before,,After,,", "id,a,b,a,b,left"], "id,Before a,Before b,After a,After b,left"),
        (["Title", "", ",X,X,Y,Y,", "id,a,b,a,b,left"], "id,X a,X b,Y a,Y b,left"),
        (
            [",Sales,,Costs,,", "id,2019,2020,2019,2020,left"],
            "id,Sales 2019,Sales 2020,Costs 2019,Costs 2020,left",
        ),
        (["id,Heart,,Blood,,left", ",rate,beat,iron,salt,"], "id,rate,beat,iron,salt,left"),
        (["A title,,,,,", "id,a,b,a,c,left"], "id,a,b,a_2,c,left"),
        (["A title,,,,,", "id,a,,a,c,left"], "id,a,column_3,a_2,c,left"),
        (["id,,,b,,"], "id,column_2,column_3,b,column_5,column_6"),
    ],
)
def test_headers(tmp_path, monkeypatch, header, names):
    path = saved_lines(
        tmp_path, *header, *(f"p{n},{n}.5,2.5,3.5,{n % 7}.25,{'ny'[n % 2]}" for n in range(90))
    )
    assert (",".join(opened(path).columns), len(opened(path))) == (names, 90)
    small_parts(monkeypatch, 400)
    monkeypatch.setattr(sections, "COLUMN_BYTES", 1)
    tables = list(read_tables(path, TableSettings(guess_target=False)))
    assert ({",".join(table.columns) for table in tables}, sum(map(len, tables))) == ({names}, 90)


def test_quote_marks_that_are_text_stay(tmp_path):
    assert any('"Great" he said' in cells for cells in values(opened(FAULTS / "quoted-word.tsv")).values())
    lines = ["size,x", '"a 5\\" disk, old",1', '"plain",2', '"b \\"c\\"",3']
    assert values(opened(saved_lines(tmp_path, *lines)))["size"] == ['a 5" disk, old', "plain", 'b "c"']
    path = saved_lines(tmp_path, "name,x", "'a, b',1", '"c",2')
    assert values(opened(path, quote="single"))["name"] == ["a, b", '"c"']
    assert values(opened(saved_lines(tmp_path, "name,x", '"a",1'), quote="none"))["name"] == ['"a"']


def test_a_file_whose_every_line_is_wrapped_in_quotes(tmp_path):
    clean = values(opened(saved_lines(tmp_path, HEADER, *ROWS)))
    assert values(opened(saved_lines(tmp_path, *(f'"{line}"' for line in [HEADER, *ROWS])))) == clean


def test_pasted_cells_are_not_split_at_their_commas():
    lines = (FAULTS / "pasted-column.txt").read_text().splitlines()
    table = TableMaker(read_pasted("\n".join(lines), Reading())).make(TableSettings())
    assert values(table) == {lines[0]: lines[1:]}


@pytest.mark.parametrize("ending", ["xlsx", "xls", "ods"])
def test_hidden_cells_can_be_left_out(ending):
    remedy = note_of(opened(path := FAULTS / f"hidden-rows.{ending}"), "hidden_cells").remedies[0]
    assert remedy.edit(TableSettings(target="old_score")) == TableSettings(reading=Reading(skip_hidden=True))
    table = opened(path, skip_hidden=True)
    assert (list(table.columns), values(table)["age"]) == (["age", "fee", "left"], list(range(20, 30)))


def test_formulas_that_hold_only_a_placeholder_are_pointed_out(tmp_path):
    for result, expected in ((0, True), (4, False)):
        with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["x", "twice"])
            sheet.write_number(1, 0, 2)
            sheet.write_formula(1, 1, "=2*A2", None, result)
        assert ("uncalculated" in [note.kind for note in opened(path).notes]) == expected


def test_the_last_value_of_a_workbook_and_an_impossible_date_stay(balancer, tmp_path):
    assert values(opened(FAULTS / "gap.xlsx"))["x"][-1] == 4.5
    balancer("run", FAULTS / "bad-dates.csv", "-o", tmp_path / "t.parquet")
    assert "30" in str(pyarrow.parquet.read_table(tmp_path / "t.parquet").to_pydict())
    assert not any(
        pa.types.is_temporal(kind) for kind in pyarrow.parquet.read_schema(tmp_path / "t.parquet").types
    )


def test_bytes_that_are_text_are_text(tmp_path):
    assert set(values(opened(FAULTS / "bytes.parquet"))["left"]) == {"yes", "no"}
    pyarrow.parquet.write_table(pa.table({"b": [b"a", b"\xff"]}), path := tmp_path / "t.parquet")
    assert note_of(opened(path), "bytes_kept").columns == ("b",)


@pytest.mark.parametrize(
    ("declared", "cell", "expected"),
    [
        ("MM.dd.yyyy", "03.04.2020", datetime.date(2020, 3, 4)),
        ("d/M/yy", "3/4/99", datetime.date(1999, 4, 3)),
        ("yyyyMMdd", "20200304", datetime.date(2020, 3, 4)),
        ("dd MMM yyyy hh:mm a", "03 Apr 2020 12:05 AM", datetime.datetime(2020, 4, 3, 0, 5)),
        ("MM.dd.yyyy", "02.30.2020", "02.30.2020"),
    ],
)
def test_declared_date_formats(tmp_path, declared, cell, expected):
    table = opened(
        saved_lines(tmp_path, "@relation r", f'@attribute d date "{declared}"', "@data", f"'{cell}'", "?")
    )
    assert values(table)["d"] == [expected, None]
    assert ("date_format_unused" in [note.kind for note in table.notes]) == (expected == cell)


def test_sparse_rows_with_weights_and_labels_parted_by_spaces(tmp_path):
    head = ["@relation r", "@attribute x real", "@attribute c {a 'b c'}", "@data"]
    table = opened(saved_lines(tmp_path, *head, "{1 'b c'}, {0.5}", "2 'b c' {3} % why", "{0 4}"))
    assert values(table) == {"x": [0, 2, 4], "c": ["b c", "b c", "a"], "_weight": [0.5, 3, 1]}


@pytest.mark.parametrize(
    "header",
    [
        ["kind\tdose\tzone\tnote\tflag", "b a\tcontinuous\td\ts\td", "class\t\t\tmeta\tignore"],
        ["cD#kind\tC#dose\tD#zone\tmS#note\tiD#flag"],
    ],
)
def test_orange_gives_kinds_roles_and_gaps(tmp_path, header):
    rows = [f"{'ab?'[n % 3]}\t1.{n}00\t{n % 4 * 10}\tsame\t{n % 2}" for n in range(1, 10)]
    table = opened(saved_lines(tmp_path, *header, *rows))
    assert [column.kind for column in table.columns.values()] == [
        "category",
        "number",
        "category",
        "text",
        "category",
    ]
    assert list(table.roles.values()) == ["target", "feature", "feature", "carried", "carried"]
    assert (values(table)["kind"][:3], values(table)["dose"][0]) == (["b", None, "a"], 1.1)


def test_letters_that_only_resemble_oranges_are_data(tmp_path):
    assert len(opened(saved_lines(tmp_path, "cap,stem", "c,d", "c,m", "c,d", "s,d", "s,m", "c,m"))) == 6


def test_web_pages_and_excel_xml(tmp_path):
    page = (
        "<meta charset=utf-8><style>td{}</style><table><tr><td>Report</table><table><tr><th>town<th>fee "
        "&amp; tax"
        "<tr><td rowspan=2><b>New</b>\n York<td>1.5<tr><td>2.5<tr><td>a<br>b<td>&nbsp;</table>"
    )
    expected = {"town": ["New York", "New York", "a\nb"], "fee & tax": [1.5, 2.5, None]}
    assert values(opened(saved_lines(tmp_path, page).rename(tmp_path / "t.xls"))) == expected
    cell = '<Cell{}><Data ss:Type="{}">{}</Data></Cell>'.format
    rows = [cell("", "String", "a") + cell("", "String", "b"), cell(' ss:Index="2"', "Number", "1.234")]
    table = f"<Table><Row>{'</Row><Row>'.join(rows)}</Row></Table>"
    xml = f'<?xml version="1.0"?><Workbook><Worksheet ss:Name="S">{table}'
    assert values(opened(saved_lines(tmp_path, xml))) == {"a": [None], "b": [1.234]}


def zipped(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def xlsb_cell(row, column):
    return b"\x00\x04" + struct.pack("<I", row) + b"\x02\x0c" + struct.pack("<III", column, 0, 6)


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
    "cut xlsx": (lambda: (FAULTS / "footer.xlsx").read_bytes()[:-200], "damaged or cut short"),
    "cut xls": (lambda: (FAULTS / "hidden-rows.xls").read_bytes()[:1500], "damaged or cut short"),
    "cut gzip": (lambda: gzip.compress(b"a,b\n1,2\n" * 50)[:-12], "damaged or cut short"),
    "locked xlsx": (lambda: b"\xd0\xcf\x11\xe0" + "EncryptedPackage\0".encode("utf-16-le"), "password"),
    "locked ods": (
        lambda: zipped({"META-INF/manifest.xml": "<encryption-data/>", "content.xml": "?"}),
        "password",
    ),
    "locked Parquet": (lambda: b"PARE" + bytes(40) + b"PARE", "encrypted"),
    "an archive": (lambda: zipped({"t.csv": "a,b"}), "not a workbook"),
    "a page": (lambda: b"<html><p>Please sign in</p></html>", "no table in it"),
}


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


@pytest.mark.parametrize("row", ["1,New York", "1,,foo,a"])
def test_spaces_do_not_mend_a_short_arff_row(tmp_path, row):
    head = ["@relation r", "@attribute x real", "@attribute s string", "@attribute c {a,b}", "@data"]
    with pytest.raises(Refusal, match="Line 6 has"):
        opened(saved_lines(tmp_path, *head, row))


@pytest.mark.parametrize(
    ("text", "width"), [("a,b,c\nAnn,3,Rome\nBob,4\nCy,5,Oslo", 3), ("Smith,John\nDoe,Jo", 1)]
)
def test_pasted_text_is_split_only_where_it_is_plainly_a_table(text, width):
    assert len(read_pasted(text, Reading()).columns) == width
