"""Lays out the recipe, the tabs and the notes of an open table, and supplies the current plot for saving."""

from collections.abc import Callable

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from ..messages import Text, tr
from .context_menus import ContextMenus
from .evaluation.evaluation_view import EvaluationView
from .panels.notes_panel import NotesPanel
from .panels.recipe_panel import RecipePanel, SelectedColumns
from .state.document import Document
from .titles import TAB_TITLES
from .views.checks_view import ChecksView
from .views.columns_view import ColumnsView
from .views.distributions_view import DistributionsView
from .views.scatter_view import ScatterView
from .views.table_view import TableView
from .widgets import button, column, label, named, row

_WIDTHS = [340, 930]
_SAVED_WIDTHS = "whole"


class Workspace(QWidget):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self._document = document
        self.scatter = ScatterView(document)
        self.distributions = DistributionsView(document)
        self.checks = ChecksView(document)
        self.columns = ColumnsView(document)
        self.table = TableView(document)
        self.evaluation = EvaluationView(document)
        self.notes = NotesPanel(document)
        self.banner = ViewBanner(document)
        self.context_menus = ContextMenus(self, document)
        self._lay_out()
        self._connect_context_menus()
        self.tabs.currentChanged.connect(self._follow_tab)
        self.plots.currentChanged.connect(self._follow_tab)
        self.evaluation.answer_changed.connect(self._follow_tab)
        self.checks.counted.connect(self._show_check_count)
        self.recipe.section_opened.connect(self._make_previews_visible)
        self.recipe.step_added.connect(self.columns.grid.clearSelection)
        document.comparison_requested.connect(self._compare_methods)
        document.cells_requested.connect(self._show_cells)
        document.recipe_changed.connect(self._lock_while_loading)

    def show_view(self, view: QWidget) -> None:
        is_plot = self.plots.indexOf(view) >= 0
        if is_plot:
            self.plots.setCurrentWidget(view)
        self.tabs.setCurrentWidget(self.plots if is_plot else view)

    def show_descriptives(self) -> None:
        self.columns.show_page("numbers")
        self.show_view(self.columns)

    def show_row_flow(self) -> None:
        self.table.row_flow_fold.setChecked(True)
        self.show_view(self.table)

    def score_new_rows(self) -> None:
        self.show_view(self.evaluation)
        self.evaluation.train()

    def with_picture(self, use: Callable[[QWidget], object]) -> None:
        """Call `use` with the picture on show, once it is up to date. With none, show the scatter plots."""
        pages = self.evaluation.pages
        if pages.isVisible():
            use(pages.show_picture())
        elif self.columns.isVisible():
            self.columns.show_page("overview")
            self.columns.when_drawn(lambda: use(self.columns.grid))
        elif (view := self.distributions).isVisible():
            view.when_drawn(lambda: use(view.picture))
        else:
            self.show_view(self.scatter)
            self.scatter.when_drawn(lambda: use(self.scatter.figure))

    def layout_state(self) -> dict[str, str]:
        return {_SAVED_WIDTHS: bytes(self._splitter.saveState().toBase64().data()).decode()}

    def _lay_out(self) -> None:
        """Work from the outside in, since Qt styles a widget and its children anew with each new parent."""
        self._splitter = QSplitter(Qt.Orientation.Horizontal, self, childrenCollapsible=False, handleWidth=10)
        column(self._splitter, on=self, margin=8)
        self.recipe = RecipePanel(self._splitter, self._document, self._selected_columns)
        results = QWidget(self._splitter)
        self.tabs = _tab_widget(results, tr("Tabs"))
        self.tabs.setCornerWidget(self.banner)
        column(self.tabs, self.notes, on=results, grow=self.tabs)
        self.plots = _tab_widget(results, tr("Plots"))
        self.plots.setObjectName("plots")
        for view, title in zip(
            (self.plots, self.columns, self.table, self.evaluation), TAB_TITLES, strict=True
        ):
            self.tabs.addTab(view, str(title))
        self.plots.addTab(self.scatter, tr("Scatter plot"))
        self.plots.addTab(self.distributions, tr("Distributions"))
        self.plots.addTab(self.checks, tr("Checks"))
        self.plots.setTabToolTip(
            self.plots.indexOf(self.checks), tr("Do the added rows look like real ones?")
        )
        self.plots.setCornerWidget(self.scatter.fold)
        self._splitter.setSizes(_WIDTHS)
        saved = self._document.preferences.current.layout.get(_SAVED_WIDTHS, "")
        self._splitter.restoreState(QByteArray.fromBase64(saved.encode()))
        self._splitter.setStretchFactor(1, 1)

    def _connect_context_menus(self) -> None:
        menus = self.context_menus
        self.columns.menu_requested.connect(menus.show_for_columns)
        self.columns.setting_requested.connect(menus.show_for_setting)
        self.columns.drop_requested.connect(menus.drop)
        self.table.menu_requested.connect(menus.show_for_columns)
        self.table.cell_menu_requested.connect(menus.show_for_cell)
        chart = self.recipe.classes.chart
        chart.menu_requested.connect(
            lambda name, place: menus.show_for_class(name, place, chart.add_menu_entries)
        )

    def _selected_columns(self) -> SelectedColumns:
        """Return the selection if it is in sight. Any click selects one column, so that does not count."""
        names = self.columns.selected if self.columns.isVisible() else []
        seen_at = 0 if self.columns.in_source else self._document.viewed_position
        return seen_at, names if len(names) > 1 else []

    def _lock_while_loading(self) -> None:
        self.setEnabled(not self._document.loading)

    def _shows_rows(self) -> bool:
        return not self.checks.isVisibleTo(self) and not self.evaluation.isVisibleTo(self)

    def _make_previews_visible(self) -> None:
        if not self._shows_rows():
            self.show_view(self.scatter)

    def _follow_tab(self) -> None:
        self.scatter.fold.setVisible(self.plots.currentWidget() is self.scatter)
        self.banner.setVisible(self._shows_rows())
        # An evaluation's results need the space, and show their own warnings.
        shows_answer = self.tabs.currentWidget() is self.evaluation and self.evaluation.has_results
        self.notes.setHidden(shows_answer)

    def _show_cells(self, name: str) -> None:
        self.show_view(self.table)
        self.table.show_selected(name)

    def _compare_methods(self) -> None:
        self.show_view(self.evaluation)
        self.evaluation.start(compare=True)

    def _show_check_count(self, count: int) -> None:
        title = tr("Checks ({count:d})" if count else "Checks", count=count)
        self.plots.setTabText(self.plots.indexOf(self.checks), title)


class ViewBanner(QWidget):
    """Says so when the tabs show a preview, or one step's effect, and not the result of all the steps."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.text = label(style="notice")
        self.show_all = button(tr("Show all steps"), self._view_all)
        row(self.text, self.show_all, on=self, margin=1)
        for signal in (document.recipe_changed, document.step_selected, document.preview_changed):
            signal.connect(self._show)
        self._show()

    def _show(self) -> None:
        viewed = self._document.viewed_step
        if self._document.previewed:
            self.text.setText(tr("This is a preview. Click the method to add it."))
        else:
            self.text.setText("" if viewed is None else tr("Showing only step {number}", number=viewed + 1))
        self.text.setVisible(bool(self.text.text()))
        self.show_all.setVisible(viewed is not None)

    def _view_all(self) -> None:
        self._document.select_step(self._document.selected_step, viewed=None)


def _tab_widget(parent: QWidget, name: Text) -> QTabWidget:
    tabs = named(QTabWidget(parent, documentMode=True), name)
    named(tabs.tabBar(), name).setDrawBase(False)
    return tabs
