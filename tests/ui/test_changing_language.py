"""A menu changes the window's language, and a report can have another."""

import pytest
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialogButtonBox, QFileDialog, QMenu

from balancer_gui import languages
from balancer_gui.engine.preferences import Preferences
from balancer_gui.ui.application import translate_file_dialog, translate_qt
from balancer_gui.ui.dialogs.report_dialog import ReportDialog
from balancer_gui.ui.widgets import keys_text
from balancer_gui.ui.window import Window
from tests.support import GYM
from tests.ui.analyst import Analyst, spin


@pytest.fixture
def change_language(monkeypatch):
    """Chooses a language from the menu, and returns the analyst of the window that takes over."""

    def change(analyst, name):
        (action,) = [
            action
            for menu in analyst.window.findChildren(QMenu)
            for action in menu.actions()
            if action.text() == name
        ]
        action.trigger()
        spin()
        analyst = Analyst(Window.latest, monkeypatch)
        analyst.settle(fully=True)
        return analyst

    yield change
    Window.latest.close_unsaved()
    Window.latest.deleteLater()
    del Window.latest
    languages.set_language("en")
    translate_qt()


@pytest.mark.slow
def test_the_table_steps_and_history_are_kept_and_the_choice_is_remembered(analyst, change_language):
    analyst.open(GYM)
    analyst.add("smote")
    analyst.add("min_max")
    recipe = analyst.result.recipe
    turkish = change_language(analyst, "Türkçe")
    assert Preferences.load().language == "tr"
    assert turkish.space.tabs.tabText(1) == "Sütunlar"
    assert turkish.result.recipe == recipe
    turkish.document.undo()
    english = change_language(turkish, "English")
    assert english.space.tabs.tabText(1) == "Columns"
    assert [step.method for step in english.result.recipe.steps] == ["smote"]
    assert english.window.kept_work.unfinished() == []


def test_qt_translates_its_buttons_but_names_keys_as_a_turkish_keyboard_does(analyst, change_language):
    keys = ("Ctrl+Shift+S", "Alt+Up", "Esc", QKeySequence(QKeySequence.StandardKey.Paste))
    english = list(map(keys_text, keys))
    change_language(analyst, "Türkçe")
    assert list(map(keys_text, keys)) == english
    box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    assert box.buttons()[0].text().replace("&", "") == "İptal"


def test_no_label_of_qts_file_dialog_stays_english(analyst, change_language):
    def labels(window):
        dialog = QFileDialog(window, options=QFileDialog.Option.DontUseNativeDialog)
        translate_file_dialog(dialog)
        return {dialog.labelText(label).replace("&", "") for label in QFileDialog.DialogLabel}

    english = labels(analyst.window)
    assert labels(change_language(analyst, "Türkçe").window) & english == set()


@pytest.mark.slow
def test_a_report_depends_on_its_own_language_and_not_on_the_windows(start, tmp_path):
    reports = {}
    for window_language in ("en", "tr"):
        languages.set_language(window_language)
        analyst = start()
        analyst.window.open(GYM)
        analyst.settle(fully=True)
        if not analyst.result.recipe.steps:
            analyst.add("smote")
            analyst.add("min_max")
        analyst.click(analyst.tab(analyst.space.evaluation).evaluate)
        for name in ("English", "Türkçe"):
            analyst.window.export_actions.save_report(analyst.result)
            dialog = analyst.dialog(ReportDialog)
            analyst.pick(dialog.language, name)
            analyst.will_choose(path := tmp_path / f"{window_language}-{name}.html")
            analyst.click(dialog.save)
            reports[window_language, name] = path.read_text("utf-8").splitlines()
        analyst.window.close_unsaved()
    for name in ("English", "Türkçe"):
        assert reports["en", name] == reports["tr", name]
    assert '<html lang="tr">' in reports["en", "Türkçe"]
    assert '<html lang="en">' in reports["tr", "English"]
