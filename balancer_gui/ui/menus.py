"""The menus and the toolbar."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMenuBar, QSizePolicy, QToolBar, QWidget

from .. import __version__
from .actions.export_table import ExportTableActions
from .actions.open_table import OpenTableActions
from .actions.recipe_actions import RecipeActions
from .actions.save_plots import SavePlotsActions
from .dialogs.manual_dialog import ManualDialog
from .dialogs.messages import inform
from .dialogs.plugins_dialog import PluginsDialog
from .state.document import Document
from .state.examples import examples
from .theme import RESOURCES, fading_icon
from .widgets import button, escape_ampersands, keys_text, row

if TYPE_CHECKING:
    from .workspace import Workspace  # It brings in pyqtgraph, which the first window need not wait for.

_Key = QKeySequence.StandardKey


@dataclass(frozen=True)
class MenuTargets:
    """What the menus call."""

    tables: OpenTableActions
    exports: ExportTableActions
    recipes: RecipeActions
    plots: SavePlotsActions
    cancel: Callable[[], None]
    workspace: Callable[[], "Workspace"]


def add_menus(window: QMainWindow, document: Document, targets: MenuTargets) -> None:
    bar = QMenuBar(window)
    need_a_table: list[QAction | QWidget] = []

    def add(
        menu: QMenu, text: str, run: Callable[[], object], keys: _Key | str = "", *, table: bool = True
    ) -> QAction:
        action = menu.addAction(text)
        action.setShortcuts(
            QKeySequence.keyBindings(keys) if isinstance(keys, _Key) else [QKeySequence(keys)]
        )
        action.triggered.connect(lambda: run())
        if table:
            need_a_table.append(action)
        return action

    file = bar.addMenu("&File")
    open_table = add(file, "&Open…", targets.tables.choose_file, _Key.Open, table=False)
    recent = file.addMenu("Open &recent")
    recent.aboutToShow.connect(lambda: _list_recent(recent, document, targets.tables))
    example_menu = file.addMenu("Open e&xample")
    for example in examples():
        add(example_menu, example.title, partial(targets.tables.open_example, example), table=False)
    add(file, "&Import settings…", targets.tables.change_settings, "Ctrl+I")
    add(file, "Read the file a&gain", targets.tables.reload, "F5")
    file.addSeparator()
    add(file, "Open a re&cipe…", targets.recipes.choose, "Ctrl+Shift+O", table=False)
    save = add(file, "&Save the recipe", targets.recipes.save, _Key.Save)
    add(file, "Sa&ve the recipe as…", targets.recipes.save_as, "Ctrl+Shift+S")
    add(file, "S&hare the steps…", targets.recipes.share_steps)
    add(file, "&Apply to another file…", targets.recipes.ask_to_apply, table=False)
    file.addSeparator()
    add(file, "&Export…", targets.exports.ask, "Ctrl+E")
    add(file, "Save the &plots…", targets.plots.save_picture)
    add(file, "Save a repor&t…", targets.plots.save_report, "Ctrl+R")
    file.addSeparator()
    add(file, "&Quit", window.close, "Ctrl+Q", table=False)

    edit = bar.addMenu("&Edit")
    undo = add(edit, "&Undo", document.undo, _Key.Undo, table=False)
    redo = add(edit, "&Redo", document.redo, _Key.Redo, table=False)
    edit.addSeparator()
    add_step = add(edit, "&Add a step…", lambda: targets.workspace().steps.offer_methods(), "Ctrl+K")
    add(edit, "Make it &model-ready", lambda: targets.workspace().model_ready.run())
    add(edit, "&Start over", document.start_over)
    add(edit, "Cancel the running &work", targets.cancel, "Ctrl+.", table=False)
    edit.addSeparator()
    add(edit, "&Copy the result", targets.exports.copy, "Ctrl+Shift+C")
    add(edit, "Copy the p&lots", targets.plots.copy_picture)
    add(edit, "&Paste a table", targets.tables.paste, _Key.Paste, table=False)

    view = bar.addMenu("&View")

    def show_tab(at: int) -> None:
        targets.workspace().tabs.setCurrentIndex(at)

    for at, name in enumerate(("Scatter", "Overview", "Distributions", "Table", "Checks", "Did it help?")):
        add(view, name, partial(show_tab, at), f"Ctrl+{at + 1}")
    view.addSeparator()
    themes = QActionGroup(view)
    for name, text in (("system", "Follow the &system"), ("light", "&Light"), ("dark", "Dar&k")):
        theme = add(view, text, partial(document.preferences.change, theme=name), table=False)
        theme.setCheckable(True)
        theme.setChecked(name == document.preferences.current.theme)
        themes.addAction(theme)

    plugins = bar.addMenu("&Plugins")
    add(plugins, "&Manage plugins…", lambda: PluginsDialog(window, document).open(), table=False)
    add(plugins, "&Reload plugins", document.plugins.reload, table=False)

    help_ = bar.addMenu("&Help")
    add(help_, "&Manual", lambda: ManualDialog(window).show(), "F1", table=False)
    add(help_, "&About Balancer", lambda: inform(window, _about()), table=False)

    on_toolbar = {"open": open_table, "save": save, "undo": undo, "redo": redo, "add": add_step}
    need_a_table.append(_add_toolbar(window, bar, on_toolbar, targets.exports.ask))

    def follow_document() -> None:
        past, future = document.history.past, document.history.future
        undo.setEnabled(len(past) > 1)
        undo.setText(f"&Undo {escape_ampersands(past[-1].change)}" if len(past) > 1 else "&Undo")
        redo.setEnabled(bool(future))
        redo.setText(f"&Redo {escape_ampersands(future[-1].change)}" if future else "&Redo")
        has_table = document.result is not None and not document.loading
        for part in need_a_table:
            part.setEnabled(has_table)

    document.recipe_changed.connect(follow_document)
    follow_document()


def _add_toolbar(
    window: QMainWindow, menus: QMenuBar, actions: dict[str, QAction], export: Callable[[], None]
) -> QWidget:
    """Returns the Export button."""
    bar = QToolBar("Main", window, movable=False)
    bar.setIconSize(QSize(18, 18))
    bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    for name, action in actions.items():
        action.setIcon(fading_icon(name))
        action.setIconText(title := "Add a step" if name == "add" else name.capitalize())
        action.setToolTip(f"{title} ({keys_text(action.shortcut())})")
        bar.addAction(action)
    gap = QWidget()
    gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    export_button = button("Export…", export, primary=True)
    bar.addWidget(gap)
    bar.addWidget(export_button)
    # Sharing the menus' line leaves more of a small screen to the plots.
    top = QWidget()
    top.setObjectName("top")
    line = row(menus, bar, on=top, margin=1)
    line.setAlignment(menus, Qt.AlignmentFlag.AlignVCenter)
    line.setSpacing(24)
    menus.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    window.setMenuWidget(top)
    return export_button


def _about() -> str:
    text = f"Balancer {__version__}\n\nIts window is made with Qt and PySide6, under the GNU LGPL, version 3."
    if (folder := RESOURCES / "licences").is_dir():
        text += f" The licences of all that this app holds are in:\n\n{folder}"
    return text


def _list_recent(menu: QMenu, document: Document, tables: OpenTableActions) -> None:
    menu.clear()
    for name in document.preferences.current.recent_files:
        menu.addAction(escape_ampersands(name), partial(tables.open_file, Path(name)))
    if menu.isEmpty():
        menu.addAction("No recent files").setEnabled(False)
