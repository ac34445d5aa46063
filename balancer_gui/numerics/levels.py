"""A column as codes into its distinct values."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from . import arrow
from .arrays import NONE, Ints
from .cell_text import as_text, only_whole_floats


@dataclass(frozen=True, eq=False)
class Levels:
    """A column as codes into its distinct values, which are in order."""

    values: pa.Array
    codes: Ints

    @classmethod
    def of(cls, column: pa.Array) -> "Levels":
        if pa.types.is_floating(column.type):
            column = pc.add(arrow.blanked(column, arrow.flags(pc.is_nan(column))), pa.scalar(0, column.type))
        encoded = column.dictionary_encode()
        order = np.asarray(pc.sort_indices(encoded.dictionary))
        ranks = np.append(np.argsort(order), NONE).astype(np.int32)
        return cls(encoded.dictionary.take(order), ranks[np.asarray(encoded.indices.fill_null(NONE))])

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(as_text(self.values, point_zero=only_whole_floats(self.values)).to_pylist())

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self.values) + 1)[1:]

    def __len__(self) -> int:
        return len(self.values)
