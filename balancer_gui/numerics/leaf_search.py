"""Finds the leaf that each row reaches in each of many trees.

The top of each tree is evaluated with bit masks, as in QuickScorer (Lucchese et al., 2015). Each exit of the
top has a bit, from left to right. A split that sends a row right clears the bits on its left, and the lowest
bit that remains is the row's exit. The masks are looked up by the features' values, for many trees at once.
Rows whose exit is not a leaf then walk down level by level.
"""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Ints
from .parallel import slices
from .trees import Trees, cuts_below

_TREES_AT_ONCE = 128
_CELLS_AT_ONCE = 2**15
"""Arrays of this length stay in the processor's cache."""
_MOST_EXITS = 64
_MOST_MERGED_ROWS = 256
"""Features with few cuts share a table, as long as it has at most this many rows."""
_MOST_TABLES = 80
"""With more tables to look up, walking from the roots is quicker."""
_MOST_TABLE_BYTES = 2**26
_STEPS_BETWEEN_CHECKS = 3


@dataclass(frozen=True)
class _Table:
    """It has a row of masks, one for each tree, for every combination of its features' intervals."""

    cuts: dict[int, Floats]
    masks: NDArray[Any]

    def positions(self, columns: Floats) -> Ints:
        positions: NDArray[Any] = np.zeros(columns.shape[1], np.int16 if len(self.cuts) > 1 else np.intp)
        for feature, cuts in self.cuts.items():
            positions *= len(cuts) + 1
            positions += columns[feature] > cuts[0] if len(cuts) == 1 else cuts_below(cuts, columns[feature])
        return positions.astype(np.intp, copy=False)


class _Tops:
    """Holds the tables for the tops of some trees. Without tables, the exits are the roots."""

    def __init__(self, trees: Trees, group: slice, most_bytes: int) -> None:
        self.group = group
        self._roots = np.arange(group.start, group.stop)
        tops = [_top_of(trees, root) for root in self._roots.tolist()] if most_bytes > 0 else []
        self.tables = _tables(trees, tops, most_bytes)
        exits = [exits for exits, _ in tops] if self.tables else self._roots[:, None].tolist()
        self._exits = np.concatenate(exits)
        self._before_first_exit = np.cumsum([-1, *map(len, exits[:-1])])
        self.exits_are_leaves = not trees.is_split[self._exits].any()

    def exits(self, columns: Floats) -> Ints:
        """Return rows x trees."""
        if not self.tables:
            return np.tile(self._roots, (columns.shape[1], 1))
        positions = [table.positions(columns) for table in self.tables]
        exits = np.empty((columns.shape[1], len(self._roots)), np.intp)
        for rows in slices(len(exits), _CELLS_AT_ONCE // len(self._roots)):
            masks = self.tables[0].masks.take(positions[0][rows], axis=0)
            for table, table_positions in zip(self.tables[1:], positions[1:], strict=True):
                masks &= table.masks.take(table_positions[rows], axis=0)
            masks ^= masks - 1  # This sets the bits up to the lowest one, and no others.
            self._exits.take(np.bitwise_count(masks) + self._before_first_exit, out=exits[rows], mode="clip")
        return exits


_Top = tuple[list[int], dict[int, int]]
"""These are a top's exits from left to right, and for each split the bits of the exits on its left."""


def _top_of(trees: Trees, root: int) -> _Top:
    """Open the splits that most training rows pass, until there are enough exits."""
    left_of: dict[int, int] = {}
    waiting = [(0.0, root)] if trees.is_split[root] else []
    while waiting and len(left_of) < _MOST_EXITS - 1:
        _, node = heapq.heappop(waiting)
        left_of[node] = int(trees.left[node])
        for child in (left_of[node], left_of[node] + 1):
            if trees.is_split[child]:
                heapq.heappush(waiting, (-float(trees.sizes[child]), child))
    exits: list[int] = []
    left_bits: dict[int, int] = {}

    def bits_under(node: int) -> int:
        if node not in left_of:
            exits.append(node)
            return 1 << (len(exits) - 1)
        left_bits[node] = bits_under(left_of[node])
        return left_bits[node] | bits_under(left_of[node] + 1)

    bits_under(root)
    return exits, left_bits


def _tables(trees: Trees, tops: list[_Top], most_bytes: int) -> list[_Table]:
    """Return no tables if they would be too many or too large."""
    splits = np.array([node for _, left_bits in tops for node in left_bits], np.intp)
    if not len(splits):
        return []
    dtype = np.min_scalar_type(2 ** max(len(exits) for exits, _ in tops) - 1)
    kept_bits = ~np.array([bits for _, left_bits in tops for bits in left_bits.values()], dtype)
    owners = np.repeat(np.arange(len(tops)), [len(left_bits) for _, left_bits in tops])
    features = trees.features[splits]
    single = []
    for feature in np.unique(features).tolist():
        own = features == feature
        cuts, ranks = np.unique(trees.thresholds[splits[own]], return_inverse=True)
        masks = ~np.zeros((len(cuts) + 1, len(tops)), dtype)
        np.bitwise_and.at(masks, (ranks + 1, owners[own]), kept_bits[own])
        single.append(_Table({feature: cuts}, np.bitwise_and.accumulate(masks, dtype=dtype)))
    tables: list[_Table] = []
    for table in sorted(single, key=lambda table: len(table.masks)):
        if tables and len(tables[-1].masks) * len(table.masks) <= _MOST_MERGED_ROWS:
            last = tables.pop()
            table = _Table(last.cuts | table.cuts, (last.masks[:, None] & table.masks).reshape(-1, len(tops)))
        tables.append(table)
        if len(tables) > _MOST_TABLES:
            return []
    return tables if sum(table.masks.nbytes for table in tables) <= most_bytes else []


class LeafSearch:
    def __init__(self, trees: Trees, most_bytes: int = _MOST_TABLE_BYTES) -> None:
        self._trees = trees
        self._tops = []
        for group in slices(trees.count, _TREES_AT_ONCE):
            self._tops.append(_Tops(trees, group, most_bytes))
            most_bytes -= sum(table.masks.nbytes for table in self._tops[-1].tables)

    def leaves(self, features: Floats) -> Iterator[tuple[slice, Ints]]:
        """Yield some trees at a time, with their leaves as rows x trees. Give it a few thousand rows."""
        columns = np.ascontiguousarray(features.T)
        cells = None
        for tops in self._tops:
            exits = tops.exits(columns)
            if tops.exits_are_leaves:
                yield tops.group, exits
                continue
            if cells is None:
                cells = features.ravel()
            for part in slices(exits.shape[1], max(_CELLS_AT_ONCE // len(features), 1)):
                nodes = exits[:, part].T.copy()
                self._walk(nodes.reshape(-1), cells, features.shape[1])
                yield slice(tops.group.start + part.start, tops.group.start + part.stop), nodes.T

    def _walk(self, reached: Ints, cells: Floats, width: int) -> None:
        """Move the nodes, which are trees x rows flattened, down to their leaves."""
        trees = self._trees
        row_starts = np.arange(0, len(cells), width)
        places = np.flatnonzero(trees.is_split.take(reached))
        nodes = reached.take(places)
        starts = np.tile(row_starts, len(reached) // len(row_starts)).take(places)
        while len(places):
            for _ in range(_STEPS_BETWEEN_CHECKS):
                # At a leaf any cell will do, since no value is above its threshold.
                wanted = trees.features.take(nodes, mode="wrap")
                wanted += starts
                goes_right = cells.take(wanted, mode="wrap") > trees.thresholds.take(nodes, mode="wrap")
                nodes = trees.left.take(nodes, mode="wrap")
                nodes += goes_right
            reached[places] = nodes
            unfinished = np.flatnonzero(trees.is_split.take(nodes, mode="wrap"))
            places = places.take(unfinished, mode="wrap")
            nodes = nodes.take(unfinished, mode="wrap")
            starts = starts.take(unfinished, mode="wrap")
