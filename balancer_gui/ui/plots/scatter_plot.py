"""One scatter plot: markers, density, the selection, a row's family and the boundary."""

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPen

from ...numerics.arrays import Floats
from ...view_data.groups import Groups
from ...view_data.scatter.boundary import Line
from ...view_data.scatter.frame import Frame
from ...view_data.scatter.layers import Rect
from ...view_data.scatter.scene import FamilyPoints, Picture
from ..theme import Colours
from .items import Curve, EndlessLine, Markers
from .marks import MarkerLook, density_colour, marker, stroke
from .plot import Plot
from .spread_bars import SpreadBars

_NOWHERE = np.empty((0, 2))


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


class ScatterPlot(Plot):
    def __init__(self, name: str) -> None:
        super().__init__(name, ScatterViewBox())
        self.picture: Picture | None = None
        self.markers = self._add(Markers(), 1)
        self._drawn: object = None
        self.spread_bars = SpreadBars()
        self.plotItem.layout.addItem(self.spread_bars, 4, 1)
        self.density = self._add(pg.ImageItem(), 0)
        self.selected_density = self._add(pg.ImageItem(), 100)
        self.selected = self._add(Markers(), 101)
        self.boundaries = [self._add(EndlessLine(), 102) for _ in range(2)]
        self.spokes = self._add(Curve(), 103)
        self.region = self._add(Curve(), 104)
        self.family = {name: self._add(Markers(), 105) for name in ("neighbours", "parents", "children")}
        self._captions = [self._add(pg.TextItem(anchor=(-0.15, 1.15)), 106) for _ in range(2)]

    @property
    def view(self) -> Rect:
        (left, right), (bottom, top) = self.box.viewRange()
        return Rect(left, right, bottom, top)

    @property
    def pixels(self) -> tuple[int, int]:
        return max(int(self.box.width()), 20), max(int(self.box.height()), 20)

    def show_picture(
        self, picture: Picture, groups: Groups, colours: Colours, earlier: Line | None, look: MarkerLook
    ) -> None:
        """`earlier` is the other plot's boundary, to be drawn dashed."""
        self.picture, (x, y) = picture, picture.axes
        self.set_labels(colours, picture.side.title, (x.title, y.title), (x.ticks, y.ticks))
        self.setAccessibleDescription(f"{sum(map(len, picture.layers)):,} rows by {x.title} and {y.title}")
        frame, ink = picture.frame, QColor(colours.ink)
        count = picture.side.stage.source_rows if frame.complete else sum(map(len, frame.markers))
        size = _marker_size(count, over_density=bool(frame.rasters)) * look.scale
        self._show_markers(frame, groups, colours, size, look.opacity)
        self.spread_bars.show_spreads(picture.spreads or {}, colours)
        tints = [density_colour(colours, groups, r.layer.group, r.layer.part) for r in frame.rasters]
        _show_density(self.density, frame, tints, look.opacity)
        chosen = picture.selected
        _show_density(self.selected_density, chosen, [ink] * len(chosen.rasters), look.opacity)
        few = len(chosen.pile.places) < 50
        ring = _outline("o", size + (8 if few else 3), stroke(ink, width=2 if few else 1))
        self.selected.show_marks(chosen.pile.places, [ring])
        self._show_family(
            picture.family or FamilyPoints(_NOWHERE, _NOWHERE, _NOWHERE, _NOWHERE, None),
            frame.view,
            colours,
            size,
        )
        styles = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine)
        for item, line, style in zip(self.boundaries, (picture.boundary, earlier), styles, strict=True):
            item.setVisible(line is not None)
            if line is not None:
                item.setPen(stroke(ink, width=1.6, style=style))
                item.setAngle(math.degrees(math.atan2(line.direction[1], line.direction[0])))
                item.setPos(line.point)

    def forget_picture(self) -> None:
        """It would keep its table alive."""
        self.picture = self._drawn = None
        self.markers.clear()
        self.density.clear()
        for line in self.boundaries:
            line.hide()

    def look_at(self, view: Rect) -> None:
        self.box.setRange(xRange=view[:2], yRange=view[2:], padding=0)

    def _add(self, item: Any, depth: int) -> Any:
        item.setZValue(depth)
        self.box.addItem(item, ignoreBounds=True)
        return item

    def _show_markers(
        self, frame: Frame, groups: Groups, colours: Colours, size: float, opacity: float
    ) -> None:
        if self._drawn != (drawn := (frame.markers, groups, colours, size, opacity)):
            self._drawn = drawn
            styles = [
                marker(colours, groups, one.group, one.part, size, opacity, one.on_top)
                for one in frame.markers
            ]
            self.markers.show_marks(frame.pile.places, styles, frame.pile.layers)

    def _show_family(self, family: FamilyPoints, view: Rect, colours: Colours, size: float) -> None:
        ink = colours.ink
        for name, symbol, width in (("neighbours", "o", 1.0), ("parents", "s", 1.8), ("children", "o", 1.0)):
            places = _drawable(getattr(family, name))
            self.family[name].show_marks(places, [_outline(symbol, size + 7, stroke(ink, width=width))])
        spokes = np.concatenate(
            [_spokes(family.parents[:1], family.neighbours), _spokes(family.row, family.children)]
        )
        self.spokes.setData(*spokes.T, connect="pairs", pen=stroke(ink, style=Qt.PenStyle.DotLine))
        outline = _drawable(family.parents)
        if family.region == "box" and len(outline) == 2:
            outline = np.column_stack([outline[[0, 1, 1, 0, 0], 0], outline[[0, 0, 1, 1, 0], 1]])
        self.region.setData(*(outline if family.region else _NOWHERE).T, pen=stroke(ink, width=1.6))
        paper = QColor(colours.paper)
        paper.setAlpha(200)
        for at, (item, text) in enumerate(zip(self._captions, ("seed", "chosen"), strict=True)):
            item.setVisible(shown := bool(len(_drawable(family.parents[at : at + 1]))))
            if shown:
                item.fill = pg.mkBrush(paper)
                item.setText(text, ink)
                x, y = family.parents[at]
                is_upper = y > family.parents[:, 1].min() or (not at and y == family.parents[:, 1].max())
                item.setAnchor((1.2 if 2 * x > view.left + view.right else -0.2, 1.1 if is_upper else 0.1))
                item.setPos(*family.parents[at])


def _marker_size(count: int, over_density: bool) -> float:
    if over_density:  # Markers must not bury the density beneath them.
        return 5.0 if count <= 500 else 3.0
    if count <= 100:
        return 10.0
    return 7.0 if count <= 1500 else 5.0


def _outline(symbol: str, size: float, pen: QPen) -> dict[str, Any]:
    return {"symbol": symbol, "size": size, "pen": pen, "brush": None}


def _show_density(item: pg.ImageItem, frame: Frame, tints: list[QColor], opacity: float) -> None:
    """A cell grows more solid with its rows, and even one row is seen."""
    if (mosaic := frame.mosaic) is None:
        item.clear()
        return
    cells = np.array([(tint.red(), tint.green(), tint.blue(), 0) for tint in tints], np.uint8).take(
        mosaic.layers, 0
    )
    cells[:, 3] = 255 * (0.6 * opacity + (1 - 0.6 * opacity) * mosaic.fullness)
    image, view = np.zeros((*frame.rasters[0].counts.shape, 4), np.uint8), frame.view
    image.view(np.uint32).ravel()[mosaic.cells] = cells.view(np.uint32).ravel()
    item.setImage(image, autoLevels=False, levels=None)
    item.setRect(QRectF(view.left, view.bottom, view.right - view.left, view.top - view.bottom))


def _drawable(places: Floats) -> Floats:
    return places[np.isfinite(places).all(axis=1)]


def _spokes(hub: Floats, ends: Floats) -> Floats:
    hub, ends = _drawable(hub), _drawable(ends)
    return np.stack(np.broadcast_arrays(hub, ends), axis=1).reshape(-1, 2) if len(hub) else _NOWHERE
