import json

import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from balancer_gui.ui.dialogs.apply_dialog import ApplyDialog
from balancer_gui.ui.dialogs.plugins_dialog import PluginsDialog
from tests.support import GYM, TWO_CLASSES, counts, exported
from tests.wheels import library_wheel, plugin_wheel

pytestmark = pytest.mark.slow

SHIFT = """
from typing import Literal
from balancer_gui.api import Normaliser, State, hookimpl

__version__ = "1.2"

class Shift(Normaliser):
    "Adds a number."
    id = "shift"
    title = "Shift"
    by: float = 1.0
    times: Literal[1, 2] = 1
    remark: str = ""

    def fit(self, values, labels, context):
        return State()

    def transform(self, values, state, context):
        return values + self.by * self.times

@hookimpl
def balancer_normalisers():
    return [Shift]
"""


def test_held_out_rows_go_to_a_second_file(analyst, balancer, tmp_path):
    analyst.open(GYM)
    analyst.add("smote")
    analyst.type(analyst.space.recipe.hold_out.share, 25)
    analyst.export(tmp_path / "w.csv")
    flags = ("--step", "smote", "--shuffle", "--test-share", "0.25", "--test-output", tmp_path / "c-test.csv")
    balancer("run", GYM, "-o", tmp_path / "c.csv", *flags)
    assert pd.read_csv(tmp_path / "w-test.csv")["left"].value_counts().tolist() == [450, 50]
    for ending in (".csv", "-test.csv"):
        assert (tmp_path / f"w{ending}").read_bytes() == (tmp_path / f"c{ending}").read_bytes()


def test_a_saved_recipe_opens_in_another_window(start, tmp_path):
    first = start()
    first.open(GYM)
    first.add("smote")
    first.type(first.editor(":seed").box, 7)
    first.will_choose(tmp_path / "r.json")
    first.menu("Save the recipe")
    first.export(tmp_path / "first.csv")
    second = start()
    second.will_choose(tmp_path / "r.json", GYM)
    second.menu("Open a recipe")
    second.export(tmp_path / "second.csv")
    assert (tmp_path / "first.csv").read_bytes() == (tmp_path / "second.csv").read_bytes()


def test_a_recipe_for_other_columns_changes_nothing(analyst, balancer, tmp_path):
    balancer("run", GYM, "-o", tmp_path / "o.csv", "--step", "min_max", "--save-recipe", tmp_path / "r.json")
    analyst.press("Two classes")
    before = analyst.document.recipe
    analyst.will_choose(tmp_path / "r.json")
    analyst.menu("Open a recipe")
    assert "no columns 'left', 'age'" in analyst.message()
    assert analyst.document.recipe == before


def test_a_recipe_with_a_missing_plugin_is_saved_again_whole(start, balancer, plugin_folder, tmp_path):
    (plugin_folder / "shift.py").write_text(SHIFT)
    flags = ("--step", "shift", "by=3", "--step", "min_max", "--save-recipe", tmp_path / "r.json")
    balancer("run", TWO_CLASSES, "-o", tmp_path / "o.csv", *flags)
    analyst = start(built_ins_only=True)
    analyst.will_choose(tmp_path / "r.json", TWO_CLASSES, tmp_path / "again.json")
    analyst.menu("Open a recipe")
    assert "The method 'shift' comes from the plugin 'shift.py'" in analyst.notes()
    analyst.menu("Save the recipe as")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads((tmp_path / "r.json").read_text())


def test_applying_to_another_file_reuses_the_numbers(analyst, tmp_path):
    (tmp_path / "old.csv").write_text("x\n10\n20\n30\n")
    (tmp_path / "new.csv").write_text("who;x\na;20\nb;40\n")
    analyst.open(tmp_path / "old.csv")
    analyst.add("min_max")
    analyst.menu("Apply to another file")
    analyst.type(analyst.dialog(ApplyDialog).table, tmp_path / "new.csv")
    assert "1 value outside the training range, 10 to 30" in analyst.message()
    assert (tmp_path / "new-applied.csv").read_text("utf-8-sig") == "x;who\n0,5;a\n1,5;b\n"


def test_checks_are_counted_on_their_tab(analyst):
    analyst.open(GYM)
    analyst.add("random_over")
    analyst.settle(fully=True)
    assert analyst.space.plots.tabText(2) == "Checks (1)"
    assert [str(check.topic) for check in analyst.space.checks.checks.standing_out] == ["Duplicate rows"]


def test_a_plugin_is_added_used_reloaded_and_switched_off(analyst, own_home, tmp_path):
    (tmp_path / "shift.py").write_text(SHIFT)
    analyst.open(TWO_CLASSES)
    analyst.menu("Manage plugins")
    dialog = analyst.dialog(PluginsDialog)
    analyst.will_choose(tmp_path / "shift.py")
    analyst.click(dialog.add)
    assert "A plugin is a program" in analyst.message("Add the plugin")
    item = dialog.list.currentItem()
    assert [item.text(position) for position in range(4)] == ["shift.py", "1.2", "", "On"]

    analyst.add("shift")
    analyst.type(analyst.editor("by").box, "0.25")
    analyst.pick(analyst.editor("times").picker, "2")
    assert analyst.points()[:, 1].min() == 19.5
    (own_home / "plugins" / "shift.py").write_text(SHIFT.replace("values +", "values -"))
    analyst.click(dialog.reload)
    assert analyst.points()[:, 1].min() == 18.5
    dialog.list.currentItem().setCheckState(0, Qt.CheckState.Unchecked)
    analyst.settle()
    assert "The method 'shift' comes from the plugin 'shift.py'" in analyst.notes()


def test_dropped_wheels_are_described_added_updated_and_removed_and_the_step_stays(analyst, tmp_path):
    def added():
        return round((exported(analyst.result, False)["X"] - pd.read_csv(TWO_CLASSES)["X"]).mean())

    analyst.open(TWO_CLASSES)
    uses = {"requires": ["sizes"], "imports": "import sizes"}
    drop(analyst, analyst.window, plugin_wheel(tmp_path, amount="sizes.SIZE", **uses))
    assert "needs the library 'sizes'" in analyst.message()
    dialog = analyst.dialog(PluginsDialog)
    assert not dialog.remove.isEnabled()
    drop(analyst, dialog, plugin_wheel(tmp_path, amount="sizes.SIZE", **uses), library_wheel(tmp_path))
    question = analyst.message("Add the plugin")
    assert question.startswith("shifts 1.0\nAuthor: A team\nAdds <b>one</b>.")
    assert "runs with your rights" in question
    assert dialog.details.text().startswith("Adds <b>one</b>.\nMethods: Shift")
    analyst.add("shift")
    assert added() == 10

    drop(analyst, dialog, plugin_wheel(tmp_path, "2.0", "-sizes.SIZE", **uses))
    assert "It replaces shifts 1.0" in analyst.message("Update the plugin")
    assert added() == -10
    assert dialog.list.currentItem().text(1) == "2.0"

    analyst.click(dialog.remove)
    analyst.message("Remove")
    assert not dialog.list.findItems("shifts", Qt.MatchFlag.MatchExactly)
    assert [step.method for step in analyst.result.recipe.steps] == ["shift"]
    assert "the plugin 'shifts', version 1.0. That plugin is missing" in analyst.notes()


def drop(analyst, widget, *paths):
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(path) for path in paths])
    plain = (Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(widget, kind(QPoint(5, 5), Qt.DropAction.CopyAction, files, *plain))
    analyst.settle()


def test_a_plugin_that_is_not_loaded_can_be_removed(start, plugin_folder):
    (plugin_folder / "crashes.py").write_text("import os; os.abort()")
    analyst = start(built_ins_only=True)
    analyst.menu("Manage plugins")
    dialog = analyst.dialog(PluginsDialog)
    assert dialog.list.currentItem().text(3) == "Not loaded"
    analyst.click(dialog.remove)
    analyst.message("Remove")
    assert not (plugin_folder / "crashes.py").exists()


def test_a_broken_plugin_is_named_and_the_rest_works(start, plugin_folder):
    (plugin_folder / "broken.py").write_text("import sys; sys.exit(3)")
    analyst = start()
    analyst.press("Two classes")
    assert "Plugin 'broken.py'" in analyst.notes()
    assert counts(analyst.result) == {"A": 12, "B": 16}
    analyst.menu("Manage plugins")
    assert "sys.exit" in analyst.dialog(PluginsDialog).details.text()
