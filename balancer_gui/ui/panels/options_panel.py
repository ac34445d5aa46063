"""The chosen step's options, as a form made from what its method declares."""

from collections.abc import Hashable
from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtWidgets import QFormLayout, QWidget

from ...api.errors import Refusal
from ...engine.plugins.catalogue import Entry
from ...engine.plugins.faults import calling_plugin
from ...engine.plugins.options import Option
from ...engine.recipes.spec import Step
from ...insight.fitted_table import fitted_table
from ..editors.amount_editor import AmountEditor
from ..editors.basic_editors import Editor, editor_for
from ..editors.columns_editor import ColumnsEditor
from ..state.document import Document
from ..widgets import ReadOnlyTable, column, label, scroll_area, show_in, tooltip

_SEED = Option(
    "seed",
    "Seed",
    "The same seed gives the same rows every time. One seed serves all steps.",
    "integer",
    default=0,
    minimum=0,
    maximum=2**31 - 1,
)


class OptionsPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._built_for = document, object()
        self.title, self._area = label(look="heading", wrap=True), scroll_area("Options")
        self.editors: dict[str, Editor] = {}
        column(self.title, self._area, on=self)
        for signal in (document.recipe_changed, document.result_changed, document.step_chosen):
            signal.connect(self._show)
        self._show()

    def _show(self) -> None:
        document, at = self._document, self._document.chosen
        step = None if at is None else document.recipe.steps[at]
        entry = document.plugins.catalogue.entries.get(step.method) if step else None
        if self._built_for != (wanted := (at, entry and entry.method)):
            self._built_for = wanted
            self._build(entry)
        if entry:
            self.title.setText(entry.title)
        else:
            self.title.setText(step.method if step else "Options")
        outcome = None if at is None else document.outcome(at)
        self.problem.setText(outcome.error or "" if outcome else "")
        self.problem.setVisible(bool(self.problem.text()))
        rows = fitted_table(outcome.fitted, most=50) if outcome else []
        self._learned.setVisible(bool(rows))
        self.fitted.fill(rows)
        self.fitted.fit_height(8)
        if step and entry:
            values = {option.name: option.default for option in entry.options} | dict(step.options)
            values |= {":columns": step.columns, ":seed": document.recipe.seed}
            idle = _idle_options(entry, step)
            for name, editor in self.editors.items():
                editor.display(values[name], outcome)
                editor.setEnabled(name not in idle)

    def _build(self, entry: Entry | None) -> None:
        self.editors, form = {}, QFormLayout()
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)

        def add(name: str, editor: Editor, option: Option | None) -> None:
            self.editors[name] = editor
            editor.changed.connect(partial(self._change, name))
            editor.setToolTip(tooltip(option.help if option else ""))
            if option is None or option.type in ("boolean", "amount"):
                form.addRow(editor)
            else:
                form.addRow(title := label(option.title), editor)
                title.setToolTip(editor.toolTip())

        if entry:
            for option in entry.options:
                editor = AmountEditor(option) if option.type == "amount" else editor_for(option)
                add(option.name, editor, option)
        if entry and entry.traits.picks_columns:
            add(":columns", ColumnsEditor(entry.traits), None)
        if entry and entry.traits.draws:
            add(":seed", editor_for(_SEED), _SEED)
        self.problem, self.fitted, self._learned = (
            label("", "alarm", wrap=True),
            ReadOnlyTable("Fitted"),
            QWidget(),
        )
        column(label("What it learned", "heading"), self.fitted, on=self._learned)
        about = label(entry.summary if entry else "Choose a step to see its options.", "muted", wrap=True)
        source = label(
            f"Source: {entry.method.source}" if entry and entry.method.source else "", "muted", wrap=True
        )
        show_in(self._area, self.problem, form, about, self._learned, source, margin=2)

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
