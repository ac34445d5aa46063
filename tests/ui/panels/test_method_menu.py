"""Prepare, Balance and Normalise list their methods and preview them, and one search finds everything."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from balancer_gui.ui.dialogs.export_dialog import ExportDialog
from tests.support import GYM, TWO_CLASSES, built_ins
from tests.ui.analyst import LEFT

pytestmark = pytest.mark.slow

THIRD_PARTY = '''
from balancer_gui.api import *

class Halve(Normaliser):
    """Divides by two.

    Use it for nothing."""

    id = "halve"
    title = "Halve"
    first: int = 1
    second: int = 2
    third: int = 3

    def fit(self, values, labels, context):
        return State()

    def transform(self, values, state, context):
        return values / 2

@hookimpl
def balancer_normalisers():
    return [Halve]
'''


def lines(menu):
    return [menu.list.item(index).text() for index in range(menu.list.count())]


def test_the_three_buttons_list_the_usual_methods_first_and_every_method_once(analyst):
    analyst.open(TWO_CLASSES)
    menu = analyst.space.recipe.menu
    listed = []
    for section, first in (("Prepare", "fill_missing"), ("Balance", "smote"), ("Normalise", "min_max")):
        analyst.press(section)
        assert menu.current_entry().id == first
        assert len(lines(menu)) <= 9
        place = menu.list.visualItemRect(menu.list.item(menu.list.count() - 1)).center()
        QTest.mouseDClick(menu.windowHandle(), LEFT, pos=menu.list.viewport().mapTo(menu, place))
        assert menu.isVisible()
        assert menu.focusWidget() is menu.search
        listed += lines(menu)
        menu.close()
    assert not analyst.document.recipe.steps
    for entry in built_ins().entries.values():
        assert listed.count(str(entry.title)) == 1, entry.id
    analyst.press("Balance")
    assert "ProWSyn" not in lines(menu)
    analyst.click_row(menu.list, menu.list.count() - 1)
    analyst.click_row(menu.list, lines(menu).index("ProWSyn"))
    assert [step.method for step in analyst.result.recipe.steps] == ["prowsyn"]


def test_a_third_partys_method_is_listed_under_its_hook_with_two_main_options(start, plugin_folder):
    (plugin_folder / "halve.py").write_text(THIRD_PARTY)
    analyst = start()
    analyst.open(TWO_CLASSES)
    analyst.press("Normalise")
    menu = analyst.space.recipe.menu
    item = menu.list.item(lines(menu).index("Halve"))
    assert item.data(Qt.ItemDataRole.AccessibleDescriptionRole) == "Divides by two."
    analyst.click_row(menu.list, menu.list.row(item))
    shown = [name for name, editor in analyst.steps.options.editors.items() if editor.isVisible()]
    assert shown == [":columns", "first", "second"]


def test_a_highlighted_method_is_previewed_and_changes_nothing_until_it_is_picked(analyst):
    analyst.open(GYM)
    recipe = analyst.document.recipe
    as_opened = analyst.points()
    menu = analyst.space.recipe.menu
    analyst.press("Balance")
    analyst.settle(fully=True)
    with_smote = analyst.points()
    assert len(with_smote) > len(as_opened)
    assert "preview" in analyst.space.banner.text.text()
    QTest.keyClick(menu.search, Qt.Key.Key_Down)
    analyst.settle(fully=True)
    assert analyst.document.previewed.recipe.steps[0].method == "random_over"
    QTest.keyClick(menu.search, Qt.Key.Key_Escape)
    analyst.settle(fully=True)
    assert (analyst.document.recipe, len(analyst.document.history.past)) == (recipe, 1)
    assert analyst.points().tolist() == as_opened.tolist()
    assert not analyst.space.banner.text.isVisible()
    analyst.press("Balance")
    analyst.click_row(menu.list, 0)
    analyst.settle(fully=True)
    assert analyst.document.previewed is None
    assert analyst.points().tolist() == with_smote.tolist()


def test_the_preview_says_why_a_method_cannot_run(analyst):
    analyst.open(GYM)
    analyst.pick(analyst.space.recipe.target, "No target")
    analyst.press("Balance")
    analyst.settle(fully=True)
    assert analyst.space.recipe.menu.details.text() == str(analyst.document.previewed.outcomes[0].error)
    assert "target" in analyst.space.recipe.menu.details.text()


def test_the_search_knows_the_words_that_analysts_use(analyst):
    analyst.open(GYM)
    menu = analyst.space.recipe.menu
    wanted = {
        "impute": "fill_missing",
        "imputing": "fill_missing",
        "standardize": "mean_variance",
        "standardise": "mean_variance",
        "z-score": "mean_variance",
        "zscore": "mean_variance",
        "dummy": "one_hot",
        "oversample": "smote",
        "balance": "smote",
        "undersample": "random_under",
        "normalize": "min_max",
        "filter": "remove_rows",
    }
    analyst.menu("Find a step")
    for word, method in wanted.items():
        analyst.search(menu.search, word)
        assert menu.current_entry().id == method, word


@pytest.mark.parametrize("word", ["pivot", "forecast", "use it", "xyz"])
def test_the_search_selects_nothing_that_is_unrelated(analyst, word):
    analyst.open(TWO_CLASSES)
    analyst.add(word)
    assert analyst.space.recipe.menu.list.currentRow() == -1
    assert not analyst.document.recipe.steps


def test_the_search_runs_commands(analyst):
    analyst.open(TWO_CLASSES)
    analyst.add("did it help")
    assert analyst.space.evaluation.isVisible()
    analyst.add("excel")
    assert analyst.dialog(ExportDialog)
