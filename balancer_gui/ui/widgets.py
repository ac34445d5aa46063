"""Small widgets in the window's style. Each shows a table's text as it is, never as markup."""

import html
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, TypeVar, cast

import pyarrow as pa
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QTableWidget,
    QTableWidgetItem,
    QToolButton,
    QVBoxLayout,
    QWidget,
    QWidgetAction,
)

from ..numerics import arrow
from ..tables.writing.delimited_writer import with_formulas_guarded
from .theme import fading_icon, icon

STRETCH = None
ARROW_WIDTH = 20
"""The end of a column's name, where a click opens its menu."""

WHOLE_HEIGHT = "whole_height"
DELETE_KEYS = ("Del", "Backspace")
"""A Mac's delete key is Backspace."""
SORT_KEYS = ("Ctrl+L", "Ctrl+Space")
"""macOS keeps the second for itself."""

Widget = TypeVar("Widget", bound=QWidget)


def named(widget: Widget, name: str) -> Widget:
    """With the name that a screen reader says."""
    widget.setAccessibleName(name)
    return widget


def label(
    text: str = "",
    look: Literal["", "heading", "title", "figure", "muted", "alarm"] = "",
    *,
    wrap: bool = False,
) -> QLabel:
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    widget.setProperty("look", look)
    if wrap:
        widget.setMinimumWidth(40)  # One long word must not widen the window.
        widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return widget


def set_look(widget: QLabel, look: Literal["", "alarm"]) -> None:
    if widget.property("look") != look:
        widget.setProperty("look", look)
        widget.style().polish(widget)


def tooltip(text: str) -> str:
    """Tooltips guess whether they hold HTML, so they are always given HTML."""
    return f"<p>{html.escape(text)}</p>" if text else ""


def escape_ampersands(text: str) -> str:
    """Buttons and menus take & for a keyboard shortcut."""
    return text.replace("&", "&&")


def button(text: str, clicked: Callable[[], object], *, primary: bool = False) -> QPushButton:
    widget = QPushButton(escape_ampersands(text))
    widget.setProperty("primary", primary)
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: clicked())
    return widget


def tool_button(picture: str, name: str, clicked: Callable[[], object] | None = None) -> QToolButton:
    widget = QToolButton()
    widget.setIcon(fading_icon(picture))
    widget.setToolTip(tooltip(name))
    widget.setAccessibleName(name)
    widget.setProperty("tool", True)
    if clicked:
        widget.clicked.connect(lambda: clicked())
    return widget


def shortcut(
    keys: str | Sequence[str] | QKeySequence.StandardKey, widget: QWidget, run: Callable[[], object]
) -> None:
    """Only while the widget has the focus. PySide ignores that when it is given to the constructor."""
    for one in [keys] if isinstance(keys, str | QKeySequence.StandardKey) else keys:
        QShortcut(one, widget, run).setContext(Qt.ShortcutContext.WidgetShortcut)


def keys_text(keys: str | QKeySequence) -> str:
    """As this system names them: Ctrl is ⌘ on macOS."""
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


def show_below(popup: QWidget, opener: QWidget) -> None:
    """As far as the screen allows."""
    corner, screen = opener.mapToGlobal(opener.rect().bottomLeft()), opener.screen().availableGeometry()
    popup.move(
        min(corner.x(), screen.right() - popup.width()), min(corner.y(), screen.bottom() - popup.height())
    )
    popup.show()


def drop_down(opener: QPushButton, content: QWidget, first: QWidget) -> None:
    """The button shows the content below itself, and gives `first` the keyboard."""
    menu = QMenu(opener)
    action = QWidgetAction(menu)
    action.setDefaultWidget(content)
    menu.addAction(action)
    menu.aboutToShow.connect(first.setFocus)
    opener.setMenu(menu)


def icon_label(picture: str, meaning: str) -> QLabel:
    widget = named(QLabel(pixmap=icon(picture).pixmap(16, 16)), meaning)
    widget.setToolTip(meaning)
    return widget


def copy_cell(text: str) -> None:
    """Copy one cell, guarded, since it may be pasted into a spreadsheet."""
    QApplication.clipboard().setText(with_formulas_guarded(pa.array([text], arrow.TEXT))[0].as_py())


class ReadOnlyTable(QTableWidget):
    """A small table to read."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setMaximumSectionSize(340)
        self.horizontalHeader().setStretchLastSection(True)

    def fill(self, rows: Sequence[Sequence[str]]) -> None:
        """The first row is the header."""
        self.clearContents()
        self.setRowCount(len(rows[1:]))
        self.setColumnCount(len(rows[0]) if rows else 0)
        self.setHorizontalHeaderLabels(list(rows[0]) if rows else [])
        for at, cells in enumerate(rows[1:]):
            for position, cell in enumerate(cells):
                self.setItem(at, position, QTableWidgetItem(cell))
        self.resizeColumnsToContents()
        for position in range(self.columnCount() - 1):
            self.setColumnWidth(position, self.columnWidth(position) + 10)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy) and (item := self.currentItem()):
            copy_cell(item.text())
        else:
            super().keyPressEvent(event)

    def fit_height(self, most_rows: int) -> None:
        rows = min(self.rowCount(), most_rows) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(rows + self.horizontalHeader().sizeHint().height() + 18)


def ask_for_height(view: QAbstractItemView, whole: int, usual: int) -> None:
    """In a step's options, a list gets as much of its whole height as there is room for."""
    if view.property(WHOLE_HEIGHT) != whole:
        view.setProperty(WHOLE_HEIGHT, whole)
        view.setFixedHeight(min(whole, usual))
        view.updateGeometry()


def selected_rows(view: QAbstractItemView) -> list[int]:
    """By spans, since Qt is slow to list each of many rows."""
    spans = view.selectionModel().selection().toList()
    return sorted({at for span in spans for at in range(span.top(), span.bottom() + 1)})


def row(*parts: QWidget | QLayout | None, on: QWidget | None = None, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, on, margin)


def column(*parts: QWidget | QLayout | None, on: QWidget | None = None, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, on, margin)


def scroll_area(name: str, *, paper: bool = False) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setAccessibleName(name)
    area.setProperty("paper", paper)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


def show_in(area: QScrollArea, *parts: QWidget | QLayout | None, margin: int = 6) -> QWidget:
    """Replace what the area shows. The old content goes later, since one of its buttons may be running."""
    # Neither content changes its parent, since that would style all its parts again.
    if (holder := area.widget()) is None:
        holder = QWidget()
        holder.setProperty("paper", area.property("paper"))
        column(on=holder)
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


def _filled(
    layout: QBoxLayout, parts: Iterable[QWidget | QLayout | None], on: QWidget | None, margin: int
) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(6)
    for part in parts:
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    if on is not None:
        on.setLayout(layout)
    return layout
