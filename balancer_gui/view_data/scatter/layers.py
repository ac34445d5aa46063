"""A stage's rows as points, one layer for each class and origin."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...engine.stages.block import Block
from ...engine.stages.stage import Part
from ...numerics.arrays import Flags, Floats, Ints
from ..groups import Groups
from .axes import Axis, lot_of

_FARTHEST = 1e300
_MOST_ON_TOP = 150
_LIFT_SALT = 3


class Rect(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float

    def holds(self, x: Floats, y: Floats) -> Flags:
        return (x >= self.left) & (x <= self.right) & (y >= self.bottom) & (y <= self.top)


@dataclass(frozen=True, eq=False)
class Layer:
    group: int
    part: Part
    ids: Ints
    x: Floats
    y: Floats
    bounds: Rect
    on_top: bool = False

    def __len__(self) -> int:
        return len(self.ids)

    def where(self, keep: Flags | Ints) -> "Layer":
        return replace(self, ids=self.ids[keep], x=self.x[keep], y=self.y[keep])


def layers_of(block: Block, part: Part, axes: tuple[Axis, Axis], groups: Groups) -> list[Layer]:
    """Rows with a gap or an infinite value on either axis have no place, and are left out."""
    if not len(block):
        return []
    ids, x, y, labels = block.ids, axes[0].place(block), axes[1].place(block), block.labels
    if not all(abs(edge) <= _FARTHEST for edge in _bounds(x, y)):
        placed = (np.abs(x) <= _FARTHEST) & (np.abs(y) <= _FARTHEST)
        ids, x, y, labels = ids[placed], x[placed], y[placed], labels[placed]
    points = [(group, ids[rows], x[rows], y[rows]) for group, rows in groups.split(labels)]
    layers = [Layer(group, part, ids, x, y, _bounds(x, y)) for group, ids, x, y in points]
    return [one for layer in layers for one in (_lifted(layer) if layer.group in groups.rare else [layer])]


def fitting_view(layers: list[Layer]) -> Rect:
    if not layers:
        return Rect(0, 1, 0, 1)
    left, right, bottom, top = zip(*(layer.bounds for layer in layers), strict=True)
    return Rect(*_padded(min(left), max(right)), *_padded(min(bottom), max(top)))


def with_equal_scales(view: Rect, width: float, height: float) -> Rect:
    unit = max((view.right - view.left) / width, (view.top - view.bottom) / height) / 2
    x, y = (view.left + view.right) / 2, (view.bottom + view.top) / 2
    return Rect(x - unit * width, x + unit * width, y - unit * height, y + unit * height)


def _lifted(layer: Layer) -> list[Layer]:
    """A rare class's real rows go on top, but never so many that they hide the others."""
    if layer.part == "new":
        return [layer]
    lifted = lot_of(layer.ids, _LIFT_SALT) < _MOST_ON_TOP / len(layer)
    return [one for one in (layer.where(~lifted), replace(layer.where(lifted), on_top=True)) if len(one)]


def _bounds(x: Floats, y: Floats) -> Rect:
    return Rect(float(x.min()), float(x.max()), float(y.min()), float(y.max()))


def _padded(low: float, high: float) -> tuple[float, float]:
    margin = max((high - low) * 0.05, abs(high) * 1e-12) if high > low else max(abs(high) * 0.05, 0.5)
    return low - margin, high + margin
