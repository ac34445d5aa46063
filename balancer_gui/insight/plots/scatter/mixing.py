"""Laying classes over each other so that each shows in proportion to its rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ....numerics.arrays import Floats, Ints
from .axes import lot_of
from .layers import Layer

_ORDER_SALT = 2
_PLASTIC = 1.324717957244746
"""Steps of its powers spread numbers over a grid more evenly than chance does."""


@dataclass(frozen=True, eq=False)
class Pile:
    """Markers from the bottom up."""

    places: Floats
    layers: Ints
    """For each marker, the position of its layer."""


@dataclass(frozen=True, eq=False)
class Mosaic:
    """The filled cells of a grid."""

    cells: Ints
    """Their positions, row by row."""
    layers: Ints
    """For each, the position of the layer that gives it its colour."""
    fullness: Floats
    """From 0 for one row to 1 for the fullest cell."""


def piled(layers: Sequence[Layer]) -> Pile:
    """Shuffled, but for the layers that go on top."""
    if not layers:
        return Pile(np.empty((0, 2)), np.empty(0, np.intp))
    order = np.argsort(np.concatenate([lot_of(one.ids, _ORDER_SALT) + one.on_top for one in layers]))
    places = np.concatenate([np.column_stack([one.x, one.y]) for one in layers])
    return Pile(places[order], np.repeat(np.arange(len(layers)), list(map(len, layers)))[order])


def mosaic_of(counts: Sequence[Ints]) -> Mosaic:
    """Each cell takes the colour of one of its rows. A blend of colours would be no class's."""
    totals = sum(counts[1:], counts[0]).ravel()
    cells = np.flatnonzero(totals > 0)
    totals = totals[cells]
    ranks, layers = _lots(*counts[0].shape)[cells] * totals, np.zeros(len(cells), np.intp)
    for one in counts[:-1]:
        ranks -= one.ravel()[cells]
        layers += ranks >= 0
    return Mosaic(cells, layers, np.log(totals) / np.log(max(totals.max(initial=1), 2)))


@lru_cache(4)
def _lots(height: int, width: int) -> Floats:
    return np.add.outer(np.arange(height) / _PLASTIC**2, np.arange(width) / _PLASTIC).ravel() % 1
