"""What a file says about its columns, beyond their cells."""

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
    """The variable label: a description that is longer than the name."""
    value_labels: Mapping[Code, str] = field(default_factory=dict)
    """What each code stands for."""
    missing_values: tuple[Code, ...] = ()
    """The codes that mean missing."""
    missing_ranges: tuple[tuple[float, float], ...] = ()
    """So do the numbers from each low to each high, both included."""
    categories: tuple[Code, ...] = ()
    """Every label that the column may hold, in the file's order."""
    ordered: bool = False
    """That order is a ranking."""
    role: Role | None = None
    """What the file says that the column is for."""
    number_format: str = ""
    """How a spreadsheet shows its numbers or dates, such as `#,##0.00`."""
    extra: Mapping[str, str] = field(default_factory=dict)
    """Anything else about its values that a format wants back when it writes them."""
    hidden: bool = False
    """A spreadsheet does not show the column."""
    is_weight: bool = False
    """The column holds each row's weight, as SPSS's WEIGHT BY variable does."""
    measure: Measure | None = None
    """Its level of measurement. In an export, it follows from the column's kind unless the file gave one."""


NO_METADATA = ColumnMetadata()
