"""Provides search boxes, and `Picker`, the window's drop-down list, which gains a search box when long.

The search box for columns has a button that opens the menu of all those found.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from PySide6.QtCore import QModelIndex, QPoint, QRegularExpression, QSortFilterProxyModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QComboBox, QFrame, QLineEdit, QListView, QWidget

from ..engine.stages.stage import Stage
from ..messages import Text, tr
from .widgets import button, column, named, row, show_below, tooltip

MIN_ITEMS_FOR_SEARCH = 8
"""A list gets a search box from this many items on. A shorter one can be read at a glance."""

_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class SearchBox(QLineEdit):
    def __init__(self, name: Text, results: QListView | None = None) -> None:
        """If a list of `results` is given, the arrow keys move its current item."""
        super().__init__(placeholderText=str(name), clearButtonEnabled=True)
        self.setAccessibleName(str(name))
        self._list = results

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._list is not None and event.key() in _LIST_KEYS:
            QApplication.sendEvent(self._list, event)
        elif event.key() == Qt.Key.Key_Escape and self.text() and self._list is None:
            self.clear()
        else:
            super().keyPressEvent(event)


class Picker(QComboBox):
    """This is a drop-down list of values. Only the analyst's own choice calls `picked`."""

    def __init__(self, name: Text, picked: Callable[[Any], object], letters: int = 10) -> None:
        super().__init__(minimumContentsLength=letters, maxVisibleItems=20)
        self._choices: list[tuple[str, Any]] = []
        self.setAccessibleName(str(name))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.currentIndexChanged.connect(lambda index: picked(self._choices[index][1]))

    def offer(self, choices: Iterable[tuple[Text, Any]], current: Any) -> None:
        self.blockSignals(True)
        if (shown := [(str(text), value) for text, value in choices]) != self._choices:
            self._choices = shown
            self.clear()
            self.addItems([text for text, _ in shown])
        self.setCurrentIndex(next((index for index, (_, value) in enumerate(shown) if value == current), 0))
        self.blockSignals(False)

    def showPopup(self) -> None:
        if self.count() < MIN_ITEMS_FOR_SEARCH:
            self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 500))
            super().showPopup()
        else:
            show_below(PickerPopup(self), self)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Ignore the wheel, so that scrolling a form changes no choice."""
        event.ignore()

    @property
    def value(self) -> Any:
        return self._choices[self.currentIndex()][1] if self._choices else None


class PickerPopup(QFrame):
    def __init__(self, picker: Picker) -> None:
        super().__init__(picker, Qt.WindowType.Popup, frameShape=QFrame.Shape.StyledPanel)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)  # A click on the picker would open it again.
        self._picker = picker
        self._matches = QSortFilterProxyModel(self)
        self._matches.setSourceModel(picker.model())
        self.list = named(QListView(uniformItemSizes=True), picker.accessibleName())
        self.list.setModel(self._matches)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.search = SearchBox(tr("Search"), self.list)
        column(self.search, self.list, on=self, margin=4, spacing=4)
        list_height = min(picker.count(), 16) * self.list.sizeHintForRow(0)
        self.resize(max(picker.width(), 300), list_height + self.search.sizeHint().height() + 20)
        self.list.setCurrentIndex(self._matches.index(picker.currentIndex(), 0))
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(lambda: self._pick(self.list.currentIndex()))
        self.list.clicked.connect(self._pick)
        self.list.activated.connect(self._pick)
        self.search.setFocus()

    def _filter(self, search: str) -> None:
        words = "".join(f"(?=.*{QRegularExpression.escape(word)})" for word in search.split())
        self._matches.setFilterRegularExpression(f"(?is)^{words}")
        exact = self._picker.findText(search.strip(), Qt.MatchFlag.MatchFixedString)
        best = self._matches.mapFromSource(self._picker.model().index(exact, 0))
        self.list.setCurrentIndex(best if best.isValid() else self._matches.index(0, 0))

    def _pick(self, index: QModelIndex) -> None:
        if index.isValid() and self.isVisible():
            self.close()
            self._picker.setCurrentIndex(self._matches.mapToSource(index).row())


class ColumnSearch(QWidget):
    menu_requested = Signal(list, QPoint)

    def __init__(self) -> None:
        super().__init__()
        self._names: list[str] = []
        self.box = SearchBox(tr("Search columns"))
        self.menu_button = named(button("", self._ask_for_menu), tr("Change these columns"))
        hint = tr("Drop, fill, encode or normalise these columns together. The target is not changed.")
        self.menu_button.setToolTip(tooltip(hint))
        titles = (tr("{count} selected ▾", count="000"), tr("All columns ▾"))
        self.menu_button.setMinimumWidth(max(map(self.fontMetrics().horizontalAdvance, titles)) + 16)
        self.box.returnPressed.connect(self.menu_button.click)
        row(self.box, self.menu_button, on=self, grow=self.box)

    def follow(self, stage: Stage, found: Sequence[str], selected: Sequence[str] = ()) -> None:
        is_selection = len(selected) > 1
        names = selected if is_selection else found
        self._names = [name for name in names if stage.columns[name].role != "target"]
        count = len(self._names)
        if is_selection:
            self.menu_button.setText(tr("{count} selected ▾", count=count))
        else:
            self.menu_button.setText(
                tr("{count} found ▾" if self.box.text().strip() else "All columns ▾", count=count)
            )
        self.menu_button.setEnabled(bool(self._names))

    def _ask_for_menu(self) -> None:
        self.menu_requested.emit(
            self._names, self.menu_button.mapToGlobal(self.menu_button.rect().bottomLeft())
        )
