"""Says which of a row's own values did most to give it its score. Like any export, it is English."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..numerics import arrow
from ..numerics.arrays import Floats, Ints
from ..numerics.cell_text import as_text
from .model_file import InputColumn, SavedModel

_SIGNIFICANT_DIGITS = 6
_LEAST_CONTRIBUTION = 1e-9


def column_contributions(saved: SavedModel, features: Floats, classes: Ints) -> Floats:
    """Return rows by input columns. With the model's baseline, a row's add up to its class's raw score."""
    facts = saved.facts
    by_feature = np.add.reduceat(
        saved.model.contributions(features, classes), facts.encoder.starts[:-1], axis=1
    )
    return np.column_stack([by_feature[:, list(column.features)].sum(axis=1) for column in facts.inputs])


def reasons_for(
    saved: SavedModel, contributions: Floats, cells: Mapping[str, pa.Array], count: int
) -> list[pa.Array]:
    """Return the first, second and further reasons of each row. Only what raises the score is a reason."""
    ranked = np.argsort(-contributions, axis=1, kind="stable")[:, :count]
    ranked[np.take_along_axis(contributions, ranked, axis=1) <= _LEAST_CONTRIBUTION] = -1
    places = np.full((len(ranked), count), -1)
    sentences = [pa.array([], arrow.TEXT)]
    done = 0
    for position in np.unique(ranked[ranked >= 0]).tolist():
        column = saved.facts.inputs[position]
        rows, ranks = np.nonzero(ranked == position)
        places[rows, ranks] = np.arange(done, done + len(rows))
        sentences.append(_sentences(column, cells[column.name].take(rows)))
        done += len(rows)
    joined = pa.concat_arrays(sentences)
    return [arrow.take_or_null(joined, rank) for rank in places.T]


def _sentences(column: InputColumn, cells: pa.Array) -> pa.Array:
    """Return "tenure is 2 (typically 29)", "Contract is One year" or "income is missing" for each cell."""
    ending = "" if column.typical is None else _typically(column)
    if column.is_made and pa.types.is_floating(cells.type):
        cells = _rounded(cells)
    values = as_text(cells)
    parts = (arrow.text(f"{column.name} is "), values, arrow.text(ending), arrow.text(""))
    return pc.binary_join_element_wise(*parts).fill_null(f"{column.name} is missing")


def _typically(column: InputColumn) -> str:
    return f" (typically {as_text(_rounded(pa.array([column.typical])))[0].as_py()})"


def _rounded(cells: pa.Array) -> pa.Array:
    """Round computed numbers, which would otherwise have 17 digits. Whole numbers keep all theirs."""
    numbers = arrow.floats(cells)
    rounded = np.char.mod(f"%.{_SIGNIFICANT_DIGITS}g", numbers).astype(float)
    return pa.array(np.where(np.abs(numbers) < 10**_SIGNIFICANT_DIGITS, rounded, np.rint(numbers)))
