"""The size of each class, before and after."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ...view_data.comparison import sides
from ...view_data.groups import Groups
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
        return f"{self.before:,}" + ("" if self.after == self.before else f" → {self.after:,}")


class ClassesPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self.chart, area = document, _Chart(), scroll_area("Class sizes", paper=True)
        area.setWidget(self.chart)
        key = label("thin: before; hatched: new", "muted")
        column(row(label("Classes", "heading"), STRETCH, key), area, on=self).setSpacing(3)
        document.result_changed.connect(self._show)
        document.step_chosen.connect(self._show)
        self._show()

    def _show(self) -> None:
        if (result := self._document.result) is not None:
            before, after = (side.stage for side in sides(result, self._document.viewed))
            groups, bars = Groups.of(after), []
            in_source = after.classes.counts if after.classes else after.counts
            for j in np.argsort(-in_source, kind="stable"):
                sizes = [int(counts[j]) for counts in (before.counts, after.real_counts, after.counts)]
                bars.append(Bar(before.class_names[j], groups.by_label[j], *sizes))
            self.chart.show_bars(bars, groups)


class _Chart(QWidget):
    menu_requested = Signal(str, QPoint)

    def __init__(self) -> None:
        super().__init__()
        self.bars: list[Bar] = []
        self._groups = Groups((), (), 0)
        self._current: int | None = None
        self.setAccessibleName("Class sizes")
        self.setToolTip(tooltip("Click a class to merge or remove it."))
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def show_bars(self, bars: list[Bar], groups: Groups) -> None:
        self.bars, self._groups, self._current = bars, groups, None
        self.setMinimumHeight(len(bars) * (self.fontMetrics().height() + 2) + 8)
        self.setAccessibleDescription("; ".join(f"{bar.name}: {bar.sizes}" for bar in bars[:20]))
        self.update()

    def line_of(self, at: int) -> QRectF:
        pitch = min((self.height() - 8) / len(self.bars), 2.4 * self.fontMetrics().height())
        return QRectF(8, 4 + at * pitch, self.width() - 16, pitch)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(int((event.position().y() - 4) // self.line_of(0).height()) if self.bars else None)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        self._offer(event.globalPosition().toPoint())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self.bars:
            step = 1 if event.key() == Qt.Key.Key_Down else -1
            self._point_at(0 if self._current is None else (self._current + step) % len(self.bars))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Space, Qt.Key.Key_Menu) and self.bars:
            self._point_at(self._current or 0)
            self._offer(self.mapToGlobal(self.line_of(self._current or 0).bottomLeft().toPoint()))
        else:
            super().keyPressEvent(event)

    def _point_at(self, at: int | None) -> None:
        self._current = at if at is not None and 0 <= at < len(self.bars) else None
        self.setCursor(
            Qt.CursorShape.ArrowCursor if self._current is None else Qt.CursorShape.PointingHandCursor
        )
        self.update()

    def _offer(self, place: QPoint) -> None:
        if self._current is not None:
            self.menu_requested.emit(self.bars[self._current].name, place)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours().paper))
            if self.bars:
                self._paint_bars(painter, QRectF(event.rect()))
            else:
                painter.setPen(QColor(colours().muted))
                text = "No target, so no classes.\nColumns can still be normalised."
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, text)

    def _paint_bars(self, painter: QPainter, exposed: QRectF) -> None:
        font, middle = self.fontMetrics(), Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
        pitch = self.line_of(0).height()
        left = min(max(font.horizontalAdvance(bar.name) for bar in self.bars[:50]), self.width() // 4) + 16
        room = self.width() - left - max(font.horizontalAdvance(bar.sizes) for bar in self.bars[:50]) - 16
        scale = max(room, 10) / max(1, *(max(bar.before, bar.after) for bar in self.bars))
        for at, bar in enumerate(self.bars):
            if not (line := self.line_of(at)).intersects(exposed):
                continue
            if at == self._current:
                painter.fillRect(line.adjusted(-8, 0, 8, 0), QColor(colours().chosen))
            colour, top = group_colour(colours(), self._groups, bar.group), line.top() + 0.15 * pitch
            painter.setPen(QColor(colours().ink))
            painter.drawText(line, middle, font.elidedText(bar.name, Qt.TextElideMode.ElideMiddle, left - 12))
            painter.drawText(line, middle | Qt.AlignmentFlag.AlignRight, bar.sizes)
            painter.fillRect(QRectF(left, top, bar.before * scale, 0.12 * pitch), QColor(colours().muted))
            after = QRectF(left, top + 0.2 * pitch, bar.after * scale, 0.5 * pitch)
            painter.setPen(colour)
            painter.setBrush(QBrush(colour, Qt.BrushStyle.BDiagPattern))
            painter.drawRect(after)
            painter.fillRect(QRectF(left, after.top(), bar.real * scale, after.height()), colour)
