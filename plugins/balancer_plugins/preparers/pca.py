"""Replaces numeric columns by their principal components."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from balancer_gui.api import Batch, Context, Edit, Floats, Message, NewColumn, Purpose, Refusal, Slider, State

from .numeric import NumericPreparer, Scale, matrix_product, z_scores

_MOST_LOADINGS = 1_000_000


class Loadings(Scale):
    weights: list[float]
    """These are the column's weights in PC1, PC2 and so on."""


class Components(State):
    columns: dict[str, Loadings]
    shares: list[float]
    """Each component holds this share of the variance."""

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if {len(loadings.weights) for loadings in self.columns.values()} != {len(self.shares)}:
            raise ValueError(Message("each column needs a weight in each component"))
        return self


class Pca(NumericPreparer):
    """Combines columns into a few components.

    Use it when you have many correlated numeric columns.
    """

    id = "pca"
    title = "Principal components (PCA)"
    also_called = ("dimensionality reduction", "dimension reduction", "factor analysis")
    purpose = Purpose.REDUCE
    rank = 2
    rarely_needed = True
    main_options = ("components",)
    source = "Jolliffe, 2002"
    citations = ("Jolliffe, I. T. (2002). Principal component analysis (2nd ed.). Springer.",)
    learns = Components

    components: Annotated[float, Slider(0.5, 0.99)] = Field(
        default=0.95,
        gt=0,
        title="Components to keep",
        description="Enter the number of components, or the proportion of the variance to keep, such as "
        "0.95.",
    )

    @field_validator("components")
    @classmethod
    def _check_share_or_count(cls, components: float) -> float:
        if components > 1 and components % 1:
            raise ValueError(Message("it should be a proportion below 1, or a whole number"))
        return components

    def sentence(self, columns: str, rows: str) -> Message:
        if self.components < 1:
            template = Message("Replace {columns} with components that explain {percent:g}% of the variance")
            return Message(template, columns=columns, percent=100 * self.components)
        template = Message("Replace {columns} with {count:# principal component|# principal components}")
        return Message(template, columns=columns, count=int(self.components))

    def fit(self, batch: Batch, context: Context) -> Components:
        complete = np.logical_and.reduce([np.isfinite(column.numbers) for column in batch.columns])
        if np.count_nonzero(complete) < 2:
            raise Refusal.of(
                "too_few_complete_rows",
                "Fewer than 2 rows have a value in every chosen column. Fill the missing values first.",
            )
        rows = slice(None) if complete.all() else complete
        scales = {column.name: Scale.of(column.numbers[rows]) for column in batch.columns}
        context.progress(0.3)
        variances, axes = _principal_axes(z_scores(batch, scales, rows))
        if not variances.sum() > 0:
            raise Refusal.of(
                "all_columns_constant",
                "All the chosen columns are constant, so they have no components. Choose other columns.",
            )
        shares = variances / variances.sum()
        if self.components > len(shares):
            raise Refusal.of(
                "too_many_components",
                "This data has at most {most:# component|# components}. Choose fewer components.",
                most=len(shares),
            )
        enough = int(np.count_nonzero(shares[:-1].cumsum() <= self.components)) + 1
        count = int(self.components) or enough
        if count * len(scales) > _MOST_LOADINGS:
            raise Refusal.of(
                "too_many_loadings",
                "A recipe cannot store {count:# component|# components} of {total} columns. Choose at most "
                "{most:# component|# components}.",
                count=count,
                total=len(scales),
                most=_MOST_LOADINGS // len(scales),
            )
        context.note(
            "components_kept",
            "{count:# component explains|# components explain} {share:.1%} of the variance of "
            "{total:# column|# columns}.",
            count=count,
            share=shares[:count].sum(),
            total=len(scales),
        )
        loadings = {
            name: Loadings(mean=scale.mean, sd=scale.sd, weights=weights.tolist())
            for (name, scale), weights in zip(scales.items(), axes[:count].T, strict=True)
        }
        return Components(columns=loadings, shares=shares[:count].tolist())

    def transform(self, batch: Batch, state: Components, context: Context) -> Edit:
        columns = {name: state.columns[name] for name in context.columns}
        if absent := [name for name in state.columns if name not in columns]:
            raise Refusal.of(
                "columns_absent",
                "The components need {names:the column|the columns} {names!q}. Add {names:it|them} to the "
                "table.",
                names=absent,
            )
        weights = np.array([loadings.weights for loadings in columns.values()])
        components = matrix_product(z_scores(batch, columns), weights, context)
        if count := np.count_nonzero(np.isnan(components[:, 0])):
            context.note(
                "rows_without_components",
                "The components could not be calculated for {count:# row|# rows} with missing values. Fill "
                "the missing values first.",
                count=count,
            )
        first = context.columns[0]
        added = [NewColumn(f"PC{n}", values, instead_of=first) for n, values in enumerate(components.T, 1)]
        return Edit(add=added, drop=list(state.columns))


def _principal_axes(scores: Floats) -> tuple[Floats, Floats]:
    """Return each axis's sum of squares, greatest first, and the axes as rows."""
    if len(scores) < scores.shape[1]:
        _, singular, axes = np.linalg.svd(scores, full_matrices=False)
        squares = singular**2
    else:
        eigenvalues, eigenvectors = np.linalg.eigh(scores.T @ scores)
        squares = np.maximum(eigenvalues[::-1], 0)
        axes = eigenvectors.T[::-1]
    # An axis may point either way. As in scikit-learn, its largest weight is positive.
    largest = np.abs(axes).round(12).argmax(axis=1)
    return squares, axes * np.sign(axes[np.arange(len(axes)), largest])[:, None]
