"""Finds exact nearest neighbours among points that have categories, without measuring most pairs.

The pool is split again and again, on a category or on a number, into a tree. Each node knows which labels
occur in it, and the range of each number. A query's distance from all of a node's points is at least one
mismatch for each of its labels that the node lacks, plus its distance from those ranges. So a query first
searches the leaf that it fits best, and then only the nodes that could hold something as near as it has
found. Columns that depend on each other make these bounds tight: of 100,000 such rows, a query measures
about 1%. With independent columns it measures about 40%.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Ints
from .distance import Points
from .parallel import one_blas_thread, run_tasks, slices, thread_count
from .progress import OnProgress, Progress

_LEAF_SIZE = 256
_LEVELS_AT_ONCE = 3
"""Bounds are computed at every third level only, since one split seldom rules out much."""
MOST_BITS = 32
"""A column's labels share this many bits. One with more labels is compared by its codes in the leaves."""
_SPLIT_SAMPLE = 128
_QUERIES_AT_ONCE = 1024
_MOST_PENDING = 2**16
_MOST_BLOCK_CELLS = 2**22
_BOUND_SLACK = 1 + 1e-9

_Masks = NDArray[np.uint64]
_Floats32 = NDArray[np.float32]


def search_by_categories(queries: Points, pool: Points, k: int, progress: OnProgress) -> tuple[Ints, Floats]:
    """Return each query's `k` nearest points of the pool, and their squared distances."""
    tree = _Tree(queries, pool, k, lambda: progress(0))
    query_masks = tree.masks_of(queries)
    homes = tree.homes_of(queries, query_masks)
    order = np.argsort(homes, kind="stable")  # Alike queries go to the same few nodes.
    most = max(_MOST_BLOCK_CELLS // tree.width, _QUERIES_AT_ONCE)
    shared_out = max(-(-len(order) // (2 * thread_count())), 2 * _QUERIES_AT_ONCE)
    blocks = [order[part] for part in slices(len(order), min(most, shared_out))]
    found = np.empty((len(queries), k), np.intp)
    squared = np.empty((len(queries), k))

    def search(block: Ints, part: Progress) -> None:
        best = _Search(tree, queries.take(block), query_masks[block], homes[block], part).run()
        found[block] = best.imag
        squared[block] = best.real

    with one_blas_thread():
        whole = Progress(lambda share, _label: progress(share))
        run_tasks(search, blocks, whole, min(thread_count(), len(blocks)))
    return found, squared


def share_measured(queries: Points, pool: Points, k: int) -> float:
    """Search, and return only the share of the pairs that had to be measured."""
    tree = _Tree(queries, pool, k, lambda: None)
    masks = tree.masks_of(queries)
    homes = tree.homes_of(queries, masks)
    search = _Search(tree, queries, masks, homes, lambda _share: None)
    search.run()
    return search.measured / (len(queries) * len(pool))


@dataclass(frozen=True, eq=False)
class _Node:
    """Holds the points from `start` to `stop` in the tree's order. A leaf has no children."""

    start: int
    stop: int
    children: tuple["_Node", ...]
    low: Floats
    high: Floats
    absent: _Masks
    """A bit is set for each label that none of its points has."""

    def descendants(self, levels: int) -> Iterator["_Node"]:
        if levels and self.children:
            for child in self.children:
                yield from child.descendants(levels - 1)
        else:
            yield self

    def mismatches(self, masks: _Masks) -> NDArray[np.integer]:
        """Count each query's labels that are absent here. `masks` is words by queries."""
        counts = np.bitwise_count(masks & self.absent[:, None])
        return counts[0] if len(counts) == 1 else counts.sum(axis=0)

    def squared_gaps(self, numbers: Floats) -> Floats:
        """Return each query's squared distance from the ranges. `numbers` is columns by queries."""
        gaps = np.minimum(np.maximum(numbers, self.low[:, None]), self.high[:, None])
        gaps -= numbers
        return np.einsum("ij,ij->j", gaps, gaps)


class _Vectors(NamedTuple):
    """These score pairs by a 32-bit matrix product. Columns of very many labels stay as codes."""

    values: _Floats32
    codes: Ints


class _Tree:
    def __init__(self, queries: Points, pool: Points, k: int, check_cancel: Callable[[], None]) -> None:
        self.pool = pool
        self.k = k
        self._check_cancel = check_cancel
        self._assign_bits(queries)
        self._masks = self.masks_of(pool)
        self._smallest_leaf = max(k, _LEAF_SIZE // 8)
        self.order = np.arange(len(pool))
        self.root = self._grow(0, len(pool))
        # One far outlier would drag a mean away from all the others, and 32 bits would then tell none apart.
        self.centre = np.median(pool.numbers[:: len(pool) // 256 + 1], axis=0)
        reach = [np.abs(points.numbers - self.centre).max(initial=0) for points in (queries, pool)]
        self.unit = max(*reach, np.sqrt(pool.mismatch), 1e-150)  # Its square must not be 0.
        self.width = len(self.centre) + len(self._one_hot_bits) + 1
        self.vectors = self._pool_vectors()

    def masks_of(self, points: Points) -> _Masks:
        """Return points by words, with the bit of each of a point's labels set."""
        masks = np.zeros((self._words, len(points)), np.uint64)
        for codes, (word, bits) in zip(points.categories.T, self._bits, strict=True):
            masks[word] |= bits[codes + 1]
        return np.ascontiguousarray(masks.T)

    def homes_of(self, queries: Points, masks: _Masks) -> Ints:
        """Return, for each query, the start of the leaf that it reaches by always taking the nearer side."""
        homes = np.empty(len(queries), np.intp)
        if queries is self.pool:
            for leaf in self.root.descendants(len(queries)):
                homes[self.order[leaf.start : leaf.stop]] = leaf.start
            return homes
        waiting = [(self.root, np.arange(len(queries)))]
        while waiting:
            self._check_cancel()
            node, ids = waiting.pop()
            if not (node.children and len(ids)):
                homes[ids] = node.start
                continue
            words = np.ascontiguousarray(masks.take(ids, axis=0).T)
            numbers = np.ascontiguousarray(queries.numbers.take(ids, axis=0).T)
            first, second = (
                queries.mismatch * child.mismatches(words) + child.squared_gaps(numbers)
                for child in node.children
            )
            waiting += zip(node.children, (ids[first <= second], ids[first > second]), strict=True)
        return homes

    def one_hot(self, masks: _Masks) -> NDArray[np.uint8]:
        return _unpacked(masks)[:, self._one_hot_bits]

    def _assign_bits(self, queries: Points) -> None:
        """Give each label a bit. A column's bits are all in one word, and its rarest labels share them."""
        self._bits: list[tuple[int, _Masks]] = []
        one_hot_bits: list[int] = []
        has_few_labels = []
        position = 0
        for codes, query_codes in zip(self.pool.categories.T, queries.categories.T, strict=True):
            counts = np.bincount(codes + 1, minlength=int(query_codes.max()) + 2)
            counts[np.flatnonzero(np.bincount(query_codes + 1))] += 1
            labels = int(np.count_nonzero(counts))
            count = min(labels, MOST_BITS)
            position += -position % 64 if position % 64 + count > 64 else 0
            ranks = np.argsort(np.argsort(-counts, kind="stable"))
            self._bits.append(
                (position // 64, np.uint64(1) << (position % 64 + ranks % count).astype(np.uint64))
            )
            has_few_labels.append(labels <= MOST_BITS)
            one_hot_bits += range(position, position + count) if labels <= MOST_BITS else ()
            position += count
        self._words = -(-position // 64)
        self._one_hot_bits = np.array(one_hot_bits, np.intp)
        self.has_few_labels = np.array(has_few_labels)

    def _grow(self, start: int, stop: int) -> _Node:
        ids = self.order[start:stop]
        if len(ids) <= max(_LEAF_SIZE, 2 * self._smallest_leaf):
            numbers = np.ascontiguousarray(self.pool.numbers.take(ids, axis=0).T)
            present = np.bitwise_or.reduce(self._masks.take(ids, axis=0))
            return _Node(start, stop, (), numbers.min(axis=1), numbers.max(axis=1), ~present)
        self._check_cancel()
        side = self._best_split(ids)
        middle = start + int(np.count_nonzero(side))
        self.order[start:stop] = np.concatenate([ids[side], ids[~side]])
        first = self._grow(start, middle)
        second = self._grow(middle, stop)
        low = np.minimum(first.low, second.low)
        high = np.maximum(first.high, second.high)
        return _Node(start, stop, (first, second), low, high, first.absent & second.absent)

    def _best_split(self, ids: Ints) -> NDArray[np.bool_]:
        """Split on the label or the number that adds most to the bound of a typical query."""
        sample = ids[:: max(len(ids) // _SPLIT_SAMPLE, 1)]
        mismatch = self.pool.mismatch
        shares = _unpacked(self._masks.take(sample, axis=0)).sum(axis=0, dtype=np.int16) / len(sample)
        label_gains = 2 * mismatch * shares * (1 - shares)
        numbers = self.pool.numbers.take(sample, axis=0)
        # Beyond about two mismatches, a larger gap rules out no more.
        squares = np.square(numbers - numbers.mean(axis=0))
        number_gains = np.minimum(squares, 2 * mismatch).mean(axis=0) / 2
        # Peeling off a few points at a time would take quadratic time.
        fewest = max(self._smallest_leaf, len(ids) // 64)
        if label_gains.max() > number_gains.max(initial=0):
            word, bit = divmod(int(label_gains.argmax()), 64)
            side = self._masks[:, word].take(ids) & np.uint64(1 << bit) != 0
            if fewest <= np.count_nonzero(side) <= len(ids) - fewest:
                return side
        values = self.pool.numbers[ids, number_gains.argmax()] if len(number_gains) else ids
        side = values < values.mean()
        if not fewest <= np.count_nonzero(side) <= len(ids) - fewest:
            side[:] = False
            side[np.argpartition(values, len(ids) // 2)[: len(ids) // 2]] = True
        return side

    def _pool_vectors(self) -> _Vectors:
        values = np.empty((len(self.pool), self.width), np.float32)
        for part in slices(len(self.pool), 8192):
            self._check_cancel()
            numbers = (self.pool.numbers.take(self.order[part], axis=0) - self.centre) / self.unit
            values[part, : len(self.centre)] = numbers
            values[part, len(self.centre) : -1] = self.one_hot(self._masks.take(self.order[part], axis=0))
            values[part, -1] = np.einsum("ij,ij->i", numbers, numbers)
        codes = self.pool.categories[:, ~self.has_few_labels][self.order]
        return _Vectors(values, np.ascontiguousarray(codes.T))


class _Search:
    """Searches the tree for one block of queries.

    A leaf's points are scored in 32 bits, and those that rounding cannot rule out are measured exactly.
    """

    def __init__(
        self, tree: _Tree, queries: Points, masks: _Masks, homes: Ints, progress: OnProgress
    ) -> None:
        self._tree = tree
        self._queries = queries
        self._homes = homes
        self._progress = progress
        self._masks = np.ascontiguousarray(masks.T)
        self._numbers = np.ascontiguousarray(queries.numbers.T)
        self._best = np.full((len(queries), tree.k), np.inf, complex)
        """Each is a squared distance plus i times a position. numpy sorts those as ties must fall."""
        self._bounds = np.full(len(queries), np.inf)
        self._pending: list[tuple[Ints, Ints]] = []
        self._pending_count = 0
        self.measured = 0
        numbers = (queries.numbers - tree.centre) / tree.unit
        self._mismatch = queries.mismatch / tree.unit**2
        values = np.ones((len(queries), tree.width), np.float32)
        values[:, : numbers.shape[1]] = -2 * numbers
        values[:, numbers.shape[1] : -1] = tree.one_hot(masks) * np.float32(-self._mismatch)
        self._vectors = _Vectors(values, np.ascontiguousarray(queries.categories[:, ~tree.has_few_labels].T))
        norms = np.einsum("ij,ij->i", numbers, numbers)
        self._offsets = norms + self._mismatch * np.count_nonzero(tree.has_few_labels)
        """A score plus this is the squared distance, in the tree's unit."""
        # A score's error grows with |q|² + |p|², and |p|² is at most 2 |q|² + 2 distance².
        self._rounding = (
            4 * (numbers.shape[1] + len(tree.has_few_labels) + 8) * float(np.finfo(np.float32).eps)
        )
        self._margins = self._rounding * (3 * norms + self._mismatch * len(tree.has_few_labels)) + 1e-35

    def run(self) -> NDArray[np.complex128]:
        tree = self._tree
        order = np.argsort(self._homes, kind="stable")
        starts, firsts = np.unique(self._homes[order], return_index=True)
        at_home = dict(zip(starts.tolist(), np.split(order, firsts[1:]), strict=True))
        for leaf in tree.root.descendants(len(tree.pool)):
            if leaf.start in at_home:
                self._progress(0)
                self._score(leaf, at_home[leaf.start], is_home=True)
        self._merge_pending()
        self._visit(tree.root, np.arange(len(self._queries)))
        self._merge_pending()
        return self._best

    def _visit(self, node: _Node, ids: Ints) -> None:
        if not node.children:
            self._score(node, ids[self._homes.take(ids) != node.start], is_home=False)
            return
        self._progress(node.start / len(self._tree.pool))
        masks = self._masks.take(ids, axis=1)
        numbers = self._numbers.take(ids, axis=1)
        bounds = self._bounds.take(ids) * _BOUND_SLACK
        for child in node.descendants(_LEVELS_AT_ONCE):
            room = bounds - self._queries.mismatch * child.mismatches(masks)
            near = np.flatnonzero(room >= 0)
            if len(near) and len(numbers):
                near = near[child.squared_gaps(numbers.take(near, axis=1)) <= room.take(near)]
            if len(near):
                self._visit(child, ids.take(near))

    def _score(self, leaf: _Node, all_ids: Ints, is_home: bool) -> None:
        """Note the pairs that may belong to the answer. At home, a query has no bound yet."""
        pool = self._tree.vectors
        points = pool.values[leaf.start : leaf.stop]
        self.measured += len(all_ids) * len(points)
        for part in slices(len(all_ids), _QUERIES_AT_ONCE):
            ids = all_ids[part]
            scores = points @ self._vectors.values.take(ids, axis=0).T
            if len(pool.codes):
                scores += self._differing_codes(leaf, ids) * np.float32(self._mismatch)
            offsets = self._offsets.take(ids)
            margins = self._margins.take(ids)
            if is_home:
                kth = np.partition(scores.T.copy(), self._tree.k - 1)[:, self._tree.k - 1]
                bounds = np.maximum(kth + offsets, 0) * (1 + 2 * self._rounding) + margins
            else:
                bounds = self._bounds.take(ids) / self._tree.unit**2
            limits = (bounds * (1 + 2 * self._rounding) + margins - offsets).astype(np.float32)
            places, rows = np.divmod(np.flatnonzero(scores <= limits), len(ids))
            self._pending.append((ids.take(rows), places + leaf.start))
            self._pending_count += len(rows)
            if self._pending_count > _MOST_PENDING:
                self._merge_pending()

    def _differing_codes(self, leaf: _Node, ids: Ints) -> NDArray[np.int16]:
        counts = np.zeros((leaf.stop - leaf.start, len(ids)), np.int16)
        for query_codes, pool_codes in zip(self._vectors.codes, self._tree.vectors.codes, strict=True):
            counts += query_codes.take(ids) != pool_codes[leaf.start : leaf.stop, None]
        return counts

    def _merge_pending(self) -> None:
        """Measure the noted pairs exactly, and keep each query's best. That also tightens its bound."""
        if not self._pending_count:
            return
        ids, places = map(np.concatenate, zip(*self._pending, strict=True))
        self._pending = []
        self._pending_count = 0
        order = np.argsort(ids)
        ids = ids.take(order)
        positions = self._tree.order.take(places.take(order))
        found = np.empty(len(ids), complex)
        found.imag = positions
        for part in slices(len(ids), 8192):
            found.real[part] = self._queries.squared_distances(ids[part], self._tree.pool, positions[part])
        starts = np.flatnonzero(np.diff(ids, prepend=-1))
        counts = np.diff(starts, append=len(ids))
        # Queries with about as many pairs are padded to one width, and sorted together.
        widths = np.ceil(np.log2(counts)).astype(np.intp)
        for width in np.flatnonzero(np.bincount(widths)):
            chosen = np.flatnonzero(widths == width)
            steps = np.arange(counts[chosen].max())
            padded = found.take(starts[chosen, None] + steps, mode="clip")
            padded[steps >= counts[chosen, None]] = np.inf
            queries = ids[starts[chosen]]
            best = np.sort(np.hstack([self._best.take(queries, axis=0), padded]))[:, : self._tree.k]
            self._best[queries] = best
            self._bounds[queries] = best[:, -1].real


def _unpacked(masks: _Masks) -> NDArray[np.uint8]:
    return np.unpackbits(masks.astype("<u8", copy=False).view(np.uint8), axis=1, bitorder="little")
