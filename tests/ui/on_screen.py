"""Lists the controls and the words that a window shows, and the text that it cuts off."""

import re
import sys
from unittest.mock import patch

import pyqtgraph as pg
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QGraphicsTextItem,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QRadioButton,
    QScrollArea,
    QSlider,
    QTabBar,
    QTableView,
    QToolButton,
    QWidget,
)

_CONTROLS = (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QTabBar,
)


def _visible_parts(window):
    parts = window.findChildren(QWidget)
    return [part for part in parts if part.window() is window and not part.visibleRegion().isEmpty()]


def _is_inside_a_control(widget):
    """Qt builds some controls from others, such as the text field of a spin box."""
    return isinstance(widget.parentWidget(), QAbstractSpinBox | QComboBox | QLineEdit | QAbstractItemView)


def controls(window):
    """Return every button, tab, box, slider and list, also if it is disabled. Charts are not controls."""
    found = []
    for part in _visible_parts(window):
        if isinstance(part, _CONTROLS) and not _is_inside_a_control(part):
            found += [part] * (part.count() if isinstance(part, QTabBar) else 1)
    return found


def name_of(control):
    """Return what a screen reader calls it."""
    return control.accessibleName() or (control.text() if isinstance(control, QAbstractButton) else "")


def words(window, own_names=()):
    """Return the words and numbers on show, apart from the menu bar, tick labels and `own_names`."""
    texts = [text for part in _visible_parts(window) for text in _texts_of(part)]
    draw = QPainter.drawText

    def draw_and_record(painter, *arguments):
        if not sys._getframe(1).f_globals["__name__"].startswith("pyqtgraph"):
            texts.extend(text for text in arguments if isinstance(text, str))
        return draw(painter, *arguments)

    with patch.object(QPainter, "drawText", draw_and_record):
        window.grab()
    found = [word.strip("'.,:;()") for text in texts for word in text.split()]
    return [word for word in found if re.search(r"\w", word) and word not in own_names]


def _texts_of(part):
    if isinstance(part, QToolButton):
        return [part.text()] if part.toolButtonStyle() != Qt.ToolButtonStyle.ToolButtonIconOnly else []
    if isinstance(part, QLabel | QAbstractButton):
        return [part.text()]
    if isinstance(part, QLineEdit):
        return [part.text() or part.placeholderText()]
    if isinstance(part, QComboBox):
        return [part.currentText()]
    if isinstance(part, QTabBar):
        return map(part.tabText, range(part.count()))
    if isinstance(part, QHeaderView):
        return [part.model().headerData(at, part.orientation()) or "" for at in range(part.count())]
    if isinstance(part, QAbstractItemView):
        model = part.model()
        width = model.columnCount() if isinstance(part, QTableView) else 1
        cells = [model.index(row, at) for row in range(min(model.rowCount(), 99)) for at in range(width)]
        return [
            cell.data() or "" for cell in cells if part.viewport().rect().intersects(part.visualRect(cell))
        ]
    if isinstance(part, pg.GraphicsView):
        items = [item for item in part.items() if isinstance(item, QGraphicsTextItem) and item.isVisible()]
        return [item.toPlainText() for item in items]
    return []


def cut_off(window):
    """Return the text of each label and button that is too small for it, or that sticks out sideways."""
    found = []
    for part in _visible_parts(window):
        if isinstance(part, QLabel) and part.wordWrap():
            is_cut = part.heightForWidth(part.width()) > part.height()
        elif type(part) is QLabel or isinstance(part, QPushButton | QCheckBox | QRadioButton | QTabBar):
            is_cut = part.sizeHint().width() > part.width()
        else:
            continue
        text = " ".join(_texts_of(part))
        if text and (is_cut or _sticks_out(part)):
            found.append(text)
    return found


def _sticks_out(part):
    holder = part.parentWidget()
    while not (holder.isWindow() or isinstance(holder, QScrollArea)):
        holder = holder.parentWidget()
    place = QRect(part.mapTo(holder, part.rect().topLeft()), part.size())
    return place.right() > (holder if holder.isWindow() else holder.viewport()).width()
