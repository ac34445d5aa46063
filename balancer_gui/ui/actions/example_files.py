"""Copies the tables that the guide uses into a folder that the analyst chooses."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from ...messages import Refusal, tr
from ...tables.writing.atomic_files import all_or_none, atomic_write
from ..dialogs.standard_dialogs import confirm_replacing, message_box, warn
from ..state.document import Document
from ..state.examples import EXAMPLES_FOLDER
from ..state.saved_preferences import SavedPreferences

EXAMPLE_FILES = {
    name: EXAMPLES_FOLDER / f"gym-{Path(name).stem}-invented.csv"
    for name in ("members.csv", "more-members.csv", "new-members.csv", "survey.csv", "visits.csv")
}
"""This gives the file that comes with Balancer for each name in the guide."""


def save_example_files(window: QWidget, document: Document) -> None:
    preferences = document.preferences
    title = tr("Choose a folder for the example files")
    dialog = QFileDialog(window, title, str(preferences.folder("tables")))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.setNameFilter(tr("Folders"))
    if dialog.exec():
        folder = Path(dialog.selectedFiles()[0])
        paths = [folder / name for name in EXAMPLE_FILES]
        confirm_replacing(window, paths, partial(_save, window, preferences, folder))
    dialog.deleteLater()


def copy_example_files(folder: Path) -> None:
    with all_or_none():
        for name, source in EXAMPLE_FILES.items():
            with atomic_write(folder / name) as file:
                file.write(source.read_bytes())


def _save(window: QWidget, preferences: SavedPreferences, folder: Path) -> None:
    try:
        copy_example_files(folder)
    except Refusal as refusal:
        warn(window, refusal.message)
        return
    preferences.remember_folder("tables", folder / "members.csv")
    text = tr("Saved {names!q} in:\n\n{folder}", names=list(EXAMPLE_FILES), folder=folder)
    message_box(window, text, QMessageBox.Icon.Information).open()
