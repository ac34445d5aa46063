"""Defines the base of all plots: a pyqtgraph widget in the theme's colours, with tick labels that fit."""

import html
import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QPainter

from ...messages import Text, localised, shortened, shortened_apart, tr
from ...messages.number_format import are_years
from ..theme import Colours

_Ticks: TypeAlias = tuple[Sequence[Text], Sequence[Text]]
_MOST_CATEGORIES = 12
_LEFT_LABEL_PIXELS = 80
_LEAST_LABEL_PIXELS = 50


class Plot(pg.PlotWidget):
    def __init__(self, name: str, box: pg.ViewBox | None = None) -> None:
        axes = {side: TickAxis(side) for side in ("left", "bottom")}
        super().__init__(viewBox=box, enableMenu=False, axisItems=axes)
        self.setAccessibleName(name)
        self.setMinimumSize(180, 140)
        self.box = self.plotItem.getViewBox()
        self.box.disableAutoRange()
        self.plotItem.hideButtons()
        self.plotItem.setContentsMargins(2, 2, 10, 2)
        self.plotItem.getAxis("left").setWidth(66)
        self.box.sigYRangeChanged.connect(self._make_room_for_ticks)
        self._labels: tuple[Colours, Text, tuple[Text, Text], _Ticks] | None = None

    def set_labels(
        self, colours: Colours, title: Text, axes: tuple[Text, Text], ticks: _Ticks = ((), ())
    ) -> None:
        if self._labels == (colours, title, axes, ticks):
            return
        self._labels = (colours, title, axes, ticks)
        self.setBackground(colours.paper)
        self.rewrite_numbers()
        self.plotItem.getAxis("left").setWidth(104 if ticks[1] else 66)
        self._make_room_for_ticks()

    def rewrite_numbers(self) -> None:
        """Write the title, the axes' titles and the ticks in the current number format."""
        if self._labels is None:
            return
        colours, title, axes, ticks = self._labels
        size = f"{self.font().pointSize()}pt"
        self.plotItem.setTitle(_as_html(title, 44) or None, color=colours.ink, bold=True, size=size)
        for side, text, names in zip(("bottom", "left"), axes, ticks, strict=True):
            axis = self.plotItem.getAxis(side)
            axis.setPen(colours.line)
            axis.setTextPen(colours.muted)
            axis.setLabel(_as_html(text, 56), color=colours.ink)
            axis.resizeEvent()  # Only this centres the title again.
            axis.show_categories(list(map(str, names)))

    def add_item(self, item: Any) -> Any:
        self.box.addItem(item)
        return item

    def _make_room_for_ticks(self) -> None:
        """Only widen the left axis, since with equal scales its width and range would chase each other."""
        axis = self.plotItem.getAxis("left")
        low, high = self.box.viewRange()[1]
        if spacing := high / 5 - low / 5:
            texts = tick_text(low, spacing), tick_text(high, spacing)
            longest = max(map(self.fontMetrics().horizontalAdvance, texts))
            if (wanted := min(longest + 30, 130)) > axis.fixedWidth:
                axis.setWidth(wanted)


def _as_html(text: Text, most: int) -> str:
    return html.escape(shortened(str(text), most))


class TickAxis(pg.AxisItem):
    def __init__(self, side: str) -> None:
        self._categories: Sequence[str] = ()
        super().__init__(side)
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=1, maxTextLevel=1, tickLength=3)

    def show_categories(self, names: Sequence[str]) -> None:
        """Label 0, 1, 2 and so on with these names. With none, show numbers."""
        self._categories = names
        self._fit_categories()

    def resizeEvent(self, event: Any = None) -> None:
        super().resizeEvent(event)
        if event is not None and self._categories:
            self._fit_categories()

    def _fit_categories(self) -> None:
        """Each name gets its share of the axis. A long one takes two lines, and is then cut short."""
        step = len(self._categories) // _MOST_CATEGORIES + 1
        names = self._categories[::step]
        metrics = QFontMetrics(self.font())
        is_bottom = self.orientation == "bottom"
        room = int(self.width() / max(len(names), 1)) - 7 if is_bottom else _LEFT_LABEL_PIXELS
        fitted = [_wrapped_to_fit(name, metrics, room) for name in names]
        if room < _LEAST_LABEL_PIXELS or len(set(fitted)) < len(fitted):
            fitted = shortened_apart(names, 12)
        self.setTicks([[(index * step, text) for index, text in enumerate(fitted)]] if names else None)

    def tickStrings(self, values: Sequence[float], _scale: float, spacing: float) -> list[str]:
        grouped = not (spacing >= 1 and are_years(*sorted(self.range)))
        return [tick_text(value, spacing, grouped=grouped) for value in values]

    def generateDrawSpecs(self, painter: QPainter) -> Any:
        """Leave out the labels that would overlap. pyqtgraph labels every major tick."""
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


def _wrapped_to_fit(name: str, metrics: QFontMetrics, room: int) -> str:
    words = shortened(name, 60).split()
    lines = [" ".join(words)]
    if metrics.horizontalAdvance(lines[0]) > room and len(words) > 1:
        splits = ([" ".join(words[:index]), " ".join(words[index:])] for index in range(1, len(words)))
        lines = min(splits, key=lambda pair: max(map(len, pair)))
    return "\n".join(metrics.elidedText(line, Qt.TextElideMode.ElideRight, room) for line in lines)


def tick_text(value: float, spacing: float, *, grouped: bool = True) -> str:
    """Return the value with as many digits as it takes to differ from a tick that is `spacing` away."""
    if abs(value) < spacing / 2:
        return "0"
    first_digit = math.floor(math.log10(abs(value)))
    last_digit = math.floor(math.log10(spacing) + 1e-9)
    if not -5 < first_digit < 13:
        return localised(f"{value:.{max(first_digit - last_digit + 1, 1)}g}")
    if first_digit >= 6 and last_digit >= 4:
        return tr("{millions:.9g}M", millions=value / 1e6)
    return localised(f"{value:.{max(-last_digit, 0)}f}", grouped=grouped)
