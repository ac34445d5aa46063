"""Shows an evaluation's answer: its warnings, the verdict, what to do next and a short table of scores."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ...evaluation.answer import Answer
from ...evaluation.evaluate import Evaluation
from ...evaluation.evaluation_text import cautions
from ...messages import Remedy, Text, shortened, tr
from ..grids import ReadOnlyTable
from ..widgets import (
    STRETCH,
    FoldButton,
    as_widget,
    button,
    column,
    escape_ampersands,
    icon_label,
    label,
    row,
)
from .run_panel import set_primary

_MOST_SUMMARY_ROWS = 12


class AnswerPanel(QWidget):
    def __init__(self, take_recommendation: Callable[[], None], use_remedy: Callable[[Remedy], None]) -> None:
        super().__init__()
        self._use_remedy = use_remedy
        self.headline = label(style="title")
        self.claim = label(wrap=True)
        self.advice = label(style="heading", wrap=True)
        self.action = button("", take_recommendation, primary=True)
        self.details = FoldButton(tr("Details"))
        self.warnings = QWidget()
        self.summary = ReadOnlyTable(tr("Summary of the scores"))
        self._score_meaning = label(style="muted", wrap=True)
        self.overview = as_widget(column(self.summary, self._score_meaning))
        """The details replace this part while they are open."""
        sentences = column(self.claim, self.advice)
        verdict = row(sentences, self.action, spacing=18, grow=sentences)
        heading = row(self.headline, self.details, STRETCH, spacing=18)
        self._layout = column(self.warnings, heading, verdict, self.overview, on=self)

    def show_answer(self, answer: Answer, evaluation: Evaluation | None) -> None:
        """Show the answer. The buttons need the evaluation, which a kept answer does not have."""
        self.headline.setText(str(answer.headline))
        self.claim.setText(str(answer.claim))
        self.advice.setText(str(answer.advice))
        self.summary.fill(answer.summary)
        self.summary.fit_height(_MOST_SUMMARY_ROWS)
        self._score_meaning.setText(str(answer.score_meaning))
        self.action.setVisible(evaluation is not None)
        if evaluation is None:
            self._show_warnings([(text, ()) for text in answer.warnings])
        else:
            self._show_warnings([(note.message, note.remedies) for note in cautions(evaluation)])
            # Until the warnings are fixed, their remedies are the thing to click.
            set_primary(self.action, not evaluation.guards.are_unsettled)

    def offer(self, action: str, is_current: bool) -> None:
        """Title the button, or grey it out if there is no action. Remedies are only for current scores."""
        self.action.setEnabled(bool(action))
        self.warnings.setEnabled(is_current)
        if action:
            self.action.setText(escape_ampersands(shortened(action, 40)))

    def _show_warnings(self, warnings: Sequence[tuple[Text, Sequence[Remedy]]]) -> None:
        lines = []
        for message, remedies in warnings:
            buttons = [
                button(shortened(str(remedy.label), 32), partial(self._use_remedy, remedy), primary=True)
                for remedy in remedies
            ]
            text = label(message, wrap=True)
            lines.append(row(icon_label("warning", tr("Warning")), text, *buttons, grow=text))
        self.warnings.hide()
        self.warnings.deleteLater()
        self.warnings = QWidget(self)
        self.warnings.setObjectName("warnings")
        self.warnings.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        column(*lines, on=self.warnings, margin=6)
        self._layout.insertWidget(0, self.warnings)
        self.warnings.setVisible(bool(lines))


class KeptDetails(QWidget):
    """Shows the details that a kept answer still has, which are its tables and sentences."""

    def __init__(self) -> None:
        super().__init__()
        missing = tr("To see the charts and the threshold, or to add the scores to a report, evaluate again.")
        self.missing = label(missing, "muted", wrap=True)
        self.scores = ReadOnlyTable(tr("Scores"))
        self._details = label(wrap=True)
        self.test_text = label(wrap=True)
        self.test_scores = ReadOnlyTable(tr("Scores on the test set"))
        self._test = as_widget(column(label(tr("Final test"), "heading"), self.test_text, self.test_scores))
        column(self.missing, self.scores, self._details, self._test, on=self)

    def show_answer(self, answer: Answer) -> None:
        self._details.setText(str(answer.details))
        self.test_text.setText(str(answer.test_text))
        self._test.setVisible(bool(answer.test_scores))
        for table, rows in ((self.scores, answer.scores), (self.test_scores, answer.test_scores)):
            table.fill(rows)
            table.fit_height(_MOST_SUMMARY_ROWS)
