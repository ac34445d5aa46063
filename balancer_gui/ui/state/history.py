"""Keeps the undo history, and tracks the file that the recipe is saved in and whether that has changed.

An entry holds a recipe and where its table came from, but never a file's rows.
"""

import time
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

from ...engine.recipes.spec import RecipeSpec
from ...messages import Text
from ...tables.reading.table_input import TableInput

Tables: TypeAlias = Mapping[str, TableInput]
"""These are the files of the other tables that steps name."""

_MOST_ENTRIES = 500
_SAME_GESTURE_SECONDS = 1.5


@dataclass(eq=False)
class RecipeLink:
    """This names the file that a recipe is saved in.

    Successive edits share one link, so Undo keeps the file unless it goes back past the file's opening.
    """

    path: Path | None = None
    recipe: RecipeSpec | None = None
    """This is what the file holds, if that is known."""
    stamp: str = ""
    """This is the file's stamp from when it was last read or written."""
    is_own: bool = False
    """The file was last saved from this table, and so holds no numbers that were learned from another."""

    @property
    def may_replace(self) -> bool:
        """This is true if Save can write over the file without a question."""
        current = file_stamp(self.path) if self.path else ""
        return not current or (self.is_own and current == self.stamp)


def file_stamp(path: Path) -> str:
    """Return a text that changes whenever the file does, and is empty if there is no file."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"


@dataclass(frozen=True, eq=False)
class HistoryEntry:
    table_input: TableInput
    recipe: RecipeSpec
    change: Text
    """This noun phrase, such as "moving a step", follows "Undo" or "Redo" in the menu."""
    gesture: Hashable = None
    """Quick changes with one gesture, such as a slider's drag, are undone together."""
    adapts: bool = False
    """The recipe was made on other cells, so its choices about columns that are gone are left out."""
    pending: RecipeSpec | None = None
    """This recipe is still to come, since a table is first shown with its steps switched off."""
    link: RecipeLink = field(default_factory=RecipeLink)
    tables: Tables = field(default_factory=dict)
    adds_test_set: bool = False
    """Balancer added the test set by itself, so it goes without one if the rows cannot be split."""
    created: float = field(default_factory=time.monotonic)


class History:
    def __init__(self) -> None:
        self.past: list[HistoryEntry] = []
        """The present is its last entry."""
        self.future: list[HistoryEntry] = []

    @property
    def present(self) -> HistoryEntry | None:
        return self.past[-1] if self.past else None

    def add(self, entry: HistoryEntry) -> None:
        last = self.present
        same = last and entry.gesture is not None and entry.gesture == last.gesture and not self.future
        if last and same and entry.created - last.created < _SAME_GESTURE_SECONDS:
            self.past.pop()
        self.past = [*self.past[-_MOST_ENTRIES:], entry]
        self.future = []

    def amend(self, entry: HistoryEntry, recipe: RecipeSpec) -> HistoryEntry:
        amended = replace(entry, recipe=recipe)
        for entries in (self.past, self.future):
            entries[:] = [amended if other is entry else other for other in entries]
        return amended

    def forget(self, earlier: HistoryEntry) -> None:
        self.past[:-1] = [entry for entry in self.past[:-1] if entry is not earlier]

    def undo(self) -> None:
        if len(self.past) > 1:
            self.future.append(self.past.pop())

    def redo(self) -> None:
        if self.future:
            self.past.append(self.future.pop())

    def return_to(self, entry: HistoryEntry | None) -> None:
        if entry is None:
            self.past = []
            self.future = []
            return
        if entry not in self.past and entry not in self.future:  # A later change took its place.
            self.past.insert(len(self.past) - 1, entry)
        while entry not in self.past:
            self.redo()
        while self.present is not entry:
            self.undo()
