"""Draws the correlations before and after the steps, as two triangular heat maps on one scale.

The shade shows the strength. The sign is always printed too, since greyscale loses the hue.
"""

import math

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, qGray

from ...messages import Message, Text, number_text, tr
from ...numerics.arrays import Floats
from ...view_data.correlations import Correlations
from ..theme import LIGHT, Colours
from .painted_chart import CENTRE, GAP, LEFT, MARGIN, RIGHT, PaintedChart, blend

_LARGEST_CELL = (9, 6)
"""These are its width and height, in lines of text."""
_KEY_STEPS = 10
_UNDEFINED = "×"


class CorrelationChart(PaintedChart):
    def __init__(self) -> None:
        super().__init__(tr("Correlations"))
        self.shown: Correlations | None = None

    def show_correlations(self, correlations: Correlations) -> None:
        self.shown = correlations
        has_undefined = any(np.isnan(np.tril(panel.matrix, -1)).any() for panel in correlations.panels)
        undefined = Message("× marks a pair with a constant or absent column, or too few rows.")
        caption = Message.join([correlations.caption, undefined if has_undefined else None])
        self.set_texts(Message("Pearson correlations"), caption, is_empty=not correlations.panels)

    def in_colours(self, colours: Colours) -> "CorrelationChart":
        chart = self.empty_copy(colours)
        if self.shown:
            chart.show_correlations(self.shown)
        return chart

    def stacks_panels(self, width: int) -> bool:
        """In print, also put before above after if that is the only way to fit the values."""
        assert self.shown
        names = self._numbered_names()
        room = width - 2 * MARGIN - self.names_width(names, width)
        beside, alone = (
            self._value_style(space / len(names), self.line_height)[1] for space in (room / 2 - GAP, room)
        )
        is_better = self.own_colours is not None and beside == "sign" and alone != "sign"
        return is_better or super().stacks_panels(width)

    def body_height(self, width: int) -> float:
        assert self.shown
        names = self._numbered_names()
        panel = len(names) * self.print_row_height(names, width) + 2.7 * self.line_height
        return panel * (len(self.shown.panels) if self.stacks_panels(width) else 1) + 1.2 * self.line_height

    def paint_body(self, painter: QPainter, area: QRectF) -> None:
        assert self.shown
        panels = self.shown.panels
        titles = self.shown.titles
        line = self.line_height
        names_width = self.names_width(self._numbered_names(), self.width())
        places = self.panel_areas(area.adjusted(0, 0, 0, -1.2 * line), len(panels), names_width)
        width = min(places[0].width() / len(titles), _LARGEST_CELL[0] * line)
        height = min((places[0].height() - 2.7 * line) / len(titles), _LARGEST_CELL[1] * line)
        small = self.sized_font(0.9)
        are_named = self.text_width(*titles, font=small) + 2 <= width
        for panel, place in zip(panels, places, strict=True):
            grid = QRectF(place.x(), place.y() + 1.3 * line, width * len(titles), height * len(titles))
            left = area.left() if self.stacks_panels(self.width()) else place.left()
            heading = QRectF(left, place.y(), place.right() - left, 1.2 * line)
            self.write(painter, heading, panel.heading, font=self.sized_font(0.9, bold=True))
            if place.left() == places[0].left():
                names = QRectF(area.left(), grid.top(), names_width, grid.height())
                self.write_names(painter, names, titles if are_named else self._numbered_names())
            self._paint_cells(painter, grid, panel.matrix)
            for index, title in enumerate(titles):
                text = title if are_named else str(index + 1)
                room = max(width, self.text_width(text, font=small))
                below = QRectF(grid.x() + (index + 0.5) * width - room / 2, grid.bottom() + 2, room, line)
                self.write(painter, below, text, CENTRE, small if are_named else self.row_font(0.8 * width))
        self._paint_key(painter, QRectF(area.left(), grid.bottom() + 1.5 * line, area.width(), line))

    def _numbered_names(self) -> list[Text]:
        assert self.shown
        return [f"{number}. {title}" for number, title in enumerate(self.shown.titles, 1)]

    def _paint_cells(self, painter: QPainter, grid: QRectF, matrix: Floats) -> None:
        width = grid.width() / len(matrix)
        height = grid.height() / len(matrix)
        font, form = self._value_style(width, height)
        for row, column in zip(*np.tril_indices(len(matrix)), strict=True):
            cell = QRectF(grid.x() + column * width, grid.y() + row * height, width, height)
            value = float(matrix[row, column])
            inside = cell.adjusted(0.5, 0.5, -0.5, -0.5)
            if row == column:
                painter.setPen(QColor(self.colours.line))
                painter.drawLine(inside.topLeft(), inside.bottomRight())
            elif math.isnan(value):
                self.write(painter, cell, _UNDEFINED, CENTRE, font, self.colours.muted)
            else:
                fill = self._fill(value)
                painter.fillRect(inside, fill)
                self.write(painter, cell, _value_text(value, form), CENTRE, font, _ink_on(fill))

    def _value_style(self, width: float, height: float) -> tuple[QFont, str]:
        """Return the largest font and the fullest form in which a value fits a cell."""
        for share, form in ((1, "full"), (0.9, "full"), (0.9, "short"), (0.8, "short"), (0.7, "short")):
            font = self.sized_font(share)
            is_low_enough = QFontMetricsF(font).ascent() <= height
            if is_low_enough and self.text_width(_value_text(-0.88, form), font=font) <= width:
                return font, form
        return self.row_font(min(width, height)), "sign"

    def _fill(self, value: float) -> QColor:
        # The colours for print differ in lightness, which would make one sign look stronger.
        positive, negative = (LIGHT if self.is_for_print else self.colours).classes[:2]
        return blend(self.colours.paper, negative if value < 0 else positive, abs(value))

    def _paint_key(self, painter: QPainter, area: QRectF) -> None:
        step = min(area.width() / 2 / (2 * _KEY_STEPS + 1), 9)
        left = area.center().x() - (_KEY_STEPS + 0.5) * step
        for index in range(2 * _KEY_STEPS + 1):
            patch = QRectF(left + index * step, area.y() + 0.2 * area.height(), step, 0.6 * area.height())
            painter.fillRect(patch, self._fill(index / _KEY_STEPS - 1))
        room = left - area.left() - GAP / 2
        font = self.sized_font(0.9)
        self.write(painter, QRectF(area.x(), area.y(), room, area.height()), "−1", RIGHT, font)
        self.write(painter, QRectF(area.right() - room, area.y(), room, area.height()), "+1", LEFT, font)


def _value_text(value: float, form: str) -> str:
    rounded = round(value, 2)
    if form == "sign":
        return "" if abs(rounded) < 0.05 else "−" if rounded < 0 else "+"
    digits = str(number_text(abs(rounded), ".2f"))
    if form == "short":
        digits = "1" if abs(rounded) == 1 else digits[1:]
    return f"−{digits}" if rounded < 0 else digits


def _ink_on(fill: QColor) -> str:
    """Choose black or white by the fill's shade of grey, so that the text can also be read in greyscale."""
    return "white" if qGray(fill.rgb()) < 128 else "black"
