"""Builds the menu bar and the toolbar, and lists their commands for the search."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import (
    QAction,
    QActionGroup,
    QKeySequence,
)
from PySide6.QtWidgets import (
    QMainWindow,
    QMenu,
    QMenuBar,
    QMessageBox,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from ..edits.combining import CombiningStart
from ..messages import Message, Text, english, tr
from ..version import __version__
from .actions.example_files import save_example_files
from .actions.export_actions import ExportActions
from .actions.open_actions import OpenActions
from .actions.picture_actions import PictureActions
from .actions.recipe_actions import RecipeActions
from .application import language_names
from .dialogs.manual_dialog import ManualDialog
from .dialogs.standard_dialogs import message_box
from .panels.method_menu import KEYWORDS
from .state.document import Document
from .state.examples import EXAMPLES
from .theme import RESOURCES, fading_icon
from .titles import TAB_TITLES
from .widgets import STRETCH, button, escape_ampersands, keys_text, row

if TYPE_CHECKING:
    from .views.distributions_view import Chart
    from .workspace import Workspace

_Key = QKeySequence.StandardKey
_TAB_KEYWORDS = (
    Message("scatter, histogram, distributions, checks"),
    Message("variables, overview, type, role, statistics"),
    Message("data, rows, sort"),
    Message("Did it help?, evaluate, compare methods, cross-validation, accuracy"),
)


def add_menus(
    window: QMainWindow,
    document: Document,
    tables: OpenActions,
    recipes: RecipeActions,
    exports: ExportActions,
    pictures: PictureActions,
    open_model: Callable[[], None],
    manage_plugins: Callable[[], None],
    change_language: Callable[[str], None],
    workspace: Callable[[], "Workspace"],
    cancel: Callable[[], None],
) -> list[QAction]:
    """Give the window its menus and toolbar, and return the commands that the search can find."""
    bar = QMenuBar(window)
    commands: list[QAction] = []
    need_a_table: list[QAction | QWidget] = []

    def add(
        menu: QMenu,
        text: Text,
        run: Callable[[], object],
        keys: _Key | str = "",
        *,
        table: bool = True,
        also: Text = "",
    ) -> QAction:
        """Add an entry, which is disabled while no table is open unless `table` is False.

        `also` has other words that the search finds it by, separated by commas.
        """
        action = menu.addAction(str(text))
        bindings = QKeySequence.keyBindings(keys) if isinstance(keys, _Key) else [QKeySequence(keys)]
        action.setShortcuts(bindings)
        action.triggered.connect(lambda: run())
        action.setProperty(KEYWORDS, f"{english(also)},{also}")
        commands.append(action)
        if table:
            need_a_table.append(action)
        return action

    file = bar.addMenu(tr("&File"))
    open_table = add(
        file, tr("&Open…"), tables.choose_file, _Key.Open, table=False, also=Message("import, load, file")
    )
    recent = file.addMenu(tr("Open &recent"))
    recent.aboutToShow.connect(lambda: _list_recent(recent, document, tables))
    example_menu = file.addMenu(tr("Open e&xample"))
    for example in EXAMPLES:
        add(example_menu, example.title, partial(tables.open_example, example), table=False)
    add(
        file,
        tr("Add ro&ws from other files…"),
        tables.add_rows,
        also=Message("stack, append, union, concatenate"),
    )
    add(
        file,
        tr("A&dd columns from another table…"),
        lambda: document.combining_requested.emit(CombiningStart()),
        also=Message("join, merge, VLOOKUP, summarise, aggregate"),
    )
    add(
        file,
        tr("&Import settings…"),
        tables.change_settings,
        "Ctrl+I",
        also=Message("separator, delimiter, encoding, header"),
    )
    add(file, tr("Re&load the file"), tables.reload, "F5", also=Message("refresh"))
    file.addSeparator()
    add(file, tr("Open a re&cipe…"), recipes.choose, "Ctrl+Shift+O", table=False)
    add(file, tr("&Save the recipe"), recipes.save, _Key.Save)
    add(file, tr("Sa&ve the recipe as…"), recipes.save_as, "Ctrl+Shift+S")
    add(file, tr("S&hare the steps…"), partial(document.with_result, recipes.share_steps))
    add(file, tr("&Apply to another file…"), recipes.ask_to_apply, table=False)
    file.addSeparator()
    add(
        file,
        tr("Score &new rows…"),
        lambda: workspace().score_new_rows(),
        also=Message("predict, train a model"),
    )
    add(file, tr("Open a &model…"), open_model, table=False, also=Message("predict, score"))
    file.addSeparator()
    add(
        file,
        tr("&Export…"),
        exports.export_table,
        "Ctrl+E",
        also=Message("save the table, download, CSV, Excel"),
    )
    add(file, tr("Save the &plot…"), pictures.save, also=Message("picture, image, figure, chart, PNG, SVG"))
    add(
        file,
        tr("Save a repor&t…"),
        partial(document.with_result, exports.save_report),
        "Ctrl+R",
        also=Message("PDF, HTML, print"),
    )
    file.addSeparator()
    add(file, tr("&Quit"), window.close, "Ctrl+Q", table=False)

    edit = bar.addMenu(tr("&Edit"))
    undo = add(edit, tr("&Undo"), document.undo, _Key.Undo, table=False)
    redo = add(edit, tr("&Redo"), document.redo, _Key.Redo, table=False)
    edit.addSeparator()
    search = add(edit, tr("&Find a step or command…"), lambda: workspace().recipe.offer_methods(), "Ctrl+K")
    add(
        edit, tr("Make it &model-ready"), document.make_model_ready, also=Message("model-ready, numbers only")
    )
    add(edit, tr("&Start over"), document.start_over, also=Message("reset, clear"))
    add(edit, tr("Cancel the running &task"), cancel, "Ctrl+.", table=False)
    edit.addSeparator()
    add(edit, tr("&Copy the table"), partial(document.with_result, exports.copy_table), "Ctrl+Shift+C")
    add(edit, tr("Copy the p&lot"), pictures.copy)
    add(edit, tr("&Paste a table"), tables.paste, _Key.Paste, table=False)

    def show_tab(index: int) -> None:
        workspace().tabs.setCurrentIndex(index)

    view = bar.addMenu(tr("&View"))
    for index, (title, keywords) in enumerate(zip(TAB_TITLES, _TAB_KEYWORDS, strict=True)):
        add(view, title, partial(show_tab, index), f"Ctrl+{index + 1}", also=keywords)
    view.addSeparator()

    def show_chart(chart: "Chart") -> None:
        workspace().distributions.show_chart(chart)
        workspace().show_view(workspace().distributions)

    add(
        view,
        tr("Class &rate"),
        partial(show_chart, "rates"),
        also=Message("crosstab, rate by group, bar chart"),
    )
    add(view, tr("&Box plots"), partial(show_chart, "boxes"), also=Message("boxplot, quartiles, whiskers"))
    add(
        view,
        tr("C&orrelation"),
        partial(show_chart, "correlations"),
        also=Message("correlation matrix, heat map"),
    )
    add(
        view,
        tr("D&escriptive statistics"),
        lambda: workspace().show_descriptives(),
        also=Message("describe, mean, SD, frequencies, skewness"),
    )
    add(
        view,
        tr("Row &flow"),
        lambda: workspace().show_row_flow(),
        also=Message("flow chart, sample size, excluded"),
    )
    view.addSeparator()
    themes = QActionGroup(view)
    theme_titles = {"system": tr("&System theme"), "light": tr("&Light theme"), "dark": tr("Dar&k theme")}
    for name, text in theme_titles.items():
        theme = add(view, text, partial(document.preferences.change, theme=name), table=False)
        theme.setCheckable(True)
        theme.setChecked(name == document.preferences.current.theme)
        themes.addAction(theme)
    view.addSeparator()
    _add_languages(view.addMenu(tr("L&anguage")), document, change_language)

    plugins = bar.addMenu(tr("&Plugins"))
    add(plugins, tr("&Manage plugins…"), manage_plugins, table=False)
    add(plugins, tr("&Reload plugins"), document.plugins.reload, table=False)

    help_ = bar.addMenu(tr("&Help"))
    add(
        help_,
        tr("&Manual"),
        lambda: ManualDialog(window).show(),
        "F1",
        table=False,
        also=Message("help, guide"),
    )
    add(help_, tr("&Save the example files…"), partial(save_example_files, window, document), table=False)
    help_.addAction(tr("&About Balancer"), partial(_show_about, window))

    export_button = button(tr("Export…"), exports.export_table, primary=True)
    need_a_table.append(export_button)
    window.setMenuWidget(_top_line(bar, open_table, undo, redo, export_button))

    def update_entries() -> None:
        for action, entries, plain, template in (
            (undo, document.history.past[1:], tr("&Undo"), Message("&Undo {change}")),
            (redo, document.history.future, tr("&Redo"), Message("&Redo {change}")),
        ):
            action.setEnabled(bool(entries))
            action.setText(tr(template, change=escape_ampersands(entries[-1].change)) if entries else plain)
        has_table = document.result is not None and not document.loading
        for part in need_a_table:
            part.setEnabled(has_table)

    document.recipe_changed.connect(update_entries)
    update_entries()
    return [command for command in commands if command is not search]


def _add_languages(menu: QMenu, document: Document, change: Callable[[str], None]) -> None:
    def tick_the_choice() -> None:
        for action in menu.actions():
            action.setChecked(action.data() == document.preferences.current.language)

    for code, name in {"": tr("Same as the system"), **language_names()}.items():
        # The change deletes this menu, so it waits until the menu has closed.
        action = menu.addAction(name, partial(QTimer.singleShot, 0, menu, partial(change, code)))
        action.setCheckable(True)
        action.setData(code)
    menu.aboutToShow.connect(tick_the_choice)


def _top_line(menus: QMenuBar, open_table: QAction, undo: QAction, redo: QAction, export: QWidget) -> QWidget:
    """Put the buttons on the menus' line, which leaves more height for the plots.

    Save has no button: work is kept without it, and people would mistake it for Export.
    """
    redo_button = _toolbar_button(redo, "redo", tr("Redo"))
    redo_button.hide()
    redo.enabledChanged.connect(redo_button.setVisible)
    opening = _toolbar_button(open_table, "open", tr("Open"))
    buttons = row(opening, _toolbar_button(undo, "undo", tr("Undo")), redo_button)
    top = QWidget()
    top.setObjectName("top")
    layout = row(menus, buttons, STRETCH, export, on=top, spacing=24)
    layout.setContentsMargins(1, 4, 8, 4)
    layout.setAlignment(menus, Qt.AlignmentFlag.AlignVCenter)
    menus.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return top


def _toolbar_button(action: QAction, picture: str, title: str) -> QToolButton:
    action.setIcon(fading_icon(picture))
    action.setIconText(title)
    action.setToolTip(f"{title} ({keys_text(action.shortcut())})")
    widget = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    widget.setDefaultAction(action)
    widget.setIconSize(QSize(18, 18))
    return widget


def _show_about(window: QWidget) -> None:
    about = tr("Balancer uses Qt and PySide6 under the GNU LGPL, version 3.")
    if (folder := RESOURCES / "licences").is_dir():
        about += " " + tr("The licences of the included software are in:\n\n{folder}", folder=folder)
    message_box(window, f"Balancer {__version__}\n\n{about}", QMessageBox.Icon.Information).open()


def _list_recent(menu: QMenu, document: Document, tables: OpenActions) -> None:
    menu.clear()
    for name in document.preferences.current.recent_files:
        menu.addAction(escape_ampersands(name), partial(tables.open_file, Path(name)))
    if menu.isEmpty():
        menu.addAction(tr("No recent files")).setEnabled(False)
