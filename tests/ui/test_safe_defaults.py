"""In the window too, what happens when the analyst chooses nothing is right and safe."""

import html
import os
import re
import sys
import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from balancer_gui.engine.training import folds
from balancer_gui.ui.dialogs.export_dialog import ExportDialog
from tests.support import DEFAULTS, blobs
from tests.ui.whole_program import run_app

MEMBERS = DEFAULTS / "members.csv"


@pytest.fixture
def open_frame(analyst, tmp_path, monkeypatch):
    monkeypatch.setattr(folds, "_REPEATS", 1)

    def open_it(frame):
        frame.to_csv(tmp_path / "t.csv", index=False)
        analyst.open(tmp_path / "t.csv")

    return open_it


def evaluate(analyst):
    analyst.click((view := analyst.tab(analyst.space.evaluation)).evaluate)
    return view


def test_the_first_resampler_sets_test_rows_aside_in_one_undoable_action(analyst, tmp_path):
    analyst.open(MEMBERS)
    analyst.add("min-max")
    assert analyst.document.recipe.hold_out is None
    before = analyst.document.recipe
    analyst.add("smote")
    assert len(analyst.result.last.test) == 20
    analyst.export(tmp_path / "o.csv")
    (test_file,) = set(tmp_path.glob("*.csv")) - {tmp_path / "o.csv"}
    training = pd.read_csv(tmp_path / "o.csv")
    test = pd.read_csv(test_file)
    assert list(training) == list(test) == ["age", "spent", "plan", "left"]
    assert training["left"].value_counts().to_dict() == {"no": 68, "yes": 68}
    assert training["left"][-56:].nunique() == 2, "A row's place must not tell its class."
    assert test["left"].value_counts().to_dict() == {"no": 17, "yes": 3}
    analyst.menu("Undo")
    assert analyst.document.recipe == before


def test_the_analysts_choice_of_no_test_set_holds_and_then_new_rows_are_marked(analyst, tmp_path):
    analyst.open(MEMBERS)
    analyst.click(analyst.space.recipe.hold_out.switch)
    analyst.hold_nothing_out()
    analyst.add("smote")
    assert analyst.document.recipe.hold_out is None
    analyst.export(tmp_path / "o.csv")
    rows = pd.read_csv(tmp_path / "o.csv")
    assert rows.loc[rows["member_id"].isna(), "_origin"].tolist() == ["synthetic"] * 70


def test_a_class_that_is_too_small_is_not_split(analyst, open_frame):
    open_frame(blobs([40, 6]))
    analyst.add("smote")
    assert (len(analyst.result.last.test), len(analyst.result.last)) == (0, 80)


def test_copied_text_does_not_run_as_a_formula(analyst):
    analyst.open(DEFAULTS / "formula-text.csv")
    analyst.menu("Copy the table")
    assert QApplication.clipboard().text().splitlines()[1] == "'=1+1\t0\ta"
    grid = analyst.tab(analyst.space.table).grid
    shown = [grid.model().index(0, column).data() for column in range(grid.model().columnCount())]
    analyst.click_row(grid, 0, shown.index("=1+1"))
    analyst.press_key(grid, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert "'=1+1" in QApplication.clipboard().text()


def test_shared_steps_hold_no_salary(analyst, tmp_path):
    analyst.open(DEFAULTS / "salaries.csv")
    analyst.add("quantile")
    analyst.will_choose(tmp_path / "steps.json")
    analyst.menu("Share the steps")
    shared = (tmp_path / "steps.json").read_text()
    assert '"quantile"' in shared
    assert [
        salary for salary in pd.read_csv(DEFAULTS / "salaries.csv")["salary"] if str(salary) in shared
    ] == []


@pytest.mark.slow
def test_an_oversampled_table_gets_no_scores_until_the_analyst_overrules_it(analyst, balancer, tmp_path):
    balancer("run", DEFAULTS / "noise.csv", "--step", "smote", "-o", tmp_path / "balanced.csv")
    analyst.open(tmp_path / "balanced.csv")
    view = evaluate(analyst)
    assert view.evaluation is None
    assert "balanced already" in view.message.text()
    analyst.press("Treat rows as real", view)
    assert evaluate(analyst).evaluation is not None


@pytest.mark.slow
def test_damaged_kept_work_is_reported_and_its_file_is_kept(start, own_home):
    analyst = start()
    analyst.open(MEMBERS)
    analyst.add("smote")
    analyst.window.close()
    (kept,) = (own_home / "unfinished").glob("*.json")
    kept.write_bytes(damaged := kept.read_bytes()[:200])
    analyst = start()
    analyst.open(MEMBERS)
    assert "earlier work on members.csv cannot be read" in analyst.message().replace("'", "")
    analyst.add("min-max")
    analyst.window.close()
    assert damaged in [file.read_bytes() for file in (own_home / "unfinished").iterdir()]


def test_escape_from_exporting_weights_changes_nothing(analyst, open_frame):
    open_frame(blobs([600, 150]))
    analyst.add("smote")
    before = analyst.document.recipe
    evaluate(analyst)
    analyst.press("Export with weights")
    QTest.keyClick(analyst.dialog(ExportDialog), Qt.Key.Key_Escape)
    analyst.settle()
    assert analyst.result.recipe == before
    analyst.menu("Undo")
    assert analyst.document.recipe.steps == ()


@pytest.mark.slow
def test_the_picture_that_is_showing_is_saved(analyst, open_frame, tmp_path):
    def saved():
        analyst.save_plot(tmp_path / "p.svg")
        analyst.save_plot(tmp_path / "p.png")
        size = QImage(tmp_path / "p.png").size()
        words = {text.strip() for text in ET.parse(tmp_path / "p.svg").getroot().itertext()}
        return words, pytest.approx(size.width() / size.height(), rel=0.01)

    open_frame(blobs([120, 40], columns=3))
    overview = analyst.tab(analyst.space.columns)
    words, shape = saved()
    assert {"x0", "x1", "x2", "label"} <= words
    assert shape == overview.grid.width() / overview.grid.height()

    analyst.click(evaluate(analyst).details)
    pages = analyst.space.evaluation.pages
    pages.tabs.setCurrentIndex(1)
    analyst.settle()
    assert pages.curves.isVisible()
    words, _ = saved()
    assert any("Precision" in word for word in words)
    assert "x0" not in words
    assert "ROC curve" in words


@pytest.mark.slow
def test_a_report_measures_every_difference_from_one_named_baseline(balancer, tmp_path):
    frame = blobs([900, 45], columns=4, apart=1.2)
    frame.loc[np.random.default_rng(0).random(len(frame)) < 0.1, "x1"] = np.nan
    frame.to_csv(tmp_path / "t.csv", index=False)
    steps = ["--step", "fill_missing", "--step", "mean_variance", "--step", "smote"]
    flags = ["--evaluate", "--model", "boosting", "--repeats", "1", "--report", tmp_path / "r.html"]
    balancer("run", tmp_path / "t.csv", "-o", tmp_path / "o.csv", *steps, *flags)
    page = " ".join(html.unescape(re.sub("<[^>]+>", " ", (tmp_path / "r.html").read_text("utf-8"))).split())
    baseline, difference = re.search(r"The difference from ('.+?') is (\S+)", page).groups()
    table = page.partition(f"Difference from {baseline}")[2]
    assert re.search(rf"This recipe[^A-Za-z]* {re.escape(difference)} ", table)


@pytest.mark.slow
def test_a_failure_at_start_up_is_shown(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "from PySide6.QtWidgets import QMessageBox\n"
        "from balancer_gui.ui.window import Window\n"
        "Window.__init__ = lambda *_: {}['no such part']\n"
        "QMessageBox.exec = lambda box: print(box.text(), box.detailedText(), flush=True)\n"
    )
    ran = run_app("pass", PYTHONPATH=os.pathsep.join([str(tmp_path), *sys.path]))
    assert ran.returncode == 1
    assert "Balancer cannot open its window." in ran.stdout
    assert "KeyError: 'no such part'" in ran.stdout
