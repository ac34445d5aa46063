"""The warnings, the answer in one large phrase, and the button that does what it recommends."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from ...evaluation.evaluate import Evaluation
from ...evaluation.evaluation_text import SETTLE_FIRST, cautions
from ...evaluation.verdict import Verdict
from ...messages import shortened
from ..widgets import button, column, escape_ampersands, icon_label, label, row


class AnswerPanel(QWidget):
    recommendation_taken = Signal()
    remedy_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.headline, self.claim = label(look="title"), label(wrap=True)
        self.advice = label(look="heading", wrap=True)
        self.action = button("", self.recommendation_taken.emit, primary=True)
        self.action.setMinimumHeight(2 * self.fontMetrics().height())
        self.warnings = QWidget()
        top = row(self.headline, column(self.claim, self.advice), self.action)
        top.setSpacing(18)
        top.setStretch(1, 1)
        top.setContentsMargins(0, 8, 0, 8)
        self._layout = column(self.warnings, top, on=self)

    def show_verdict(self, evaluation: Evaluation, verdict: Verdict) -> None:
        self.headline.setText(verdict.headline)
        self.claim.setText(verdict.claim)
        sentence = verdict.recommendation.sentence
        self.advice.setText(f"{SETTLE_FIRST} {sentence}" if evaluation.guards.are_unsettled else sentence)
        # Until the warnings are settled, their remedies are the thing to click.
        self.action.setProperty("primary", not evaluation.guards.are_unsettled)
        self.action.style().polish(self.action)
        lines = []
        for note in cautions(evaluation):
            remedies = [
                button(shortened(str(one.label), 32), partial(self.remedy_chosen.emit, one), primary=True)
                for one in note.remedies
            ]
            lines.append(row(icon_label("warning", "Warning"), label(note.text, wrap=True), *remedies))
            lines[-1].setStretch(1, 1)
        self.warnings.hide()
        self.warnings.deleteLater()
        self.warnings = QWidget(self)
        self.warnings.setObjectName("warnings")
        self.warnings.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        column(*lines, on=self.warnings, margin=6)
        self._layout.insertWidget(0, self.warnings)
        self.warnings.setVisible(bool(lines))

    def offer(self, action: str, is_current: bool) -> None:
        """With no action, the button is greyed out. Remedies are only for the recipe that was evaluated."""
        self.action.setEnabled(bool(action))
        self.warnings.setEnabled(is_current)
        if action:
            self.action.setText(escape_ampersands(shortened(action, 40)))
