"""The main window. It only places the parts and connects them."""

from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget

from ..api.formats.scratch import remove_abandoned_scratch_folders
from ..formulas.grammar import parsed
from ..numerics.progress import Progress
from .actions.background_writer import BackgroundWriter
from .actions.crash_recovery import CrashRecovery
from .actions.export_table import ExportTableActions
from .actions.open_table import OpenTableActions
from .actions.recipe_actions import RecipeActions
from .actions.save_plots import SavePlotsActions
from .dialogs.messages import ask_about_saving, confirm, warn
from .menus import MenuTargets, add_menus
from .panels.unfinished_bar import UnfinishedBar
from .state.document import Document
from .state.kept_work import KeptWork
from .status_bar import ProgressIndicator, StatusBar
from .theme import apply_theme
from .welcome import Welcome
from .workers import Worker

if TYPE_CHECKING:
    from .workspace import Workspace

_DAMAGED_SETTINGS = (
    "Your settings could not be read, so the defaults are in use. The damaged file is kept as {file}."
)


class Window(QMainWindow):
    def __init__(self, built_ins_only: bool = False) -> None:
        super().__init__()
        self.document = document = Document(self, built_ins_only)
        self._use_theme()
        self.writer = BackgroundWriter(self)
        self.kept, self._may_close = KeptWork(self, document), False
        self.open_actions = OpenTableActions(self, document, self.kept)
        self.export_actions = ExportTableActions(self, document, self.writer)
        self.recipe_actions = RecipeActions(self, document, self.writer, self.kept)
        self.plot_actions = SavePlotsActions(self, document, self.writer, lambda: self.workspace)
        plugins = document.plugins.worker
        progress_indicator = ProgressIndicator(
            [
                (self.writer.worker, self.writer.cancel),
                (document.worker, document.cancel),
                (plugins, plugins.cancel),
            ]
        )
        self.status = StatusBar(document, progress_indicator)
        self.welcome = Welcome(self.open_actions, document.preferences, UnfinishedBar(self.kept))
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self.setCentralWidget(self._pages)
        self.setStatusBar(self.status)
        targets = MenuTargets(
            tables=self.open_actions,
            exports=self.export_actions,
            recipes=self.recipe_actions,
            plots=self.plot_actions,
            cancel=progress_indicator.cancel,
            workspace=lambda: self.workspace,
        )
        add_menus(self, document, targets)
        self.setWindowTitle("Balancer")
        self.setAcceptDrops(True)
        self.resize(QSize(1400, 880).boundedTo(self.screen().availableSize() - QSize(2, 26)))
        self.restoreGeometry(
            QByteArray.fromBase64(document.preferences.current.layout.get("window", "").encode())
        )
        document.opened.connect(self._show_workspace)
        self.kept.changed.connect(self._show_title)
        self.writer.written.connect(self.status.offer_folder)
        document.refused.connect(self._warn)
        document.preferences.changed.connect(self._use_theme)
        QApplication.styleHints().colorSchemeChanged.connect(self._use_theme)
        self.writer.message_posted.connect(self.status.show_message)
        self._preloader, self._painted = Worker(self), False
        self._recovery = CrashRecovery(self, document, self.kept)
        QTimer.singleShot(0, self, self._recovery.start)
        self.kept.damage_found.connect(self._warn)
        if damaged := document.preferences.damaged_file:
            QTimer.singleShot(0, self, partial(self._warn, _DAMAGED_SETTINGS.format(file=damaged)))

    @cached_property
    def workspace(self) -> "Workspace":
        from .workspace import Workspace  # It brings in pyqtgraph, which the first window need not wait for.

        workspace = Workspace(self._pages, self.document)
        self._pages.addWidget(workspace)
        workspace.evaluation.pages.final_test.predictions_requested.connect(
            self.export_actions.save_predictions
        )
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
            self._warn("Balancer works on one table at a time. Drop a single file.")
        elif files:
            self.open(files[0])

    def open(self, path: Path) -> None:
        """A table, or a recipe."""
        opening = self.recipe_actions.open if path.suffix.lower() == ".json" else self.open_actions.open_file
        self._recovery.when_answered(partial(opening, path))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.writer.worker.busy:
            event.ignore()
            question = "A file is still being written. If you close now, any earlier file stays as it was."
            confirm(self, question, "Close anyway", self._close_without_writing)
            return
        if not self._may_close and (question := self._question_of_saving()):
            event.ignore()
            ask_about_saving(self, question, lambda: self.recipe_actions.save(self.close), self.close_unsaved)
            return
        if not self._may_close and self.kept.unsaved_pastes:
            event.ignore()
            question = "The steps on a table that you pasted earlier are not saved. Undo goes back to it."
            confirm(self, question, "Close anyway", self.close_unsaved)
            return
        preferences = self.document.preferences
        layout = self.workspace.layout_state() if self.document.result else {}
        layout["window"] = bytes(self.saveGeometry().toBase64().data()).decode()
        Worker.stop_all(self, seconds=1.5)
        self.kept.close()
        preferences.current.but(layout={**preferences.current.layout, **layout}).save()
        event.accept()

    def close_unsaved(self) -> None:
        self._may_close = True
        self._close_without_writing()

    def _close_without_writing(self) -> None:
        self.writer.cancel()
        self.close()

    def _question_of_saving(self) -> str:
        """Work on a file is kept anyway, so there is a question only if a recipe file lags behind it."""
        if (work := self.kept.present) is None or not self.kept.is_unsaved:
            return ""
        if work.table_input.path is None:
            return "Save the recipe? A pasted table is not kept, and neither are its steps."
        if work.recipe_file is None:
            return ""
        return (
            f"Save your changes to {work.recipe_file.name}? Either way, "
            "they are back when you next open the table."
        )

    def _show_workspace(self) -> None:
        self._pages.setCurrentWidget(self.workspace)
        self._show_title()

    def _show_title(self) -> None:
        if (table_input := self.document.table_input) is not None:
            work = self.kept.present
            source = self.document.result.source if self.document.result else None
            sheet = f" ({source.sheet})" if source and len(source.sheets) > 1 else ""
            names = [
                table_input.name + sheet,
                *([work.recipe_file.name] if work and work.recipe_file else []),
            ]
            self.setWindowTitle(f"{' – '.join(names).replace('[*]', '[*][*]')}[*] – Balancer")
            self.setWindowModified(self.kept.is_unsaved)

    def _use_theme(self) -> None:
        apply_theme(self.document.preferences.current.theme)

    def _warn(self, text: str) -> None:
        warn(self, text)


def _preload_modules(_progress: Progress) -> None:
    """Nothing that touches Qt. PySide makes each class on first use, and crashes if two threads do so."""
    remove_abandoned_scratch_folders()
    for name in ("pandas", "scipy.spatial"):
        import_module(name)
    parsed("1")  # The first formula builds the parser.
