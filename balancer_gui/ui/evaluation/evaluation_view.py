"""Shows the "Did it help?" tab, which evaluates the recipe on request and gives the verdict.

A button puts the recommended steps into the recipe. The tab has its own worker, so the preview stays live.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from ...engine.recipes.spec import RecipeSpec
from ...engine.result import Result, Unsettled
from ...engine.training.thresholds import Goal
from ...evaluation.candidates import Candidate
from ...evaluation.evaluate import Evaluation, EvaluationSettings, evaluate
from ...evaluation.evaluation_text import SETTLE_FIRST, cautions
from ...evaluation.final_test import FinalTest, final_test, require_test_rows
from ...evaluation.verdict import Verdict, verdict_on
from ...messages import Message, Note, Remedy, Text, shortened, tr
from ...numerics.progress import Progress
from ..state.document import Document
from ..status_bar import ProgressIndicator
from ..widgets import (
    STRETCH,
    as_widget,
    button,
    column,
    escape_ampersands,
    icon_label,
    label,
    row,
    scroll_area,
    set_text_style,
    tooltip,
)
from ..workers import Worker
from .evaluation_controls import ModelPicker, PinButton
from .evaluation_pages import EvaluationPages

_INTRODUCTION = Message(
    "Balancing does not always help. Evaluate trains a model with and without this recipe, and scores it "
    "on real rows that it has not seen. Compare methods does the same for the other ways of balancing."
)
_Findings = tuple[Evaluation, Verdict, FinalTest | None]


class EvaluationView(QWidget):
    answer_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._worker = Worker(self)
        self.verdict: Verdict | None = None
        self._scored: tuple[object, object] = (None, None)
        """These are the source and the recipe that the scores on show were made from."""
        self._test: FinalTest | None = None
        self.evaluate = button(tr("Evaluate"), partial(self.start, compare=False))
        self.compare = button(tr("Compare methods"), partial(self.start, compare=True))
        compare_all = partial(self.start, compare=True, with_slow=True)
        self.compare_slow = button(tr("Try the slow ones too"), compare_all)
        self.pin = PinButton(document)
        self.model = ModelPicker(document)
        self.progress_indicator = ProgressIndicator({self._worker: self._worker.cancel})
        self.message = label(wrap=True)
        self.stale = label(style="alarm", wrap=True)
        self.answer = AnswerPanel(self._take_recommendation, self._use_remedy)
        self.pages = EvaluationPages(document)
        self.question = label(style="muted", wrap=True)
        self._stack = QStackedWidget()
        self._remedies: Sequence[Remedy] = ()
        self._remedy_buttons = [button("", partial(self._use_remedy_at, position)) for position in range(3)]
        self._lay_out()
        self._worker.busy_changed.connect(self._offer_slow_methods)
        self._worker.refused.connect(self._show_refusal)
        self.pages.figures.adopted.connect(self._adopt)
        self.pages.final_test.requested.connect(partial(self.start, compare=False, on_test=True))
        self.model.changed.connect(self._refresh)
        document.result_changed.connect(self._refresh)
        document.recipe_changed.connect(self._forget_refusal)
        document.opened.connect(self._forget_table)
        self._show_message(_INTRODUCTION)

    @property
    def evaluation(self) -> Evaluation | None:
        return self.pages.evaluation if self.verdict else None

    def for_result(self, result: Result) -> tuple[Evaluation | None, FinalTest | None]:
        is_current = self._scored == (result.source, result.recipe) and self.evaluation is not None
        return (self.evaluation, self._test) if is_current else (None, None)

    def start(self, compare: bool, on_test: bool = False, with_slow: bool = False) -> None:
        self._document.with_result(partial(self._submit, compare, on_test, with_slow))

    def _lay_out(self) -> None:
        area = scroll_area(tr("Evaluation"))
        self._title = label(style="title")
        for part in (self._title, self.message):
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        answers = row(STRETCH, *self._remedy_buttons, STRETCH)
        waiting = column(STRETCH, self._title, self.message, answers, STRETCH, STRETCH, margin=60)
        area.setWidget(as_widget(column(self.stale, self.answer, self.pages, self.question, grow=self.pages)))
        self._stack.addWidget(as_widget(waiting))
        self._stack.addWidget(area)
        left = (self.evaluate, self.compare, self.model, self.compare_slow)
        controls = row(*left, STRETCH, self.progress_indicator, self.pin)
        layout = column(controls, self.progress_indicator.forewarning, self._stack, on=self)
        layout.setContentsMargins(0, 6, 0, 0)

    def _submit(self, compare: bool, on_test: bool, with_slow: bool, result: Result) -> None:
        catalogue = self._document.plugins.catalogue
        known = self.for_result(result)[0]
        adapters = [outcome.step.adapter for outcome in result.outcomes if outcome.step]
        has_steps = any(adapter.balances or adapter.normalises for adapter in adapters)
        settings = EvaluationSettings(
            model=self.model.model,
            model_options=self.model.options,
            # With nothing to judge, the question is what would help.
            compare=compare or not (has_steps or on_test),
            skip_slow=not with_slow,
            variants=self.pin.others(result.recipe),
            goal=self._goal_for(result),
        )
        known = known if known and not self._model_differs(known) else None
        reuse = self.pages.final_test.reuse_warning(result)

        def work(progress: Progress) -> _Findings | Note:
            try:
                if not on_test:
                    evaluation = evaluate(result, catalogue, settings, progress)
                    return evaluation, verdict_on(evaluation), None
                require_test_rows(result)
                own = known if known and not known.settings.compare else None
                own = own or evaluate(result, catalogue, settings, progress.part(0, 0.7))
                test = final_test(result, catalogue, own.with_assumed_goal(), progress.part(0.7, 1))
                test = replace(test, notes=(*filter(None, [reuse]), *test.notes))
                return known or own, verdict_on(known or own), test
            except Unsettled as unsettled:
                return unsettled.note

        self._worker.cancel()
        self._worker.submit(work, partial(self._show, result), label=tr("Evaluating"))

    def _goal_for(self, result: Result) -> Goal:
        """Return the analyst's cost or recall goal if the classes are unchanged, or else the default."""
        known = self.evaluation
        return known.settings.goal if known and known.class_names == result.first.class_names else Goal()

    def _show(self, result: Result, found: _Findings | Note) -> None:
        if isinstance(found, Note):
            self._show_message(found.message, tr("No answer yet"), found.remedies)
            return
        earlier = self.for_result(result)[1]
        evaluation, self.verdict, test = found
        self._test = test or (earlier if earlier and earlier.evaluation.model == evaluation.model else None)
        self._scored = (result.source, result.recipe)
        self.pages.final_test.count_use(result, test)
        self.answer.show_verdict(evaluation, self.verdict)
        self.pages.show_evaluation(evaluation, self.verdict)
        self.question.setText(str(evaluation.guards.question or ""))
        self._stack.setCurrentIndex(1)
        self.answer_changed.emit()
        if evaluation.balancing or evaluation.settings.compare:
            self._document.recommend(self.verdict.recommendation)
        self._refresh()

    def _show_message(self, text: Text, title: Text = "", remedies: Sequence[Remedy] = ()) -> None:
        self._remedies = remedies
        for position, remedy_button in enumerate(self._remedy_buttons):
            remedy_button.setText(str(remedies[position].label if position < len(remedies) else ""))
            remedy_button.setVisible(position < len(remedies))
        self.verdict = None
        self._test = None
        self._title.setText(str(title) or tr("Did it help?"))
        self.message.setText(str(text))
        self._stack.setCurrentIndex(0)
        self.answer_changed.emit()
        self._refresh()

    def _show_refusal(self, reason: str) -> None:
        self._show_message(reason or _INTRODUCTION, tr("No answer") if reason else "")

    def _forget_refusal(self) -> None:
        if self.verdict is None:
            self._show_message(_INTRODUCTION)

    def _forget_table(self) -> None:
        self._worker.cancel()
        self._show_message(_INTRODUCTION)

    def _refresh(self) -> None:
        result = self._document.result
        evaluation = self.evaluation
        self._offer_slow_methods()
        if result is None or evaluation is None or self.verdict is None:
            return
        current, test = self.for_result(result)
        advice = self.verdict.recommendation
        text = ""
        action = str(advice.label) if current else ""
        if current is None and _is_adopted(advice.candidate, result.recipe):
            text = tr("The recipe is now as this answer recommends. Evaluate again for a report on it.")
            action = tr("Export with weights" if advice.action == "weights" else "Export")
        elif current is None:
            text = tr("The recipe has changed since these scores were made.")
        elif self._model_differs(evaluation):
            text = tr("The model or its options have changed since these scores were made.")
        self.stale.setText(text)
        set_text_style(self.stale, "" if current is None and action else "alarm")
        self.stale.setVisible(bool(text))
        self.answer.offer(action, current is not None)
        self.pages.final_test.show_test(result, test)

    def _offer_slow_methods(self) -> None:
        """Show the button for skipped methods while idle. There is no room for it beside the progress."""
        skipped = self.evaluation.skipped if self.evaluation else ()
        self.compare_slow.setVisible(bool(skipped) and not self._worker.busy)
        self.compare_slow.setToolTip(tooltip(tr("Compare again, with {titles} as well.", titles=skipped)))

    def _model_differs(self, evaluation: Evaluation) -> bool:
        settings = evaluation.settings
        return (settings.model, settings.model_options) != (self.model.model, self.model.options)

    def _take_recommendation(self) -> None:
        if self.verdict is not None:
            advice = self.verdict.recommendation
            exports = advice.action != "use" or _is_adopted(advice.candidate, self._document.recipe)
            go_back = self._document.checkpoint()
            self._adopt(advice.candidate)
            if exports:
                self._document.export_requested.emit(advice.action == "weights", go_back)

    def _adopt(self, candidate: Candidate) -> None:
        old = self._document.recipe
        steps = candidate.plan.recipe.steps
        catalogue = self._document.plugins.catalogue
        tried = self.evaluation.candidates if self.evaluation else ()
        # Its steps would undo what was changed since.
        if old != self._scored[1] and not any(_is_adopted(other, old) for other in tried):
            self._document.message_posted.emit(tr("The recipe has changed since. Evaluate again first."))
            return
        self._document.edit(old.but(steps=steps), Message("the choice of method"))
        gone = [catalogue.entry_for(step).title for step in old.steps if step.enabled and step not in steps]
        if gone:
            self._document.message_posted.emit(tr("Took out {titles}. Undo goes back.", titles=gone))

    def _use_remedy_at(self, position: int) -> None:
        self._use_remedy(self._remedies[position])

    def _use_remedy(self, remedy: Remedy) -> None:
        compare = self.evaluation is not None and self.evaluation.settings.compare
        self._document.use_remedy(remedy)
        self.start(compare)


class AnswerPanel(QWidget):
    """Shows the warnings, the verdict in one large phrase, and a button that does what it recommends."""

    def __init__(self, take_recommendation: Callable[[], None], use_remedy: Callable[[Remedy], None]) -> None:
        super().__init__()
        self._use_remedy = use_remedy
        self.headline = label(style="title")
        self.claim = label(wrap=True)
        self.advice = label(style="heading", wrap=True)
        self.action = button("", take_recommendation, primary=True)
        self.action.setMinimumHeight(2 * self.fontMetrics().height())
        self.warnings = QWidget()
        sentences = column(self.claim, self.advice)
        top = row(self.headline, sentences, self.action, spacing=18, grow=sentences)
        top.setContentsMargins(0, 8, 0, 8)
        self._layout = column(self.warnings, top, on=self)

    def show_verdict(self, evaluation: Evaluation, verdict: Verdict) -> None:
        self.headline.setText(str(verdict.headline))
        self.claim.setText(str(verdict.claim))
        settle_first = SETTLE_FIRST if evaluation.guards.are_unsettled else ""
        self.advice.setText(str(Message.join([settle_first, verdict.recommendation.sentence])))
        # Until the warnings are settled, their remedies are the thing to click.
        self.action.setProperty("primary", not evaluation.guards.are_unsettled)
        self.action.style().polish(self.action)
        lines = []
        for note in cautions(evaluation):
            remedies = [
                button(shortened(str(fix.label), 32), partial(self._use_remedy, fix), primary=True)
                for fix in note.remedies
            ]
            text = label(note.text, wrap=True)
            lines.append(row(icon_label("warning", tr("Warning")), text, *remedies, grow=text))
        self.warnings.hide()
        self.warnings.deleteLater()
        self.warnings = QWidget(self)
        self.warnings.setObjectName("warnings")
        self.warnings.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        column(*lines, on=self.warnings, margin=6)
        self._layout.insertWidget(0, self.warnings)
        self.warnings.setVisible(bool(lines))

    def offer(self, action: str, is_current: bool) -> None:
        """Title the button, or grey it out if there is no action. Remedies are only for current scores."""
        self.action.setEnabled(bool(action))
        self.warnings.setEnabled(is_current)
        if action:
            self.action.setText(escape_ampersands(shortened(action, 40)))


def _is_adopted(candidate: Candidate, recipe: RecipeSpec) -> bool:
    """Return whether the recipe is the candidate's, apart from a test set that adopting it may have added."""
    return candidate.plan.recipe.but(hold_out=candidate.plan.recipe.hold_out or recipe.hold_out) == recipe
