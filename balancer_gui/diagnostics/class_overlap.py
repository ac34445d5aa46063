"""Measures whether synthetic rows lie among other classes more often than the real rows of their class do.

A row overlaps if its nearest real row is in another class. A synthetic row is always near its source rows, so
they are ignored. To be measured in the same way, a real row ignores itself and a neighbour that it was
paired with.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..api.context import refuse_on_overflow
from ..engine.stages.block import Block, class_sample
from ..engine.stages.stage import Stage
from ..numerics.arrays import MISSING_CODE, Flags, Floats, Ints, column_groups
from ..numerics.distance import Metric
from ..numerics.progress import Progress
from ..numerics.search import nearest

_ROWS_OF_ALL_CLASSES = 1000
_LEAST_SAMPLE = 100
_LEAST_REAL_ROWS = 6
_LEAST_INCREASE = 0.15
_CHANCE_ERRORS = 3
"""An increase within this many standard errors could be chance."""


@dataclass(frozen=True)
class Overlap:
    """Holds the shares of one class's rows whose nearest real row is in another class."""

    label: int
    synthetic: float
    real: float | None
    """It is None if the class has too few real rows to compare. Source rows then count as neighbours too."""
    limit: float
    """A share of synthetic rows above this is clearly too high."""

    @property
    def is_too_high(self) -> bool:
        return self.synthetic > self.limit


def class_overlaps(stage: Stage, real: Block, labels: list[int], progress: Progress) -> list[Overlap]:
    """Measure a sample of each of these classes. The class that is furthest above its limit comes first."""
    real = real.where(real.labels != MISSING_CODE)
    most = max(_ROWS_OF_ALL_CLASSES // len(labels), _LEAST_SAMPLE)
    synthetic = Block.join([class_sample(stage.new, label, most) for label in labels])
    compared = Block.join([class_sample(real, label, most) for label in labels])
    rows = Block.join([synthetic, compared])
    is_synthetic = np.arange(len(rows)) < len(synthetic)
    ignored = _source_rows(stage, np.concatenate([synthetic.ids, _one_made_from_each(stage, compared.ids)]))
    ignored[~is_synthetic, 0] = compared.ids
    is_small = real.class_counts(len(stage.class_names)) < _LEAST_REAL_ROWS
    ignored[is_small[rows.labels]] = MISSING_CODE
    overlaps = _is_nearest_to_another_class(rows, ignored, real, progress)
    measured = []
    for label in labels:
        of_synthetic = overlaps[is_synthetic & (rows.labels == label)]
        of_real = overlaps[~is_synthetic & (rows.labels == label)]
        if is_small[label]:
            measured.append(Overlap(label, float(of_synthetic.mean()), None, limit=0.5))
        else:
            measured.append(_compare(label, of_synthetic, of_real))
    return sorted(measured, key=lambda overlap: overlap.limit - overlap.synthetic)


def _compare(label: int, of_synthetic: Flags, of_real: Flags) -> Overlap:
    synthetic = float(of_synthetic.mean())
    real = float(of_real.mean())
    share = (synthetic + real) / 2
    error = math.sqrt(share * (1 - share) * (1 / len(of_synthetic) + 1 / len(of_real)))
    return Overlap(label, synthetic, real, real + max(_LEAST_INCREASE, _CHANCE_ERRORS * error))


def _one_made_from_each(stage: Stage, real_ids: Ints) -> Ints:
    """For each real row, return a synthetic row that has it as its original row, or -1 if there is none."""
    originals = stage.lineage.parents(stage.new.ids)[:, 0]
    is_known = originals != MISSING_CODE
    made = np.full(stage.lineage.next_id, MISSING_CODE)
    made[originals[is_known]] = stage.new.ids[is_known]
    return made[real_ids]


def _source_rows(stage: Stage, ids: Ints) -> Ints:
    """Return each synthetic row's source rows. Those of a source row that is itself synthetic are added."""
    sources = stage.lineage.parents(ids)
    if (sources < stage.source_rows).all():
        return sources
    return np.hstack([sources, *map(stage.lineage.parents, sources.T)])


def _is_nearest_to_another_class(rows: Block, ignored: Ints, real: Block, progress: Progress) -> Flags:
    """`ignored` has the ids of the real rows that each row ignores. A tie counts for the row's own class."""
    numbers = _finite(real.number_matrix())
    metric = Metric.fit(numbers, standardised=True)
    progress(0.1)
    every_row = np.arange(len(rows))
    with refuse_on_overflow():
        pool = metric.to_points(numbers, real.category_matrix(), np.arange(len(real)))
        queries = metric.to_points(_finite(rows.number_matrix()), rows.category_matrix(), every_row)

    def squared_distances(positions: Ints, among: Ints, part: Progress) -> Floats:
        if not len(among):
            return np.full(len(positions), np.inf)
        k = min(ignored.shape[1] + 1, len(among))
        found, squared = nearest(queries.take(positions), pool.take(among), k, part)
        is_ignored = (real.ids[among][found][:, :, None] == ignored[positions, None, :]).any(axis=2)
        return np.where(is_ignored, np.inf, squared).min(axis=1)

    to_any = squared_distances(every_row, np.arange(len(real)), progress.part(0.3, 0.8))
    to_own = np.empty(len(rows))
    for label in np.unique(rows.labels):
        members = np.flatnonzero(rows.labels == label)
        own_class = np.flatnonzero(real.labels == label)
        to_own[members] = squared_distances(members, own_class, progress.part(0.8, 1))
    return to_own > to_any


def _finite(numbers: Floats) -> Floats:
    has_infinity = any(np.isinf(group).any() for group in column_groups(numbers))
    return np.where(np.isinf(numbers), np.nan, numbers) if has_infinity else numbers
