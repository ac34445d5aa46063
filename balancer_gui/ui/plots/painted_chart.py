"""Defines the base of the charts that have a title, named rows and a caption, and their number axis."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPaintEvent, QPen, QTextLayout

from ...messages import Text, number_text
from ..theme import Colours
from .picture import Picture

MARGIN = 8
GAP = 8
LEFT = Qt.AlignmentFlag.AlignLeft
RIGHT = Qt.AlignmentFlag.AlignRight
CENTRE = Qt.AlignmentFlag.AlignHCenter
_NARROWEST_FOR_TWO_PANELS = 500
_MOST_TITLE_LINES = 3
_MOST_CAPTION_LINES = 8
_SMALLEST_TEXT = 0.65


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    left: float
    right: float

    def x(self, value: float) -> float:
        """Place a value. Halving first keeps the distance between two huge values finite."""
        span = self.high / 2 - self.low / 2
        share = (value / 2 - self.low / 2) / span if span else 0.5
        return self.left + share * (self.right - self.left)


class PaintedChart(Picture):
    """All text is painted as plain text, so nothing in a name is taken for markup."""

    def __init__(self, name: Text) -> None:
        super().__init__()
        self.setAccessibleName(str(name))
        self._title: Text = ""
        self._caption: Text = ""
        self._is_empty = True
        self.has_title = True
        """A report puts its own title above the picture."""

    def empty_copy(self, colours: Colours) -> Self:
        chart = type(self)()  # type: ignore[call-arg]
        chart.own_colours = colours
        chart.has_title = self.has_title
        return chart

    def paint_body(self, painter: QPainter, area: QRectF) -> None:
        raise NotImplementedError

    def body_height(self, width: int) -> float:
        """Return the height that suits what lies between the title and the caption, in print."""
        raise NotImplementedError

    @property
    def line_height(self) -> float:
        return QFontMetricsF(self.font()).height()

    def set_texts(self, title: Text, caption: Text, is_empty: bool) -> None:
        """An empty chart shows only its caption, which says why it is empty."""
        self._title = title if self.has_title else ""
        self._caption = caption
        self._is_empty = is_empty
        self.setAccessibleDescription(f"{title}\n{caption}")
        self.update()

    def height_for_print(self, width: int) -> int:
        body = 0 if self._is_empty else self.body_height(width)
        return math.ceil(body + sum(self._text_heights(width)) + 2 * MARGIN)

    def paintEvent(self, event: QPaintEvent) -> None:
        inside = QRectF(self.rect()).adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN)
        with QPainter(self) as painter:
            self.paint_background(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._is_empty:
                self.write(painter, inside, self._caption, CENTRE, colour=self.colours.muted)
                return
            title, caption = self._text_heights(self.width())
            top = QRectF(MARGIN, MARGIN, inside.width(), title - GAP / 2)
            self.write(painter, top, self._title, font=self.sized_font(bold=True))
            bottom = QRectF(MARGIN, inside.bottom() - caption + GAP / 2, inside.width(), caption - GAP / 2)
            self.write(painter, bottom, self._caption, font=self.sized_font(0.9), colour=self.colours.muted)
            if (body := inside.adjusted(0, title, 0, -caption)).isValid():
                self.paint_body(painter, body)

    def sized_font(self, share: float = 1, bold: bool = False) -> QFont:
        font = QFont(self.font())
        if font.pointSizeF() > 0:
            font.setPointSizeF(font.pointSizeF() * share)
        else:
            font.setPixelSize(round(font.pixelSize() * share))
        if bold:
            font.setWeight(QFont.Weight.DemiBold)
        return font

    def row_font(self, row_height: float) -> QFont:
        """Return a font that is small enough for rows of this height."""
        return self.sized_font(min(max(1.1 * row_height / self.line_height, _SMALLEST_TEXT), 1))

    def text_width(self, *texts: Text, font: QFont | None = None) -> float:
        metrics = QFontMetricsF(font or self.font())
        return max(metrics.horizontalAdvance(_one_line(text)) for text in texts) + 2

    def names_width(self, names: Sequence[Text], width: float) -> float:
        """Return the width of the rows' names in a chart of this width, with the gap after them."""
        return min(self.text_width(*names), 0.36 * width) + GAP

    def print_row_height(self, names: Sequence[Text], width: float) -> float:
        """Leave room for a second line if a name needs one."""
        is_wrapped = self.text_width(*names) + GAP > self.names_width(names, width)
        return self.line_height * (2.2 if is_wrapped else 1.45)

    def stacks_panels(self, width: int) -> bool:
        """On a narrow page, before goes above after. The window has no height to spare for that."""
        return width < _NARROWEST_FOR_TWO_PANELS and self.own_colours is not None

    def panel_areas(self, area: QRectF, count: int, names: float) -> list[QRectF]:
        """Divide what the rows' names leave of the area."""
        rest = area.adjusted(names, 0, 0, 0)
        if self.stacks_panels(self.width()):
            height = rest.height() / count
            return [QRectF(rest.x(), rest.y() + n * height, rest.width(), height) for n in range(count)]
        width = (rest.width() - 2 * GAP * (count - 1)) / count
        return [
            QRectF(rest.x() + n * (width + 2 * GAP), rest.y(), width, rest.height()) for n in range(count)
        ]

    def write(
        self,
        painter: QPainter,
        area: QRectF,
        text: Text,
        align: Qt.AlignmentFlag = LEFT,
        font: QFont | None = None,
        colour: str = "",
    ) -> None:
        """Write on as many lines as the area has room for, and shorten the last if it must be."""
        font = font or self.font()
        height = QFontMetricsF(font).height()
        lines = _wrapped(text, font, area.width(), max(int(area.height() / height + 0.05), 1))
        painter.setFont(font)
        painter.setPen(QColor(colour or self.colours.ink))
        top = area.center().y() - len(lines) * height / 2
        flags = align | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
        for index, line in enumerate(lines):
            painter.drawText(QRectF(area.left(), top + index * height, area.width(), height), flags, line)

    def write_names(self, painter: QPainter, area: QRectF, names: Sequence[Text]) -> None:
        height = area.height() / len(names)
        for index, name in enumerate(names):
            room = min(height, 2.1 * self.line_height)
            place = QRectF(area.x(), area.y() + (index + 0.5) * height - room / 2, area.width() - GAP, room)
            self.write(painter, place, name, font=self.row_font(height))

    def paint_axis(
        self, painter: QPainter, plot: QRectF, scale: Scale, text_of: Callable[[Decimal], Text]
    ) -> None:
        """Paint grid lines over the plot's height, and as many round numbers under it as fit."""
        font = self.sized_font(0.9)
        for most in range(8, 0, -1):
            ticks = {float(tick): text_of(tick) for tick in _round_ticks(scale.low, scale.high, most)}
            width = self.text_width("", *ticks.values(), font=font)
            places = [scale.x(tick) for tick in ticks]
            if len(places) < 2 or places[1] - places[0] >= width + GAP:
                break
        for x, text in zip(places, ticks.values(), strict=True):
            painter.setPen(QPen(QColor(self.colours.line), 0.8))
            painter.drawLine(QPointF(x, plot.top()), QPointF(x, plot.bottom() + 3))
            width = self.text_width(text, font=font)
            left = min(x - width / 2, plot.right() + GAP - 1 - width)
            self.write(painter, QRectF(left, plot.bottom() + 3, width, self.line_height), text, CENTRE, font)
        painter.setPen(QPen(QColor(self.colours.muted), 1))
        painter.drawLine(plot.bottomLeft(), plot.bottomRight())

    def _text_heights(self, width: int) -> list[float]:
        parts = (
            (self._title, self.sized_font(bold=True), _MOST_TITLE_LINES),
            (self._caption, self.sized_font(1 if self._is_empty else 0.9), _MOST_CAPTION_LINES),
        )
        return [
            len(_wrapped(text, font, width - 2 * MARGIN, most)) * QFontMetricsF(font).height() + GAP / 2
            for text, font, most in parts
        ]


def blend(start: str, end: str, share: float) -> QColor:
    """Return a solid colour this far from one to the other. Word and printers mishandle transparency."""
    first = QColor(start)
    last = QColor(end)
    channels = (QColor.red, QColor.green, QColor.blue)
    red, green, blue = (round(of(first) + share * (of(last) - of(first))) for of in channels)
    return QColor(red, green, blue)


def tick_text(tick: Decimal) -> Text:
    tick = tick.normalize()
    if tick and not -5 < tick.adjusted() < 9:
        text = number_text(float(tick), f".{len(tick.as_tuple().digits) - 1}e")
    else:
        text = number_text(float(tick), f",.{max(-int(tick.as_tuple().exponent), 0)}f")
    return str(text).replace("-", "−")


def _round_ticks(low: float, high: float, most: int) -> list[Decimal]:
    """Return the multiples of a round step that cuts the range into at most this many parts."""
    start = Decimal(repr(low))
    end = Decimal(repr(high))
    if start == end:
        return [start]
    least = (end - start) / most
    step = next(step for n in (1, 2, 5, 10) if (step := Decimal(n).scaleb(least.adjusted())) >= least)
    return [n * step for n in range(math.ceil(start / step), math.floor(end / step) + 1)]


def _one_line(text: Text) -> str:
    return " ".join(str(text).splitlines())


def _wrapped(text: Text, font: QFont, width: float, most: int) -> list[str]:
    """Break text into lines. The last is shortened in its middle, since similar names differ at the end."""
    metrics = QFontMetricsF(font)
    rest = _one_line(text)
    lines: list[str] = []
    while len(lines) < most - 1 and metrics.horizontalAdvance(rest) > width:
        layout = QTextLayout(rest, font)
        layout.beginLayout()
        line = layout.createLine()
        line.setLineWidth(width)
        layout.endLayout()
        # Qt counts in UTF-16 units.
        first = rest.encode("utf-16-le")[: 2 * line.textLength()].decode("utf-16-le", "ignore")
        lines.append(first.rstrip())
        rest = rest[len(first) :]
    return [*lines, metrics.elidedText(rest, Qt.TextElideMode.ElideMiddle, width)] if rest else lines
