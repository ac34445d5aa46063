"""One scatter plot: markers, density, the selection, a row's family and the boundary."""

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor

from ...insight.plots.groups import Groups
from ...insight.plots.scatter.boundary import Line
from ...insight.plots.scatter.frame import Raster
from ...insight.plots.scatter.layers import Layer, Rect
from ...insight.plots.scatter.scene import FamilyPoints, Picture
from ...numerics.arrays import Floats
from ..theme import Colours
from .items import Curve, EndlessLine, Markers
from .marks import density_colour, marker, stroke
from .plot import Plot
from .scatter_view_box import ScatterViewBox

_NOWHERE = np.empty((0, 2))


class ScatterPlot(Plot):
    def __init__(self, name: str) -> None:
        super().__init__(name, ScatterViewBox())
        self.picture: Picture | None = None
        self.markers: dict[tuple[int, str], Markers] = {}
        self._drawn: dict[tuple[int, str], tuple[Layer, object]] = {}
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

    def show_picture(self, picture: Picture, groups: Groups, colours: Colours, earlier: Line | None) -> None:
        """`earlier` is the other plot's boundary, to be drawn dashed."""
        self.picture, (x, y) = picture, picture.axes
        self.set_labels(colours, picture.side.title, (x.title, y.title), (x.ticks, y.ticks))
        self.setAccessibleDescription(f"{sum(map(len, picture.layers)):,} rows by {x.title} and {y.title}")
        frame, ink = picture.frame, QColor(colours.ink)
        count = picture.side.stage.source_rows if frame.complete else sum(map(len, frame.markers))
        size = _marker_size(count, over_density=bool(frame.rasters))
        self._show_markers(frame.markers, groups, colours, size)
        tints = [density_colour(colours, groups, r.layer.group, r.layer.part) for r in frame.rasters]
        _show_density(self.density, frame.rasters, tints, frame.view)
        chosen = picture.selected
        _show_density(self.selected_density, chosen.rasters, [ink] * len(chosen.rasters), chosen.view)
        points = np.concatenate([_NOWHERE, *(np.column_stack([one.x, one.y]) for one in chosen.markers)])
        few = len(points) < 50
        self.selected.setData(
            pos=points, size=size + (8 if few else 3), brush=None, pen=stroke(ink, width=2 if few else 1)
        )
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

    def keep_square(self, on: bool) -> None:
        """With equal scales, a wider box would only stretch the X axis over nothing."""
        needed = max(self.box.height(), self.plotItem.titleLabel.minimumWidth())
        spare = max((self.width() - self.plotItem.getAxis("left").width() - needed) // 2, 1) if on else 1
        self.plotItem.layout.setContentsMargins(spare, 1, spare, 1)
        self.settle_layout()
        self.box.setAspectLocked(on)

    def look_at(self, view: Rect) -> None:
        self.box.setRange(xRange=view[:2], yRange=view[2:], padding=0)

    def _add(self, item: Any, depth: int) -> Any:
        item.setZValue(depth)
        self.box.addItem(item, ignoreBounds=True)
        return item

    def _show_markers(self, layers: tuple[Layer, ...], groups: Groups, colours: Colours, size: float) -> None:
        """One item for each class and origin: a colour for each point would be 25 times slower."""
        wanted = {(layer.group, str(layer.part)): layer for layer in layers}
        for key in self._drawn.keys() - wanted.keys():
            self.markers[key].clear()
            del self._drawn[key]
        for depth, (key, layer) in enumerate(wanted.items(), 1):
            if key not in self.markers:
                self.markers[key] = self._add(Markers(), depth)
            self.markers[key].setZValue(depth)
            if self._drawn.get(key) != (drawn := (layer, (colours, groups, size))):
                self._drawn[key], style = drawn, marker(colours, groups, layer.group, layer.part, size)
                self.markers[key].setData(x=layer.x, y=layer.y, **style)

    def _show_family(self, family: FamilyPoints, view: Rect, colours: Colours, size: float) -> None:
        ink = colours.ink
        for name, symbol, width in (("neighbours", "o", 1.0), ("parents", "s", 1.8), ("children", "o", 1.0)):
            places = _drawable(getattr(family, name))
            pen = stroke(ink, width=width)
            self.family[name].setData(pos=places, symbol=symbol, size=size + 7, pen=pen, brush=None)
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


def _show_density(item: pg.ImageItem, rasters: tuple[Raster, ...], tints: list[QColor], view: Rect) -> None:
    """Each cell takes the colour of its top layer, however few rows that has there, so none is hidden."""
    if not rasters:
        item.clear()
        return
    image = np.zeros((*rasters[0].counts.shape, 4), np.uint8)
    for raster, tint in zip(rasters, tints, strict=True):
        counts = raster.counts[filled := raster.counts > 0]
        cells = np.empty((len(counts), 4), np.uint8)
        cells[:, :3] = tint.red(), tint.green(), tint.blue()
        cells[:, 3] = 120 + 135 * np.log(counts) / math.log(max(counts.max(initial=1), 2))
        image.view(np.uint32)[filled] = cells.view(np.uint32)
    item.setImage(image, autoLevels=False, levels=None)
    item.setRect(QRectF(view.left, view.bottom, view.right - view.left, view.top - view.bottom))


def _drawable(places: Floats) -> Floats:
    return places[np.isfinite(places).all(axis=1)]


def _spokes(hub: Floats, ends: Floats) -> Floats:
    hub, ends = _drawable(hub), _drawable(ends)
    return np.stack(np.broadcast_arrays(hub, ends), axis=1).reshape(-1, 2) if len(hub) else _NOWHERE
