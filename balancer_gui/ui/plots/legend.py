"""Shows a legend whose entries hide or show a class, or the real, synthetic, removed or test rows."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from ...engine.stages.stage import Part
from ...messages import Message, shortened_apart, tr
from ...view_data.groups import Groups
from ..theme import LIGHT, Colours
from ..widgets import tooltip
from .marks import ORIGIN_NAMES, marker, marker_icon

_Names = dict[Part, Message]
_Key = int | Part
_ICON = 16
_PAD = 4
_ARROWS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class Entry(NamedTuple):
    text: str
    icon: QIcon


class Legend(QWidget):
    """It is one stop for the keyboard: the arrows choose an entry, and Space hides or shows its rows."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.hidden: frozenset[_Key] = frozenset()
        self.entries: dict[_Key, Entry] = {}
        self.places: dict[_Key, QRect] = {}
        self._shown: object = None
        self._colours = LIGHT
        self._current = 0
        self.setAccessibleName(tr("Legend"))
        self.setToolTip(tooltip(tr("Click an entry to hide or show its rows.")))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumWidth(100)
        self._place_entries()

    def show_entries(
        self, groups: Groups, parts: Sequence[Part], colours: Colours, titles: _Names = ORIGIN_NAMES
    ) -> None:
        if self._shown == (groups, parts, colours, titles):
            return
        self._shown = (groups, parts, colours, titles)
        self._colours = colours
        self._current = 0
        self.entries = {}
        for group, name in enumerate(shortened_apart(list(map(str, groups.names)), 36)):
            self.entries[group] = Entry(name, marker_icon(marker(colours, groups, group, "real", 9)))
        for part in parts if len(parts) > 1 or self.hidden.intersection(parts) else ():
            self.entries[part] = Entry(str(titles[part]), marker_icon(marker(colours, groups, None, part, 9)))
        self._place_entries()
        self._describe()

    def show_all(self) -> None:
        self.hidden = frozenset()
        self._shown = None

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_entries()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for key, place in self.places.items():
            if place.contains(event.position().toPoint()):
                self._switch(key)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (key := Qt.Key(event.key())) in _ARROWS and self.entries:
            self._current = (self._current + _ARROWS[key]) % len(self.entries)
            self._describe()
        elif key in (Qt.Key.Key_Space, Qt.Key.Key_Return) and self.entries:
            self._switch(list(self.entries)[self._current])
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        font = self.font()
        middle = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
        with QPainter(self) as painter:
            for index, (key, entry) in enumerate(self.entries.items()):
                place = self.places[key]
                entry.icon.paint(painter, QRect(place.left() + _PAD, place.top(), _ICON, place.height()))
                font.setStrikeOut(key in self.hidden)
                painter.setFont(font)
                painter.setPen(QColor(self._colours.muted if key in self.hidden else self._colours.ink))
                painter.drawText(place.adjusted(_ICON + 2 * _PAD, 0, 0, 0), middle, entry.text)
                if self.hasFocus() and index == self._current:
                    painter.setPen(QColor(self._colours.accent))
                    painter.drawRect(place.adjusted(0, 0, -1, -1))

    def _place_entries(self) -> None:
        """Fill each line with as many entries as fit, and centre it."""
        height = self.fontMetrics().height() + 2 * _PAD
        lines: list[dict[_Key, QRect]] = [{}]
        left = 0
        for key, entry in self.entries.items():
            width = self.fontMetrics().horizontalAdvance(entry.text) + _ICON + 5 * _PAD
            if left and left + width > self.width():
                lines.append({})
                left = 0
            lines[-1][key] = QRect(left, (len(lines) - 1) * height, width, height)
            left += width
        self.places = {}
        for line in lines:
            indent = max(self.width() - sum(place.width() for place in line.values()), 0) // 2
            self.places |= {key: place.translated(QPoint(indent, 0)) for key, place in line.items()}
        self.setFixedHeight(len(lines) * height)
        self.update()

    def _switch(self, key: _Key) -> None:
        self.hidden ^= {key}
        self._describe()
        self.changed.emit()

    def _describe(self) -> None:
        """Tell a screen reader about the current entry, and repaint."""
        for key, entry in list(self.entries.items())[self._current : self._current + 1]:
            template = Message("{name}: hidden" if key in self.hidden else "{name}: shown")
            self.setAccessibleDescription(tr(template, name=entry.text))
        self.update()
