"""Rows that a spreadsheet took for one cell each, and so wrapped whole in quotes when it saved them."""

import csv
import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ....numerics import arrow
from ....numerics.arrays import Flags
from ...columns.numbers import looks_like_number
from ...sheet import Cells
from ..layout.grid import Grid
from .separators import find_separator, sample_lines

_WRAPPED = re.compile(r'(?m)^"((?:[^"\r\n]|"")*+)";*\r?$')


def unwrapped_head(head: str) -> str:
    """The start of a text without the wrapping, if that leaves rows of one width. Otherwise as it is."""
    if not _WRAPPED.match(head):
        return head
    bare = _WRAPPED.sub(lambda line: line[1].replace('""', '"'), head[: 2**16])
    lines = sample_lines(bare)[: -1 if len(head) > 2**16 else None]
    separator = find_separator(lines) if len(lines) > 1 else None
    if separator in (None, " ") or len({line.count(str(separator)) for line in lines}) > 1:
        return head
    return bare if all(_may_be_a_row(line, str(separator)) for line in lines) else head


def unwrapped(grid: Grid, separator: str, width: int) -> Grid:
    lone = np.flatnonzero(grid.filled == 1) if width > 1 else np.empty(0, np.intp)
    texts = grid.columns[0].values.take(lone)
    is_wide = arrow.flags(pc.greater_equal(pc.count_substring(texts, separator), width - 1))
    is_wide &= ~arrow.matches(texts, r"[\r\n]")
    rows = {
        index: cells
        for index, text in zip(lone[is_wide].tolist(), texts.filter(is_wide).to_pylist(), strict=True)
        if (grid.widths[index] == 1 or '"' in text)
        and _may_be_a_row(text, separator)
        and len(cells := next(csv.reader([text], delimiter=separator))) == width
    }
    if not rows:
        return grid
    is_wrapped = np.zeros(len(grid), bool)
    is_wrapped[list(rows)] = True
    columns = list(grid.columns)
    for position, values in enumerate(zip(*rows.values(), strict=True)):
        cells = pa.array([value or None for value in values], arrow.TEXT)
        columns[position] = Cells(pc.replace_with_mask(columns[position].values, is_wrapped, cells))
    whole = Grid.of(columns, grid.first_row, np.where(is_wrapped, width, grid.widths))
    trimmed = [_either(*flags) for flags in zip(grid.trimmed, whole.trimmed, strict=True)]
    mended = replace(grid.mended, wrapped_rows=np.flatnonzero(is_wrapped) + grid.first_row)
    return replace(whole, trimmed=trimmed, mended=mended)


def _either(one: Flags | None, other: Flags | None) -> Flags | None:
    return other if one is None else one if other is None else one | other


def _may_be_a_row(text: str, separator: str) -> bool:
    """Unlike a sentence, or a number with a decimal comma."""
    is_number = text.count(separator) == 1 and looks_like_number(text)
    return not is_number and ('"' in text or f"{separator} " not in text)
