"""Defines the stored models that are made of decision trees: a forest, and boosted trees."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ...numerics.arrays import Floats
from ...numerics.leaf_search import LeafSearch
from ...numerics.tree_contributions import expected_values, path_contributions, shapley_values
from ...numerics.trees import LEAF, Trees
from .base import LARGEST, MOST_FEATURES, StoredModel


@dataclass(frozen=True)
class TreeNode:
    rows: int
    """This many training rows reached it, whatever their weights."""
    probabilities: Floats
    feature: int | None = None
    """This and the following fields are None for a leaf."""
    threshold: float | None = None
    left: int | None = None
    """A row goes to the node with this index if its value is at most the threshold."""
    right: int | None = None


class _StoredTrees(StoredModel):
    _most_depth: ClassVar[int]

    def _read_trees(self) -> None:
        self.feature_count = int(self._integers("feature_count", (1,), 1, MOST_FEATURES)[0])
        features = self._integers("node_features", (None,), LEAF, self.feature_count - 1)
        thresholds = self._floats("node_thresholds", features.shape)
        rows = self._integers("node_rows", features.shape, 1, np.iinfo(np.int32).max)
        self._trees = Trees(features, thresholds, rows.astype(float), self._most_depth)
        self._search = LeafSearch(self._trees)


class StoredForest(_StoredTrees):
    """Averages the class shares in the leaves of one or more trees. Contributions follow the row's paths."""

    kind = "forest"
    _gives_logits = False
    _unseen_score = 0.0
    _most_depth = 1000

    @property
    def tree_count(self) -> int:
        return self._trees.count

    def node(self, index: int = 0) -> TreeNode:
        """Return a node. The indexes below `tree_count` are the roots."""
        trees = self._trees
        rows = int(trees.sizes[index])
        shares = self._shares[self._positions, index] * self._scales
        shares /= shares.sum()
        if not trees.is_split[index]:
            return TreeNode(rows, shares)
        left = int(trees.left[index])
        return TreeNode(
            rows, shares, int(trees.features[index]), float(trees.thresholds[index]), left, left + 1
        )

    def _read(self) -> None:
        self._read_trees()
        self._shares = self._floats("node_shares", (None, len(self._trees.features)), 0, 1)
        if (np.abs(self._shares.sum(axis=0) - 1) > 1e-9).any():
            raise ValueError("a node's class shares do not add up to 1")
        self._output_baselines = self._shares[:, : self.tree_count].mean(axis=1)

    def _outputs(self, features: Floats) -> Floats:
        totals = np.zeros((len(self._shares), len(features)))
        for _, leaves in self._search.leaves(_in_single_precision(features)):
            for total, shares in zip(totals, self._shares, strict=True):
                total += shares[leaves].sum(axis=1)
        return totals.T / self.tree_count

    def _contributions(self, features: Floats, output: int) -> Floats:
        totals = np.zeros(features.shape)
        for _, leaves in self._search.leaves(_in_single_precision(features)):
            totals += path_contributions(self._trees, self._shares[output], leaves, self.feature_count)
        return totals / self.tree_count


class StoredBoosting(_StoredTrees):
    """Adds up leaf values. The trees serve the outputs in turn. Contributions are TreeSHAP values."""

    kind = "boosting"
    _most_depth = 128

    def _read(self) -> None:
        self._read_trees()
        self._values = self._floats("node_values", self._trees.features.shape)
        self._intercepts = self._floats("intercepts", (None,))
        if self._trees.count % len(self._intercepts):
            raise ValueError("the outputs have different numbers of trees")
        means = expected_values(self._trees, self._values).reshape(-1, len(self._intercepts))
        self._output_baselines = self._intercepts + means.sum(axis=0)

    def _outputs(self, features: Floats) -> Floats:
        output_count = len(self._intercepts)
        totals = np.repeat(self._intercepts[:, None], len(features), axis=1)
        for trees, leaves in self._search.leaves(features):
            values = self._values[leaves]
            for first in range(min(output_count, values.shape[1])):
                totals[(trees.start + first) % output_count] += values[:, first::output_count].sum(axis=1)
        return totals.T

    def _contributions(self, features: Floats, output: int) -> Floats:
        serves_output = self._trees.tree_of % len(self._intercepts) == output
        leaves = np.flatnonzero(serves_output & ~self._trees.is_split)
        return shapley_values(self._trees, self._values, leaves, features)


def _in_single_precision(features: Floats) -> Floats:
    """Round as scikit-learn's forests do. Otherwise a value near a threshold can take the other branch."""
    return np.clip(features, -2 * LARGEST, 2 * LARGEST).astype(np.float32).astype(float)
