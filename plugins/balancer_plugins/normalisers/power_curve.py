"""The Box-Cox and Yeo-Johnson curves, measured from a pivot inside the column.

The textbook formulas overflow, or round every value to one number, on columns such as years that lie far
from 0 for their spread. Measuring from a pivot only shifts and stretches the curve, which the z-score
that follows undoes.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from balancer_gui.api import Floats, mean_and_sd

# Past e^-16 the curve is too flat to keep values apart, and past e^600 it is about to overflow.
_FLATTEST, _STEEPEST = 16.0, 600.0


@dataclass(frozen=True)
class PowerCurve:
    box_cox: bool
    pivot: float

    def bend(self, values: Floats, power: float) -> Floats:
        if self.pivot < 0:
            return -self._mirrored.bend(-values, 2 - power)
        return self._bent(*self._logarithms(values), power)

    def unbend(self, bent: Floats, power: float) -> Floats:
        if self.pivot < 0:
            return -self._mirrored.unbend(-bent, 2 - power)
        logs = _lowered(bent, power)
        if self.box_cox:
            return self.pivot * np.exp(logs)
        values = self.pivot + (1 + self.pivot) * np.expm1(logs)
        zero, stretch = self._at_zero(power)
        if (negative := bent < zero).any():
            values[negative] = -np.expm1(_lowered((zero - bent[negative]) / stretch, 2 - power))
        return values

    def likeliest_power(self, values: Floats, keep_going: Callable[[], None]) -> float:
        """The power of greatest likelihood, among those that keep the values apart."""
        from scipy.optimize import minimize_scalar  # Slow to import.

        if self.pivot < 0:
            return 2 - self._mirrored.likeliest_power(-values, keep_going)
        above, below = self._logarithms(values)
        mean_log = float(above.mean()) - (0.0 if below is None else float(below.mean()))

        def misfit(power: float) -> float:
            keep_going()
            return float(np.log(mean_and_sd(self._bent(above, below, power))[1])) - power * mean_log

        up = max(float(np.abs(above).max()), 1e-150)
        if below is None:
            low, high = -_FLATTEST / up, _FLATTEST / up
        else:
            down = max(float(below.max()), 1e-150)
            low = max(-_FLATTEST / up, min(1.0, 2 - _STEEPEST / down))
            high = min(2 + _FLATTEST / down, max(1.0, _STEEPEST / up))
        best = minimize_scalar(
            lambda share: misfit(low + share * (high - low)),
            bounds=(0, 1),
            method="bounded",
            options={"xatol": 1e-9},
        )
        return low + float(best.x) * (high - low)

    @property
    def _mirrored(self) -> "PowerCurve":
        return PowerCurve(self.box_cox, -self.pivot)

    def _logarithms(self, values: Floats) -> tuple[Floats, Floats | None]:
        """Of the values' parts above 0, from the pivot; and of their parts below 0, if any have one."""
        shift, positive = 0.0 if self.box_cox else 1.0, np.maximum(values, 0.0)
        ratio = (positive - self.pivot) / (shift + self.pivot)
        # Near the pivot, a difference of two logarithms would lose the digits that tell values apart.
        above = np.where(
            np.abs(ratio) < 0.5, np.log1p(ratio), np.log(shift + positive) - np.log(shift + self.pivot)
        )
        return above, np.log1p(np.maximum(-values, 0.0)) if (values < 0).any() else None

    def _bent(self, above: Floats, below: Floats | None, power: float) -> Floats:
        bent = _raised(above, power)
        if below is None:
            return bent
        return np.where(below > 0, bent - self._at_zero(power)[1] * _raised(below, 2 - power), bent)

    def _at_zero(self, power: float) -> tuple[float, float]:
        """Yeo-Johnson's height and slope at 0, where its two halves meet."""
        log = -np.log1p(np.array(self.pivot))
        return float(_raised(log, power)), float(np.exp(power * log))


def _raised(logs: Floats, power: float) -> Floats:
    return np.expm1(power * logs) / power if power else logs


def _lowered(bent: Floats, power: float) -> Floats:
    return np.log1p(power * bent) / power if power else bent
