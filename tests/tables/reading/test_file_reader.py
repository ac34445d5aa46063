"""Opening ordinary files, from their bytes to a table."""

import gzip

import pytest

from balancer_gui.messages import Refusal
from balancer_gui.tables import limits
from balancer_gui.tables.reading import read_pasted
from balancer_gui.tables.settings import Reading, TableSettings
from balancer_gui.tables.table import TableMaker
from tests.support import DATA, real_table
from tests.tables.opening import note_text, opened, values
from tests.tables.reading.samples import PLAIN, XY

FORMS = DATA / "saved-forms"


@pytest.mark.parametrize("path", sorted(FORMS.iterdir()), ids=lambda path: path.name)
def test_saved_forms(path):
    table = opened(path)
    assert values(table) == values(opened(FORMS / "clean.csv"))
    assert [cells[0] for cells in values(table).values()] == ["00101", 34, 1520.5, 0.82, "İstanbul", "evet"]
    assert [column.missing for column in table.columns.values()] == [0, 1, 1, 0, 0, 0]
    assert (table.target.name, table.target.levels.counts.tolist()) == ("ayrıldı", [6, 12])
    assert not any(note.blocks for note in table.notes)
    assert ("title_rows" in [note.kind for note in table.notes]) == path.name.startswith("title")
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


def test_gzip_and_paste(saved):
    assert values(opened(saved(gzip.compress(PLAIN.encode())))) == XY
    sheet = read_pasted(PLAIN.replace(",", "\t").replace(".", ","), Reading())
    assert values(TableMaker(sheet).make(TableSettings())) == XY


def test_an_unsettled_mark_is_asked_about(saved):
    path = saved("x;y\n1.234;a\n2.345;b\n")
    assert [note.level for note in opened(path).notes if note.blocks] == ["question"]
    assert values(opened(path, decimal=","))["x"] == [1234, 2345]
    assert values(opened(path, decimal="."))["x"] == [1.234, 2.345]


def test_ids_and_missing_words_as_classes(saved):
    ids = [f"{10**23 + j}" for j in range(4)]
    labels = ["NA", "None", "NA", "some"]
    table = opened(saved("id,x,y\n" + "".join(f"{i},1.5,{y}\n" for i, y in zip(ids, labels, strict=True))))
    assert (values(table)["id"], values(table)["y"]) == (ids, labels)


def test_a_slip_among_numbers_is_named(saved):
    table = opened(saved("x,y\n" + "".join(f"{'1o' if j == 5 else j + 0.5},a\n" for j in range(20))))
    assert "'1o' in row 7" in note_text(table)


@pytest.mark.parametrize(
    ("content", "kind", "cause"),
    [
        ("", "empty_table", "empty"),
        ('x,y\n1,"a"\n2,"b and', "unclosed_quote", "never closed"),
        (PLAIN + "1,a,b\n", "wrong_row_width", "Row 5 has 3 cells"),
        (gzip.compress(PLAIN.encode())[:-9], "damaged_file", "damaged"),
        (b"PK\x03\x04 no workbook", "damaged_file", "damaged"),
    ],
    ids=range(5),
)
def test_refusals(saved, content, kind, cause):
    with pytest.raises(Refusal, match=cause) as refusal:
        opened(saved(content))
    assert refusal.value.kind == kind


def test_column_limit(saved):
    with pytest.raises(Refusal, match="limit is 10,000"):
        opened(saved(("a," * 10_000 + "a\n") * 2))


def test_size_limit(saved, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    for content in (PLAIN * 100, gzip.compress(PLAIN.encode() * 100)):
        with pytest.raises(Refusal, match="larger than the limit"):
            opened(saved(content))


def test_flags(saved, balancer, tmp_path):
    path = saved("a|b\nx|y\n1,234|č\n2,345|ř\n".encode("cp1250"))
    out = tmp_path / "o.csv"
    flags = ["--header-row", 2, "--separator", "bar", "--decimal", "comma", "--encoding", "cp1250"]
    balancer("run", path, "-o", out, *flags)
    assert out.read_text("utf-8") == "x,y\n1.234,č\n2.345,ř\n"


@pytest.mark.filterwarnings("error")
def test_infinite_values_open_quietly(saved):
    table = opened(saved("x,z\n1,2.5\ninf,3.5\ninf,1.5\n4,2.5\n5,3.5\n"))
    assert values(table)["x"] == [1, float("inf"), float("inf"), 4, 5]
