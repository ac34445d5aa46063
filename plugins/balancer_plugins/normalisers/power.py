"""Makes a skewed column more like a bell curve with the Yeo-Johnson or the Box-Cox power transform."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from balancer_gui.api import (
    ChoiceTitles,
    ColumnNormaliser,
    Context,
    Floats,
    Ints,
    Purpose,
    Refusal,
    State,
    mean_and_sd,
)

# Past e^-16 the curve is too flat to keep values apart, and past e^600 it is about to overflow.
_FLATTEST = 16.0
_STEEPEST = 600.0


class PowerFit(State):
    power: float
    pivot: float
    mean: float
    sd: float


class Power(ColumnNormaliser):
    """Makes skewed columns closer to normal.

    Use it for skewed columns, including those with zeros or negative values. The results are z-scores.
    """

    id = "power"
    title = "Power transform"
    also_called = ("Yeo-Johnson", "Box-Cox", "PowerTransformer", "skewed")
    purpose = Purpose.RESHAPE
    rank = 2
    rarely_needed = True
    main_options = ("family",)
    source = "Yeo and Johnson, 2000; Box and Cox, 1964"
    citations = (
        "Yeo, I.-K., & Johnson, R. A. (2000). A new family of power transformations to improve normality or"
        " symmetry. Biometrika, 87(4), 954–959.",
        "Box, G. E. P., & Cox, D. R. (1964). An analysis of transformations. Journal of the Royal "
        "Statistical Society, Series B, 26(2), 211–252.",
    )
    learns = PowerFit
    is_deterministic = True

    family: Annotated[
        Literal["yeo_johnson", "box_cox"],
        ChoiceTitles({"yeo_johnson": "Yeo-Johnson", "box_cox": "Box-Cox"}),
    ] = Field(
        default="yeo_johnson",
        title="Transformation",
        description="Yeo-Johnson works with any values. Box-Cox needs values above 0.",
    )

    def fit_column(self, values: Floats, labels: Ints | None, context: Context) -> PowerFit:
        if self.family == "box_cox" and (count := np.count_nonzero(values <= 0)):
            raise Refusal.of(
                "box_cox_not_positive",
                "Column {name!q} has {count:# value|# values} of 0 or less, but Box-Cox needs values above "
                "0. Choose Yeo-Johnson, or remove the column from this step.",
                name=context.columns[0],
                count=count,
            )
        pivot = 0.0 if values.min() < 0 < values.max() else float(np.percentile(values, 50, method="lower"))
        curve = PowerCurve(self.family == "box_cox", pivot)
        power = curve.fit_power(values, lambda: context.progress(0))
        mean, sd = mean_and_sd(curve.transform(values, power))
        return PowerFit(power=power, pivot=pivot, mean=mean, sd=sd or 1.0)

    def transform_column(self, values: Floats, state: PowerFit, context: Context) -> Floats:
        if self.family == "box_cox" and (count := np.count_nonzero(values <= 0)):
            context.note(
                "box_cox_not_positive",
                "In column {columns}, {count:# value|# values} became missing, because Box-Cox needs values "
                "above 0.",
                count=int(count),
                merged="Box-Cox needs values above 0, so {count:# value|# values} became missing in "
                "{columns:# column|# columns}: {columns}.",
            )
            values = np.where(values > 0, values, np.nan)
        transformed = PowerCurve(self.family == "box_cox", state.pivot).transform(values, state.power)
        return (transformed - state.mean) / state.sd

    def inverse_column(self, values: Floats, state: PowerFit, context: Context) -> Floats:
        curve = PowerCurve(self.family == "box_cox", state.pivot)
        return curve.inverse(values * state.sd + state.mean, state.power)

    def inverse_is_exact(self) -> bool:
        return True


@dataclass(frozen=True)
class PowerCurve:
    """The Box-Cox or the Yeo-Johnson curve, measured from a pivot inside the column.

    The textbook formulas overflow, or round every value to one number, on columns such as years that lie far
    from 0 for their spread. A pivot only shifts and stretches the curve, which the z-score then undoes.
    """

    box_cox: bool
    pivot: float

    def transform(self, values: Floats, power: float) -> Floats:
        if self.pivot < 0:
            return -self._mirrored.transform(-values, 2 - power)
        return self._transform_logs(*self._logarithms(values), power)

    def inverse(self, transformed: Floats, power: float) -> Floats:
        if self.pivot < 0:
            return -self._mirrored.inverse(-transformed, 2 - power)
        logs = _logs_from_box_cox(transformed, power)
        if self.box_cox:
            return self.pivot * np.exp(logs)
        values = self.pivot + (1 + self.pivot) * np.expm1(logs)
        zero, slope = self._at_zero(power)
        if (negative := transformed < zero).any():
            below_zero = (zero - transformed[negative]) / slope
            values[negative] = -np.expm1(_logs_from_box_cox(below_zero, 2 - power))
        return values

    def fit_power(self, values: Floats, check_cancelled: Callable[[], None]) -> float:
        """Return the power of greatest likelihood, among those that keep the values apart."""
        from scipy.optimize import minimize_scalar  # It is slow to import.

        if self.pivot < 0:
            return 2 - self._mirrored.fit_power(-values, check_cancelled)
        above, below = self._logarithms(values)
        mean_log = float(above.mean()) - (0.0 if below is None else float(below.mean()))

        def negative_log_likelihood(power: float) -> float:
            check_cancelled()
            return float(np.log(mean_and_sd(self._transform_logs(above, below, power))[1])) - power * mean_log

        up = max(float(np.abs(above).max()), 1e-150)
        if below is None:
            high = _FLATTEST / up
            low = -high
        else:
            down = max(float(below.max()), 1e-150)
            low = max(-_FLATTEST / up, min(1.0, 2 - _STEEPEST / down))
            high = min(2 + _FLATTEST / down, max(1.0, _STEEPEST / up))
        best = minimize_scalar(
            lambda share: negative_log_likelihood(low + share * (high - low)),
            bounds=(0, 1),
            method="bounded",
            options={"xatol": 1e-9},
        )
        return low + float(best.x) * (high - low)

    @property
    def _mirrored(self) -> "PowerCurve":
        return PowerCurve(self.box_cox, -self.pivot)

    def _logarithms(self, values: Floats) -> tuple[Floats, Floats | None]:
        """Return the logarithms of the positive parts, from the pivot, and of the negative parts, if any."""
        shift = 0.0 if self.box_cox else 1.0
        positive = np.maximum(values, 0.0)
        ratio = (positive - self.pivot) / (shift + self.pivot)
        # Near the pivot, a difference of two logarithms would lose the digits that tell values apart.
        above = np.where(
            np.abs(ratio) < 0.5, np.log1p(ratio), np.log(shift + positive) - np.log(shift + self.pivot)
        )
        return above, np.log1p(np.maximum(-values, 0.0)) if (values < 0).any() else None

    def _transform_logs(self, above: Floats, below: Floats | None, power: float) -> Floats:
        transformed = _box_cox_of_logs(above, power)
        if below is None:
            return transformed
        _, slope = self._at_zero(power)
        return np.where(below > 0, transformed - slope * _box_cox_of_logs(below, 2 - power), transformed)

    def _at_zero(self, power: float) -> tuple[float, float]:
        """Return Yeo-Johnson's height and slope at 0, where its two halves meet."""
        log = -np.log1p(np.array(self.pivot))
        return float(_box_cox_of_logs(log, power)), float(np.exp(power * log))


def _box_cox_of_logs(logs: Floats, power: float) -> Floats:
    return np.expm1(power * logs) / power if power else logs


def _logs_from_box_cox(transformed: Floats, power: float) -> Floats:
    return np.log1p(power * transformed) / power if power else transformed
