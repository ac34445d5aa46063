"""The list of steps: add, remove, reorder and switch off."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, QSize, Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QAbstractItemView, QListWidget, QListWidgetItem, QWidget

from ...edits.placement import position_for, stage_at
from ...edits.quick_edits import PointedColumns
from ...engine.plugins.catalogue import Entry
from ...engine.recipes.spec import Step
from ..searching import Picker
from ..state.document import Document
from ..theme import icon
from ..widgets import (
    DELETE_KEYS,
    STRETCH,
    button,
    column,
    keys_text,
    label,
    named,
    row,
    shortcut,
    tool_button,
    tooltip,
)
from .add_menu import AddMenu
from .hold_out_control import HoldOutControl


class StepsPanel(QWidget):
    def __init__(self, document: Document, selected: Callable[[], list[str]]) -> None:
        """`selected` gives the source's columns that the analyst has selected."""
        super().__init__()
        self._document, self._selected = document, selected
        self.list = named(QListWidget(), "Steps")
        self.list.setMinimumHeight(36)
        self.list.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSpacing(1)
        self.list.setIconSize(QSize(16, 16))
        self.list.setWordWrap(True)
        self.list.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.add = button("Add", self.offer_methods)
        self.add.setIcon(icon("add"))
        self.up = tool_button("up", f"Move the step up ({keys_text('Ctrl+Up')})", lambda: self._move_by(-1))
        self.down = tool_button(
            "down", f"Move the step down ({keys_text('Ctrl+Down')})", lambda: self._move_by(1)
        )
        self.remove = tool_button("remove", "Remove the step (Delete)", self._remove)
        self.menu = AddMenu(self)
        self.menu.picked.connect(self._add)
        self._empty = label("Add a step to prepare, balance or normalise.", "muted")
        column(self._empty, on=self.list.viewport()).setAlignment(Qt.AlignmentFlag.AlignCenter)
        heading = row(label("Steps", "heading"), STRETCH, self.up, self.down, self.remove, self.add)
        self.hold_out = HoldOutControl(document)
        column(heading, self.hold_out, self.list, on=self).setSpacing(4)
        for keys, press in ((DELETE_KEYS, self.remove), ("Ctrl+Up", self.up), ("Ctrl+Down", self.down)):
            shortcut(keys, self.list, press.click)
        self.list.currentRowChanged.connect(self._choose)
        self.list.itemClicked.connect(self._clicked)
        self.list.itemChanged.connect(self._switch)
        self.list.model().rowsMoved.connect(self._dropped)
        self._just_switched = False
        for signal in (document.recipe_changed, document.result_changed, document.step_chosen):
            signal.connect(self._show)
        self._show()

    def offer_methods(self) -> None:
        self.menu.offer(self._document.plugins.catalogue, below=self.add)

    def whole_height(self) -> int:
        """What it needs to show every step."""
        self.list.doItemsLayout()
        lines = [self.list.visualItemRect(self.list.item(at)).height() + 2 for at in range(self.list.count())]
        return self.add.sizeHint().height() + self.hold_out.sizeHint().height() + 8 + max(sum(lines) + 8, 36)

    def _show(self) -> None:
        steps, chosen = self._document.recipe.steps, self._document.chosen
        with QSignalBlocker(self.list):
            while self.list.count() > len(steps):
                self.list.takeItem(len(steps))
            for at, step in enumerate(steps):
                self._describe(self.list.item(at) or QListWidgetItem(self.list), at, step)
            self.list.setCurrentRow(-1 if chosen is None else chosen)
        self._empty.setVisible(not steps)
        self.up.setEnabled(bool(chosen))
        self.down.setEnabled(chosen is not None and chosen < len(steps) - 1)
        self.remove.setEnabled(chosen is not None)

    def _describe(self, item: QListWidgetItem, at: int, step: Step) -> None:
        outcome = self._document.outcome(at)
        problem = (
            next((note for note in outcome.notes if note.blocks), None) if outcome and step.enabled else None
        )
        sentence = outcome.sentence if outcome else step_title(self._document, step)
        item.setText(f"{at + 1}. {sentence}{' (failed)' if problem and problem.level == 'error' else ''}")
        item.setCheckState(Qt.CheckState.Checked if step.enabled else Qt.CheckState.Unchecked)
        item.setIcon(icon(problem.level) if problem else QIcon())
        item.setToolTip(tooltip(str(problem.sentence if problem else "")))

    def _add(self, entry: Entry) -> None:
        document, result = self._document, self._document.result
        if result is None or result.recipe != document.recipe:
            document.add_step(entry.step(), str(entry.title))
            return
        position, names = position_for(entry, result), self._selected()
        if len(names) > 1 and entry.traits.picks_columns:  # One is left selected by any click in the list.
            pointed = PointedColumns(result, document.plugins.catalogue, 0, names)
            usable = entry.traits.choices(stage_at(result, position))
            if pointed.traced.reaches(position) and set(pointed.traced.names_at(position)) <= set(usable):
                document.edit(pointed.given_to(entry), f"adding {entry.title}")
                return
        document.add_step(entry.step(), str(entry.title), position)

    def _choose(self, at: int) -> None:
        if at >= 0:
            self._document.choose(at, viewed=at if self.list.count() > 1 else None)

    def _clicked(self, item: QListWidgetItem) -> None:
        if not self._just_switched:
            self._choose(self.list.row(item))
        self._just_switched = False

    def _switch(self, item: QListWidgetItem) -> None:
        on, at = item.checkState() == Qt.CheckState.Checked, self.list.row(item)
        self._just_switched = True
        self._document.choose(at, viewed=None)
        recipe = self._document.recipe.with_step_changed(at, enabled=on)
        self._document.edit(recipe, f"switching a step {'on' if on else 'off'}")

    def _remove(self) -> None:
        if (at := self._document.chosen) is not None:
            self._document.edit(self._document.recipe.without_step(at), "removing a step")

    def _move_by(self, places: int) -> None:
        if (at := self._document.chosen) is not None:
            self._move(at, at + places)

    def _dropped(self, _parent: object, start: int, _end: int, _target: object, before: int) -> None:
        to = before - 1 if before > start else before
        QTimer.singleShot(0, self, lambda: self._move(start, to))

    def _move(self, at: int, to: int) -> None:
        self._document.edit(self._document.recipe.with_step_moved(at, to), "moving a step")
        self._document.choose(to, viewed=None)


class ViewedStep(QWidget):
    """Whether the views compare the table around all steps, or around one."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.picker = Picker("Show the effect of", self._view, letters=16)
        row(label("Effect of", "muted"), self.picker, on=self, margin=1)
        document.recipe_changed.connect(self._show)
        document.step_chosen.connect(self._show)
        self._show()

    def _show(self) -> None:
        document = self._document
        steps = [(f"{at + 1}. {step_title(document, s)}", at) for at, s in enumerate(document.recipe.steps)]
        self.picker.offer([("All steps", None), *steps], document.viewed)

    def _view(self, step: int | None) -> None:
        self._document.choose(self._document.chosen if step is None else step, viewed=step)


def step_title(document: Document, step: Step) -> str:
    entry = document.plugins.catalogue.find(step)
    return str(entry.title if entry else step.method)
