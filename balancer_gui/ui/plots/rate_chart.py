"""Draws a class's rate in each group as a bar with its interval, and the overall rate as a dashed line."""

from decimal import Decimal

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ...messages import Text, number_text, tr
from ...view_data.class_rates import ClassRates, Rate
from ..theme import Colours
from .painted_chart import CENTRE, GAP, RIGHT, PaintedChart, Scale, blend

_TALLEST_ROW = 6
"""It is in lines of text."""


class RateChart(PaintedChart):
    def __init__(self) -> None:
        super().__init__(tr("Class rate by group"))
        self.shown: ClassRates | None = None

    def show_rates(self, rates: ClassRates) -> None:
        self.shown = rates
        self.set_texts(rates.title, rates.caption, is_empty=not rates.groups)

    def in_colours(self, colours: Colours) -> "RateChart":
        chart = self.empty_copy(colours)
        if self.shown:
            chart.show_rates(self.shown)
        return chart

    def body_height(self, width: int) -> float:
        assert self.shown
        names = [group.name for group in self.shown.groups]
        return len(names) * self.print_row_height(names, width) + 2.6 * self.line_height

    def paint_body(self, painter: QPainter, area: QRectF) -> None:
        assert self.shown
        groups = self.shown.groups
        line = self.line_height
        names = [group.name for group in groups]
        percent = f".{self.shown.decimals}%"
        rates: list[Text] = [tr("Rate"), *(number_text(group.rate, percent) for group in groups)]
        sizes: list[Text] = [tr("Rows"), *(number_text(group.rows) for group in groups)]
        rate_width, size_width = (self.text_width(*texts) + GAP for texts in (rates, sizes))
        names_width = self.names_width(names, self.width())
        plot = area.adjusted(names_width, 1.3 * line, -rate_width - size_width, -1.3 * line)
        height = min(plot.height() / len(groups), _TALLEST_ROW * line)
        plot.setHeight(height * len(groups))
        highest = max(group.interval[1] for group in groups)
        scale = Scale(0, min(1.05 * highest, 1), plot.left(), plot.right())
        self.paint_axis(painter, plot, scale, _percentage)
        self.write_names(painter, QRectF(area.left(), plot.top(), names_width, plot.height()), names)
        for index, group in enumerate(groups):
            self._paint_bar(painter, scale, plot.top() + (index + 0.5) * height, height, group)
        for texts, right, width in (
            (rates, area.right() - size_width, rate_width),
            (sizes, area.right(), size_width),
        ):
            heading = QRectF(right - width, area.top(), width, line)
            self.write(painter, heading, texts[0], RIGHT, colour=self.colours.muted)
            for index, text in enumerate(texts[1:]):
                place = QRectF(right - width, plot.top() + index * height, width, height)
                self.write(painter, place, text, RIGHT, self.row_font(height))
        overall = self.shown.overall.rate
        x = scale.x(overall)
        painter.setPen(QPen(QColor(self.colours.ink), 1, Qt.PenStyle.DashLine))
        painter.drawLine(QPointF(x, area.top() + line), QPointF(x, plot.bottom()))
        text = tr("Overall: {rate}", rate=number_text(overall, percent))
        width = self.text_width(text)
        left = max(min(x - width / 2, plot.right() - width), area.left())
        self.write(painter, QRectF(left, area.top(), width, line), text, CENTRE)

    def _paint_bar(self, painter: QPainter, scale: Scale, y: float, row_height: float, group: Rate) -> None:
        half = min(0.34 * row_height, self.line_height)
        bar = QRectF(scale.left, y - half, scale.x(group.rate) - scale.left, 2 * half)
        painter.fillRect(bar, blend(self.colours.paper, self.colours.accent, 0.5))
        low, high = map(scale.x, group.interval)
        painter.setPen(QPen(QColor(self.colours.ink), 1.2))
        painter.drawLine(QPointF(low, y), QPointF(high, y))
        for x in (low, high):
            painter.drawLine(QPointF(x, y - half / 2), QPointF(x, y + half / 2))


def _percentage(tick: Decimal) -> Text:
    decimals = max(-int((100 * tick).normalize().as_tuple().exponent), 0)
    return number_text(float(tick), f".{decimals}%")
