"""Shows the Steps panel, where the analyst adds, removes, reorders and switches off the recipe's steps.

It also holds the control for the test set, and the picker of the step whose effect the views show.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple
from weakref import WeakSet

from PySide6.QtCore import QSignalBlocker, QSize, Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QAbstractItemView, QCheckBox, QListWidget, QListWidgetItem, QSpinBox, QWidget

from ...batches.batch import NUMERIC_KINDS
from ...edits.placement import position_for, stage_at
from ...edits.quick_edits import ColumnEdits
from ...engine.plugins.catalogue import StepEntry
from ...engine.recipes.spec import HoldOut, Step
from ...engine.result import Outcome
from ...engine.stages.schema import StageColumn
from ...engine.stages.stage import Stage
from ...messages import Message, Note, Text, tr
from ..editors.columns_editor import check_state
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

_HOLD_OUT_TIP = Message(
    "Set real rows aside for testing a model, before any step. They are never resampled, are "
    "normalised with the training rows' numbers, and are exported as a second file."
)
_SPLIT_TIP = Message(
    "How test rows are chosen, here and in an evaluation: at random row by row, the latest "
    "ones, or with the rows of one customer or patient together."
)


class _Split(NamedTuple):
    group: str | None = None
    order_by: str | None = None
    in_order: bool = False

    @property
    def title(self) -> str:
        if self.order_by and self.group:
            return tr("latest by {order}, grouped by {group}", order=self.order_by, group=self.group)
        if self.order_by:
            return tr("latest by {order}", order=self.order_by)
        if self.group and self.in_order:
            return tr("last in the file, grouped by {group}", group=self.group)
        if self.group:
            return tr("grouped by {group}", group=self.group)
        return tr("last in the file" if self.in_order else "at random")


class HoldOutControl(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._shown_split = _Split()
        self._listed_for = WeakSet[Stage]()
        """The splits are listed once for each table, since that is slow if it has many columns."""
        self.switch = QCheckBox(tr("Hold out"))
        self.share = named(QSpinBox(minimum=1, maximum=99, singleStep=5, suffix="%"), tr("Share to hold out"))
        self.share.setKeyboardTracking(False)
        self.split = Picker(tr("How test rows are chosen"), self._change_split, 6)
        self.switch.setToolTip(tooltip(_HOLD_OUT_TIP))
        self.split.setToolTip(tooltip(_SPLIT_TIP))
        self.switch.clicked.connect(self._switch)
        self.share.valueChanged.connect(self._change_share)
        row(self.switch, self.share, self.split, on=self).setStretch(2, 1)
        document.recipe_changed.connect(self._show)
        document.result_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        recipe = self._document.recipe
        result = self._document.result
        self.switch.setChecked(recipe.hold_out is not None)
        with QSignalBlocker(self.share):
            self.share.setValue(round((recipe.hold_out or HoldOut()).share * 100))
        self.share.setEnabled(recipe.hold_out is not None)
        guessed = result.split.group if result and result.split.is_guessed and recipe.guess_group else None
        is_ordered = recipe.order_by or recipe.in_order
        group = recipe.group or (guessed.name if guessed and not is_ordered else None)
        self._shown_split = current = _Split(group, recipe.order_by, recipe.in_order)
        if result is None:
            self._listed_for.clear()
            self._offer((), current)
        elif result.opened not in self._listed_for or current != self.split.value:
            self._listed_for = WeakSet([result.opened])
            self._offer(result.opened.columns.values(), current)

    def _offer(self, columns: Iterable[StageColumn], current: _Split) -> None:
        kinds = {candidate.name: candidate.kind for candidate in columns if candidate.role != "target"}
        splits = [
            _Split(),
            *(_Split(order_by=name) for name, kind in kinds.items() if kind == "date"),
            _Split(in_order=True),
            *(_Split(group=name) for name, kind in kinds.items() if kind != "number"),
            *(_Split(order_by=name) for name, kind in kinds.items() if kind in NUMERIC_KINDS),
            current,
        ]
        self.split.offer([(split.title, split) for split in dict.fromkeys(splits)], current)

    def _switch(self, on: bool) -> None:
        recipe = self._document.recipe.with_hold_out(HoldOut().share if on else None)
        self._document.edit(recipe, tr("the hold-out"))

    def _change_share(self, percent: int) -> None:
        if self._document.recipe.hold_out is not None:
            recipe = self._document.recipe.with_hold_out(percent / 100)
            self._document.edit(recipe, tr("the change of hold-out"), gesture="share")

    def _change_split(self, split: _Split) -> None:
        recipe = self._document.recipe
        if split == _Split() and self._shown_split.group:  # The analyst has seen the group, and declines it.
            recipe = recipe.with_group(None)
        recipe = recipe.but(group=split.group).with_order(split.order_by, split.in_order)
        self._document.edit(recipe, tr("the change of split"))


class StepsPanel(QWidget):
    def __init__(self, document: Document, selected: Callable[[], list[str]]) -> None:
        """`selected` returns the columns of the opened table that the analyst has selected."""
        super().__init__()
        self._document = document
        self._selected = selected
        self.list = named(QListWidget(), tr("Steps"))
        self.list.setMinimumHeight(36)
        self.list.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSpacing(1)
        self.list.setIconSize(QSize(16, 16))
        self.list.setWordWrap(True)
        self.list.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.add = button(tr("Add"), self.offer_methods)
        self.add.setIcon(icon("add"))
        up_title = tr("Move the step up ({keys})", keys=keys_text("Ctrl+Up"))
        self.up = tool_button("up", up_title, lambda: self._move_by(-1))
        down_title = tr("Move the step down ({keys})", keys=keys_text("Ctrl+Down"))
        self.down = tool_button("down", down_title, lambda: self._move_by(1))
        self.remove = tool_button("remove", tr("Remove the step (Delete)"), self._remove)
        self.menu = AddMenu(self)
        self.menu.picked.connect(self._add)
        self._empty_hint = label(tr("Add a step to prepare, balance or normalise."), "muted")
        column(self._empty_hint, on=self.list.viewport()).setAlignment(Qt.AlignmentFlag.AlignCenter)
        heading = row(label(tr("Steps"), "heading"), STRETCH, self.up, self.down, self.remove, self.add)
        self.hold_out = HoldOutControl(document)
        column(heading, self.hold_out, self.list, on=self).setSpacing(4)
        for keys, press in ((DELETE_KEYS, self.remove), ("Ctrl+Up", self.up), ("Ctrl+Down", self.down)):
            shortcut(keys, self.list, press.click)
        self.list.currentRowChanged.connect(self._choose)
        self.list.itemClicked.connect(self._click)
        self.list.itemChanged.connect(self._switch)
        self.list.model().rowsMoved.connect(self._follow_drop)
        self._just_switched = False
        for signal in (document.recipe_changed, document.result_changed, document.step_selected):
            signal.connect(self._show)
        self._show()

    def offer_methods(self) -> None:
        self.menu.offer(self._document.plugins.catalogue, below=self.add)

    def whole_height(self) -> int:
        """Return the height that the panel needs to show every step."""
        self.list.doItemsLayout()
        items = map(self.list.item, range(self.list.count()))
        lines = sum(self.list.visualItemRect(item).height() + 2 for item in items)
        return self.add.sizeHint().height() + self.hold_out.sizeHint().height() + 8 + max(lines + 8, 36)

    def _show(self) -> None:
        steps = self._document.recipe.steps
        chosen = self._document.selected_step
        with QSignalBlocker(self.list):
            while self.list.count() > len(steps):
                self.list.takeItem(len(steps))
            for index, step in enumerate(steps):
                self._describe(self.list.item(index) or QListWidgetItem(self.list), index, step)
            self.list.setCurrentRow(-1 if chosen is None else chosen)
        self._empty_hint.setVisible(not steps)
        self.up.setEnabled(bool(chosen))
        self.down.setEnabled(chosen is not None and chosen < len(steps) - 1)
        self.remove.setEnabled(chosen is not None)

    def _describe(self, item: QListWidgetItem, index: int, step: Step) -> None:
        outcome = self._document.outcome(index)
        problem = blocking_note(outcome) if step.enabled else None
        text = f"{index + 1}. {outcome.sentence if outcome else step_title(self._document, step)}"
        item.setText(tr("{step} (failed)", step=text) if problem and problem.level == "error" else text)
        item.setCheckState(check_state(step.enabled))
        item.setIcon(icon(problem.level) if problem else QIcon())
        item.setToolTip(tooltip(problem.sentence if problem else ""))

    def _add(self, entry: StepEntry) -> None:
        document = self._document
        result = document.result
        if result is None or result.recipe != document.recipe:
            document.add_step(entry.step(), entry.title)
            return
        position = position_for(entry, result)
        names = self._selected()
        if len(names) > 1 and entry.traits.picks_columns:  # Any click in the list leaves one column selected.
            edits = ColumnEdits(result, document.plugins.catalogue, 0, names)
            usable = entry.traits.choices(stage_at(result, position))
            if edits.trace.reaches(position) and set(edits.trace.names_at(position)) <= set(usable):
                document.edit(edits.with_method(entry), tr("adding {title}", title=entry.title))
                return
        document.add_step(entry.step(), entry.title, position)

    def _choose(self, index: int) -> None:
        if index >= 0:
            self._document.select_step(index, viewed=index if self.list.count() > 1 else None)

    def _click(self, item: QListWidgetItem) -> None:
        if not self._just_switched:
            self._choose(self.list.row(item))
        self._just_switched = False

    def _switch(self, item: QListWidgetItem) -> None:
        on = item.checkState() == Qt.CheckState.Checked
        index = self.list.row(item)
        self._just_switched = True
        self._document.select_step(index, viewed=None)
        recipe = self._document.recipe.with_step_changed(index, enabled=on)
        self._document.edit(recipe, tr("switching a step on" if on else "switching a step off"))

    def _remove(self) -> None:
        if (index := self._document.selected_step) is not None:
            self._document.edit(self._document.recipe.without_step(index), tr("removing a step"))

    def _move_by(self, places: int) -> None:
        if (index := self._document.selected_step) is not None:
            self._move(index, index + places)

    def _follow_drop(self, _parent: object, start: int, _end: int, _target: object, before: int) -> None:
        to = before - 1 if before > start else before
        QTimer.singleShot(0, self, lambda: self._move(start, to))

    def _move(self, index: int, to: int) -> None:
        self._document.edit(self._document.recipe.with_step_moved(index, to), tr("moving a step"))
        self._document.select_step(to, viewed=None)


class ViewedStepPicker(QWidget):
    """Picks whether the views show the effect of one step or of the whole recipe."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.picker = Picker(tr("Show the effect of"), self._view, letters=16)
        row(label(tr("Effect of"), "muted"), self.picker, on=self, margin=1)
        document.recipe_changed.connect(self._show)
        document.step_selected.connect(self._show)
        self._show()

    def _show(self) -> None:
        titles = [step_title(self._document, step) for step in self._document.recipe.steps]
        steps = [(f"{index + 1}. {title}", index) for index, title in enumerate(titles)]
        self.picker.offer([(tr("All steps"), None), *steps], self._document.viewed_step)

    def _view(self, step: int | None) -> None:
        self._document.select_step(self._document.selected_step if step is None else step, viewed=step)


def blocking_note(outcome: Outcome | None) -> Note | None:
    return next((note for note in outcome.notes if note.blocks), None) if outcome else None


def step_title(document: Document, step: Step) -> Text:
    entry = document.plugins.catalogue.find(step)
    return entry.title if entry else step.method
