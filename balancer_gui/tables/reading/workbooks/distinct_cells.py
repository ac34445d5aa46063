"""A short cut for large xlsx sheets: calamine is shown each distinct cell once, and no plain number at all.

It still decides what a cell means, such as a date or a shared string. Tests hold this to its reading of
the whole sheet.
"""

import io
import re
import zipfile
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineSheet, CalamineWorkbook

from ....numerics import arrow
from ....numerics.arrays import Floats, Ints, places_when_parted
from ....numerics.progress import Progress
from ... import limits
from ...cell_places import column_letters
from .cell_block import CELL_START, CellBlock
from .sheet_cells import SheetCells

LEAST_BYTES = 2**20
"""Of a sheet's XML. Calamine reads a smaller one as soon."""
MOST_SHOWN = 1 / 3
"""If calamine must see more of the cells, as where most are formulas, the short cut only costs memory."""
TRIAL_CELLS = 60_000
"""A wide header alone is no reason to give up."""

_STYLES = 300
"""A number in a later style is left to calamine."""
_WIDTH = 500
"""Of a stand-in sheet."""
_XML = pa.large_binary()


@dataclass(frozen=True, eq=False)
class _KeptBlock:
    """A block's cells. Their codes count through the numbers, and then through the others."""

    rows: Ints
    columns: Ints
    codes: Ints
    numbers: Floats
    others: pa.Array


class DistinctCells:
    def __init__(self, archive: zipfile.ZipFile, name: str, part: str) -> None:
        self._archive, self._name, self._part = archive, name, part
        self._kept: list[_KeptBlock] = []
        self._before = self._after = b""
        self._cells = self._shown = 0
        self._has_given_up = archive.getinfo(part).file_size < LEAST_BYTES

    def add(self, block: CellBlock | None) -> None:
        if block is None or self._has_given_up or self._shown > MOST_SHOWN * max(self._cells, TRIAL_CELLS):
            self._has_given_up, self._kept = True, []
            return
        is_number = arrow.matches(contents := block.contents.dictionary, self._plain_number)
        ends = pc.list_element(pc.split_pattern(contents.filter(is_number), ">", max_splits=2), 2)
        numbers = arrow.floats(pc.ascii_rtrim(ends.cast(arrow.TEXT), "</vc>"))
        codes = places_when_parted(is_number).astype(np.int32)[np.asarray(block.contents.indices)]
        self._kept.append(_KeptBlock(block.rows, block.columns, codes, numbers, contents.filter(~is_number)))
        self._before, self._after = self._before or block.before, block.after
        self._cells += len(codes)
        self._shown += len(contents) - len(numbers)

    def sheet(self, progress: Progress) -> SheetCells | None:
        """None means that it is left to calamine."""
        kept, self._kept = [one for one in self._kept if len(one.rows)], []
        if not kept:
            return None
        rows, columns = (np.concatenate([getattr(one, side) for one in kept]) for side in ("rows", "columns"))
        top, left, width = int(rows[0]), int(columns.min()), int(np.ptp(columns)) + 1
        if width > limits.COLUMNS or (np.diff(rows.astype(np.int64) << 16 | columns) <= 0).any():
            return None
        progress(0.2)
        others = pa.concat_arrays([one.others for one in kept]).dictionary_encode()
        sheet = self._stand_in(others.dictionary, self._before, self._after, "workbook|styles|strings")
        progress(0.8)
        told = ["", *_values(sheet)[: len(others.dictionary)]]
        values = np.concatenate([np.array(told, object), *(one.numbers for one in kept)])
        grid, first_number = np.zeros((width, rows[-1] - top + 1), np.int32), len(told)
        other_places = np.split(np.asarray(others.indices) + 1, np.cumsum([len(one.others) for one in kept]))
        for one, of_others in zip(kept, other_places, strict=False):
            places = np.concatenate([first_number + np.arange(len(one.numbers)), of_others])
            grid[one.columns - left, one.rows - top] = places[one.codes]
            first_number += len(one.numbers)
        # Whether an edge with nothing to show belongs to the sheet is for calamine to say.
        if any((values[edge] == "").all() for edge in (grid[0], grid[-1], grid[:, 0], grid[:, -1])):
            return None
        return SheetCells((top, left), values, grid, sheet.merged_cell_ranges or ())

    @cached_property
    def _plain_number(self) -> str:
        """The pattern of a number in no style, or in one that calamine takes for no date."""
        probes = pa.array([b'" s="%d"><v>1.5</v></c>' % style for style in range(_STYLES)], _XML)
        sheet = self._stand_in(
            probes, b"<worksheet><sheetData>", b"</sheetData></worksheet>", "workbook|styles"
        )
        styles = "|".join(f' s="{style}"' for style, value in enumerate(_values(sheet)) if value == 1.5)
        return rf'^"(?:{styles})?(?: t="n")?><v>-?\d{{1,20}}(?:\.\d+)?(?:[eE][+-]?\d\d?)?</v></c>$'

    def _stand_in(self, contents: pa.Array, before: bytes, after: bytes, needed: str) -> CalamineSheet:
        """The sheet with these cells, row after row, in a workbook that has only the `needed` parts."""
        rows, columns = np.divmod(np.arange(len(contents)), _WIDTH)
        letters = pa.array([CELL_START + column_letters(at) for at in range(_WIDTH)], _XML).take(columns)
        numbers = pa.array(rows + 1).cast(arrow.TEXT).cast(_XML)
        cells = arrow.raw_bytes(pc.binary_join_element_wise(letters, numbers, contents, pa.scalar(b"", _XML)))
        corner = f'{CELL_START}{column_letters(_WIDTH - 1)}{len(contents) // _WIDTH + 2}"><v>0</v></c>'
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as copy:
            copy.writestr(
                self._part, b"".join([before, b"<row>", cells.data, corner.encode(), b"</row>", after])
            )
            for part in set(self._archive.namelist()) - {self._part}:
                if re.search(rf"(?i)(?:{needed})[^/]*$|^_rels/|^\[", part):
                    copy.writestr(part, self._archive.read(part))
        packed.seek(0)
        return CalamineWorkbook.from_filelike(packed).get_sheet_by_name(self._name, load_merged_cells=True)


def _values(stand_in: CalamineSheet) -> list[Any]:
    """The cell in its far corner keeps calamine from leaving out empty ones."""
    return list(chain.from_iterable(stand_in.to_python(skip_empty_area=False)))
