"""Encodes a column as integer codes into its sorted distinct values, as a factor does in R."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from . import arrow
from .arrays import MISSING_CODE, Ints, code_counts
from .cell_text import as_text, only_whole_floats


@dataclass(frozen=True, eq=False)
class Levels:
    """Row `i` has the value `values[codes[i]]`, or is missing if its code is -1. The values are sorted."""

    values: pa.Array
    codes: Ints

    @classmethod
    def of(cls, column: pa.Array) -> "Levels":
        if pa.types.is_signed_integer(column.type) and len(column) > 1000 and not column.null_count:
            numbers = np.asarray(column)
            if numbers.min() == 0 and numbers.max() == 1:  # Most targets take this fast path.
                return cls(pa.array([0, 1], column.type), numbers.astype(np.int32))
        if pa.types.is_floating(column.type):
            column = arrow.with_nulls(column, arrow.flags(pc.is_nan(column)))
            column = pc.add(column, pa.scalar(0, column.type))  # Adding 0 turns -0 into 0.
        encoded = comparable(column).dictionary_encode()
        order = np.asarray(pc.sort_indices(encoded.dictionary))
        ranks = np.append(np.argsort(order), MISSING_CODE).astype(np.int32)
        indices = encoded.indices.fill_null(MISSING_CODE) if encoded.null_count else encoded.indices
        return cls(encoded.dictionary.take(order), ranks.take(np.asarray(indices)))

    @classmethod
    def from_dictionaries(cls, parts: Sequence[pa.Array]) -> "Levels":
        """Encode dictionary arrays as one column, end to end. Only their dictionaries need sorting."""
        labels = pa.concat_arrays([part.dictionary for part in parts])
        label_levels = cls.of(labels.cast(arrow.TEXT) if arrow.is_text(labels) else labels)
        start = 0
        pieces = []
        for part in parts:
            ranks = np.append(label_levels.codes[start : start + len(part.dictionary)], MISSING_CODE).astype(
                np.int32
            )
            indices = (
                part.indices.cast(pa.int32()).fill_null(MISSING_CODE) if part.null_count else part.indices
            )
            pieces.append(ranks.take(np.asarray(indices)))
            start += len(part.dictionary)
        joined = cls(label_levels.values, pieces[0] if len(pieces) == 1 else np.concatenate(pieces))
        if (used := joined.counts > 0).all():
            return joined
        ranks = np.append(used.cumsum() - 1, MISSING_CODE).astype(np.int32)
        return cls(label_levels.values.filter(used), ranks.take(joined.codes))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Return the values as text. A placeholder, as for a class with no rows left, has an empty name."""
        texts = as_text(self.values, point_zero=only_whole_floats(self.values))
        return tuple(texts.fill_null("").to_pylist())

    @cached_property
    def counts(self) -> Ints:
        return code_counts(self.codes, len(self.values))

    def __len__(self) -> int:
        return len(self.values)


def comparable(values: pa.Array) -> pa.Array:
    """Return values that Arrow can compare. Lists, records and UUIDs must become text for that."""
    needs_text = pa.types.is_nested(values.type) or isinstance(values.type, pa.BaseExtensionType)
    return as_text(values) if needs_text else values
