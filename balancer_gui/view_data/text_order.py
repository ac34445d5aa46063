"""Makes keys that let Arrow sort a column of text in the locale's alphabetical order."""

import sys
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..messages import alphabetical
from ..numerics import arrow
from ..numerics.arrays import Ints

_MOST_COMPARED = 5_000
_CHARACTERS_AT_ONCE = 1_000_000


def alphabetical_keys(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return a key for each cell. A missing cell has a missing key."""
    # The first rows of an ID column are enough to show that it has too many values.
    if len(pc.unique(cells[: 4 * _MOST_COMPARED])) <= _MOST_COMPARED:
        distinct = pc.unique(cells).drop_null()
        if len(distinct) <= _MOST_COMPARED:
            return pc.index_in(cells, pa.array(sorted(distinct.to_pylist(), key=alphabetical), cells.type))
    return _keys_by_character(cells.cast(arrow.TEXT))


def _keys_by_character(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Ask the locale only for the order of the characters. Comparing a million texts takes it many seconds.

    A key is the text's letters, then their accents, and then their case. Rules for several letters at
    once, such as Czech "ch" after "h", are not followed.
    """
    is_used = np.zeros(sys.maxunicode + 1, bool)
    for part in _parts(cells):
        is_used[_code_points(part)] = True
    characters = sorted(map(chr, np.flatnonzero(is_used)), key=alphabetical)
    letters = _ranks(characters, "9", "0")
    accents = _ranks(characters, "é", "e")
    cases = _ranks(characters, "", "")
    separator = pa.scalar(bytes(letters.itemsize), pa.large_binary())
    keys = []
    for part in _parts(cells):
        points = _code_points(part)
        ends = np.cumsum(np.asarray(pc.utf8_length(part).fill_null(0))) * letters.itemsize
        offsets = pa.py_buffer(np.append(0, ends))
        buffers = [pa.py_buffer(ranks.take(points).view(np.uint8)) for ranks in (letters, accents, cases)]
        levels = [pa.Array.from_buffers(separator.type, len(part), [None, offsets, data]) for data in buffers]
        keys.append(pc.if_else(part.is_valid(), pc.binary_join_element_wise(*levels, separator), None))
    return pa.chunked_array([pa.concat_arrays(keys)])


def _ranks(characters: list[str], late_ending: str, early_ending: str) -> Ints:
    """Return each code point's rank, as big-endian bytes.

    Two characters share a rank if they differ less than the endings do, so that the endings decide the order.
    """
    rises = [
        alphabetical(first + late_ending) < alphabetical(second + early_ending)
        for first, second in pairwise(characters)
    ]
    ranks = np.zeros(sys.maxunicode + 1, np.min_scalar_type(len(characters)).newbyteorder(">"))
    ranks[list(map(ord, characters))] = np.cumsum([1, *rises])
    return ranks


def _parts(cells: pa.ChunkedArray) -> Iterator[pa.Array]:
    """Split the cells, since decoding them all at once would hold up the window."""
    rows = max(_CHARACTERS_AT_ONCE * len(cells) // cells.nbytes, 1)
    for start in range(0, len(cells), rows):
        yield cells[start : start + rows].combine_chunks()


def _code_points(cells: pa.Array) -> Ints:
    texts = pa.LargeListArray.from_arrays([0, len(cells)], cells.fill_null(""))
    joined = pc.binary_join(texts, pa.scalar("", arrow.TEXT))[0].as_py()
    return np.frombuffer(joined.encode("utf-32-le"), "<u4")
