"""Scales each column by its median and interquartile range, which outliers hardly move."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from balancer_gui.api import ColumnNormaliser, Context, Floats, GroupColumn, Ints, Purpose, Slider, State

from .. import references
from .quantile import check_percentile_order, percentiles


class CentreAndUnit(State):
    centre: float
    unit: float


class Robust(ColumnNormaliser):
    """Scales by the median and the quartiles.

    Use it when the columns have outliers. It subtracts the median and divides by the interquartile range
    (IQR).
    """

    id = "robust"
    title = "Robust scaling"
    also_called = ("RobustScaler", "IQR", "interquartile range")
    purpose = Purpose.SCALE
    rank = 3
    main_options = ()
    source = "Pedregosa et al., 2011 (scikit-learn's RobustScaler)"
    citations = (references.SCIKIT_LEARN,)
    learns = CentreAndUnit
    is_deterministic = True

    center: bool = Field(
        default=True, title="Centre on the median", description="Subtract the median, so that it becomes 0."
    )
    quantile_min: Annotated[float, Slider(0, 49)] = Field(
        default=25,
        ge=0,
        le=100,
        title="Lower percentile",
        description="Values are divided by the range that starts at this percentile.",
    )
    quantile_max: Annotated[float, Slider(51, 100)] = Field(
        default=75,
        ge=0,
        le=100,
        title="Upper percentile",
        description="Values are divided by the range that ends at this percentile.",
    )
    group: GroupColumn = ""

    @model_validator(mode="after")
    def _check_percentiles(self) -> Self:
        check_percentile_order(self.quantile_min, self.quantile_max)
        return self

    def fit_column(self, values: Floats, labels: Ints | None, context: Context) -> CentreAndUnit:
        low, median, high = percentiles(values, [self.quantile_min, 50, self.quantile_max], context)
        if low == high and self.center:
            context.note(
                "no_range_only_centred",
                "Column {columns} was centred but not scaled, because its lower and upper percentiles are "
                "both {percentile:.10g}.",
                percentile=low,
                merged="{columns:# column was|# columns were} centred but not scaled, because the lower and "
                "upper percentiles are equal: {columns}.",
            )
        elif low == high:
            context.note(
                "no_range_left_alone",
                "Column {columns} was not scaled, because its lower and upper percentiles are both "
                "{percentile:.10g}.",
                percentile=low,
                merged="{columns:# column was|# columns were} not scaled, because the lower and upper "
                "percentiles are equal: {columns}.",
            )
        return CentreAndUnit(centre=median if self.center else 0.0, unit=(high - low) or 1.0)

    def transform_column(self, values: Floats, state: CentreAndUnit, context: Context) -> Floats:
        return (values - state.centre) / state.unit

    def inverse_column(self, values: Floats, state: CentreAndUnit, context: Context) -> Floats:
        return values * state.unit + state.centre

    def inverse_is_exact(self) -> bool:
        return True
