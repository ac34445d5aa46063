"""Finds the exact nearest, or farthest, neighbours among a set of points.

A fast strategy proposes candidates: a k-d tree for a few numeric columns, `category_tree.py` for categories
with few numbers beside them, and otherwise matrix products.
Each strategy hands every candidate that could belong to the answer to one ranking, by 64-bit distance and
then by position. So the answer does not depend on the strategy, the number of threads or the BLAS in use.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Flags, Floats, Ints
from .category_tree import MOST_BITS, search_by_categories, share_measured
from .distance import Points
from .equal_rows import first_equal
from .parallel import in_parallel, one_blas_thread, slices
from .progress import OnProgress

Floats32 = NDArray[np.float32]
Found = tuple[Ints, Floats]
"""For each query point, this holds its neighbours' positions in the pool, and their squared distances."""

_MOST_TREE_COLUMNS = 9
_FEW_CELLS = 2**15
"""Up to this size, measuring every pair is quicker than setting up a strategy."""
_TIE_RATIO = 1 + 1e-12
_CLUSTERS = 16
"""Each cluster of queries costs a pass over the pool, but a larger cluster rules out less of the pool."""
_SCORES_AT_ONCE = 2**20
_GROUP_SIZE = 32
_MOST_ONE_HOT_LEVELS = 48
_PADDING_SCORE = 1e30
_OUTERMOST = 256
_SECONDS_WORTH_A_TRIAL = 2
_PAIRS_WORTH_A_TRIAL = 4 * 10**8
_TRIAL_POOL = 8192
_MOST_SHARE_FOR_THE_TREE = 0.35


def nearest(queries: Points, pool: Points, k: int, progress: OnProgress, farthest: bool = False) -> Found:
    """Find the `k` points of the pool that are nearest to each query point, or farthest from it."""
    if len(queries) * len(pool) * (pool.numbers.shape[1] + pool.categories.shape[1] + 4) <= _FEW_CELLS:
        progress(0)
        return _search_all_pairs(queries, pool, k, farthest)
    pool_firsts = first_equal(pool.numbers, pool.categories)
    query_firsts = pool_firsts if queries is pool else first_equal(queries.numbers, queries.categories)
    # Identical points have one answer, and only the first k of them can be in anyone's.
    is_first = query_firsts == np.arange(len(queries))
    kept = _first_copies(pool_firsts, k)
    search = _search_farthest if farthest else _strategy_for(queries, pool, k)
    if is_first.all() and len(kept) == len(pool):
        return search(queries, pool, k, progress)
    found, squared = search(queries.take(np.flatnonzero(is_first)), pool.take(kept), k, progress)
    answers = (np.cumsum(is_first) - 1)[query_firsts]
    return kept[found[answers]], squared[answers]


def search_seconds(queries: Points, pool: Points, k: int, farthest: bool = False) -> float:
    """Guess how long a search takes. Numeric columns are taken to have no clusters that would shorten it."""
    numbers = pool.numbers.shape[1]
    categories = pool.categories.shape[1]
    if 0 < numbers <= _MOST_TREE_COLUMNS and not categories:
        return len(queries) * 2e-5
    all_pairs = len(queries) * len(pool) * (numbers + 2 * categories + 20) * 2e-11
    if farthest or all_pairs < _SECONDS_WORTH_A_TRIAL:
        return all_pairs
    if _strategy_for(queries, pool, k) is not search_by_categories:
        return all_pairs
    return all_pairs * _expected_share(queries, pool, k)


def _strategy_for(
    queries: Points, pool: Points, k: int
) -> Callable[[Points, Points, int, OnProgress], Found]:
    """Choose the quickest. If the table's shape does not tell, try the tree of categories on a sample."""
    has_few_numbers = pool.numbers.shape[1] <= _MOST_TREE_COLUMNS
    if not pool.categories.shape[1]:
        return _search_tree if has_few_numbers and pool.numbers.shape[1] else _search_products
    labels = pool.categories[:: len(pool) // 1024 + 1].max(axis=0)
    if has_few_numbers and np.median(labels) < MOST_BITS:
        return search_by_categories
    has_many_categories = 2 * pool.categories.shape[1] >= pool.numbers.shape[1]
    is_worth_a_trial = has_many_categories and len(queries) * len(pool) >= _PAIRS_WORTH_A_TRIAL
    if is_worth_a_trial and _expected_share(queries, pool, k) < _MOST_SHARE_FOR_THE_TREE:
        return search_by_categories
    return _search_products


def _expected_share(queries: Points, pool: Points, k: int) -> float:
    """Guess the share of the pairs that the tree of categories would measure, by trying it on a sample."""
    size = min(_TRIAL_POOL, len(pool))
    sample = pool.take(np.arange(size) * len(pool) // size)
    tried = queries.take(slice(len(queries) // 256, None, len(queries) // 128 + 1))
    share = share_measured(tried, sample, min(k, 32))
    # In a pool four times as large, about half that share is measured, unless no pair could be skipped.
    return 1.0 if share > 0.99 else share * np.sqrt(size / len(pool))


def _first_copies(firsts: Ints, most: int) -> Ints:
    """Return the positions of the first `most` points in each set of identical ones."""
    if (firsts == (positions := np.arange(len(firsts)))).all():
        return positions
    order = np.argsort(firsts, kind="stable")
    grouped = firsts[order]
    earlier_copies = np.arange(len(order)) - np.searchsorted(grouped, grouped)
    return np.sort(order[earlier_copies < most])


def _search_in_chunks(
    search: Callable[[Any], Found], parts: list[Any], shape: tuple[int, int], progress: OnProgress
) -> Found:
    """Search for each chunk of the queries, on several threads, and put the answers together."""
    found = np.empty(shape, np.intp)
    squared = np.empty(shape)
    for part, result in zip(parts, in_parallel(search, parts, progress), strict=True):
        found[part], squared[part] = result
    return found, squared


def _rank(
    queries: Points, pool: Points, query_ids: Ints, candidates: Ints, k: int, farthest: bool = False
) -> Found:
    """Keep each query's best `k` of the pairs (`query_ids[i]`, `candidates[i]`). It has at least `k`."""
    parts = slices(len(query_ids), 16_384)
    pieces = [queries.squared_distances(query_ids[part], pool, candidates[part]) for part in parts]
    squared = np.concatenate(pieces)
    order = np.lexsort((candidates, -squared if farthest else squared, query_ids))
    best = order[np.searchsorted(query_ids[order], np.arange(len(queries)))[:, None] + np.arange(k)]
    return candidates[best], squared[best]


def _search_all_pairs(queries: Points, pool: Points, k: int, farthest: bool) -> Found:
    query_ids = np.arange(len(queries))[:, None]
    squared = queries.squared_distances(query_ids, pool, np.arange(len(pool))[None])
    best = np.argsort(-squared if farthest else squared, axis=1, kind="stable")[:, :k]
    return best, squared[query_ids, best]


def _search_tree(queries: Points, pool: Points, k: int, progress: OnProgress) -> Found:
    """Take candidates from a k-d tree, which is fastest for a few numeric columns."""
    from scipy.spatial import cKDTree  # It is slow to import, and many runs never search.

    def build(numbers: Floats) -> "cKDTree":
        return cKDTree(numbers, leafsize=64, balanced_tree=False)

    # With both sides in leaf order, one query finds in the processor's cache what the last one used.
    pool_order = build(pool.numbers).indices
    tree = build(pool.numbers[pool_order])
    is_same = np.array_equal(queries.numbers, pool.numbers)
    query_order = pool_order if is_same else build(queries.numbers).indices

    def search(points: Points, reach: int) -> Found:
        reach = min(reach, len(pool))
        distances, leaves = (np.reshape(part, (-1, reach)) for part in tree.query(points.numbers, reach))
        candidates = pool_order[leaves]
        found = candidates[:, :k]
        squared = points.squared_distances(np.arange(len(points))[:, None], pool, found)
        tied = (distances[:, 1:] <= distances[:, :-1] * _TIE_RATIO).any(axis=1)
        # Where a tie runs to the last candidate, more points may share it.
        unsure = (distances[:, -1] <= distances[:, k - 1] * _TIE_RATIO) & (reach < len(pool))
        if len(rows := np.flatnonzero(tied & ~unsure)):
            ids = np.repeat(np.arange(len(rows)), reach)
            found[rows], squared[rows] = _rank(points.take(rows), pool, ids, candidates[rows].ravel(), k)
        if len(rows := np.flatnonzero(unsure)):
            found[rows], squared[rows] = search(points.take(rows), 3 * reach)
        return found, squared

    parts = [query_order[part] for part in slices(len(queries), max(64, 16_384 // k))]
    return _search_in_chunks(
        lambda part: search(queries.take(part), k + 1), parts, (len(queries), k), progress
    )


def _clusters(coordinates: Floats, most: int) -> list[Ints]:
    """Split the points in two, again and again, until no cluster holds more than `most`."""
    clusters = []
    waiting = [np.arange(len(coordinates))]
    while waiting:
        cluster = waiting.pop()
        if len(cluster) <= most:
            clusters.append(cluster)
            continue
        side = _two_means(coordinates[cluster])
        # Peeling off a few outliers at a time would take quadratic time, so then halve instead.
        if min(side.sum(), (~side).sum()) < max(1, len(cluster) // 64):
            side = np.arange(len(cluster)) < len(cluster) // 2
        waiting += [cluster[side], cluster[~side]]
    return clusters


def _two_means(points: Floats) -> Flags:
    """Split the points by k-means with two centres, learned from a sample. Return each point's side."""
    sample = points[:: max(1, len(points) // 256)]
    middle = sample.mean(axis=0)
    sample = sample - middle
    direction = sample[np.square(sample).sum(axis=1).argmax()]
    border = 0.0
    for _ in range(4):
        side = sample @ direction > border
        if side.all() or not side.any():
            break
        first = sample[side].mean(axis=0)
        second = sample[~side].mean(axis=0)
        direction = first - second
        border = (first + second) @ direction / 2
    return points @ direction > border + middle @ direction


def _search_products(queries: Points, pool: Points, k: int, progress: OnProgress) -> Found:
    """Take candidates from 32-bit matrix products, which are fastest for many numeric columns.

    Queries are taken a compact cluster at a time. Measuring from the cluster's centre keeps rounding errors
    small however far it lies from the origin, and shows which pool points are too far away to matter.
    """
    encoded_queries, encoded_pool = _one_hot(queries, pool)
    done = 0.0

    def report(share: float) -> None:
        nonlocal done
        done = share
        progress(share)

    def search(cluster: Ints) -> Found:
        pairs = _candidates(encoded_queries.take(cluster), encoded_pool, k, lambda: progress(done))
        return _rank(queries.take(cluster), pool, *pairs, k)

    with one_blas_thread():
        clusters = _clusters(encoded_queries.numbers, int(np.clip(len(queries) // _CLUSTERS, 768, 6144)))
        return _search_in_chunks(search, clusters, (len(queries), k), report)


def _one_hot(queries: Points, pool: Points) -> tuple[Points, Points]:
    """Return both with each category of few levels one-hot encoded as numbers. The others stay as codes."""
    levels = np.maximum(queries.categories.max(axis=0), pool.categories.max(axis=0))
    small = levels < _MOST_ONE_HOT_LEVELS

    def encode(points: Points) -> Points:
        parts = [points.numbers if points.numbers.shape[1] else np.zeros((len(points), 1))]
        for codes, top in zip(points.categories.T[small], levels[small], strict=True):
            parts.append((codes[:, None] == np.arange(-1, top + 1)) * np.sqrt(points.mismatch / 2))
        numbers = np.hstack(parts) if len(parts) > 1 else parts[0]
        return Points(numbers, points.categories[:, ~small], points.mismatch)

    return encode(queries), encode(pool)


def _candidates(cluster: Points, pool: Points, k: int, check_cancel: Callable[[], None]) -> tuple[Ints, Ints]:
    """Return pairs of a query and a pool point, among them every pair that belongs to the answer."""
    # One far outlier would drag a mean away from all the others, and rounding would then rule out nothing.
    centre = np.median(cluster.numbers[:: max(1, len(cluster) // 64)], axis=0)
    radii = _radii(cluster.numbers, centre)
    pool_radii = _radii(pool.numbers, centre)

    def scorer(positions: Ints) -> _Scorer:
        radius = max(radii.max(), pool_radii[positions].max())
        return _Scorer(cluster, pool, positions, centre, radius, k)

    # The points near the centre cap each k-th distance. By the triangle inequality, that caps the reach.
    near_count = min(max(1024, 4 * k), len(pool))
    near = scorer(np.argpartition(pool_radii, near_count - 1)[:near_count])
    if near_count == len(pool):
        return near.candidates(np.arange(len(radii)), near_count)
    reach = (radii + near.kth_distance_bound()) * (1 + 1e-9)
    within = np.flatnonzero(pool_radii <= reach.max())
    within = within[np.argsort(pool_radii[within])]
    needed = np.searchsorted(pool_radii[within], reach, side="right")
    far = scorer(within)
    pairs = []
    for part in _batches(needed):
        check_cancel()
        pairs.append(far.candidates(part, needed[part].max()))
    query_ids, candidates = zip(*pairs, strict=True)
    return np.concatenate(query_ids), np.concatenate(candidates)


def _radii(points: Floats, centre: Floats) -> Floats:
    """Return each point's distance from the centre. scipy's cdist is slower to import than most searches."""
    squared = np.empty(len(points))
    for part in slices(len(points), max(2**16 // len(centre), 1)):
        offsets = points[part] - centre
        np.einsum("ij,ij->i", offsets, offsets, out=squared[part])
    return np.sqrt(squared, out=squared)


def _batches(needed: Ints) -> Iterator[Ints]:
    """Group queries that need about as many pool points, since small matrix products are slow."""
    waiting = np.argsort(-needed)
    while len(waiting):
        size = np.clip(_SCORES_AT_ONCE // needed[waiting[0]], 16, 256)
        yield waiting[:size]
        waiting = waiting[size:]


class _Scorer:
    """Scores a query q and a pool point p as |p|² - 2 q·p, which is their squared distance less |q|²."""

    def __init__(
        self, cluster: Points, pool: Points, positions: Ints, centre: Floats, radius: float, k: int
    ) -> None:
        self._k = k
        self._positions = positions
        self._unit = max(radius, np.sqrt(pool.mismatch) if pool.categories.shape[1] else 0.0) or 1.0
        self._mismatch = np.float32(pool.mismatch / self._unit**2 if pool.categories.shape[1] else 0.0)
        queries = (cluster.numbers - centre) / self._unit
        self._squared_norms = np.square(queries).sum(axis=1)
        self._queries = np.column_stack([-2 * queries, np.ones(len(queries))]).astype(np.float32)
        self._query_codes = cluster.categories
        # The pool is padded to whole groups with points that are never near.
        count = len(positions)
        padding = -count % _GROUP_SIZE
        self._pool = np.zeros((count + padding, len(centre) + 1), np.float32)
        for part in slices(count, 2048):  # A part this small stays in the processor's cache.
            centred = pool.numbers.take(positions[part], axis=0)
            centred -= centre
            centred *= 1 / self._unit
            self._pool[part, :-1] = centred
            self._pool[part, -1] = np.einsum("ij,ij->i", centred, centred)
        self._pool[count:, -1] = _PADDING_SCORE
        self._pool_codes = np.pad(pool.categories[positions], ((0, padding), (0, 0))).T.copy()
        self._rounding = 4 * (len(centre) + pool.categories.shape[1] + 8) * float(np.finfo(np.float32).eps)

    def kth_distance_bound(self) -> Floats:
        """Return, for each query, a distance within which at least k pool points lie."""
        _, _, limit = self._score(np.arange(len(self._squared_norms)), len(self._positions))
        return np.sqrt(np.maximum(limit + self._squared_norms, 0.0)) * self._unit

    def candidates(self, query_ids: Ints, count: int) -> tuple[Ints, Ints]:
        """Return the pairs, among the first `count` pool points, that rounding cannot rule out."""
        scores, minima, limit = self._score(query_ids, count)
        rows, groups = np.divmod(np.flatnonzero(minima <= limit[:, None]), minima.shape[1])
        hits, members = np.nonzero(scores[rows, :, groups] <= limit[rows, None])
        return query_ids[rows[hits]], self._positions[members * minima.shape[1] + groups[hits]]

    def _score(self, query_ids: Ints, count: int) -> tuple[Floats32, Floats32, Floats32]:
        """Return the scores in groups, each group's least, and a score that the k nearest cannot exceed."""
        size = _GROUP_SIZE if count >= 4 * _GROUP_SIZE * self._k else 1
        count += -count % size
        scores = self._queries[query_ids] @ self._pool[:count].T
        for query_codes, pool_codes in zip(self._query_codes[query_ids].T, self._pool_codes, strict=True):
            scores += self._mismatch * (query_codes[:, None] != pool_codes[:count])
        scores = scores.reshape(len(query_ids), size, -1)
        minima = scores.min(axis=1)
        # k different groups hold a score this low. Finding it among the minima is `size` times less work.
        kth = np.partition(minima, self._k - 1, axis=1)[:, self._k - 1]
        norms = self._squared_norms[query_ids]
        # A score's error grows with |q|² + |p|², and |p|² is at most 2 |q|² + 2 distance².
        margin = self._rounding * (3 * norms + 2 * np.abs(kth + norms)) + 1e-35
        return scores, minima, (kth + margin).astype(np.float32)


def _search_farthest(queries: Points, pool: Points, k: int, progress: OnProgress) -> Found:
    """Take candidates for the farthest points from 64-bit matrix products, a bounded block at a time."""
    centre = pool.numbers.mean(axis=0)
    norms = np.square(pool.numbers - centre).sum(axis=1)
    order = np.argsort(-norms)
    outward = np.column_stack([pool.numbers[order] - centre, norms[order]])
    codes = pool.categories[order].T.copy()
    rounding = 8 * (len(centre) + len(codes) + 8) * np.finfo(float).eps

    def search(part: slice) -> Found:
        points = queries.take(part)
        centred = points.numbers - centre
        # A score is the squared distance, less the query's squared norm.
        scores = np.column_stack([-2 * centred, np.ones(len(points))]) @ outward.T
        for query_codes, pool_codes in zip(points.categories.T, codes, strict=True):
            scores += pool.mismatch * (query_codes[:, None] != pool_codes)
        # Any k points give a score that the k farthest reach, and the outermost give a high one.
        floor = np.partition(scores[:, : max(k, _OUTERMOST)], -k, axis=1)[:, -k]
        floor -= rounding * (np.square(centred).sum(axis=1) + norms.max() + pool.mismatch * len(codes))
        query_ids, places = np.divmod(np.flatnonzero(scores >= floor[:, None]), len(pool))
        return _rank(points, pool, query_ids, order[places], k, farthest=True)

    parts = slices(len(queries), max(1, _SCORES_AT_ONCE // 2 // len(pool)))
    with one_blas_thread():
        return _search_in_chunks(search, parts, (len(queries), k), progress)
