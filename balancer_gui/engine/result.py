"""Defines a recipe's `Result` (each step's tables and notes), and refuses to go on while a note blocks."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..messages import Message, Note, Refusal, Text
from ..tables.sheet import Source
from ..tables.writing import Dialect
from .recipes.spec import RecipeSpec
from .splitting.split_rule import SplitRule
from .stages.stage import Stage
from .steps.contract import Adapter, Fitted, Reach


@dataclass(frozen=True, eq=False)
class FittedStep:
    adapter: Adapter[Any]
    fitted: Fitted
    plugin: str


@dataclass(frozen=True, eq=False)
class Outcome:
    """Records what one step did. A step that is switched off, or that failed, leaves the stage as it was."""

    title: Text
    before: Stage
    after: Stage
    notes: tuple[Note, ...] = ()
    step: FittedStep | None = None
    """It is None unless the step ran."""
    sentence: Text = ""
    """This describes the step in the list of steps."""
    refusal: Refusal | None = None

    @property
    def fitted(self) -> Fitted:
        return self.step.fitted if self.step else Fitted()

    @property
    def error(self) -> Message | None:
        return next((note.sentence for note in self.notes if note.blocks), None)


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    recipe: RecipeSpec
    source: Source
    dialect: Dialect
    """Text that is written this way opens in the program that saved the source."""
    opened: Stage
    """This is the table as it was read."""
    first: Stage
    """This follows the head of the list and the hold-out. The other steps and the folds start from it."""
    head: int
    """This many steps ran before the hold-out."""
    outcomes: tuple[Outcome, ...]
    split: SplitRule
    reading_notes: tuple[Note, ...]
    hold_out_notes: tuple[Note, ...]

    @property
    def last(self) -> Stage:
        return self.outcomes[-1].after if len(self.outcomes) > self.head else self.first

    @property
    def inputs(self) -> list[Path]:
        """Return the files that it was made from, which must never be written over."""
        others = (path for table in self.opened.tables.values() for path in table.given.paths)
        return [*self.source.paths, *others]

    @property
    def made_from(self) -> tuple[object, ...]:
        """This is equal for two results of one recipe on the same open files."""
        return self.source, self.recipe, {name: table.given for name, table in self.opened.tables.items()}

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        """Return the notes that every interface shows, in the order in which things happened."""
        of_steps = [outcome.notes for outcome in self.outcomes]
        of_steps.insert(self.head, self.hold_out_notes)
        return (*self.reading_notes, *(note for notes in of_steps for note in notes))

    @property
    def resampled(self) -> bool:
        """Tell whether the training rows are no longer a fair sample."""
        return any(
            outcome.step.adapter.reach is Reach.TRAINING
            for outcome in self.outcomes
            if outcome.step and outcome.after.lineage is not outcome.before.lineage
        )

    def cache_counts(self) -> None:
        """Cache the class sizes in advance, so that the code that shows them need not wait."""
        for stage in (self.opened, self.first, *(outcome.after for outcome in self.outcomes)):
            _ = stage.counts, stage.classes and stage.classes.counts

    def require_complete(self) -> None:
        """Refuse if a step failed or a question is open. A preview allows that, but an export must not."""
        require_settled(self.notes)


class Unsettled(Refusal):
    """A question or an error blocks the work."""

    def __init__(self, note: Note) -> None:
        super().__init__(note.message)
        self.kind = note.kind
        self.note = note

    def with_flags(self) -> str:
        return self.note.with_flags()

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle it without the note, whose remedies are functions."""
        return Refusal, (self.message,), {"kind": self.kind}


def require_settled(notes: Iterable[Note]) -> None:
    for note in notes:
        if note.blocks:
            raise Unsettled(note)
