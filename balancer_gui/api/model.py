"""Defines `Model`, the base class of an evaluation's classifiers, and `TrainedModel`, which fits one."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np

from ..numerics.arrays import Floats, Ints
from ..numerics.progress import OnProgress
from ..numerics.statistics import class_weights
from .array_checks import MalformedResult
from .method import Method, Purpose
from .stored_model import StoredModel, stored_model_from

_CELLS_AT_ONCE = 100_000
"""A model that grows in rounds checks for Cancel once for this many cells, and at most 20 times."""
_ROWS_COMPARED = 2000
_MOST_DIFFERENCE = 1e-9


class Model(Method):
    """An evaluation judges a recipe by training this classifier. It is no step."""

    purpose = Purpose.MODEL

    most_rows: ClassVar[int] = 20_000
    """A table with more rows is sampled."""
    grows_by: ClassVar[str] = ""
    """This parameter counts its trees or rounds. It is raised in stages with `warm_start`, for Cancel."""

    @abstractmethod
    def estimator(self, seed: int) -> Any:
        """Return a new scikit-learn classifier with `predict_proba`. Import it here, since that is slow."""

    def stored(self, estimator: Any, features: Floats) -> StoredModel | None:
        """Return the fitted estimator in a form that can be saved and explained, given its training rows."""
        return None

    @classmethod
    def can_be_stored(cls) -> bool:
        return cls.stored is not Model.stored


class TrainedModel:
    """Fits a model to finite numbers and to class codes below `classes`, and predicts probabilities."""

    def __init__(
        self,
        model: Model,
        features: Floats,
        labels: Ints,
        classes: int,
        seed: int,
        weighted: bool = False,
        usual_sizes: Ints | None = None,
        progress: OnProgress = lambda _share: None,
    ) -> None:
        """Fit it. With the classes' `usual_sizes`, equal votes get equal answers on any training rows."""
        from sklearn.utils.validation import has_fit_parameter

        self._model = model
        self._estimator = model.estimator(seed)
        self._classes = classes
        if not hasattr(self._estimator, "predict_proba"):
            raise MalformedResult("its estimator has no predict_proba")
        sizes = np.bincount(labels, minlength=classes)
        self._scales = None
        fit_options = {}
        if weighted and has_fit_parameter(self._estimator, "sample_weight"):
            fit_options = {"sample_weight": class_weights(sizes)[labels]}
        elif weighted:  # The weights scale its answers instead. For a vote, that comes to the same.
            self._scales = 1 / np.maximum(sizes if usual_sizes is None else usual_sizes, 1)
        parts = min(features.size * max(classes - 1, 1) // _CELLS_AT_ONCE, 20) if model.grows_by else 1
        if parts <= 1:
            progress(0)
            self._estimator.fit(features, labels, **fit_options)
            return
        rounds = self._estimator.get_params()[model.grows_by]
        for done in sorted({-(-rounds * part // parts) for part in range(1, parts + 1)}):
            progress(done / rounds)
            self._estimator.set_params(warm_start=True, **{model.grows_by: done})
            self._estimator.fit(features, labels, **fit_options)

    def probabilities(self, features: Floats) -> Floats:
        predicted = np.asarray(self._estimator.predict_proba(features), float)
        seen_classes = self._estimator.classes_
        shape = (len(features), len(seen_classes))
        if predicted.shape != shape or not np.allclose(predicted.sum(axis=1), 1, atol=1e-4):
            raise MalformedResult("its probabilities for a row do not add up to 1")
        answer = np.zeros((len(features), self._classes))
        answer[:, seen_classes] = predicted
        if self._scales is not None:
            answer *= self._scales
            answer /= answer.sum(axis=1, keepdims=True)
        return answer

    def stored(self, features: Floats) -> StoredModel | None:
        """Return the model as plain arrays, given its training rows, or None if it cannot be stored."""
        scales = np.ones(self._classes) if self._scales is None else self._scales
        try:
            given = self._model.stored(self._estimator, features)
            if given is None:
                return None
            if not isinstance(given, StoredModel):
                raise MalformedResult(f"`stored` returned {type(given).__name__}, not a StoredModel")
            # It is rebuilt as a model file would give it back, so that using it later cannot differ.
            stored = stored_model_from(given.kind, given.arrays())
            stored = stored.among_classes(self._estimator.classes_, scales)
            sample = features[
                np.linspace(0, len(features) - 1, min(len(features), _ROWS_COMPARED), dtype=int)
            ]
            probabilities = stored.probabilities(sample)
        except (ValueError, AttributeError) as error:
            raise MalformedResult(f"its estimator cannot be stored ({error})") from error
        difference = np.abs(probabilities - self.probabilities(sample)).max()
        if not difference <= _MOST_DIFFERENCE:
            raise MalformedResult(f"its stored form differs from predict_proba by {difference:.2g}")
        return stored
