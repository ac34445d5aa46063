"""This module defines what a file can say about a column beyond its cells, such as SPSS's value labels."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from ...batches.batch import Role

Code: TypeAlias = int | float | str
Measure: TypeAlias = Literal["nominal", "ordinal", "scale"]


@dataclass(frozen=True)
class ColumnMetadata:
    """An export keeps as much of this as still holds, and as its format has room for."""

    label: str = ""
    """This is the variable label: a description that is longer than the name."""
    value_labels: Mapping[Code, str] = field(default_factory=dict)
    """This gives the label that each code stands for."""
    missing_values: tuple[Code, ...] = ()
    """These codes mean missing."""
    missing_ranges: tuple[tuple[float, float], ...] = ()
    """The numbers from each low to each high, both included, mean missing."""
    categories: tuple[Code, ...] = ()
    """These are all the labels that the column may hold, in the file's order."""
    ordered: bool = False
    """The order of `categories` is a ranking."""
    role: Role | None = None
    """The file says that the column has this role."""
    number_format: str = ""
    """A spreadsheet shows its numbers or dates in this format, such as `#,##0.00`."""
    extra: Mapping[str, str] = field(default_factory=dict)
    """This is anything else about its values that a format wants back when it writes them."""
    hidden: bool = False
    """A spreadsheet does not show the column."""
    is_weight: bool = False
    """The column holds each row's weight, as SPSS's WEIGHT BY variable does."""
    measure: Measure | None = None
    """This is its level of measurement. An export derives it from the kind unless the file gave one."""


NO_METADATA = ColumnMetadata()
