"""Writes formulas for the analyst, such as one that matches a clicked cell or cuts a column into bands."""

import math
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..api.formula import Formula
from ..batches.batch import NUMERIC_KINDS, Column
from ..engine.stages.block import sample
from ..engine.stages.cell_values import mixed_block_cells
from ..engine.stages.lookup import gather
from ..engine.stages.preparer_input import column_in
from ..engine.stages.stage import Stage
from ..messages import Refusal
from ..numerics import arrow
from ..numerics.arrays import Floats
from ..numerics.cell_text import as_text
from ..numerics.statistics import finite_values

Constant: TypeAlias = str | float | bool

DATE_PARTS = {"Year": "YEAR", "Month": "MONTH", "Day": "DAY", "Weekday": "WEEKDAY", "Hour": "HOUR"}

_SAMPLE_ROWS = 10_000
_MOST_COMPARED = 50_000


def equals_cell(stage: Stage, name: str, row_id: int) -> str:
    """Return a condition for the rows whose cell in this column is the same as that row's."""
    cells = mixed_block_cells(stage, gather(stage, np.array([row_id]), [name]), name).combine_chunks()
    return _equals(stage, name, _first_constant(cells))


def has_label(stage: Stage, name: str, label: str) -> str:
    """Return a condition for the rows with this label or class."""
    values = stage.columns[name].base.values
    if pa.types.is_boolean(values.type):
        return _equals(stage, name, label.lower() == "true")
    if arrow.is_numeric(values) or stage.columns[name].rescaled:
        for parse in (int, float):
            with suppress(ValueError):
                return _equals(stage, name, parse(label))
    return _equals(stage, name, label)


def starting_condition(stage: Stage, name: str) -> str:
    """Return a condition that splits the rows in two, for the analyst to start from."""
    column = _sampled_column(stage, name)
    reference = Formula.column(name)
    if column.gaps.all():
        return f"ISBLANK({reference})"
    if column.kind in NUMERIC_KINDS and len(numbers := finite_values(column.numbers)):
        middle = _round_quantile(numbers, 0.5, within=0.01)
        return f"{reference} {'>' if middle < numbers.max() else '>='} {Formula.literal(middle)}"
    if column.kind == "date":
        with suppress(Refusal, pa.ArrowException):
            days = column.dates.drop_null().cast(pa.date32(), safe=False).sort()
            return f"{reference} > {Formula.literal(days[(len(days) - 1) // 2].as_py().isoformat())}"
    if column.kind != "category" and column.gaps.any():
        return f"ISBLANK({reference})"
    # The second commonest is the rarer of two, and among many labels it still has rows to learn from.
    commonest = sorted(column.counts, key=lambda label: -column.counts[label])
    return has_label(stage, name, commonest[:2][-1])


def bands_formula(name: str, limits: Sequence[float], labels: Sequence[str]) -> str:
    """Return nested IFs for rising limits and one more label. A value on a limit is in the band above it."""
    formula = Formula.literal(labels[-1])
    for limit, label in reversed(list(zip(limits, labels[:-1], strict=True))):
        below = f"{Formula.column(name)} < {Formula.literal(limit)}"
        formula = f"IF({below}, {Formula.literal(label)}, {formula})"
    return formula


def suggested_limits(stage: Stage, name: str) -> list[float]:
    """Return two round numbers that split a column into three bands, of about one size if they can."""
    numbers = finite_values(_sampled_column(stage, name).numbers)
    if not len(numbers):
        return [0, 1]
    for spread in (numbers, np.unique(numbers)):
        low, high = (_round_quantile(spread, share, within=0.08) for share in (1 / 3, 2 / 3))
        if numbers.min() < low < high:
            return [low, high]
    top = float(numbers.max())
    return [top, top + max(abs(top), 1)]


def _sampled_column(stage: Stage, name: str) -> Column:
    return column_in(stage, sample(stage.real.with_columns([name]), _SAMPLE_ROWS), name)


def needs_exact(stage: Stage, name: str, text: str) -> bool:
    """Return whether `=`, which ignores case, might take other cells of the column for this text."""
    column = stage.columns[name]
    known = column.base.known_levels
    values = column.base.values if known is None else known.values
    if not arrow.is_text(values):
        return False
    if column.kind == "date":  # `=` would read it as a day, which not every spelling allows.
        return True
    if len(values) > _MOST_COMPARED:  # Looking would take too long, and EXACT is never wrong.
        return text.lower() != text.upper()
    wanted = pa.scalar(text, values.type)
    alike = pc.equal(pc.utf8_lower(values), pc.utf8_lower(wanted))
    return bool(arrow.flags(pc.and_(alike, pc.not_equal(values, wanted))).any())


def _equals(stage: Stage, name: str, value: Constant | None) -> str:
    if value is None:
        return f"ISBLANK({Formula.column(name)})"
    if isinstance(value, float) and 2**53 <= abs(value) < math.inf:
        value = int(value)  # A formula takes 2.5e+22 at its word, and the float is only near to that.
    if isinstance(value, str) and needs_exact(stage, name, value):
        return f"EXACT({Formula.column(name)}, {Formula.literal(value)})"
    return f"{Formula.column(name)} = {Formula.literal(value)}"


def _first_constant(cells: pa.Array) -> Constant | None:
    if not len(cells) or pc.is_null(cells, nan_is_null=True)[0].as_py():
        return None
    if not (arrow.is_numeric(cells) or pa.types.is_boolean(cells.type)):
        return as_text(cells)[0].as_py()
    value: Any = cells[0].as_py()
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    return value


def _round_quantile(numbers: Floats, share: float, within: float) -> float:
    """Return the number with the fewest digits among the quantiles that are this near to `share`."""
    low, middle, high = np.quantile(numbers, [share - within, share, share + within], method="lower")
    for digits in range(1, 16):
        if low <= (short := float(f"{middle:.{digits}g}")) <= high:
            return short + 0.0
    return float(middle)
