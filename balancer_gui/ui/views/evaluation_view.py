"""The "Did it help?" tab. It runs on request, on a worker of its own, so the preview stays live."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QWidget

from ...api.phrases import listed
from ...engine.plugins.catalogue import Catalogue
from ...engine.result import Result
from ...insight.evaluation.evaluate import Evaluation, compare_methods, evaluate, with_resampler
from ...insight.evaluation.models import MODEL_NAMES, Model
from ...insight.evaluation.scores import score_table
from ...numerics.progress import Progress
from ..plots.curves import CurvesPlot
from ..state.document import Document
from ..status_bar import ProgressIndicator
from ..theme import colours
from ..widgets import STRETCH, Picker, ReadOnlyTable, button, column, label, row, scroll_area, show_in
from ..workers import Worker

_INTRODUCTION = (
    "Balancing does not always help. Evaluate trains a model with and without this recipe, "
    "and scores it on real "
    "rows that it has not seen. Compare methods does the same for every installed resampler."
)
_Score = Callable[[Result, Catalogue, Model, Progress], Evaluation]


class EvaluationView(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._worker = document, Worker(self)
        self.evaluation: Evaluation | None = None
        self._scored: tuple[object, object] = (None, None)
        self.model = Picker("Model", lambda _: self._mark_if_stale(), letters=16)
        self.model.offer([(name.capitalize(), model) for model, name in MODEL_NAMES.items()], "linear")
        self.evaluate = button("Evaluate", partial(self._start, evaluate), primary=True)
        self.compare = button("Compare methods", partial(self._start, compare_methods))
        self.progress_indicator = ProgressIndicator([(self._worker, self._worker.cancel)])
        self.verdict, self.stale = label(_INTRODUCTION, wrap=True), label(look="alarm", wrap=True)
        self.scores, self.confusion = ReadOnlyTable("Scores"), ReadOnlyTable("Confusion matrix")
        self.curves, self._method = CurvesPlot(), label(look="muted", wrap=True)
        self._details, area = QWidget(), scroll_area("Evaluation")
        for part in (self.curves, self.confusion):
            part.setFixedHeight(185)
        below = row(self.curves, self.confusion)
        below.setStretch(0, 1)
        below.setStretch(1, 1)
        column(self.scores, below, self._method, on=self._details).setStretch(1, 1)
        show_in(area, self.stale, self.verdict, self._details, margin=0)
        controls = row(
            self.evaluate, self.compare, label("with"), self.model, STRETCH, self.progress_indicator
        )
        column(controls, area, on=self).setContentsMargins(0, 6, 0, 0)
        self.scores.currentCellChanged.connect(self._show_candidate)
        self._worker.refused.connect(self._show_message)
        document.result_changed.connect(self._mark_if_stale)
        document.opened.connect(self._forget_table)
        self._show_message(_INTRODUCTION)

    def for_result(self, result: Result) -> Evaluation | None:
        return self.evaluation if self._scored == (result.source, result.recipe) else None

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._show_candidate()

    def _start(self, score: _Score) -> None:
        def start(result: Result) -> None:
            work = partial(score, result, self._document.plugins.catalogue, self.model.value)
            self._worker.cancel()
            self._worker.submit(work, partial(self._show, result), label="Evaluating")

        self._document.with_result(start)

    def _show_message(self, text: str) -> None:
        self.evaluation = None
        self.verdict.setText(text)
        self._details.hide()
        self._mark_if_stale()

    def _forget_table(self) -> None:
        self._worker.cancel()
        self._show_message(_INTRODUCTION)

    def _show(self, result: Result, evaluation: Evaluation) -> None:
        self.evaluation, self._scored = None, (result.source, result.recipe)
        names = [candidate.name for candidate in evaluation.candidates]
        table = score_table(evaluation.candidates)
        self.scores.fill([])
        self.scores.fill([[*cells, ""] for cells in table])
        self.scores.fit_height(6)
        if "threshold" not in names:  # Only a comparison of methods has any to adopt.
            for at, name in enumerate(names):
                use = button("Use", partial(self._adopt, name))
                use.setAccessibleName(f"Use {evaluation.candidates[at].title}")
                self.scores.setCellWidget(at, len(table[0]), use)
        self.verdict.setText(evaluation.verdict)
        self._method.setText(" ".join([evaluation.method, *(note.text for note in evaluation.notes)]))
        self._details.show()
        self.evaluation = evaluation
        self.scores.setCurrentCell(names.index("recipe") if "recipe" in names else 0, 0)
        self._mark_if_stale()

    def _show_candidate(self) -> None:
        if self.evaluation is not None:
            chosen = self.evaluation.candidates[max(self.scores.currentRow(), 0)]
            self.confusion.fill(self.evaluation.confusion_table(chosen))
            self.curves.show_curves(self.evaluation, chosen, colours())

    def _adopt(self, method: str) -> None:
        catalogue = self._document.plugins.catalogue
        old = self._document.recipe
        self._document.edit(
            with_resampler(old, catalogue, catalogue.entries.get(method)), "the choice of method"
        )
        if gone := [
            catalogue.entry(one.method).title
            for one in old.steps
            if one.enabled and catalogue.balances(one.method)
        ]:
            self._document.message_posted.emit(f"Replaced {listed(gone)}. Undo goes back.")

    def _mark_if_stale(self) -> None:
        result, text = self._document.result, ""
        if self.evaluation is not None and result is not None and self.for_result(result) is None:
            text = "The recipe has changed since these scores were made."
        elif self.evaluation is not None and self.evaluation.model != self.model.value:
            text = f"These scores were made with a {MODEL_NAMES[self.evaluation.model]}."
        self.stale.setText(text)
        self.stale.setVisible(bool(text))
