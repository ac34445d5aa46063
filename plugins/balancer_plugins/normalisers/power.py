from typing import Literal

import numpy as np
from pydantic import Field

from balancer_gui.api import (
    ColumnNormaliser,
    Context,
    Floats,
    Ints,
    Purpose,
    Refusal,
    State,
    counted,
    mean_and_sd,
    quoted,
)

from .power_curve import PowerCurve


class PowerFit(State):
    power: float
    pivot: float
    mean: float
    sd: float


class Power(ColumnNormaliser):
    """Finds the power that makes each column most like a bell curve, then takes z-scores.

    Use it for skewed columns, even those with zeros or negative values.
    """

    id = "power"
    title = "Power (Yeo-Johnson, Box-Cox)"
    purpose = Purpose.RESHAPE
    rank = 2
    source = "Yeo and Johnson, 2000; Box and Cox, 1964"
    citations = (
        "Yeo, I.-K., & Johnson, R. A. (2000). A new family of power transformations to improve normality or"
        " symmetry. Biometrika, 87(4), 954–959.",
        "Box, G. E. P., & Cox, D. R. (1964). An analysis of transformations. Journal of the Royal "
        "Statistical Society, Series B, 26(2), 211–252.",
    )
    learns = PowerFit
    is_deterministic = True

    family: Literal["yeo_johnson", "box_cox"] = Field(
        default="yeo_johnson",
        title="Family",
        description="Yeo-Johnson takes any values. Box-Cox takes only values above 0.",
    )

    def fit_column(self, values: Floats, labels: Ints | None, context: Context) -> PowerFit:
        if self.family == "box_cox" and (count := np.count_nonzero(values <= 0)):
            raise Refusal(
                f"Column {quoted([context.columns[0]])} has {counted(count, 'value')} of 0 or less, "
                "and Box-Cox "
                "needs values above 0. Choose Yeo-Johnson, or leave the column out of the step."
            )
        pivot = 0.0 if values.min() < 0 < values.max() else float(np.percentile(values, 50, method="lower"))
        curve = PowerCurve(self.family == "box_cox", pivot)
        power = curve.likeliest_power(values, lambda: context.progress(0))
        mean, sd = mean_and_sd(curve.bend(values, power))
        return PowerFit(power=power, pivot=pivot, mean=mean, sd=sd or 1.0)

    def transform_column(self, values: Floats, state: PowerFit, context: Context) -> Floats:
        if self.family == "box_cox" and (count := np.count_nonzero(values <= 0)):
            context.note(
                "box_cox_not_positive",
                "Column {columns}: {count:# value is|# values are} 0 or less, which Box-Cox cannot "
                "take, and became missing.",
                count=int(count),
                merged="In {columns:# column|# columns}, {count:# value is|# values are} 0 or less, which "
                "Box-Cox cannot take, and became missing: {columns}.",
            )
            values = np.where(values > 0, values, np.nan)
        bent = PowerCurve(self.family == "box_cox", state.pivot).bend(values, state.power)
        return (bent - state.mean) / state.sd

    def inverse_column(self, values: Floats, state: PowerFit, context: Context) -> Floats:
        curve = PowerCurve(self.family == "box_cox", state.pivot)
        return curve.unbend(values * state.sd + state.mean, state.power)

    def inverse_is_exact(self) -> bool:
        return True
