"""The search with bit masks finds the leaves that a plain walk finds, and only trees are accepted."""

import numpy as np
import pytest

from balancer_gui.numerics.leaf_search import LeafSearch
from balancer_gui.numerics.trees import LEAF, Trees, level_order


def random_trees(rng, count, most_splits, width):
    children = []
    for splits in rng.integers(most_splits + 1, size=count):
        pairs = np.full((2 * splits + 1, 2), LEAF)
        leaves = [0]
        for left in range(1, len(pairs), 2):
            pairs[leaves.pop(rng.integers(len(leaves)))] = left, left + 1
            leaves += [left, left + 1]
        children.append(pairs)
    is_split = np.concatenate(children)[level_order(children), 0] != LEAF
    features = np.where(is_split, rng.integers(width, size=len(is_split)), LEAF)
    thresholds = np.where(features % 3, 0.0, rng.integers(-40, 40, len(features)))
    return Trees(features, thresholds, rng.integers(1, 99, len(features)).astype(float), 100)


@pytest.mark.parametrize("most_bytes", [0, 100_000, 2**26])
@pytest.mark.parametrize(
    ("count", "most_splits", "width"),
    [(1, 0, 1), (3, 7, 2), (300, 15, 20), (9, 31, 5), (20, 64, 30), (140, 150, 12), (30, 90, 900)],
)
def test_it_finds_the_leaves_of_a_plain_walk(count, most_splits, width, most_bytes):
    rng = np.random.default_rng(count)
    trees = random_trees(rng, count, most_splits, width)
    features = rng.integers(-45, 45, (700, width)).astype(float)
    expected = np.tile(np.arange(count), (700, 1))
    while trees.is_split[expected].any():
        values = np.take_along_axis(features, trees.features[expected], axis=1)
        expected = trees.left[expected] + (values > trees.thresholds[expected])
    found = np.full(expected.shape, -1)
    for group, leaves in LeafSearch(trees, most_bytes).leaves(features):
        found[:, group] = leaves
    assert (found == expected).all()


@pytest.mark.parametrize("features", [[0], [0, LEAF], [LEAF, 0, LEAF], [0, LEAF, LEAF, 0, LEAF]])
def test_a_node_cannot_be_its_own_ancestor_or_lack_a_child(features):
    with pytest.raises(ValueError, match="do not form trees"):
        Trees(np.array(features), np.zeros(len(features)), np.ones(len(features)), 10)


def test_the_depth_is_limited():
    chain = np.array([0, *[0, LEAF] * 4, LEAF, LEAF])
    assert Trees(chain, np.zeros(11), np.ones(11), most_depth=5).count == 1
    with pytest.raises(ValueError, match="deeper than 4"):
        Trees(chain, np.zeros(11), np.ones(11), most_depth=4)
