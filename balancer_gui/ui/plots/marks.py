"""How a class and an origin look. Each class has a shape as well as a colour."""

from typing import Any

import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPainter, QPen, QPixmap

from ...engine.stages.stage import Part
from ...insight.plots.groups import Groups
from ..theme import Colours

ORIGIN_NAMES: dict[Part, str] = {"real": "Real", "new": "New", "removed": "Removed", "test": "Held out"}

_SHAPES = ("o", "t1", "s", "d", "t", "p", "t2", "star", "t3", "h")


def stroke(colour: QColor | str, width: float = 1.0, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    """pyqtgraph's pens are measured in the screen's own pixels, and would be faint on a dense one."""
    return pg.mkPen(colour, width=width * QGuiApplication.primaryScreen().devicePixelRatio(), style=style)


def group_colour(colours: Colours, groups: Groups, group: int | None) -> QColor:
    return QColor(colours.classes[group] if group is not None and group < groups.classes else colours.muted)


def marker(colours: Colours, groups: Groups, group: int | None, part: Part, size: float) -> dict[str, Any]:
    """A ScatterPlotItem's style. New rows are hollow and larger, so that a copy shows as a ring."""
    colour, shape = group_colour(colours, groups, group), _SHAPES[(group or 0) % len(_SHAPES)]
    size *= 1.0 if shape in "os" else 1.2
    if part == "real":
        colour.setAlpha(235 if group or size > 8 else 150)
        edge = stroke(colour.darker(150), width=0.5) if group else None
        return {"symbol": shape, "size": size, "pen": edge, "brush": pg.mkBrush(colour)}
    if part == "new":
        colour = colour if size > 8 else mixed(colour, QColor(colours.paper), 0.4)
        return {"symbol": shape, "size": size + 2, "pen": stroke(colour, width=1.1), "brush": None}
    colour = mixed(colour, QColor(colours.muted), 0.45)
    symbol = "x" if part == "removed" else "+"
    return {"symbol": symbol, "size": size + 2, "pen": None, "brush": pg.mkBrush(colour)}


def density_colour(colours: Colours, groups: Groups, group: int, part: Part) -> QColor:
    colour = group_colour(colours, groups, group)
    if part == "new":
        return mixed(colour, QColor(colours.paper), 0.45)
    return colour if part == "real" else mixed(colour, QColor(colours.muted), 0.7)


def marker_icon(style: dict[str, Any]) -> QIcon:
    picture = QPixmap(48, 48)
    picture.fill(QColor(0, 0, 0, 0))
    pen = pg.mkPen(style["pen"])
    pen.setWidthF(3.3 if style["brush"] is None else 1.5)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(24, 24)
        drawSymbol(painter, style["symbol"], 3 * style["size"], pen, pg.mkBrush(style["brush"]))
    return QIcon(picture)


def mixed(one: QColor, other: QColor, share: float) -> QColor:
    red, green, blue = (
        round(a + (b - a) * share)
        for a, b in [(one.red(), other.red()), (one.green(), other.green()), (one.blue(), other.blue())]
    )
    return QColor(red, green, blue)
