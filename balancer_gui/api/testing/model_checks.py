"""The kit's rules for models."""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np

from ...numerics.arrays import Floats
from ..model import Model, TrainedModel
from .rules import require, same, trials_for

_TABLES = {"two classes": (60, 15), "three classes": (40, 20, 10), "tiny classes": (2, 1)}


@trials_for.register
def _(method: Model) -> dict[str, Callable[[], None]]:
    return {table: partial(_try_model, method, sizes) for table, sizes in _TABLES.items()}


def _try_model(model: Model, sizes: tuple[int, ...]) -> None:
    labels = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(0).normal(size=(len(labels), 3))
    features = np.column_stack([noise + labels[:, None], np.zeros(len(labels))])
    kept = features.copy()

    def answers(weighted: bool) -> Floats:
        with warnings.catch_warnings(action="ignore"):  # As in the host.
            return TrainedModel(model, features, labels, len(sizes), 0, weighted).probabilities(features)

    first = [answers(weighted=False), answers(weighted=True)]
    require(same([features], [kept]), "input untouched: it changed the features that it was given")
    require(same(first[:1], [answers(weighted=False)]), "repeatable: one seed gave two results")
