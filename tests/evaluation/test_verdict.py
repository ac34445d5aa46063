"""Tests the verdict and its recommendation on tables whose truth is known."""

import json

import numpy as np
import pytest

from balancer_gui.evaluation.evaluation_json import as_json
from balancer_gui.evaluation.scores import Difference
from tests import simulated
from tests.support import GYM, answer, blobs, evaluated, real_table, run, step


@pytest.mark.parametrize(
    ("mean", "low", "high", "outcome"),
    [
        (0.05, 0.001, 0.1, "gain"),
        (0.008, 0.004, 0.012, "no_useful_gain"),
        (0.009, -0.003, 0.021, "cannot_tell"),
        (0.14, -0.01, 0.29, "cannot_tell"),
        (-0.05, -0.1, -0.001, "harm"),
        (-0.008, -0.012, -0.004, "no_useful_gain"),
    ],
)
def test_the_outcome_follows_from_the_interval(mean, low, high, outcome):
    assert Difference(mean, low, high).outcome == outcome


def test_a_true_gain_with_30_rare_rows_is_found_and_kept():
    found = answer(run(simulated.true_gain(np.random.default_rng(0)), step("smote")), repeats=None)
    assert (found["outcome"], found["recommendation"]["action"], found["folds"]) == ("gain", "keep", 25)
    assert found["verdict"].startswith("It helps. With logistic regression, SMOTE")


def test_the_verdict_admits_no_gain_and_names_inflated_probabilities():
    evaluation = evaluated(run(GYM, step("smote")), repeats=2)
    found = as_json(evaluation)
    assert (found["outcome"], found["recommendation"]["action"]) == ("no_useful_gain", "weights")
    assert "probabilities too high" in found["verdict"]
    assert evaluation.named("threshold").mean("recall") > evaluation.baseline.mean("recall") + 0.2
    assert [one.confusion.sum(axis=1).tolist() for one in evaluation.candidates] == [[1800, 200]] * 4


@pytest.mark.parametrize(("counts", "has_threshold"), [([800, 100], True), ([800, 300, 100], False)])
def test_a_lower_threshold_is_advised_only_for_two_classes(counts, has_threshold):
    advice = answer(run(blobs(counts, apart=4), step("smote")))["recommendation"]
    assert advice["action"] == "weights"
    assert ("threshold" in json.dumps(advice)) == has_threshold


@pytest.mark.parametrize("balancing", [[], [step("smote")]])
def test_a_normaliser_that_does_harm_is_judged_and_taken_out(balancing):
    found = answer(run(blobs([800, 100], apart=2.5), step("binning", max_bins=2), *balancing))
    assert (found["outcome"], found["baseline"], found["recommendation"]["candidate"]) == (
        "harm",
        "untouched",
        "untouched",
    )
    assert found["difference"]["mean"] == pytest.approx(
        found["recipe"]["pr_auc"] - found["untouched"]["pr_auc"]
    )


@pytest.mark.slow
def test_on_mammography_recall_rises_and_pr_auc_does_not(balancer):
    table = real_table("mammography.csv")
    told = json.loads(balancer("evaluate", table, "--step", "smote", "--json").out)
    found = {one["name"]: one for one in told["candidates"]}
    assert found["none"]["recall"] == pytest.approx(0.40, abs=0.04)
    assert found["recipe"]["recall"] == pytest.approx(0.85, abs=0.04)
    assert "Recall rises" in told["verdict"]
    assert "PR-AUC falls" in told["verdict"]
    ranked = answer(run(table, step("quantile")), repeats=None)
    assert (ranked["untouched"]["pr_auc"], ranked["recipe"]["pr_auc"]) == pytest.approx(
        (0.62, 0.56), abs=0.01
    )
    assert ranked["recommendation"]["candidate"] == "untouched"


def test_classes_that_are_equal_already_are_offered_no_weights():
    advice = answer(run(blobs([100, 100]), step("smote")))["recommendation"]
    assert (advice["action"], advice["candidate"]) == ("use", "none")
