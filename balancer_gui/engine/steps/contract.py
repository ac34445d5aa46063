"""The one contract that every step meets inside the engine.

    fit(training rows) -> Fitted      plain data, and what a recipe file stores
    apply(Fitted, any rows) -> rows   row by row, so that any batch gives the same answer

The preview, held-out rows, folds, `apply`, the inverse and the original columns all go through it.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Generic, Literal, TypeVar

import numpy as np

from ...api.context import Context
from ...api.method import Method, State
from ...batches.batch import Kind, Role
from ...messages import Message, Note, Refusal, Text, as_note
from ...numerics.arrays import Ints
from ...tables.table import NamedInSteps
from ..recipes.recipe_file import StoredFit
from ..stages.stage import Part, Stage

MethodT = TypeVar("MethodT", bound=Method)


class Reach(Enum):
    """Which rows a step is applied to."""

    EVERY_ROW = auto()
    """It changes values or columns: in training rows, in held-out rows and in other files."""
    STUDY = auto()
    """It says which rows belong to the study. Of another file it removes none."""
    TRAINING = auto()
    """It adds or removes training rows, and is never applied to any others."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Fitted:
    columns: tuple[str, ...] = ()
    """Those that were picked for the step, or else its default ones."""
    state: State = field(default_factory=State)
    ranges: Mapping[str, tuple[float, float] | None] = field(default_factory=dict)
    """For each column whose numbers the step maps: the least and greatest that it learned from, if any."""
    inputs: Mapping[str, tuple[Kind, Role]] = field(default_factory=dict)
    """Each column that the step reads as cells, as it saw it."""
    asked: Ints | None = None
    """The class sizes that the step asked for."""

    @property
    def reads(self) -> tuple[str, ...]:
        return (*self.ranges, *self.inputs)


class Adapter(ABC, Generic[MethodT]):
    """One kind of plugin method, with its options set, as a step."""

    reach = Reach.EVERY_ROW
    learns = True
    """Steps that do not, at the head of the list, run before the hold-out and the folds."""
    picks_columns = True
    default_columns_title = ""
    """What it takes when none are picked, if any."""
    draws = False
    """Whether the seed is among the options that the analyst is shown."""
    is_slow = False
    balances = False
    normalises = False
    """An evaluation judges the steps that balance, and those that normalise, against doing without them."""

    def __init__(self, method: MethodT) -> None:
        self.method = method

    @abstractmethod
    def fit(self, stage: Stage, picked: tuple[str, ...] | None, context: Context) -> Fitted: ...

    @abstractmethod
    def apply(self, fitted: Fitted, stage: Stage, context: Context) -> Stage: ...

    def sentence(self, columns: Message, added: int | None, removed: int | None) -> Message:
        """How the step reads in the list. The numbers of rows are None unless it ran."""
        return Message(self.method.title)

    def inverse(self) -> Literal["none", "rough", "exact"]:
        return "none"

    def invert(self, fitted: Fitted, stage: Stage, context: Context) -> Stage:
        raise Refusal(f"{self.method.title} has no inverse.")

    def choices(self, stage: Stage) -> list[str]:
        """The columns that the analyst may pick for it."""
        return []

    def rules_out(self, picked: Collection[str]) -> NamedInSteps:
        """The guesses that picking these columns overrules."""
        return NamedInSteps()

    def stored(self, fitted: Fitted) -> StoredFit | None:
        """What a recipe file keeps. A step that reaches only training rows needs nothing."""
        return None

    def restored(self, stored: StoredFit) -> Fitted:
        """Raises ValueError if it is damaged."""
        raise ValueError

    def optional_columns(self, fitted: Fitted) -> Collection[str]:
        """Which of the columns that it reads another file may lack."""
        return ()

    def new_names(self, fitted: Fitted) -> Mapping[str, str]:
        """For each column that it only renames."""
        return {}

    def without(self, fitted: Fitted, absent: Collection[str]) -> Fitted:
        """For a file that lacks these columns. If it cannot do without them, they stay."""
        return fitted


def context_for(part: Part, context: Context) -> Context:
    """Its notes say which rows they are about. Removed rows are worth none."""

    def warn(text: Text | Note) -> None:
        if part != "removed":
            context.warn(replace(as_note(text), among="" if part == "real" else part))

    return replace(context.part(0, 0.5) if part == "real" else context.part(0.5, 1), warn=warn)


def note_empty_in_new_rows(stage: Stage, names: Collection[str], context: Context) -> None:
    """For a step that makes features out of columns, of which some may have been carried until now."""
    for name in names:
        column = stage.columns[name]
        empty = np.count_nonzero(stage.new.ids >= len(column.untouched.values))
        if column.role == "carried" and empty:
            context.note(
                "empty_in_new_rows",
                "Column {columns} is empty in the {count:# new row|# new rows}, "
                "so a feature that is made from it would give the class away. "
                "Move this step before the balancing.",
                columns=[name],
                count=empty,
            )
