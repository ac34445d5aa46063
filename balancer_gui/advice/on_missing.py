"""Advice about values that seem to stand for a missing one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..engine.recipes.spec import RecipeSpec
from ..engine.result import Result
from ..engine.stages.schema import StageColumn, Untouched
from ..engine.stages.stage import Stage
from ..messages import Note, Remedy
from ..numerics import arrow
from ..numerics.arrays import Floats, Ints
from ..numerics.statistics import sample_positions
from ..tables.columns.numbers import missing_labels
from .adviser import Advice, Adviser
from .column_sketch import ColumnSketch

_SAMPLE = 20_000
_LEAST_PILE = 3
_NINES = [9, 99, 999, 9999, 99999, 999999, 9999999, 99999999, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
_HIGH_CODES = frozenset([*_NINES, 97, 98, 777, 888, 997, 998, 7777, 8888, 9997, 9998])
_LOW_CODES = frozenset([*_NINES, 1, 7, 8, 77, 88, 98, 888, 998, 999.25])
"""Without their minus sign."""
_TEMPLATES = {
    "word": "{columns} {columns:has|have} the label {value!q}, which counts as a real one, "
    "though it seems to mean missing.",
    "code": "In {columns}, {value} stands apart from the other values, as a code for missing would.",
    "zero": "{columns} {columns:has|have} a pile of zeros, far from the other values. "
    "If 0 stands for 'not measured', it should count as missing.",
}
"""The surest first."""


def looks_missing(adviser: Adviser) -> Iterator[Advice]:
    stage, dropped = adviser.result.opened, _dropped(adviser.result)
    positions = sample_positions(stage.source_rows, min(max(1_000_000 // len(stage.columns), 200), _SAMPLE))
    holders: dict[tuple[str, str], list[str]] = defaultdict(list)
    innocent = _with_plain_ends(stage, positions)
    for name, column in stage.columns.items():
        if column.role != "carried" and column.untouched not in dropped and name not in innocent:
            adviser.progress(0)
            for suspect in _suspects(column, positions):
                holders[suspect].append(name)
    for sort, value in sorted(holders, key=lambda suspect: list(_TEMPLATES).index(suspect[0])):
        names = holders[sort, value]
        if sort == "word" and all(stage.columns[name].role == "target" for name in names):
            continue  # Reading has dealt with it already.
        remedy = Remedy("Treat as missing", partial(_with_missing, names, value))
        note = Note.of(
            "looks_missing", _TEMPLATES[sort], "advice", columns=names, remedies=[remedy], value=value
        )
        yield Advice(f"looks_missing {value}", note)


def suspect_values(stage: Stage, name: str) -> list[str]:
    """The column's values, as it was read, that seem to mean missing. Each suits `with_missing`."""
    column = stage.columns[name]
    return [value for _, value in _suspects(column, sample_positions(len(column.untouched.values), _SAMPLE))]


def _with_missing(names: Sequence[str], value: str, recipe: RecipeSpec) -> RecipeSpec:
    for name in names:
        recipe = recipe.with_missing(name, value)
    return recipe


def _dropped(result: Result) -> set[Untouched]:
    """The columns that a step removes without making others of them."""
    dropped = set()
    for outcome in result.outcomes:
        before, after = (
            {c.untouched for c in one.columns.values()} for one in (outcome.before, outcome.after)
        )
        if after < before:
            dropped |= before - after
    return dropped


def _with_plain_ends(stage: Stage, positions: Ints) -> set[str]:
    """The numeric features that begin and end with no code, and do not begin with a pile of zeros."""
    sketch = ColumnSketch(stage.real.with_columns(stage.number_names).take(positions))
    has_code = np.isin(sketch.highs, list(_HIGH_CODES)) | np.isin(-sketch.lows, list(_LOW_CODES))
    plain = sketch.where(
        ~has_code & ((sketch.lows != 0) | (sketch.zero_shares < _LEAST_PILE / len(positions)))
    )
    return {name for name in plain if stage.columns[name].untouched.values.type != pa.float32()}


def _suspects(column: StageColumn, positions: Ints) -> list[tuple[str, str]]:
    """Each with the key of its template."""
    values = column.untouched.values
    if arrow.is_text(values):
        known = column.untouched.known_levels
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
    if column.kind != "category" and _has_pile_of_zeros(distinct[rest], counts[rest]):
        suspects.append(("zero", "0"))
    return suspects


def _codes_at_end(values: Floats, counts: Ints, codes: frozenset[float], negative: bool) -> Floats:
    """The greatest of the distinct `values`, if they are such codes and stand apart from the rest.

    For `negative` codes, all the values come with their signs turned round.
    """
    start = len(values)
    while start > 2 and values[start - 1] in codes:
        start -= 1
    for at in range(start, len(values)):
        code, rest, count = values[at], values[:at], counts[at]
        gap, nearest = code - rest[-1], slice(max(at - 20, 0), at)
        is_far = gap / 2 >= rest[-1] - rest[0] and count >= (1 if code > 100 else 2 if code > 9 else 5)
        is_pile = count >= max(5, 2 * counts[nearest].max()) and gap >= 5 * np.median(
            np.diff(values[nearest])
        )
        # With fewer other values, -1 is as likely to be a point on a scale.
        is_only_negative = negative and rest[-1] <= 0 and len(rest) >= 6 and count >= 2
        if is_far or is_only_negative or (is_pile and len(rest) >= 5):
            return values[at:]
    return values[:0]


def _has_pile_of_zeros(values: Floats, counts: Ints) -> bool:
    """Counts and durations run on down to 0. A measurement stops well short of it."""
    if len(values) <= 15 or values[0] != 0 or counts[0] < _LEAST_PILE or counts[1:].sum() < 50:
        return False
    spacing, median = np.median(np.diff(values[1:21])), np.median(np.repeat(values[1:], counts[1:]))
    return bool(values[1] >= max(5 * spacing, 0.05 * median))
