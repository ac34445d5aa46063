"""Shows the selected step's main options and its problem, and folds the others with what it learned."""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFormLayout, QWidget

from ...edits.combining import COMBINING_METHODS, CombiningStart, table_name
from ...engine.plugins.catalogue import StepEntry
from ...engine.plugins.faults import calling_plugin
from ...engine.plugins.options import Option
from ...engine.recipes.spec import Step
from ...engine.result import Outcome, Result
from ...messages import Message, Note, Refusal, shortened, tr
from ...tables.formats import without_extension
from ...view_data.fitted_table import fitted_table
from ..dialogs.standard_dialogs import ask_for_tables, stacked_input
from ..editors.basic_editors import ChoiceEditor, ColumnEditor, Editor, NumberEditor, SwitchEditor
from ..editors.class_size_editors import AmountEditor, SizesEditor
from ..editors.columns_editor import ColumnListEditor, ColumnsEditor
from ..editors.formula_editor import FormulaEditor
from ..editors.line_editors import OptionalNumberEditor, TextEditor
from ..editors.list_editors import LinesEditor, OrderEditor
from ..editors.mapping_editor import MappingEditor
from ..editors.table_editors import OtherColumnEditor, OtherColumnListEditor, OtherColumns, TableEditor
from ..grids import ReadOnlyTable
from ..state.document import Document
from ..widgets import (
    FoldButton,
    button,
    column,
    escape_ampersands,
    label,
    set_text_style,
    tooltip,
)
from ..workers import Worker

_INDENT = 22
_LEARNED = Message("Values learned from the training rows")
_SEED_HELP = Message("The same random seed gives the same rows every time. All steps share it.")
_SEED = Option(":seed", Message("Random seed"), _SEED_HELP, "integer", 0, minimum=0, maximum=2**31 - 1)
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
    "table": TableEditor,
    "mapping": MappingEditor,
    "formula": FormulaEditor,
}


def editor_for(option: Option) -> Editor:
    if option.type == "list":
        by_subject = {
            "columns": ColumnListEditor,
            "other_columns": OtherColumnListEditor,
            "labels": OrderEditor,
        }
        return by_subject.get(option.names or "", LinesEditor)(option)
    if option.names == "other_columns":
        return OtherColumnEditor(option)
    return OptionalNumberEditor(option) if option.optional else _EDITORS[option.type](option)


def blocking_note(outcome: Outcome | None) -> Note | None:
    return next((note for note in outcome.notes if note.blocks), None) if outcome else None


def _editors_for(entry: StepEntry) -> list[tuple[Option, Editor]]:
    in_dialog = ("summaries",) if entry.id in COMBINING_METHODS else ()
    editors = [(option, editor_for(option)) for option in entry.options if option.name not in in_dialog]
    if entry.traits.picks_columns:
        # The list is open only if the step can do nothing until columns are ticked.
        is_open = not entry.traits.default_columns_title and not entry.main_options
        editors.insert(0, (_COLUMNS, ColumnsEditor(entry.traits, folded=not is_open)))
    return [*editors, (_SEED, editor_for(_SEED))] if entry.traits.uses_seed else editors


def _main_options(entry: StepEntry) -> Collection[str]:
    """A step that has a dialog of its own shows only the file that it needs."""
    if entry.id in COMBINING_METHODS:
        return () if entry.traits.reads_all_rows else ("table",)
    return entry.main_options


def _form() -> QFormLayout:
    form = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)
    return form


class OptionsPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.setObjectName("options")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._built_for = object()
        self._content = QWidget(self)
        self._main_form = _form()
        self.editors: dict[str, Editor] = {}
        self._error = Message("")
        self._step_count = len(document.recipe.steps)
        self._default_columns: tuple[str, ...] = ()
        """These are the columns that the step last took by default. A step that fails reports none."""
        self._idle_worker = Worker(self)
        self._idle_for = object()
        self._layout = column(on=self)
        self._layout.setContentsMargins(_INDENT, 6, 8, 6)
        for signal in (document.recipe_changed, document.result_changed, document.step_selected):
            signal.connect(self._show)
        self._show()

    def _show(self) -> None:
        index = self._document.selected_step
        step = None if index is None else self._document.recipe.steps[index]
        entry = self._document.plugins.catalogue.find(step) if step else None
        outcome = None if index is None else self._document.outcome(index)
        self._rebuild_if_needed(entry)
        self._set_problem(blocking_note(outcome))
        self._show_learned()
        if step and entry:
            self._disable_idle_options(entry, step)
            self._show_values(entry, step, outcome)
        self._show_problem()

    def _show_learned(self) -> None:
        if self.more.isChecked() and (index := self._document.selected_step) is not None:
            outcome = self._document.outcome(index)
            rows = fitted_table(outcome.fitted, most=50) if outcome else []
            self._learned_title.setVisible(bool(rows))
            self.fitted.setVisible(bool(rows))
            self.fitted.fill(rows)
            self.fitted.fit_height(6)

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
        other = (
            next(filter(None, map(outcome.before.tables.get, entry.tables_in(step))), None)
            if outcome
            else None
        )
        for name, editor in self.editors.items():
            if isinstance(editor, OtherColumns):
                editor.follow_other(other.stage if other else None)
            if outcome:
                editor.follow(outcome.before, self._default_columns if step.columns is None else step.columns)
            editor.display(values[name], outcome)
        folded = [option for option in entry.options if option.name not in _main_options(entry)]
        changed = sum(values[option.name] != option.default for option in folded)
        changed = 0 if entry.id in COMBINING_METHODS else changed
        self.more.setText(tr("More options ({count} changed)" if changed else "More options", count=changed))

    def _disable_idle_options(self, entry: StepEntry, step: Step) -> None:
        """Grey out options that have no effect, and hide such main ones. Finding them calls the plugin."""

        def grey_out(idle: set[str]) -> None:
            if self._idle_for == wanted:
                for name, editor in self.editors.items():
                    editor.setEnabled(name not in idle)
                    if name in _main_options(entry):
                        self._main_form.setRowVisible(editor, name not in idle)

        if self._idle_for != (wanted := (self._built_for, step.options)):
            self._idle_for = wanted
            self._idle_worker.submit(lambda _progress: _idle_options(entry, step), grey_out)

    def _set_problem(self, note: Note | None) -> None:
        self._error = note.sentence if note else Message("")
        self.problem.setText(str(self._error))
        set_text_style(self.problem, "" if note and note.level == "question" else "alarm")
        titles = [shortened(str(remedy.label), 36) for remedy in note.remedies] if note else []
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
        self.editors = {}
        self._default_columns = ()
        self._content.hide()
        self._content.deleteLater()  # One of its buttons may be running.
        # The parts are made from the outside in, since Qt styles a widget anew with each new parent.
        self._content = QWidget(self)
        folded = QWidget(self._content)
        self._main_form = _form()
        rare_form = _form()
        self.problem = label("", "alarm", wrap=True)
        self._remedies = [button("", partial(self._use_remedy, position)) for position in range(2)]
        self.more = FoldButton(tr("More options"), folded)
        # The problem comes after the main options, so that they stay in place when it comes and goes.
        column(self._main_form, self.problem, *self._remedies, self.more, folded, on=self._content, spacing=4)
        self._learned_title = label(_LEARNED, wrap=True)
        self.fitted = ReadOnlyTable(_LEARNED)
        source = Message(entry.method.source if entry else "")
        about = [entry.summary if entry else None, source and Message("Source: {source}", source=source)]
        description = label(Message.join(about), "muted", wrap=True)
        column(rare_form, self._learned_title, self.fitted, description, on=folded)
        for option, editor in _editors_for(entry) if entry else ():
            is_main = option is _COLUMNS or (entry is not None and option.name in _main_options(entry))
            self._add_editor(self._main_form if is_main else rare_form, option, editor)
            if editor.rare_part:
                rare_form.addRow(editor.rare_part)
        if entry and entry.id in COMBINING_METHODS:
            self._main_form.addRow(button(tr("Change the columns…"), self._open_dialog))
        self.more.toggled.connect(self._show_learned)
        self._layout.addWidget(self._content)
        self._content.show()

    def _add_editor(self, form: QFormLayout, option: Option, editor: Editor) -> None:
        self.editors[option.name] = editor
        editor.changed.connect(partial(self._change, option))
        if isinstance(editor, TableEditor):
            editor.file_requested.connect(partial(self._choose_file, option))
        editor.explanation_changed.connect(self._show_problem)
        editor.setToolTip(tooltip(option.help))
        if editor.wide:
            form.addRow(editor)
        else:
            form.addRow(title := label(option.title), editor)
            title.setToolTip(editor.toolTip())

    def _open_dialog(self) -> None:
        self._document.combining_requested.emit(CombiningStart(step=self._document.selected_step))

    def _choose_file(self, option: Option, name: str) -> None:
        document = self._document
        index = document.selected_step
        if index is None or not (paths := ask_for_tables(self, document, tr("Choose the other table"))):
            return
        name = name or table_name(Path(without_extension(paths[0])).name, document.tables)
        options = {**document.recipe.steps[index].options, option.name: name}
        recipe = document.recipe.with_step_changed(index, options=options)
        change = Message("the change to {title!q}", title=option.title)
        document.edit(recipe, change, tables={name: stacked_input(paths)})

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
        self._document.edit(recipe, Message("the change to {title!q}", title=option.title), gesture)


def _idle_options(entry: StepEntry, step: Step) -> set[str]:
    with suppress(Refusal), calling_plugin(entry.plugin):  # Running the step reports what is wrong.
        return set(entry.configured(step.options).idle_options())
    return set()
