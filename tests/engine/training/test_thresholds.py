"""Calibration, cut-offs and the final test, against scikit-learn and scipy."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from balancer_gui import Refusal
from balancer_gui.engine.recipes.spec import HoldOut
from balancer_gui.engine.training.thresholds import Goal
from balancer_gui.evaluation.evaluation_json import as_json
from balancer_gui.evaluation.evaluation_text import own_scale
from balancer_gui.evaluation.final_test import final_test, wilson
from balancer_gui.numerics.statistics import logistic_line
from tests import simulated
from tests.support import answer, blobs, built_ins, evaluated, run, step

TABLE = blobs([1350, 150], columns=3, apart=2)
X, Y = TABLE.iloc[:, :3].to_numpy(), (TABLE["label"] == "b").to_numpy()


def weighted_model():
    return make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))


def calibrator(answers, truth):
    def logits(values):
        return special.logit(np.clip(values, 0.005, 0.995))[:, None]

    fitted = LogisticRegression(tol=1e-10).fit(logits(answers), truth)
    return lambda values: fitted.predict_proba(logits(values))[:, 1]


def with_goal(evaluation, **goal):
    return evaluation.with_goal(Goal(**goal))


@pytest.mark.parametrize("apart", [0, 1, 30])
def test_the_calibrating_regression_is_scikit_learns(apart):
    truth = np.arange(3000) < 25
    values = np.random.default_rng(0).normal(size=3000) + apart * truth
    theirs = LogisticRegression(solver="newton-cholesky", tol=1e-12).fit(values[:, None], truth)
    assert logistic_line(values, truth) == pytest.approx((theirs.coef_[0, 0], theirs.intercept_[0]), abs=1e-5)


def test_cut_offs_are_learned_on_other_folds_than_those_that_score_them():
    evaluation = evaluated(run(TABLE))
    answers, folds = np.empty(len(Y)), evaluation.folds.each
    for fold in folds:
        answers[fold.tested] = (
            weighted_model().fit(X[fold.trained], Y[fold.trained]).predict_proba(X[fold.tested])[:, 1]
        )
    by_cost, by_recall = np.empty((2, len(Y)), bool)
    for fold in folds:
        by_cost[fold.tested] = (
            calibrator(answers[fold.trained], Y[fold.trained])(answers[fold.tested]) >= 1 / 6
        )
        # 120 rare rows are learned from, and a new one beats the twelfth lowest in 109 of 121 cases.
        by_recall[fold.tested] = answers[fold.tested] >= np.sort(answers[fold.trained & Y])[11]
    weights = evaluation.named("class_weights")
    for goal, said, cost in (({"miss_cost": 5}, by_cost, 5), ({"min_recall": 0.9}, by_recall, 9)):
        found = with_goal(evaluation, **goal).cut_off(weights)
        (_, alarms), (missed, _) = metrics.confusion_matrix(Y, said)
        assert found.recall == pytest.approx(metrics.recall_score(Y, said))
        assert found.precision == pytest.approx(metrics.precision_score(Y, said))
        assert found.cost_per_1000 == pytest.approx((cost * missed + alarms) / 1.5)
        assert calibrator(answers, Y)(np.array([found.raw_value])) == pytest.approx(found.value, abs=1e-5)
    assert with_goal(evaluation, miss_cost=5).cut_off(weights).value == 1 / 6
    (_, alarms), (missed, _) = metrics.confusion_matrix(Y, answers > 0.5)
    as_predicted = as_json(with_goal(evaluation, miss_cost=5))["candidates"][2]["cost_per_1000"]
    assert as_predicted == pytest.approx((5 * missed + alarms) / 1.5)


def test_calibration_brings_a_forests_risks_after_smote_back_to_the_true_rate():
    recipe = evaluated(
        run(blobs([950, 50]), step("smote")), model="trees", model_options={"trees": 15}
    ).named("recipe")
    assert recipe.mean_probabilities[1] > 0.1
    risks = np.concatenate([part for fold in recipe.risks.scored for part in (fold.rare, fold.common)])
    assert risks.mean() == pytest.approx(0.05, abs=0.005)


def test_in_time_a_cut_off_is_learned_only_on_earlier_rows():
    evaluation = evaluated(run(simulated.drifting(np.random.default_rng(0)), order_by="day"))
    scored = evaluation.baseline.risks.scored
    rare = [fold.confusion[1].sum() for fold in evaluation.baseline.folds]
    assert [len(fold.calibration.rare_answers) for fold in scored] == np.cumsum(rare)[:-1].tolist()


def test_the_final_test_agrees_with_scikit_learn_and_scipy():
    result = run(TABLE, hold_out=HoldOut(share=0.3))
    evaluation = evaluated(result)
    trained, tested = result.first.real.ids, result.first.test.ids
    plain = make_pipeline(StandardScaler(), LogisticRegression())
    own, other = (
        model.fit(X[trained], Y[trained]).predict_proba(X[tested])[:, 1]
        for model in (weighted_model(), plain)
    )
    weights, truth = final_test(result, built_ins(), evaluation).candidates[2], Y[tested]
    assert weights.scores.means["pr_auc"] == pytest.approx(metrics.average_precision_score(truth, own))
    hits = int((truth & (own > 0.5)).sum())
    for measure, total in (("recall", truth.sum()), ("precision", (own > 0.5).sum())):
        assert weights.scores.means[measure] == pytest.approx(hits / total)
        assert weights.intervals(1)[measure] == pytest.approx(
            stats.binomtest(hits, total).proportion_ci(method="wilson")
        )

    def scores(truth, own, other):
        first = metrics.average_precision_score(truth, own)
        return first, first - metrics.average_precision_score(truth, other)

    low, high = stats.bootstrap(
        (truth, own, other),
        scores,
        paired=True,
        vectorized=False,
        n_resamples=400,
        method="percentile",
        rng=0,
    ).confidence_interval
    assert weights.pr_auc_interval == pytest.approx((low[0], high[0]), abs=0.03)
    assert (weights.difference.low, weights.difference.high) == pytest.approx((low[1], high[1]), abs=0.004)


@pytest.mark.parametrize(("hits", "total"), [(0, 7), (7, 7), (1, 1000)])
def test_wilsons_interval_at_the_ends(hits, total):
    assert wilson(hits, total) == pytest.approx(stats.binomtest(hits, total).proportion_ci(method="wilson"))


def test_the_test_rows_decide_nothing():
    result = run(TABLE, step("smote"), hold_out=HoldOut())
    spoiled = TABLE.copy()
    spoiled.iloc[result.first.test.ids[::2], :3] *= -3
    results = [result, run(spoiled, step("smote"), hold_out=HoldOut())]
    one, other = (
        final_test(r, built_ins(), evaluated(r, goal=Goal(None, 0.8))).candidates[1] for r in results
    )
    assert one.cut_off.value == other.cut_off.value
    assert one.risks[1::2].tolist() == other.risks[1::2].tolist()
    assert one.scores.means["pr_auc"] > other.scores.means["pr_auc"] + 0.1


@pytest.mark.parametrize("goal", [[], ["--miss-cost", "5"], ["--min-recall", "90%"]])
def test_predictions_give_the_final_tests_scores(goal, balancer, tmp_path):
    TABLE.to_csv(table := tmp_path / "t.csv", index=False)
    flags = ["--step", "smote", "--test-share", "0.1", "--on-test", "--repeats", "1", "--json", *goal]
    test = json.loads(balancer("evaluate", table, *flags, "--predictions", tmp_path / "p.csv").out)["test"]
    rows, own = pd.read_csv(tmp_path / "p.csv"), test["candidates"][1]
    assert list(rows) == ["_row", "label", "_risk", "_predicted"]
    assert (test["rows"], own["name"]) == (len(rows), "recipe")
    assert rows["label"].tolist() == TABLE["label"][rows["_row"] - 1].tolist()
    assert own["recall"] == pytest.approx(
        metrics.recall_score(rows["label"], rows["_predicted"], pos_label="b")
    )
    assert own["pr_auc"] == pytest.approx(
        metrics.average_precision_score(rows["label"] == "b", rows["_risk"])
    )
    assert own["recall_interval"][0] < own["recall"] <= own["recall_interval"][1]
    assert "hold only 15 of class 'b'" in test["notes"][0]
    if goal:
        assert ((rows["_risk"] >= own["cut_off"]["value"]) == (rows["_predicted"] == "b")).all()


def test_the_final_test_of_several_classes_scores_each():
    result = run(blobs([200, 100, 60], apart=2), hold_out=HoldOut())
    test = final_test(result, built_ins(), evaluated(result))
    rows = test.predictions(result).table.to_pandas()
    assert test.candidates[1].scores.by_class[:, 0] == pytest.approx(
        metrics.recall_score(rows["label"], rows["_predicted"], average=None)
    )


def test_the_cut_off_of_a_very_rare_class_is_not_lost_in_the_clipping():
    found = answer(run(blobs([39_940, 60], apart=1.7)))
    assert found["none"]["cut_off"]["cost_per_1000"] < 1.1 * found["threshold"]["cost_per_1000"]


def test_weights_that_only_scale_the_votes_flag_the_same_rows_for_a_recall():
    result = run(blobs([403, 52]), hold_out=HoldOut(share=0.3))
    evaluation = evaluated(result, model="neighbours", goal=Goal(min_recall=0.6))
    none, _, weights, _ = final_test(result, built_ins(), evaluation).candidates
    assert weights.answers.predicted.tolist() == none.answers.predicted.tolist()
    assert float(own_scale(weights.cut_off)) <= weights.cut_off.raw_value


def test_a_model_that_guesses_is_called_so_and_gets_no_cut_off():
    verdict = answer(run(blobs([450, 150], apart=0), step("smote")))["verdict"]
    assert "little better than guessing" in verdict
    assert "Flag a row" not in verdict


def test_test_rows_without_the_scored_class_are_refused():
    labels = ["stray", *["a", "a", "a", "b"] * 20, *["a", "stray"] * 10]
    result = run(blobs([101]).assign(label=labels), hold_out=HoldOut(), in_order=True)
    with pytest.raises(Refusal, match="lack the classes"):
        final_test(result, built_ins(), evaluated(result))
