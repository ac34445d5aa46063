"""Says what an evaluation will run, offers its buttons and options, and shows its scores as they arrive."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QPushButton, QWidget

from ...engine.result import Result
from ...evaluation.evaluate import EvaluationSettings, judged_steps, slow_methods
from ...evaluation.outline import Outline, outline_of
from ...evaluation.partial_scores import PartialScores
from ...evaluation.score_tables import TextTable, partial_table
from ...messages import Text, tr
from ..grids import ReadOnlyTable
from ..state.document import Document
from ..widgets import STRETCH, FoldButton, as_widget, button, column, label, row, tooltip
from ..workers import Worker
from .evaluation_controls import ModelPicker, PinButton


def set_primary(widget: QPushButton, is_primary: bool) -> None:
    if widget.property("primary") != is_primary:
        widget.setProperty("primary", is_primary)
        widget.style().polish(widget)


class RunPanel(QWidget):
    def __init__(
        self, document: Document, start: Callable[[bool], None], compare_models: Callable[[], None]
    ) -> None:
        """`start` is told whether to compare methods."""
        super().__init__()
        self._document = document
        self._worker = Worker(self)
        self._outline: Outline | None = None
        self._has_answer = False
        self._is_current = False
        self._shows_outline = True
        self.outline = label(wrap=True)
        self.evaluate = button("", partial(start, False), primary=True)
        """If the recipe has no step to judge, this button compares methods, and says so."""
        self.model = ModelPicker(document)
        self.include_slow = QCheckBox(tr("Include slow methods in a comparison"))
        self.pin = PinButton(document)
        options = as_widget(column(self.model, self.include_slow, row(self.pin, STRETCH)))
        self.more = FoldButton(tr("More options"), options)
        self.compare = button("", partial(start, True))
        self.compare_models = button(tr("Compare models"), compare_models)
        buttons = row(self.evaluate, self.more, STRETCH, self.compare, self.compare_models)
        column(self.outline, buttons, options, on=self, spacing=10)
        self.more.toggled.connect(self._show)
        for changed in (self.model.changed, self.include_slow.toggled, self.pin.changed):
            changed.connect(self._update_outline)
        document.result_changed.connect(self._update_outline)
        document.opened.connect(partial(self._use_outline, None))
        self._show()

    def settings_for(self, result: Result) -> EvaluationSettings:
        return EvaluationSettings(
            model=self.model.model,
            model_options=self.model.options,
            skip_slow=not self.include_slow.isChecked(),
            variants=self.pin.others(result.recipe),
        )

    @property
    def models_outline(self) -> Text:
        """This says what a comparison of models will run."""
        return self._outline.models if self._outline else ""

    def follow_answer(self, has_answer: bool, is_current: bool, has_models: bool) -> None:
        """While an up-to-date answer is on show, hide the outline and make the button an ordinary one.

        Above a comparison of models, the outline is hidden too, since it would seem to describe that.
        """
        self._has_answer = has_answer or has_models
        self._is_current = is_current
        self._shows_outline = not is_current and not has_models
        self._show()

    def showEvent(self, event: QShowEvent) -> None:
        self._update_outline()

    def _update_outline(self) -> None:
        if (result := self._document.result) is None or not self.isVisible():
            return
        catalogue = self._document.plugins.catalogue
        settings = self.settings_for(result)
        slow = [entry.title for entry in slow_methods(catalogue)]
        hint = tr("{titles} {titles:is|are} slow on large tables.", titles=slow) if slow else ""
        self.include_slow.setToolTip(tooltip(hint))
        self._worker.cancel()
        self._worker.submit(
            lambda _progress: outline_of(result, catalogue, settings),
            self._use_outline,
            partial(self._use_outline, None),
        )
        self._show()

    def _use_outline(self, outline: Outline | None, refusal: str = "") -> None:
        self._outline = outline
        self.outline.setText(str(outline.evaluation or outline.comparison) if outline else refusal)
        self._show()

    def _show(self) -> None:
        result = self._document.result
        has_steps = result is not None and any(judged_steps(result))
        compare = tr("Compare methods")
        if self._outline is not None:
            compare = tr("Compare {count:# method|# methods}", count=self._outline.method_count)
        self.evaluate.setText(tr("Evaluate the recipe") if has_steps else compare)
        self.compare.setText(compare)
        self.compare.setToolTip(tooltip(self._outline.comparison if self._outline else ""))
        offers_comparisons = self._has_answer or self.more.isChecked()
        self.compare.setVisible(has_steps and offers_comparisons)
        self.compare_models.setVisible(offers_comparisons)
        self.compare_models.setToolTip(tooltip(self.models_outline))
        self.outline.setVisible(self._shows_outline)
        self.evaluate.setToolTip(tooltip("" if self._shows_outline else self.outline.text()))
        set_primary(self.evaluate, not self._is_current)


class PartialScoresPanel(QWidget):
    """Shows the scores of a running evaluation."""

    def __init__(self) -> None:
        super().__init__()
        self._scores = PartialScores()
        self._is_comparison = False
        self._rows: TextTable = []
        self.caption = label(wrap=True)
        self.table = ReadOnlyTable(tr("Scores so far"))
        column(self.caption, self.table, on=self, grow=self.table)
        self._timer = QTimer(self)
        self._timer.setInterval(300)
        self._timer.timeout.connect(self._show)
        self.hide()

    def follow(self, scores: PartialScores, is_comparison: bool) -> None:
        self._scores = scores
        self._is_comparison = is_comparison
        self._timer.start()
        self._show()
        self.show()

    def stop(self) -> None:
        self._timer.stop()
        self.hide()

    def _show(self) -> None:
        rows = partial_table(self._scores)
        if rows != self._rows:
            self._rows = rows
            self.table.fill(rows)
        if not rows and self._scores.is_choosing_model:
            caption = tr("Balancer is trying several models.")
        elif not rows:
            caption = tr("Balancer is checking the table.")
        elif self._is_comparison:
            caption = tr(
                "Balancer is comparing {count:# balancing method|# balancing methods} with no balancing. "
                "The scores will change until all folds are done.",
                count=len(self._scores.rows()) - 1,
            )
        else:
            caption = tr("The scores will change until all folds are done.")
        self.caption.setText(caption)
