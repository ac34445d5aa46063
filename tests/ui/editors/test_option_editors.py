"""Each editor is used on its own by clicks and keys, and then in the panel that holds them."""

import gc

import pandas as pd
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from balancer_gui.engine.plugins.options import Option
from balancer_gui.ui.dialogs.bands_dialog import BandsDialog
from balancer_gui.ui.editors import formula_editor, line_editors
from balancer_gui.ui.panels.options_panel import editor_for
from balancer_gui.ui.widgets import column
from balancer_gui.ui.workers import Worker
from tests.support import TWO_CLASSES, run, step
from tests.ui.analyst import LEFT, spin, wait_until

Key = Qt.Key
TABLE = pd.DataFrame(
    {
        "age": [20.5, 30, 40, 50, 60, 70, 80, None] * 5,
        "town": ["Bath", "Bath", "Bath", "York", "York", "york", "<b>Ely", None] * 5,
        "joined": pd.to_datetime([f"20{year}-03-04" for year in range(10, 50)]),
        "left": ["no", "no", "no", "yes"] * 10,
    }
)


@pytest.fixture(scope="module")
def stage():
    return run(TABLE, merge_spellings=False).last


@pytest.fixture
def host(qapp, monkeypatch):
    monkeypatch.setattr(line_editors, "PAUSE_MS", 20)
    monkeypatch.setattr(formula_editor, "_PREVIEW_AFTER_MS", 0)
    gc.disable()  # A collection on a worker would free Qt objects there.
    widget = QWidget()
    column(on=widget)
    widget.show()
    yield widget
    Worker.stop_all(widget, 10)
    widget.deleteLater()
    spin(0)
    gc.enable()


@pytest.fixture
def make(host, stage):
    """An editor whose changes are kept in `values`, and come back to it as they do from a recipe."""

    def make_editor(kind, value=None, **traits):
        editor = editor_for(Option("option", "Option", "", kind, None, **traits))
        editor.values = []
        editor.changed.connect(editor.values.append)
        editor.changed.connect(lambda changed: editor.display(changed, None))
        host.layout().addWidget(editor)
        editor.follow(stage, ["town"])
        editor.display(value, None)
        settle(host)
        return editor

    return make_editor


def settle(widget):
    spin(0)
    wait_until(lambda: all(worker.idle for worker in widget.findChildren(Worker)))


def enter(box, text):
    box.selectAll()
    QTest.keyClick(box, Key.Key_Delete)
    QTest.keyClicks(box, text)
    QTest.keyClick(box, Key.Key_Enter)


def click_cell(view, row, position=0, keys=Qt.KeyboardModifier.NoModifier):
    QTest.mouseClick(view.viewport(), LEFT, keys, view.visualRect(view.model().index(row, position)).center())


def listed(view, position=0):
    return [view.model().index(index, position).data() for index in range(view.model().rowCount())]


def test_no_value_in_a_recipe_breaks_an_editor_or_is_changed_by_it(make):
    for kind in ("text", "column", "list", "mapping", "formula", "number"):
        for names in (None, "columns", "labels") if kind in ("list", "mapping") else (None,):
            editor = make(kind, names=names, optional=kind == "number")
            for value in (True, 10**400, "[", [1, None, {}], {"a": [1], "": None}, "[age] > 1e999", None):
                editor.display(value, None)
            assert editor.values == []
            editor.hide()


def test_an_optional_number_may_be_empty_and_says_what_it_refuses(make):
    editor = make("number", optional=True, blank="no limit", minimum=0)
    assert (editor.line.text(), editor.line.placeholderText()) == ("", "no limit")
    enter(editor.line, "1,5")
    assert editor.line.text() == "1,5"
    for typed, expected in (("1,000", "Type 1000 or 1."), ("-2", "at least 0"), ("nan", "not a number")):
        enter(editor.line, typed)
        assert expected in editor.mistake.text()
    enter(editor.line, "")
    assert editor.values == [1.5, None]
    assert editor.mistake.isHidden()


@pytest.mark.parametrize(
    ("kind", "part", "expected"), [("text", "line", "12"), ("list", "box", ["12"]), ("formula", "box", "12")]
)
def test_leaving_a_box_commits_its_text_and_gives_undo_to_the_window(make, monkeypatch, kind, part, expected):
    monkeypatch.setattr(line_editors, "PAUSE_MS", 60_000)
    editor = make(kind)
    box = getattr(editor, part)

    def box_takes_undo():
        event = QKeyEvent(QEvent.Type.ShortcutOverride, Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
        QApplication.sendEvent(box, event)
        return event.isAccepted()

    QTest.keyClicks(box, "12")
    assert box_takes_undo()
    assert editor.values == []
    QApplication.sendEvent(box, QFocusEvent(QEvent.Type.FocusOut))
    assert editor.values == [expected]
    assert not box_takes_undo()


def test_text_waits_for_a_pause_and_outlasts_a_result(make):
    editor = make("text", "", names="labels")
    assert editor.line.labels.stringList() == ["<b>Ely", "Bath", "York", "york"]
    QTest.keyClicks(editor.line, "other")
    QTest.keyClick(editor.line, Key.Key_Left)
    editor.display("", None)
    assert editor.values == []
    wait_until(lambda: editor.values)
    assert (editor.values, editor.line.cursorPosition()) == (["other"], 4)


def test_columns_are_picked_or_ticked(make):
    single = make("column", "gone", names="columns")
    several = make("list", [], names="columns")
    assert single.picker.currentText() == "gone"
    single.picker.setCurrentText("town")
    click_cell(several.list, 1)
    box = several.list.visualItemRect(several.list.item(0)).topLeft() + QPoint(8, 7)
    QTest.mouseClick(several.list.viewport(), LEFT, pos=box)
    assert (single.values, several.values) == (["town"], [["town"], ["age", "town"]])


def test_selected_labels_get_one_name(make, stage):
    editor = make("mapping", {"york": "York"}, names="labels")
    table = editor.table
    assert (listed(table), listed(table, 2)) == (["york", "<b>Ely", "Bath", "York"], ["5", "5", "15", "10"])
    click_cell(table, 1)
    click_cell(table, 2, keys=Qt.KeyboardModifier.ControlModifier)
    QTest.keyClicks(table, "s")
    line = table.findChild(QLineEdit)
    editor.follow(stage, ["town", "left"])
    settle(editor)
    QTest.keyClicks(line, "outh")
    QTest.keyClick(line, Key.Key_Return)
    spin(0)
    assert editor.values == [{"york": "York", "<b>Ely": "south", "Bath": "south"}]
    assert "yes" in listed(table)
    click_cell(table, 0)
    QTest.keyClick(table, Key.Key_Delete)
    assert editor.values[-1] == {"<b>Ely": "south", "Bath": "south"}


def test_a_column_is_found_and_renamed(make):
    editor = make("mapping", {}, names="columns")
    QTest.keyClicks(editor.search, "JOIN")
    assert listed(editor.table) == ["joined"]
    click_cell(editor.table, 0, 1)
    enter(editor.table.findChild(QLineEdit), "since")
    spin(0)
    assert editor.values == [{"joined": "since"}]


def test_plain_lists_and_mappings_are_typed(make):
    lines = make("list", ["a"])
    pairs = make("mapping", {})
    QTest.keyClicks(lines.box, "b, c")
    QTest.keyClick(lines.box, Key.Key_Return)
    wait_until(lambda: lines.values)
    for position, text in enumerate(["old", "new"]):
        click_cell(pairs.table, 0, position)
        enter(pairs.table.findChild(QLineEdit), text)
        spin(0), spin(0)
    assert (lines.values, pairs.values) == ([["b, c", "a"]], [{"old": "new"}])


def test_labels_are_put_in_order_and_back(make):
    editor = make("list", [], names="labels", blank="sorted")
    click_cell(editor.list, 0)
    for press in (editor.down, editor.down, editor.up):
        QTest.mouseClick(press, LEFT)
    assert editor.values[-2:] == [["Bath", "York", "<b>Ely", "york"], ["Bath", "<b>Ely", "York", "york"]]
    assert listed(editor.list) == editor.values[-1]
    QTest.mouseClick(editor.reset, LEFT)
    assert (editor.values[-1], listed(editor.list)[0]) == ([], "<b>Ely")


def test_the_box_completes_names_and_shows_results(make):
    editor = make("formula", "")
    for typed in ("rou", "ag"):
        QTest.keyClicks(editor.box, typed)
        QTest.keyClick(editor.box.completer.popup(), Key.Key_Tab)
    assert editor.usage.text().startswith("ROUND(")
    QTest.keyClicks(editor.box, " / 10, 0) & [to")
    assert listed(editor.box.completer.popup()) == ["[town]"]
    QTest.keyClick(editor.box.completer.popup(), Key.Key_Return)
    wait_until(lambda: editor.values and "2Bath; 3Bath" in editor.results.text())
    assert editor.values[-1] == "ROUND([age] / 10, 0) & [town]"


def test_a_mistake_is_marked_in_its_place(make):
    editor = make("formula", '"😀" & [agee] & "x"')
    assert "age" in editor.mistake.text()
    (marked,) = editor.box.extraSelections()
    assert marked.cursor.selectedText() == "[agee]"


def test_a_condition_is_built_by_pointing(make):
    editor = make("formula", "", names="rows")
    first = editor.builder.rows[0]
    first.column.setCurrentText("age")
    first.comparison.setCurrentText(">=")
    enter(first.value, "60,000")
    wait_until(lambda: "two ways" in editor.mistake.text())
    enter(first.value, "59,5")
    QTest.mouseClick(editor.builder.add, LEFT)
    second = editor.builder.rows[1]
    second.column.setCurrentText("town")
    settle(editor)
    QTest.mouseClick(second.value, LEFT)
    click_cell(second.value.completer().popup(), 2)
    editor.builder.join.setCurrentText("Match any condition")
    assert editor.values[0] == "[age] >= 59.5"
    assert editor.values[-1] == 'OR([age] >= 59.5, EXACT([town], "York"))'
    wait_until(lambda: editor.results.text().startswith("True for 20 of 40 rows"))
    QTest.mouseClick(second.remove, LEFT)
    first.column.setCurrentText("joined")
    first.comparison.setCurrentText("is before")
    enter(first.value, "31.12.2012")
    wait_until(lambda: editor.results.text().startswith("True for 3 of"))
    QTest.mouseClick(editor.switch, LEFT)
    assert editor.box.isVisible()
    assert editor.box.toPlainText() == '[joined] < "2012-12-31"'


def test_the_builder_reads_what_it_can_write_and_spoils_nothing_else(make):
    editor = make("formula", "", names="rows")
    for formula in (
        "[age] <= -1.5e-07",
        "[age] = 9007199254740993",
        'AND(NOT(ISBLANK([a]]b])), CONTAINS([town], "a"", {b})"), [left] <> TRUE)',
    ):
        editor.display(formula, None)
        assert editor.builder.isVisible()
        assert editor.builder.formula == formula
    editor.display("[age] > 60 + 1", None)
    assert editor.box.isVisible()
    QTest.mouseClick(editor.switch, LEFT)
    editor.builder.rows[0].column.setCurrentText("age")
    QTest.mouseClick(editor.switch, LEFT)
    assert (editor.values, editor.box.toPlainText()) == ([], "[age] > 60 + 1")


def test_bands_are_counted_checked_and_written(host, stage):
    dialog = BandsDialog(host, stage, "age")
    chosen = []
    dialog.chosen.connect(lambda *answer: chosen.append(answer))
    dialog.show()
    settle(host)
    assert [band.limit.text() for band in dialog.bands[:2]] == ["40", "60"]
    assert [band.rows.text() for band in dialog.bands] == ["10 rows", "10 rows", "15 rows"]
    QTest.mouseClick(dialog.add, LEFT)
    QTest.mouseClick(dialog.bands[0].remove, LEFT)
    enter(dialog.bands[1].limit, "5")
    assert "must increase" in dialog.problem.text()
    enter(dialog.name, "town")
    enter(dialog.bands[1].limit, "70,5")
    assert "already has" in dialog.problem.text()
    enter(dialog.name, "group")
    assert chosen == [("group", 'IF([age] < 60, "middle", IF([age] < 70.5, "high", "band 4"))')]


def test_an_added_condition_is_ready_to_type_over_and_a_mistake_shows_once(analyst):
    analyst.open(TWO_CLASSES)
    name = analyst.result.last.number_names[0]
    document = analyst.document
    document.add_step(step("remove_rows", where=f"[{name}] > 60"), "Remove rows")
    analyst.settle()
    editor = analyst.editor("where")
    QTest.keyClicks(analyst.window.focusWidget(), "2,5")
    analyst.click(editor.switch)
    assert document.recipe.steps[0].options == {"where": f"[{name}] > 2.5"}
    analyst.type(editor.box, "1 +")
    wait_until(editor.mistake.isVisible)
    assert document.outcome(0).error
    assert not analyst.steps.options.problem.isVisible()
