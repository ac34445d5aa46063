"""These tests show and copy the descriptive statistics and the row flow."""

from xml.etree import ElementTree

from PySide6.QtWidgets import QApplication

from balancer_gui.ui.clipboard import copy_cells
from tests.prediction.customers import customers
from tests.ui.analyst import cells


def copied_table():
    page = QApplication.clipboard().mimeData().html()
    table = ElementTree.fromstring(page[page.index("<table") : page.index("</body>")])
    return [list(line) for line in table]


def test_the_statistics_follow_the_steps_and_the_search_and_copy_as_a_table(analyst, tmp_path):
    customers().rename(columns={"age": "<b>x</b>"}).to_csv(tmp_path / "in.csv", index=False)
    analyst.open(tmp_path / "in.csv")
    analyst.add("SMOTE")
    analyst.menu("Descriptive statistics")
    view = analyst.space.columns
    shown = cells(view.descriptives.table)
    assert [line[0] for line in shown[1:] if line[0]] == ["tenure", "<b>x</b>"]
    assert [line[1] for line in shown[1:8] if line[1]] == ["Before", "After, real", "After, synthetic"]
    analyst.click(view.descriptives.copy)
    assert [[cell.text or "" for cell in line] for line in copied_table()] == shown

    analyst.pick(view.page, "Counts of categories")
    analyst.search(view.search, "town")
    assert [line[0] for line in cells(view.descriptives.table)[1:] if line[0]] == ["town"]

    analyst.menu("Row flow")
    flow = cells(analyst.space.table.row_flow.table)
    assert [line[0] for line in flow[1:]] == [
        "Read",
        "Set aside as the test set",
        "Added by SMOTE",
        "Training set",
    ]
    assert flow[-1][-1] == str(len(analyst.result.last))


def test_copied_text_is_marked_as_text_and_numbers_are_not(qapp):
    copy_cells([["=1+1", "1-2", "007", "-1.5", "12%"]])
    (line,) = copied_table()
    assert [cell.text for cell in line] == ["\u200b=1+1", "1-2", "007", "-1.5", "12%"]
    assert ["mso-number-format" in cell.get("style") for cell in line] == [True, True, True, False, False]
    assert QApplication.clipboard().text().startswith("'=1+1\t")
