"""Select, then act: the menus of a column, a cell and a class. Each entry edits the recipe."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar, get_args

from PySide6.QtCore import QPoint
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from ...api.errors import Refusal
from ...api.formulas.formula import Formula
from ...api.phrases import counted, listed, shortened
from ...api.preparing.batch import NUMERIC, Kind, Role
from ...engine.recipes.spec import RecipeSpec
from ...engine.result import Result
from ...insight.advice.on_missing import suspect_values
from ...insight.formula_writing import DATE_PARTS
from ...insight.shortcuts.placement import stage_at
from ...insight.shortcuts.pointed import PointedClasses, PointedColumns
from ..dialogs.bands_dialog import BandsDialog
from ..dialogs.merge_dialog import MergeDialog
from ..dialogs.messages import ask_for_text
from ..state.document import Document
from ..widgets import escape_ampersands

MEANINGS = {
    "number": "measurements, with fractions",
    "integer": "whole numbers; new rows are rounded",
    "category": "labels or flags; new rows copy them",
    "text": "IDs or free text; only carried along",
    "date": "dates or times; only carried along",
    "feature": "takes part in balancing and normalising",
    "target": "holds the classes to balance",
    "carried": "kept in real rows, and empty in new rows",
    "dropped": "a step takes it out of the table",
}
_MOST_CLASSES_LISTED = 20

Pointed = TypeVar("Pointed", PointedColumns, PointedClasses)


class PointingMenus:
    def __init__(self, window: QWidget, document: Document) -> None:
        self._window, self._document = window, document
        self.menu = QMenu(window)

    def offer_for_columns(self, names: list[str], place: QPoint, in_source: bool = False) -> None:
        self._with_columns(
            names, in_source, lambda columns: self._pop_up(place, self._add_for_columns, columns)
        )

    def offer_setting(self, names: list[str], setting: str, place: QPoint) -> None:
        """The kinds or the roles, for columns of the source."""
        self._with_columns(
            names, True, lambda columns: self._pop_up(place, partial(self._add_setting, setting), columns)
        )

    def drop(self, names: list[str], in_source: bool = False) -> None:
        self._with_columns(
            names, in_source, lambda one: self._use(one.result, "dropping columns", one.dropped)
        )

    def offer_for_cell(self, name: str, row_id: int, place: QPoint) -> None:
        self._with_columns(
            [name], False, lambda columns: self._pop_up(place, partial(self._add_for_cell, row_id), columns)
        )

    def offer_for_class(self, name: str, place: QPoint) -> None:
        def offer(result: Result) -> None:
            seen_at = self._seen_at(result)
            if name in (names := stage_at(result, seen_at).class_names):
                one = PointedClasses(result, self._document.plugins.catalogue, seen_at, [names.index(name)])
                self._pop_up(place, self._add_for_class, one)

        self._document.with_result(offer)

    def _seen_at(self, result: Result) -> int:
        viewed = self._document.viewed
        return len(result.outcomes) if viewed is None else viewed + 1

    def _with_columns(self, names: list[str], in_source: bool, use: Callable[[PointedColumns], None]) -> None:
        def point(result: Result) -> None:
            seen_at = 0 if in_source else self._seen_at(result)
            if names and all(name in stage_at(result, seen_at).columns for name in names):
                use(PointedColumns(result, self._document.plugins.catalogue, seen_at, names))

        self._document.with_result(point)

    def _pop_up(self, place: QPoint, fill: Callable[[QMenu, Pointed], None], pointed: Pointed) -> None:
        self.menu.deleteLater()
        self.menu = QMenu(self._window)
        fill(self.menu, pointed)
        self.menu.popup(place)

    def _add_for_columns(self, menu: QMenu, pointed: PointedColumns) -> None:
        add, columns = partial(self._add, pointed.result), pointed.columns
        first, is_single = columns[0], len(columns) == 1
        has_target = any(column.role == "target" for column in columns)
        subject = shortened(first.name, 30) if is_single else counted(len(columns), "column")
        add(menu, f"Drop {subject}", pointed.dropped).setEnabled(not has_target)
        if is_single:
            question = f"New name for '{shortened(first.name)}':"
            self._add_asking(pointed.result, menu, "Rename…", question, first.name, pointed.renamed)
        menu.addSeparator()
        if pointed.traced.reaches(0):
            self._add_missing(menu.addMenu("Treat a value as missing"), pointed)
        self._add_fills(menu.addMenu("Fill gaps"), pointed, has_target)
        menu.addSeparator()
        if all(column.kind == "category" for column in columns):
            encode = menu.addMenu("Encode as numbers")
            one_hot = add(encode, "One-hot: a 0/1 column for each label", partial(pointed.encoded, "one_hot"))
            one_hot.setEnabled(not has_target)
            add(encode, "Ordinal: 0, 1, 2… in an order", partial(pointed.encoded, "ordinal"))
            add(menu, "Merge or rename labels", pointed.recoded)
        if is_single and first.kind in NUMERIC:
            menu.addAction("Cut into bands…", partial(self._ask_for_bands, pointed))
        if is_single and first.kind == "date":
            self._add_date_parts(menu.addMenu("Take a part of the date"), pointed)
        if is_single:
            add(menu, "Make a target from this", pointed.as_target)
        if pointed.traced.reaches(0):
            menu.addSeparator()
            for setting in ("kind", "role"):
                self._add_setting(setting, menu.addMenu(setting.capitalize()), pointed)

    def _add_missing(self, menu: QMenu, pointed: PointedColumns) -> None:
        result, names = pointed.result, pointed.traced.names_at(0)

        def list_values() -> None:
            if not menu.isEmpty():
                return
            chosen = [value for name in names for value in result.recipe.choice(name).missing]
            suspects = [value for name in names[:10] for value in suspect_values(result.opened, name)]
            for value in dict.fromkeys([*chosen, *suspects]):
                is_on = all(value in result.recipe.choice(name).missing for name in names)
                edit = partial(pointed.without_missing if is_on else pointed.with_missing, value)
                action = self._add(result, menu, shortened(value), edit, "the choice of a missing value")
                action.setCheckable(True)
                action.setChecked(is_on)
            question = f"Which value means 'missing' in {listed([shortened(name) for name in names], 3)}?"
            text = "A value…" if menu.isEmpty() else "Another value…"
            self._add_asking(result, menu, text, question, "", pointed.with_missing)

        menu.aboutToShow.connect(list_values)

    def _add_fills(self, menu: QMenu, pointed: PointedColumns, has_target: bool) -> None:
        add, kinds = partial(self._add, pointed.result, menu), {column.kind for column in pointed.columns}
        if kinds <= set(NUMERIC):
            for fill in ("median", "mean"):
                add(f"With the {fill}", partial(pointed.filled, "fill_missing", fill=fill), "filling gaps")
            add(
                "With predictions from the other numbers",
                partial(pointed.filled, "fill_predicted"),
                "filling gaps",
            )
            add("With a constant", partial(pointed.filled, "fill_missing", fill="constant"), "filling gaps")
        elif kinds == {"category"} and not has_target:
            add("With the commonest label", partial(pointed.filled, "fill_categories"), "filling gaps")
            self._add_asking(
                pointed.result,
                menu,
                "With a label…",
                "The label for each gap:",
                "unknown",
                lambda label: pointed.filled("fill_categories", label=label),
            )
        menu.addSeparator()
        add("Remove the rows that have gaps", pointed.without_gaps)

    def _add_date_parts(self, menu: QMenu, pointed: PointedColumns) -> None:
        for part in DATE_PARTS:
            self._add(
                pointed.result, menu, part, partial(pointed.with_date_part, part), "taking a date's part"
            )
        if pointed.traced.reaches(0):
            menu.addSeparator()
            chosen = pointed.result.recipe.choice(pointed.at(0)[1]).dates
            for order, text in (
                ("day-first", "Read 01/02 as 1 February"),
                ("month-first", "Read 01/02 as January 2"),
            ):
                edit = partial(pointed.with_choice, dates=None if order == chosen else order)
                action = self._add(pointed.result, menu, text, edit, "the order of day and month")
                action.setCheckable(True)
                action.setChecked(order == chosen)

    def _add_setting(self, setting: str, menu: QMenu, pointed: PointedColumns) -> None:
        stage, name = pointed.at(0)
        for value in get_args(Kind if setting == "kind" else Role):
            edit = (
                partial(pointed.with_role, value)
                if setting == "role"
                else partial(pointed.with_choice, kind=value)
            )
            text = f"{value.capitalize()}: {MEANINGS[value]}"
            action = self._add(pointed.result, menu, text, edit, f"the change of {setting}")
            action.setCheckable(True)
            action.setChecked(value == getattr(stage.columns[name], setting))

    def _add_for_cell(self, row_id: int, menu: QMenu, pointed: PointedColumns) -> None:
        conditions = pointed.like_row(row_id)
        for at, where in enumerate(conditions):
            start = "Remove rows like this:" if at == 0 else "Remove rows where"
            text = f"{start} {shortened(Formula(where).in_words())}"
            self._add(pointed.result, menu, text, partial(pointed.without_rows, where), "removing rows")
        if not conditions:
            menu.addAction("This value was made up, so no real row is like it").setEnabled(False)
        if value := pointed.source_cell(row_id):
            menu.addSeparator()
            text = f"Treat {shortened(value, 30)} as missing in {shortened(pointed.at(0)[1], 30)}"
            self._add(
                pointed.result,
                menu,
                text,
                partial(pointed.with_missing, value),
                "the choice of a missing value",
            )

    def _add_for_class(self, menu: QMenu, pointed: PointedClasses) -> None:
        (name,), stage = pointed.names, pointed.stage
        sizes = dict(zip(stage.class_names, stage.counts.tolist(), strict=True))
        others = sorted((one for one in sizes if one != name and sizes[one]), key=lambda one: -sizes[one])
        into = menu.addMenu(escape_ampersands(f"Merge {shortened(name, 30)} into"))
        into.setEnabled(len(others) > 1)
        for other in others[:_MOST_CLASSES_LISTED]:
            self._add(
                pointed.result, into, shortened(other), partial(pointed.merged, other), "merging classes"
            )
        menu.addAction("Merge several, or rename…", partial(self._ask_to_merge, pointed))
        text = f"Remove its {counted(sizes[name], 'row')}"
        self._add(pointed.result, menu, text, pointed.removed, "removing a class").setEnabled(len(others) > 1)

    def _ask_for_bands(self, pointed: PointedColumns) -> None:
        dialog = BandsDialog(self._window, *pointed.at(pointed.traced.repaired))
        dialog.chosen.connect(
            lambda name, formula: self._use(
                pointed.result, "cutting into bands", partial(pointed.with_computed, name, formula)
            )
        )
        dialog.open()

    def _ask_to_merge(self, pointed: PointedClasses) -> None:
        dialog = MergeDialog(self._window, pointed.stage, pointed.labels)
        dialog.chosen.connect(
            lambda labels, name: self._use(
                pointed.result, "merging classes", partial(replace(pointed, labels=labels).merged, name)
            )
        )
        dialog.open()

    def _add(
        self, result: Result, menu: QMenu, text: str, edit: Callable[[], RecipeSpec], change: str = ""
    ) -> QAction:
        return menu.addAction(
            escape_ampersands(text), partial(self._use, result, change or f"'{text}'", edit)
        )

    def _add_asking(
        self,
        result: Result,
        menu: QMenu,
        text: str,
        question: str,
        first: str,
        edit: Callable[[str], RecipeSpec],
    ) -> None:
        def use(answer: str) -> None:
            self._use(result, f"'{text.removesuffix('…')} {shortened(answer, 20)}'", partial(edit, answer))

        menu.addAction(text, partial(ask_for_text, self._window, question, first, use))

    def _use(self, result: Result, change: str, edit: Callable[[], RecipeSpec]) -> None:
        if result.recipe != self._document.recipe:
            self._document.refused.emit("The steps have changed since you chose that. Choose it again.")
            return
        try:
            self._document.edit(edit(), change)
        except Refusal as refusal:
            self._document.refused.emit(str(refusal))
