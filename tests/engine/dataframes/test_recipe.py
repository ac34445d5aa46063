"""The public `Recipe` runs and applies on DataFrames."""

import pickle

import numpy as np
import pandas as pd
import pytest

from balancer_gui import BalancerWarning, Recipe, Refusal
from tests.support import TWO_CLASSES, blobs


def recipe_of(*methods, **fields):
    return Recipe({"format_version": 1, "steps": [{"method": method} for method in methods], **fields})


def test_a_frame_gives_what_the_command_line_gives(balancer, tmp_path):
    flags = (
        "--step",
        "smote",
        "--step",
        "min_max",
        "--test-share",
        "0.2",
        "--test-output",
        tmp_path / "test.parquet",
    )
    balancer(
        "run", TWO_CLASSES, "-o", tmp_path / "train.parquet", *flags, "--save-recipe", tmp_path / "r.json"
    )
    run = Recipe.load(tmp_path / "r.json").run(pd.read_csv(TWO_CLASSES))
    pd.testing.assert_frame_equal(run.rows, pd.read_parquet(tmp_path / "train.parquet"), check_exact=True)
    pd.testing.assert_frame_equal(run.test_rows, pd.read_parquet(tmp_path / "test.parquet"), check_exact=True)


def test_a_frames_types_and_every_digit_survive_and_it_is_not_touched():
    frame = blobs([20, 6]).assign(
        id=9007199254740993 + 2 * np.arange(26),
        flag=np.arange(26) % 2 == 0,
        size=pd.Categorical(["s", "l"] * 13, ["s", "m", "l"], ordered=True),
        day=pd.date_range("2024-01-01", periods=26, tz="UTC"),
        small=np.linspace(0, 1, 26, dtype=np.float32),
    )
    before = frame.copy()
    rows = recipe_of("smote", target="label").run(frame, provenance=True).rows.iloc[:, :-4]
    rows.loc[:, "x0"] = rows["x0"]
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(rows[:26], frame.astype({"id": "Int64"}), check_exact=True)
    assert rows[26:][["id", "day"]].isna().all(axis=None)


def test_applying_keeps_the_index_and_warns_of_values_out_of_range():
    recipe = pickle.loads(pickle.dumps(recipe_of("min_max").run(pd.DataFrame({0: [10, 20, 30]})).recipe))
    new = pd.DataFrame({"who": [object(), None], 0: [20, 40]}, index=["p", "q"])
    with pytest.warns(BalancerWarning, match="1 value outside"):
        pd.testing.assert_frame_equal(
            recipe.apply(new), pd.Series([0.5, 1.5], new.index).to_frame(0).join(new["who"])
        )
    assert new[0].tolist() == [20, 40]
    assert recipe.apply(new[:0])[0].dtype == float


def test_an_unfitted_recipe_cannot_be_applied():
    with pytest.raises(Refusal) as refused:
        recipe_of("min_max").apply(blobs([3]))
    assert refused.value.kind == "step_not_fitted"


def test_a_frame_is_applied_with_the_recipes_column_choices_and_may_hold_bins():
    frame = blobs([12, 6]).assign(a=[*map(str, range(17)), "oops"], band=lambda f: pd.cut(f["x0"], 3))
    run = recipe_of("min_max", "smote", target="label", columns={"a": {"kind": "number"}}).run(frame)
    pd.testing.assert_series_equal(run.rows["band"][:18], frame["band"])
    with pytest.warns(BalancerWarning, match="'oops' in row 18"):
        pd.testing.assert_series_equal(run.recipe.apply(frame)["a"], run.rows["a"][:18])
