"""Builds the main window, opens dropped files, and asks about unsaved work."""

from collections.abc import Sequence
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QPaintEvent,
)
from PySide6.QtWidgets import (
    QApplication,
    QMainWindow,
    QStackedWidget,
)

from ..api.scratch_folders import remove_abandoned_scratch_folders
from ..edits.combining import CombiningStart
from ..formulas.grammar import parse
from ..language_choice import first_available
from ..languages import current_language, set_language
from ..messages import Message, tr
from ..numerics.progress import Progress
from ..tables.settings import ALL_SHEETS
from .actions.background_writer import BackgroundWriter
from .actions.crash_recovery import CrashRecovery
from .actions.export_actions import ExportActions
from .actions.open_actions import OpenActions
from .actions.picture_actions import PictureActions
from .actions.recipe_actions import RecipeActions
from .application import desktop_languages, translate_qt
from .dialogs.standard_dialogs import ask_about_saving, confirm, warn
from .menus import add_menus
from .panels.unfinished_bar import UnfinishedBar
from .state.document import Document
from .state.kept_work import KeptWork
from .status_bar import ProgressIndicator, StatusBar
from .tab_order import move_focus
from .theme import apply_theme
from .welcome import Welcome
from .widgets import dropped_files
from .workers import Worker

if TYPE_CHECKING:
    from .actions.model_actions import ModelActions
    from .workspace import Workspace

_DAMAGED_SETTINGS = Message(
    "Your settings could not be read, so Balancer uses the default settings. The damaged file is now {file}."
)


class Window(QMainWindow):
    latest: ClassVar["Window"]
    """This keeps the program's window alive. A change of language replaces it."""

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
        self.picture_actions = PictureActions(self, document, self.writer, lambda: self.workspace)
        self.recipe_actions = RecipeActions(self, document, self.writer, self.kept_work)
        self.open_actions.other_files = {
            ".json": self.recipe_actions.open,
            ".model": lambda path: self.model_actions.open(path),
        }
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
        self._commands = add_menus(
            self,
            document,
            self.open_actions,
            self.recipe_actions,
            self.export_actions,
            self.picture_actions,
            lambda: self.model_actions.choose(),
            lambda: self.manage_plugins(),
            self.change_language,
            lambda: self.workspace,
            self.status.progress_indicator.cancel,
        )
        self.setWindowTitle("Balancer")
        self.setAcceptDrops(True)
        self.resize(QSize(1400, 880).boundedTo(self.screen().availableSize() - QSize(2, 26)))
        geometry = document.preferences.current.layout.get("window", "")
        self.restoreGeometry(QByteArray.fromBase64(geometry.encode()))
        document.opened.connect(self._show_workspace)
        self.kept_work.changed.connect(self._show_title)
        self.writer.written.connect(self.status.offer_folder)
        document.combining_requested.connect(self._combine_tables)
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
        workspace.recipe.menu.commands = self._commands
        final_test = workspace.evaluation.pages.final_test
        final_test.predictions_requested.connect(self.export_actions.save_predictions)
        workspace.evaluation.trained.connect(self.model_actions.offer)
        return workspace

    @cached_property
    def model_actions(self) -> "ModelActions":
        from .actions.model_actions import ModelActions  # The first window need not wait for it either.

        return ModelActions(self, self.document, self.writer)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Once the first window is up, get the rest ready while the analyst looks for a file."""
        if not self._painted:
            self._painted = True
            self._preloader.submit(_preload_modules, lambda _: self.workspace)

    def focusNextPrevChild(self, forward: bool) -> bool:
        parts = filter(None, [self._pages, self.status, self.menuWidget()])
        move_focus(parts, self.focusWidget(), forward)
        return True

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_files(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        files = dropped_files(event)
        if any(file.suffix.lower() in (".py", ".whl") for file in files):
            self.manage_plugins(files)
        else:
            self._recovery.when_answered(partial(self.open_actions.open_files, files))

    def manage_plugins(self, to_add: Sequence[Path] = ()) -> None:
        from .dialogs.plugins_dialog import PluginsDialog  # Its libraries are slow to import.

        dialog = PluginsDialog(self, self.document)
        dialog.open()
        if to_add:
            dialog.offer(to_add)

    def change_language(self, choice: str) -> None:
        """Replace this window by one in another language, with the same table, steps and history."""
        language = first_available([choice, *desktop_languages()])
        if language != current_language() and self.writer.worker.busy:
            self._warn(tr("A file is still being saved. Change the language when that is done."))
            return
        self.document.preferences.change(language=choice)
        if language == current_language():
            return
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.close_unsaved()
        self.deleteLater()
        set_language(language)
        translate_qt()
        Window.latest = Window(self.document.plugins.built_ins_only)
        Window.latest.show()
        Window.latest.kept_work.take_over(self.document.history)

    def open(self, path: Path) -> None:
        """Open a table, a recipe or a model."""
        self._recovery.when_answered(partial(self.open_actions.open_file, path))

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
            text = tr("A file is still being saved. If you close now, it will not be saved.")
            confirm(self, text, tr("Close anyway"), self._close_without_writing)
        elif not self._may_close and (text := self._save_question()):
            ask_about_saving(self, text, lambda: self.recipe_actions.save(self.close), self.close_unsaved)
        elif not self._may_close and self.kept_work.unsaved_pastes:
            text = tr(
                "Your steps for a table that you pasted earlier are not saved. Click Undo to go back to it."
            )
            confirm(self, text, tr("Close anyway"), self.close_unsaved)
        else:
            return False
        return True

    def _save_question(self) -> str:
        """Return what to ask about a paste or an outdated recipe file, or "". Other work is kept anyway."""
        if (work := self.kept_work.present) is None or not work.is_unsaved:
            return ""
        if work.table_input.path is None:
            return tr(
                "Save the recipe? Balancer does not keep a pasted table or its steps after you close it."
            )
        if work.recipe_file is None:
            return ""
        return tr(
            "Save your changes to {name}? Balancer also restores them when you open the table again.",
            name=work.recipe_file.name,
        )

    def _show_workspace(self) -> None:
        if self._pages.currentWidget() is not self.workspace:
            self._pages.setCurrentWidget(self.workspace)
            # Tab then starts at the top, and a stray key changes nothing.
            QTimer.singleShot(0, self, self.workspace.recipe.setFocus)
        self._show_title()

    def _show_title(self) -> None:
        if (table_input := self.document.table_input) is not None:
            work = self.kept_work.present
            source = self.document.result.source if self.document.result else None
            is_one_of_several = source and len(source.sheets) > 1 and source.sheet != ALL_SHEETS
            sheet = f" ({source.sheet})" if source and is_one_of_several else ""
            recipe = f" – {work.recipe_file.name}" if work and work.recipe_file else ""
            # Qt shows its mark for unsaved changes at [*], so a name that holds those characters is escaped.
            names = f"{table_input.name}{sheet}{recipe}".replace("[*]", "[*][*]")
            self.setWindowTitle(f"{names}[*] – Balancer")
            self.setWindowModified(work is not None and work.is_unsaved)

    def _combine_tables(self, start: CombiningStart) -> None:
        from .dialogs.combine_dialog import CombineDialog  # The first window need not wait for it.

        self.document.with_result(lambda result: CombineDialog(self, self.document, result, start).open())

    def _use_theme(self) -> None:
        apply_theme(self.document.preferences.current.theme)

    def _warn(self, text: str) -> None:
        warn(self, text)


def _preload_modules(_progress: Progress) -> None:
    """Tidy up and import ahead. Never touch Qt: PySide crashes if two threads first use a class at once."""
    remove_abandoned_scratch_folders()
    for name in ("pandas", "scipy.spatial"):
        import_module(name)
    parse("1")  # The first formula builds the parser.
