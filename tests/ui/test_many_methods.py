"""The window stays easy and quick with many methods."""

import pytest

from tests.support import TWO_CLASSES
from tests.ui.analyst import wait_until

ENDLESS = """
import time
from balancer_gui.api import *

class Endless(Resampler):
    id = "endless"
    title = "Endless"

    def resample(self, rows, context):
        context.expect(1200)
        while True:
            context.progress(0)
            time.sleep(0.01)

@hookimpl
def balancer_resamplers():
    return [Endless]
"""


def text_of(notes):
    return " ".join(note.text for note in notes)


@pytest.mark.slow
def test_slow_methods_are_compared_only_when_asked(analyst):
    analyst.open(TWO_CLASSES)
    view = analyst.tab(analyst.space.evaluation)
    assert not view.controls.include_slow.isChecked()
    analyst.click(view.evaluate)
    assert analyst.window.width() == 1280
    quick = {candidate.name for candidate in view.evaluation.candidates}
    assert "not compared" in text_of(view.evaluation.notes)
    analyst.click(view.controls.include_slow)
    analyst.click(view.evaluate)
    assert {candidate.name for candidate in view.evaluation.candidates} - quick == {
        "svm_smote",
        "cluster_centroids",
        "instance_hardness",
    }
    assert {"prowsyn", "resize"} <= quick
    assert "not compared" not in text_of(view.evaluation.notes)


def test_a_long_wait_is_told_beside_cancel(start, plugin_folder):
    (plugin_folder / "endless.py").write_text(ENDLESS)
    analyst = start()
    analyst.open(TWO_CLASSES)
    analyst.add("endless", wait=False)
    indicator = analyst.window.status.progress_indicator
    wait_until(
        lambda: (
            indicator.forewarning.text() == "Endless may take about 20 minutes, because the table is large."
        ),
        10,
    )
    assert indicator.forewarning.isVisible()
    analyst.click(indicator.cancel_button)
    assert not analyst.document.recipe.steps
    assert not indicator.forewarning.isVisible()
