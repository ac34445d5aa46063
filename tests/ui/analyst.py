"""Uses the window as a person does: by clicks and keys."""

import time
from contextlib import suppress

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer
from PySide6.QtGui import QAction, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QMenu, QMessageBox

from balancer_gui.ui.dialogs.export_dialog import ExportDialog
from balancer_gui.ui.dialogs.picture_dialog import PictureDialog
from balancer_gui.ui.dialogs.report_dialog import ReportDialog
from balancer_gui.ui.views.view import View
from balancer_gui.ui.widgets import FoldButton
from balancer_gui.ui.workers import Worker

LEFT = Qt.MouseButton.LeftButton


def spin(seconds=0.002):
    QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    time.sleep(seconds)


def wait_until(condition, seconds=60):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, "it never happened"
        spin()


class Analyst:
    def __init__(self, window, monkeypatch):
        self.window = window
        self.document = window.document
        self.monkeypatch = monkeypatch

    @property
    def space(self):
        return self.window.workspace

    @property
    def steps(self):
        return self.space.recipe.steps

    @property
    def result(self):
        return self.document.result

    def settle(self, fully=False):
        """Wait until no work runs. `fully` also waits for delayed work: advice, checks and recovery."""

        def pending():
            spin(0)
            busy = [lambda w=w: w.idle for w in self.window.findChildren(Worker) if not w.idle]
            coming = [
                view for view in self.window.findChildren(View) if view.isVisible() and not view.painted
            ]
            busy += [lambda view=view: view.painted for view in coming]
            if busy or not fully:
                return busy
            timers = [t for t in self.window.findChildren(QTimer) if t.isSingleShot() and t.isActive()]
            return [lambda t=t: not t.isActive() for t in timers]

        end = time.monotonic() + 60
        while waiting := pending() or pending():  # Searching the window at every turn would slow its workers.
            assert time.monotonic() < end, "it never settled"
            for _ in range(10):
                spin()
                with suppress(RuntimeError):  # A dialog may take its worker with it.
                    if all(done() for done in waiting):
                        break

    def will_choose(self, *paths):
        """Set the answers to the next file dialogs. A list chooses several files at once."""
        waiting = [list(map(str, path)) if isinstance(path, list) else str(path) for path in paths]

        def several(*_):
            answer = waiting.pop(0)
            return answer if isinstance(answer, list) else [answer], ""

        self.monkeypatch.setattr(QFileDialog, "getOpenFileNames", several)
        self.monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (waiting.pop(0), ""))
        self.monkeypatch.setattr(QFileDialog, "exec", lambda _: True)
        self.monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [waiting.pop(0)])

    def menu(self, text, wait=True):
        actions = [a for a in self.window.findChildren(QAction) if a.text().replace("&", "").startswith(text)]
        assert actions[0].isEnabled(), text
        actions[0].trigger()
        if wait:
            self.settle()

    def open(self, path):
        self.will_choose(path)
        self.menu("Open…")

    def unfold(self, widget):
        """Open whatever folds hide the widget, and return it."""
        for fold in self.window.findChildren(FoldButton) if not widget.isVisible() else ():
            hides = any(part is widget or part.isAncestorOf(widget) for part in fold.parts)
            if hides and _is_closed(fold):
                self.click(fold)
        return widget

    def unfold_all(self):
        """Open every fold in sight, and the folds within them."""
        while fold := next(filter(_is_closed, self.window.findChildren(FoldButton)), None):
            self.click(fold)
            assert fold.isChecked()

    def click(self, widget, wait=True):
        self.unfold(widget)
        assert widget.isVisible()
        assert widget.isEnabled()
        corner = widget.rect().center()
        corner.setX(min(corner.x(), 8))
        QTest.mouseClick(widget, LEFT, pos=corner)
        if wait:
            self.settle()

    def buttons(self, text, within=None):
        found = (within or self.window).findChildren(QAbstractButton)
        return [b for b in found if b.isVisible() and text in (b.text().replace("&", ""), b.accessibleName())]

    def press(self, text, within=None, wait=True):
        """Click the button. If it is not in sight, look among the folded notes."""
        if not self.buttons(text, within):
            self.unfold_notes()
        self.click(self.buttons(text, within)[0], wait)

    def unfold_notes(self):
        if not self.space.notes.fold.isChecked():
            self.click(self.space.notes.fold)
        return self.space.notes

    def pick(self, picker, text):
        assert self.unfold(picker).findText(text) >= 0, text
        picker.setCurrentText(text)
        self.settle()

    def search(self, box, text):
        box.selectAll()
        QTest.keyClicks(box, text)
        self.settle()

    def type(self, box, text):
        self.unfold(box).selectAll()
        QTest.keyClicks(box, str(text))
        QTest.keyClick(box, Qt.Key.Key_Enter)
        self.settle()

    def add(self, method, wait=True):
        self.menu("Find a step", wait)
        QTest.keyClicks(self.space.recipe.menu.search, method)
        QTest.keyClick(self.space.recipe.menu.search, Qt.Key.Key_Return)
        if wait:
            self.settle()

    def choose_method(self, text):
        """Click a line of the list that Prepare, Balance or Normalise has opened."""
        choices = self.space.recipe.menu.list
        assert choices.isVisible()
        (item,) = choices.findItems(text, Qt.MatchFlag.MatchExactly)
        choices.scrollToItem(item)
        QTest.mouseMove(choices.viewport(), choices.visualItemRect(item).center())
        self.click_row(choices, choices.row(item))

    def hold_nothing_out(self):
        """Switch off the test set that the first resampler switched on."""
        assert self.document.recipe.hold_out
        self.click(self.space.recipe.hold_out.switch)

    def editor(self, option):
        return self.unfold(self.steps.options.editors[option])

    def sentences(self):
        return [line.sentence for line in self.steps.lines]

    def use_step_menu(self, index, text):
        """Select the step, and choose from its menu."""
        self.click(line := self.steps.lines[index], wait=False)  # The step may be one that never ends.
        self.click(line.menu_button, wait=False)
        self.choose(text, menu=self.steps.menu)

    def click_row(self, view, row, column=None):
        index = view.model().index(row, column or 0)
        view.scrollTo(index)
        QTest.mouseClick(view.viewport(), LEFT, pos=view.visualRect(index).center())
        self.settle()

    def press_key(self, widget, key, held=Qt.KeyboardModifier.NoModifier):
        widget.window().activateWindow()
        widget.setFocus()
        self.settle()
        QTest.keyClick(widget, key, held)
        self.settle()

    def use_context_menu(self, *names, then):
        """Select columns in the Columns tab, and choose from their menu."""
        view = self.tab(self.space.columns)
        for count, name in enumerate(names):
            view.grid.scrollTo(index := view.model.index(view.names.index(name), 0))
            keys = Qt.KeyboardModifier.ControlModifier if count else Qt.KeyboardModifier.NoModifier
            QTest.mouseClick(view.grid.viewport(), LEFT, keys, view.grid.visualRect(index).center())
        QTest.keyClick(view.grid, Qt.Key.Key_Return)
        self.choose(*then)

    def choose(self, *path, menu=None):
        """Choose an entry of the menu on show, by how it and its submenus start."""
        menu = menu or self.space.context_menus.menu
        for text in path:
            assert menu.isVisible()
            action = next(action for action in menu.actions() if action.text().startswith(text))
            menu.setActiveAction(action)
            QTest.keyClick(menu, Qt.Key.Key_Return)
            menu = next((sub for sub in menu.findChildren(QMenu) if sub.title() == action.text()), None)
        self.settle()

    def tab(self, view):
        self.space.show_view(view)
        self.settle()
        return view

    def dialog(self, kind):
        (shown,) = [dialog for dialog in self.window.findChildren(kind) if dialog.isVisible()]
        return shown

    def message(self, answer="OK"):
        """Answer the message on show, and return its text."""
        box = self.dialog(QMessageBox)
        text = box.text()
        self.press(answer, box)
        return text

    def export(self, path, wait=True):
        self.press("Export…")
        dialog = self.dialog(ExportDialog)
        dialog.file.setText(str(path))
        self.click(dialog.export, wait)

    def save_report(self, wait=True):
        """Accept the dialog as it is. The file's name, from `will_choose`, decides the format."""
        self.menu("Save a report")
        self.click(self.dialog(ReportDialog).save, wait)

    def save_plot(self, path, width=None):
        """Save the plot on show, or answer the dialog if it is open already."""
        if not any(dialog.isVisible() for dialog in self.window.findChildren(PictureDialog)):
            self.menu("Save the plot")
        dialog = self.dialog(PictureDialog)
        dialog.file_format.setCurrentIndex(dialog.file_format.findData(path.suffix[1:]))
        if width:
            dialog.centimetres.setValue(width)
        self.will_choose(path)
        self.click(dialog.save)

    def notes(self):
        self.settle(fully=True)
        return "\n".join(note.text for note in self.space.notes.notes)

    def points(self, plot=1, part=None):
        """Return the x and y of the markers that a scatter plot holds, from left to right."""
        shown = self.space.scatter.figure.plots[plot]
        places = np.column_stack(shown.markers.getData())
        layers = shown.picture.frame.markers
        wanted = [at for at, layer in enumerate(layers) if part in (None, layer.part)]
        places = places[np.isin(shown.markers.style_of, wanted)]
        return places[np.lexsort(places.T[::-1])]

    def pixel(self, x, y, plot=1):
        plot = self.space.scatter.figure.plots[plot]
        return plot.mapFromScene(plot.box.mapViewToScene(QPointF(x, y)))

    def click_point(self, x, y, plot=1):
        viewport = self.space.scatter.figure.plots[plot].viewport()
        QTest.mouseClick(viewport, LEFT, pos=self.pixel(x, y, plot))
        self.settle()

    def click_legend(self, text):
        legend = self.space.scatter.figure.legend
        (key,) = [key for key, entry in legend.entries.items() if entry.text == text]
        QTest.mouseClick(legend, LEFT, pos=legend.places[key].center())
        self.settle()

    def drag(self, start, end, keys=Qt.KeyboardModifier.NoModifier, plot=1):
        viewport = self.space.scatter.figure.plots[plot].viewport()
        start = self.pixel(*start, plot)
        end = self.pixel(*end, plot)
        QTest.mousePress(viewport, LEFT, keys, start)
        for at in ((start + end) / 2, end):
            spin(0.03)  # pyqtgraph ignores moves that come too quickly.
            move = QMouseEvent(
                QEvent.Type.MouseMove, at, viewport.mapToGlobal(at), Qt.MouseButton.NoButton, LEFT, keys
            )
            QApplication.sendEvent(viewport, move)
        QTest.mouseRelease(viewport, LEFT, keys, end)
        self.settle()


def _is_closed(fold):
    return fold.isVisible() and not fold.isChecked()


def views_of(space):
    return space.scatter, space.distributions, space.checks, space.columns, space.table, space.evaluation


def cells(table):
    """Return a ReadOnlyTable's header and rows."""
    header = [table.horizontalHeaderItem(j).text() for j in range(table.columnCount())]
    rows = [[table.item(i, j) for j in range(table.columnCount())] for i in range(table.rowCount())]
    return [header, *([item.text() if item else "" for item in row] for row in rows)]
