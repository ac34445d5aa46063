"""Where each new row came from, and which step removed a row."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...api.rows import CheckedRows, Rows
from ...numerics.arrays import NONE, Flags, Ints
from .schema import StageColumn


@dataclass(frozen=True, eq=False)
class Birth:
    """One batch of new rows, whose ids run on from `first_id`."""

    step: str
    first_id: int
    batch: CheckedRows
    given: Rows
    given_ids: Ints

    def __len__(self) -> int:
        return len(self.batch.labels)

    def parent_ids(self, positions: Ints) -> Ints:
        parents = self.batch.parents[positions]
        return np.where(parents == NONE, NONE, self.given_ids[parents])

    @cached_property
    def copies(self) -> Flags:
        """A copy has one parent and equals it. This is checked, and not taken on the plugin's word."""
        firsts, seconds = self.batch.parents.T
        copies = (firsts != NONE) & (seconds == NONE)
        if copies.any():
            made = (*self.batch.numbers.T, *self.batch.categories.T, self.batch.labels)
            given = (*self.given.numbers.T, *self.given.categories.T, self.given.labels)
            for new, old in zip(made, given, strict=True):
                copies &= (new == old[firsts]) | (np.isnan(new) & np.isnan(old[firsts]))
        return copies

    def neighbour_ids(self, row_id: int) -> Ints:
        """The rows that this row's first parent chose among, if the plugin told."""
        found, parent = self.batch.neighbours, self.batch.parents[row_id - self.first_id, 0]
        if found is None:
            return np.empty(0, np.intp)
        return self.given_ids[found.nearest[found.of == parent][:1].ravel()]


@dataclass(frozen=True, eq=False)
class Lineage:
    file_rows: Ints
    """Each real row's number in its file, by id."""
    next_id: int
    carried: tuple[StageColumn, ...] = ()
    """The IDs, dates and text as they were read. They still tell rows apart after a step has dropped them."""
    births: tuple[Birth, ...] = ()
    removals: tuple[tuple[str, Ints], ...] = ()
    """Each removing step's title, with the ids that it removed."""

    @property
    def source_rows(self) -> int:
        return len(self.file_rows)

    def with_birth(self, step: str, batch: CheckedRows, given: Rows, given_ids: Ints) -> "Lineage":
        birth = Birth(step, self.next_id, batch, given, given_ids)
        return replace(self, next_id=self.next_id + len(birth), births=(*self.births, birth))

    def with_removal(self, step: str, ids: Ints) -> "Lineage":
        return replace(self, removals=(*self.removals, (step, ids))) if len(ids) else self

    def birth_of(self, row_id: int) -> Birth | None:
        return next((birth for birth in self.births if 0 <= row_id - birth.first_id < len(birth)), None)

    def children_of(self, row_id: int) -> Ints:
        """The new rows that have this one as their first parent."""
        children = [np.empty(0, np.intp)]
        for birth in self.births:
            for position in np.flatnonzero(birth.given_ids == row_id):
                children.append(birth.first_id + np.flatnonzero(birth.batch.parents[:, 0] == position))
        return np.concatenate(children)

    def remover_of(self, row_id: int) -> str | None:
        return next((step for step, ids in self.removals if row_id in ids), None)

    def parents(self, ids: Ints) -> Ints:
        """Two parent ids a row, with -1 for none."""
        parents = np.full((len(ids), 2), NONE)
        for birth, inside in self._by_birth(ids):
            parents[inside] = birth.parent_ids(ids[inside] - birth.first_id)
        return parents

    def copies(self, ids: Ints) -> Flags:
        copies = np.zeros(len(ids), bool)
        for birth, inside in self._by_birth(ids):
            copies[inside] = birth.copies[ids[inside] - birth.first_id]
        return copies

    @property
    def has_whole_copies(self) -> bool:
        """With no features, a copy would hold nothing but its class, so it takes the carried cells too."""
        return any(not (birth.given.number_names or birth.given.category_names) for birth in self.births)

    def originals(self, ids: Ints, before: int) -> Ints:
        """For each row, itself or the row that it copies, among the ids below `before`. Otherwise -1."""
        ids = ids.copy()
        for birth in reversed(self.births):
            inside = np.flatnonzero(
                (ids >= max(birth.first_id, before)) & (ids < birth.first_id + len(birth))
            )
            places = ids[inside] - birth.first_id
            ids[inside] = np.where(birth.copies[places], birth.parent_ids(places)[:, 0], NONE)
        return ids

    def ancestors(self, ids: Ints) -> Ints:
        """For each row, follow its first parents back to a real row. Without one, the answer is -1."""
        ids = ids.copy()
        while (is_new := ids >= self.source_rows).any():
            ids[is_new] = self.parents(ids[is_new])[:, 0]
        return ids

    def _by_birth(self, ids: Ints) -> list[tuple[Birth, Ints]]:
        spans = [(b, np.flatnonzero((ids >= b.first_id) & (ids < b.first_id + len(b)))) for b in self.births]
        return [(birth, inside) for birth, inside in spans if len(inside)]
