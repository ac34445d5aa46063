"""The folds, the scores and the verdict."""

import json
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
from balancer_gui.engine.training import study
from balancer_gui.engine.training.folds import folds_of
from balancer_gui.engine.training.plans import with_resampler
from balancer_gui.evaluation.evaluate import EvaluationSettings, evaluate
from balancer_gui.evaluation.evaluation_json import as_json
from balancer_gui.evaluation.scores import MEASURES, Difference
from balancer_gui.numerics.parallel import long_tasks
from balancer_gui.numerics.progress import SILENT, Cancelled, Progress
from tests import simulated
from tests.support import GYM, answer, blobs, built_ins, evaluated, real_table, run, step, told

FEW_TREES = {"model": "trees", "model_options": {"trees": 10}}


def splits(evaluation):
    return [(np.flatnonzero(fold.trained), np.flatnonzero(fold.tested)) for fold in evaluation.folds.each]


@pytest.mark.parametrize(("method", "model"), [("smote", {}), ("random_over", FEW_TREES)])
def test_oversampled_noise_scores_no_better_than_chance(method, model):
    found = answer(run(blobs([180, 20], columns=10, apart=0), step(method)), **model)
    assert found["recipe"]["roc_auc"] == pytest.approx(0.5, abs=0.13)
    assert found["outcome"] != "gain"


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
    assert found["verdict"].startswith("It helps. With logistic regression as the model, SMOTE")


def test_the_verdict_admits_no_gain_and_names_inflated_probabilities():
    evaluation = evaluated(run(GYM, step("smote")), repeats=2)
    found = as_json(evaluation)
    assert (found["outcome"], found["recommendation"]["action"]) == ("no_useful_gain", "weights")
    assert "inflates the probabilities" in found["verdict"]
    assert evaluation.named("threshold").mean("recall") > evaluation.baseline.mean("recall") + 0.2
    assert [one.confusion.sum(axis=1).tolist() for one in evaluation.candidates] == [[1800, 200]] * 4


def test_folds_are_repeated_only_for_a_class_under_500_rows():
    for rare, folds in ((499, 25), (500, 5)):
        result = run(blobs([600, rare]))
        assert len(folds_of(result, study.study_of(result, 10**5)).each) == folds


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
    assert "PR-AUC does not rise" in told["verdict"]
    ranked = answer(run(table, step("quantile")), repeats=None)
    assert (ranked["untouched"]["pr_auc"], ranked["recipe"]["pr_auc"]) == pytest.approx(
        (0.62, 0.56), abs=0.01
    )
    assert ranked["recommendation"]["candidate"] == "untouched"


def test_several_classes_with_tiny_ones_are_macro_averaged_under_a_warning():
    found = answer(run(blobs([60, 30, 2, 1], apart=6), step("smote"), target="label"))
    assert found["recipe"]["recall"] > 0.8
    assert "averaged over the classes" in found["method"]
    assert "Class 'd' has one row" in " ".join(found["notes"])
    assert "Class 'c' has under 10 rows" in found["verdict"]


def test_held_out_rows_take_no_part_and_groups_stay_in_one_fold():
    frame = blobs([200, 50]).assign(patient_id=np.arange(250) // 5)
    result = run(frame, hold_out=HoldOut(), group="patient_id")
    rows = study.study_of(result, 10**6)
    assert not np.isin(rows.rows.ids, result.last.test.ids).any()
    for fold in folds_of(result, rows).each:
        assert not set(rows.rows.ids[fold.trained] // 5) & set(rows.rows.ids[fold.tested] // 5)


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
    assert "fewer rows is left out. Its steps remove other test rows" in " ".join(found["notes"])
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


def test_hundreds_of_classes_get_a_sample_of_them_and_a_warning():
    labels = np.concatenate([np.repeat(np.arange(900), 6), np.zeros(4600, int)])
    frame = pd.DataFrame(
        {"x": np.random.default_rng(0).normal(size=len(labels)), "label": [f"k{n}" for n in labels]}
    )
    rows = study.study_of(run(frame, target="label"), 20_000)
    assert len(rows.classes) == 50
    assert rows.sizes.min() == 6
    assert rows.most_trained * len(rows.classes) < 500_000
    assert [(note.kind, note.level) for note in rows.notes] == [
        ("classes_sampled", "warning"),
        ("rows_sampled", "info"),
    ]


def test_what_a_resampler_makes_is_bounded_too(monkeypatch):
    monkeypatch.setattr(built_ins().model("linear").method, "most_rows", 100)
    found = answer(run(blobs([400, 12, 12, 12, 12]), step("smote")))
    assert "a model is trained on a random sample" in " ".join(found["notes"])


def test_without_two_classes_it_refuses():
    with pytest.raises(Refusal, match="needs a target with two classes"):
        evaluated(run(blobs([20, 1]), target="label"))


@pytest.mark.parametrize("copies", [1, 2])
def test_rows_that_were_entered_twice_get_a_warning_if_they_are_split_row_by_row(copies):
    frame = pd.concat([blobs([80, 20])] * copies)
    result = run(
        frame, step("drop_duplicates"), step("smote"), hold_out=HoldOut(share=0.2), guess_group=False
    )
    for text in (told(result), answer(result)["verdict"]):
        assert ("look better than they are" in text) == (copies == 2)


def test_dropping_duplicates_stays_when_another_method_is_tried():
    recipe, catalogue = run(blobs([30, 10]), step("drop_duplicates"), step("smote")).recipe, built_ins()
    tried = with_resampler(recipe, catalogue, step("adasyn"))
    assert [one.method for one in tried.steps] == ["drop_duplicates", "adasyn"]
    assert with_resampler(recipe, catalogue, step("drop_duplicates")).steps == recipe.steps[:1]


def test_classes_that_are_equal_already_are_offered_no_weights():
    advice = answer(run(blobs([100, 100]), step("smote")))["recommendation"]
    assert (advice["action"], advice["candidate"]) == ("use", "none")


def test_work_that_is_stopped_inside_a_plugin_is_no_fault_of_the_plugin(caplog):
    def work(item, progress):
        with calling_plugin("ours"):
            while item:
                progress(0.5)
        time.sleep(0.05)
        raise Refusal("The first task fails.")

    with pytest.raises(Refusal, match="first task"):
        long_tasks(work, [0, 1], SILENT, 2)
    assert not caplog.records
