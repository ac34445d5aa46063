"""Histograms of one column by class: before and after, and real against new."""

from dataclasses import dataclass

import numpy as np

from ...api.phrases import rounded
from ...engine.result import Result
from ...engine.stages.stage import Part
from ...numerics.arrays import Floats, Ints
from ...numerics.progress import SILENT, Progress
from ...numerics.statistics import mean_and_sd, present
from .comparison import Side, sides
from .groups import Groups
from .scatter.axes import Axis, axis_of

_PARTS: tuple[Part, ...] = ("real", "new")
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
    summary: list[list[str]]
    """A header, and a row for each series."""


def distributions_of(
    result: Result, step: int | None, column: str, progress: Progress = SILENT
) -> Distributions:
    pair = sides(result, step)
    groups, axes = Groups.of(pair[1].stage), [axis_of(side, column, salt=0) for side in pair]
    split = [_split(side, axis, groups) for side, axis in zip(pair, axes, strict=True)]
    histograms, summary = [], [[*_HEADER[:5], "Commonest"] if all(axis.ticks for axis in axes) else _HEADER]
    for side, axis, own in zip(pair, axes, split, strict=True):
        sharing = [
            v
            for other, parts in zip(axes, split, strict=True)
            if other.units == axis.units
            for v in parts.values()
        ]
        whole = side.column(column).whole
        edges = (
            np.arange(-0.5, len(axis.ticks), dtype=np.float64) if axis.ticks else edges_for(sharing, whole)
        )
        series = []
        for (group, part), values in own.items():
            progress(0.5)
            series.append(Series(group, part, counts_in(values, edges)))
            figures = _category_figures(series[-1], axis) if axis.ticks else _figures(values)
            summary.append([side.title, groups.names[group], part, f"{len(values):,}", *figures])
        histograms.append(Histogram(side.title, axis, edges, series))
    return Distributions(column, groups, histograms, summary)


def edges_for(columns: list[Floats], whole: bool = False, most: int = 40) -> Floats:
    filled = [values for column in columns if len(values := present(column))] or [np.zeros(1)]
    low, high = max(min(v.min() for v in filled), -1e300), min(max(v.max() for v in filled), 1e300)
    bins = int(np.clip(2 * np.sqrt(max(map(len, filled))), 10, most))
    if whole and high - low < 1e9 and abs(high) < 1e15:  # Each bin holds equally many whole numbers.
        width = np.ceil((high - low + 1) / bins)
        return low - 0.5 + width * np.arange(np.ceil((high - low + 1) / width) + 1)
    margin = 0.0 if high - low > 1e-12 * abs(high) else max(abs(high) * 0.05, 0.5)
    return np.linspace(low - margin, high + margin, bins + 1)


def counts_in(values: Floats, edges: Floats) -> Ints:
    return np.histogram(present(values), len(edges) - 1, (edges[0], edges[-1]))[0]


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
