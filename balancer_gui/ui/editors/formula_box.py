"""The box that a formula is typed into. It completes names, and marks the place of a mistake."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QResizeEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QCompleter, QPlainTextEdit, QTextEdit

from ...api.formula import Formula
from ...formulas.functions import FUNCTIONS
from ..theme import colours
from .line_editors import TypingPause

_PIECES = re.compile(r'"(?:[^"]|"")*"?|\[(?:[^\]]|\]\])*\]?|[\w.]+|\S')
_OPEN_NAME = re.compile(r"\[(?:[^\]]|\]\])*")
_REST_OF_NAME = re.compile(r'[^\[\]"]*\]')
_MOST_OFFERED = 200
_FEWEST_LINES, _MOST_LINES = 2, 5
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class FormulaBox(QPlainTextEdit):
    edited = Signal()
    committed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName(name)
        self.columns: Sequence[str] = ()
        self.pause = TypingPause(self, self.committed.emit)
        self._offered: dict[str, str] = {}
        """From what the list shows to what it inserts."""
        self._list = QStringListModel(self)
        self.completer = QCompleter(self._list, self)
        self.completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.completer.setWidget(self)
        self.completer.activated.connect(self._insert)
        self.textChanged.connect(self._note_edit)
        self._fit_height()

    @property
    def function(self) -> str | None:
        """The innermost function whose brackets the cursor is in."""
        calls, previous = [], ""
        for piece in _PIECES.findall(self._before_cursor()):
            if piece == "(":
                calls.append(previous.upper())
            elif piece == ")":
                calls = calls[:-1]
            previous = piece
        return next((name for name in reversed(calls) if name in FUNCTIONS), None)

    def show_text(self, text: str) -> None:
        if text != self.toPlainText():
            self.blockSignals(True)
            self.setPlainText(text)
            self.moveCursor(QTextCursor.MoveOperation.End)
            self.blockSignals(False)
            self._fit_height()

    def mark(self, place: tuple[int, int] | None) -> None:
        if place is None:
            self.setExtraSelections([])
            return
        start = max(min(place[0], len(self.toPlainText().rstrip()) - 1), 0)  # Something may lack at the end.
        look, tint = QTextCharFormat(), QColor(colours().alarm)
        look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        look.setUnderlineColor(tint)
        tint.setAlpha(50)
        look.setBackground(tint)
        marked = QTextEdit.ExtraSelection()
        marked.cursor, marked.format = self._selection(start, max(place[1], start + 1)), look
        self.setExtraSelections([marked])

    def event(self, event: QEvent) -> bool:
        is_windows = event.type() == QEvent.Type.ShortcutOverride and self.pause.leaves_to_window(event)
        return False if is_windows else super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.completer.popup()
        assert popup is not None
        if popup.isVisible() and event.key() in (*_ENTER, Qt.Key.Key_Tab):
            popup.hide()
            self._insert(popup.currentIndex().data())
        elif event.key() in _ENTER and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.pause.end()
        elif event.key() == Qt.Key.Key_Escape:
            popup.hide()
        else:
            before = self.toPlainText(), self.textCursor().position()
            super().keyPressEvent(event)
            if self.toPlainText() != before[0]:
                self._complete()
            elif self.textCursor().position() != before[1]:
                popup.hide()

    def focusNextPrevChild(self, forward: bool) -> bool:
        """While names are on offer, Tab takes one."""
        popup = self.completer.popup()
        return not (popup and popup.isVisible()) and super().focusNextPrevChild(forward)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.pause.end()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_height()

    def _note_edit(self) -> None:
        self.mark(None)
        self.pause.start()
        self._fit_height()
        self.edited.emit()

    def _fit_height(self) -> None:
        self.document().documentLayout().blockBoundingRect(self.document().firstBlock())  # Wraps it now.
        lines = min(max(self.document().lineCount(), _FEWEST_LINES), _MOST_LINES)
        self.setFixedHeight(self.fontMetrics().lineSpacing() * lines + 12)

    def _complete(self) -> None:
        popup, word = self.completer.popup(), self._word()
        assert popup is not None
        self._offered = _completions(word, self.columns) if word else {}
        if not self._offered:
            popup.hide()
            return
        self._list.setStringList(list(self._offered))
        self.completer.complete(self.rect())
        popup.setCurrentIndex(self.completer.completionModel().index(0, 0))

    def _insert(self, shown: str) -> None:
        if shown in self._offered and (word := self._word()):
            end = len(self._before_cursor())
            rest = _REST_OF_NAME.match(self.toPlainText(), end) if word.startswith("[") else None
            cursor = self._selection(end - len(word), rest.end() if rest else end)
            cursor.insertText(self._offered[shown])
            self.setTextCursor(cursor)

    def _word(self) -> str:
        """The name that is being typed, with its opening bracket if it has one."""
        before = self._before_cursor()
        last = "".join(_PIECES.findall(before)[-1:])
        is_name = _OPEN_NAME.fullmatch(last) or last[:1].isalpha() or last.startswith("_")
        return last if is_name and before.endswith(last) else ""

    # Qt counts an emoji as two letters, and Python as one.

    def _before_cursor(self) -> str:
        letters = self.toPlainText().encode("utf-16-le", "replace")
        return letters[: 2 * self.textCursor().position()].decode("utf-16-le", "replace")

    def _selection(self, start: int, end: int) -> QTextCursor:
        cursor, text = QTextCursor(self.document()), self.toPlainText()
        for at, mode in ((start, QTextCursor.MoveMode.MoveAnchor), (end, QTextCursor.MoveMode.KeepAnchor)):
            cursor.setPosition(len(text[:at].encode("utf-16-le", "replace")) // 2, mode)
        return cursor


def _completions(word: str, columns: Sequence[str]) -> dict[str, str]:
    """Names that start with the word come before those that only hold it."""
    if word.upper() in ("TRUE", "FALSE"):
        return {}
    wanted = word.removeprefix("[").replace("]]", "]").casefold()
    holding = [name for name in columns if wanted in name.casefold()]
    found = [(name, Formula.column(name), Formula.column(name)) for name in holding]
    if not word.startswith("["):
        found += [
            (name, f.usage, f"{name}(") for name, f in FUNCTIONS.items() if name.startswith(word.upper())
        ]
    found.sort(key=lambda one: (one[0].casefold() != wanted, not one[0].casefold().startswith(wanted)))
    return {shown: inserted for _, shown, inserted in found[:_MOST_OFFERED]}
