"""One plot's points for one view: markers where they are few, and density where they are many."""

import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...numerics.arrays import NONE, Floats, Ints
from ...numerics.parallel import in_parallel, slices
from .axes import lot_of
from .layers import Layer, Rect

MOST_MARKERS = 25_000
"""A table of up to this many rows is always drawn as markers."""
_MOST_MARKERS_ZOOMED = 5_000
_CELL = 2
"""The side of a density cell, in pixels. A lone row must still be seen."""
_POINTS_AT_ONCE = 2**16
_REACH = 7
_ORDER_SALT = 2
_PLASTIC = 1.324717957244746
"""Steps of its powers spread numbers over a grid more evenly than chance does."""


@dataclass(frozen=True, eq=False)
class Raster:
    """One layer on a grid whose first row is at the bottom."""

    layer: Layer
    counts: Ints
    rows: Ints
    """The position in the layer of one of each cell's rows."""


@dataclass(frozen=True, eq=False)
class Pile:
    """Markers from the bottom up."""

    places: Floats
    layers: Ints
    """For each marker, the position of its layer."""


@dataclass(frozen=True, eq=False)
class Mosaic:
    """The filled cells of a grid."""

    cells: Ints
    """Their positions, row by row."""
    layers: Ints
    """For each, the position of the layer that gives it its colour."""
    fullness: Floats
    """From 0 for one row to 1 for the fullest cell."""


@dataclass(frozen=True, eq=False)
class Frame:
    view: Rect
    rasters: tuple[Raster, ...]
    markers: tuple[Layer, ...]
    complete: bool
    """Every point is a marker, so the frame serves any view."""
    pile: Pile
    mosaic: Mosaic | None

    def row_at(self, x: float, y: float, pixel: tuple[float, float]) -> int | None:
        """The id of the nearest row within a few pixels. Of rows that coincide, a real one."""
        best, found = float(_REACH) ** 2, None
        near = (*(self._around(raster, x, y) for raster in self.rasters), *self.markers)
        for layer in sorted(near, key=lambda one: (one.part == "real", one.group)):
            if len(layer):
                with np.errstate(over="ignore"):
                    squared = ((layer.x - x) / pixel[0]) ** 2 + ((layer.y - y) / pixel[1]) ** 2
                if squared[nearest := squared.argmin()] <= best:
                    best, found = float(squared[nearest]), int(layer.ids[nearest])
        return found

    def _around(self, raster: Raster, x: float, y: float) -> Layer:
        (height, width), view, reach = raster.rows.shape, self.view, _REACH // _CELL
        column = int(np.clip((x - view.left) / (view.right - view.left) * width, 0, width))
        row = int(np.clip((y - view.bottom) / (view.top - view.bottom) * height, 0, height))
        near = raster.rows[max(row - reach, 0) : row + reach + 1, max(column - reach, 0) : column + reach + 1]
        return raster.layer.where(near[near != NONE])


class Framer:
    """Makes frames, and keeps each layer's latest raster: most layers outlive a change of option."""

    def __init__(self) -> None:
        self._latest = weakref.WeakKeyDictionary[Layer, tuple[object, Ints, Ints]]()

    def frame(
        self, layers: list[Layer], view: Rect, size: tuple[int, int], progress: Callable[[float], None]
    ) -> Frame:
        if sum(map(len, layers)) <= MOST_MARKERS:
            return Frame(view, (), tuple(layers), True, piled(layers), None)
        grid = (max(size[1] // _CELL, 1), max(size[0] // _CELL, 1))
        rasters = [self._raster(layer, view, grid, progress) for layer in layers]
        if sum(int(one.counts.sum()) for one in rasters) <= _MOST_MARKERS_ZOOMED:
            rasters, marked = [], layers
        else:
            rasters, marked = (
                [one for one in rasters if not one.layer.on_top],
                [one for one in layers if one.on_top],
            )
        markers = tuple(layer.where(view.holds(layer.x, layer.y)) for layer in marked)
        mosaic = mosaic_of([one.counts for one in rasters]) if rasters else None
        return Frame(view, tuple(rasters), markers, False, piled(markers), mosaic)

    def _raster(
        self, layer: Layer, view: Rect, grid: tuple[int, int], progress: Callable[[float], None]
    ) -> Raster:
        if layer not in self._latest or self._latest[layer][0] != (view, grid):
            self._latest[layer] = ((view, grid), *_binned(layer, view, grid, progress))
        return Raster(layer, *self._latest[layer][1:])


def _binned(
    layer: Layer, view: Rect, grid: tuple[int, int], progress: Callable[[float], None]
) -> tuple[Ints, Ints]:
    """A border of cells around the grid catches whatever is out of view, which is faster than filtering."""
    height, width = grid[0] + 2, grid[1] + 2

    def bin_share(share: slice) -> tuple[Ints, Ints]:
        counts, rows = np.zeros(height * width, np.intp), np.full(height * width, NONE, np.int32)
        for start in range(share.start, share.stop, _POINTS_AT_ONCE):
            end = min(start + _POINTS_AT_ONCE, share.stop)
            cells = _cell_numbers(layer.y[start:end], view.bottom, view.top, height)
            cells *= width
            cells += _cell_numbers(layer.x[start:end], view.left, view.right, width)
            np.add.at(counts, cells, 1)
            rows[cells] = np.arange(start, end, dtype=np.int32)
        return counts, rows

    shares = slices(len(layer), min(max(len(layer) // 2 + 1, 100_000), 2_000_000))
    counts, rows = zip(*in_parallel(bin_share, shares, progress), strict=True)
    inside = np.s_[1:-1, 1:-1]
    return (
        np.sum(counts, axis=0).reshape(height, width)[inside],
        np.max(rows, axis=0).reshape(height, width)[inside],
    )


def _cell_numbers(values: np.typing.NDArray[np.float64], low: float, high: float, cells: int) -> Ints:
    cell = (high - low) / (cells - 2)
    with np.errstate(over="ignore"):
        places = values - (low - cell)
        places *= 1 / cell
    return np.clip(places, 0, cells - 1, out=places).astype(np.intp)


def piled(layers: Sequence[Layer]) -> Pile:
    """Shuffled, but for the layers that go on top."""
    if not layers:
        return Pile(np.empty((0, 2)), np.empty(0, np.intp))
    order = np.argsort(np.concatenate([lot_of(one.ids, _ORDER_SALT) + one.on_top for one in layers]))
    places = np.concatenate([np.column_stack([one.x, one.y]) for one in layers])
    return Pile(places[order], np.repeat(np.arange(len(layers)), list(map(len, layers)))[order])


def mosaic_of(counts: Sequence[Ints]) -> Mosaic:
    """Each cell takes the colour of one of its rows. A blend of colours would be no class's."""
    totals = sum(counts[1:], counts[0]).ravel()
    cells = np.flatnonzero(totals > 0)
    totals = totals[cells]
    ranks, layers = _lots(*counts[0].shape)[cells] * totals, np.zeros(len(cells), np.intp)
    for one in counts[:-1]:
        ranks -= one.ravel()[cells]
        layers += ranks >= 0
    return Mosaic(cells, layers, np.log(totals) / np.log(max(totals.max(initial=1), 2)))


@lru_cache(4)
def _lots(height: int, width: int) -> Floats:
    return np.add.outer(np.arange(height) / _PLASTIC**2, np.arange(width) / _PLASTIC).ravel() % 1
