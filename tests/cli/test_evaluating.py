"""The flags of an evaluation, weights, models from plugins, and the report."""

import html
import json
import re
import zlib

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.class_weight import compute_sample_weight

from balancer_gui.api import Model, check_method
from tests import simulated
from tests.support import blobs, built_ins

PLUGIN = """
from balancer_gui.api import Change, Model, Resampler, hookimpl


class Bayes(Model):
    id = "bayes"
    title = "Naive Bayes"

    broken: bool = False

    def estimator(self, seed):
        from sklearn.naive_bayes import GaussianNB

        return GaussianNB(var_smoothing=-1 if self.broken else 1e-9)


class Second(Bayes):
    id = "linear"


class Nothing(Resampler):
    id = "trees"
    title = "A step with a model's id"

    def resample(self, rows, context):
        return Change()


@hookimpl
def balancer_models():
    return [Bayes, Second]


@hookimpl
def balancer_resamplers():
    return [Nothing]
"""


@pytest.fixture
def table(tmp_path):
    frame = blobs([160, 40]).assign(town=["north", "<b>south</b>"] * 100)
    frame.loc[:2, "x0"] = np.nan
    frame[["x0", "x1", "town", "label"]].to_csv(tmp_path / "t.csv", index=False)
    return tmp_path / "t.csv"


def test_weights_are_those_of_scikit_learn_and_only_for_training_rows(balancer, tmp_path):
    frame = blobs([90, 30, 10])
    frame.loc[0, "label"] = None
    frame.to_csv(tmp_path / "t.csv", index=False)
    flags = ["--step", "smote", "amount=0.5", "--test-share", "0.2", "--test-output", tmp_path / "test.csv"]
    ran = balancer("run", tmp_path / "t.csv", "-o", tmp_path / "o.csv", "--weights", "--shuffle", *flags)
    rows = pd.read_csv(tmp_path / "o.csv")
    assert rows["_weight"].isna().tolist() == rows["label"].isna().tolist()
    assert rows.dropna()["_weight"].tolist() == pytest.approx(
        compute_sample_weight("balanced", rows.dropna()["label"])
    )
    assert "_weight" not in pd.read_csv(tmp_path / "test.csv")
    assert "Synthetic rows are not anonymous" in ran.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("evaluate --miss-cost 0", "--miss-cost cannot be '0'"),
        ("evaluate --miss-cost nan", "--miss-cost cannot be 'nan'"),
        ("evaluate --min-recall 90", "--min-recall cannot be '90'"),
        ("evaluate --miss-cost 5 --min-recall 0.9", "only one of them"),
        ("evaluate --repeats 0", "--repeats cannot be '0'"),
        ("evaluate --model forest", "Choose from 'linear', 'trees', 'neighbours', 'boosting'"),
        ("evaluate --model-option k=3", "no option 'k'"),
        ("evaluate --on-test", "--test-share 0.2"),
        ("evaluate --skip-slow", "Add --compare"),
        ("evaluate --on-test --compare --test-share 0.2", "Choosing a method on the test rows"),
        ("evaluate --predictions p.csv", "Add --on-test"),
        ("evaluate --predictions t.csv --on-test --test-share 0.2", "t.csv"),
        ("evaluate --order-by x0 --in-order", "--order-by and --in-order both set"),
        ("evaluate --group label", "is the target"),
        ("run -o o.csv --miss-cost 5", "Add --evaluate"),
        ("run -o o.csv --order-by x0", "Add --test-share"),
        ("run -o o.csv --weights --no-target", "Class weights need a target"),
    ],
)
def test_a_flag_that_cannot_work_is_refused_and_nothing_is_written(
    flags, message, balancer, table, monkeypatch
):
    monkeypatch.chdir(table.parent)
    command, *rest = flags.split()
    assert message in balancer(command, "t.csv", *rest, status=1).err
    assert [path.name for path in table.parent.iterdir()] == ["t.csv"]


def test_a_cut_off_needs_two_classes(balancer, tmp_path):
    blobs([30, 20, 10]).to_csv(tmp_path / "t.csv", index=False)
    assert "needs two classes" in balancer("evaluate", tmp_path / "t.csv", "--miss-cost", "5", status=1).err


def test_evaluate_takes_a_group_without_a_hold_out(balancer, tmp_path):
    simulated.patients(np.random.default_rng(0), 60).to_csv(tmp_path / "t.csv", index=False)
    flags = ["--model", "neighbours", tmp_path / "t.csv", "--repeats", "1", "--json"]
    flattered, honest = (
        json.loads(balancer("evaluate", *flags, *more).out)
        for more in (["--no-group"], ["--group", "patient_id"])
    )
    assert flattered["candidates"][0]["roc_auc"] > 0.95 > 0.7 > honest["candidates"][0]["roc_auc"]
    assert honest["warnings"] == []


def test_a_plugins_model_is_listed_and_used_and_its_faults_are_named(balancer, table, plugin_folder):
    (plugin_folder / "mine.py").write_text(PLUGIN)
    listed = balancer("methods", "--models", "--json")
    ids = [one["id"] for one in json.loads(listed.out)]
    assert sorted(ids) == sorted([*built_ins().models, "bayes"])
    assert ids[-2:] == ["bayes", "linear"]
    assert "is replaced by the method 'linear' from the plugin 'mine.py'" in listed.err
    flags = ["evaluate", table, "--step", "trees", "--model", "bayes", "--repeats", "1"]
    assert "The model is naive Bayes" in balancer(*flags).out
    failure = balancer(*flags, "--model-option", "broken=true", status=1).err
    assert "The plugin 'mine.py' failed" in failure
    assert "Choose another model" in failure
    assert "failed to load" not in balancer("evaluate", table, "--model", "absent", status=1).err


@pytest.mark.parametrize("name", ["linear", "trees", "neighbours", "boosting"])
def test_the_built_in_models_pass_the_kit(name):
    quick = {"trees": {"trees": 3}, "boosting": {"rounds": 3}}
    check_method(built_ins().model(name).configured(quick.get(name, {})))


def test_the_kit_finds_a_model_that_ignores_its_seed_or_gives_no_probabilities():
    from sklearn.ensemble import ExtraTreesClassifier
    from sklearn.svm import LinearSVC

    for maker, fault in (
        (lambda: ExtraTreesClassifier(2, max_depth=2), "repeatable"),
        (LinearSVC, "predict_proba"),
    ):

        class Faulty(Model):
            id = "faulty"
            title = "Faulty"

            def estimator(self, seed, make=maker):
                return make()

        with pytest.raises(AssertionError, match=fault):
            check_method(Faulty())


@pytest.mark.slow
def test_the_report_opens_with_what_to_do_and_has_a_whole_methods_section(balancer, table, tmp_path, qapp):
    flags = [
        "-o",
        tmp_path / "o.csv",
        "--step",
        "smote",
        "k=3",
        "--test-share",
        "0.2",
        "--test-output",
        tmp_path / "test.csv",
    ]
    flags += ["--evaluate", "--repeats", "1", "--miss-cost", "4", "--on-test", "--json"]
    found = json.loads(balancer("run", table, *flags, "--report", tmp_path / "r.html").out)["evaluation"]
    page = (tmp_path / "r.html").read_text("utf-8")
    text = html.unescape(page)
    opening = text.partition("<h2>Methods")[0]
    assert found["recommendation"]["text"] in opening
    assert "if its calibrated probability is 20% or more" in opening
    methods = text.partition("<h2>Methods")[2].partition("<h2>")[0]
    for fact in (
        "2 classes: 'a' (n = 160, 80.0%) and 'b' (n = 40, 20.0%)",
        "The features were 2 numeric and 1 categorical variables.",
        "3 missing values, in 'x0'",
        "random sample of 20% was set aside as a test set of 40 rows (32 in 'a' and 8 in 'b')",
        "amount: equal class sizes; neighbours (k): 3",
        "added 96 synthetic rows, which gave 256 rows (128 in 'a' and 128 in 'b')",
        "stratified 5-fold cross-validation",
        "scikit-learn 1.",
        "Journal of Artificial Intelligence Research, 16, 321–357.",
    ):
        assert fact in methods
    assert "<b>south" not in page
    assert "Scores on the test set" in page

    balancer("run", table, *flags, "--report", tmp_path / "r.pdf")
    pdf = (tmp_path / "r.pdf").read_bytes()
    streams = [
        zlib.decompressobj().decompress(one)
        for one in re.findall(rb"stream\n(x.*?)endstream", pdf, re.DOTALL)
    ]
    assert pdf.startswith(b"%PDF")
    assert len(re.findall(rb"/Type /Page\b", pdf)) >= 3
    assert len(re.findall(rb"/Subtype /Image", pdf)) == page.count("<img")
    assert sum(stream.count(b" Tj") for stream in streams) > 3000
