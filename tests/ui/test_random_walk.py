"""Seeded actions, most of them without waiting for the last one. `tests.long.random_walk` takes more."""

import gc
import random
import sys
from importlib import import_module

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QDialog, QMenu

from balancer_gui.engine.job import Job
from balancer_gui.insight.plots.scatter.scene import Look, SceneMaker
from balancer_gui.ui.dialogs.export_dialog import ExportDialog
from balancer_gui.ui.editors.amount_editor import AmountEditor
from balancer_gui.ui.editors.basic_editors import ChoiceEditor, NumberEditor, SwitchEditor
from tests.support import DATA, EXAMPLES, TWO_CLASSES, blobs
from tests.ui.analyst import spin


class Walk:
    def __init__(self, analyst, folder, seed):
        self.analyst, self.rng, self.folder, self.exports = analyst, random.Random(seed), folder, 0
        blobs([60, 20, 2], columns=3).to_csv(folder / "three.csv", index=False)
        self.files = [TWO_CLASSES, folder / "three.csv", DATA / "saved-forms" / "turkish-excel.csv"]
        self.files += [EXAMPLES / "height-salary.csv", folder / "absent.csv"]
        self.weights = {"open": 2, "add": 8, "remove": 6, "reorder": 5, "edit": 14, "cancel": 4, "undo": 7}
        self.weights |= {
            "redo": 4,
            "export": 2,
            "choose": 5,
            "look": 4,
            "hold_out": 2,
            "select": 3,
            "point": 6,
        }
        self.weights |= {"model_ready": 1}

    def take(self, count):
        for name in self.rng.choices(list(self.weights), list(self.weights.values()), k=count):
            getattr(self, name)(self.analyst.space)
            spin(0)
            if self.rng.random() < 0.15:
                self.analyst.settle()
            self.answer_dialogs()

    def answer_dialogs(self):
        for dialog in self.analyst.window.findChildren(QDialog):
            if isinstance(dialog, ExportDialog) and dialog.isVisible():
                self.exports += 1
                dialog.file.setText(
                    str(self.folder / f"{self.exports}.{self.rng.choice(['csv', 'parquet'])}")
                )
                dialog.export.click()
            dialog.close()

    def open(self, _):
        self.analyst.window.open(self.rng.choice(self.files))

    def add(self, space):
        space.steps.menu.picked.emit(
            self.rng.choice(list(self.analyst.document.plugins.catalogue.entries.values()))
        )

    def remove(self, space):
        space.steps.remove.click()

    def reorder(self, space):
        self.rng.choice([space.steps.up, space.steps.down]).click()

    def edit(self, space):
        editor = self.rng.choice([*space.options.editors.values(), None])
        editor = editor.ratio if isinstance(editor, AmountEditor) else editor
        if isinstance(editor, NumberEditor):
            editor.slider.setValue(self.rng.randint(editor.slider.minimum(), editor.slider.maximum()))
        elif isinstance(editor, ChoiceEditor):
            editor.picker.setCurrentIndex(self.rng.randrange(editor.picker.count()))
        elif isinstance(editor, SwitchEditor):
            editor.box.click()

    def cancel(self, _):
        self.analyst.window.status.progress_indicator.cancel()

    def undo(self, _):
        self.analyst.document.undo()

    def redo(self, _):
        self.analyst.document.redo()

    def export(self, _):
        self.analyst.window.export_actions.ask()

    def choose(self, space):
        space.steps.list.setCurrentRow(self.rng.randint(0, space.steps.list.count()))

    def look(self, space):
        space.tabs.setCurrentIndex(self.rng.choice([0, 0, 0, 1, 2, 3, 4]))

    def hold_out(self, space):
        space.steps.hold_out.switch.click()

    def select(self, _):
        self.analyst.document.select(np.unique(self.rng.choices(range(40), k=self.rng.choice([1, 5]))))

    def model_ready(self, space):
        space.model_ready.run()

    def point(self, space):
        """Any entry of the menu of a column, a cell or a class."""
        if (result := self.analyst.result) is None:
            return
        name, place = self.rng.choice(list(result.last.columns)), space.pos()
        self.rng.choice(
            [
                lambda: space.pointing.offer_for_columns([name], place),
                lambda: space.pointing.offer_for_cell(
                    name, self.rng.randrange(result.last.source_rows), place
                ),
                lambda: space.pointing.offer_for_class(
                    self.rng.choice(result.last.class_names or [""]), place
                ),
            ]
        )()
        self.analyst.settle()
        if (menu := space.pointing.menu).isVisible():
            actions = [action for one in (menu, *menu.findChildren(QMenu)) for action in one.actions()]
            menu.close()
            self.rng.choice(actions).trigger()

    def check_picture(self):
        """What is drawn is what a fresh run of the present recipe gives."""
        analyst, document = self.analyst, self.analyst.document
        analyst.tab(analyst.space.scatter)
        self.answer_dialogs()
        analyst.settle()
        sheet = document.history.present.table_input.read(document.recipe.reading)
        fresh = Job(sheet, document.plugins.catalogue, budget=0).run(document.recipe)
        for plot, picture in enumerate(SceneMaker().make(fresh, Look(step=document.viewed)).pictures):
            wanted = sorted((x, y) for layer in picture.layers for x, y in zip(layer.x, layer.y, strict=True))
            assert sorted(map(tuple, analyst.points(plot))) == wanted

    def memory(self):
        """In one fixed state, and without what Undo rightly keeps."""
        self.analyst.open(TWO_CLASSES)
        self.analyst.settle(fully=True)
        del self.analyst.document.history.past[:-1]
        gc.collect()
        return sys.getallocatedblocks(), len(self.analyst.window.findChildren(QObject))


def test_a_random_walk_ends_with_no_crash_stale_picture_or_leak(analyst, tmp_path, pytestconfig):
    actions, seed = pytestconfig.getoption("walk_actions"), pytestconfig.getoption("walk_seed")
    for name in ("jinja2", "sklearn.svm", "xlsxwriter"):  # Imported on first use, they would pass for a leak.
        import_module(name)
    walk, memory, half = Walk(analyst, tmp_path, seed), [], actions // 2
    analyst.open(TWO_CLASSES)
    for _ in range(2):
        for taken in range(0, half, 50):
            walk.take(min(50, half - taken))
            walk.check_picture()
        memory.append(walk.memory())
    (blocks, objects), (later_blocks, later_objects) = memory
    assert later_blocks < blocks * 1.02
    assert later_objects < objects + 30
    assert len(list(tmp_path.glob("[0-9]*"))) > actions // 200
    assert not list(tmp_path.glob(".*"))
