from typing import Literal

import numpy as np
from pydantic import Field

from balancer_gui.api import ColumnNormaliser, Context, Floats, Ints, Purpose, mean_and_sd

from .mean_variance import Moments

_LAST_BELOW_ONE = 1 - 2.0**-53


class Squash(ColumnNormaliser):
    """Bends z-scores along an S-curve. Use it when values must stay in a range, even future outliers."""

    id = "squash"
    title = "Squash (logistic, tanh)"
    purpose = Purpose.RESHAPE
    rank = 6
    rarely_needed = True
    source = "Pyle, 1999 (softmax scaling)"
    citations = ("Pyle, D. (1999). Data preparation for data mining. Morgan Kaufmann.",)
    learns = Moments
    is_deterministic = True

    curve: Literal["logistic", "tanh"] = Field(
        default="logistic",
        title="Curve",
        description="Logistic gives values between 0 and 1. Tanh gives values between -1 and 1.",
    )

    def fit_column(self, values: Floats, labels: Ints | None, context: Context) -> Moments:
        mean, sd = mean_and_sd(values)
        return Moments(mean=mean, sd=sd)

    def transform_column(self, values: Floats, state: Moments, context: Context) -> Floats:
        scores = state.score(values)
        return np.tanh(scores) if self.curve == "tanh" else 1 / (1 + np.exp(-scores))

    def inverse_column(self, values: Floats, state: Moments, context: Context) -> Floats:
        # The ends of the curve stand for the furthest score that can be told from them.
        if self.curve == "tanh":
            return state.value(np.arctanh(np.clip(values, -_LAST_BELOW_ONE, _LAST_BELOW_ONE)))
        shares = np.clip(values, np.finfo(float).tiny, _LAST_BELOW_ONE)
        return state.value(np.log(shares) - np.log1p(-shares))
