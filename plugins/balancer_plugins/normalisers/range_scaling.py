"""Scales each column into a fixed range, by min-max scaling or by moving the decimal point."""

from decimal import Decimal
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from balancer_gui.api import ColumnNormaliser, Context, Floats, GroupColumn, Ints, Message, Purpose, State

from .. import references

FixZero = Annotated[
    bool,
    Field(
        title="Keep zero at zero", description="Scale the values without shifting them, so that 0 stays 0."
    ),
]


class Extremes(State):
    minimum: float
    maximum: float


class MinMax(ColumnNormaliser):
    """Scales each column to the range 0 to 1.

    Use it when the columns have no extreme outliers. You can also choose another range.
    """

    id = "min_max"
    title = "Min-max"
    also_called = ("normalise", "normalisation", "MinMaxScaler", "rescale", "0 to 1", "range", "MaxAbsScaler")
    purpose = Purpose.SCALE
    rank = 1
    main_options = ()
    source = "Han and Kamber, 2006"
    citations = (references.HAN_AND_KAMBER,)
    learns = Extremes
    is_deterministic = True

    fix_zero: FixZero = False
    low: float = Field(
        default=0.0, title="New minimum", description="The smallest value becomes this number."
    )
    high: float = Field(
        default=1.0, title="New maximum", description="The largest value becomes this number."
    )
    group: GroupColumn = ""

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.low >= self.high:
            raise ValueError(Message("set 'low' (New minimum) below 'high' (New maximum)"))
        return self

    def idle_options(self) -> set[str]:
        return {"low", "high"} if self.fix_zero else set()

    def fit_column(self, values: Floats, labels: Ints | None, context: Context) -> Extremes:
        low, high = context.extremes(values)
        return Extremes(minimum=low, maximum=high)

    def transform_column(self, values: Floats, state: Extremes, context: Context) -> Floats:
        if self.fix_zero:
            return values / max(-state.minimum, state.maximum)
        if state.maximum - state.minimum == float("inf"):
            share = (values / 2 - state.minimum / 2) / (state.maximum / 2 - state.minimum / 2)
        else:
            share = values - state.minimum
            share /= state.maximum - state.minimum
        return share if (self.low, self.high) == (0, 1) else _interpolate(self.low, self.high, share)

    def inverse_column(self, values: Floats, state: Extremes, context: Context) -> Floats:
        if self.fix_zero:
            return values * max(-state.minimum, state.maximum)
        return _interpolate(state.minimum, state.maximum, (values - self.low) / (self.high - self.low))

    def inverse_is_exact(self) -> bool:
        return True


def _interpolate(start: float, end: float, share: Floats) -> Floats:
    """Go a share of the way from start to end, in halves to avoid overflow. 1 lands exactly on the end."""
    values = (start / 2 + share * (end / 2 - start / 2)) * 2
    values[share == 1] = end
    return values


class Places(State):
    places: int


class DecimalScaling(ColumnNormaliser):
    """Divides each column by a power of 10.

    Use it to bring values between -1 and 1 without changing their digits.
    """

    id = "decimal_scaling"
    title = "Decimal scaling"
    also_called = ("decimal point",)
    purpose = Purpose.SCALE
    rank = 4
    rarely_needed = True
    main_options = ()
    source = "Han and Kamber, 2006"
    citations = (references.HAN_AND_KAMBER,)
    learns = Places
    is_deterministic = True

    group: GroupColumn = ""

    def fit_column(self, values: Floats, labels: Ints | None, context: Context) -> Places:
        # The digits are counted, since a logarithm rounds 999.9999999999999 up to 3.
        return Places(places=Decimal(repr(float(np.abs(values).max()))).adjusted() + 1)

    def transform_column(self, values: Floats, state: Places, context: Context) -> Floats:
        return _shift_decimal_point(values, -state.places)

    def inverse_column(self, values: Floats, state: Places, context: Context) -> Floats:
        return _shift_decimal_point(values, state.places)

    def inverse_is_exact(self) -> bool:
        return True


def _shift_decimal_point(values: Floats, places: int) -> Floats:
    if abs(places) > 300:  # The power of ten itself would overflow.
        return _shift_decimal_point(_shift_decimal_point(values, places // 2), places - places // 2)
    # A float holds 1000 exactly, but not 0.001.
    return values * 10.0**places if places > 0 else values / 10.0**-places
