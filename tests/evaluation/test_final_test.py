"""Tests the final test against scikit-learn and SciPy."""

import json

import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from balancer_gui import Refusal
from balancer_gui.engine.recipes.spec import HoldOut
from balancer_gui.engine.training.thresholds import Goal
from balancer_gui.evaluation.evaluation_json import as_json
from balancer_gui.evaluation.final_test import final_test, wilson_interval
from tests.support import blobs, built_ins, evaluated, run, step

TABLE = blobs([1350, 150], columns=3, apart=2)
X, Y = TABLE.iloc[:, :3].to_numpy(), (TABLE["label"] == "b").to_numpy()


def weighted_model():
    return make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))


@pytest.mark.slow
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
    assert wilson_interval(hits, total) == pytest.approx(
        stats.binomtest(hits, total).proportion_ci(method="wilson")
    )


def test_the_test_rows_decide_nothing():
    result = run(TABLE, step("smote"), hold_out=HoldOut())
    spoiled = TABLE.copy()
    spoiled.iloc[result.first.test.ids[::2], :3] *= -3
    results = [result, run(spoiled, step("smote"), hold_out=HoldOut())]
    one, other = (
        final_test(r, built_ins(), evaluated(r, goal=Goal(None, 0.8))).candidates[1] for r in results
    )
    assert one.threshold.value == other.threshold.value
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
    assert "Class 'b' has only 15 test rows" in test["notes"][0]
    if goal:
        assert ((rows["_risk"] >= own["cut_off"]["value"]) == (rows["_predicted"] == "b")).all()


def test_the_final_test_of_several_classes_scores_each():
    result = run(blobs([200, 100, 60], apart=2), hold_out=HoldOut())
    test = final_test(result, built_ins(), evaluated(result))
    rows = test.predictions(result).table.to_pandas()
    assert test.candidates[1].scores.by_class[:, 0] == pytest.approx(
        metrics.recall_score(rows["label"], rows["_predicted"], average=None)
    )


def test_test_rows_without_the_scored_class_are_refused():
    labels = ["stray", *["a", "a", "a", "b"] * 20, *["a", "stray"] * 10]
    result = run(blobs([101]).assign(label=labels), hold_out=HoldOut(), in_order=True)
    with pytest.raises(Refusal, match="too few of the classes") as refused:
        final_test(result, built_ins(), evaluated(result))
    assert refused.value.kind == "test_classes_differ"


@pytest.mark.parametrize("share", [0.015, 0.3])
def test_a_share_of_rows_is_flagged_in_the_folds_and_in_the_test_set(share):
    result = run(blobs([7200, 800]), hold_out=HoldOut(share=0.4))
    evaluation = evaluated(result, goal=Goal(flag_share=share))
    test = final_test(result, built_ins(), evaluation)
    data = as_json(evaluation, test)
    assert data["candidates"][1]["cut_off"]["flagged_share"] == pytest.approx(share, rel=0.1)
    flagged = (test.predictions(result).table.to_pandas()["_predicted"] == "b").mean()
    assert flagged == pytest.approx(share, abs=3 * (share / 1900) ** 0.5)
    assert data["test"]["candidates"][1]["cut_off"]["flagged_share"] == pytest.approx(flagged)
    assert f"To flag about {100 * share:g}% of the rows" in data["verdict"]
    assert f"the goal was {100 * share:g}%" in data["test"]["text"]


def test_a_share_that_equal_probabilities_rule_out_is_reported():
    table = blobs([900, 100], columns=1, apart=3)
    result = run(table.assign(x0=(table["x0"] > 1).astype(int)))
    assert "of the rows instead of 1%" in as_json(evaluated(result, goal=Goal(flag_share=0.01)))["verdict"]


def test_predictions_have_the_unused_columns_even_if_a_step_drops_them():
    table = TABLE.assign(customer_id=[f"C{number:05}" for number in range(len(TABLE))])
    result = run(table, step("drop_columns", ("customer_id",)), step("smote"), hold_out=HoldOut())
    assert "customer_id" not in result.last.columns
    test = final_test(result, built_ins(), evaluated(result))
    rows = test.predictions(result, file_rows=False).table.to_pandas()
    assert list(rows) == ["_row", "customer_id", "label", "_risk", "_predicted"]
    assert rows["customer_id"].tolist() == table["customer_id"].iloc[rows["_row"] - 1].tolist()
