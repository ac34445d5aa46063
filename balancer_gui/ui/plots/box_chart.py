"""Draws the numeric features' box plots before and after the steps, with one axis for each panel."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ...messages import Message, tr
from ...view_data.box_plots import Box, BoxPanel, BoxPlots
from ..theme import Colours
from .painted_chart import CENTRE, PaintedChart, Scale, blend, tick_text

_TALLEST_ROW = 6
"""It is in lines of text."""
_INSET = 6


class BoxChart(PaintedChart):
    def __init__(self) -> None:
        super().__init__(tr("Box plots"))
        self.shown: BoxPlots | None = None

    def show_boxes(self, boxes: BoxPlots) -> None:
        self.shown = boxes
        self.set_texts(Message("Box plots of the numeric features"), boxes.caption, is_empty=not boxes.panels)

    def in_colours(self, colours: Colours) -> "BoxChart":
        chart = self.empty_copy(colours)
        if self.shown:
            chart.show_boxes(self.shown)
        return chart

    def body_height(self, width: int) -> float:
        assert self.shown
        titles = self.shown.titles
        lines = 2.8 if len(self.shown.panels) > 1 else 1.5
        panel = len(titles) * self.print_row_height(titles, width) + lines * self.line_height
        return panel * (len(self.shown.panels) if self.stacks_panels(width) else 1)

    def paint_body(self, painter: QPainter, area: QRectF) -> None:
        assert self.shown
        titles = self.shown.titles
        panels = self.shown.panels
        line = self.line_height
        names = self.names_width(titles, self.width())
        places = self.panel_areas(area, len(panels), names)
        for panel, place in zip(panels, places, strict=True):
            plot = place.adjusted(0, 1.3 * line if panel.title else 0, 0, -1.5 * line)
            plot.setHeight(min(plot.height(), _TALLEST_ROW * line * len(titles)))
            heading = QRectF(place.x(), place.y(), place.width(), 1.2 * line)
            self.write(painter, heading, panel.title, CENTRE, self.sized_font(bold=True))
            if place.left() == places[0].left():
                self.write_names(painter, QRectF(area.left(), plot.top(), names, plot.height()), titles)
            self._paint_panel(painter, plot, panel)

    def _paint_panel(self, painter: QPainter, plot: QRectF, panel: BoxPanel) -> None:
        low, high = panel.span
        if 0 < low < high / 10:  # An axis that nearly reaches zero is easier to read with it.
            low = 0.0
        scale = Scale(low, high, plot.left() + _INSET, plot.right() - _INSET)
        self.paint_axis(painter, plot, scale, tick_text)
        height = plot.height() / len(panel.boxes)
        for index, box in enumerate(panel.boxes):
            row = QRectF(plot.x(), plot.y() + index * height, plot.width(), height)
            if box:
                self._paint_box(painter, scale, row, box)
            else:
                font = self.row_font(height)
                self.write(painter, row, tr("No values"), CENTRE, font, self.colours.muted)

    def _paint_box(self, painter: QPainter, scale: Scale, row: QRectF, box: Box) -> None:
        y = row.center().y()
        half = min(0.32 * row.height(), 0.8 * self.line_height)
        low, first, median, third, high = map(scale.x, box.figures)
        painter.setPen(QPen(QColor(self.colours.muted), 0.8))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for value in dict.fromkeys(box.outliers.tolist()):
            painter.drawEllipse(QPointF(scale.x(value), y), 2, 2)
        painter.setPen(QPen(QColor(self.colours.ink), 1))
        painter.drawLine(QPointF(low, y), QPointF(high, y))
        for x in (low, high):
            painter.drawLine(QPointF(x, y - half / 2), QPointF(x, y + half / 2))
        painter.setBrush(blend(self.colours.paper, self.colours.accent, 0.35))
        painter.drawRect(QRectF(first, y - half, third - first, 2 * half))
        painter.setPen(QPen(QColor(self.colours.ink), 2, c=Qt.PenCapStyle.FlatCap))
        painter.drawLine(QPointF(median, y - half), QPointF(median, y + half))
