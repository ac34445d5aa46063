"""Guesses from a column's values whether it holds numbers, integers, categories, dates or free text."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...batches.batch import Kind
from ...numerics import arrow
from .dates.date_formats import holds_dates

_MOST_OPTIONS = 30
FEWEST_IDS = 30
"""A column of fewer codes that repeat is a category, and not an ID."""


def can_be_grouped(values: pa.Array) -> bool:
    is_other_scalar = pa.types.is_boolean(values.type) or pa.types.is_temporal(values.type)
    return arrow.is_text(values) or arrow.is_numeric(values) or is_other_scalar


def are_few_codes(values: pa.Array) -> bool:
    if len(values) > 1000 and pc.count_distinct(values[:1000]).as_py() >= FEWEST_IDS:
        return False  # Counting a million IDs is slow.
    count = pc.count_distinct(values).as_py()
    return 2 <= count < FEWEST_IDS and 2 * count <= len(values) - values.null_count


def is_a_numbered_tick_box(values: pa.Array) -> bool:
    """Recognise a survey's tick box: the option's number where it was ticked, and nothing elsewhere."""
    if not values.null_count:
        return False
    ends = pc.min_max(values).as_py()
    return bool(ends["min"] == ends["max"] and 1 <= ends["max"] <= _MOST_OPTIONS)


def has_fractions(values: pa.Array) -> bool:
    if len(values) and isinstance(first := values[0].as_py(), float) and first % 1 > 0:
        return True
    with np.errstate(invalid="ignore"):  # A file may hold a signalling NaN.
        return any((part > np.floor(part)).any() for part in map(arrow.floats, (values[:100], values)))


def kind_of_numbers(values: pa.Array) -> Kind:
    if pa.types.is_integer(values.type):
        return "category" if pc.min_max(values).as_py() == {"min": 0, "max": 1} else "integer"
    if has_fractions(values):
        return "number"
    numbers = arrow.floats(values)
    finite = numbers[np.isfinite(numbers)]
    if not len(finite) or np.abs(finite).max() > 2**53:
        return "number"
    return "category" if np.nanmin(numbers) == 0 and np.nanmax(numbers) == 1 else "integer"


def kind_of_non_numbers(values: pa.Array, count_levels: Callable[[], int] | None = None) -> Kind:
    """`count_levels` also sorts them, which a category needs anyway. It is used if the first cells repeat."""
    if pa.types.is_boolean(values.type):
        return "category"
    if not arrow.is_text(values):
        return "date" if pa.types.is_temporal(values.type) else "text"
    if holds_dates(values):
        return "date"
    filled = len(values) - values.null_count
    if count_levels and len(values) > 1000 and pc.count_distinct(values[:1000]).as_py() < 500:
        distinct = count_levels()
    else:
        distinct = pc.count_distinct(values).as_py()
    mostly_different = distinct > filled * (0.9 if filled <= 100 else 0.5) and filled >= 5
    wordy = distinct > 50 and pc.mean(pc.utf8_length(values)).as_py() > 60
    return "text" if mostly_different or wordy or not filled else "category"
