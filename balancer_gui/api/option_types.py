"""Defines the option types for a column, a label and a condition, and the annotations that forms read."""

from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

from pydantic import BeforeValidator

from .formula import Formula

Subject: TypeAlias = Literal["columns", "labels", "rows"]


@dataclass(frozen=True)
class RefersTo:
    """In an option's `Annotated` type, this says what the option names, so that the form can offer those."""

    subject: Subject


@dataclass(frozen=True)
class Blank:
    """In an option's `Annotated` type, this says in a few words what leaving the option empty means."""

    means: str


def _as_label(value: object) -> object:
    """Accept a label that JSON gives without quotes, such as 1."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else value


ColumnName = Annotated[str, RefersTo("columns")]
"""The option names one of the table's columns at that step."""
Label = Annotated[str, BeforeValidator(_as_label), RefersTo("labels")]
"""The option names one of the labels of the columns that are picked for the step."""
Condition = Annotated[Formula, RefersTo("rows")]
"""The formula is usually true or false, so its form starts with a column, a comparison and a value."""
