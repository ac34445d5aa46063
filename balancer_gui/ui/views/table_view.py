"""Shows the Table tab: a grid of rows to sort, filter, select and copy, with menus on columns and cells."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from cachetools import LRUCache
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QObject,
    QPoint,
    QRect,
    QSignalBlocker,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeySequence, QMouseEvent, QPainter
from PySide6.QtWidgets import QAbstractItemView, QCheckBox, QHeaderView, QTableView

from ...batches.batch import NUMERIC_KINDS
from ...engine.result import Result
from ...engine.stages.lookup import part_codes
from ...engine.stages.stage import PARTS, Part
from ...messages import Message, Note, alphabetical, shortened, tr
from ...numerics import arrow
from ...numerics.arrays import Flags, Ints
from ...numerics.progress import Progress
from ...tables.writing import Dialect, clipboard_text
from ...view_data.comparison import sides
from ...view_data.table_rows import LEADING_HEADERS, RowListing, RowQuery, listing_of
from ..clipboard import copy_delimited
from ..grids import Index, set_up_grid
from ..searching import ColumnSearch, Picker
from ..state.document import Document
from ..theme import colours
from ..widgets import (
    ARROW_WIDTH,
    DELETE_KEYS,
    SORT_KEYS,
    STRETCH,
    FoldButton,
    button,
    column,
    label,
    row,
    shortcut,
    tooltip,
)
from ..workers import Worker
from .figures_views import RowFlowView
from .view import View

_PAGE_ROWS = 64
_ROW_MEANING = Message(
    "This is the row's number in the file. Added rows are numbered after the last row of the file."
)
_Role = Qt.ItemDataRole
_DISPLAY = _Role.DisplayRole.value
_ALIGNMENT = _Role.TextAlignmentRole.value
_BACKGROUND = _Role.BackgroundRole.value
_FOREGROUND = _Role.ForegroundRole.value
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_ORIGINS: dict[Message, tuple[Part, ...]] = {
    Message("Real and added rows"): ("real", "new"),
    Message("Real rows"): ("real",),
    Message("Added rows"): ("new",),
    Message("Removed rows"): ("removed",),
    Message("Test rows"): ("test",),
}
_MOST_RESIZED_COLUMNS = 200
_HOW_TO_REMOVE = Message("To remove rows, right-click a cell and choose a rule.")
_GRIP = 4
"""These pixels at the edge of a column's header are for dragging it wider."""


class TableModel(QAbstractTableModel):
    """Gives Qt the cells of a `RowListing`, which it fetches a page at a time."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.listing: RowListing | None = None
        self.header: list[str] = []
        self.labels: list[str] = []
        """These are the variable labels, which stand under the names in the header."""
        self._numeric: list[bool] = []
        self._marked: Flags = np.zeros(0, bool)
        self._pages: LRUCache[tuple[int, int], list[str]] = LRUCache(500)

    def show(self, listing: RowListing) -> None:
        self.beginResetModel()
        self.listing = listing
        self.header = list(map(str, listing.header))
        self._marked = np.zeros(len(listing.ids), bool)
        names = listing.names
        self._numeric = [True, False, *(listing.stage.columns[name].kind in NUMERIC_KINDS for name in names)]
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
        if orientation != Qt.Orientation.Horizontal or section >= len(self.header):
            return None
        if role == _Role.ToolTipRole.value:
            title = ": ".join(filter(None, [self.header[section], self.labels[section]]))
            return tooltip(title if section else _ROW_MEANING)
        return self.header[section] if role == _DISPLAY else None

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY and self.listing is not None:
            page, line = divmod(index.row(), _PAGE_ROWS)
            if (key := (page, index.column())) not in self._pages:
                cells = self.listing.cells(slice(page * _PAGE_ROWS, (page + 1) * _PAGE_ROWS), index.column())
                self._pages[key] = [shortened(str(cell), 200) for cell in cells]
            return self._pages[key][line]
        if role == _ALIGNMENT:
            return _RIGHT if self._numeric[index.column()] else _LEFT
        if role == _BACKGROUND and self._marked[index.row()]:
            return QColor(colours().chosen)
        if role == _FOREGROUND and index.column() < len(LEADING_HEADERS):
            return QColor(colours().muted)
        return None


class TableView(View):
    menu_requested = Signal(list, QPoint)
    cell_menu_requested = Signal(str, object, QPoint)
    """It carries the column's name, the row's id, and where to show the menu."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._dialect = Dialect()
        self._query = RowQuery()
        self._selecting = False
        self._copier = Worker(self)
        self._copier.refused.connect(document.refused)
        self.model = TableModel(self)
        self.grid = QTableView()
        self.origin = Picker(tr("Origin"), lambda parts: self._change(parts=parts), letters=18)
        self.origin.offer(_ORIGINS.items(), self._query.parts)
        self.classes = Picker(tr("Class"), lambda code: self._change(label=code))
        self.only_selected = QCheckBox(tr("Selected only"))
        self.only_selected.toggled.connect(self.refresh)
        self.count = label(style="muted")
        self.copy_button = button(tr("Copy rows"), self._copy)
        self.copy_button.setToolTip(
            tooltip(tr("Copies the selected rows, or all listed rows if none is selected."))
        )
        self._set_up_grid()
        self.search = ColumnSearch()
        self.search.setMaximumWidth(300)
        self.search.box.textChanged.connect(lambda wanted: self._change(search=wanted))
        self.search.menu_requested.connect(self.menu_requested)
        filters = self.search, self.origin, self.classes, self.only_selected
        self.row_flow = RowFlowView(document)
        self.row_flow.setFixedHeight(13 * self.fontMetrics().height())
        self.row_flow_fold = FoldButton(tr("Row flow"), self.row_flow)
        self.row_flow_fold.setToolTip(
            tooltip(tr("Counts the rows that were read, removed, set aside and added."))
        )
        foot = row(self.count, self.row_flow_fold, STRETCH, self.copy_button)
        column(
            row(*filters, STRETCH), self.grid, foot, self.row_flow, on=self, grow=self.grid
        ).setContentsMargins(0, 6, 0, 0)
        document.selection_changed.connect(self._follow_selection)
        document.opened.connect(self._forget_table)

    def _set_up_grid(self) -> None:
        grid = self.grid
        header = TableHeader(Qt.Orientation.Horizontal)
        grid.setHorizontalHeader(header)
        set_up_grid(grid, tr("Rows"), self.model, self.fontMetrics().height() + 6)
        grid.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        grid.selectionModel().selectionChanged.connect(self._select)
        header.setSectionsClickable(True)
        header.setDefaultSectionSize(self.fontMetrics().horizontalAdvance("0" * 15))
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._sort)
        header.menu_requested.connect(self.menu_requested)
        grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        grid.customContextMenuRequested.connect(self._request_cell_menu)
        shortcut(QKeySequence.StandardKey.Copy, grid, self._copy)
        shortcut(SORT_KEYS, grid, self._sort_by_current)
        shortcut(DELETE_KEYS, grid, lambda: self.document.message_posted.emit(str(_HOW_TO_REMOVE)))

    def show_result(self, result: Result) -> None:
        stage = sides(result, self.document.viewed_step)[1].stage
        self._dialect = result.dialect
        classes = [(name, code) for code, name in enumerate(stage.class_names)]
        if (target := stage.target) and arrow.is_text(target.base.values) and not target.is_ordinal:
            classes.sort(key=lambda choice: alphabetical(choice[0]))
        self.classes.offer([(tr("All classes"), None), *classes], self._query.label)
        query = self._query = replace(self._query, label=self.classes.value)
        only = self.document.selection if self.only_selected.isChecked() else None

        def work(progress: Progress) -> RowListing:
            listing = listing_of(stage, query, progress)
            return listing if only is None else replace(listing, ids=listing.ids[listing.positions_of(only)])

        self.worker.submit(work, self._show)

    def _show(self, listing: RowListing) -> None:
        same_columns = self.model.listing is not None and listing.names == self.model.listing.names
        bars = {bar: bar.value() for bar in (self.grid.horizontalScrollBar(), self.grid.verticalScrollBar())}
        self.model.show(listing)
        self._show_header(same_columns)
        self.copy_button.setEnabled(bool(listing.names))
        self.search.follow(listing.stage, listing.names)
        for bar, value in bars.items():
            bar.setValue(value if same_columns else 0)
        self.count.setText(tr("{count:# row|# rows}", count=len(listing.ids)))
        self._mark_selection()

    def show_selected(self, name: str) -> None:
        """Bring the first selected row's cell in this column into sight, even if it is a test row."""

        def scroll() -> None:
            if len(positions := self._selected_positions()):
                cell = self.model.index(int(positions[0]), max(self._section_of(name), 0))
                self.grid.selectionModel().setCurrentIndex(cell, QItemSelectionModel.SelectionFlag.NoUpdate)
                self.grid.scrollTo(cell, QAbstractItemView.ScrollHint.PositionAtCenter)
                self.grid.setFocus()

        if (result := self.document.result) is not None and len(self.document.selection):
            stage = sides(result, self.document.viewed_step)[1].stage
            part = PARTS[part_codes(stage, self.document.selection[:1])[0]]
            parts = next(parts for parts in _ORIGINS.values() if part in parts)
            self.origin.offer(_ORIGINS.items(), parts)
            self.search.box.clear()
            self._change(parts=parts, label=None)
            self.when_drawn(scroll)

    def _section_of(self, name: str) -> int:
        """Return the column's position in the grid, or -1 if it is not listed."""
        names = self.model.listing.names if self.model.listing else []
        return len(LEADING_HEADERS) + names.index(name) if name in names else -1

    def _show_header(self, same_columns: bool) -> None:
        header = self.grid.horizontalHeader()
        by = self._query.sort_by
        with QSignalBlocker(header):
            section = self._section_of(by) if isinstance(by, str) else by
            header.setSortIndicator(section, header.sortIndicatorOrder())
        if not same_columns:
            for position, name in enumerate(self.model.header[:_MOST_RESIZED_COLUMNS]):
                wanted = self.fontMetrics().horizontalAdvance(f"▲ {name}") + ARROW_WIDTH + 12
                usual = header.defaultSectionSize() * (1 if position else 2 / 3)
                header.resizeSection(position, min(max(wanted, int(usual)), 260))

    def _request_cell_menu(self, point: QPoint) -> None:
        index = self.grid.indexAt(point)
        listing = self.model.listing
        if listing is not None and index.column() >= len(LEADING_HEADERS):
            place = self.grid.viewport().mapToGlobal(point)
            name = self.model.header[index.column()]
            self.cell_menu_requested.emit(name, int(listing.ids[index.row()]), place)

    def _change(self, **changes: Any) -> None:
        self._query = replace(self._query, **changes)
        self.refresh()

    def _sort(self, position: int, order: Qt.SortOrder) -> None:
        by = position if position < len(LEADING_HEADERS) else self.model.header[position]
        self._change(sort_by=by, descending=order == Qt.SortOrder.DescendingOrder)

    def _sort_by_current(self) -> None:
        position = max(self.grid.currentIndex().column(), 0)
        down = position == self.grid.horizontalHeader().sortIndicatorSection() and not self._query.descending
        order = Qt.SortOrder.DescendingOrder if down else Qt.SortOrder.AscendingOrder
        self.grid.horizontalHeader().setSortIndicator(position, order)

    def _select(self) -> None:
        if self.model.listing is not None and not self._selecting:
            chosen = np.zeros(self.model.listing.stage.lineage.next_id, bool)
            for span in self.grid.selectionModel().selection().toList():
                chosen[self.model.listing.ids[span.top() : span.bottom() + 1]] = True
            self._selecting = True
            self.model.mark(np.empty(0, np.intp))
            self.document.select(np.flatnonzero(chosen))
            self._selecting = False
            self.grid.viewport().update()

    def _follow_selection(self) -> None:
        if not self._selecting:
            if self.isVisible() and not self.only_selected.isChecked():
                self._mark_selection()
            else:
                self.refresh()

    def _mark_selection(self) -> None:
        positions = self._selected_positions()
        self._selecting = True
        self.grid.clearSelection()
        self.model.mark(positions)
        if len(positions):
            first = self.model.index(int(positions[0]), max(self.grid.columnAt(0), 0))
            self.grid.selectionModel().setCurrentIndex(first, QItemSelectionModel.SelectionFlag.NoUpdate)
        self._selecting = False
        self.grid.viewport().update()

    def _selected_positions(self) -> Ints:
        listing = self.model.listing
        ids = self.document.selection
        return listing.positions_of(ids) if listing is not None and len(ids) else ids[:0]

    def _copy(self) -> None:
        """Copy the selected rows, or all the listed ones if none is selected."""
        if (listing := self.model.listing) is None or not listing.names:
            return
        positions = self._selected_positions()
        positions = positions if len(positions) else np.arange(len(listing.ids))

        def done(copied: tuple[str, Sequence[Note]]) -> None:
            text, notes = copied
            copy_delimited(text)
            summary = Message("Copied {count:# row|# rows}.", count=len(positions))
            self.document.message_posted.emit(str(Message.join([summary, *(note.message for note in notes)])))

        self._copier.submit(
            lambda progress: clipboard_text(listing.output(positions), self._dialect, progress), done
        )

    def _forget_table(self) -> None:
        self._query = RowQuery(self._query.parts)
        self.search.box.clear()
        self.grid.horizontalHeader().setSortIndicator(0, Qt.SortOrder.AscendingOrder)


class TableHeader(QHeaderView):
    """Paints its own sections, with menu arrows. Qt's header takes seconds to check a large selection."""

    menu_requested = Signal(list, QPoint)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x = int(event.position().x())
        position = self.logicalIndexAt(x)
        left = self.sectionViewportPosition(position)
        on_arrow = _GRIP < left + self.sectionSize(position) - x <= ARROW_WIDTH + _GRIP
        if position >= len(LEADING_HEADERS) and (on_arrow or event.button() == Qt.MouseButton.RightButton):
            name = self.model().headerData(position, self.orientation())
            self.menu_requested.emit([name], self.mapToGlobal(QPoint(left, self.height())))
        else:
            super().mousePressEvent(event)

    def paintSection(self, painter: QPainter, rect: QRect, position: int) -> None:
        name = self.model().headerData(position, self.orientation()) or ""
        down = self.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        arrow = ("▼ " if down else "▲ ") if position == self.sortIndicatorSection() else ""
        painter.fillRect(rect, QColor(colours().window))
        painter.setPen(QColor(colours().line))
        painter.drawPolyline([rect.bottomLeft(), rect.bottomRight(), rect.topRight()])
        if position >= len(LEADING_HEADERS):
            painter.setPen(QColor(colours().muted))
            rect = rect.adjusted(0, 0, -ARROW_WIDTH, 0)
            end = QRect(rect.right(), rect.top(), ARROW_WIDTH, rect.height())
            painter.drawText(end, Qt.AlignmentFlag.AlignCenter, "▾")
        lines = [(arrow + name, colours().ink)]
        if any(self._labels):
            lines.append((self._labels[position], colours().muted))
        height = rect.height() // len(lines)
        for number, (text, colour) in enumerate(lines):
            painter.setPen(QColor(colour))
            box = QRect(rect.left(), rect.top() + number * height, rect.width(), height)
            elided = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, rect.width() - 8)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, elided)

    def sizeHint(self) -> QSize:
        """Variable labels take a second line."""
        return super().sizeHint() + QSize(0, self.fontMetrics().height() * any(self._labels))

    @property
    def _labels(self) -> list[str]:
        model = self.model()
        return model.labels if isinstance(model, TableModel) else []
