"""The options and the bell curve that ML.NET's normalisers have in common."""

from typing import Annotated

import numpy as np
from pydantic import Field

from balancer_gui.api import Floats

FixZero = Annotated[
    bool,
    Field(title="Keep zero at zero", description="Scale without shifting, so that 0 still means 'none'."),
]
UseCdf = Annotated[
    bool,
    Field(
        title="Map to 0–1 (CDF)",
        description="Replace each value by the share of a bell curve that lies below it. "
        "Suits columns that are roughly bell-shaped.",
    ),
]

_A = 0.147


def bell_share(z: Floats) -> Floats:
    """ML.NET's approximation of the normal distribution function. The exact one differs by up to 6e-5."""
    t = np.square(np.clip(z, -40, 40)) / 2
    return 0.5 + np.sign(z) / 2 * np.sqrt(-np.expm1(-t * (4 / np.pi + _A * t) / (1 + _A * t)))


def bell_score(share: Floats) -> Floats:
    """The inverse of `bell_share`. Shares of 0 and 1 give the furthest score that can be told from them."""
    spread = np.minimum(np.square(2 * share - 1), 1 - 2.0**-52)
    exponent = -np.log1p(-spread)
    b = 4 / np.pi - _A * exponent
    t = 2 * exponent / (b + np.sqrt(b * b + 4 * _A * exponent))
    return np.sign(share - 0.5) * np.sqrt(2 * t)
