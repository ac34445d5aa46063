"""Gives each row a place from 0 to 1, at random or by time. A test set or a fold is a range of places.

It also warns if many test rows equal a training row.
"""

import numpy as np

from ...messages import Message, Note
from ...numerics.arrays import MISSING_CODE, Flags, Floats, Ints
from ..stages.block import Block

_STREAM = 1
"""This keeps these random draws apart from those of every step."""
_MANY_REPEATS = 0.05
_REPEATS = Message(
    "{share:.0%} of the test rows have the same features and class as a training row. "
    "If they are duplicates, scores will look better than they are. "
    "To fix it, drop the duplicates, export all rows and open that file."
)


def stratified_places(labels: Ints, groups: Ints, seed: int, draw: int = 0) -> Floats:
    """Draw places so that any range holds about its share of each class. A group's rows share a place."""
    class_sizes = np.bincount(labels + 1)
    class_sizes[0] = len(labels) + 1  # Having no class is never the reason for a group's place.
    rarity = np.argsort(np.argsort(class_sizes, kind="stable")).astype(np.int16)
    # A group counts for the rarest class in it, since that is the hardest to share out.
    strata = np.full(groups.max() + 1, len(rarity), np.int16)
    np.minimum.at(strata, groups, rarity[labels + 1])
    sizes = np.bincount(groups)
    order = np.random.default_rng((seed, _STREAM, draw)).permutation(len(sizes))
    order = order[np.argsort(strata[order], kind="stable")]
    totals = np.bincount(strata, sizes)
    ends = np.empty(len(sizes))
    ends[order] = np.cumsum(sizes[order])
    ends -= (np.cumsum(totals) - totals)[strata]
    return ((ends - sizes / 2) / totals[strata])[groups]


def places_in_time(times: Ints, groups: Ints) -> Floats:
    """Return places that rise with time. Rows of one time share a place, and a group has its first row's.

    A group with no time has the place NaN.
    """
    never = times.max(initial=0) + 1
    firsts = np.full(groups.max() + 1, never)
    np.minimum.at(firsts, groups, np.where(times == MISSING_CODE, never, times))
    sizes = np.bincount(firsts[groups], minlength=never + 1)[:never]
    return np.append((np.cumsum(sizes) - sizes / 2) / max(sizes.sum(), 1), np.nan)[firsts[groups]]


def repeats_across(rows: Block, sides: Ints, tested: Flags) -> Note | None:
    """Warn if many `tested` rows equal a row across the split. With only categories, that is normal."""
    if not rows.numbers:
        return None
    firsts = rows.first_equal_rows()
    is_split = np.zeros(len(rows), bool)
    is_split[firsts[sides != sides[firsts]]] = True
    share = float(is_split[firsts[tested]].mean())
    if share > _MANY_REPEATS:
        return Note.of("repeats_across_split", _REPEATS, "warning", share=share)
    return None
