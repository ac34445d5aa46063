"""A step shows its main options, and is moved, switched off and removed by mouse or keyboard."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.support import GYM
from tests.ui.analyst import LEFT

CTRL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def three_steps(analyst):
    analyst.open(GYM)
    for method in ("fill_missing", "smote", "min_max"):
        analyst.add(method)
    return analyst


def methods(analyst):
    return [step.method for step in analyst.document.recipe.steps if step.enabled]


def visible_options(analyst):
    return [name for name, editor in analyst.steps.options.editors.items() if editor.isVisible()]


def test_the_selected_step_shows_its_main_options_under_it_and_folds_the_rest(three_steps):
    steps = three_steps.steps
    three_steps.click(steps.lines[1])
    assert steps.lines[1].y() < steps.options.y() < steps.lines[2].y()
    assert visible_options(three_steps) == ["amount", "k"]
    three_steps.press("More options")
    assert visible_options(three_steps) == list(steps.options.editors)
    three_steps.editor("placement").picker.setCurrentIndex(
        1 - three_steps.editor("placement").picker.currentIndex()
    )
    three_steps.settle()
    assert steps.options.more.text() == "More options (1 changed)"


def test_a_main_option_that_has_no_effect_is_hidden(three_steps):
    three_steps.click(three_steps.steps.lines[0])
    assert "value" not in visible_options(three_steps)
    three_steps.pick(three_steps.editor("fill").picker, "Constant")
    assert "value" in visible_options(three_steps)


def test_the_keys_select_move_switch_and_remove(three_steps):
    def press(key, held=Qt.KeyboardModifier.NoModifier):
        QTest.keyClick(three_steps.window.focusWidget(), key, held)
        three_steps.settle()

    three_steps.press_key(three_steps.steps.lines[2], Qt.Key.Key_Up)
    press(Qt.Key.Key_Down, CTRL)
    assert methods(three_steps) == ["fill_missing", "min_max", "smote"]
    press(Qt.Key.Key_Space)
    assert methods(three_steps) == ["fill_missing", "min_max"]
    assert three_steps.sentences()[2].endswith("(switched off)")
    press(Qt.Key.Key_Delete)
    press(Qt.Key.Key_Delete)
    assert methods(three_steps) == ["fill_missing"]


def test_a_step_is_dragged_to_another_place(three_steps):
    first, _, last = three_steps.steps.lines
    top = last.mapFrom(last.parentWidget(), first.pos() + QPoint(40, 1))
    QTest.mousePress(last, LEFT, pos=QPoint(40, 8))
    QTest.mouseMove(last, top)
    QTest.mouseRelease(last, LEFT, pos=top)
    three_steps.settle()
    assert methods(three_steps) == ["min_max", "fill_missing", "smote"]
    assert three_steps.document.selected_step == 0


def test_one_steps_effect_is_shown_only_on_request_and_the_window_says_so(three_steps):
    banner = three_steps.space.banner
    three_steps.click(three_steps.steps.lines[1])
    assert three_steps.document.viewed_step is None
    three_steps.use_step_menu(1, "Show only")
    assert (three_steps.document.viewed_step, banner.text.text()) == (1, "Showing only step 2")
    three_steps.press("Show all steps")
    assert (three_steps.document.viewed_step, banner.text.isVisible()) == (None, False)


def test_the_test_share_takes_decimals(three_steps):
    panel = three_steps.space.recipe.hold_out
    for typed in ("12.5", "7,3"):
        three_steps.type(three_steps.unfold(panel.share), typed)
    assert three_steps.result.recipe.hold_out.share == 0.073
    assert len(three_steps.result.last.test) == pytest.approx(0.073 * 2000, abs=1)
    assert panel.fold.text() == "Test set: 7.3%, at random"
