"""Every dialog and message box closes on Escape, fits a small screen, and can be used by keyboard."""

from itertools import pairwise

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QDialog, QLabel, QMessageBox, QWidget

from balancer_gui import languages
from balancer_gui.edits.combining import CombiningStart
from balancer_gui.messages import Note
from balancer_gui.ui.actions.crash_recovery import CrashRecovery
from balancer_gui.ui.dialogs import error_dialog, standard_dialogs
from balancer_gui.ui.dialogs.apply_dialog import ApplyDialog
from balancer_gui.ui.dialogs.bands_dialog import BandsDialog
from balancer_gui.ui.dialogs.combine_dialog import CombineDialog
from balancer_gui.ui.dialogs.export_dialog import ExportDialog
from balancer_gui.ui.dialogs.import_dialog import ImportDialog
from balancer_gui.ui.dialogs.manual_dialog import ManualDialog
from balancer_gui.ui.dialogs.merge_dialog import MergeDialog
from balancer_gui.ui.dialogs.order_dialog import OrderDialog
from balancer_gui.ui.dialogs.picture_dialog import PictureDialog
from balancer_gui.ui.dialogs.plugins_dialog import PluginsDialog
from balancer_gui.ui.dialogs.report_dialog import ReportDialog
from balancer_gui.ui.dialogs.score_dialog import ScoreDialog
from balancer_gui.ui.state.kept_work import Crash
from balancer_gui.ui.widgets import AnswerDialog, Dialog
from tests import pseudo_language
from tests.prediction.customers import customers, trained
from tests.support import GYM, step
from tests.ui.analyst import spin, wait_until

TITLE_BAR = 30


def largest_export(window, document):
    dialog = ExportDialog(window, document.result, document, weights=True)
    dialog.more.click()
    return dialog


def most_bands(window, document):
    dialog = BandsDialog(window, document.result.opened, "age")
    while dialog.add.isEnabled():
        dialog.add.click()
    return dialog


DIALOGS = {
    ApplyDialog: lambda window, document: ApplyDialog(window, document, True),
    BandsDialog: most_bands,
    CombineDialog: lambda window, document: CombineDialog(
        window, document, document.result, CombiningStart("history")
    ),
    ExportDialog: largest_export,
    ImportDialog: lambda window, document: ImportDialog(
        window, document, document.table_input, document.recipe
    ),
    ManualDialog: lambda window, _: ManualDialog(window),
    MergeDialog: lambda window, document: MergeDialog(window, document.result.opened, [0]),
    OrderDialog: lambda window, document: OrderDialog(window, document.result.opened, "plan", ()),
    PictureDialog: lambda window, document: PictureDialog(window, document.preferences),
    PluginsDialog: PluginsDialog,
    ReportDialog: lambda window, document: ReportDialog(window, document.preferences, is_evaluated=False),
    ScoreDialog: lambda window, document: ScoreDialog(window, document, trained(customers()).facts),
}


def each_dialog(analyst):
    analyst.window.open(GYM)
    analyst.settle()
    analyst.document.edit(analyst.document.recipe.with_step(step("smote")), "adding SMOTE")
    analyst.settle()
    for make in DIALOGS.values():
        dialog = make(analyst.window, analyst.document)
        dialog.open()
        analyst.settle()
        yield dialog


def press_escape(analyst, dialog):
    QTest.keyClick(dialog.focusWidget() or dialog, Qt.Key.Key_Escape)
    wait_until(lambda: not any(found.isVisible() for found in analyst.window.findChildren(QDialog)), 5)


def tab_stops(dialog):
    stops = []
    widget = dialog.nextInFocusChain()
    while widget is not dialog:
        if widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
            stops.append(widget)
        widget = widget.nextInFocusChain()
    return stops


def comes_before(first, second):
    """Tell whether the second widget is below the first, or to its right on the same line."""
    one, other = (
        widget.rect().translated(widget.mapTo(widget.window(), QPoint())) for widget in (first, second)
    )
    return other.top() > one.bottom() or (other.bottom() > one.top() and other.left() > one.left())


def name_of(widget):
    return widget.accessibleName() or (widget.text() if isinstance(widget, QAbstractButton) else "")


def is_cut_off(widget):
    if isinstance(widget, QLabel) and widget.wordWrap():
        return widget.height() < widget.heightForWidth(widget.width())
    if isinstance(widget, QComboBox):
        return widget.width() < widget.fontMetrics().horizontalAdvance(widget.currentText()) + 20
    return isinstance(widget, QLabel | QAbstractButton) and widget.width() < widget.sizeHint().width()


def test_the_list_has_every_dialog():
    assert {*Dialog.__subclasses__(), *AnswerDialog.__subclasses__()} == {*DIALOGS, AnswerDialog}


def test_escape_closes_every_dialog_without_an_answer(analyst):
    answers = []
    for dialog in each_dialog(analyst):
        dialog.accepted.connect(lambda: answers.append("accepted"))
        press_escape(analyst, dialog)
    assert answers == []


def test_tab_follows_the_reading_order_and_every_stop_has_a_name(analyst):
    for dialog in each_dialog(analyst):
        stops = tab_stops(dialog)
        assert [stop for stop in stops if not name_of(stop)] == [], dialog
        backwards = [
            (name_of(one), name_of(other)) for one, other in pairwise(stops) if not comes_before(one, other)
        ]
        assert backwards == [], dialog
        dialog.close()


@pytest.mark.slow
@pytest.mark.parametrize("language", [lambda: "tr", pseudo_language.install], ids=["Turkish", "pseudo"])
def test_every_dialog_fits_a_small_screen_in_a_longer_language(start, language):
    languages.set_language(language())
    for dialog in each_dialog(start()):
        assert dialog.width() <= 1280, dialog
        assert dialog.height() <= 690 - TITLE_BAR, dialog
        parts = [part for part in dialog.findChildren(QWidget) if part.isVisible()]
        assert [part.property("text") or part for part in parts if is_cut_off(part)] == [], dialog
        dialog.close()


def test_escape_closes_every_question_and_does_nothing_else(analyst, tmp_path):
    window = analyst.window
    done = []
    (existing := tmp_path / "old.csv").write_text("old")

    def act(*_):
        done.append("acted")

    for ask in (
        lambda: standard_dialogs.warn(window, "A warning."),
        lambda: standard_dialogs.confirm(window, "Close?", "Close anyway", act),
        lambda: standard_dialogs.confirm_replacing(window, [existing], act),
        lambda: standard_dialogs.ask_about_saving(window, "Save?", act, act),
        lambda: standard_dialogs.ask_for_text(window, "Name", "old", act),
    ):
        ask()
        press_escape(analyst, analyst.dialog(QDialog))
    assert done == []


def test_escape_closes_the_message_boxes_that_offer_an_action(analyst, tmp_path, monkeypatch):
    window = analyst.window
    window.activateWindow()
    spin()
    monkeypatch.setattr(error_dialog.QApplication, "activeWindow", lambda: window)
    (damaged := tmp_path / "damaged.xlsx").write_bytes(b"PK\x03\x04 damaged")
    for show in (
        lambda: window.writer.report("Wrote it.", [Note.of("example", "A note.")], tmp_path / "out.csv"),
        lambda: window.open(damaged),
        lambda: error_dialog._show_exception(ValueError, ValueError("example"), None),
    ):
        show()
        analyst.settle()
        box = analyst.dialog(QMessageBox)
        assert len(box.buttons()) > 1
        press_escape(analyst, box)


def test_notes_that_would_not_fit_are_in_the_details(analyst):
    analyst.window.writer.report("Wrote it.", [Note.of("example", f"Note {letter}.") for letter in "ABCDE"])
    assert analyst.dialog(QMessageBox).detailedText() == "Note E."
    assert analyst.message().endswith("Note D.\n\nThe details have 1 more note.")


def test_escape_from_the_question_after_a_crash_switches_nothing_off(analyst, tmp_path, monkeypatch):
    window = analyst.window
    crash = Crash(["built-in-models"], [], None, "", tmp_path / "crash.json")
    monkeypatch.setattr(window.kept_work.crash_record, "crashes", lambda: [crash])
    recovery = CrashRecovery(window, analyst.document, window.kept_work)
    recovery.start()
    press_escape(analyst, analyst.dialog(QMessageBox))
    analyst.settle()
    assert all(plugin.enabled for plugin in analyst.document.plugins.catalogue.plugins)
