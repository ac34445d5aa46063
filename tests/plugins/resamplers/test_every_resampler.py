"""Tests the promises that every resampler keeps, and the amounts that they share."""

import numpy as np
import pandas as pd
import pytest

from balancer_gui.engine.job import Job
from balancer_gui.engine.recipes.spec import RecipeSpec
from tests.support import blobs, built_ins, counts, exported, real_table, run, sheet_of, step, told

RESAMPLERS = [entry.id for entry in built_ins().of_kind("resampler")]
NOT_RANDOM = ("near_miss", "tomek", "enn", "neighbourhood_cleaning", "drop_duplicates")


def mixed():
    frame, rng = blobs([90, 30, 12], 3), np.random.default_rng(0)
    frame = frame.assign(
        visits=rng.integers(2, 60, 132), plan=rng.choice(["gold", "free"], 132), id=np.arange(132) + 500
    )
    frame["support"] = np.where(frame["plan"] == "gold", rng.choice(["phone", "mail"], 132), "none")
    frame.loc[::9, "x1"] = np.nan
    frame.loc[::31, "plan"] = None
    frame.loc[7, "x2"] = np.inf
    frame.loc[[3, 50], "label"] = None
    return frame[[*frame.columns.drop("label"), "label"]]


@pytest.mark.parametrize("method", RESAMPLERS)
def test_keeps_the_promises_on_a_mixed_table_with_missing_values(method):
    frame = mixed()
    result = run(frame, step(method))
    result.require_complete()
    table = exported(result)
    real, new = table[table["_origin"] == "real"], table[table["_origin"] != "real"]
    pd.testing.assert_frame_equal(
        real[frame.columns].reset_index(drop=True),
        frame.iloc[real["_row"] - 1].reset_index(drop=True),
        check_exact=True,
        check_dtype=False,
    )
    assert {4, 51} <= set(real["_row"])
    assert "'label' is missing in 2 rows" in told(result)
    assert min(counts(result).values()) > 0
    assert new["id"].isna().all()
    assert frame["label"][new["_parent_1"].astype(int) - 1].tolist() == new["label"].tolist()
    assert new["visits"].isin(range(2, 60)).all()
    assert len(new.merge(frame[["plan", "support", "label"]].drop_duplicates())) == len(new)


@pytest.mark.parametrize("method", RESAMPLERS)
def test_a_seed_repeats_and_only_random_methods_use_it(method):
    first, again, other = (exported(run(mixed(), step(method), seed=seed)) for seed in (5, 5, 6))
    assert first.equals(again)
    assert first.equals(other) == (method in NOT_RANDOM)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        *("pima.csv", "phoneme.csv", "mammography.csv", "oil_spill.csv", "ecoli.csv"),
        *("telco_churn.csv", "bank_additional.csv", "sick.arff"),
    ],
)
def test_every_resampler_runs_on_a_real_table(name):
    job = Job(sheet_of(real_table(name)), built_ins())
    for method in RESAMPLERS:
        result = job.run(RecipeSpec(steps=(step(method),)))
        assert result.outcomes[0].error is None, method
        assert result.last.counts.all(), method
        assert result.resampled or method == "drop_duplicates", method


@pytest.mark.parametrize(
    ("method", "amount", "expected"),
    [
        ("smote", 1, [40, 40, 40]),
        ("smote", 0.33, [40, 15, 13]),
        ("random_over", "150%", [40, 38, 15]),
        ("smote", "10%", [40, 17, 7]),
        ("adasyn", {"c": 50, "a": 10}, [40, 15, 50]),
        ("random_under", 1, [6, 6, 6]),
        ("random_under", 0.3, [20, 15, 6]),
        ("svm_smote", 0.5, [40, 20, 20]),
        ("kmeans_smote", "100%", [40, 30, 12]),
        ("prowsyn", 1, [40, 40, 40]),
        ("cluster_centroids", 0.5, [12, 12, 6]),
        ("instance_hardness", {"a": 7}, [7, 15, 6]),
        ("near_miss", "20%", [32, 12, 6]),
        ("near_miss", {"c": 2, "b": 99}, [40, 15, 2]),
    ],
)
def test_amounts(method, amount, expected):
    assert list(counts(run(blobs([40, 15, 6]), step(method, amount=amount))).values()) == expected


@pytest.mark.parametrize(
    ("refused", "advice"),
    [
        (step("smote", amount=1.5), "use a ratio"),
        (step("smote", amount="-5%"), "use a ratio"),
        (step("smote", amount={"a": 2.5}), "whole number"),
        (step("smote", amount={"z": 9}), "Set amounts only for 'a'"),
        (step("smote", amount={"a": 10**30}), "Choose a smaller amount"),
        (step("smote"), "percentage or a row count"),
        (step("near_miss", amount="50%"), "use random undersampling"),
        (step("instance_hardness", amount="50%"), "use random undersampling"),
        (step("resize", size=0.5), "a whole number of rows"),
        (step("resize", size={"z": 9}), "Set sizes only for 'a'"),
        (step("resize", size=10**30), "Choose a smaller size"),
        (step("tomek"), "Choose another target"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_on_one_class_give_advice(refused, advice):
    assert advice in run(blobs([12]), refused, target="label").outcomes[0].error.english


@pytest.mark.parametrize(
    "method", ["smote", "adasyn", "smote_enn", "random_over", "svm_smote", "kmeans_smote", "prowsyn"]
)
def test_one_class_grows_by_a_percentage(method):
    assert counts(run(blobs([12]), step(method, amount="50%"), target="label")) == {"a": 18}
