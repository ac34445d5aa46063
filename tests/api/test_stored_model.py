"""A stored model predicts as scikit-learn does, explains itself exactly, and refuses damaged arrays."""

from functools import cache
from itertools import combinations
from math import comb

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline

from balancer_gui.api import check_method, store_additive, store_linear, store_network
from balancer_gui.api.array_checks import MalformedResult
from balancer_gui.api.model import TrainedModel
from balancer_gui.api.stored_model import stored_model_from
from balancer_plugins import models

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


class Deep(models.Neural):
    def estimator(self, seed):
        return MLPClassifier((6, 5, 4), max_iter=10, learning_rate_init=0.03, random_state=seed)


class WithoutWeights(models.Linear):
    """A pipeline takes no `sample_weight`, so its answers are scaled instead."""

    def estimator(self, seed):
        return make_pipeline(LinearDiscriminantAnalysis())

    def stored(self, estimator, features):
        return store_linear(estimator[-1], features)


MODELS = {
    "linear": models.Linear(),
    "additive": models.Additive(rounds=25),
    "trees": models.Trees(trees=6, leaf_rows=1),
    "tree": models.Tree(),
    "boosting": models.Boosting(rounds=6),
    "naive_bayes": models.NaiveBayes(),
    "neural": models.Neural(epochs=10),
    "deep": Deep(),
    "without_weights": WithoutWeights(),
}
CLASS_CODES = {"two": (0, 1), "four": (0, 1, 2, 3), "two of four": (1, 3), "three of four": (0, 2, 3)}


def table(codes, rows=700, seed=0):
    rng = np.random.default_rng(seed)
    numbers = rng.normal(size=(rows, 3)).round(1)
    flags = rng.random((rows, 2)) < 0.3
    signal = numbers[:, 0] + numbers[:, 1] * numbers[:, 2] + flags[:, 0] + rng.normal(size=rows)
    labels = np.array(codes)[np.digitize(signal, [1.2, 0.2, -0.8][: len(codes) - 1])]
    return np.column_stack([numbers, flags, np.ones(rows)]), labels


@cache
def fitted(name, classes="two", weighted=False):
    codes = CLASS_CODES[classes]
    features, labels = table(codes)
    trained = TrainedModel(MODELS[name], features, labels, max(codes) + 1, 0, weighted)
    return trained, trained.stored(features)


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("classes", CLASS_CODES)
@pytest.mark.parametrize("name", MODELS)
def test_it_agrees_with_scikit_learn_and_its_contributions_add_up(name, classes, weighted):
    trained, stored = fitted(name, classes, weighted)
    stored = stored_model_from(stored.kind, stored.arrays())
    assert {array.dtype.str for array in stored.arrays().values()} <= {"<f8", "<i4"}
    rng = np.random.default_rng(1)
    features = table((0, 1), 4500, seed=1)[0]
    features[:, :3] += rng.choice([0, 0.05], (4500, 3))  # This puts many values on a threshold.
    expected = trained.probabilities(features)
    assert_close(stored.probabilities(features), expected)
    assert_close(stored.probabilities(np.asfortranarray(features[:1])), expected[:1])

    features = features[:200]
    asked = rng.integers(stored.class_count, size=200)
    contributions = stored.contributions(features, asked)
    assert_close(stored.baselines(asked) + contributions.sum(axis=1), stored.raw_scores(features, asked))
    assert_close(contributions[:, -1], 0)

    raw = np.column_stack(
        [stored.raw_scores(features, np.full(200, code)) for code in range(stored.class_count)]
    )
    if stored.kind != "forest":
        raw = np.exp(raw / 2 if len(CLASS_CODES[classes]) == 2 else raw)
        raw /= raw.sum(axis=1, keepdims=True)
    assert_close(raw, expected[:200])


@pytest.mark.parametrize("classes", ["two", "four"])
@pytest.mark.parametrize("name", ["linear", "additive", "naive_bayes"])
def test_a_term_is_measured_against_its_mean_over_the_training_rows(name, classes):
    stored = fitted(name, classes)[1]
    features = table(CLASS_CODES[classes])[0]
    asked = np.ones(len(features), int)
    contributions = stored.contributions(features, asked)
    assert_close(contributions.mean(axis=0), 0)
    changed = features.copy()
    changed[:, 0] = features[0, 0]
    assert_close(
        (stored.raw_scores(changed, asked) - stored.raw_scores(features, asked)).mean(), contributions[0, 0]
    )


@pytest.mark.parametrize(("classes", "code"), [("two", 1), ("four", 2)])
def test_boosting_gives_the_shapley_values_that_enumeration_gives(classes, code):
    trained, stored = fitted("boosting", classes)
    trees = [one_round[min(code, len(one_round) - 1)].nodes for one_round in trained._estimator._predictors]
    features = table((0, 1), 4, seed=2)[0]

    def expectation(nodes, index, row, known):
        node = nodes[index]
        if node["is_leaf"]:
            return node["value"]
        if node["feature_idx"] in known:
            side = "left" if row[node["feature_idx"]] <= node["num_threshold"] else "right"
            return expectation(nodes, node[side], row, known)
        children = (node["left"], node["right"])
        return (
            sum(nodes[child]["count"] * expectation(nodes, child, row, known) for child in children)
            / node["count"]
        )

    expected = np.zeros(features.shape)
    subsets = [frozenset(subset) for size in range(7) for subset in combinations(range(6), size)]
    for row, values in zip(features, expected, strict=True):
        worth = {known: sum(expectation(nodes, 0, row, known) for nodes in trees) for known in subsets}
        for known in subsets:
            for feature in set(range(6)) - known:
                values[feature] += (worth[known | {feature}] - worth[known]) / (6 * comb(5, len(known)))
    assert_close(stored.contributions(features, np.full(4, code)), expected)


def test_walking_the_nodes_gives_a_trees_probabilities_and_contributions():
    trained, stored = fitted("tree", "three of four")
    assert (stored.tree_count, stored.node().rows) == (1, 700)
    features = table((0, 1), 30, seed=3)[0]
    expected = np.zeros(features.shape)
    reached = []
    for row, contributions in zip(features, expected, strict=True):
        node = stored.node()
        while node.feature is not None:
            child = stored.node(node.left if row[node.feature] <= node.threshold else node.right)
            contributions[node.feature] += child.probabilities[2] - node.probabilities[2]
            node = child
        reached.append(node.probabilities)
    assert_close(reached, trained.probabilities(features))
    assert_close(stored.contributions(features, np.full(30, 2)), expected)


def test_more_trees_than_one_group_still_serve_their_own_classes():
    features, labels = table((0, 1, 2), 150)
    trained = TrainedModel(models.Boosting(rounds=50), features, labels, 3, 0)
    assert_close(
        trained.stored(features).probabilities(features + 0.1), trained.probabilities(features + 0.1)
    )


@pytest.mark.parametrize("name", MODELS)
def test_no_rows_and_huge_values_are_handled(name):
    stored = fitted(name)[1]
    assert stored.probabilities(np.empty((0, 6))).shape == (0, 2)
    assert stored.contributions(np.empty((0, 6)), np.empty(0, int)).shape == (0, 6)
    huge = np.random.default_rng(0).choice([-1e308, 0, 1e308], (20, 6))
    assert_close(stored.probabilities(huge).sum(axis=1), 1)
    assert np.isfinite(stored.contributions(huge, np.ones(20, int))).all()
    with pytest.raises(ValueError, match="shape"):
        stored.probabilities(huge[:, 1:])


@pytest.mark.parametrize("model", models.balancer_models(), ids=lambda model: model.id)
def test_constant_features_are_stored_unless_the_model_would_contain_training_rows(model):
    features = np.zeros((30, 2))
    stored = TrainedModel(model(), features, np.arange(30) % 3 // 2, 2, 0).stored(features)
    assert (stored is not None) == model.can_be_stored() == (model.id not in ("neighbours", "svm"))


@pytest.mark.parametrize(
    ("base", "store", "fault"),
    [
        (models.Boosting, store_additive, "differs from predict_proba"),
        (models.Linear, store_network, "cannot be stored"),
        (models.Linear, lambda estimator, features: estimator, "not a StoredModel"),
    ],
)
def test_a_wrong_stored_form_is_refused(base, store, fault):
    class Wrong(base):
        def stored(self, estimator, features):
            return store(estimator, features)

    features, labels = table((0, 1), 200)
    with pytest.raises(MalformedResult, match=fault):
        TrainedModel(Wrong(), features, labels, 2, 0).stored(features)


def test_the_kit_notices_a_model_that_offers_saving_in_vain():
    class Empty(models.Linear):
        def stored(self, estimator, features):
            return None

    with pytest.raises(AssertionError, match="stored: it defines"):
        check_method(Empty())


def damaged(array, rng):
    changed = array.copy()
    cells = changed.reshape(-1)
    place = rng.integers(cells.size)
    match rng.integers(8):
        case 0:
            return rng.choice([array.astype, array.ravel().astype])(
                rng.choice([">f8", "<f4", "<i8", "U3", "O"])
            )
        case 1:
            return [array[1:], array[:0], array[None], array.T, cells[0, ...], None, [1]][rng.integers(7)]
        case 2:
            rng.shuffle(cells)
        case 3:
            cells.view(np.uint8)[rng.integers(cells.nbytes)] ^= 1 << int(rng.integers(8))
        case _:
            floats = [np.nan, np.inf, 1e308, 1e30, -1e30, 1e15, 1e-30, 5e-324, 0, -1]
            integers = [-(2**31), -2, -1, 0, 1, 2, 5, 2**31 - 1]
            cells[rng.choice([place, slice(None)])] = rng.choice(
                floats if array.dtype.kind == "f" else integers
            )
    return changed


@pytest.mark.parametrize("classes", ["two", "three of four"])
@pytest.mark.parametrize("name", MODELS)
def test_damaged_arrays_are_refused_or_still_give_probabilities(name, classes):
    original = fitted(name, classes)[1]
    rng = np.random.default_rng(0)
    refused = 0
    for _ in range(150):
        arrays = original.arrays()
        for key in rng.choice(list(arrays), rng.integers(1, 3), replace=False):
            arrays[key] = damaged(arrays[key], rng)
        try:
            stored = stored_model_from(original.kind, arrays)
        except ValueError:
            refused += 1
            continue
        features = rng.normal(size=(5, stored.feature_count))
        asked = rng.integers(stored.class_count, size=5)
        assert_close(stored.probabilities(features).sum(axis=1), 1)
        assert np.isfinite(stored.contributions(features, asked)).all()
        assert np.isfinite(stored.raw_scores(features, asked) - stored.baselines(asked)).all()
    assert 50 < refused < 150


def test_unknown_kinds_and_missing_or_extra_arrays_are_refused():
    arrays = fitted("linear")[1].arrays()
    for kind, given, fault in [
        ("pickle", arrays, "not a kind"),
        (["linear"], arrays, "not a kind"),
        ("forest", arrays, "missing"),
        ("linear", None, "no names"),
        ("linear", arrays | {"extra": np.zeros(1)}, "not known"),
    ]:
        with pytest.raises(ValueError, match=fault):
            stored_model_from(kind, given)
