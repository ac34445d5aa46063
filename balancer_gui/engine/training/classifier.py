"""Trains the chosen model on a stage, and gives the test rows' class probabilities, or a model to store."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, cast

import numpy as np
from threadpoolctl import ThreadpoolController

from ...api.array_checks import MalformedResult
from ...api.model import Model, TrainedModel
from ...api.stored_model import StoredModel
from ...messages import Message, Refusal
from ...numerics.arrays import MISSING_CODE, Floats
from ...numerics.parallel import slices
from ...numerics.progress import Progress
from ..plugins.catalogue import Catalogue, ModelEntry
from ..plugins.faults import calling_plugin
from ..stages.block import Block, sample
from ..stages.stage import Stage
from .features import FeatureEncoder
from .study import Study

_CELLS_AT_ONCE = 200_000
_IF_MODEL_FAILS = Message("Choose another model, or contact the plugin's author.")


@dataclass(frozen=True)
class ChosenModel:
    entry: ModelEntry
    model: Model

    @classmethod
    def of(cls, catalogue: Catalogue, name: str, options: Mapping[str, Any] | None = None) -> "ChosenModel":
        entry = catalogue.model(name)
        try:
            with calling_plugin(entry.plugin, _IF_MODEL_FAILS):
                return cls(entry, cast(Model, entry.configured(options or {})))
        except Refusal as refusal:
            message = Message("{model}: {reason}", model=entry.title, reason=refusal.message)
            raise Refusal.of(refusal.kind, message) from None

    def probabilities(
        self, stage: Stage, study: Study, seed: int, weighted: bool, progress: Progress
    ) -> Floats:
        """Return each test row's probability of each of the study's classes."""
        encoder = FeatureEncoder.fit(stage, study.classes)
        inputs = encoder.inputs_of(stage, stage.test)
        with self._calling_model():
            trained, features = self._train(encoder, stage, study, seed, weighted, progress.part(0, 0.8))
            parts = []
            for part in slices(len(stage.test), max(_CELLS_AT_ONCE // features.shape[1], 100)):
                progress(0.8 + 0.2 * part.start / len(stage.test))
                parts.append(trained.probabilities(encoder.encode(inputs, part)))
        return np.concatenate(parts)

    def stored(
        self, stage: Stage, study: Study, seed: int, weighted: bool, progress: Progress
    ) -> tuple[FeatureEncoder, StoredModel]:
        """Train the model, and return it as plain arrays, with the encoder of its features."""
        encoder = FeatureEncoder.fit(stage, study.classes)
        with self._calling_model():
            trained, features = self._train(encoder, stage, study, seed, weighted, progress)
            if (stored := trained.stored(features)) is None:
                raise MalformedResult("`stored` returned no model")
        return encoder, stored

    @contextmanager
    def _calling_model(self) -> Iterator[None]:
        with (
            calling_plugin(self.entry.plugin, _IF_MODEL_FAILS),
            _thread_pools().limit(limits=1, user_api="openmp"),  # That limit is each thread's own.
        ):
            yield

    def _train(
        self,
        encoder: FeatureEncoder,
        stage: Stage,
        study: Study,
        seed: int,
        weighted: bool,
        progress: Progress,
    ) -> tuple[TrainedModel, Floats]:
        rows = Block.join([stage.real.where(stage.real.labels != MISSING_CODE), stage.new])
        rows = sample(rows, study.most_trained)
        labels = np.searchsorted(study.classes, rows.labels)
        if labels.min() == labels.max():
            raise Refusal.of(
                "one_class_left",
                "The steps leave only one class in the training rows. Change them so that at least two "
                "classes remain.",
            )
        features = encoder.encode_for_training(stage, rows, study.classes)
        classes = len(study.classes)
        return TrainedModel(
            self.model, features, labels, classes, seed, weighted, study.sizes, progress
        ), features


@contextmanager
def quiet_and_single_threaded() -> Iterator[None]:
    """Wrap all training: no warnings, one BLAS thread. Folds use the cores, and threads alter last digits."""
    # Warnings, such as that a fit was slow to converge, are set for all threads at once.
    with warnings.catch_warnings(record=True), _thread_pools().limit(limits=1, user_api="blas"):
        warnings.resetwarnings()
        warnings.simplefilter("ignore")
        yield


@cache
def _thread_pools() -> ThreadpoolController:
    import_module("sklearn.linear_model")  # It loads the libraries that are to be limited, and is slow.
    return ThreadpoolController()
