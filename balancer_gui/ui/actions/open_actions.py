"""Opens a table from files, an example or the clipboard, rereads it with other settings, or says why not."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from ...engine.recipes.spec import RecipeSpec
from ...messages import tr
from ...tables.reading.table_input import TableInput
from ..dialogs.import_dialog import ImportDialog
from ..dialogs.standard_dialogs import ask_for_tables, message_box, stacked_input, warn
from ..state.document import Document
from ..state.examples import EXAMPLES_FOLDER, Example
from ..state.history import HistoryEntry, RecipeLink, Tables
from ..state.kept_work import KeptWork


class OpenActions:
    def __init__(self, window: QWidget, document: Document, kept_work: KeptWork) -> None:
        self._window = window
        self._document = document
        self._kept_work = kept_work
        self.other_files: dict[str, Callable[[Path], None]] = {}
        """These open the files that are not tables, by their endings."""
        document.opened.connect(self._remember_file)
        document.open_failed.connect(self._show_failure)

    def choose_file(self) -> None:
        self.open_files(ask_for_tables(self._window, self._document, tr("Open a table"), also="*.model"))

    def open_files(self, paths: Sequence[Path]) -> None:
        """Open one file of any kind, or stack several tables."""
        if len(paths) == 1:
            self.open_file(paths[0])
        elif any(path.suffix.lower() in self.other_files for path in paths):
            warn(self._window, tr("Only tables can be stacked. Open a recipe or a model by itself."))
        elif paths:
            self._kept_work.open(stacked_input(paths))

    def open_file(self, path: Path) -> None:
        if open_other := self.other_files.get(path.suffix.lower()):
            open_other(path)
        else:
            self._kept_work.open(TableInput(path.absolute()))

    def add_rows(self) -> None:
        """Stack more files under the open table, and keep its steps."""
        document = self._document
        if (old := document.table_input) is None or document.loading:
            return
        if old.path is None:
            warn(self._window, tr("A pasted table cannot be stacked with files. Export it to a file first."))
        elif paths := ask_for_tables(self._window, document, tr("Add rows from other files")):
            table_input = replace(old, more=(*old.more, *stacked_input(paths).paths))
            document.open(table_input, document.recipe, document.link, document.tables)

    def open_example(self, example: Example) -> None:
        self._kept_work.open(TableInput(example.path), example.recipe)

    def paste(self) -> None:
        clipboard = QApplication.clipboard()
        files = [url.toLocalFile() for url in clipboard.mimeData().urls()] if clipboard.mimeData() else []
        if files and all(files):
            self.open_files(list(map(Path, files)))
        else:
            self._kept_work.open(TableInput(pasted=clipboard.text()))

    def reload(self) -> None:
        document = self._document
        if (table_input := document.table_input) is not None and not document.loading:
            # The file is read again only for another object, even if that is an equal one.
            tables = {name: replace(table) for name, table in document.tables.items()}
            document.open(replace(table_input), document.recipe, document.link, tables)

    def change_settings(self) -> None:
        document = self._document
        if document.table_input is not None and not document.loading:
            self._ask_for_settings(document.table_input, document.recipe, document.link, document.tables)

    def _ask_for_settings(
        self, table_input: TableInput, recipe: RecipeSpec, link: RecipeLink, tables: Tables
    ) -> None:
        dialog = ImportDialog(self._window, self._document, table_input, recipe)
        dialog.ask(lambda changed: self._document.open(table_input, changed, link, tables))

    def _remember_file(self) -> None:
        table_input = self._document.table_input
        path = table_input.path if table_input and not table_input.more else None
        if path and path.parent != EXAMPLES_FOLDER:
            self._document.preferences.add_recent(path)

    def _show_failure(self, reason: str, entry: HistoryEntry) -> None:
        box = message_box(self._window, reason, QMessageBox.Icon.Warning)
        if entry.table_input.pasted.strip() or (entry.table_input.path and entry.table_input.path.is_file()):
            settings = box.addButton(tr("Import settings…"), QMessageBox.ButtonRole.ActionRole)
            recipe = entry.pending or entry.recipe
            settings.clicked.connect(
                lambda: self._ask_for_settings(entry.table_input, recipe, entry.link, entry.tables)
            )
            if (plain := self._document.new_recipe().but(steps=recipe.steps)) != recipe:
                retry = box.addButton(tr("Open with default settings"), QMessageBox.ButtonRole.ActionRole)
                retry.clicked.connect(
                    lambda: self._document.open(entry.table_input, plain, entry.link, entry.tables)
                )
        box.open()
