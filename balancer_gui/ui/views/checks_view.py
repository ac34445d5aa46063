"""The Checks tab: how new rows compare with real ones."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ...diagnostics.synthetic_rows import Checks, check
from ..state.document import Document
from ..timers import single_shot_timer
from ..widgets import ReadOnlyTable, column, icon_label, label, row, scroll_area, show_in
from ..workers import Worker


class ChecksView(QWidget):
    """Unlike the other views, it runs while hidden, so that its tab can say when something stands out."""

    counted = Signal(int)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._worker = document, Worker(self)
        self._worker.refused.connect(self._show_message)
        self.checks: Checks | None = None
        self._area, self.figures = scroll_area("Findings", paper=True), ReadOnlyTable("Table of figures")
        layout = column(self._area, self.figures, on=self)
        layout.setContentsMargins(0, 6, 0, 0)
        layout.setStretch(0, 5)
        layout.setStretch(1, 4)
        self._delay = single_shot_timer(self, 400)
        self._delay.timeout.connect(self._check)
        document.result_changed.connect(self._follow_result)
        self._follow_result()

    def _follow_result(self) -> None:
        self._worker.cancel()
        self._delay.start()
        if self.checks is not None:
            self._show_message("Checking…")

    def _check(self) -> None:
        if (result := self._document.result) is not None:
            self._worker.submit(partial(check, result), self._show)

    def _show_message(self, text: str) -> None:
        self.checks = None
        show_in(self._area, label(text, "muted", wrap=True), margin=10)
        self.figures.fill([])
        self.counted.emit(0)

    def _show(self, checks: Checks) -> None:
        lines = []
        for finding in checks.findings:
            topic = label(finding.topic, "heading")
            topic.setFixedWidth(self.fontMetrics().horizontalAdvance("Category rates") + 24)
            mark = icon_label("warning", "Stands out") if finding.stands_out else icon_label("fine", "Fine")
            lines.append(row(mark, topic, label(finding.text, wrap=True)))
            lines[-1].setStretch(2, 1)
        about = "New rows are compared with the real rows of their class, after all steps."
        nothing = "There is nothing to check until a step adds rows."
        show_in(self._area, label(about if lines else nothing, "muted", wrap=True), *lines, margin=10)
        self.figures.fill(checks.table(most=200))
        self.figures.setVisible(bool(checks.figures))
        self.checks = checks
        self.counted.emit(len(checks.standing_out))
