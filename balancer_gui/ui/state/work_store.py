"""Stores each table's automatically saved recipe as a file in Balancer's own folder, and reads it back.

Lock files tell the work of a running window from that of one which has closed or crashed.
"""

import json
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from PySide6.QtCore import QLockFile

from ...engine.plugins.faults import log
from ...engine.recipes.recipe_file import SavedRecipe
from ...engine.recipes.spec import RecipeSpec
from ...home import home
from ...messages import Refusal
from ...tables.reading.table_input import TableInput
from ...tables.settings import Reading
from ...tables.writing.atomic_files import atomic_write
from .examples import usual_recipe
from .history import RecipeLink, Tables, file_stamp


@dataclass(frozen=True)
class Work:
    """This is a table's source and its recipe. `stamp` and `is_own` are as in a `RecipeLink`."""

    table_input: TableInput
    recipe: RecipeSpec
    columns: str = ""
    """This is a digest of the names of the table's columns."""
    recipe_file: Path | None = None
    """This is where Save writes."""
    is_saved: bool = False
    """The recipe file holds this recipe."""
    stamp: str = ""
    is_own: bool = False
    tables: Tables = field(default_factory=dict)
    file: Path | None = None
    """This is the file that the work was read from."""
    modified: int = field(default_factory=time.time_ns, compare=False)

    def link(self) -> RecipeLink:
        """Return the link to the recipe file, which may have changed meanwhile, or be gone."""
        is_current = self.is_saved and self.recipe_file and file_stamp(self.recipe_file) == self.stamp
        return RecipeLink(self.recipe_file, self.recipe if is_current else None, self.stamp, self.is_own)

    @property
    def is_worth_keeping(self) -> bool:
        recipe = self.recipe.with_reading(code_page=Reading().code_page)  # That comes from the preferences.
        if self.table_input.more:  # Choosing the files was work too, and they are not among the recent ones.
            return True
        return self.recipe_file is not None or recipe not in (usual_recipe(self.table_input), RecipeSpec())

    @property
    def is_unsaved(self) -> bool:
        return not self.is_saved and self.is_worth_keeping

    def is_abandoned(self) -> bool:
        """Return whether the window that wrote it is gone."""
        return self.file is not None and _is_abandoned(self.file)

    def borrow_recipe(self, other: "Work") -> RecipeSpec:
        """Return the other's recipe, with this table's way of reading its file."""
        return other.recipe.but(reading=self.recipe.reading)

    def discard(self) -> None:
        if self.file is not None:
            delete_file(self.file)


class WorkStore:
    """Each window keeps a file for each table, and locks them for as long as its process lives."""

    def __init__(self) -> None:
        self._folder = work_folder()
        self._window_id = secrets.token_hex(6)
        self._lock = _lock_for(self._folder / self._window_id)
        self._locking = threading.Lock()

    def read(self, key: str = "") -> Iterator[Work]:
        """Yield other windows' work, latest first, on the table with this key or else on all tables."""
        for modified, file in self._others_files(f"{key}.json"):
            if work := _read(file, modified):
                yield work

    def set_aside_unreadable(self, key: str) -> list[Path]:
        """Rename the unreadable files of work on this table, so that nothing replaces or removes them."""
        kept = []
        for modified, file in self._others_files(f"{key}.json"):
            if not _read(file, modified) and file.exists() and _is_abandoned(file):
                with suppress(OSError):
                    file = file.replace(file.with_suffix(".unreadable"))
                kept.append(file)
        return kept

    def abandoned_files(self, suffix: str) -> list[Path]:
        """Return the files of windows that are gone, latest first."""
        return [file for _, file in self._others_files(suffix) if _is_abandoned(file)]

    def write(self, work: Work) -> bool:
        table_input = work.table_input
        try:
            saved = {
                "table": table_input.path and str(table_input.path),
                "pasted": table_input.pasted,
                "more": list(map(str, table_input.more)),
                "test_file": table_input.test_file and str(table_input.test_file),
                "tables": {name: list(map(str, table.paths)) for name, table in work.tables.items()},
                "columns": work.columns,
                "recipe_file": work.recipe_file and str(work.recipe_file),
                "is_saved": work.is_saved,
                "stamp": work.stamp,
                "is_own": work.is_own,
                "recipe": SavedRecipe.unfitted(work.recipe).to_json(),
            }
            self.lock()
            with atomic_write(self._file_for(table_input)) as file:
                file.write(json.dumps(saved).encode())
        except (OSError, Refusal):
            log.exception("The work in progress could not be kept")
            return False
        return True

    def remove(self, table_input: TableInput) -> None:
        delete_file(self._file_for(table_input))

    def lock(self) -> None:
        """Mark this window's files as in use. Call this, on any thread, before writing one."""
        with self._locking:
            self._folder.mkdir(parents=True, exist_ok=True)
            if not self._lock.isLocked():
                self._lock.tryLock(0)

    def unlock(self) -> None:
        self._lock.unlock()

    def own_file(self, suffix: str) -> Path:
        return self._folder / f"{self._window_id}{suffix}"

    def _file_for(self, table_input: TableInput) -> Path:
        return self.own_file(f".{table_input.key}.json")

    def _others_files(self, suffix: str) -> list[tuple[int, Path]]:
        files = []
        for file in self._folder.glob(f"*{suffix}"):
            if not file.name.startswith(self._window_id):
                with suppress(OSError):
                    files.append((file.stat().st_mtime_ns, file))
        return sorted(files, reverse=True)


def work_folder() -> Path:
    return home() / "unfinished"


def delete_file(file: Path) -> None:
    with suppress(OSError):
        file.unlink()


def _is_abandoned(file: Path) -> bool:
    if not (lock := _lock_for(file)).tryLock(0):
        return False
    lock.unlock()
    return True


def _lock_for(file: Path) -> QLockFile:
    lock = QLockFile(str(file.with_name(file.name.partition(".")[0] + ".lock")))
    lock.setStaleLockTime(0)  # Only the end of its process makes it stale, and never its age.
    return lock


def _read(file: Path, modified: int) -> Work | None:
    try:
        saved = json.loads(file.read_bytes())
        table_input = TableInput(
            Path(saved["table"]) if saved["table"] else None,
            str(saved["pasted"]),
            tuple(map(Path, saved.get("more", ()))),
            Path(saved["test_file"]) if saved.get("test_file") else None,
        )
        tables = dict(saved.get("tables", {}))
        return Work(
            table_input,
            SavedRecipe.from_json(saved["recipe"]).recipe,
            columns=str(saved.get("columns", "")),
            recipe_file=Path(saved["recipe_file"]) if saved.get("recipe_file") else None,
            is_saved=bool(saved.get("is_saved")),
            stamp=str(saved.get("stamp", "")),
            is_own=bool(saved.get("is_own")),
            tables={name: TableInput.of(list(map(Path, paths))) for name, paths in tables.items()},
            file=file,
            modified=modified,
        )
    except (OSError, ValueError, LookupError, TypeError, Refusal):
        log.exception("Some work in progress cannot be read")
        return None
