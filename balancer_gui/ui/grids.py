"""Provides a Qt table model with one row per name, and the set-up that the window's table views share."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QTableView

from ..messages import Text

Index: TypeAlias = QModelIndex | QPersistentModelIndex


class NamesModel(QAbstractTableModel):
    def __init__(self, parent: QObject, titles: Sequence[Text]) -> None:
        super().__init__(parent)
        self.names: list[str] = []
        self._titles = titles

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.names)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_title = orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return str(self._titles[section]) if is_title else None


def set_up_grid(grid: QTableView, name: Text, model: QAbstractTableModel | None, row_height: int) -> None:
    """Show the model, or a widget's own items, in rows of one line, which are selected whole."""
    grid.setAccessibleName(str(name))
    if model is not None:
        grid.setModel(model)
    grid.setWordWrap(False)
    grid.setTabKeyNavigation(False)
    grid.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    grid.verticalHeader().hide()
    grid.verticalHeader().setDefaultSectionSize(row_height)
