"""Defines the plots' curve, line and marker items, which use page units when they are saved as SVG.

Qt would write them in the table's units, to six digits, with strokes that many viewers scale into blobs.
"""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import uuid4

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPen, QTransform

from ...numerics.arrays import Floats, Ints

_PATH_COMMANDS = {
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
        path = _use_page_units(painter).map(self.getPath())
        painter.setPen(pg.mkPen(self.opts["pen"]))
        painter.setBrush(pg.mkBrush(self.opts["brush"]))
        painter.drawPath(path)


class EndlessLine(pg.InfiniteLine):
    def paint(self, painter: QPainter, *arguments: Any) -> None:
        if not self._exportOpts:
            super().paint(painter, *arguments)
            return
        seen = self.boundingRect()
        line = _use_page_units(painter).map(QLineF(seen.left(), 0, seen.right(), 0))
        painter.setPen(self.pen)
        painter.drawLine(line)


class Markers(pg.ScatterPlotItem):
    """These markers share a few styles, in any order. With a style for each, pyqtgraph is 25 times slower."""

    def __init__(self) -> None:
        self.styles: Sequence[Mapping[str, Any]] = ()
        self.style_of: Ints = np.empty(0, np.intp)
        super().__init__()

    def show_marks(
        self, places: Floats, styles: Sequence[Mapping[str, Any]], style_of: Ints | None = None
    ) -> None:
        """`style_of` has a position in `styles` for each marker. Without it, all have the first."""
        self.styles = styles
        self.style_of = np.zeros(len(places), np.intp) if style_of is None else style_of
        self.setData(x=places[:, 0], y=places[:, 1])

    def updateSpots(self, dataSet: Any = None) -> None:
        if len(self.data):
            self.fragmentAtlas.clear()
            drawn = self.fragmentAtlas[[_style_tuple(style) for style in self.styles]]
            self.data["sourceRect"] = np.array(drawn, self.data["sourceRect"].dtype)[self.style_of]
        super().updateSpots()
        self.invalidate()

    def mouseClickEvent(self, event: Any) -> None:
        """Pass the click to the plot, which finds the row in the same way for markers and for density."""
        event.ignore()

    def paint(self, painter: QPainter, *arguments: Any) -> None:
        """For an SVG, draw one placeholder word that is replaced later. Qt is slow to write every marker."""
        if not len(self.data):
            return
        if not self._exportOpts:
            super().paint(painter, *arguments)
        else:
            word = f"m{uuid4().hex[:12]}"
            self._exportOpts["replacements"][word] = self._as_svg(word, _use_page_units(painter))
            painter.setPen(Qt.GlobalColor.black)  # With no pen, no text is written.
            painter.drawText(0, 0, word)

    def _as_svg(self, name: str, to_page: QTransform) -> str:
        styles = enumerate(map(_style_tuple, self.styles))
        paths = "".join(_as_path(f"{name}-{index}", *style) for index, style in styles)
        shown = self.data[seen := self._maskAt(self.viewRect())]
        places = pg.transformCoordinates(to_page, np.vstack([shown["x"], shown["y"]])).T.tolist()
        uses = "".join(
            f'<use xlink:href="#{name}-{index}" x="{x:.2f}" y="{y:.2f}"/>\n'
            for (x, y), index in zip(places, self.style_of[seen].tolist(), strict=True)
        )
        return f"<defs>{paths}</defs>\n{uses}"


def _style_tuple(style: Mapping[str, Any]) -> tuple[str, float, QPen, QBrush]:
    return style["symbol"], style["size"], pg.mkPen(style["pen"]), pg.mkBrush(style["brush"])


def _as_path(name: str, symbol: str, size: float, pen: QPen, brush: QBrush) -> str:
    shape = QTransform.fromScale(size, size).map(Symbols[symbol])
    corners = map(shape.elementAt, range(shape.elementCount()))
    outline = "".join(f"{_PATH_COMMANDS[corner.type]}{corner.x:.2f},{corner.y:.2f}" for corner in corners)
    fill = _svg_paint("fill", brush.color(), brush.style() != Qt.BrushStyle.NoBrush)
    stroke = _svg_paint("stroke", pen.color(), pen.style() != Qt.PenStyle.NoPen)
    return f'<path id="{name}" d="{outline}Z" {fill} {stroke} stroke-width="{pen.widthF()}"/>'


def _use_page_units(painter: QPainter) -> QTransform:
    """Put the painter in the page's units, and return the transform to them from the item's."""
    to_page = painter.transform()
    painter.resetTransform()
    return to_page


def _svg_paint(role: str, colour: QColor, used: bool) -> str:
    return f'{role}="{colour.name()}" {role}-opacity="{colour.alphaF():.2f}"' if used else f'{role}="none"'
