"""Paints a report on the pages of a PDF, line by line, so that no call to Qt keeps the GIL for long.

Import this module on the GUI thread. Its functions can then run on any thread. All lengths are in points.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate

from PySide6.QtCore import QBuffer, QLineF, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QImageReader,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QPen,
)

from ..numerics.progress import SILENT, Progress
from ..reports import page_layout as layout
from ..reports.content import Caption, Figure, Heading, Items, Paragraph, ReportContent
from ..reports.page_layout import CELL_PADDING, MARGIN, FittedTable, TablePart

_DOTS = 10
"""A point has this many of the painter's units, since Qt rounds the sizes of fonts to them."""
_FAMILIES = [layout.FONT, "Liberation Serif", "Nimbus Roman", "Times"]
_LINE_SPACING = 1.25
_ROW_SPACING = 1.35
_INDENT = 18
_WARNING_COLOUR = QColor("#fdf3dc")
# PySide makes each enum on first use, which is safe only on the GUI thread, so they are looked up here.
_PAGES = {
    landscape: QPageLayout(QPageSize(QPageSize.PageSizeId.A4), orientation, QMarginsF())
    for landscape, orientation in (
        (False, QPageLayout.Orientation.Portrait),
        (True, QPageLayout.Orientation.Landscape),
    )
}
_TO_WRITE = QBuffer.OpenModeFlag.WriteOnly
_LOSSLESS = QPainter.RenderHint.LosslessImageRendering
_SERIF = QFont.StyleHint.Serif
_NO_HINTING = QFont.HintingPreference.PreferNoHinting
_RULE = QPen(QColor(Qt.GlobalColor.black), 0.6 * _DOTS)


def pdf_document(content: ReportContent, progress: Progress = SILENT) -> bytes:
    buffer = QBuffer()
    buffer.open(_TO_WRITE)
    writer = QPdfWriter(buffer)
    writer.setResolution(72 * _DOTS)
    writer.setPageLayout(_PAGES[False])
    writer.setTitle(content.title)
    with QPainter(writer) as painter:
        painter.setRenderHint(_LOSSLESS)
        painter.setPen(_RULE)
        setter = _Typesetter(writer, painter)
        pages = list(_pages_of(content, setter, progress.part(0, 0.4)))
        for number, page in enumerate(pages):
            progress(0.4 + 0.6 * number / len(pages))
            if number:
                writer.setPageLayout(_PAGES[page.landscape])
                writer.newPage()
            top = MARGIN
            for strip in page.strips:
                strip.paint(top)
                top += strip.height
            setter.paint_page_number(f"{number + 1} / {len(pages)}", page.landscape)
    return bytes(buffer.data().data())


@dataclass(frozen=True)
class _Strip:
    """This is a line of text, a line of a table's row, a picture or a gap. It is never split."""

    height: float
    paint: Callable[[float], None] = lambda _top: None


@dataclass(frozen=True)
class _Chunk:
    """These strips go on one page if they can."""

    strips: Sequence[_Strip]
    gap: float = 0
    """This space comes first, except at the top of a page."""
    keep_with_next: bool = False
    page_header: Sequence[_Strip] = ()
    """These strips are repeated if the chunk starts a page."""


@dataclass(frozen=True)
class _Page:
    landscape: bool
    strips: list[_Strip]


def _pages_of(content: ReportContent, setter: "_Typesetter", progress: Progress) -> Iterator[_Page]:
    runs = layout.page_runs(content, setter.face(10).width_per_point, progress.part(0, 0.5))
    for number, run in enumerate(runs):
        chunks = [] if number else [setter.heading(content.title, layout.TITLE_SIZE)]
        for block in run.blocks:
            for chunk in setter.chunks_of(block, layout.text_width(run.landscape)):
                progress(0.5 + 0.5 * number / len(runs))
                chunks.append(chunk)
        yield from _paginated(chunks, run.landscape)


def _paginated(chunks: Sequence[_Chunk], landscape: bool) -> list[_Page]:
    full_height = layout.page_size(landscape)[1] - 2 * MARGIN
    needed = [chunk.gap + sum(strip.height for strip in chunk.strips) for chunk in chunks]
    for at in reversed(range(len(chunks) - 1)):
        needed[at] += needed[at + 1] if chunks[at].keep_with_next else 0
    pages = [_Page(landscape, [])]
    room = full_height

    def start_page(chunk: _Chunk) -> float:
        pages.append(_Page(landscape, list(chunk.page_header)))
        return full_height - sum(strip.height for strip in chunk.page_header)

    for at, chunk in enumerate(chunks):
        if at and not chunks[at - 1].keep_with_next and room < needed[at]:
            room = start_page(chunk)
        elif at:
            pages[-1].strips.append(_Strip(chunk.gap))
            room -= chunk.gap
        for strip in chunk.strips:
            if room < strip.height:
                room = start_page(chunk)
            pages[-1].strips.append(strip)
            room -= strip.height
    return pages


class _Face:
    """Measures and wraps text in one font."""

    def __init__(self, writer: QPdfWriter, size: int, bold: bool = False, italic: bool = False) -> None:
        self.size = size
        self.line_height = size * _LINE_SPACING
        self.font = QFont(_FAMILIES)
        self.font.setStyleHint(_SERIF)
        self.font.setHintingPreference(_NO_HINTING)
        self.font.setPixelSize(size * _DOTS)
        self.font.setBold(bold)
        self.font.setItalic(italic)
        metrics = QFontMetricsF(self.font, writer)
        self.width: Callable[[str], float] = cache(lambda text: metrics.horizontalAdvance(text) / _DOTS)

    def width_per_point(self, text: str) -> float:
        """This is a little too much, since widths are not exactly in proportion to the size."""
        return 1.02 * self.width(text) / self.size

    def wrapped(self, text: str, width: float, first_indent: float = 0) -> list[str]:
        """Break the text at spaces, and within a word that is longer than a line."""
        if self.width(text) <= width - first_indent:
            return [text]
        lines = [""]
        room = width - first_indent
        for word in text.split(" "):
            is_too_long = self.width(word) > width
            for at, piece in enumerate(word if is_too_long else [word]):
                longer = f"{lines[-1]} {piece}" if lines[-1] and not at else lines[-1] + piece
                if self.width(longer) <= room:
                    lines[-1] = longer
                else:
                    lines.append(piece)
                    room = width
        return lines


class _Typesetter:
    """Turns blocks into chunks of strips that can paint themselves."""

    def __init__(self, writer: QPdfWriter, painter: QPainter) -> None:
        self._painter = painter
        self.face = cache(partial(_Face, writer))

    def chunks_of(self, block: layout.PlacedBlock, width: float) -> Iterator[_Chunk]:
        match block:
            case Heading():
                yield self.heading(block.text, layout.HEADING_SIZES[block.level], width)
            case Paragraph():
                yield from self._prose(block, width)
            case Items():
                for number, item in enumerate(block.items, 1):
                    yield from self._prose(item, width, f"{number}." if block.numbered else "•")
            case Figure():
                yield self._caption(block.caption, width)
                picture = _Strip(layout.figure_size(block)[1], partial(self._paint_picture, block))
                yield _Chunk([picture], keep_with_next=bool(block.note))
                yield from self._prose(block.note, width) if block.note else ()
            case FittedTable():
                yield self._caption(block.table.caption, width)
                for part in block.parts:
                    yield from self._table_part(block, part)
                yield from self._prose(block.table.note, width) if block.table.note else ()

    def heading(self, text: str, size: int, width: float = layout.text_width(False)) -> _Chunk:
        return _Chunk(self._lines(text, self.face(size, bold=True), width), size + 2, keep_with_next=True)

    def paint_page_number(self, text: str, landscape: bool) -> None:
        width, height = layout.page_size(landscape)
        face = self.face(layout.NOTE_SIZE)
        self._paint_text(face, [(width - MARGIN - face.width(text), text)], height - 0.7 * MARGIN)

    def _lines(self, text: str, face: _Face, width: float) -> list[_Strip]:
        return [
            _Strip(face.line_height, partial(self._paint_text, face, [(MARGIN, line)]))
            for line in face.wrapped(text, width)
        ]

    def _caption(self, caption: Caption, width: float) -> _Chunk:
        label = self._lines(caption.label, self.face(layout.BODY_SIZE, bold=True), width)
        title = self._lines(caption.title, self.face(layout.BODY_SIZE, italic=True), width)
        return _Chunk([*label, _Strip(2), *title, _Strip(5)], 14, keep_with_next=True)

    def _prose(self, prose: Paragraph, width: float, marker: str = "") -> Iterator[_Chunk]:
        """Yield a chunk for each line. The first and the last line are never alone on a page."""
        is_note = prose.style == "note"
        face = self.face(layout.NOTE_SIZE if is_note else layout.BODY_SIZE)
        lead_face = self.face(face.size, bold=not is_note, italic=is_note)
        indent = 2 * _INDENT if prose.style == "reference" else _INDENT if marker else 0
        start = indent if marker else 0
        after_lead = start + (lead_face.width(f"{prose.lead} ") if prose.lead else 0)
        lines = face.wrapped(prose.text, width - indent, after_lead - indent)

        def paint(at: int, top: float) -> None:
            if prose.style == "warning":
                band = _rectangle(MARGIN - 2, top, width + 4, face.line_height + 0.3)
                self._painter.fillRect(band, _WARNING_COLOUR)
            if not at:
                self._paint_text(face, [(MARGIN, marker)], top)
                self._paint_text(lead_face, [(MARGIN + start, prose.lead)], top)
            self._paint_text(face, [(MARGIN + (indent if at else after_lead), lines[at])], top)

        for at in range(len(lines)):
            keep = at < len(lines) - 1 and (is_note or at in (0, len(lines) - 2))
            yield _Chunk([_Strip(face.line_height, partial(paint, at))], 0 if at else 5, keep)

    def _table_part(self, fitted: FittedTable, part: TablePart) -> Iterator[_Chunk]:
        table = fitted.table
        rule = _Strip(2, partial(self._paint_rule, sum(part.widths)))
        header = [rule, *self._rows([table.header], fitted, part, is_header=True), rule]
        yield _Chunk(header, 0 if part is fitted.parts[0] else 10, keep_with_next=True)
        for group in layout.row_groups(table):
            strips = self._rows(table.rows[group.start : group.stop], fitted, part)
            is_last = group.stop == len(table.rows)
            has_note = is_last and bool(table.note) and part is fitted.parts[-1]
            yield _Chunk(strips + [rule] * is_last, keep_with_next=has_note, page_header=header)

    def _rows(
        self, rows: Sequence[Sequence[str]], fitted: FittedTable, part: TablePart, *, is_header: bool = False
    ) -> list[_Strip]:
        """Return a strip for each line. A long first cell runs on beside the rows that continue it."""
        face = self.face(fitted.font_size)
        lefts = list(accumulate(part.widths, initial=MARGIN))
        lines: defaultdict[int, list[tuple[float, str]]] = defaultdict(list)
        top = 0
        for texts in rows:
            cells = [
                face.wrapped(texts[column], width - 2 * CELL_PADDING)
                for column, width in zip(part.columns, part.widths, strict=True)
            ]
            top = len(lines) if texts[0] else top
            height = max(map(len, cells if is_header else cells[1:]), default=1)
            for column, left, width, cell in zip(part.columns, lefts, part.widths, cells, strict=False):
                for at, text in enumerate(cell, top + (height - len(cell) if is_header else 0)):
                    is_right = fitted.table.numeric[column]
                    offset = width - CELL_PADDING - face.width(text) if is_right else CELL_PADDING
                    lines[at].append((left + offset, text))
            top += height
        return [
            _Strip(face.size * _ROW_SPACING, partial(self._paint_text, face, lines[at]))
            for at in sorted(lines)
        ]

    def _paint_text(self, face: _Face, pieces: Sequence[tuple[float, str]], top: float) -> None:
        self._painter.setFont(face.font)
        baseline = (top + 0.95 * face.size) * _DOTS
        for left, text in pieces:
            if text:
                self._painter.drawText(QPointF(left * _DOTS, baseline), text)

    def _paint_rule(self, width: float, top: float) -> None:
        level = (top + 1) * _DOTS
        self._painter.drawLine(QLineF(MARGIN * _DOTS, level, (MARGIN + width) * _DOTS, level))

    def _paint_picture(self, figure: Figure, top: float) -> None:
        buffer = QBuffer()
        buffer.setData(figure.png)
        image = QImageReader(buffer).read()
        self._painter.drawImage(_rectangle(MARGIN, top, *layout.figure_size(figure)), image)


def _rectangle(left: float, top: float, width: float, height: float) -> QRectF:
    return QRectF(left * _DOTS, top * _DOTS, width * _DOTS, height * _DOTS)
