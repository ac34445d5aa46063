"""Chooses the colours and markers that show a row's class, and its origin, such as real or synthetic."""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QPainterPath, QPen, QTransform

from ...engine.stages.stage import Part
from ...messages import Message
from ...view_data.groups import AddedRows, Groups
from ..theme import Colours

ORIGIN_NAMES: dict[Part, Message] = {
    "real": Message("Real"),
    "new": Message("Synthetic"),
    "removed": Message("Removed"),
    "test": Message("Test set"),
}
_ADDED_NAMES: dict[AddedRows, Message] = {
    "synthetic": ORIGIN_NAMES["new"],
    "copies": Message("Copies"),
    "mixed": Message("Synthetic and copies"),
}

_THINNEST_LINE = 1.01
"""Qt loses ink in a line of one pixel or less, so a thinner one is made paler instead."""
_HATCH_PITCH = 6
_SHAPES = ("o", "t1", "s", "d", "t", "p", "t2", "star", "t3", "h")


class MarkerSettings(NamedTuple):
    scale: float = 1.0
    opacity: float = 0.8


def stroke(colour: QColor | str, width: float = 1.0, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    """Return a pen of this width on any screen. pyqtgraph's own pens would be faint on a dense one."""
    return pg.mkPen(colour, width=width * QGuiApplication.primaryScreen().devicePixelRatio(), style=style)


def group_colour(colours: Colours, groups: Groups, group: int | None) -> QColor:
    """Return the class's colour, or grey for rows that are not one class."""
    is_class = group is not None and group < groups.classes
    return QColor(colours.classes[groups.style_of(group)] if is_class else colours.muted)


def origin_names(groups: Groups) -> dict[Part, Message]:
    """Return the legend's titles, in which copies are not called synthetic."""
    return ORIGIN_NAMES | {"new": _ADDED_NAMES[groups.added]}


def marker(
    colours: Colours,
    groups: Groups,
    group: int | None,
    part: Part,
    size: float,
    opacity: float = 1.0,
    on_top: bool = False,
) -> dict[str, Any]:
    """Return a style for `Markers`. Synthetic rows are hollow and larger, so that a copy shows as a ring.

    Every shape, filled or hollow, takes the same ink, so that no class looks more frequent than it is.
    """
    colour = group_colour(colours, groups, group)
    shape = _SHAPES[groups.style_of(group) % len(_SHAPES)]
    if part == "real":
        edge = stroke(colours.ink, width=0.7) if on_top else None
        colour.setAlphaF(1.0 if on_top else opacity)
        return marker_style(shape, size * _equal_area_factor(shape), edge, colour)
    if part == "new":
        diameter = size * _equal_area_factor(shape) + 1.5
        width = math.pi * size**2 / 4 / (diameter * Symbols[shape].length())
        colour.setAlphaF(opacity * min(width / _THINNEST_LINE, 1))
        return marker_style(shape, diameter, stroke(colour, width=max(width, _THINNEST_LINE)))
    colour = _mixed(colour, QColor(colours.muted), 0.45)
    colour.setAlphaF(1.0 if on_top else opacity)
    return marker_style("x" if part == "removed" else "+", size + 2, None, colour)


def marker_style(symbol: str, size: float, pen: QPen | None, fill: QColor | None = None) -> dict[str, Any]:
    return {"symbol": symbol, "size": size, "pen": pen, "brush": None if fill is None else pg.mkBrush(fill)}


@cache
def _equal_area_factor(shape: str) -> float:
    """Return the factor that gives the shape the area of a circle."""
    outline = QTransform.fromScale(100, 100).map(Symbols[shape]).toFillPolygon()
    x, y = np.array([corner.toTuple() for corner in outline.toList()]).T / 100
    return math.sqrt(math.pi / 2 / abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)))


def density_colour(colours: Colours, groups: Groups, group: int, part: Part) -> QColor:
    colour = group_colour(colours, groups, group)
    if part == "new":
        return _mixed(colour, QColor(colours.paper), 0.45)
    return colour if part == "real" else _mixed(colour, QColor(colours.muted), 0.7)


def page_pen(pen: QPen | None) -> QPen:
    """Return the pen with its width in a page's or a widget's units, and not in the screen's pixels."""
    scaled = pg.mkPen(pen)
    scaled.setCosmetic(False)
    scaled.setCapStyle(Qt.PenCapStyle.FlatCap)  # Square ends would nearly close the gaps between dashes.
    scaled.setWidthF(scaled.widthF() / QGuiApplication.primaryScreen().devicePixelRatio())
    return scaled


def marker_shape(style: Mapping[str, Any]) -> QPainterPath:
    return QTransform.fromScale(style["size"], style["size"]).map(Symbols[style["symbol"]])


def draw_marker(painter: QPainter, style: Mapping[str, Any], centre: QPointF) -> None:
    painter.setPen(page_pen(style["pen"]))
    painter.setBrush(pg.mkBrush(style["brush"]))
    painter.drawPath(marker_shape(style).translated(centre))


def draw_hatched(painter: QPainter, area: QRectF, colour: QColor) -> None:
    """Outline and hatch the area with lines. Qt's own patterns are pixels, which do not print well."""
    painter.setPen(QPen(colour, 1))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(area)
    for reach in range(_HATCH_PITCH, int(area.width() + area.height()), _HATCH_PITCH):
        down = min(reach, area.height())
        across = min(reach, area.width())
        line = QLineF(reach - down, down, across, reach - across)
        painter.drawLine(line.translated(area.topLeft()))


def _mixed(base: QColor, other: QColor, share: float) -> QColor:
    channels = (QColor.red, QColor.green, QColor.blue)
    return QColor(*(round(read(base) + (read(other) - read(base)) * share) for read in channels))
