"""An axis whose numbers can be told apart, however large they are."""

import math
from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtGui import QPainter

_MILLION = 1e6


class TickAxis(pg.AxisItem):
    def __init__(self, side: str) -> None:
        super().__init__(side)
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=1, maxTextLevel=1, tickLength=3)

    def tickStrings(self, values: Sequence[float], _scale: float, spacing: float) -> list[str]:
        return [tick_text(value, spacing) for value in values]

    def generateDrawSpecs(self, painter: QPainter) -> Any:
        """pyqtgraph labels every major tick, even where the labels overlap."""
        if (specs := super().generateDrawSpecs(painter)) is None:
            return None
        line, ticks, labels = specs
        kept: list[Any] = []
        for place, flags, text in labels:
            room = place.adjusted(-3, 0, 3, 0)
            if not any(room.intersects(other) for other, _, _ in kept):
                kept.append((place, flags, text))
        return line, ticks, kept

    def paint(self, painter: QPainter, *arguments: Any) -> None:
        if self._exportOpts:  # In an SVG drawing, the last item's clipping would hide the line.
            painter.setClipRect(self.boundingRect())
        super().paint(painter, *arguments)


def tick_text(value: float, spacing: float) -> str:
    """With as many digits as it takes to differ from a tick that is `spacing` away."""
    if abs(value) < spacing / 2:
        return "0"
    size, last = math.floor(math.log10(abs(value))), math.floor(math.log10(spacing) + 1e-9)
    if not -5 < size < 13:
        return f"{value:.{max(size - last + 1, 1)}g}"
    if size >= 6 and last >= 4:
        return f"{value / _MILLION:.9g}M"
    return f"{value:.{max(-last, 0)}f}"
