"""Holds the analyst's preferences, and saves them in the background whenever they change."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from ...engine.preferences import Preferences, damaged_settings_path
from ..workers import Worker
from .history import file_stamp

_MOST_RECENT_FILES = 8


class SavedPreferences(QObject):
    changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        set_aside = damaged_settings_path()
        earlier = file_stamp(set_aside)
        self.current = Preferences.load()
        self.damaged_file = set_aside if file_stamp(set_aside) != earlier else None
        """This is where the settings were set aside, if they could not be read at this start."""
        self._saver = Worker(self)

    def change(self, **changes: Any) -> None:
        current = self.current.but(**changes)
        self.current = current
        self._saver.submit(lambda _progress: current.save(), lambda _: None)
        self.changed.emit()

    def add_recent(self, path: Path, purpose: str = "tables") -> None:
        recent = tuple(dict.fromkeys([str(path), *self.current.recent_files]))[:_MOST_RECENT_FILES]
        self.change(recent_files=recent, folders={**self.current.folders, purpose: str(path.parent)})

    def folder(self, purpose: str) -> Path:
        return Path(self.current.folders.get(purpose) or self.current.folders.get("tables") or Path.home())

    def remember_folder(self, purpose: str, file: Path) -> None:
        self.change(folders={**self.current.folders, purpose: str(file.parent)})
