"""Queues the writing of files, and other slow commands, on a background thread, and reports how each went."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from ...messages import Message, Note, Text, tr
from ...numerics.progress import Progress
from ..dialogs.standard_dialogs import message_box, open_folder, warn
from ..workers import Output, Worker

_MOST_NOTES = 4
"""More would not fit a small screen, so they go into the message box's details."""


class BackgroundWriter(QObject):
    """Runs its tasks in order. Unlike a `Worker`, it never drops one in favour of a later one."""

    message_posted = Signal(str)
    written = Signal(object)
    """This gives the file that the latest message is about."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._queue: deque[Callable[[], None]] = deque()
        self.worker = Worker(self)
        self.worker.busy_changed.connect(self._start_next)

    def write(self, path: Path, work: Callable[[Progress], Sequence[Note] | None], summary: Text) -> None:
        self.enqueue(work, tr("Writing {name}", name=path.name), partial(self.report, summary, path=path))

    def enqueue(
        self, work: Callable[[Progress], Output], label: Text, then: Callable[[Output], object]
    ) -> None:
        self._queue.append(partial(self.worker.submit, work, then, self._show_failure, label))
        self._start_next()

    def report(
        self,
        summary: Text,
        notes: Sequence[Note] | None,
        path: Path | None = None,
        *,
        always_in_a_box: bool = False,
    ) -> None:
        """Show the summary in the status bar, and also in a message box if there are notes."""
        self.message_posted.emit(str(summary))
        if path:
            self.written.emit(path)
        notes = notes or ()
        if notes or always_in_a_box:
            paragraphs = [summary, *(note.message for note in notes[:_MOST_NOTES])]
            if len(notes) > _MOST_NOTES:
                paragraphs.append(
                    tr("The details have {count:# more note|# more notes}.", count=len(notes) - _MOST_NOTES)
                )
            box = message_box(self._window, Message.join(paragraphs, "\n\n"), QMessageBox.Icon.Information)
            box.setDetailedText("\n\n".join(str(note.message) for note in notes[_MOST_NOTES:]))
            if path:
                folder = box.addButton(tr("Open the folder"), QMessageBox.ButtonRole.ActionRole)
                folder.clicked.connect(lambda: open_folder(self._window, path.parent))
            box.open()

    def cancel(self) -> None:
        if self.worker.busy:
            self._queue.clear()
            self.worker.cancel()
            self.message_posted.emit(tr("Cancelled. Existing files were not changed."))

    def _start_next(self) -> None:
        if self._queue and not self.worker.busy:
            submit = self._queue.popleft()
            submit()

    def _show_failure(self, reason: str) -> None:
        if reason:
            warn(self._window, reason)
