"""The guide's wrappers work with whichever sampler or transformer is put in them."""

import re

import numpy as np
import pandas as pd
import pytest
from imblearn import combine, over_sampling, under_sampling
from scipy.spatial.distance import cdist
from sklearn import preprocessing
from sklearn.pipeline import Pipeline

from balancer_gui.api import Change, FittedEstimator, check_method
from balancer_gui.api.array_checks import MalformedResult
from balancer_gui.engine.plugins.discovery import discover
from balancer_gui.view_data.fitted_table import fitted_table
from tests.support import GYM, ROOT, blobs, exported, run, step, told

GUIDE = (ROOT / "docs" / "writing-a-plugin.md").read_text("utf-8")
WRAPPERS = re.search(r"## Wrapping.*?```python\n(.*?)```", GUIDE, re.DOTALL)[1]


@pytest.fixture
def wrapping(plugin_folder):
    def install(changes=()):
        code = WRAPPERS
        for old, new in dict(changes).items():
            code = re.sub(old, new, code)
        (plugin_folder / "wrappers.py").write_text(code)
        return discover(plugin_folder)

    return install


@pytest.mark.parametrize("method", ["their_svm_smote", "max_abs"])
def test_each_passes_the_kit_in_ten_lines(method, wrapping):
    wrapper = wrapping().entry(method).method
    check_method(wrapper())
    body = re.search(rf"class {wrapper.__name__}.*?\n\n\n", WRAPPERS, re.DOTALL)[0]
    assert len([line for line in body.splitlines() if line]) <= 10


def test_a_new_row_takes_categories_and_missing_values_from_the_nearest_real_row_of_its_class(wrapping):
    frame = blobs([90, 30], 3)
    frame.insert(0, "colour", np.random.default_rng(0).choice(["red", "green", "blue"], 120))
    frame.loc[::4, "x2"] = np.nan
    result = run(frame, step("smote", amount=0.5), step("their_svm_smote"), catalogue=wrapping())
    new = exported(result)[135:]
    parents = frame.iloc[new["_parent_1"].to_numpy(int) - 1]
    assert len(new) == 45
    assert new["colour"].tolist() == parents["colour"].tolist()
    assert new["x2"].isna().tolist() == parents["x2"].isna().tolist()
    seen, whole = exported(result)[:135].filter(like="x"), new.dropna(subset="x2")
    members = frame.index[frame["label"] == "b"]
    pool = seen.fillna(seen.mean())
    apart = cdist(whole.filter(like="x"), pool.loc[members], "seuclidean", V=pool.var(ddof=0))
    assert (members[apart.argmin(axis=1)] == whole["_parent_1"] - 1).all()
    assert "does not report an original row for 45 synthetic rows" in told(result)


@pytest.mark.parametrize(
    "sampler",
    [
        over_sampling.RandomOverSampler,
        under_sampling.RandomUnderSampler,
        under_sampling.ClusterCentroids,
        combine.SMOTEENN,
    ],
    ids=lambda sampler: sampler.__name__,
)
def test_the_rows_are_the_samplers_own(sampler, wrapping):
    frame = blobs([90, 30], 3)
    changes = {
        "imblearn.over_sampling": sampler.__module__,
        "SVMSMOTE": sampler.__name__,
        r"int\(context.*31\)\)": "0",
    }
    ours = exported(run(frame, step("their_svm_smote"), catalogue=wrapping(changes)), False)
    numbers, labels = sampler(random_state=0).fit_resample(frame.filter(like="x"), frame["label"])
    theirs = numbers.assign(label=labels)
    ours, theirs = (table.sort_values("x0", ignore_index=True) for table in (ours, theirs))
    pd.testing.assert_frame_equal(ours, theirs, check_dtype=False)


def test_among_rows_with_equal_numbers_the_earlier_are_not_favoured(wrapping):
    frame = pd.DataFrame(
        {"x": [0.5, 1.5] * 200, "half": ["early"] * 200 + ["late"] * 200, "label": list("aaaaaabb") * 50}
    )
    rows = run(frame).first.resampler_input.rows
    dropped = Change.between(rows, rows.numbers[:200], rows.labels[:200]).dropped
    assert len(dropped) == 200
    assert 70 < (dropped < 200).sum() < 130
    new = exported(
        run(frame, step("their_svm_smote"), catalogue=wrapping({"SVMSMOTE": "RandomOverSampler"}))
    )[400:]
    assert 70 < (new["half"] == "early").sum() < 130


@pytest.mark.filterwarnings("ignore:n_quantiles")
@pytest.mark.parametrize(
    "transformer",
    [
        "MaxAbsScaler()",
        "StandardScaler()",
        "MinMaxScaler((2, 3))",
        "PowerTransformer()",
        "QuantileTransformer(n_quantiles=50)",
        "KBinsDiscretizer(3, encode='ordinal', strategy='uniform')",
        "Binarizer(threshold=20)",
        "Pipeline([('a', RobustScaler()), ('b', MinMaxScaler())])",
    ],
)
def test_a_transformer_is_saved_in_a_recipe_and_applied(transformer, wrapping, balancer, tmp_path):
    imports = "import *\nfrom sklearn.pipeline import Pipeline"
    check_method(
        wrapping({r"MaxAbsScaler\(\)": transformer, "import MaxAbsScaler": imports}).entry("max_abs").method()
    )
    picked, recipe = ["months", "spent"], tmp_path / "r.json"
    steps = ("--step", "max_abs", *(f"column={name}" for name in picked))
    balancer("run", GYM, "-o", tmp_path / "a.csv", *steps, "--save-recipe", recipe)
    balancer("apply", recipe, GYM, "-o", tmp_path / "b.csv")
    expected = eval(transformer, vars(preprocessing) | {"Pipeline": Pipeline}).fit_transform(
        pd.read_csv(GYM)[picked].to_numpy()
    )
    for name in ("a.csv", "b.csv"):
        np.testing.assert_allclose(pd.read_csv(tmp_path / name)[picked], expected, atol=1e-9)


def test_the_window_can_show_what_a_transformer_learned(wrapping):
    result = run(pd.DataFrame({"x": [-4.5, 2.0], "label": ["a", "b"]}), step("max_abs"), catalogue=wrapping())
    shown = dict(zip(*(map(str, row) for row in fitted_table(result.outcomes[0].fitted, 10)), strict=True))
    assert (shown["Column"], shown["Max abs"]) == ("x", "4.5")


def test_a_state_holds_only_data_and_estimators():
    with pytest.raises(MalformedResult, match="holds a BSpline"):
        FittedEstimator.of(preprocessing.SplineTransformer().fit([[1.0], [2.0]]))
    edited = FittedEstimator(
        attributes={"inner_": {"estimator": ["pathlib", "Path"], "attributes": {"dict": []}}}
    )
    with pytest.raises(MalformedResult, match="no known estimator"):
        edited.restored(preprocessing.StandardScaler())
