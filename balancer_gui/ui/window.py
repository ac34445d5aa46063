"""Builds the main window with its menus and toolbar, opens dropped files, and asks about unsaved work."""

from collections.abc import Callable
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import (
    QAction,
    QActionGroup,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QKeySequence,
    QPaintEvent,
)
from PySide6.QtWidgets import (
    QApplication,
    QMainWindow,
    QMenu,
    QMenuBar,
    QMessageBox,
    QSizePolicy,
    QStackedWidget,
    QToolBar,
    QWidget,
)

from .. import __version__
from ..api.scratch_folders import remove_abandoned_scratch_folders
from ..formulas.grammar import parse
from ..messages import Message, Text, tr
from ..numerics.progress import Progress
from .actions.background_writer import BackgroundWriter
from .actions.crash_recovery import CrashRecovery
from .actions.export_actions import ExportActions
from .actions.open_actions import OpenActions
from .actions.recipe_actions import RecipeActions
from .dialogs.manual_dialog import ManualDialog
from .dialogs.plugins_dialog import PluginsDialog
from .dialogs.standard_dialogs import ask_about_saving, confirm, message_box, warn
from .panels.unfinished_bar import UnfinishedBar
from .state.document import Document
from .state.examples import EXAMPLES
from .state.kept_work import KeptWork
from .status_bar import ProgressIndicator, StatusBar
from .theme import RESOURCES, apply_theme, fading_icon
from .titles import TAB_TITLES
from .welcome import Welcome
from .widgets import button, escape_ampersands, keys_text, row
from .workers import Worker

if TYPE_CHECKING:
    from .workspace import Workspace

_Key = QKeySequence.StandardKey
_DAMAGED_SETTINGS = Message(
    "Your settings could not be read, so the defaults are in use. The damaged file is kept as {file}."
)


class Window(QMainWindow):
    def __init__(self, built_ins_only: bool = False) -> None:
        super().__init__()
        document = Document(self, built_ins_only)
        self.document = document
        self._use_theme()
        self.writer = BackgroundWriter(self)
        self.kept_work = KeptWork(self, document)
        self._may_close = False
        self._painted = False
        self.open_actions = OpenActions(self, document, self.kept_work)
        self.export_actions = ExportActions(self, document, self.writer, lambda: self.workspace)
        self.recipe_actions = RecipeActions(self, document, self.writer, self.kept_work)
        cancels = {
            self.writer.worker: self.writer.cancel,
            document.worker: document.cancel,
            document.plugins.worker: document.plugins.worker.cancel,
        }
        self.status = StatusBar(document, ProgressIndicator(cancels))
        self.welcome = Welcome(self.open_actions, document.preferences, UnfinishedBar(self.kept_work))
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self.setCentralWidget(self._pages)
        self.setStatusBar(self.status)
        _add_menus(self)
        self.setWindowTitle("Balancer")
        self.setAcceptDrops(True)
        self.resize(QSize(1400, 880).boundedTo(self.screen().availableSize() - QSize(2, 26)))
        geometry = document.preferences.current.layout.get("window", "")
        self.restoreGeometry(QByteArray.fromBase64(geometry.encode()))
        document.opened.connect(self._show_workspace)
        self.kept_work.changed.connect(self._show_title)
        self.writer.written.connect(self.status.offer_folder)
        document.refused.connect(self._warn)
        document.export_requested.connect(self.export_actions.export_table)
        document.preferences.changed.connect(self._use_theme)
        QApplication.styleHints().colorSchemeChanged.connect(self._use_theme)
        self.writer.message_posted.connect(self.status.show_message)
        self._preloader = Worker(self)
        self._recovery = CrashRecovery(self, document, self.kept_work)
        QTimer.singleShot(0, self, self._recovery.start)
        self.kept_work.damage_found.connect(self._warn)
        if damaged := document.preferences.damaged_file:
            QTimer.singleShot(0, self, partial(self._warn, tr(_DAMAGED_SETTINGS, file=damaged)))

    @cached_property
    def workspace(self) -> "Workspace":
        from .workspace import Workspace  # It brings in pyqtgraph, which the first window need not wait for.

        workspace = Workspace(self._pages, self.document)
        self._pages.addWidget(workspace)
        final_test = workspace.evaluation.pages.final_test
        final_test.predictions_requested.connect(self.export_actions.save_predictions)
        return workspace

    def paintEvent(self, event: QPaintEvent) -> None:
        """Once the first window is up, get the rest ready while the analyst looks for a file."""
        if not self._painted:
            self._painted = True
            self._preloader.submit(_preload_modules, lambda _: self.workspace)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        files = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if len(files) > 1:
            self._warn(tr("Balancer works on one table at a time. Drop a single file."))
        elif files:
            self.open(files[0])

    def open(self, path: Path) -> None:
        """Open a table or a recipe."""
        is_recipe = path.suffix.lower() == ".json"
        open_file = self.recipe_actions.open if is_recipe else self.open_actions.open_file
        self._recovery.when_answered(partial(open_file, path))

    def show_tab(self, index: int) -> None:
        self.workspace.tabs.setCurrentIndex(index)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._ask_before_closing():
            event.ignore()
            return
        preferences = self.document.preferences
        layout = self.workspace.layout_state() if self.document.result else {}
        layout["window"] = bytes(self.saveGeometry().toBase64().data()).decode()
        Worker.stop_all(self, seconds=1.5)
        self.kept_work.close()
        preferences.current.but(layout={**preferences.current.layout, **layout}).save()
        event.accept()

    def close_unsaved(self) -> None:
        self._may_close = True
        self._close_without_writing()

    def _close_without_writing(self) -> None:
        self.writer.cancel()
        self.close()

    def _ask_before_closing(self) -> bool:
        """If closing would lose something, ask about it and return True."""
        if self.writer.worker.busy:
            text = tr("A file is still being written. If you close now, any earlier file stays as it was.")
            confirm(self, text, tr("Close anyway"), self._close_without_writing)
        elif not self._may_close and (text := self._save_question()):
            ask_about_saving(self, text, lambda: self.recipe_actions.save(self.close), self.close_unsaved)
        elif not self._may_close and self.kept_work.unsaved_pastes:
            text = tr("The steps on a table that you pasted earlier are not saved. Undo goes back to it.")
            confirm(self, text, tr("Close anyway"), self.close_unsaved)
        else:
            return False
        return True

    def _save_question(self) -> str:
        """Return what to ask about a paste or an outdated recipe file, or "". Other work is kept anyway."""
        if (work := self.kept_work.present) is None or not work.is_unsaved:
            return ""
        if work.table_input.path is None:
            return tr("Save the recipe? A pasted table is not kept, and neither are its steps.")
        if work.recipe_file is None:
            return ""
        return tr(
            "Save your changes to {name}? Either way, they are back when you next open the table.",
            name=work.recipe_file.name,
        )

    def _show_workspace(self) -> None:
        self._pages.setCurrentWidget(self.workspace)
        self._show_title()

    def _show_title(self) -> None:
        if (table_input := self.document.table_input) is not None:
            work = self.kept_work.present
            source = self.document.result.source if self.document.result else None
            sheet = f" ({source.sheet})" if source and len(source.sheets) > 1 else ""
            recipe = f" – {work.recipe_file.name}" if work and work.recipe_file else ""
            # Qt shows its mark for unsaved changes at [*], so a name that holds those characters is escaped.
            names = f"{table_input.name}{sheet}{recipe}".replace("[*]", "[*][*]")
            self.setWindowTitle(f"{names}[*] – Balancer")
            self.setWindowModified(work is not None and work.is_unsaved)

    def _use_theme(self) -> None:
        apply_theme(self.document.preferences.current.theme)

    def _warn(self, text: str) -> None:
        warn(self, text)


def _add_menus(window: Window) -> None:
    document = window.document
    tables = window.open_actions
    recipes = window.recipe_actions
    exports = window.export_actions
    bar = QMenuBar(window)
    need_a_table: list[QAction | QWidget] = []

    def add(
        menu: QMenu, text: Text, run: Callable[[], object], keys: _Key | str = "", *, table: bool = True
    ) -> QAction:
        """Add an entry, which is disabled while no table is open unless `table` is False."""
        action = menu.addAction(str(text))
        bindings = QKeySequence.keyBindings(keys) if isinstance(keys, _Key) else [QKeySequence(keys)]
        action.setShortcuts(bindings)
        action.triggered.connect(lambda: run())
        if table:
            need_a_table.append(action)
        return action

    file = bar.addMenu(tr("&File"))
    open_table = add(file, tr("&Open…"), tables.choose_file, _Key.Open, table=False)
    recent = file.addMenu(tr("Open &recent"))
    recent.aboutToShow.connect(lambda: _list_recent(recent, document, tables))
    example_menu = file.addMenu(tr("Open e&xample"))
    for example in EXAMPLES:
        add(example_menu, example.title, partial(tables.open_example, example), table=False)
    add(file, tr("&Import settings…"), tables.change_settings, "Ctrl+I")
    add(file, tr("Read the file a&gain"), tables.reload, "F5")
    file.addSeparator()
    add(file, tr("Open a re&cipe…"), recipes.choose, "Ctrl+Shift+O", table=False)
    save = add(file, tr("&Save the recipe"), recipes.save, _Key.Save)
    add(file, tr("Sa&ve the recipe as…"), recipes.save_as, "Ctrl+Shift+S")
    add(file, tr("S&hare the steps…"), partial(document.with_result, recipes.share_steps))
    add(file, tr("&Apply to another file…"), recipes.ask_to_apply, table=False)
    file.addSeparator()
    add(file, tr("&Export…"), exports.export_table, "Ctrl+E")
    add(file, tr("Save the &plots…"), exports.save_picture)
    add(file, tr("Save a repor&t…"), partial(document.with_result, exports.save_report), "Ctrl+R")
    file.addSeparator()
    add(file, tr("&Quit"), window.close, "Ctrl+Q", table=False)

    edit = bar.addMenu(tr("&Edit"))
    undo = add(edit, tr("&Undo"), document.undo, _Key.Undo, table=False)
    redo = add(edit, tr("&Redo"), document.redo, _Key.Redo, table=False)
    edit.addSeparator()
    add_step = add(edit, tr("&Add a step…"), lambda: window.workspace.steps.offer_methods(), "Ctrl+K")
    add(edit, tr("Make it &model-ready"), document.make_model_ready)
    add(edit, tr("&Start over"), document.start_over)
    add(edit, tr("Cancel the running &work"), window.status.progress_indicator.cancel, "Ctrl+.", table=False)
    edit.addSeparator()
    add(edit, tr("&Copy the result"), partial(document.with_result, exports.copy_table), "Ctrl+Shift+C")
    add(edit, tr("Copy the p&lots"), exports.copy_picture)
    add(edit, tr("&Paste a table"), tables.paste, _Key.Paste, table=False)

    view = bar.addMenu(tr("&View"))
    for index, title in enumerate(TAB_TITLES):
        add(view, title, partial(window.show_tab, index), f"Ctrl+{index + 1}")
    view.addSeparator()
    themes = QActionGroup(view)
    theme_titles = {"system": tr("Follow the &system"), "light": tr("&Light"), "dark": tr("Dar&k")}
    for name, text in theme_titles.items():
        theme = add(view, text, partial(document.preferences.change, theme=name), table=False)
        theme.setCheckable(True)
        theme.setChecked(name == document.preferences.current.theme)
        themes.addAction(theme)

    plugins = bar.addMenu(tr("&Plugins"))
    add(plugins, tr("&Manage plugins…"), lambda: PluginsDialog(window, document).open(), table=False)
    add(plugins, tr("&Reload plugins"), document.plugins.reload, table=False)

    help_ = bar.addMenu(tr("&Help"))
    add(help_, tr("&Manual"), lambda: ManualDialog(window).show(), "F1", table=False)
    add(help_, tr("&About Balancer"), partial(_show_about, window), table=False)

    on_toolbar = {"open": open_table, "save": save, "undo": undo, "redo": redo, "add": add_step}
    need_a_table.append(_add_toolbar(window, bar, on_toolbar))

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


def _add_toolbar(window: Window, menus: QMenuBar, actions: dict[str, QAction]) -> QWidget:
    """Add a button for each action, by the name of its icon, and return the Export button."""
    bar = QToolBar(tr("Main"), window, movable=False)
    bar.setIconSize(QSize(18, 18))
    bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    titles = (tr("Open"), tr("Save"), tr("Undo"), tr("Redo"), tr("Add a step"))
    for (name, action), title in zip(actions.items(), titles, strict=True):
        action.setIcon(fading_icon(name))
        action.setIconText(title)
        action.setToolTip(f"{title} ({keys_text(action.shortcut())})")
        bar.addAction(action)
    spacer = QWidget()
    spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    export_button = button(tr("Export…"), window.export_actions.export_table, primary=True)
    bar.addWidget(spacer)
    bar.addWidget(export_button)
    # Sharing the menus' line leaves more of a small screen to the plots.
    top = QWidget()
    top.setObjectName("top")
    row(menus, bar, on=top, margin=1, spacing=24).setAlignment(menus, Qt.AlignmentFlag.AlignVCenter)
    menus.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    window.setMenuWidget(top)
    return export_button


def _show_about(window: Window) -> None:
    about = tr("Its window is made with Qt and PySide6, under the GNU LGPL, version 3.")
    if (folder := RESOURCES / "licences").is_dir():
        about += " " + tr("The licences of all that this app holds are in:\n\n{folder}", folder=folder)
    message_box(window, f"Balancer {__version__}\n\n{about}", QMessageBox.Icon.Information).open()


def _list_recent(menu: QMenu, document: Document, tables: OpenActions) -> None:
    menu.clear()
    for name in document.preferences.current.recent_files:
        menu.addAction(escape_ampersands(name), partial(tables.open_file, Path(name)))
    if menu.isEmpty():
        menu.addAction(tr("No recent files")).setEnabled(False)


def _preload_modules(_progress: Progress) -> None:
    """Tidy up and import ahead. Never touch Qt: PySide crashes if two threads first use a class at once."""
    remove_abandoned_scratch_folders()
    for name in ("pandas", "scipy.spatial"):
        import_module(name)
    parse("1")  # The first formula builds the parser.
