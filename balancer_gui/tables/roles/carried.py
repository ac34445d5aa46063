"""Guesses which columns are carried (kept, but not used by methods), such as IDs, dates and free text.

It also counts repeated IDs, and notes numeric features that may really be codes or Unix times.
"""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...batches.batch import NUMERIC_KINDS, Kind
from ...messages import Message, Note
from ...numerics import arrow
from ...numerics.arrays import Ints
from ...numerics.levels import Levels, comparable
from ...numerics.statistics import sample_positions
from ..columns import names
from ..columns.column_notes import AS_CATEGORY, NON_ANSWERS, ColumnNotes, column_remedy
from ..columns.dates.number_dates import may_be_unix_time
from ..columns.likely_kind import FEWEST_IDS, are_few_codes
from ..columns.source_column import SourceColumn

_LEAST_REPEATING = 0.01
"""At least this share of the rows must have the same ID as another row."""
_CODE = r"^(?:\S*\d\S*\d\S*|\S+@\S+)$"
_SAMPLE = 20_000
_FEWEST_NAMED_IDS = 10
"""So few IDs would count as a category, but a name such as 'patient' shows that they group the rows."""
_MOST_CODES = 12
_ABOUT_MISSING = (NON_ANSWERS, "made_missing", "missing_not_found", "missing_both_ways", "declared_missing")
_REASONS = {
    "declared": Message("Column {columns} is not used, because the file says that it is not a feature."),
    "weights": Message("Column {columns} is not used, because it contains row weights."),
    "index": Message("Column {columns} is not used, because it contains row numbers."),
    "provenance": Message(
        "Column {columns} is not used, because an earlier export added it and it could reveal the class."
    ),
    "dates": Message("Column {columns} is not used, because it contains dates."),
    "text": Message("Column {columns} is not used, because it contains IDs or free text."),
    "id_name": Message("Column {columns} is not used, because its name suggests that it contains IDs."),
    "id_length": Message("Column {columns} is not used, because its long numbers look like IDs."),
    "date_name": Message("Column {columns} is not used, because its name suggests that it contains dates."),
    "repeated_id": Message("Column {columns} is not used, because it contains repeated IDs."),
    "row_count": Message("Column {columns} is not used, because its values look like row numbers."),
}


def carried_notes(column: SourceColumn, reason: str) -> list[Note]:
    """Explain the result of `reason_to_carry`, unless the column is empty or has a note that explains it."""
    if not column.filled or any(note.kind not in _ABOUT_MISSING for note in column.notes):
        return []
    use_it = column_remedy(column.name, Message("Use as a feature"), role="feature")
    note = ColumnNotes(column.name).note(
        "column_carried",
        _REASONS[reason],
        remedies=[use_it] if reason in ("repeated_id", "date_name") else [],
        merged="{notes} columns are not used, because they contain data such as IDs, dates or free text: "
        "{columns}.",
    )
    return [note]


def reason_to_carry(
    column: SourceColumn, numeric_columns: int, has_header: bool, starts: Sequence[int] = ()
) -> str | None:
    """Return why the column should not be a feature, if there is a reason. A stacked file `starts` anew."""
    if column.codebook.metadata.is_weight:
        return "weights"
    if names.provenance_name(column.name):
        return "provenance"
    if column.kind in ("text", "date"):
        return "dates" if column.kind == "date" else "text"
    if column.codebook.metadata.role == "carried":
        return "declared"
    if re.fullmatch(r"__index_level_\d+__", column.name):
        return "index"
    if column.kind == "number" or column.filled < 2:
        return None
    if has_header and _is_saved_index(column):
        return "index"
    reason = _reason_in_name(column, has_header)
    return reason or (
        _reason_in_numbers(column, numeric_columns, starts) if column.kind in NUMERIC_KINDS else None
    )


def _reason_in_name(column: SourceColumn, has_header: bool) -> str | None:
    """Return the reason that the column's name suggests, if its values confirm it."""
    name = column.name
    has_date_name = column.kind == "integer" and names.names_a_moment(name, only_days=True)
    # A date such as 31012020, or a count of days, has at least five digits.
    if has_date_name and np.nanmedian(arrow.floats(column.values)) >= 10**4:
        return "date_name"
    if count_repeated_ids(name, column.kind, column.values) >= FEWEST_IDS:
        return "repeated_id"
    if names.names_an_id(name) and not _is_a_pair(column) and not are_few_codes(column.values):
        return "id_name"
    if names.names_a_serial(name) and len(column.levels) > 0.9 * column.filled:
        return "id_name"
    is_index = has_header and name == "column_1"  # pandas and R write their index without a name.
    if (is_index or names.names_an_entity(name)) and len(column.levels) == len(column.values) >= 10:
        return "index" if is_index else "id_name"
    return None


def _is_a_pair(column: SourceColumn) -> bool:
    """Return whether it has two values. Its first cells mostly settle that without sorting all of them."""
    return len(Levels.of(column.values[:100])) <= 2 and len(column.levels) == 2


def _is_saved_index(column: SourceColumn) -> bool:
    """Recognise pandas' or R's row numbers, which skip and repeat after filtering, shuffling or stacking."""
    if column.kind != "integer":
        return False
    if not re.fullmatch(r"column_1|index(_[xy])?|X(\.\d+)?", column.name):  # Real data may have these names.
        return names.names_an_index(column.name)
    numbers = arrow.floats(column.values)
    if len(numbers) < 10 or not 0 <= numbers[0] < 10:
        return False
    steps = np.diff(numbers)
    return bool((steps > 0).mean() >= 0.9 and np.median(steps) <= 3)


def _reason_in_numbers(column: SourceColumn, numeric_columns: int, starts: Sequence[int]) -> str | None:
    numbers = arrow.floats(column.values)
    low = np.nanmin(numbers)
    high = np.nanmax(numbers)
    if pa.types.is_integer(column.values.type) and max(-low, high) >= 2**53:
        return "id_length"
    is_unnamed = re.fullmatch(r"column_1(_\d+)?", column.name) is not None
    may_be_row_number = (
        numeric_columns > 1 and len(numbers) >= 5 and numbers[0] in ((0, 1) if is_unnamed else (1,))
    )
    if (
        may_be_row_number
        and np.isfinite(high)
        and all((part[:-1] + 1 == part[1:]).all() for part in np.split(numbers, starts))
    ):
        return "row_count"
    return _reason_in_distinct_numbers(column, low, high, numeric_columns > 1, is_unnamed)


def _reason_in_distinct_numbers(
    column: SourceColumn, low: float, high: float, may_be_row_number: bool, is_unnamed: bool
) -> str | None:
    """Recognise shuffled row numbers, and long IDs of equal length."""
    rows = len(column.values)
    if rows < 30 or column.missing or not np.isfinite(high) or low < 0:
        return None
    is_a_run = may_be_row_number and high - low + 1 == rows and (low > 2100 or low == 1 or is_unnamed)
    is_one_length = low >= 10**7 and len(f"{low:.0f}") == len(f"{high:.0f}")
    if (is_a_run or is_one_length) and len(column.levels) == rows:
        return "row_count" if is_a_run else "id_length"
    return None


def doubt_about_numbers(column: SourceColumn) -> Note | None:
    """Offer dates for Unix times, or a category for a few whole numbers that may be codes."""
    if column.kind in NUMERIC_KINDS and may_be_unix_time(column.name, column.values):
        return ColumnNotes(column.name).note(
            "may_be_times",
            "Column {columns} is read as numbers, but its values could be dates (Unix timestamps).",
            remedies=[column_remedy(column.name, Message("Read as dates"), kind="date")],
            merged="{notes} columns are read as numbers, but their values could be dates (Unix timestamps): "
            "{columns}.",
        )
    if column.kind != "integer" or len(np.unique(arrow.floats(column.values[:200]))) > _MOST_CODES + 1:
        return None
    levels = column.levels
    if not 2 <= len(levels) <= min(_MOST_CODES, column.filled // 4):
        return None
    if np.median(np.diff(arrow.floats(levels.values))) < 10 and not names.names_a_serial(column.name):
        return None
    return ColumnNotes(column.name).note(
        "may_be_codes",
        "Column {columns} contains only {values}. "
        "If these are codes, make it a category, so that synthetic rows get no values between them.",
        remedies=[column_remedy(column.name, AS_CATEGORY, kind="category")],
        merged="{notes} columns contain only a few different integers: {columns}. "
        "If these are codes, make the columns categories.",
        values=levels.names,
    )


def count_repeated_ids(name: str, kind: Kind, values: pa.Array) -> int:
    """Return the number of different IDs in the column, or 0 unless it holds IDs that repeat."""
    if kind in ("number", "date") or names.provenance_name(name):
        return 0
    is_named = names.names_an_entity(name)
    if not is_named and (names.names_a_property(name) or not _holds_codes(values)):
        return 0
    values = comparable(values)
    sample = values.take(sample_positions(len(values), _SAMPLE)).drop_null()
    if pc.count_distinct(sample).as_py() == len(sample):  # Counting a million IDs is slow.
        return 0
    sizes = _sizes_of_groups(values.drop_null())
    repeats = sizes[sizes > 1].sum() >= _LEAST_REPEATING * sizes.sum()
    fewest = _FEWEST_NAMED_IDS if is_named else FEWEST_IDS
    return len(sizes) if repeats and len(sizes) >= fewest else 0


def _sizes_of_groups(values: pa.Array) -> Ints:
    if values.type == pa.int64():  # Serial numbers need no hash table, which takes several times as long.
        low, high = pc.min_max(values).as_py().values()
        if high - low < 4 * len(values):
            sizes = np.bincount(np.asarray(values) - low)
            return sizes[sizes > 0]
    return np.asarray(pc.value_counts(values).field("counts"))


def _holds_codes(values: pa.Array) -> bool:
    if not arrow.is_text(values):
        return False
    sample = arrow.sample(values, 200).drop_null()
    # Numbers that were read as labels, such as postcodes, have no letter.
    is_code = arrow.matches(sample, _CODE) & arrow.matches(sample, r"\pL")
    return bool(len(sample)) and bool(is_code.mean() >= 0.9)
