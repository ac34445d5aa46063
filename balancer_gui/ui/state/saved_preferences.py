"""The preferences, saved in the background whenever they change."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from ...engine.preferences import Preferences
from ..workers import Worker

_MOST_RECENT_FILES = 8


class Remembered(QObject):
    changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.now = Preferences.load()
        self._saver = Worker(self)

    def change(self, **changes: Any) -> None:
        self.now = now = self.now.but(**changes)
        self._saver.submit(lambda _progress: now.save(), lambda _: None)
        self.changed.emit()

    def add_recent(self, path: Path) -> None:
        recent = tuple(dict.fromkeys([str(path), *self.now.recent_files]))[:_MOST_RECENT_FILES]
        self.change(recent_files=recent, folders={**self.now.folders, "tables": str(path.parent)})

    def folder(self, purpose: str) -> Path:
        return Path(self.now.folders.get(purpose) or self.now.folders.get("tables") or Path.home())

    def keep_folder(self, purpose: str, file: Path) -> None:
        self.change(folders={**self.now.folders, purpose: str(file.parent)})
