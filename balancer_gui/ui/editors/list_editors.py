"""Defines two editors of a list: one puts a column's labels in order, and the other takes lines of text."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QPlainTextEdit

from ...engine.plugins.options import Option
from ...engine.result import Outcome
from ...engine.stages.stage import Stage
from ...messages import tr
from ..theme import colours
from ..widgets import STRETCH, button, column, label, named, row, shortcut, tool_button, tooltip
from .basic_editors import Editor
from .columns_editor import NameList
from .label_counter import LabelCounter
from .line_editors import TypingPause
from .typed_values import editable_texts

_MOST_GREYED = 1000


class OrderEditor(Editor):
    wide = True

    def __init__(self, option: Option) -> None:
        super().__init__()
        self._order: list[str] = []
        self._listed: list[str] = []
        self._labels = LabelCounter(self, self._fill)
        self.list = NameList(option.title, usual_rows=7, margin=8)
        self.list.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        self.list.model().rowsMoved.connect(self._follow_move)
        self.list.currentRowChanged.connect(self._enable_buttons)
        self.up = tool_button("up", tr("Move the category up"), lambda: self._move(-1))
        self.down = tool_button("down", tr("Move the category down"), lambda: self._move(1))
        shortcut("Ctrl+Up", self.list, self.up.click)
        shortcut("Ctrl+Down", self.list, self.down.click)
        self.reset = button(tr("Reset order"), lambda: self._set_order([]))
        if option.blank:
            self.reset.setToolTip(tooltip(tr("Default order: {order}", order=option.blank)))
        self.hint = label("", "muted", wrap=True)
        title = label(option.title, wrap=True)
        heading = row(title, self.reset, self.up, self.down, spacing=2, grow=title)
        column(heading, self.list, self.hint, on=self).setSpacing(3)
        self._fill()

    def follow(self, stage: Stage, picked: Sequence[str]) -> None:
        self._labels.load(stage, picked)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        if (order := editable_texts(value)) != self._order:
            self._order = order
            self._fill()

    def _fill(self) -> None:
        if (listed := list(dict.fromkeys([*self._order, *self._labels.counts]))) != self._listed:
            self._listed = listed
            self.list.clear()
            self.list.addItems(listed)
        self.list.fit_height()
        self.list.setVisible(bool(listed))
        self._grey_out_unused()
        self._enable_buttons()

    def _grey_out_unused(self) -> None:
        """A label is grey if the order leaves it out, or if no row has it."""
        counts = self._labels.counts
        ordered = set(self._order or self._listed)
        # Many labels have the same count, so each tooltip is worded once.
        tip_for = cache(lambda count: tooltip(tr("Rows: {count}", count=count)))
        for index, name in enumerate(self._listed[:_MOST_GREYED]):
            item = self.list.item(index)
            is_used = name in ordered and name in counts
            item.setData(Qt.ItemDataRole.ForegroundRole, None if is_used else QColor(colours().muted))
            item.setToolTip(tip_for(counts.get(name, 0)))
        if not self._listed:
            self.hint.setText(tr("Choose a column to see its categories."))
        elif len(ordered) < len(self._listed):
            self.hint.setText(
                tr("The last categories are not in the order yet. Move any category to add them.")
            )
        else:
            self.hint.setText(tr("Drag the categories into order, with the first at the top."))

    def _enable_buttons(self) -> None:
        index = self.list.currentRow()
        self.up.setEnabled(index > 0)
        self.down.setEnabled(0 <= index < self.list.count() - 1)
        self.reset.setEnabled(bool(self._order))

    def _move(self, by: int) -> None:
        index = self.list.currentRow()
        self.list.model().moveRow(QModelIndex(), index, QModelIndex(), index + by + (by > 0))
        self.list.scrollToItem(self.list.currentItem())

    def _follow_move(self, _from: QModelIndex, start: int, _last: int, _to: QModelIndex, before: int) -> None:
        self._listed.insert(before - (before > start), self._listed.pop(start))
        self._set_order(list(self._listed))

    def _set_order(self, order: list[str]) -> None:
        self._order = order
        self._fill()
        self.changed.emit(order)


class LinesEditor(Editor):
    wide = True

    def __init__(self, option: Option) -> None:
        super().__init__()
        self._lines: list[str] = []
        self.box = named(QPlainTextEdit(tabChangesFocus=True), option.title)
        self.box.setPlaceholderText(str(option.blank))
        self.box.setFixedHeight(self.fontMetrics().lineSpacing() * 4 + 12)
        self._pause = TypingPause(self.box, self._commit)
        self.box.textChanged.connect(self._pause.start)
        heading = row(label(option.title), STRETCH, label(tr("One per line"), "muted"))
        column(heading, self.box, on=self).setSpacing(3)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        if (lines := editable_texts(value)) != self._lines and not self._pause.isActive():
            self._lines = lines
            self.box.setPlainText("\n".join(lines))
            self._pause.stop()

    def _commit(self) -> None:
        self._lines = [line for line in self.box.toPlainText().split("\n") if line.strip()]
        self.changed.emit(self._lines)
