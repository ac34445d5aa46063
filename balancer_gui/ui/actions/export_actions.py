"""Exports the result table, the predictions or a report, to a file or to the clipboard.

The plotting modules are imported on first use, so that the first window need not wait for them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from ...engine.output.export import (
    ExportSettings,
    Extras,
    export_result,
    needs_provenance,
    training_output,
    usage_notes,
)
from ...engine.result import Result
from ...evaluation.final_test import FinalTest
from ...languages import using_language
from ...messages import Message, Note, Text, tr
from ...numerics.progress import Progress
from ...reports.sections import figure_groups
from ...tables.writing import clipboard_text, write_files
from ..clipboard import copy_delimited
from ..dialogs.export_dialog import ExportDialog
from ..dialogs.report_dialog import REPORT_FORMATS, ReportDialog
from ..dialogs.standard_dialogs import FileTypes, ask_to_save, warn_if_blocked
from ..state.document import Document
from .background_writer import BackgroundWriter

if TYPE_CHECKING:
    from ..report_pictures import ReportContents
    from ..workspace import Workspace


@dataclass(eq=False)
class ExportActions:
    _window: QWidget
    _document: Document
    _writer: BackgroundWriter
    _workspace: Callable[[], "Workspace"]

    def export_table(self, weights: bool = False, go_back: Callable[[], None] | None = None) -> None:
        """Open the export dialog. If it is cancelled, `go_back` undoes the edit that led to this export."""
        self._document.with_result(partial(self._show_dialog, weights, go_back))

    def _show_dialog(self, weights: bool, go_back: Callable[[], None] | None, result: Result) -> None:
        go_back = go_back or self._document.checkpoint()
        if warn_if_blocked(self._window, result.notes):
            go_back()
            return
        dialog = ExportDialog(self._window, result, self._document, weights=weights)
        dialog.rejected.connect(go_back)
        dialog.ask(self._write_table)

    def _write_table(self, result: Result, settings: ExportSettings) -> None:
        work = partial(export_result, result, settings)
        self._writer.write(settings.path, work, settings.summary(result, folders=False))

    def copy_table(self, result: Result) -> None:
        extras = Extras(provenance=needs_provenance(result), file_rows=True)

        def work(progress: Progress) -> tuple[str, list[Note]]:
            return clipboard_text(training_output(result, extras, []), result.dialect, progress)

        def done(copied: tuple[str, list[Note]]) -> None:
            text, writing_notes = copied
            copy_delimited(text)
            sentences = [Message("Copied {count:# row|# rows}.", count=len(result.last))]
            sentences += [note.message for note in usage_notes(result, extras)]
            self._writer.report(Message.join(sentences), writing_notes)

        if not warn_if_blocked(self._window, result.notes):
            self._writer.enqueue(work, tr("Copying the table"), done)

    def save_predictions(self, test: FinalTest) -> None:
        result = self._document.result
        sources = self._document.sources
        formats = self._document.plugins.catalogue.formats
        types = [("CSV", "*.csv"), (tr("Excel workbook"), "*.xlsx"), ("Parquet", "*.parquet")]
        path = result and self._ask("exports", tr("Save the predictions"), types, "predictions.csv")
        if not (result and path):
            return

        def work(progress: Progress) -> list[Note]:
            return write_files({path: test.predictions(result)}, result.dialect, sources, progress, formats)

        summary = Message("Wrote {count:# prediction|# predictions} to {name}.")
        self._writer.write(path, work, tr(summary, count=len(test.ids), name=path.name))

    def save_report(self, result: Result) -> None:
        if not warn_if_blocked(self._window, result.notes):
            evaluation, _ = self._workspace().evaluation.for_result(result)
            dialog = ReportDialog(self._window, self._document.preferences, is_evaluated=bool(evaluation))
            dialog.ask(partial(self._start_report, result))

    def _start_report(self, result: Result, sections: tuple[str, ...], ending: str, language: str) -> None:
        types = [(REPORT_FORMATS[ending], f"*.{ending}")]
        if path := self._ask("reports", tr("Save a report"), types, f"report.{ending}"):
            # Importing the report's modules would pause the window, so a worker does it first.
            self._writer.enqueue(
                lambda _progress: import_module("...reports.report", __package__),
                tr("Drawing the report"),
                lambda _module: self._compute_report(path, result, sections, language),
            )

    def _compute_report(self, path: Path, result: Result, sections: tuple[str, ...], language: str) -> None:
        from ..report_pictures import report_contents

        view = self._workspace().scatter.settings
        work = partial(
            using_language(language)(report_contents), result, view, wanted=figure_groups(sections)
        )
        finish = partial(self._finish_report, path, result, sections, language)
        self._writer.enqueue(work, tr("Drawing the report"), finish)

    def _finish_report(
        self, path: Path, result: Result, sections: tuple[str, ...], language: str, contents: "ReportContents"
    ) -> None:
        from ...reports.report import Report
        from ..report_file import write_report
        from ..report_pictures import ReportDrawing

        evaluation, test = self._workspace().evaluation.for_result(result)
        drawing = ReportDrawing(contents, evaluation)
        catalogue = self._document.plugins.catalogue
        sources = self._document.sources

        @using_language(language)
        def work(progress: Progress) -> None:
            report = Report(result, catalogue, evaluation, test, drawing.encoded(), sections)
            write_report(path, report, sources, progress)

        def draw_next(_nothing: None = None) -> None:
            # An empty task between the steps lets the window respond, and lets Cancel stop the drawing.
            with using_language(language):
                is_drawing = drawing.advance()
            if is_drawing:
                self._writer.enqueue(lambda _progress: None, tr("Drawing the report"), draw_next)
            else:
                self._writer.write(path, work, tr("Saved the report to {name}.", name=path.name))

        draw_next()

    def _ask(self, purpose: str, title: Text, types: FileTypes, ending: str) -> Path | None:
        name = f"{self._document.stem}-{ending}"
        return ask_to_save(self._window, self._document, purpose, title, types, name)
