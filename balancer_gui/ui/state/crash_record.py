"""A file that says which third-party plugins are running. If its window is gone, they ran when it stopped."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...engine.plugins.faults import log
from ...engine.plugins.running import unwatch, watch
from .document import Document
from .work_store import WorkStore

_SUFFIX = ".running"


@dataclass(frozen=True)
class Crash:
    plugins: list[str]
    methods: list[str]
    """The ids of their steps."""
    table: Path | None
    """The one on show, and not one that was being opened, which may be what crashed."""
    table_key: str
    """A pasted table has only this. With no table on show, it is empty."""
    file: Path

    def forget(self) -> None:
        with suppress(OSError):
            self.file.unlink()


class CrashRecord:
    def __init__(self, document: Document, store: WorkStore, keep_work: Callable[[], object]) -> None:
        self._document, self._store, self._keep_work = document, store, keep_work
        self._written = ""
        watch(self._write)

    def crashes(self) -> list[Crash]:
        """Latest first."""
        return [crash for file in self._store.left_files(_SUFFIX) for crash in _read(file)]

    def close(self) -> None:
        unwatch(self._write)
        with suppress(OSError):
            self._store.own_file(_SUFFIX).unlink()

    def _write(self, running: frozenset[str]) -> None:
        """On the plugin's thread, before its code runs and after."""
        names = sorted(running)
        if names:
            self._keep_work()
        text = json.dumps(self._record(names)) if names else ""
        if text == self._written:
            return
        try:
            self._store.lock()
            # The system keeps what a process wrote before it crashed, so this need not wait for the disk.
            self._store.own_file(_SUFFIX).write_text(text, "utf-8")
            self._written = text
        except OSError:
            log.exception("The running plugins could not be recorded")

    def _record(self, names: list[str]) -> dict[str, object]:
        entries, table = self._document.plugins.loaded_entries, self._document.table_input
        return {
            "plugins": names,
            "methods": [entry.id for entry in entries if entry.plugin in names],
            "table": table and table.path and os.fspath(table.path),
            "table_key": table.key if table else "",
        }


def _read(file: Path) -> list[Crash]:
    try:
        saved = json.loads(file.read_bytes())
        plugins, methods = (list(map(str, saved[key])) for key in ("plugins", "methods"))
        table = Path(saved["table"]) if saved["table"] else None
        return [Crash(plugins, methods, table, str(saved["table_key"]), file)]
    except (OSError, ValueError, LookupError, TypeError):  # It is empty while no plugin runs.
        with suppress(OSError):
            file.unlink()
        return []
