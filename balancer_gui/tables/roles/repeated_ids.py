"""Recognises a column of IDs that each have several rows, such as a patient's ID in a table of visits."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...batches.batch import Kind
from ...numerics import arrow
from ...numerics.levels import comparable
from ...numerics.statistics import sample_positions
from ..columns.likely_kind import FEWEST_IDS
from ..columns.names import names_a_property, names_an_entity, provenance_name

_LEAST_REPEATING = 0.01
"""At least this share of the rows must have the same ID as another row."""
_CODE = r"^(?:\S*\d\S*\d\S*|\S+@\S+)$"
_SAMPLE = 20_000
_FEWEST_NAMED = 10
"""Twenty patients are a category, but their name is reason enough to offer keeping their rows together."""


def count_repeated_ids(name: str, kind: Kind, values: pa.Array) -> int:
    """Return the number of different IDs in the column, or 0 unless it holds IDs that repeat."""
    if kind in ("number", "date") or provenance_name(name):
        return 0
    is_named = names_an_entity(name)
    if not is_named and (names_a_property(name) or not _holds_codes(values)):
        return 0
    values = comparable(values)
    sample = values.take(sample_positions(len(values), _SAMPLE)).drop_null()
    if pc.count_distinct(sample).as_py() == len(sample):  # Counting a million IDs is slow.
        return 0
    sizes = np.asarray(pc.value_counts(values.drop_null()).field("counts"))
    repeats = sizes[sizes > 1].sum() >= _LEAST_REPEATING * sizes.sum()
    fewest = _FEWEST_NAMED if is_named else FEWEST_IDS
    return len(sizes) if repeats and len(sizes) >= fewest else 0


def _holds_codes(values: pa.Array) -> bool:
    if not arrow.is_text(values):
        return False
    sample = arrow.sample(values, 200).drop_null()
    # Numbers that were read as labels, such as postcodes, have no letter.
    is_code = arrow.matches(sample, _CODE) & arrow.matches(sample, r"\pL")
    return bool(len(sample)) and bool(is_code.mean() >= 0.9)
