"""Defines a searchable list of tick boxes, and the editors that use it to choose several columns."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QPushButton, QWidget

from ...engine.plugins.options import Option
from ...engine.result import Outcome
from ...engine.stages.stage import Stage
from ...engine.steps.contract import Adapter
from ...messages import Text, found_by, shortened, tr
from ..searching import MIN_ITEMS_FOR_SEARCH, SearchBox
from ..widgets import button, column, drop_down, escape_ampersands, label, named, row
from .basic_editors import Editor
from .typed_values import editable_texts


def check_state(is_ticked: bool) -> Qt.CheckState:
    return Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked


class NameList(QListWidget):
    """This list of names is as high as they need, up to its usual number of rows."""

    def __init__(self, name: Text, usual_rows: int, margin: int) -> None:
        super().__init__()
        self._usual_rows = usual_rows
        self._margin = margin
        self.setAccessibleName(str(name))
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def fit_height(self) -> None:
        line = max(self.sizeHintForRow(0), 16)
        self.setFixedHeight(line * min(self.count(), self._usual_rows) + self._margin)


class TickList(QWidget):
    ticked = Signal(object)
    """It carries the ticked names, in the list's order."""

    def __init__(self, name: Text, rows: int) -> None:
        super().__init__()
        self.names: list[str] = []
        self._ticked: set[str] = set()
        self.search = named(SearchBox(tr("Search")), tr("Search: {list}", list=name))
        self.tick_all = button(tr("Tick all"), lambda: self._tick_found(True))
        self.tick_all.setAccessibleName(tr("Tick all that are listed: {list}", list=name))
        self.tick_none = button(tr("Clear"), lambda: self._tick_found(False))
        self.tick_none.setAccessibleName(tr("Untick all that are listed: {list}", list=name))
        self._search_bar = QWidget()
        row(self.search, self.tick_all, self.tick_none, on=self._search_bar).setSpacing(3)
        self.search.textChanged.connect(self._filter)
        self.list = NameList(name, rows, margin=4)
        self.list.itemChanged.connect(self._follow_item)
        self._name_pressed = False
        self.list.itemPressed.connect(self._remember_press)
        self.list.itemClicked.connect(self._tick_by_name)
        column(self._search_bar, self.list, on=self).setSpacing(3)
        self._search_bar.hide()

    def fill(
        self, offered: Sequence[str], ticked: Collection[str], title_of: Callable[[str], str] = str
    ) -> None:
        names = list(dict.fromkeys([*offered, *ticked]))
        chosen = set(ticked)
        with QSignalBlocker(self.list):
            if names != self.names:
                self._replace_items(names, chosen, title_of)
            for index, name in enumerate(names):
                if (name in chosen) != (name in self._ticked):
                    self.list.item(index).setCheckState(check_state(name in chosen))
        self._ticked = chosen

    def _replace_items(self, names: list[str], ticked: set[str], title_of: Callable[[str], str]) -> None:
        self.list.clear()
        for name in names:
            item = QListWidgetItem(title_of(name))
            item.setCheckState(check_state(name in ticked))  # This costs far more once the item is listed.
            self.list.addItem(item)
        self.names = names
        self._ticked = ticked
        self.list.fit_height()
        self._search_bar.setVisible(len(names) >= MIN_ITEMS_FOR_SEARCH or bool(self.search.text()))
        if self.search.text():
            self._filter()
        if ticked:
            first = next(index for index, name in enumerate(names) if name in ticked)
            QTimer.singleShot(0, self, lambda: self.list.scrollTo(self.list.model().index(first, 0)))

    def _filter(self) -> None:
        found = self._found()
        for index, name in enumerate(self.names):
            self.list.setRowHidden(index, name not in found)

    def _tick_found(self, on: bool) -> None:
        found = self._found()
        self.fill(self.names, self._ticked | found if on else self._ticked - found)
        self.ticked.emit(tuple(name for name in self.names if name in self._ticked))

    def _found(self) -> set[str]:
        titles = {name: self.list.item(index).text() for index, name in enumerate(self.names)}
        found = set(found_by(self.search.text(), titles.values()))
        return {name for name, title in titles.items() if title in found}

    def _remember_press(self) -> None:
        self._name_pressed = True

    def _tick_by_name(self, item: QListWidgetItem) -> None:
        """Qt ticks only on a click in the box itself."""
        if self._name_pressed:
            item.setCheckState(check_state(item.checkState() != Qt.CheckState.Checked))

    def _follow_item(self, item: QListWidgetItem) -> None:
        self._name_pressed = False
        name = self.names[self.list.row(item)]
        is_ticked = item.checkState() == Qt.CheckState.Checked
        self._ticked = self._ticked | {name} if is_ticked else self._ticked - {name}
        self.ticked.emit(tuple(name for name in self.names if name in self._ticked))


class ColumnsEditor(Editor):
    """This picks the columns that a step works on. The value None stands for the step's default ones."""

    def __init__(self, adapter: Adapter[Any], *, folded: bool = False) -> None:
        """`folded` puts the list under a button, which leaves room for many options, or for labels."""
        super().__init__()
        self.wide = not folded
        self._adapter = adapter
        self._defaults: tuple[str, ...] = ()
        self.all = QCheckBox(escape_ampersands(tr(adapter.default_columns_title)))
        self.ticks = TickList(tr("Columns of the step"), 12 if folded else 6)
        self.list = self.ticks.list
        self.all.clicked.connect(lambda on: self.changed.emit(None if on else ()))
        self.ticks.ticked.connect(self.changed)
        choices = QWidget() if folded else self
        column(self.all, self.ticks, on=choices, margin=4 if folded else 0).setSpacing(3)
        self.all.setVisible(bool(adapter.default_columns_title))
        self.button = self._fold(choices) if folded else None

    def display(self, value: Any, outcome: Outcome | None) -> None:
        self.all.setChecked(value is None)
        if outcome is not None:
            self._defaults = outcome.fitted.columns if value is None else ()
        names = self._adapter.choices(outcome.before) if outcome else self.ticks.names
        # A step that ran and names no default columns, such as dropping duplicates, looks at them all.
        uses_all = self._adapter.default_columns_title and outcome is not None and outcome.step
        ticked = value if value is not None else self._defaults or (names if uses_all else ())
        self.ticks.fill(names, ticked, outcome.before.title_of if outcome else str)
        if self.button:
            self.button.setText(escape_ampersands(self._summary(value) or tr("Choose…")))

    def _summary(self, picked: Sequence[str] | None) -> str:
        if picked is None:
            return tr(self._adapter.default_columns_title)
        if len(picked) > 1:
            return tr("{count:# column|# columns}", count=len(picked))
        return shortened("".join(picked), 24)

    def _fold(self, choices: QWidget) -> QPushButton:
        opener = named(QPushButton(), tr("Choose the columns"))
        drop_down(opener, choices, self.ticks.search)
        row(opener, on=self)
        return opener


class ColumnListEditor(Editor):
    wide = True

    def __init__(self, option: Option) -> None:
        super().__init__()
        self._names: list[str] = []
        self.ticks = TickList(option.title, 5)
        self.list = self.ticks.list
        self.ticks.ticked.connect(lambda names: self.changed.emit(list(names)))
        hint = tr("If none is ticked: {meaning}", meaning=option.blank) if option.blank else ""
        self.blank = label(hint, "muted", wrap=True)
        column(label(option.title), self.ticks, self.blank, on=self).setSpacing(3)

    def follow(self, stage: Stage, picked: Sequence[str]) -> None:
        self._names = list(stage.columns)

    def display(self, value: Any, outcome: Outcome | None) -> None:
        ticked = editable_texts(value)
        self.ticks.fill(self._names, ticked)
        self.blank.setVisible(bool(self.blank.text()) and not ticked)
