"""Defines `Adapter`, the interface through which the engine fits and applies every kind of step.

    fit(training rows) -> Fitted      plain data, and what a recipe file stores
    apply(Fitted, any rows) -> rows   row by row, so that any batch gives the same answer

The preview, the test set, the folds, `apply`, the inverse and the original columns all go through it.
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
from .cross_fitting import CrossFit

MethodT = TypeVar("MethodT", bound=Method)


class Reach(Enum):
    """Says which rows a step is applied to."""

    EVERY_ROW = auto()
    """It changes values or columns in the training rows, in the test set and in other files."""
    STUDY = auto()
    """It says which rows belong to the study. It removes no row of another file."""
    TRAINING = auto()
    """It adds or removes training rows, and is never applied to any others."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Fitted:
    columns: tuple[str, ...] = ()
    """These were picked for the step, or else are its default columns."""
    state: State = field(default_factory=State)
    ranges: Mapping[str, tuple[float, float] | None] = field(default_factory=dict)
    """For each column whose numbers the step maps, it has the least and greatest training value, if any."""
    inputs: Mapping[str, tuple[Kind, Role]] = field(default_factory=dict)
    """It has the kind and role of each column that the step reads as cells, as the step saw them."""
    asked: Ints | None = None
    """These are the class sizes that the step asked for."""
    cross_fit: CrossFit | None = None
    """The training rows get their values from this instead of `state`. A recipe file does not store it."""

    @property
    def reads(self) -> tuple[str, ...]:
        return (*self.ranges, *self.inputs)


class Adapter(ABC, Generic[MethodT]):
    """Makes a step of one plugin method whose options are set."""

    reach = Reach.EVERY_ROW
    learns = True
    """Leading steps that learn nothing run before the hold-out and the folds."""
    picks_columns = True
    default_columns_title = ""
    """This English template names the columns that it takes when none are picked, if it takes any."""
    uses_seed = False
    """If it is set, the seed is among the options that the analyst is shown."""
    is_slow = False
    reads_all_rows = False
    """A row's result depends on other rows, so the step must be given a whole file at once."""
    balances = False
    normalises = False
    """An evaluation judges the steps that balance, and those that normalise, against doing without them."""

    def __init__(self, method: MethodT) -> None:
        self.method = method
        self.title = Message(method.title)

    @abstractmethod
    def fit(self, stage: Stage, picked: tuple[str, ...] | None, context: Context) -> Fitted: ...

    @abstractmethod
    def apply(self, fitted: Fitted, stage: Stage, context: Context) -> Stage: ...

    def sentence(self, columns: Message, added: int | None, removed: int | None) -> Message:
        """Describe the step for the list of steps. The numbers of rows are None unless it ran."""
        return self.title

    def inverse(self) -> Literal["none", "rough", "exact"]:
        return "none"

    def invert(self, fitted: Fitted, stage: Stage, context: Context) -> Stage:
        raise Refusal.of("no_inverse", "{title} cannot be reversed.", title=self.title)

    def choices(self, stage: Stage) -> list[str]:
        """Return the columns that the analyst may pick for it."""
        return []

    def rules_out(self, picked: Collection[str]) -> NamedInSteps:
        """Return the guesses that picking these columns overrules."""
        return NamedInSteps()

    def stored(self, fitted: Fitted) -> StoredFit | None:
        """Return what a recipe file keeps. A step that reaches only training rows needs nothing."""
        return None

    def restored(self, stored: StoredFit) -> Fitted:
        """Rebuild the fit from a recipe file. Raise ValueError if it is damaged."""
        raise ValueError

    def optional_columns(self, fitted: Fitted) -> Collection[str]:
        """Return the columns that it reads but that another file may lack."""
        return ()

    def answerable_options(self) -> Collection[str]:
        """Return the options that may be set again for another file, without fitting the step again."""
        return ()

    def new_names(self, fitted: Fitted) -> Mapping[str, str]:
        """Return the new name of each column that it only renames."""
        return {}

    def without(self, fitted: Fitted, absent: Collection[str]) -> Fitted:
        """Adapt the fit to a file that lacks these columns. If it cannot do without them, they stay."""
        return fitted


def context_for(part: Part, context: Context) -> Context:
    """Return a context whose notes say which rows they are about. Notes on removed rows are dropped."""

    def warn(text: Text | Note) -> None:
        if part != "removed":
            context.warn(replace(as_note(text), among="" if part == "real" else part))

    if part in ("new", "removed"):
        context = replace(context, _matches=None)
    return replace(context.part(0, 0.5) if part == "real" else context.part(0.5, 1), warn=warn)


def note_empty_in_new_rows(stage: Stage, names: Collection[str], context: Context) -> None:
    """Warn if a step makes features out of carried columns, which are empty in synthetic rows."""
    for name in names:
        column = stage.columns[name]
        if column.role == "carried" and (empty := np.count_nonzero(stage.new.ids >= len(column.base.values))):
            context.note(
                "empty_in_new_rows",
                "Column {columns} is missing in {count:# added row|# added rows}, so a feature made from it "
                "would reveal the class (data leakage). Move this step before the balancing step.",
                columns=[name],
                count=empty,
            )
