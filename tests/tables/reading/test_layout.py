"""Finding the table among the titles, totals and footnotes of a file."""

import pytest

from balancer_gui.messages import Refusal
from balancer_gui.tables.reading import sections
from balancer_gui.tables.settings import TableSettings
from balancer_gui.tables.table_parts import read_tables
from tests.tables.opening import note_text, opened, saved_lines, small_parts, values
from tests.tables.reading.samples import HEADER, PLAIN, ROWS, XY


def people(count):
    return ["name,age,score,passed", *(f"P{n},{20 + n % 7},{n}.5,{'ny'[n % 2]}" for n in range(count))]


@pytest.mark.parametrize("count", [8, 30, 300])
@pytest.mark.parametrize(
    "summary",
    [
        ["Group,Mean age,Mean score,Count,SD", "A,23.1,55.2,6,1", "B,22,52.5,2,2"],
        ["Group,Mean age,Mean score,Count", "A,23.1,55.2,6", "B,22,52.5,2"],
        ["Summary", "Group,Count", "A,6", "B,2"],
    ],
)
def test_a_summary_below_the_table_is_left_out_with_a_warning(tmp_path, count, summary):
    clean = values(opened(saved_lines(tmp_path, *people(count))))
    table = opened(saved_lines(tmp_path, *people(count), "", *summary))
    assert values(table) == clean
    assert [note.level for note in table.notes if "a second table" in note.text] == ["warning"]


def test_a_row_with_a_slip_after_an_empty_row_is_no_summary(tmp_path):
    assert len(opened(saved_lines(tmp_path, *people(30), "", "Q,old,high,y", "R,20,1.5,n"))) == 32


def test_a_first_row_with_a_gap_for_its_number_is_data(tmp_path):
    table = opened(
        saved_lines(
            tmp_path, "?,red,a", *(f"{30 + n},{('red', 'blue')[n % 2]},{'aab'[n % 3]}" for n in range(9))
        )
    )
    assert values(table)["column_1"] == [None, *range(30, 39)]


def test_a_total_with_a_second_word_is_left_out_if_it_adds_up(tmp_path):
    rows = ["city,x,y", "p,1,a", "q,4,b", "r,7,a", "s,2,b"]
    assert len(opened(saved_lines(tmp_path, *rows, "Total,14,all"))) == 4
    assert len(opened(saved_lines(tmp_path, *rows, "Total,3,a"))) == 5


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


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("x,y\nkg,\n1.5,a\n2.5,b\n4.5,a\n", "Row 2 was left out, because it looks like a row of units"),
        ("x,y\n-,-\n1.5,a\n2.5,b\n4.5,a\n", "Row 2 was left out, because it looks like a row of units"),
        ("x,y\n1.5,a\nx,y\n2.5,b\n4.5,a\n", "Row 3 was left out, because it looks like a repeated header"),
        ("x,y\n1.5,a\n\n2.5,b\n4.5,a\n", "1 empty row was left out: row 3"),
        (PLAIN + "\nSource: our survey\n", "Row 6 was left out"),
    ],
)
def test_rows_left_out_are_named(saved, text, note):
    table = opened(saved(text))
    assert values(table) == XY
    assert note in note_text(table)


def test_no_header(saved):
    table = opened(saved(PLAIN[4:]))
    assert list(values(table).values()) == list(XY.values())
    assert "Row 1 looks like data, not a header" in note_text(table)
