"""Defines `Method`, the base class of all that plugins provide, and the `State` that a method learns.

`Purpose` places a method under a heading, and `Slider` sets the range of an option's slider.
"""

from dataclasses import dataclass
from enum import Enum
from typing import ClassVar

from pydantic import BaseModel, ConfigDict

from .array_checks import MalformedResult


class Purpose(Enum):
    """The headings in the lists of methods, in order."""

    GROW = "Oversampling"
    SHRINK = "Undersampling"
    CLEAN = "Noise removal"
    GROW_AND_CLEAN = "Oversampling with noise removal"
    RESIZE = "Oversampling with undersampling"
    PREPARE = "Data cleaning"
    """Such a resampler does not balance, so an evaluation keeps it in every recipe that it tries."""
    OTHER_RESAMPLER = "Other balancing methods"
    SCALE = "Scaling"
    RESHAPE = "Distribution transformations"
    REPAIR = "Missing values and outliers"
    SCALE_ROWS = "Row scaling"
    OTHER_NORMALISER = "Other normalising methods"
    CHOOSE_COLUMNS = "Dropping and renaming columns"
    CHOOSE_ROWS = "Filtering rows"
    COMBINE = "Columns from other tables"
    MAKE_COLUMNS = "Computing and recoding"
    ENCODE = "Encoding categories"
    REDUCE = "Feature selection and reduction"
    OTHER_PREPARER = "Other preparing steps"
    MODEL = "Models"
    FORMAT = "File formats"
    """Models and file formats are not steps, and so are not in those lists."""


@dataclass(frozen=True)
class Slider:
    """In an option's `Annotated` type, this gives its slider a range that is narrower than its limits."""

    low: float
    high: float


class Method(BaseModel):
    """A method's fields are its options. Its docstring says what it does, and then when to use it."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True)

    id: ClassVar[str]
    title: ClassVar[str]
    purpose: ClassVar[Purpose]
    rank: ClassVar[int] = 100
    """Lower ranks come first among the methods of one purpose."""
    source: ClassVar[str] = ""
    """This names the paper or program that the method follows."""
    citations: ClassVar[tuple[str, ...]] = ()
    """These are the papers in `source`, in full, for a report's references."""

    also_called: ClassVar[tuple[str, ...]] = ()
    """An analyst may search for it by these other names."""
    rarely_needed: ClassVar[bool] = False
    """The list of methods shows it only after a search, or after a click on "More methods"."""
    main_options: ClassVar[tuple[str, ...] | None] = None
    """A step shows these options, and folds the others away. By default they are the first two."""

    def idle_options(self) -> set[str]:
        """Return the options that have no effect, given the others. The form greys them out."""
        return set()


class State(BaseModel):
    """A state is what a method learned in `fit`. It is saved in recipes, so it must survive JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_inf_nan="strings")


def checked_state(state: object, expected: type[State]) -> State:
    """Return the state as a saved recipe would give it back, so that using it later cannot differ."""
    if type(state) is not expected:
        raise MalformedResult(f"fit returned {type(state).__name__}, but `learns` is {expected.__name__}")
    try:
        restored = expected.model_validate_json(state.model_dump_json(warnings="error"))
    except ValueError as error:
        raise MalformedResult(f"its state does not survive JSON ({error})") from error
    if repr(restored.model_dump()) != repr(state.model_dump()):  # NaN equals NaN only as text.
        raise MalformedResult("its state does not survive JSON unchanged")
    return restored
