"""Undo and redo. It keeps recipes and where their table came from, and never a table."""

import time
from collections.abc import Hashable
from dataclasses import dataclass, field, replace

from ...engine.recipes.spec import RecipeSpec
from ...tables.reading.table_input import TableInput
from .recipe_link import RecipeLink

_MOST_ENTRIES = 500
_SAME_GESTURE_SECONDS = 1.5


@dataclass(frozen=True, eq=False)
class HistoryEntry:
    table_input: TableInput
    recipe: RecipeSpec
    change: str
    """What led to it, as the Undo menu says it."""
    gesture: Hashable = None
    """Quick changes with one gesture, such as a slider's drag, are undone together."""
    adapts: bool = False
    """The recipe was made on other cells, so its choices about columns that are gone are left out."""
    awaited: RecipeSpec | None = None
    """The recipe that is still to come, since a table is first shown with its steps switched off."""
    link: RecipeLink = field(default_factory=RecipeLink)
    adds_test_set: bool = False
    """Balancer switched the hold-out on, so it switches it off again if the rows cannot be split."""
    at: float = field(default_factory=time.monotonic)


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
        if last and same and entry.at - last.at < _SAME_GESTURE_SECONDS:
            self.past.pop()
        self.past, self.future = [*self.past[-_MOST_ENTRIES:], entry], []

    def amend(self, entry: HistoryEntry, recipe: RecipeSpec) -> HistoryEntry:
        amended = replace(entry, recipe=recipe)
        for entries in (self.past, self.future):
            entries[:] = [amended if one is entry else one for one in entries]
        return amended

    def forget(self, earlier: HistoryEntry) -> None:
        """Undo will not stop there."""
        self.past[:-1] = [entry for entry in self.past[:-1] if entry is not earlier]

    def undo(self) -> None:
        if len(self.past) > 1:
            self.future.append(self.past.pop())

    def redo(self) -> None:
        if self.future:
            self.past.append(self.future.pop())

    def return_to(self, entry: HistoryEntry | None) -> None:
        if entry is None:
            self.past, self.future = [], []
            return
        if entry not in self.past and entry not in self.future:  # A later change took its place.
            self.past.insert(len(self.past) - 1, entry)
        while self.present is not entry:
            if entry in self.past:
                self.undo()
            else:
                self.redo()
