"""Computes the descriptive statistics of one list of numbers."""

import math
from typing import NamedTuple

import numpy as np

from .arrays import Floats


class Summary(NamedTuple):
    """A figure that the values do not determine, such as the SD of one value, is NaN."""

    n: int
    missing: int
    """Infinite values count as missing."""
    mean: float = math.nan
    sd: float = math.nan
    """Its divisor is n - 1."""
    minimum: float = math.nan
    q1: float = math.nan
    median: float = math.nan
    q3: float = math.nan
    """Quartiles interpolate linearly between the sorted values: Hyndman and Fan's definition 7."""
    maximum: float = math.nan
    skewness: float = math.nan
    """This is the adjusted Fisher-Pearson coefficient, G1."""


def summary_of(values: Floats) -> Summary:
    ordered = np.sort(values)  # NaN sorts last.
    ordered = ordered[np.searchsorted(ordered, -np.inf, "right") : np.searchsorted(ordered, np.inf)]
    n = len(ordered)
    if not n:
        return Summary(0, len(values))
    low, q1, median, q3, high = (_quantile(ordered, share) for share in (0, 0.25, 0.5, 0.75, 1))
    mean, sd, skewness = (low, 0.0 if n > 1 else math.nan, math.nan) if low == high else _moments(ordered)
    return Summary(n, len(values) - n, mean, sd, low, q1, median, q3, high, skewness)


def _quantile(ordered: Floats, share: float) -> float:
    place, fraction = divmod(share * (len(ordered) - 1), 1)
    below = float(ordered[int(place)])
    above = float(ordered[int(place) + (fraction > 0)])
    return below if below == above else below * (1 - fraction) + above * fraction


def _moments(ordered: Floats) -> tuple[float, float, float]:
    """Return the mean, SD and skewness, and overwrite the values."""
    n = len(ordered)
    # Dividing by a power of two loses no digit, and keeps the cubes of any numbers finite.
    exponent = math.frexp(max(-ordered[0], ordered[-1]))[1] - 1
    centred = np.ldexp(ordered, -exponent, out=ordered)
    mean = float(centred.mean())
    centred -= mean
    powers = centred * centred
    second = float(powers.mean())
    powers *= centred
    skewness = float(powers.mean()) / second**1.5 * math.sqrt(n * (n - 1)) / (n - 2) if n > 2 else math.nan
    scale = math.ldexp(1, exponent)
    return mean * scale, math.sqrt(second * n / (n - 1)) * scale, skewness
