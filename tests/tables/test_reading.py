import gzip
import zipfile

import pytest
import xlsxwriter

from balancer_gui.messages import Refusal
from balancer_gui.tables import limits
from balancer_gui.tables.reading import read_pasted
from balancer_gui.tables.settings import Reading, TableSettings
from balancer_gui.tables.table import TableMaker
from tests.support import DATA, real_table
from tests.tables.opening import note_text, opened, values

FORMS = DATA / "saved-forms"
XY = {"x": [1.5, 2.5, 4.5], "y": ["a", "b", "a"]}
PLAIN = "x,y\n1.5,a\n2.5,b\n4.5,a\n"


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "t.csv"

    return save


@pytest.mark.parametrize("path", sorted(FORMS.iterdir()), ids=lambda path: path.name)
def test_saved_forms(path):
    table = opened(path)
    assert values(table) == values(opened(FORMS / "clean.csv"))
    assert [cells[0] for cells in values(table).values()] == ["00101", 34, 1520.5, 0.82, "İstanbul", "evet"]
    assert [column.missing for column in table.columns.values()] == [0, 1, 1, 0, 0, 0]
    assert (table.target.name, table.target.levels.counts.tolist()) == ("ayrıldı", [6, 12])
    assert not any(note.blocks for note in table.notes)
    assert ("Left out the title" in note_text(table)) == path.name.startswith("title")
    assert ("Toplam" in note_text(table)) == (path.name == "total-row.csv")


@pytest.mark.parametrize(
    ("name", "target", "rows", "rarest", "carried", "numeric"),
    [
        ("pima.csv", "diabetes", 768, 268, 0, 8),
        ("phoneme.csv", "class", 5404, 1586, 0, 5),
        ("mammography.csv", "class", 11183, 260, 0, 6),
        ("oil_spill.csv", "class", 937, 41, 0, 48),
        ("ecoli.csv", "site", 336, 2, 1, 7),
        ("telco_churn.csv", "Churn", 7043, 1869, 1, 3),
        ("bank_additional.csv", "y", 4119, 451, 0, 10),
        ("sick.arff", "Class", 3772, 231, 1, 6),
    ],
)
def test_real_tables(name, target, rows, rarest, carried, numeric):
    table = opened(real_table(name))
    assert (table.target.name, len(table), table.target.levels.counts.min()) == (target, rows, rarest)
    assert list(table.roles.values()).count("carried") == carried
    assert sum(column.kind != "category" for column in table.features) == numeric


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("x,y\nkg,\n1.5,a\n2.5,b\n4.5,a\n", "row 2, which looks like units"),
        ("x,y\n-,-\n1.5,a\n2.5,b\n4.5,a\n", "row 2, which looks like units"),
        ("x,y\n1.5,a\nx,y\n2.5,b\n4.5,a\n", "row 3, which looks like the header again"),
        ("x,y\n1.5,a\n\n2.5,b\n4.5,a\n", "1 empty row: row 3"),
        (PLAIN + "\nSource: our survey\n", "Left out row 6"),
    ],
)
def test_rows_left_out_are_named(saved, text, note):
    table = opened(saved(text))
    assert values(table) == XY
    assert note in note_text(table)


def test_gzip_and_paste(saved):
    assert values(opened(saved(gzip.compress(PLAIN.encode())))) == XY
    sheet = read_pasted(PLAIN.replace(",", "\t").replace(".", ","), Reading())
    assert values(TableMaker(sheet).make(TableSettings())) == XY


def test_no_header(saved):
    table = opened(saved(PLAIN[4:]))
    assert list(values(table).values()) == list(XY.values())
    assert "no header" in note_text(table)


def test_an_unsettled_mark_is_asked_about(saved):
    path = saved("x;y\n1.234;a\n2.345;b\n")
    assert [note.level for note in opened(path).notes if note.blocks] == ["question"]
    assert values(opened(path, decimal=","))["x"] == [1234, 2345]
    assert values(opened(path, decimal="."))["x"] == [1.234, 2.345]


def test_ids_and_missing_words_as_classes(saved):
    ids, labels = [f"{10**23 + j}" for j in range(4)], ["NA", "None", "NA", "some"]
    table = opened(saved("id,x,y\n" + "".join(f"{i},1.5,{y}\n" for i, y in zip(ids, labels, strict=True))))
    assert (values(table)["id"], values(table)["y"]) == (ids, labels)


def test_a_slip_among_numbers_is_named(saved):
    table = opened(saved("x,y\n" + "".join(f"{'1o' if j == 5 else j + 0.5},a\n" for j in range(20))))
    assert "'1o' in row 7" in note_text(table)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ('x,y\n1,"a"\n2,"b and', "never closes"),
        (PLAIN + "1,a,b\n", "Row 5 has 3 cells"),
        (gzip.compress(PLAIN.encode())[:-9], "damaged"),
        (b"PK\x03\x04 no workbook", "damaged"),
        (("a," * 10_000 + "a\n") * 2, "limit of 10,000"),
    ],
    ids=range(6),
)
def test_refusals(saved, content, cause):
    with pytest.raises(Refusal, match=cause):
        opened(saved(content))


def test_size_limit(saved, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    for content in (PLAIN * 100, gzip.compress(PLAIN.encode() * 100)):
        with pytest.raises(Refusal, match="over the limit"):
            opened(saved(content))


def test_flags(saved, balancer, tmp_path):
    path, out = saved("a|b\nx|y\n1,234|č\n2,345|ř\n".encode("cp1250")), tmp_path / "o.csv"
    flags = ["--header-row", 2, "--separator", "bar", "--decimal", "comma", "--encoding", "cp1250"]
    balancer("run", path, "-o", out, *flags)
    assert out.read_text("utf-8") == "x,y\n1.234,č\n2.345,ř\n"


def test_hidden_sheets_error_cells_and_padded_numbers(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        hidden, sheet = book.add_worksheet("Old"), book.add_worksheet("New")
        hidden.write_column(0, 0, ["z", 5, 7])
        sheet.activate()
        hidden.hide()
        sheet.write_row(2, 1, ["zip", "x"])
        sheet.write_column(3, 1, [501, 34000, 7], book.add_format({"num_format": "00000"}))
        sheet.write_column(3, 2, [1.5, None, 2.5])
        sheet.write_formula(4, 2, "=1/0", None, "#DIV/0!")
    table = opened(path)
    assert values(table) == {"zip": ["00501", "34000", "00007"], "x": [1.5, None, 2.5]}
    assert "'#DIV/0!' counts as missing, in row 5" in note_text(table)
    assert "'Old' (hidden)" in note_text(table)
    assert values(opened(path, sheet="Old")) == {"z": [5, 7]}


def test_a_far_away_cell_is_refused(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "x")
        sheet.write("XFD1048576", "stray")
    with pytest.raises(Refusal, match="stray cells"):
        opened(path)


def test_ods(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, line.split(',')))}</table:table-row>"
        for line in PLAIN.split()
    )
    with zipfile.ZipFile(path := tmp_path / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<c><table:table table:name="S">{rows}</table:table></c>')
    assert values(opened(path)) == XY


@pytest.mark.parametrize("label", ["a", '"a"'])
def test_rows_keep_their_places_in_a_file_of_many_blocks(saved, monkeypatch, label):
    monkeypatch.setattr("balancer_gui.tables.reading.delimited.pieces.PIECE_BYTES", 256)
    lines = [f"{j}.5" if j == 150 else f"{j}.5,{label}" for j in range(300)]
    table = opened(saved("\r\n".join(["Title", "x,y", *lines])))
    assert values(table) == {"x": [j + 0.5 for j in range(300)], "y": ["a"] * 150 + [None] + ["a"] * 149}
    assert "fewer cells than columns in row 153" in note_text(table)


@pytest.mark.filterwarnings("error")
def test_infinite_values_open_quietly(saved):
    table = opened(saved("x,z\n1,2.5\ninf,3.5\ninf,1.5\n4,2.5\n5,3.5\n"))
    assert values(table)["x"] == [1, float("inf"), float("inf"), 4, 5]
