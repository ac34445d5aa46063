"""Defines `SourceColumn`, which is one column of a table with its kind, its parsed values and its notes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from ...batches.batch import Kind
from ...messages import Note
from ...numerics import arrow
from ...numerics.levels import Levels
from ..settings import DecimalMark
from .codebook import NO_CODEBOOK, Codebook


@dataclass(frozen=True, eq=False)
class SourceColumn:
    name: str
    kind: Kind
    values: pa.Array
    """An export writes these for the real rows, unless a normaliser changes them."""
    decimal: DecimalMark | None = None
    notes: tuple[Note, ...] = ()
    codebook: Codebook = NO_CODEBOOK

    @cached_property
    def levels(self) -> Levels:
        return Levels.of(self.values)

    @cached_property
    def missing(self) -> int:
        if pa.types.is_floating(self.values.type):
            return int(np.isnan(arrow.floats(self.values)).sum())
        return self.values.null_count

    @property
    def filled(self) -> int:
        return len(self.values) - self.missing
