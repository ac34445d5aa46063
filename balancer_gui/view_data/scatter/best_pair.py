"""Choosing the two columns that show the classes best."""

from itertools import combinations

import numpy as np

from ...engine.stages.sampling import class_sample, sample
from ...engine.stages.stage import Stage
from ...numerics.arrays import Floats, Ints
from ...numerics.statistics import means_and_sds
from ..comparison import Side
from .axes import AxisChoice, Derived, axis_choices

_SHORTLIST = 12


def best_pair(stage: Stage) -> tuple[AxisChoice, AxisChoice]:
    """The numeric pair with the best Fisher score. Short of that, the first columns that can be drawn."""
    drawable = [name for name in axis_choices(Side("", stage, stage)) if isinstance(name, str)]
    order: list[AxisChoice] = [*stage.number_names, *stage.category_names]
    order += [stage.target.name] if stage.target else []
    order = [*dict.fromkeys([*order, *drawable]), Derived.ROW, Derived.ROW]
    labels = np.argsort(-stage.real_counts)[: np.count_nonzero(stage.real_counts)][:20]
    if len(stage.number_names) <= 2 or len(labels) < 2:
        return order[0], order[1]
    seen = sample(stage.real, 2000).number_matrix()
    means, sds = means_and_sds(seen)
    samples = [class_sample(stage.real, label, 1000).number_matrix() for label in labels]
    classes = [np.nan_to_num((rows - means) / np.where(sds, sds, 1), posinf=0, neginf=0) for rows in samples]
    classes = [np.clip(rows, -10, 10) for rows in classes]
    # A column with a handful of values makes stripes, which show little.
    ordered = np.sort(seen.T, axis=1)
    distinct = 1 + ((ordered[:, 1:] != ordered[:, :-1]) & ~np.isnan(ordered[:, :-1])).sum(axis=1)
    varied = np.flatnonzero(distinct > min(10, len(seen) // 4))
    candidates = _likely(classes, varied if len(varied) > 1 else np.arange(len(means)))
    shortlist = sorted(sorted(candidates, key=lambda j: -_separation(classes, [j]))[:_SHORTLIST])
    x, y = max(combinations(shortlist, 2), key=lambda pair: _separation(classes, list(pair)))
    return stage.number_names[x], stage.number_names[y]


def _likely(classes: list[Floats], columns: Ints) -> list[int]:
    """Several times the shortlist, by `_separation` for all single columns at once."""
    within = np.mean([rows.var(axis=0) for rows in classes], axis=0)
    between = np.var([rows.mean(axis=0) for rows in classes], axis=0)
    order = np.argsort(-(between / (within + 1e-3))[columns], kind="stable")
    return sorted(columns[order[: 5 * _SHORTLIST]].tolist())


def _separation(classes: list[Floats], columns: list[int]) -> float:
    """Spread between the classes over spread within them. Every class counts the same, whatever its size."""
    parts = [rows[:, columns] for rows in classes]
    within = sum(np.atleast_2d(np.cov(rows.T, bias=True)) for rows in parts) / len(parts)
    between = np.atleast_2d(np.cov(np.array([rows.mean(axis=0) for rows in parts]).T, bias=True))
    return float(np.trace(np.linalg.solve(within + 1e-3 * np.eye(len(columns)), between)))
