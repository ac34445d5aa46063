"""Provides the read-only table of figures, a table model with one row per name, and their shared set-up."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemView,
    QMenu,
    QTableView,
    QTableWidget,
    QTableWidgetItem,
)

from ..messages import Text, tr
from .clipboard import copy_cells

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


class ReadOnlyTable(QTableWidget):
    """This is a table of figures, in which the analyst can select any cells and copy them."""

    def __init__(self, name: Text) -> None:
        super().__init__()
        self._rows: Sequence[Sequence[Text]] = ()
        set_up_grid(self, name, None, self.fontMetrics().height() + 7)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setMaximumSectionSize(340)
        self.horizontalHeader().setStretchLastSection(True)

    def fill(self, rows: Sequence[Sequence[Text]]) -> None:
        """Show these rows, of which the first is the header."""
        self._rows = rows
        self.clearContents()
        self.setRowCount(len(rows[1:]))
        self.setColumnCount(len(rows[0]) if rows else 0)
        self.setHorizontalHeaderLabels(list(map(str, rows[0])) if rows else [])
        for index, cells in enumerate(rows[1:]):
            for position, cell in enumerate(cells):
                self.setItem(index, position, QTableWidgetItem(str(cell)))
        self.resizeColumnsToContents()
        for position in range(self.columnCount() - 1):
            self.setColumnWidth(position, self.columnWidth(position) + 10)

    def rewrite_numbers(self) -> None:
        """Show the cells in the current number format."""
        for index, cells in enumerate(self._rows[1:]):
            for position, cell in enumerate(cells):
                if item := self.item(index, position):
                    item.setText(str(cell))

    def copy_selection(self) -> None:
        """Copy the selected cells, or else the current one. Whole rows come with the header."""
        indexes = self.selectedIndexes() or [self.currentIndex()]
        places = [(index.row(), index.column()) for index in indexes if index.isValid()]
        texts = {(row, column): self._cell(row, column) for row, column in places}
        rows = sorted({row for row, _ in texts})
        columns = sorted({column for _, column in texts})
        copied = [[texts.get((row, column), "") for column in columns] for row in rows]
        if has_header := len(texts) == len(rows) * self.columnCount() > 1:
            copied.insert(0, [str(title) for title in self._rows[0]])
        if copied:
            copy_cells(copied, has_header)

    def _cell(self, row: int, column: int) -> Text:
        cells = self._rows[row + 1]
        return cells[column] if column < len(cells) else ""

    def copy_all(self) -> None:
        copy_cells(
            [[*cells, *[""] * (self.columnCount() - len(cells))] for cells in self._rows], has_header=True
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_selection()
        elif event.key() == Qt.Key.Key_Space and event.modifiers() == Qt.KeyboardModifier.ShiftModifier:
            self._select_whole_rows()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not self.rowCount():
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction(tr("Copy"), self.copy_selection)
        menu.addAction(tr("Copy the table"), self.copy_all)
        menu.addAction(tr("Select whole rows"), self._select_whole_rows)
        menu.addAction(tr("Select all"), self.selectAll)
        menu.popup(event.globalPos())

    def _select_whole_rows(self) -> None:
        """Widen the selection, as Shift+Space does in a spreadsheet."""
        flags = QItemSelectionModel.SelectionFlag.Select | QItemSelectionModel.SelectionFlag.Rows
        self.selectionModel().select(self.selectionModel().selection(), flags)
        self.selectionModel().select(self.currentIndex(), flags)

    def fit_height(self, most_rows: int) -> None:
        rows = min(self.rowCount(), most_rows) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(rows + self.horizontalHeader().sizeHint().height() + 18)
