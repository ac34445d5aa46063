"""Drops features that are constant, that correlate with another, or that predict the class least well."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from balancer_gui.api import (
    Batch,
    Blank,
    ChoiceTitles,
    Column,
    Context,
    Edit,
    Floats,
    Ints,
    Message,
    Purpose,
    Refusal,
    Slider,
    State,
)

from .. import references
from .base import OneWayPreparer, with_progress

_DROPPED = {
    "constant": Message("{columns:# constant column was|# constant columns were} dropped: {columns}."),
    "correlated": Message(
        "{columns:# column was|# columns were} dropped because of a high correlation with an earlier "
        "column: {columns}."
    ),
    "weak": Message(
        "{columns:# column was|# columns were} dropped because of low predictive strength: {columns}."
    ),
}
_SAMPLE_PER_CLASS = 10_000


class Verdict(State):
    outcome: Literal["kept", "constant", "correlated", "weak"]
    score: float | None = None


class Selection(State):
    columns: dict[str, Verdict]

    def with_outcome(self, *outcomes: str) -> list[str]:
        return [name for name, verdict in self.columns.items() if verdict.outcome in outcomes]


class SelectFeatures(OneWayPreparer):
    """Keeps only the most useful features.

    Use it when the table has many columns. It drops constant columns, and it can also drop highly correlated
    or weak ones.
    """

    id = "select_features"
    title = "Feature selection"
    also_called = ("SelectKBest", "VarianceThreshold", "correlation", "collinearity", "constant columns")
    purpose = Purpose.REDUCE
    rank = 1
    rarely_needed = True
    main_options = ("keep", "max_correlation")
    source = "Pedregosa et al., 2011 (scikit-learn's VarianceThreshold and SelectKBest)"
    citations = (references.SCIKIT_LEARN,)
    learns = Selection
    default_columns_title = "All features"

    keep: Annotated[int | None, Blank("all")] = Field(
        default=None,
        ge=1,
        title="Features to keep",
        description="Keep this many of the features that predict the target best.",
    )
    by: Annotated[
        Literal["mutual_information", "anova"],
        ChoiceTitles({"mutual_information": "Mutual information", "anova": "ANOVA"}),
    ] = Field(
        default="mutual_information",
        title="Rank features by",
        description="Mutual information finds any relationship with the target. ANOVA is faster, but finds "
        "only differences between class means.",
    )
    max_correlation: Annotated[float, Slider(0.5, 1)] = Field(
        default=1,
        ge=0,
        le=1,
        title="Maximum correlation",
        description="If the absolute correlation of two columns is above this value, the later column is "
        "dropped.",
    )

    def idle_options(self) -> set[str]:
        return {"by"} if self.keep is None else set()

    def sentence(self, columns: str, rows: str) -> Message:
        if self.keep is not None:
            return Message("Keep the best {count} of {columns}", count=self.keep, columns=columns)
        if self.max_correlation < 1:
            return Message("Drop constant and correlated columns from {columns}", columns=columns)
        return Message("Drop constant columns from {columns}", columns=columns)

    def default_columns(self, columns: Sequence[Column]) -> list[str]:
        return [column.name for column in columns if column.role == "feature"]

    def fit(self, batch: Batch, context: Context) -> Selection:
        verdicts = {column.name: Verdict(outcome="constant") for column in batch.columns}
        left = [column for column in batch.columns if not _is_constant(column)]
        if not left:
            raise Refusal.of(
                "all_columns_constant",
                "All the chosen columns are constant, so none would be kept. Choose other columns.",
            )
        if self.max_correlation < 1:
            correlated = self._correlated(left, context.part(0, 0.3))
            verdicts |= dict.fromkeys(correlated, Verdict(outcome="correlated"))
            left = [column for column in left if column.name not in correlated]
        selection = Selection(columns=verdicts | self._keep_best(left, batch, context.part(0.3, 1)))
        for outcome, template in _DROPPED.items():
            if names := selection.with_outcome(outcome):
                context.note(f"{outcome}_columns_dropped", template, columns=names)
        return selection

    def transform(self, batch: Batch, state: Selection, context: Context) -> Edit:
        return Edit(drop=[name for name in state.with_outcome(*_DROPPED) if name in batch])

    def optional_columns(self, columns: Sequence[str], state: Selection) -> list[str]:
        return state.with_outcome(*_DROPPED)

    def _correlated(self, columns: Sequence[Column], context: Context) -> set[str]:
        """Return the numeric columns that correlate too much with an earlier one that stays."""
        columns = [column for column in columns if column.holds_numbers]
        if len(columns) < 2:
            return set()
        too_close = np.abs(_correlations(columns)) > self.max_correlation
        kept = np.zeros(len(columns), bool)
        for position in range(len(columns)):
            context.progress(position / len(columns))
            kept[position] = not too_close[position, kept].any()
        return {column.name for column, stays in zip(columns, kept, strict=True) if not stays}

    def _keep_best(self, columns: Sequence[Column], batch: Batch, context: Context) -> dict[str, Verdict]:
        if self.keep is None or self.keep >= len(columns):
            return {column.name: Verdict(outcome="kept") for column in columns}
        if batch.labels is None:
            raise Refusal.of(
                "no_target",
                "Features cannot be ranked without a target. Choose a target, or keep all features.",
            )
        scores = (_anova if self.by == "anova" else _mutual_information)(columns, batch.labels, context)
        best = set(np.argsort(-scores, kind="stable")[: self.keep].tolist())
        return {
            column.name: Verdict(outcome="kept" if position in best else "weak", score=scores[position])
            for position, column in enumerate(columns)
        }


def _is_constant(column: Column) -> bool:
    if not column.holds_numbers:
        return len(column.counts) < 2
    return not np.fmin.reduce(column.numbers) < np.fmax.reduce(column.numbers)


def _correlations(columns: Sequence[Column]) -> Floats:
    """Return Pearson's correlation for each pair of columns, over the rows that have both values."""
    values = np.array([column.numbers for column in columns])
    present = np.isfinite(values)
    values[~present] = 0
    values /= np.maximum(np.abs(values).max(axis=1, keepdims=True), 1e-300)
    values -= present * (values.sum(axis=1) / np.maximum(present.sum(axis=1), 1))[:, None]
    if present.all():
        return np.asarray(np.corrcoef(values))
    weights = present.astype(float)
    counts = weights @ weights.T
    sums = values @ weights.T
    spreads = (values * values) @ weights.T - sums * sums / counts
    return (values @ values.T - sums * sums.T / counts) / np.sqrt(spreads * spreads.T)


def _mutual_information(columns: Sequence[Column], labels: Ints, context: Context) -> Floats:
    """Score each column where it has values. The estimate is slow, so a large class is sampled."""
    from sklearn.feature_selection import mutual_info_classif  # It takes a second to import.

    rows = np.flatnonzero(labels >= 0)
    for label in np.flatnonzero(np.bincount(labels[rows]) > _SAMPLE_PER_CLASS):
        shuffled = context.rng.permutation(np.flatnonzero(labels == label))
        rows = np.setdiff1d(rows, shuffled[_SAMPLE_PER_CLASS:])
    scores = np.zeros(len(columns))
    seed = int(context.rng.integers(2**31))
    for position, column in enumerate(with_progress(columns, context)):
        is_discrete = column.kind not in ("number", "integer")
        values = (column.codes(list(column.counts)) if is_discrete else column.numbers)[rows]
        present = values >= 0 if is_discrete else np.isfinite(values)
        if np.bincount(labels[rows][present]).max(initial=0) > 1:
            (score,) = mutual_info_classif(
                values[present, None], labels[rows][present], discrete_features=is_discrete, random_state=seed
            )
            scores[position] = score * present.mean()  # A missing value says nothing about the class.
    return scores


def _anova(columns: Sequence[Column], labels: Ints, context: Context) -> Floats:
    """Score each column's values by the F statistic. A category gets that of its best one-hot column."""
    scores = np.zeros(len(columns))
    for position, column in enumerate(with_progress(columns, context)):
        usable = (labels >= 0) & (np.isfinite(column.numbers) if column.holds_numbers else ~column.gaps)
        if len(classes := labels[usable]) < 3:
            continue
        sizes = np.bincount(classes)
        if column.kind in ("number", "integer"):
            values = column.numbers[usable] - column.numbers[usable].mean()
            sums = np.bincount(classes, values)[None]
            squares = np.array([values @ values])
        else:
            cells = column.codes(list(column.counts))[usable].astype(np.intp) * len(sizes) + classes
            sums = np.bincount(cells, minlength=len(column.counts) * len(sizes)).reshape(-1, len(sizes))
            squares = sums.sum(axis=1)
        scores[position] = np.nan_to_num(_f_statistic(sums[:, sizes > 0], squares, sizes[sizes > 0])).max()
    return scores


def _f_statistic(sums: Floats | Ints, squares: Floats, sizes: Ints) -> Floats:
    """Return the F statistic of each variable, from its sum in each class and its sum of squares."""
    rows = sizes.sum()
    explained = (sums * sums / sizes).sum(axis=1)
    between = explained - sums.sum(axis=1) ** 2 / rows
    within = np.maximum(squares - explained, 0)
    return (between / (len(sizes) - 1)) / (within / (rows - len(sizes)))
