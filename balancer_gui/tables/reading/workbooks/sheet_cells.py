"""The values of a sheet's cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from python_calamine import CalamineSheet

from ....numerics.arrays import Ints
from ... import limits

Place: TypeAlias = tuple[int, int]


@dataclass(frozen=True, eq=False)
class SheetCells:
    """From the first row and column that hold something to the last. They count from 0."""

    start: Place
    values: NDArray[Any]
    """As calamine gives them, with "" for an empty cell."""
    codes: Ints
    """Columns by rows: each cell's position in `values`."""
    merged: Sequence[tuple[Place, Place]]

    @classmethod
    def of(cls, sheet: CalamineSheet, *, with_merged: bool) -> "SheetCells | None":
        if sheet.start is None:
            return None
        limits.check_width(sheet.width)
        values = np.array(sheet.to_python(skip_empty_area=True), object)
        codes = np.arange(values.size).reshape(values.shape).T
        merged = sheet.merged_cell_ranges if with_merged else None
        return cls(sheet.start, values.ravel(), codes, merged or ())
