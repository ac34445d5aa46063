"""Plays an analyst who uses every part of the window at random."""

import gc
import linecache
import random
import sys
from collections import Counter
from importlib import import_module

import numpy as np
from PySide6.QtCore import QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPlainTextEdit,
    QPushButton,
    QSlider,
    QWidget,
)

from balancer_gui.engine.job import Job
from balancer_gui.ui.dialogs.export_dialog import ExportDialog
from balancer_gui.ui.searching import Picker, PickerPopup, SearchBox
from balancer_gui.view_data.comparison import sides
from balancer_gui.view_data.descriptives import descriptives_of
from balancer_gui.view_data.distributions import distributions_of
from balancer_gui.view_data.scatter.scene import SceneMaker, ViewSettings
from balancer_gui.view_data.table_rows import listing_of
from tests.support import DATA, EXAMPLES, TWO_CLASSES, blobs
from tests.ui.analyst import LEFT, cells, spin, views_of

WEIGHTS = {
    "open": 3,
    "save": 1,
    "open_recipe": 1,
    "start_over": 1,
    "export": 2,
    "dialog": 1,
    "add": 7,
    "browse": 3,
    "remove": 6,
    "reorder": 4,
    "edit": 16,
    "choose": 5,
    "hold_out": 2,
    "model_ready": 1,
    "cancel": 3,
    "undo": 6,
    "redo": 3,
    "context_menu": 6,
    "note": 4,
    "select": 2,
    "look": 6,
    "use_tab": 12,
    "use_recipe": 3,
    "evaluate": 0.4,
    "theme": 0.05,
}
TYPED = ["", "x", "1", "a", "0.5", "town", "zz", "[x0] > 1", "[X] * 2", 'IF([x1] > 0, "p", "q")', "[", "'1'"]
_KEYS = [Qt.Key.Key_Down, Qt.Key.Key_Space, Qt.Key.Key_Delete, Qt.Key.Key_Backspace, Qt.Key.Key_A]
_LATE_IMPORTS = """jinja2 xlsxwriter sklearn.svm sklearn.ensemble sklearn.linear_model sklearn.neighbors
sklearn.feature_selection sklearn.isotonic scipy.stats pyarrow.parquet pyarrow.dataset pyreadstat filelock"""


def _raw_table(seed):
    """It has an ID, dates, labels, typos and missing values, so that every step has something to do."""
    frame = blobs([60, 24], columns=10)
    rng = np.random.default_rng(seed)
    frame.insert(0, "id", [f"P{number:03}" for number in range(84)])
    frame.insert(1, "day", np.datetime64("2020-01-01") + rng.integers(0, 300, 84))
    frame.insert(2, "town", rng.choice(["Van", "van", "Ordu", "Rize", None], 84))
    frame.insert(3, "age", rng.integers(18, 70, 84))
    frame.loc[rng.choice(84, 6), "x1"] = np.nan
    return frame


def _parts_of(widget):
    """Go level by level, since PySide keeps what findChildren returns while the searched widget lives."""
    for child in widget.children():
        if isinstance(child, QWidget):
            yield child
            yield from _parts_of(child)


class Walk:
    def __init__(self, analyst, folder, seed):
        self.analyst = analyst
        self.rng = random.Random(seed)
        self.folder = folder
        self.exports = 0
        self.ran = Counter()
        self.used = Counter()
        tables = {"three": blobs([60, 20, 2], columns=3), "may": _raw_table(0), "june": _raw_table(1)}
        for name, frame in tables.items():
            frame.to_csv(folder / f"{name}.csv", index=False)
        self.files = [folder / f"{name}.csv" for name in (*tables, "absent")]
        self.files += [TWO_CLASSES, EXAMPLES / "height-salary.csv"]
        self.files += [DATA / "saved-forms" / name for name in ("turkish-excel.csv", "second-sheet.xlsx")]
        patch = analyst.monkeypatch.setattr
        patch(QFileDialog, "exec", lambda _: True)
        patch(QFileDialog, "selectedFiles", lambda dialog: [str(folder / f"saved.{dialog.defaultSuffix()}")])
        patch(QFileDialog, "getOpenFileNames", lambda *_: ([str(self.rng.choice(self.files))], ""))
        patch(QFileDialog, "getOpenFileName", lambda *_: (str(self.rng.choice(self.files)), ""))
        patch(QFileDialog, "getSaveFileName", lambda *_, **__: ("", ""))
        patch(QDesktopServices, "openUrl", lambda _: True)
        patch(QPushButton, "showMenu", lambda _: None)
        self._impatience = QTimer()
        self._impatience.setInterval(5000)  # Comparing every method with a slow model takes minutes.
        self._impatience.timeout.connect(analyst.space.evaluation.progress_indicator.cancel)
        self._impatience.start()
        analyst.document.result_changed.connect(self._count_steps)

    def warm_up(self):
        """What is made on first use would pass for a leak."""
        for name in _LATE_IMPORTS.split():
            import_module(name)
        self.analyst.export(self.folder / "0.csv")
        self.memory()

    def take(self, count):
        for name in self.rng.choices(list(WEIGHTS), list(WEIGHTS.values()), k=count):
            getattr(self, name)(self.analyst.space)
            spin(0)
            if self.rng.random() < 0.15:
                self.analyst.settle()
            self.answer_dialogs()

    def stop(self):
        self._impatience.stop()

    def coverage(self):
        idle = set(self.analyst.document.plugins.catalogue.entries) - set(self.ran)
        return (
            f"Methods that ran: {len(self.ran)}, and never: {sorted(idle)}\nControls used: {dict(self.used)}"
        )

    def answer_dialogs(self):
        for dialog in self.analyst.window.findChildren(QDialog):
            if isinstance(dialog, ExportDialog) and dialog.isVisible():
                self.exports += 1
                dialog.file.setText(
                    str(self.folder / f"{self.exports}.{self.rng.choice(['csv', 'parquet'])}")
                )
                self.operate(dialog)  # After the path is set, since it may click Export.
                dialog.export.click()
            elif dialog.isVisible() and not isinstance(dialog, QFileDialog):
                self.operate(dialog)
                for button in [] if isinstance(dialog, QMessageBox) else dialog.findChildren(QPushButton):
                    if button.isDefault() and dialog.isVisible():
                        button.click()
            dialog.close()
        if (menu := self.analyst.space.context_menus.menu).isVisible():
            actions = [action for part in (menu, *menu.findChildren(QMenu)) for action in part.actions()]
            menu.close()
            self.rng.choice(actions).trigger()

    def operate(self, panel):
        """Use any one control that is in sight."""
        kinds = (
            QAbstractButton
            | QAbstractItemView
            | QAbstractSpinBox
            | QLineEdit
            | QPlainTextEdit
            | QSlider
            | Picker
        )
        controls = [
            widget
            for widget in _parts_of(panel)
            if isinstance(widget, kinds)
            and widget.isEnabled()
            and widget.isVisible()
            and not widget.inherits("QHeaderView")
            if not (isinstance(widget, QPushButton) and widget.menu()) and widget.accessibleName() != "File"
        ]
        if not controls:
            return
        self.used[type(panel).__name__] += 1
        control = self.rng.choice(controls)
        rng = self.rng
        if isinstance(control, QAbstractButton):
            control.click()
        elif isinstance(control, Picker):
            self._pick(control)
        elif isinstance(control, QSlider):
            control.setValue(rng.randint(control.minimum(), control.maximum()))
        elif isinstance(control, QAbstractSpinBox):
            control.stepBy(rng.choice([-3, -1, 1, 3]))
        elif isinstance(control, QAbstractItemView):
            self._click_a_cell(control)
        else:
            control.selectAll()
            QTest.keyClick(control, Qt.Key.Key_Backspace)
            QTest.keyClicks(control, rng.choice(TYPED[:3] if isinstance(control, SearchBox) else TYPED))
            QTest.keyClick(control, Qt.Key.Key_Return)

    def open(self, _):
        self.analyst.window.open(self.rng.choice(self.files))

    def save(self, _):
        actions = self.analyst.window.recipe_actions
        self.rng.choice([actions.save, actions.save_as])()

    def open_recipe(self, _):
        self.analyst.window.open(self.folder / "saved.json")

    def start_over(self, _):
        self.analyst.document.start_over()

    def export(self, _):
        self.analyst.window.export_actions.export_table()

    def dialog(self, _):
        window = self.analyst.window
        plots = window.picture_actions
        tables = window.open_actions
        self.rng.choice([tables.change_settings, tables.reload, plots.copy, plots.save])()

    def add(self, space):
        entries = self.analyst.document.plugins.catalogue.entries
        space.recipe.menu.picked.emit(self.rng.choice(list(entries.values())))

    def browse(self, space):
        """Preview a few methods or search results, and then add one or close the list."""
        menu = space.recipe.menu
        self.rng.choice(list(space.recipe.buttons.values())).click()
        if menu.isVisible():
            self.used["MethodMenu"] += 1
            QTest.keyClicks(menu.search, self.rng.choice(["", "", "", "smote", "fill", "drop", "zz"]))
            for _ in range(self.rng.randint(0, 3)):
                QTest.keyClick(menu.search, Qt.Key.Key_Down)
                menu.highlighted.emit(menu.current_entry())
                spin(self.rng.choice([0, 0.02]))
            QTest.keyClick(menu.search, self.rng.choice([Qt.Key.Key_Return, Qt.Key.Key_Escape]))
            menu.close()

    def remove(self, space):
        space.recipe.steps.remove.trigger()

    def reorder(self, space):
        self.rng.choice([space.recipe.steps.up, space.recipe.steps.down]).trigger()

    def edit(self, space):
        self.operate(space.recipe.steps.options)

    def choose(self, space):
        steps = space.recipe.steps
        steps.select(self.rng.randint(0, len(steps.lines)))
        if self.rng.random() < 0.4:
            self.rng.choice([steps.view_alone, steps.switch]).trigger()

    def hold_out(self, space):
        self.operate(space.recipe.hold_out)

    def model_ready(self, _):
        self.analyst.document.make_model_ready()

    def cancel(self, _):
        self.analyst.window.status.progress_indicator.cancel()

    def undo(self, _):
        self.analyst.document.undo()

    def redo(self, _):
        self.analyst.document.redo()

    def context_menu(self, space):
        """Open the context menu of a column, a cell or a class."""
        if (result := self.analyst.result) is None:
            return
        name = self.rng.choice(list(result.last.columns))
        place = space.pos()
        menus = space.context_menus
        self.rng.choice(
            [
                lambda: menus.show_for_columns([name], place),
                lambda: menus.show_for_cell(name, self.rng.randrange(result.last.source_rows), place),
                lambda: space.recipe.classes.chart.menu_requested.emit(
                    self.rng.choice(result.last.class_names or [""]), place
                ),
            ]
        )()
        self.analyst.settle()

    def note(self, space):
        self.analyst.settle(fully=self.rng.random() < 0.2)
        self.operate(space.notes)

    def select(self, _):
        self.analyst.document.select(np.unique(self.rng.choices(range(40), k=self.rng.choice([1, 5]))))

    def look(self, space):
        space.show_view(self.rng.choice([space.scatter, *views_of(space)]))

    def use_tab(self, space):
        display = space.scatter.display
        if space.scatter.isVisible() and self.rng.random() < 0.3:
            self.rng.choice([display.size_slider, display.opacity_slider]).setValue(self.rng.randint(5, 250))
            display.equal_scales.setChecked(self.rng.random() < 0.3)
        else:
            self.operate(space.tabs.currentWidget())

    def use_recipe(self, space):
        self.operate(space.recipe)
        space.recipe.menu.close()
        space.recipe.steps.menu.close()

    def evaluate(self, space):
        """Evaluate only steps that run, so that there is an answer to work with."""
        self.analyst.settle()
        while (
            (result := self.analyst.result)
            and (failed := [outcome.error for outcome in result.outcomes])
            and any(failed)
        ):
            self.analyst.document.edit(
                result.recipe.without_step(list(map(bool, failed)).index(True)), "a repair"
            )
            self.analyst.settle()
            if self.analyst.result is result:
                break
        self._impatience.start()
        self.analyst.tab(space.evaluation).evaluate.click()
        self.analyst.settle()
        self.used["answers"] += space.evaluation.verdict is not None
        for _ in range(4):
            self.operate(space.evaluation)

    def theme(self, _):
        self.analyst.document.preferences.change(theme=self.rng.choice(["light", "dark"]))

    def check_pictures(self):
        """What the tabs show is what a fresh run of the present recipe gives."""
        analyst = self.analyst
        document = self.analyst.document
        space = self.analyst.space
        for _ in range(3):  # An answer to one dialog may bring up the next.
            analyst.settle(fully=True)
            self.answer_dialogs()
        for dialog in analyst.window.findChildren(QDialog):
            dialog.close()
        analyst.settle(fully=True)
        sheet = document.history.present.table_input.read(document.recipe.reading)
        fresh = Job(sheet, document.plugins.catalogue, budget=0).run(document.recipe)
        view = analyst.tab(space.scatter)
        look = ViewSettings(
            step=document.viewed_step, axes=view.settings.axes, hidden=view.figure.legend.hidden
        )
        scene = SceneMaker().make(fresh, look)
        assert view.figure.plots[0].isHidden() == scene.is_single
        for plot, picture in list(enumerate(scene.pictures))[scene.is_single :]:
            wanted = sorted((x, y) for layer in picture.layers for x, y in zip(layer.x, layer.y, strict=True))
            assert list(map(tuple, analyst.points(plot))) == wanted
        space.distributions.compare.setChecked(False)
        if (view := analyst.tab(space.distributions)).figure.isVisible():
            wanted = distributions_of(fresh, document.viewed_step, view.column.value)
            for shown, histogram in zip(view.shown.histograms, wanted.histograms, strict=True):
                assert shown.edges.tolist() == histogram.edges.tolist()
                assert [s.counts.tolist() for s in shown.series] == [
                    s.counts.tolist() for s in histogram.series
                ]
            figures = descriptives_of(fresh, document.viewed_step, [view.column.value])
            table = figures.number_table() or figures.category_table()
            assert not table or cells(view.summary) == [list(map(str, row)) for row in table]
        stage = sides(fresh, document.viewed_step)[1].stage
        space.table.only_selected.setChecked(False)
        shown = analyst.tab(space.table).model.listing
        wanted = listing_of(stage, space.table._query)
        assert shown.header == wanted.header
        for position in range(len(shown.header)):
            assert shown.cells(slice(None), position) == wanted.cells(slice(None), position)
        space.columns.moment.setCurrentIndex(0)
        assert list(analyst.tab(space.columns).model.overview.stage.columns) == list(stage.columns)
        assert analyst.window.kept_work.present.recipe == document.recipe

    def memory(self):
        """Measure the memory in one fixed state, and without what Undo rightly keeps."""
        analyst = self.analyst
        space = self.analyst.space
        analyst.window.open(TWO_CLASSES)
        analyst.settle()
        analyst.document.start_over()
        for view in views_of(space):
            analyst.tab(view)
        analyst.pick(space.evaluation.model.picker, "Logistic regression")
        self._impatience.start()
        analyst.click(space.evaluation.evaluate)
        analyst.tab(space.distributions).compare.setChecked(True)
        space.context_menus.show_for_columns(["X"], space.pos())  # The latest menu stays.
        space.context_menus.menu.close()
        analyst.settle(fully=True)
        del analyst.document.history.past[:-1]
        gc.collect()
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
        linecache.clearcache()
        return sys.getallocatedblocks(), len(analyst.window.findChildren(QObject))

    def _pick(self, picker):
        picker.showPopup()
        popups = [
            child for child in picker.children() if isinstance(child, PickerPopup) and child.isVisible()
        ]
        for popup in popups:
            QTest.keyClicks(
                popup.search,
                picker.itemText(self.rng.randrange(picker.count()))[:2].encode("ascii", "ignore").decode(),
            )
            QTest.keyClick(popup.search, Qt.Key.Key_Return)
            popup.close()
        if not popups:
            picker.hidePopup()
            picker.setCurrentIndex(self.rng.randrange(picker.count()) if picker.count() else -1)

    def _click_a_cell(self, view):
        size = view.viewport().size()
        place = QPoint(self.rng.randrange(max(size.width(), 1)), self.rng.randrange(max(size.height(), 1)))
        QTest.mouseClick(view.viewport(), LEFT, pos=place)
        if self.rng.random() < 0.4:
            QTest.keyClick(view, self.rng.choice(_KEYS))
            for line in [part for part in _parts_of(view) if isinstance(part, QLineEdit)]:
                QTest.keyClick(line, Qt.Key.Key_Return)

    def _count_steps(self):
        if (result := self.analyst.result) is not None:
            self.ran.update(
                step.method
                for step, outcome in zip(result.recipe.steps, result.outcomes, strict=True)
                if outcome.step
            )
