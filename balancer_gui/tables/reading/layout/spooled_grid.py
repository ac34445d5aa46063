"""A grid that is too large for memory. Its columns are loaded one at a time."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from ....numerics import arrow
from ....numerics.arrays import Flags, Ints
from ....numerics.progress import Progress
from ...sheet import Cells
from ...spool import LazyDict, LazyList, Spool, SpooledArray
from .grid import Grid, Mended


@dataclass(frozen=True, eq=False)
class SpooledGrid(Grid):
    texts: list[SpooledArray]

    @classmethod
    def joining(cls, grids: Iterable[Grid], spool: Spool) -> "SpooledGrid":
        """The grids follow one another in their file, and may differ in width."""
        texts: list[SpooledArray] = []
        trimmed: list[SpooledArray] = []
        first_rows: list[int] = []
        widths: list[Ints] = []
        filled: list[Ints] = []
        mended = Mended()

        def add_empty(position: int, rows: int) -> None:
            texts[position].append(pa.nulls(rows, arrow.TEXT))
            trimmed[position].append(pa.nulls(rows, pa.bool_()))

        for grid in grids:
            for position in range(len(texts), len(grid.columns)):
                texts.append(spool.new_array())
                trimmed.append(spool.new_array())
                for earlier in widths:
                    add_empty(position, len(earlier))
            for position, (cells, flags) in enumerate(zip(grid.columns, grid.trimmed, strict=True)):
                texts[position].append(cells.values)
                trimmed[position].append(
                    pa.nulls(len(grid), pa.bool_()) if flags is None else pa.array(flags)
                )
            for position in range(len(grid.columns), len(texts)):
                add_empty(position, len(grid))
            first_rows.append(grid.first_row)
            widths.append(grid.widths)
            filled.append(grid.filled)
            mended += grid.mended
        return cls(
            LazyList([partial(_cells, array) for array in texts]),
            first_rows[0],
            np.concatenate(widths),
            np.concatenate(filled),
            LazyList([partial(_flags, array) for array in trimmed]),
            texts,
            mended=mended,
        )

    def rows(self, indices: Ints | list[int]) -> list[list[str]]:
        columns = [array.values_at(indices) for array in self.texts]
        return [[cell or "" for cell in row] for row in zip(*columns, strict=True)]

    def cut(self, positions: Mapping[str, int], body: Ints, progress: Progress) -> Mapping[str, Cells]:
        return LazyDict({name: partial(self.cut_column, j, body) for name, j in positions.items()})


def _cells(array: SpooledArray) -> Cells:
    return Cells(array.whole())


def _flags(array: SpooledArray) -> Flags:
    return arrow.flags(array.whole())
