"""These tests use the Model tab by clicks and keys."""

import threading

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QDialog, QScrollArea

from balancer_gui.engine.recipes.spec import HoldOut
from balancer_gui.engine.training import folds
from balancer_gui.evaluation.partial_scores import PartialScores
from balancer_gui.ui.dialogs.export_dialog import ExportDialog
from balancer_gui.ui.status_bar import time_left_text
from tests import simulated
from tests.support import blobs, counts
from tests.ui.analyst import LEFT, cells, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def opened(analyst, tmp_path, monkeypatch):
    monkeypatch.setattr(folds, "_REPEATS", 1)

    def open_table(frame, *methods):
        frame.to_csv(tmp_path / "t.csv", index=False)
        analyst.open(tmp_path / "t.csv")
        for method in methods:
            analyst.add(method)
            analyst.hold_nothing_out()
        return analyst.space.evaluation

    return open_table


def figures(view):
    return [float(label.text()) for label in view.pages.threshold.counts]


def test_the_answer_its_threshold_and_its_button(analyst, opened, tmp_path):
    view = analyst.tab(opened(blobs([1200, 300]), "smote"))
    analyst.click(view.evaluate)
    assert view.answer.headline.text() == "No useful gain"
    assert [str(bar.candidate.title) for bar in view.pages.differences.bars] == [
        "No balancing",
        "This recipe",
        "Class weights",
    ]
    assert not view.pages.isVisible()
    analyst.click(view.details)
    panel = view.pages.threshold
    (missed, found, alarms) = figures(view)
    assert missed + found == pytest.approx(200, abs=1)
    for _ in range(15):
        QTest.keyClick(panel.slider, Qt.Key.Key_Left)
    assert figures(view)[0] < missed
    assert figures(view)[2] > alarms
    analyst.type(panel.recall, 90)
    assert figures(view)[1] == pytest.approx(180, abs=4)
    assert view.pages.curves.precision_recall.points.getData()[0] == pytest.approx(0.9, abs=0.02)
    analyst.type(panel.cost, 9)
    assert panel.title.text() == "Flag a row as 'b' if its probability is 10% or more"
    chart = view.pages.differences
    QTest.mouseClick(chart, LEFT, pos=chart.row(1).center().toPoint())
    assert cells(view.pages.figures.confusion)[0][0] == "This recipe"

    for name in ("r.html", "r.pdf"):
        analyst.will_choose(tmp_path / name)
        analyst.save_report()
    assert "probability is 10% or more" in (tmp_path / "r.html").read_text("utf-8")
    assert (tmp_path / "r.pdf").read_bytes().rstrip().endswith(b"%%EOF")

    analyst.press("Export with weights")
    dialog = analyst.dialog(ExportDialog)
    dialog.file.setText(str(tmp_path / "o.csv"))
    analyst.click(dialog.export)
    assert pd.read_csv(tmp_path / "o.csv")["_weight"].value_counts().to_dict() == {0.625: 1200, 2.5: 300}
    assert "recommends class weights instead of resampling" in analyst.notes()


def test_the_notes_ask_whether_balancing_would_help_and_the_best_method_is_adopted(analyst, opened):
    frame = blobs([1500, 25], apart=0)
    view = opened(frame.assign(x1=frame["x0"] + 0.001 * frame["x1"] + 0.05 * (frame["label"] == "b")))
    analyst.settle(fully=True)
    analyst.press("Compare balancing methods")
    assert view.isVisible()
    assert view.answer.headline.text() == "It helps"
    best = view.verdict.recommendation.candidate
    analyst.click(view.answer.action)
    assert analyst.result.recipe == best.plan.recipe.but(hold_out=HoldOut())
    assert "now follows this advice" in view.stale.text()


def test_a_pinned_recipe_is_compared_while_the_preview_stays_live(analyst, opened):
    view = analyst.tab(opened(blobs([150, 30]), "smote"))
    analyst.click(view.controls.more)
    analyst.click(view.controls.pin)
    analyst.type(analyst.editor("k").box, 2)
    analyst.click(view.controls.compare, wait=False)
    analyst.editor("amount").ratio.box.setValue(0.5)
    analyst.settle()
    assert counts(analyst.result)["b"] == 75
    assert "has changed" in view.stale.text()
    assert not view.answer.action.isEnabled()
    analyst.menu("Undo")
    analyst.click(view.details)
    view.pages.tabs.setCurrentWidget(view.pages.figures)
    assert {"This recipe", "Pinned recipe 1: SMOTE"} <= {row[0] for row in cells(view.pages.figures.scores)}
    analyst.settle()
    analyst.press("Use Pinned recipe 1: SMOTE")
    analyst.settle()
    assert [step.options["k"] for step in analyst.result.recipe.steps] == [5]


def test_a_warning_comes_first_and_its_remedy_gives_the_honest_score(analyst, opened):
    view = opened(simulated.patients(np.random.default_rng(0), 60), "smote")
    assert analyst.space.recipe.hold_out.split.currentText() == "grouped by patient_id"
    analyst.pick(analyst.space.recipe.hold_out.split, "at random")
    assert analyst.notes().startswith("Rows with the same 'patient_id' can be in both")
    analyst.pick(analyst.tab(view).model.picker, "Nearest neighbours")
    analyst.click(view.evaluate)
    assert view.evaluation.baseline.mean("pr_auc") > 0.95
    analyst.press("Keep these rows together", view)
    assert view.evaluation.baseline.mean("pr_auc") < 0.4
    assert not view.answer.warnings.isVisible()
    assert analyst.space.recipe.hold_out.split.currentText() == "grouped by patient_id"
    analyst.click(view.controls.more)
    analyst.press("Set model options…", view)
    analyst.type(view.model.editors["k"].box, 15)
    analyst.press("Close", analyst.dialog(QDialog))
    assert "the model or its options have changed" in view.stale.text()


def test_the_final_test_says_when_its_rows_are_used_again(analyst, opened, tmp_path):
    view = analyst.tab(opened(simulated.drifting(np.random.default_rng(0), 900), "smote"))
    analyst.pick(analyst.space.recipe.hold_out.split, "latest by day")
    analyst.click(view.evaluate)
    analyst.click(view.details)
    view.pages.tabs.setCurrentWidget(page := view.pages.final_test)
    analyst.settle()
    analyst.press("Add a test set", page)
    analyst.click(page.run)
    assert page.text.text().startswith("On the 180 test rows")
    assert "before they became test rows" in page.warning.text()
    analyst.will_choose(tmp_path / "p.csv")
    analyst.press("Save the predictions…")
    days = pd.read_csv(tmp_path / "t.csv")["day"]
    assert sorted(days[pd.read_csv(tmp_path / "p.csv")["_row"] - 2]) == sorted(days)[-180:]
    analyst.type(analyst.editor("k").box, 2)
    assert "used once before" in page.warning.text()
    analyst.click(page.run)
    assert "used once before" in page.warning.text()


def test_several_classes_get_a_table_in_place_of_the_slider_and_a_refusal_is_shown(analyst, opened):
    view = analyst.tab(opened(blobs([90, 40, 20]).sort_values("label"), "smote"))
    analyst.click(view.evaluate)
    analyst.click(view.details)
    assert [row[:2] for row in cells(view.pages.classes)[1:]] == [["a", "90"], ["b", "40"], ["c", "20"]]
    assert not view.pages.threshold.isVisible()
    analyst.pick(analyst.space.recipe.hold_out.split, "last rows of the file")
    analyst.click(view.evaluate)
    assert "too few parts of the file" in view.message.text()
    assert view.message.isVisible()


def test_cancel_stops_an_evaluation(analyst, opened):
    view = analyst.tab(opened(blobs([3000, 300], columns=10)))
    analyst.pick(view.model.picker, "Random forest")
    analyst.click(view.evaluate, wait=False)
    wait_until(view.progress_indicator.cancel_button.isVisible)
    analyst.click(view.progress_indicator.cancel_button)
    assert view.evaluation is None


def test_a_comparison_and_a_final_test_outlast_each_other_and_every_page_fits(analyst, opened, tmp_path):
    view = analyst.tab(opened(blobs([600, 200])))
    analyst.click(analyst.space.recipe.hold_out.switch)
    analyst.click(view.evaluate)
    analyst.click(view.details)
    for at in range(view.pages.tabs.count()):
        view.pages.tabs.setCurrentIndex(at)
        analyst.settle()
        assert view.findChild(QScrollArea).verticalScrollBar().maximum() == 0
    analyst.click((page := view.pages.final_test).run)
    assert view.evaluation.settings.compare
    assert not page.warning.isVisible()
    found = round(40 * float(cells(page.scores)[2][1].split()[0]))
    assert f"With a threshold of 25%, the model finds {found} of 40" in page.text.text()
    analyst.click(view.evaluate)
    analyst.will_choose(tmp_path / "r.html")
    analyst.save_report()
    report = (tmp_path / "r.html").read_text("utf-8")
    assert "NearMiss" in report
    assert "<h3>Scores on the test set" in report


def visible_buttons(view):
    return [button.text() for button in view.findChildren(QAbstractButton) if button.isVisible()]


def test_the_tab_says_what_will_run_and_folds_the_rest(analyst, opened):
    view = analyst.tab(opened(blobs([150, 30]), "smote"))
    assert visible_buttons(view) == ["Evaluate the recipe", "More options", "Score new rows…"]
    assert view.controls.outline.text() == (
        "Balancer will train logistic regression with SMOTE, without that step, and with class weights. "
        "The scores come from 5-fold cross-validation on 180 training rows."
    )
    analyst.click(view.controls.more)
    analyst.pick(view.model.picker, "Random forest")
    assert "train random forest" in view.controls.outline.text()


def test_a_comparison_is_announced_and_its_scores_show_before_it_ends(analyst, opened, monkeypatch):
    view = analyst.tab(opened(blobs([150, 50])))
    count = int(view.evaluate.text().split()[1])
    assert f"compare {count} balancing methods" in view.controls.outline.text()
    may_go_on = threading.Event()
    add = PartialScores.add

    def add_and_wait(scores, position, *both):
        add(scores, position, *both)
        if position == 2:
            may_go_on.wait(30)

    monkeypatch.setattr(PartialScores, "add", add_and_wait)
    analyst.click(view.evaluate, wait=False)
    table = view.partial_scores.table
    wait_until(lambda: table.rowCount() and table.item(2, 2).text())
    rows = cells(table)
    is_visible = table.isVisible()
    may_go_on.set()
    assert is_visible
    assert (len(rows), rows[-1][1:]) == (count + 2, ["", "", "0 of 5"])
    analyst.settle()
    assert view.evaluation.comparisons == count
    assert not table.isVisible()
    analyst.click(view.controls.more)
    analyst.click(view.controls.include_slow)
    assert view.evaluate.text() == f"Compare {count + 3} methods"


@pytest.mark.parametrize(
    ("seconds", "share", "text"),
    [
        (1, 0.5, ""),
        (60, 0, ""),
        (60, 1, ""),
        (20, 0.9, "A few seconds left"),
        (10, 0.25, "About 30 seconds left"),
        (56, 0.5, "About 1 minute left"),
        (60, 0.1, "About 9 minutes left"),
        (800, 0.1, "About 2 hours left"),
    ],
)
def test_the_time_left_follows_from_the_speed_so_far(seconds, share, text):
    assert time_left_text([(0, 0), (seconds, share)]) == text


def test_a_quick_start_does_not_shorten_the_time_left():
    samples = [(0, 0), *((tick / 10, 0.3 + tick * 0.7 / 1800) for tick in range(1, 20))]
    assert time_left_text(samples) == "About 3 minutes left"


def test_long_work_shows_the_time_left(analyst):
    may_end = threading.Event()
    worker = analyst.document.plugins.worker
    worker.submit(lambda progress: (progress(0.25), may_end.wait(30)), lambda _: None)
    worker.latest_task.started -= 100
    time_left = analyst.window.status.progress_indicator.time_left
    wait_until(time_left.isVisible)
    may_end.set()
    assert time_left.text() == "About 5 minutes left"
