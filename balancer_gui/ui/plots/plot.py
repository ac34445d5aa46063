"""A pyqtgraph plot in the window's style, whose titles are plain text."""

import html
import math
from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QPainter

from ...messages import shortened, shortened_apart
from ..theme import Colours

_MILLION = 1e6
_MOST_CATEGORIES = 12
_LEFT_ROOM, _LEAST_ROOM = 80, 50
"""In pixels, for one category's name."""


class Plot(pg.PlotWidget):
    def __init__(self, name: str, box: pg.ViewBox | None = None) -> None:
        super().__init__(
            viewBox=box, enableMenu=False, axisItems={side: TickAxis(side) for side in ("left", "bottom")}
        )
        self.setAccessibleName(name)
        self.setMinimumSize(180, 140)
        self.box = self.plotItem.getViewBox()
        self.box.disableAutoRange()
        self.plotItem.hideButtons()
        self.plotItem.setContentsMargins(2, 2, 10, 2)
        self.plotItem.getAxis("left").setWidth(66)
        self.box.sigYRangeChanged.connect(self._make_room_for_ticks)
        self._labelled: object = None

    def set_labels(
        self,
        colours: Colours,
        title: str,
        axes: tuple[str, str],
        ticks: tuple[Sequence[str], Sequence[str]] = ((), ()),
    ) -> None:
        if self._labelled == (colours, title, axes, ticks):
            return
        self._labelled = (colours, title, axes, ticks)
        self.setBackground(colours.paper)
        self.plotItem.setTitle(
            _plain(title, 44) or None, color=colours.ink, bold=True, size=f"{self.font().pointSize()}pt"
        )
        for side, text, names in zip(("bottom", "left"), axes, ticks, strict=True):
            axis = self.plotItem.getAxis(side)
            axis.setPen(colours.line)
            axis.setTextPen(colours.muted)
            axis.setLabel(_plain(text, 56), color=colours.ink)
            axis.resizeEvent()  # Only this centres the title again.
            axis.show_categories(names)
        self.plotItem.getAxis("left").setWidth(104 if ticks[1] else 66)
        self._make_room_for_ticks()

    def settle_layout(self) -> None:
        """Left to itself, Qt would first paint the plot once more in its old shape."""
        self.plotItem.layout.activate()

    def _make_room_for_ticks(self) -> None:
        """The axis only widens: with equal scales, its width and its range would chase each other."""
        axis, (low, high) = self.plotItem.getAxis("left"), self.box.viewRange()[1]
        if spacing := high / 5 - low / 5:
            longest = max(
                self.fontMetrics().horizontalAdvance(tick_text(end, spacing)) for end in (low, high)
            )
            if (wanted := min(longest + 30, 130)) > axis.fixedWidth:
                axis.setWidth(wanted)


def _plain(text: str, most: int) -> str:
    return html.escape(shortened(text, most))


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
        names, metrics = self._categories[::step], QFontMetrics(self.font())
        room = int(self.width() / max(len(names), 1)) - 7 if self.orientation == "bottom" else _LEFT_ROOM
        fitted = [_fitted(name, metrics, room) for name in names]
        if room < _LEAST_ROOM or len(set(fitted)) < len(fitted):
            fitted = shortened_apart(names, 12)
        self.setTicks([[(at * step, text) for at, text in enumerate(fitted)]] if names else None)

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


def _fitted(name: str, metrics: QFontMetrics, room: int) -> str:
    words = shortened(name, 60).split()
    lines = [" ".join(words)]
    if metrics.horizontalAdvance(lines[0]) > room and len(words) > 1:
        splits = ([" ".join(words[:at]), " ".join(words[at:])] for at in range(1, len(words)))
        lines = min(splits, key=lambda pair: max(map(len, pair)))
    return "\n".join(metrics.elidedText(line, Qt.TextElideMode.ElideRight, room) for line in lines)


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
