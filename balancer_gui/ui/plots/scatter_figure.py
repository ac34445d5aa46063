"""Draws the scatter plots before and after the steps, and reports clicks and drags in them.

Each shows the rows as markers or as density, with the selection, a selected row's parents and children, the
class boundary, and bars for the two columns' standard deviations.
"""

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen

from ...engine.stages.stage import Part
from ...messages import Message, tr
from ...numerics.arrays import Floats
from ...view_data.groups import Groups
from ...view_data.scatter.boundary import Line
from ...view_data.scatter.frame import Frame
from ...view_data.scatter.halftone import halftone_of
from ...view_data.scatter.layers import Layer, Rect
from ...view_data.scatter.scene import FamilyPoints, Picture, Scene
from ...view_data.scatter.spreads import Spreads
from ..theme import LIGHT, Colours
from .figure import Figure
from .legend import Entry, Legend
from .marks import ORIGIN_NAMES, MarkerSettings, density_colour, marker, marker_style, origin_names, stroke
from .plot import Plot
from .svg_items import Caption, Curve, EndlessLine, Markers

_SPREAD_TIP = Message(
    "The bars show each column's standard deviation (SD). The column with the longer bar has more effect on "
    "distances between rows."
)
_SPREAD_MARGIN = 6
_PRINTED_SCALE = 0.75
_HALFTONE_CELL = 5.0
_HALFTONE_SIZES = (0.45, 0.6, 0.75, 0.9, 1.05)
"""These are the markers' sizes as shares of a cell, from the emptiest cells to the fullest."""
_MIDDLE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_FAMILY_MARKS = {"neighbours": ("o", 1.0), "parents": ("s", 1.8), "children": ("o", 1.0)}
_NOWHERE = np.empty((0, 2))
_NO_FAMILY = FamilyPoints(_NOWHERE, _NOWHERE, _NOWHERE, _NOWHERE, None)


class SpreadBars(pg.GraphicsWidget):
    """These bars below a plot show the standard deviations of its two columns on one scale."""

    def __init__(self) -> None:
        super().__init__()
        self.spreads: Spreads = {}
        self._colours = LIGHT
        self.setToolTip(str(_SPREAD_TIP))
        self.setFixedHeight(0)

    def show_spreads(self, spreads: Spreads, colours: Colours) -> None:
        self.spreads = spreads
        self._colours = colours
        line = QFontMetrics(self.font()).height()
        self.setFixedHeight(len(spreads) * line + _SPREAD_MARGIN if spreads else 0)
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        if not self.spreads:
            return
        metrics = QFontMetrics(self.font())
        width = self.size().width()
        titles = [tr("SD of {column}", column=name) for name in self.spreads]
        if max(map(metrics.horizontalAdvance, titles)) > width * 0.55:
            titles = [tr("SD of {column}", column=axis) for axis in "XY"]
        left = max(map(metrics.horizontalAdvance, titles)) + 8
        room = width - left - metrics.horizontalAdvance("000,000") - 8
        widest = max(self.spreads.values()) or 1
        painter.setFont(self.font())
        painter.setPen(QColor(self._colours.muted))
        for index, (title, spread) in enumerate(zip(titles, self.spreads.values(), strict=True)):
            line = QRectF(0, _SPREAD_MARGIN + index * metrics.height(), width, metrics.height())
            length = max(spread / widest * room, 1)
            painter.drawText(line, _MIDDLE, title)
            painter.fillRect(QRectF(left, line.center().y() - 3, length, 7), QColor(self._colours.muted))
            figure = tr("{value:.3r}", value=spread)
            painter.drawText(line.adjusted(left + length + 6, 0, 0, 0), _MIDDLE, figure)


class ScatterViewBox(pg.ViewBox):
    """Dragging pans and the wheel zooms. With Shift held or `selecting` on, dragging selects a rectangle."""

    clicked = Signal(QPointF, bool)
    """It carries the point, and whether Ctrl was held."""
    double_clicked = Signal()
    rectangle_selected = Signal(object)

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
        is_selecting = (wanted and event.isStart()) or self.rbScaleBox.isVisible()
        if not is_selecting or axis is not None or event.button() != Qt.MouseButton.LeftButton:
            super().mouseDragEvent(event, axis)
            return
        event.accept()
        self.updateScaleBox(event.buttonDownPos(), event.pos())
        if event.isFinish():
            self.rbScaleBox.hide()
            area = QRectF(self.mapToView(event.buttonDownPos()), self.mapToView(event.pos())).normalized()
            self.rectangle_selected.emit(Rect(area.left(), area.right(), area.top(), area.bottom()))


class ScatterPlot(Plot):
    def __init__(self, name: str) -> None:
        super().__init__(name, ScatterViewBox())
        self.picture: Picture | None = None
        self.markers = self._add_at_depth(Markers(), 1)
        self._drawn: object = None
        self.spread_bars = SpreadBars()
        self.plotItem.layout.addItem(self.spread_bars, 4, 1)
        self.density = self._add_at_depth(pg.ImageItem(), 0)
        self.halftone = self._add_at_depth(Markers(), 0)
        self.selected_halftone = self._add_at_depth(Markers(), 100)
        self.selected_density = self._add_at_depth(pg.ImageItem(), 100)
        self.selected = self._add_at_depth(Markers(), 101)
        self.boundaries = [self._add_at_depth(EndlessLine(), 102) for _ in range(2)]
        self.spokes = self._add_at_depth(Curve(), 103)
        self.region = self._add_at_depth(Curve(), 104)
        self.family = {name: self._add_at_depth(Markers(), 105) for name in _FAMILY_MARKS}
        self._captions = [self._add_at_depth(Caption(anchor=(-0.15, 1.15)), 106) for _ in range(2)]

    @property
    def view(self) -> Rect:
        (left, right), (bottom, top) = self.box.viewRange()
        return Rect(left, right, bottom, top)

    @property
    def pixels(self) -> tuple[int, int]:
        return max(int(self.box.width()), 20), max(int(self.box.height()), 20)

    def show_picture(
        self, picture: Picture, groups: Groups, colours: Colours, dashed: Line | None, marks: MarkerSettings
    ) -> None:
        """Draw the picture. `dashed` is the other plot's class boundary."""
        self.picture = picture
        x, y = picture.axes
        self.set_labels(colours, picture.side.title, (x.title, y.title), (x.ticks, y.ticks))
        rows = sum(map(len, picture.layers))
        self.setAccessibleDescription(
            tr("A plot of {y} against {x}, with {rows:# row|# rows}.", rows=rows, x=x.title, y=y.title)
        )
        frame = picture.frame
        ink = QColor(colours.ink)
        count = picture.side.stage.source_rows if frame.complete else sum(map(len, frame.markers))
        size = _marker_size(count, over_density=bool(frame.rasters)) * marks.scale
        self._show_markers(frame, groups, colours, size, marks.opacity)
        self.spread_bars.show_spreads(picture.spreads or {}, colours)
        layers = [raster.layer for raster in frame.rasters]
        tints = [density_colour(colours, groups, layer.group, layer.part) for layer in layers]
        _show_density(self.density, frame, tints, marks.opacity)
        chosen = picture.selected
        _show_density(self.selected_density, chosen, [ink] * len(chosen.rasters), marks.opacity)
        few = len(chosen.marker_stack.places) < 50
        ring = marker_style("o", size + (8 if few else 3), stroke(ink, width=2 if few else 1))
        self.selected.show_marks(chosen.marker_stack.places, [ring])
        self._show_family(picture.family or _NO_FAMILY, frame.view, colours, size)
        _show_boundary(self.boundaries[0], picture.boundary, stroke(ink, 1.6))
        _show_boundary(self.boundaries[1], dashed, stroke(ink, 1.6, Qt.PenStyle.DashLine))

    def height_for_print(self, width: int) -> int:
        spreads = len(self.spread_bars.spreads) * self.fontMetrics().height()
        return super().height_for_print(width) + 30 + spreads

    def fit_rows_for_print(self, groups: Groups, colours: Colours, equal_scales: bool) -> None:
        """Keep the view exactly, and draw density as markers, since greyscale would lose its colours."""
        if (picture := self.picture) is None:
            return
        self.spread_bars.show_spreads(picture.spreads or {}, colours)
        self.plotItem.layout.activate()
        view = picture.frame.view
        if equal_scales:
            shape = (view.right - view.left) / (view.top - view.bottom)
            across = max(self.box.width() - self.box.height() * shape, 0) / 2
            up = max(self.box.height() - self.box.width() / shape, 0) / 2
            left, top, right, bottom = self.plotItem.layout.getContentsMargins()
            self.plotItem.layout.setContentsMargins(left + across, top + up, right + across, bottom + up)
            self.plotItem.layout.activate()
        for caption in self._captions:
            caption.setFont(self.font())
        grid = [round(length / _HALFTONE_CELL) for length in self.pixels]
        sizes = [share * _HALFTONE_CELL for share in _HALFTONE_SIZES]
        for item, frame in ((self.halftone, picture.frame), (self.selected_halftone, picture.selected)):
            if frame.rasters:
                cells = halftone_of(frame, *grid)
                layers = [raster.layer for raster in frame.rasters]
                styles = [_cell_marker(colours, groups, layer, size) for layer in layers for size in sizes]
                if item is self.selected_halftone:
                    styles = [marker_style("o", _HALFTONE_CELL, stroke(colours.ink, 0.5))] * len(styles)
                steps = np.round(cells.fullness * (len(sizes) - 1)).astype(np.intp)
                item.show_marks(cells.places, styles, cells.layers * len(sizes) + steps)

    def forget_picture(self) -> None:
        """Let the picture go, since it would keep its table in memory."""
        self.picture = self._drawn = None
        self.markers.clear()
        self.density.clear()
        for line in self.boundaries:
            line.hide()

    def row_at(self, point: QPointF) -> int | None:
        frame = self.picture.frame if self.picture else None
        return frame.row_at(point.x(), point.y(), self.box.viewPixelSize()) if frame else None

    def set_view(self, view: Rect) -> None:
        self.box.setRange(xRange=view[:2], yRange=view[2:], padding=0)

    def _add_at_depth(self, item: Any, depth: int) -> Any:
        item.setZValue(depth)
        self.box.addItem(item, ignoreBounds=True)
        return item

    def _show_markers(
        self, frame: Frame, groups: Groups, colours: Colours, size: float, opacity: float
    ) -> None:
        if self._drawn != (drawn := (frame.markers, groups, colours, size, opacity)):
            self._drawn = drawn
            styles = [
                marker(colours, groups, layer.group, layer.part, size, opacity, layer.on_top)
                for layer in frame.markers
            ]
            self.markers.show_marks(frame.marker_stack.places, styles, frame.marker_stack.layers)

    def _show_family(self, family: FamilyPoints, view: Rect, colours: Colours, size: float) -> None:
        ink = colours.ink
        for name, (symbol, width) in _FAMILY_MARKS.items():
            places = _drawable(getattr(family, name))
            self.family[name].show_marks(places, [marker_style(symbol, size + 7, stroke(ink, width=width))])
        to_neighbours = _spokes(family.parents[:1], family.neighbours)
        spokes = np.concatenate([to_neighbours, _spokes(family.row, family.children)])
        self.spokes.setData(*spokes.T, connect="pairs", pen=stroke(ink, style=Qt.PenStyle.DotLine))
        outline = _drawable(family.parents)
        if family.region == "box" and len(outline) == 2:
            outline = np.column_stack([outline[[0, 1, 1, 0, 0], 0], outline[[0, 0, 1, 1, 0], 1]])
        self.region.setData(*(outline if family.region else _NOWHERE).T, pen=stroke(ink, width=1.6))
        self._caption_parents(family.parents, view, colours)

    def _caption_parents(self, parents: Floats, view: Rect, colours: Colours) -> None:
        paper = QColor(colours.paper)
        paper.setAlpha(200)
        for index, (item, text) in enumerate(
            zip(self._captions, (tr("original row"), tr("neighbour")), strict=True)
        ):
            item.setVisible(shown := bool(len(_drawable(parents[index : index + 1]))))
            if shown:
                item.fill = pg.mkBrush(paper)
                item.setText(text, colours.ink)
                x, y = parents[index]
                is_upper = y > parents[:, 1].min() or (index == 0 and y == parents[:, 1].max())
                room_above = (view.top - y) / (view.top - view.bottom) * self.box.height()
                is_upper = is_upper and room_above > 1.1 * item.textItem.boundingRect().height()
                item.setAnchor((1.2 if 2 * x > view.left + view.right else -0.2, 1.1 if is_upper else 0.1))
                item.setPos(x, y)


def _marker_size(count: int, over_density: bool) -> float:
    if over_density:  # Markers must not bury the density beneath them.
        return 5.0 if count <= 500 else 3.0
    if count <= 100:
        return 10.0
    return 7.0 if count <= 1500 else 5.0


def _cell_marker(colours: Colours, groups: Groups, layer: Layer, size: float) -> dict[str, Any]:
    """Return the layer's marker, scaled as a whole so that even a small hollow one has a hole."""
    style = marker(colours, groups, layer.group, layer.part, 8)
    pen = style["pen"] and stroke(style["pen"].color(), 0.16 * size)
    return style | {"size": size * (style["size"] / 8 if layer.part == "real" else 0.95), "pen": pen}


def _show_boundary(item: EndlessLine, line: Line | None, pen: QPen) -> None:
    item.setVisible(line is not None)
    if line is not None:
        item.setPen(pen)
        item.setAngle(math.degrees(math.atan2(line.direction[1], line.direction[0])))
        item.setPos(line.point)


def _show_density(item: pg.ImageItem, frame: Frame, tints: list[QColor], opacity: float) -> None:
    """Draw the density image. A cell with more rows is more opaque, and even a single row is visible."""
    if (mosaic := frame.density) is None:
        item.clear()
        return
    palette = np.array([(tint.red(), tint.green(), tint.blue(), 0) for tint in tints], np.uint8)
    cells = palette.take(mosaic.layers, 0)
    cells[:, 3] = 255 * (0.6 * opacity + (1 - 0.6 * opacity) * mosaic.fullness)
    image = np.zeros((*frame.rasters[0].counts.shape, 4), np.uint8)
    view = frame.view
    image.view(np.uint32).ravel()[mosaic.cells] = cells.view(np.uint32).ravel()
    item.setImage(image, autoLevels=False, levels=None)
    item.setRect(QRectF(view.left, view.bottom, view.right - view.left, view.top - view.bottom))


def _drawable(places: Floats) -> Floats:
    return places[np.isfinite(places).all(axis=1)]


def _spokes(hub: Floats, ends: Floats) -> Floats:
    """Return pairs of points, for a line from the hub to each end."""
    hub = _drawable(hub)
    ends = _drawable(ends)
    return np.stack(np.broadcast_arrays(hub, ends), axis=1).reshape(-1, 2) if len(hub) else _NOWHERE


class ScatterFigure(Figure):
    def __init__(self) -> None:
        self.plots = ScatterPlot(tr("Scatter plot before")), ScatterPlot(tr("Scatter plot after"))
        self.legend = Legend()
        super().__init__(tr("Scatter plots"), self.plots, self.legend)
        self._shown: tuple[Scene, MarkerSettings] | None = None

    def show_scene(self, scene: Scene, marks: MarkerSettings, *, move: bool = True) -> None:
        self._shown = (scene, marks)
        before, after = scene.pictures
        same_units = [axis.units for axis in before.axes] == [axis.units for axis in after.axes]
        self.show_first_plot(not scene.is_single)
        if scene.is_single:
            self.plots[0].forget_picture()
        else:
            self.plots[0].show_picture(before, scene.groups, self.colours, None, marks)
        earlier = before.boundary if same_units and not scene.is_single else None
        self.plots[1].show_picture(after, scene.groups, self.colours, earlier, marks)
        parts: list[Part] = [part for part in ORIGIN_NAMES if len(after.side.stage.block(part))]
        self.legend.show_entries(scene.groups, parts, self.colours, origin_names(scene.groups))
        for plot, picture in zip(self.plots, scene.pictures, strict=True):
            plot.plotItem.layout.activate()  # Otherwise Qt would paint it once more in its old shape.
            if move:
                plot.box.setAspectLocked(scene.equal_scales and not self.is_for_print)
                plot.set_view(picture.frame.view)

    def in_colours(self, colours: Colours) -> "ScatterFigure":
        copy = ScatterFigure()
        copy.own_colours = colours
        copy.legend.hidden = self.legend.hidden
        if self._shown is not None:
            scene, marks = self._shown
            copy.show_scene(scene, marks._replace(scale=marks.scale * _PRINTED_SCALE))
            titles = (tr("Class boundary"), tr("Class boundary before"))
            for title, line in zip(titles, copy.plots[1].boundaries, strict=True):
                if line.isVisible():
                    copy.legend.explain(Entry(title, line=line.pen))
            if any(picture.frame.rasters for picture in scene.pictures):
                copy.legend.explain(Entry(tr("On the grid, a larger marker stands for more rows.")))
        return copy

    def fit_for_print(self) -> None:
        super().fit_for_print()
        if self._shown is not None:
            scene, _ = self._shown
            for plot in self.plots:
                plot.fit_rows_for_print(scene.groups, self.colours, scene.equal_scales)
