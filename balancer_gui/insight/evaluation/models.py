"""The two models: trained on a stage's real and new rows, and asked about its test rows."""

import warnings
from typing import Literal, TypeAlias

import numpy as np

from ...engine.stages.block import Block
from ...engine.stages.stage import Stage
from ...numerics.arrays import Floats, Ints
from ...numerics.progress import Progress
from ...numerics.statistics import mean_and_sd

Model: TypeAlias = Literal["linear", "trees"]

MODEL_NAMES: dict[Model, str] = {"linear": "logistic regression", "trees": "random forest"}
MOST_ROWS: dict[Model, int] = {"linear": 100_000, "trees": 20_000}

_TREES, _TREES_AT_ONCE = 100, 5
_MOST_LEVELS = 30


def chances(stage: Stage, model: Model, weighted: bool, seed: int, progress: Progress) -> Floats:
    """For each test row, the model's probability of each class."""
    # scikit-learn takes two seconds to import.
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression

    rows = Block.join([stage.real, stage.new])
    train, test = _features(stage.real, rows), _features(stage.real, stage.test)
    weights = len(rows) / np.count_nonzero(stage.counts) / stage.counts[rows.labels] if weighted else None
    with warnings.catch_warnings(action="ignore"):  # Such as that a fit was slow to converge.
        if model == "linear":
            progress(0)
            fitted = LogisticRegression(max_iter=300).fit(train, rows.labels, sample_weight=weights)
        else:
            fitted = RandomForestClassifier(min_samples_leaf=2, random_state=seed, warm_start=True)
            for trees in range(_TREES_AT_ONCE, _TREES + 1, _TREES_AT_ONCE):
                progress(trees / _TREES)
                fitted.set_params(n_estimators=trees).fit(train, rows.labels, sample_weight=weights)
    answer = np.zeros((len(test), len(stage.class_names)))
    answer[:, fitted.classes_] = fitted.predict_proba(test)
    return answer


def _features(real: Block, rows: Block) -> Floats:
    """Numbers standardised, with gaps at the mean, and a flag for each common category value.

    Only the fold's real training rows decide how.
    """
    parts = []
    for known, values in zip(real.numbers.values(), rows.numbers.values(), strict=True):
        mean, sd = mean_and_sd(known)
        with np.errstate(over="ignore"):
            parts.append(
                np.nan_to_num((values - mean) / (sd or 1), posinf=0, neginf=0).clip(-1e6, 1e6)[:, None]
            )
    for known_codes, codes in zip(real.categories.values(), rows.categories.values(), strict=True):
        parts.append(codes[:, None] == _commonest(known_codes))
    return np.hstack(parts, dtype=np.float64)


def _commonest(codes: Ints) -> Ints:
    values, counts = np.unique(codes, return_counts=True)
    return values[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]
