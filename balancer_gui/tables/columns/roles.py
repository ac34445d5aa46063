"""Guessing which columns are features, which are only carried along, and which is the target."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ...api.notes import Note
from ...api.preparing.batch import NUMERIC
from ...numerics import arrow
from .names import names_a_serial, names_a_target, names_an_id, provenance_name
from .source_column import SourceColumn

_CARRIED = {
    "provenance": "Column {columns} was added by an export, and would give the class away. "
    "It is carried along, and is empty in new rows.",
    "dates": "Column {columns} holds dates. It is carried along, and is empty in new rows.",
    "text": "Column {columns} holds IDs or free text. It is carried along, and is empty in new rows.",
    "id_name": "Column {columns} holds IDs, going by its name. "
    "It is carried along, and is empty in new rows.",
    "id_length": "Column {columns} holds IDs, going by their length. "
    "It is carried along, and is empty in new rows.",
    "row_count": "Column {columns} holds a count of the rows. It is carried along, and is empty in new rows.",
}


def carried_note(name: str, reason: str) -> Note:
    """`reason` is what `reason_to_carry` gave."""
    return Note.of(
        "column_carried",
        _CARRIED[reason],
        columns=[name],
        merged="{notes} columns hold IDs, dates, free text or provenance: {columns}. "
        "They are carried along, and are empty in new rows.",
    )


def reason_to_carry(column: SourceColumn, numeric_columns: int) -> str | None:
    """Why the column should take no part in any arithmetic, if it should not."""
    if provenance_name(column.name):
        return "provenance"
    if column.kind in ("text", "date"):
        return "dates" if column.kind == "date" else "text"
    if column.kind == "number" or column.filled < 2:
        return None
    if names_an_id(column.name) and len(column.levels) > 2:
        return "id_name"
    if names_a_serial(column.name) and len(column.levels) > 0.9 * column.filled:
        return "id_name"
    if column.kind not in NUMERIC:
        return None
    numbers = arrow.floats(column.values)
    if pa.types.is_integer(column.values.type) and np.nanmax(np.abs(numbers)) >= 2**53:
        return "id_length"
    starts = (0, 1) if re.fullmatch(r"column_1(_\d+)?", column.name) else (1,)
    if (
        numeric_columns > 1
        and len(numbers) >= 5
        and numbers[0] in starts
        and (numbers[1:] == numbers[:-1] + 1).all()
    ):
        return "row_count"
    return None


def likely_target(candidates: Sequence[SourceColumn], last: str) -> SourceColumn | None:
    """Tables usually name their target, or put it last or first."""
    for column in reversed(candidates):
        if names_a_target(column.name) and _has_classes(column, most=50, of_numbers=True):
            return column
    fitting = [
        column for column in candidates if _has_classes(column, most=20, of_numbers=column.name == last)
    ]
    if fitting and fitting[-1].name == last:
        return fitting[-1]
    two_classes = [column for column in fitting if len(column.levels) == 2]
    if two_classes:
        return min(reversed(two_classes), key=lambda column: int(column.levels.counts.min()))
    return fitting[-1] if fitting else None


def _has_classes(column: SourceColumn, most: int, of_numbers: bool) -> bool:
    if column.kind == "integer" and of_numbers:
        return 2 <= len(column.levels) <= min(most // 2, column.filled // 3)
    return column.kind == "category" and 2 <= len(column.levels) <= min(most, column.filled - 1)
