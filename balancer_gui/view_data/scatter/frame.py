"""Prepares a scatter plot's points as markers, or as a density image if many, and finds a clicked row."""

import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...numerics.arrays import MISSING_CODE, Floats, Ints
from ...numerics.parallel import in_parallel, slices
from .axes import pseudo_random
from .layers import Layer, Rect

MOST_MARKERS = 25_000
"""A table of up to this many rows is always drawn as markers."""
_MOST_MARKERS_ZOOMED = 5_000
_CELL_PIXELS = 2
"""This is the side of a density cell, which must be large enough to show a single row."""
_POINTS_AT_ONCE = 2**16
_PICK_RADIUS = 7
_ORDER_SALT = 2
_PLASTIC_RATIO = 1.324717957244746
"""Multiples of its powers spread numbers over a grid more evenly than random numbers do."""


@dataclass(frozen=True, eq=False)
class Raster:
    """This is one layer counted on a grid, whose first row is at the bottom."""

    layer: Layer
    counts: Ints
    rows: Ints
    """For each cell, it gives the position in the layer of one of that cell's rows."""


@dataclass(frozen=True, eq=False)
class MarkerStack:
    """These are the markers in drawing order, from the bottom up."""

    places: Floats
    layers: Ints
    """It gives the position of each marker's layer."""


@dataclass(frozen=True, eq=False)
class DensityCells:
    """These are the filled cells of a grid."""

    cells: Ints
    """These are their positions, counted row by row."""
    layers: Ints
    """It gives the position of the layer whose colour each cell takes."""
    fullness: Floats
    """It runs from 0 for one row to 1 for the fullest cell."""


@dataclass(frozen=True, eq=False)
class Frame:
    view: Rect
    rasters: tuple[Raster, ...]
    markers: tuple[Layer, ...]
    complete: bool
    """Every point is a marker, so the frame serves any view."""
    marker_stack: MarkerStack
    density: DensityCells | None

    def row_at(self, x: float, y: float, pixel: tuple[float, float]) -> int | None:
        """Return the id of the nearest row within a few pixels. Of rows that coincide, a real one wins."""
        best = float(_PICK_RADIUS) ** 2
        found = None
        near = (*(self._around(raster, x, y) for raster in self.rasters), *self.markers)
        for layer in sorted(near, key=lambda layer: (layer.part == "real", layer.group)):
            if len(layer):
                with np.errstate(over="ignore"):
                    squared = ((layer.x - x) / pixel[0]) ** 2 + ((layer.y - y) / pixel[1]) ** 2
                if squared[nearest := squared.argmin()] <= best:
                    best = float(squared[nearest])
                    found = int(layer.ids[nearest])
        return found

    def _around(self, raster: Raster, x: float, y: float) -> Layer:
        height, width = raster.rows.shape
        view = self.view
        reach = _PICK_RADIUS // _CELL_PIXELS
        column = int(np.clip((x - view.left) / (view.right - view.left) * width, 0, width))
        row = int(np.clip((y - view.bottom) / (view.top - view.bottom) * height, 0, height))
        near = raster.rows[max(row - reach, 0) : row + reach + 1, max(column - reach, 0) : column + reach + 1]
        return raster.layer.where(near[near != MISSING_CODE])


class FrameMaker:
    """Makes frames. It caches each layer's latest raster, since most layers outlive a change of option."""

    def __init__(self) -> None:
        self._latest = weakref.WeakKeyDictionary[Layer, tuple[object, Ints, Ints]]()

    def frame(
        self, layers: list[Layer], view: Rect, size: tuple[int, int], progress: Callable[[float], None]
    ) -> Frame:
        if sum(map(len, layers)) <= MOST_MARKERS:
            return Frame(view, (), tuple(layers), True, _stack_markers(layers), None)
        grid = (max(size[1] // _CELL_PIXELS, 1), max(size[0] // _CELL_PIXELS, 1))
        rasters = [self._raster(layer, view, grid, progress) for layer in layers]
        marked = layers
        if sum(int(raster.counts.sum()) for raster in rasters) <= _MOST_MARKERS_ZOOMED:
            rasters = []
        else:
            rasters = [raster for raster in rasters if not raster.layer.on_top]
            marked = [layer for layer in layers if layer.on_top]
        markers = tuple(layer.where(view.holds(layer.x, layer.y)) for layer in marked)
        density = density_cells([raster.counts for raster in rasters]) if rasters else None
        return Frame(view, tuple(rasters), markers, False, _stack_markers(markers), density)

    def _raster(
        self, layer: Layer, view: Rect, grid: tuple[int, int], progress: Callable[[float], None]
    ) -> Raster:
        if layer not in self._latest or self._latest[layer][0] != (view, grid):
            self._latest[layer] = ((view, grid), *_bin_points(layer, view, grid, progress))
        return Raster(layer, *self._latest[layer][1:])


def _bin_points(
    layer: Layer, view: Rect, grid: tuple[int, int], progress: Callable[[float], None]
) -> tuple[Ints, Ints]:
    """Return each cell's count and one of its rows. A border catches those out of view, to save filtering."""
    height = grid[0] + 2
    width = grid[1] + 2

    def bin_share(share: slice) -> tuple[Ints, Ints]:
        counts = np.zeros(height * width, np.intp)
        rows = np.full(height * width, MISSING_CODE, np.int32)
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
    shape = (height, width)
    return np.sum(counts, axis=0).reshape(shape)[1:-1, 1:-1], np.max(rows, axis=0).reshape(shape)[1:-1, 1:-1]


def _cell_numbers(values: Floats, low: float, high: float, cells: int) -> Ints:
    cell = (high - low) / (cells - 2)
    with np.errstate(over="ignore"):
        places = values - (low - cell)
        places *= 1 / cell
    return np.clip(places, 0, cells - 1, out=places).astype(np.intp)


def _stack_markers(layers: Sequence[Layer]) -> MarkerStack:
    """Shuffle the markers, but keep those of the layers that go on top last."""
    if not layers:
        return MarkerStack(np.empty((0, 2)), np.empty(0, np.intp))
    heights = [pseudo_random(layer.ids, _ORDER_SALT) + layer.on_top for layer in layers]
    order = np.argsort(np.concatenate(heights))
    places = np.concatenate([np.column_stack([layer.x, layer.y]) for layer in layers])
    return MarkerStack(places[order], np.repeat(np.arange(len(layers)), list(map(len, layers)))[order])


def density_cells(counts: Sequence[Ints]) -> DensityCells:
    """Each cell takes the colour of one of its rows. A blend of colours would be no class's."""
    totals = sum(counts[1:], counts[0]).ravel()
    cells = np.flatnonzero(totals > 0)
    totals = totals[cells]
    ranks = _dither(*counts[0].shape)[cells] * totals
    layers = np.zeros(len(cells), np.intp)
    for layer_counts in counts[:-1]:
        ranks -= layer_counts.ravel()[cells]
        layers += ranks >= 0
    return DensityCells(cells, layers, np.log(totals) / np.log(max(totals.max(initial=1), 2)))


@lru_cache(4)
def _dither(height: int, width: int) -> Floats:
    return np.add.outer(np.arange(height) / _PLASTIC_RATIO**2, np.arange(width) / _PLASTIC_RATIO).ravel() % 1
