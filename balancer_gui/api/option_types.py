"""Defines the option types for a column, a label, a table and a condition, and what forms read of them."""

from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

from pydantic import BeforeValidator

from .formula import Formula

Subject: TypeAlias = Literal["columns", "labels", "rows", "tables", "other_columns"]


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
TableName = Annotated[str, RefersTo("tables")]
"""The option names another table, which `Context.table` gives."""
OtherColumnName = Annotated[str, RefersTo("other_columns")]
"""The option names one of the columns of the table that the step's first `TableName` option names."""
Label = Annotated[str, BeforeValidator(_as_label), RefersTo("labels")]
"""The option names one of the labels of the columns that are picked for the step."""
Condition = Annotated[Formula, RefersTo("rows")]
"""The formula is usually true or false, so its form starts with a column, a comparison and a value."""
