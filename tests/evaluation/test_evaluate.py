"""Tests an evaluation's scores against scikit-learn, and its use of threads."""

import threading
import time

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from balancer_gui import Refusal
from balancer_gui.api import model as model_base
from balancer_gui.engine.plugins.faults import calling_plugin
from balancer_gui.engine.recipes.spec import HoldOut, RecipeSpec
from balancer_gui.evaluation.evaluate import EvaluationSettings, evaluate
from balancer_gui.evaluation.evaluation_json import as_json
from balancer_gui.evaluation.scores import MEASURES
from balancer_gui.numerics.parallel import run_tasks
from balancer_gui.numerics.progress import SILENT, Cancelled, Progress
from tests.support import answer, blobs, built_ins, evaluated, run, step, told

FEW_TREES = {"model": "trees", "model_options": {"trees": 10}}


def splits(evaluation):
    return [(np.flatnonzero(fold.trained), np.flatnonzero(fold.tested)) for fold in evaluation.folds.usable]


@pytest.mark.parametrize(("method", "model"), [("smote", {}), ("random_over", FEW_TREES)])
def test_oversampled_noise_scores_no_better_than_chance(method, model):
    found = answer(run(blobs([180, 20], columns=10, apart=0), step(method)), **model)
    assert found["recipe"]["roc_auc"] == pytest.approx(0.5, abs=0.13)
    assert found["outcome"] != "gain"


@pytest.mark.slow
def test_scores_and_intervals_agree_with_scikit_learn_and_scipy():
    frame = blobs([300, 50], columns=3)
    evaluation = evaluated(run(frame), repeats=None)
    found = {one["name"]: one for one in as_json(evaluation)["candidates"]}
    assert len({tuple(tested) for _, tested in splits(evaluation)}) == 25
    theirs, by_fold = ["recall", "precision", "f1", "average_precision", "roc_auc", "neg_brier_score"], []
    for name, weights in (("none", None), ("class_weights", "balanced")):
        model = make_pipeline(StandardScaler(), LogisticRegression(class_weight=weights))
        expected = cross_validate(
            model, frame.iloc[:, :3].to_numpy(), frame["label"] == "b", cv=splits(evaluation), scoring=theirs
        )
        for measure, their_name in zip(MEASURES, theirs, strict=True):
            assert found[name][measure] == pytest.approx(abs(expected[f"test_{their_name}"].mean()), abs=1e-6)
        by_fold.append(expected["test_average_precision"])
    steps = by_fold[1] - by_fold[0]
    low, high = stats.t.interval(0.95, 24, steps.mean(), steps.std(ddof=1) * np.sqrt(1 / 25 + 1 / 4))
    assert found["class_weights"]["difference"] == pytest.approx(
        {"mean": steps.mean(), "low": low, "high": high}
    )


@pytest.mark.parametrize(
    ("name", "options", "theirs"),
    [
        ("trees", {"trees": 6}, RandomForestClassifier(6, min_samples_leaf=2, random_state=0)),
        ("neighbours", {}, KNeighborsClassifier()),
        ("boosting", {"rounds": 6}, HistGradientBoostingClassifier(max_iter=6, l2_regularization=1.0)),
    ],
)
def test_each_model_scores_as_in_scikit_learn_though_it_grows_bit_by_bit(name, options, theirs, monkeypatch):
    monkeypatch.setattr(model_base, "_CELLS_AT_ONCE", 200)
    frame = blobs([200, 50], columns=3)
    evaluation = evaluated(run(frame), model=name, model_options=options)
    scoring = {"pr_auc": "average_precision", "roc_auc": "roc_auc", "recall": "recall"}
    expected = cross_validate(
        make_pipeline(StandardScaler(), theirs),
        frame.iloc[:, :3],
        frame["label"] == "b",
        cv=splits(evaluation),
        scoring=scoring,
    )
    for measure in scoring:
        assert evaluation.baseline.by_fold[measure] == pytest.approx(expected[f"test_{measure}"])
    assert evaluation.named("class_weights").mean("recall") > evaluation.baseline.mean("recall")


def test_the_area_under_a_curve_is_its_score():
    for candidate in evaluated(run(blobs([90, 40, 20]), step("smote")), model="neighbours").candidates:
        assert candidate.precisions.mean() == pytest.approx(candidate.mean("pr_auc"))


def test_each_of_several_classes_has_its_own_scores():
    frame = blobs([90, 40, 20])
    evaluation, model = evaluated(run(frame)), make_pipeline(StandardScaler(), LogisticRegression())
    x, y, scores = frame.iloc[:, :2], frame["label"], []
    for trained, tested in splits(evaluation):
        risks = model.fit(x.iloc[trained], y.iloc[trained]).predict_proba(x.iloc[tested])
        scores.append(
            [average_precision_score(y.iloc[tested] == name, risks[:, j]) for j, name in enumerate("abc")]
        )
    classes = as_json(evaluation)["candidates"][0]["classes"]
    assert [classes[name]["pr_auc"] for name in "abc"] == pytest.approx(np.mean(scores, axis=0))


def test_several_classes_with_tiny_ones_are_macro_averaged_under_a_warning():
    found = answer(run(blobs([60, 30, 2, 1], apart=6), step("smote"), target="label"))
    assert found["recipe"]["recall"] > 0.8
    assert "averaged over the classes" in found["method"]
    assert "Class 'd' has only one row" in " ".join(found["notes"])
    assert "Class 'c' has fewer than 10 rows" in found["verdict"]


@pytest.mark.slow
def test_compare_ranks_the_recipe_its_variants_and_every_resampler_and_allows_for_their_number():
    frame, own = blobs([120, 30]).assign(x2=np.arange(150) % 7 / 2), [step("min_max"), step("smote", k=2)]
    variants = {
        "fewer columns": RecipeSpec(steps=[step("drop_columns", ("x0",))]),
        "fewer rows": RecipeSpec(steps=[step("remove_rows", where="[x0] > 1")]),
    }
    found = answer(run(frame, *own), compare=True, variants=variants)
    defaults = {entry.id for entry in built_ins().of_kind("resampler")}
    more = {
        "none",
        "recipe",
        "class_weights",
        "variant fewer columns",
        "smote amount=0.5",
        "random_under amount=0.5",
    }
    assert {one["name"] for one in found["candidates"]} == defaults | more
    assert "fewer rows is left out of the comparison. Its steps remove different test rows" in " ".join(
        found["notes"]
    )
    scores = [one["pr_auc"] for one in found["candidates"]]
    assert scores == sorted(scores, reverse=True)
    for name, steps in (
        ("smote", [own[0], step("smote")]),
        ("variant fewer columns", variants["fewer columns"].steps),
    ):
        assert found[name]["pr_auc_by_fold"] == answer(run(frame, *steps))["recipe"]["pr_auc_by_fold"]
    for name, risk in (("recipe", 0.0125), ("smote", 0.0125 / (len(scores) - 2))):
        steps = np.subtract(found[name]["pr_auc_by_fold"], found["none"]["pr_auc_by_fold"])
        spread = stats.t(4, steps.mean(), steps.std(ddof=1) * np.sqrt(1 / 5 + 1 / 4))
        interval = [found[name]["difference"][end] for end in ("low", "high")]
        assert interval == pytest.approx(spread.ppf([risk, 0.975]))


@pytest.mark.parametrize(
    "model", [{}, FEW_TREES, {"model": "neighbours"}, {"model": "boosting", "model_options": {"rounds": 5}}]
)
def test_the_figures_are_the_same_on_any_number_of_threads(model, monkeypatch):
    found = []
    for threads in ("1", "4"):
        monkeypatch.setenv("BALANCER_THREADS", threads)
        found.append(answer(run(blobs([150, 30], columns=4), step("smote")), **model))
    assert found[0] == found[1]


def test_folds_run_side_by_side_report_progress_and_stop_at_cancel(monkeypatch):
    monkeypatch.setenv("BALANCER_THREADS", "3")
    result, shares, threads = run(blobs([150, 30]), step("smote")), [], set()

    def report(share, _label):
        shares.append(share)
        threads.add(threading.current_thread())
        if share > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        evaluate(result, built_ins(), EvaluationSettings(), Progress(report))
    assert shares == sorted(shares)
    assert shares[-1] < 0.5
    assert len(others := threads - {threading.current_thread()}) == 3
    assert not any(thread.is_alive() for thread in others)


@pytest.mark.parametrize("copies", [1, 2])
def test_rows_that_were_entered_twice_get_a_warning_if_they_are_split_row_by_row(copies):
    frame = pd.concat([blobs([80, 20])] * copies)
    result = run(
        frame, step("drop_duplicates"), step("smote"), hold_out=HoldOut(share=0.2), guess_group=False
    )
    for text in (told(result), answer(result)["verdict"]):
        assert ("look better than they are" in text) == (copies == 2)


def test_work_that_is_stopped_inside_a_plugin_is_no_fault_of_the_plugin(caplog):
    def work(item, progress):
        with calling_plugin("ours"):
            while item:
                progress(0.5)
        time.sleep(0.05)
        raise Refusal("The first task fails.")

    with pytest.raises(Refusal, match="first task"):
        run_tasks(work, [0, 1], SILENT, 2)
    assert not caplog.records
