"""Histograms of one column by class: before and after, and real against new."""

from dataclasses import dataclass

import numpy as np

from ..engine.result import Result
from ..engine.stages.stage import Part
from ..messages import rounded
from ..numerics import arrow
from ..numerics.arrays import Floats, Ints
from ..numerics.progress import SILENT, Progress
from ..numerics.statistics import mean_and_sd, present
from .bins import carried_edges, counts_in, edges_for, finer
from .comparison import Side, sides
from .groups import Groups
from .scatter.axes import Axis, axis_of

_PARTS: tuple[Part, ...] = ("real", "new")
_ONE_SIDED = (" (a step takes it out)", " (a step makes it)")
_HEADER = ["", "Class", "Origin", "Rows", "Missing", "Mean", "Spread (sd)", "Least", "Median", "Greatest"]


@dataclass(frozen=True, eq=False)
class Series:
    group: int
    part: Part
    counts: Ints


@dataclass(frozen=True, eq=False)
class Histogram:
    title: str
    axis: Axis
    edges: Floats
    series: list[Series]


@dataclass(frozen=True, eq=False)
class Distributions:
    column: str
    groups: Groups
    histograms: list[Histogram]
    """Before and after, or only one if there is no step or only one side has the column."""
    summary: list[list[str]]
    """A header, and a row for each series."""


def distributions_of(
    result: Result, step: int | None, column: str, progress: Progress = SILENT
) -> Distributions:
    pair = sides(result, step)
    groups, axes = Groups.of(pair[1].stage), [axis_of(side, column, salt=0) for side in pair]
    split = [_split(side, axis, groups) for side, axis in zip(pair, axes, strict=True)]
    histograms, summary = [], [[*_HEADER[:5], "Commonest"] if all(axis.ticks for axis in axes) else _HEADER]
    bins = _edges(pair, column, axes, [list(own.values()) for own in split])
    shown = list(zip(pair, axes, split, bins, strict=True))[0 if result.outcomes else 1 :]
    shown = [one for one in shown if one[0].column(column).name in one[0].stage.columns]
    for side, axis, own, edges in shown:
        series = []
        for (group, part), values in own.items():
            progress(0.5)
            series.append(Series(group, part, counts_in(values, edges)))
            figures = _category_figures(series[-1], axis) if axis.ticks else _figures(values)
            summary.append([side.title, groups.names[group], part, f"{len(values):,}", *figures])
        fate = "" if len(shown) > 1 or not result.outcomes else _ONE_SIDED[side is pair[1]]
        histograms.append(Histogram(side.title + fate, axis, edges, series))
    if not result.outcomes:
        summary = [line[1:] for line in summary]
    return Distributions(column, groups, histograms, summary)


def _edges(pair: tuple[Side, Side], name: str, axes: list[Axis], values: list[list[Floats]]) -> list[Floats]:
    """For each side. They share their bins, or have the same ones in other units."""
    if any(axis.ticks for axis in axes):
        return [_own_edges(*one, name) for one in zip(pair, axes, values, strict=True)]
    if axes[0].units == axes[1].units:
        edges = [_own_edges(pair[0], axes[0], values[0] + values[1], name)] * 2
    else:
        rows = [side.stage.real for side in pair]
        _, *shared = np.intersect1d(rows[0].ids, rows[1].ids, assume_unique=True, return_indices=True)
        old, new = (axis.place(block)[at] for axis, block, at in zip(axes, rows, shared, strict=True))
        edges = [
            before := _own_edges(pair[0], axes[0], values[0], name),
            carried_edges(before, old, new, values[1]),
        ]
    may_fall_between = len(pair[1].stage.new) and not pair[1].column(name).whole
    return list(map(finer, edges)) if may_fall_between else edges


def _own_edges(side: Side, axis: Axis, values: list[Floats], name: str) -> Floats:
    if axis.ticks:
        return np.arange(-0.5, len(axis.ticks), dtype=np.float64)
    column, real = side.column(name), side.stage.real
    if not (column.rescaled and arrow.is_numeric(column.untouched.values)):
        return edges_for([axis.place(real), *values])
    untouched = arrow.floats(column.untouched.values)[real.ids]
    return carried_edges(edges_for([untouched]), untouched, axis.place(real), values)


def _split(side: Side, axis: Axis, groups: Groups) -> dict[tuple[int, Part], Floats]:
    found: dict[tuple[int, Part], Floats] = {}
    for part in _PARTS:
        block = side.stage.block(part)
        values = axis.place(block)
        found |= {(group, part): values[rows] for group, rows in groups.split(block.labels)}
    return dict(sorted(found.items(), key=lambda entry: entry[0][0]))


def _figures(values: Floats) -> list[str]:
    finite = present(values)
    with np.errstate(over="ignore"):
        numbers = [*mean_and_sd(finite), finite.min(), np.median(finite), finite.max()] if len(finite) else []
    return [f"{np.isnan(values).sum():,}", *(rounded(number, 5) for number in numbers)]


def _category_figures(series: Series, axis: Axis) -> list[str]:
    gaps, top = series.counts[-1] if axis.ticks[-1] == "(missing)" else 0, int(series.counts.argmax())
    total = series.counts.sum()
    return [f"{gaps:,}", f"{axis.ticks[top]} ({series.counts[top] / total:.0%})" if total else ""]
