"""Says in one line what the test set is, and unfolds into its size and the way its rows are chosen."""

from collections.abc import Iterable
from datetime import date
from functools import partial
from typing import NamedTuple
from weakref import WeakSet

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from ...batches.batch import NUMERIC_KINDS
from ...engine.plugins.options import Option
from ...engine.recipes.spec import HoldOut, RecipeSpec
from ...engine.result import Result
from ...engine.splitting.calendar import usual_start
from ...engine.stages.schema import StageColumn
from ...engine.stages.stage import Stage
from ...messages import Message, tr
from ..dialogs.standard_dialogs import ask_for_table, warn
from ..editors.basic_editors import NumberBox
from ..editors.day_box import DayBox
from ..searching import Picker
from ..state.document import Document
from ..widgets import (
    FoldButton,
    column,
    escape_ampersands,
    label,
    show_percent_sign,
    tooltip,
)
from ..workers import Worker

_ABOUT = Message(
    "The test set is real rows that are set aside to test a model. They are never balanced, and no step "
    "learns from them."
)
_SPLIT_HELP = Message(
    "Choose the latest rows if you will predict the future. Group by an ID to keep the rows of one "
    "customer or patient together. The Model tab splits the rows in the same way."
)
_SHARE = Option("share", Message("Size of the test set"), Message(""), "number", 20, (), 0.001, 99)
_CHANGE = Message("the change to the test set")


class _Split(NamedTuple):
    group: str | None = None
    order_by: str | None = None
    in_order: bool = False
    from_day: bool = False
    from_file: bool = False

    @property
    def title(self) -> str:
        if self.from_file:
            return tr("another file…")
        if self.from_day:
            return tr("from a date, by {order}", order=self.order_by)
        if self.order_by and self.group:
            return tr("latest by {order}, grouped by {group}", order=self.order_by, group=self.group)
        if self.order_by:
            return tr("latest by {order}", order=self.order_by)
        if self.group and self.in_order:
            return tr("last rows, grouped by {group}", group=self.group)
        if self.group:
            return tr("grouped by {group}", group=self.group)
        return tr("last rows of the file" if self.in_order else "at random")


class HoldOutPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._shown_split = _Split()
        self._listed_for = WeakSet[Stage]()
        """The splits are listed once for each table, since that is slow if it has many columns."""
        self._summary = ""
        self.switch = QCheckBox(tr("Set aside a test set"))
        self.share = NumberBox(_SHARE)
        show_percent_sign(self.share)
        self.share.setSingleStep(5)
        self.split = Picker(tr("How test rows are chosen"), self._change_split, 6)
        self.split.setToolTip(tooltip(_SPLIT_HELP))
        self.start = DayBox(tr("First day"))
        self.start.chosen.connect(self._change_start)
        self.start.refused.connect(self._refuse_start)
        self._worker = Worker(self)
        self._worker.refused.connect(document.refused)
        self.switch.clicked.connect(self._switch)
        self.share.valueChanged.connect(self._change_share)
        settings = QWidget()
        form = QFormLayout(settings, fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.setContentsMargins(24, 2, 0, 6)
        form.addRow(self.switch)
        form.addRow(label(tr("Test rows")), self.split)
        form.addRow(label(tr("Size")), self.share)
        form.addRow(label(tr("First day")), self.start)
        self._form = form
        form.addRow(label(_ABOUT, "muted", wrap=True))
        self.fold = FoldButton("", settings)
        self.fold.setMinimumWidth(1)
        column(self.fold, settings, on=self, spacing=0)
        document.recipe_changed.connect(self._show)
        document.result_changed.connect(self._show)
        document.preview_changed.connect(self._show)
        self._show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_summary()

    def _show_summary(self) -> None:
        """Shorten the line to the panel's width, since it may name columns."""
        text = self.fontMetrics().elidedText(self._summary, Qt.TextElideMode.ElideRight, self.width() - 36)
        self.fold.setText(escape_ampersands(text))
        self.fold.setToolTip(tooltip(Message.join([self._summary, _ABOUT], ". ")))

    def _show(self) -> None:
        result = self._document.displayed
        recipe = self._document.previewed.recipe if self._document.previewed else self._document.recipe
        self.switch.setChecked(recipe.hold_out is not None)
        hold_out = recipe.hold_out or HoldOut()
        percent = round(hold_out.share * 100, 10)
        if percent != self.share.value():  # Setting it anyway would wipe what is being typed.
            with QSignalBlocker(self.share):
                self.share.setValue(percent)
        self.share.setEnabled(recipe.hold_out is not None)
        guessed = result.split.group if result and result.split.is_guessed and recipe.guess_group else None
        is_ordered = recipe.order_by or recipe.in_order
        group = recipe.group or (guessed.name if guessed and not is_ordered else None)
        current = _Split(group, recipe.order_by, recipe.in_order, hold_out.start is not None)
        self._shown_split = current = _Split(from_file=True) if hold_out.from_file else current
        self._form.setRowVisible(self.share, not (hold_out.start or hold_out.from_file))
        self._form.setRowVisible(self.start, hold_out.start is not None)
        if hold_out.from_file:
            test_file = result.source.test_path if result else None
            self._summary = tr("Test set: {name}", name=test_file.name if test_file else "…")
        elif hold_out.start:
            self.start.show_day(hold_out.start)
            self._summary = tr("Test set: from {day}", day=hold_out.start)
        else:
            template = Message("Test set: {percent:g}%, {split}" if recipe.hold_out else "Test set: none")
            self._summary = tr(template, percent=percent, split=current.title)
        self._show_summary()
        if result is None:
            self._listed_for.clear()
            self._offer((), current)
        elif result.opened not in self._listed_for or current != self.split.value:
            self._listed_for = WeakSet([result.opened])
            self._offer(result.opened.columns.values(), current)

    def _offer(self, columns: Iterable[StageColumn], current: _Split) -> None:
        kinds = {candidate.name: candidate.kind for candidate in columns if candidate.role != "target"}
        splits = [
            _Split(),
            *(_Split(order_by=name) for name, kind in kinds.items() if kind == "date"),
            *(_Split(order_by=name, from_day=True) for name, kind in kinds.items() if kind == "date"),
            _Split(in_order=True),
            _Split(from_file=True),
            *(_Split(group=name) for name, kind in kinds.items() if kind != "number"),
            *(_Split(order_by=name) for name, kind in kinds.items() if kind in NUMERIC_KINDS),
            current,
        ]
        self.split.offer([(split.title, split) for split in dict.fromkeys(splits)], current)

    def _switch(self, on: bool) -> None:
        recipe = self._document.recipe.with_hold_out(HoldOut().share if on else None)
        self._document.edit(recipe, _CHANGE)

    def _change_share(self, percent: float) -> None:
        if self._document.recipe.hold_out is not None:
            recipe = self._document.recipe.with_hold_out(round(percent / 100, 12))
            self._document.edit(recipe, _CHANGE, gesture="share")

    def _change_start(self, day: date) -> None:
        recipe = self._document.recipe.but(hold_out=HoldOut(start=day))
        self._document.edit(recipe, _CHANGE, gesture="start")

    def _refuse_start(self, reason: str) -> None:
        if (hold_out := self._document.recipe.hold_out) and hold_out.start:
            self.start.show_day(hold_out.start)
        self._document.refused.emit(reason)

    def _change_split(self, split: _Split) -> None:
        recipe = self._document.recipe
        if split == _Split() and self._shown_split.group:  # The analyst has seen the group, and declines it.
            recipe = recipe.with_group(None)
        if split.from_file:
            self._choose_file()
            return
        recipe = recipe.but(group=split.group).with_order(split.order_by, split.in_order)
        if split.from_day:
            self._document.with_result(partial(self._start_on_a_day, recipe))
        else:
            hold_out = recipe.hold_out and HoldOut(share=recipe.hold_out.share)
            self._document.edit(recipe.but(hold_out=hold_out), _CHANGE)

    def _start_on_a_day(self, recipe: RecipeSpec, result: Result) -> None:
        def use(start: date) -> None:
            self._document.edit(recipe.but(hold_out=HoldOut(start=start), hold_out_chosen=True), _CHANGE)

        order = result.opened.columns[recipe.order_by or ""]
        self._worker.submit(lambda _progress: usual_start(order, result.opened.real.ids), use)

    def _choose_file(self) -> None:
        document = self._document
        if document.table_input is not None and document.table_input.path is None:
            warn(self, tr("A pasted table cannot be stacked with files. Export it to a file first."))
        elif path := ask_for_table(self, document, tr("Choose the test set")):
            recipe = document.recipe.but(hold_out=HoldOut(from_file=True), hold_out_chosen=True)
            document.edit(recipe, _CHANGE, test_file=path.absolute())
        self._show()
