"""The chosen step's options, as a form made from what its method declares."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QFormLayout, QLayout, QPushButton, QScrollArea, QWidget

from ...engine.plugins.catalogue import Entry
from ...engine.plugins.faults import calling_plugin
from ...engine.plugins.options import Option
from ...engine.recipes.spec import Step
from ...engine.result import Result
from ...messages import Message, Note, Refusal, shortened
from ...view_data.fitted_table import fitted_table
from ..editors.amount_editor import AmountEditor, SizesEditor
from ..editors.basic_editors import ChoiceEditor, ColumnEditor, Editor, NumberEditor, SwitchEditor
from ..editors.columns_editor import ColumnListEditor, ColumnsEditor
from ..editors.formula_editor import FormulaEditor
from ..editors.line_editors import OptionalNumberEditor, TextEditor
from ..editors.list_editors import LinesEditor, OrderEditor
from ..editors.mapping_editor import MappingEditor
from ..state.document import Document
from ..timers import single_shot_timer
from ..widgets import (
    STRETCH,
    WHOLE_HEIGHT,
    ReadOnlyTable,
    button,
    column,
    escape_ampersands,
    label,
    row,
    set_look,
    show_in,
    tooltip,
)
from ..workers import Worker

_LEAST = 66
_MOST_BESIDE_A_LIST = 3
_SEED = Option(
    "seed",
    Message("Seed"),
    Message("The same seed gives the same rows every time. One seed serves all steps."),
    "integer",
    default=0,
    minimum=0,
    maximum=2**31 - 1,
)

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
_LIST_EDITORS: dict[str | None, Callable[[Option], Editor]] = {
    "columns": ColumnListEditor,
    "labels": OrderEditor,
}


class FormArea(QScrollArea):
    def __init__(self, name: str) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(name)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._form = QWidget()
        self._soon = single_shot_timer(self, 0)
        self._soon.timeout.connect(self._fit_lists)

    def show_form(self, *parts: QWidget | QLayout) -> None:
        self._form = show_in(self, *parts, margin=2)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._soon.start()
        return super().eventFilter(watched, event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._soon.start()

    def _fit_lists(self) -> None:
        form = self._form  # PySide keeps whatever a search finds for as long as the searched widget lives.
        views = [one for one in form.findChildren(QAbstractItemView) if one.property(WHOLE_HEIGHT)]
        lists = [one for one in views if one.window() is self.window() and one.isVisibleTo(form)]
        for part in reversed([form, *form.findChildren(QWidget)]):
            if layout := part.layout():
                layout.activate()  # From the inside out, or the form's height is that of an earlier state.
        needed = max(form.heightForWidth(self.width()), form.minimumSizeHint().height())
        room = self.height() - needed + sum(one.minimumHeight() for one in lists)
        for left, view in enumerate(sorted(lists, key=lambda one: one.property(WHOLE_HEIGHT)), -len(lists)):
            view.setFixedHeight(min(view.property(WHOLE_HEIGHT), max(room // -left, _LEAST)))
            room -= view.minimumHeight()
        # Left to itself, a scroll bar would make the text wrap, and so stay needed.
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOff if room >= 0 else policy.ScrollBarAsNeeded)


def editor_for(option: Option) -> Editor:
    if option.type == "list":
        return _LIST_EDITORS.get(option.names, LinesEditor)(option)
    return OptionalNumberEditor(option) if option.optional else _EDITORS[option.type](option)


class OptionsPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._built_for = document, object()
        self.title, self._area = label(look="heading", wrap=True), FormArea("Options")
        self.editors: dict[str, Editor] = {}
        self._step_count = len(document.recipe.steps)
        self._usual_columns: tuple[str, ...] = ()
        """What the step took by default when it last ran. One that fails does not say."""
        self._idle_worker, self._idle_for = Worker(self), object()
        self.fitted, self.show_fitted = ReadOnlyTable("Fitted"), QPushButton("What it learned")
        self.show_fitted.setCheckable(True)
        self.show_fitted.toggled.connect(self._show_page)
        heading = row(self.title, self.show_fitted)
        heading.setStretch(0, 1)
        column(heading, self._area, self.fitted, on=self).setSpacing(4)
        self._show_page(False)
        for signal in (document.recipe_changed, document.result_changed, document.step_chosen):
            signal.connect(self._show)
        self._show()

    def _show(self) -> None:
        document, at = self._document, self._document.chosen
        step = None if at is None else document.recipe.steps[at]
        entry = document.plugins.catalogue.find(step) if step else None
        count = len(document.recipe.steps)
        if self._built_for != (wanted := (at, count, entry and entry.method)):
            self._built_for = wanted
            self._build(entry)
            if count > self._step_count and not document.history.future:
                QTimer.singleShot(0, self, self._invite)  # Once the menu that added it has closed.
        self._step_count = count
        if entry:
            self.title.setText(str(entry.title))
        else:
            self.title.setText(step.method if step else "Options")
        outcome = None if at is None else document.outcome(at)
        self._follow_problem(next((note for note in outcome.notes if note.blocks), None) if outcome else None)
        rows = fitted_table(outcome.fitted, most=50) if outcome else []
        self.show_fitted.setVisible(bool(rows))
        self.show_fitted.setChecked(self.show_fitted.isChecked() and bool(rows))
        self.fitted.fill(rows)
        if step and entry:
            values = {option.name: option.default for option in entry.options} | dict(step.options)
            values |= {":columns": step.columns, ":seed": document.recipe.seed}
            self._find_idle_options(entry, step)
            if outcome and outcome.step and step.columns is None:
                self._usual_columns = outcome.fitted.columns
            for name, editor in self.editors.items():
                if outcome:
                    editor.follow(
                        outcome.before, self._usual_columns if step.columns is None else step.columns
                    )
                editor.display(values[name], outcome)
        self._show_problem()

    def _show_page(self, fitted: bool) -> None:
        self._area.setHidden(fitted)
        self.fitted.setVisible(fitted)

    def _find_idle_options(self, entry: Entry, step: Step) -> None:
        """On a worker, since it calls the plugin."""

        def grey_out(idle: set[str]) -> None:
            if self._idle_for == wanted:
                for name, editor in self.editors.items():
                    editor.setEnabled(name not in idle)

        if self._idle_for != (wanted := (self._built_for, step.options)):
            self._idle_for = wanted
            self._idle_worker.submit(lambda _progress: _idle_options(entry, step), grey_out)

    def _follow_problem(self, note: Note | None) -> None:
        self.problem.setText(str(note.sentence if note else ""))
        set_look(self.problem, "" if note and note.level == "question" else "alarm")
        remedies = note.remedies if note else ()
        for at, one in enumerate(self._remedies):
            one.setText(
                escape_ampersands(shortened(str(remedies[at].label), 24)) if at < len(remedies) else ""
            )
            one.setVisible(at < len(remedies))

    def _use_remedy(self, position: int) -> None:
        def use(result: Result) -> None:
            notes = () if (at := self._document.chosen) is None else result.outcomes[at].notes
            for remedy in [remedy for note in notes for remedy in note.remedies][position : position + 1]:
                self._document.use_remedy(remedy)

        self._document.with_result(use)

    def _show_problem(self) -> None:
        error = self.problem.text()
        self.problem.setVisible(bool(error) and not any(one.explains(error) for one in self.editors.values()))

    def _invite(self) -> None:
        for editor in self.editors.values():
            editor.invite()

    def _retire_editors(self) -> None:
        """What they still have to say is about a step that is no longer the chosen one."""
        for editor in self.editors.values():
            editor.blockSignals(True)
            for timer in editor.findChildren(QTimer):
                timer.stop()
            for worker in editor.findChildren(Worker):
                worker.cancel()

    def _build(self, entry: Entry | None) -> None:
        self._retire_editors()
        self._idle_for = None
        self.show_fitted.setChecked(False)
        self.editors, self._usual_columns, form = {}, (), QFormLayout()
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)

        def add(name: str, editor: Editor, option: Option | None) -> None:
            self.editors[name] = editor
            editor.changed.connect(partial(self._change, name))
            editor.explained.connect(self._show_problem)
            editor.setToolTip(tooltip(str(option.help if option else "")))
            if option is None or editor.wide:
                form.addRow(editor)
            else:
                form.addRow(title := label(str(option.title)), editor)
                title.setToolTip(editor.toolTip())

        options = entry.options if entry else ()
        folded = len(options) > _MOST_BESIDE_A_LIST or any(option.names == "labels" for option in options)
        if entry and entry.traits.picks_columns and folded:
            add(":columns", ColumnsEditor(entry.traits, folded=True), None)
        for option in options:
            add(option.name, editor_for(option), option)
        if entry and entry.traits.picks_columns and not folded:
            add(":columns", ColumnsEditor(entry.traits), None)
        if entry and entry.traits.draws:
            add(":seed", editor_for(_SEED), _SEED)
        self.problem = label("", "alarm", wrap=True)
        about = label(
            str(entry.summary if entry else "Choose a step to see its options."), "muted", wrap=True
        )
        source = label(
            f"Source: {entry.method.source}" if entry and entry.method.source else "", "muted", wrap=True
        )
        # An error that came and went above a box or a table would move it while it is in use.
        is_worked_in = ":columns" in self.editors or any(
            option.type in ("formula", "mapping", "list") for option in options
        )
        self._remedies = [button("", partial(self._use_remedy, position)) for position in range(2)]
        trouble = column(self.problem, row(*self._remedies, STRETCH))
        top = (form, trouble) if is_worked_in else (trouble, form)
        self._area.show_form(*top, about, source)

    def _change(self, name: str, value: Any) -> None:
        recipe, at = self._document.recipe, self._document.chosen
        if at is None:
            return
        if name == ":seed":
            recipe = recipe.but(seed=value)
        elif name == ":columns":
            recipe = recipe.with_step_changed(at, columns=value)
        else:
            recipe = recipe.with_step_changed(at, options={**recipe.steps[at].options, name: value})
        gesture: Hashable = None if isinstance(value, bool) or name == ":columns" else (at, name)
        self._document.edit(recipe, f"the change of {name.strip(':').replace('_', ' ')}", gesture)


def _idle_options(entry: Entry, step: Step) -> set[str]:
    with suppress(Refusal), calling_plugin(entry.plugin):  # Running the step tells what is wrong.
        return set(entry.configured(step.options).idle_options())
    return set()
