"""Tests tables that other tools get wrong, on every method that they can reach."""

import numpy as np
import pandas as pd
import pytest

from tests.support import blobs, built_ins, counts, exported, real_table, run, step, told

RESAMPLERS = [entry.id for entry in built_ins().of_kind("resampler")]
each_grower = pytest.mark.parametrize("method", ["smote", "borderline_smote", "adasyn", "random_over"])


def in_order(sizes, columns=2):
    return blobs(sizes, columns, apart=0.5).sort_values("label", kind="stable").reset_index(drop=True)


def on_a_line(a, b):
    return pd.DataFrame({"x": [*a, *b], "label": ["a"] * len(a) + ["b"] * len(b)})


@pytest.mark.parametrize("method", ["smote", "borderline_smote", "adasyn"])
def test_a_class_smaller_than_k(method):
    result = run(on_a_line(range(10), range(10, 13)), step(method))
    assert counts(result) == {"a": 10, "b": 10}
    assert "Class 'b' has only 3 rows, so k was lowered from 5 to 2" in told(result)


@each_grower
def test_an_empty_cell(method):
    frame = in_order([20, 6])
    frame.loc[22, "x1"] = np.nan
    result = run(frame, step(method))
    assert counts(result) == {"a": 20, "b": 20}
    pd.testing.assert_frame_equal(exported(result, False)[:26], frame, check_exact=True)


@pytest.mark.parametrize("stored", [int, bool, float])
def test_a_flag_stays_a_flag_at_its_rate(stored):
    frame = in_order([1006, 6]).assign(flag=(np.arange(1012) % 2).astype(stored))
    flags = exported(run(frame, step("smote")))["flag"][1012:].astype(float)
    assert set(flags) == {0, 1}
    assert flags.mean() == pytest.approx(0.5, abs=0.01)


@each_grower
def test_one_hot_columns_keep_exactly_one_colour(method):
    colours = pd.get_dummies(np.array(["red", "green", "blue"])[np.arange(112) % 3], dtype=int)
    table = exported(run(colours.join(in_order([106, 6])), step(method)))
    assert table[colours.columns].astype(int).sum(axis=1).tolist() == [1] * 212


@each_grower
def test_new_rows_have_no_id_but_an_origin_and_parents(method):
    new = exported(run(in_order([20, 6]).assign(id=range(101, 127)), step(method)))[26:]
    assert len(new) == 14
    assert new["id"].isna().all()
    assert set(new["_origin"]) == {"copy" if method == "random_over" else "synthetic"}
    assert new["_parent_1"].between(21, 26).all()


@pytest.mark.parametrize("method", RESAMPLERS)
def test_long_ids_keep_every_digit(method, balancer, tmp_path):
    ids = [str(9007199254740993 + 2 * row) for row in range(26)]
    in_order([20, 6]).assign(id=ids).to_csv(tmp_path / "in.csv", index=False)
    out = tmp_path / "out.csv"
    balancer("run", tmp_path / "in.csv", "-o", out, "--target", "label", "--step", method, "--provenance")
    real = pd.read_csv(out, dtype={"id": str}).query("_origin == 'real'")
    assert len(real)
    assert real["id"].tolist() == [ids[row - 1] for row in real["_row"]]


@pytest.mark.parametrize("method", ["borderline_smote", "adasyn"])
def test_classes_with_no_border(method):
    result = run(on_a_line(range(20), range(100, 112)), step(method))
    assert counts(result) == {"a": 20, "b": 20}
    assert "Class 'b' has no rows on the border with another class, so ordinary SMOTE was used" in told(
        result
    )


@pytest.mark.parametrize(
    "emptying", [step("smote_enn"), step("enn", rounds="repeated"), step("random_under", amount={"a": 0})]
)
def test_no_step_empties_a_class(emptying):
    result = run(on_a_line(range(0, 15, 2), range(1, 12, 2)), emptying)
    assert min(counts(result).values()) > 0
    assert "would have removed all of them" in told(result)


@each_grower
def test_a_ratio_with_three_classes(method):
    assert counts(run(blobs([20, 8, 6]), step(method, amount=0.5))) == {"a": 20, "b": 10, "c": 10}


@each_grower
@pytest.mark.parametrize("dated", [False, True])
def test_only_text_categories(method, dated):
    frame = pd.DataFrame({"size": (["s", "m", "l"] * 9)[:26], "colour": ["red", "blue"] * 13})
    if dated:
        frame["day"] = pd.date_range("2024-01-01", periods=26)
    result = run(frame.assign(label=["a"] * 20 + ["b"] * 6), step(method))
    assert counts(result) == {"a": 20, "b": 20}
    assert exported(result)[["size", "colour"]].notna().all(axis=None)


def test_telco_keeps_its_rates_and_combinations():
    result = run(real_table("telco_churn.csv"), step("smote"))
    churners = exported(result).query("Churn == 'Yes'")
    real, new = (churners[churners["_origin"] == origin] for origin in ("real", "synthetic"))
    seniors = [part["SeniorCitizen"].astype(int).mean() for part in (real, new)]
    assert seniors[1] == pytest.approx(seniors[0], abs=0.02)
    categories = list(result.last.category_names)
    assert len(categories) == 16
    assert set(map(tuple, new[categories].to_numpy())) <= set(map(tuple, real[categories].to_numpy()))
