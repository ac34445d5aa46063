"""Defines the base class of preparers for numeric features, and their z-scores and matrix product."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import PositiveFloat

from balancer_gui.api import Batch, Column, Context, Floats, Preparer, State, mean_and_sd

_BLOCK_ROWS = 1024


class NumericPreparer(Preparer):
    default_columns_title = "All numeric features"

    def default_columns(self, columns: Sequence[Column]) -> list[str]:
        return numeric_features(columns)


class Scale(State):
    mean: float
    sd: PositiveFloat

    @classmethod
    def of(cls, values: Floats) -> "Scale":
        """Measure the mean and standard deviation. A constant column is only centred, and so becomes 0."""
        mean, sd = mean_and_sd(values)
        return cls(mean=mean, sd=sd or 1)


def numeric_features(columns: Sequence[Column]) -> list[str]:
    features = (column for column in columns if column.role == "feature")
    return [column.name for column in features if column.kind in ("number", "integer")]


def z_scores(
    batch: Batch, scales: Mapping[str, Scale], rows: NDArray[np.bool_] | slice = slice(None)
) -> Floats:
    """Return the z-scores of these rows in the columns of `scales`. An infinite value counts as missing."""
    scores = np.array([batch[name].numbers[rows] for name in scales])
    for column, scale in zip(scores, scales.values(), strict=True):
        column -= scale.mean
        column /= scale.sd
        column[np.isinf(column)] = np.nan
    return scores.T


def matrix_product(rows: Floats, weights: Floats, context: Context) -> Floats:
    """Return `rows @ weights`. Blocks have one size, since a product's last digits depend on its shape."""
    result = np.empty((len(rows), weights.shape[1]), order="F")
    block = np.zeros((_BLOCK_ROWS, rows.shape[1]))
    for start in range(0, len(rows), _BLOCK_ROWS):
        context.progress(start / len(rows))
        count = min(_BLOCK_ROWS, len(rows) - start)
        block[:count] = rows[start : start + count]
        result[start : start + count] = (block @ weights)[:count]
    return result
