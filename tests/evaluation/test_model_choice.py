"""Tests choosing and comparing models, against scikit-learn and on tables whose truth is known."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from balancer_gui import Refusal
from balancer_gui.api import Model
from balancer_gui.engine.plugins.catalogue import Catalogue, ModelEntry, Plugin
from balancer_gui.engine.recipes.spec import HoldOut
from balancer_gui.engine.training.thresholds import Goal
from balancer_gui.evaluation.assessment import assess
from balancer_gui.evaluation.evaluate import EvaluationSettings, evaluate
from balancer_gui.evaluation.evaluation_json import as_json
from balancer_gui.evaluation.model_choice import SIMPLEST_FIRST
from balancer_gui.evaluation.model_comparison import compare_models
from balancer_gui.evaluation.scores import FALSE_POSITIVE_RATES
from tests.support import blobs, built_ins, run, step

BEST = EvaluationSettings(model="best", repeats=1)


def model(name, make):
    class Quick(Model):
        """Stands in for a slower model."""

        id = name
        title = name.capitalize()

        def estimator(self, seed):
            return make()

    return ModelEntry.of(Quick, "quick")


def catalogue_with(**makers):
    """Return the built-in steps with only these models."""
    plugins = [replace(plugin, methods=tuple(plugin.entries)) for plugin in built_ins().plugins]
    models = tuple(model(name, make) for name, make in makers.items())
    return Catalogue((*plugins, Plugin("quick", "1", "", methods=models)))


class OneColumn:
    """Ranks the rows by one column, and learns nothing."""

    classes_ = np.arange(2)

    def __init__(self, column):
        self.column = column

    def fit(self, features, labels):
        return self

    def predict_proba(self, features):
        risks = 1 / (1 + np.exp(-features[:, self.column]))
        return np.column_stack([1 - risks, risks])


LEARNERS = {
    "linear": LogisticRegression,
    "additive": GaussianNB,
    "trees": lambda: DecisionTreeClassifier(min_samples_leaf=10, random_state=0),
    "boosting": lambda: KNeighborsClassifier(15),
}
"""These are quick, and they learn, so that a fold's rows can affect the other folds' scores."""


def broken():
    raise RuntimeError("No licence")


def ring(rows=400):
    points = np.random.default_rng(0).normal(size=(rows, 2))
    return pd.DataFrame(points, columns=["x", "y"]).assign(
        label=np.where(np.hypot(*points.T) < 0.7, "b", "a")
    )


@pytest.mark.slow
def test_on_pure_noise_the_best_model_scores_as_chance_does():
    catalogue = catalogue_with(**LEARNERS)
    reported, highest, unchosen, roc_aucs = [], [], [], []
    for seed in range(60):
        assessment = assess(run(blobs([240, 60], columns=4, seed=seed, apart=0)), catalogue, BEST)
        reported.append(assessment.candidate.mean("pr_auc"))
        roc_aucs.append(assessment.candidate.mean("roc_auc"))
        highest.append(max(assessment.choice.pr_aucs.values()))
        unchosen.append(np.mean(list(assessment.choice.pr_aucs.values())))
    assert np.mean(roc_aucs) == pytest.approx(0.5, abs=0.02)
    assert np.mean(reported) == pytest.approx(np.mean(unchosen), abs=0.008)
    assert np.mean(highest) > np.mean(reported) + 0.02


@pytest.mark.slow
@pytest.mark.parametrize("split", [{}, {"in_order": True}], ids=["random", "in order"])
def test_each_fold_has_the_scores_of_the_model_that_was_chosen_without_it(split):
    table = blobs([240, 60], columns=4, seed=3, apart=0).sample(frac=1, random_state=0)
    result = run(table, **split)
    catalogue = catalogue_with(**LEARNERS)
    settings = replace(BEST, repeats=2)
    best = assess(result, catalogue, settings)
    alone = {
        name: assess(result, catalogue, replace(settings, model=name)).candidate for name in SIMPLEST_FIRST
    }
    assert len(set(best.choice.by_fold)) > 1
    features = table.iloc[:, :4].to_numpy()
    truth = (table["label"] == "b").to_numpy()
    usable = best.folds.usable

    def inner_score(make, outer, inner):
        trained = outer.trained & inner.trained
        fitted = make_pipeline(StandardScaler(), make()).fit(features[trained], truth[trained])
        risks = fitted.predict_proba(features[inner.tested])[:, 1]
        return metrics.average_precision_score(truth[inner.tested], risks)

    for at, name in enumerate(best.choice.by_fold):
        outer = usable[at]
        others = [
            fold
            for fold in usable[: at if split else None]
            if fold.repeat == outer.repeat and fold is not outer
        ]
        totals = [sum(inner_score(make, outer, fold) for fold in others) for make in LEARNERS.values()]
        means = np.array(totals) / max(len(others), 1)
        assert name == SIMPLEST_FIRST[np.argmax(means >= means.max() - 0.01)]
        assert best.candidate.by_fold["pr_auc"][at] == alone[name].by_fold["pr_auc"][at]
        if others:
            from_end = at - len(usable)
            risks = best.candidate.risks.scored[from_end].rare
            assert risks.tolist() == alone[name].risks.scored[from_end].rare.tolist()
    own = alone[best.model.entry.id].risks.calibration
    assert best.candidate.risks.calibration.rare_probabilities.tolist() == own.rare_probabilities.tolist()


@pytest.mark.parametrize("rare", [2, 3])
def test_a_tiny_class_that_leaves_little_to_choose_by_is_still_scored(rare):
    catalogue = catalogue_with(linear=LogisticRegression, trees=GaussianNB)
    assessment = assess(run(blobs([60, rare]), step("random_over")), catalogue, BEST)
    assert len(assessment.choice.by_fold) == len(assessment.candidate.folds) == rare


def test_a_tie_goes_to_the_simpler_model_and_a_failing_one_is_left_out():
    catalogue = catalogue_with(boosting=LogisticRegression, additive=LogisticRegression, linear=broken)
    assessment = assess(run(blobs([200, 60])), catalogue, BEST)
    assert assessment.model.entry.id == "additive"
    assert [note.kind for note in assessment.notes] == ["model_chosen", "model_left_out"]


@pytest.mark.slow
def test_an_evaluation_names_the_model_that_it_chose():
    result = run(ring(), step("smote"))
    evaluation = evaluate(result, built_ins(), BEST)
    data = json.loads(json.dumps(as_json(evaluation)))
    assert data["model"] == "best"
    assert data["chosen_model"] in SIMPLEST_FIRST[1:]
    assert f"{evaluation.model.entry.title} was chosen" in data["method"]
    assert evaluation.named("recipe").mean("pr_auc") > 0.9 > data["model_choice"]["pr_auc"]["linear"]


def test_an_assessment_has_the_scores_of_an_evaluation():
    result = run(blobs([300, 60]))
    settings = EvaluationSettings(repeats=1)
    evaluation = evaluate(result, built_ins(), settings)
    for weighted, name in ((False, "recipe"), (True, "class_weights")):
        candidate = assess(result, built_ins(), settings, weighted=weighted).candidate
        assert candidate.by_fold["brier"].tolist() == evaluation.named(name).by_fold["brier"].tolist()


@pytest.mark.parametrize(
    ("changes", "kind"),
    [
        ({"model_options": {"penalty": 2}}, "best_takes_no_options"),
        ({"goal": Goal(flag_share=0.1)}, "threshold_needs_two_classes"),
    ],
)
def test_settings_that_cannot_apply_are_refused(changes, kind):
    with pytest.raises(Refusal) as refusal:
        assess(run(blobs([60, 40, 30])), built_ins(), replace(BEST, **changes))
    assert refusal.value.kind == kind


def test_a_comparison_of_models_agrees_with_scikit_learn():
    table = blobs([300, 80], columns=3)
    features = table.iloc[:, :3].to_numpy()
    truth = (table["label"] == "b").to_numpy()
    catalogue = catalogue_with(linear=LogisticRegression, weak=lambda: OneColumn(0), broken=broken)
    comparison = compare_models(run(table, step("smote")), catalogue, EvaluationSettings(repeats=1))
    expected = []
    for fold in comparison.folds.usable:
        fitted = make_pipeline(StandardScaler(), LogisticRegression())
        fitted.fit(features[fold.trained], truth[fold.trained])
        risks = fitted.predict_proba(features[fold.tested])[:, 1]
        actual = truth[fold.tested]
        precision, recall, f1, _ = metrics.precision_recall_fscore_support(actual, risks > 0.5)
        areas = metrics.roc_auc_score(actual, risks), metrics.average_precision_score(actual, risks)
        expected.append([recall[1], recall[0], precision[1], f1[1], *areas])
    rows = {(row.model.entry.id, row.is_balanced): row for row in comparison.rows}
    assert set(rows) == {(name, balanced) for name in ("linear", "weak") for balanced in (False, True)}
    plain = rows["linear", False]
    assert list(plain.scores.values()) == pytest.approx(np.mean(expected, axis=0), abs=1e-3)
    area = np.trapezoid(plain.candidate.sensitivities, FALSE_POSITIVE_RATES)
    assert area == pytest.approx(plain.scores["roc_auc"], abs=0.005)
    assert rows["linear", True].scores["sensitivity"] > plain.scores["sensitivity"]
    assert [note.kind for note in comparison.notes] == ["model_left_out"]
    assert json.loads(json.dumps(comparison.to_json()))["recommendation"]["model"] == "linear"
    assert [len(cells) for cells in comparison.table()] == [8] * 5


def test_with_no_balancing_each_model_has_one_row_and_if_all_fail_it_is_refused():
    result = run(blobs([60, 40, 30]), hold_out=HoldOut())
    settings = EvaluationSettings(repeats=1)
    comparison = compare_models(result, catalogue_with(linear=LogisticRegression), settings)
    assert [len(cells) for cells in comparison.table()] == [7, 7]
    with pytest.raises(Refusal, match="No licence"):
        compare_models(result, catalogue_with(linear=broken), settings)
