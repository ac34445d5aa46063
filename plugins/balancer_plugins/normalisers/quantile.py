"""Replaces each value by its quantile, uniform or normal, and computes percentiles for other normalisers."""

from typing import Annotated, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from balancer_gui.api import (
    ChoiceTitles,
    ColumnNormaliser,
    Context,
    Floats,
    Ints,
    Message,
    Purpose,
    Refusal,
    Slider,
    State,
)

from .. import references

# The bell curve has no ends, so the extremes stop at this share, about 5.2 standard deviations out.
_TAIL = 1e-7


class Quantiles(State):
    quantiles: list[float]


class Quantile(ColumnNormaliser):
    """Replaces values with their percentile rank.

    Use it for very skewed columns, when only the order of the values matters.
    """

    id = "quantile"
    title = "Quantile transform (rank)"
    also_called = (
        "QuantileTransformer",
        "percentile rank",
        "PERCENTRANK",
        "rank cases",
        "normal scores",
        "uniform",
    )
    purpose = Purpose.RESHAPE
    rank = 3
    main_options = ("output",)
    source = "Pedregosa et al., 2011 (scikit-learn's QuantileTransformer)"
    citations = (references.SCIKIT_LEARN,)
    learns = Quantiles
    is_deterministic = True

    output: Annotated[
        Literal["uniform", "normal"],
        ChoiceTitles({"uniform": "Uniform", "normal": "Normal"}),
    ] = Field(
        default="uniform",
        title="Output distribution",
        description="Uniform gives values from 0 to 1. Normal gives a normal distribution around 0.",
    )
    quantiles: Annotated[int, Slider(2, 1000)] = Field(
        default=1000,
        ge=2,
        le=10_000,
        title="Number of quantiles",
        description="This many quantiles are stored for each column. Values between them are interpolated.",
    )

    def fit_column(self, values: Floats, labels: Ints | None, context: Context) -> Quantiles:
        shares = np.linspace(0, 1, min(self.quantiles, len(values)))
        quantiles = percentiles(values, shares * 100, context)
        return Quantiles(quantiles=np.maximum.accumulate(quantiles).tolist())

    def transform_column(self, values: Floats, state: Quantiles, context: Context) -> Floats:
        quantiles = np.array(state.quantiles)
        shares = np.linspace(0, 1, len(quantiles))
        ranks = np.interp(values, quantiles, shares)
        if (np.diff(quantiles) == 0).any():
            # A value that fills several quantiles gets the middle one: the mean of coming from either side.
            ranks = (ranks + np.interp(-values, -quantiles[::-1], shares[::-1])) / 2
        ranks[values <= quantiles[0]] = 0.0
        ranks[values >= quantiles[-1]] = 1.0
        if self.output == "uniform":
            return ranks
        from scipy.special import ndtri  # It is slow to import.

        return ndtri(np.clip(ranks, _TAIL, 1 - _TAIL))

    def inverse_column(self, values: Floats, state: Quantiles, context: Context) -> Floats:
        if self.output == "normal":
            from scipy.special import ndtr  # It is slow to import.

            values = ndtr(values)
            values = np.where(np.minimum(values, 1 - values) < 1.01 * _TAIL, np.rint(values), values)
        return np.interp(values, np.linspace(0, 1, len(state.quantiles)), state.quantiles)


def percentiles(values: Floats, wanted: ArrayLike, context: Context) -> Floats:
    """Interpolate as numpy does by default, and refuse percentiles that are too far apart to subtract."""
    if np.size(wanted) > 3:
        values = np.sort(values)  # For many percentiles, sorting first is quicker.
    found: Floats = np.percentile(values, np.asarray(wanted, float))
    if not np.isfinite(np.ptp(found)):
        raise Refusal.of(
            "values_too_far_apart",
            "The range of column {name!q} is too large to calculate with. Add a decimal scaling step before "
            "this one.",
            name=context.columns[0],
        )
    return found


def check_percentile_order(lower: float, upper: float) -> None:
    if lower >= upper:
        raise ValueError(
            Message("set 'quantile_min' (Lower percentile) below 'quantile_max' (Upper percentile)")
        )
