"""A Listing as Qt's table view asks for it."""

from typing import Any, TypeAlias

import numpy as np
from cachetools import LRUCache
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor

from ...batches.batch import NUMERIC
from ...messages import shortened
from ...numerics.arrays import Flags, Ints
from ...view_data.table_rows import LEADING, Listing
from ..theme import colours
from ..widgets import tooltip

Index: TypeAlias = QModelIndex | QPersistentModelIndex

_PAGE = 64
_ROW_MEANING = "The row's number in the file, as a spreadsheet shows it. New rows go on from the last."
_Role = Qt.ItemDataRole
_DISPLAY, _ALIGNMENT, _BACKGROUND, _FOREGROUND = (
    role.value
    for role in (_Role.DisplayRole, _Role.TextAlignmentRole, _Role.BackgroundRole, _Role.ForegroundRole)
)
_LEFT, _RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)


class TableModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.listing: Listing | None = None
        self.header: list[str] = []
        self.labels: list[str] = []
        """The variable label under each name in the header."""
        self._numeric: list[bool] = []
        self._marked: Flags = np.zeros(0, bool)
        self._pages: LRUCache[tuple[int, int], list[str]] = LRUCache(500)

    def show(self, listing: Listing) -> None:
        self.beginResetModel()
        self.listing, self.header, self._marked = listing, listing.header, np.zeros(len(listing.ids), bool)
        names = self.header[len(LEADING) :]
        self._numeric = [True, False, *(listing.stage.columns[name].kind in NUMERIC for name in names)]
        self.labels = ["", "", *(listing.stage.columns[name].label for name in names)]
        self._pages.clear()
        self.endResetModel()

    def mark(self, positions: Ints) -> None:
        """Tint rows. Qt's own selection is too slow for many scattered ones."""
        self._marked[:] = False
        self._marked[positions] = True

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._marked)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.header)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY and orientation == Qt.Orientation.Horizontal and section < len(self.header):
            return self.header[section]
        if (
            role == _Role.ToolTipRole.value
            and orientation == Qt.Orientation.Horizontal
            and section < len(self.header)
        ):
            return tooltip(
                ": ".join(filter(None, [self.header[section], self.labels[section]]))
                if section
                else _ROW_MEANING
            )
        return None

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY and self.listing is not None:
            page, line = divmod(index.row(), _PAGE)
            if (key := (page, index.column())) not in self._pages:
                cells = self.listing.cells(slice(page * _PAGE, (page + 1) * _PAGE), index.column())
                self._pages[key] = [shortened(cell, 200) for cell in cells]
            return self._pages[key][line]
        if role == _ALIGNMENT:
            return _RIGHT if self._numeric[index.column()] else _LEFT
        if role == _BACKGROUND and self._marked[index.row()]:
            return QColor(colours().chosen)
        if role == _FOREGROUND and index.column() < len(LEADING):
            return QColor(colours().muted)
        return None
