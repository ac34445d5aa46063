"""Encodes a stage's features, trains the chosen model on them, and gives test rows' class probabilities."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, cast

import numpy as np
from threadpoolctl import ThreadpoolController

from ...api.model import Model, TrainedModel
from ...messages import Message, Refusal
from ...numerics.arrays import MISSING_CODE, Floats
from ...numerics.parallel import slices
from ...numerics.progress import Progress
from ...numerics.statistics import commonest_codes, mean_and_sd
from ..plugins.catalogue import Catalogue, ModelEntry
from ..plugins.faults import calling_plugin
from ..stages.block import Block, sample
from ..stages.stage import Stage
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
        rows = Block.join([stage.real.where(stage.real.labels != MISSING_CODE), stage.new])
        rows = sample(rows, study.most_trained)
        encoder = _FeatureEncoder(stage.real)
        labels = np.searchsorted(study.classes, rows.labels)
        if labels.min() == labels.max():
            raise Refusal.of(
                "one_class_left",
                "The steps leave only one class in the training rows. Change them so that at least two "
                "classes remain.",
            )
        with (
            calling_plugin(self.entry.plugin, _IF_MODEL_FAILS),
            _thread_pools().limit(limits=1, user_api="openmp"),  # That limit is each thread's own.
        ):
            features = encoder.encode(rows)
            training = progress.part(0, 0.8)
            trained = TrainedModel(
                self.model, features, labels, len(study.classes), seed, weighted, study.sizes, training
            )
            parts = []
            for part in slices(len(stage.test), max(_CELLS_AT_ONCE // features.shape[1], 100)):
                progress(0.8 + 0.2 * part.start / len(stage.test))
                parts.append(trained.probabilities(encoder.encode(stage.test.take(np.r_[part]))))
        return np.concatenate(parts)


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


class _FeatureEncoder:
    """Standardises numbers, with missing ones at the mean, and makes a 0/1 column for each common label."""

    def __init__(self, real: Block) -> None:
        """Only the real training rows decide the scales and the labels."""
        self._scales = {name: mean_and_sd(values) for name, values in real.numbers.items()}
        self._labels = {name: commonest_codes(codes) for name, codes in real.categories.items()}

    def encode(self, rows: Block) -> Floats:
        start = len(self._scales)
        features = np.zeros((len(rows), start + sum(map(len, self._labels.values()))))
        numbers = np.empty((start, len(rows)))
        for values, (name, (mean, sd)) in zip(numbers, self._scales.items(), strict=True):
            values[:] = (rows.numbers[name] - mean) / (sd or 1)
        numbers[~np.isfinite(numbers)] = 0
        features[:, :start] = np.clip(numbers, -1e6, 1e6, out=numbers).T
        for name, labels in self._labels.items():
            codes = rows.categories[name] + 1
            columns = np.full(max(codes.max(initial=0), labels.max(initial=0) + 1) + 1, -1)
            columns[labels + 1] = start + np.arange(len(labels))
            columns = columns[codes]
            common = np.flatnonzero(columns >= 0)
            features[common, columns[common]] = 1
            start += len(labels)
        return features
