"""Finding the table among what else a file holds."""

import pandas as pd
import pytest
import xlsxwriter

from balancer_gui.tables.settings import TableSettings
from balancer_gui.tables.table_parts import read_tables
from tests.tables.opening import note_text, opened, saved_lines, small_parts, values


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


def test_cells_that_may_be_separated_by_spaces_are_pointed_out(tmp_path):
    path = saved_lines(tmp_path, "name x class", "p 1.5 a", "q 1.6 b", "r 1.7 a")
    assert opened(path).notes[0].remedies[0].flag == "--separator space"
    assert values(opened(path, separator="space"))["x"] == [1.5, 1.6, 1.7]


def test_cells_merged_down_a_column_give_each_row_their_value(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B2", ["region", "x"])
        sheet.merge_range("B3:B5", "N")
        sheet.merge_range("B6:B7", "S")
        sheet.write_column("C3", [1.5, 2.5, 3.5, 4.5, 5.5])
    table = opened(path)
    assert values(table)["region"] == list("NNNSS")
    assert "merged downwards from rows 3 and 6" in note_text(table)


def test_a_pandas_index_of_evenly_spaced_ids_is_a_column(tmp_path, monkeypatch):
    frame = pd.DataFrame({"x": [0.5] * 20}, index=pd.RangeIndex(1000, 1040, 2, name="customer"))
    frame.to_parquet(path := tmp_path / "t.parquet")
    assert values(opened(path))["customer"] == list(frame.index)
    small_parts(monkeypatch, 64)
    tables = list(read_tables(path, TableSettings(guess_target=False)))
    assert len(tables) > 2
    assert [one for table in tables for one in values(table)["customer"]] == list(frame.index)
    frame.rename_axis(None).to_parquet(path)
    assert list(opened(path).columns) == ["x"]
