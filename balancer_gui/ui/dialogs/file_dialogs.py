"""Asking for a file, starting in the folder that was last used for its purpose."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QWidget

from ...tables.formats import Formats, readable
from ..state.saved_preferences import SavedPreferences
from .messages import warn

RECIPES = {"Recipes": "*.json"}


def tables(formats: Formats) -> dict[str, str]:
    return {"Tables": " ".join(f"*.{ending}" for ending in readable(formats)), "All files": "*"}


def ask_to_open(
    parent: QWidget, preferences: SavedPreferences, purpose: str, title: str, kinds: Mapping[str, str]
) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(preferences.folder(purpose)), _filters(kinds))
    if name:
        preferences.keep_folder(purpose, Path(name))
    return Path(name) if name else None


def ask_to_save(
    parent: QWidget,
    preferences: SavedPreferences,
    purpose: str,
    title: str,
    kinds: Mapping[str, str],
    name: str,
) -> Path | None:
    """The dialog asks before an existing file is chosen. A name with no ending gets the chosen kind's."""
    dialog = QFileDialog(parent, title, str(preferences.folder(purpose) / name), _filters(kinds))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(chosen.rpartition(".")[2][:-1]))
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        preferences.keep_folder(purpose, path)
    return path


def open_folder(parent: QWidget, folder: Path) -> None:
    """In the system's file manager."""
    if not QDesktopServices.openUrl(QUrl.fromLocalFile(str(folder.absolute()))):
        warn(parent, f"No program here opens folders. The file is in:\n\n{folder.absolute()}")


def _filters(kinds: Mapping[str, str]) -> str:
    return ";;".join(f"{title} ({patterns})" for title, patterns in kinds.items())
