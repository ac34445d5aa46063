"""From a sheet to a Result: the table, then the hold-out, then the steps."""

from collections.abc import Hashable
from dataclasses import replace

from ..api.notes import Note
from ..numerics.progress import SILENT, Progress
from ..tables.settings import TableSettings
from ..tables.sheet import Sheet
from ..tables.table import NamedInSteps, TableMaker
from .plugins.catalogue import Catalogue
from .recipes.spec import RecipeSpec
from .result import Result
from .runner import BUDGET, Runner
from .stages.hold_out import held_out
from .stages.stage import Stage


class Job:
    """One sheet and the work done on it so far. Use it from one thread at a time."""

    def __init__(self, sheet: Sheet, catalogue: Catalogue, budget: int = BUDGET) -> None:
        self.sheet, self.catalogue, self._budget = sheet, catalogue, budget
        self._maker = TableMaker(sheet)
        self._whole: tuple[TableSettings, frozenset[str], Stage] | None = None
        self._start: tuple[Hashable, Stage, list[Note], Runner] | None = None

    def run(self, recipe: RecipeSpec, progress: Progress = SILENT) -> Result:
        whole = self._whole_table(recipe, progress.part(0, 0.3, "Reading columns"))
        key = (whole, recipe.hold_out, recipe.hold_out and recipe.seed)
        if self._start is None or self._start[0] != key:
            first, notes = held_out(whole, recipe.hold_out, recipe.seed) if recipe.hold_out else (whole, [])
            self._start, progress = (
                (key, first, notes, Runner(self.catalogue, self._budget)),
                progress.part(0.3, 1),
            )
        _, first, notes, runner = self._start
        return replace(runner.run(first, recipe, progress), hold_out_notes=tuple(notes))

    def _whole_table(self, recipe: RecipeSpec, progress: Progress) -> Stage:
        settings = TableSettings(**{name: getattr(recipe, name) for name in TableSettings.model_fields})
        named, old = recipe.named_columns(), self._whole
        if old is not None and old[:2] == (settings, named):
            return old[2]
        table = self._maker.make(settings, NamedInSteps(named, named), progress)
        # Naming a column in a step seldom changes a guess, and then all that is cached still holds.
        same = (
            old[2] if old is not None and old[0] == settings and old[2].table.roles == table.roles else None
        )
        self._whole = (settings, named, Stage.first(table) if same is None else same)
        return self._whole[2]
