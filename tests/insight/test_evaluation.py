import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from balancer_gui import Refusal
from balancer_gui.engine.recipes.spec import HoldOut
from balancer_gui.insight.evaluation import models
from balancer_gui.insight.evaluation.evaluate import compare_methods, evaluate, with_resampler
from balancer_gui.insight.evaluation.folds import folds_of
from balancer_gui.insight.evaluation.scores import MEASURES
from tests.support import GYM, blobs, built_ins, real_table, run, step, told


def scores(result, model="linear"):
    evaluation = evaluate(result, built_ins(), model)
    return evaluation, {one.name: one.to_json() for one in evaluation.candidates}


@pytest.mark.parametrize(("method", "model"), [("smote", "linear"), ("random_over", "trees")])
def test_oversampled_noise_scores_no_better_than_chance(method, model, monkeypatch):
    monkeypatch.setattr(models, "_TREES", 20)  # A leak would show with any number of trees.
    _, found = scores(run(blobs([180, 20], columns=10, apart=0), step(method)), model)
    assert found["recipe"]["roc_auc"] == pytest.approx(0.5, abs=0.13)


def test_scores_agree_with_scikit_learn_on_the_same_folds():
    frame = blobs([300, 50], columns=3)
    result = run(frame)
    folds, (_, found) = PredefinedSplit(folds_of(result, 10**6).numbers), scores(result)
    theirs = ["recall", "precision", "f1", "average_precision", "roc_auc", "neg_brier_score"]
    for name, weights in (("none", None), ("class_weights", "balanced")):
        model = make_pipeline(StandardScaler(), LogisticRegression(class_weight=weights))
        expected = cross_validate(model, frame.iloc[:, :3], frame["label"] == "b", cv=folds, scoring=theirs)
        for measure, their_name in zip(MEASURES, theirs, strict=True):
            assert found[name][measure] == pytest.approx(abs(expected[f"test_{their_name}"].mean()), abs=1e-4)


def test_on_mammography_recall_rises_and_pr_auc_does_not(balancer):
    told = json.loads(balancer("evaluate", real_table("mammography.csv"), "--step", "smote", "--json").out)
    found = {one["name"]: one for one in told["candidates"]}
    assert found["none"]["recall"] == pytest.approx(0.40, abs=0.04)
    assert found["recipe"]["recall"] == pytest.approx(0.85, abs=0.04)
    assert found["recipe"]["pr_auc"] <= found["none"]["pr_auc"]
    assert "Recall rises" in told["verdict"]
    assert "PR-AUC does not rise" in told["verdict"]


def test_the_verdict_admits_no_gain_and_names_inflated_probabilities():
    evaluation, found = scores(run(GYM, step("smote")))
    assert evaluation.verdict.startswith("No real gain")
    assert "inflates the probabilities" in evaluation.verdict
    assert found["threshold"]["recall"] > found["none"]["recall"] + 0.2
    assert [one.confusion.sum(axis=1).tolist() for one in evaluation.candidates] == [[1800, 200]] * 4


def test_the_verdict_can_find_a_real_gain():
    frame = blobs([1500, 25], apart=0)
    # The class shows only in a small difference, which a regularised model passes over when it has few rows.
    frame["x1"] = frame["x0"] + 0.001 * frame["x1"] + 0.05 * (frame["label"] == "b")
    assert scores(run(frame, step("smote")))[0].verdict.startswith("A real gain")


def test_several_classes_with_tiny_ones_are_macro_averaged():
    evaluation, found = scores(run(blobs([60, 30, 2, 1], apart=6), step("smote"), target="label"))
    assert found["recipe"]["recall"] > 0.8
    assert "averaged over the classes" in evaluation.method
    assert "Class 'd' has one row" in " ".join(note.text for note in evaluation.notes)


def test_held_out_rows_take_no_part_and_groups_stay_in_one_fold():
    frame = blobs([200, 50]).assign(patient_id=np.arange(250) // 5)
    result = run(frame, hold_out=HoldOut(group="patient_id"))
    folds = folds_of(result, 10**6)
    assert not np.isin(folds.rows.ids, result.last.test.ids).any()
    assert pd.Series(folds.numbers).groupby(folds.rows.ids // 5).nunique().max() == 1


def test_compare_ranks_every_resampler_against_the_same_baseline():
    result = run(blobs([120, 30]), step("min_max"))
    ranked = compare_methods(result, built_ins(), "linear").candidates
    assert {one.name for one in ranked} == {"none", *(entry.id for entry in built_ins().of_kind("resampler"))}
    assert [one.mean("pr_auc") for one in ranked] == sorted(
        (one.mean("pr_auc") for one in ranked), reverse=True
    )
    alone = scores(run(blobs([120, 30]), step("min_max"), step("smote")))[1]["recipe"]
    assert next(one for one in ranked if one.name == "smote").to_json() == alone | {"name": "smote"}


def test_without_two_classes_it_refuses():
    with pytest.raises(Refusal, match="needs a target with two classes"):
        scores(run(blobs([20, 1]), target="label"))


@pytest.mark.parametrize("copies", [1, 2])
def test_rows_that_were_entered_twice_are_said_to_flatter_the_scores(copies):
    frame = pd.concat([blobs([80, 20])] * copies)
    result = run(frame, step("drop_duplicates"), step("smote"), hold_out=HoldOut(share=0.2))
    for text in (told(result), scores(result)[0].verdict):
        assert ("flatters the scores" in text) == (copies == 2)


def test_dropping_duplicates_stays_when_another_method_is_tried():
    recipe, catalogue = run(blobs([30, 10]), step("drop_duplicates"), step("smote")).recipe, built_ins()
    tried = with_resampler(recipe, catalogue, catalogue.entry("adasyn"))
    assert [one.method for one in tried.steps] == ["drop_duplicates", "adasyn"]
    assert with_resampler(recipe, catalogue, catalogue.entry("drop_duplicates")).steps == recipe.steps[:1]
