"""Tests calibration and thresholds against scikit-learn."""

import numpy as np
import pytest
from scipy import special
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from balancer_gui.engine.recipes.spec import HoldOut
from balancer_gui.engine.training.thresholds import Goal
from balancer_gui.evaluation.evaluation_json import as_json
from balancer_gui.evaluation.evaluation_text import raw_threshold_text
from balancer_gui.evaluation.final_test import final_test
from balancer_gui.numerics.statistics import fit_logistic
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
    assert fit_logistic(values, truth) == pytest.approx((theirs.coef_[0, 0], theirs.intercept_[0]), abs=1e-5)


def test_cut_offs_are_learned_on_other_folds_than_those_that_score_them():
    evaluation = evaluated(run(TABLE))
    answers, folds = np.empty(len(Y)), evaluation.folds.usable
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
        found = with_goal(evaluation, **goal).threshold_of(weights)
        (_, alarms), (missed, _) = metrics.confusion_matrix(Y, said)
        assert found.recall == pytest.approx(metrics.recall_score(Y, said))
        assert found.precision == pytest.approx(metrics.precision_score(Y, said))
        assert found.cost_per_1000 == pytest.approx((cost * missed + alarms) / 1.5)
        assert calibrator(answers, Y)(np.array([found.raw_value])) == pytest.approx(found.value, abs=1e-5)
    assert with_goal(evaluation, miss_cost=5).threshold_of(weights).value == 1 / 6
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
    assert [len(fold.calibration.rare_probabilities) for fold in scored] == np.cumsum(rare)[:-1].tolist()


def test_the_cut_off_of_a_very_rare_class_is_not_lost_in_the_clipping():
    found = answer(run(blobs([39_940, 60], apart=1.7)))
    assert found["none"]["cut_off"]["cost_per_1000"] < 1.1 * found["threshold"]["cost_per_1000"]


def test_weights_that_only_scale_the_votes_flag_the_same_rows_for_a_recall():
    result = run(blobs([403, 52]), hold_out=HoldOut(share=0.3))
    evaluation = evaluated(result, model="neighbours", goal=Goal(min_recall=0.6))
    none, _, weights, _ = final_test(result, built_ins(), evaluation).candidates
    assert weights.predictions.predicted.tolist() == none.predictions.predicted.tolist()
    assert float(raw_threshold_text(weights.threshold).english) <= weights.threshold.raw_value


def test_a_model_that_guesses_is_called_so_and_gets_no_cut_off():
    verdict = answer(run(blobs([450, 150], apart=0), step("smote")))["verdict"]
    assert "little better than guessing" in verdict
    assert "flag a row" not in verdict.lower()
