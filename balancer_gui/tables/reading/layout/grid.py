"""Defines `Grid`: every cell of a text file or worksheet, trimmed of spaces, before its table is found."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ....messages import ShortList
from ....numerics import arrow
from ....numerics.arrays import Flags, Ints, is_short_and_wide
from ....numerics.parallel import in_parallel
from ....numerics.progress import SILENT, Progress
from ...sheet import Cells

_TOP_ROWS = 110
_PADDING = " \t\r\n\0\x1a\u00a0\u2007\u2009\u200b\u202f\u3000\ufeff"


@dataclass(frozen=True, eq=False)
class QuoteRepairs:
    wrapped_rows: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    stray_quotes: int = 0
    first_stray: str = ""

    def __add__(self, later: "QuoteRepairs") -> "QuoteRepairs":
        rows = np.concatenate([self.wrapped_rows, later.wrapped_rows])
        count = self.stray_quotes + later.stray_quotes
        return QuoteRepairs(rows, count, self.first_stray or later.first_stray)


@dataclass(frozen=True, eq=False)
class Grid:
    columns: Sequence[Cells]
    first_row: int
    """This is the number that a spreadsheet would show for the first row."""
    widths: Ints
    """This counts the cells that each row was written with."""
    filled: Ints
    """This counts the cells of each row that are not empty."""
    trimmed: Sequence[Flags | None]
    """For each column, this marks the cells that had spaces around their text."""
    repairs: QuoteRepairs = field(default=QuoteRepairs(), kw_only=True)
    hidden_rows: Sequence[int] = field(default=(), kw_only=True)
    hidden_columns: Collection[int] = field(default=(), kw_only=True)

    @classmethod
    def of(cls, columns: list[Cells], first_row: int, widths: Ints, progress: Progress = SILENT) -> "Grid":
        trimmed: list[Flags | None] = [None] * len(columns)
        is_wide = is_short_and_wide(len(widths), len(columns))
        if not is_wide or _may_be_padded(pa.concat_arrays([cells.values for cells in columns])):
            done = in_parallel(trim_cells, columns, progress, worthwhile=len(widths) > 20_000)
            columns, trimmed = map(list, zip(*done, strict=True))
        filled = np.full(len(widths), len(columns), np.int32)
        for cells in columns:
            if cells.values.null_count:
                filled -= arrow.flags(cells.values.is_null())
        return cls(columns, first_row, widths, filled, trimmed)

    def __len__(self) -> int:
        return len(self.filled)

    def rows(self, indices: Ints | list[int]) -> list[list[str]]:
        wanted = np.asarray(indices, np.intp)
        if len(wanted) and wanted.min() >= 0 and wanted.max() < min(len(self), _TOP_ROWS):
            return [list(self._top[index]) for index in wanted.tolist()]
        return as_rows(cells.values.take(wanted).to_pylist() for cells in self.columns)

    @cached_property
    def _top(self) -> list[list[str]]:
        """Cache the first rows, since they are read again and again, at the cost of a call per column."""
        return as_rows(cells.values.slice(0, _TOP_ROWS).to_pylist() for cells in self.columns)

    def holds(self, position: int, text: str, among: Ints) -> bool:
        """Return whether any of these rows has the text in this column."""
        return bool(arrow.flags(pc.equal(self.columns[position].values, text))[among].any())

    def row_text(self, index: int) -> str:
        return " | ".join(filter(None, self.rows([index])[0]))

    def row_numbers(self, indices: Ints) -> ShortList:
        """Return the numbers that these rows have in the file, for a note."""
        return ShortList.of(indices + self.first_row)

    def select(self, positions: Mapping[str, int], body: Ints, progress: Progress) -> Mapping[str, Cells]:
        """Return the rows `body` of these columns, by name."""
        select = partial(self.select_column, body=body)
        columns = in_parallel(select, list(positions.values()), progress, worthwhile=len(body) > 20_000)
        return dict(zip(positions, columns, strict=True))

    def select_column(self, position: int, body: Ints) -> Cells:
        cells = self.columns[position]
        first = int(body[0])
        is_contiguous = int(body[-1]) - first + 1 == len(body)
        values = cells.values.slice(first, len(body)) if is_contiguous else cells.values.take(body)
        stored = None if cells.stored_numbers is None else cells.stored_numbers[body]
        return Cells(values, stored, metadata=cells.metadata)


def as_rows(columns: Iterable[Iterable[str | None]]) -> list[list[str]]:
    return [[cell or "" for cell in row] for row in zip(*columns, strict=True)]


def _may_be_padded(values: pa.Array) -> bool:
    # As signed bytes, both spaces and everything beyond ASCII are at most 32.
    characters = arrow.raw_bytes(values).view(np.int8)
    if characters.min(initial=127) > 32:
        return False
    ends = arrow.cell_ends(values)
    # Most spaces are inside the cells, as between a date and its time.
    is_plain = all(characters.take(places, mode="clip").min() > 32 for places in (ends[:-1], ends[1:] - 1))
    return not is_plain or np.count_nonzero(ends[1:] == ends[:-1]) > values.null_count


def trim_cells(cells: Cells) -> tuple[Cells, Flags | None]:
    if not _may_be_padded(cells.values):
        return cells, None
    values = pc.utf8_trim(cells.values, _PADDING)
    changed = arrow.flags(pc.not_equal(pc.binary_length(values), pc.binary_length(cells.values)))
    empty = arrow.flags(pc.equal(values, ""))
    return replace(cells, values=arrow.with_nulls(values, empty)), changed & ~empty
