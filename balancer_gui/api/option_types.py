"""The types that an option may have beyond Python's own, and the marks that help its form."""

from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

from pydantic import BeforeValidator

from .formula import Formula

Subject: TypeAlias = Literal["columns", "labels", "rows"]


@dataclass(frozen=True)
class Names:
    """In an option's `Annotated` type: what it names, so that the form can offer those."""

    subject: Subject


@dataclass(frozen=True)
class Blank:
    """In an option's `Annotated` type: what leaving it empty means, in a word or a few."""

    means: str


def _as_label(value: object) -> object:
    """JSON has no need to quote the label 1."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else value


ColumnName = Annotated[str, Names("columns")]
"""One of the table's columns at that step."""
Label = Annotated[str, BeforeValidator(_as_label), Names("labels")]
"""One of the labels of the columns that are picked for the step."""


Condition = Annotated[Formula, Names("rows")]
"""A formula that is usually true or false. Its form starts with a column, a comparison and a value."""
