"""Shows the table's size, the latest message and the progress of running work in the status bar."""

import time
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QProgressBar, QStatusBar, QWidget

from ..messages import Message, tr
from .dialogs.standard_dialogs import open_folder
from .state.document import Document
from .widgets import STRETCH, as_widget, button, label, named, row, tooltip
from .workers import Worker

_LEAST_SECONDS_TO_ESTIMATE = 1.5


def _seconds_left_text(seconds: float) -> str:
    if seconds < 7.5:
        return tr("A few seconds left")
    if seconds < 55:
        return tr("About {count:# second|# seconds} left", count=10 * round(seconds / 10))
    if seconds < 90 * 60:
        return tr("About {count:# minute|# minutes} left", count=round(seconds / 60))
    return tr("About {count:# hour|# hours} left", count=round(seconds / 3600))


def time_left_text(samples: Sequence[tuple[float, float]]) -> str:
    """Estimate from (time, share) pairs. Work often starts fast, so leave out the first third."""
    (start, _), (now, share) = samples[0], samples[-1]
    then, earlier = samples[max(bisect_right(samples, (start + (now - start) / 3, 1)) - 1, 0)]
    if now - start < _LEAST_SECONDS_TO_ESTIMATE or not earlier < share < 1:
        return ""
    return _seconds_left_text((now - then) * (1 - share) / (share - earlier))


class ProgressIndicator(QWidget):
    """Shows progress, the time left and Cancel for the first busy worker. Quick work never shows it."""

    def __init__(self, cancels: Mapping[Worker, Callable[[], None]]) -> None:
        super().__init__()
        self._cancels = cancels
        """This gives each worker the function that its Cancel button calls."""
        self._samples: list[tuple[float, float]] = []
        self.task_label = label(style="muted")
        self.forewarning = label(style="alarm")
        """This warns of a long wait. It is too long for some rows, so the owner places it."""
        self.forewarning.setMinimumWidth(1)
        self.forewarning.hide()
        self.bar = named(QProgressBar(maximum=1000, textVisible=False), tr("Progress"))
        self.bar.setFixedSize(160, 12)
        self.time_left = label(style="muted")
        self.cancel_button = button(tr("Cancel"), self.cancel)
        row(self.task_label, self.bar, self.time_left, self.cancel_button, on=self)
        self._timer = QTimer(self)
        self._timer.setInterval(150)
        self._timer.timeout.connect(self._show_progress)
        for worker in cancels:
            worker.busy_changed.connect(self._start_or_stop)
        self.hide()

    def cancel(self) -> None:
        if worker := self._busy_worker():
            self._cancels[worker]()

    def _busy_worker(self) -> Worker | None:
        return next((worker for worker in self._cancels if worker.busy), None)

    def _start_or_stop(self) -> None:
        if self._busy_worker() is None:
            self._timer.stop()
            self.task_label.clear()
            self.time_left.clear()
            self.forewarning.hide()
            self.hide()
        elif not self._timer.isActive():
            self._timer.start()

    def _show_progress(self) -> None:
        if (worker := self._busy_worker()) and (task := worker.latest_task):
            self.task_label.setText(f"{str(task.label)[:50]}…")
            if task.started and (not self._samples or self._samples[0][0] != task.started):
                self._samples = [(task.started, 0.0)]
            self._samples.append((time.monotonic(), task.share))
            time_left = time_left_text(self._samples) if task.started else ""
            self.time_left.setText(time_left)
            self.time_left.setVisible(bool(time_left))
            self.forewarning.setText(str(task.forewarning))
            self.forewarning.setVisible(bool(task.forewarning))
            self.bar.setValue(int(task.share * 1000))
            self.show()


class _ElidedLabel(QLabel):
    """Shortens a long line in its middle, so that its start and its end can both be read."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width() + 1)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)


class StatusBar(QStatusBar):
    def __init__(self, document: Document, progress_indicator: ProgressIndicator) -> None:
        super().__init__(sizeGripEnabled=False)
        self._document = document
        self._folder = Path()
        self.progress_indicator = progress_indicator
        self.rows = label()
        self.message = _ElidedLabel(textFormat=Qt.TextFormat.PlainText)
        self.message.setMinimumWidth(1)
        self.folder_button = button(tr("Open the folder"), lambda: open_folder(self, self._folder))
        self.folder_button.hide()
        self.setContentsMargins(8, 0, 6, 0)
        parts = (self.rows, self.message, self.folder_button, STRETCH, progress_indicator.forewarning)
        self.addWidget(as_widget(row(*parts, spacing=14)), 1)
        self.addPermanentWidget(progress_indicator)
        # Only the hidden indicator's height is reserved, so that a message can use its width.
        self.setMinimumHeight(progress_indicator.sizeHint().height() + 5)
        progress_indicator.hide()
        document.result_changed.connect(self._show_size)
        document.preview_changed.connect(self._show_size)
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
        if (result := self._document.displayed) is None:
            return
        last = result.last
        rows = Message("{count:# training row|# training rows}" if len(last.test) else "{count:# row|# rows}")
        counts = [Message(rows, count=len(last))]
        for template, block in (
            (Message("{count} added"), last.new),
            (Message("{count} removed"), last.removed),
            (Message("{count:# test row|# test rows}"), last.test),
        ):
            counts += [Message(template, count=len(block))] if len(block) else []
        self.rows.setText(str(Message.join(counts, "  ·  ")))
