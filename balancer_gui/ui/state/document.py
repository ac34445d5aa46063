"""Holds the window's state: the table, its recipe and result, the selected rows, preferences and plugins.

Every edit, remedy and undo goes through the `Document`, which then reads the file and runs the recipe in the
background. The first balancing step also gets a test set, if the classes are large enough.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from ...edits.combining import CombiningStart
from ...edits.model_ready import model_ready
from ...engine.job import Job
from ...engine.plugins.catalogue import Catalogue
from ...engine.recipes.spec import HoldOut, RecipeSpec, Step
from ...engine.result import Outcome, Result
from ...engine.splitting.hold_out import NO_TEST_SET
from ...evaluation.recommendation import Recommendation
from ...messages import Message, Note, Refusal, Remedy, Text, tr
from ...numerics.arrays import Ints
from ...numerics.progress import Progress
from ...tables.reading.table_input import TableInput
from ...tables.settings import Reading
from ..workers import Task, Worker
from .examples import usual_recipe
from .history import History, HistoryEntry, RecipeLink, Tables
from .loaded_plugins import LoadedPlugins
from .saved_preferences import SavedPreferences

_SMALLEST_CLASS_TO_SPLIT = 10
"""A fifth of that is two test rows, and the rest still have the five neighbours that SMOTE looks for."""
_LEFT_OUT = Message(
    "This table has no {columns:column|columns} {columns}, so your settings for {columns:it|them} are "
    "not used."
)
_NO_TEST_FILE = Note.of(
    "no_test_file",
    "This recipe took its test set from another file. The test set is now 20% of this table. To use a file "
    "again, choose it under 'Test set'.",
    "warning",
)


@dataclass(frozen=True, eq=False)
class _LoadedTable:
    table_input: TableInput
    reading: Reading
    job: Job

    def matches(self, entry: HistoryEntry) -> bool:
        same_cells = self.reading.but(decimal=None) == entry.recipe.reading.but(decimal=None)
        return self.table_input is entry.table_input and same_cells

    def without_caches(self, catalogue: Catalogue) -> "_LoadedTable":
        return replace(self, job=Job(self.job.sheet, catalogue))


class Document(QObject):
    about_to_run = Signal()
    recipe_changed = Signal()
    result_changed = Signal()
    opened = Signal()
    """Another table was opened, or the same file was read in another way."""
    step_selected = Signal()
    preview_changed = Signal()
    selection_changed = Signal()
    refused = Signal(str)
    open_failed = Signal(str, object)
    """This gives why a table could not be opened, and the HistoryEntry that asked for it."""
    message_posted = Signal(str)
    comparison_requested = Signal()
    export_requested = Signal(bool, object)
    """This gives whether to add weights, and the checkpoint to go back to if the export is cancelled."""
    recommendation_changed = Signal()
    remarks_changed = Signal()
    combining_requested = Signal(object)
    """This gives what the dialog for columns from other tables is to start with: a `CombiningStart`."""
    cells_requested = Signal(str)
    """The selected rows are to be shown in the table, at this column."""

    def __init__(self, parent: QObject | None = None, built_ins_only: bool = False) -> None:
        super().__init__(parent)
        self.preferences = SavedPreferences(self)
        self.plugins = LoadedPlugins(self, self.preferences, built_ins_only)
        self.history = History()
        self.worker = Worker(self)
        self.result: Result | None = None
        self.previewed: Result | None = None
        """This is what the recipe would give with the method that is highlighted in the list."""
        self._wanted_preview: Callable[[Result], RecipeSpec] | None = None
        self._preview_task: Task | None = None
        self.selected_step: int | None = None
        """This is the step whose options are shown."""
        self.viewed_step: int | None = None
        """This is the step whose effect the views show. None means all steps."""
        self.selection: Ints = np.empty(0, np.intp)
        self.recommendation: Recommendation | None = None
        """This comes from the table's latest evaluation of balancing."""
        self._remarks: list[tuple[RecipeSpec, Note]] = []
        self._shown: HistoryEntry | None = None
        self._loaded: _LoadedTable | None = None
        self._when_shown: list[Callable[[Result], object]] = []
        self._model_ready_worker = Worker(self)
        self._model_ready_worker.refused.connect(self.refused)
        self.worker.abandoned.connect(self._drop_caches)
        self.plugins.changed.connect(self._run_with_new_plugins)

    @property
    def recipe(self) -> RecipeSpec:
        return self.history.present.recipe if self.history.present else self.new_recipe()

    @property
    def displayed(self) -> Result | None:
        """This is the result that the plots and tables show."""
        return self.previewed or self.result

    @property
    def viewed_position(self) -> int:
        """This is the number of steps that lead to the table on show."""
        return len(self.recipe.steps) if self.viewed_step is None else self.viewed_step + 1

    @property
    def table_input(self) -> TableInput | None:
        return self._shown.table_input if self._shown else None

    @property
    def sources(self) -> list[Path]:
        """Return the files of the open table and of the other tables, which must never be written over."""
        inputs = [self.table_input, *self.tables.values()] if self.table_input else []
        return [path for table_input in inputs for path in table_input.paths]

    @property
    def tables(self) -> Tables:
        return self.history.present.tables if self.history.present else {}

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
        """Return whether another table is about to replace the one on show, which must not be edited."""
        present = self.history.present
        return present is not None and not (self._loaded and self._loaded.matches(present))

    def new_recipe(self) -> RecipeSpec:
        return RecipeSpec(reading=Reading(code_page=self.preferences.current.code_page))

    def title_of(self, step: Step) -> Text:
        entry = self.plugins.catalogue.find(step)
        return entry.title if entry else step.method

    def outcome(self, step: int) -> Outcome | None:
        """Return what the step did when it last ran. The result may be a moment behind the recipe."""
        ran = self.result.recipe.steps[step : step + 1] if self.result else ()
        same = [old.method for old in ran] == [new.method for new in self.recipe.steps[step : step + 1]]
        return self.result.outcomes[step] if self.result and ran and same else None

    def open(
        self,
        table_input: TableInput,
        recipe: RecipeSpec | None = None,
        link: RecipeLink | None = None,
        tables: Tables | None = None,
    ) -> None:
        """Open the table and show it before its steps run, so that cancelling a slow step loses neither."""
        recipe = recipe or self.new_recipe()
        self._when_shown = []
        change = Message("opening {name}", name=table_input.name)
        link = link or RecipeLink()
        entry = HistoryEntry(
            table_input, recipe.switched_off(), change, adapts=True, link=link, tables=tables or {}
        )
        self.history.add(entry if entry.recipe == recipe else replace(entry, pending=recipe))
        self._run()

    def continue_from(self, history: History) -> None:
        self.history = history
        self._run()

    def edit(
        self,
        recipe: RecipeSpec,
        change: Text,
        gesture: Hashable = None,
        *,
        adapt: bool = False,
        link: RecipeLink | None = None,
        tables: Tables | None = None,
        test_file: Path | None = None,
    ) -> None:
        """Make this the present recipe, and run it. `HistoryEntry` explains the other arguments."""
        if (
            self._shown is None
            or self.loading
            or (recipe == self.recipe and not (link or tables or test_file))
        ):
            return
        table_input = self._shown.table_input
        if test_file or (table_input.test_file and not (recipe.hold_out and recipe.hold_out.from_file)):
            table_input = replace(table_input, test_file=test_file)
        if len(recipe.steps) > len(self.recipe.steps):
            old = (*self.recipe.steps, None)
            self.selected_step = next(index for index, step in enumerate(recipe.steps) if step != old[index])
        if len(recipe.steps) != len(self.recipe.steps):
            self.viewed_step = None
        entry = HistoryEntry(
            table_input,
            recipe,
            change,
            gesture,
            adapt,
            link=link or self.link,
            tables={**self.tables, **(tables or {})},
        )
        self.history.add(entry if link else self._with_test_set(entry))
        self._run()

    def preview(self, change: Callable[[Result], RecipeSpec] | None) -> None:
        """Display what the changed recipe would give, without adopting it. None ends the preview."""
        self._wanted_preview = change
        if self.worker.busy and self.worker.latest_task is not self._preview_task:
            self._when_shown.append(lambda _result: self._run_preview())  # The recipe itself goes first.
        else:
            self._run_preview()

    def _run_preview(self) -> None:
        loaded = self._loaded
        if not (self._wanted_preview and self.result and self._shown and loaded):
            if self.worker.busy and self.worker.latest_task is self._preview_task:
                self.worker.cancel()
            self._show_preview(None)
            return
        change = Message("Previewing")
        entry = HistoryEntry(
            self._shown.table_input, self._wanted_preview(self.result), change, tables=self.tables
        )
        work = partial(_run_entry, self._with_test_set(entry), loaded, loaded.job.catalogue)
        self.worker.submit(work, lambda done: self._show_preview(done[1]), lambda _: self._show_preview(None))
        self._preview_task = self.worker.latest_task

    def _show_preview(self, result: Result | None) -> None:
        if result is not self.previewed:
            self.previewed = result
            self.preview_changed.emit()

    def _with_test_set(self, entry: HistoryEntry) -> HistoryEntry:
        if not self._needs_test_set(entry.recipe):
            return entry
        return replace(entry, recipe=entry.recipe.but(hold_out=HoldOut()), adds_test_set=True)

    def _needs_test_set(self, recipe: RecipeSpec) -> bool:
        """Return whether this edit adds the first step that balances, which needs a test set before it."""
        if recipe.hold_out or recipe.hold_out_chosen or self.result is None:
            return False
        balances = self.plugins.catalogue.balances
        if any(map(balances, self.recipe.steps)) or not any(map(balances, recipe.steps)):
            return False
        sizes = self.result.first.counts[self.result.first.counts > 0]
        return len(sizes) > 1 and sizes.min() >= _SMALLEST_CLASS_TO_SPLIT

    def checkpoint(self) -> Callable[[], None]:
        """Return a way back to the present, which leaves no trace in Undo or Redo."""
        past = list(self.history.past)
        future = list(self.history.future)

        def go_back() -> None:
            self.history.past = past
            self.history.future = future

        return lambda: self._move(go_back)

    def start_over(self) -> None:
        """Reset all but the import settings, and let go of the recipe file, so that Save cannot empty it."""
        if self.table_input is not None:
            recipe = usual_recipe(self.table_input).but(reading=self.recipe.reading)
            self.edit(recipe, Message("starting over"), link=RecipeLink())

    def make_model_ready(self) -> None:
        """Add the steps that leave only numbers, and no missing values."""

        def plan(result: Result) -> None:
            catalogue = self.plugins.catalogue
            self._model_ready_worker.submit(lambda _: model_ready(result, catalogue), partial(use, result))

        def use(result: Result, recipe: RecipeSpec) -> None:
            if result.recipe != self.recipe:
                self.make_model_ready()
                return
            self.edit(recipe, Message("making it model-ready"))
            if recipe == result.recipe.but(model_ready=True):
                self.message_posted.emit(tr("The table is already model-ready."))

        self.with_result(plan)

    def add_remark(self, note: Note) -> None:
        """Say something about how the table was opened. It stands until the recipe changes."""
        self._remarks.append((self.recipe, note))
        self.remarks_changed.emit()

    def add_step(self, step: Step, title: Text, at: int | None = None) -> None:
        self.edit(self.recipe.with_step(step, at), Message("adding {title}", title=title))

    def use_remedy(self, remedy: Remedy) -> None:
        try:
            self.edit(remedy.edit(self.recipe), Message("'{label}'", label=remedy.label), adapt=True)
        except Refusal as refusal:
            self.refused.emit(str(refusal.message))
        if remedy.opens == "comparison":
            self.comparison_requested.emit()
        elif remedy.opens == "weights":
            self.export_requested.emit(True, self.checkpoint())
        elif remedy.opens == "combining":
            self.combining_requested.emit(CombiningStart(sheet=remedy.about))
        elif remedy.opens == "start_over":
            self.start_over()

    def recommend(self, recommendation: Recommendation) -> None:
        self.recommendation = recommendation
        self.recommendation_changed.emit()

    def undo(self) -> None:
        self._move(self.history.undo)

    def redo(self) -> None:
        self._move(self.history.redo)

    def cancel(self) -> None:
        """Go back to what is on show, so that the recipe and the picture never disagree."""
        if self.worker.busy:
            self.worker.cancel()
            self._fall_back()
            text = tr("Cancelled. Click Redo to try again." if self.history.future else "Cancelled.")
            self.message_posted.emit(text)

    def select_step(self, step: int | None, viewed: int | None) -> None:
        if (step, viewed) != (self.selected_step, self.viewed_step):
            self.selected_step = step
            self.viewed_step = viewed
            self.step_selected.emit()

    def select(self, ids: Ints) -> None:
        self.selection = ids
        self.selection_changed.emit()

    def with_result(self, use: Callable[[Result], object]) -> None:
        """Call `use` with the result of the present recipe, as soon as there is one."""
        if self.result is not None and self._shown is self.history.present:
            use(self.result)
        elif self.history.present is not None:
            self._when_shown.append(use)

    def _run_pending_steps(self, waiting: HistoryEntry, recipe: RecipeSpec) -> None:
        """Switch on the steps that waited for the table to be shown. Undo takes both changes as one."""

        def forget_wait(_result: Result) -> None:
            self.history.forget(waiting)
            self._announce_recipe()

        self._when_shown.insert(0, forget_wait)
        self.edit(recipe, waiting.change, adapt=True)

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

        def work(progress: Progress) -> tuple[_LoadedTable, Result, Note | None]:
            catalogue = self.plugins.catalogue_for_file(entry.table_input.path, progress)
            return _run_entry(entry, self._loaded, catalogue, progress)

        self._announce_recipe()  # This comes first, since a busy worker slows the building of a step's form.
        if entry is self.history.present:
            self.worker.submit(work, lambda done: self._show(entry, *done), partial(self._fail, entry))

    def _show(self, entry: HistoryEntry, loaded: _LoadedTable, result: Result, remark: Note | None) -> None:
        present = self.history.present
        if present is None or not loaded.matches(present):
            return
        is_new_table = self._loaded is None or loaded.job.sheet is not self._loaded.job.sheet
        entry = self.history.amend(entry, result.recipe) if result.recipe != entry.recipe else entry
        self._loaded = loaded
        self._shown = entry
        self.result = result
        self._show_preview(None)
        if is_new_table:
            self.selection = self.selection[:0]
            self.recommendation = None
            self._remarks = []
            self.opened.emit()
        if remark and (result.recipe, remark) not in self._remarks:
            self._remarks.append((result.recipe, remark))
        if is_new_table or remark:
            self._announce_recipe()
        self.result_changed.emit()
        is_latest = entry is self.history.present and not self.history.future
        if entry.pending and is_new_table and is_latest:
            self._run_pending_steps(entry, entry.pending)
        elif entry is self.history.present:
            waiting = self._when_shown
            self._when_shown = []
            for use in waiting:
                self.with_result(use)

    def _fail(self, entry: HistoryEntry, reason: str) -> None:
        was_opening = self.loading
        was_undoing = self._shown in self.history.future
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
        self._show_preview(None)
        self._announce_recipe()
        self.result_changed.emit()  # This resets any control that still shows the abandoned choice.

    def _announce_recipe(self) -> None:
        count = len(self.recipe.steps)
        self.selected_step = min(self.selected_step or 0, count - 1) if count else None
        if self.viewed_step is not None and self.viewed_step >= count:
            self.viewed_step = None
        self.recipe_changed.emit()

    def _drop_caches(self) -> None:
        if self._loaded is not None:
            self._loaded = self._loaded.without_caches(self._loaded.job.catalogue)

    def _run_with_new_plugins(self) -> None:
        if not self.loading or self.recipe.steps:
            self._run()


def _run_entry(
    entry: HistoryEntry, loaded: _LoadedTable | None, catalogue: Catalogue, progress: Progress
) -> tuple[_LoadedTable, Result, Note | None]:
    """Run the recipe, reading the file only if needed. A note says how Balancer changed the recipe."""
    table_input = entry.table_input
    recipe = entry.recipe
    if loaded is None or not loaded.matches(entry):
        label = Message("Reading {name}", name=table_input.name)
        sheet = table_input.read(recipe.reading, progress.part(0, 0.6, label), catalogue.formats)
        loaded = _LoadedTable(table_input, recipe.reading, Job(sheet, catalogue))
        progress = progress.part(0.6, 1)
    elif loaded.job.catalogue is not catalogue:
        loaded = loaded.without_caches(catalogue)
    job = loaded.job

    def run(recipe: RecipeSpec) -> tuple[Result, list[str]]:
        if entry.adapts:
            return job.run_adapting(recipe, progress, entry.tables)
        return job.run(recipe, progress, entry.tables), []

    lacks_test_file = bool(recipe.hold_out and recipe.hold_out.from_file and not table_input.test_file)
    if lacks_test_file:
        recipe = recipe.but(hold_out=HoldOut())
    remark: Note | None
    try:
        result, absent = run(recipe)
    except Refusal as refusal:
        if not entry.adds_test_set:
            raise
        result, _ = run(recipe.but(hold_out=None))
        remark = Note.of("no_test_set", "There is no test set. {why}", "warning", why=refusal.message)
    else:
        remark = _NO_TEST_FILE if lacks_test_file else _remark_on(entry, result, absent)
    result.cache_counts()
    return loaded, result, remark


def _remark_on(entry: HistoryEntry, result: Result, absent: list[str]) -> Note | None:
    if absent:
        return Note.of("choices_left_out", _LEFT_OUT, "warning", columns=absent)
    if not (entry.adds_test_set and result.recipe.hold_out):
        return None
    return Note.of(
        "test_set_added",
        "{share:.0%} of the rows are now a test set. They are not balanced, so a model can be tested fairly.",
        remedies=[NO_TEST_SET],
        share=result.recipe.hold_out.share,
    )
