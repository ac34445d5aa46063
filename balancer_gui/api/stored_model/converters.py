"""Turns fitted scikit-learn classifiers into stored models. Each takes an estimator and its training rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...numerics.arrays import Floats
from ...numerics.trees import LEAF, Trees, cuts_below, level_order
from .base import FLOAT, INTEGER, StoredModel
from .network import StoredNetwork
from .terms import StoredAdditive, StoredLinear, StoredNaiveBayes
from .trees import StoredBoosting, StoredForest


def store_linear(estimator: Any, features: Floats) -> StoredModel:
    """Store a classifier whose logits come from `coef_` and `intercept_`, such as `LogisticRegression`."""
    arrays = {
        "weights": estimator.coef_,
        "intercepts": np.zeros(len(estimator.coef_)) + estimator.intercept_,
        "average_row": features.mean(axis=0),
    }
    return _stored(StoredLinear, estimator, arrays)


def store_naive_bayes(estimator: Any, features: Floats) -> StoredModel:
    """Store a `GaussianNB`."""
    arrays = {
        "means": estimator.theta_,
        "variances": estimator.var_,
        "priors": estimator.class_prior_,
        "average_row": features.mean(axis=0),
        "overall_variances": features.var(axis=0),
    }
    return _stored(StoredNaiveBayes, estimator, arrays)


def store_network(estimator: Any, features: Floats) -> StoredModel:
    """Store an `MLPClassifier` with the activation "relu"."""
    arrays = {
        "layer_sizes": [features.shape[1], *map(len, estimator.intercepts_)],
        "average_row": features.mean(axis=0),
    }
    for layer, weights in enumerate(estimator.coefs_):
        # Unused weights decay to subnormal numbers, with which a processor is very slow.
        arrays[f"weights_{layer}"] = np.where(np.abs(weights) < 1e-100, 0.0, weights)
        arrays[f"biases_{layer}"] = estimator.intercepts_[layer]
    return _stored(StoredNetwork, estimator, arrays)


def store_forest(estimator: Any, features: Floats) -> StoredModel:
    """Store a `DecisionTreeClassifier`, a `RandomForestClassifier` or an `ExtraTreesClassifier`."""
    trees = [member.tree_ for member in getattr(estimator, "estimators_", [estimator])]
    order = level_order([np.column_stack([tree.children_left, tree.children_right]) for tree in trees])

    def joined(field: str) -> Any:
        return np.concatenate([getattr(tree, field) for tree in trees])[order]

    is_leaf = joined("children_left") < 0
    shares = joined("value")[:, 0].T
    arrays = {
        "feature_count": [features.shape[1]],
        "node_features": np.where(is_leaf, LEAF, joined("feature")),
        "node_thresholds": np.where(is_leaf, 0.0, joined("threshold")),
        "node_rows": joined("n_node_samples"),
        "node_shares": shares / shares.sum(axis=0),
    }
    return _stored(StoredForest, estimator, arrays)


def store_boosting(estimator: Any, features: Floats) -> StoredModel:
    """Store a `HistGradientBoostingClassifier` that has no categorical features."""
    return _stored(StoredBoosting, estimator, _boosting_arrays(estimator, features))


def store_additive(estimator: Any, features: Floats) -> StoredModel:
    """Store a `HistGradientBoostingClassifier` in which each tree splits on one feature."""
    boosting = _boosting_arrays(estimator, features)
    rows = boosting["node_rows"]
    trees = Trees(boosting["node_features"], boosting["node_thresholds"], rows, most_depth=len(rows))
    values = boosting["node_values"]
    intercepts = boosting["intercepts"].copy()
    outputs = np.arange(trees.count) % len(intercepts)
    root_features = trees.features[: trees.count]
    unsplit = np.flatnonzero(root_features == LEAF)
    np.add.at(intercepts, outputs[unsplit], values[unsplit])
    all_cuts = []
    all_steps = []
    for feature, column in enumerate(features.T):
        cuts = np.unique(trees.thresholds[trees.features == feature])
        roots = np.flatnonzero(root_features == feature)
        # One value from each step goes down each of the feature's trees.
        nodes = np.repeat(roots[:, None], len(cuts) + 1, axis=1)
        while trees.is_split[nodes].any():
            nodes = trees.left[nodes] + (np.append(cuts, np.inf) > trees.thresholds[nodes])
        steps = np.zeros((len(intercepts), len(cuts) + 1))
        np.add.at(steps, outputs[roots], values[nodes])
        means = steps @ np.bincount(cuts_below(cuts, column), minlength=len(cuts) + 1) / len(column)
        intercepts += means
        all_cuts.append(cuts)
        all_steps.append(steps.T - means)
    arrays = {
        "cut_counts": list(map(len, all_cuts)),
        "cuts": np.concatenate(all_cuts),
        "steps": np.concatenate(all_steps),
        "intercepts": intercepts,
    }
    return _stored(StoredAdditive, estimator, arrays)


def _boosting_arrays(estimator: Any, features: Floats) -> dict[str, Any]:
    # These fields are private to scikit-learn, which is one reason why every stored model is checked.
    trees = [predictor.nodes for one_round in estimator._predictors for predictor in one_round]
    children = [
        np.where(tree["is_leaf"], LEAF, np.array([tree["left"], tree["right"]], np.intp)).T for tree in trees
    ]
    nodes = np.concatenate(trees)[level_order(children)]
    return {
        "feature_count": [features.shape[1]],
        "node_features": np.where(nodes["is_leaf"], LEAF, nodes["feature_idx"].astype(np.intp)),
        "node_thresholds": np.where(nodes["is_leaf"], 0.0, nodes["num_threshold"]),
        "node_rows": np.maximum(nodes["count"], 1),
        "node_values": np.where(nodes["is_leaf"], nodes["value"], 0.0),
        "intercepts": np.ravel(estimator._baseline_prediction),
    }


def _stored(form: type[StoredModel], estimator: Any, own_arrays: Mapping[str, Any]) -> StoredModel:
    class_count = len(estimator.classes_)
    given = {**own_arrays, "class_positions": np.arange(class_count), "class_scales": np.ones(class_count)}
    arrays = {name: np.asarray(array) for name, array in given.items()}
    return form(
        {name: array.astype(FLOAT if array.dtype.kind == "f" else INTEGER) for name, array in arrays.items()}
    )
