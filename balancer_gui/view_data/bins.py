"""Places a histogram's bins so that they show no false dip or peak, and computes the bars' heights.

It also carries the bins over into a column's new units, so that before and after can be compared.
"""

import math
from itertools import pairwise

import numpy as np

from ..numerics.arrays import Floats, Ints
from ..numerics.statistics import finite_values

_SAMPLE_SIZE = 20_000
_NARROWEST = 0.25
_WIDEST = 3.0
"""These two limit the width of a transformed bin, as a multiple of the average width."""
_FEWEST_KEPT = 100
_ON_GRID = 0.9
_MANY_GRID_POINTS = 50
"""With this many grid points in a bin, one more or fewer makes no visible dip."""


def edges_for(columns: list[Floats], most: int = 40) -> Floats:
    """Return the edges. For values on a grid, all bins but perhaps the last span equally many grid points."""
    filled = [values for column in columns if len(values := finite_values(column))] or [np.zeros(1)]
    low = max(min(values.min() for values in filled), -1e300)
    high = min(max(values.max() for values in filled), 1e300)
    bins = int(np.clip(2 * np.sqrt(max(map(len, filled))), 10, most))
    if high - low <= 1e-12 * abs(high):
        margin = max(abs(high) * 0.05, 0.5)
        return np.linspace(low - margin, high + margin, bins + 1)
    spacing, anchor = _grid_of(np.unique(filled[0][:: len(filled[0]) // _SAMPLE_SIZE + 1]), high - low)
    if not spacing:
        return np.linspace(low, high, bins + 1)
    start = anchor - spacing * (np.floor((anchor - low) / spacing + 0.5) + 0.5)
    points = int((high - start) / spacing) + 1
    if (wanted := math.ceil(points / bins)) >= _MANY_GRID_POINTS:
        return np.linspace(start, start + spacing * points, bins + 1)
    dividing = [size for size in range(math.ceil(wanted / 2), wanted * 3 // 2 + 1) if points % size == 0]
    size = min(dividing, key=lambda size: abs(size - wanted), default=wanted)
    return start + spacing * np.append(np.arange(0, points, size), points)


def transformed_edges(edges: Floats, before: Floats, after: Floats, columns: list[Floats]) -> Floats:
    """Return the same bins in new units, if the rows keep their order from `before` to `after`.

    They cover `columns`. A bin that has become very wide is split, and very narrow ones are joined,
    since the new shape would not show otherwise.
    """
    both = np.flatnonzero(np.isfinite(before) & np.isfinite(after))
    if len(both) < 2:
        return edges_for(columns, len(edges) - 1)
    ends = both[[before[both].argmin(), before[both].argmax()]]
    sampled = np.concatenate([ends, both[:: len(both) // _SAMPLE_SIZE + 1]])
    sampled = sampled[np.lexsort((after[sampled], before[sampled]))]
    old, firsts = np.unique(before[sampled], return_index=True)
    new = after[sampled][firsts]
    with np.errstate(over="ignore", invalid="ignore"):
        keeps_order = (np.diff(after[sampled]) >= 0).all() and np.isfinite([np.ptp(old), np.ptp(new)]).all()
    if not keeps_order or len(np.unique(new)) < max(min(len(old) / 2, _FEWEST_KEPT), 2):
        return edges_for(columns, max(len(edges) - 1, 10))
    moved = np.interp(edges, old, new)
    for beyond, end, inner in ((edges < old[0], 0, 1), (edges > old[-1], -1, -2)):
        moved[beyond] += (edges[beyond] - old[end]) / (old[inner] - old[end]) * (new[inner] - new[end])
    return _extend_over(_even_out(moved, np.unique(new)), columns)


def subdivided(edges: Floats) -> Floats:
    """Split each of a few bins in five. A 0/1 column's two bins would hide synthetic rows between them."""
    count = len(edges) - 1
    return edges if count >= 10 else np.interp(np.arange(5 * count + 1) / 5, np.arange(count + 1), edges)


def counts_in(values: Floats, edges: Floats) -> Ints:
    values = finite_values(values)
    values = values[(values >= edges[0]) & (values <= edges[-1])]
    return np.bincount(np.searchsorted(edges[1:-1], values, side="right"), minlength=len(edges) - 1)


def heights_of(counts: Ints, edges: Floats) -> Floats:
    """Return heights at which a bar's area stands for its rows. In even bins, they are the counts."""
    widths = np.diff(edges)
    return counts * (np.ones(len(widths)) if are_even(edges) else float(np.median(widths)) / widths)


def are_even(edges: Floats) -> bool:
    widths = np.diff(edges)
    return bool(np.ptp(widths) <= 0.01 * widths.mean())


def _grid_of(distinct: Floats, span: float) -> tuple[float, float]:
    """Return the spacing of the grid that nearly all values lie on, or 0, and one value on that grid.

    A few values may lie off the grid, such as a mean that replaced missing values.
    """
    if len(distinct) < 2 or max(-distinct[0], distinct[-1]) > 1e300:
        return 0.0, 0.0
    spacings = np.diff(distinct)
    is_whole = abs(distinct).max() < 1e15 and (distinct == np.floor(distinct)).all()
    for index in (np.argsort(spacings)[len(spacings) // 2], spacings.argmin()):
        if spacings[index] > span / 1e4:
            points = (distinct - distinct[index]) / spacings[index]
            if np.mean(np.abs(points - np.rint(points)) < 0.01) >= _ON_GRID:
                return float(spacings[index]), float(distinct[index])
    return (1.0, float(distinct[0])) if is_whole and span < 1e9 else (0.0, 0.0)


def _even_out(edges: Floats, distinct: Floats) -> Floats:
    """Split wide bins and join narrow ones. A split falls halfway between two values, as the others do."""
    average = np.ptp(edges) / (len(edges) - 1)
    kept = [edges[0]]
    halfway = distinct[:-1] / 2 + distinct[1:] / 2
    for start, end in pairwise(edges):
        cuts = np.empty(0)
        if end - start > _WIDEST * average:
            wanted = np.linspace(start, end, round((end - start) / average) + 1)[1:-1]
            cuts = halfway[np.abs(halfway - wanted[:, None]).argmin(axis=1)]
        for edge in (*cuts[cuts < end - _NARROWEST * average], end):
            if edge - kept[-1] >= _NARROWEST * average:
                kept.append(edge)
    return np.array([*kept[:-1], edges[-1]])


def _extend_over(edges: Floats, columns: list[Floats]) -> Floats:
    """Add bins for synthetic rows beyond the real ones. If those lie far beyond, choose the bins anew."""
    filled = [values for column in columns if len(values := finite_values(column))]
    low = min(map(np.min, filled), default=edges[0])
    high = max(map(np.max, filled), default=edges[-1])
    if max(edges[0] - low, high - edges[-1]) > np.ptp(edges):
        return edges_for(columns)
    average = np.ptp(edges) / (len(edges) - 1)
    below = np.arange(1, np.ceil((edges[0] - low) / average - 1e-6) + 1)
    above = np.arange(1, np.ceil((high - edges[-1]) / average - 1e-6) + 1)
    edges = np.concatenate([edges[0] - average * below[::-1], edges, edges[-1] + average * above])
    return np.concatenate([[min(edges[0], low)], edges[1:-1], [max(edges[-1], high)]])
