"""Shows the checks that compare synthetic rows with real rows, and a folded table of their statistics."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ...diagnostics.synthetic_rows import Checks, check_synthetic_rows
from ...messages import Text, tr
from ..grids import ReadOnlyTable
from ..state.document import Document
from ..widgets import (
    FoldButton,
    as_widget,
    column,
    icon_label,
    label,
    row,
    scroll_area,
    show_in,
    single_shot_timer,
)
from ..workers import Worker


class ChecksView(QWidget):
    """Unlike the other views, this one runs while hidden, so that its tab can count the warnings."""

    counted = Signal(int)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._worker = Worker(self)
        self._worker.refused.connect(self._show_message)
        self.checks: Checks | None = None
        self._area = scroll_area(tr("Results of the checks"), paper=True)
        self.figures = ReadOnlyTable(tr("Detailed statistics"))
        self.fold = FoldButton(tr("Detailed statistics"), self.figures)
        self._details = as_widget(column(self.fold, self.figures))
        self._details.hide()
        column(self._area, self._details, on=self).setContentsMargins(0, 6, 0, 0)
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
        topics = [tr("Category combinations"), *(str(finding.topic) for finding in checks.findings)]
        width = max(map(self.fontMetrics().horizontalAdvance, topics)) + 24
        lines = []
        for finding in checks.findings:
            topic = label(finding.topic, "heading")
            topic.setFixedWidth(width)
            picture, meaning = (
                ("warning", tr("Warning")) if finding.stands_out else ("fine", tr("No problem"))
            )
            lines.append(row(icon_label(picture, meaning), topic, label(finding.text, wrap=True)))
            lines[-1].setStretch(2, 1)
        about = tr("These checks compare the synthetic rows with the real rows of the same class.")
        nothing = tr("There are no synthetic rows to check. Use Balance to add some.")
        show_in(self._area, label(about if lines else nothing, "muted", wrap=True), *lines, margin=10)
        self.figures.fill(checks.table(most=200))
        self._details.setVisible(bool(checks.figures))
        self.checks = checks
        self.counted.emit(len(checks.standing_out))
