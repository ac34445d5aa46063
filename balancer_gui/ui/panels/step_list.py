"""Shows the recipe's steps, with the selected one's options under it.

A step's menu removes it, moves it, switches it off or shows its effect alone. It can also be dragged.
"""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import (
    QAction,
    QColor,
    QContextMenuEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QAbstractButton, QApplication, QMenu, QScrollArea, QSizePolicy, QWidget

from ...engine.recipes.spec import Step
from ...messages import Message, Text, tr
from ..state.document import Document
from ..theme import colours, icon
from ..widgets import DELETE_KEYS, STRETCH, column, label, row, set_text_style, tool_button, tooltip
from .options_panel import OptionsPanel, blocking_note

_ARROWS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
_EMPTY = Message("There are no steps yet. Add one with the buttons above, and the plot shows what it does.")


class StepLine(QAbstractButton):
    menu_requested = Signal(QPoint)
    arrow_pressed = Signal(int)
    dragged = Signal(QPoint, bool)
    """It carries the pointer's place on the screen, and whether the step was dropped there."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.is_selected = False
        self._pressed_at: QPoint | None = None
        self._is_dragged = False
        self._number = label(style="muted")
        self._sentence = label(wrap=True)
        self._sentence.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self._warning = label()
        self.menu_button = tool_button("menu", tr("Remove, move or switch off this step"), self._ask_for_menu)
        self.menu_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Enter opens the menu.
        policy = self.menu_button.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.menu_button.setSizePolicy(policy)
        parts = (self._number, self._sentence, self._warning, self.menu_button)
        row(*parts, on=self, grow=self._sentence).setContentsMargins(8, 2, 2, 2)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)

    def show_step(self, number: int, sentence: str, level: str, is_on: bool, is_selected: bool) -> None:
        """`level` is that of the note that stops the step, if there is one."""
        self.is_selected = is_selected
        self._number.setText(str(number))
        self._sentence.setText(sentence)
        set_text_style(self._sentence, "" if is_on else "muted")
        self._warning.setVisible(bool(level))
        if level:
            self._warning.setPixmap(icon(level).pixmap(16, 16))
        self.menu_button.setVisible(is_selected)
        self.setAccessibleName(tr("Step {number}: {sentence}", number=number, sentence=sentence))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if is_selected else Qt.FocusPolicy.ClickFocus)
        self.update()

    @property
    def sentence(self) -> str:
        return self._sentence.text()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = colours()
        with QPainter(self) as painter:
            if self.is_selected or self.underMouse():
                painter.fillRect(self.rect(), QColor(theme.chosen if self.is_selected else theme.window))
            if self.hasFocus():
                painter.setPen(QColor(theme.accent))
                painter.drawRect(self.rect().adjusted(1, 1, -1, -1))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (key := Qt.Key(event.key())) in _ARROWS:
            self.arrow_pressed.emit(_ARROWS[key])
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._ask_for_menu()
        else:
            event.ignore()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_requested.emit(event.globalPos())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position().toPoint() if event.button() == Qt.MouseButton.LeftButton else None
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is not None:
            moved = abs(event.position().y() - self._pressed_at.y())
            self._is_dragged |= moved >= QApplication.startDragDistance()
        if self._is_dragged:
            self.setDown(False)
            self.dragged.emit(event.globalPosition().toPoint(), False)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_dragged:
            self.dragged.emit(event.globalPosition().toPoint(), True)
        self._pressed_at = None
        self._is_dragged = False
        super().mouseReleaseEvent(event)

    def _ask_for_menu(self) -> None:
        self.menu_requested.emit(self.mapToGlobal(self.menu_button.geometry().bottomLeft()))


class StepList(QScrollArea):
    def __init__(self, document: Document) -> None:
        super().__init__(widgetResizable=True)
        self._document = document
        self._shown_selection: tuple[int | None, int] = (None, 0)
        self.lines: list[StepLine] = []
        self.setAccessibleName(tr("Steps"))
        self.setProperty("paper", True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._content = QWidget()
        self._content.setProperty("paper", True)
        self.setWidget(self._content)
        self._hint = label(_EMPTY, "muted", wrap=True)
        self._hint.setMargin(10)
        self.options = OptionsPanel(document)
        self._layout = column(self.options, self._hint, STRETCH, on=self._content, spacing=0)
        self._drop_mark = QWidget(self._content)
        self._drop_mark.setObjectName("dropMark")
        self._drop_mark.hide()
        self.menu = QMenu(self)
        self.remove = self._add_command(tr("Remove the step"), self._remove, DELETE_KEYS)
        self.switch = self._add_command("", self._switch, ["Space"])
        self.up = self._add_command(tr("Move up"), partial(self._move_by, -1), ["Ctrl+Up"])
        self.down = self._add_command(tr("Move down"), partial(self._move_by, 1), ["Ctrl+Down"])
        self.menu.addSeparator()
        self.view_alone = self._add_command(tr("Show only this step's effect"), self._view_alone)
        self.view_alone.setCheckable(True)
        for signal in (document.recipe_changed, document.result_changed, document.step_selected):
            signal.connect(self._show)
        self._show()

    def select(self, index: int) -> None:
        if 0 <= index < len(self.lines):
            self._document.select_step(index, viewed=None if self._document.viewed_step is None else index)

    def _add_command(self, text: Text, run: Callable[[int], None], keys: Sequence[str] = ()) -> QAction:
        def run_on_selected() -> None:
            if self._document.selected_step is not None:
                run(self._document.selected_step)

        action = self.menu.addAction(str(text), run_on_selected)
        action.setShortcuts(list(map(QKeySequence, keys)))
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        return action

    def _show(self) -> None:
        steps = self._document.recipe.steps
        selected = self._document.selected_step
        had_focus = any(line.hasFocus() for line in self.lines)
        self._layout.removeWidget(self.options)
        self._make_lines(len(steps))
        for index, step in enumerate(steps):
            self._describe(index, step)
        self._layout.insertWidget(0 if selected is None else selected + 1, self.options)
        self.options.setVisible(selected is not None)
        self._hint.setVisible(not steps)
        if selected is not None:
            self.switch.setText(tr("Switch off" if steps[selected].enabled else "Switch on"))
            self.up.setEnabled(selected > 0)
            self.down.setEnabled(selected < len(steps) - 1)
            self.view_alone.setChecked(self._document.viewed_step is not None)
            if had_focus:
                self.lines[selected].setFocus()
        if self._shown_selection != (selected, len(steps)):
            self._shown_selection = (selected, len(steps))
            QTimer.singleShot(30, self, self._scroll_to_selected)  # The new form must be laid out first.

    def _make_lines(self, count: int) -> None:
        for line in self.lines[count:]:
            self._layout.removeWidget(line)
            line.hide()
            line.deleteLater()
        del self.lines[count:]
        for index in range(len(self.lines), count):
            line = StepLine(self._content)
            line.addActions(self.menu.actions())
            line.clicked.connect(partial(self._follow_click, index))
            line.arrow_pressed.connect(partial(self._follow_arrow, index))
            line.menu_requested.connect(partial(self._show_menu, index))
            line.dragged.connect(partial(self._follow_drag, index))
            self._layout.insertWidget(index, line)
            self.lines.append(line)
            line.show()

    def _describe(self, index: int, step: Step) -> None:
        outcome = self._document.outcome(index)
        problem = blocking_note(outcome) if step.enabled else None
        sentence = str(outcome.sentence if outcome else self._document.title_of(step))
        if not step.enabled:
            sentence = tr("{step} (switched off)", step=sentence)
        elif problem and problem.level == "error":
            sentence = tr("{step} (not applied)", step=sentence)
        is_selected = index == self._document.selected_step
        line = self.lines[index]
        line.show_step(index + 1, sentence, problem.level if problem else "", step.enabled, is_selected)
        columns = Message("{names}", names=list(outcome.fitted.columns if outcome else ()))
        line.setToolTip(tooltip(problem.sentence if problem else columns))

    def _scroll_to_selected(self) -> None:
        if (index := self._document.selected_step) is not None:
            self.ensureVisible(0, self.options.geometry().bottom(), 0, 0)
            self.ensureVisible(0, self.lines[index].y(), 0, 0)

    def _follow_click(self, index: int, _checked: bool = False) -> None:
        self.select(index)

    def _follow_arrow(self, index: int, places: int) -> None:
        self.select(index + places)

    def _show_menu(self, index: int, place: QPoint) -> None:
        self.select(index)
        self.menu.popup(place)

    def _follow_drag(self, index: int, pointer: QPoint, is_dropped: bool) -> None:
        y = self._content.mapFromGlobal(pointer).y()
        above = sum(line.geometry().center().y() < y for line in self.lines)
        last = self.options if self._document.selected_step == len(self.lines) - 1 else self.lines[-1]
        top = self.lines[above].y() if above < len(self.lines) else last.geometry().bottom()
        self._drop_mark.setGeometry(0, top, self._content.width(), 2)
        self._drop_mark.setVisible(not is_dropped)
        self._drop_mark.raise_()
        self.ensureVisible(0, y, 0, 10)
        if is_dropped:
            self._move(index, above - 1 if above > index else above)

    def _remove(self, index: int) -> None:
        self._document.edit(self._document.recipe.without_step(index), Message("removing a step"))

    def _switch(self, index: int) -> None:
        on = not self._document.recipe.steps[index].enabled
        recipe = self._document.recipe.with_step_changed(index, enabled=on)
        self._document.edit(recipe, Message("switching a step on" if on else "switching a step off"))

    def _view_alone(self, index: int) -> None:
        self._document.select_step(index, viewed=index if self._document.viewed_step is None else None)

    def _move_by(self, places: int, index: int) -> None:
        self._move(index, index + places)

    def _move(self, index: int, to: int) -> None:
        self._document.edit(self._document.recipe.with_step_moved(index, to), Message("moving a step"))
        self._document.select_step(to, viewed=None)
