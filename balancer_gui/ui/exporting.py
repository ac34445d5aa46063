"""Exporting the result to a file or to the clipboard."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from ..api.phrases import counted
from ..api.progress import Progress
from ..engine.deliver import Delivery, Extras, deliver, training_output
from ..engine.result import Result
from ..tables.notes import Note
from ..tables.writing import Dialect, clipboard_text
from .dialogs.export import ExportDialog
from .document import Document
from .messages import warn
from .writing import Writing


class Exporting(QObject):
    _copied = Signal(str)

    def __init__(self, window: QWidget, document: Document, writing: Writing) -> None:
        super().__init__(window)
        self._window, self._document, self._writing = window, document, writing
        self._copied.connect(self._put_on_clipboard)

    def ask(self) -> None:
        self._document.with_result(self._ask)

    def copy(self) -> None:
        self._document.with_result(self._copy)

    def is_complete(self, result: Result) -> bool:
        if blocking := [note.text for note in result.notes if note.blocks]:
            warn(self._window, f"Settle this first, or switch the step off.\n\n{blocking[0]}")
        return not blocking

    def _ask(self, result: Result) -> None:
        if self.is_complete(result):
            dialog = ExportDialog(self._window, result, self._document.remembered)
            dialog.chosen.connect(lambda delivery: self._export(result, delivery))
            dialog.open()

    def _export(self, result: Result, delivery: Delivery) -> None:
        self._writing.write(
            lambda progress: deliver(result, delivery, progress),
            f"Writing {delivery.path.name}",
            delivery.summary(result),
        )

    def _copy(self, result: Result) -> None:
        def work(progress: Progress) -> list[Note]:
            output = training_output(result, Extras(), [])
            text, notes = clipboard_text(output, Dialect.like(result.table), progress)
            self._copied.emit(text)
            return notes

        if self.is_complete(result):
            self._writing.write(work, "Copying", f"Copied {counted(len(result.last), 'row')}.")

    def _put_on_clipboard(self, text: str) -> None:
        QApplication.clipboard().setText(text)
