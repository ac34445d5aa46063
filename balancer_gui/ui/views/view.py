"""Defines the base class of the tabs that follow the result, and refresh only while they are visible."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from ...engine.result import Result
from ..state.document import Document
from ..workers import Worker


class View(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.worker = Worker(self)
        self._stale = True
        self.painted = False
        """Work waits for the first painting, which is slow, and twice as slow while a worker runs."""
        self.worker.refused.connect(self._show_refusal)
        self._when_drawn: list[Callable[[], object]] = []
        self.worker.busy_changed.connect(self._run_waiting_callbacks)
        document.result_changed.connect(self.refresh)
        document.step_selected.connect(self.refresh)
        document.preview_changed.connect(self.refresh)

    def refresh(self) -> None:
        result = self.document.displayed
        self._stale = not (self.painted and self.isVisible()) or result is None
        if result is not None and not self._stale:
            self.show_result(result)

    def when_drawn(self, callback: Callable[[], object]) -> None:
        """Call `callback` once the view shows the present recipe's result."""

        def wait(_result: Result) -> None:
            self._start_work()
            self._when_drawn.append(callback)
            self._run_waiting_callbacks()

        self.document.with_result(wait)

    def show_result(self, result: Result) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self.refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.painted:
            QTimer.singleShot(0, self, self._start_work)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:  # The theme has changed.
            self.refresh()

    def _start_work(self) -> None:
        self.painted = True
        if self._stale:
            self.refresh()

    def _show_refusal(self, reason: str) -> None:
        if reason:
            self.document.message_posted.emit(reason)

    def _run_waiting_callbacks(self) -> None:
        while self._when_drawn and not self.worker.busy:
            self._when_drawn.pop(0)()
