"""Defines the base of all plots: a pyqtgraph widget in the theme's colours, with tick labels that fit."""

import html
import math
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRect, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QMouseEvent, QPainter, QPen, QTextOption
from PySide6.QtWidgets import QGraphicsTextItem, QStyleOptionGraphicsItem

from ...messages import Text, localised, shortened, shortened_apart, tr
from ...messages.number_format import are_years
from ..theme import PRINT, Colours
from .svg_items import Caption, Curve, EndlessLine, Markers, Page
from .wrapping import wrapped

_Ticks: TypeAlias = tuple[Sequence[Text], Sequence[Text]]
_MOST_CATEGORIES = 12
_LEFT_LABEL_PIXELS = 80
_LEAST_LABEL_PIXELS = 50
_LONGEST_PRINTED_TITLE = 200
_TICK_ROOM = 7


class Plot(pg.PlotWidget):
    narrowest_axis = 66

    def __init__(self, name: str, box: pg.ViewBox | None = None) -> None:
        axes = {side: TickAxis(side) for side in ("left", "bottom")}
        super().__init__(viewBox=box, enableMenu=False, axisItems=axes)
        self.setAccessibleName(name)
        self.setMinimumSize(180, 140)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)  # Its figure has the menu.
        self.box = self.plotItem.getViewBox()
        self.box.disableAutoRange()
        self.plotItem.hideButtons()
        self.plotItem.setContentsMargins(2, 2, 10, 2)
        self.plotItem.getAxis("left").setWidth(self.narrowest_axis)
        self.box.sigYRangeChanged.connect(self._make_room_for_ticks)
        self._labels: tuple[Colours, Text, tuple[Text, Text], _Ticks] | None = None

    def set_labels(
        self, colours: Colours, title: Text, axes: tuple[Text, Text], ticks: _Ticks = ((), ())
    ) -> None:
        if self._labels == (colours, title, axes, ticks):
            return
        self._labels = (colours, title, axes, ticks)
        self.setBackground(colours.paper)
        is_printed = colours is PRINT
        heading = _as_html(title, _LONGEST_PRINTED_TITLE if is_printed else 44)
        size = {} if is_printed else {"size": f"{self.font().pointSize()}pt"}
        self.plotItem.titleLabel.opts.pop("size", None)
        self.plotItem.setTitle(heading or None, color=colours.ink, bold=True, **size)
        for side, text, names in zip(("bottom", "left"), axes, ticks, strict=True):
            axis = self.plotItem.getAxis(side)
            axis.setPen(colours.muted if is_printed else colours.line)
            axis.setTextPen(colours.ink if is_printed else colours.muted)
            axis.setLabel(_as_html(text, _LONGEST_PRINTED_TITLE if is_printed else 56), color=colours.ink)
            axis.resizeEvent()  # Only this centres the title again.
            axis.show_categories(list(map(str, names)))
        self.plotItem.getAxis("left").setWidth(104 if ticks[1] else self.narrowest_axis)
        self._make_room_for_ticks()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.RightButton:  # The menu would take the release from the plot.
            super().mousePressEvent(event)

    def height_for_print(self, width: int) -> int:
        """Return a height that suits the width, with more for long titles and for many categories."""
        height = min(round(0.55 * width) + 85, 400)
        if self._labels is None:
            return height
        _, title, (across, _), (x_names, y_names) = self._labels
        metrics = self.fontMetrics()
        extra_lines = sum(len(wrapped(str(text), metrics, 0.7 * width)) - 1 for text in (title, across))
        height = max(height, min(len(y_names), 40) * metrics.height() + 90) + extra_lines * metrics.height()
        longest = max((metrics.horizontalAdvance(str(name)) for name in x_names), default=0)
        return height + (min(longest, 100) if longest * len(x_names) > 0.7 * width else 0)

    def fit_labels(self) -> tuple[float, float, float]:
        """Wrap the labels for print, and return the room that they need above, left and below."""
        self.scene().setFont(self.font())
        heading = self.plotItem.titleLabel
        top = self._wrap(heading.item, min(self.box.width(), self.width() - 60)) if heading.isVisible() else 0
        heading.updateMin()
        heading.setMinimumWidth(0)
        needs = []
        for side, length, most in (
            ("left", self.box.height(), 0.3 * self.width()),
            ("bottom", self.box.width(), 110),
        ):
            axis = self.plotItem.getAxis(side)
            axis.setStyle(tickFont=self.font())
            needs.append(axis.fit_for_print(length, most) + self._wrap(axis.label, length))
        return top, needs[0], needs[1]

    def make_room(self, top: float, left: float, bottom: float) -> None:
        self.plotItem.titleLabel.setMaximumHeight(top)
        self.plotItem.layout.setRowFixedHeight(0, top)
        self.plotItem.getAxis("left").setWidth(left)
        self.plotItem.getAxis("bottom").setHeight(bottom)
        self.plotItem.setContentsMargins(6, 4, 14, 6)
        self.plotItem.layout.activate()
        self.plotItem.setGeometry(QRectF(self.rect()))
        for part in (self.plotItem.titleLabel, *map(self.plotItem.getAxis, ("left", "bottom"))):
            part.resizeEvent(None)  # Only this centres a title again.

    def draw_on(self, page: Page, place: QRect) -> Iterator[None]:
        """Draw the items as shapes, from the bottom up. The scene itself would draw its cached pixels."""
        self.scene().prepareForPaint()
        painter = page.painter
        for item in self.scene().items(Qt.SortOrder.AscendingOrder):
            if not item.isVisible() or isinstance(item, pg.ImageItem):
                continue
            painter.save()
            try:
                painter.translate(place.topLeft())
                is_inside = self.box.isAncestorOf(item)
                painter.setClipRect(
                    self.box.mapRectToScene(self.box.rect()) if is_inside else QRectF(self.rect())
                )
                if isinstance(item, Caption | Curve | EndlessLine | Markers):
                    yield from item.draw_on(page)
                    continue
                painter.setTransform(item.sceneTransform(), combine=True)
                if isinstance(item, TickAxis):
                    item.paint_for_print(painter)
                else:
                    option = QStyleOptionGraphicsItem()
                    option.exposedRect = item.boundingRect()
                    item.paint(painter, option, self)
            finally:
                painter.restore()

    def _wrap(self, title: QGraphicsTextItem, room: float) -> float:
        """Centre the title in lines of this length, and return their height."""
        option = QTextOption(Qt.AlignmentFlag.AlignHCenter)
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        option.setUseDesignMetrics(True)
        title.document().setDefaultTextOption(option)
        title.setFont(self.font())
        title.setTextWidth(room)
        return title.boundingRect().height()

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
        self._printed: dict[int, str] = {}
        """These are the categories' labels in print, by position."""
        self._is_turned = False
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

    def fit_for_print(self, length: float, most: float) -> float:
        """Return the room that the ticks need. Names that do not fit side by side are turned upright."""
        metrics = QFontMetrics(self.style["tickFont"])
        low, high = sorted(self.range)
        is_bottom = self.orientation == "bottom"
        if not self._categories:
            widest = max(map(metrics.horizontalAdvance, self._numbers_for_print(metrics).values()), default=0)
            return metrics.height() if is_bottom else widest + 3
        pitch = length / (high - low)
        names = {index: name for index, name in enumerate(self._categories) if low <= index <= high}
        lines = {index: wrapped(name, metrics, pitch - 4, 4) for index, name in names.items()}
        self._is_turned = is_bottom and any(
            " ".join(lines[index]) != " ".join(names[index].split()) for index in names
        )
        if is_bottom and not self._is_turned:
            depth = max(map(len, lines.values()), default=1) * metrics.lineSpacing()
        else:
            step = math.ceil(0.85 * metrics.height() / pitch)
            each = min(max(int(pitch // metrics.lineSpacing()), 1), 4)
            lines = {index: wrapped(names[index], metrics, most, each) for index in list(names)[::step]}
            depth = max(
                (metrics.horizontalAdvance(text) for texts in lines.values() for text in texts), default=0
            )
        self._printed = {index: "\n".join(texts) for index, texts in lines.items()}
        return depth + 3

    def paint_for_print(self, painter: QPainter) -> None:
        """Paint in the page's units. pyqtgraph would replay a recording that was made for the screen."""
        painter.setFont(self.style["tickFont"])
        painter.setPen(QPen(self.pen().color(), 0.8))
        is_bottom = self.orientation == "bottom"
        width, height = self.size().toTuple()
        painter.drawLine(QLineF(0, 0, width, 0) if is_bottom else QLineF(width, 0, width, height))
        low, high = self.range
        labels = self._printed if self._categories else self._numbers_for_print(painter.fontMetrics())
        for value, text in labels.items():
            share = (value - low) / (high - low)
            painter.save()
            painter.translate(*((share * width, 0) if is_bottom else (width, (1 - share) * height)))
            if self._is_turned:
                painter.rotate(-90)
            is_below = is_bottom and not self._is_turned
            painter.drawLine(QLineF(0, 0, 0, 3) if is_below else QLineF(0, 0, -3, 0))
            painter.setPen(self.textPen().color())
            if is_below:
                painter.drawText(QRectF(-500, _TICK_ROOM - 3, 1000, 500), Qt.AlignmentFlag.AlignHCenter, text)
            else:
                flags = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                painter.drawText(QRectF(-500, -500, 502 - _TICK_ROOM, 1000), flags, text)
            painter.restore()

    def _numbers_for_print(self, metrics: QFontMetrics) -> dict[float, str]:
        """Return the finest round numbers whose labels stay apart."""
        low, high = sorted(self.range)
        is_bottom = self.orientation == "bottom"
        length = self.size().width() if is_bottom else self.size().height()
        unit = 10.0 ** math.floor(math.log10((high - low) / 8))
        labels: dict[float, str] = {}
        for spacing in (unit * factor for factor in (1, 2, 5, 10, 20, 50)):
            values = [
                count * spacing for count in range(math.ceil(low / spacing), math.floor(high / spacing) + 1)
            ]
            texts = (text.replace("-", "−") for text in self.tickStrings(values, 1, spacing))
            labels = dict(zip(values, texts, strict=True))
            widest = max(map(metrics.horizontalAdvance, labels.values()), default=0)
            needed = max(widest + 12, 36) if is_bottom else 1.8 * metrics.height()
            if len(values) <= 9 and spacing / (high - low) * length >= needed:
                break
        if is_bottom:  # A label at the very end would run off the page.
            room = {value: (high - value) / (high - low) * length + 13 for value in labels}
            return {
                value: text
                for value, text in labels.items()
                if metrics.horizontalAdvance(text) / 2 <= room[value]
            }
        return labels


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
