"""A short cut for xlsx sheets: calamine is shown each distinct cell once, and no plain number at all.

It still decides what a cell means, such as a date or a shared string. Tests hold this to its reading of
the whole sheet.
"""

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from python_calamine import CalamineSheet, CalamineWorkbook

from ....numerics import arrow
from ....numerics.arrays import Flags, Ints
from ....numerics.parallel import in_parallel
from ....numerics.progress import Progress
from ... import limits
from ...cell_places import column_letters
from .cell_block import CELL_START, CellBlock
from .sheet_cells import Place, SheetCells
from .xlsx_cells import formats_by_style, part_of

_WIDTH = 500
"""Of the stand-in sheet."""
_MOST_STYLES = 300
_SHARED_PART = re.compile(r"(?:workbook|styles|strings)[^/]*$|\.rels$|^\[", re.IGNORECASE)
_NEVER_A_DATE = re.compile(r"general|[0#,.% ]*", re.IGNORECASE)


def by_short_cut(
    archive: zipfile.ZipFile, name: str, blocks: Sequence[CellBlock], progress: Progress
) -> SheetCells | None:
    """None means that the sheet is left to calamine."""
    rows, columns = (np.concatenate([getattr(one, side) for one in blocks]) for side in ("rows", "columns"))
    if not len(rows) or (np.diff(rows.astype(np.int64) << 16 | columns) <= 0).any():
        return None
    top, left, width = int(rows[0]), int(columns.min()), int(np.ptp(columns)) + 1
    limits.check_width(width)
    values, codes, merged = _values(archive, name, blocks, progress)
    grid = np.full((width, rows[-1] - top + 1), len(values) - 1, np.int32)
    grid[columns - left, rows - top] = codes
    # Whether an edge with nothing to show belongs to the sheet is for calamine to say.
    if any((values[edge] == "").all() for edge in (grid[0], grid[-1], grid[:, 0], grid[:, -1])):
        return None
    return SheetCells((top, left), values, grid, merged)


def _values(
    archive: zipfile.ZipFile, name: str, blocks: Sequence[CellBlock], progress: Progress
) -> tuple[NDArray[Any], Ints, Sequence[tuple[Place, Place]]]:
    """They end with an empty one. Also each cell's position among them, and the merged stretches."""
    pattern = _plain_number(formats_by_style(archive))

    def numbers_in(block: CellBlock) -> tuple[Flags, pa.Array]:
        is_number = arrow.matches(contents := block.contents.dictionary, pattern)
        ends = pc.list_element(pc.split_pattern(contents.filter(is_number), ">", max_splits=2), 2)
        return is_number, pc.ascii_rtrim(ends.cast(arrow.TEXT), "</vc>").cast(pa.float64())

    flags, numbers = zip(*in_parallel(numbers_in, blocks, progress.part(0, 0.5)), strict=True)
    is_number = np.concatenate(flags)
    others = (
        pa.concat_arrays([one.contents.dictionary for one in blocks]).filter(~is_number).dictionary_encode()
    )
    progress(0.6)
    sheet = _stand_in(archive, name, blocks[0].before, others.dictionary, blocks[-1].after)
    progress(0.9)
    told = list(chain.from_iterable(sheet.to_python(skip_empty_area=False)))[: len(others.dictionary)]
    values = np.concatenate(
        [*(arrow.floats(one).astype(object) for one in numbers), np.array([*told, ""], object)]
    )
    places = np.cumsum(is_number) - 1
    places[~is_number] = np.count_nonzero(is_number) + np.asarray(others.indices)
    starts = np.cumsum([0, *map(len, flags)])
    codes = [
        places[start + np.asarray(one.contents.indices)] for start, one in zip(starts, blocks, strict=False)
    ]
    return values, np.concatenate(codes), sheet.merged_cell_ranges or ()


def _plain_number(formats: Mapping[bytes, str]) -> str:
    plain = [style.decode() for style, code in formats.items() if _NEVER_A_DATE.fullmatch(code)]
    styles = "|".join(plain[:_MOST_STYLES])
    return rf'^"(?: s="(?:{styles})")?(?: t="n")?><v>-?\d{{1,20}}(?:\.\d+)?(?:[eE][+-]?\d\d?)?</v></c>$'


def _stand_in(
    archive: zipfile.ZipFile, name: str, before: bytes, contents: pa.Array, after: bytes
) -> CalamineSheet:
    """The sheet with these cells for its own, row after row, and one more to mark its far corner."""
    rows, columns = np.divmod(np.arange(len(contents)), _WIDTH)
    letters = pa.array([CELL_START + column_letters(at) for at in range(_WIDTH)], pa.large_binary())
    numbers = pa.array(rows + 1).cast(arrow.TEXT).cast(pa.large_binary())
    cells = pc.binary_join_element_wise(
        letters.take(columns), numbers, contents, pa.scalar(b"", pa.large_binary())
    )
    corner = f'{CELL_START}{column_letters(_WIDTH - 1)}{len(contents) // _WIDTH + 2}"><v>0</v></c>'.encode()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as copy:
        copy.writestr(
            own := str(part_of(archive, name)),
            b"".join([before, b"<row>", arrow.raw_bytes(cells).data, corner, b"</row>", after]),
        )
        for part in set(archive.namelist()) - {own}:
            if _SHARED_PART.search(part):
                copy.writestr(part, archive.read(part))
    packed.seek(0)
    return CalamineWorkbook.from_filelike(packed).get_sheet_by_name(name)
