"""A histogram's bins, placed so that they show no dip or peak that the values lack."""

import math
from itertools import pairwise

import numpy as np

from ..numerics.arrays import Floats, Ints
from ..numerics.statistics import present

_MOST_SEEN = 20_000
_NARROWEST, _WIDEST = 0.25, 3.0
"""For a bin that a step has bent, against the average one."""
_FEWEST_KEPT = 100
_ON_STEPS = 0.9
_MANY_STEPS = 50
"""In a bin. One more or less then makes no visible dip."""


def edges_for(columns: list[Floats], most: int = 40) -> Floats:
    """Where values come in steps, as whole numbers do, each bin holds equally many, but perhaps the last."""
    filled = [values for column in columns if len(values := present(column))] or [np.zeros(1)]
    low, high = max(min(v.min() for v in filled), -1e300), min(max(v.max() for v in filled), 1e300)
    bins = int(np.clip(2 * np.sqrt(max(map(len, filled))), 10, most))
    if high - low <= 1e-12 * abs(high):
        margin = max(abs(high) * 0.05, 0.5)
        return np.linspace(low - margin, high + margin, bins + 1)
    step, anchor = _steps_of(_distinct(filled[0]), high - low)
    if not step:
        return np.linspace(low, high, bins + 1)
    start = anchor - step * (np.floor((anchor - low) / step + 0.5) + 0.5)
    steps = int((high - start) / step) + 1
    if (wanted := math.ceil(steps / bins)) >= _MANY_STEPS:
        return np.linspace(start, start + step * steps, bins + 1)
    dividing = [each for each in range(math.ceil(wanted / 2), wanted * 3 // 2 + 1) if steps % each == 0]
    each = min(dividing, key=lambda each: abs(each - wanted), default=wanted)
    return start + step * np.append(np.arange(0, steps, each), steps)


def carried_edges(edges: Floats, before: Floats, after: Floats, columns: list[Floats]) -> Floats:
    """The same bins in new units, if the rows keep their order from `before` to `after`.

    They cover `columns`. A bin that has become very wide is split, and very narrow ones are joined,
    since the new shape would not show otherwise.
    """
    both = np.flatnonzero(np.isfinite(before) & np.isfinite(after))
    if len(both) < 2:
        return edges_for(columns, len(edges) - 1)
    ends = both[[before[both].argmin(), before[both].argmax()]]
    seen = np.concatenate([ends, both[:: len(both) // _MOST_SEEN + 1]])
    seen = seen[np.lexsort((after[seen], before[seen]))]
    old, firsts = np.unique(before[seen], return_index=True)
    new = after[seen][firsts]
    with np.errstate(over="ignore", invalid="ignore"):
        keeps_order = (np.diff(after[seen]) >= 0).all() and np.isfinite([np.ptp(old), np.ptp(new)]).all()
    if not keeps_order or len(np.unique(new)) < max(min(len(old) / 2, _FEWEST_KEPT), 2):
        return edges_for(columns, max(len(edges) - 1, 10))
    moved = np.interp(edges, old, new)
    for beyond, end, inner in ((edges < old[0], 0, 1), (edges > old[-1], -1, -2)):
        moved[beyond] += (edges[beyond] - old[end]) / (old[inner] - old[end]) * (new[inner] - new[end])
    return _covering(_evened(moved, np.unique(new)), columns)


def finer(edges: Floats) -> Floats:
    """Where there are only a few bins, each in five. A flag's two would hide new rows between 0 and 1."""
    count = len(edges) - 1
    return edges if count >= 10 else np.interp(np.arange(5 * count + 1) / 5, np.arange(count + 1), edges)


def counts_in(values: Floats, edges: Floats) -> Ints:
    values = present(values)
    values = values[(values >= edges[0]) & (values <= edges[-1])]
    return np.bincount(np.searchsorted(edges[1:-1], values, side="right"), minlength=len(edges) - 1)


def heights_of(counts: Ints, edges: Floats) -> Floats:
    """A bar's area stands for its rows. In even bins, its height is their number."""
    widths = np.diff(edges)
    return counts * (np.ones(len(widths)) if are_even(edges) else float(np.median(widths)) / widths)


def are_even(edges: Floats) -> bool:
    widths = np.diff(edges)
    return bool(np.ptp(widths) <= 0.01 * widths.mean())


def _distinct(values: Floats) -> Floats:
    return np.unique(values[:: len(values) // _MOST_SEEN + 1])


def _steps_of(distinct: Floats, span: float) -> tuple[float, float]:
    """What nearly all values lie a whole number of times apart, or 0, and one of those values.

    A few may lie between, as a mean does that filled some gaps.
    """
    if len(distinct) < 2 or max(-distinct[0], distinct[-1]) > 1e300:
        return 0.0, 0.0
    gaps = np.diff(distinct)
    is_whole = abs(distinct).max() < 1e15 and (distinct == np.floor(distinct)).all()
    for at in (np.argsort(gaps)[len(gaps) // 2], gaps.argmin()):
        if gaps[at] > span / 1e4:
            steps = (distinct - distinct[at]) / gaps[at]
            if np.mean(np.abs(steps - np.rint(steps)) < 0.01) >= _ON_STEPS:
                return float(gaps[at]), float(distinct[at])
    return (1.0, float(distinct[0])) if is_whole and span < 1e9 else (0.0, 0.0)


def _evened(edges: Floats, distinct: Floats) -> Floats:
    """A split falls halfway between two values, like the edges that were carried over."""
    usual, kept = np.ptp(edges) / (len(edges) - 1), [edges[0]]
    halfway = distinct[:-1] / 2 + distinct[1:] / 2
    for start, end in pairwise(edges):
        cuts = np.empty(0)
        if end - start > _WIDEST * usual:
            wanted = np.linspace(start, end, round((end - start) / usual) + 1)[1:-1]
            cuts = halfway[np.abs(halfway - wanted[:, None]).argmin(axis=1)]
        for edge in (*cuts[cuts < end - _NARROWEST * usual], end):
            if edge - kept[-1] >= _NARROWEST * usual:
                kept.append(edge)
    return np.array([*kept[:-1], edges[-1]])


def _covering(edges: Floats, columns: list[Floats]) -> Floats:
    """New rows may lie beyond the real ones. If they lie far beyond, other bins serve better."""
    filled = [values for column in columns if len(values := present(column))]
    low, high = min(map(np.min, filled), default=edges[0]), max(map(np.max, filled), default=edges[-1])
    if max(edges[0] - low, high - edges[-1]) > np.ptp(edges):
        return edges_for(columns)
    usual = np.ptp(edges) / (len(edges) - 1)
    below, above = (
        np.arange(1, np.ceil(gap / usual - 1e-6) + 1) for gap in (edges[0] - low, high - edges[-1])
    )
    edges = np.concatenate([edges[0] - usual * below[::-1], edges, edges[-1] + usual * above])
    return np.concatenate([[min(edges[0], low)], edges[1:-1], [max(edges[-1], high)]])
