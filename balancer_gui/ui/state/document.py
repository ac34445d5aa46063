"""The open table, its recipe and its result. Panels talk to this, and not to each other."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from ...engine.recipes.spec import HoldOut, RecipeSpec, Step
from ...engine.result import Outcome, Result
from ...evaluation.recommendation import Recommendation
from ...messages import Note, Refusal, Remedy
from ...numerics.arrays import Ints
from ...tables.reading.table_input import TableInput
from ...tables.settings import Reading
from ..workers import Worker
from .examples import usual_recipe
from .history import History, HistoryEntry
from .loaded_plugins import LoadedPlugins
from .loaded_table import LoadedTable, run_entry
from .recipe_link import RecipeLink
from .saved_preferences import SavedPreferences

_SMALLEST_CLASS_TO_SPLIT = 10
"""A fifth of that is two test rows, and the rest still have the five neighbours that SMOTE looks for."""


class Document(QObject):
    about_to_run = Signal()
    recipe_changed = Signal()
    result_changed = Signal()
    opened = Signal()
    """Another table, or the same file read in another way."""
    step_chosen = Signal()
    selection_changed = Signal()
    refused = Signal(str)
    open_failed = Signal(str, object)
    """Why a table could not be opened, and the HistoryEntry that asked for it."""
    message_posted = Signal(str)
    comparison_requested = Signal()
    export_requested = Signal(bool, object)
    """Whether with weights, and the checkpoint to go back to if the export is cancelled."""
    recommended = Signal()
    remarked = Signal()
    cells_requested = Signal(str)
    """The selected rows are to be shown in the table, at this column."""

    def __init__(self, parent: QObject | None = None, built_ins_only: bool = False) -> None:
        super().__init__(parent)
        self.preferences = SavedPreferences(self)
        self.plugins = LoadedPlugins(self, self.preferences, built_ins_only)
        self.history = History()
        self.worker = Worker(self)
        self.result: Result | None = None
        self.chosen: int | None = None
        """The step whose options are shown."""
        self.viewed: int | None = None
        """The step that the views show the effect of. None is all steps."""
        self.selection: Ints = np.empty(0, np.intp)
        self.recommendation: Recommendation | None = None
        """That of this table's latest evaluation of balancing."""
        self._remarks: list[tuple[RecipeSpec, Note]] = []
        self._shown: HistoryEntry | None = None
        self._loaded: LoadedTable | None = None
        self._when_shown: list[Callable[[Result], object]] = []
        self.worker.abandoned.connect(self._drop_caches)
        self.plugins.changed.connect(self._run_with_new_plugins)

    @property
    def recipe(self) -> RecipeSpec:
        return self.history.present.recipe if self.history.present else self.new_recipe()

    @property
    def table_input(self) -> TableInput | None:
        return self._shown.table_input if self._shown else None

    @property
    def sources(self) -> list[Path]:
        """The files that must never be written over."""
        return [self.table_input.path] if self.table_input and self.table_input.path else []

    @property
    def stem(self) -> str:
        return self.result.source.stem if self.result else "balancer"

    @property
    def link(self) -> RecipeLink:
        return self.history.present.link if self.history.present else RecipeLink()

    @property
    def remarks(self) -> list[Note]:
        return [note for recipe, note in self._remarks if recipe == self.recipe]

    @property
    def loading(self) -> bool:
        """The table on show is about to give way to another, so it must not be edited."""
        present = self.history.present
        return present is not None and not (self._loaded and self._loaded.serves(present))

    def new_recipe(self) -> RecipeSpec:
        return RecipeSpec(reading=Reading(code_page=self.preferences.current.code_page))

    def outcome(self, step: int) -> Outcome | None:
        """What the step did when last run. The result may be a moment behind the recipe."""
        ran = self.result.recipe.steps[step : step + 1] if self.result else ()
        same = [s.method for s in ran] == [s.method for s in self.recipe.steps[step : step + 1]]
        return self.result.outcomes[step] if self.result and ran and same else None

    def open(
        self, table_input: TableInput, recipe: RecipeSpec | None = None, link: RecipeLink | None = None
    ) -> None:
        """The table is shown first, so that slow steps can be cancelled without losing it or them."""
        recipe, self._when_shown = recipe or self.new_recipe(), []
        entry = HistoryEntry(table_input, recipe.switched_off(), f"opening {table_input.name}", adapts=True)
        self._go_to(
            replace(entry, awaited=None if entry.recipe == recipe else recipe, link=link or entry.link)
        )

    def edit(
        self,
        recipe: RecipeSpec,
        change: str,
        gesture: Hashable = None,
        *,
        adapt: bool = False,
        link: RecipeLink | None = None,
    ) -> None:
        if self._shown is not None and not self.loading and (recipe != self.recipe or link):
            if len(recipe.steps) > len(self.recipe.steps):
                old = (*self.recipe.steps, None)
                self.chosen = next(at for at, step in enumerate(recipe.steps) if step != old[at])
            if len(recipe.steps) != len(self.recipe.steps):
                self.viewed = None
            entry = HistoryEntry(
                self._shown.table_input, recipe, change, gesture, adapt, link=link or self.link
            )
            if link is None and self._needs_test_set(recipe):
                entry = replace(entry, recipe=recipe.but(hold_out=HoldOut()), adds_test_set=True)
            self._go_to(entry)

    def _needs_test_set(self, recipe: RecipeSpec) -> bool:
        """Whether this edit brings the first step that balances. Test rows must be set aside before it."""
        if recipe.hold_out or recipe.hold_out_chosen or self.result is None:
            return False
        balances = self.plugins.catalogue.balances
        if any(map(balances, self.recipe.steps)) or not any(map(balances, recipe.steps)):
            return False
        sizes = self.result.first.counts[self.result.first.counts > 0]
        return len(sizes) > 1 and sizes.min() >= _SMALLEST_CLASS_TO_SPLIT

    def checkpoint(self) -> Callable[[], None]:
        """Return a way back to the present, which leaves no trace in Undo or Redo."""
        past, future = list(self.history.past), list(self.history.future)

        def go_back() -> None:
            self.history.past, self.history.future = past, future

        return lambda: self._move(go_back)

    def start_over(self) -> None:
        """Only the way of reading the file stays. The recipe file is let go, so that Save cannot empty it."""
        if self.table_input is not None:
            self.edit(
                usual_recipe(self.table_input).but(reading=self.recipe.reading),
                "starting over",
                link=RecipeLink(),
            )

    def remark(self, note: Note) -> None:
        """Say something about how the table was opened. It stands until the recipe changes."""
        self._remarks.append((self.recipe, note))
        self.remarked.emit()

    def add_step(self, step: Step, title: str, at: int | None = None) -> None:
        self.edit(self.recipe.with_step(step, at), f"adding {title}")

    def use_remedy(self, remedy: Remedy) -> None:
        try:
            self.edit(remedy.edit(self.recipe), f"'{remedy.label}'", adapt=True)
        except Refusal as refusal:
            self.refused.emit(str(refusal))
        if remedy.opens == "comparison":
            self.comparison_requested.emit()
        elif remedy.opens == "weights":
            self.export_requested.emit(True, self.checkpoint())
        elif remedy.opens == "start_over":
            self.start_over()

    def recommend(self, recommendation: Recommendation) -> None:
        self.recommendation = recommendation
        self.recommended.emit()

    def undo(self) -> None:
        self._move(self.history.undo)

    def redo(self) -> None:
        self._move(self.history.redo)

    def cancel(self) -> None:
        """Back to what is on show, so that the recipe and the picture never disagree."""
        if self.worker.busy:
            self.worker.cancel()
            self._fall_back()
            self.message_posted.emit("Cancelled. Redo tries again." if self.history.future else "Cancelled.")

    def choose(self, step: int | None, viewed: int | None) -> None:
        if (step, viewed) != (self.chosen, self.viewed):
            self.chosen, self.viewed = step, viewed
            self.step_chosen.emit()

    def select(self, ids: Ints) -> None:
        self.selection = ids
        self.selection_changed.emit()

    def with_result(self, use: Callable[[Result], object]) -> None:
        """Call `use` with the result of the present recipe, as soon as there is one."""
        if self.result is not None and self._shown is self.history.present:
            use(self.result)
        elif self.history.present is not None:
            self._when_shown.append(use)

    def _bring_steps(self, waiting: HistoryEntry, recipe: RecipeSpec) -> None:
        def forget_wait(_result: Result) -> None:
            self.history.forget(waiting)
            self._announce_recipe()

        self._when_shown.insert(0, forget_wait)
        self.edit(recipe, waiting.change, adapt=True)

    def _go_to(self, entry: HistoryEntry) -> None:
        self.history.add(entry)
        self._run()

    def _move(self, move: Callable[[], None]) -> None:
        before = self.history.present
        move()
        if self.history.present is not before:
            self._when_shown = []
            self._run()

    def _run(self) -> None:
        if (entry := self.history.present) is None:
            return
        self.about_to_run.emit()
        self.worker.submit(
            lambda progress: run_entry(
                entry, self._loaded, self.plugins.for_opening(entry.table_input.path, progress), progress
            ),
            lambda done: self._show(entry, *done),
            lambda reason: self._fail(entry, reason),
        )
        self._announce_recipe()

    def _show(self, entry: HistoryEntry, loaded: LoadedTable, result: Result, remark: Note | None) -> None:
        present = self.history.present
        if present is None or not loaded.serves(present):
            return
        is_another = self._loaded is None or loaded.job.sheet is not self._loaded.job.sheet
        entry = self.history.amend(entry, result.recipe) if result.recipe != entry.recipe else entry
        self._loaded, self._shown, self.result = loaded, entry, result
        if is_another:
            self.selection, self.recommendation, self._remarks = self.selection[:0], None, []
            self.opened.emit()
        if remark and (result.recipe, remark) not in self._remarks:
            self._remarks.append((result.recipe, remark))
        if is_another or remark:
            self._announce_recipe()
        self.result_changed.emit()
        is_latest = entry is self.history.present and not self.history.future
        if entry.awaited and is_another and is_latest:
            self._bring_steps(entry, entry.awaited)
        elif entry is self.history.present:
            waiting, self._when_shown = self._when_shown, []
            for use in waiting:
                self.with_result(use)

    def _fail(self, entry: HistoryEntry, reason: str) -> None:
        was_opening, was_undoing = self.loading, self._shown in self.history.future
        self._fall_back()
        if not was_undoing:
            self.history.future.clear()
        self._announce_recipe()
        if reason and was_opening:
            self.open_failed.emit(reason, entry)
        elif reason:
            self.refused.emit(reason)

    def _fall_back(self) -> None:
        self._when_shown = []
        self.history.return_to(self._shown)
        self._announce_recipe()
        self.result_changed.emit()  # Controls that show the result may hold the choice that came to nothing.

    def _announce_recipe(self) -> None:
        count = len(self.recipe.steps)
        self.chosen = min(self.chosen or 0, count - 1) if count else None
        self.viewed = self.viewed if self.viewed is not None and self.viewed < count else None
        self.recipe_changed.emit()

    def _drop_caches(self) -> None:
        if self._loaded is not None:
            self._loaded = self._loaded.without_caches(self._loaded.job.catalogue)

    def _run_with_new_plugins(self) -> None:
        if not self.loading or self.recipe.steps:
            self._run()
