"""What running a recipe gives."""

from dataclasses import dataclass

from ..api.errors import Refusal
from ..api.notes import Note
from ..numerics.arrays import Ints
from ..tables.table import Table
from .recipes.spec import RecipeSpec
from .stages.stage import Stage
from .steps.normalising import Fit


@dataclass(frozen=True, eq=False)
class Outcome:
    """What one step did. A step that is switched off, or that failed, leaves the stage as it was."""

    title: str
    before: Stage
    after: Stage
    warnings: tuple[str, ...] = ()
    error: str | None = None
    fit: Fit | None = None
    asked: Ints | None = None

    @property
    def notes(self) -> list[Note]:
        if self.error is not None:
            return [Note.plain(f"{self.title}: {self.error}", "error")]
        return [Note.plain(f"{self.title}: {text}", "warning") for text in self.warnings]


@dataclass(frozen=True, eq=False)
class Result:
    recipe: RecipeSpec
    first: Stage
    outcomes: tuple[Outcome, ...]
    """One for each of the recipe's steps."""
    hold_out_notes: tuple[Note, ...] = ()

    @property
    def table(self) -> Table:
        return self.first.table

    @property
    def last(self) -> Stage:
        return self.outcomes[-1].after if self.outcomes else self.first

    @property
    def notes(self) -> list[Note]:
        of_steps = [note for outcome in self.outcomes for note in outcome.notes]
        return [*self.table.notes, *self.hold_out_notes, *of_steps]

    @property
    def resampled(self) -> bool:
        return bool(len(self.last.new) or len(self.last.removed))

    def count(self) -> None:
        """Work out the class sizes now. They are kept, so whoever shows them need not wait."""
        for stage in (self.first, *(outcome.after for outcome in self.outcomes)):
            _ = stage.counts
        if self.table.target is not None:
            _ = self.table.target.levels.counts, self.table.target.missing

    def require_complete(self) -> None:
        """The preview skips a step that failed. An export must not."""
        for note in self.notes:
            if note.blocks:
                raise Refusal(note.with_flags())
