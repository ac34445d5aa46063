"""Column statistics that stay right for gaps, constants and very large or small values."""

import numpy as np

from .arrays import Floats
from .parallel import in_parallel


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
    columns = list(numbers.T)
    return all(in_parallel(lambda one: np.isfinite(one).all(), columns, worthwhile=len(numbers) > 100_000))
