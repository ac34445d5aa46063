"""Picks, standardises and multiplies numeric features for the preparers that work on them."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import PositiveFloat

from balancer_gui.api import Batch, Column, Context, Floats, State, mean_and_sd

_ROWS = 1024


class Scale(State):
    mean: float
    sd: PositiveFloat

    @classmethod
    def of(cls, values: Floats) -> "Scale":
        """A constant column keeps its size, and so becomes 0."""
        mean, sd = mean_and_sd(values)
        return cls(mean=mean, sd=sd or 1)


def numeric_features(columns: Sequence[Column]) -> list[str]:
    return [one.name for one in columns if one.role == "feature" and one.kind in ("number", "integer")]


def standardised(
    batch: Batch, scales: Mapping[str, Scale], rows: NDArray[np.bool_] | slice = slice(None)
) -> Floats:
    """These rows by the columns in `scales`. An infinite value is a gap."""
    scores = np.array([batch[name].numbers[rows] for name in scales])
    for column, scale in zip(scores, scales.values(), strict=True):
        column -= scale.mean
        column /= scale.sd
        column[np.isinf(column)] = np.nan
    return scores.T


def product(rows: Floats, weights: Floats, context: Context) -> Floats:
    """`rows @ weights`, in blocks of one size, since the last digits of a product depend on its shape."""
    answer, block = np.empty((len(rows), weights.shape[1]), order="F"), np.zeros((_ROWS, rows.shape[1]))
    for start in range(0, len(rows), _ROWS):
        context.progress(start / len(rows))
        count = min(_ROWS, len(rows) - start)
        block[:count] = rows[start : start + count]
        answer[start : start + count] = (block @ weights)[:count]
    return answer
