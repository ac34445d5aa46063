"""The Columns tab, by clicks and keys."""

import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from balancer_gui import languages
from balancer_gui.ui.views.columns_model import ColumnField
from tests.support import GYM
from tests.ui.analyst import LEFT


def click_header(view, field):
    header = view.grid.horizontalHeader()
    QTest.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(field) + 20, 8))


def test_columns_are_sorted_searched_and_acted_on_and_follow_a_step(analyst):
    analyst.open(GYM)
    view = analyst.tab(analyst.space.columns)
    frame = pd.read_csv(GYM)
    grid = view.grid
    menus = []
    drops = []
    view.menu_requested.disconnect()
    view.drop_requested.disconnect()
    view.menu_requested.connect(lambda names, *_: menus.append(names))
    view.drop_requested.connect(lambda names, _: drops.append(names))
    assert view.names == list(frame)
    for _ in range(3):
        click_header(view, ColumnField.DISTINCT)
    assert view.names == list(frame)
    click_header(view, ColumnField.DISTINCT)
    ranked = list(frame.nunique().sort_values(ascending=False, kind="stable").index)
    assert view.names == ranked

    analyst.click_row(grid, 1, ColumnField.MISSING)
    QTest.keyClick(grid, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    QTest.keyClick(grid, Qt.Key.Key_Return)
    QTest.mouseClick(grid.viewport(), LEFT, pos=grid.itemDelegate().arrow_rect(1).center())
    QTest.keyClick(grid, Qt.Key.Key_Delete)
    point = grid.visualRect(view.model.index(0, ColumnField.MISSING)).center()
    QApplication.sendEvent(grid.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, point))
    assert menus == [[ranked[2], ranked[1]], ranked[1:3], ranked[:1]]
    assert drops == [ranked[1:3]]

    QTest.keyClicks(view.search, "PLAN")
    assert view.names == ["plan"]
    QTest.keyClick(grid, Qt.Key.Key_Delete)
    assert len(drops) == 1  # A column that the search hides is not acted on.
    analyst.add("one-hot")
    assert view.names == [f"plan_{label}" for label in sorted(frame["plan"].unique())]
    view.search.clear()
    analyst.click_row(grid, 2, ColumnField.MISSING)
    chosen = view.selected
    analyst.menu("Undo")
    assert (view.names, view.selected) == (ranked, chosen)


@pytest.mark.slow
def test_a_type_and_a_role_are_changed_in_their_cells_also_after_a_step_removed_the_column(analyst):
    def cell(name, field):
        return view.model.text(name, field)

    analyst.open(GYM)
    view = analyst.tab(analyst.space.columns)
    analyst.click_row(view.grid, view.names.index("age"), ColumnField.ROLE)
    analyst.choose("Not used")
    assert cell("age", ColumnField.ROLE) == "not used"
    analyst.add("one_hot")
    analyst.use_context_menu("member_id", then=["Drop"])
    assert not {"plan", "member_id"} & set(view.names)
    analyst.pick(view.moment, "Before the steps")
    assert cell("member_id", ColumnField.ROLE) == "dropped"
    analyst.click_row(view.grid, view.names.index("plan"), ColumnField.KIND)
    analyst.choose("Text")
    assert analyst.result.opened.columns["plan"].kind == "text"


def test_turkish_text_is_neither_elided_nor_clipped(start, tmp_path, monkeypatch):
    languages.set_language("tr")
    analyst = start()
    frame = pd.DataFrame({"şehir": ["İzmir"] * 30 + ["Van"] * 70, "durum": ["a"] * 28 + ["b"] * 72})
    frame.to_csv(path := tmp_path / "şehirler.csv", index=False)
    analyst.window.open(path)
    analyst.settle()
    flags_by_text = {}
    draw = QPainter.drawText

    def draw_and_record(painter, *arguments):
        flags_by_text[arguments[-1]] = arguments[-2]
        draw(painter, *arguments)

    monkeypatch.setattr(QPainter, "drawText", draw_and_record)
    view = analyst.tab(analyst.space.columns)
    view.grab()
    strength = view.model.text("şehir", ColumnField.STRENGTH)
    assert strength.endswith("güçlü")
    assert strength in flags_by_text
    assert flags_by_text["İzmir"] & Qt.TextFlag.TextDontClip
