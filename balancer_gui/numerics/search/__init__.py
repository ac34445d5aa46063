"""Exact nearest neighbours.

Two strategies propose candidates quickly: a k-d tree for few columns, and matrix products for many.
Both hand every candidate that could belong to the answer to one ranking, by 64-bit distance and then
by position. So the answer does not depend on the strategy, the number of threads or the BLAS in use.
"""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats, Ints
from ..distance import Points
from ..equal_rows import first_equal
from .blocks import search_blocks
from .farthest import search_farthest
from .ranking import best_of_all
from .tree import search_tree

_MOST_TREE_COLUMNS = 9
_FEW_CELLS = 2**15
"""Up to here, measuring every pair is quicker than setting up either strategy."""


def nearest(
    asking: Points, pool: Points, k: int, progress: Callable[[float], None], farthest: bool = False
) -> tuple[Ints, Floats]:
    """For each asking point, the positions of its `k` nearest (or farthest), and their squared distances."""
    if len(asking) * len(pool) * (pool.numbers.shape[1] + pool.categories.shape[1] + 4) <= _FEW_CELLS:
        progress(0)
        return best_of_all(asking, pool, k, farthest)
    pool_firsts = first_equal(pool.numbers, pool.categories)
    asking_firsts = pool_firsts if asking is pool else first_equal(asking.numbers, asking.categories)
    # Identical points have one answer, and only the first k of them can be in anyone's.
    is_first = asking_firsts == np.arange(len(asking))
    kept = _first_copies(pool_firsts, k)
    few_columns = _suits_a_tree(pool.numbers.shape[1], pool.categories.shape[1])
    search = search_farthest if farthest else search_tree if few_columns else search_blocks
    if is_first.all() and len(kept) == len(pool):
        return search(asking, pool, k, progress)
    found, squared = search(asking.take(np.flatnonzero(is_first)), pool.take(kept), k, progress)
    answers = (np.cumsum(is_first) - 1)[asking_firsts]
    return kept[found[answers]], squared[answers]


def search_seconds(asking: int, pool: int, numbers: int, categories: int) -> float:
    """A rough guess, for columns with no clusters that would let the search skip rows."""
    if _suits_a_tree(numbers, categories):
        return asking * 2e-5
    return asking * pool * (numbers + 4 * categories + 20) * 2e-11


def _suits_a_tree(numbers: int, categories: int) -> bool:
    return 0 < numbers <= _MOST_TREE_COLUMNS and not categories


def _first_copies(firsts: Ints, most: int) -> Ints:
    if (firsts == (everyone := np.arange(len(firsts)))).all():
        return everyone
    order = np.argsort(firsts, kind="stable")
    grouped = firsts[order]
    earlier_copies = np.arange(len(order)) - np.searchsorted(grouped, grouped)
    return np.sort(order[earlier_copies < most])
