"""Writing a report as a web page or as a PDF. Import it on the GUI thread; it can then run on any."""

from collections.abc import Collection
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QFont,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextBlock,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextTable,
)

from ...insight.report.report_page import Report, report_page
from ...numerics.progress import SILENT, Progress
from ...tables.writing.whole_file import whole_file

_DOTS_PER_INCH = 96
_PAGE = QPageLayout(
    QPageSize(QPageSize.PageSizeId.A4), QPageLayout.Orientation.Portrait, QMarginsF(48, 44, 48, 30)
)
_FOOT, _FEW_LINES, _SHORT_TABLE = 28, 50, 12
_TO_WRITE = QBuffer.OpenModeFlag.WriteOnly
_TITLE = QTextDocument.MetaInformation.DocumentTitle
_NEW_PAGE = QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore
_PAGE_NUMBER = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
_LOSSLESS = QPainter.RenderHint.LosslessImageRendering


def write_report(
    path: Path, report: Report, sources: Collection[Path] = (), progress: Progress = SILENT
) -> None:
    if path.suffix.lower() == ".pdf":
        width = _PAGE.paintRectPixels(_DOTS_PER_INCH).width()
        data = _pdf(report_page(report, width - 2, progress.part(0, 0.6)), progress.part(0.6, 1))
    else:
        data = report_page(report, 980, progress).encode()
    progress(1)
    with whole_file(path, sources) as file:
        file.write(data)


def _pdf(page: str, progress: Progress) -> bytes:
    buffer = QBuffer()
    buffer.open(_TO_WRITE)
    writer, document, font = QPdfWriter(buffer), QTextDocument(), QFont()
    writer.setResolution(_DOTS_PER_INCH)
    writer.setPageLayout(_PAGE)
    font.setPointSizeF(8.5)
    document.documentLayout().setPaintDevice(writer)
    document.setDefaultFont(font)
    document.setDocumentMargin(0)
    document.setUseDesignMetrics(True)
    document.setHtml(page)
    writer.setTitle(document.metaInformation(_TITLE))
    width, height = writer.width(), writer.height() - _FOOT
    document.setPageSize(QSizeF(width, height))
    _keep_together(document)
    with QPainter(writer) as painter:
        painter.setRenderHint(_LOSSLESS)
        painter.setFont(font)
        for number in range(pages := document.pageCount()):
            progress(number / pages)
            if number:
                writer.newPage()
            painter.save()
            painter.translate(0, -number * height)
            document.drawContents(painter, QRectF(0, number * height, width, height - 0.5))
            painter.restore()
            painter.drawText(QRectF(0, height, width, _FOOT), _PAGE_NUMBER, f"{number + 1} / {pages}")
    return bytes(buffer.data().data())


def _keep_together(document: QTextDocument) -> None:
    """Qt knows no such rule, and would part a short table, or a heading from what follows it."""
    height, layout, block = document.pageSize().height(), document.documentLayout(), document.firstBlock()

    def table_of(one: QTextBlock) -> QTextTable | None:
        return QTextCursor(one).currentTable()

    def top(one: QTextBlock) -> float:
        lines = one.layout()
        return layout.blockBoundingRect(one).top() + (lines.lineAt(0).y() if lines.lineCount() else 0)

    def end_of_start(one: QTextBlock) -> float:
        """How far down the page must reach, for it to be worth starting there."""
        if (table := table_of(one)) and table.rows() <= _SHORT_TABLE:
            return layout.frameBoundingRect(table).bottom()
        return end_of_start(one.next()) if one.blockFormat().headingLevel() else top(one) + _FEW_LINES

    while block.next().isValid():
        table = table_of(block)
        if (table or block.blockFormat().headingLevel()) and top(block) // height != end_of_start(
            block
        ) // height:
            if table:
                moved = table.format()
                moved.setPageBreakPolicy(_NEW_PAGE)
                table.setFormat(moved)
            else:
                heading = QTextBlockFormat()
                heading.setPageBreakPolicy(_NEW_PAGE)
                QTextCursor(block).mergeBlockFormat(heading)
        block = table.lastCursorPosition().block().next() if table else block.next()
