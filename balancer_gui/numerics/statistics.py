"""Computes columns' means, spreads, ranges and commonest labels, class weights, a logistic fit and samples.

The statistics of columns stay right for missing values, constants and very large or small numbers.
"""

import math
from typing import NamedTuple

import numpy as np

from .arrays import Flags, Floats, Ints, column_groups
from .parallel import in_parallel, slices

MOST_INDICATORS = 30
"""A model gets an indicator column for at most this many of a category's labels."""


def finite_values(values: Floats) -> Floats:
    finite = np.isfinite(values)
    return values if finite.all() else values[finite]


def mean_and_sd(values: Floats) -> tuple[float, float]:
    """Return the mean and standard deviation (divisor n) of the finite values, or zeros if there are none."""
    values = finite_values(values)
    if not len(values):
        return 0.0, 0.0
    low = float(values.min())
    high = float(values.max())
    if low == high:  # Rounding would give a column of 0.1s a spread of 1e-17.
        return low, 0.0
    size = max(-low, high)
    if not 1e-100 < size < 1e100:  # Squares would overflow or vanish.
        mean, sd = mean_and_sd(values / size)
        return mean * size, sd * size
    mean = float(values.mean())
    deviations = values - mean
    return mean, float(np.sqrt(np.square(deviations, out=deviations).mean()))


def all_finite(numbers: Floats) -> bool:
    parts = column_groups(numbers)
    return all(in_parallel(lambda part: np.isfinite(part).all(), parts, worthwhile=len(numbers) > 100_000))


class Span(NamedTuple):
    """The range of a column's values that are not missing. Both ends are NaN if it has none."""

    low: float
    high: float
    has_missing: bool


def spans_of(numbers: Floats) -> list[Span]:
    def group_spans(columns: Floats) -> list[Span]:
        # Taking a piece at a time lets the second pass find it in the processor's cache.
        pieces = [columns[:, part] for part in slices(len(numbers), 2**18)]
        pieces = pieces or [np.full((len(columns), 1), np.nan)]
        lows, highs = np.array([(piece.min(axis=1), piece.max(axis=1)) for piece in pieces]).swapaxes(0, 1)
        low = lows.min(axis=0)
        high = highs.max(axis=0)
        if (has_missing := np.isnan(low)).any() and len(numbers):
            low = np.fmin.reduce(columns, 1)
            high = np.fmax.reduce(columns, 1)
        return list(map(Span, low.tolist(), high.tolist(), has_missing.tolist()))

    groups = in_parallel(group_spans, column_groups(numbers), worthwhile=len(numbers) > 100_000)
    return [span for group in groups for span in group]


def means_and_sds(numbers: Floats) -> Floats:
    """Return two rows that hold the `mean_and_sd` of each column, equal to the last digit."""

    def group_moments(columns: Floats) -> Floats:
        if len(columns) == 1 or not columns.size:
            return np.reshape([mean_and_sd(column) for column in columns], (-1, 2))
        columns = np.ascontiguousarray(columns)
        with np.errstate(all="ignore"):
            low = columns.min(axis=1)
            high = columns.max(axis=1)
            means = columns.mean(axis=1)
            moments = np.column_stack([means, np.sqrt(np.square(columns - means[:, None]).mean(axis=1))])
        sizes = np.maximum(-low, high)
        for position in np.flatnonzero(~((low < high) & (sizes > 1e-100) & (sizes < 1e100))):
            moments[position] = mean_and_sd(columns[position])
        return moments

    moments = in_parallel(group_moments, column_groups(numbers), worthwhile=len(numbers) > 100_000)
    return np.concatenate([np.empty((0, 2)), *moments]).T


def class_weights(sizes: Ints) -> Floats:
    """Return the weight of a row of each class, such that all classes with rows have the same total."""
    return sizes.sum() / (np.count_nonzero(sizes) * np.maximum(sizes, 1))


def about_equal(sizes: Ints | Floats) -> bool:
    """Return whether the classes that have rows are too near in size to need balancing."""
    return bool(sizes[sizes > 0].min() >= 0.8 * sizes.max())


def wilson_interval(hits: int, total: int) -> tuple[float, float]:
    """Return the 95% interval of a proportion (Wilson, 1927)."""
    if not total:
        return 0.0, 1.0
    z = 1.959963984540054  # This is the normal distribution's 97.5th percentile.
    margin = z * math.sqrt(hits * (total - hits) / total + z**2 / 4)
    low, high = ((hits + z**2 / 2 + side * margin) / (total + z**2) for side in (-1, 1))
    return max(low, 0.0), min(high, 1.0)


def fit_logistic(values: Floats, truth: Flags) -> tuple[float, float]:
    """Return the slope and intercept of a logistic regression on one column. Both classes must occur.

    The slope has scikit-learn's default penalty, so it stays finite if the column separates the classes. An
    evaluation fits hundreds of these, and Newton's method here takes a fraction of that library's time.
    """
    design = np.stack([values, np.ones(len(values))])
    penalty = np.diag([1.0, 0.0])

    def loss(line: Floats) -> float:
        logits = line @ design
        return float(np.logaddexp(0, logits).sum() - logits[truth].sum() + line[0] ** 2 / 2)

    line = np.array([0, np.log(truth.sum() / (~truth).sum())])
    best_loss = loss(line)
    for _ in range(100):
        risks = 1 / (1 + np.exp(np.minimum(-line @ design, 700)))
        hessian = (design * (risks * (1 - risks))) @ design.T + penalty
        step = np.linalg.solve(hessian, design @ (risks - truth) + penalty @ line)
        while np.abs(step).max() > 1e-7 and (new_loss := loss(line - step)) >= best_loss:
            step /= 2
        if np.abs(step).max() <= 1e-7:
            break
        line = line - step
        best_loss = new_loss
    return float(line[0]), float(line[1])


def commonest_codes(codes: Ints) -> Ints:
    """Return the values of a category that get an indicator column for a model, commonest first."""
    values, counts = np.unique(codes, return_counts=True)
    return values[np.argsort(-counts, kind="stable")[:MOST_INDICATORS]]


def sample_positions(total: int, most: int) -> Ints:
    """Return the sorted positions of a random sample, which is the same every time."""
    if total <= most:
        return np.arange(total)
    return np.sort(np.random.default_rng(0).choice(total, most, replace=False, shuffle=False))
