"""Where the panels go while a table is open."""

from collections.abc import Callable

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from .context_menus.context_menus import PointingMenus
from .context_menus.make_model_ready import ModelReadyAction
from .evaluation.evaluation_view import EvaluationView
from .panels.classes_panel import ClassesPanel
from .panels.notes_panel import NotesPanel
from .panels.side_panels import SidePanels
from .panels.steps_panel import ViewedStep
from .state.document import Document
from .views.checks_view import ChecksView
from .views.distributions_view import DistributionsView
from .views.overview_view import OverviewView
from .views.scatter_view import ScatterView
from .views.table_view import TableView
from .widgets import column, named

_FIRST_SIZES = {"whole": [330, 940], "main": [490, 150], "foot": [270, 670]}


class Workspace(QWidget):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self._document, self._splitters = document, dict[str, QSplitter]()
        self.scatter = ScatterView(document)
        self.overview = OverviewView(document)
        self.table = TableView(document)
        self.distributions = DistributionsView(document)
        self.checks = ChecksView(document)
        self.evaluation = EvaluationView(document)
        self.classes = ClassesPanel(document)
        self.notes = NotesPanel(document)
        self.viewed = ViewedStep(document)
        self.tabs = named(QTabWidget(documentMode=True), "Views")
        named(self.tabs.tabBar(), "Views").setDrawBase(False)
        self.tabs.setCornerWidget(self.viewed)
        self.pointing, self.model_ready = PointingMenus(self, document), ModelReadyAction(self, document)
        self._lay_out()
        self._connect_pointing()
        self.tabs.currentChanged.connect(self._follow_tab)
        self.evaluation.answer_changed.connect(self._follow_tab)
        self.checks.counted.connect(self._count_on_tab)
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
        sizes = {name: bytes(s.saveState().toBase64().data()).decode() for name, s in self._splitters.items()}
        return sizes | self._side.dragged

    def _lay_out(self) -> None:
        """From the outside in, since Qt styles a widget and all its parts anew at each change of parent."""
        down, across = Qt.Orientation.Vertical, Qt.Orientation.Horizontal
        whole = self._add_splitter("whole", across, self)
        column(whole, on=self, margin=6)
        self._side = side = SidePanels(whole, self._document)
        self.columns, self.steps, self.options = side.columns, side.steps, side.options
        main = self._add_splitter("main", down, whole)
        main.addWidget(self.tabs)
        self.tabs.addTab(self.scatter, "Scatter")
        self.tabs.addTab(self.overview, "Overview")
        self.tabs.addTab(self.distributions, "Distributions")
        self.tabs.addTab(self.table, "Table")
        self.tabs.addTab(self.checks, "Checks")
        self.tabs.addTab(self.evaluation, "Did it help?")
        foot = self._add_splitter("foot", across, main)
        foot.addWidget(self.classes)
        foot.addWidget(self.notes)
        for name, splitter in self._splitters.items():
            splitter.setSizes(_FIRST_SIZES[name])
            saved = self._document.preferences.current.layout.get(name, "")
            splitter.restoreState(QByteArray.fromBase64(saved.encode()))
        whole.setStretchFactor(1, 1)

    def _connect_pointing(self) -> None:
        menus = self.pointing
        self.columns.menu_requested.connect(
            lambda names, at: menus.offer_for_columns(names, at, in_source=True)
        )
        self.columns.drop_requested.connect(lambda names: menus.drop(names, in_source=True))
        self.columns.setting_requested.connect(menus.offer_setting)
        self.overview.menu_requested.connect(menus.offer_for_columns)
        self.overview.drop_requested.connect(menus.drop)
        self.table.menu_requested.connect(menus.offer_for_columns)
        self.table.cell_menu_requested.connect(menus.offer_for_cell)
        self.classes.chart.menu_requested.connect(menus.offer_for_class)
        self.steps.menu.model_ready_requested.connect(self.model_ready.run)

    def _add_splitter(self, name: str, direction: Qt.Orientation, parent: QWidget) -> QSplitter:
        self._splitters[name] = splitter = QSplitter(
            direction, parent, childrenCollapsible=False, handleWidth=8
        )
        if isinstance(parent, QSplitter):
            parent.addWidget(splitter)
        return splitter

    def _lock_while_loading(self) -> None:
        self.setEnabled(not self._document.loading)

    def _follow_tab(self) -> None:
        self.viewed.setEnabled(self.tabs.currentWidget() not in (self.checks, self.evaluation))
        # An answer needs the room, and has its own warnings.
        shows_answer = self.tabs.currentWidget() is self.evaluation and self.evaluation.verdict is not None
        self._splitters["foot"].setHidden(shows_answer)

    def _show_cells(self, name: str) -> None:
        self.tabs.setCurrentWidget(self.table)
        self.table.show_selected(name)

    def _compare_methods(self) -> None:
        self.tabs.setCurrentWidget(self.evaluation)
        self.evaluation.start(compare=True)

    def _count_on_tab(self, count: int) -> None:
        self.tabs.setTabText(self.tabs.indexOf(self.checks), f"Checks ({count})" if count else "Checks")
