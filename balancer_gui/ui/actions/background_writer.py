"""Writing files in the background, one task after another."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ...api.notes import Note
from ...numerics.progress import Progress
from ..dialogs.messages import inform, warn
from ..workers import Answer, Worker

_MOST_NOTES = 8


class BackgroundWriter(QObject):
    """Unlike a preview, a file that was asked for is never dropped in favour of a later one."""

    message_posted = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._queue: deque[tuple[Callable[[Progress], Any], str, Callable[[Any], object]]] = deque()
        self.worker = Worker(self)
        self.worker.busy_changed.connect(self._start_next)

    def write(self, work: Callable[[Progress], Sequence[Note] | None], task_label: str, done: str) -> None:
        self.prepare(work, task_label, partial(self.report, done))

    def prepare(
        self, work: Callable[[Progress], Answer], task_label: str, then: Callable[[Answer], object]
    ) -> None:
        self._queue.append((work, task_label, then))
        self._start_next()

    def report(self, done: str, notes: Sequence[Note] | None) -> None:
        self.message_posted.emit(done)
        if notes:
            more = [f"And {len(notes) - _MOST_NOTES} more notes."] if len(notes) > _MOST_NOTES else []
            inform(self._window, "\n\n".join([done, *(note.text for note in notes[:_MOST_NOTES]), *more]))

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
