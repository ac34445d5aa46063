"""Asks if a percent sign or decimal mark explains numbers far outside the range saved in a recipe."""

import numpy as np
import pyarrow as pa

from ...messages import Message, Note, Remedy, command_line
from ...numerics import arrow
from ...numerics.arrays import Floats
from ..settings import DecimalMark, SavedColumn
from ..sheet import Cells
from .column_notes import MARK_FLAGS, ColumnNotes, other_mark
from .numbers import EITHER_WAY, parse_numbers
from .source_column import SourceColumn

SCALE_CHANGED = "scale_changed"
_Span = tuple[float, float]
_FAR = 0.5
"""Values are far off beyond this many powers of ten, which is a factor of about three."""


def scale_question(column: SourceColumn, cells: Cells, found: SavedColumn) -> Note | None:
    """Return a question if a percent sign or the other decimal mark would explain far-off values."""
    if found.span is None or not any(found.span) or not arrow.is_numeric(column.values):
        return None
    if not len(numbers := _non_zero(arrow.sample(column.values))):
        return None
    name = column.name
    if _has_percent_changed(numbers, column.codebook.has_percent_signs, found.percent, found.span):
        template = Message(
            "Column {columns} has values such as {example:.10g}, but the recipe expects {low:.10g} to "
            "{high:.10g}. Are they percentages, so that 5 and 5% both mean 0.05?"
        )
        remedies = [_percent_remedy(name, True), _percent_remedy(name, False)]
    elif column.decimal and _other_mark_fits(numbers, cells, column.decimal, found.span):
        template = Message(
            "Column {columns} has values such as {example:.10g}, but the recipe expects {low:.10g} to "
            "{high:.10g}. Does this file use a decimal point or a decimal comma?"
        )
        remedies = [_mark_remedy(name, other_mark(column.decimal)), _mark_remedy(name, column.decimal)]
    else:
        return None
    values = {"example": numbers[0], "low": found.span[0], "high": found.span[1]}
    return ColumnNotes(name).note(SCALE_CHANGED, template, "question", remedies=remedies, **values)


def _non_zero(values: pa.Array) -> Floats:
    numbers = arrow.floats(values)
    return numbers[np.isfinite(numbers) & (numbers != 0)]


def _distance(numbers: Floats, span: _Span) -> float:
    """Return how many powers of ten a typical value lies outside the magnitudes that the span covers."""
    least, greatest = sorted(np.abs(span))
    sizes = np.log10(np.abs(numbers))
    above = sizes - np.log10(greatest)
    below = np.log10(least) - sizes if span[0] * span[1] > 0 else 0
    return float(np.median(np.maximum(np.maximum(above, below), 0)))


def _fits_better(numbers: Floats, other: Floats, span: _Span) -> bool:
    distance = _distance(numbers, span)
    return distance > _FAR and _distance(other, span) < distance / 2


def _has_percent_changed(numbers: Floats, has_signs: bool, had_signs: bool | None, span: _Span) -> bool:
    greatest = max(map(abs, span))
    if has_signs:  # Shares lie inside a span that starts at 0, so there the distance would not tell.
        return had_signs is False and bool(np.abs(numbers).max() < greatest / 20)
    were_shares = greatest <= 1 if had_signs is None else had_signs
    return were_shares and _fits_better(numbers, numbers / 100, span)


def _other_mark_fits(numbers: Floats, cells: Cells, mark: DecimalMark, span: _Span) -> bool:
    if _distance(numbers, span) <= _FAR:
        return False
    texts = (cells.as_saved() if cells.as_saved else cells).values
    if not arrow.is_text(texts):
        return False
    texts = arrow.sample(texts)
    if not arrow.matches(texts, EITHER_WAY.strip("^$")).any():
        return False
    other = parse_numbers(texts, other_mark(mark))
    return not len(other.unparsed) and _fits_better(numbers, _non_zero(other.values), span)


def _percent_remedy(name: str, percent: bool) -> Remedy:
    flag = command_line("--percent", f"{name}={'yes' if percent else 'no'}")
    label = Message("Read 5 as 0.05" if percent else "Read 5 as 5")
    return Remedy(label, lambda settings: settings.with_checked_scale(name, percent=percent), flag)


def _mark_remedy(name: str, mark: DecimalMark) -> Remedy:
    flag = command_line("--decimal", f"{name}={MARK_FLAGS[mark]}")
    label = Message("Use a decimal point" if mark == "." else "Use a decimal comma")
    return Remedy(label, lambda settings: settings.with_checked_scale(name, decimal=mark), flag)
