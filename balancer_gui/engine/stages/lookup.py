"""Finding rows by id, and showing their cells."""

import numpy as np
import pyarrow as pa

from ...numerics.arrays import NONE, Ints
from ...tables.columns.cell_text import as_text
from ..output.export import column_of
from .stage import PARTS, Block, Stage


def part_codes(stage: Stage, ids: Ints) -> Ints:
    """For each id, the position in PARTS of the block that holds it, or -1."""
    codes = np.full(len(ids), NONE, np.int8)
    for code, part in enumerate(PARTS):
        codes[_found(stage.block(part), ids)[0]] = code
    return codes


def gather(stage: Stage, ids: Ints) -> Block:
    """These rows in this order, from whichever blocks hold them. Unknown ids are left out."""
    blocks = [stage.block(part) for part in PARTS]
    asked, held = zip(*(_found(block, ids) for block in blocks), strict=True)
    rows = Block.join([block.take(positions) for block, positions in zip(blocks, held, strict=True)])
    return rows.take(np.argsort(np.concatenate(asked), kind="stable"))


def cells_of(stage: Stage, rows: Block, name: str) -> pa.ChunkedArray:
    """One column of a block that may mix real and new rows."""
    is_new = rows.ids >= len(stage.table)
    if is_new.all() or not is_new.any():
        return column_of(stage, [rows], name)
    cells = column_of(stage, [rows.where(~is_new), rows.where(is_new)], name)
    return cells.take(np.argsort(np.argsort(is_new, kind="stable")))


def shown(cells: pa.ChunkedArray) -> list[str]:
    """Cells as they read on screen, where ten digits are plenty."""
    if pa.types.is_floating(cells.type):
        return ["" if v is None or v != v else f"{v:.10g}" for v in cells.to_pylist()]
    return [text or "" for chunk in cells.chunks for text in as_text(chunk).to_pylist()]


def _found(block: Block, ids: Ints) -> tuple[Ints, Ints]:
    """Which of the ids the block holds, and where."""
    if not len(block):
        return block.ids, block.ids
    places = np.minimum(np.searchsorted(block.ids, ids), len(block) - 1)
    asked = np.flatnonzero(block.ids[places] == ids)
    return asked, places[asked]
