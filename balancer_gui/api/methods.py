"""The base classes of methods. A method's pydantic fields are its options."""

from abc import abstractmethod
from dataclasses import dataclass
from enum import Enum
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from ..numerics.arrays import Floats, Ints
from .context import Context
from .errors import Refusal
from .resampling.rows import Change, Rows


class Purpose(Enum):
    """The groups of the Add menu, in order."""

    GROW = "Grow the small classes"
    SHRINK = "Shrink the large classes"
    CLEAN = "Clean up rows"
    GROW_AND_CLEAN = "Grow, then clean up"
    PREPARE = "Prepare rows"
    """For a resampler that is no way of balancing. An evaluation keeps it in every recipe that it tries."""
    OTHER_RESAMPLER = "Other resamplers"
    SCALE = "Put columns on one scale"
    RESHAPE = "Reshape a column's spread"
    REPAIR = "Repair outliers and gaps"
    SCALE_ROWS = "Put rows on one scale"
    OTHER_NORMALISER = "Other normalisers"


@dataclass(frozen=True)
class Slider:
    """In an option's `Annotated` type: the range of its slider, where that is narrower than its limits."""

    low: float
    high: float


class Method(BaseModel):
    """A method with its options set. Its docstring tells the analyst when to use it."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True)

    id: ClassVar[str]
    title: ClassVar[str]
    purpose: ClassVar[Purpose]
    rank: ClassVar[int] = 100
    """Lower ranks come first among the methods of one purpose."""
    source: ClassVar[str] = ""
    """The paper or program that the method follows."""

    def idle_options(self) -> set[str]:
        """The options that have no effect, given the others. The form greys them out."""
        return set()


class Resampler(Method):
    """Adds or removes rows."""

    purpose = Purpose.OTHER_RESAMPLER
    handles_categories: ClassVar[bool] = False
    """Unless set, the host hides category columns and gives each new row its first parent's."""
    handles_gaps: ClassVar[bool] = False
    """Unless set, the host fills gaps with column means and gives each new row its first parent's gaps."""

    @abstractmethod
    def resample(self, rows: Rows, context: Context) -> Change: ...


class State(BaseModel):
    """The numbers that a normaliser learned. They are saved in recipes, so they must survive JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_inf_nan="strings")


class Normaliser(Method):
    """Changes the values of columns, one row at a time, using only what it learned in `fit`."""

    purpose = Purpose.OTHER_NORMALISER
    learns: ClassVar[type[State]] = State
    """The class of the state that `fit` returns."""
    fills_gaps: ClassVar[bool] = False
    """Unless set, a missing value must stay missing."""

    @abstractmethod
    def fit(self, values: Floats, labels: Ints | None, context: Context) -> State:
        """Learn from the real training rows.

        `values` is rows by `context.columns`, with NaN for missing and infinite values.
        `labels` is each row's class (-1 if missing), or None when the table has no target.
        """

    @abstractmethod
    def transform(self, values: Floats, state: Any, context: Context) -> Floats: ...

    def inverse(self, values: Floats, state: Any, context: Context) -> Floats:
        """Undo `transform`. Optional."""
        raise Refusal(f"{self.title} has no inverse.")

    def has_inverse(self) -> bool:
        return type(self).inverse is not Normaliser.inverse

    def inverse_is_exact(self) -> bool:
        """Whether `inverse` gives back every value that `transform` kept, up to rounding."""
        return False

    @classmethod
    def state_type(cls) -> type[State]:
        return cls.learns
