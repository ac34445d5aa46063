"""Rounds numeric columns to a given number of decimals, or to as many as their real values have."""

from typing import Annotated

import numpy as np
from pydantic import Field

from balancer_gui.api import Batch, Blank, Context, Edit, Floats, Formula, Message, NewColumn, Purpose, State

from .. import references
from .base import OneWayPreparer, with_progress
from .numeric import NumericPreparer

_MOST_DIGITS = 15


class Digits(State):
    digits: int | None
    """It is None if the real rows use all the digits that a number has."""


class DigitsByColumn(State):
    columns: dict[str, Digits]


class Round(NumericPreparer, OneWayPreparer):
    """Rounds numbers to fewer decimal places.

    Use it after balancing or filling, so that the calculated values look like the real ones.
    """

    id = "round"
    title = "Round numbers"
    also_called = ("rounding", "decimal places", "whole numbers")
    purpose = Purpose.MAKE_COLUMNS
    rank = 4
    rarely_needed = True
    main_options = ("digits",)
    source = "OASIS, 2021 (spreadsheets' ROUND)"
    citations = (references.OPEN_FORMULA,)
    learns = DigitsByColumn

    digits: Annotated[int | None, Blank("as in real rows")] = Field(
        default=None,
        ge=-_MOST_DIGITS,
        le=_MOST_DIGITS,
        title="Decimal places",
        description="Halves are rounded away from zero. Enter -2 to round to hundreds.",
    )

    def sentence(self, columns: str, rows: str) -> Message:
        if self.digits is None:
            return Message("Round {columns} to match the real rows", columns=columns)
        if self.digits <= 0:
            return Message("Round {columns} to the nearest {unit}", columns=columns, unit=10**-self.digits)
        return Message(
            "Round {columns} to {count:# decimal place|# decimal places}", columns=columns, count=self.digits
        )

    def fit(self, batch: Batch, context: Context) -> DigitsByColumn:
        by_column = {}
        for column in with_progress(batch.columns, context):
            digits = _digits_in(column.unrepaired) if self.digits is None else self.digits
            if digits is None:
                context.note(
                    "not_rounded",
                    "Column {columns} was not rounded, because its real values are not rounded.",
                    merged="{notes} columns were not rounded, because their real values are not rounded: "
                    "{columns}.",
                    columns=[column.name],
                )
            by_column[column.name] = Digits(digits=digits)
        return DigitsByColumn(columns=by_column)

    def transform(self, batch: Batch, state: DigitsByColumn, context: Context) -> Edit:
        added = []
        for column in batch.columns:
            if (digits := state.columns[column.name].digits) is not None:
                rounded = Formula(f"ROUND({Formula.column(column.name)}, {digits})").values(batch, context)
                added.append(NewColumn(column.name, rounded, keeps_units=True))
        return Edit(add=added)


def _digits_in(values: Floats) -> int | None:
    """Return the fewest decimals that hold every value. A few values are tried first, as that is quick."""
    values = values[np.abs(values) < 2**53]
    if not len(values):
        return None
    most = min(_MOST_DIGITS, _MOST_DIGITS - int(np.log10(np.abs(values).max() or 1)) - 1)
    for digits in range(max(most, 0) + 1):
        if all((np.round(part, digits) == part).all() for part in (values[:1000], values)):
            return digits
    return None
