"""Defines the plots' curves, lines, captions and markers, which can also draw on a page, in its units.

Qt would write them in the table's units, to six digits, with strokes that many viewers scale into blobs.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPen

from ...numerics.arrays import Floats, Ints
from .marks import marker_shape, page_pen

_MARKERS_AT_ONCE = 1000
_PATH_COMMANDS = {
    QPainterPath.ElementType.MoveToElement: "M",
    QPainterPath.ElementType.LineToElement: "L",
    QPainterPath.ElementType.CurveToElement: "C",
    QPainterPath.ElementType.CurveToDataElement: " ",
}


@dataclass(frozen=True)
class Page:
    painter: QPainter
    replacements: dict[str, str] | None
    """In an SVG file, an item may draw a placeholder word, and put here the SVG that is to replace it."""


class Curve(pg.PlotCurveItem):
    def draw_on(self, page: Page) -> Iterator[None]:
        if self.xData is not None and len(self.xData):
            page.painter.setPen(page_pen(self.opts["pen"]))
            page.painter.setBrush(pg.mkBrush(self.opts["brush"]))
            page.painter.drawPath(self.sceneTransform().map(self.getPath()))
            yield


class EndlessLine(pg.InfiniteLine):
    def draw_on(self, page: Page) -> Iterator[None]:
        seen = self.boundingRect()
        page.painter.setPen(page_pen(self.pen))
        page.painter.drawLine(self.sceneTransform().map(QLineF(seen.left(), 0, seen.right(), 0)))
        yield


class Caption(pg.TextItem):
    def draw_on(self, page: Page) -> Iterator[None]:
        """Draw the background. The text is an item of its own."""
        self.updateTransform(force=True)
        page.painter.fillRect(self.textItem.sceneBoundingRect().adjusted(2, 3, -2, -3), self.fill)
        yield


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
        if len(self.data):
            super().paint(painter, *arguments)

    def draw_on(self, page: Page) -> Iterator[None]:
        if not len(self.data):
            return
        shown = self.data[seen := self._maskAt(self.viewRect())]
        places = pg.transformCoordinates(self.sceneTransform(), np.vstack([shown["x"], shown["y"]])).T
        marks = list(zip(*places.T.tolist(), self.style_of[seen].tolist(), strict=True))
        painter = page.painter
        if page.replacements is not None:  # Qt would write each marker's whole outline.
            word = f"m{uuid4().hex[:12]}"
            paths = "".join(_as_path(f"{word}-{index}", style) for index, style in enumerate(self.styles))
            uses = (f'<use xlink:href="#{word}-{index}" x="{x:.2f}" y="{y:.2f}"/>\n' for x, y, index in marks)
            page.replacements[word] = f"<defs>{paths}</defs>\n{''.join(uses)}"
            painter.setPen(Qt.GlobalColor.black)  # With no pen, no text is written.
            painter.drawText(0, 0, word)
            yield
            return
        tools = [
            (marker_shape(style), page_pen(style["pen"]), pg.mkBrush(style["brush"])) for style in self.styles
        ]
        for start in range(0, len(marks), _MARKERS_AT_ONCE):
            for x, y, index in marks[start : start + _MARKERS_AT_ONCE]:
                shape, pen, brush = tools[index]
                painter.setPen(pen)
                painter.setBrush(brush)
                painter.drawPath(shape.translated(x, y))
            yield


def _style_tuple(style: Mapping[str, Any]) -> tuple[str, float, QPen, QBrush]:
    return style["symbol"], style["size"], pg.mkPen(style["pen"]), pg.mkBrush(style["brush"])


def _as_path(name: str, style: Mapping[str, Any]) -> str:
    shape = marker_shape(style)
    pen = page_pen(style["pen"])
    brush = pg.mkBrush(style["brush"])
    corners = map(shape.elementAt, range(shape.elementCount()))
    outline = "".join(f"{_PATH_COMMANDS[corner.type]}{corner.x:.2f},{corner.y:.2f}" for corner in corners)
    fill = _svg_paint("fill", brush.color(), brush.style() != Qt.BrushStyle.NoBrush)
    stroke = _svg_paint("stroke", pen.color(), pen.style() != Qt.PenStyle.NoPen)
    return f'<path id="{name}" d="{outline}Z" {fill} {stroke} stroke-width="{pen.widthF()}"/>'


def _svg_paint(role: str, colour: QColor, used: bool) -> str:
    return f'{role}="{colour.name()}" {role}-opacity="{colour.alphaF():.2f}"' if used else f'{role}="none"'
