"""Describes the columns of a stage, with their kinds, roles and original cells, and its classes."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...batches.batch import Kind, Role
from ...numerics import arrow
from ...numerics.arrays import MISSING_CODE, Ints, code_counts
from ...numerics.levels import Levels
from ...tables import limits
from ...tables.columns.codebook import NO_CODEBOOK, Codebook
from ...tables.columns.dates.text_dates import DayMonthOrder, TextDates
from ...tables.settings import DecimalMark, ShownKind
from ...tables.writing.declared_labels import labels_in_declared_order


@dataclass(frozen=True, eq=False)
class BaseCells:
    """This holds a column's cells by row id, as they were read or as a preparer made them.

    It survives renaming and normalising, so it identifies a column from one stage to the next.
    """

    values: pa.Array
    kind: Kind
    decimal: DecimalMark | None = None
    known_levels: Levels | None = None
    date_order: DayMonthOrder | None = None
    """Only text that came from the source has one."""
    codebook: Codebook = NO_CODEBOOK

    @cached_property
    def dates(self) -> TextDates:
        """Return the reader of its dates. It is only for dates that are held as text or as numbers."""
        values = self.values  # Using `self` in the lambda would make a reference cycle.
        return TextDates(values, self.date_order or DayMonthOrder(None, None, lambda: [values]))

    @cached_property
    def levels(self) -> Levels:
        return Levels.of(self.values) if self.known_levels is None else self.known_levels

    @cached_property
    def level_places(self) -> Ints:
        """Return each level's place in the column's declared order. Without one, the levels stay sorted."""
        if not (declared := self.codebook.metadata.categories):
            return np.arange(len(self.levels))
        return np.argsort(np.argsort(labels_in_declared_order(declared, self.levels)[1]))

    @cached_property
    def missing(self) -> int:
        return pc.sum(pc.is_null(self.values, nan_is_null=True), min_count=0).as_py()

    def positions(self, ids: Ints) -> Ints:
        """Return the rows' positions in `values`. Rows that were made later have no cell, and get -1."""
        return np.where(ids < len(self.values), ids, MISSING_CODE)

    def codes(self, ids: Ints) -> Ints:
        """Return the rows' codes, or -1. A target renamed after balancing has none for synthetic rows."""
        return np.append(self.levels.codes, MISSING_CODE).astype(np.int32).take(ids, mode="clip")


@dataclass(frozen=True, eq=False)
class StageColumn:
    """Describes a column. A feature's current values are in the stage's blocks, and any other's in `base`."""

    name: str
    kind: Kind
    role: Role
    base: BaseCells
    units: Hashable
    """It is equal for two columns whose values can share an axis."""
    edits: int = 0
    """This many steps have changed its numbers since `base`."""
    rescaled: bool = False
    """Its numbers are in other units than `base`, so they cannot go back into those cells."""
    encodes: str | None = None
    """This is the category that it stands for, alone or with other columns."""

    @property
    def whole(self) -> bool:
        return self.kind == "integer"

    @property
    def holds_numbers(self) -> bool:
        return self.rescaled or arrow.is_numeric(self.base.values)

    @property
    def shown_kind(self) -> ShownKind:
        return self.base.codebook.shown_kind(self.kind)

    @property
    def is_ordinal(self) -> bool:
        return self.shown_kind == "ordinal"

    @property
    def label(self) -> str:
        """Return its variable label, if its file gave one that says more than the name."""
        label = " ".join(self.base.codebook.metadata.label.split())
        return "" if label == self.name else label

    @property
    def title(self) -> str:
        return f"{self.name}: {self.label}" if self.label else self.name

    @property
    def levels(self) -> Levels:
        return self.base.levels

    def edited(self, by: str, keeps_units: bool) -> Self:
        if keeps_units:
            return replace(self, edits=self.edits + 1)
        return replace(self, kind="number", units=(self.units, by), edits=self.edits + 1, rescaled=True)


@dataclass(frozen=True, eq=False)
class Classes:
    names: tuple[str, ...]
    labels: Ints
    """It holds each source row's class, whether or not the row is still in the table."""

    @classmethod
    def of(cls, target: StageColumn) -> "Classes":
        limits.check_classes(target.name, len(target.levels))
        return cls(target.levels.names, target.levels.codes.astype(np.int32, copy=False))

    @cached_property
    def counts(self) -> Ints:
        return code_counts(self.labels, len(self.names))

    @property
    def missing(self) -> int:
        return len(self.labels) - int(self.counts.sum())
