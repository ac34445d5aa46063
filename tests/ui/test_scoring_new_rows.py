"""These tests train a model on the Model tab, save it, open it again and score files with it."""

import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QLabel, QMessageBox

from balancer_gui import languages
from balancer_gui.ui.dialogs.score_dialog import ScoreDialog
from tests import pseudo_language
from tests.prediction.customers import customers
from tests.ui.on_screen import controls, cut_off, name_of
from tests.ui.test_comparing_models import model_tab, one_repeat  # noqa: F401

pytestmark = pytest.mark.slow


def drop(widget, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    keys = Qt.KeyboardModifier.NoModifier
    widget.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, keys))


def test_a_model_is_saved_and_scores_next_months_file_after_a_restart(start, tmp_path, balancer):
    analyst = start()
    analyst.click(model_tab(analyst, tmp_path, customers(), "smote").score)
    dialog = analyst.dialog(ScoreDialog)
    assert "400 rows" in dialog.summary.text()
    assert {name for _, name, _, _ in dialog.drivers.lines[:2]} == {"tenure", "contract"}
    analyst.will_choose(tmp_path / "churn.model")
    analyst.click(dialog.save)
    analyst.window.close_unsaved()

    analyst = start()
    assert analyst.window.welcome.recent.item(0).text() == "churn.model"
    analyst.open(tmp_path / "churn.model")
    dialog = analyst.dialog(ScoreDialog)
    customers(seed=1).drop(columns="churn").to_csv(tmp_path / "new.csv", index=False)
    drop(dialog, tmp_path / "new.csv")
    analyst.click(dialog.only_top)
    dialog.top.setValue(30)
    analyst.will_choose(tmp_path / "list.xlsx")
    analyst.click(dialog.score)
    assert "Wrote the 30 riskiest rows to list.xlsx." in analyst.message()
    files = [tmp_path / name for name in ("churn.model", "new.csv", "same.xlsx")]
    balancer("predict", *files[:2], "-o", files[2], "--top", 30, "--reasons", 3)
    written = [pd.read_excel(tmp_path / name, engine="calamine") for name in ("list.xlsx", "same.xlsx")]
    pd.testing.assert_frame_equal(*written)


def test_the_open_tables_rows_without_a_class_make_a_submission(analyst, tmp_path):
    frame = customers()
    frame.loc[300:, "churn"] = None
    analyst.click(model_tab(analyst, tmp_path, frame).score)
    dialog = analyst.dialog(ScoreDialog)
    dialog.contents.setCurrentIndex(2)
    analyst.will_choose(tmp_path / "entry.csv")
    analyst.click(dialog.score)
    entry = pd.read_csv(tmp_path / "entry.csv")
    assert list(entry) == ["customer_id", "_risk"]
    assert entry["customer_id"].tolist() == frame["customer_id"][300:].tolist()


def test_a_leak_is_a_question_whose_answer_goes_on_to_train(analyst, tmp_path):
    frame = customers()
    frame.insert(1, "closed", (frame["churn"] == "Yes") * 7.5 + frame["tenure"] / 100)
    view = model_tab(analyst, tmp_path, frame)
    analyst.click(view.score)
    assert "'closed'" in view.message.text()
    analyst.click(view._remedy_buttons[0])
    assert "closed" not in [name for _, name, _, _ in analyst.dialog(ScoreDialog).drivers.lines]


def test_a_question_about_the_file_to_score_can_be_answered(analyst, tmp_path):
    analyst.click(model_tab(analyst, tmp_path, customers()).score)
    new = customers(seed=1).drop(columns="churn")
    new.assign(age=new["age"].map("{}%".format, na_action="ignore")).to_csv(tmp_path / "new.csv", index=False)
    dialog = analyst.dialog(ScoreDialog)
    dialog.table.setText(str(tmp_path / "new.csv"))
    analyst.will_choose(tmp_path / "out.csv")
    analyst.click(dialog.score)
    box = analyst.dialog(QMessageBox)
    assert "'age'" in box.text()
    assert not (tmp_path / "out.csv").exists()
    analyst.click(next(b for b in box.buttons() if b.text() != "Cancel"))
    assert len(pd.read_csv(tmp_path / "out.csv")) == len(new)


def test_a_damaged_model_is_refused(analyst, tmp_path):
    (tmp_path / "m.model").write_text("no model")
    analyst.open(tmp_path / "m.model")
    assert "Cannot open the model 'm.model'" in analyst.message()


def test_the_dialog_fits_in_a_longer_language_and_names_stay_text(start, tmp_path, monkeypatch):
    monkeypatch.setattr(languages, "_program_language", pseudo_language.install())
    analyst = start()
    view = model_tab(analyst, tmp_path, customers().rename(columns={"churn": "<b>left</b>"}))
    view.model.choose("tree")
    analyst.click(view.score)
    dialog = analyst.dialog(ScoreDialog)
    assert dialog.tree.isVisible()
    assert cut_off(dialog) == []
    assert all(map(name_of, controls(dialog)))
    assert {label.textFormat() for label in dialog.findChildren(QLabel) if "<b>" in label.text()} == {
        Qt.TextFormat.PlainText
    }
