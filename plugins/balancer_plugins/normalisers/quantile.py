"""Replaces each value by its quantile. Other normalisers also get their percentiles from here."""

from typing import Annotated, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from balancer_gui.api import ColumnNormaliser, Context, Floats, Ints, Purpose, Refusal, Slider, State, quoted

from .. import references

# The bell curve has no ends, so the extremes stop at this share, about 5.2 standard deviations out.
_TAIL = 1e-7


class Landmarks(State):
    quantiles: list[float]


class Quantile(ColumnNormaliser):
    """Replaces each value by its rank, spread evenly or as a bell curve.

    Use it when only the order of the values matters, however skewed they are.
    """

    id = "quantile"
    title = "Quantile (rank)"
    purpose = Purpose.RESHAPE
    rank = 3
    source = "Pedregosa et al., 2011 (scikit-learn's QuantileTransformer)"
    citations = (references.SCIKIT_LEARN,)
    learns = Landmarks
    is_deterministic = True

    output: Literal["uniform", "normal"] = Field(
        default="uniform",
        title="Shape",
        description="Uniform spreads the values evenly from 0 to 1. Normal gives a bell curve around 0.",
    )
    quantiles: Annotated[int, Slider(2, 1000)] = Field(
        default=1000,
        ge=2,
        le=10_000,
        title="Quantiles",
        description="How many points of the column are remembered. Values between them are interpolated.",
    )

    def fit_column(self, values: Floats, labels: Ints | None, context: Context) -> Landmarks:
        shares = np.linspace(0, 1, min(self.quantiles, len(values)))
        quantiles = percentiles(values, shares * 100, context)
        return Landmarks(quantiles=np.maximum.accumulate(quantiles).tolist())

    def transform_column(self, values: Floats, state: Landmarks, context: Context) -> Floats:
        quantiles = np.array(state.quantiles)
        shares = np.linspace(0, 1, len(quantiles))
        ranks = np.interp(values, quantiles, shares)
        if (np.diff(quantiles) == 0).any():
            # A value that fills several quantiles gets the middle one: the mean of coming from either side.
            ranks = (ranks + np.interp(-values, -quantiles[::-1], shares[::-1])) / 2
        ranks[values <= quantiles[0]], ranks[values >= quantiles[-1]] = 0.0, 1.0
        if self.output == "uniform":
            return ranks
        from scipy.special import ndtri  # Slow to import.

        return ndtri(np.clip(ranks, _TAIL, 1 - _TAIL))

    def inverse_column(self, values: Floats, state: Landmarks, context: Context) -> Floats:
        if self.output == "normal":
            from scipy.special import ndtr  # Slow to import.

            values = ndtr(values)
            values = np.where(np.minimum(values, 1 - values) < 1.01 * _TAIL, np.rint(values), values)
        return np.interp(values, np.linspace(0, 1, len(state.quantiles)), state.quantiles)


def percentiles(values: Floats, wanted: ArrayLike, context: Context) -> Floats:
    """Interpolated as numpy does by default, and close enough together to subtract."""
    if np.size(wanted) > 3:
        values = np.sort(values)  # For many percentiles, sorting first is quicker.
    found: Floats = np.percentile(values, np.asarray(wanted, float))
    if not np.isfinite(np.ptp(found)):
        raise Refusal(
            f"The values of column {quoted([context.columns[0]])} lie too far apart to compute with. "
            "Put a decimal scaling step before this one."
        )
    return found
