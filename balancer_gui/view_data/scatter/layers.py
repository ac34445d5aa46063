"""Turns rows into scatter points, layered by class and origin (such as new), and fits a view around them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...engine.stages.block import Block
from ...engine.stages.stage import Part
from ...numerics.arrays import Flags, Floats, Ints
from ..groups import Groups
from .axes import Axis, pseudo_random

_FARTHEST = 1e300
_MOST_ON_TOP = 150
_ON_TOP_SALT = 3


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
    """Return each group's layers, without the rows that are missing or infinite on either axis."""
    if not len(block):
        return []
    x, y = (axis.place(block) for axis in axes)
    drawable: Flags | slice = slice(None)
    if not all(abs(edge) <= _FARTHEST for edge in _bounds(x, y)):
        drawable = (np.abs(x) <= _FARTHEST) & (np.abs(y) <= _FARTHEST)
        x = x[drawable]
        y = y[drawable]
    ids = block.ids[drawable]
    layers = []
    for group, rows in groups.split(block.labels[drawable]):
        points = (x[rows], y[rows])
        layer = Layer(group, part, ids[rows], *points, _bounds(*points))
        layers += _split_on_top(layer) if group in groups.rare and part != "new" else [layer]
    return layers


def fitting_view(layers: list[Layer]) -> Rect:
    if not layers:
        return Rect(0, 1, 0, 1)
    left, right, bottom, top = zip(*(layer.bounds for layer in layers), strict=True)
    return Rect(*_padded(min(left), max(right)), *_padded(min(bottom), max(top)))


def with_equal_scales(view: Rect, width: float, height: float) -> Rect:
    unit = max((view.right - view.left) / width, (view.top - view.bottom) / height) / 2
    x = (view.left + view.right) / 2
    y = (view.bottom + view.top) / 2
    return Rect(x - unit * width, x + unit * width, y - unit * height, y + unit * height)


def _split_on_top(layer: Layer) -> list[Layer]:
    """A rare class's real rows go on top, but never so many that they hide the others."""
    on_top = pseudo_random(layer.ids, _ON_TOP_SALT) < _MOST_ON_TOP / len(layer)
    return list(filter(len, (layer.where(~on_top), replace(layer.where(on_top), on_top=True))))


def _bounds(x: Floats, y: Floats) -> Rect:
    return Rect(float(x.min()), float(x.max()), float(y.min()), float(y.max()))


def _padded(low: float, high: float) -> tuple[float, float]:
    margin = max((high - low) * 0.05, abs(high) * 1e-12) if high > low else max(abs(high) * 0.05, 0.5)
    return low - margin, high + margin
