"""Shares out what trees predict for a row among its features: along its paths, or by Shapley values."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints
from .parallel import slices
from .trees import Trees

_LEAVES_AT_ONCE = 4096
_CELLS_AT_ONCE = 2**16
_LEAST_LOG_SHARE = -200.0


def path_contributions(trees: Trees, values: Floats, leaves: Ints, width: int) -> Floats:
    """Credit each change of the node's value, from a root to a leaf, to the feature that was split on.

    `leaves` is rows x trees, and the answer is rows x `width`.
    """
    totals = np.zeros(len(leaves) * width)
    starts = np.repeat(np.arange(len(leaves)) * width, leaves.shape[1])
    nodes = leaves.ravel()
    while (below_root := nodes >= trees.count).any():
        nodes = nodes[below_root]
        starts = starts[below_root]
        parents = trees.parents[nodes]
        np.add.at(totals, starts + trees.features[parents], values[nodes] - values[parents])
        nodes = parents
    return totals.reshape(-1, width)


def expected_values(trees: Trees, values: Floats) -> Floats:
    """Return each tree's mean leaf value over its training rows."""
    shares = trees.shares_of_parent()
    leaves = np.flatnonzero(~trees.is_split)
    terms = values[leaves]
    nodes = leaves
    while (nodes >= trees.count).any():
        terms = terms * shares[nodes]
        nodes = trees.parents[nodes]
    return np.asarray(np.bincount(nodes, terms, trees.count), float)


@dataclass(frozen=True)
class _Boxes:
    """A row reaches a leaf if each feature on its path is in an interval. Arrays are leaves x features."""

    leaves: Ints
    features: Ints
    lows: Floats
    highs: Floats
    shares: Floats
    """This share of the training rows follows the path at the feature's splits."""


def shapley_values(trees: Trees, values: Floats, leaves: Ints, features: Floats) -> Floats:
    """Return path-dependent TreeSHAP (Lundberg et al., 2020) for the sum of these leaves, as rows x features.

    A leaf's game is a product with one factor for each feature on its path: whether the row is inside the
    interval if the feature is known, and otherwise the interval's share. So the Shapley value of a feature
    is (inside - share) times the integral, for t from 0 to 1, of the product of the other features'
    t * inside + (1 - t) * share. That is a polynomial, which Gauss-Legendre quadrature integrates exactly.
    """
    from scipy.sparse import csc_array

    columns = np.ascontiguousarray(features.T)
    totals = np.zeros(columns.shape)
    for boxes in _boxes(trees, leaves[leaves >= trees.count], len(columns)):
        depth = boxes.features.shape[1]
        points, weights = np.polynomial.legendre.leggauss((depth + 1) // 2)
        points = (points + 1) / 2
        for part in slices(len(boxes.leaves), max(_CELLS_AT_ONCE // (depth * max(len(features), depth)), 1)):
            shares = boxes.shares[part, :, None]
            outside_factors = (1 - points) * shares
            inside_factors = outside_factors + points
            cells = columns[boxes.features[part]]
            inside = ((cells > boxes.lows[part, :, None]) & (cells <= boxes.highs[part, :, None])).astype(
                float
            )
            products = np.log(inside_factors / outside_factors).transpose(0, 2, 1) @ inside
            products += np.log(outside_factors).sum(axis=1)[:, :, None]
            np.exp(products, out=products)
            if_outside = -weights / 2 / (1 - points)
            if_inside = weights / 2 * (1 - shares) / inside_factors
            terms = (if_inside - if_outside) @ products
            terms *= inside
            terms += (if_outside @ products)[:, None]
            used, positions = np.unique(boxes.features[part].ravel(), return_inverse=True)
            leaf_values = np.repeat(values[boxes.leaves[part]], depth)
            by_feature = csc_array((leaf_values, positions, np.arange(len(positions) + 1)))
            totals[used] += by_feature @ terms.reshape(-1, len(features))
    return totals.T


def _boxes(trees: Trees, all_leaves: Ints, width: int) -> Iterator[_Boxes]:
    """Yield the leaves in groups that have the same number of features on their paths."""
    log_shares = np.log(trees.shares_of_parent())
    for part in slices(len(all_leaves), _LEAVES_AT_ONCE):
        leaves = all_leaves[part]
        steps = [np.stack([np.arange(len(leaves)), leaves])]
        while steps[-1].size:
            above = np.stack([steps[-1][0], trees.parents[steps[-1][1]]])
            steps.append(above[:, above[1] >= trees.count])
        owners, nodes = np.concatenate(steps, axis=1)
        parents = trees.parents[nodes]
        keys, slots = np.unique(owners * width + trees.features[parents], return_inverse=True)
        went_left = trees.left[parents] == nodes
        lows = np.full(len(keys), -np.inf)
        highs = np.full(len(keys), np.inf)
        np.maximum.at(lows, slots[~went_left], trees.thresholds[parents[~went_left]])
        np.minimum.at(highs, slots[went_left], trees.thresholds[parents[went_left]])
        shares = np.exp(np.maximum(np.bincount(slots, log_shares[nodes]), _LEAST_LOG_SHARE))
        depths = np.bincount(keys // width)
        for depth in np.unique(depths):
            own = np.flatnonzero(depths[keys // width] == depth).reshape(-1, depth)
            yield _Boxes(leaves[depths == depth], keys[own] % width, lows[own], highs[own], shares[own])
