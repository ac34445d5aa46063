"""Defines the stored models that add up one term for each feature.

A feature's contribution is its term, less that term's mean over the training rows.
"""

import numpy as np

from ...numerics.arrays import Floats
from ...numerics.trees import cuts_below
from .base import LARGEST, MOST_FEATURES, StoredModel


class StoredLinear(StoredModel):
    kind = "linear"

    def _read(self) -> None:
        self._weights = self._floats("weights", (None, None))
        output_count, self.feature_count = self._weights.shape
        self._intercepts = self._floats("intercepts", (output_count,))
        self._average_row = self._floats("average_row", (self.feature_count,))
        self._output_baselines = self._weights @ self._average_row + self._intercepts

    def _outputs(self, features: Floats) -> Floats:
        return features @ self._weights.T + self._intercepts

    def _contributions(self, features: Floats, output: int) -> Floats:
        return (features - self._average_row) * self._weights[output]


class StoredAdditive(StoredModel):
    """Each term is a step function with a mean of 0. A value that equals a cut belongs to the lower step."""

    kind = "additive"

    def _read(self) -> None:
        counts = self._integers("cut_counts", (None,), 0, MOST_FEATURES)
        self.feature_count = len(counts)
        self._output_baselines = self._floats("intercepts", (None,))
        cuts = self._floats("cuts", (int(counts.sum()),))
        steps = self._floats("steps", (len(cuts) + len(counts), len(self._output_baselines)))
        if (np.diff(cuts) <= 0)[np.diff(np.repeat(np.arange(len(counts)), counts)) == 0].any():
            raise ValueError("a feature's cuts are not in order")
        self._cuts = np.split(cuts, np.cumsum(counts)[:-1])
        self._steps = np.split(steps, np.cumsum(counts + 1)[:-1])
        # Features with one cut, such as flags, are all done in one matrix product.
        lowest_steps = np.cumsum(counts + 1) - counts - 1
        has_one_cut = counts == 1
        self._only_cuts = np.full(len(counts), np.inf)
        self._only_cuts[has_one_cut] = cuts[np.cumsum(counts)[has_one_cut] - 1]
        self._rises = steps[lowest_steps + has_one_cut] - steps[lowest_steps]
        self._start = self._output_baselines + steps[lowest_steps[counts <= 1]].sum(axis=0)
        self._with_more_cuts = np.flatnonzero(counts > 1).tolist()

    def _outputs(self, features: Floats) -> Floats:
        outputs = (features > self._only_cuts).astype(float) @ self._rises + self._start
        for feature in self._with_more_cuts:
            outputs += self._term(features, feature)
        return outputs

    def _contributions(self, features: Floats, output: int) -> Floats:
        answer = np.empty(features.shape)
        for feature in range(self.feature_count):
            answer[:, feature] = self._term(features, feature)[:, output]
        return answer

    def _term(self, features: Floats, feature: int) -> Floats:
        values = np.ascontiguousarray(features[:, feature])
        return self._steps[feature].take(cuts_below(self._cuts[feature], values), axis=0)


class StoredNaiveBayes(StoredModel):
    """Each feature is normal within each class.

    With more than two classes, a logit is taken against the mean of all the classes' logits. Otherwise a
    value that is rare in every class would count against each of them.
    """

    kind = "naive_bayes"

    def _read(self) -> None:
        self._means = self._floats("means", (None, None))
        seen_count, self.feature_count = self._means.shape
        if seen_count < 2:
            raise ValueError("there are fewer than two classes")
        variances = self._floats("variances", self._means.shape, 1 / LARGEST)
        priors = self._floats("priors", (seen_count,), 1 / LARGEST)
        average_row = self._floats("average_row", (self.feature_count,))
        overall_variances = self._floats("overall_variances", (self.feature_count,), 0)
        self._weights = -0.5 / variances
        self._constants = np.log(priors) - 0.5 * np.log(variances).sum(axis=1)
        self._mean_terms = self._weights * ((average_row - self._means) ** 2 + overall_variances)
        self._output_baselines = _contrasts(self._constants + self._mean_terms.sum(axis=1))

    def _outputs(self, features: Floats) -> Floats:
        logits = np.empty((len(self._means), len(features)))
        distances = np.empty_like(features)
        for position, means in enumerate(self._means):
            np.square(np.subtract(features, means, out=distances), out=distances)
            logits[position] = distances @ self._weights[position] + self._constants[position]
        return _contrasts(logits).T

    def _contributions(self, features: Floats, output: int) -> Floats:
        def terms(position: int) -> Floats:
            return (features - self._means[position]) ** 2 * self._weights[position] - self._mean_terms[
                position
            ]

        if len(self._means) == 2:
            return terms(1) - terms(0)
        return terms(output) - sum(map(terms, range(len(self._means)))) / len(self._means)


def _contrasts(logits: Floats) -> Floats:
    return logits[1:] - logits[:1] if len(logits) == 2 else logits - logits.mean(axis=0)
