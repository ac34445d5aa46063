"""What lies under the answer: the pictures and figures, with the cut-off beside them."""

from functools import partial

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from ...engine.training.thresholds import Goal
from ...evaluation.candidates import Candidate
from ...evaluation.evaluate import Evaluation
from ...evaluation.evaluation_text import method_sentences, pr_auc_in_words
from ...evaluation.score_tables import class_table, confusion_table, score_table
from ...evaluation.verdict import Verdict, evidence_for
from ..plots.scores.calibration_plot import CalibrationPlot
from ..plots.scores.curves import CurvesPlot
from ..plots.scores.differences_chart import DifferencesChart
from ..state.document import Document
from ..theme import colours
from ..widgets import ReadOnlyTable, button, column, label, named, row
from .cut_off_panel import CutOffPanel
from .final_test_page import FinalTestPage


class EvaluationPages(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.evaluation: Evaluation | None = None
        """With the goal that the slider stands at."""
        self.chosen: Candidate | None = None
        self._baseline: Candidate | None = None
        self.differences, self.curves, self.calibration = DifferencesChart(), CurvesPlot(), CalibrationPlot()
        self.figures, self.final_test, self.cut_off = FiguresPage(), FinalTestPage(document), CutOffPanel()
        self.classes, self._classes_title = ReadOnlyTable("Scores by class"), label(look="heading", wrap=True)
        self.tabs, plots, self._by_class, self._side = (
            named(QTabWidget(documentMode=True), "Details"),
            QWidget(),
            QWidget(),
            QWidget(),
        )
        named(self.tabs.tabBar(), "Details").setDrawBase(False)
        self._first, self._evidence = QWidget(), label(look="muted", wrap=True)
        column(self.differences, self._evidence, on=self._first).setStretch(0, 1)
        halves = row(self.curves, self.calibration, on=plots)
        for at in (0, 1):
            halves.setStretch(at, 1)
        pages = {
            "Differences": self._first,
            "Curves": plots,
            "Figures": self.figures,
            "Final test": self.final_test,
        }
        for title, page in pages.items():
            self.tabs.addTab(page, title)
        column(self._classes_title, self.classes, on=self._by_class)
        column(self.cut_off, self._by_class, on=self._side).setContentsMargins(8, 6, 0, 0)
        self._columns = row(self.tabs, self._side, on=self)
        self._columns.setStretch(0, 5)
        self.differences.clicked.connect(self._choose)
        self.figures.chosen.connect(self._choose)
        self.cut_off.goal_changed.connect(self._use_goal)
        self.tabs.currentChanged.connect(
            lambda: self._side.setVisible(self.tabs.currentWidget() in (self._first, plots))
        )

    def show_evaluation(self, evaluation: Evaluation, verdict: Verdict) -> None:
        self.evaluation, self._baseline, has_two = (
            evaluation,
            verdict.baseline,
            evaluation.rare_name is not None,
        )
        self.figures.show_evaluation(evaluation, verdict)
        self.cut_off.setVisible(has_two)
        self.calibration.setVisible(has_two)
        self._by_class.setVisible(not has_two)
        self._choose(verdict.recommendation.candidate if has_two else verdict.subject)
        self._evidence.setText(f"{verdict.evidence} {pr_auc_in_words(evaluation)}")
        self._columns.setStretch(1, 3 if has_two else 4)

    def show_picture(self) -> QWidget:
        """Return the chart on show. From a page of figures, go to the differences."""
        if self.curves.isVisible():
            return self.tabs.currentWidget()
        self.tabs.setCurrentWidget(self._first)
        return self.differences

    def hasHeightForWidth(self) -> bool:
        return False

    def sizeHint(self) -> QSize:
        """It takes the room that is left. With any more wishes, the tab would scroll to grant them."""
        return self.minimumSizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._keep_room_for_evidence()

    def _keep_room_for_evidence(self) -> None:
        """Tabs allow for only one line of a wrapped text, which would run into a tall chart."""
        wrapped = max(self._evidence.heightForWidth(self.width() * 5 // 8), 0)
        self._first.setMinimumHeight(self.differences.minimumHeight() + wrapped)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.chosen is not None:
            self._choose(self.chosen)

    def _choose(self, candidate: Candidate) -> None:
        if (evaluation := self.evaluation) is None or self._baseline is None:
            return
        self.chosen, evidence = candidate, evidence_for(evaluation, candidate, self._baseline)
        self._evidence.setText(
            f"{'' if candidate is self._baseline else evidence} {pr_auc_in_words(evaluation)}".strip()
        )
        self.differences.show_differences(evaluation, self._baseline, candidate)
        self._keep_room_for_evidence()
        self.curves.show_curves(evaluation, candidate, colours())
        self.figures.show_candidate(evaluation, candidate)
        if candidate.risks:
            self.calibration.show_risks(candidate.risks, colours())
        else:
            self._classes_title.setText(f"Each class, with '{candidate.title}'")
            self.classes.fill(class_table(evaluation, candidate))
        self._use_goal(evaluation.settings.goal)

    def _use_goal(self, goal: Goal) -> None:
        if self.evaluation is not None and self.chosen is not None:
            self.evaluation = self.evaluation.with_goal(goal)
            if cut_off := self.evaluation.cut_off(self.chosen):
                self.cut_off.show_cut_off(self.evaluation, self.chosen, cut_off)
                self.curves.show_cut_off(cut_off)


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
