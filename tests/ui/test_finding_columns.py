"""Every list of columns can be searched, and the columns that are found can be changed together."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from balancer_gui.ui.searching import PickerPopup
from tests.support import blobs

pytestmark = pytest.mark.slow

TENS = ["x4", "x14", "x24", "x34", *(f"x4{digit}" for digit in range(8))]


@pytest.fixture
def wide(analyst, tmp_path):
    blobs([60, 20], columns=48).to_csv(tmp_path / "t.csv", index=False)
    analyst.window.resize(1366, 740)
    analyst.open(tmp_path / "t.csv")
    return analyst


def rows_in_sight(view):
    return view.viewport().height() // view.visualRect(view.model().index(0, 0)).height()


@pytest.mark.parametrize("place", ["columns", "table"])
def test_the_columns_that_a_search_finds_are_dropped_at_once(wide, place):
    panel = wide.tab(getattr(wide.space, place))
    search = panel.column_search if place == "columns" else panel.search
    wide.search(search.box, "X 4")
    wide.press("12 found ▾", panel)
    wide.choose("Drop 12 columns")
    assert sorted(wide.result.recipe.steps[0].columns) == sorted(TENS)


def test_the_table_stays_sorted_by_a_column_that_a_search_moves(wide):
    table = wide.tab(wide.space.table)
    wide.click_row(table.grid, 0, 16)
    wide.press_key(table.grid, Qt.Key.Key_L, Qt.KeyboardModifier.ControlModifier)
    wide.search(table.search.box, "x14")
    values = [float(table.model.index(row, 2).data()) for row in range(80)]
    assert (table.model.header[2:], values) == (["x14"], sorted(values))
    assert table.grid.horizontalHeader().sortIndicatorSection() == 2


def test_a_steps_columns_are_ticked_many_at_once(wide):
    wide.add("min_max")
    wide.settle(fully=True)
    ticks = wide.editor(":columns").ticks
    choices = wide.editor(":columns").button.menu()
    choices.popup(wide.window.pos())
    assert rows_in_sight(ticks.list) >= 8
    wide.click(ticks.tick_none)
    wide.search(ticks.search, "4")
    wide.click(ticks.tick_all)
    assert list(wide.result.recipe.steps[0].columns) == TENS
    wide.search(ticks.search, "x4")
    wide.click(ticks.tick_none)
    assert wide.result.recipe.steps[0].columns == ("x14", "x24", "x34")
    choices.close()
    wide.press("More options")
    assert (wide.steps.options.fitted.isVisible(), wide.steps.options.fitted.rowCount()) == (True, 3)


def test_a_long_drop_down_list_is_searched(wide):
    wide.click(wide.space.scatter.x_axis)
    popup = wide.dialog(PickerPopup)
    wide.search(popup.search, "X3")
    assert popup.list.model().rowCount() == 11
    QTest.keyClick(popup.search, Qt.Key.Key_Down)
    QTest.keyClick(popup.search, Qt.Key.Key_Return)
    wide.settle()
    assert wide.space.scatter.scene.choices[0] == "x30"


def test_selected_columns_are_normalised_from_their_menu_or_with_the_button(wide):
    columns = wide.tab(wide.space.columns)
    wide.search(columns.search, "x2")
    wide.click(columns.column_search.menu_button)
    wide.choose("Normalise", "Robust")
    assert wide.result.recipe.steps[0].columns == ("x2", *(f"x2{digit}" for digit in range(10)))
    wide.search(columns.search, "x4")
    wide.press_key(columns.grid, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    wide.press("Normalise")
    assert wide.space.recipe.menu.scope.text() == "For the 9 selected columns"
    wide.click_row(wide.space.recipe.menu.list, 0)
    wide.add("squash")
    assert [step.columns for step in wide.result.recipe.steps[1:]] == [("x4", *TENS[4:]), None]
