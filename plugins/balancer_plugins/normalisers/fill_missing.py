"""Fills the missing values of a numeric column with its median, its mean or a constant."""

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


class Filler(State):
    filler: float


class FillMissing(ColumnNormaliser):
    """Fills missing numbers with a typical value.

    Use it when your model does not accept missing values. It fills them with the median, the mean or a
    constant.
    """

    id = "fill_missing"
    title = "Fill missing values"
    also_called = (
        "impute",
        "imputation",
        "SimpleImputer",
        "fillna",
        "replace missing values",
        "nulls",
        "NaN",
        "blanks",
        "empty cells",
    )
    purpose = Purpose.REPAIR
    rank = 2
    main_options = ("fill", "value")
    source = "Pedregosa et al., 2011 (scikit-learn's SimpleImputer)"
    citations = (references.SCIKIT_LEARN,)
    learns = Filler
    is_deterministic = True
    fills_gaps = True
    zeroes_constants = False
    keeps_units = True

    fill: Annotated[
        Literal["median", "mean", "constant"],
        ChoiceTitles({"median": "Median", "mean": "Mean", "constant": "Constant"}),
    ] = Field(
        default="median",
        title="Fill with",
        description="Outliers affect the median less than the mean. Choose Constant to enter your own value.",
    )
    value: float = Field(
        default=0.0, title="Constant", description="This number replaces each missing value."
    )
    group: GroupColumn = ""

    def idle_options(self) -> set[str]:
        return {"group"} if self.fill == "constant" else {"value"}

    def fit(self, values: Floats, labels: Ints | None, context: Context) -> State:
        if self.fill == "constant":  # It needs nothing from the column, so it fills an empty one too.
            return super().fit(np.zeros((1, values.shape[1])), None, context)
        return super().fit(values, labels, context)

    def fit_column(self, values: Floats, labels: Ints | None, context: Context) -> Filler:
        if self.fill == "constant":
            return Filler(filler=self.value)
        return Filler(filler=float(np.median(values)) if self.fill == "median" else mean_and_sd(values)[0])

    def transform_column(self, values: Floats, state: Filler, context: Context) -> Floats:
        missing = np.isnan(values)
        if not missing.any():
            return values
        context.note(
            "gaps_filled",
            "In column {columns}, {count:# missing value was|# missing values were} filled with "
            "{filler:.10g}.",
            count=int(missing.sum()),
            filler=state.filler,
            merged="{count:# missing value was|# missing values were} filled in "
            "{columns:# column|# columns}: {columns}.",
        )
        return np.where(missing, state.filler, values)
