from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from balancer_gui.api import ColumnNormaliser, Context, Floats, Ints, Purpose, Slider, State

from .percentiles import percentiles


class Fences(State):
    lower: float | None = None
    upper: float | None = None


class Clip(ColumnNormaliser):
    """Pulls far outliers in to a limit and leaves other values alone. Use it before min-max or a z-score."""

    id = "clip"
    title = "Clip outliers"
    purpose = Purpose.REPAIR
    rank = 1
    source = "Tukey, 1977 (fences); winsorising"
    learns = Fences
    zeroes_constants = False

    limits: Literal["iqr", "percentiles"] = Field(
        default="iqr",
        title="Limits",
        description="IQR puts the limits beyond the middle half of the values, as a box plot does. "
        "Percentiles cuts a fixed share off each end.",
    )
    reach: Annotated[float, Slider(0.5, 5)] = Field(
        default=1.5,
        ge=0,
        le=1000,
        title="Reach (IQRs)",
        description="How far the limits lie beyond the middle half, in widths of that half. More clips less.",
    )
    quantile_min: Annotated[float, Slider(0, 25)] = Field(
        default=1, ge=0, le=100, title="Lower percentile", description="Smaller values are raised to it."
    )
    quantile_max: Annotated[float, Slider(75, 100)] = Field(
        default=99, ge=0, le=100, title="Upper percentile", description="Larger values are lowered to it."
    )

    @model_validator(mode="after")
    def _percentiles_rise(self) -> Self:
        if self.quantile_min >= self.quantile_max:
            raise ValueError("set 'quantile_min' (Lower percentile) below 'quantile_max' (Upper percentile)")
        return self

    def idle_options(self) -> set[str]:
        return {"quantile_min", "quantile_max"} if self.limits == "iqr" else {"reach"}

    def fit_column(self, values: Floats, labels: Ints | None, context: Context) -> Fences:
        shares = (25, 75) if self.limits == "iqr" else (self.quantile_min, self.quantile_max)
        lower, upper = percentiles(values, shares, context)
        if lower == upper:
            context.note(
                "too_alike_to_clip",
                "Column {columns}: most of its values are {usual:.10g}, and clipping would leave no "
                "others, so it is left as it is.",
                usual=lower,
                merged="In {columns:# column|# columns} most values are the same, and clipping would leave "
                "no others, so each is left as it is: {columns}.",
            )
            return Fences()
        beyond = self.reach * (upper - lower) if self.limits == "iqr" else 0.0
        return Fences(lower=lower - beyond, upper=upper + beyond)

    def transform_column(self, values: Floats, state: Fences, context: Context) -> Floats:
        if state.lower is None or state.upper is None:
            return values
        if count := np.count_nonzero((values < state.lower) | (values > state.upper)):
            context.note(
                "values_clipped",
                "Column {columns}: {count:# value was|# values were} clipped to between {lower:.10g} "
                "and {upper:.10g}.",
                count=int(count),
                lower=state.lower,
                upper=state.upper,
                merged="{count:# value was|# values were} clipped in {columns:# column|# columns}: "
                "{columns}.",
            )
        return np.clip(values, state.lower, state.upper)
