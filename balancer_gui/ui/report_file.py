"""Writes a report to a file, in the format that the file's name asks for.

Import this module on the GUI thread. Its functions can then run on any thread.
"""

from collections.abc import Collection
from pathlib import Path

from ..messages import plain_numbers
from ..numerics.progress import SILENT, Progress
from ..reports.report import Report, content_of
from ..reports.web_page import web_page
from ..tables.writing.atomic_files import atomic_write
from .report_pdf import pdf_document


@plain_numbers()
def write_report(
    path: Path, report: Report, sources: Collection[Path] = (), progress: Progress = SILENT
) -> None:
    content = content_of(report, progress.part(0, 0.5))
    writing = progress.part(0.5, 1)
    match path.suffix.lower():
        case ".docx":
            from ..reports.word_document import word_document  # Slow to import, and seldom needed.

            data = word_document(content, writing)
        case ".pdf":
            data = pdf_document(content, writing)
        case _:
            data = web_page(content, writing).encode()
    progress(1)
    with atomic_write(path, sources) as file:
        file.write(data)
