"""Shows the left side of the window: the target, its classes, the test set, and the steps.

Its buttons Prepare, Balance and Normalise list methods, preview the highlighted one, and add it as a step.
"""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QRect, Signal
from PySide6.QtWidgets import QFormLayout, QPushButton, QWidget

from ...edits.combining import COMBINING_METHODS, CombiningStart
from ...edits.placement import ColumnTrace, position_for, stage_at
from ...edits.quick_edits import ColumnEdits
from ...engine.plugins.catalogue import Catalogue, StepEntry
from ...engine.plugins.method_search import Section
from ...engine.recipes.spec import RecipeSpec
from ...engine.result import Result
from ...messages import Message, tr
from ..searching import Picker
from ..state.document import Document
from ..titles import sheet_choices
from ..widgets import button, column, label, row, tooltip
from .class_chart import ClassSizes
from .hold_out_panel import HoldOutPanel
from .method_menu import MethodMenu
from .step_list import StepList

SelectedColumns = tuple[int, list[str]]
"""These are the number of steps after which the columns are seen, and their names there."""

_SECTION_HELP = {
    Section.PREPARE: Message("Fill missing values, drop rows or columns, and encode categories."),
    Section.BALANCE: Message("Make the classes more equal in size, with SMOTE or another method."),
    Section.NORMALISE: Message("Put numeric columns on the same scale."),
}
_LEAST_MENU_HEIGHT = 380


class RecipePanel(QWidget):
    section_opened = Signal()
    step_added = Signal()

    def __init__(self, parent: QWidget, document: Document, selected: Callable[[], SelectedColumns]) -> None:
        """`selected` returns the columns that the analyst has selected for the next step, if any."""
        super().__init__(parent)
        self._document = document
        self._selected = selected
        self._columns: SelectedColumns = (0, [])
        self.sheet = Picker(tr("Sheet"), self._open_sheet)
        self.sheet.setToolTip(tooltip(tr("If you choose another sheet, it gets the same steps.")))
        self.target = Picker(tr("Target"), self._set_target)
        self._form = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form.addRow(label(tr("Sheet"), "heading"), self.sheet)
        self._form.addRow(label(tr("Target"), "heading"), self.target)
        self.classes = ClassSizes(document)
        self.hold_out = HoldOutPanel(document)
        self.buttons = {section: self._section_button(section) for section in Section}
        self.steps = StepList(document)
        self.menu = MethodMenu(self, document)
        self.menu.picked.connect(self._add)
        self.menu.highlighted.connect(self._preview)
        buttons = row(*self.buttons.values())
        column(self._form, self.classes, self.hold_out, buttons, self.steps, on=self, grow=self.steps)
        document.result_changed.connect(self._show)
        self._show()

    def offer_methods(self, section: Section | None = None) -> None:
        """Open the list over the steps, so that it hides neither the class sizes nor the plot."""
        self._columns = self._selected()
        count = len(self._columns[1]) if section is not Section.BALANCE else 0
        scope = tr("For the {count:# selected column|# selected columns}", count=count) if count else ""
        place = QRect(self.steps.mapToGlobal(QPoint()), self.steps.size())
        place.setTop(min(place.top(), place.bottom() - _LEAST_MENU_HEIGHT))
        self._document.select_step(self._document.selected_step, viewed=None)
        self.menu.offer(section, place, scope)

    def _section_button(self, section: Section) -> QPushButton:
        opener = button(section.value, partial(self.offer_methods, section))
        opener.clicked.connect(self.section_opened)
        opener.setProperty("section", True)
        opener.setToolTip(tooltip(_SECTION_HELP[section]))
        return opener

    def _show(self) -> None:
        if (result := self._document.result) is None:
            return
        source = result.source
        self._form.setRowVisible(self.sheet, len(source.sheets) > 1)
        self.sheet.offer(sheet_choices(source.sheets), source.sheet)
        table = result.opened
        made = _target_made_by_a_step(result)
        if made is None:
            choices = [(tr("No target"), None), *((table.title_of(name), name) for name in table.columns)]
            self.target.offer(choices, table.target.name if table.target else None)
            self.target.setToolTip(tooltip(tr("The column to predict. Its values are the classes.")))
        else:
            self.target.offer([(made, made)], made)
            self.target.setToolTip(tooltip(tr("One of the steps makes the target.")))
        self.target.setEnabled(made is None)

    def _open_sheet(self, sheet: str) -> None:
        recipe = self._document.recipe.with_reading(sheet=sheet, header_row=None)
        self._document.edit(recipe, Message("the change of sheet"), adapt=True)

    def _set_target(self, name: str | None) -> None:
        recipe = self._document.recipe.but(target=name, guess_target=False)
        self._document.edit(recipe, Message("the choice of target"))

    def _preview(self, entry: StepEntry | None) -> None:
        catalogue = self._document.plugins.catalogue
        is_ready = entry is not None and entry.id not in COMBINING_METHODS
        self._document.preview(
            partial(_with_method, entry, self._columns, catalogue) if entry and is_ready else None
        )

    def _add(self, entry: StepEntry) -> None:
        document = self._document
        result = document.result
        if entry.id in COMBINING_METHODS:
            self.menu.hide()
            document.combining_requested.emit(CombiningStart(method=entry.id))
            return
        if result is None or result.recipe != document.recipe:
            document.add_step(entry.step(), entry.title)
        else:
            recipe = _with_method(entry, self._columns, document.plugins.catalogue, result)
            document.edit(recipe, Message("adding {title}", title=entry.title))
        self._columns = (0, [])
        self.step_added.emit()
        if document.selected_step is not None:
            self.steps.lines[document.selected_step].setFocus()


def _with_method(
    entry: StepEntry, selected: SelectedColumns, catalogue: Catalogue, result: Result
) -> RecipeSpec:
    """Add the method in its usual place. It takes those of the selected columns that it can."""
    position = position_for(entry, result)
    seen_at, names = selected
    usable = set(entry.traits.choices(stage_at(result, position))) if names else set()
    present = stage_at(result, min(seen_at, len(result.outcomes))).columns
    if usable and seen_at <= len(result.outcomes) and all(name in present for name in names):
        trace = ColumnTrace(result, seen_at, names)
        there = trace.names_at(position) if trace.reaches(position) else names
        if taken := [name for name, later in zip(names, there, strict=True) if later in usable]:
            return ColumnEdits(result, catalogue, seen_at, taken).with_method(entry)
    return result.recipe.with_step(entry.step(), position)


def _target_made_by_a_step(result: Result) -> str | None:
    if (target := result.last.target) is None:
        return None
    traced = ColumnTrace(result, len(result.outcomes), [target.name])
    chosen = result.opened.target
    return None if chosen and traced.reaches(0) and traced.names_at(0) == [chosen.name] else target.name
