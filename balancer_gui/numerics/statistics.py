"""Column statistics that stay right for gaps, constants and very large or small values."""

from typing import NamedTuple

import numpy as np

from .arrays import Flags, Floats, Ints, column_runs
from .parallel import in_parallel, slices

MOST_FLAGS = 30
"""A model gets a flag for so many of a category's labels."""


def present(values: Floats) -> Floats:
    """The finite values of one column."""
    finite = np.isfinite(values)
    return values if finite.all() else values[finite]


def mean_and_sd(values: Floats) -> tuple[float, float]:
    """The mean and standard deviation (divisor n) of a column's finite values; zeros if it has none."""
    values = present(values)
    if not len(values):
        return 0.0, 0.0
    low, high = float(values.min()), float(values.max())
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
    parts = column_runs(numbers)
    return all(in_parallel(lambda one: np.isfinite(one).all(), parts, worthwhile=len(numbers) > 100_000))


class Span(NamedTuple):
    """Of a column's values, gaps apart. NaN if it has none."""

    low: float
    high: float
    has_gaps: bool


def spans_of(numbers: Floats) -> list[Span]:
    """For each column."""

    def of_run(columns: Floats) -> list[Span]:
        # A piece at a time, so that the second pass finds it in the processor's cache.
        pieces = [columns[:, part] for part in slices(len(numbers), 2**18)] or [
            np.full((len(columns), 1), np.nan)
        ]
        lows, highs = np.array([(one.min(axis=1), one.max(axis=1)) for one in pieces]).swapaxes(0, 1)
        low, high = lows.min(axis=0), highs.max(axis=0)
        if (gaps := np.isnan(low)).any() and len(numbers):
            low, high = np.fmin.reduce(columns, 1), np.fmax.reduce(columns, 1)
        return list(map(Span, low.tolist(), high.tolist(), gaps.tolist()))

    runs = in_parallel(of_run, column_runs(numbers), worthwhile=len(numbers) > 100_000)
    return [one for run in runs for one in run]


def means_and_sds(numbers: Floats) -> Floats:
    """`mean_and_sd` of each column, to the last digit, as two rows."""

    def figures(columns: Floats) -> Floats:
        if len(columns) == 1 or not columns.size:
            return np.reshape([mean_and_sd(column) for column in columns], (-1, 2))
        columns = np.ascontiguousarray(columns)
        with np.errstate(all="ignore"):
            low, high, means = columns.min(axis=1), columns.max(axis=1), columns.mean(axis=1)
            found = np.column_stack([means, np.sqrt(np.square(columns - means[:, None]).mean(axis=1))])
        sizes = np.maximum(-low, high)
        for at in np.flatnonzero(~((low < high) & (sizes > 1e-100) & (sizes < 1e100))):
            found[at] = mean_and_sd(columns[at])
        return found

    found = in_parallel(figures, column_runs(numbers), worthwhile=len(numbers) > 100_000)
    return np.concatenate([np.empty((0, 2)), *found]).T


def class_weights(sizes: Ints) -> Floats:
    """For a row of each class, so that every class that has rows weighs the same in all."""
    return sizes.sum() / (np.count_nonzero(sizes) * np.maximum(sizes, 1))


def about_equal(sizes: Ints | Floats) -> bool:
    """Whether the classes that have rows are too near in size to need balancing."""
    return bool(sizes[sizes > 0].min() >= 0.8 * sizes.max())


def logistic_line(values: Floats, truth: Flags) -> tuple[float, float]:
    """The slope and intercept of a logistic regression on one column. Both classes must occur.

    The slope has scikit-learn's default penalty, so it stays finite where the column parts the classes.
    An evaluation fits hundreds of these, and Newton's method here takes a fraction of that library's time.
    """
    design, penalty = np.stack([values, np.ones(len(values))]), np.diag([1.0, 0.0])

    def loss(line: Floats) -> float:
        logits = line @ design
        return float(np.logaddexp(0, logits).sum() - logits[truth].sum() + line[0] ** 2 / 2)

    line = np.array([0, np.log(truth.sum() / (~truth).sum())])
    least = loss(line)
    for _ in range(100):
        risks = 1 / (1 + np.exp(np.minimum(-line @ design, 700)))
        curvature = (design * (risks * (1 - risks))) @ design.T + penalty
        step = np.linalg.solve(curvature, design @ (risks - truth) + penalty @ line)
        while np.abs(step).max() > 1e-7 and (tried := loss(line - step)) >= least:
            step /= 2
        if np.abs(step).max() <= 1e-7:
            break
        line, least = line - step, tried
    return float(line[0]), float(line[1])


def commonest_codes(codes: Ints) -> Ints:
    """The values of a category that get a flag of their own for a model, commonest first."""
    values, counts = np.unique(codes, return_counts=True)
    return values[np.argsort(-counts, kind="stable")[:MOST_FLAGS]]


def sample_positions(total: int, most: int) -> Ints:
    """Return the rising positions of a sample, which is the same every time."""
    if total <= most:
        return np.arange(total)
    return np.sort(np.random.default_rng(0).choice(total, most, replace=False, shuffle=False))
