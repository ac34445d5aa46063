"""Defines the forms in which a trained model is saved. They are plain arrays, and numpy predicts from them.

The set of forms is closed, so a model file needs neither scikit-learn nor the plugin that trained it.
The arrays of a released form, and what they mean, must never change.
"""

from .base import Arrays, StoredModel
from .network import StoredNetwork
from .terms import StoredAdditive, StoredLinear, StoredNaiveBayes
from .trees import StoredBoosting, StoredForest, TreeNode

__all__ = ["StoredForest", "StoredModel", "TreeNode", "stored_model_from"]

_FORMS: tuple[type[StoredModel], ...] = (
    StoredLinear,
    StoredAdditive,
    StoredNaiveBayes,
    StoredForest,
    StoredBoosting,
    StoredNetwork,
)


def stored_model_from(kind: str, arrays: Arrays) -> StoredModel:
    """Rebuild a model from its `kind` and its `arrays()`. Raise ValueError if they are damaged."""
    for form in _FORMS:
        if isinstance(kind, str) and kind == form.kind:
            return form(arrays)
    raise ValueError(f"{kind!r} is not a kind of stored model")
