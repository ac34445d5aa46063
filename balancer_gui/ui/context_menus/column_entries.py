"""What columns offer, and what a cell does."""

from functools import partial
from typing import get_args

from PySide6.QtWidgets import QMenu, QWidget

from ...advice.on_missing import suspect_values
from ...api.formula import Formula
from ...api.method import Purpose
from ...batches.batch import NUMERIC, Role
from ...edits.formula_writing import DATE_PARTS
from ...edits.quick_edits import PointedColumns
from ...messages import counted, in_quotes, listed, shortened
from ...tables.settings import ShownKind
from ..dialogs.bands_dialog import BandsDialog
from ..dialogs.order_dialog import OrderDialog
from ..state.document import Document
from .entries import Entries

MEANINGS = {
    "number": "measurements, with fractions",
    "integer": "whole numbers; new rows are rounded",
    "category": "labels or flags; new rows copy them",
    "ordinal": "labels in an order, such as low, medium, high",
    "text": "IDs or free text; only carried along",
    "date": "dates or times; only carried along",
    "feature": "takes part in balancing and normalising",
    "target": "holds the classes to balance",
    "carried": "kept in real rows, and empty in new rows",
    "dropped": "a step takes it out of the table",
}


class ColumnEntries(Entries):
    def __init__(self, window: QWidget, document: Document, pointed: PointedColumns) -> None:
        super().__init__(window, document, pointed.result)
        self._pointed = pointed

    def drop(self) -> None:
        if any(column.role == "target" for column in self._pointed.columns):
            self._document.message_posted.emit("The target cannot be dropped. Choose another target first.")
        else:
            self._use("dropping columns", self._pointed.dropped)

    def add_for_columns(self, menu: QMenu) -> None:
        add, columns = self._add, self._pointed.columns
        first, is_single = columns[0], len(columns) == 1
        has_target = any(column.role == "target" for column in columns)
        subject = shortened(first.name, 30) if is_single else counted(len(columns), "column")
        add(menu, f"Drop {subject}", self._pointed.dropped).setEnabled(not has_target)
        if is_single:
            question = f"New name for {in_quotes(shortened(first.name))}:"
            self._add_asking(menu, "Rename…", question, first.name, self._pointed.renamed)
        menu.addSeparator()
        if self._pointed.traced.reaches(0):
            self._add_missing(menu.addMenu("Treat a value as missing"))
        self._add_fills(menu.addMenu("Fill gaps"), has_target)
        menu.addSeparator()
        if all(column.kind == "category" and not column.encodes for column in columns):
            encode = menu.addMenu("Encode as numbers")
            one_hot = add(
                encode, "One-hot: a 0/1 column for each label", partial(self._pointed.encoded, "one_hot")
            )
            one_hot.setEnabled(not has_target)
            add(encode, "Ordinal: 0, 1, 2… in an order", partial(self._pointed.encoded, "ordinal"))
            add(menu, "Merge or rename labels", self._pointed.recoded)
        if all(column.kind in NUMERIC for column in columns) and not has_target:
            self._add_normalisers(menu.addMenu("Scale or reshape"))
        stage, name = self._pointed.at(self._pointed.traced.repaired)  # Where bands would be cut.
        if is_single and first.kind in NUMERIC and stage.columns[name].kind in NUMERIC:
            menu.addAction("Cut into bands…", self._ask_for_bands)
        if is_single and first.kind == "date":
            self._add_date_parts(menu.addMenu("Take a part of the date"))
        if is_single:
            add(menu, "Make a target from this", self._pointed.as_target)
        if self._pointed.traced.reaches(0):
            menu.addSeparator()
            for setting in ("kind", "role"):
                self.add_setting(setting, menu.addMenu(setting.capitalize()))

    def add_for_cell(self, row_id: int, menu: QMenu) -> None:
        conditions = self._pointed.like_row(row_id)
        for at, where in enumerate(conditions):
            start = "Remove rows like this:" if at == 0 else "Remove rows where"
            text = f"{start} {shortened(Formula(where).in_words())}"
            self._add(menu, text, partial(self._pointed.without_rows, where), "removing rows")
        if not conditions:
            menu.addAction("This value was made up, so no real row is like it").setEnabled(False)
        if value := self._pointed.source_cell(row_id):
            menu.addSeparator()
            text = f"Treat {shortened(value, 30)} as missing in {shortened(self._pointed.at(0)[1], 30)}"
            self._add(
                menu,
                text,
                partial(self._pointed.with_missing, value),
                "the choice of a missing value",
            )

    def add_setting(self, setting: str, menu: QMenu) -> None:
        stage, name = self._pointed.at(0)
        for value in get_args(ShownKind if setting == "kind" else Role):
            edit = (
                partial(self._pointed.with_role, value)
                if setting == "role"
                else partial(self._pointed.with_choice, kind=value, order=())
            )
            text = f"{value.capitalize()}: {MEANINGS[value]}"
            if value == "ordinal" and len(self._pointed.columns) == 1:
                action = menu.addAction(f"{text}…", self._ask_for_order)
            else:
                action = self._add(menu, text, edit, f"the change of {setting}")
            action.setCheckable(True)
            action.setChecked(
                value == (stage.columns[name].role if setting == "role" else stage.columns[name].shown_kind)
            )
        if setting == "role":
            menu.addAction(f"Dropped: {MEANINGS['dropped']}", self.drop)

    def _add_missing(self, menu: QMenu) -> None:
        result, names = self._pointed.result, self._pointed.traced.names_at(0)

        def list_values() -> None:
            if not menu.isEmpty():
                return
            chosen = [value for name in names for value in result.recipe.choice(name).missing]
            suspects = [value for name in names[:10] for value in suspect_values(result.opened, name)]
            for value in dict.fromkeys([*chosen, *suspects]):
                is_on = all(value in result.recipe.choice(name).missing for name in names)
                edit = partial(self._pointed.without_missing if is_on else self._pointed.with_missing, value)
                action = self._add(menu, shortened(value), edit, "the choice of a missing value")
                action.setCheckable(True)
                action.setChecked(is_on)
            question = f"Which value means 'missing' in {listed([shortened(name) for name in names], 3)}?"
            text = "A value…" if menu.isEmpty() else "Another value…"
            self._add_asking(menu, text, question, "", self._pointed.with_missing)

        menu.aboutToShow.connect(list_values)

    def _add_fills(self, menu: QMenu, has_target: bool) -> None:
        add, kinds = partial(self._add, menu), {column.kind for column in self._pointed.columns}
        if kinds <= set(NUMERIC):
            for fill in ("median", "mean"):
                add(
                    f"With the {fill}",
                    partial(self._pointed.filled, "fill_missing", fill=fill),
                    "filling gaps",
                )
            add(
                "With predictions from the other numbers",
                partial(self._pointed.filled, "fill_predicted"),
                "filling gaps",
            )
            add(
                "With a constant",
                partial(self._pointed.filled, "fill_missing", fill="constant"),
                "filling gaps",
            )
        elif kinds == {"category"} and not has_target:
            add("With the commonest label", partial(self._pointed.filled, "fill_categories"), "filling gaps")
            self._add_asking(
                menu,
                "With a label…",
                "The label for each gap:",
                "unknown",
                lambda label: self._pointed.filled("fill_categories", label=label),
            )
        menu.addSeparator()
        add("Remove the rows that have gaps", self._pointed.without_gaps)

    def _add_normalisers(self, menu: QMenu) -> None:
        for entry in self._document.plugins.catalogue.entries.values():
            if entry.method.purpose in (Purpose.SCALE, Purpose.RESHAPE) and entry.traits.picks_columns:
                self._add(
                    menu, str(entry.title), partial(self._pointed.given_to, entry), f"adding {entry.title}"
                )

    def _add_date_parts(self, menu: QMenu) -> None:
        for part in DATE_PARTS:
            self._add(menu, part, partial(self._pointed.with_date_part, part), "taking a date's part")
        if self._pointed.traced.reaches(0):
            menu.addSeparator()
            chosen = self._pointed.result.recipe.choice(self._pointed.at(0)[1]).dates
            for order, text in (
                ("day-first", "Read 01/02 as 1 February"),
                ("month-first", "Read 01/02 as January 2"),
            ):
                edit = partial(self._pointed.with_choice, dates=None if order == chosen else order)
                action = self._add(menu, text, edit, "the order of day and month")
                action.setCheckable(True)
                action.setChecked(order == chosen)

    def _ask_for_order(self) -> None:
        stage, name = self._pointed.at(0)
        dialog = OrderDialog(self._window, stage, name, self._pointed.result.recipe.choice(name).order)
        dialog.chosen.connect(
            lambda order: self._use(
                "the order of labels", partial(self._pointed.with_choice, kind="ordinal", order=order)
            )
        )
        dialog.open()

    def _ask_for_bands(self) -> None:
        dialog = BandsDialog(self._window, *self._pointed.at(self._pointed.traced.repaired))
        dialog.chosen.connect(
            lambda name, formula: self._use(
                "cutting into bands", partial(self._pointed.with_computed, name, formula)
            )
        )
        dialog.open()
