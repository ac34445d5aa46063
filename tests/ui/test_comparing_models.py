"""These tests compare and choose models on the Model tab, and set a threshold by a share of rows."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QScrollArea

from balancer_gui import languages
from balancer_gui.engine.training import folds
from tests import pseudo_language
from tests.evaluation.test_model_choice import ring
from tests.support import blobs
from tests.ui.analyst import cells
from tests.ui.on_screen import controls, cut_off
from tests.ui.test_simple_window import SMALLEST_WINDOW, add

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def one_repeat(monkeypatch):
    monkeypatch.setattr(folds, "_REPEATS", 1)


def model_tab(analyst, folder, frame, *methods):
    frame.to_csv(folder / "t.csv", index=False)
    analyst.window.open(folder / "t.csv")
    analyst.settle()
    for method in methods:
        add(analyst, method)
    return analyst.tab(analyst.space.evaluation)


def test_models_are_compared_and_the_recommended_one_is_chosen(analyst, tmp_path):
    view = model_tab(analyst, tmp_path, ring(200))
    assert list(filter(view.isAncestorOf, controls(analyst.window))) == [
        view.evaluate,
        view.controls.more,
        view.score,
    ]
    analyst.click(view.controls.more)
    count = len(analyst.document.plugins.catalogue.models)
    assert f"train {count} models" in view.controls.compare_models.toolTip()
    analyst.click(view.controls.compare_models)
    panel = view.models
    comparison = panel.comparison
    assert len(cells(panel.table)) == count + 1
    highlighted = panel.roc.plot.lines[1]
    first_curve = highlighted.getData()[1].copy()
    panel.table.setCurrentCell(count - 1, 0)
    assert np.mean(highlighted.getData()[1]) < np.mean(first_curve)
    analyst.click(panel.use)
    assert view.current_settings(analyst.result).model == comparison.recommended.model.entry.id != "linear"
    assert not panel.use.isEnabled()
    analyst.click(view.controls.compare_models)
    assert panel.comparison is comparison
    add(analyst, "smote")
    assert "out of date" in panel.warnings.text()
    analyst.click(view.evaluate)
    assert not panel.isVisible()


def test_a_comparison_of_models_fits_a_small_window_in_a_longer_language(start, tmp_path, monkeypatch):
    monkeypatch.setattr(languages, "_program_language", pseudo_language.install())
    analyst = start()
    analyst.window.resize(*SMALLEST_WINDOW)
    view = model_tab(
        analyst, tmp_path, ring(200).assign(joined=pd.date_range("2020-01-01", periods=200)), "smote"
    )
    analyst.click(view.controls.more)
    analyst.click(view.controls.compare_models)
    assert view.models.warnings.isVisible()
    assert cut_off(analyst.window) == []
    assert view.findChild(QScrollArea).verticalScrollBar().maximum() == 0


def test_the_best_of_several_models_is_evaluated_and_remembered(analyst, tmp_path):
    view = model_tab(analyst, tmp_path, ring(200), "smote")
    analyst.click(view.controls.more)
    analyst.pick(view.model.picker, "Best of several (automatic)")
    assert "will train the best of" in view.controls.outline.text()
    analyst.click(view.evaluate)
    assert view.evaluation.model.entry.id != "linear"
    assert str(view.evaluation.model.entry.title).lower() in view.answer.claim.text().lower()
    view.model.choose("linear")
    analyst.open(tmp_path / "t.csv")
    analyst.settle(fully=True)
    assert view.model.model == "best"


def test_a_share_of_rows_sets_the_threshold_the_settings_and_the_report(analyst, tmp_path):
    view = model_tab(analyst, tmp_path, blobs([1200, 300]), "smote")
    analyst.click(view.evaluate)
    analyst.click(view.details)
    panel = view.pages.threshold

    def flagged():
        return sum(float(figure.text()) for figure in panel.counts[1:])

    analyst.type(panel.share, 5)
    assert panel.by_share.isChecked()
    assert flagged() == pytest.approx(50, abs=5)
    assert view.current_settings(analyst.result).goal.flag_share == 0.05
    analyst.will_choose(tmp_path / "r.html")
    analyst.save_report()
    assert "chosen to flag 5% of the rows" in (tmp_path / "r.html").read_text("utf-8")
    for _ in range(10):
        QTest.keyClick(panel.slider, Qt.Key.Key_Left)
    assert flagged() == pytest.approx(100, abs=10)
    analyst.type(panel.cost, 9)
    assert view.current_settings(analyst.result).goal.flag_share is None
