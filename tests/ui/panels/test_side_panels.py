"""The side panels share their room, and every list of columns can be searched."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractScrollArea

from balancer_gui.ui.searching import PickerPopup
from tests.support import blobs

TENS = ["x4", "x14", "x24", "x34", *(f"x4{digit}" for digit in range(8))]


@pytest.fixture
def wide(analyst, tmp_path):
    blobs([60, 20], columns=48).to_csv(tmp_path / "t.csv", index=False)
    analyst.window.resize(1366, 740)
    analyst.open(tmp_path / "t.csv")
    return analyst


def rows_in_sight(view):
    return view.viewport().height() // view.visualRect(view.model().index(0, 0)).height()


def scrolling(panel):
    areas = panel.findChildren(QAbstractScrollArea)
    return [area for area in areas if area.isVisible() and area.verticalScrollBar().isVisible()]


def test_with_no_steps_the_columns_have_the_room(wide):
    assert rows_in_sight(wide.space.columns.list) >= 20
    assert not wide.space.options.isVisible()
    wide.add("smote")
    assert wide.space.steps.list.height() < 50
    assert not scrolling(wide.space.options)
    wide.click(wide.space.columns.enlarge)
    assert rows_in_sight(wide.space.columns.list) >= 20
    wide.click_row(wide.space.steps.list, 0)
    assert wide.editor("k").isVisible()


@pytest.mark.slow
def test_no_list_scrolls_inside_options_that_scroll(wide):
    wide.add("fill_missing")
    wide.add("smote")
    for entry in wide.document.plugins.catalogue.entries.values():
        if entry.kind.name == "resampler":  # They have no lists.
            continue
        wide.add(entry.id)
        wide.settle(fully=True)
        assert len(scrolling(wide.space.options)) <= 1, entry.id
        assert not scrolling(wide.space.steps), entry.id
        wide.click(wide.space.steps.remove)


def test_choosing_a_step_moves_nothing(wide):
    wide.add("min_max")
    wide.add("smote")
    places = [panel.geometry() for panel in (wide.space.steps, wide.space.options)]
    for index in (0, 1):
        wide.click_row(wide.space.steps.list, index)
        assert [panel.geometry() for panel in (wide.space.steps, wide.space.options)] == places


@pytest.mark.parametrize("place", ["columns", "overview", "table"])
def test_the_columns_that_a_search_finds_are_dropped_at_once(wide, place):
    panel = getattr(wide.space, place) if place == "columns" else wide.tab(getattr(wide.space, place))
    search = panel.column_search if place == "overview" else panel.search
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
    assert rows_in_sight(ticks.list) >= 8
    wide.click(ticks.tick_none)
    wide.search(ticks.search, "4")
    wide.click(ticks.tick_all)
    assert list(wide.result.recipe.steps[0].columns) == TENS
    wide.search(ticks.search, "x4")
    wide.click(ticks.tick_none)
    assert wide.result.recipe.steps[0].columns == ("x14", "x24", "x34")
    wide.press("What it learned")
    assert (wide.space.options.fitted.isVisible(), wide.space.options.fitted.rowCount()) == (True, 3)


def test_a_long_drop_down_list_is_searched(wide):
    wide.click(wide.space.scatter.x_axis)
    popup = wide.dialog(PickerPopup)
    wide.search(popup.search, "X3")
    assert popup.list.model().rowCount() == 11
    QTest.keyClick(popup.search, Qt.Key.Key_Down)
    QTest.keyClick(popup.search, Qt.Key.Key_Return)
    wide.settle()
    assert wide.space.scatter.scene.choices[0] == "x30"


def test_selected_columns_are_scaled_from_their_menu_or_from_add(wide):
    columns = wide.space.columns
    wide.search(columns.search.box, "x2")
    wide.click(columns.search.menu_button)
    wide.choose("Scale or reshape", "Robust")
    assert wide.result.recipe.steps[0].columns == ("x2", *(f"x2{digit}" for digit in range(10)))
    wide.search(columns.search.box, "x4")
    wide.press_key(columns.list, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    wide.add("min_max")
    wide.add("squash")
    assert [step.columns for step in wide.result.recipe.steps[1:]] == [("x4", *TENS[4:]), None]
