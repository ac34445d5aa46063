"""Computes a column's histograms for each class's real and added rows, before and after."""

from dataclasses import dataclass

import numpy as np

from ..engine.result import Result
from ..engine.stages.stage import Part
from ..messages import Message, Text
from ..numerics import arrow
from ..numerics.arrays import Floats, Ints
from ..numerics.progress import SILENT, Progress
from .bins import counts_in, edges_for, subdivided, transformed_edges
from .comparison import Side, sides
from .groups import Groups
from .scatter.axes import Axis, axis_of

_PARTS: tuple[Part, ...] = ("real", "new")


@dataclass(frozen=True, eq=False)
class Series:
    group: int
    part: Part
    counts: Ints


@dataclass(frozen=True, eq=False)
class Histogram:
    title: Text
    axis: Axis
    edges: Floats
    series: list[Series]


@dataclass(frozen=True, eq=False)
class Distributions:
    column: str
    groups: Groups
    histograms: list[Histogram]
    """They are before and after. There is only one if there is no step, or only one side has the column."""


def distributions_of(
    result: Result, step: int | None, column: str, progress: Progress = SILENT
) -> Distributions:
    pair = sides(result, step)
    groups = Groups.of(pair[1].stage, result)
    axes = [axis_of(side, column, salt=0) for side in pair]
    split = [_split(side, axis, groups) for side, axis in zip(pair, axes, strict=True)]
    bins = _edges(pair, column, axes, [list(by_series.values()) for by_series in split])
    shown = [0, 1] if result.outcomes else [1]
    shown = [index for index in shown if pair[index].column(column).name in pair[index].stage.columns]
    histograms = []
    for index in shown:
        title = pair[index].title
        axis = axes[index]
        series = []
        for (group, part), values in split[index].items():
            progress(0.5)
            series.append(Series(group, part, counts_in(values, bins[index])))
        if result.outcomes and len(shown) == 1:
            template = Message(
                "{side} (a step adds this column)" if index else "{side} (a step removes this column)"
            )
            title = Message(template, side=title)
        histograms.append(Histogram(title, axis, bins[index], series))
    return Distributions(column, groups, histograms)


def _edges(pair: tuple[Side, Side], name: str, axes: list[Axis], values: list[list[Floats]]) -> list[Floats]:
    """Return each side's edges. The sides share their bins, or have the same bins in other units."""
    if any(axis.ticks for axis in axes):
        return [_own_edges(*arguments, name) for arguments in zip(pair, axes, values, strict=True)]
    if axes[0].units == axes[1].units:
        edges = [_own_edges(pair[0], axes[0], values[0] + values[1], name)] * 2
    else:
        rows = [side.stage.real for side in pair]
        _, *shared = np.intersect1d(rows[0].ids, rows[1].ids, assume_unique=True, return_indices=True)
        old, new = (axis.place(block)[ids] for axis, block, ids in zip(axes, rows, shared, strict=True))
        before = _own_edges(pair[0], axes[0], values[0], name)
        edges = [before, transformed_edges(before, old, new, values[1])]
    may_fall_between = len(pair[1].stage.new) and not pair[1].column(name).whole
    return list(map(subdivided, edges)) if may_fall_between else edges


def _own_edges(side: Side, axis: Axis, values: list[Floats], name: str) -> Floats:
    if axis.ticks:
        return np.arange(-0.5, len(axis.ticks), dtype=np.float64)
    column = side.column(name)
    real = side.stage.real
    if not (column.rescaled and arrow.is_numeric(column.base.values)):
        return edges_for([axis.place(real), *values])
    original = arrow.floats(column.base.values)[real.ids]
    return transformed_edges(edges_for([original]), original, axis.place(real), values)


def _split(side: Side, axis: Axis, groups: Groups) -> dict[tuple[int, Part], Floats]:
    found: dict[tuple[int, Part], Floats] = {}
    for part in _PARTS:
        block = side.stage.block(part)
        values = axis.place(block)
        found |= {(group, part): values[rows] for group, rows in groups.split(block.labels)}
    return dict(sorted(found.items(), key=lambda entry: entry[0][0]))
