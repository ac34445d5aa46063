"""Defines the one-line editors for a text or an optional number, and the typing timer that others share.

The timer holds a change back until the typing pauses, since each change runs the steps again.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QEvent, QObject, QStringListModel, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QListView, QWidget

from ...engine.plugins.options import Option
from ...engine.result import Outcome
from ...engine.stages.stage import Stage
from ...messages import Refusal, Text, tr
from ..theme import icon
from ..widgets import column, label, row
from .basic_editors import Editor
from .label_counter import LabelCounter
from .typed_values import editable_text, parse_number

PAUSE_MS = 700


class TypingPause(QTimer):
    """This timer runs while an input box has text that the recipe does not have yet.

    It commits the text when it runs out, or when the box loses the focus.
    """

    def __init__(self, box: QWidget, commit: Callable[[], object]) -> None:
        super().__init__(box, singleShot=True)
        self.setInterval(PAUSE_MS)
        self._commit = commit
        self.timeout.connect(commit)
        box.installEventFilter(self)

    def end(self) -> None:
        if self.isActive():
            self.stop()
            self._commit()

    def eventFilter(self, box: QObject, event: QEvent) -> bool:
        """Keep Undo and Redo from the box once the recipe has the text, so that the window gets them."""
        if event.type() == QEvent.Type.FocusOut:
            self.end()
        if event.type() != QEvent.Type.ShortcutOverride or self.isActive():
            return False
        keys = (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)
        return isinstance(event, QKeyEvent) and any(map(event.matches, keys))


def label_completer(parent: QWidget, labels: QStringListModel) -> QCompleter:
    completer = QCompleter(labels, parent, filterMode=Qt.MatchFlag.MatchContains, maxVisibleItems=12)
    completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
    if isinstance(popup := completer.popup(), QListView):
        popup.setUniformItemSizes(True)
        popup.setMinimumWidth(220)
        popup.setLayoutMode(QListView.LayoutMode.Batched)
    return completer


class TypedLine(QLineEdit):
    """This line edit commits its text after a pause, and may offer labels in a drop-down list."""

    committed = Signal(str)

    def __init__(self, name: Text, placeholder: Text = "") -> None:
        super().__init__(placeholderText=str(placeholder))
        self.setAccessibleName(str(name))
        self.pause = TypingPause(self, self._commit)
        self.labels = QStringListModel(self)
        self._completer = label_completer(self, self.labels)
        self._completer.activated.connect(self._choose)
        self._completer.highlighted.connect(lambda _: self.pause.start())  # It changes the text too.
        self.setCompleter(self._completer)
        self._arrow = self.addAction(icon("down"), QLineEdit.ActionPosition.TrailingPosition)
        self._arrow.setText(tr("Show the values"))
        self._arrow.setVisible(False)
        self._arrow.triggered.connect(self._list_labels)
        self.textEdited.connect(lambda: self.pause.start())
        self.returnPressed.connect(self.pause.end)

    def offer(self, labels: Sequence[str]) -> None:
        self.labels.setStringList(labels)
        self._arrow.setVisible(bool(labels))

    def show_text(self, text: str) -> None:
        if text != self.text() and not self.pause.isActive():
            self.setText(text)
            self.setCursorPosition(0)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if not self.text() and self.labels.rowCount():
            self._list_labels()

    def _list_labels(self) -> None:
        self.setFocus()
        self._completer.setCompletionPrefix("")
        self._completer.complete()

    def _choose(self, text: str) -> None:
        self.setText(text)
        self.pause.stop()
        self._commit()

    def _commit(self) -> None:
        self.committed.emit(self.text())


class TextEditor(Editor):
    def __init__(self, option: Option) -> None:
        super().__init__()
        self.line = TypedLine(option.title, option.blank)
        self.line.committed.connect(lambda text: self.changed.emit(text))
        self._offers_labels = option.names == "labels"
        self._labels = LabelCounter(self, lambda: self.line.offer(list(self._labels.counts)))
        row(self.line, on=self)

    def follow(self, stage: Stage, picked: Sequence[str]) -> None:
        if self._offers_labels:
            self._labels.load(stage, picked)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        self.line.show_text(editable_text(value))


class OptionalNumberEditor(Editor):
    def __init__(self, option: Option) -> None:
        super().__init__()
        self._option = option
        self._value = object()
        self.line = TypedLine(option.title, option.blank or tr("not set"))
        self.line.committed.connect(self._commit)
        self.mistake = label("", "alarm", wrap=True)
        column(self.line, self.mistake, on=self).setSpacing(2)
        self.mistake.hide()

    def display(self, value: Any, outcome: Outcome | None) -> None:
        if value != self._value:  # Otherwise a 1,5 that is being typed would turn into 1.5.
            self._value = value
            self.line.show_text(editable_text(value))
            self.mistake.hide()

    def _commit(self, text: str) -> None:
        try:
            self._value = self._parse(text) if text.strip() else None
        except Refusal as refusal:
            self.mistake.setText(str(refusal.message))
            self.mistake.show()
        else:
            self.mistake.hide()
            self.changed.emit(self._value)

    def _parse(self, text: str) -> float:
        option = self._option
        number = parse_number(text)
        too_low = option.minimum is not None and number < option.minimum
        too_high = option.maximum is not None and number > option.maximum
        if too_low or too_high or (option.type == "integer" and number != int(number)):
            allowed = replace(option, optional=False).allowed
            raise Refusal.of("number_not_allowed", "Type {allowed}, or leave the box empty.", allowed=allowed)
        return int(number) if option.type == "integer" else number
