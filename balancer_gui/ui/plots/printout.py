"""Lays a figure out anew for a width on paper, and draws it as PNG, SVG or PDF.

A page is measured in pixels at 96 to the inch, whatever the screen. Widgets can be drawn only on the GUI
thread, so the work comes in short steps, and the window responds between them.
"""

import html
import re
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QBuffer, QEvent, QMarginsF, QPoint, QRect, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QWidget

from ...engine.preferences import PictureFormat
from ...messages import plain_numbers
from ..grids import ReadOnlyTable
from ..theme import PRINT, colours
from .picture import Picture
from .plot import Plot
from .svg_items import Page

PAGE_WIDTH = 16.0
"""The text of an A4 or Letter page is about this many centimetres wide."""
_DOTS_PER_INCH = 300
_CM_PER_INCH = 2.54
_PIXELS_PER_CM = 96 / _CM_PER_INCH
_ONE_WORD = re.compile(r"<text[^>]*>(\w+)</text>")


class Printout:
    def __init__(
        self, source: QWidget, file_format: PictureFormat = "png", width: float = PAGE_WIDTH
    ) -> None:
        """`width` is in centimetres. A widget that is not a `Picture` is drawn as it is, scaled to fit."""
        self.image = QImage()
        """This holds a PNG's pixels when the steps are done."""
        self._format = file_format
        self._width = width
        self._buffer = QBuffer()
        self._replacements: dict[str, str] = {}
        self._family = QFontInfo(QApplication.font()).family()
        self._height = 0.0
        if isinstance(source, Picture):
            with plain_numbers():
                self._steps = self._lay_out_and_draw(source.in_colours(PRINT))
        else:
            self._steps = self._draw(source, colours().paper)
            with _plain_numbers_in(source):
                self.finish()  # The widget may change at any time.

    @plain_numbers()
    def advance(self) -> bool:
        """Take the next step. Return False if none was left."""
        return any(True for _ in self._steps)

    def finish(self) -> "Printout":
        while self.advance():
            pass
        return self

    def encoded(self) -> bytes:
        """Return the file's contents when the steps are done. This needs no GUI thread."""
        if self._format == "png":
            buffer = QBuffer()
            self.image.save(buffer, "PNG")  # type: ignore[call-overload]
            return bytes(buffer.data().data())
        drawn = bytes(self._buffer.data().data())
        return self._finished_svg(drawn.decode()).encode() if self._format == "svg" else drawn

    def _lay_out_and_draw(self, picture: Picture) -> Iterator[None]:
        yield
        try:
            font = _font_for(self._width)
            for part in (picture, *picture.findChildren(QWidget)):  # A style sheet stops inheritance.
                part.setFont(font)
            picture.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            picture.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
            picture.setUpdatesEnabled(False)  # Qt would otherwise paint it after every step.
            width = round(self._width * _PIXELS_PER_CM)
            picture.setFixedSize(width, picture.height_for_print(width))
            picture.show()
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            yield
            picture.fit_for_print()
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            yield
            yield from self._draw(picture, PRINT.paper)
        finally:
            picture.deleteLater()

    def _draw(self, whole: QWidget, paper: str) -> Iterator[None]:
        self._height = self._width * whole.height() / whole.width()
        device = self._device(whole)
        with QPainter(device) as painter:
            painter.fillRect(QRect(0, 0, device.width(), device.height()), QColor(paper))
            scale = device.width() / whole.width()
            painter.scale(scale, scale)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            page = Page(painter, self._replacements if self._format == "svg" else None)
            yield from _draw_part(whole, whole, page)

    def _device(self, whole: QWidget) -> QPaintDevice:
        if self._format == "png":
            size = QSizeF(self._width, self._height) * (_DOTS_PER_INCH / _CM_PER_INCH)
            self.image = QImage(size.toSize(), QImage.Format.Format_RGB32)
            dots_per_metre = round(100 * _DOTS_PER_INCH / _CM_PER_INCH)
            self.image.setDotsPerMeterX(dots_per_metre)
            self.image.setDotsPerMeterY(dots_per_metre)
            return self.image
        self._buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        if self._format == "svg":
            generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # This version can clip.
            generator.setOutputDevice(self._buffer)
            generator.setResolution(whole.logicalDpiX())
            generator.setSize(whole.size())
            generator.setViewBox(whole.rect())
            generator.setTitle(whole.accessibleName())
            generator.setDescription(whole.accessibleDescription())
            return generator
        writer = QPdfWriter(self._buffer)
        points: QSize = (QSizeF(self._width, self._height) * (72 / _CM_PER_INCH)).toSize()
        writer.setPageSize(QPageSize(points, "", QPageSize.SizeMatchPolicy.ExactMatch))
        writer.setPageMargins(QMarginsF())
        writer.setCreator("Balancer")
        writer.setTitle(whole.accessibleName())
        return writer

    def _finished_svg(self, drawn: str) -> str:
        """Put in the exact size, the markers, and fonts for a computer that does not have this one's."""
        size = f'<svg width="{self._width:g}cm" height="{self._height:.3f}cm"'
        drawn = re.sub(r'<svg width="[^"]*" height="[^"]*"', size, drawn, count=1)
        fonts = f"""font-family="'{html.escape(self._family)}', Arial, sans-serif\""""
        drawn = re.sub(r'font-family="[^"]*"', lambda _: fonts, drawn)
        return _ONE_WORD.sub(lambda text: self._replacements.get(text[1], text[0]), drawn)


@contextmanager
def _plain_numbers_in(widget: QWidget) -> Iterator[None]:
    """Show plain numbers in the widget's tables, so that a picture is the same in every locale."""
    tables = widget.findChildren(ReadOnlyTable)
    try:
        with plain_numbers():
            for table in tables:
                table.rewrite_numbers()
            yield
    finally:
        for table in tables:
            table.rewrite_numbers()


def _font_for(width: float) -> QFont:
    """Return 8¼ pt for a column, 9 pt for a page and 9¾ pt for a slide."""
    font = QApplication.font()
    font.setPixelSize(11 + (width >= 12) + (width >= 20))
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # Its widths then hold at any scale.
    return font


def _draw_part(part: QWidget, whole: QWidget, page: Page) -> Iterator[None]:
    place = QRect(part.mapTo(whole, QPoint()), part.size())
    if isinstance(part, Plot):
        yield from part.draw_on(page, place)
    elif part.findChildren(Plot):
        for child in part.children():
            if isinstance(child, QWidget) and not child.isHidden() and not child.isWindow():
                yield from _draw_part(child, whole, page)
    else:
        whole.setUpdatesEnabled(True)
        page.painter.setClipRect(place)
        part.render(page.painter, place.topLeft(), renderFlags=QWidget.RenderFlag.DrawChildren)
