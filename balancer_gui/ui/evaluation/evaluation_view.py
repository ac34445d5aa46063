"""Shows the Model tab, which asks "Did it help?", evaluates the recipe on request and gives the answer.

A button puts the recommended steps into the recipe. The tab has its own worker, so the preview stays live.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ...engine.recipes.spec import RecipeSpec
from ...engine.result import Result, Unsettled
from ...engine.training.thresholds import Goal
from ...evaluation.answer import Answer
from ...evaluation.candidates import Candidate
from ...evaluation.evaluate import Evaluation, EvaluationSettings, evaluate, judged_steps
from ...evaluation.final_test import FinalTest, final_test, require_test_rows
from ...evaluation.model_comparison import ModelComparison, compare_models
from ...evaluation.partial_scores import PartialScores
from ...evaluation.verdict import Verdict, verdict_on
from ...messages import Message, Note, Remedy, Text, tr
from ...numerics.progress import Progress
from ...prediction.training import Trained, train
from ..state.document import Document
from ..state.kept_answers import KeptAnswer, KeptAnswers
from ..status_bar import ProgressIndicator
from ..widgets import (
    STRETCH,
    as_widget,
    button,
    column,
    escape_ampersands,
    label,
    row,
    scroll_area,
    set_text_style,
)
from ..workers import Worker
from .answer_panel import AnswerPanel, KeptDetails
from .evaluation_pages import EvaluationPages
from .models_panel import ModelsPanel
from .run_panel import PartialScoresPanel, RunPanel

_FILE_CHANGED = Message("These scores are out of date, because the file has changed.")
_RECIPE_CHANGED = Message("These scores are out of date, because the recipe has changed.")
_MODEL_CHANGED = Message("These scores are out of date, because the model or its options have changed.")
_Findings = tuple[Evaluation, Verdict, FinalTest | None]


class EvaluationView(QWidget):
    answer_changed = Signal()
    trained = Signal(object, object)
    """This gives a result, and the model that was trained on it."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._worker = Worker(self)
        self.verdict: Verdict | None = None
        """This is None for a kept answer, which has only sentences and tables."""
        self._kept: KeptAnswer | None = None
        self._kept_answers = KeptAnswers(self, document)
        self._scored: tuple[object, ...] = (None, None)
        """These are the source and the recipe that the scores on show were made from."""
        self._test: FinalTest | None = None
        self._run_again: Callable[[], None] = partial(self.start, False)
        """A remedy calls this, to repeat the latest run."""
        self._models_scored: tuple[object, ...] = ()
        """This is all that the comparison of models was made from."""
        self._shows_models = False
        self._remedies: Sequence[Remedy] = ()
        self.question = label(tr("Did it help?"), "title")
        self.controls = RunPanel(document, self.start, self.compare_models)
        self.evaluate = self.controls.evaluate
        self.model = self.controls.model
        self.progress_indicator = ProgressIndicator({self._worker: self._worker.cancel})
        self.partial_scores = PartialScoresPanel()
        self.models_outline = label(wrap=True)
        """This has text only while models are being compared."""
        self.models = ModelsPanel(self.model.choose)
        self.message = label(style="alarm", wrap=True)
        self._remedy_buttons = [button("", partial(self._use_remedy_at, position)) for position in range(3)]
        self.stale = label(style="alarm", wrap=True)
        self.answer = AnswerPanel(self._take_recommendation, self._use_remedy)
        self.details = self.answer.details
        self.pages = EvaluationPages(document)
        self.kept_details = KeptDetails()
        self._leak_question = label(style="muted", wrap=True)
        self._last_trained: tuple[tuple[object, ...], Trained] | None = None
        """The first part is all that the model was made from."""
        self.score = button(tr("Score new rows…"), self.train)
        self._lay_out()
        self._worker.busy_changed.connect(self._follow_worker)
        self._worker.refused.connect(self._show_message)
        self._kept_answers.found.connect(self._show_kept)
        self.details.toggled.connect(self._show_parts)
        self.pages.figures.adopted.connect(self._adopt)
        self.pages.final_test.requested.connect(partial(self.start, compare=False, on_test=True))
        self.model.changed.connect(self._refresh)
        document.result_changed.connect(self._refresh)
        document.recipe_changed.connect(self._forget_refusal)
        document.opened.connect(self._forget_table)
        self._show_message("")

    @property
    def evaluation(self) -> Evaluation | None:
        return self.pages.evaluation if self.verdict else None

    @property
    def has_results(self) -> bool:
        return self.verdict is not None or self._shows_models

    def for_result(self, result: Result) -> tuple[Evaluation | None, FinalTest | None]:
        is_current = self._scored == result.made_from and self.evaluation is not None
        return (self.evaluation, self._test) if is_current else (None, None)

    def start(self, compare: bool, on_test: bool = False) -> None:
        self._document.with_result(partial(self._submit, compare, on_test))

    def compare_models(self) -> None:
        self._document.with_result(self._submit_models)

    def train(self) -> None:
        self._document.with_result(self._submit_training)

    def current_settings(self, result: Result) -> EvaluationSettings:
        """Return the chosen model, its options and the analyst's goal for the threshold."""
        return replace(self.controls.settings_for(result), goal=self._goal_for(result))

    def _lay_out(self) -> None:
        """Stack the sections in one scrolling column, and keep the last step of the job in sight below it."""
        self._refusal = as_widget(column(self.message, row(*self._remedy_buttons, STRETCH)))
        self._answer_section = as_widget(column(self.stale, self.answer, self._leak_question))
        progress = self.progress_indicator
        sections = column(
            self.question,
            self.controls,
            self.models_outline,
            row(progress, STRETCH),
            progress.forewarning,
            self._refusal,
            self.partial_scores,
            self.models,
            self._answer_section,
            self.pages,
            self.kept_details,
            margin=10,
        )
        for tall in (self.partial_scores, self.pages):
            sections.setStretchFactor(tall, 1)
        sections.addStretch()
        area = scroll_area(tr("Evaluation"))
        area.setWidget(as_widget(sections))
        about = label(
            tr("Train the model on this table, and predict the class of other rows."), "muted", wrap=True
        )
        self._prediction = as_widget(row(self.score, about, margin=10, spacing=10, grow=about))
        column(area, self._prediction, on=self, spacing=0, grow=area)

    def _submit(self, compare: bool, on_test: bool, result: Result) -> None:
        catalogue = self._document.plugins.catalogue
        known = self.for_result(result)[0]
        known = known if known and not self._model_differs(known.settings) else None
        # With nothing to judge, the question is what would help.
        compare = compare or not (any(judged_steps(result)) or on_test)
        settings = replace(self.current_settings(result), compare=compare)
        reuse = self.pages.final_test.reuse_warning(result)
        partial_scores = PartialScores()

        def work(progress: Progress) -> _Findings | Note:
            try:
                if not on_test:
                    evaluation = evaluate(result, catalogue, settings, progress, partial_scores)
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
        if not on_test:
            self._run_again = partial(self.start, compare)
            self.partial_scores.follow(partial_scores, compare)
            if self.controls.isAncestorOf(self.window().focusWidget()):
                self.partial_scores.table.setFocus()
            self._show_parts()

    def _submit_models(self, result: Result) -> None:
        catalogue = self._document.plugins.catalogue
        settings = self.controls.settings_for(result)
        # Other models have their defaults, so the selected one matters only if it has options.
        options = settings.model_options and (settings.model, settings.model_options)
        inputs = (result.made_from, catalogue, options)
        if self.models.comparison is not None and inputs == self._models_scored:
            self._show_models(result, inputs, self.models.comparison)
            return

        def work(progress: Progress) -> ModelComparison | Note:
            try:
                return compare_models(result, catalogue, settings, progress)
            except Unsettled as unsettled:
                return unsettled.note

        self._worker.cancel()
        self._worker.submit(work, partial(self._show_models, result, inputs), label=tr("Comparing models"))
        self._run_again = self.compare_models
        self.models_outline.setText(str(self.controls.models_outline or tr("Comparing models")))
        self._show_parts()

    def _show_models(self, result: Result, inputs: tuple[object, ...], found: ModelComparison | Note) -> None:
        if isinstance(found, Note):
            self._show_message(found.message, found.remedies)
            return
        self._models_scored = inputs
        self._shows_models = True
        self.pages.final_test.count_use(result, None)
        self.models.show_comparison(found)
        self.message.clear()
        self._fold_details()
        self.answer_changed.emit()
        self._refresh()
        self.models.table.setFocus()

    def _submit_training(self, result: Result) -> None:
        catalogue = self._document.plugins.catalogue
        settings = replace(self.current_settings(result), variants={})
        advice = self.verdict and self.verdict.recommendation
        weighted = bool(
            advice and advice.action == "weights" and _is_adopted(advice.candidate, result.recipe)
        )
        inputs = (result.made_from, catalogue, settings, weighted)

        def work(progress: Progress) -> Trained | Note:
            try:
                return train(result, catalogue, settings, progress, weighted=weighted)
            except Unsettled as unsettled:
                return unsettled.note

        def show(found: Trained | Note) -> None:
            if isinstance(found, Note):
                self._show_message(found.message, found.remedies)
            else:
                self._last_trained = (inputs, found)
                self.trained.emit(result, found)

        self._run_again = self.train
        self._worker.cancel()
        if self._last_trained and self._last_trained[0] == inputs:
            show(self._last_trained[1])
        else:
            self._worker.submit(work, show, label=tr("Training the model"))

    def _goal_for(self, result: Result) -> Goal:
        """Return the analyst's goal for the threshold if the classes are unchanged, or else the default."""
        known = self.evaluation
        return known.settings.goal if known and known.class_names == result.first.class_names else Goal()

    def _follow_worker(self) -> None:
        if not self._worker.busy and self.models_outline.text():
            self.models_outline.clear()
            self._show_parts()
        if not self._worker.busy and not self.partial_scores.isHidden():
            had_focus = self.partial_scores.table.hasFocus()
            self.partial_scores.stop()
            self._show_parts()
            if had_focus:
                self.evaluate.setFocus()

    def _show(self, result: Result, found: _Findings | Note) -> None:
        if isinstance(found, Note):
            self._show_message(found.message, found.remedies)
            return
        earlier = self.for_result(result)[1]
        evaluation, self.verdict, test = found
        self._shows_models = False
        self._kept = None
        self._test = test or (earlier if earlier and earlier.evaluation.model == evaluation.model else None)
        self._scored = result.made_from
        answer = Answer.of(evaluation, self.verdict, self._test)
        self._kept_answers.keep(answer, result.recipe, evaluation.settings)
        self.pages.final_test.count_use(result, test)
        self.answer.show_answer(answer, evaluation)
        self.pages.show_evaluation(evaluation, self.verdict)
        self._leak_question.setText(str(evaluation.guards.question))
        self.message.clear()
        if test is None:
            self._fold_details()
        self.answer_changed.emit()
        if evaluation.balancing or evaluation.settings.compare:
            self._document.recommend(self.verdict.recommendation)
        self._refresh()

    def _show_kept(self, kept: KeptAnswer) -> None:
        self._kept = kept
        self.answer.show_answer(kept.answer, None)
        self.kept_details.show_answer(kept.answer)
        self._leak_question.clear()
        if kept.has_model:
            self.model.choose(kept.model, kept.model_options)
        self.answer_changed.emit()
        self._refresh()

    def _show_message(self, text: Text, remedies: Sequence[Remedy] = ()) -> None:
        """Show why there is no answer, in place of any earlier one. With no text, show only the question."""
        self._remedies = remedies
        for position, remedy_button in enumerate(self._remedy_buttons):
            remedy_button.setVisible(position < len(remedies))
        for remedy_button, remedy in zip(self._remedy_buttons, remedies, strict=False):
            remedy_button.setText(escape_ampersands(remedy.label))
        self.verdict = None
        self._shows_models = False
        self._kept = None
        self._test = None
        self.message.setText(str(text))
        self._fold_details()
        self.answer_changed.emit()
        self._refresh()

    def _fold_details(self) -> None:
        self.details.setChecked(False)
        self.controls.more.setChecked(False)
        self.pages.tabs.setCurrentIndex(0)

    def _forget_refusal(self) -> None:
        if self.message.text():
            self._show_message("")

    def _forget_table(self) -> None:
        self._worker.cancel()
        self._models_scored = ()
        self._last_trained = None
        self._show_message("")

    def _refresh(self) -> None:
        """Say whether the answer is out of date, and offer only what still applies."""
        result = self._document.result
        self.stale.clear()
        set_text_style(self.stale, "alarm")
        if self._kept is not None:
            self.stale.setText(str(self._why_outdated(self._kept)))
        elif result is not None and self.evaluation is not None and self.verdict is not None:
            self._refresh_verdict(result, self.evaluation, self.verdict)
        is_current = result is not None and self._models_scored[:1] == (result.made_from,)
        self.models.follow(self.model.model, "" if is_current else _RECIPE_CHANGED)
        self._show_parts()

    def _why_outdated(self, kept: KeptAnswer) -> Text:
        if kept.file_stamp != self._kept_answers.file_stamp:
            return _FILE_CHANGED
        if not kept.is_for(self._document.recipe):
            return _RECIPE_CHANGED
        return _MODEL_CHANGED if self._model_differs(kept) else ""

    def _refresh_verdict(self, result: Result, evaluation: Evaluation, verdict: Verdict) -> None:
        current, test = self.for_result(result)
        advice = verdict.recommendation
        action = str(advice.label) if current else ""
        if current is None and _is_adopted(advice.candidate, result.recipe):
            text = tr("The recipe now follows this advice. To add its scores to a report, evaluate it again.")
            self.stale.setText(text)
            set_text_style(self.stale, "")
            action = tr("Export with weights" if advice.action == "weights" else "Export the table")
        elif current is None:
            self.stale.setText(str(_RECIPE_CHANGED))
        elif self._model_differs(evaluation.settings):
            self.stale.setText(str(_MODEL_CHANGED))
        self.answer.offer(action, current is not None)
        self.pages.final_test.show_test(result, test)

    def _show_parts(self) -> None:
        """Show the question, a refusal, the scores so far or the answer, whichever applies now."""
        is_running = not self.partial_scores.isHidden() or bool(self.models_outline.text())
        has_answer = not is_running and (self.verdict is not None or self._kept is not None)
        has_models = not is_running and self._shows_models
        has_details = has_answer and self.details.isChecked()
        self.question.setVisible(not has_answer and not has_models)
        self.controls.setVisible(not is_running)
        self._prediction.setVisible(not is_running and not has_details)
        is_current = (has_answer and not self.stale.text()) or (has_models and self.models.use.isEnabled())
        self.controls.follow_answer(has_answer, is_current, has_models)
        self.models_outline.setVisible(bool(self.models_outline.text()))
        self.models.setVisible(has_models and not has_details)
        self._refusal.setVisible(bool(self.message.text()) and not is_running)
        self._answer_section.setVisible(has_answer)
        self.stale.setVisible(bool(self.stale.text()))
        self.answer.overview.setVisible(not has_details)
        self._leak_question.setVisible(bool(self._leak_question.text()) and not has_details)
        self.pages.setVisible(has_details and self.verdict is not None)
        self.kept_details.setVisible(has_details and self._kept is not None)

    def _model_differs(self, used: EvaluationSettings | KeptAnswer) -> bool:
        return (used.model, used.model_options) != (self.model.model, self.model.options)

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
            self._document.message_posted.emit(tr("The recipe has changed. Evaluate it again first."))
            return
        self._document.edit(old.but(steps=steps), Message("choosing a method"))
        gone = [catalogue.entry_for(step).title for step in old.steps if step.enabled and step not in steps]
        if gone:
            self._document.message_posted.emit(
                tr("{titles} {titles:was|were} removed from the recipe. You can undo this.", titles=gone)
            )

    def _use_remedy_at(self, position: int) -> None:
        self._use_remedy(self._remedies[position])

    def _use_remedy(self, remedy: Remedy) -> None:
        self._document.use_remedy(remedy)
        self._run_again()


def _is_adopted(candidate: Candidate, recipe: RecipeSpec) -> bool:
    """Return whether the recipe is the candidate's, apart from a test set that adopting it may have added."""
    return candidate.plan.recipe.but(hold_out=candidate.plan.recipe.hold_out or recipe.hold_out) == recipe
