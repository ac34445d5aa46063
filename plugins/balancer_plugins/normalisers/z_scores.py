"""Defines the normalisers that are built on z-scores: plain, of the logarithm, and along an S-curve."""

import math
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from balancer_gui.api import (
    ChoiceTitles,
    ColumnNormaliser,
    Context,
    Floats,
    GroupColumn,
    Ints,
    Purpose,
    State,
    mean_and_sd,
)

from .. import references
from .range_scaling import FixZero

UseCdf = Annotated[
    bool,
    Field(
        title="Scale to 0–1 (CDF)",
        description="Replace each z-score with its cumulative probability in a normal distribution, from 0 "
        "to 1.",
    ),
]

_A = 0.147
"""This is the constant in the approximation of the error function that ML.NET uses."""

_LAST_BELOW_ONE = 1 - 2.0**-53


class Moments(State):
    mean: float
    sd: float

    @classmethod
    def of(cls, values: Floats) -> "Moments":
        mean, sd = mean_and_sd(values)
        return cls(mean=mean, sd=sd)

    def score(self, values: Floats, fix_zero: bool = False) -> Floats:
        centre, unit = self._centre_and_unit(fix_zero)
        return (values - centre) / unit if unit else np.zeros_like(values)

    def value(self, scores: Floats, fix_zero: bool = False) -> Floats:
        centre, unit = self._centre_and_unit(fix_zero)
        return scores * unit + centre

    def _centre_and_unit(self, fix_zero: bool) -> tuple[float, float]:
        return (0.0, math.hypot(self.mean, self.sd)) if fix_zero else (self.mean, self.sd)


class ZScorer(ColumnNormaliser):
    learns = Moments
    is_deterministic = True

    def fit_column(self, values: Floats, labels: Ints | None, context: Context) -> Moments:
        return Moments.of(values)


class MeanVariance(ZScorer):
    """Scales to mean 0 and standard deviation 1.

    It is a safe choice for most models.
    """

    id = "mean_variance"
    title = "Z-score (standardise)"
    also_called = ("standardisation", "StandardScaler", "standard score", "mean-variance", "centre", "center")
    purpose = Purpose.SCALE
    rank = 2
    main_options = ()
    source = "Han and Kamber, 2006; Ahmed et al., 2019 (ML.NET), for the CDF"
    citations = (references.HAN_AND_KAMBER, references.ML_NET)

    fix_zero: FixZero = False
    use_cdf: UseCdf = False
    group: GroupColumn = ""

    def idle_options(self) -> set[str]:
        return {"fix_zero"} if self.use_cdf else set()

    def transform_column(self, values: Floats, state: Moments, context: Context) -> Floats:
        return _normal_cdf(state.score(values)) if self.use_cdf else state.score(values, self.fix_zero)

    def inverse_column(self, values: Floats, state: Moments, context: Context) -> Floats:
        if self.use_cdf:
            return state.value(_inverse_normal_cdf(values))
        return state.value(values, self.fix_zero)

    def inverse_is_exact(self) -> bool:
        return not self.use_cdf


class LogMeanVariance(ZScorer):
    """Takes the logarithm, then scales it.

    Use it for positive, skewed columns, such as incomes or prices.
    """

    id = "log_mean_variance"
    title = "Log scaling"
    also_called = ("log transform", "logarithm", "ln", "lognormal", "skewed", "log mean-variance")
    purpose = Purpose.RESHAPE
    rank = 1
    main_options = ("use_cdf",)
    source = "Ahmed et al., 2019 (ML.NET's NormalizeLogMeanVariance)"
    citations = (references.ML_NET,)

    use_cdf: UseCdf = True
    mlnet_compatible: bool = Field(
        default=False,
        title="Match ML.NET",
        description="Use this only to reproduce the output of ML.NET. It scales the original values with "
        "the mean and standard deviation of their logarithms, so the results are not z-scores.",
    )
    fix_zero: FixZero = False

    def idle_options(self) -> set[str]:
        if self.use_cdf:
            return {"mlnet_compatible", "fix_zero"}
        return set() if self.mlnet_compatible else {"fix_zero"}

    def fit_column(self, values: Floats, labels: Ints | None, context: Context) -> Moments:
        moments = Moments.of(np.log(values[values > 0]))
        if moments.sd == 0:
            context.note(
                "logarithms_without_spread",
                "Column {columns} has fewer than two different values above 0, so its logarithms cannot be "
                "scaled.",
                merged="{columns:# column has|# columns have} fewer than two different values above 0, so "
                "the logarithms cannot be scaled: {columns}.",
            )
        return moments

    def transform_column(self, values: Floats, state: Moments, context: Context) -> Floats:
        if self.mlnet_compatible and not self.use_cdf:
            return state.score(values, self.fix_zero)
        no_logarithm = values <= 0
        count = int(no_logarithm.sum())
        if count and self.use_cdf:
            context.note(
                "no_logarithm_became_zero",
                "In column {columns}, {count:# value|# values} became 0, because only values above 0 have a "
                "logarithm.",
                count=count,
                merged="Only values above 0 have a logarithm, so {count:# value|# values} became 0 in "
                "{columns:# column|# columns}: {columns}.",
            )
        elif count:
            context.note(
                "no_logarithm_became_missing",
                "In column {columns}, {count:# value|# values} became missing, because only values above 0 "
                "have a logarithm.",
                count=count,
                merged="Only values above 0 have a logarithm, so {count:# value|# values} became missing in "
                "{columns:# column|# columns}: {columns}.",
            )
        scores = state.score(np.log(np.where(no_logarithm, 1.0, values)))
        if self.use_cdf:
            return np.where(no_logarithm | (state.sd == 0), 0.0, _normal_cdf(scores))
        return np.where(no_logarithm, np.nan, scores)

    def inverse_column(self, values: Floats, state: Moments, context: Context) -> Floats:
        if self.use_cdf:
            return np.where(values <= 0, 0.0, np.exp(state.value(_inverse_normal_cdf(values))))
        return state.value(values, self.fix_zero) if self.mlnet_compatible else np.exp(state.value(values))

    def inverse_is_exact(self) -> bool:
        # Matching ML.NET flattens a column with one positive value, along with its zeros and negatives.
        return not self.use_cdf and not self.mlnet_compatible


class Squash(ZScorer):
    """Maps z-scores onto an S-shaped curve.

    Use it when all values, including future outliers, must stay in a fixed range.
    """

    id = "squash"
    title = "Sigmoid scaling"
    also_called = ("tanh", "softmax scaling", "S-curve")
    purpose = Purpose.RESHAPE
    rank = 6
    main_options = ("curve",)
    rarely_needed = True
    source = "Pyle, 1999 (softmax scaling)"
    citations = ("Pyle, D. (1999). Data preparation for data mining. Morgan Kaufmann.",)

    curve: Annotated[
        Literal["logistic", "tanh"],
        ChoiceTitles({"logistic": "Logistic", "tanh": "Hyperbolic tangent (tanh)"}),
    ] = Field(
        default="logistic",
        title="Curve",
        description="Logistic gives values between 0 and 1. Hyperbolic tangent gives values "
        "between -1 and 1.",
    )

    def transform_column(self, values: Floats, state: Moments, context: Context) -> Floats:
        scores = state.score(values)
        return np.tanh(scores) if self.curve == "tanh" else 1 / (1 + np.exp(-scores))

    def inverse_column(self, values: Floats, state: Moments, context: Context) -> Floats:
        # The ends of the curve would give infinite scores, so the nearest floats take their place.
        if self.curve == "tanh":
            return state.value(np.arctanh(np.clip(values, -_LAST_BELOW_ONE, _LAST_BELOW_ONE)))
        shares = np.clip(values, np.finfo(float).tiny, _LAST_BELOW_ONE)
        return state.value(np.log(shares) - np.log1p(-shares))


def _normal_cdf(z: Floats) -> Floats:
    """Approximate the normal distribution function as ML.NET does. The exact one differs by up to 6e-5."""
    t = np.square(np.clip(z, -40, 40)) / 2
    return 0.5 + np.sign(z) / 2 * np.sqrt(-np.expm1(-t * (4 / np.pi + _A * t) / (1 + _A * t)))


def _inverse_normal_cdf(share: Floats) -> Floats:
    """Invert `_normal_cdf`. Shares of 0 and 1 give the most extreme scores that are still finite."""
    spread = np.minimum(np.square(2 * share - 1), 1 - 2.0**-52)
    exponent = -np.log1p(-spread)
    b = 4 / np.pi - _A * exponent
    t = 2 * exponent / (b + np.sqrt(b * b + 4 * _A * exponent))
    return np.sign(share - 0.5) * np.sqrt(2 * t)
