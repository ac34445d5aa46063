"""The export dialog asks what the export is for, and the answer decides what is written."""

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QLineEdit, QMessageBox, QWidget

from balancer_gui.tables.writing import workbook_writer
from balancer_gui.ui.dialogs.export_dialog import ExportDialog
from tests.support import DEFAULTS, blobs, real_table, step

MEMBERS = DEFAULTS / "members.csv"
SMOTE_AND_MIN_MAX = (step("smote"), step("min_max"))
MARKS = ["_row", "_origin", "_parent_1", "_parent_2"]


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "tables").mkdir()
    return folder


@pytest.fixture
def export_dialog(analyst, folder):
    """Opens a copy of a table, adds the steps and the test set, and opens the dialog."""

    def open_dialog(source, steps=(), test_share=None, weights=False):
        (copy := folder / source.name).write_bytes(source.read_bytes())
        analyst.window.open(copy)
        analyst.settle()
        recipe = analyst.document.recipe.but(steps=steps)
        analyst.document.edit(recipe, "adding steps")
        analyst.settle()
        analyst.document.edit(analyst.document.recipe.with_hold_out(test_share), "choosing the test set")
        analyst.settle()
        analyst.window.export_actions.export_table(weights)
        analyst.settle()
        return analyst.dialog(ExportDialog)

    return open_dialog


def visible_words(dialog):
    texts = [dialog.windowTitle()]
    for widget in dialog.findChildren(QWidget):
        if widget.isVisible() and isinstance(widget, QLabel | QAbstractButton | QLineEdit | QComboBox):
            texts.append(widget.currentText() if isinstance(widget, QComboBox) else widget.text())
    return " ".join(texts).split()


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_telco_needs_sixty_words_and_one_click(analyst, export_dialog, folder):
    dialog = export_dialog(real_table("telco_churn.csv"), SMOTE_AND_MIN_MAX, 0.2)
    assert analyst.buttons("Make it model-ready", dialog)
    assert len(visible_words(dialog)) <= 60
    analyst.click(dialog.export)
    assert names_in(folder) == [
        "telco_churn-balanced-test.csv",
        "telco_churn-balanced.csv",
        "telco_churn.csv",
    ]
    assert not [box for box in analyst.window.findChildren(QMessageBox) if box.isVisible()]


def test_to_train_writes_the_listed_files_with_nothing_that_reveals_the_class(analyst, export_dialog, folder):
    dialog = export_dialog(MEMBERS, SMOTE_AND_MIN_MAX, 0.2)
    assert dialog.to_train.isChecked()
    assert dialog.files.text() == "members-balanced.csv: 136 rows\nmembers-balanced-test.csv: 20 test rows"
    assert "'member_id'" in dialog.cautions.text()
    assert "not anonymous" in dialog.cautions.text()
    analyst.click(dialog.export)
    training = pd.read_csv(folder / "members-balanced.csv")
    test = pd.read_csv(folder / "members-balanced-test.csv")
    assert list(training) == list(test) == ["age", "spent", "plan", "left"]
    assert (len(training), len(test)) == (136, 20)
    assert training["left"][-56:].nunique() == 2


def test_to_read_writes_one_workbook_with_everything(analyst, export_dialog, folder):
    dialog = export_dialog(MEMBERS, SMOTE_AND_MIN_MAX, 0.2)
    analyst.click(dialog.to_read)
    assert dialog.files.text() == "members-balanced.xlsx: 136 rows, 20 test rows and the steps"
    assert not analyst.buttons("Make it model-ready", dialog)
    assert "Significance tests on a balanced table are invalid" in dialog.cautions.text()
    assert len(visible_words(dialog)) <= 60
    analyst.click(dialog.export)
    assert names_in(folder) == ["members-balanced.xlsx", "members.csv"]
    sheets = pd.read_excel(folder / "members-balanced.xlsx", sheet_name=None, engine="calamine")
    source = pd.read_csv(MEMBERS)
    training = sheets["Training"]
    assert list(sheets) == ["Training", "Test", "Steps"]
    assert sheets["Steps"]["What was done"].str.startswith("Significance tests").sum() == 1
    assert list(training) == [*source, "age_original", "spent_original", *MARKS]
    assert training["_origin"].tolist() == ["real"] * 80 + ["synthetic"] * 56
    kept = source[~source["member_id"].isin(sheets["Test"]["member_id"])]
    assert training["member_id"][:80].tolist() == kept["member_id"].tolist()
    assert training["age_original"][:80].tolist() == kept["age"].tolist()


def test_a_normalised_workbook_comes_back_with_the_same_columns(analyst, export_dialog, folder, tmp_path):
    frame = blobs([30, 10], columns=3)
    frame.to_excel(tmp_path / "book.xlsx", index=False)
    dialog = export_dialog(tmp_path / "book.xlsx", [step("min_max")])
    assert dialog.to_read.isChecked()
    analyst.click(dialog.export)
    (sheet,) = pd.read_excel(folder / "book-normalised.xlsx", sheet_name=None, engine="calamine").values()
    assert list(sheet) == list(frame)
    assert sheet["label"].tolist() == frame["label"].tolist()


def test_rows_that_do_not_fit_a_worksheet_go_to_text_files(analyst, export_dialog, monkeypatch):
    monkeypatch.setattr(workbook_writer, "_ROWS", 100)
    dialog = export_dialog(MEMBERS, SMOTE_AND_MIN_MAX, 0.2)
    analyst.click(dialog.to_read)
    assert dialog.files.text() == "members-balanced.csv: 136 rows\nmembers-balanced-test.csv: 20 test rows"
    analyst.pick(dialog.format, "Excel workbook")
    analyst.click(dialog.export)
    assert dialog.problem.isVisible()
    assert "136" in dialog.problem.text()


def test_the_answer_sets_the_folded_options_and_they_can_be_changed(analyst, export_dialog, folder):
    dialog = export_dialog(MEMBERS, SMOTE_AND_MIN_MAX, 0.2)
    boxes = (dialog.one_workbook, dialog.provenance, dialog.originals, dialog.weights, dialog.shuffle)
    assert not any(box.isVisible() for box in boxes)
    QTest.keyClick(dialog.to_train, Qt.Key.Key_Right)
    assert [box.isChecked() for box in boxes] == [True, True, True, False, False]
    analyst.click(dialog.to_train)
    assert [box.isChecked() for box in boxes] == [False, False, False, False, True]
    analyst.click(dialog.more)
    analyst.click(dialog.provenance)
    assert "reveal the class" in dialog.cautions.text()
    assert "left out" not in dialog.cautions.text()
    analyst.type(dialog.file, folder / "mine.tsv")
    assert list(pd.read_csv(folder / "mine.tsv", sep="\t")) == [*pd.read_csv(MEMBERS), *MARKS]


def test_without_a_test_set_synthetic_rows_are_marked_and_the_analyst_is_warned(export_dialog):
    dialog = export_dialog(MEMBERS, [step("smote")])
    assert dialog.to_train.isChecked()
    assert dialog.provenance.isChecked()
    assert "only for training" in dialog.cautions.text()
    assert "reveal the class" in dialog.cautions.text()


def test_weights_are_for_training(analyst, export_dialog):
    dialog = export_dialog(MEMBERS, weights=True)
    assert dialog.to_train.isChecked()
    assert "'_weight'" in dialog.cautions.text()
    analyst.click(dialog.to_read)
    assert not dialog.weights.isChecked()


def test_making_it_model_ready_exports_only_numbers(analyst, export_dialog, folder):
    dialog = export_dialog(MEMBERS, [step("smote")], 0.2)
    analyst.press("Make it model-ready", dialog)
    assert not analyst.buttons("Make it model-ready", dialog)
    analyst.click(dialog.export)
    written = pd.read_csv(folder / "members-balanced.csv")
    assert list(written.select_dtypes("number").dropna(axis=1)) == list(written)


def test_one_row_is_singular(export_dialog, tmp_path):
    (tmp_path / "one.csv").write_text("a,b\n1,2\n")
    assert export_dialog(tmp_path / "one.csv").files.text() == "one-export.csv: 1 row"
