"""Finds a stage's rows by id, with their origins and row numbers, and formats their cells for the screen."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ...numerics.arrays import MISSING_CODE, Ints
from ...numerics.cell_text import as_text
from .block import Block
from .stage import PARTS, Stage

ORIGINS = ("real", "synthetic", "copy")


def origin_codes(stage: Stage, ids: Ints) -> Ints:
    """Return each row's position in `ORIGINS`."""
    return (ids >= stage.source_rows).astype(np.int8) + stage.lineage.copies(ids)


def row_numbers(stage: Stage, ids: Ints, *, as_in_file: bool = True) -> Ints:
    """Number the real rows as their file does, which is how notes give them, or else count from 1.

    Synthetic rows go on from the last real one. A removed synthetic row gets -1.
    """
    kept = stage.new.ids
    file_rows = stage.lineage.file_rows
    own, last = (file_rows.take(ids, mode="clip"), file_rows[-1]) if as_in_file else (ids + 1, len(file_rows))
    real = np.where((ids == MISSING_CODE) | (ids >= stage.source_rows), MISSING_CODE, own.astype(np.int64))
    if not len(kept):
        return real
    place = np.minimum(np.searchsorted(kept, ids), len(kept) - 1)
    return np.where(kept[place] == ids, last + place + 1, real)


def part_codes(stage: Stage, ids: Ints) -> Ints:
    """For each id, return the position in `PARTS` of the block that holds it, or -1."""
    codes = np.full(len(ids), MISSING_CODE, np.int8)
    for code, part in enumerate(PARTS):
        codes[_find_ids(stage.block(part), ids)[0]] = code
    return codes


def gather(stage: Stage, ids: Ints, names: Sequence[str] | None = None) -> Block:
    """Return these rows in this order, from whichever blocks hold them. Unknown ids are left out.

    With `names`, the block has only those of the features.
    """
    blocks = [stage.block(part) if names is None else stage.block(part).with_columns(names) for part in PARTS]
    asked, held = zip(*(_find_ids(block, ids) for block in blocks), strict=True)
    rows = Block.join([block.take(positions) for block, positions in zip(blocks, held, strict=True)])
    return rows.take(np.argsort(np.concatenate(asked), kind="stable"))


def cell_texts(cells: pa.ChunkedArray) -> list[str]:
    """Format cells for the screen, where ten digits are plenty."""
    if pa.types.is_floating(cells.type):
        return ["" if value is None or value != value else f"{value:.10g}" for value in cells.to_pylist()]
    return [text or "" for chunk in cells.chunks for text in as_text(chunk).to_pylist()]


def _find_ids(block: Block, ids: Ints) -> tuple[Ints, Ints]:
    """Return which of the ids the block holds, and where."""
    if not len(block):
        return block.ids, block.ids
    places = np.minimum(np.searchsorted(block.ids, ids), len(block) - 1)
    asked = np.flatnonzero(block.ids[places] == ids)
    return asked, places[asked]
