"""Shows the Columns tab, which lists every column's type, role and statistics, with menus to change them."""

from itertools import groupby

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QStackedWidget, QTableView, QWidget

from ...edits.placement import source_column_changes
from ...engine.recipes.spec import RecipeSpec
from ...engine.result import Result
from ...messages import Message, Text, tr
from ...messages.date_format import iso_dates
from ...numerics.progress import Progress
from ...tables.settings import KIND_NAMES
from ...view_data.comparison import sides
from ...view_data.overview.class_strength import STRENGTH_WORDS
from ...view_data.overview.column_profile import LONG_COLUMN
from ...view_data.overview.overview import Overview
from ..clipboard import copy_cell
from ..grids import set_up_grid
from ..plots.legend import Legend
from ..searching import ColumnSearch, Picker
from ..state.document import Document
from ..theme import colours
from ..widgets import DELETE_KEYS, SORT_KEYS, as_widget, column, label, row, selected_rows, shortcut
from .columns_model import ROLE_TERMS, TITLES, ColumnField, ColumnsModel
from .columns_painting import ColumnsDelegate, ColumnsHeader
from .figures_views import DescriptivesView
from .view import View

_Field = ColumnField
_Select = QItemSelectionModel.SelectionFlag
_FIRST_SECONDS = 0.05
_LATER_SECONDS = 0.4
"""The figures are computed in rounds of this length, and shown after each."""
_GREATEST_FIRST = (_Field.MISSING, _Field.DISTINCT, _Field.STRENGTH)
_SCOPE = Message("The figures are for {count:# real row|# real rows}.")
_TRAINING_SCOPE = Message("The figures are for {count:# real training row|# real training rows}.")
_SETTINGS = {_Field.KIND: "kind", _Field.ROLE: "role"}
_MOMENTS = ((Message("After the steps"), False), (Message("Before the steps"), True))
_PAGES = (
    (Message("Overview"), "overview"),
    (Message("Statistics of numbers"), "numbers"),
    (Message("Counts of categories"), "categories"),
)
_CLICKS = (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonRelease)


class ColumnsView(View):
    menu_requested = Signal(list, QPoint, bool)
    """It carries the selected columns with the clicked one first, the menu's place, and `in_source`."""
    setting_requested = Signal(list, str, QPoint, bool)
    drop_requested = Signal(list, bool)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._sort_by = _Field.POSITION
        self._descending = False
        self._request = object()
        self.model = ColumnsModel(self)
        self.legend = Legend()
        self.count = label(style="muted", wrap=True)
        self.moment = Picker(tr("Which columns to list"), lambda _: self.refresh())
        self.moment.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToContents)
        self.moment.offer(_MOMENTS, False)
        self.grid = QTableView(showGrid=False)
        self._delegate = ColumnsDelegate(self.grid, self.model, self.legend)
        self.column_search = ColumnSearch()
        self.column_search.box.setMinimumWidth(180)
        self.column_search.menu_requested.connect(
            lambda names, place: self.menu_requested.emit(names, place, self.in_source)
        )
        self.search = self.column_search.box
        self.search.textChanged.connect(self._show_from_top)
        self.legend.changed.connect(self.grid.viewport().update)
        self._set_up_grid()
        self.descriptives = DescriptivesView(document)
        self.page = Picker(tr("Show"), self.show_page)
        self.page.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToContents)
        self.search.textChanged.connect(lambda: self.show_page(self.page.value))
        self._overview = QWidget(self)
        self._scope = as_widget(row(self.count, self.moment, spacing=12, grow=self.count))
        column(self.grid, self.legend, on=self._overview, grow=self.grid)
        self._pages = QStackedWidget(self)
        self._pages.addWidget(self._overview)
        self._pages.addWidget(self.descriptives)
        top = row(self.page, self.column_search, self._scope, spacing=12, grow=self._scope)
        column(top, self._pages, on=self, grow=self._pages).setContentsMargins(0, 6, 0, 0)
        self.show_page("overview")
        document.opened.connect(self._forget_table)

    @property
    def names(self) -> list[str]:
        return self.model.names

    @property
    def in_source(self) -> bool:
        """This is true while the tab lists the table as it was read, with the columns that steps remove."""
        return bool(self.moment.value)

    @property
    def selected(self) -> list[str]:
        return [self.names[index] for index in selected_rows(self.grid)]

    def show_page(self, page: str) -> None:
        self.page.offer(_PAGES, page)
        self._scope.setVisible(page == "overview")
        self.descriptives.choose(page == "numbers", self.search.text())
        self._pages.setCurrentWidget(self._overview if page == "overview" else self.descriptives)

    def _set_up_grid(self) -> None:
        grid = self.grid
        header = ColumnsHeader(Qt.Orientation.Horizontal)
        grid.setHorizontalHeader(header)
        set_up_grid(grid, tr("Columns"), self.model, 3 * self.fontMetrics().height())
        grid.setItemDelegate(self._delegate)
        grid.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        grid.installEventFilter(self)
        grid.viewport().installEventFilter(self)
        grid.selectionModel().currentRowChanged.connect(lambda: grid.viewport().update())
        grid.selectionModel().selectionChanged.connect(self._count_selected)
        shortcut(DELETE_KEYS, grid, self._drop)
        shortcut(SORT_KEYS, grid, lambda: self._sort(max(grid.currentIndex().column(), 0)))
        self._make_room(_Field.POSITION, "0000")
        self._make_room(_Field.NAME, "0" * 19)
        self._make_room(_Field.KIND, *(f"{term} ▾" for term in KIND_NAMES.values()))
        self._make_room(_Field.ROLE, *(f"{term} ▾" for term in ROLE_TERMS.values()))
        self._make_room(_Field.STRENGTH, *(f"0000000 0.00 {word}" for word in STRENGTH_WORDS.values()))
        self._make_room_for_counts(1000)
        header.sectionResized.connect(self._stretch_histograms)
        header.setSectionResizeMode(_Field.HISTOGRAM, QHeaderView.ResizeMode.Fixed)
        header.setSectionsClickable(True)
        header.setSortIndicator(_Field.POSITION, Qt.SortOrder.AscendingOrder)
        header.sectionClicked.connect(self._sort)

    def _make_room(self, field: ColumnField, *samples: Text) -> None:
        widths = (self.fontMetrics().horizontalAdvance(str(text)) for text in (TITLES[field], *samples))
        self.grid.setColumnWidth(field, max(widths) + 14)

    def _make_room_for_counts(self, rows: int) -> None:
        self._make_room(_Field.MISSING, f"{rows:,} (<0.0%)")
        many = tr("over {count}", count="00,000")
        self._make_room(_Field.DISTINCT, many if rows > LONG_COLUMN else f"{TITLES[_Field.DISTINCT]} ▼")

    def _stretch_histograms(self) -> None:
        """Give the histograms the spare width. Qt would squeeze them to nothing in a narrow window."""
        others = sum(self.grid.columnWidth(field) for field in _Field if field != _Field.HISTOGRAM)
        self.grid.setColumnWidth(_Field.HISTOGRAM, max(self.grid.viewport().width() - others, 140))

    def show_result(self, result: Result) -> None:
        self.moment.setVisible(bool(result.outcomes))
        self.moment.offer(_MOMENTS, self.in_source and bool(result.outcomes))
        stage = result.opened if self.in_source else sides(result, self.document.viewed_step)[1].stage
        roles, new_names = source_column_changes(result) if self.in_source else ({}, {})
        remarks = _remarks(result.recipe, new_names)
        earlier = self.model.overview
        request = self._request = object()
        if earlier is None or earlier.stage.source_rows != stage.source_rows:
            self._make_room_for_counts(stage.source_rows)

        def begin(progress: Progress) -> Overview:
            return Overview.start(stage, earlier, progress, result).advance(_FIRST_SECONDS, progress)

        def show(overview: Overview) -> None:
            seen = self._visible_content()
            self.model.later_roles = roles
            self.model.remarks = remarks
            self._show_overview(overview)
            if self._visible_content() != seen:
                # Painting takes several times as long once the worker runs again, so it is done at once.
                self.grid.viewport().repaint()
                self.grid.horizontalHeader().viewport().update()
            # If a newer request waits, this one must not take its place.
            if not overview.complete and request is self._request and self.isVisible():
                self.worker.submit(lambda progress: overview.advance(_LATER_SECONDS, progress), show)
            elif not overview.complete and not self.isVisible():
                self.refresh()  # It goes on when the tab is next shown.

        self.worker.submit(begin, show)

    def _visible_content(self) -> list[object]:
        """Return what the rows on the screen are painted from."""
        if (overview := self.model.overview) is None:
            return []
        first = max(self.grid.rowAt(0), 0)
        height = self.grid.verticalHeader().defaultSectionSize()
        names = self.names[first : first + self.grid.height() // height + 2]
        return [
            overview.stage,
            self.model.later_roles,
            self.model.remarks,
            *map(overview.profiles.get, names),
        ]

    def _show_overview(self, overview: Overview) -> None:
        names = self.names
        selected = set(self.selected)
        bar = self.grid.verticalScrollBar()
        current = self.grid.currentIndex().row()
        scrolled = bar.value()
        self.model.show(overview, self.search.text(), self._sort_by, self._descending)
        if self.names is not names:
            self._select(selected, names[current] if current >= 0 else None)
            self.grid.updateGeometries()
            bar.setValue(scrolled)
        self.legend.show_entries(overview.groups, ["real"], colours())
        self.legend.setVisible(overview.stage.classes is not None)
        self._count_selected()
        self.count.setText(_count_text(overview, len(self.names)))

    def _show_from_top(self) -> None:
        if self.model.overview is not None:
            self._show_overview(self.model.overview)
            self.grid.scrollToTop()

    def _select(self, names: set[str], current: str | None) -> None:
        selection = QItemSelection()
        start = 0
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
        """Sort by the clicked field. A second click reverses the order, and a third restores the table's."""
        field = _Field(position)
        greatest_first = field in _GREATEST_FIRST
        if field == self._sort_by and self._descending != greatest_first:
            self._set_order(_Field.POSITION, descending=False)
        elif field == _Field.HISTOGRAM:  # It cannot be sorted by, but Qt has moved the indicator to it.
            self._set_order(self._sort_by, self._descending)
        else:
            self._set_order(field, descending=greatest_first != (field == self._sort_by))

    def _set_order(self, field: ColumnField, descending: bool) -> None:
        self._sort_by = field
        self._descending = descending
        order = Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
        self.grid.horizontalHeader().setSortIndicator(field, order)
        self._show_from_top()

    def _forget_table(self) -> None:
        self.worker.cancel()
        self.model.clear()
        self.search.clear()
        self.moment.offer(_MOMENTS, False)
        self.legend.show_all()
        self._set_order(_Field.POSITION, descending=False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._stretch_histograms()
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            return self._handle_key(event)
        if isinstance(event, QContextMenuEvent):
            if event.reason() == QContextMenuEvent.Reason.Keyboard:
                self._request_menu(self.grid.currentIndex().row())
            elif watched is self.grid.viewport():
                self._request_menu(self.grid.rowAt(event.pos().y()), event.globalPos())
            return True
        if isinstance(event, QMouseEvent) and event.type() in _CLICKS:
            return watched is self.grid.viewport() and self._handle_click(event)
        return False

    def _handle_key(self, event: QKeyEvent) -> bool:
        if event.matches(QKeySequence.StandardKey.Copy):
            with iso_dates():
                copy_cell(str(self.grid.currentIndex().data() or ""))
            return True
        if opens_menu := event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Menu):
            current = self.grid.currentIndex()
            self._request_menu(current.row(), field=_Field(max(current.column(), 0)))
        return opens_menu

    def _drop(self) -> None:
        if self.selected:
            self.drop_requested.emit(self.selected, self.in_source)

    def _count_selected(self) -> None:
        if self.model.overview is not None:
            self.column_search.follow(self.model.overview.stage, self.names, self.selected)

    def _handle_click(self, event: QMouseEvent) -> bool:
        """Catch a click that opens a menu before Qt does, since Qt would select the clicked row alone."""
        point = event.position().toPoint()
        clicked = self.grid.rowAt(point.y())
        plain = event.modifiers() == Qt.KeyboardModifier.NoModifier
        if event.button() != Qt.MouseButton.LeftButton or not plain or clicked < 0:
            return False
        field = _Field(max(self.grid.columnAt(point.x()), 0))
        on_arrow = field in _SETTINGS or self._delegate.arrow_rect(clicked).contains(point)
        if on_arrow and event.type() == QEvent.Type.MouseButtonPress:
            self._request_menu(clicked, field=field)
        return on_arrow

    def _request_menu(
        self, position: int, where: QPoint | None = None, field: ColumnField = _Field.NAME
    ) -> None:
        if position < 0:
            return
        name = self.names[position]
        index = self.model.index(position, field if field in _SETTINGS else _Field.NAME)
        how = _Select.NoUpdate if name in self.selected else _Select.ClearAndSelect | _Select.Rows
        self.grid.selectionModel().setCurrentIndex(index, how)
        self.grid.scrollTo(index)
        names = [name, *(other for other in self.selected if other != name)]
        to_screen = self.grid.viewport().mapToGlobal
        if field in _SETTINGS:
            where = to_screen(self.grid.visualRect(index).bottomLeft())
            self.setting_requested.emit(names, _SETTINGS[field], where, self.in_source)
        else:
            where = where or to_screen(self._delegate.arrow_rect(position).bottomLeft())
            self.menu_requested.emit(names, where, self.in_source)


def _remarks(recipe: RecipeSpec, new_names: dict[str, str]) -> dict[str, Message]:
    remarks = {name: Message("renamed to {name!q}", name=new) for name, new in new_names.items()}
    for name, choice in recipe.columns.items():
        if choice.missing:
            missing = Message("{values} read as missing", values=list(choice.missing))
            remarks[name] = Message.join([remarks.get(name), missing], "; ")
    return remarks


def _count_text(overview: Overview, listed: int) -> str:
    total = len(overview.stage.columns)
    columns = Message("{listed} of {total:# column|# columns}.", listed=listed, total=total)
    if listed >= total:
        columns = Message("{total:# column|# columns}.", total=total)
    # No percentage is shown, since each new text makes Qt lay out and repaint the whole tab.
    working = None if overview.complete else Message("Working…")
    scope = Message(_TRAINING_SCOPE if len(overview.stage.test) else _SCOPE, count=len(overview.stage.real))
    return str(Message.join([columns, working or scope]))
