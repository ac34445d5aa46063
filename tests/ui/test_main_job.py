import json

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

from balancer_gui.ui.dialogs.export_dialog import ExportDialog
from balancer_gui.ui.dialogs.import_dialog import ImportDialog
from balancer_gui.ui.state.examples import EXAMPLES
from balancer_gui.ui.theme import DARK, LIGHT, colours
from balancer_gui.ui.views.columns_model import ColumnField
from tests.support import DATA, GYM, TWO_CLASSES, counts
from tests.ui.analyst import LEFT, cells

SAVED = DATA / "saved-forms"


def methods(analyst):
    return [step.method for step in analyst.document.recipe.steps]


def test_the_window_exports_what_the_command_line_does(analyst, balancer, tmp_path):
    analyst.open(GYM)
    analyst.add("smote")
    analyst.hold_nothing_out()
    analyst.add("min-max")
    analyst.click(analyst.steps.lines[0])
    before = analyst.points(part="new")
    analyst.type(analyst.editor("k").box, 2)
    after = analyst.points(part="new")
    assert len(before) == len(after) == 1600
    assert not np.array_equal(before, after)

    analyst.export(tmp_path / "window.csv")
    balancer(
        "run",
        GYM,
        "-o",
        tmp_path / "cli.csv",
        "--step",
        "smote",
        "k=2",
        "--step",
        "min_max",
        "--provenance",
        "--file-rows",
    )
    assert (tmp_path / "window.csv").read_bytes() == (tmp_path / "cli.csv").read_bytes()
    written = pd.read_csv(tmp_path / "window.csv")
    assert sorted(after.tolist()) == sorted(
        written[list(analyst.space.scatter.scene.choices)][2000:].to_numpy().tolist()
    )


def test_five_clicks_from_a_file_to_a_balanced_export(analyst, tmp_path):
    (tmp_path / "gym.csv").write_bytes(GYM.read_bytes())
    analyst.will_choose(tmp_path / "gym.csv")  # The second click.
    analyst.press("Open a table…")
    assert "are imbalanced" in analyst.notes()
    analyst.press("Add SMOTE")
    analyst.press("Export…")
    analyst.press("Export")
    assert pd.read_csv(tmp_path / "gym-balanced.csv")["left"].value_counts().tolist() == [1440, 1440]
    assert pd.read_csv(tmp_path / "gym-balanced-test.csv")["left"].value_counts().tolist() == [360, 40]


def test_steps_are_reordered_switched_off_removed_and_brought_back(analyst):
    analyst.open(TWO_CLASSES)
    analyst.add("smote")
    analyst.add("min_max")
    analyst.use_step_menu(1, "Move up")
    assert methods(analyst) == ["min_max", "smote"]
    analyst.use_step_menu(1, "Switch off")
    assert counts(analyst.result) == {"A": 12, "B": 8}
    analyst.use_step_menu(1, "Remove")
    assert methods(analyst) == ["min_max"]
    analyst.menu("Undo")
    analyst.menu("Undo")
    assert counts(analyst.result) == {"A": 12, "B": 12}
    analyst.menu("Redo")
    assert [step.enabled for step in analyst.result.recipe.steps] == [True, False]


def test_a_drag_of_the_slider_is_one_undo_and_shows_the_counts(analyst):
    analyst.open(GYM)
    analyst.add("smote")
    analyst.hold_nothing_out()
    amount = analyst.editor("amount")
    for notch in (90, 70, 50):
        amount.ratio.slider.setValue(notch)
    analyst.settle()
    assert amount.sizes.text() == "no: 1,800, yes: 200 → 900"
    assert [(bar.name, bar.sizes) for bar in analyst.space.recipe.classes.chart.bars] == [
        ("no", "1,800"),
        ("yes", "200 → 900"),
    ]
    assert analyst.window.status.rows.text() == "2,700 rows  ·  700 added"
    analyst.menu("Undo")
    assert counts(analyst.result)["yes"] == 1800


def test_the_amount_as_a_percentage_and_as_counts(analyst):
    analyst.open(TWO_CLASSES)
    analyst.add("smote")
    amount = analyst.editor("amount")
    analyst.pick(amount.form, "Percentage of each class")
    analyst.type(amount.percentage.box, "37,5")
    assert counts(analyst.result) == {"A": 12, "B": 11}
    analyst.pick(amount.form, "Rows for each class")
    analyst.type(amount.counts["A"].box, 30)
    assert counts(analyst.result) == {"A": 30, "B": 11}


def test_a_normaliser_takes_the_ticked_columns_and_shows_what_it_learned(analyst):
    analyst.open(TWO_CLASSES)
    analyst.add("min_max")
    analyst.editor(":columns").list.item(0).setCheckState(Qt.CheckState.Unchecked)
    analyst.settle()
    assert cells(analyst.unfold(analyst.steps.options.fitted)) == [
        ["Column", "Minimum", "Maximum"],
        ["Y", "19", "65"],
    ]
    analyst.click(analyst.editor("fix_zero").box)
    assert not analyst.editor("low").isEnabled()


def test_kinds_roles_and_the_target_can_be_changed(analyst):
    analyst.open(GYM)
    columns = analyst.tab(analyst.space.columns)
    for field, choice in ((ColumnField.KIND, "Number"), (ColumnField.ROLE, "Not used")):
        analyst.click_row(columns.grid, 5, field)
        analyst.choose(choice)
    table = analyst.result.opened
    assert (table.columns["months"].kind, table.columns["months"].role) == ("number", "carried")
    analyst.pick(analyst.space.recipe.target, "plan")
    assert set(counts(analyst.result)) == {"basic", "family", "plus"}


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "empty"), (bytes(range(256)) * 9, "does not recognise the format")]
)
def test_a_bad_file_leaves_the_table_and_steps_open(analyst, tmp_path, content, cause):
    analyst.open(TWO_CLASSES)
    analyst.add("smote")
    (tmp_path / "bad.csv").write_bytes(content)
    analyst.open(tmp_path / "bad.csv")
    assert cause in (message := analyst.message())
    assert "--" not in message
    assert (analyst.document.table_input.path, methods(analyst)) == (TWO_CLASSES, ["smote"])
    analyst.type(analyst.editor("k").box, 2)
    assert analyst.result.recipe.steps[0].options["k"] == 2


def test_a_target_with_too_many_classes_is_refused_and_put_back(analyst):
    analyst.open(GYM)
    analyst.pick(analyst.space.recipe.target, "member_id")
    assert "at most 1,000 classes" in analyst.message()
    assert analyst.space.recipe.target.currentText() == "left"


def test_a_failed_step_says_why_and_blocks_the_export(analyst):
    analyst.open(DATA / "five-values.csv")
    analyst.add("smote")
    analyst.add("min_max")
    assert "Balancing needs a target" in analyst.notes()
    assert analyst.sentences()[0] == "SMOTE (not applied)"
    assert analyst.points()[:, 0].max() == 1
    analyst.press("Export…")
    assert "needs a target" in analyst.message()


def test_the_export_dialog_protects_the_source_and_asks_before_replacing(analyst, tmp_path):
    (source := tmp_path / "t.csv").write_bytes(TWO_CLASSES.read_bytes())
    (tmp_path / "old.csv").write_text("old")
    analyst.open(source)
    analyst.export(source)
    dialog = analyst.dialog(ExportDialog)
    assert "never overwrites" in dialog.problem.text()
    analyst.type(dialog.file, tmp_path / "no" / "x.csv")
    assert "folder does not exist" in dialog.problem.text()
    analyst.type(dialog.file, tmp_path / "old.csv")
    assert "Replace" in analyst.message("Cancel")
    assert (tmp_path / "old.csv").read_text() == "old"
    analyst.click(dialog.export)
    analyst.message("Replace")
    assert (tmp_path / "old.csv").read_bytes() == source.read_bytes()


def test_an_export_is_saved_as_its_source_was(analyst, tmp_path):
    analyst.open(SAVED / "turkish-excel.csv")
    analyst.export(tmp_path / "out.csv")
    lines = (tmp_path / "out.csv").read_text("utf-8").splitlines()
    assert lines[0] == "\ufeffmüşteri_no;yaş;gelir;puan;şehir;ayrıldı"
    assert "1520,5" in lines[1].split(";")


def test_import_settings_have_a_live_preview(analyst):
    analyst.open(SAVED / "second-sheet.xlsx")
    analyst.menu("Import settings")
    dialog = analyst.dialog(ImportDialog)
    assert (dialog.sheet.currentText(), cells(dialog.preview)[0][1]) == ("Veri", "yaş\ninteger")
    analyst.click(dialog.no_header)
    assert cells(dialog.preview)[1][1] == "yaş"
    analyst.click(dialog.open_button)
    assert len(analyst.result.opened) == 19


def test_a_file_that_cannot_be_read_offers_the_import_settings(analyst, tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1,2\n3,4\n5,6,7\n8,9\n")
    analyst.open(tmp_path / "t.csv")
    analyst.message("Import settings…")
    assert not analyst.dialog(ImportDialog).open_button.isEnabled()


def test_a_question_is_answered_with_one_click(analyst, tmp_path):
    (tmp_path / "t.csv").write_text("price;kind\n1.234;a\n2.500;b\n3.750;a\n")
    analyst.open(tmp_path / "t.csv")
    analyst.press("Use a decimal comma")
    assert analyst.result.opened.columns["price"].base.values.to_pylist() == [1234, 2500, 3750]


def test_a_table_is_pasted_and_its_result_copied(analyst):
    QApplication.clipboard().setText("x\tclass\r\n1,5\ta\r\n2,5\tb\r\n3,5\ta\r\n")
    analyst.menu("Paste a table")
    analyst.add("min_max")
    analyst.menu("Copy the table")
    assert QApplication.clipboard().text() == "x\tclass\n0\ta\n0,5\tb\n1\ta\n"


def test_a_dropped_file_opens_and_undo_brings_back_the_earlier_work(analyst):
    analyst.open(TWO_CLASSES)
    analyst.add("smote")
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(GYM)])
    analyst.window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, LEFT, Qt.KeyboardModifier.NoModifier)
    )
    analyst.settle()
    assert (len(analyst.result.opened), methods(analyst)) == (2000, [])
    analyst.menu("Undo")
    assert counts(analyst.result) == {"A": 12, "B": 12}


def test_every_example_opens_with_steps_that_run(analyst):
    for example in EXAMPLES:
        analyst.menu(str(example.title))
        assert analyst.document.table_input.path == example.path
        errors = [outcome.error for outcome in analyst.result.outcomes]
        assert errors == [None] * len(example.recipe.steps)


@pytest.mark.slow
def test_recent_files_theme_and_layout_are_remembered(start, own_home):
    first = start()
    first.open(SAVED / "clean.csv")
    first.menu("Dark")
    splitter = first.space.recipe.parent()
    usual = splitter.sizes()
    splitter.moveSplitter(usual[0] + 100, 1)
    sizes = splitter.sizes()
    assert sizes[0] == pytest.approx(usual[0] + 100, abs=8)
    first.window.close()
    assert json.loads((own_home / "settings.json").read_text())["folders"]["tables"] == str(SAVED)

    second = start()
    assert colours() == DARK
    second.click_row(second.window.welcome.recent, 0)
    assert len(second.result.opened) == 18
    assert second.space.recipe.parent().sizes() == pytest.approx(sizes, abs=8)
    second.menu("Light")
    assert colours() == LIGHT
