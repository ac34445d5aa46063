"""Loads the plugins for the window, switches them on or off, and holds the catalogue of their methods."""

import time
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ...engine.plugins.catalogue import Catalogue, StepEntry
from ...engine.plugins.discovery import discover
from ...engine.preferences import plugin_folder
from ...messages import tr
from ...numerics.progress import Progress
from ...tables.formats import BUILT_IN_EXTENSIONS, extension
from ..workers import Worker
from .saved_preferences import SavedPreferences

_MOST_SECONDS_TO_WAIT = 10


class LoadedPlugins(QObject):
    """Loads third-party plugins on a thread, since one may be slow or hang. Built-ins serve meanwhile."""

    changed = Signal()

    def __init__(self, parent: QObject, preferences: SavedPreferences, built_ins_only: bool) -> None:
        super().__init__(parent)
        self.built_ins_only = built_ins_only
        self.worker = Worker(self)
        self._preferences = preferences
        self._all: Catalogue | None = None

    @property
    def catalogue(self) -> Catalogue:
        return self._all or self._built_ins

    @property
    def loaded_entries(self) -> list[StepEntry]:
        """Return the methods that are loaded so far. Unlike `catalogue`, this never loads anything."""
        return list(self._all.entries.values()) if self._all else []

    @cached_property
    def _built_ins(self) -> Catalogue:
        return discover(switched_off=self._preferences.current.switched_off_plugins, built_ins_only=True)

    def catalogue_for_file(self, path: Path | None, progress: Progress) -> Catalogue:
        """Return the catalogue, on a worker. For an unknown file type, first wait a while for plugins."""
        end = time.monotonic() + _MOST_SECONDS_TO_WAIT
        needs_plugin = path is not None and extension(path) not in BUILT_IN_EXTENSIONS
        while needs_plugin and self._all is None and time.monotonic() < end:
            progress(0)
            time.sleep(0.02)
        return self.catalogue

    def reload(self) -> None:
        switched_off = self._preferences.current.switched_off_plugins
        load = partial(discover, plugin_folder(), switched_off, self.built_ins_only)
        self.worker.submit(lambda _progress: load(), self._use, label=tr("Loading plugins"))

    def switch(self, *plugins: str, on: bool) -> None:
        others = {*self._preferences.current.switched_off_plugins} - {*plugins}
        self._preferences.change(switched_off_plugins=sorted(others if on else {*others, *plugins}))
        self.reload()

    def _use(self, catalogue: Catalogue) -> None:
        self._all = catalogue
        self.changed.emit()
