"""Writing files in the background, one task after another."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from ...messages import Note
from ...numerics.progress import Progress
from ..dialogs.file_dialogs import open_folder
from ..dialogs.messages import message_box, warn
from ..workers import Answer, Worker

_MOST_NOTES = 8


class BackgroundWriter(QObject):
    """Unlike a preview, a file that was asked for is never dropped in favour of a later one."""

    message_posted = Signal(str)
    written = Signal(object)
    """The file that the latest message is about."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._queue: deque[tuple[Callable[[Progress], Any], str, Callable[[Any], object]]] = deque()
        self.worker = Worker(self)
        self.worker.busy_changed.connect(self._start_next)

    def write(self, path: Path, work: Callable[[Progress], Sequence[Note] | None], done: str) -> None:
        self.prepare(work, f"Writing {path.name}", partial(self.report, done, path=path))

    def prepare(
        self, work: Callable[[Progress], Answer], task_label: str, then: Callable[[Answer], object]
    ) -> None:
        self._queue.append((work, task_label, then))
        self._start_next()

    def report(self, done: str, notes: Sequence[Note] | None, path: Path | None = None) -> None:
        self.message_posted.emit(done)
        if path:
            self.written.emit(path)
        if notes:
            more = [f"And {len(notes) - _MOST_NOTES} more notes."] if len(notes) > _MOST_NOTES else []
            text = "\n\n".join([done, *(note.text for note in notes[:_MOST_NOTES]), *more])
            box = message_box(self._window, text, QMessageBox.Icon.Information)
            if path:
                folder = box.addButton("Open the folder", QMessageBox.ButtonRole.ActionRole)
                folder.clicked.connect(lambda: open_folder(self._window, path.parent))
            box.open()

    def cancel(self) -> None:
        if self.worker.busy:
            self._queue.clear()
            self.worker.cancel()
            self.message_posted.emit("Cancelled. Any earlier file is as it was.")

    def _start_next(self) -> None:
        if self._queue and not self.worker.busy:
            work, task_label, then = self._queue.popleft()
            self.worker.submit(work, then, self._explain, task_label)

    def _explain(self, reason: str) -> None:
        if reason:
            warn(self._window, reason)
