"""Writes a report as a web page or as a PDF.

Import this module on the GUI thread. Its functions can then run on any thread.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QBuffer, QEventLoop, QMarginsF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QFont,
    QImage,
    QImageReader,
    QPageLayout,
    QPageRanges,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextBlock,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)

from ..messages import plain_numbers
from ..numerics.progress import SILENT, Progress
from ..reports.report_page import Report, ReportPicture, report_page
from ..tables.writing.atomic_files import atomic_write

_DOTS_PER_INCH = 96
_PAGE = QPageLayout(
    QPageSize(QPageSize.PageSizeId.A4), QPageLayout.Orientation.Portrait, QMarginsF(48, 44, 48, 30)
)
_FOOTER_HEIGHT = 28
_FEW_LINES_HEIGHT = 50
_SHORT_TABLE_ROWS = 12
# PySide makes each enum on first use, which is safe only on the GUI thread, so they are looked up here.
_TO_WRITE = QBuffer.OpenModeFlag.WriteOnly
_IMAGE = QTextDocument.ResourceType.ImageResource
_TITLE = QTextDocument.MetaInformation.DocumentTitle
_NEW_PAGE = QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore
_PAGE_NUMBER = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
_LOSSLESS = QPainter.RenderHint.LosslessImageRendering


@plain_numbers()
def write_report(
    path: Path, report: Report, sources: Collection[Path] = (), progress: Progress = SILENT
) -> None:
    if path.suffix.lower() == ".pdf":
        width = _PAGE.paintRectPixels(_DOTS_PER_INCH).width()
        page = report_page(report, width - 2, progress.part(0, 0.6))
        data = _pdf(page, report.pictures.values(), progress.part(0.6, 1))
    else:
        data = report_page(report, 980, progress).encode()
    progress(1)
    with atomic_write(path, sources) as file:
        file.write(data)


def _pdf(page: str, pictures: Iterable[ReportPicture], progress: Progress) -> bytes:
    """Qt keeps the GIL while it draws, so no single call may handle more than one picture."""
    QEventLoop()  # Laying out starts timers, and this gives a worker's thread what they need.
    buffer = QBuffer()
    buffer.open(_TO_WRITE)
    writer = QPdfWriter(buffer)
    document = QTextDocument()
    font = QFont()
    writer.setResolution(_DOTS_PER_INCH)
    writer.setPageLayout(_PAGE)
    font.setPointSizeF(8.5)
    document.documentLayout().setPaintDevice(writer)
    document.setDefaultFont(font)
    document.setDocumentMargin(0)
    document.setUseDesignMetrics(True)
    width = writer.width()
    height = writer.height() - _FOOTER_HEIGHT
    document.setPageSize(QSizeF(width, height))
    for number, picture in enumerate(pictures):
        name = f"picture-{number}"
        page = page.replace(picture.data_url, name)
        document.addResource(_IMAGE, QUrl(name), _decoded(picture.png))
    with _laid_out_afterwards(document):
        document.setHtml(page)
    writer.setTitle(document.metaInformation(_TITLE))
    _keep_together(document)
    picture_tops = list(_picture_tops(document))
    footer = QRectF(0, height, width, _FOOTER_HEIGHT)
    with QPainter(writer) as painter:
        painter.setRenderHint(_LOSSLESS)
        painter.setFont(font)
        pages = document.pageCount()
        for number in range(pages):
            progress(number / pages)
            if number:
                writer.newPage()
            painter.save()
            painter.translate(0, -number * height)
            start = number * height
            end = start + height - 0.5
            cuts = [top - 1 for top in picture_tops if start < top - 1 < end]
            for top, bottom in pairwise([start, *cuts, end]):
                document.drawContents(painter, QRectF(0, top, width, bottom - top))
            painter.restore()
            painter.drawText(footer, _PAGE_NUMBER, f"{number + 1} / {pages}")
    return bytes(buffer.data().data())


@contextmanager
def _laid_out_afterwards(document: QTextDocument) -> Iterator[None]:
    """Lay the document out after this block's changes, without holding up the window.

    Of the calls that lay it out, only printing releases the GIL. So this prints a page that does not exist.
    """
    document.setLayoutEnabled(False)
    yield
    document.setLayoutEnabled(True)
    nowhere = QBuffer()
    nowhere.open(_TO_WRITE)
    printer = QPdfWriter(nowhere)
    printer.setPageRanges(QPageRanges.fromString("1000000"))
    document.print_(printer)


def _decoded(png: bytes) -> QImage:
    buffer = QBuffer()
    buffer.setData(png)
    return QImageReader(buffer).read()


def _picture_tops(document: QTextDocument) -> Iterator[float]:
    block = document.firstBlock()
    while block.isValid():
        if block.text().startswith("\N{OBJECT REPLACEMENT CHARACTER}"):
            yield _top(block)
        block = block.next()


def _keep_together(document: QTextDocument) -> None:
    """Add page breaks, since Qt would split a short table, or part a heading from what follows it."""
    height = document.pageSize().height()
    block = document.firstBlock()
    while block.next().isValid():
        table = QTextCursor(block).currentTable()
        must_fit = table or block.blockFormat().headingLevel()
        if must_fit and _top(block) // height != _needed_bottom(block) // height:
            with _laid_out_afterwards(document):
                if table:
                    moved = table.format()
                    moved.setPageBreakPolicy(_NEW_PAGE)
                    table.setFormat(moved)
                else:
                    heading = QTextBlockFormat()
                    heading.setPageBreakPolicy(_NEW_PAGE)
                    QTextCursor(block).mergeBlockFormat(heading)
        block = table.lastCursorPosition().block().next() if table else block.next()


def _top(block: QTextBlock) -> float:
    lines = block.layout()
    start = block.document().documentLayout().blockBoundingRect(block).top()
    return start + (lines.lineAt(0).y() if lines.lineCount() else 0)


def _needed_bottom(block: QTextBlock) -> float:
    """Return how far down the page must reach for the block to be worth starting on it."""
    table = QTextCursor(block).currentTable()
    if table and table.rows() <= _SHORT_TABLE_ROWS:
        return block.document().documentLayout().frameBoundingRect(table).bottom()
    is_heading = block.blockFormat().headingLevel()
    return _needed_bottom(block.next()) if is_heading else _top(block) + _FEW_LINES_HEIGHT
