"""Scales each row by its own length or spread: the Lp norm and global contrast normalisers."""

from functools import reduce
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from balancer_gui.api import ChoiceTitles, Context, Floats, Ints, Normaliser, Purpose, State

from .. import references

Norm = Annotated[
    Literal["l2", "l1", "inf", "std"],
    ChoiceTitles(
        {
            "l2": "Euclidean length (L2)",
            "l1": "Sum of absolute values (L1)",
            "inf": "Largest absolute value",
            "std": "Standard deviation",
        }
    ),
]
ZeroMean = Annotated[
    bool, Field(title="Subtract the row's mean", description="Centre each row on 0 before it is scaled.")
]

_CELLS_AT_ONCE = 2**18


class RowScaler(Normaliser):
    """A row is scaled by its own size, so there is nothing to learn."""

    purpose = Purpose.SCALE_ROWS
    rarely_needed = True

    def fit(self, values: Floats, labels: Ints | None, context: Context) -> State:
        if len(context.columns) == 1:
            context.note(
                "only_one_column",
                "This step scales each row across its columns, but it has only the column {columns}. Choose "
                "more columns, or the original values may be lost.",
            )
        return State()


class LpNorm(RowScaler):
    """Scales each row to a length of 1.

    Use it when the proportions within a row matter more than its total.
    """

    id = "lp_norm"
    title = "Unit vector (Lp norm)"
    also_called = ("unit norm", "unit length", "L1", "L2", "row length")
    rank = 1
    main_options = ("norm",)
    source = "Ahmed et al., 2019 (ML.NET's NormalizeLpNorm)"
    citations = (references.ML_NET,)

    norm: Norm = Field(
        default="l2",
        title="Norm",
        description="Each row is divided by its Euclidean length (L2), its sum of absolute values (L1), "
        "its largest absolute value or its standard deviation.",
    )
    zero_mean: ZeroMean = False

    def transform(self, values: Floats, state: State, context: Context) -> Floats:
        return _unit_rows(values, self.norm, self.zero_mean, context)


class GlobalContrast(RowScaler):
    """Centres and scales each row.

    Use it when all columns measure the same thing, such as pixels or spectra.
    """

    id = "global_contrast"
    title = "Global contrast"
    also_called = ("GCN", "standard normal variate", "SNV")
    rank = 2
    main_options = ()
    source = "Ahmed et al., 2019 (ML.NET's NormalizeGlobalContrast)"
    citations = (references.ML_NET,)

    zero_mean: ZeroMean = True
    unit_std: bool = Field(
        default=False,
        title="Divide by standard deviation",
        description="Divide each row by its standard deviation instead of its length.",
    )
    scale: float = Field(
        default=1.0, gt=0, title="Scale factor", description="Every result is multiplied by this number."
    )

    def transform(self, values: Floats, state: State, context: Context) -> Floats:
        return self.scale * _unit_rows(values, "std" if self.unit_std else "l2", self.zero_mean, context)


def _unit_rows(values: Floats, norm: Norm, zero_mean: bool, context: Context) -> Floats:
    result = np.empty(values.shape, order="F")
    size = max(1024, _CELLS_AT_ONCE // values.shape[1])
    for start in range(0, len(values), size):
        context.progress(start / len(values))
        result[start : start + size] = _unit_block(values[start : start + size], norm, zero_mean)
    return result


def _unit_block(values: Floats, norm: Norm, zero_mean: bool) -> Floats:
    finite = np.isfinite(values)
    cells = np.where(finite, values, 0.0)
    # In units of the row's largest size, squares cannot overflow and a flat row's mean is exact.
    peak = np.abs(cells).max(axis=1, keepdims=True)
    peak[peak == 0] = 1.0
    cells /= peak
    count = np.maximum(finite.sum(axis=1, keepdims=True), 1)
    centred = (cells - _row_sums(cells) / count) * finite if zero_mean or norm == "std" else cells
    if zero_mean:
        cells = centred
    if norm == "inf":
        length = np.abs(cells).max(axis=1, keepdims=True)
    elif norm == "l1":
        length = _row_sums(np.abs(cells))
    else:
        length = np.sqrt(_row_sums(np.square(centred)) / (count if norm == "std" else 1))
    return np.where(finite, np.where(length > 0, cells / length, cells * peak), values)


def _row_sums(cells: Floats) -> Floats:
    """Sum each row column by column, since numpy's own order, and so its rounding, depends on the shape."""
    return reduce(np.add, cells.T)[:, None]
