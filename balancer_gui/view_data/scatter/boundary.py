"""Fits the line that a linear SVM would draw in the scatter plot between one class and the rest."""

from dataclasses import dataclass

import numpy as np

from ...engine.stages.block import Block, sample
from ...engine.stages.stage import Stage
from .axes import Axis

_MOST_ROWS = 20_000


@dataclass(frozen=True)
class Line:
    point: tuple[float, float]
    direction: tuple[float, float]


def boundary_of(stage: Stage, axes: tuple[Axis, Axis], label: int) -> Line | None:
    """Fit on the two plotted columns, standardised. Return None if there is no line to draw."""
    from sklearn.svm import LinearSVC  # It is slow to import, and seldom needed.

    share = min(1.0, _MOST_ROWS / len(stage))
    rows = Block.join([sample(block, round(len(block) * share)) for block in (stage.real, stage.new)])
    points = np.column_stack([axis.place(rows) for axis in axes])
    usable = (np.abs(points) < 1e150).all(axis=1) & (rows.labels >= 0)
    points = points[usable]
    inside = rows.labels[usable] == label
    if inside.all() or not inside.any():
        return None
    mean = points.mean(axis=0)
    sd = points.std(axis=0)
    sd[sd == 0] = 1.0
    model = LinearSVC(dual=False).fit((points - mean) / sd, inside)
    normal = model.coef_[0]
    offset = model.intercept_[0]
    if normal @ normal < 1e-18:
        return None
    x, y = mean - sd * normal * offset / (normal @ normal)
    return Line((x, y), (-normal[1] * sd[0], normal[0] * sd[1]))
