"""Guessing which columns are features, and which are only carried along."""

import re

import numpy as np
import pyarrow as pa

from ...batches.batch import NUMERIC
from ...messages import Note
from ...numerics import arrow
from ..columns.column_notes import choose, few_far_apart, may_be_times
from ..columns.dates.number_dates import may_be_unix_time
from ..columns.likely_kind import FEWEST_IDS, are_few_codes
from ..columns.names import (
    names_a_moment,
    names_a_serial,
    names_an_entity,
    names_an_id,
    names_an_index,
    provenance_name,
)
from ..columns.source_column import SourceColumn
from .repeated_ids import count_repeated_ids

_MOST_CODES = 12
_CARRIED = {
    "declared": "The file says that column {columns} is not a feature.",
    "weights": "Column {columns} holds the rows' weights, so it is not a feature.",
    "index": "Column {columns} numbers the rows, so it is not a feature.",
    "provenance": "Column {columns} was added by an export and would give the class away, "
    "so it is not a feature.",
    "dates": "Column {columns} holds dates, so it is not a feature.",
    "text": "Column {columns} holds IDs or free text, so it is not a feature.",
    "id_name": "Column {columns} holds IDs, going by its name, so it is not a feature.",
    "id_length": "Column {columns} holds IDs, going by their length, so it is not a feature.",
    "date_name": "Column {columns} holds dates, going by its name, so it is not a feature.",
    "repeated_id": "Column {columns} holds IDs that repeat, so it is not a feature.",
    "row_count": "Column {columns} holds a count of the rows, so it is not a feature.",
}


def carried_note(name: str, reason: str) -> Note:
    """`reason` is what `reason_to_carry` gave."""
    is_doubtful = reason in ("repeated_id", "date_name")
    return Note.of(
        "column_carried",
        _CARRIED[reason],
        columns=[name],
        remedies=[choose(name, "Use it as a feature", role="feature")] if is_doubtful else [],
        merged="{notes} columns hold IDs, dates, free text or provenance, "
        "so they are not features: {columns}.",
    )


def reason_to_carry(column: SourceColumn, numeric_columns: int, has_header: bool) -> str | None:
    """Why the column should take no part in any arithmetic, if it should not."""
    if column.codebook.metadata.is_weight:
        return "weights"
    if provenance_name(column.name):
        return "provenance"
    if column.kind in ("text", "date"):
        return "dates" if column.kind == "date" else "text"
    if column.codebook.metadata.role == "carried":
        return "declared"
    if re.fullmatch(r"__index_level_\d+__", column.name):
        return "index"
    if column.kind == "number" or column.filled < 2:
        return None
    if has_header and _is_an_old_index(column):
        return "index"
    if column.kind == "integer" and names_a_moment(column.name, only_days=True) and _are_long(column):
        return "date_name"
    if count_repeated_ids(column.name, column.kind, column.values) >= FEWEST_IDS:
        return "repeated_id"
    if names_an_id(column.name) and len(column.levels) != 2 and not are_few_codes(column.values):
        return "id_name"
    if names_a_serial(column.name) and len(column.levels) > 0.9 * column.filled:
        return "id_name"
    is_index = has_header and column.name == "column_1"  # As pandas and R write one.
    if (is_index or names_an_entity(column.name)) and len(column.levels) == len(column.values) >= 10:
        return "index" if is_index else "id_name"
    return _reason_in_numbers(column, numeric_columns) if column.kind in NUMERIC else None


def _are_long(column: SourceColumn) -> bool:
    """Return whether most of the numbers are long enough for a date, such as 31012020 or a count of days."""
    return bool(np.nanmedian(arrow.floats(column.values)) >= 10**4)


def _is_an_old_index(column: SourceColumn) -> bool:
    """After rows are filtered, shuffled or stacked, the numbers that pandas or R saved skip and repeat."""
    may_be_real = re.fullmatch(r"column_1|index(_[xy])?|X(\.\d+)?", column.name) is not None
    if not (may_be_real or names_an_index(column.name)) or column.kind != "integer":
        return False
    if not may_be_real:
        return True
    numbers = arrow.floats(column.values)
    if len(numbers) < 10 or not 0 <= numbers[0] < 10:
        return False
    steps = np.diff(numbers)
    return bool((steps > 0).mean() >= 0.9 and np.median(steps) <= 3)


def _reason_in_numbers(column: SourceColumn, numeric_columns: int) -> str | None:
    numbers = arrow.floats(column.values)
    low, high = np.nanmin(numbers), np.nanmax(numbers)
    if pa.types.is_integer(column.values.type) and max(-low, high) >= 2**53:
        return "id_length"
    is_unnamed = re.fullmatch(r"column_1(_\d+)?", column.name) is not None
    may_count = numeric_columns > 1 and len(numbers) >= 5 and numbers[0] in ((0, 1) if is_unnamed else (1,))
    if may_count and (numbers[1:] == numbers[:-1] + 1).all():
        return "row_count"
    if len(numbers) < 30 or column.missing or not np.isfinite(high) or low < 0:
        return None
    is_a_run = (
        numeric_columns > 1 and high - low + 1 == len(numbers) and (low > 2100 or low == 1 or is_unnamed)
    )
    is_one_length = low >= 10**7 and len(f"{low:.0f}") == len(f"{high:.0f}")
    if (is_a_run or is_one_length) and len(column.levels) == len(numbers):
        return "row_count" if is_a_run else "id_length"
    return None


def doubt_about_numbers(column: SourceColumn) -> Note | None:
    """Offer dates for Unix times, or a category for a few whole numbers that may be codes."""
    if column.kind in NUMERIC and may_be_unix_time(column.name, column.values):
        return may_be_times(column.name)
    if column.kind != "integer" or len(np.unique(arrow.floats(column.values[:200]))) > _MOST_CODES + 1:
        return None
    levels = column.levels
    if not 2 <= len(levels) <= min(_MOST_CODES, column.filled // 4):
        return None
    if np.median(np.diff(arrow.floats(levels.values))) < 10 and not names_a_serial(column.name):
        return None
    return few_far_apart(column.name, levels.names)
