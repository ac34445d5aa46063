"""Defines the editor where a formula is typed or built, with completion, marked mistakes and a preview."""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, cast

import pyarrow as pa
import pyarrow.compute as pc
from PySide6.QtCore import QSignalBlocker, QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QResizeEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QAbstractItemView, QCompleter, QPlainTextEdit, QTextEdit

from ...api.context import Context
from ...api.formula import Formula
from ...batches.batch import Batch
from ...engine.plugins.options import Option
from ...engine.result import Outcome
from ...engine.stages.preparer_input import ColumnsIn, column_in
from ...engine.stages.shown_cells import shown_cells
from ...engine.stages.stage import Stage
from ...formulas.functions import FUNCTIONS
from ...formulas.mistakes import FormulaMistake
from ...messages import Message, Refusal, Text, UnknownColumns, english, shortened, tr
from ...numerics.progress import Progress
from ..theme import colours
from ..widgets import STRETCH, button, column, label, row, single_shot_timer
from ..workers import Worker
from .basic_editors import Editor
from .condition_builder import ConditionBuilder
from .line_editors import TypingPause
from .typed_values import editable_text

_TOKENS = re.compile(r'"(?:[^"]|"")*"?|\[(?:[^\]]|\]\])*\]?|[\w.]+|\S')
_OPEN_NAME = re.compile(r"\[(?:[^\]]|\]\])*")
_REST_OF_NAME = re.compile(r'[^\[\]"]*\]')
_MOST_COMPLETIONS = 200
_FEWEST_LINES = 2
_MOST_LINES = 5
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_FIRST_ROWS = 5
_PREVIEW_AFTER_MS = 120
_CANNOT_BUILD = Message(
    "This formula cannot be shown as conditions. If you choose a condition here, it replaces the formula."
)


class FormulaBox(QPlainTextEdit):
    edited = Signal()
    committed = Signal()

    def __init__(self, name: Text, placeholder: Text) -> None:
        super().__init__(tabChangesFocus=True, placeholderText=str(placeholder))
        self.setAccessibleName(str(name))
        self.columns: Sequence[str] = ()
        self.pause = TypingPause(self, self.committed.emit)
        self._completions: dict[str, str] = {}
        """It maps what the list shows to what is inserted."""
        self._completion_list = QStringListModel(self)
        self.completer = QCompleter(self._completion_list, self)
        self.completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.completer.setWidget(self)
        self._popup = cast(QAbstractItemView, self.completer.popup())
        self.completer.activated.connect(self._insert)
        self.textChanged.connect(self._follow_edit)
        self._fit_height()

    @property
    def function(self) -> str | None:
        """This is the innermost function whose brackets the cursor is in."""
        calls = []
        for previous, token in pairwise(["", *_TOKENS.findall(self._before_cursor())]):
            if token == "(":
                calls.append(previous.upper())
            elif token == ")":
                calls = calls[:-1]
        return next((name for name in reversed(calls) if name in FUNCTIONS), None)

    def show_text(self, text: str) -> None:
        if text != self.toPlainText():
            with QSignalBlocker(self):
                self.setPlainText(text)
                self.moveCursor(QTextCursor.MoveOperation.End)
            self._fit_height()

    def mark(self, place: tuple[int, int] | None) -> None:
        if place is None:
            self.setExtraSelections([])
            return
        # If something is missing at the end, the last letter is marked.
        start = max(min(place[0], len(self.toPlainText().rstrip()) - 1), 0)
        style = QTextCharFormat()
        tint = QColor(colours().alarm)
        style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        style.setUnderlineColor(tint)
        tint.setAlpha(50)
        style.setBackground(tint)
        marked = QTextEdit.ExtraSelection()
        marked.cursor = self._selection(start, max(place[1], start + 1))
        marked.format = style
        self.setExtraSelections([marked])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._popup.isVisible() and event.key() in (*_ENTER, Qt.Key.Key_Tab):
            self._popup.hide()
            self._insert(self._popup.currentIndex().data())
        elif event.key() in _ENTER and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.pause.end()
        elif event.key() == Qt.Key.Key_Escape:
            self._popup.hide()
        else:
            text = self.toPlainText()
            position = self.textCursor().position()
            super().keyPressEvent(event)
            if self.toPlainText() != text:
                self._complete()
            elif self.textCursor().position() != position:
                self._popup.hide()

    def focusNextPrevChild(self, forward: bool) -> bool:
        """While completions are listed, Tab takes one of them."""
        return not self._popup.isVisible() and super().focusNextPrevChild(forward)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_height()

    def _follow_edit(self) -> None:
        self.mark(None)
        self.pause.start()
        self._fit_height()
        self.edited.emit()

    def _fit_height(self) -> None:
        self.document().documentLayout().blockBoundingRect(self.document().firstBlock())  # This wraps it.
        lines = min(max(self.document().lineCount(), _FEWEST_LINES), _MOST_LINES)
        self.setFixedHeight(self.fontMetrics().lineSpacing() * lines + 12)

    def _complete(self) -> None:
        word = self._typed_word()
        self._completions = _completions_for(word, self.columns) if word else {}
        if not self._completions:
            self._popup.hide()
            return
        self._completion_list.setStringList(list(self._completions))
        self.completer.complete(self.rect())
        self._popup.setCurrentIndex(self.completer.completionModel().index(0, 0))

    def _insert(self, choice: str) -> None:
        if choice in self._completions and (word := self._typed_word()):
            end = len(self._before_cursor())
            rest = _REST_OF_NAME.match(self.toPlainText(), end) if word.startswith("[") else None
            cursor = self._selection(end - len(word), rest.end() if rest else end)
            cursor.insertText(self._completions[choice])
            self.setTextCursor(cursor)

    def _typed_word(self) -> str:
        """Return the name that is being typed, with its opening bracket if it has one."""
        before = self._before_cursor()
        last = "".join(_TOKENS.findall(before)[-1:])
        is_name = _OPEN_NAME.fullmatch(last) or last[:1].isalpha() or last.startswith("_")
        return last if is_name and before.endswith(last) else ""

    def _before_cursor(self) -> str:
        """Return the text before the cursor. Qt counts in UTF-16, where an emoji is two letters, not one."""
        letters = self.toPlainText().encode("utf-16-le", "replace")
        return letters[: 2 * self.textCursor().position()].decode("utf-16-le", "replace")

    def _selection(self, start: int, end: int) -> QTextCursor:
        cursor = QTextCursor(self.document())
        text = self.toPlainText()
        for edge, mode in ((start, QTextCursor.MoveMode.MoveAnchor), (end, QTextCursor.MoveMode.KeepAnchor)):
            cursor.setPosition(len(text[:edge].encode("utf-16-le", "replace")) // 2, mode)
        return cursor


def _completions_for(word: str, columns: Sequence[str]) -> dict[str, str]:
    """Map each matching column or function to the text to insert. Names that start with the word lead."""
    if word.upper() in ("TRUE", "FALSE"):
        return {}
    wanted = word.removeprefix("[").replace("]]", "]").casefold()
    matching = [name for name in columns if wanted in name.casefold()]
    found = [(name.casefold(), Formula.column(name), Formula.column(name)) for name in matching]
    if not word.startswith("["):
        functions = [name for name in FUNCTIONS if name.startswith(word.upper())]
        found += [(name.casefold(), str(FUNCTIONS[name].usage), f"{name}(") for name in functions]
    found.sort(key=lambda match: (match[0] != wanted, not match[0].startswith(wanted)))
    return {text: inserted for _, text, inserted in found[:_MOST_COMPLETIONS]}


@dataclass(frozen=True)
class FormulaPreview:
    text: Text = ""
    is_mistake: bool = False
    place: tuple[int, int] | None = None


def _preview(text: str, stage: Stage, progress: Progress) -> FormulaPreview:
    formula = Formula(text)
    parts = []
    try:
        names = [name for name in formula.reads(ColumnsIn(stage, stage.real)) if name in stage.columns]
        for block in (stage.real, *filter(len, (stage.test, stage.new))):
            batch = Batch(len(block), (), {name: column_in(stage, block, name) for name in names})
            parts.append(formula.values(batch, Context(progress=progress)))
    except FormulaMistake as mistake:
        return FormulaPreview(mistake.message, True, (mistake.start, mistake.end))
    except Refusal as refusal:
        return FormulaPreview(refusal.message, True)
    return FormulaPreview(_summary(parts))


def _summary(parts: list[pa.Array]) -> Message:
    rows = sum(map(len, parts))
    if not rows:
        return Message("The table has no rows at this step.")
    empty = sum(part.null_count for part in parts)
    first_rows = Message("First rows: {cells}", cells=_cells_text(parts[0][:_FIRST_ROWS]))
    if not pa.types.is_boolean(parts[0].type):
        counts = Message("The result is missing for {empty} of {rows:# row|# rows}.", empty=empty, rows=rows)
        return Message.join([first_rows, counts if empty else None], "\n")
    true = sum(pc.sum(part, min_count=0).as_py() for part in parts if part.type == parts[0].type)
    template = Message("True for {true} of {rows:# row|# rows}.")
    if empty:
        template = Message("True for {true} of {rows:# row|# rows}, and missing for {empty}.")
    return Message.join([Message(template, true=true, rows=rows, empty=empty), first_rows], "\n")


def _cells_text(values: pa.Array) -> Message:
    if pa.types.is_floating(values.type):
        cells = ["" if value is None else tr("{value:.5r}", value=value) for value in values.to_pylist()]
    else:
        cells = list(
            map(str, shown_cells(values, "date" if pa.types.is_temporal(values.type) else "text", None))
        )
    return Message.join([shortened(cell, 20) or Message("(missing)") for cell in cells], "; ")


class FormulaEditor(Editor):
    wide = True

    def __init__(self, option: Option) -> None:
        super().__init__()
        self._is_condition = option.names == "rows"
        self._text: str | None = None
        """This is the formula as the recipe has it."""
        self._stage: Stage | None = None
        self._will_replace = False
        """It is set while the builder is shown for a formula that it cannot read, until that is replaced."""
        self._unknown_column_error: Message | None = None
        """The step explains an unknown column better than the preview, since it knows the other steps."""
        self._recent_mistakes = deque[str](maxlen=50)
        self._worker = Worker(self)
        self._preview_timer = single_shot_timer(self, _PREVIEW_AFTER_MS)
        self._preview_timer.timeout.connect(self._start_preview)
        self.switch = button("", self._switch)
        self.builder = ConditionBuilder()
        placeholder = option.blank or Message("Type [ to list the columns, or start typing a function name")
        self.box = FormulaBox(option.title, placeholder)
        self.results = label(wrap=True)
        self.mistake = label("", "alarm", wrap=True)
        self.usage = label("", "muted", wrap=True)
        heading = row(label(option.title), STRETCH, self.builder.add, self.switch)
        column(heading, self.builder, self.box, self.mistake, self.results, self.usage, on=self).setSpacing(3)
        self.mistake.hide()
        self.results.hide()
        self.box.edited.connect(self._preview_timer.start)
        self.box.committed.connect(lambda: self._commit(self.box.toPlainText()))
        self.box.cursorPositionChanged.connect(self._show_usage)
        self.builder.edited.connect(self._preview_timer.start)
        self.builder.committed.connect(self._commit_built)
        self._use_builder(self._is_condition)

    def follow(self, stage: Stage, picked: Sequence[str]) -> None:
        if stage is not self._stage:
            self._stage = stage
            self.box.columns = list(stage.columns)
            self.builder.follow(stage)
            self._start_preview()

    def display(self, value: Any, outcome: Outcome | None) -> None:
        text = editable_text(value)
        error = outcome.error if outcome and isinstance(outcome.refusal, UnknownColumns) else None
        if error != self._unknown_column_error:
            self._unknown_column_error = error
            self._start_preview()
        if text == self._text or self.box.pause.isActive() or self.builder.typing:
            return
        may_build = self._text is None or self._building
        self._text = text
        self._will_replace = False
        self.box.show_text(text)
        fits = self.builder.fill(text)
        self._use_builder(may_build and fits and (self._is_condition or self._building or bool(text.strip())))
        self._start_preview()

    def explains(self, error: Message) -> bool:
        """Count recent mistakes too, since the step's error may be about one that was just corrected."""
        is_unfinished = self._building and not self._text
        was_shown = any(mistake in error.english for mistake in self._recent_mistakes)
        return is_unfinished or was_shown or not self.mistake.isHidden()

    def start_editing(self) -> None:
        if not self._building:
            self.box.setFocus()
        elif (first := self.builder.rows[0]).value.text():
            first.value.setFocus()
            first.value.selectAll()
        else:
            first.column.setFocus()

    def _use_builder(self, on: bool) -> None:
        self._building = on
        self.builder.setVisible(on)
        self.box.setVisible(not on)
        self.switch.setText(tr("Type formula" if on else "Build condition"))
        hint = tr(
            "Type the condition as a formula"
            if on
            else "Build a condition by choosing a column, a comparison and a value"
        )
        self.switch.setToolTip(hint)
        self._show_usage()

    def _switch(self) -> None:
        self.box.pause.end()
        for line in self.builder.rows:
            line.value.pause.end()
        text = self._text or ""
        self._will_replace = not self.builder.fill(text) and not self._building
        self.box.show_text(text)
        self._use_builder(not self._building)
        self._start_preview()
        self.start_editing()

    def _commit_built(self) -> None:
        if not self.builder.mistake and (self.builder.formula or not self._will_replace):
            self._will_replace = False
            self._commit(self.builder.formula)

    def _commit(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.changed.emit(text)

    def _current_formula(self) -> str:
        return self.builder.formula if self._building else self.box.toPlainText()

    def _start_preview(self) -> None:
        self._preview_timer.stop()
        self._worker.cancel()
        text = self._current_formula()
        stage = self._stage
        if self._building and self.builder.mistake:
            self._show(FormulaPreview(self.builder.mistake, is_mistake=True))
        elif self._will_replace and not text:
            self._show(FormulaPreview(_CANNOT_BUILD))
        elif self._building and not text:
            self._show(FormulaPreview(Message("Choose a column, a comparison and a value.")))
        elif stage is None or not text.strip():
            self._show(FormulaPreview())
        else:
            self._worker.submit(
                lambda progress: _preview(text, stage, progress),
                lambda preview: self._show(preview) if text == self._current_formula() else None,
                lambda reason: self._show(FormulaPreview(reason, is_mistake=True)),
            )

    def _show(self, preview: FormulaPreview) -> None:
        if preview.is_mistake and self._unknown_column_error and self._current_formula() == self._text:
            preview = replace(preview, text=self._unknown_column_error)
        if preview.is_mistake and preview.text:
            self._recent_mistakes.append(english(preview.text))
        for part, is_on in ((self.mistake, preview.is_mistake), (self.results, not preview.is_mistake)):
            part.setText(str(preview.text) if is_on else "")
            part.setVisible(bool(part.text()))
        self.box.mark(None if self._building else preview.place)
        self.explanation_changed.emit()

    def _show_usage(self) -> None:
        name = None if self._building else self.box.function
        self.usage.setText(f"{FUNCTIONS[name].usage}: {FUNCTIONS[name].help}" if name else "")
        self.usage.setVisible(name is not None)
