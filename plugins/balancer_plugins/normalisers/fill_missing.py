"""Fills the missing values of a numeric column with its median, its mean or a constant."""

from typing import Literal

import numpy as np
from pydantic import Field

from balancer_gui.api import ColumnNormaliser, Context, Floats, Ints, Purpose, State, mean_and_sd

from .. import references


class Filler(State):
    filler: float


class FillMissing(ColumnNormaliser):
    """Puts a typical value into each empty cell. Use it when the model that comes next cannot take gaps."""

    id = "fill_missing"
    title = "Fill missing values"
    also_called = ("impute", "imputation", "imputer", "nulls", "NaN", "blanks")
    purpose = Purpose.REPAIR
    rank = 2
    source = "Pedregosa et al., 2011 (scikit-learn's SimpleImputer)"
    citations = (references.SCIKIT_LEARN,)
    learns = Filler
    is_deterministic = True
    fills_gaps = True
    zeroes_constants = False
    keeps_units = True

    fill: Literal["median", "mean", "constant"] = Field(
        default="median",
        title="Fill with",
        description="The column's median, which outliers do not move; its mean; or a value of your own.",
    )
    value: float = Field(default=0.0, title="Constant", description="What goes into each empty cell.")

    def idle_options(self) -> set[str]:
        return set() if self.fill == "constant" else {"value"}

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
            "Column {columns}: {count:# gap was|# gaps were} filled with {filler:.10g}.",
            count=int(missing.sum()),
            filler=state.filler,
            merged="{count:# gap was|# gaps were} filled in {columns:# column|# columns}: {columns}.",
        )
        return np.where(missing, state.filler, values)
