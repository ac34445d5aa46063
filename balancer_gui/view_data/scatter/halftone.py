"""Turns a density image into a coarse grid of markers, whose shapes still show the classes in greyscale."""

from dataclasses import dataclass

import numpy as np

from ...numerics.arrays import Floats, Ints
from .frame import Frame, density_cells


@dataclass(frozen=True, eq=False)
class Halftone:
    """Each cell that has rows gets one marker, at its centre."""

    places: Floats
    layers: Ints
    """It gives the position of the raster whose marker each cell takes. Rasters get their share of cells."""
    fullness: Floats
    """It runs from 0 for one row to 1 for the fullest cell, on a logarithmic scale."""


def halftone_of(frame: Frame, across: int, up: int) -> Halftone:
    """Merge the cells of the frame's rasters. The time does not depend on the number of rows."""
    height, width = frame.rasters[0].counts.shape
    rows = np.linspace(0, height, min(max(up, 1), height) + 1).round().astype(np.intp)
    columns = np.linspace(0, width, min(max(across, 1), width) + 1).round().astype(np.intp)
    counts = [
        np.add.reduceat(np.add.reduceat(raster.counts, rows[:-1], axis=0), columns[:-1], axis=1)
        for raster in frame.rasters
    ]
    filled = density_cells(counts)
    row, column = np.divmod(filled.cells, len(columns) - 1)
    view = frame.view
    x = view.left + (column + 0.5) / (len(columns) - 1) * (view.right - view.left)
    y = view.bottom + (row + 0.5) / (len(rows) - 1) * (view.top - view.bottom)
    # Some cells merge more of the small ones than others do, and would show as stripes.
    areas = np.outer(np.diff(rows), np.diff(columns))
    totals = np.maximum((np.sum(counts, axis=0) * areas.mean() / areas).ravel()[filled.cells], 1)
    fullness = np.log(totals) / np.log(max(totals.max(initial=1), 2))
    return Halftone(np.column_stack([x, y]), filled.layers, fullness)
