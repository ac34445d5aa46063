"""Traces a model's features back to the columns that the analyst knows, and describes those columns.

The descriptions give reasons their typical values, and show when new rows differ much from the training rows.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from ..batches.batch import NUMERIC_KINDS
from ..edits.placement import names_across
from ..engine.result import Result
from ..engine.stages.schema import StageColumn
from ..engine.training.features import FeatureEncoder, label_texts, positions_among
from ..messages import Note
from ..numerics import arrow
from ..numerics.arrays import Floats, Ints
from ..numerics.levels import Levels
from ..numerics.statistics import finite_values, sample_positions
from .model_file import InputColumn

_MOST_ROWS = 100_000
_MOST_LABELS = 20
_ROWS_FROM_A_CHUNK = 2000
_FEWEST_TO_COMPARE = 30
_LARGE_SHIFT = 0.25
"""A population stability index above this is usually taken as a large shift."""


def origins_of(result: Result, encoder: FeatureEncoder) -> dict[StageColumn, list[int]]:
    """Return each column as it was first read or made, with the positions of its features."""
    stages = [result.opened, *(outcome.after for outcome in result.outcomes)]
    origins = {
        position: result.last.columns[feature.name] for position, feature in enumerate(encoder.features)
    }
    following = dict(origins)
    for after, before in zip(stages[:0:-1], stages[-2::-1], strict=True):
        earlier_names = names_across(after, before)
        names = {at: earlier_names.get(column.name, column.encodes) for at, column in following.items()}
        following = {
            at: before.columns[name] for at, name in names.items() if name and name in before.columns
        }
        origins |= following
    grouped = defaultdict(list)
    for position, column in origins.items():
        grouped[column].append(position)
    return grouped


def describe_inputs(result: Result, encoder: FeatureEncoder) -> list[InputColumn]:
    ids = result.last.real.ids[sample_positions(len(result.last.real), _MOST_ROWS)]
    inputs = []
    for origin, features in origins_of(result, encoder).items():
        cells = origin.base.values.take(ids)
        numbers = finite_values(arrow.floats(cells)) if arrow.is_numeric(cells) else np.empty(0)
        if origin.kind in NUMERIC_KINDS and len(numbers):
            edges = np.unique(np.quantile(numbers, np.arange(1, 10) / 10, method="lower"))
            column = InputColumn.model_construct(
                typical=float(np.quantile(numbers, 0.5, method="lower")), edges=tuple(edges.tolist())
            )
        else:
            levels = Levels.of(cells)
            frequent = np.argsort(-levels.counts, kind="stable")[:_MOST_LABELS]
            column = InputColumn.model_construct(
                labels=tuple(label_texts(levels.values.take(frequent)).to_pylist())
            )
        shares = _bin_counts(column, cells) / len(cells)
        is_made = result.opened.columns.get(origin.name) is not origin
        inputs.append(
            column.but(name=origin.name, features=features, is_made=is_made, shares=shares.tolist())
        )
    return inputs


class DriftCheck:
    """Counts a sample of each chunk's cells in the training rows' bins."""

    def __init__(self, inputs: Sequence[InputColumn], trained_rows: int) -> None:
        self._inputs = [column for column in inputs if not column.is_made]
        self._trained_rows = min(trained_rows, _MOST_ROWS)
        self._counts = [np.zeros(len(column.shares)) for column in self._inputs]

    def add(self, cells: Mapping[str, pa.Array], rows: Ints) -> None:
        sampled = rows[sample_positions(len(rows), _ROWS_FROM_A_CHUNK)]
        for column, counts in zip(self._inputs, self._counts, strict=True):
            if column.name in cells:
                counts += _bin_counts(column, cells[column.name].take(sampled))

    def notes(self) -> list[Note]:
        shifts = {
            column.name: self._shift(np.array(column.shares), counts)
            for column, counts in zip(self._inputs, self._counts, strict=True)
            if counts.sum() >= _FEWEST_TO_COMPARE
        }
        shifted = sorted(
            (name for name in shifts if shifts[name] > _LARGE_SHIFT), key=lambda name: -shifts[name]
        )
        note = Note.of(
            "rows_differ",
            "In {columns}, the new rows differ much from the training rows, so the predictions may be less "
            "accurate. Check the file, or train the model again on recent rows.",
            "warning",
            columns=shifted,
        )
        return [note] if shifted else []

    def _shift(self, shares: Floats, counts: Floats) -> float:
        """Return the population stability index, less three times what chance gives in samples this small."""
        rows = counts.sum()
        floor = 0.5 / min(rows, self._trained_rows, 1000)
        old = np.maximum(shares, floor)
        new = np.maximum(counts / rows, floor)
        by_chance = (np.count_nonzero(shares) - 1) * (1 / rows + 1 / self._trained_rows)
        return float(((new - old) * np.log(new / old)).sum() - 3 * by_chance)


def _bin_counts(column: InputColumn, cells: pa.Array) -> Floats:
    """Count the cells in each bin or label, then those of any other label, and then the missing ones."""
    if column.typical is None:
        size = len(column.labels) + 2
        places = positions_among(cells, [*column.labels, None])
        places = np.where(places == size - 2, size - 1, np.where(places < 0, size - 2, places))
    else:
        size = len(column.edges) + 2
        numbers = arrow.floats(cells) if arrow.is_numeric(cells) else np.full(len(cells), np.nan)
        places = np.where(np.isnan(numbers), size - 1, np.searchsorted(column.edges, numbers))
    return np.bincount(places, minlength=size).astype(float)
