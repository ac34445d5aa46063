"""The Table tab's header: a click sorts, and the arrow opens the column's menu."""

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView

from ...insight.listing import LEADING
from ..theme import colours
from ..widgets import ARROW_WIDTH

_GRIP = 4
"""At a section's edge, for dragging it wider."""


class TableHeader(QHeaderView):
    """Qt's own header asks whether each column is wholly selected, which takes seconds on a large table."""

    menu_requested = Signal(int, QPoint)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x = int(event.position().x())
        position = self.logicalIndexAt(x)
        left = self.sectionViewportPosition(position)
        on_arrow = _GRIP < left + self.sectionSize(position) - x <= ARROW_WIDTH + _GRIP
        if position >= len(LEADING) and (on_arrow or event.button() == Qt.MouseButton.RightButton):
            self.menu_requested.emit(position, self.mapToGlobal(QPoint(left, self.height())))
        else:
            super().mousePressEvent(event)

    def paintSection(self, painter: QPainter, rect: QRect, position: int) -> None:
        name = self.model().headerData(position, self.orientation()) or ""
        down = self.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        arrow = ("▼ " if down else "▲ ") if position == self.sortIndicatorSection() else ""
        painter.fillRect(rect, QColor(colours().window))
        painter.setPen(QColor(colours().line))
        painter.drawPolyline([rect.bottomLeft(), rect.bottomRight(), rect.topRight()])
        if position >= len(LEADING):
            painter.setPen(QColor(colours().muted))
            rect = rect.adjusted(0, 0, -ARROW_WIDTH, 0)
            painter.drawText(
                QRect(rect.right(), rect.top(), ARROW_WIDTH, rect.height()), Qt.AlignmentFlag.AlignCenter, "▾"
            )
        painter.setPen(QColor(colours().ink))
        text = self.fontMetrics().elidedText(arrow + name, Qt.TextElideMode.ElideRight, rect.width() - 8)
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, text)
