"""The "Did it help?" tab. It runs on request, on a worker of its own, so the preview stays live."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from ...engine.recipes.spec import RecipeSpec
from ...engine.result import Result, Unsettled
from ...engine.training.thresholds import Goal
from ...evaluation.candidates import Candidate
from ...evaluation.evaluate import Evaluation, EvaluationSettings, evaluate
from ...evaluation.final_test import FinalTest, final_test, require_test_rows
from ...evaluation.verdict import Verdict, verdict_on
from ...messages import Note, Remedy, listed
from ...numerics.progress import Progress
from ..state.document import Document
from ..status_bar import ProgressIndicator
from ..widgets import STRETCH, button, column, label, row, scroll_area, set_look, tooltip
from ..workers import Worker
from .answer_panel import AnswerPanel
from .evaluation_pages import EvaluationPages
from .model_picker import ModelPicker
from .pin_button import PinButton

_INTRODUCTION = (
    "Balancing does not always help. Evaluate trains a model with and without this recipe, and scores it "
    "on real rows that it has not seen. Compare methods does the same for the other ways of balancing."
)
_Found = tuple[Evaluation, Verdict, FinalTest | None]


class EvaluationView(QWidget):
    answer_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._worker = document, Worker(self)
        self.verdict: Verdict | None = None
        self._scored: tuple[object, object] = (None, None)
        self._test: FinalTest | None = None
        self.evaluate = button("Evaluate", partial(self.start, compare=False))
        self.compare = button("Compare methods", partial(self.start, compare=True))
        self.compare_slow = button("Try the slow ones too", partial(self.start, compare=True, with_slow=True))
        self.pin, self.model = PinButton(document), ModelPicker(document)
        self.progress_indicator = ProgressIndicator([(self._worker, self._worker.cancel)])
        self.message, self.stale = label(wrap=True), label(look="alarm", wrap=True)
        self.answer, self.pages = AnswerPanel(), EvaluationPages(document)
        self.question, self._stack = label(look="muted", wrap=True), QStackedWidget()
        self._remedies: Sequence[Remedy] = ()
        self._answers = [button("", partial(self._answer, position)) for position in range(3)]
        self._lay_out()
        self._worker.busy_changed.connect(self._offer_slow_methods)
        self._worker.refused.connect(self._show_refusal)
        self.answer.recommendation_taken.connect(self._take_recommendation)
        self.answer.remedy_chosen.connect(self._use_remedy)
        self.pages.figures.adopted.connect(self._adopt)
        self.pages.final_test.requested.connect(partial(self.start, compare=False, on_test=True))
        self.model.changed.connect(self._follow)
        document.result_changed.connect(self._follow)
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
        waiting, shown, area = QWidget(), QWidget(), scroll_area("Evaluation")
        self._title = label(look="title")
        for part in (self._title, self.message):
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        answers = row(STRETCH, *self._answers, STRETCH)
        column(STRETCH, self._title, self.message, answers, STRETCH, STRETCH, on=waiting, margin=60)
        column(self.stale, self.answer, self.pages, self.question, on=shown).setStretch(2, 1)
        area.setWidget(shown)
        self._stack.addWidget(waiting)
        self._stack.addWidget(area)
        controls = row(
            self.evaluate,
            self.compare,
            self.model,
            self.compare_slow,
            STRETCH,
            self.progress_indicator,
            self.pin,
        )
        column(controls, self.progress_indicator.forewarning, self._stack, on=self).setContentsMargins(
            0, 6, 0, 0
        )

    def _submit(self, compare: bool, on_test: bool, with_slow: bool, result: Result) -> None:
        catalogue, known = self._document.plugins.catalogue, self.for_result(result)[0]
        has_steps = any(
            one.step and (one.step.adapter.balances or one.step.adapter.normalises) for one in result.outcomes
        )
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
        reuse = self.pages.final_test.reuse_of(result)

        def work(progress: Progress) -> _Found:
            if not on_test:
                evaluation = evaluate(result, catalogue, settings, progress)
                return evaluation, verdict_on(evaluation), None
            require_test_rows(result)
            own = known if known and not known.settings.compare else None
            own = own or evaluate(result, catalogue, settings, progress.part(0, 0.7))
            test = final_test(result, catalogue, own.at_its_cut_off(), progress.part(0.7, 1))
            test = replace(test, notes=(*filter(None, [reuse]), *test.notes))
            return known or own, verdict_on(known or own), test

        def work_or_ask(progress: Progress) -> _Found | Note:
            try:
                return work(progress)
            except Unsettled as unsettled:
                return unsettled.note

        def show(found: _Found | Note) -> None:
            if isinstance(found, Note):
                self._show_message(found.text, "No answer yet", found.remedies)
            else:
                self._show(result, found)

        self._worker.cancel()
        self._worker.submit(work_or_ask, show, label="Evaluating")

    def _goal_for(self, result: Result) -> Goal:
        """A cost or a recall is kept for as long as the classes are."""
        known = self.evaluation
        return known.settings.goal if known and known.class_names == result.first.class_names else Goal()

    def _show(self, result: Result, found: _Found) -> None:
        (evaluation, self.verdict, test), earlier = found, self.for_result(result)[1]
        self._test = test or (earlier if earlier and earlier.evaluation.model == evaluation.model else None)
        self._scored = (result.source, result.recipe)
        self.pages.final_test.count_use(result, test)
        self.answer.show_verdict(evaluation, self.verdict)
        self.pages.show_evaluation(evaluation, self.verdict)
        self.question.setText(evaluation.guards.question)
        self._stack.setCurrentIndex(1)
        self.answer_changed.emit()
        if evaluation.balancing or evaluation.settings.compare:
            self._document.recommend(self.verdict.recommendation)
        self._follow()

    def _show_message(self, text: str, title: str = "Did it help?", remedies: Sequence[Remedy] = ()) -> None:
        self._remedies = remedies
        for position, answer in enumerate(self._answers):
            answer.setText(str(remedies[position].label if position < len(remedies) else ""))
            answer.setVisible(position < len(remedies))
        self.verdict = self._test = None
        self._title.setText(title)
        self.message.setText(text)
        self._stack.setCurrentIndex(0)
        self.answer_changed.emit()
        self._follow()

    def _show_refusal(self, reason: str) -> None:
        self._show_message(reason or _INTRODUCTION, "No answer" if reason else "Did it help?")

    def _forget_refusal(self) -> None:
        if self.verdict is None:
            self._show_message(_INTRODUCTION)

    def _forget_table(self) -> None:
        self._worker.cancel()
        self._show_message(_INTRODUCTION)

    def _follow(self) -> None:
        result, evaluation = self._document.result, self.evaluation
        self._offer_slow_methods()
        if result is None or evaluation is None or self.verdict is None:
            return
        current, test = self.for_result(result)
        advice, text = self.verdict.recommendation, ""
        action = advice.label if current else ""
        if current is None and _is_followed(advice.candidate, result.recipe):
            text = "The recipe is now as this answer recommends. Evaluate again for a report on it."
            action = "Export with weights" if advice.action == "weights" else "Export"
        elif current is None:
            text = "The recipe has changed since these scores were made."
        elif self._model_differs(evaluation):
            text = "The model or its options have changed since these scores were made."
        self.stale.setText(text)
        set_look(self.stale, "" if current is None and action else "alarm")
        self.stale.setVisible(bool(text))
        self.answer.offer(action, current is not None)
        self.pages.final_test.show_test(result, test)

    def _offer_slow_methods(self) -> None:
        """The row has no room for both this button and the progress."""
        skipped = self.evaluation.skipped if self.evaluation else ()
        self.compare_slow.setVisible(bool(skipped) and not self._worker.busy)
        self.compare_slow.setToolTip(tooltip(f"Compare again, with {listed(skipped)} as well."))

    def _model_differs(self, evaluation: Evaluation) -> bool:
        settings = evaluation.settings
        return (settings.model, settings.model_options) != (self.model.model, self.model.options)

    def _take_recommendation(self) -> None:
        if self.verdict is not None:
            advice = self.verdict.recommendation
            exports = advice.action != "use" or _is_followed(advice.candidate, self._document.recipe)
            go_back = self._document.checkpoint()
            self._adopt(advice.candidate)
            if exports:
                self._document.export_requested.emit(advice.action == "weights", go_back)

    def _adopt(self, candidate: Candidate) -> None:
        old, steps = self._document.recipe, candidate.plan.recipe.steps
        catalogue = self._document.plugins.catalogue
        tried = self.evaluation.candidates if self.evaluation else ()
        # Its steps would undo what was changed since.
        if old != self._scored[1] and not any(_is_followed(one, old) for one in tried):
            self._document.message_posted.emit("The recipe has changed since. Evaluate again first.")
            return
        self._document.edit(old.but(steps=steps), "the choice of method")
        if gone := [
            str(catalogue.entry_for(one).title) for one in old.steps if one.enabled and one not in steps
        ]:
            self._document.message_posted.emit(f"Took out {listed(gone)}. Undo goes back.")

    def _answer(self, position: int) -> None:
        self._use_remedy(self._remedies[position])

    def _use_remedy(self, remedy: Remedy) -> None:
        compare = self.evaluation is not None and self.evaluation.settings.compare
        self._document.use_remedy(remedy)
        self.start(compare)


def _is_followed(candidate: Candidate, recipe: RecipeSpec) -> bool:
    """Taking up a way of balancing may have switched on a test set as well."""
    return candidate.plan.recipe.but(hold_out=candidate.plan.recipe.hold_out or recipe.hold_out) == recipe
