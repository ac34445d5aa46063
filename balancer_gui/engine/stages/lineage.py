"""Records which step and which parents each synthetic row came from, and which step removed a row."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...api.rows import CheckedRows, Rows
from ...messages import Text
from ...numerics.arrays import MISSING_CODE, Flags, Ints
from .schema import StageColumn


@dataclass(frozen=True, eq=False)
class Addition:
    """Records one batch of synthetic rows, whose ids run on from `first_id`."""

    step: Text
    first_id: int
    batch: CheckedRows
    given: Rows
    given_ids: Ints

    def __len__(self) -> int:
        return len(self.batch.labels)

    def has(self, ids: Ints) -> Flags:
        return (ids >= self.first_id) & (ids < self.first_id + len(self))

    def parent_ids(self, positions: Ints) -> Ints:
        parents = self.batch.parents[positions]
        return np.where(parents == MISSING_CODE, MISSING_CODE, self.given_ids[parents])

    @cached_property
    def copies(self) -> Flags:
        """Return a mask of the rows that have one parent and equal it. The plugin's word is not taken."""
        firsts, seconds = self.batch.parents.T
        copies = (firsts != MISSING_CODE) & (seconds == MISSING_CODE)
        if copies.any():
            made = (*self.batch.numbers.T, *self.batch.categories.T, self.batch.labels)
            given = (*self.given.numbers.T, *self.given.categories.T, self.given.labels)
            for new, old in zip(made, given, strict=True):
                copies &= (new == old[firsts]) | (np.isnan(new) & np.isnan(old[firsts]))
        return copies

    def neighbour_ids(self, row_id: int) -> Ints:
        """Return the rows that this row's first parent chose among, if the plugin reported them."""
        if (found := self.batch.neighbours) is None:
            return np.empty(0, np.intp)
        parent = self.batch.parents[row_id - self.first_id, 0]
        return self.given_ids[found.nearest[found.of == parent][:1].ravel()]


@dataclass(frozen=True, eq=False)
class Lineage:
    file_rows: Ints
    """It holds each real row's number in its file, by id."""
    next_id: int
    carried: tuple[StageColumn, ...] = ()
    """These are the IDs, dates and text as read. They tell rows apart even after a step drops them."""
    additions: tuple[Addition, ...] = ()
    removals: tuple[tuple[Text, Ints], ...] = ()
    """It pairs the title of each removing step with the ids that it removed."""

    @property
    def source_rows(self) -> int:
        return len(self.file_rows)

    def with_addition(self, step: Text, batch: CheckedRows, given: Rows, given_ids: Ints) -> "Lineage":
        addition = Addition(step, self.next_id, batch, given, given_ids)
        return replace(self, next_id=self.next_id + len(addition), additions=(*self.additions, addition))

    def addition_of(self, row_id: int) -> Addition | None:
        return next((added for added in self.additions if 0 <= row_id - added.first_id < len(added)), None)

    def children_of(self, row_id: int) -> Ints:
        """Return the synthetic rows that have this one as their first parent."""
        children = [np.empty(0, np.intp)]
        for addition in self.additions:
            for position in np.flatnonzero(addition.given_ids == row_id):
                children.append(addition.first_id + np.flatnonzero(addition.batch.parents[:, 0] == position))
        return np.concatenate(children)

    def remover_of(self, row_id: int) -> Text | None:
        return next((step for step, ids in self.removals if row_id in ids), None)

    def parents(self, ids: Ints) -> Ints:
        """Return two parent ids for each row, with -1 for none."""
        parents = np.full((len(ids), 2), MISSING_CODE)
        for addition in self.additions:
            if len(inside := np.flatnonzero(addition.has(ids))):
                parents[inside] = addition.parent_ids(ids[inside] - addition.first_id)
        return parents

    def copies(self, ids: Ints) -> Flags:
        copies = np.zeros(len(ids), bool)
        for addition in self.additions:
            if len(inside := np.flatnonzero(addition.has(ids))):
                copies[inside] = addition.copies[ids[inside] - addition.first_id]
        return copies

    @property
    def has_whole_copies(self) -> bool:
        """Tell whether copies take the carried cells too, as they do when there are no features to copy."""
        return any(not (added.given.number_names or added.given.category_names) for added in self.additions)

    def originals(self, ids: Ints, before: int) -> Ints:
        """Return each row's id, or that of the row that it copies, or -1 if neither is below `before`."""
        ids = ids.copy()
        for addition in reversed(self.additions):
            inside = np.flatnonzero(addition.has(ids) & (ids >= before))
            places = ids[inside] - addition.first_id
            ids[inside] = np.where(addition.copies[places], addition.parent_ids(places)[:, 0], MISSING_CODE)
        return ids

    def ancestors(self, ids: Ints) -> Ints:
        """For each row, follow its first parents back to a real row. Without one, the answer is -1."""
        ids = ids.copy()
        while (is_new := ids >= self.source_rows).any():
            ids[is_new] = self.parents(ids[is_new])[:, 0]
        return ids
