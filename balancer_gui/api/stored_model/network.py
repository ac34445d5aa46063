"""Defines `StoredNetwork`, a neural network whose hidden units are rectified linear."""

from itertools import pairwise

import numpy as np

from ...numerics.arrays import Floats
from .base import MOST_FEATURES, StoredModel

_MOST_LAYERS = 8
_LARGEST_WEIGHT = 1e15


class StoredNetwork(StoredModel):
    """Contributions follow DeepLIFT's rescale rule (Shrikumar et al., 2017), against the average row."""

    kind = "network"

    def _read(self) -> None:
        sizes = self._integers("layer_sizes", (None,), 1, MOST_FEATURES).tolist()
        if not 2 <= len(sizes) <= _MOST_LAYERS + 1:
            raise ValueError("the number of layers is out of range")
        self.feature_count = sizes[0]
        self._widest = sum(sizes)
        self._weights = [
            self._floats(f"weights_{layer}", shape, -_LARGEST_WEIGHT, _LARGEST_WEIGHT)
            for layer, shape in enumerate(pairwise(sizes))
        ]
        self._biases = [self._floats(f"biases_{layer}", (size,)) for layer, size in enumerate(sizes[1:])]
        self._average_row = self._floats("average_row", (self.feature_count,))
        self._average_sums = self._sums(self._average_row[None])
        self._output_baselines = self._average_sums[-1][0]

    def _sums(self, features: Floats) -> list[Floats]:
        """Return what each layer's units receive, before it is rectified."""
        sums: list[Floats] = []
        for weights, biases in zip(self._weights, self._biases, strict=True):
            sums.append((np.maximum(sums[-1], 0) if sums else features) @ weights)
            sums[-1] += biases
        return sums

    def _outputs(self, features: Floats) -> Floats:
        return self._sums(features)[-1]

    def _contributions(self, features: Floats, output: int) -> Floats:
        sums = self._sums(features)
        multipliers = self._weights[-1][:, output]
        for layer in reversed(range(len(sums) - 1)):
            average = self._average_sums[layer]
            change = sums[layer] - average
            rectified_change = np.maximum(sums[layer], 0) - np.maximum(average, 0)
            slopes = np.divide(
                rectified_change, change, out=(sums[layer] > 0).astype(float), where=change != 0
            )
            multipliers = (multipliers * slopes) @ self._weights[layer].T
        return multipliers * (features - self._average_row)
