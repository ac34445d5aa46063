"""Every candidate's scores, and the chosen one's mistakes."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from ...insight.answer.evaluation_text import method_sentences
from ...insight.answer.score_tables import confusion_table, score_table
from ...insight.answer.verdict import Verdict
from ...insight.evaluation.candidates import Candidate
from ...insight.evaluation.evaluate import Evaluation
from ..widgets import ReadOnlyTable, button, column, label


class FiguresPage(QWidget):
    chosen = Signal(object)
    adopted = Signal(object)
    """Both give a Candidate."""

    def __init__(self) -> None:
        super().__init__()
        self._candidates: tuple[Candidate, ...] = ()
        self.scores, self.confusion = ReadOnlyTable("Scores"), ReadOnlyTable("Confusion matrix")
        self.details, self._method = label(wrap=True), label(look="muted", wrap=True)
        self._layout = column(self.scores, self.confusion, self.details, self._method, on=self)
        self._layout.setContentsMargins(0, 6, 0, 0)
        self.scores.currentCellChanged.connect(self._choose)

    def _choose(self, at: int) -> None:
        if at >= 0:
            self.chosen.emit(self._candidates[at])

    def show_evaluation(self, evaluation: Evaluation, verdict: Verdict) -> None:
        self._candidates, table = evaluation.candidates, score_table(evaluation)
        with QSignalBlocker(self.scores):
            self.scores.fill([])
            self.scores.fill([[*cells, ""] for cells in table])
        for at, candidate in enumerate(self._candidates):
            if evaluation.settings.compare and not candidate.plan.weighted:
                use = button("Use", partial(self.adopted.emit, candidate))
                use.setAccessibleName(f"Use {candidate.title}")
                self.scores.setCellWidget(at, len(table[0]), use)
        self._layout.setStretch(0, len(table) + 1)
        self._layout.setStretch(1, min(len(evaluation.class_names), 12) + 2)
        self.details.setText(" ".join([verdict.evidence, *verdict.details]))
        self._method.setText(method_sentences(evaluation))

    def show_candidate(self, evaluation: Evaluation, candidate: Candidate) -> None:
        with QSignalBlocker(self.scores):
            self.scores.setCurrentCell(self._candidates.index(candidate), 0)
        self.confusion.fill(confusion_table(evaluation, candidate))
