"""Fills missing numbers with predictions from a linear regression on the other numeric features."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import model_validator

from balancer_gui.api import (
    Batch,
    Column,
    Context,
    Edit,
    Floats,
    NewColumn,
    Preparer,
    Purpose,
    Refusal,
    State,
)

from .numeric import Scale, numeric_features, product, standardised

_MOST_COEFFICIENTS = 500_000
_RIDGE = 1e-10
"""Just enough to give an answer where some columns are sums of others."""


class Regression(State):
    """In standard scores."""

    intercept: float
    coefficients: list[float]
    """One for each predictor, and 0 for the column's own."""
    least: float
    greatest: float


class Regressions(State):
    predictors: list[str]
    scales: dict[str, Scale]
    columns: dict[str, Regression]

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        sizes = {len(regression.coefficients) for regression in self.columns.values()}
        if sizes - {len(self.predictors)} or set(self.predictors) != set(self.scales):
            raise ValueError("each predictor needs a scale and a coefficient")
        return self


class FillPredicted(Preparer):
    """Imputes each gap by linear regression on the row's other numbers. Use it if columns go together."""

    id = "fill_predicted"
    title = "Fill with predictions"
    also_called = ("impute by regression", "imputation")
    purpose = Purpose.REPAIR
    rank = 4
    source = "Buck, 1960 (regression imputation)"
    citations = (
        "Buck, S. F. (1960). A method of estimation of missing values in multivariate data suitable for use"
        " with an electronic computer. Journal of the Royal Statistical Society, Series B, 22(2), 302–306.",
    )
    learns = Regressions
    default_columns_title = "All numeric features"

    def sentence(self, columns: str, rows: str) -> str:
        return f"Fill gaps in {columns} from the other numbers"

    def default_columns(self, columns: Sequence[Column]) -> list[str]:
        return numeric_features([column for column in columns if not column.encodes])

    def also_reads(self, columns: Sequence[Column]) -> list[str]:
        return numeric_features(columns)

    def fit(self, batch: Batch, context: Context) -> Regressions:
        if len(batch.columns) * len(batch.names) > _MOST_COEFFICIENTS:
            raise Refusal(
                f"Predicting {len(batch.columns):,} columns from {len(batch.names):,} would take over "
                f"{_MOST_COEFFICIENTS:,} coefficients. Choose only the columns that have gaps."
            )
        scales = {name: Scale.of(batch[name].numbers) for name in batch.names}
        scores = standardised(batch, scales)
        gaps = np.isnan(scores)
        scores[gaps] = 0  # A predictor's gap counts as its mean.
        products, sums, regressions = scores.T @ scores, scores.sum(axis=0), {}
        for done, column in enumerate(batch.columns):
            context.progress(done / len(batch.columns))
            at = batch.names.index(column.name)
            if len(known := column.numbers[~gaps[:, at]]):
                left_out = scores[gaps[:, at]]
                intercept, coefficients = _least_squares(
                    products - left_out.T @ left_out, sums - left_out.sum(axis=0), len(known), at
                )
                regressions[column.name] = Regression(
                    intercept=intercept,
                    coefficients=coefficients.tolist(),
                    least=known.min(),
                    greatest=known.max(),
                )
            else:
                template = "Column {columns} has no values to learn from, so it is left as it is."
                context.note("no_values", template, columns=[column.name])
        return Regressions(predictors=list(scales), scales=scales, columns=regressions)

    def transform(self, batch: Batch, state: Regressions, context: Context) -> Edit:
        added, scales = [], {name: state.scales[name] for name in state.predictors}
        for column in batch.columns:
            values = column.numbers
            if (regression := state.columns.get(column.name)) and column.gaps.any():
                scores = np.nan_to_num(standardised(batch, scales, column.gaps))
                predicted = product(scores, np.array([regression.coefficients]).T, context)[:, 0]
                scale, values = state.scales[column.name], values.copy()
                values[column.gaps] = scale.mean + scale.sd * (regression.intercept + predicted)
                _note_filled(values[column.gaps], regression, context.for_column(column.name))
            added.append(NewColumn(column.name, values, keeps_units=True))
        return Edit(add=added)

    def inverse(self, batch: Batch, state: Regressions, context: Context) -> Edit:
        """The values stay, since nothing tells which were filled in."""
        return Edit()


def _least_squares(products: Floats, sums: Floats, rows: int, at: int) -> tuple[float, Floats]:
    """Column `at` on the others, from the sums of the columns and of their products."""
    means, others = sums / rows, np.arange(len(sums)) != at
    covariances = products / rows - np.outer(means, means)
    coefficients = np.zeros(len(sums))
    coefficients[others] = np.linalg.solve(
        covariances[np.ix_(others, others)] + _RIDGE * np.eye(len(sums) - 1), covariances[others, at]
    )
    return float(means[at] - means @ coefficients), coefficients


def _note_filled(values: Floats, regression: Regression, context: Context) -> None:
    context.note(
        "gaps_filled",
        "Column {columns}: {count:# gap was|# gaps were} filled with predictions.",
        merged="{count:# gap was|# gaps were} filled in {columns:# column|# columns}: {columns}.",
        count=len(values),
    )
    slack = 1e-9 * (abs(regression.least) + abs(regression.greatest))
    if beyond := np.count_nonzero(
        (values < regression.least - slack) | (values > regression.greatest + slack)
    ):
        context.note(
            "predicted_out_of_range",
            "Column {columns}: {count:# prediction lies|# predictions lie} outside its real values, "
            "which run from {least:.10g} to {greatest:.10g}. To pull them in, clip with those limits.",
            count=beyond,
            least=regression.least,
            greatest=regression.greatest,
        )
