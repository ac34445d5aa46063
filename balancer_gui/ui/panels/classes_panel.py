"""Draws the Classes panel: a bar of each class's size before and after the steps, which opens its menu."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ...messages import tr
from ...view_data.comparison import sides
from ...view_data.groups import Groups
from ..editors.class_size_editors import size_change
from ..plots.marks import group_colour
from ..state.document import Document
from ..theme import colours
from ..widgets import STRETCH, column, label, row, scroll_area, tooltip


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


class ClassesPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.chart = _ClassChart()
        area = scroll_area(tr("Class sizes"), paper=True)
        area.setWidget(self.chart)
        key = label(tr("thin: before; hatched: new"), "muted")
        column(row(label(tr("Classes"), "heading"), STRETCH, key), area, on=self).setSpacing(3)
        document.result_changed.connect(self._show)
        document.step_selected.connect(self._show)
        self._show()

    def _show(self) -> None:
        if (result := self._document.result) is not None:
            before, after = (side.stage for side in sides(result, self._document.viewed_step))
            groups = Groups.of(after)
            bars = []
            in_source = after.classes.counts if after.classes else after.counts
            for code in np.argsort(-in_source, kind="stable"):
                sizes = [int(counts[code]) for counts in (before.counts, after.real_counts, after.counts)]
                bars.append(Bar(before.class_names[code], groups.by_label[code], *sizes))
            self.chart.show_bars(bars, groups)


class _ClassChart(QWidget):
    menu_requested = Signal(str, QPoint)

    def __init__(self) -> None:
        super().__init__()
        self.bars: list[Bar] = []
        self._groups = Groups((), (), 0)
        self._current: int | None = None
        self.setAccessibleName(tr("Class sizes"))
        self.setToolTip(tooltip(tr("Click a class to merge or remove it.")))
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def show_bars(self, bars: list[Bar], groups: Groups) -> None:
        self.bars = bars
        self._groups = groups
        self._current = None
        self.setMinimumHeight(len(bars) * (self.fontMetrics().height() + 2) + 8)
        self.setAccessibleDescription("; ".join(f"{bar.name}: {bar.sizes}" for bar in bars[:20]))
        self.update()

    def line_of(self, index: int) -> QRectF:
        pitch = min((self.height() - 8) / len(self.bars), 2.4 * self.fontMetrics().height())
        return QRectF(8, 4 + index * pitch, self.width() - 16, pitch)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._highlight(int((event.position().y() - 4) // self.line_of(0).height()) if self.bars else None)

    def leaveEvent(self, event: QEvent) -> None:
        self._highlight(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        self._request_menu(event.globalPosition().toPoint())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self.bars:
            step = 1 if event.key() == Qt.Key.Key_Down else -1
            self._highlight(0 if self._current is None else (self._current + step) % len(self.bars))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Space, Qt.Key.Key_Menu) and self.bars:
            self._highlight(self._current or 0)
            self._request_menu(self.mapToGlobal(self.line_of(self._current or 0).bottomLeft().toPoint()))
        else:
            super().keyPressEvent(event)

    def _highlight(self, index: int | None) -> None:
        self._current = index if index is not None and 0 <= index < len(self.bars) else None
        shapes = Qt.CursorShape
        self.setCursor(shapes.ArrowCursor if self._current is None else shapes.PointingHandCursor)
        self.update()

    def _request_menu(self, place: QPoint) -> None:
        if self._current is not None:
            self.menu_requested.emit(self.bars[self._current].name, place)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours().paper))
            if self.bars:
                self._paint_bars(painter, QRectF(event.rect()))
            else:
                painter.setPen(QColor(colours().muted))
                text = tr("No target, so no classes.\nColumns can still be normalised.")
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, text)

    def _paint_bars(self, painter: QPainter, exposed: QRectF) -> None:
        metrics = self.fontMetrics()
        middle = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
        pitch = self.line_of(0).height()
        left = min(max(metrics.horizontalAdvance(bar.name) for bar in self.bars[:50]), self.width() // 4) + 16
        room = self.width() - left - max(metrics.horizontalAdvance(bar.sizes) for bar in self.bars[:50]) - 16
        scale = max(room, 10) / max(1, *(max(bar.before, bar.after) for bar in self.bars))
        for index, bar in enumerate(self.bars):
            if not (line := self.line_of(index)).intersects(exposed):
                continue
            if index == self._current:
                painter.fillRect(line.adjusted(-8, 0, 8, 0), QColor(colours().chosen))
            colour = group_colour(colours(), self._groups, bar.group)
            top = line.top() + 0.15 * pitch
            painter.setPen(QColor(colours().ink))
            name = metrics.elidedText(bar.name, Qt.TextElideMode.ElideMiddle, left - 12)
            painter.drawText(line, middle, name)
            painter.drawText(line, middle | Qt.AlignmentFlag.AlignRight, bar.sizes)
            painter.fillRect(QRectF(left, top, bar.before * scale, 0.12 * pitch), QColor(colours().muted))
            after = QRectF(left, top + 0.2 * pitch, bar.after * scale, 0.5 * pitch)
            painter.setPen(colour)
            painter.setBrush(QBrush(colour, Qt.BrushStyle.BDiagPattern))
            painter.drawRect(after)
            painter.fillRect(QRectF(left, after.top(), bar.real * scale, after.height()), colour)
