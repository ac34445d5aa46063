"""Exporting the result to a file or to the clipboard."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QApplication, QWidget

from ...engine.output.deliver import (
    NO_HOLD_OUT,
    Delivery,
    Extras,
    deliver,
    delivery_notes,
    needs_provenance,
    training_output,
)
from ...engine.result import Result
from ...evaluation.final_test import FinalTest
from ...messages import Note, counted
from ...numerics.progress import Progress
from ...tables.writing import clipboard_text, write_files
from ..dialogs.export_dialog import ExportDialog
from ..dialogs.file_dialogs import ask_to_save
from ..dialogs.messages import warn_if_blocked
from ..state.document import Document
from .background_writer import BackgroundWriter


class ExportTableActions:
    def __init__(self, window: QWidget, document: Document, writer: BackgroundWriter) -> None:
        self._window, self._document, self._writer = window, document, writer
        document.export_requested.connect(self.ask)

    def ask(self, weights: bool = False, go_back: Callable[[], None] | None = None) -> None:
        """`go_back` undoes the edit that led to this export, if the export is cancelled."""
        self._document.with_result(partial(self._ask, weights, go_back))

    def save_predictions(self, test: FinalTest) -> None:
        document, kinds = self._document, {"CSV": "*.csv", "Excel workbook": "*.xlsx", "Parquet": "*.parquet"}
        result, sources, name = (
            document.result,
            document.sources,
            f"{document.stem}-predictions.csv",
        )
        if result and (
            path := ask_to_save(
                self._window, document.preferences, "exports", "Save the predictions", kinds, name
            )
        ):
            self._writer.write(
                path,
                lambda progress: write_files(
                    {path: test.predictions(result)},
                    result.dialect,
                    sources,
                    progress,
                    document.plugins.catalogue.formats,
                ),
                f"Wrote {counted(len(test.ids), 'prediction')} to {path.name}.",
            )

    def copy(self) -> None:
        self._document.with_result(self._copy)

    def _ask(self, weights: bool, go_back: Callable[[], None] | None, result: Result) -> None:
        go_back = go_back or self._document.checkpoint()
        if warn_if_blocked(self._window, result.notes):
            go_back()
            return
        dialog = ExportDialog(self._window, result, self._document)
        dialog.weights.setChecked(weights)
        dialog.chosen.connect(self._export)
        dialog.rejected.connect(go_back)
        dialog.open()

    def _export(self, result: Result, delivery: Delivery) -> None:
        work = partial(deliver, result, delivery)
        self._writer.write(delivery.path, work, delivery.summary(result, folders=False))

    def _copy(self, result: Result) -> None:
        extras = Extras(provenance=needs_provenance(result), file_rows=True)

        def work(progress: Progress) -> tuple[str, list[Note]]:
            return clipboard_text(training_output(result, extras, []), result.dialect, progress)

        def done(copied: tuple[str, list[Note]]) -> None:
            QApplication.clipboard().setText(copied[0])
            sentences = [f"Copied {counted(len(result.last), 'row')}."]
            notes = delivery_notes(result, extras)
            if NO_HOLD_OUT in notes:
                sentences.append("Use them only for training: a test set split off now would mislead.")
            sentences += [note.text for note in notes if note != NO_HOLD_OUT]
            self._writer.report(" ".join(sentences), copied[1])

        if not warn_if_blocked(self._window, result.notes):
            self._writer.prepare(work, "Copying", done)
