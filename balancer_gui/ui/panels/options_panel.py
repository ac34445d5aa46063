"""Shows the Options panel: a form of the selected step's options, its problem if any, and what it learned."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QFormLayout, QLayout, QPushButton, QScrollArea, QWidget

from ...engine.plugins.catalogue import StepEntry
from ...engine.plugins.faults import calling_plugin
from ...engine.plugins.options import Option
from ...engine.recipes.spec import Step
from ...engine.result import Outcome, Result
from ...messages import Message, Note, Refusal, shortened, tr
from ...view_data.fitted_table import fitted_table
from ..editors.basic_editors import ChoiceEditor, ColumnEditor, Editor, NumberEditor, SwitchEditor
from ..editors.class_size_editors import AmountEditor, SizesEditor
from ..editors.columns_editor import ColumnListEditor, ColumnsEditor
from ..editors.formula_editor import FormulaEditor
from ..editors.line_editors import OptionalNumberEditor, TextEditor
from ..editors.list_editors import LinesEditor, OrderEditor
from ..editors.mapping_editor import MappingEditor
from ..grids import ReadOnlyTable
from ..state.document import Document
from ..widgets import (
    STRETCH,
    WHOLE_HEIGHT,
    button,
    column,
    escape_ampersands,
    label,
    row,
    set_text_style,
    show_in,
    single_shot_timer,
    tooltip,
)
from ..workers import Worker
from .steps_panel import blocking_note, step_title

_LEAST_LIST_HEIGHT = 66
_MOST_BESIDE_A_LIST = 3
_SEED_HELP = Message("The same seed gives the same rows every time. One seed serves all steps.")
_SEED = Option(":seed", Message("Seed"), _SEED_HELP, "integer", default=0, minimum=0, maximum=2**31 - 1)
_COLUMNS = Option(":columns", Message("Columns"), Message(""), "list", default=None)
"""The seed and the step's columns are edited like options. No option of a method starts with a colon."""

_EDITORS: dict[str, Callable[[Option], Editor]] = {
    "boolean": SwitchEditor,
    "integer": NumberEditor,
    "number": NumberEditor,
    "text": TextEditor,
    "choice": ChoiceEditor,
    "amount": AmountEditor,
    "sizes": SizesEditor,
    "column": ColumnEditor,
    "mapping": MappingEditor,
    "formula": FormulaEditor,
}


class FormArea(QScrollArea):
    """This scroll area shares its spare height among the form's lists, so that it seldom has to scroll."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(tr("Options"))
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._form = QWidget()
        self._fit_timer = single_shot_timer(self, 0)
        self._fit_timer.timeout.connect(self._fit_lists)

    def show_form(self, *parts: QWidget | QLayout) -> None:
        self._form = show_in(self, *parts, margin=2)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._fit_timer.start()
        return super().eventFilter(watched, event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_timer.start()

    def _fit_lists(self) -> None:
        form = self._form  # PySide keeps whatever a search finds for as long as the searched widget lives.
        views = [view for view in form.findChildren(QAbstractItemView) if view.property(WHOLE_HEIGHT)]
        lists = [view for view in views if view.window() is self.window() and view.isVisibleTo(form)]
        for part in reversed([form, *form.findChildren(QWidget)]):
            if layout := part.layout():
                layout.activate()  # Inner layouts go first, or the form's height would be out of date.
        needed = max(form.heightForWidth(self.width()), form.minimumSizeHint().height())
        room = self.height() - needed + sum(view.minimumHeight() for view in lists)
        for done, view in enumerate(sorted(lists, key=lambda view: view.property(WHOLE_HEIGHT))):
            share = max(room // (len(lists) - done), _LEAST_LIST_HEIGHT)
            view.setFixedHeight(min(view.property(WHOLE_HEIGHT), share))
            room -= view.minimumHeight()
        # Left to itself, a scroll bar would make the text wrap, and so stay needed.
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOff if room >= 0 else policy.ScrollBarAsNeeded)


def editor_for(option: Option) -> Editor:
    if option.type == "list":
        by_subject = {"columns": ColumnListEditor, "labels": OrderEditor}
        return by_subject.get(option.names or "", LinesEditor)(option)
    return OptionalNumberEditor(option) if option.optional else _EDITORS[option.type](option)


def _editors_for(entry: StepEntry) -> list[tuple[Option, Editor]]:
    editors = [(option, editor_for(option)) for option in entry.options]
    if entry.traits.picks_columns:
        has_labels = any(option.names == "labels" for option in entry.options)
        folded = has_labels or len(editors) > _MOST_BESIDE_A_LIST
        editors.insert(0 if folded else len(editors), (_COLUMNS, ColumnsEditor(entry.traits, folded=folded)))
    return [*editors, (_SEED, editor_for(_SEED))] if entry.traits.uses_seed else editors


class OptionsPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._built_for = object()
        self.title = label(style="heading", wrap=True)
        self._area = FormArea()
        self.editors: dict[str, Editor] = {}
        self._error = Message("")
        self._step_count = len(document.recipe.steps)
        self._default_columns: tuple[str, ...] = ()
        """These are the columns that the step last took by default. A step that fails reports none."""
        self._idle_worker = Worker(self)
        self._idle_for = object()
        self.fitted = ReadOnlyTable(tr("Fitted"))
        self.show_fitted = QPushButton(tr("What it learned"))
        self.show_fitted.setCheckable(True)
        self.show_fitted.toggled.connect(self._area.setHidden)
        self.show_fitted.toggled.connect(self.fitted.setVisible)
        heading = row(self.title, self.show_fitted)
        heading.setStretch(0, 1)
        column(heading, self._area, self.fitted, on=self).setSpacing(4)
        self.fitted.hide()
        for signal in (document.recipe_changed, document.result_changed, document.step_selected):
            signal.connect(self._show)
        self._show()

    def _show(self) -> None:
        index = self._document.selected_step
        step = None if index is None else self._document.recipe.steps[index]
        entry = self._document.plugins.catalogue.find(step) if step else None
        outcome = None if index is None else self._document.outcome(index)
        self._rebuild_if_needed(entry)
        self.title.setText(str(step_title(self._document, step)) if step else tr("Options"))
        self._set_problem(blocking_note(outcome))
        rows = fitted_table(outcome.fitted, most=50) if outcome else []
        self.show_fitted.setVisible(bool(rows))
        self.show_fitted.setChecked(self.show_fitted.isChecked() and bool(rows))
        self.fitted.fill(rows)
        if step and entry:
            self._disable_idle_options(entry, step)
            self._show_values(entry, step, outcome)
        self._show_problem()

    def _rebuild_if_needed(self, entry: StepEntry | None) -> None:
        count = len(self._document.recipe.steps)
        if self._built_for != (wanted := (self._document.selected_step, count, entry and entry.method)):
            self._built_for = wanted
            self._build(entry)
            if count > self._step_count and not self._document.history.future:
                QTimer.singleShot(0, self, self._start_editing)  # The menu that added it must close first.
        self._step_count = count

    def _show_values(self, entry: StepEntry, step: Step, outcome: Outcome | None) -> None:
        values = {option.name: option.default for option in entry.options} | dict(step.options)
        values |= {":columns": step.columns, ":seed": self._document.recipe.seed}
        if outcome and outcome.step and step.columns is None:
            self._default_columns = outcome.fitted.columns
        for name, editor in self.editors.items():
            if outcome:
                editor.follow(outcome.before, self._default_columns if step.columns is None else step.columns)
            editor.display(values[name], outcome)

    def _disable_idle_options(self, entry: StepEntry, step: Step) -> None:
        """Grey out the options that have no effect. A worker finds them, since that calls the plugin."""

        def grey_out(idle: set[str]) -> None:
            if self._idle_for == wanted:
                for name, editor in self.editors.items():
                    editor.setEnabled(name not in idle)

        if self._idle_for != (wanted := (self._built_for, step.options)):
            self._idle_for = wanted
            self._idle_worker.submit(lambda _progress: _idle_options(entry, step), grey_out)

    def _set_problem(self, note: Note | None) -> None:
        self._error = note.sentence if note else Message("")
        self.problem.setText(str(self._error))
        set_text_style(self.problem, "" if note and note.level == "question" else "alarm")
        titles = [shortened(str(remedy.label), 24) for remedy in note.remedies] if note else []
        for index, remedy_button in enumerate(self._remedies):
            remedy_button.setText(escape_ampersands(titles[index]) if index < len(titles) else "")
            remedy_button.setVisible(index < len(titles))

    def _use_remedy(self, position: int) -> None:
        def use(result: Result) -> None:
            notes = () if (index := self._document.selected_step) is None else result.outcomes[index].notes
            for remedy in [remedy for note in notes for remedy in note.remedies][position : position + 1]:
                self._document.use_remedy(remedy)

        self._document.with_result(use)

    def _show_problem(self) -> None:
        is_explained = any(editor.explains(self._error) for editor in self.editors.values())
        self.problem.setVisible(bool(self._error) and not is_explained)

    def _start_editing(self) -> None:
        for editor in self.editors.values():
            editor.start_editing()

    def _silence_editors(self) -> None:
        """Drop the editors' pending changes, which are for a step that is no longer selected."""
        for editor in self.editors.values():
            editor.blockSignals(True)
            for timer in editor.findChildren(QTimer):
                timer.stop()
            for worker in editor.findChildren(Worker):
                worker.cancel()

    def _build(self, entry: StepEntry | None) -> None:
        self._silence_editors()
        self._idle_for = None
        self.show_fitted.setChecked(False)
        self.editors = {}
        self._default_columns = ()
        form = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)
        for option, editor in _editors_for(entry) if entry else ():
            self._add_editor(form, option, editor)
        self.problem = label("", "alarm", wrap=True)
        self._remedies = [button("", partial(self._use_remedy, position)) for position in range(2)]
        problem = column(self.problem, row(*self._remedies, STRETCH))
        # An error that came and went above a box or a table would move it while it is in use.
        large = (ColumnsEditor, ColumnListEditor, FormulaEditor, LinesEditor, MappingEditor, OrderEditor)
        has_large_editor = any(isinstance(editor, large) for editor in self.editors.values())
        about = entry.summary if entry else tr("Choose a step to see its options.")
        source = Message(entry.method.source if entry else "")
        self._area.show_form(
            *((form, problem) if has_large_editor else (problem, form)),
            label(about, "muted", wrap=True),
            label(tr("Source: {source}", source=source) if source else "", "muted", wrap=True),
        )

    def _add_editor(self, form: QFormLayout, option: Option, editor: Editor) -> None:
        self.editors[option.name] = editor
        editor.changed.connect(partial(self._change, option))
        editor.explanation_changed.connect(self._show_problem)
        editor.setToolTip(tooltip(option.help))
        if editor.wide:
            form.addRow(editor)
        else:
            form.addRow(title := label(option.title), editor)
            title.setToolTip(editor.toolTip())

    def _change(self, option: Option, value: Any) -> None:
        if (index := self._document.selected_step) is None:
            return
        recipe = self._document.recipe
        if option is _SEED:
            recipe = recipe.but(seed=value)
        elif option is _COLUMNS:
            recipe = recipe.with_step_changed(index, columns=value)
        else:
            options = {**recipe.steps[index].options, option.name: value}
            recipe = recipe.with_step_changed(index, options=options)
        gesture = None if isinstance(value, bool) or option is _COLUMNS else (index, option.name)
        # The name is an id, which is not translated, so a translation may use {title} in its place.
        name = option.name.strip(":").replace("_", " ")
        self._document.edit(recipe, tr("the change of {name}", name=name, title=option.title), gesture)


def _idle_options(entry: StepEntry, step: Step) -> set[str]:
    with suppress(Refusal), calling_plugin(entry.plugin):  # Running the step reports what is wrong.
        return set(entry.configured(step.options).idle_options())
    return set()
