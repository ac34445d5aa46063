"""Lays out and connects the panels and tabs of an open table, and supplies the current plot for saving."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from ..messages import tr
from .context_menus import ContextMenus
from .evaluation.evaluation_view import EvaluationView
from .panels.classes_panel import ClassesPanel
from .panels.notes_panel import NotesPanel
from .panels.side_panels import SidePanels
from .panels.steps_panel import ViewedStepPicker
from .state.document import Document
from .titles import TAB_TITLES
from .views.checks_view import ChecksView
from .views.distributions_view import DistributionsView
from .views.overview_view import OverviewView
from .views.scatter_view import ScatterView
from .views.table_view import TableView
from .widgets import column, named

_DEFAULT_SIZES = {"whole": [330, 940], "main": [490, 150], "foot": [270, 670]}


class Workspace(QWidget):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self._document = document
        self._splitters: dict[str, QSplitter] = {}
        self.scatter = ScatterView(document)
        self.overview = OverviewView(document)
        self.table = TableView(document)
        self.distributions = DistributionsView(document)
        self.checks = ChecksView(document)
        self.evaluation = EvaluationView(document)
        self.classes = ClassesPanel(document)
        self.notes = NotesPanel(document)
        self.viewed = ViewedStepPicker(document)
        self.tabs = named(QTabWidget(documentMode=True), tr("Views"))
        named(self.tabs.tabBar(), tr("Views")).setDrawBase(False)
        self.tabs.setCornerWidget(self.viewed)
        self.context_menus = ContextMenus(self, document)
        self._lay_out()
        self._connect_context_menus()
        self.tabs.currentChanged.connect(self._follow_tab)
        self.evaluation.answer_changed.connect(self._follow_tab)
        self.checks.counted.connect(self._show_check_count)
        document.comparison_requested.connect(self._compare_methods)
        document.cells_requested.connect(self._show_cells)
        document.recipe_changed.connect(self._lock_while_loading)

    def with_picture(self, use: Callable[[QWidget], object]) -> None:
        """Call `use` with the picture on show, once it is up to date. With none, show the scatter plots."""
        pages = self.evaluation.pages
        if pages.isVisible():
            use(pages.show_picture())
        elif self.overview.isVisible():
            self.overview.when_drawn(lambda: use(self.overview.grid))
        elif (view := self.distributions).isVisible():
            view.when_drawn(lambda: use(view.gallery if view.gallery.isVisible() else view.figure))
        else:
            self.tabs.setCurrentWidget(self.scatter)
            self.scatter.when_drawn(lambda: use(self.scatter.figure))

    def layout_state(self) -> dict[str, str]:
        states = {name: splitter.saveState().toBase64() for name, splitter in self._splitters.items()}
        return {
            name: bytes(state.data()).decode() for name, state in states.items()
        } | self._side.dragged_heights

    def _lay_out(self) -> None:
        """Work from the outside in, since Qt styles a widget and its children anew with each new parent."""
        whole = self._add_splitter("whole", Qt.Orientation.Horizontal, self)
        column(whole, on=self, margin=6)
        self._side = SidePanels(whole, self._document)
        self.columns = self._side.columns
        self.steps = self._side.steps
        self.options = self._side.options
        main = self._add_splitter("main", Qt.Orientation.Vertical, whole)
        main.addWidget(self.tabs)
        views = (self.scatter, self.overview, self.distributions, self.table, self.checks, self.evaluation)
        for view, title in zip(views, TAB_TITLES, strict=True):
            self.tabs.addTab(view, str(title))
        foot = self._add_splitter("foot", Qt.Orientation.Horizontal, main)
        foot.addWidget(self.classes)
        foot.addWidget(self.notes)
        for name, splitter in self._splitters.items():
            splitter.setSizes(_DEFAULT_SIZES[name])
            saved = self._document.preferences.current.layout.get(name, "")
            splitter.restoreState(QByteArray.fromBase64(saved.encode()))
        whole.setStretchFactor(1, 1)

    def _connect_context_menus(self) -> None:
        menus = self.context_menus
        self.columns.menu_requested.connect(partial(menus.show_for_columns, in_source=True))
        self.columns.drop_requested.connect(partial(menus.drop, in_source=True))
        self.columns.setting_requested.connect(menus.show_for_setting)
        self.overview.menu_requested.connect(menus.show_for_columns)
        self.overview.drop_requested.connect(menus.drop)
        self.table.menu_requested.connect(menus.show_for_columns)
        self.table.cell_menu_requested.connect(menus.show_for_cell)
        self.classes.chart.menu_requested.connect(menus.show_for_class)
        self.steps.menu.model_ready_requested.connect(self._document.make_model_ready)

    def _add_splitter(self, name: str, direction: Qt.Orientation, parent: QWidget) -> QSplitter:
        splitter = QSplitter(direction, parent, childrenCollapsible=False, handleWidth=8)
        self._splitters[name] = splitter
        if isinstance(parent, QSplitter):
            parent.addWidget(splitter)
        return splitter

    def _lock_while_loading(self) -> None:
        self.setEnabled(not self._document.loading)

    def _follow_tab(self) -> None:
        self.viewed.setEnabled(self.tabs.currentWidget() not in (self.checks, self.evaluation))
        # An evaluation's results need the space, and show their own warnings.
        shows_answer = self.tabs.currentWidget() is self.evaluation and self.evaluation.verdict is not None
        self._splitters["foot"].setHidden(shows_answer)

    def _show_cells(self, name: str) -> None:
        self.tabs.setCurrentWidget(self.table)
        self.table.show_selected(name)

    def _compare_methods(self) -> None:
        self.tabs.setCurrentWidget(self.evaluation)
        self.evaluation.start(compare=True)

    def _show_check_count(self, count: int) -> None:
        title = tr("Checks ({count:d})" if count else "Checks", count=count)
        self.tabs.setTabText(self.tabs.indexOf(self.checks), title)
