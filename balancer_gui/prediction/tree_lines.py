"""Describes a single decision tree in the analyst's own columns and units, so that it can be drawn.

The tree compares encoded features. Each condition is read off the training rows that go either way.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from ..api.stored_model import StoredForest, StoredModel
from ..batches.batch import NUMERIC_KINDS
from ..engine.result import Result
from ..engine.stages.schema import StageColumn
from ..engine.training.features import FeatureEncoder, label_texts
from ..numerics import arrow
from ..numerics.arrays import Ints
from ..numerics.statistics import finite_values, sample_positions
from .input_columns import origins_of
from .model_file import TreeLine

_MOST_DEPTH = 6
_MOST_ROWS = 50_000


def tree_lines(
    model: StoredModel, encoder: FeatureEncoder, result: Result, classes: Ints
) -> tuple[TreeLine, ...]:
    """Return the nodes in reading order, each before its children. Any other model has none."""
    if not isinstance(model, StoredForest) or model.tree_count != 1:
        return ()
    real = result.last.real
    real = real.where(np.isin(real.labels, classes))
    real = real.take(sample_positions(len(real), _MOST_ROWS))
    truth = np.searchsorted(classes, real.labels)
    features = encoder.encode(encoder.inputs_of(result.last, real)).astype(np.float32)
    origins = {at: column for column, positions in origins_of(result, encoder).items() for at in positions}

    def lines_from(index: int, rows: Ints, depth: int, condition: dict[str, Any]) -> Iterator[TreeLine]:
        yield TreeLine(
            depth=depth, counts=np.bincount(truth[rows], minlength=len(classes)).tolist(), **condition
        )
        node = model.node(index)
        if node.feature is None or node.left is None or node.right is None or depth == _MOST_DEPTH:
            return
        goes_left = features[rows, node.feature].astype(float) <= node.threshold
        sides = rows[goes_left], rows[~goes_left]
        if not len(sides[0]) or not len(sides[1]):  # Only synthetic rows go the other way.
            return
        column = origins[int(np.searchsorted(encoder.starts, node.feature, "right")) - 1]
        conditions = _conditions(column, *(column.base.values.take(real.ids[side]) for side in sides))
        for child, side, (relation, value) in zip((node.left, node.right), sides, conditions, strict=True):
            own = {"column": column.name, "relation": relation, "value": value}
            yield from lines_from(child, side, depth + 1, own)

    return tuple(lines_from(0, np.arange(len(real)), 0, {}))


def _conditions(column: StageColumn, left: pa.Array, right: pa.Array) -> list[tuple[str, float | str | None]]:
    """Return each side's relation and value. If nothing simple tells the sides apart, both are "other"."""
    if column.kind in NUMERIC_KINDS and arrow.is_numeric(left):
        low, high = (finite_values(arrow.floats(cells)) for cells in (left, right))
        if len(low) and len(high) and low.max() < high.min():
            return [("<=", float(low.max())), (">", float(low.max()))]
        if len(low) and len(high) and high.max() < low.min():
            return [(">", float(high.max())), ("<=", float(high.max()))]
    left_labels, right_labels = (set(label_texts(cells.unique()).to_pylist()) for cells in (left, right))
    if left_labels.isdisjoint(right_labels):
        if len(right_labels) == 1:
            return [(relation, min(right_labels)) for relation in ("is not", "is")]
        if len(left_labels) == 1:
            return [(relation, min(left_labels)) for relation in ("is", "is not")]
    return [("other", None), ("other", None)]
