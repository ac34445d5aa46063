"""The Add menu lists and finds the methods."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.support import GYM, TWO_CLASSES, built_ins
from tests.ui.analyst import LEFT


def lines(menu):
    return [menu.list.item(index).text().strip() for index in range(menu.list.count())]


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
    while more := [index for index, line in enumerate(lines(menu)) if line.endswith("more…")]:
        analyst.click_row(menu.list, more[0])
    assert {str(entry.title) for entry in built_ins().entries.values()} <= set(lines(menu))
    analyst.click_row(menu.list, lines(menu).index("ProWSyn"))
    analyst.add("hardness")
    assert [step.method for step in analyst.result.recipe.steps] == ["prowsyn", "instance_hardness"]
    analyst.click(analyst.space.steps.add)
    assert "ProWSyn" not in lines(menu)


def test_the_add_search_knows_the_words_that_analysts_use(analyst):
    analyst.open(GYM)
    wanted = {
        "impute": "fill_missing",
        "standardize": "mean_variance",
        "standardise": "mean_variance",
        "z-score": "mean_variance",
        "zscore": "mean_variance",
        "dummy": "one_hot",
        "oversample": "smote",
        "undersample": "random_under",
        "normalize": "min_max",
        "filter": "remove_rows",
    }
    for word, method in wanted.items():
        analyst.add(word)
        assert [step.method for step in analyst.document.recipe.steps] == [method], word
        analyst.menu("Undo")
