"""Shows the Checks tab, which compares the synthetic rows with the real ones, in findings and a table."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ...diagnostics.synthetic_rows import Checks, check_synthetic_rows
from ...messages import Text, tr
from ..grids import ReadOnlyTable
from ..state.document import Document
from ..widgets import column, icon_label, label, row, scroll_area, show_in, single_shot_timer
from ..workers import Worker


class ChecksView(QWidget):
    """Unlike the other views, this one runs while hidden, so that its tab can count what stands out."""

    counted = Signal(int)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._worker = Worker(self)
        self._worker.refused.connect(self._show_message)
        self.checks: Checks | None = None
        self._area = scroll_area(tr("Findings"), paper=True)
        self.figures = ReadOnlyTable(tr("Table of figures"))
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
            self._show_message(tr("Checking…"))

    def _check(self) -> None:
        if (result := self._document.result) is not None:
            self._worker.submit(partial(check_synthetic_rows, result), self._show)

    def _show_message(self, text: Text) -> None:
        self.checks = None
        show_in(self._area, label(text, "muted", wrap=True), margin=10)
        self.figures.fill([])
        self.counted.emit(0)

    def _show(self, checks: Checks) -> None:
        # The topics keep the width of the longest usual one, whichever of them are listed.
        topics = [tr("Category rates"), *(str(finding.topic) for finding in checks.findings)]
        width = max(map(self.fontMetrics().horizontalAdvance, topics)) + 24
        lines = []
        for finding in checks.findings:
            topic = label(finding.topic, "heading")
            topic.setFixedWidth(width)
            picture, meaning = ("warning", tr("Stands out")) if finding.stands_out else ("fine", tr("Fine"))
            lines.append(row(icon_label(picture, meaning), topic, label(finding.text, wrap=True)))
            lines[-1].setStretch(2, 1)
        about = tr("New rows are compared with the real rows of their class, after all steps.")
        nothing = tr("There is nothing to check until a step adds rows.")
        show_in(self._area, label(about if lines else nothing, "muted", wrap=True), *lines, margin=10)
        self.figures.fill(checks.table(most=200))
        self.figures.setVisible(bool(checks.figures))
        self.checks = checks
        self.counted.emit(len(checks.standing_out))
