"""Advises filling missing values, dropping mostly empty columns, and treating codes like 999 as missing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..edits.quick_edits import BuiltIns
from ..engine.recipes.spec import RecipeSpec
from ..engine.result import Result
from ..engine.stages.preparer_input import column_in
from ..engine.stages.schema import BaseCells, StageColumn
from ..engine.stages.stage import Stage
from ..messages import Message
from ..numerics import arrow
from ..numerics.arrays import Floats, Ints
from ..numerics.statistics import sample_positions
from ..tables.columns.numbers import missing_labels
from .adviser import Advice, Adviser, ColumnSketch

_SAMPLE_ROWS = 20_000
_MOSTLY_MISSING = 0.8
_LEAST_ZEROS = 3
_NINES = [9, 99, 999, 9999, 99999, 999999, 9999999, 99999999, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
_HIGH_CODES = frozenset([*_NINES, 97, 98, 777, 888, 997, 998, 7777, 8888, 9997, 9998])
_LOW_CODES = frozenset([*_NINES, 1, 7, 8, 77, 88, 98, 888, 998, 999.25])
"""These are written without their minus sign."""
_TEMPLATES = {
    "word": Message(
        "{columns} {columns:contains|contain} {value!q}, which may mean a missing value. "
        "It now counts as an ordinary category."
    ),
    "code": Message(
        "In {columns}, {value} is far from the other values. It may be a code for a missing value."
    ),
    "zero": Message(
        "In {columns}, the zeros are far from the other values. "
        "If 0 means 'not measured', treat it as missing."
    ),
}
"""The surest kind of suspect comes first."""


def missing_values(adviser: Adviser) -> Iterator[Advice]:
    rows = adviser.result.last.real
    built_ins = BuiltIns(adviser.catalogue)
    counts = _missing_counts(adviser)
    mostly_missing = [name for name, count in counts.items() if count > _MOSTLY_MISSING * len(rows)]
    if mostly_missing and "drop_columns" in built_ins:
        yield Advice.of(
            "mostly_gaps",
            "In {columns}, more than {share:.0%} of the values are missing. "
            "That is too many to fill reliably.",
            Message("Drop the column" if len(mostly_missing) == 1 else "Drop the columns"),
            adviser.edits_of(mostly_missing).dropped(),
            columns=mostly_missing,
            share=_MOSTLY_MISSING,
        )
    for features, method, label in (
        (rows.numbers, "fill_missing", Message("Fill with the median")),
        (rows.categories, "fill_categories", Message("Fill missing categories")),
    ):
        if (names := [name for name in counts if name in features]) and method in built_ins:
            yield Advice.of(
                "gaps",
                "{columns} {columns:has|have} {count:# missing value|# missing values} in the training rows. "
                "Many models cannot use such rows."
                if len(adviser.result.last.test)
                else "{columns} {columns:has|have} {count:# missing value|# missing values}. "
                "Many models cannot use rows with missing values.",
                label,
                adviser.edits_of(names).filled(method),
                columns=names,
                count=sum(counts[name] for name in names),
            )


def _missing_counts(adviser: Adviser) -> dict[str, int]:
    """Count the missing values of each feature that has some, and that is not wholly empty."""
    stage = adviser.result.last
    groups = stage.real.number_runs(stage.number_names)
    has_missing = chain.from_iterable(np.any(np.isnan(group), axis=1) for group in groups)
    complete = {name for name, flag in zip(stage.number_names, has_missing, strict=True) if not flag}
    counts = {}
    for name, column in stage.columns.items():
        if column.role == "feature" and name not in complete:
            adviser.progress(0)
            count = int(np.count_nonzero(column_in(stage, stage.real, name).gaps))
            if 0 < count < len(stage.real):
                counts[name] = count
    return counts


def looks_missing(adviser: Adviser) -> Iterator[Advice]:
    stage = adviser.result.opened
    dropped = _dropped_columns(adviser.result)
    most_rows = min(max(1_000_000 // len(stage.columns), 200), _SAMPLE_ROWS)
    positions = sample_positions(stage.source_rows, most_rows)
    columns_with: dict[tuple[str, str], list[str]] = defaultdict(list)
    unsuspected = _unsuspected_columns(stage, positions)
    for name, column in stage.columns.items():
        if column.role != "carried" and column.base not in dropped and name not in unsuspected:
            adviser.progress(0)
            for suspect in _suspects(column, positions):
                columns_with[suspect].append(name)
    for kind, value in sorted(columns_with, key=lambda suspect: list(_TEMPLATES).index(suspect[0])):
        names = columns_with[kind, value]
        if kind == "word" and all(stage.columns[name].role == "target" for name in names):
            continue  # Reading has dealt with it already.
        label = Message("Treat as missing")
        edit = partial(_with_missing, names, value)
        advice = Advice.of("looks_missing", _TEMPLATES[kind], label, edit, columns=names, value=value)
        yield Advice(f"looks_missing {value}", advice.note)


def suspect_values(stage: Stage, name: str) -> list[str]:
    """Return the source column's values that seem to mean missing, spelled for `with_missing`."""
    column = stage.columns[name]
    positions = sample_positions(len(column.base.values), _SAMPLE_ROWS)
    return [value for _, value in _suspects(column, positions)]


def _with_missing(names: Sequence[str], value: str, recipe: RecipeSpec) -> RecipeSpec:
    for name in names:
        recipe = recipe.with_missing(name, value)
    return recipe


def _dropped_columns(result: Result) -> set[BaseCells]:
    """Return the columns that a step removes without making others of them."""
    dropped = set()
    for outcome in result.outcomes:
        before = {column.base for column in outcome.before.columns.values()}
        after = {column.base for column in outcome.after.columns.values()}
        if after < before:
            dropped |= before - after
    return dropped


def _unsuspected_columns(stage: Stage, positions: Ints) -> set[str]:
    """Return the numeric features whose extremes are neither a code nor a spike of zeros."""
    sketch = ColumnSketch(stage.real.with_columns(stage.number_names).take(positions))
    has_code = np.isin(sketch.highs, list(_HIGH_CODES)) | np.isin(-sketch.lows, list(_LOW_CODES))
    has_zeros = (sketch.lows == 0) & (sketch.zero_shares >= _LEAST_ZEROS / len(positions))
    plain = sketch.where(~has_code & ~has_zeros)
    return {name for name in plain if stage.columns[name].base.values.type != pa.float32()}


def _suspects(column: StageColumn, positions: Ints) -> list[tuple[str, str]]:
    """Return the values that seem to mean missing, each after the key of its template."""
    values = column.base.values
    if arrow.is_text(values):
        known = column.base.known_levels
        labels = pc.unique(values.take(positions)) if known is None else known.values
        return [("word", label) for label in missing_labels(labels)]
    if not arrow.is_numeric(values):
        return []
    numbers = arrow.floats_as_shown(values if len(positions) == len(values) else values.take(positions))
    distinct, counts = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
    high = _codes_at_end(distinct, counts, _HIGH_CODES, negative=False)
    low = _codes_at_end(-distinct[::-1], counts[::-1], _LOW_CODES, negative=True)
    suspects = [("code", f"{code:.10g}") for code in (*high, *-low)]
    rest = slice(len(low), len(distinct) - len(high))
    if column.kind != "category" and _has_isolated_zeros(distinct[rest], counts[rest]):
        suspects.append(("zero", "0"))
    return suspects


def _codes_at_end(values: Floats, counts: Ints, codes: frozenset[float], negative: bool) -> Floats:
    """Return the greatest of the distinct `values`, if they are such codes and stand apart from the rest.

    For `negative` codes, all the values come with their signs reversed.
    """
    start = len(values)
    while start > 2 and values[start - 1] in codes:
        start -= 1
    for at in range(start, len(values)):
        code = values[at]
        count = counts[at]
        rest = values[:at]
        nearest = slice(max(at - 20, 0), at)
        distance = code - rest[-1]
        is_far = distance / 2 >= rest[-1] - rest[0] and count >= (1 if code > 100 else 2 if code > 9 else 5)
        is_frequent = count >= max(5, 2 * counts[nearest].max())
        is_spike = is_frequent and distance >= 5 * np.median(np.diff(values[nearest]))
        # With fewer other values, -1 is as likely to be a point on a scale.
        is_only_negative = negative and rest[-1] <= 0 and len(rest) >= 6 and count >= 2
        if is_far or is_only_negative or (is_spike and len(rest) >= 5):
            return values[at:]
    return values[:0]


def _has_isolated_zeros(values: Floats, counts: Ints) -> bool:
    """Tell whether the other values stop well short of 0, as a measurement's do and a count's do not."""
    if len(values) <= 15 or values[0] != 0 or counts[0] < _LEAST_ZEROS or counts[1:].sum() < 50:
        return False
    spacing = np.median(np.diff(values[1:21]))
    median = np.median(np.repeat(values[1:], counts[1:]))
    return bool(values[1] >= max(5 * spacing, 0.05 * median))
