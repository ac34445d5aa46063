"""The window stays easy and quick with many methods."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.support import GYM, TWO_CLASSES, built_ins, counts
from tests.ui.analyst import LEFT, wait_until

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


def lines(menu):
    return [menu.list.item(at).text().strip() for at in range(menu.list.count())]


def test_the_add_menu_shows_the_usual_methods_and_the_rest_one_step_further(analyst):
    analyst.open(TWO_CLASSES)
    analyst.click(analyst.space.steps.add)
    menu = analyst.space.steps.menu
    assert lines(menu)[:4] == ["Grow the small classes", "SMOTE", "Random oversampling", "6 more…"]
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Return):
        QTest.keyClick(menu.search, key)
    assert menu.list.currentItem().text().strip() == "Borderline-SMOTE"
    place = menu.list.visualItemRect(menu.list.item(lines(menu).index("3 more…"))).center()
    QTest.mouseDClick(menu.windowHandle(), LEFT, pos=menu.list.viewport().mapTo(menu, place))
    assert "NearMiss" in lines(menu)
    assert menu.isVisible()
    assert menu.focusWidget() is menu.search
    while more := [at for at, line in enumerate(lines(menu)) if line.endswith("more…")]:
        analyst.click_row(menu.list, more[0])
    assert {str(entry.title) for entry in built_ins().entries.values()} <= set(lines(menu))
    analyst.click_row(menu.list, lines(menu).index("ProWSyn"))
    analyst.add("hardness")
    assert [step.method for step in analyst.result.recipe.steps] == ["prowsyn", "instance_hardness"]
    analyst.click(analyst.space.steps.add)
    assert "ProWSyn" not in lines(menu)


def test_resize_by_the_mean_one_number_and_counts(analyst):
    analyst.open(GYM)
    analyst.add("resize")
    analyst.hold_nothing_out()
    size = analyst.editor("size")
    assert size.sizes.text() == "no: 1,800 → 1,000, yes: 200 → 1,000"
    analyst.pick(size.form, "One number of rows")
    assert size.number.box.value() == 1000
    analyst.type(size.number.box, 300)
    assert counts(analyst.result) == {"no": 300, "yes": 300}
    analyst.pick(size.form, "Count for each class")
    analyst.type(size.counts["no"].box, 500)
    assert counts(analyst.result) == {"no": 500, "yes": 300}


@pytest.mark.slow
def test_slow_methods_are_compared_only_when_asked(analyst):
    analyst.open(TWO_CLASSES)
    view = analyst.tab(analyst.space.evaluation)
    assert not analyst.buttons("Try the slow ones too")
    analyst.press("Compare methods")
    assert analyst.window.width() == 1280
    quick = {one.name for one in view.evaluation.candidates}
    analyst.press("Try the slow ones too")
    assert {one.name for one in view.evaluation.candidates} - quick == {
        "svm_smote",
        "cluster_centroids",
        "instance_hardness",
    }
    assert {"prowsyn", "resize"} <= quick
    assert not analyst.buttons("Try the slow ones too")


def test_a_long_wait_is_told_beside_cancel(start, plugin_folder):
    (plugin_folder / "endless.py").write_text(ENDLESS)
    analyst = start()
    analyst.open(TWO_CLASSES)
    analyst.add("endless", wait=False)
    indicator = analyst.window.status.progress_indicator
    wait_until(
        lambda: indicator.forewarning.text() == "Endless may take about 20 minutes on a table this large.", 10
    )
    assert indicator.forewarning.isVisible()
    analyst.click(indicator.cancel_button)
    assert not analyst.document.recipe.steps
    assert not indicator.forewarning.isVisible()
