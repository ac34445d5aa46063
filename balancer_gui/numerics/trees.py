"""Defines `Trees`, the nodes of binary decision trees, in an order that cannot express a cycle."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Ints

LEAF = -1
"""This is the feature of a node that does not split."""


class Trees:
    """The nodes come level by level: all the roots, and then the two children of each split in turn.

    So the order alone says whose child a node is. A row goes left if its value is at most the threshold.
    """

    def __init__(self, features: Ints, thresholds: Floats, sizes: Floats, most_depth: int) -> None:
        """Raise ValueError unless the nodes form trees. `sizes` counts each node's training rows."""
        self.features = features.astype(np.intp)
        self.is_split = self.features != LEAF
        self.thresholds = np.where(self.is_split, thresholds, np.inf)
        self.sizes = sizes
        splits = np.flatnonzero(self.is_split)
        self.count = len(features) - 2 * len(splits)
        children = self.count + 2 * np.arange(len(splits))
        if self.count < 1 or (children <= splits).any():
            raise ValueError("the nodes do not form trees")
        self.left = np.arange(len(features))
        """The right child follows the left one. A leaf points to itself."""
        self.left[splits] = children
        self.parents = np.concatenate([np.arange(self.count), np.repeat(splits, 2)])
        """A root points to itself."""
        self.tree_of = np.arange(len(features))
        level = slice(0, self.count)
        for _ in range(most_depth + 1):
            self.tree_of[level] = self.tree_of[self.parents[level]]
            level = slice(level.stop, level.stop + 2 * int(np.count_nonzero(self.is_split[level])))
            if level.start == len(features):
                return
        raise ValueError(f"a tree is deeper than {most_depth} levels")

    def shares_of_parent(self) -> Floats:
        """Return the share of its parent's rows that each node gets. It is 1 for a root."""
        pairs = self.sizes[self.count :].reshape(-1, 2)
        return np.concatenate([np.ones(self.count), (pairs / pairs.sum(axis=1, keepdims=True)).ravel()])


def level_order(children: list[NDArray[Any]]) -> Ints:
    """Return the order that `Trees` needs, as positions among all the trees' nodes, joined.

    Each tree gives its nodes' two children, which are negative for a leaf. Its root comes first.
    """
    roots = np.cumsum([0, *map(len, children[:-1])])
    joined = np.concatenate(
        [np.where(pairs < 0, LEAF, pairs + root) for pairs, root in zip(children, roots, strict=True)]
    )
    levels = [roots]
    while len(levels[-1]):
        below = joined[levels[-1]].ravel()
        levels.append(below[below != LEAF])
    return np.concatenate(levels)


def cuts_below(cuts: Floats, values: Floats) -> Ints:
    """Return how many of the sorted cuts lie below each value."""
    if len(cuts) > 32:
        return np.searchsorted(cuts, values)
    # For few cuts, comparing with each is quicker than a binary search.
    return (values > cuts[:, None]).view(np.uint8).sum(axis=0, dtype=np.uint8).astype(np.intp)
