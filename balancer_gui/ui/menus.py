"""The menus and the toolbar."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QSizePolicy, QToolBar, QWidget

from .. import __version__
from .dialogs.manual_dialog import ManualDialog
from .dialogs.messages import inform
from .dialogs.plugins_dialog import PluginsDialog
from .state.examples import examples
from .theme import icon
from .widgets import button, escape_ampersands, row

if TYPE_CHECKING:
    from .window import Window

_Key = QKeySequence.StandardKey


def add_menus(window: "Window") -> None:
    document, bar = window.document, QMenuBar(window)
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
    open_table = add(file, "&Open…", window.open_actions.choose_file, _Key.Open, table=False)
    recent = file.addMenu("Open &recent")
    recent.aboutToShow.connect(lambda: _list_recent(recent, window))
    example_menu = file.addMenu("Open e&xample")
    for example in examples():
        add(example_menu, example.title, partial(window.open_actions.open_example, example), table=False)
    add(file, "&Import settings…", window.open_actions.change_settings, "Ctrl+I")
    add(file, "Read the file a&gain", window.open_actions.reload, "F5")
    file.addSeparator()
    add(file, "Open a re&cipe…", window.recipe_actions.choose, "Ctrl+Shift+O", table=False)
    add(file, "&Save the recipe…", window.recipe_actions.save, _Key.Save)
    add(file, "&Apply to another file…", window.recipe_actions.ask_to_apply, table=False)
    file.addSeparator()
    add(file, "&Export…", window.export_actions.ask, "Ctrl+E")
    add(file, "Save the &plots…", window.plot_actions.save_picture)
    add(file, "Save a repor&t…", window.plot_actions.save_report, "Ctrl+R")
    file.addSeparator()
    add(file, "&Quit", window.close, "Ctrl+Q", table=False)

    edit = bar.addMenu("&Edit")
    undo = add(edit, "&Undo", document.undo, _Key.Undo, table=False)
    redo = add(edit, "&Redo", document.redo, _Key.Redo, table=False)
    edit.addSeparator()
    add(edit, "&Add a step…", lambda: window.workspace.steps.offer_methods(), "Ctrl+K")
    add(edit, "Cancel the running &work", window.status.progress_indicator.cancel, "Ctrl+.", table=False)
    edit.addSeparator()
    add(edit, "&Copy the result", window.export_actions.copy, "Ctrl+Shift+C")
    add(edit, "Copy the p&lots", window.plot_actions.copy_picture)
    add(edit, "&Paste a table", window.open_actions.paste, _Key.Paste, table=False)

    view = bar.addMenu("&View")
    for at, name in enumerate(("Scatter", "Distributions", "Table", "Checks", "Did it help?")):
        add(view, name, partial(lambda at: window.workspace.tabs.setCurrentIndex(at), at), f"Ctrl+{at + 1}")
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
    add(help_, "&About Balancer", lambda: inform(window, f"Balancer {__version__}"), table=False)

    need_a_table.append(_add_toolbar(window, bar, {"open": open_table, "undo": undo, "redo": redo}))

    def follow_document() -> None:
        past, future = document.history.past, document.history.future
        undo.setEnabled(len(past) > 1)
        undo.setText(f"&Undo {escape_ampersands(past[-1].change)}" if len(past) > 1 else "&Undo")
        redo.setEnabled(bool(future))
        redo.setText(f"&Redo {escape_ampersands(future[-1].change)}" if future else "&Redo")
        for part in need_a_table:
            part.setEnabled(document.result is not None and not document.loading)

    document.recipe_changed.connect(follow_document)
    follow_document()


def _add_toolbar(window: "Window", menus: QMenuBar, actions: dict[str, QAction]) -> QWidget:
    """Returns the Export button."""
    bar = QToolBar("Main", window, movable=False)
    bar.setIconSize(QSize(18, 18))
    bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    for name, action in actions.items():
        action.setIcon(icon(name))
        action.setIconText(name.capitalize())
        action.setToolTip(f"{name.capitalize()} ({action.shortcut().toString()})")
        bar.addAction(action)
    gap = QWidget()
    gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    export = button("Export…", window.export_actions.ask, primary=True)
    bar.addWidget(gap)
    bar.addWidget(export)
    # Sharing the menus' line leaves more of a small screen to the plots.
    top = QWidget()
    top.setObjectName("top")
    line = row(menus, bar, on=top, margin=1)
    line.setAlignment(menus, Qt.AlignmentFlag.AlignVCenter)
    line.setSpacing(24)
    menus.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    window.setMenuWidget(top)
    return export


def _list_recent(menu: QMenu, window: "Window") -> None:
    menu.clear()
    for name in window.document.preferences.current.recent_files:
        menu.addAction(escape_ampersands(name), partial(window.open_actions.open_file, Path(name)))
    if menu.isEmpty():
        menu.addAction("No recent files").setEnabled(False)
