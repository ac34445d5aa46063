"""Work comes back with its table, and a recipe is saved like any document."""

import json

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from balancer_gui.ui.dialogs.import_dialog import ImportDialog
from tests.support import TWO_CLASSES, blobs, counts
from tests.ui.analyst import wait_until
from tests.ui.test_faults import TROUBLE

pytestmark = pytest.mark.slow

CTRL = Qt.KeyboardModifier.ControlModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def table(tmp_path):
    def write(name, frame=None):
        frame = blobs([30, 10]).rename(columns={"x0": name}) if frame is None else frame
        frame.to_csv(path := tmp_path / f"{name}.csv", index=False)
        return path

    return write


def methods(analyst):
    return [step.method for step in analyst.result.recipe.steps]


def title(analyst):
    return analyst.window.windowHandle().title()


def saved_methods(path):
    return [step["method"] for step in json.loads(path.read_text())["steps"]]


def misspelt():
    """The classes are short codes, so their spellings are merged only when the analyst says so."""
    frame = blobs([30, 10]).replace({"a": "St", "b": "Lf"})
    frame.loc[frame.index[frame["label"] == "Lf"][:2], "label"] = "lf"
    return frame


def test_every_table_comes_back_with_its_steps_however_many_came_between(start, table):
    analyst = start()
    tables = [table(f"t{number}") for number in range(6)]
    for k, path in enumerate(tables, 1):
        analyst.open(path)
        analyst.add("smote")
        analyst.type(analyst.editor("k").box, k)  # The next table follows before this is on the disk.
    analyst.open(tables[1])
    assert analyst.result.recipe.steps[0].options["k"] == 2
    analyst.window.close()
    start().window.close()
    analyst = start()
    assert len(analyst.buttons("Continue")) == 3
    for k, path in enumerate(tables, 1):
        analyst.open(path)
        assert analyst.result.recipe.steps[0].options["k"] == k
    assert "work on this table was restored (1 step)" in analyst.notes()


def test_starting_over_is_kept_too_and_can_be_undone(start, table):
    analyst = start()
    path = table("t")
    analyst.open(path)
    analyst.add("smote")
    analyst.window.close()
    analyst = start()
    analyst.open(path)
    analyst.settle(fully=True)
    analyst.press("Start over")
    assert methods(analyst) == []
    analyst.menu("Undo")
    assert methods(analyst) == ["smote"]
    analyst.menu("Start over")
    analyst.window.close()
    analyst = start()
    assert not analyst.buttons("Continue")
    analyst.open(path)
    assert methods(analyst) == []


def test_an_example_keeps_what_was_done_to_it(analyst):
    analyst.press("Two classes")
    assert not analyst.window.isWindowModified()
    analyst.add("min_max")
    analyst.menu("One outlier")
    analyst.menu("Two classes")
    assert methods(analyst) == ["smote", "min_max"]
    analyst.menu("Start over")
    assert methods(analyst) == ["smote"]


def test_work_on_a_file_that_lost_a_column_comes_back_and_says_what_it_left_out(analyst, table):
    frame = blobs([30, 10]).assign(shop=list("abcdefghij") * 4)
    analyst.open(path := table("t", frame))
    analyst.pick(analyst.space.recipe.hold_out.split, "grouped by shop")
    analyst.add("smote")
    analyst.open(TWO_CLASSES)
    table("t", frame.drop(columns="shop"))
    analyst.open(path)
    assert (methods(analyst), analyst.document.recipe.group) == (["smote"], None)
    assert "no column 'shop', so your settings for it are not used" in analyst.notes()


def test_a_split_by_a_column_that_a_step_makes_comes_back(analyst, table):
    analyst.open(path := table("t", blobs([30, 10]).assign(shop=list("abcdefghij") * 4)))
    entry = analyst.document.plugins.catalogue.entry("rename")
    recipe = analyst.document.recipe.with_step(entry.step({"names": {"shop": "store"}})).with_group("store")
    analyst.document.edit(recipe, "renaming")
    analyst.open(TWO_CLASSES)
    analyst.open(path)
    assert analyst.result.recipe == recipe
    assert "are not used" not in analyst.notes()


def test_settings_that_no_longer_fit_the_file_do_not_lock_it_out(analyst, table):
    analyst.open(path := table("t"))
    analyst.add("smote")
    analyst.menu("Import settings")
    dialog = analyst.dialog(ImportDialog)
    analyst.press_key(dialog.header, Qt.Key.Key_Up)
    analyst.click(dialog.open_button)
    analyst.open(TWO_CLASSES)
    path.write_text("\n" + path.read_text())
    analyst.open(path)
    assert "Row 1 cannot be the header" in analyst.message("Open with default settings")
    assert (analyst.result.source.name, methods(analyst)) == ("t.csv", ["smote"])


@pytest.mark.parametrize("restart", [False, True])
def test_a_file_with_the_same_columns_offers_the_recipe(start, table, restart):
    analyst = start()
    analyst.open(table("january", misspelt()))
    analyst.settle(fully=True)
    analyst.press("Merge them")
    analyst.add("smote")
    analyst.hold_nothing_out()
    if restart:
        analyst.window.close()
        analyst = start()
    analyst.open(table("other"))
    assert "same columns" not in analyst.notes()
    analyst.open(table("february", misspelt()[["label", "x1", "x0"]]))
    assert (
        "This table has the same columns as 'january.csv'. You can use the recipe of that table (1 step)."
        in analyst.notes()
    )
    assert methods(analyst) == []
    analyst.press("Use that recipe")
    assert counts(analyst.result) == {"Lf": 30, "St": 30}
    assert "same columns" not in analyst.notes()


def test_save_asks_once_and_the_title_shows_what_is_unsaved(start, table, tmp_path):
    analyst = start()
    first = tmp_path / "first.json"
    second = tmp_path / "second.json"
    analyst.open(table("t"))
    assert title(analyst) == "t.csv – Balancer"
    analyst.add("smote")
    assert title(analyst) == "t.csv* – Balancer"
    analyst.will_choose(first, second)
    analyst.press_key(analyst.steps.lines[-1], Qt.Key.Key_S, CTRL)
    assert title(analyst) == "t.csv – first.json – Balancer"
    analyst.add("min_max")
    assert title(analyst) == "t.csv – first.json* – Balancer"
    analyst.menu("Undo")
    assert title(analyst) == "t.csv – first.json – Balancer"
    analyst.menu("Redo")
    analyst.menu("Save the recipe")
    assert (saved_methods(first), second.exists()) == (["smote", "min_max"], False)
    analyst.add("tomek")
    analyst.press_key(analyst.steps.lines[-1], Qt.Key.Key_S, CTRL | SHIFT)
    assert (len(saved_methods(first)), len(saved_methods(second))) == (2, 3)
    assert analyst.window.close()

    analyst = start()
    analyst.will_choose(second)
    analyst.menu("Open a recipe")
    assert (title(analyst), len(methods(analyst))) == ("t.csv – second.json – Balancer", 3)


def test_a_save_that_fails_leaves_the_work_unsaved(analyst, table, tmp_path):
    analyst.open(table("t"))
    analyst.add("smote")
    analyst.will_choose(tmp_path / "absent" / "r.json")
    analyst.menu("Save the recipe")
    assert "absent" in analyst.message()
    assert title(analyst) == "t.csv* – Balancer"


@pytest.mark.parametrize(
    ("answer", "closes", "in_file"), [("Cancel", False, 1), ("Don't save", True, 1), ("Save", True, 2)]
)
def test_closing_asks_about_a_recipe_file_that_lags_behind(start, table, tmp_path, answer, closes, in_file):
    analyst = start()
    analyst.open(path := table("t"))
    analyst.add("smote")
    analyst.will_choose(tmp_path / "r.json")
    analyst.menu("Save the recipe")
    analyst.add("min_max")
    analyst.menu("Quit")
    assert "Save your changes to r.json?" in analyst.message(answer)
    analyst.settle(fully=True)
    assert (analyst.window.isHidden(), len(saved_methods(tmp_path / "r.json"))) == (closes, in_file)
    analyst = start()
    analyst.open(path)
    assert methods(analyst) == ["smote", "min_max"]
    assert analyst.window.isWindowModified() == (answer != "Save")


def test_closing_asks_about_steps_on_a_pasted_table(analyst):
    QApplication.clipboard().setText(TWO_CLASSES.read_text())
    analyst.menu("Paste a table")
    analyst.add("smote")
    analyst.menu("Quit")
    assert "does not keep a pasted table" in analyst.message("Cancel")
    analyst.open(TWO_CLASSES)
    analyst.menu("Quit")
    assert "pasted earlier" in analyst.dialog(QMessageBox).text()


def test_another_sheet_keeps_the_merges_and_the_steps(analyst, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        misspelt().assign(note="x").to_excel(book, sheet_name="May", index=False)
        misspelt()[5:].to_excel(book, sheet_name="June", index=False)
    analyst.open(path)
    analyst.document.edit(analyst.document.recipe.with_role("note", "carried"), "a role")
    analyst.settle(fully=True)
    analyst.press("Merge them")
    analyst.add("smote")
    analyst.settle(fully=True)
    analyst.press("Open sheet 'June'")
    assert (analyst.result.source.sheet, set(counts(analyst.result))) == ("June", {"Lf", "St"})
    assert len(analyst.result.last.new) > 0
    assert "no column 'note'" in analyst.notes()
    analyst.menu("Start over")
    assert (analyst.result.source.sheet, methods(analyst)) == ("June", [])
    analyst.menu("Undo")
    analyst.menu("Undo")
    assert (analyst.result.source.sheet, set(analyst.result.recipe.columns)) == ("May", {"note", "label"})


def test_steps_that_are_cancelled_as_they_come_back_stay_in_the_list(start, plugin_folder, table):
    (plugin_folder / "trouble.py").write_text(TROUBLE.format(body="context.progress(0); time.sleep(0.01)"))
    (plugin_folder / "release").touch()
    analyst = start()
    analyst.open(path := table("t"))
    analyst.add("trouble")
    analyst.open(TWO_CLASSES)
    (plugin_folder / "release").unlink()
    analyst.window.open(path)
    wait_until(lambda: analyst.result.source.path == path)
    analyst.menu("Cancel the running task")
    analyst.click(analyst.space.recipe.hold_out.switch)
    analyst.window.close()
    analyst = start()
    analyst.open(path)
    assert [(step.method, step.enabled) for step in analyst.result.recipe.steps] == [("trouble", False)]


def test_redo_after_a_cancelled_opening_brings_the_steps_too(analyst, table):
    analyst.open(path := table("t"))
    analyst.add("smote")
    analyst.hold_nothing_out()
    analyst.open(TWO_CLASSES)
    analyst.window.open(path)
    analyst.menu("Cancel the running task")
    assert analyst.result.source.path == TWO_CLASSES
    analyst.menu("Redo")
    assert counts(analyst.result) == {"a": 30, "b": 30}


def test_one_undo_goes_back_past_an_opening(analyst, table):
    analyst.open(path := table("t"))
    analyst.add("smote")
    analyst.open(TWO_CLASSES)
    analyst.open(path)
    analyst.menu("Undo")
    assert analyst.result.source.path == TWO_CLASSES


def test_a_recipe_file_that_another_table_saved_is_not_replaced_unasked(analyst, table, tmp_path):
    shared = tmp_path / "r.json"
    january = table("jan", blobs([30, 10]))
    february = table("feb", blobs([20, 9]))
    analyst.open(january)
    analyst.add("min_max")
    analyst.will_choose(shared)
    analyst.menu("Save the recipe")
    fitted = shared.read_text()
    analyst.open(february)
    analyst.window.open(shared)
    analyst.settle()
    analyst.menu("Save the recipe")
    assert "was saved from another table" in analyst.message("Cancel")
    assert shared.read_text() == fitted
    analyst.add("smote")
    analyst.menu("Save the recipe")
    analyst.message("Replace")
    analyst.open(january)
    assert title(analyst) == "jan.csv – r.json* – Balancer"
    assert "same columns" not in analyst.notes()
    analyst.menu("Save the recipe")
    analyst.message("Cancel")
    assert saved_methods(shared) == ["min_max", "smote"]


def test_undo_goes_back_to_the_earlier_recipe_file(analyst, table, tmp_path):
    analyst.open(table("t"))
    analyst.add("tomek")
    analyst.will_choose(tmp_path / "theirs.json", tmp_path / "mine.json", tmp_path / "theirs.json")
    analyst.menu("Save the recipe")
    analyst.add("smote")
    analyst.menu("Save the recipe as")
    for change in ("Open a recipe", "Start over"):
        analyst.menu(change)
        assert "mine" not in title(analyst)
        analyst.menu("Undo")
        assert title(analyst) == "t.csv – mine.json – Balancer"


def test_a_recipe_waits_for_the_table_that_is_loading_and_undo_has_its_own_work(
    start, table, tmp_path, balancer
):
    path = table("t")
    recipe = tmp_path / "r.json"
    balancer("run", path, "-o", tmp_path / "o.csv", "--step", "min_max", "--save-recipe", recipe)
    analyst = start()
    analyst.open(TWO_CLASSES)
    analyst.window.open(path)
    analyst.window.open(recipe)
    analyst.settle()
    assert (title(analyst), methods(analyst)) == ("t.csv – r.json – Balancer", ["min_max"])
    analyst.menu("Start over")
    analyst.add("smote")
    analyst.window.close()
    analyst = start()
    analyst.will_choose(recipe, path)
    analyst.menu("Open a recipe")
    assert methods(analyst) == ["min_max"]
    analyst.menu("Undo")
    assert methods(analyst) == ["smote"]


def test_of_two_windows_the_later_work_comes_back(start, table):
    first = start()
    second = start()
    path = table("t")
    first.open(path)
    first.add("smote")
    first.open(TWO_CLASSES)
    first.settle(fully=True)
    second.open(path)
    second.add("min_max")
    second.window.close()
    first.open(path)
    assert methods(first) == ["smote", "min_max"]
