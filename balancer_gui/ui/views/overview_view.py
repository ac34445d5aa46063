"""The Overview tab: every column at a glance, to search, sort, select and act on."""

from collections.abc import Mapping
from itertools import groupby

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QSizePolicy, QTableView

from ...engine.result import Result
from ...messages import counted
from ...numerics.progress import Progress
from ...view_data.comparison import sides
from ...view_data.overview.column_profile import LONG_COLUMN
from ...view_data.overview.survey import Survey
from ..context_menus.column_search import ColumnSearch
from ..plots.legend import Legend
from ..state.document import Document
from ..theme import colours
from ..widgets import DELETE_KEYS, SORT_KEYS, column, copy_cell, label, named, row, selected_rows, shortcut
from .overview_model import OverviewField, OverviewModel
from .overview_painting import OverviewDelegate, OverviewHeader
from .view import View

_Field, _Key, _Select = OverviewField, Qt.Key, QItemSelectionModel.SelectionFlag
_FIRST_SECONDS, _LATER_SECONDS = 0.05, 0.4
_GREATEST_FIRST = (_Field.GAPS, _Field.DISTINCT, _Field.STRENGTH)
_CLICKS = (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonRelease)
_WIDEST = {
    _Field.POSITION: "0000",
    _Field.NAME: "0" * 21,
    _Field.KIND: "category",
    _Field.ROLE: "feature",
    _Field.GAPS: "0,000 (0.0%)",
    _Field.DISTINCT: "Distinct ▼",
    _Field.STRENGTH: "00000000 0.00 almost fully",
}


class OverviewView(View):
    menu_requested = Signal(list, QPoint)
    """The selected columns' names, with the clicked one first, and where on the screen to show the menu."""
    drop_requested = Signal(list)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._sort_by, self._descending, self._request = _Field.POSITION, False, object()
        self.model, self.legend, self.count = OverviewModel(self), Legend(), label(look="muted")
        self.grid = named(QTableView(showGrid=False, wordWrap=False), "Overview of the columns")
        self._delegate = OverviewDelegate(self.grid, self.model)
        self.column_search = ColumnSearch()
        self.column_search.setFixedWidth(340)
        self.column_search.menu_requested.connect(self.menu_requested)
        self.search = self.column_search.box
        self.search.textChanged.connect(self._list_from_top)
        self.count.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.legend.changed.connect(self._follow_legend)
        self._set_up_grid()
        top = row(self.column_search, self.count)
        top.setSpacing(12)
        top.setStretch(1, 1)
        column(top, self.grid, self.legend, on=self).setContentsMargins(0, 6, 0, 0)
        document.opened.connect(self._forget_table)

    @property
    def names(self) -> list[str]:
        """The columns as they are listed now."""
        return self.model.names

    @property
    def selected(self) -> list[str]:
        return [self.names[at] for at in selected_rows(self.grid)]

    def _set_up_grid(self) -> None:
        grid, header, metrics = self.grid, OverviewHeader(Qt.Orientation.Horizontal), self.fontMetrics()
        grid.setHorizontalHeader(header)
        grid.setModel(self.model)
        grid.setItemDelegate(self._delegate)
        grid.setTabKeyNavigation(False)
        grid.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        grid.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        grid.verticalHeader().hide()
        grid.verticalHeader().setDefaultSectionSize(round(metrics.height() * 3))
        grid.installEventFilter(self)
        grid.viewport().installEventFilter(self)
        grid.selectionModel().currentRowChanged.connect(lambda: grid.viewport().update())
        grid.selectionModel().selectionChanged.connect(self._count_selected)
        shortcut(DELETE_KEYS, grid, self._drop)
        shortcut(SORT_KEYS, grid, lambda: self._sort(max(grid.currentIndex().column(), 0)))
        self._make_room(_WIDEST)
        header.sectionResized.connect(self._stretch_histograms)
        header.setSectionResizeMode(_Field.HISTOGRAM, QHeaderView.ResizeMode.Fixed)
        header.setSectionsClickable(True)
        header.setSortIndicator(_Field.POSITION, Qt.SortOrder.AscendingOrder)
        header.sectionClicked.connect(self._sort)

    def _make_room(self, texts: Mapping[OverviewField, str]) -> None:
        for field, text in texts.items():
            self.grid.setColumnWidth(field, self.fontMetrics().horizontalAdvance(text) + 14)

    def _stretch_histograms(self) -> None:
        """Qt's own stretching would squeeze them to nothing in a narrow window."""
        others = sum(self.grid.columnWidth(field) for field in _WIDEST)
        self.grid.setColumnWidth(_Field.HISTOGRAM, max(self.grid.viewport().width() - others, 170))

    def show_result(self, result: Result) -> None:
        stage, earlier = sides(result, self.document.viewed)[1].stage, self.model.survey
        request = self._request = object()
        if earlier is None or earlier.stage.source_rows != stage.source_rows:
            most = f"{stage.source_rows:,}"
            distinct = "over 00,000" if stage.source_rows > LONG_COLUMN else _WIDEST[_Field.DISTINCT]
            self._make_room({_Field.GAPS: f"{most} (<0.0%)", _Field.DISTINCT: distinct})

        def begin(progress: Progress) -> Survey:
            return Survey.begun(stage, earlier, progress).continued(_FIRST_SECONDS, progress)

        def show(survey: Survey) -> None:
            seen = self._in_sight()
            self._list(survey)
            if self._in_sight() != seen:  # Now, since beside a running worker it takes several times as long.
                self.grid.viewport().repaint()
                self.grid.horizontalHeader().viewport().update()
            # An overtaken task must not take the place of the one that waits.
            if not survey.complete and request is self._request and self.isVisible():
                self.worker.submit(lambda progress: survey.continued(_LATER_SECONDS, progress), show)
            elif not survey.complete and not self.isVisible():
                self.refresh()  # It goes on when the tab is next shown.

        self.worker.submit(begin, show)

    def _in_sight(self) -> list[object]:
        """What the rows on the screen are painted from."""
        if (survey := self.model.survey) is None:
            return []
        first, height = max(self.grid.rowAt(0), 0), self.grid.verticalHeader().defaultSectionSize()
        names = self.names[first : first + self.grid.height() // height + 2]
        return [survey.stage, *map(survey.profiles.get, names)]

    def _list(self, survey: Survey) -> None:
        names, selected, bar = self.names, set(self.selected), self.grid.verticalScrollBar()
        at, scrolled = self.grid.currentIndex().row(), bar.value()
        self.model.show(survey, self.search.text(), self._sort_by, self._descending)
        if self.names is not names:
            self._select(selected, names[at] if at >= 0 else None)
            self.grid.updateGeometries()
            bar.setValue(scrolled)
        self.legend.show_entries(survey.groups, ["real"], colours())
        self.legend.setVisible(survey.stage.classes is not None)
        self._count_selected()
        self.count.setText(_count_text(survey, len(self.names)))

    def _list_from_top(self) -> None:
        if self.model.survey is not None:
            self._list(self.model.survey)
            self.grid.scrollToTop()

    def _select(self, names: set[str], current: str | None) -> None:
        selection, start = QItemSelection(), 0
        for chosen, run in groupby(self.names, names.__contains__):
            end = start + len(list(run))
            if chosen:
                selection.select(self.model.index(start, 0), self.model.index(end - 1, len(_Field) - 1))
            start = end
        if current is not None and current in self.names:
            index = self.model.index(self.names.index(current), _Field.NAME)
            self.grid.selectionModel().setCurrentIndex(index, _Select.NoUpdate)
        self.grid.selectionModel().select(selection, _Select.Select)

    def _sort(self, position: int) -> None:
        """A second click turns the order round, and a third goes back to the table's."""
        field = _Field(position)
        first = field in _GREATEST_FIRST
        if field == self._sort_by and self._descending != first:
            self._sort_by, self._descending = _Field.POSITION, False
        elif field != _Field.HISTOGRAM:
            self._sort_by, self._descending = field, first != (field == self._sort_by)
        self._show_order()

    def _show_order(self) -> None:
        order = Qt.SortOrder.DescendingOrder if self._descending else Qt.SortOrder.AscendingOrder
        self.grid.horizontalHeader().setSortIndicator(self._sort_by, order)
        self._list_from_top()

    def _follow_legend(self) -> None:
        self._delegate.hidden = self.legend.hidden
        self.grid.viewport().update()

    def _forget_table(self) -> None:
        self._sort_by, self._descending = _Field.POSITION, False
        self.worker.cancel()
        self.model.clear()
        self.search.clear()
        self.legend.show_all()
        self._follow_legend()
        self._show_order()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._stretch_histograms()
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            return self._take_key(event)
        if isinstance(event, QContextMenuEvent):
            if event.reason() == QContextMenuEvent.Reason.Keyboard:
                self._ask_for_menu(self.grid.currentIndex().row())
            elif watched is self.grid.viewport():
                self._ask_for_menu(self.grid.rowAt(event.pos().y()), event.globalPos())
            return True
        if isinstance(event, QMouseEvent) and event.type() in _CLICKS:
            return watched is self.grid.viewport() and self._take_click(event)
        return False

    def _take_key(self, event: QKeyEvent) -> bool:
        if event.matches(QKeySequence.StandardKey.Copy):
            copy_cell(str(self.grid.currentIndex().data() or ""))
            return True
        if asks := event.key() in (_Key.Key_Return, _Key.Key_Enter, _Key.Key_Menu):
            self._ask_for_menu(self.grid.currentIndex().row())
        return asks

    def _drop(self) -> None:
        if self.selected:
            self.drop_requested.emit(self.selected)

    def _count_selected(self) -> None:
        if self.model.survey is not None:
            self.column_search.follow(self.model.survey.stage, self.names, self.selected)

    def _take_click(self, event: QMouseEvent) -> bool:
        """Before Qt sees it, which would select the clicked row alone."""
        point = event.position().toPoint()
        at, plain = self.grid.rowAt(point.y()), event.modifiers() == Qt.KeyboardModifier.NoModifier
        if event.button() != Qt.MouseButton.LeftButton or not plain or at < 0:
            return False
        on_arrow = self._delegate.arrow_rect(at).contains(point)
        if on_arrow and event.type() == QEvent.Type.MouseButtonPress:
            self._ask_for_menu(at)
        return on_arrow

    def _ask_for_menu(self, at: int, where: QPoint | None = None) -> None:
        if at < 0:
            return
        name, index = self.names[at], self.model.index(at, _Field.NAME)
        how = _Select.NoUpdate if name in self.selected else _Select.ClearAndSelect | _Select.Rows
        self.grid.selectionModel().setCurrentIndex(index, how)
        self.grid.scrollTo(index)
        if where is None:
            where = self.grid.viewport().mapToGlobal(self._delegate.arrow_rect(at).bottomLeft())
        self.menu_requested.emit([name, *(other for other in self.selected if other != name)], where)


def _count_text(survey: Survey, listed: int) -> str:
    stage = survey.stage
    columns = counted(len(stage.columns), "column")
    if listed < len(stage.columns):
        columns = f"{listed:,} of {columns}"
    rows = counted(len(stage.real), "real training row")
    text = f"{columns}. Figures are of the {rows}, never of new or held-out ones."
    # No share done is shown, since each new text makes Qt lay out and repaint the whole tab.
    return text if survey.complete else f"{text} Working…"
