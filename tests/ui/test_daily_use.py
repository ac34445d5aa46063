"""Notes come in order of harm, a row has one number, and keys act on what has the focus."""

import os

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLabel

from balancer_gui.ui.dialogs.export_dialog import ExportDialog
from tests.support import GYM, blobs, counts, step
from tests.ui.analyst import wait_until

pytestmark = pytest.mark.slow

WATCHED = """
import pathlib, threading, time
from balancer_gui.api import Change, Resampler, hookimpl

class Watched(Resampler):
    id = "watched"
    title = "Watched"
    on: bool = True
    size: int = 1

    def idle_options(self):
        assert threading.current_thread() is not threading.main_thread()
        while pathlib.Path(__file__).with_name("hold").exists():
            time.sleep(0.01)
        return set() if self.on else {"size"}

    def resample(self, rows, context):
        return Change()

@hookimpl
def balancer_resamplers():
    return [Watched]
"""


def as_in_0_2_0(analyst):
    """The recipes of earlier releases keep spellings apart."""
    analyst.document.edit(analyst.document.recipe.but(merge_spellings=False), "an old recipe")
    analyst.settle()


def methods(analyst):
    return [step.method for step in analyst.document.recipe.steps]


def test_a_misspelt_class_comes_before_all_but_questions_and_leaks(analyst, tmp_path):
    frame = blobs([200, 60]).replace({"a": "Stayed", "b": "Left"})
    frame = frame.assign(town=["Van", "van", "Ordu", "Rize"] * 65, share="12%", big=frame["x0"] * 1e4)
    frame.loc[frame.index[frame["label"] == "Left"][:8], "label"] = "left"
    frame.to_csv(tmp_path / "t.csv", index=False)
    analyst.open(tmp_path / "t.csv")
    as_in_0_2_0(analyst)
    analyst.pick(analyst.space.recipe.target, "label")
    analyst.add("rename")
    assert "are imbalanced" not in analyst.notes()
    notes = analyst.space.notes.notes
    assert [(note.kind, *note.columns) for note in notes[:3]] == [
        ("step_failed",),
        ("labels_alike", "label"),
        ("labels_alike", "town"),
    ]
    assert [note.level for note in notes[3:]] == sorted(
        (note.level for note in notes[3:]), key=["advice", "info"].index
    )
    analyst.menu("Undo")
    analyst.settle(fully=True)
    assert not analyst.buttons("Merge them")[0].visibleRegion().isEmpty()
    analyst.press("Merge them")
    assert counts(analyst.result) == {"Left": 60, "Stayed": 200}
    assert "'Left' has 60 rows" in analyst.notes()


def test_a_leak_comes_before_a_misspelt_label(analyst, tmp_path):
    frame = blobs([200, 60], apart=0).assign(town=["Van", "van", "Ordu", "Rize"] * 65)
    frame.insert(0, "refund", (frame["label"] == "b") * 50 + frame["x0"])
    frame[["refund", "x1", "town", "label"]].to_csv(tmp_path / "t.csv", index=False)
    analyst.open(tmp_path / "t.csv")
    as_in_0_2_0(analyst)
    analyst.settle(fully=True)
    assert [note.kind for note in analyst.space.notes.notes[:3]] == ["leak", "labels_alike", "out_of_balance"]


def test_a_row_has_one_number_in_notes_table_plot_and_export(analyst, balancer, tmp_path):
    lines = ["Members", "", "As of May", "age,spent,label"]
    lines += [f"{20 + n},{'n/a' if n == 5 else n * n + 0.5},{'ab'[n % 3 == 2]}" for n in range(12)]
    lines.insert(12, "")
    (source := tmp_path / "t.csv").write_text("\n".join(lines))
    analyst.open(source)
    assert "in row 10" in analyst.notes()
    table = analyst.tab(analyst.space.table)
    ages = {int(table.model.index(row, 0).data()): table.model.index(row, 2).data() for row in range(12)}
    assert ages[10] == "25"
    assert all(lines[number - 1].startswith(age) for number, age in ages.items())
    analyst.click_row(table.grid, 11)
    assert analyst.tab(analyst.space.scatter).caption.text().startswith("Row 17 is a real")
    analyst.pick(analyst.space.scatter.x_axis, "Row number")
    analyst.pick(analyst.space.scatter.y_axis, "age")
    assert {int(x): str(int(y)) for x, y in analyst.points()} == ages

    analyst.add("random_over")
    analyst.press("Export…")
    dialog = analyst.dialog(ExportDialog)
    dialog.file.setText(str(tmp_path / "out.csv"))
    analyst.click(dialog.export)
    written = pd.read_csv(tmp_path / "out.csv")
    assert written["_row"].tolist() == [*ages, 18, 19, 20, 21]
    assert [ages[parent] for parent in written["_parent_1"][12:]] == written["age"][12:].astype(str).tolist()
    balancer("run", source, "-o", tmp_path / "counted.csv", "--provenance")
    assert pd.read_csv(tmp_path / "counted.csv")["_row"].tolist() == list(range(1, 13))


@pytest.mark.parametrize("key", [Qt.Key.Key_Delete, Qt.Key.Key_Backspace])
def test_delete_acts_on_what_has_the_focus(analyst, key):
    analyst.open(GYM)
    analyst.add("smote")
    space = analyst.space
    analyst.click_row(analyst.tab(space.table).grid, 3, 4)
    analyst.press_key(space.table.grid, key)
    assert methods(analyst) == ["smote"]
    assert "right-click a cell" in analyst.window.status.message.text()
    analyst.pick(analyst.tab(space.columns).moment, "Before the steps")
    analyst.click_row(space.columns.grid, 0)
    analyst.press_key(space.columns.grid, key)
    assert methods(analyst) == ["drop_columns", "smote"]
    analyst.pick(space.columns.moment, "After the steps")
    analyst.click_row(space.columns.grid, 0)
    analyst.press_key(space.columns.grid, key)
    assert len(analyst.result.last.columns) == len(analyst.result.opened.columns) - 2
    analyst.click(analyst.steps.lines[-1])
    analyst.press_key(analyst.steps.lines[-1], key)
    assert "smote" not in methods(analyst)


def test_deleting_all_columns_leaves_the_target(analyst):
    analyst.press("Two classes")
    grid = analyst.tab(analyst.space.columns).grid
    analyst.press_key(grid, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    analyst.press_key(grid, Qt.Key.Key_Delete)
    assert analyst.document.recipe.steps[0].columns == ("X", "Y")


@pytest.mark.parametrize("key", [Qt.Key.Key_L, Qt.Key.Key_Space])
def test_both_tables_sort_by_a_key_that_macos_leaves_free(analyst, key):
    analyst.press("Two classes")
    table = analyst.space.table
    overview = analyst.space.columns
    analyst.click_row(analyst.tab(table).grid, 0, 2)
    analyst.press_key(table.grid, key, Qt.KeyboardModifier.ControlModifier)
    assert table.model.index(0, 2).data() == "2000"
    analyst.click_row(analyst.tab(overview).grid, 0, 1)
    analyst.press_key(overview.grid, key, Qt.KeyboardModifier.ControlModifier)
    assert overview.names == ["LABEL", "X", "Y"]


def test_an_exports_confirmation_is_whole_and_opens_the_folder(analyst, tmp_path, monkeypatch):
    opened = []
    status = analyst.window.status
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toLocalFile()) or True)
    (folder := tmp_path / ("a folder with a long name " * (4 if os.name == "nt" else 8)).strip()).mkdir()
    analyst.open(GYM)
    analyst.click(analyst.space.recipe.hold_out.switch)
    analyst.export(folder / "members.csv")
    assert status.message.text() == "Wrote 1,600 rows to members.csv, and 400 test rows to members-test.csv."
    assert status.message.width() >= status.fontMetrics().horizontalAdvance(status.message.text())
    analyst.press("Open the folder")
    assert opened == [folder.as_posix()]
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda _: False)
    analyst.press("Open the folder")
    assert str(folder) in analyst.message()
    analyst.add("min_max")
    assert not analyst.buttons("Open the folder")


def test_a_plugins_idle_options_never_hold_the_window(start, plugin_folder):
    (plugin_folder / "watched.py").write_text(WATCHED)
    analyst = start()
    analyst.press("Two classes")
    analyst.add("watched")
    (plugin_folder / "hold").touch()
    analyst.click(analyst.editor("on").box, wait=False)
    wait_until(lambda: analyst.result.recipe.steps[-1].options["on"] is False)
    assert analyst.editor("size").isEnabled()
    (plugin_folder / "hold").unlink()
    analyst.settle()
    assert not analyst.editor("size").isEnabled()


def test_a_label_in_quotes_gets_no_second_pair(analyst, tmp_path):
    blobs([200, 3]).replace({"a": "'-1'", "b": "'1'"}).to_csv(tmp_path / "t.csv", index=False)
    analyst.open(tmp_path / "t.csv")
    assert "imbalanced: '1' has 3 rows and '-1' has 200" in analyst.notes()
    analyst.add("smote")
    analyst.click(analyst.space.scatter.boundary)
    analyst.tab(analyst.space.checks)
    analyst.settle(fully=True)
    assert [text.text() for text in analyst.window.findChildren(QLabel) if "''" in text.text()] == []


def test_a_note_shows_its_row_and_a_repair_moves_down_the_list(analyst, tmp_path):
    frame = blobs([200, 60]).astype({"x1": object})
    frame.loc[180, "x1"] = "refused"
    frame.to_csv(tmp_path / "t.csv", index=False)
    analyst.open(tmp_path / "t.csv")
    assert "'refused' in row 182" in analyst.notes()
    analyst.press("Show the row")
    grid = analyst.space.table.grid
    assert grid.currentIndex().data() == "refused"
    assert grid.viewport().rect().contains(grid.visualRect(grid.currentIndex()))
    analyst.press("Treat text as missing")
    analyst.add("impute")
    analyst.menu("Make it model-ready")
    assert "both normalise" not in analyst.notes()
    assert analyst.space.notes.notes[0].kind == "out_of_balance"


def test_a_merge_can_be_taken_back_from_its_note(analyst, tmp_path):
    blobs([30, 10, 5]).replace({"c": "B"}).to_csv(tmp_path / "t.csv", index=False)
    analyst.open(tmp_path / "t.csv")
    analyst.press("Merge them")
    assert len(counts(analyst.result)) == 2
    analyst.press("Keep them separate")
    assert len(counts(analyst.result)) == 3


def test_the_sheet_is_in_sight_and_in_the_exports_name(analyst, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        blobs([30, 10]).to_excel(book, sheet_name="North", index=False)
        blobs([20, 9]).to_excel(book, sheet_name="South 2", index=False)
    analyst.open(path)
    analyst.add("smote")
    analyst.hold_nothing_out()
    analyst.pick(analyst.space.recipe.sheet, "South 2")
    assert counts(analyst.result) == {"a": 20, "b": 20}
    assert analyst.window.windowHandle().title() == "book.xlsx (South 2)* – Balancer"
    analyst.press("Export…")
    dialog = analyst.dialog(ExportDialog)
    assert dialog.file.text().endswith("book-South-2-balanced.xlsx")
    dialog.close()
    analyst.open(GYM)
    assert not analyst.space.recipe.sheet.isVisible()


def test_bands_are_not_offered_for_text_that_a_scaler_made_numbers(analyst):
    analyst.open(GYM)
    recipe = analyst.document.recipe.with_column("age", kind="text")
    analyst.document.edit(recipe.with_step(step("min_max", ("age", "spent"))), "scaling")
    analyst.settle()
    offered = {}
    for name in ("age", "spent"):
        analyst.use_context_menu(name, then=())
        offered[name] = "Group into ranges…" in [
            action.text() for action in analyst.space.context_menus.menu.actions()
        ]
        analyst.space.context_menus.menu.close()
    assert offered == {"age": False, "spent": True}
