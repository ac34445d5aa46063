"""Finds the limits (fences) beyond which a value is an outlier, and clips values to them.

The step that drops the rows with outliers uses the same limits and options.
"""

from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, model_validator

from balancer_gui.api import (
    Blank,
    ChoiceTitles,
    ColumnNormaliser,
    Context,
    Floats,
    Ints,
    Message,
    Purpose,
    Slider,
    State,
)

from .. import references
from .quantile import check_percentile_order, percentiles


class Fences(State):
    lower: float | None = None
    upper: float | None = None

    @property
    def span(self) -> tuple[float, float]:
        return -np.inf if self.lower is None else self.lower, np.inf if self.upper is None else self.upper

    def is_outlier(self, values: Floats) -> NDArray[np.bool_]:
        lower, upper = self.span
        return (values < lower) | (values > upper)


class FenceOptions(BaseModel):
    limits: Annotated[
        Literal["iqr", "percentiles"],
        ChoiceTitles({"iqr": "Interquartile range (IQR)", "percentiles": "Percentiles"}),
    ] = Field(
        default="iqr",
        title="Outlier rule",
        description="Interquartile range sets the limits as a box plot does. Percentiles treats a fixed "
        "percentage at each end as outliers.",
    )
    reach: Annotated[float, Slider(0.5, 5)] = Field(
        default=1.5,
        ge=0,
        le=1000,
        title="IQR multiplier",
        description="The limits are this many interquartile ranges beyond the quartiles. A larger number "
        "finds fewer outliers.",
    )
    quantile_min: Annotated[float, Slider(0, 25)] = Field(
        default=1,
        ge=0,
        le=100,
        title="Lower percentile",
        description="Values below this percentile are outliers.",
    )
    quantile_max: Annotated[float, Slider(75, 100)] = Field(
        default=99,
        ge=0,
        le=100,
        title="Upper percentile",
        description="Values above this percentile are outliers.",
    )
    low: Annotated[float | None, Blank("not set")] = Field(
        default=None,
        title="Fixed lower limit",
        description="Values below this limit are outliers. If you set either fixed limit, the outlier rule "
        "is not used.",
    )
    high: Annotated[float | None, Blank("not set")] = Field(
        default=None,
        title="Fixed upper limit",
        description="Values above this limit are outliers. If you set either fixed limit, the outlier rule "
        "is not used.",
    )

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        check_percentile_order(self.quantile_min, self.quantile_max)
        if self.low is not None and self.high is not None and self.low > self.high:
            raise ValueError(Message("set 'low' (Fixed lower limit) below 'high' (Fixed upper limit)"))
        return self

    @property
    def has_own_limits(self) -> bool:
        return self.low is not None or self.high is not None

    def idle_options(self) -> set[str]:
        if self.has_own_limits:
            return {"limits", "reach", "quantile_min", "quantile_max"}
        return {"quantile_min", "quantile_max"} if self.limits == "iqr" else {"reach"}

    def fit_fences(self, values: Floats, context: Context) -> Fences:
        """Learn the limits from one column's finite values."""
        if self.has_own_limits or not len(values):
            return Fences(lower=self.low, upper=self.high)
        shares = (25, 75) if self.limits == "iqr" else (self.quantile_min, self.quantile_max)
        lower, upper = percentiles(values, shares, context)
        if lower == upper:
            context.note(
                "too_alike_to_clip",
                "Column {columns} was skipped, because most of its values are {usual:.10g} and all others "
                "would count as outliers.",
                usual=lower,
                merged="{columns:# column was|# columns were} skipped, because most values are the same and "
                "all others would count as outliers: {columns}.",
            )
            return Fences()
        margin = self.reach * (upper - lower) if self.limits == "iqr" else 0.0
        return Fences(lower=lower - margin, upper=upper + margin)


class Clip(FenceOptions, ColumnNormaliser):
    """Replaces outliers with the nearest limit.

    Use it before min-max or z-score scaling, so that a few extreme values do not decide the scale.
    """

    id = "clip"
    title = "Clip outliers (winsorise)"
    also_called = ("winsorisation", "winsorising", "cap", "clamp", "extreme values")
    purpose = Purpose.REPAIR
    rank = 1
    rarely_needed = True
    main_options = ("limits", "reach", "quantile_min", "quantile_max")
    source = "Tukey, 1977 (fences); winsorising"
    citations = (references.TUKEY,)
    learns = Fences
    is_deterministic = True
    zeroes_constants = False
    keeps_units = True

    def fit_column(self, values: Floats, labels: Ints | None, context: Context) -> Fences:
        return self.fit_fences(values, context)

    def transform_column(self, values: Floats, state: Fences, context: Context) -> Floats:
        if not (count := np.count_nonzero(state.is_outlier(values))):
            return values
        context.note(
            "values_clipped",
            _clipping_template(state),
            count=int(count),
            lower=state.lower,
            upper=state.upper,
            merged="{count:# value was|# values were} clipped in {columns:# column|# columns}: {columns}.",
        )
        return np.clip(values, *state.span)


def _clipping_template(fences: Fences) -> Message:
    if fences.upper is None:
        return Message("In column {columns}, {count:# value was|# values were} raised to {lower:.10g}.")
    if fences.lower is None:
        return Message("In column {columns}, {count:# value was|# values were} lowered to {upper:.10g}.")
    return Message(
        "In column {columns}, {count:# value was|# values were} clipped to the range {lower:.10g} to "
        "{upper:.10g}."
    )
