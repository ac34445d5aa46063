"""Keeping work in progress on disk, to offer it back after a crash."""

import hashlib
import json
import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from ...api.errors import Refusal
from ...engine.output.save_recipe import unfitted_recipe
from ...engine.plugins.faults import log
from ...engine.preferences import home
from ...engine.recipes.recipe_file import SavedRecipe
from ...engine.recipes.spec import RecipeSpec
from ...tables.reading.table_input import TableInput
from ...tables.writing.whole_file import whole_file
from ..workers import Worker
from .document import Document
from .examples import FOLDER
from .history import HistoryEntry

_MOST_KEPT = 3


@dataclass(frozen=True)
class UnfinishedWork:
    file: Path
    table_input: TableInput
    recipe: RecipeSpec

    def discard(self) -> None:
        with suppress(OSError):
            self.file.unlink()


class Recovery(QObject):
    """Each window keeps a file for each table, and locks them for as long as its process lives."""

    def __init__(self, parent: QObject, document: Document) -> None:
        super().__init__(parent)
        self._document, self._worker = document, Worker(self)
        self._temporary_file = home() / "unfinished" / f"{secrets.token_hex(6)}.json"
        """For an example or pasted text. It is left on the disk only by a crash."""
        self._lock = _lock_for(self._temporary_file)
        self._resumed: UnfinishedWork | None = None
        self._delay = QTimer(self, singleShot=True, interval=300)
        self._delay.timeout.connect(self._save_in_background)
        document.recipe_changed.connect(self._delay.start)

    def unfinished(self) -> list[UnfinishedWork]:
        """What windows that are gone left behind, latest first."""
        found = []
        with suppress(OSError):
            for file in sorted(
                self._temporary_file.parent.glob("*.json"), key=lambda one: -one.stat().st_mtime
            ):
                lock = _lock_for(file)
                if lock.tryLock(0):
                    lock.unlock()
                    found += _read(file)
        for old in found[_MOST_KEPT:]:
            old.discard()
        return found[:_MOST_KEPT]

    def resume(self, work: UnfinishedWork) -> None:
        self._resumed = work
        self._document.open(work.table_input, work.recipe)

    def close(self) -> None:
        self._delay.stop()
        if (entry := self._document.history.present) is not None:
            self._save(entry)
        with suppress(OSError):
            self._temporary_file.unlink()
        self._lock.unlock()

    def _file_for(self, table_input: TableInput) -> Path:
        if table_input.path is None or table_input.path.parent == FOLDER:
            return self._temporary_file
        return self._temporary_file.with_suffix(
            f".{hashlib.sha256(bytes(table_input.path)).hexdigest()[:12]}.json"
        )

    def _save_in_background(self) -> None:
        if (entry := self._document.history.present) is not None and not self._document.loading:
            self._worker.submit(lambda _progress: self._save(entry), lambda _: None)

    def _save(self, entry: HistoryEntry) -> None:
        recipe, table_input, path = entry.recipe, entry.table_input, self._file_for(entry.table_input)
        saved = {"table": table_input.path and str(table_input.path), "pasted": table_input.pasted}
        try:
            is_split = recipe.hold_out or recipe.group or recipe.order_by or recipe.in_order
            if not (recipe.steps or recipe.columns or is_split or recipe.target):
                path.unlink(missing_ok=True)
                return
            path.parent.mkdir(parents=True, exist_ok=True)
            if not self._lock.isLocked():
                self._lock.tryLock(0)
            with whole_file(path) as file:
                file.write(
                    json.dumps(
                        saved
                        | {"recipe": unfitted_recipe(recipe, self._document.plugins.catalogue).to_json()}
                    ).encode()
                )
            resumed = self._resumed
            if resumed and resumed.table_input == table_input and resumed.recipe.steps == recipe.steps:
                resumed.discard()
        except (OSError, Refusal):
            log.exception("The work in progress could not be saved")


def _lock_for(file: Path) -> QLockFile:
    lock = QLockFile(str(file.with_name(file.name.partition(".")[0] + ".lock")))
    lock.setStaleLockTime(0)  # Stale when its process is gone, however old it is.
    return lock


def _read(file: Path) -> list[UnfinishedWork]:
    try:
        saved = json.loads(file.read_bytes())
        table_input = TableInput(Path(saved["table"]) if saved["table"] else None, str(saved["pasted"]))
        return [UnfinishedWork(file, table_input, SavedRecipe.from_json(saved["recipe"]).recipe)]
    except (ValueError, LookupError, TypeError, Refusal):
        log.exception("Some work in progress is damaged")
        return []
