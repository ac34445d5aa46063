"""Detects that a class of a table was already oversampled, by SMOTE or by copying rows.

The signs are rows between other rows, extra decimals, and copies. Each sign must show in one
class and not in another, since a real table can have any of them throughout.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np

from .arrays import Flags, Floats, Ints
from .equal_rows import equal_row_sample, first_equal
from .statistics import sample_positions

_LEAST_ROWS = 20
_MOST_CLASSES = 30
_MOST_COLUMNS = 24
_SAMPLE_SIZE = 5_000
_NEIGHBOURS = 20
_LEAST_EVIDENCE = np.log(5_000)
"""At this level, under 4% of rows lie between one of their 20 neighbours' 190 pairs by chance."""


@dataclass(frozen=True)
class _Grid:
    """A grid is evenly spaced values, such as whole numbers or cents. They stay a grid when scaled."""

    origin: float
    step: float

    def holds(self, values: Floats, parts: int = 1) -> Flags:
        """Return whether each value lies on the grid, once every step is cut into this many parts."""
        places = (values - self.origin) * (parts / self.step)
        single_precision = 2e-7 * np.abs(values) * (parts / self.step)
        return np.abs(places - np.rint(places)) <= np.clip(single_precision, 1e-3, 0.02)


def interpolated_class(columns: Sequence[Floats], labels: Ints) -> int | None:
    """Return a class that SMOTE or one of its variants has grown, if there is one."""
    members = _class_members(labels)
    if len(members) < 2:
        return None
    columns = _columns_with_most_values(columns)
    with np.errstate(all="ignore"):
        finer = _class_with_finer_values(columns, members)
        return _class_on_lines(columns, members) if finer is None else finer


def copied_classes(numbers: Sequence[Floats], codes: Sequence[Ints], labels: Ints) -> list[int]:
    """Return the classes that random oversampling has grown."""
    members = _class_members(labels)
    if len(members) < 2:
        return []
    sample = equal_row_sample([*numbers, *codes], len(labels), 10 * _SAMPLE_SIZE)
    shares = {}
    for label in members:
        if len(rows := sample[labels[sample] == label]) >= _LEAST_ROWS:
            shares[label] = repeated_shares([column[rows] for column in (*numbers, *codes)])
    least = min((share for share, _ in shares.values()), default=1)

    def is_copied(label: int) -> bool:
        share, by_chance = shares[label]
        size = _relative_size(label, members)
        needed = 0.2 if abs(size - 1) <= 0.1 else 0.6
        return size <= 1.1 and share >= max(needed + 4 * by_chance, 6 * least)

    return list(filter(is_copied, shares))


def repeated_shares(columns: Sequence[Floats | Ints]) -> tuple[float, float]:
    """Return the share of distinct rows that have a copy, and that share with each column shuffled.

    The second is what chance gives, which is much in a table of a few whole numbers or categories.
    """
    if not columns:
        return 0.0, 0.0
    rows = np.column_stack(columns).astype(np.float64, copy=False)
    share, distinct = _duplicated_share(rows)
    # A column in which nearly every distinct row has a value of its own leaves no room for chance.
    if not share or any(len(np.unique(column)) >= max(0.9 * len(distinct), 5) for column in distinct.T):
        return share, 0.0
    return share, _duplicated_share(np.random.default_rng(0).permuted(rows, axis=0))[0]


def _duplicated_share(rows: Floats) -> tuple[float, Floats]:
    """Return the share of distinct rows that have a copy, and the distinct rows."""
    sizes = np.bincount(first_equal(rows, np.empty((len(rows), 0), np.intp)), minlength=len(rows))
    return float(np.count_nonzero(sizes > 1) / np.count_nonzero(sizes)), rows[sizes > 0]


def _class_members(labels: Ints) -> dict[int, Ints]:
    sizes = np.bincount(labels + 1)[1:]
    largest = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= _LEAST_ROWS)][:_MOST_CLASSES]
    return {label: np.flatnonzero(labels == label) for label in largest.tolist()}


def _relative_size(label: int, members: dict[int, Ints]) -> float:
    return len(members[label]) / max(len(rows) for other, rows in members.items() if other != label)


def _candidate_classes(members: dict[int, Ints]) -> list[int]:
    """Return the classes that may have been grown. Nobody grows one to twice the size of all others."""
    return [label for label in members if _relative_size(label, members) < 2]


def _columns_with_most_values(columns: Sequence[Floats]) -> list[Floats]:
    sampled = [columns[position] for position in sample_positions(len(columns), 4 * _MOST_COLUMNS)]
    counts = [len(_distinct(column[sample_positions(len(column), 1_000)])) for column in sampled]
    order = np.argsort(np.negative(counts), kind="stable")[:_MOST_COLUMNS]
    return [sampled[position] for position in order if counts[position] > 2]


def _distinct(values: Floats) -> Floats:
    return np.unique(values[np.isfinite(values)])


def _grid_of(values: Floats) -> _Grid | None:
    """Return the coarsest grid that holds nearly all the values. A filled-in mean may lie off it."""
    distinct = _distinct(values)
    if len(distinct) < 3:
        return None
    sample = distinct[sample_positions(len(distinct), 300)]
    allowed = max(len(sample) // 50, int(len(sample) >= 10))
    grids = [_Grid(0, 10.0**-decimals) for decimals in range(7)]
    origin = distinct[len(distinct) // 2]
    for spacing in np.unique(np.quantile(np.diff(distinct), [0, 0.1, 0.3], method="lower")):
        if spacing > 1e-7 * (distinct[-1] - distinct[0]):
            grids += [_Grid(origin, spacing / parts) for parts in (1, 2, 3, 4, 5)]
    grids.sort(key=lambda grid: -grid.step)
    fitting = (grid for grid in grids if (~grid.holds(sample)).sum() <= allowed)
    # Values that differ by less than a step all seem to lie on one point of it.
    return next((grid for grid in fitting if grid.step <= 1.01 * np.median(np.diff(distinct))), None)


def _class_with_finer_values(columns: Sequence[Floats], members: dict[int, Ints]) -> int | None:
    """Return a class whose values have many more decimals than real ones, as interpolated values do."""
    per_class = _SAMPLE_SIZE // len(members)
    samples = {label: rows[sample_positions(len(rows), per_class)] for label, rows in members.items()}
    candidates = _candidate_classes(members)
    off_grid = {label: np.zeros(len(samples[label]), np.intp) for label in candidates}
    votes = dict.fromkeys(candidates, 0)
    for column in columns:
        if (grid := _shared_grid([column[rows] for rows in samples.values()])) is None:
            continue
        for label in candidates:
            values = column[samples[label]]
            if (is_off := _between_grid_points(values, grid)).any():
                off_grid[label] += is_off
                votes[label] += 1
            elif grid.origin == 0 and grid.step < 1 and len(_distinct(values)) >= 10:
                votes[label] -= 1  # Only whole numbers are rounded by SMOTE, so these decimals are real.
    for label, counts in off_grid.items():
        needed = 1 if abs(_relative_size(label, members) - 1) <= 0.1 else 2
        if votes[label] > 0 and np.count_nonzero(counts >= needed) >= max(10, 0.1 * len(counts)):
            return label
    return None


def _shared_grid(classes: Sequence[Floats]) -> _Grid | None:
    """Return the grid of one column's real values, if some class has only those."""
    varied = (values for values in classes if len(_distinct(values)) >= 10)
    # With many classes, a few that are on a grid are enough to tell which it is.
    grids = islice(filter(None, map(_grid_of, varied)), 3)
    return min(grids, key=lambda grid: grid.step, default=None)


def _between_grid_points(values: Floats, grid: _Grid) -> Flags:
    """Mark the values that lie far off the grid, if they are as varied and bounded as interpolated ones."""
    is_on = grid.holds(values)
    is_off = np.isfinite(values) & ~is_on & ~grid.holds(values, parts=100)
    real = np.unique(values[is_on])
    others = values[is_off]
    if len(real) < 3 or len(others) < 0.05 * len(values) or len(np.unique(others)) < 0.8 * len(others):
        return np.zeros(len(values), bool)
    return is_off & (np.mean((others > real[0]) & (others < real[-1])) >= 0.9)


def _class_on_lines(columns: Sequence[Floats], members: dict[int, Ints]) -> int | None:
    """Return a class whose rows lie on lines between near rows of the class, as SMOTE's do."""
    if len(columns) < 2:
        return None
    samples = [column[sample_positions(len(column), _SAMPLE_SIZE)] for column in columns]
    spreads = np.array([_distinct(sample).std() for sample in samples])
    steps = np.array([grid.step if (grid := _grid_of(sample)) else 0 for sample in samples])
    steps = np.maximum(steps, 1e-5 * spreads)
    probes = 200 if len(members) <= 3 else 60

    @cache
    def share(label: int, near: bool = True) -> float:
        rows = np.column_stack([column[members[label]] for column in columns])
        return _share_between(rows, steps, probes if len(rows) <= 4 * _SAMPLE_SIZE else 40, near)

    for label in _candidate_classes(members):
        if share(label) < max(0.25, 8 / min(probes, len(members[label]))):
            continue
        # If one column follows from another, any rows are in line, and not only near ones.
        is_local = share(label) >= 3 * share(label, near=False)
        if is_local and any(share(label) >= 8 * share(other) for other in members):
            return label
    return None


def _share_between(rows: Floats, steps: Floats, probes: int, near: bool) -> float:
    """Return the share of rows that lie between two of their nearest rows, or two of some random rows."""
    rows = np.where(np.isfinite(rows), rows, np.nan)
    chosen = sample_positions(len(rows), probes)
    count = min(_NEIGHBOURS, len(rows) // 4)
    if near:
        others = _nearest(rows, chosen, count)
    else:
        others = np.random.default_rng(0).integers(len(rows), size=(len(chosen), count))
    # Offsets are in steps of each column's grid, with the row itself at 0. A missing value says nothing.
    offsets = (rows[others] - rows[chosen, None]) / steps
    first, second = np.triu_indices(others.shape[1], 1)
    start = offsets[:, first]
    line = offsets[:, second] - offsets[:, first]
    start, line = (np.nan_to_num(np.where(np.isnan(line), 0, part)) for part in (start, line))
    along = -(start * line).sum(axis=2) / np.square(line).sum(axis=2)
    is_on_line = np.abs(start + along[..., None] * line).max(axis=2) <= 1
    # A column that the line crosses in n steps agrees by chance 2 times in n. The longest sets the place.
    evidence = np.log(np.maximum(np.abs(line) / 2, 1))
    total_evidence = evidence.sum(axis=2) - evidence.max(axis=2)
    is_between = (along > 0.01) & (along < 0.99)
    return float((is_on_line & is_between & (total_evidence >= _LEAST_EVIDENCE)).any(axis=1).mean())


def _nearest(rows: Floats, chosen: Ints, count: int) -> Ints:
    """Return the nearest rows to each of a few chosen ones, among them the row itself."""
    sample = np.ma.masked_invalid(rows[sample_positions(len(rows), _SAMPLE_SIZE)])
    scores = (rows - sample.mean(axis=0).filled(0)) / sample.std(axis=0).filled(1)
    scores = np.clip(np.nan_to_num(scores, posinf=0, neginf=0), -1e6, 1e6)
    norms = np.square(scores).sum(axis=1)
    orders = (np.argpartition(norms - 2 * (scores @ scores[row]), count) for row in chosen)
    return np.array([order[: count + 1] for order in orders])
