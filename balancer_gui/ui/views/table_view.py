"""The Table tab: the rows, to sort, filter, select and copy."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QPoint, QRect, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeySequence, QMouseEvent, QPainter
from PySide6.QtWidgets import QAbstractItemView, QApplication, QCheckBox, QHeaderView, QTableView

from ...engine.result import Result
from ...engine.stages.lookup import part_codes
from ...engine.stages.stage import PARTS
from ...messages import counted
from ...numerics.arrays import Ints
from ...numerics.progress import Progress
from ...tables.writing import Dialect, clipboard_text
from ...view_data.comparison import sides
from ...view_data.table_rows import LEADING, Listing, Order, listing_of
from ..context_menus.column_search import ColumnSearch
from ..searching import Picker
from ..state.document import Document
from ..theme import colours
from ..widgets import (
    ARROW_WIDTH,
    DELETE_KEYS,
    SORT_KEYS,
    STRETCH,
    button,
    column,
    label,
    named,
    row,
    shortcut,
)
from ..workers import Worker
from .table_model import TableModel
from .view import View

_ORIGINS = {
    "Real and new rows": ("real", "new"),
    "Real rows": ("real",),
    "New rows": ("new",),
    "Removed rows": ("removed",),
    "Held-out rows": ("test",),
}
_MOST_FITTED = 200
_HOW_TO_REMOVE = "Rows are removed by a rule, which the recipe can repeat: right-click a cell."
_GRIP = 4
"""At a section's edge, for dragging it wider."""


class TableView(View):
    menu_requested = Signal(list, QPoint)
    cell_menu_requested = Signal(str, object, QPoint)
    """The column's name, the row's id, and where to show the menu."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._dialect = Dialect()
        self._order, self._selecting, self._copier = Order(), False, Worker(self)
        self._copier.refused.connect(document.refused)
        self.model, self.grid = TableModel(self), named(QTableView(wordWrap=False), "Rows")
        self.origin = Picker("Origin", lambda parts: self._change(parts=parts), letters=14)
        self.origin.offer(_ORIGINS.items(), self._order.parts)
        self.classes = Picker("Class", lambda one: self._change(label=one))
        self.only_selected = QCheckBox("Only selected")
        self.only_selected.toggled.connect(self.refresh)
        self.count, self.copy_button = label(look="muted"), button("Copy", self._copy)
        self._set_up_grid()
        self.search = ColumnSearch()
        self.search.setMaximumWidth(300)
        self.search.box.textChanged.connect(lambda wanted: self._change(search=wanted))
        self.search.menu_requested.connect(self.menu_requested)
        filters = row(
            self.search, self.origin, self.classes, self.only_selected, STRETCH, self.count, self.copy_button
        )
        column(filters, self.grid, on=self).setContentsMargins(0, 6, 0, 0)
        document.selection_changed.connect(self._follow_selection)
        document.opened.connect(self._forget_table)

    def _set_up_grid(self) -> None:
        grid, header = self.grid, TableHeader(Qt.Orientation.Horizontal)
        grid.setHorizontalHeader(header)
        grid.setModel(self.model)
        grid.setTabKeyNavigation(False)
        grid.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        grid.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        grid.verticalHeader().hide()
        grid.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        grid.selectionModel().selectionChanged.connect(self._select)
        header.setSectionsClickable(True)
        header.setDefaultSectionSize(self.fontMetrics().horizontalAdvance("0" * 15))
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._sort)
        header.menu_requested.connect(self._offer_for_column)
        grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        grid.customContextMenuRequested.connect(self._offer_for_cell)
        shortcut(QKeySequence.StandardKey.Copy, grid, self._copy)
        shortcut(SORT_KEYS, grid, self._sort_by_current)
        shortcut(DELETE_KEYS, grid, lambda: self.document.message_posted.emit(_HOW_TO_REMOVE))

    def show_result(self, result: Result) -> None:
        stage, self._dialect = sides(result, self.document.viewed)[1].stage, result.dialect
        names = stage.class_names
        self.classes.offer(
            [("All classes", None), *zip(names, range(len(names)), strict=True)], self._order.label
        )
        order = self._order = replace(self._order, label=self.classes.value)
        only = self.document.selection if self.only_selected.isChecked() else None

        def work(progress: Progress) -> Listing:
            listing = listing_of(stage, order, progress)
            return listing if only is None else replace(listing, ids=listing.ids[listing.positions_of(only)])

        self.worker.submit(work, self._show)

    def _show(self, listing: Listing) -> None:
        same_columns = listing.header == self.model.header
        bars = [
            (bar, bar.value()) for bar in (self.grid.horizontalScrollBar(), self.grid.verticalScrollBar())
        ]
        self.model.show(listing)
        self._show_header(listing, same_columns)
        self.copy_button.setEnabled(bool(listing.names))
        self.search.follow(listing.stage, listing.names)
        for bar, value in bars:
            bar.setValue(value if same_columns else 0)
        self.count.setText(counted(len(listing.ids), "row"))
        self._mark_selection()

    def show_selected(self, name: str) -> None:
        """Bring the first selected row's cell in this column into sight, even if the row is held out."""

        def scroll() -> None:
            if len(positions := self._selected_positions()):
                header = self.model.header
                cell = self.model.index(int(positions[0]), header.index(name) if name in header else 0)
                self.grid.selectionModel().setCurrentIndex(cell, QItemSelectionModel.SelectionFlag.NoUpdate)
                self.grid.scrollTo(cell, QAbstractItemView.ScrollHint.PositionAtCenter)
                self.grid.setFocus()

        if (result := self.document.result) is not None and len(self.document.selection):
            stage = sides(result, self.document.viewed)[1].stage
            part = PARTS[part_codes(stage, self.document.selection[:1])[0]]
            self.origin.offer(
                _ORIGINS.items(), parts := next(one for one in _ORIGINS.values() if part in one)
            )
            self.search.box.clear()
            self._change(parts=parts, label=None)
            self.when_drawn(scroll)

    def _show_header(self, listing: Listing, same_columns: bool) -> None:
        header, by = self.grid.horizontalHeader(), self._order.sort_by
        if isinstance(by, str):
            by = len(LEADING) + listing.names.index(by) if by in listing.names else -1
        with QSignalBlocker(header):
            header.setSortIndicator(by, header.sortIndicatorOrder())
        if not same_columns:
            for position, name in enumerate(listing.header[:_MOST_FITTED]):
                wanted = self.fontMetrics().horizontalAdvance(f"▲ {name}") + ARROW_WIDTH + 12
                usual = header.defaultSectionSize() * (1 if position else 2 / 3)
                header.resizeSection(position, min(max(wanted, int(usual)), 260))

    def _offer_for_column(self, position: int, place: QPoint) -> None:
        self.menu_requested.emit([self.model.header[position]], place)

    def _offer_for_cell(self, point: QPoint) -> None:
        index, listing = self.grid.indexAt(point), self.model.listing
        if listing is not None and index.column() >= len(LEADING):
            place = self.grid.viewport().mapToGlobal(point)
            self.cell_menu_requested.emit(
                self.model.header[index.column()], int(listing.ids[index.row()]), place
            )

    def _change(self, **changes: Any) -> None:
        self._order = replace(self._order, **changes)
        self.refresh()

    def _sort(self, position: int, order: Qt.SortOrder) -> None:
        by = position if position < len(LEADING) else self.model.header[position]
        self._change(sort_by=by, descending=order == Qt.SortOrder.DescendingOrder)

    def _sort_by_current(self) -> None:
        position = max(self.grid.currentIndex().column(), 0)
        down = position == self.grid.horizontalHeader().sortIndicatorSection() and not self._order.descending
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
        listing, ids = self.model.listing, self.document.selection
        return listing.positions_of(ids) if listing is not None and len(ids) else ids[:0]

    def _copy(self) -> None:
        """The selected rows, or all that are listed."""
        if (listing := self.model.listing) is None or not listing.names:
            return
        positions = self._selected_positions()
        positions = positions if len(positions) else np.arange(len(listing.ids))

        def work(progress: Progress) -> tuple[str, list[str]]:
            text, notes = clipboard_text(listing.output(positions), self._dialect, progress)
            return text, [note.text for note in notes]

        def done(copied: tuple[str, list[str]]) -> None:
            QApplication.clipboard().setText(copied[0])
            self.document.message_posted.emit(
                " ".join([f"Copied {counted(len(positions), 'row')}.", *copied[1]])
            )

        self._copier.submit(work, done)

    def _forget_table(self) -> None:
        self._order = Order(self._order.parts)
        self.search.box.clear()
        self.grid.horizontalHeader().setSortIndicator(0, Qt.SortOrder.AscendingOrder)


class TableHeader(QHeaderView):
    """Qt's own header asks whether each column is wholly selected, which takes seconds on a large table."""

    menu_requested = Signal(int, QPoint)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x = int(event.position().x())
        position = self.logicalIndexAt(x)
        left = self.sectionViewportPosition(position)
        on_arrow = _GRIP < left + self.sectionSize(position) - x <= ARROW_WIDTH + _GRIP
        if position >= len(LEADING) and (on_arrow or event.button() == Qt.MouseButton.RightButton):
            self.menu_requested.emit(position, self.mapToGlobal(QPoint(left, self.height())))
        else:
            super().mousePressEvent(event)

    def paintSection(self, painter: QPainter, rect: QRect, position: int) -> None:
        name = self.model().headerData(position, self.orientation()) or ""
        down = self.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        arrow = ("▼ " if down else "▲ ") if position == self.sortIndicatorSection() else ""
        painter.fillRect(rect, QColor(colours().window))
        painter.setPen(QColor(colours().line))
        painter.drawPolyline([rect.bottomLeft(), rect.bottomRight(), rect.topRight()])
        if position >= len(LEADING):
            painter.setPen(QColor(colours().muted))
            rect = rect.adjusted(0, 0, -ARROW_WIDTH, 0)
            painter.drawText(
                QRect(rect.right(), rect.top(), ARROW_WIDTH, rect.height()), Qt.AlignmentFlag.AlignCenter, "▾"
            )
        lines = [(arrow + name, colours().ink)]
        if any(self._labels):
            lines.append((self._labels[position], colours().muted))
        height = rect.height() // len(lines)
        for number, (text, colour) in enumerate(lines):
            painter.setPen(QColor(colour))
            painter.drawText(
                QRect(rect.left(), rect.top() + number * height, rect.width(), height),
                Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine,
                self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, rect.width() - 8),
            )

    def sizeHint(self) -> QSize:
        """Variable labels take a second line."""
        return super().sizeHint() + QSize(0, self.fontMetrics().height() * any(self._labels))

    @property
    def _labels(self) -> list[str]:
        model = self.model()
        return model.labels if isinstance(model, TableModel) else []
