"""Where a linear model would draw the line between the smallest class and the rest."""

from dataclasses import dataclass

import numpy as np

from ...engine.stages.block import Block
from ...engine.stages.sampling import sample
from ...engine.stages.stage import Stage
from .axes import Axis

_MOST_ROWS = 20_000


@dataclass(frozen=True)
class Line:
    """Through `point`, along `direction`."""

    point: tuple[float, float]
    direction: tuple[float, float]


def boundary_of(stage: Stage, axes: tuple[Axis, Axis], label: int) -> Line | None:
    """A linear SVM on the two plotted columns, standardised. None if there is no line to draw."""
    from sklearn.svm import LinearSVC  # Slow to import, and seldom needed.

    share = min(1.0, _MOST_ROWS / len(stage))
    rows = Block.join([sample(block, round(len(block) * share)) for block in (stage.real, stage.new)])
    points = np.column_stack([axis.place(rows) for axis in axes])
    usable = (np.abs(points) < 1e150).all(axis=1) & (rows.labels >= 0)
    points, inside = points[usable], rows.labels[usable] == label
    if inside.all() or not inside.any():
        return None
    mean, sd = points.mean(axis=0), points.std(axis=0)
    sd[sd == 0] = 1.0
    model = LinearSVC(dual=False).fit((points - mean) / sd, inside)
    normal, offset = model.coef_[0], model.intercept_[0]
    if normal @ normal < 1e-18:
        return None
    x, y = mean - sd * normal * offset / (normal @ normal)
    return Line((x, y), (-normal[1] * sd[0], normal[0] * sd[1]))
