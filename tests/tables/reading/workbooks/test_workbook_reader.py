"""Reading the merged, hidden, padded and uncalculated cells of workbooks."""

import zipfile

import pytest
import xlsxwriter

from balancer_gui.messages import Refusal
from balancer_gui.tables.settings import Reading, TableSettings
from tests.support import FAULTS
from tests.tables.opening import note_of, note_text, opened, values
from tests.tables.reading.samples import PLAIN, XY


def test_cells_merged_down_a_column_give_each_row_their_value(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B2", ["region", "x"])
        sheet.merge_range("B3:B5", "N")
        sheet.merge_range("B6:B7", "S")
        sheet.write_column("C3", [1.5, 2.5, 3.5, 4.5, 5.5])
    table = opened(path)
    assert values(table)["region"] == list("NNNSS")
    assert "merged cells start in rows 3 and 6" in note_text(table)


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


def test_hidden_sheets_error_cells_and_padded_numbers(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        hidden = book.add_worksheet("Old")
        sheet = book.add_worksheet("New")
        hidden.write_column(0, 0, ["z", 5, 7])
        sheet.activate()
        hidden.hide()
        sheet.write_row(2, 1, ["zip", "x"])
        sheet.write_column(3, 1, [501, 34000, 7], book.add_format({"num_format": "00000"}))
        sheet.write_column(3, 2, [1.5, None, 2.5])
        sheet.write_formula(4, 2, "=1/0", None, "#DIV/0!")
    table = opened(path)
    assert values(table) == {"zip": ["00501", "34000", "00007"], "x": [1.5, None, 2.5]}
    assert "'#DIV/0!' is treated as missing in row 5" in note_text(table)
    assert "the hidden sheet 'Old'" in note_text(table)
    assert values(opened(path, sheet="Old")) == {"z": [5, 7]}


def test_a_far_away_cell_is_refused(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "x")
        sheet.write("XFD1048576", "stray")
    with pytest.raises(Refusal) as refusal:
        opened(path)
    assert refusal.value.kind == "stray_cells"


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
