"""Editors for a list of labels, which is put in order, and for a list of plain texts."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QEvent, QModelIndex, QObject, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QListWidget, QPlainTextEdit

from ...engine.plugins.options import Option
from ...engine.result import Outcome
from ...engine.stages.stage import Stage
from ..theme import colours
from ..widgets import (
    STRETCH,
    ask_for_height,
    button,
    column,
    label,
    named,
    row,
    shortcut,
    tool_button,
    tooltip,
)
from .basic_editors import Editor
from .label_source import LabelSource
from .line_editors import TypingPause
from .typed_values import as_typed

_MOST_ROWS = 7
_MOST_MARKED = 1000


def _texts(value: Any) -> list[str]:
    return [as_typed(item) for item in value] if isinstance(value, list) else []


class OrderEditor(Editor):
    wide = True

    def __init__(self, option: Option) -> None:
        super().__init__()
        self._order: list[str] = []
        self._listed: list[str] = []
        self._labels = LabelSource(self, self._fill)
        self.list = named(QListWidget(), str(option.title))
        self.list.setUniformItemSizes(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        self.list.model().rowsMoved.connect(self._moved)
        self.list.currentRowChanged.connect(self._enable)
        self.up = tool_button("up", "Move the label up", lambda: self._move(-1))
        self.down = tool_button("down", "Move the label down", lambda: self._move(1))
        for keys, press in (("Ctrl+Up", self.up), ("Ctrl+Down", self.down)):
            shortcut(keys, self.list, press.click)
        self.reset = button(f"Back to {option.blank}" if option.blank else "Reset", lambda: self._set([]))
        self.hint = label("", "muted", wrap=True)
        heading = row(label(str(option.title)), STRETCH, self.reset, self.up, self.down)
        column(heading, self.list, self.hint, on=self).setSpacing(3)
        self._fill()

    def follow(self, stage: Stage, picked: Sequence[str]) -> None:
        self._labels.load(stage, picked)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        if (order := _texts(value)) != self._order:
            self._order = order
            self._fill()

    def _fill(self) -> None:
        if (listed := list(dict.fromkeys([*self._order, *self._labels.counts]))) != self._listed:
            self._listed = listed
            self.list.clear()
            self.list.addItems(listed)
        height = max(self.list.sizeHintForRow(0), 16)
        ask_for_height(self.list, height * len(listed) + 8, height * _MOST_ROWS + 8)
        self.list.setVisible(bool(listed))
        self._mark()
        self._enable()

    def _mark(self) -> None:
        """Grey is for a label that the order leaves out, or that no row has."""
        counts, ordered = self._labels.counts, set(self._order or self._listed)
        for at, name in enumerate(self._listed[:_MOST_MARKED]):
            item, usual = self.list.item(at), name in ordered and name in counts
            item.setData(Qt.ItemDataRole.ForegroundRole, None if usual else QColor(colours().muted))
            item.setToolTip(tooltip(f"Rows: {counts.get(name, 0):,}"))
        if not self._listed:
            self.hint.setText("Choose a column to see its labels.")
        elif len(ordered) < len(self._listed):
            self.hint.setText("The last labels are not in the order yet. Move any label to add them.")
        else:
            self.hint.setText("Drag the labels into order, the first at the top.")

    def _enable(self) -> None:
        at = self.list.currentRow()
        self.up.setEnabled(at > 0)
        self.down.setEnabled(0 <= at < self.list.count() - 1)
        self.reset.setEnabled(bool(self._order))

    def _move(self, by: int) -> None:
        at, root = self.list.currentRow(), QModelIndex()
        self.list.model().moveRow(root, at, root, at + by + (by > 0))
        self.list.scrollToItem(self.list.currentItem())

    def _moved(self, _from: QModelIndex, at: int, _last: int, _to: QModelIndex, before: int) -> None:
        self._listed.insert(before - (before > at), self._listed.pop(at))
        self._set(list(self._listed))

    def _set(self, order: list[str]) -> None:
        self._order = order
        self._fill()
        self.changed.emit(order)


class LinesEditor(Editor):
    wide = True

    def __init__(self, option: Option) -> None:
        super().__init__()
        self._lines: list[str] = []
        self.box = named(QPlainTextEdit(tabChangesFocus=True), str(option.title))
        self.box.setPlaceholderText(str(option.blank))
        self.box.setFixedHeight(self.fontMetrics().lineSpacing() * 4 + 12)
        self._pause = TypingPause(self, self._commit)
        self.box.textChanged.connect(self._pause.start)
        self.box.installEventFilter(self)
        heading = row(label(str(option.title)), STRETCH, label("One on each line", "muted"))
        column(heading, self.box, on=self).setSpacing(3)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        if (lines := _texts(value)) != self._lines and not self._pause.isActive():
            self._lines = lines
            self.box.setPlainText("\n".join(lines))
            self._pause.stop()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self._pause.end()
        return self._pause.leaves_to_window(event)

    def _commit(self) -> None:
        self._lines = [line for line in self.box.toPlainText().split("\n") if line.strip()]
        self.changed.emit(self._lines)
