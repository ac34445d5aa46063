"""Candidates for the farthest points, from 64-bit matrix products, a bounded block at a time."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats, Ints
from ..distance import Points
from ..parallel import in_parallel, slices
from .blocks import one_blas_thread
from .ranking import best_candidates

_SCORES_AT_ONCE = 2**19
_OUTERMOST = 256


def search_farthest(
    asking: Points, pool: Points, k: int, progress: Callable[[float], None]
) -> tuple[Ints, Floats]:
    centre = pool.numbers.mean(axis=0)
    sizes = np.square(pool.numbers - centre).sum(axis=1)
    order = np.argsort(-sizes)
    outward = np.column_stack([pool.numbers[order] - centre, sizes[order]])
    codes = pool.categories[order].T.copy()
    rounding = 8 * (len(centre) + len(codes) + 8) * np.finfo(float).eps

    def answer(part: slice) -> tuple[Ints, Floats]:
        points = asking.take(part)
        centred = points.numbers - centre
        # The squared distance, less the asking point's own squared size.
        scores = np.column_stack([-2 * centred, np.ones(len(points))]) @ outward.T
        for own, others in zip(points.categories.T, codes, strict=True):
            scores += pool.mismatch * (own[:, None] != others)
        # Any k points give a score that the k farthest reach, and the outermost give a high one.
        floor = np.partition(scores[:, : max(k, _OUTERMOST)], -k, axis=1)[:, -k]
        floor -= rounding * (np.square(centred).sum(axis=1) + sizes.max() + pool.mismatch * len(codes))
        askers, places = np.divmod(np.flatnonzero(scores >= floor[:, None]), len(pool))
        return best_candidates(points, pool, askers, order[places], k, farthest=True)

    found, squared = np.empty((len(asking), k), np.intp), np.empty((len(asking), k))
    parts = slices(len(asking), max(1, _SCORES_AT_ONCE // len(pool)))
    with one_blas_thread():
        for part, part_answer in zip(parts, in_parallel(answer, parts, progress), strict=True):
            found[part], squared[part] = part_answer
    return found, squared
