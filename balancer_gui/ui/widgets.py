"""Provides the labels, buttons, layouts, shortcuts and base dialogs that the whole window is built from.

They show text literally, so that a value from a table is never taken for HTML.
"""

import html
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar, Literal, TypeVar, cast

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QDialog,
    QDoubleSpinBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSpinBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
    QWidgetAction,
)

from ..messages import Text, tr
from .theme import fading_icon, icon

STRETCH = None
ARROW_WIDTH = 20
"""A click in this many pixels at the end of a column's name opens its menu."""

DELETE_KEYS = ("Del", "Backspace")
"""A Mac's delete key is Backspace."""
SORT_KEYS = ("Ctrl+L", "Ctrl+Space")
"""macOS keeps the second for itself."""

_TextStyle = Literal["", "heading", "title", "figure", "muted", "alarm", "notice"]
Widget = TypeVar("Widget", bound=QWidget)


def single_shot_timer(parent: QObject, milliseconds: int) -> QTimer:
    """Return a timer that fires once, this long after it was last started.

    Under a Turkish locale, PySide6 fails on a constructor's keyword that starts with 'i', such as `interval`.
    """
    timer = QTimer(parent, singleShot=True)
    timer.setInterval(milliseconds)
    return timer


def named(widget: Widget, name: Text) -> Widget:
    """Give the widget the name that a screen reader says, and return it."""
    widget.setAccessibleName(str(name))
    return widget


def label(text: Text = "", style: _TextStyle = "", *, wrap: bool = False) -> QLabel:
    widget = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setText(str(text))
    widget.setProperty("textStyle", style)
    if wrap:
        widget.setMinimumWidth(40)  # One long word must not widen the window.
        widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return widget


def set_text_style(widget: QLabel, style: _TextStyle) -> None:
    if widget.property("textStyle") != style:
        widget.setProperty("textStyle", style)
        widget.style().polish(widget)


def tooltip(text: Text) -> str:
    """Escape the text as HTML, since Qt would otherwise guess whether a tooltip is HTML."""
    return f"<p>{html.escape(str(text))}</p>" if text else ""


def escape_ampersands(text: Text) -> str:
    """Double each &, which buttons and menus would take for a keyboard shortcut."""
    return str(text).replace("&", "&&")


def button(text: Text, clicked: Callable[[], object], *, primary: bool = False) -> QPushButton:
    widget = QPushButton(escape_ampersands(text), autoDefault=False)
    widget.setProperty("primary", primary)
    widget.clicked.connect(lambda: clicked())
    return widget


def tool_button(picture: str, name: Text, clicked: Callable[[], object] | None = None) -> QToolButton:
    widget = named(QToolButton(), name)
    widget.setIcon(fading_icon(picture))
    widget.setToolTip(tooltip(name))
    widget.setProperty("tool", True)
    if clicked:
        widget.clicked.connect(lambda: clicked())
    return widget


def show_percent_sign(box: QSpinBox | QDoubleSpinBox) -> None:
    """Put the sign where the language has it. Turkish writes it before the number."""
    before, _, after = tr("{percent}%", percent="#").partition("#")
    box.setPrefix(before)
    box.setSuffix(after)


class FoldButton(QPushButton):
    """Shows or hides parts that are rarely needed. They start hidden."""

    def __init__(self, text: Text, *parts: QWidget) -> None:
        super().__init__(escape_ampersands(text), autoDefault=False)
        self.setCheckable(True)
        self.setProperty("link", True)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.parts = parts
        self.toggled.connect(self._show_parts)
        self._show_parts(False)

    def _show_parts(self, shown: bool) -> None:
        self.setIcon(icon("unfolded" if shown else "folded"))
        for part in self.parts:
            part.setVisible(shown)


def shortcut(
    keys: str | Sequence[str] | QKeySequence.StandardKey, widget: QWidget, run: Callable[[], object]
) -> None:
    """Bind the keys while the widget has the focus. PySide ignores a context given to the constructor."""
    for key in [keys] if isinstance(keys, str | QKeySequence.StandardKey) else keys:
        QShortcut(key, widget, run).setContext(Qt.ShortcutContext.WidgetShortcut)


def keys_text(keys: str | QKeySequence) -> str:
    """Return the keys as this system names them. Ctrl is ⌘ on macOS."""
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


def show_below(popup: QWidget, opener: QWidget) -> None:
    """Show the pop-up below the widget that opens it, as far as the screen allows."""
    corner = opener.mapToGlobal(opener.rect().bottomLeft())
    screen = opener.screen().availableGeometry()
    left = min(corner.x(), screen.right() - popup.width())
    popup.move(left, min(corner.y(), screen.bottom() - popup.height()))
    popup.show()


def drop_down(opener: QPushButton, content: QWidget, first: QWidget) -> None:
    """Make the button show the content below itself, with the keyboard focus on `first`."""
    menu = QMenu(opener)
    action = QWidgetAction(menu)
    action.setDefaultWidget(content)
    menu.addAction(action)
    menu.aboutToShow.connect(first.setFocus)
    opener.setMenu(menu)


def icon_label(picture: str, meaning: Text) -> QLabel:
    widget = named(QLabel(pixmap=icon(picture).pixmap(16, 16)), meaning)
    widget.setToolTip(str(meaning))
    return widget


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: Text) -> None:
        super().__init__(parent)
        self.setWindowTitle(str(title))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def button_row(self, default: QPushButton, *left: QWidget) -> QBoxLayout:
        """Return a row that ends with Cancel and the default button."""
        default.setDefault(True)
        return row(*left, STRETCH, button(tr("Cancel"), self.reject), default)


class AnswerDialog(Dialog):
    """This dialog asks for something. Each subclass declares `chosen` with the types of its answer."""

    chosen: ClassVar[Signal]

    def ask(self, use: Callable[..., object]) -> None:
        """Open the dialog, and pass its answer to `use` unless it is cancelled."""
        self.chosen.connect(use)
        self.open()

    def answer(self, *answer: object) -> None:
        self.accept()
        self.chosen.emit(*answer)


def dropped_files(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]


def selected_rows(view: QAbstractItemView) -> list[int]:
    """Read the selection by ranges, since Qt is slow to list each of many rows."""
    spans = view.selectionModel().selection().toList()
    return sorted({index for span in spans for index in range(span.top(), span.bottom() + 1)})


def scroll_area(name: Text, *, paper: bool = False) -> QScrollArea:
    area = named(QScrollArea(widgetResizable=True), name)
    area.setProperty("paper", paper)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


def show_in(area: QScrollArea, *parts: QWidget | QLayout | None, margin: int = 6) -> QWidget:
    """Replace what the area shows. The old content goes later, since one of its buttons may be running."""
    # Neither content changes its parent, since that would style all its parts again.
    if (holder := area.widget()) is None:
        holder = as_widget(column())
        holder.setProperty("paper", area.property("paper"))
        area.setWidget(holder)
    for old in holder.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
        old.hide()
        old.deleteLater()
    content = QWidget(holder)
    column(*parts, STRETCH, on=content, margin=margin)
    cast(QLayout, holder.layout()).addWidget(content)
    content.show()
    area.verticalScrollBar().setValue(0)
    return content


def _box_layout(
    kind: type[QHBoxLayout | QVBoxLayout],
    *parts: QWidget | QLayout | None,
    on: QWidget | None = None,
    margin: int = 0,
    spacing: int = 6,
    grow: QWidget | QLayout | None = None,
) -> QBoxLayout:
    """Line the parts up, as the layout of `on` if that is given. The part `grow` takes the spare room."""
    layout = kind()
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, int(part is grow))
        else:
            layout.addWidget(part, int(part is grow))
    if on is not None:
        on.setLayout(layout)
    return layout


row = partial(_box_layout, QHBoxLayout)
column = partial(_box_layout, QVBoxLayout)


def as_widget(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget
