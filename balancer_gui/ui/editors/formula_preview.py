"""What a formula gives on a stage, or what is wrong with it, in a line."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from ...api.context import Context
from ...api.errors import Refusal
from ...api.formulas.formula import Formula
from ...api.formulas.mistakes import FormulaMistake
from ...api.phrases import counted, rounded, shortened
from ...api.preparing.batch import Batch
from ...engine.stages.batches import ColumnsIn, column_in
from ...engine.stages.block import Block
from ...engine.stages.lookup import shown
from ...engine.stages.stage import Stage
from ...numerics.progress import Progress

_FIRST_ROWS = 5


@dataclass(frozen=True)
class FormulaPreview:
    text: str = ""
    is_mistake: bool = False
    place: tuple[int, int] | None = None


def preview_of(text: str, stage: Stage, progress: Progress) -> FormulaPreview:
    formula, context = Formula(text), Context(progress=progress)
    blocks = [stage.real, *filter(len, (stage.test, stage.new))]
    try:
        names = formula.reads(ColumnsIn(stage, stage.real))
        parts = [formula.values(_batch(stage, block, names), context) for block in blocks]
    except FormulaMistake as mistake:
        return FormulaPreview(str(mistake), True, (mistake.start, mistake.end))
    except Refusal as refusal:
        return FormulaPreview(str(refusal), True)
    return FormulaPreview(_summary(parts))


def _batch(stage: Stage, block: Block, names: list[str]) -> Batch:
    return Batch(
        len(block), (), {name: column_in(stage, block, name) for name in names if name in stage.columns}
    )


def _summary(parts: list[pa.Array]) -> str:
    rows, gaps = sum(map(len, parts)), sum(part.null_count for part in parts)
    if not rows:
        return "The table has no rows at this step."
    first = parts[0][:_FIRST_ROWS]
    if pa.types.is_floating(first.type):
        cells = ["" if value is None else rounded(value, 5) for value in first.to_pylist()]
    else:
        cells = shown(pa.chunked_array([first]))
    lines = ["First rows: " + "; ".join(shortened(cell, 20) or "(empty)" for cell in cells)]
    if pa.types.is_boolean(first.type):
        true = sum(pc.sum(part, min_count=0).as_py() for part in parts if part.type == first.type)
        empty = f", and empty for {gaps:,}" if gaps else ""
        lines.insert(0, f"True for {true:,} of {counted(rows, 'row')}{empty}.")
    elif gaps:
        lines.append(f"Empty for {gaps:,} of {counted(rows, 'row')}.")
    return "\n".join(lines)
