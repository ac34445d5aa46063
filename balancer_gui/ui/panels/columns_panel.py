"""The target, and each column's kind and role."""

from typing import Any, TypeAlias, get_args

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QMenu, QTableView, QWidget

from ...api.phrases import counted
from ...api.preparing.batch import Kind, Role
from ...engine.stages.stage import Stage
from ..state.document import Document
from ..theme import colours
from ..widgets import STRETCH, Picker, column, label, named, row, tooltip

Index: TypeAlias = QModelIndex | QPersistentModelIndex

_HEADER = ("Name", "Kind", "Role")
_SETTINGS_BY_COLUMN = ((), ("kind",), ("role",))
_MEANINGS = {
    "number": "measurements, with fractions",
    "integer": "whole numbers; new rows are rounded",
    "category": "labels or flags; new rows copy them",
    "text": "IDs or free text; only carried along",
    "date": "dates or times; only carried along",
    "feature": "takes part in balancing and normalising",
    "target": "holds the classes to balance",
    "carried": "kept in real rows, and empty in new rows",
}


class _Model(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.table: Stage | None = None
        self.names: list[str] = []

    def show(self, table: Stage) -> None:
        if list(table.columns) == self.names:  # Keep the scroll position and the selection.
            self.table = table
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.names) - 1, 2))
        else:
            self.beginResetModel()
            self.table, self.names = table, list(table.columns)
            self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.names)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(_HEADER)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        return _HEADER[section] if across and role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        assert self.table is not None
        name = self.names[index.row()]
        one = self.table.columns[name]
        text = (name, one.kind, one.role)[index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{text} ▾" if index.column() else text
        if role == Qt.ItemDataRole.ToolTipRole:
            gaps = f"{name}: {counted(one.untouched.missing, 'missing value')}"
            return tooltip(f"{text.capitalize()}: {_MEANINGS[text]}." if index.column() else gaps)
        if role == Qt.ItemDataRole.ForegroundRole and one.role == "carried":
            return QColor(colours().muted)
        return None


class ColumnsPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._model = document, _Model(self)
        self.target = Picker("Target", self._set_target, letters=14)
        self.target.setToolTip(tooltip("The column that holds the classes to balance."))
        self.list = view = named(QTableView(showGrid=False, wordWrap=False), "Columns")
        view.setModel(self._model)
        view.setTabKeyNavigation(False)
        view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = view.horizontalHeader()
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setDefaultSectionSize(self.fontMetrics().horizontalAdvance("category ▾") + 14)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.customContextMenuRequested.connect(lambda at: self._offer(view.indexAt(at), ("kind", "role")))
        view.clicked.connect(lambda index: self._offer(index, _SETTINGS_BY_COLUMN[index.column()]))
        view.activated.connect(lambda index: self._offer(index, ("kind", "role")))
        self.menu = QMenu(self)
        heading = row(label("Columns", "heading"), STRETCH, label("Target"), self.target)
        column(heading, view, on=self)
        document.result_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        if self._document.result is not None:
            table = self._document.result.opened
            if table is not self._model.table:
                self._model.show(table)
            choices = [("(none)", None), *((name, name) for name in table.columns)]
            self.target.offer(choices, table.target.name if table.target else None)

    def _set_target(self, name: str | None) -> None:
        self._document.edit(
            self._document.recipe.but(target=name, guess_target=False), "the choice of target"
        )

    def _offer(self, index: QModelIndex, settings: tuple[str, ...]) -> None:
        table = self._model.table
        if table is None or not index.isValid() or not settings:
            return
        name = self._model.names[index.row()]
        self.menu.clear()
        for setting in settings:
            current = table.columns[name].kind if setting == "kind" else table.columns[name].role
            self.menu.addSeparator()
            for value in get_args(Kind if setting == "kind" else Role):
                action = self.menu.addAction(f"{value.capitalize()}: {_MEANINGS[value]}")
                action.setCheckable(True)
                action.setChecked(value == current)
                action.triggered.connect(lambda _=False, s=setting, v=value: self._change(name, s, v))
        self.menu.popup(self.list.viewport().mapToGlobal(self.list.visualRect(index).bottomLeft()))

    def _change(self, clicked: str, setting: str, value: Any) -> None:
        """A change to one of several selected columns is made to them all."""
        assert self._model.table is not None
        selected = [self._model.names[index.row()] for index in self.list.selectionModel().selectedRows()]
        target = self._model.table.target
        # Held fast, so that changing one column never makes the guess jump to another.
        recipe = self._document.recipe.but(target=target.name if target else None, guess_target=False)
        names = selected if clicked in selected and value != "target" else [clicked]
        for name in names:
            recipe = (
                recipe.with_column(name, kind=value) if setting == "kind" else recipe.with_role(name, value)
            )
        self._document.edit(recipe, f"the change of {setting}")
