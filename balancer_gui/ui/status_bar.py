"""The status bar: the table's size, the latest message, and progress with Cancel."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QProgressBar, QStatusBar, QWidget

from ..messages import counted
from .dialogs.file_dialogs import open_folder
from .state.document import Document
from .widgets import STRETCH, button, label, named, row, tooltip
from .workers import Worker


class ProgressIndicator(QWidget):
    """Progress and Cancel for the first of these workers that is busy. Quick work never shows it."""

    def __init__(self, workers: Sequence[tuple[Worker, Callable[[], None]]]) -> None:
        super().__init__()
        self._workers = workers
        self.task_label = label(look="muted")
        self.forewarning = label(look="alarm")
        """It is too long for some rows, so the owner places it."""
        self.forewarning.setMinimumWidth(1)
        self.forewarning.hide()
        self.bar = named(QProgressBar(maximum=1000, textVisible=False), "Progress")
        self.bar.setFixedSize(160, 12)
        self.cancel_button = button("Cancel", self.cancel)
        row(self.task_label, self.bar, self.cancel_button, on=self)
        self._timer = QTimer(self)
        self._timer.setInterval(150)
        self._timer.timeout.connect(self._show_progress)
        for worker, _ in workers:
            worker.busy_changed.connect(self._watch)
        self.hide()

    def cancel(self) -> None:
        for worker, cancel in self._workers:
            if worker.busy:
                cancel()
                return

    def _watch(self) -> None:
        if not any(worker.busy for worker, _ in self._workers):
            self._timer.stop()
            self.task_label.clear()
            self.forewarning.hide()
            self.hide()
        elif not self._timer.isActive():
            self._timer.start()

    def _show_progress(self) -> None:
        if (worker := next((worker for worker, _ in self._workers if worker.busy), None)) is None:
            return
        share, task_label = worker.progress
        self.task_label.setText(f"{task_label[:50]}…")
        self.forewarning.setText(worker.forewarning)
        self.forewarning.setVisible(bool(worker.forewarning))
        self.bar.setValue(int(share * 1000))
        self.show()


class _Message(QLabel):
    """One line that gives way in its middle, so that its start and its end can both be read."""

    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setMinimumWidth(1)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width() + 1)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)


class StatusBar(QStatusBar):
    def __init__(self, document: Document, progress_indicator: ProgressIndicator) -> None:
        super().__init__(sizeGripEnabled=False)
        self._document, self.progress_indicator = document, progress_indicator
        self.rows, self.message, self._folder = label(), _Message(), Path()
        self.folder_button = button("Open the folder", lambda: open_folder(self, self._folder))
        self.folder_button.hide()
        self.setContentsMargins(8, 0, 6, 0)
        row(
            self.rows,
            self.message,
            self.folder_button,
            STRETCH,
            progress_indicator.forewarning,
            on=(line := QWidget()),
        ).setSpacing(14)
        self.addWidget(line, 1)
        self.addPermanentWidget(progress_indicator)
        # Its height alone is kept for it, so that a message can have its width.
        self.setMinimumHeight(progress_indicator.sizeHint().height() + 5)
        progress_indicator.hide()
        document.result_changed.connect(self._show_size)
        document.recipe_changed.connect(lambda: self.show_message(""))
        document.message_posted.connect(self.show_message)

    def show_message(self, message: str) -> None:
        self.message.setText(message)
        self.message.setToolTip(tooltip(message))
        self.folder_button.hide()

    def offer_folder(self, file: Path) -> None:
        self._folder = file.parent
        self.folder_button.setToolTip(tooltip(str(file.parent)))
        self.folder_button.show()

    def _show_size(self) -> None:
        if (result := self._document.result) is not None:
            last = result.last
            parts = [(last.new, "new"), (last.removed, "removed"), (last.test, "held out")]
            details = ", ".join(f"{len(block):,} {what}" for block, what in parts if len(block))
            size = counted(len(last), "row")
            self.rows.setText(f"{len(result.opened):,} → {size} ({details})" if details else size)
