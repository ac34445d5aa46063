"""Lays out plots side by side above a legend, and renders any widget as SVG or PNG."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import cast

from PySide6.QtCore import QBuffer, QPoint, QRect, QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QLayout, QWidget

from ...messages import plain_numbers
from ...messages.number_format import current_number_format
from ..grids import ReadOnlyTable
from ..theme import Colours, colours
from ..widgets import column, row
from .plot import Plot

_ONE_WORD = re.compile(r"<text[^>]*>(\w+)</text>")


class Figure(QWidget):
    def __init__(self, plots: Sequence[Plot], legend: QWidget) -> None:
        super().__init__()
        self._plots = plots
        self.own_colours: Colours | None = None
        """A picture that does not follow the window's theme sets these."""
        side_by_side = row()
        for plot in plots:
            side_by_side.addWidget(plot, stretch=1)
        layout = column(side_by_side, legend, on=self, margin=2)
        layout.setSpacing(0)
        layout.setStretch(0, 1)

    @property
    def colours(self) -> Colours:
        return self.own_colours or colours()

    def show_first_plot(self, shown: bool) -> None:
        if shown == self._plots[0].isHidden():
            self._plots[0].setVisible(shown)
            cast(QLayout, self.layout()).activate()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self.colours.paper))
            painter.setPen(QColor(self.colours.line))
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))


def svg_of(widget: QWidget) -> bytes:
    """Draw a widget as shapes. Plots would otherwise be drawn as their cached pixels."""
    buffer = QBuffer()
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # This version can clip.
    generator.setOutputDevice(buffer)
    generator.setResolution(widget.logicalDpiX())  # At any other, axes and points do not line up.
    generator.setSize(widget.size())
    generator.setViewBox(widget.rect())
    replacements: dict[str, str] = {}
    theme = widget.colours if isinstance(widget, Figure) else colours()
    with _numbers_for_a_file(widget), QPainter(generator) as painter:
        painter.fillRect(widget.rect(), QColor(theme.paper))
        _draw_part(widget, widget, painter, replacements)
    drawn = bytes(buffer.data().data()).decode()
    return _ONE_WORD.sub(lambda text: replacements.get(text[1], text[0]), drawn).encode()


def _draw_part(part: QWidget, whole: QWidget, painter: QPainter, replacements: dict[str, str]) -> None:
    place = QRect(part.mapTo(whole, QPoint()), part.size())
    if isinstance(part, Plot):
        _draw_as_shapes(part, place, painter, replacements)
    elif not part.findChildren(Plot):
        part.render(painter, place.topLeft(), renderFlags=QWidget.RenderFlag.DrawChildren)
    else:
        for child in part.children():
            if isinstance(child, QWidget) and not child.isHidden() and not child.isWindow():
                _draw_part(child, whole, painter, replacements)


def image_of(widget: QWidget, scale: int = 2) -> QImage:
    image = QImage(widget.size() * scale, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    with _numbers_for_a_file(widget):
        widget.render(image)
    return image


@contextmanager
def _numbers_for_a_file(widget: QWidget) -> Iterator[None]:
    """Show plain numbers inside this block, so that a picture is the same in every locale."""
    parts: list[Plot | ReadOnlyTable] = []
    if current_number_format():
        found = (widget, *widget.findChildren(QWidget))
        parts = [part for part in found if isinstance(part, Plot | ReadOnlyTable)]
    try:
        with plain_numbers():
            for part in parts:
                part.rewrite_numbers()
            yield
    finally:
        for part in parts:
            part.rewrite_numbers()


def png(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def _draw_as_shapes(plot: Plot, place: QRect, painter: QPainter, replacements: dict[str, str]) -> None:
    """Draw the plot as vectors. An item may draw a placeholder word, and put its SVG in `replacements`."""
    items = [item for item in plot.scene().items() if hasattr(item, "setExportMode")]
    for item in items:
        item.setExportMode(True, {"antialias": True, "painter": painter, "replacements": replacements})
    try:
        source = plot.mapToScene(QRect(QPoint(), plot.size())).boundingRect()
        plot.scene().render(painter, QRectF(place), source)
    finally:
        for item in items:
            item.setExportMode(False)
