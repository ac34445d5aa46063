"""Draws a bar of each class's size before and after the steps. A click on one opens the class's menu."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QWidget

from ...messages import Message, tr
from ...view_data.comparison import sides
from ...view_data.groups import Groups
from ..editors.class_size_editors import size_change
from ..plots.marks import draw_hatched, group_colour
from ..plots.picture import Picture
from ..plots.wrapping import wrapped
from ..state.document import Document
from ..theme import Colours
from ..widgets import column, label, scroll_area, tooltip

_MOST_BARS_IN_SIGHT = 4
_MOST_BARS_IN_PRINT = 50
_HELP = Message(
    "The training rows in each class. The thin bar is the size before the steps, and the hatched part is "
    "the added rows. Click a class to merge or remove it."
)


@dataclass(frozen=True)
class Bar:
    name: str
    group: int
    before: int
    real: int
    after: int

    @property
    def sizes(self) -> str:
        return size_change(self.before, self.after)


class ClassSizes(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.chart = _ClassChart()
        self._area = scroll_area(tr("Class sizes"))
        self._area.setWidget(self.chart)
        self._area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.chart.highlighted.connect(lambda y: self._area.ensureVisible(0, y, 0, self.chart.pitch))
        self._no_target = label(tr("To balance classes, choose a target."), "muted", wrap=True)
        column(self._area, self._no_target, on=self)
        for signal in (document.result_changed, document.step_selected, document.preview_changed):
            signal.connect(self._show)
        self._show()

    def _show(self) -> None:
        if (result := self._document.displayed) is not None:
            before, after = (side.stage for side in sides(result, self._document.viewed_step))
            groups = Groups.of(after, result)
            bars = []
            in_source = after.classes.counts if after.classes else after.counts
            for code in np.argsort(-in_source, kind="stable"):
                sizes = [int(counts[code]) for counts in (before.counts, after.real_counts, after.counts)]
                bars.append(Bar(before.class_names[code], groups.by_label[code], *sizes))
            self.chart.show_bars(bars, groups)
            self._area.setFixedHeight(min(len(bars), _MOST_BARS_IN_SIGHT) * self.chart.pitch)
            self._area.setVisible(bool(bars))
            self._no_target.setVisible(not bars)


class _ClassChart(Picture):
    menu_requested = Signal(str, QPoint)
    highlighted = Signal(int)
    """It carries the height at which the keyboard has highlighted a bar."""

    def __init__(self) -> None:
        super().__init__()
        self.bars: list[Bar] = []
        self._groups = Groups((), (), 0)
        self._current: int | None = None
        self.pitch = self.fontMetrics().height() + 6
        self.setAccessibleName(tr("Class sizes"))
        self.setToolTip(tooltip(_HELP))
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def show_bars(self, bars: list[Bar], groups: Groups) -> None:
        self.bars = bars
        self._groups = groups
        self._current = None
        self.setMinimumHeight(len(bars) * self.pitch)
        self.setAccessibleDescription("; ".join(f"{bar.name}: {bar.sizes}" for bar in bars[:20]))
        self.update()

    def in_colours(self, colours: Colours) -> "_ClassChart":
        copy = _ClassChart()
        copy.own_colours = colours
        bars = self.bars
        if len(bars) > _MOST_BARS_IN_PRINT:
            rest = bars[_MOST_BARS_IN_PRINT - 1 :]
            name = tr("{count:# other class|# other classes}", count=len(rest))
            sizes = np.sum([(bar.before, bar.real, bar.after) for bar in rest], axis=0).tolist()
            bars = [*bars[: -len(rest)], Bar(name, self._groups.classes, *sizes)]
        copy.show_bars(bars, self._groups)
        return copy

    def height_for_print(self, width: int) -> int:
        lines = max((len(self._name_lines(bar, width)) for bar in self.bars), default=1)
        line = self.fontMetrics().height()
        self.pitch = lines * line + 8
        return len(self.bars) * self.pitch + len(self._key()) * (line + 2) + 8

    def line_of(self, index: int) -> QRectF:
        return QRectF(4, index * self.pitch, self.width() - 8, self.pitch)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._highlight(int(event.position().y() // self.pitch))

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._highlight(0)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._highlight(None)

    def leaveEvent(self, event: QEvent) -> None:
        self._highlight(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._request_menu(event.globalPosition().toPoint())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Keyboard and self.bars:
            self._request_menu_by_key()
        elif self._current is not None:
            self._request_menu(event.globalPos())
        else:
            super().contextMenuEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self.bars:
            step = 1 if event.key() == Qt.Key.Key_Down else -1
            self._highlight(0 if self._current is None else (self._current + step) % len(self.bars))
            self.highlighted.emit(int(self.line_of(self._current or 0).center().y()))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Space) and self.bars:
            self._request_menu_by_key()
        else:
            super().keyPressEvent(event)

    def _highlight(self, index: int | None) -> None:
        self._current = index if index is not None and 0 <= index < len(self.bars) else None
        shapes = Qt.CursorShape
        self.setCursor(shapes.ArrowCursor if self._current is None else shapes.PointingHandCursor)
        self.update()

    def _request_menu_by_key(self) -> None:
        self._highlight(self._current or 0)
        self._request_menu(self.mapToGlobal(self.line_of(self._current or 0).bottomLeft().toPoint()))

    def _request_menu(self, place: QPoint) -> None:
        if self._current is not None:
            self.menu_requested.emit(self.bars[self._current].name, place)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.bars:
            with QPainter(self) as painter:
                self._paint_bars(painter, QRectF(event.rect()))

    def _name_lines(self, bar: Bar, width: int) -> list[str]:
        if self.is_for_print:
            return wrapped(bar.name, self.fontMetrics(), 0.5 * width, 4)
        return wrapped(bar.name, self.fontMetrics(), width // 3, 1)

    def _key(self) -> dict[str, str]:
        """In print, a key says what the tooltip says on screen."""
        key = {"real": tr("Real training rows")}
        if any(bar.after > bar.real for bar in self.bars):
            key["added"] = tr("Added rows")
        if any(bar.before != bar.after for bar in self.bars):
            key["before"] = tr("Rows before the steps")
        return key

    def _paint_bars(self, painter: QPainter, exposed: QRectF) -> None:
        advance = self.fontMetrics().horizontalAdvance
        middle = Qt.AlignmentFlag.AlignVCenter
        theme = self.colours
        measured = self.bars[:_MOST_BARS_IN_PRINT]
        left = max(advance(text) for bar in measured for text in self._name_lines(bar, self.width())) + 12
        room = self.width() - left - max(advance(bar.sizes) for bar in measured) - 16
        scale = max(room, 10) / max(1, *(max(bar.before, bar.after) for bar in self.bars))
        height = self.fontMetrics().height() + 6
        for index, bar in enumerate(self.bars):
            if not (line := self.line_of(index)).intersects(exposed):
                continue
            if index == self._current:
                painter.fillRect(line.adjusted(-8, 0, 8, 0), QColor(theme.chosen))
            colour = group_colour(theme, self._groups, bar.group)
            top = line.center().y() - 0.42 * height
            painter.setPen(QColor(theme.ink))
            name = "\n".join(self._name_lines(bar, self.width()))
            painter.drawText(QRectF(line.left(), line.top(), left - 8, line.height()), middle, name)
            painter.drawText(line, middle | Qt.AlignmentFlag.AlignRight, bar.sizes)
            if bar.before != bar.after:
                painter.fillRect(QRectF(left, top, bar.before * scale, 0.12 * height), QColor(theme.muted))
            real = QRectF(left, top + 0.2 * height, bar.real * scale, 0.5 * height)
            added = QRectF(real.right(), real.top(), (bar.after - bar.real) * scale, real.height())
            draw_hatched(painter, added, colour)
            painter.setBrush(colour)
            painter.drawRect(real)
        if self.is_for_print:
            self._paint_key(painter, left)

    def _paint_key(self, painter: QPainter, left: float) -> None:
        grey = QColor(self.colours.muted)
        line = self.fontMetrics().height() + 2
        for index, (part, title) in enumerate(self._key().items()):
            place = QRectF(left, len(self.bars) * self.pitch + 4 + index * line, self.width(), line)
            thickness = 2.5 if part == "before" else 9
            sample = QRectF(left, place.center().y() - thickness / 2, 20, thickness)
            if part == "added":
                draw_hatched(painter, sample, grey)
            else:
                painter.fillRect(sample, grey)
            painter.setPen(QColor(self.colours.ink))
            painter.drawText(place.adjusted(26, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, title)
