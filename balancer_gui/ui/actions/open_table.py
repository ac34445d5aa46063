"""The ways to open a table."""

from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from ...engine.recipes.spec import Recipe
from ...tables.reading.table_input import Origin
from ..dialogs import file_dialogs
from ..dialogs.import_dialog import ImportDialog
from ..dialogs.messages import message_box
from ..state.document import Document
from ..state.examples import FOLDER, Example
from ..state.history import Moment


class Opening(QObject):
    def __init__(self, window: QWidget, document: Document) -> None:
        super().__init__(window)
        self._window, self._document = window, document
        document.opened.connect(self._remember_file)
        document.not_opened.connect(self._explain)

    def choose_file(self) -> None:
        remembered = self._document.remembered
        if path := file_dialogs.ask_to_open(
            self._window, remembered, "tables", "Open a table", file_dialogs.TABLES
        ):
            self.open_file(path)

    def open_file(self, path: Path) -> None:
        self._document.open(Origin(path.absolute()))

    def open_example(self, example: Example) -> None:
        self._document.open(Origin(example.path), example.recipe)

    def paste(self) -> None:
        clipboard = QApplication.clipboard()
        files = [url.toLocalFile() for url in clipboard.mimeData().urls()] if clipboard.mimeData() else []
        if files and files[0]:
            self.open_file(Path(files[0]))
        else:
            self._document.open(Origin(pasted=clipboard.text()))

    def reload(self) -> None:
        if (origin := self._document.origin) is not None:
            self._document.open(Origin(origin.path, origin.pasted), self._document.recipe)

    def change_settings(self) -> None:
        if (origin := self._document.origin) is not None:
            self._ask_for_settings(origin, self._document.recipe)

    def _ask_for_settings(self, origin: Origin, recipe: Recipe) -> None:
        dialog = ImportDialog(self._window, origin, recipe, self._document.remembered)
        dialog.chosen.connect(lambda changed: self._document.open(origin, changed))
        dialog.open()

    def _remember_file(self) -> None:
        origin = self._document.origin
        if origin and origin.path and origin.path.parent != FOLDER:
            self._document.remembered.add_recent(origin.path)

    def _explain(self, why: str, moment: Moment) -> None:
        box = message_box(self._window, why, QMessageBox.Icon.Warning)
        if moment.origin.pasted.strip() or (moment.origin.path and moment.origin.path.is_file()):
            settings = box.addButton("Import settings…", QMessageBox.ButtonRole.ActionRole)
            settings.clicked.connect(lambda: self._ask_for_settings(moment.origin, moment.recipe))
        box.open()
