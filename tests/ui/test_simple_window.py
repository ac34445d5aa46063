"""The window shows little at first, fits a small screen, and works by keyboard."""

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from balancer_gui import languages
from balancer_gui.ui.dialogs.export_dialog import ExportDialog
from balancer_gui.ui.widgets import FoldButton
from tests import pseudo_language
from tests.support import DATA, GYM, REAL_TABLES
from tests.ui.analyst import views_of
from tests.ui.on_screen import controls, cut_off, name_of, words
from tests.ui.test_pseudo_language import add

SMALLEST_WINDOW = (1280, 650)
"""This is what a title bar and a taskbar leave of 1920 x 1080 at 150%."""
TABLES = [GYM, REAL_TABLES / "telco_churn.csv"]


def open_or_skip(analyst, path):
    if not path.exists():
        pytest.skip("The real tables are absent.")
    analyst.open(path)


@pytest.mark.parametrize("path", TABLES, ids=lambda path: path.stem)
def test_the_first_screen_and_the_export_dialog_say_little(analyst, path):
    open_or_skip(analyst, path)
    analyst.add("smote")
    analyst.add("min_max")
    own_names = {*analyst.result.opened.columns, *analyst.result.opened.class_names}
    for line in analyst.steps.lines:
        analyst.click(line)
        analyst.settle(fully=True)
        assert len(controls(analyst.window)) <= 25
        assert len(words(analyst.window, own_names)) <= 120
    analyst.press("Export…")
    assert len(words(analyst.dialog(ExportDialog))) <= 60


def test_six_clicks_balance_normalise_and_export(analyst, tmp_path):
    (source := tmp_path / "members.csv").write_bytes(GYM.read_bytes())
    analyst.open(source)
    for section in ("Balance", "Normalise"):
        analyst.press(section)
        analyst.click_row(analyst.space.recipe.menu.list, 0)
    analyst.press("Export…")
    analyst.press("Export", analyst.dialog(ExportDialog))
    assert [step.method for step in analyst.result.recipe.steps] == ["smote", "min_max"]
    assert len(list(tmp_path.glob("members-balanced*.csv"))) == 2


def test_the_same_job_needs_only_the_keyboard(analyst, tmp_path):
    def press(key, held=Qt.KeyboardModifier.NoModifier):
        popup = QApplication.activePopupWidget() or QApplication.activeModalWidget() or analyst.window
        QTest.keyClick(popup.focusWidget(), key, held)
        analyst.settle()

    def tab_to(name, held=Qt.KeyboardModifier.NoModifier):
        for presses in range(1, 30):
            press(Qt.Key.Key_Tab, held)
            if name_of(analyst.window.focusWidget()).startswith(name):
                return presses
        raise AssertionError(name)

    (source := tmp_path / "members.csv").write_bytes(GYM.read_bytes())
    analyst.window.activateWindow()
    analyst.open(source)
    assert tab_to("Balance") <= 5
    press(Qt.Key.Key_Space)
    press(Qt.Key.Key_Return)
    assert tab_to("Normalise", Qt.KeyboardModifier.ShiftModifier) == 1
    press(Qt.Key.Key_Space)
    press(Qt.Key.Key_Return)
    tab_to("Export")
    press(Qt.Key.Key_Space)
    press(Qt.Key.Key_Return)
    assert len(list(tmp_path.glob("members-balanced*.csv"))) == 2


def test_the_plot_turns_to_the_columns_that_are_normalised(analyst):
    analyst.open(GYM)
    analyst.add("min_max")
    assert not {"age", "months"} & set(analyst.space.scatter.scene.choices)
    analyst.editor(":columns").changed.emit(("age", "months"))
    analyst.settle()
    assert analyst.space.scatter.scene.choices == ("age", "months")


def test_the_export_keeps_the_sheets_name_and_says_that_the_others_stay_behind(analyst, tmp_path):
    analyst.open(DATA / "saved-forms" / "second-sheet.xlsx")
    analyst.press("Export…")
    sheet = analyst.result.source.sheet
    assert f"Only the sheet '{sheet}' is exported." in analyst.dialog(ExportDialog).cautions.text()
    analyst.dialog(ExportDialog).file.setText(str(tmp_path / "out.xlsx"))
    analyst.press("Export", analyst.dialog(ExportDialog))
    assert (
        list(pd.read_excel(tmp_path / "out.xlsx", sheet_name=None, engine="calamine")) == [sheet] != ["Data"]
    )


def test_the_first_balancing_step_says_why_the_classes_shrank(analyst):
    analyst.open(GYM)
    analyst.add("smote")
    analyst.settle(fully=True)
    assert analyst.space.notes.notes[0].kind == "test_set_added"


def unfold_all(analyst):
    for fold in analyst.window.findChildren(FoldButton):
        if fold.isVisible() and not fold.isChecked():
            fold.click()
    analyst.settle(fully=True)


@pytest.mark.slow
def test_every_control_has_a_name_and_is_reached_by_the_tab_key(analyst):
    analyst.open(GYM)
    analyst.add("smote")
    window = analyst.window
    window.activateWindow()
    for view in views_of(analyst.space):
        analyst.tab(view)
        unfold_all(analyst)
        reached = set()
        for _ in range(70):
            window.focusNextPrevChild(True)
            reached.add(window.focusWidget())
        for control in controls(window):
            assert name_of(control), control
            has_own_key = control is analyst.steps.lines[0].menu_button  # Enter on the step opens it.
            assert control in reached or has_own_key or not control.isEnabled(), name_of(control)


@pytest.fixture(params=["English", "Turkish", "pseudo-language"])
def small(request, start, monkeypatch):
    if request.param != "English":
        languages.set_language("tr" if request.param == "Turkish" else pseudo_language.install())
    analyst = start()
    analyst.window.resize(*SMALLEST_WINDOW)
    analyst.window.open(GYM)
    analyst.settle()
    return analyst


@pytest.mark.slow
def test_five_steps_and_any_methods_main_options_fit_without_scrolling(small):
    for method in ("fill_missing", "drop_duplicates", "smote", "min_max"):
        add(small, method)
    faults = {}
    for method in small.document.plugins.catalogue.entries:
        add(small, method)
        small.settle(fully=True)
        hidden = small.steps.verticalScrollBar().maximum()
        unnamed = [control for control in controls(small.window) if not name_of(control)]
        small.steps.options.more.click()
        small.settle()
        if hidden or unnamed or cut_off(small.window):
            faults[method] = (hidden, unnamed, cut_off(small.window))
        small.document.undo()
    assert faults == {}


@pytest.mark.slow
@pytest.mark.parametrize("theme", ["light", "dark"])
def test_nothing_is_cut_off_in_any_tab(small, theme):
    small.document.preferences.change(theme=theme)
    for method in ("smote", "min_max"):
        add(small, method)
    for is_unfolded in (False, True):
        for view in views_of(small.space):
            small.tab(view)
            if is_unfolded:
                unfold_all(small)
            small.settle(fully=True)
            assert cut_off(small.window) == []
            assert small.window.size().toTuple() == SMALLEST_WINDOW
    small.click(small.space.evaluation.evaluate)
    for _ in range(2):
        assert cut_off(small.window) == []
        unfold_all(small)
    small.window.export_actions.export_table()
    small.settle()
    assert cut_off(small.dialog(QDialog)) == []
