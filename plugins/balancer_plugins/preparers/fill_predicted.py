"""Fills missing numbers with predictions from a linear regression on the other numeric features."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import model_validator

from balancer_gui.api import Batch, Column, Context, Edit, Floats, Message, NewColumn, Purpose, Refusal, State

from .base import OneWayPreparer, with_progress
from .numeric import NumericPreparer, Scale, matrix_product, numeric_features, z_scores

_MOST_COEFFICIENTS = 500_000
_RIDGE = 1e-10
"""This is just enough to give an answer where some columns are sums of others."""


class Regression(State):
    """The intercept and the coefficients are in z-scores."""

    intercept: float
    coefficients: list[float]
    """There is one for each predictor. The column's own is 0."""
    least: float
    greatest: float


class Regressions(State):
    predictors: list[str]
    scales: dict[str, Scale]
    columns: dict[str, Regression]

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        sizes = {len(regression.coefficients) for regression in self.columns.values()}
        if sizes - {len(self.predictors)} or set(self.predictors) != set(self.scales):
            raise ValueError(Message("each predictor needs a scale and a coefficient"))
        return self


class FillPredicted(NumericPreparer, OneWayPreparer):
    """Predicts missing numbers from other columns.

    Use it when the numeric columns are correlated. It predicts each missing value by linear regression.
    """

    id = "fill_predicted"
    title = "Fill missing by regression"
    also_called = ("impute by regression", "IterativeImputer")
    purpose = Purpose.REPAIR
    rank = 4
    rarely_needed = True
    main_options = ()
    source = "Buck, 1960 (regression imputation)"
    citations = (
        "Buck, S. F. (1960). A method of estimation of missing values in multivariate data suitable for use"
        " with an electronic computer. Journal of the Royal Statistical Society, Series B, 22(2), 302–306.",
    )
    learns = Regressions

    def sentence(self, columns: str, rows: str) -> Message:
        return Message("Fill missing values in {columns} by regression", columns=columns)

    def default_columns(self, columns: Sequence[Column]) -> list[str]:
        return numeric_features([column for column in columns if not column.encodes])

    def also_reads(self, columns: Sequence[Column]) -> list[str]:
        return numeric_features(columns)

    def fit(self, batch: Batch, context: Context) -> Regressions:
        if len(batch.columns) * len(batch.names) > _MOST_COEFFICIENTS:
            raise Refusal.of(
                "too_many_coefficients",
                "Predicting {count:# column|# columns} from {predictors} columns needs more than {most} "
                "coefficients. Choose only the columns that have missing values.",
                count=len(batch.columns),
                predictors=len(batch.names),
                most=_MOST_COEFFICIENTS,
            )
        scales = {name: Scale.of(batch[name].numbers) for name in batch.names}
        scores = z_scores(batch, scales)
        missing = np.isnan(scores)
        scores[missing] = 0  # A predictor's missing value counts as its mean.
        products = scores.T @ scores
        sums = scores.sum(axis=0)
        regressions = {}
        for column in with_progress(batch.columns, context):
            position = batch.names.index(column.name)
            if len(known := column.numbers[~missing[:, position]]):
                left_out = scores[missing[:, position]]
                intercept, coefficients = _least_squares(
                    products - left_out.T @ left_out, sums - left_out.sum(axis=0), len(known), position
                )
                regressions[column.name] = Regression(
                    intercept=intercept,
                    coefficients=coefficients.tolist(),
                    least=known.min(),
                    greatest=known.max(),
                )
            else:
                template = Message("Column {columns} was not filled, because it has no values to learn from.")
                context.note("no_values", template, columns=[column.name])
        return Regressions(predictors=list(scales), scales=scales, columns=regressions)

    def transform(self, batch: Batch, state: Regressions, context: Context) -> Edit:
        added = []
        scales = {name: state.scales[name] for name in state.predictors}
        for column in batch.columns:
            values = column.numbers
            if (regression := state.columns.get(column.name)) and column.gaps.any():
                scores = np.nan_to_num(z_scores(batch, scales, column.gaps))
                predicted = matrix_product(scores, np.array([regression.coefficients]).T, context)[:, 0]
                scale = state.scales[column.name]
                values = values.copy()
                values[column.gaps] = scale.mean + scale.sd * (regression.intercept + predicted)
                _note_filled(values[column.gaps], regression, context.for_column(column.name))
            added.append(NewColumn(column.name, values, keeps_units=True))
        return Edit(add=added)


def _least_squares(products: Floats, sums: Floats, rows: int, position: int) -> tuple[float, Floats]:
    """Regress the column at this position on the others, from the sums of the columns and their products."""
    means = sums / rows
    others = np.arange(len(sums)) != position
    covariances = products / rows - np.outer(means, means)
    coefficients = np.zeros(len(sums))
    coefficients[others] = np.linalg.solve(
        covariances[np.ix_(others, others)] + _RIDGE * np.eye(len(sums) - 1), covariances[others, position]
    )
    return float(means[position] - means @ coefficients), coefficients


def _note_filled(values: Floats, regression: Regression, context: Context) -> None:
    context.note(
        "gaps_filled",
        "In column {columns}, {count:# missing value was|# missing values were} filled by regression.",
        merged="{count:# missing value was|# missing values were} filled in {columns:# column|# columns}: "
        "{columns}.",
        count=len(values),
    )
    slack = 1e-9 * (abs(regression.least) + abs(regression.greatest))
    outside = (values < regression.least - slack) | (values > regression.greatest + slack)
    if outside.any():
        context.note(
            "predicted_out_of_range",
            "In column {columns}, {count:# predicted value is|# predicted values are} outside the range of "
            "the real values, {least:.10g} to {greatest:.10g}. To fix this, add a step that clips outliers "
            "to these limits.",
            count=np.count_nonzero(outside),
            least=regression.least,
            greatest=regression.greatest,
        )
