"""The base class of the models that an evaluation trains."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from ..numerics.arrays import Floats, Ints
from ..numerics.statistics import class_weights
from .array_checks import MalformedResult
from .method import Method, Purpose

_CELLS_AT_ONCE = 100_000
"""A model that grows is asked to stop about this often, for each twentieth of its rounds."""


class Model(Method):
    """A classifier that an evaluation can judge a recipe with. It is no step, and is never exported."""

    purpose = Purpose.MODEL

    most_rows: ClassVar[int] = 20_000
    """A larger table is sampled."""
    grows_by: ClassVar[str] = ""
    """The estimator's parameter that counts its trees or rounds. It is raised bit by bit, with `warm_start`,
    so that Cancel is quick.
    """

    @abstractmethod
    def estimator(self, seed: int) -> Any:
        """A new scikit-learn classifier with `predict_proba`. Import scikit-learn here: that is slow."""


class TrainedModel:
    """A model that was fitted to finite numbers, and to labels from 0 up to `classes`."""

    def __init__(
        self,
        model: Model,
        features: Floats,
        labels: Ints,
        classes: int,
        seed: int,
        weighted: bool = False,
        usual_sizes: Ints | None = None,
        progress: Callable[[float], None] = lambda _share: None,
    ) -> None:
        """With `usual_sizes` of the classes, equal votes get equal answers, whichever rows are trained on."""
        from sklearn.utils.validation import has_fit_parameter

        self._estimator, self._classes = model.estimator(seed), classes
        if not hasattr(self._estimator, "predict_proba"):
            raise MalformedResult("its estimator has no predict_proba")
        sizes = np.bincount(labels, minlength=classes)
        self._scales, extra = None, {}
        if weighted and has_fit_parameter(self._estimator, "sample_weight"):
            extra = {"sample_weight": class_weights(sizes)[labels]}
        elif weighted:  # The weights scale its answers instead. For a vote, that comes to the same.
            self._scales = 1 / np.maximum(sizes if usual_sizes is None else usual_sizes, 1)
        parts = min(features.size * max(classes - 1, 1) // _CELLS_AT_ONCE, 20) if model.grows_by else 1
        if parts <= 1:
            progress(0)
            self._estimator.fit(features, labels, **extra)
            return
        rounds = self._estimator.get_params()[model.grows_by]
        for done in sorted({-(-rounds * part // parts) for part in range(1, parts + 1)}):
            progress(done / rounds)
            self._estimator.set_params(warm_start=True, **{model.grows_by: done})
            self._estimator.fit(features, labels, **extra)

    def probabilities(self, features: Floats) -> Floats:
        """For each row, the probability of each class."""
        given, known = np.asarray(self._estimator.predict_proba(features), float), self._estimator.classes_
        if given.shape != (len(features), len(known)) or not np.allclose(given.sum(axis=1), 1, atol=1e-4):
            raise MalformedResult("its probabilities for a row do not add up to 1")
        answer = np.zeros((len(features), self._classes))
        answer[:, known] = given
        if self._scales is not None:
            answer *= self._scales
            answer /= answer.sum(axis=1, keepdims=True)
        return answer
