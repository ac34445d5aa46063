"""Editors for several columns: those that a step takes, and a list of them among its options."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QSizePolicy,
    QWidget,
)

from ...engine.plugins.options import Option
from ...engine.result import Outcome
from ...engine.stages.stage import Stage
from ...engine.steps.contract import Adapter
from ...messages import found_by, listed, shortened
from ..searching import SEARCH_FROM, SearchBox
from ..widgets import ask_for_height, button, column, drop_down, escape_ampersands, label, named, row
from .basic_editors import Editor
from .typed_values import as_typed

_CHECKED, _UNCHECKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class TickList(QWidget):
    ticked = Signal(object)
    """The ticked names, in the list's order."""

    def __init__(self, name: str, rows: int) -> None:
        super().__init__()
        self.names: list[str] = []
        self._rows, self._ticked = rows, set[str]()
        self.search = named(SearchBox("Search"), f"Search: {name}")
        self.tick_all = named(
            button("All", lambda: self._tick_found(True)), f"Tick all that are listed: {name}"
        )
        self.tick_none = named(
            button("None", lambda: self._tick_found(False)), f"Untick all that are listed: {name}"
        )
        for one in (self.tick_all, self.tick_none):
            one.setFixedWidth(self.fontMetrics().horizontalAdvance("None") + 18)
        self._bar = QWidget()
        row(self.search, self.tick_all, self.tick_none, on=self._bar).setSpacing(3)
        self.search.textChanged.connect(self._filter)
        self.list = named(QListWidget(), name)
        self.list.setUniformItemSizes(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemChanged.connect(self._emit_ticked)
        self._name_pressed = False
        self.list.itemPressed.connect(self._note_press)
        self.list.itemClicked.connect(self._tick_by_name)
        column(self._bar, self.list, on=self).setSpacing(3)
        self._bar.hide()

    def fill(
        self, offered: Sequence[str], ticked: Collection[str], title_of: Callable[[str], str] = str
    ) -> None:
        names, chosen = list(dict.fromkeys([*offered, *ticked])), set(ticked)
        with QSignalBlocker(self.list):
            if is_new := names != self.names:
                self.list.clear()
                for name in names:
                    item = QListWidgetItem(title_of(name))  # Once it is listed, a change costs far more.
                    item.setCheckState(_CHECKED if name in chosen else _UNCHECKED)
                    self.list.addItem(item)
                self.names, self._ticked = names, chosen
                height = max(self.list.sizeHintForRow(0), 16)
                ask_for_height(self.list, height * len(names) + 4, height * self._rows + 4)
                self._bar.setVisible(len(names) >= SEARCH_FROM or bool(self.search.text()))
                if self.search.text():
                    self._filter()
            for at, name in enumerate(names):
                if (name in chosen) != (name in self._ticked):
                    self.list.item(at).setCheckState(_CHECKED if name in chosen else _UNCHECKED)
        self._ticked = chosen
        if is_new and chosen:
            first = next(at for at, name in enumerate(names) if name in chosen)
            QTimer.singleShot(0, self, lambda: self.list.scrollTo(self.list.model().index(first, 0)))

    def _filter(self) -> None:
        found = self._found()
        for at, name in enumerate(self.names):
            self.list.setRowHidden(at, name not in found)

    def _tick_found(self, on: bool) -> None:
        found = self._found()
        self.fill(self.names, self._ticked | found if on else self._ticked - found)
        self.ticked.emit(tuple(name for name in self.names if name in self._ticked))

    def _found(self) -> set[str]:
        titles = {name: self.list.item(at).text() for at, name in enumerate(self.names)}
        found = set(found_by(self.search.text(), titles.values()))
        return {name for name, title in titles.items() if title in found}

    def _note_press(self) -> None:
        self._name_pressed = True

    def _tick_by_name(self, item: QListWidgetItem) -> None:
        """Qt ticks only on a click in the box itself."""
        if self._name_pressed:
            item.setCheckState(_UNCHECKED if item.checkState() == _CHECKED else _CHECKED)

    def _emit_ticked(self, item: QListWidgetItem) -> None:
        name, self._name_pressed = self.names[self.list.row(item)], False
        self._ticked = self._ticked | {name} if item.checkState() == _CHECKED else self._ticked - {name}
        self.ticked.emit(tuple(name for name in self.names if name in self._ticked))


class ColumnsEditor(Editor):
    wide = True

    def __init__(self, traits: Adapter[Any], *, folded: bool = False) -> None:
        """`folded` puts the list under a button, which leaves room for many options, or for labels."""
        super().__init__()
        self._traits = traits
        self._defaults: tuple[str, ...] = ()
        self.all = QCheckBox(escape_ampersands(traits.default_columns_title))
        self.ticks = TickList("Columns of the step", 12 if folded else 5)
        self.list = self.ticks.list
        self.all.clicked.connect(lambda on: self.changed.emit(None if on else ()))
        self.ticks.ticked.connect(self.changed)
        choices = QWidget() if folded else self
        column(self.all, self.ticks, on=choices, margin=4 if folded else 0).setSpacing(3)
        self.all.setVisible(bool(traits.default_columns_title))
        self.button = self._fold(choices) if folded else None

    def display(self, value: Any, outcome: Outcome | None) -> None:
        self.all.setChecked(value is None)
        names = self.ticks.names
        if outcome is not None:
            names = self._traits.choices(outcome.before)
            self._defaults = outcome.fitted.columns if value is None else ()
        self.ticks.fill(
            names, self._defaults if value is None else value, outcome.before.title_of if outcome else str
        )
        if self.button:
            usual = self._traits.default_columns_title if value is None else ""
            text = shortened(listed(value or (), 2), 32) or usual or "Choose…"
            self.button.setText(escape_ampersands(text))

    def _fold(self, choices: QWidget) -> QPushButton:
        opener = named(QPushButton(), "Choose the columns")
        opener.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        drop_down(opener, choices, self.ticks.search)
        row(label("Columns"), opener, on=self).setStretch(1, 1)
        return opener


class ColumnListEditor(Editor):
    wide = True

    def __init__(self, option: Option) -> None:
        super().__init__()
        self._names: list[str] = []
        self.ticks = TickList(str(option.title), 5)
        self.list = self.ticks.list
        self.ticks.ticked.connect(lambda names: self.changed.emit(list(names)))
        self.blank = label(f"With none ticked: {option.blank}" if option.blank else "", "muted", wrap=True)
        column(label(str(option.title)), self.ticks, self.blank, on=self).setSpacing(3)

    def follow(self, stage: Stage, picked: Sequence[str]) -> None:
        self._names = list(stage.columns)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        ticked = [as_typed(name) for name in value] if isinstance(value, list) else []
        self.ticks.fill(self._names, ticked)
        self.blank.setVisible(bool(self.blank.text()) and not ticked)
