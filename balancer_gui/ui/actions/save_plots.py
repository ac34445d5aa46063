"""Pictures of the plots, and the report."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QWidget

from ...engine.result import Result
from ...messages import Refusal
from ...numerics.progress import Progress
from ...tables.writing.whole_file import whole_file
from ..dialogs.file_dialogs import ask_to_save
from ..dialogs.messages import warn_if_blocked
from ..state.document import Document
from .background_writer import BackgroundWriter

if TYPE_CHECKING:
    from ..report.report_pictures import ReportContents
    from ..workspace import Workspace


class SavePlotsActions(QObject):
    """The plotting modules are imported on first use, so that the first window need not wait for them."""

    def __init__(
        self,
        window: QWidget,
        document: Document,
        writer: BackgroundWriter,
        workspace: Callable[[], "Workspace"],
    ) -> None:
        super().__init__(window)
        self._window, self._document, self._writer, self._workspace = window, document, writer, workspace

    def copy_picture(self) -> None:
        self._workspace().with_picture(self._copy)

    def save_picture(self) -> None:
        kinds = {"PNG picture": "*.png", "SVG drawing": "*.svg"}
        if path := self._ask("pictures", "Save the plots", kinds, "plots.png"):
            self._workspace().with_picture(lambda figure: self._save(figure, path))

    def _copy(self, figure: QWidget) -> None:
        from ..plots.figure import image_of

        QApplication.clipboard().setImage(image_of(figure))
        self._document.message_posted.emit("Copied the plots.")

    def _save(self, figure: QWidget, path: Path) -> None:
        from ..plots.figure import image_of, png, svg_of

        sources = self._document.sources
        drawn = svg_of(figure) if path.suffix.lower() == ".svg" else image_of(figure)

        def work(_progress: Progress) -> None:
            if path.suffix.lower() not in (".png", ".svg"):
                raise Refusal(f"Cannot write '{path.name}' as a picture. End its name with .png or .svg.")
            with whole_file(path, sources) as file:
                file.write(drawn if isinstance(drawn, bytes) else png(drawn))

        self._writer.write(path, work, f"Saved the plots to {path.name}.")

    def save_report(self) -> None:
        self._document.with_result(self._start_report)

    def _start_report(self, result: Result) -> None:
        from ..report.report_pictures import contents_of

        if warn_if_blocked(self._window, result.notes):
            return
        if path := self._ask(
            "reports", "Save a report", {"Web page": "*.html", "PDF": "*.pdf"}, "report.html"
        ):
            look = self._workspace().scatter.look
            self._writer.prepare(
                lambda progress: contents_of(result, look, progress),
                "Drawing the report",
                lambda contents: self._finish_report(path, result, contents),
            )

    def _finish_report(self, path: Path, result: Result, contents: "ReportContents") -> None:
        from ...reports.report_page import Report
        from ..report.report_file import write_report
        from ..report.report_pictures import draw, encoded

        evaluation, test = self._workspace().evaluation.for_result(result)
        images, catalogue = draw(contents, evaluation), self._document.plugins.catalogue
        sources = self._document.sources

        def work(progress: Progress) -> None:
            write_report(
                path, Report(result, catalogue, evaluation, test, encoded(images)), sources, progress
            )

        self._writer.write(path, work, f"Saved the report to {path.name}.")

    def _ask(self, purpose: str, title: str, kinds: dict[str, str], ending: str) -> Path | None:
        name = f"{self._document.stem}-{ending}"
        return ask_to_save(self._window, self._document.preferences, purpose, title, kinds, name)
