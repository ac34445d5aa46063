"""Plot items that write themselves into an SVG drawing in the page's units.

Qt would write them in the table's units, to six digits, with strokes that many viewers scale into blobs.
"""

from typing import Any
from uuid import uuid4

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QTransform

_COMMANDS = {
    QPainterPath.ElementType.MoveToElement: "M",
    QPainterPath.ElementType.LineToElement: "L",
    QPainterPath.ElementType.CurveToElement: "C",
    QPainterPath.ElementType.CurveToDataElement: " ",
}


class Curve(pg.PlotCurveItem):
    def paint(self, painter: QPainter, *arguments: Any) -> None:
        if not self._exportOpts:
            super().paint(painter, *arguments)
            return
        path = _on_page(painter).map(self.getPath())
        painter.setPen(pg.mkPen(self.opts["pen"]))
        painter.setBrush(pg.mkBrush(self.opts["brush"]))
        painter.drawPath(path)


class EndlessLine(pg.InfiniteLine):
    def paint(self, painter: QPainter, *arguments: Any) -> None:
        if not self._exportOpts:
            super().paint(painter, *arguments)
            return
        seen = self.boundingRect()
        line = _on_page(painter).map(QLineF(seen.left(), 0, seen.right(), 0))
        painter.setPen(self.pen)
        painter.drawLine(line)


class Markers(pg.ScatterPlotItem):
    """They all have one style."""

    def mouseClickEvent(self, event: Any) -> None:
        """The plot finds the clicked row itself, in one way for markers and for density."""
        event.ignore()

    def paint(self, painter: QPainter, *arguments: Any) -> None:
        """Qt would spell out every marker, slowly. So a drawing gets a word, and the SVG to replace it."""
        if not len(self.data):
            return
        if not self._exportOpts:
            super().paint(painter, *arguments)
        else:
            word = f"m{uuid4().hex[:12]}"
            self._exportOpts["replacements"][word] = self._as_svg(word, _on_page(painter))
            painter.setPen(Qt.GlobalColor.black)  # With no pen, no text is written.
            painter.drawText(0, 0, word)

    def _as_svg(self, name: str, to_page: QTransform) -> str:
        size, pen, brush = self.opts["size"], pg.mkPen(self.opts["pen"]), pg.mkBrush(self.opts["brush"])
        shape = QTransform.fromScale(size, size).map(Symbols[self.opts["symbol"]])
        corners = map(shape.elementAt, range(shape.elementCount()))
        outline = "".join(f"{_COMMANDS[corner.type]}{corner.x:.2f},{corner.y:.2f}" for corner in corners)
        fill = _paint("fill", brush.color(), brush.style() != Qt.BrushStyle.NoBrush)
        stroke = _paint("stroke", pen.color(), pen.style() != Qt.PenStyle.NoPen)
        shown = self.data[self._maskAt(self.viewRect())]
        places = pg.transformCoordinates(to_page, np.vstack([shown["x"], shown["y"]])).T.tolist()
        uses = "".join(f'<use xlink:href="#{name}" x="{x:.2f}" y="{y:.2f}"/>\n' for x, y in places)
        path = f'<path id="{name}" d="{outline}Z" {fill} {stroke} stroke-width="{pen.widthF()}"/>'
        return f"<defs>{path}</defs>\n{uses}"


def _on_page(painter: QPainter) -> QTransform:
    """Puts the painter in the page's units, and returns the way there from the item's."""
    to_page = painter.transform()
    painter.resetTransform()
    return to_page


def _paint(role: str, colour: QColor, used: bool) -> str:
    return f'{role}="{colour.name()}" {role}-opacity="{colour.alphaF():.2f}"' if used else f'{role}="none"'
