"""What the mouse does in a scatter plot."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal

from ...insight.plots.scatter.layers import Rect


class ScatterViewBox(pg.ViewBox):
    """Drag pans, and the wheel zooms. With Shift held or `selecting` on, drag frames rows."""

    clicked = Signal(QPointF, bool)
    """Where, and whether Ctrl was held."""
    double_clicked = Signal()
    framed = Signal(object)

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.selecting = False

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            if event.double():
                self.double_clicked.emit()
            else:
                adding = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
                self.clicked.emit(self.mapToView(event.pos()), adding)

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        wanted = self.selecting or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        framing = (wanted and event.isStart()) or self.rbScaleBox.isVisible()
        if not framing or axis is not None or event.button() != Qt.MouseButton.LeftButton:
            super().mouseDragEvent(event, axis)
            return
        event.accept()
        self.updateScaleBox(event.buttonDownPos(), event.pos())
        if event.isFinish():
            self.rbScaleBox.hide()
            area = QRectF(self.mapToView(event.buttonDownPos()), self.mapToView(event.pos())).normalized()
            self.framed.emit(Rect(area.left(), area.right(), area.top(), area.bottom()))
