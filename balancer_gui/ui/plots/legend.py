"""Shows the key to a figure's lines and markers, and a legend whose entries also hide or show their rows."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QLineF, QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from ...engine.stages.stage import Part
from ...messages import Message, shortened_apart, tr
from ...view_data.groups import Groups
from ..theme import LIGHT, PRINT, Colours
from ..widgets import tooltip
from .marks import ORIGIN_NAMES, draw_marker, marker, page_pen
from .wrapping import wrapped

_Names = dict[Part, Message]
_Key = int | Part
_MARKER_WIDTH = 16
_LINE_WIDTH = 28
_PAD = 4
_ARROWS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class Entry(NamedTuple):
    text: str
    marker: Mapping[str, Any] | None = None
    line: QPen | None = None

    @property
    def indent(self) -> int:
        """This is the room before the text, for a sample of the line or the marker."""
        if self.line is not None:
            return _LINE_WIDTH + 2 * _PAD
        return _MARKER_WIDTH + 2 * _PAD if self.marker else 0


class Key(QWidget):
    """It fills each line with as many entries as fit. An entry that is wider than a line wraps."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: dict[_Key, Entry] = {}
        self.places: dict[_Key, QRect] = {}
        self._colours = LIGHT
        self.setAccessibleName(tr("Legend"))
        self.setMinimumWidth(100)
        self.place_entries()

    def show_key(self, entries: Sequence[Entry], colours: Colours) -> None:
        self._colours = colours
        self.entries = dict(enumerate(entries))
        self.setAccessibleDescription("; ".join(entry.text for entry in entries))
        self.place_entries()

    def height_at(self, width: int) -> int:
        bottoms = (place.bottom() + 1 for place in self._places_at(width).values())
        return max(bottoms, default=self.fontMetrics().height()) + _PAD

    def place_entries(self) -> None:
        self.places = self._places_at(self.width())
        self.setFixedHeight(self.height_at(self.width()))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.place_entries()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for key in self.entries:
                self._paint_entry(painter, key)

    def _paint_entry(self, painter: QPainter, key: _Key, is_off: bool = False) -> None:
        entry = self.entries[key]
        place = QRectF(self.places[key])
        sample = QLineF(_PAD, 0, entry.indent - _PAD, 0).translated(place.left(), place.center().y())
        if entry.line is not None:
            painter.setPen(page_pen(entry.line))
            painter.drawLine(sample)
        if entry.marker:
            draw_marker(painter, entry.marker, sample.center())
        font = self.font()
        font.setStrikeOut(is_off)
        painter.setFont(font)
        painter.setPen(QColor(self._colours.muted if is_off else self._colours.ink))
        text = "\n".join(self._lines_of(entry, self.width()))
        painter.drawText(place.adjusted(entry.indent, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)

    def _lines_of(self, entry: Entry, width: int) -> list[str]:
        room = width - entry.indent - 3 * _PAD
        return wrapped(entry.text, self.fontMetrics(), room, 5 if self._colours is PRINT else 1)

    def _places_at(self, width: int) -> dict[_Key, QRect]:
        metrics = self.fontMetrics()
        lines: list[dict[_Key, QRect]] = [{}]
        left = 0
        top = 0
        for key, entry in self.entries.items():
            texts = self._lines_of(entry, width)
            length = max(map(metrics.horizontalAdvance, texts)) + entry.indent + 3 * _PAD
            if left and left + length > width:
                top = max(place.bottom() + 1 for place in lines[-1].values())
                lines.append({})
                left = 0
            lines[-1][key] = QRect(left, top, length, len(texts) * metrics.lineSpacing() + _PAD)
            left += length
        spare = [max(width - sum(place.width() for place in line.values()), 0) for line in lines]
        if len(lines) > 2:  # A long list is easier to read from one left edge.
            spare = [min(spare)] * len(lines)
        return {
            key: place.translated(QPoint(room // 2, 0))
            for line, room in zip(lines, spare, strict=True)
            for key, place in line.items()
        }


class Legend(Key):
    """It is one stop for the keyboard: the arrows choose an entry, and Space hides or shows its rows."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.hidden: frozenset[_Key] = frozenset()
        self._shown: object = None
        self._current = 0
        self.setToolTip(tooltip(tr("Click an entry to hide or show its rows.")))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def show_entries(
        self, groups: Groups, parts: Sequence[Part], colours: Colours, titles: _Names = ORIGIN_NAMES
    ) -> None:
        """In print, the target is named, classes are named in full, and hidden entries are left out."""
        if self._shown == (groups, parts, colours, titles):
            return
        self._shown = (groups, parts, colours, titles)
        self._colours = colours
        self._current = 0
        self.entries = {}
        if colours is PRINT and groups.target:
            self.explain(Entry(tr("{target}:", target=groups.target)))
        for group, name in enumerate(
            shortened_apart(list(map(str, groups.names)), 200 if colours is PRINT else 36)
        ):
            self.entries[group] = Entry(name, marker(colours, groups, group, "real", 9))
        for part in parts if len(parts) > 1 or self.hidden.intersection(parts) else ():
            self.entries[part] = Entry(str(titles[part]), marker(colours, groups, None, part, 9))
        if colours is PRINT:
            self.entries = {key: entry for key, entry in self.entries.items() if key not in self.hidden}
        self.place_entries()
        self._describe()

    def explain(self, entry: Entry) -> None:
        """Add an entry that stands for no rows. Print needs it for what the window says in a caption."""
        self.entries[min([0, *(key for key in self.entries if isinstance(key, int))]) - 1] = entry

    def show_all(self) -> None:
        self.hidden = frozenset()
        self._shown = None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for key, place in self.places.items():
            if event.button() == Qt.MouseButton.LeftButton and place.contains(event.position().toPoint()):
                self._switch(key)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (key := Qt.Key(event.key())) in _ARROWS and self.entries:
            self._current = (self._current + _ARROWS[key]) % len(self.entries)
            self._describe()
        elif key in (Qt.Key.Key_Space, Qt.Key.Key_Return) and self.entries:
            self._switch(list(self.entries)[self._current])
        else:
            super().keyPressEvent(event)

    def _paint_entry(self, painter: QPainter, key: _Key, is_off: bool = False) -> None:
        super()._paint_entry(painter, key, is_off=key in self.hidden)
        if self.hasFocus() and key == list(self.entries)[self._current]:
            painter.setPen(QColor(self._colours.accent))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(QRectF(self.places[key]).adjusted(0.5, 0.5, -0.5, -0.5))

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
