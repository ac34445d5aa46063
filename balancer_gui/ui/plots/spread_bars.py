"""Two bars below a plot, which show its columns' spreads on one scale."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from ...messages import rounded
from ...view_data.scatter.spreads import Spreads
from ..theme import LIGHT, Colours

_GAP = 6
_MIDDLE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


class SpreadBars(pg.GraphicsWidget):
    def __init__(self) -> None:
        super().__init__()
        self.spreads: Spreads = {}
        self._colours = LIGHT
        self.setToolTip("The standard deviation of each column. In a distance, the longer one counts more.")
        self.setFixedHeight(0)

    def show_spreads(self, spreads: Spreads, colours: Colours) -> None:
        self.spreads, self._colours = spreads, colours
        self.setFixedHeight(len(spreads) * QFontMetrics(self.font()).height() + _GAP if spreads else 0)
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        if not self.spreads:
            return
        font, width = QFontMetrics(self.font()), self.size().width()
        titles = [
            font.elidedText(f"Spread of {name}", Qt.TextElideMode.ElideRight, int(width * 0.45))
            for name in self.spreads
        ]
        left = max(map(font.horizontalAdvance, titles)) + 8
        room, widest = width - left - font.horizontalAdvance("000,000") - 8, max(self.spreads.values()) or 1
        painter.setFont(self.font())
        painter.setPen(QColor(self._colours.muted))
        for at, (title, spread) in enumerate(zip(titles, self.spreads.values(), strict=True)):
            line, length = (
                QRectF(0, _GAP + at * font.height(), width, font.height()),
                max(spread / widest * room, 1),
            )
            painter.drawText(line, _MIDDLE, title)
            painter.fillRect(QRectF(left, line.center().y() - 3, length, 7), QColor(self._colours.muted))
            painter.drawText(line.adjusted(left + length + 6, 0, 0, 0), _MIDDLE, rounded(spread, 3))
