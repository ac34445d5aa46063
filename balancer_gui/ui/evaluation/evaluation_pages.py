"""Shows an evaluation in four pages: score differences, curves, tables of scores and the final test.

The last page also warns if the test rows have been used before.
"""

from collections.abc import Hashable
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from ...engine.recipes.spec import HoldOut
from ...engine.result import Result
from ...engine.training.thresholds import Goal
from ...evaluation.candidates import Candidate
from ...evaluation.evaluate import Evaluation
from ...evaluation.evaluation_text import (
    final_test_method,
    final_test_sentences,
    method_sentences,
    pr_auc_in_words,
)
from ...evaluation.final_test import FinalTest
from ...evaluation.score_tables import class_table, confusion_table, final_test_table, score_table
from ...evaluation.verdict import Verdict, evidence_for
from ...messages import Message, Note, tr
from ..grids import ReadOnlyTable
from ..plots.differences_chart import DifferencesChart
from ..plots.score_curves import CalibrationFigure, CurvesFigure
from ..state.document import Document
from ..widgets import STRETCH, as_widget, button, column, label, named, row
from .threshold_panel import ThresholdPanel

_LEAST_CURVES_HEIGHT = 280
_FINAL_TEST_INTRODUCTION = Message(
    "The final test trains the model on all training rows and scores it on the {count:# test row|# test "
    "rows}. Run it only once, after you have chosen the recipe, the model and the threshold."
)
_NO_TEST_SET = Message("The final test needs a test set, and this recipe does not have one.")
_ALL_REUSED = Message("These test rows {times:have been used once before|have been used # times before}.")
_SOME_REUSED = Message(
    "{rows:# of these test rows has|# of these test rows have} been used {times:once|# times} before."
)
_REUSED = Message(
    "{reuse} If you changed the recipe after you saw their scores, the new scores look better than they "
    "are. A fair test needs rows that were not used before."
)
_SEEN_BEFORE = Message(
    "These rows were used in an evaluation before they became test rows. If you chose a method from that "
    "evaluation, its scores may look a little better than they are."
)


class EvaluationPages(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.evaluation: Evaluation | None = None
        """Its goal follows the threshold slider."""
        self.chosen: Candidate | None = None
        self._baseline: Candidate | None = None
        self.differences = DifferencesChart()
        self.curves = CurvesFigure()
        self.calibration = CalibrationFigure()
        self.figures = FiguresPage()
        self.final_test = FinalTestPage(document)
        self.threshold = ThresholdPanel()
        self.classes = ReadOnlyTable(tr("Scores by class"))
        self._classes_title = label(style="heading", wrap=True)
        self.tabs = named(QTabWidget(documentMode=True), tr("Details"))
        named(self.tabs.tabBar(), tr("Details")).setDrawBase(False)
        self._evidence = label(style="muted", wrap=True)
        self._differences_page = as_widget(column(self.differences, self._evidence, grow=self.differences))
        figures = row(self.curves, self.calibration)
        figures.setStretch(0, 2)
        figures.setStretch(1, 1)
        top = column(figures, grow=figures)
        top.addStretch(0)
        plots = as_widget(top)
        self.tabs.addTab(self._differences_page, tr("Differences"))
        self.tabs.addTab(plots, tr("Curves"))
        self.tabs.addTab(self.figures, tr("Scores"))
        self.tabs.addTab(self.final_test, tr("Final test"))
        self._by_class = as_widget(column(self._classes_title, self.classes))
        self._side = QWidget()
        column(self.threshold, self._by_class, on=self._side).setContentsMargins(8, 6, 0, 0)
        self._columns = row(self.tabs, self._side, on=self)
        self._columns.setStretch(0, 5)
        self.differences.clicked.connect(self._choose)
        self.figures.chosen.connect(self._choose)
        self.threshold.goal_changed.connect(self._use_goal)
        charts = (self._differences_page, plots)
        self.tabs.currentChanged.connect(lambda: self._side.setVisible(self.tabs.currentWidget() in charts))

    def show_evaluation(self, evaluation: Evaluation, verdict: Verdict) -> None:
        self.evaluation = evaluation
        self._baseline = verdict.baseline
        is_binary = evaluation.rare_name is not None
        self.figures.show_evaluation(evaluation, verdict)
        self.threshold.setVisible(is_binary)
        self.calibration.setVisible(is_binary)
        self._by_class.setVisible(not is_binary)
        self._choose(verdict.recommendation.candidate if is_binary else verdict.subject)
        self._evidence.setText(str(verdict.evidence))
        self._columns.setStretch(1, 3 if is_binary else 4)

    def show_picture(self) -> QWidget:
        """Return the chart on show. If the page has no chart, go to the differences first."""
        if self.curves.isVisible():
            return self.calibration if self.calibration.plot.hasFocus() else self.curves
        self.tabs.setCurrentWidget(self._differences_page)
        return self.differences

    def hasHeightForWidth(self) -> bool:
        return False

    def sizeHint(self) -> QSize:
        """Take only the room that is left. With a larger hint, the tab would scroll to grant it."""
        return self.minimumSizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        for figure in (self.curves, self.calibration):  # A curve in a tall, thin plot is hard to read.
            figure.setMaximumHeight(max(self.width() * 3 // 10, _LEAST_CURVES_HEIGHT))
        self._keep_room_for_evidence()

    def _keep_room_for_evidence(self) -> None:
        """Reserve height for the wrapped text under the chart, since tabs allow for only one line of it."""
        wrapped = max(self._evidence.heightForWidth(self.width() * 5 // 8), 0)
        self._differences_page.setMinimumHeight(self.differences.minimumHeight() + wrapped)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.chosen is not None:
            self._choose(self.chosen)

    def _choose(self, candidate: Candidate) -> None:
        if (evaluation := self.evaluation) is None or self._baseline is None:
            return
        self.chosen = candidate
        evidence = "" if candidate is self._baseline else evidence_for(evaluation, candidate, self._baseline)
        self._evidence.setText(str(evidence or pr_auc_in_words(evaluation)))
        self.differences.show_differences(evaluation, self._baseline, candidate)
        self._keep_room_for_evidence()
        self.curves.show_curves(evaluation, candidate)
        self.figures.show_candidate(evaluation, candidate)
        if candidate.risks:
            self.calibration.show_risks(candidate.risks)
        else:
            self._classes_title.setText(tr("Scores by class for {title!q}", title=candidate.title))
            self.classes.fill(class_table(evaluation, candidate))
        self._use_goal(evaluation.settings.goal)

    def _use_goal(self, goal: Goal) -> None:
        if self.evaluation is not None and self.chosen is not None:
            self.evaluation = self.evaluation.with_goal(goal)
            if threshold := self.evaluation.threshold_of(self.chosen):
                self.threshold.show_threshold(self.evaluation, self.chosen, threshold)
                self.curves.show_threshold(threshold)


class FiguresPage(QWidget):
    chosen = Signal(Candidate)
    adopted = Signal(Candidate)

    def __init__(self) -> None:
        super().__init__()
        self._candidates: tuple[Candidate, ...] = ()
        self.scores = ReadOnlyTable(tr("Scores"))
        self.confusion = ReadOnlyTable(tr("Confusion matrix"))
        self.details = label(wrap=True)
        self._method = label(style="muted", wrap=True)
        self._layout = column(self.scores, self.confusion, self.details, self._method, on=self)
        self._layout.setContentsMargins(0, 6, 0, 0)
        self.scores.currentCellChanged.connect(self._choose)

    def _choose(self, index: int) -> None:
        if index >= 0:
            self.chosen.emit(self._candidates[index])

    def show_evaluation(self, evaluation: Evaluation, verdict: Verdict) -> None:
        self._candidates = evaluation.candidates
        table = score_table(evaluation)
        with QSignalBlocker(self.scores):
            self.scores.fill([])
            self.scores.fill([[*cells, ""] for cells in table])
        for index, candidate in enumerate(self._candidates):
            if evaluation.settings.compare and not candidate.plan.weighted:
                use = button(tr("Use this method"), partial(self.adopted.emit, candidate))
                use.setAccessibleName(tr("Use {title}", title=candidate.title))
                self.scores.setCellWidget(index, len(table[0]), use)
        self._layout.setStretch(0, len(table) + 1)
        self._layout.setStretch(1, min(len(evaluation.class_names), 12) + 2)
        self.details.setText(str(Message.join([verdict.evidence, *verdict.details])))
        self._method.setText(str(method_sentences(evaluation)))

    def show_candidate(self, evaluation: Evaluation, candidate: Candidate) -> None:
        with QSignalBlocker(self.scores):
            self.scores.selectRow(self._candidates.index(candidate))
        self.confusion.fill(confusion_table(evaluation, candidate))


class FinalTestPage(QWidget):
    """Shows the scores on the test set, and counts how often its rows have been used."""

    requested = Signal()
    predictions_requested = Signal(FinalTest)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.test: FinalTest | None = None
        self._uses: dict[Hashable, np.typing.NDArray[np.int32]] = {}
        """For each table, this records how often each row was tested, and whether it was in any folds."""
        self.text = label(wrap=True)
        self.warning = label(style="alarm", wrap=True)
        self.scores = ReadOnlyTable(tr("Scores on the test set"))
        self._method = label(style="muted", wrap=True)
        self._hold_out = button(tr("Add a test set"), self._hold_rows_out)
        self.run = button(tr("Run the final test"), self.requested.emit)
        self._save = button(tr("Save the predictions…"), lambda: self.predictions_requested.emit(self.test))
        buttons = row(self._hold_out, self.run, self._save, STRETCH)
        layout = column(self.warning, self.text, self.scores, self._method, buttons, STRETCH, on=self)
        layout.setContentsMargins(0, 8, 0, 0)

    def reuse_warning(self, result: Result) -> Note | None:
        tests, evaluations = self._uses_in(result)[:, result.first.test.ids]
        if tests.any():
            template = _ALL_REUSED if tests.all() else _SOME_REUSED
            reuse = Message(template, rows=np.count_nonzero(tests), times=int(tests.max()))
            return Note.of("test_rows_reused", _REUSED, "warning", reuse=reuse)
        return Note.of("test_rows_seen", _SEEN_BEFORE, "warning") if evaluations.any() else None

    def count_use(self, result: Result, test: FinalTest | None) -> None:
        uses = self._uses_in(result)
        uses[1, result.first.real.ids] = 1
        if test is not None:
            uses[0, test.ids] += 1

    def show_test(self, result: Result, test: FinalTest | None) -> None:
        self.test = test
        rows = len(result.first.test)
        if test is None:
            self.text.setText(tr(_FINAL_TEST_INTRODUCTION if rows else _NO_TEST_SET, count=rows))
            warnings = list(filter(None, [self.reuse_warning(result)]))
        else:
            self.text.setText(str(final_test_sentences(test)))
            self.scores.fill(final_test_table(test))
            self.scores.fit_height(6)
            self._method.setText(str(final_test_method(test)))
            warnings = test.warnings
        self.warning.setText(" ".join(note.text for note in warnings))
        self.warning.setVisible(bool(warnings))
        self._hold_out.setVisible(not rows)
        self.run.setVisible(bool(rows))
        for part in (self.scores, self._method, self._save):
            part.setVisible(test is not None)

    def _uses_in(self, result: Result) -> np.typing.NDArray[np.int32]:
        rows = result.opened.source_rows
        table = (result.source.path or result.source.name, result.source.sheet, rows)
        return self._uses.setdefault(table, np.zeros((2, rows), np.int32))

    def _hold_rows_out(self) -> None:
        recipe = self._document.recipe.with_hold_out(HoldOut().share)
        self._document.edit(recipe, Message("adding a test set"))
