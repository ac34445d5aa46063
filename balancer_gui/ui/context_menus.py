"""Builds and shows the context menus of columns, cells and classes. Each entry edits the recipe."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QPoint
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from ..advice.on_missing import suspect_values
from ..api.formula import Formula
from ..api.method import Purpose
from ..batches.batch import NUMERIC_KINDS
from ..edits.placement import stage_at
from ..edits.quick_edits import ClassEdits, ColumnEdits
from ..engine.recipes.spec import RecipeSpec
from ..engine.result import Result
from ..messages import Message, Refusal, ShortList, Text, shortened, tr
from .dialogs.bands_dialog import BandsDialog
from .dialogs.merge_dialog import MergeDialog
from .dialogs.order_dialog import OrderDialog
from .dialogs.standard_dialogs import ask_for_text
from .state.document import Document
from .titles import DATE_PART_TITLES, KIND_TITLES, ROLE_TITLES
from .widgets import escape_ampersands

_MEANINGS = {
    "number": Message("measurements that may have decimals"),
    "integer": Message("whole numbers, which stay whole in synthetic rows"),
    "category": Message("values with no order, such as towns or yes and no"),
    "ordinal": Message("categories with an order, such as low, medium, high"),
    "text": Message("IDs or free text, which methods do not use"),
    "date": Message("dates or times, which methods do not use"),
    "feature": Message("used for balancing, normalising and predicting"),
    "target": Message("the column to predict"),
    "carried": Message("kept in the table, but ignored by methods"),
    "dropped": Message("removed from the table by a step"),
}
_CHOICE_OF_MISSING = Message("marking a value as missing")
_MOST_CLASSES_LISTED = 20
_Selection = TypeVar("_Selection", ClassEdits, ColumnEdits)


class ContextMenus:
    """Shows the menu for what was clicked, once the result is up to date.

    With `in_source`, names are those of the source table. Otherwise they are those after the viewed step.
    """

    def __init__(self, window: QWidget, document: Document) -> None:
        self._window = window
        self._document = document
        self.menu = QMenu(window)

    def show_for_columns(self, names: list[str], place: QPoint, in_source: bool = False) -> None:
        self._with_columns(names, in_source, lambda entries: self._pop_up(place, entries.add_for_columns))

    def show_for_setting(self, names: list[str], setting: str, place: QPoint, in_source: bool) -> None:
        """Offer the kinds or the roles."""
        self._with_columns(
            names, in_source, lambda entries: self._pop_up(place, partial(entries.add_for_setting, setting))
        )

    def show_for_cell(self, name: str, row_id: int, place: QPoint) -> None:
        self._with_columns(
            [name], False, lambda entries: self._pop_up(place, partial(entries.add_for_cell, row_id))
        )

    def show_for_class(self, name: str, place: QPoint, add_more: Callable[[QMenu], None]) -> None:
        def show(result: Result) -> None:
            catalogue = self._document.plugins.catalogue
            seen_at = self._document.viewed_position
            if name in (names := stage_at(result, seen_at).class_names):
                clicked = ClassEdits(result, catalogue, seen_at, [names.index(name)])
                entries = _ClassEntries(self._window, self._document, clicked)

                def fill(menu: QMenu) -> None:
                    entries.add_for_class(menu)
                    add_more(menu)

                self._pop_up(place, fill)

        self._document.with_result(show)

    def drop(self, names: list[str], in_source: bool = False) -> None:
        """Drop these columns, but keep the target if it is selected with others."""
        result = self._document.result
        target = result and (result.opened if in_source else result.last).target
        others = [name for name in names if not target or name != target.name]
        self._with_columns(others or names, in_source, _ColumnEntries.drop)

    def _with_columns(
        self, names: list[str], in_source: bool, use: Callable[["_ColumnEntries"], None]
    ) -> None:
        def select(result: Result) -> None:
            seen_at = 0 if in_source else self._document.viewed_position
            if names and all(name in stage_at(result, seen_at).columns for name in names):
                selected = ColumnEdits(result, self._document.plugins.catalogue, seen_at, names)
                use(_ColumnEntries(self._window, self._document, selected))

        self._document.with_result(select)

    def _pop_up(self, place: QPoint, fill: Callable[[QMenu], None]) -> None:
        self.menu.deleteLater()
        self.menu = QMenu(self._window)
        self._fill = fill  # Qt does not keep alive an object whose method an entry calls.
        fill(self.menu)
        self.menu.popup(place)


class _Entries(Generic[_Selection]):
    """Adds menu entries that are worked out for one result, and so must not be used on another recipe.

    An entry's `change` describes it in Undo. By default that is the entry's own text, in quotes.
    """

    def __init__(self, window: QWidget, document: Document, selected: _Selection) -> None:
        self._window = window
        self._document = document
        self._selected: _Selection = selected
        self._result: Result = selected.result

    def _add(self, menu: QMenu, text: Text, edit: Callable[[], RecipeSpec], change: Text = "") -> QAction:
        change = change or Message("'{label}'", label=text)
        return menu.addAction(escape_ampersands(text), partial(self._apply, change, edit))

    def _ask(self, question: Text, initial: str, edit: Callable[[str], RecipeSpec], change: Message) -> None:
        def use(answer: str) -> None:
            self._apply(change, edit, answer)

        ask_for_text(self._window, question, initial, use)

    def _apply(self, change: Text, edit: Callable[..., RecipeSpec], *answer: object) -> None:
        if self._result.recipe != self._document.recipe:
            self._document.refused.emit(tr("The steps changed while the menu was open. Choose it again."))
            return
        try:
            self._document.edit(edit(*answer), change)
        except Refusal as refusal:
            self._document.refused.emit(str(refusal.message))


class _ClassEntries(_Entries[ClassEdits]):
    def add_for_class(self, menu: QMenu) -> None:
        selected = self._selected
        (name,) = selected.names
        sizes = dict(zip(selected.stage.class_names, selected.stage.counts.tolist(), strict=True))
        others = [other for other in sizes if other != name and sizes[other]]
        into = menu.addMenu(escape_ampersands(tr("Merge {name:.30t} into", name=name)))
        into.setEnabled(len(others) > 1)
        for other in sorted(others, key=lambda other: -sizes[other])[:_MOST_CLASSES_LISTED]:
            self._add(into, shortened(other), partial(selected.merged, other), Message("merging classes"))
        menu.addAction(tr("Merge or rename classes…"), self._ask_to_merge)
        text = tr("Remove its {count:# row|# rows}", count=sizes[name])
        self._add(menu, text, selected.removed, Message("removing a class")).setEnabled(len(others) > 1)

    def _ask_to_merge(self) -> None:
        def merge(labels: list[int], name: str) -> None:
            self._apply(Message("merging classes"), replace(self._selected, labels=labels).merged, name)

        MergeDialog(self._window, self._selected.stage, self._selected.labels).ask(merge)


class _ColumnEntries(_Entries[ColumnEdits]):
    @property
    def _has_target(self) -> bool:
        return any(column.role == "target" for column in self._selected.columns)

    def drop(self) -> None:
        if self._has_target:
            text = tr("The target cannot be dropped. Choose another target first.")
            self._document.message_posted.emit(text)
        else:
            self._apply(Message("dropping columns"), self._selected.dropped)

    def add_for_columns(self, menu: QMenu) -> None:
        selected = self._selected
        columns = selected.columns
        is_single = len(columns) == 1
        template = Message("Drop {name:.30t}" if is_single else "Drop {count:# column|# columns}")
        text = tr(template, name=columns[0].name, count=len(columns))
        self._add(menu, text, selected.dropped).setEnabled(not self._has_target)
        if is_single:
            menu.addAction(tr("Rename…"), self._ask_for_name)
        menu.addSeparator()
        if selected.trace.reaches(0):
            missing = menu.addMenu(tr("Treat a value as missing"))
            missing.aboutToShow.connect(partial(self._add_missing_values, missing))
        self._add_fills(menu.addMenu(tr("Fill missing values")))
        menu.addSeparator()
        if all(column.kind == "category" and not column.encodes for column in columns):
            self._add_encoders(menu.addMenu(tr("Encode as numbers")))
            self._add(menu, tr("Recode values"), selected.recoded)
        if all(column.kind in NUMERIC_KINDS for column in columns) and not self._has_target:
            self._add_normalisers(menu.addMenu(tr("Normalise")))
        if is_single:
            self._add_derived_columns(menu)
        if selected.trace.reaches(0):
            menu.addSeparator()
            self._add_kinds(menu.addMenu(tr("Type")))
            self._add_roles(menu.addMenu(tr("Role")))

    def add_for_cell(self, row_id: int, menu: QMenu) -> None:
        selected = self._selected
        conditions = selected.conditions_for_cell(row_id)
        for index, where in enumerate(conditions):
            text = tr(
                "Remove rows where {condition:.60t}" if index else "Remove rows like this: {condition:.60t}",
                condition=Formula(where).as_message(),
            )
            self._add(menu, text, partial(selected.without_rows, where), Message("removing rows"))
        if not conditions:
            menu.addAction(tr("This value is synthetic, so no real row has it")).setEnabled(False)
        if value := selected.source_cell(row_id):
            menu.addSeparator()
            text = tr("Treat {value:.30t} as missing in {name:.30t}", value=value, name=selected.at(0)[1])
            self._add(menu, text, partial(selected.with_missing, value), _CHOICE_OF_MISSING)

    def add_for_setting(self, setting: str, menu: QMenu) -> None:
        if not self._selected.trace.reaches(0):
            menu.addAction(tr("A step makes this column, so its type and role are fixed")).setEnabled(False)
        elif setting == "role":
            self._add_roles(menu)
        else:
            self._add_kinds(menu)

    def _add_kinds(self, menu: QMenu) -> None:
        stage, name = self._selected.at(0)
        for kind, title in KIND_TITLES.items():
            text = f"{title}: {_MEANINGS[kind]}"
            if kind == "ordinal" and len(self._selected.columns) == 1:
                action = menu.addAction(f"{text}…", self._ask_for_order)
            else:
                edit = partial(self._selected.with_choice, kind=kind, order=())
                action = self._add(menu, text, edit, Message("the change of type"))
            _set_checked(action, kind == stage.columns[name].shown_kind)

    def _add_roles(self, menu: QMenu) -> None:
        stage, name = self._selected.at(0)
        for role, title in ROLE_TITLES.items():
            edit = partial(self._selected.with_role, role)
            text = f"{title}: {_MEANINGS[role]}"
            action = self._add(menu, text, edit, Message("the change of role"))
            _set_checked(action, role == stage.columns[name].role)
        menu.addAction(f"{tr('Dropped')}: {_MEANINGS['dropped']}", self.drop)

    def _add_missing_values(self, menu: QMenu) -> None:
        if not menu.isEmpty():
            return
        selected = self._selected
        names = selected.trace.names_at(0)
        choice = self._result.recipe.choice
        chosen = [value for name in names for value in choice(name).missing]
        suspects = [value for name in names[:10] for value in suspect_values(self._result.opened, name)]
        for value in dict.fromkeys([*chosen, *suspects]):
            is_on = all(value in choice(name).missing for name in names)
            edit = partial(selected.without_missing if is_on else selected.with_missing, value)
            _set_checked(self._add(menu, shortened(value), edit, _CHOICE_OF_MISSING), is_on)
        question = tr("Which value means 'missing' in {names:.60t}?", names=ShortList.of(names, 3))
        ask = partial(self._ask, question, "", selected.with_missing, _CHOICE_OF_MISSING)
        menu.addAction(tr("Type a value…"), ask)

    def _add_fills(self, menu: QMenu) -> None:
        def add(text: str, method: str, **options: str) -> None:
            self._add(
                menu,
                text,
                partial(self._selected.filled, method, **options),
                Message("filling missing values"),
            )

        kinds = {column.kind for column in self._selected.columns}
        if kinds <= set(NUMERIC_KINDS):
            add(tr("With the median"), "fill_missing", fill="median")
            add(tr("With the mean"), "fill_missing", fill="mean")
            add(tr("With predictions from other columns"), "fill_predicted")
            add(tr("With a constant"), "fill_missing", fill="constant")
        elif kinds == {"category"} and not self._has_target:
            add(tr("With the most frequent category"), "fill_categories")
            menu.addAction(tr("With another category…"), self._ask_for_label)
        menu.addSeparator()
        mark = self._add(menu, tr("Mark them in a new 0/1 column"), self._selected.with_missing_marked)
        mark.setEnabled(not self._has_target)
        self._add(menu, tr("Drop the rows with missing values"), self._selected.without_missing_rows)

    def _add_encoders(self, menu: QMenu) -> None:
        encode = self._selected.encoded
        one_hot = self._add(menu, tr("One-hot: a 0/1 column for each category"), partial(encode, "one_hot"))
        one_hot.setEnabled(not self._has_target)
        self._add(menu, tr("Ordinal: the codes 0, 1, 2…"), partial(encode, "ordinal"))
        rates = self._add(menu, tr("Target: each category's class rate"), partial(encode, "target_encode"))
        rates.setEnabled(self._result.last.target is not None and not self._has_target)
        text = tr("Frequency: each category's share of the rows")
        self._add(menu, text, partial(encode, "frequency_encode")).setEnabled(not self._has_target)

    def _add_normalisers(self, menu: QMenu) -> None:
        for entry in self._document.plugins.catalogue.entries.values():
            if entry.method.purpose in (Purpose.SCALE, Purpose.RESHAPE) and entry.traits.picks_columns:
                change = Message("adding {title}", title=entry.title)
                self._add(menu, entry.title, partial(self._selected.with_method, entry), change)

    def _add_derived_columns(self, menu: QMenu) -> None:
        kind = self._selected.columns[0].kind
        stage, name = self._selected.at(self._selected.trace.after_repairs)  # Bands would be cut there.
        if kind in NUMERIC_KINDS and stage.columns[name].kind in NUMERIC_KINDS:
            menu.addAction(tr("Group into ranges…"), self._ask_for_bands)
        if kind == "date":
            self._add_date_parts(menu.addMenu(tr("Extract a part of the date")))
        self._add(menu, tr("Make a target from this column"), self._selected.as_target)

    def _add_date_parts(self, menu: QMenu) -> None:
        selected = self._selected
        for part, title in DATE_PART_TITLES.items():
            self._add(
                menu, title, partial(selected.with_date_part, part), Message("extracting a part of a date")
            )
        if selected.trace.reaches(0):
            menu.addSeparator()
            chosen = self._result.recipe.choice(selected.at(0)[1]).dates
            texts = (tr("Read 01/02 as 1 February"), tr("Read 01/02 as January 2"))
            for order, text in zip(("day-first", "month-first"), texts, strict=True):
                edit = partial(selected.with_choice, dates=None if order == chosen else order)
                action = self._add(menu, text, edit, Message("the order of day and month"))
                _set_checked(action, order == chosen)

    def _ask_for_name(self) -> None:
        name = self._selected.columns[0].name
        question = tr("New name for {name!q}:", name=name)
        self._ask(question, name, self._selected.renamed, Message("renaming a column"))

    def _ask_for_label(self) -> None:
        def fill(label: str) -> RecipeSpec:
            return self._selected.filled("fill_categories", label=label)

        self._ask(tr("Category for the missing values:"), "unknown", fill, Message("filling missing values"))

    def _ask_for_order(self) -> None:
        def use(order: list[str]) -> None:
            edit = partial(self._selected.with_choice, kind="ordinal", order=order)
            self._apply(Message("the order of categories"), edit)

        stage, name = self._selected.at(0)
        OrderDialog(self._window, stage, name, self._result.recipe.choice(name).order).ask(use)

    def _ask_for_bands(self) -> None:
        dialog = BandsDialog(self._window, *self._selected.at(self._selected.trace.after_repairs))
        dialog.ask(partial(self._apply, Message("grouping into ranges"), self._selected.with_computed))


def _set_checked(action: QAction, checked: bool) -> None:
    action.setCheckable(True)
    action.setChecked(checked)
