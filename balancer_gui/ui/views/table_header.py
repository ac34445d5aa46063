"""The Table tab's header: a click sorts, and the arrow opens the column's menu."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView

from ...insight.listing import LEADING
from ..theme import colours
from ..widgets import ARROW_WIDTH
from .table_model import TableModel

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
        lines = [(arrow + name, colours().ink)]
        if any(self._labels):
            lines.append((self._labels[position], colours().muted))
        height = rect.height() // len(lines)
        for number, (text, colour) in enumerate(lines):
            painter.setPen(QColor(colour))
            painter.drawText(
                QRect(rect.left(), rect.top() + number * height, rect.width(), height),
                Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine,
                self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, rect.width() - 8),
            )

    def sizeHint(self) -> QSize:
        """Variable labels take a second line."""
        return super().sizeHint() + QSize(0, self.fontMetrics().height() * any(self._labels))

    @property
    def _labels(self) -> list[str]:
        model = self.model()
        return model.labels if isinstance(model, TableModel) else []
