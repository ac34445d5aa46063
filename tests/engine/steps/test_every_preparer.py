"""What holds for every preparing step: nothing leaks, and every way of replaying it gives one answer."""

import json

import numpy as np
import pandas as pd
import pytest

from balancer_gui import Recipe, Refusal
from balancer_gui.engine.output.export import Extras, held_out_output
from balancer_gui.engine.output.save_recipe import fitted_recipe
from balancer_gui.engine.recipes.spec import HoldOut
from balancer_gui.evaluation.evaluate import evaluate
from tests.members import STEPS, members
from tests.support import built_ins, exported, run, step

pytestmark = pytest.mark.filterwarnings("ignore::balancer_gui.BalancerWarning")

FRAME = members()
each_step = pytest.mark.parametrize("preparer", STEPS.values(), ids=STEPS)


def test_none_is_left_out():
    """The steps that read other tables are tested in `test_other_tables.py`."""
    preparers = built_ins().of_kind("preparer")
    assert {*STEPS, "join", "summarise", "history"} == {entry.id for entry in preparers}


def recipe_of(result):
    return Recipe(json.loads(json.dumps(fitted_recipe(result, built_ins()).to_json())))


def plain(frame):
    return frame.astype(object).where(frame.notna(), None).reset_index(drop=True)


@each_step
def test_changing_held_out_rows_changes_no_training_row(preparer):
    def ran(frame):
        return run(frame, preparer, step("smote"), target="left", hold_out=HoldOut(share=0.4))

    first = ran(FRAME)
    held = first.first.test.ids
    other = FRAME.copy()
    # What the head reads decides which rows are held out, so such a change keeps them in the study and class.
    in_head = first.head > 0
    other.loc[held, "spent"] = other.loc[held, "spent"] * 1000 + 0.123456
    other.loc[held, "visits"] += 500
    other.loc[held, "card"] = 1
    other.loc[held, "town"] = other.loc[held, "town"].where(other.loc[held, "town"].isna(), "Aaa")
    other.loc[held, "age"] = other.loc[held, "age"] if in_head else -other.loc[held, "age"]
    second = ran(other)
    assert not exported(first).empty
    pd.testing.assert_frame_equal(exported(second), exported(first), check_exact=True)
    assert second.outcomes[0].fitted.state == first.outcomes[0].fitted.state
    assert not held_out_output(second, Extras()).table.equals(held_out_output(first, Extras()).table)


@each_step
def test_applying_gives_the_held_out_rows_again(preparer, balancer, tmp_path):
    result = run(FRAME, preparer, target="left", hold_out=HoldOut())
    recipe = recipe_of(result)
    rows = FRAME.iloc[result.last.test.ids]
    wanted = plain(held_out_output(result, Extras()).table.to_pandas())
    pd.testing.assert_frame_equal(plain(recipe.apply(rows)), wanted, check_exact=True)
    pd.testing.assert_frame_equal(plain(recipe.apply(rows[:1])), wanted[:1], check_exact=True)
    recipe.save(tmp_path / "recipe.json")
    rows.to_csv(tmp_path / "next.csv", index=False)
    balancer("apply", tmp_path / "recipe.json", tmp_path / "next.csv", "-o", tmp_path / "out.csv")
    got = pd.read_csv(tmp_path / "out.csv")
    pd.testing.assert_frame_equal(plain(got), wanted, check_exact=True)


@each_step
def test_applying_needs_no_target_and_removes_no_row(preparer):
    result = run(FRAME, preparer, target="left")
    outcome, classes = (
        ("age", "old") if preparer.method == "make_target" else ("left", result.last.target.name)
    )
    applied = recipe_of(result).apply(FRAME.drop(columns=outcome))
    assert list(applied) == [name for name in result.last.columns if name != classes]
    assert len(applied) == len(FRAME)


def test_a_file_need_not_have_a_column_that_is_renamed_and_then_dropped():
    result = run(FRAME, STEPS["rename"], step("drop_columns", ("years",)), target="left")
    assert list(recipe_of(result).apply(FRAME.drop(columns="age"))) == list(result.last.columns)


def test_the_inverse_undoes_names_codes_and_scales():
    steps = (STEPS["rename"], step("fill_categories"), step("ordinal", ("town", "churn")), step("min_max"))
    recipe = recipe_of(run(FRAME, *steps, target="left"))
    back = recipe.apply(recipe.apply(FRAME), inverse=True)
    pd.testing.assert_frame_equal(back, FRAME.fillna({"town": "Bolu"}), check_dtype=False)


@pytest.mark.slow
@each_step
def test_on_dask_every_partition_has_the_answers_types(preparer):
    import dask.dataframe as dd

    frame = FRAME.sort_values(["town", "spent"]).reset_index(
        drop=True
    )  # Missing values are in few partitions.
    recipe = recipe_of(run(FRAME, preparer, target="left"))
    parts = dd.from_pandas(frame, npartitions=6)
    lazy = parts.map_partitions(recipe.apply, meta=recipe.apply(parts._meta))
    for part in lazy.partitions:
        assert part.compute(scheduler="sync").dtypes.equals(lazy.dtypes)
    pd.testing.assert_frame_equal(plain(lazy.compute(scheduler="sync")), plain(recipe.apply(frame)))


@pytest.mark.slow
@each_step
def test_it_runs_inside_folds(preparer):
    result = run(FRAME, preparer, step("smote"), target="left")
    assert all(0 < found.mean("pr_auc") <= 1 for found in evaluate(result, built_ins()).candidates)


@pytest.mark.slow
def test_features_are_selected_inside_each_fold():
    """Among 300 columns of noise, some fit the whole table well. Chosen afresh in a fold, they do not."""
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(80, 300))).add_prefix("x").assign(label=["a", "b"] * 40)
    honest = run(noise, step("select_features", keep=10, by="anova"))
    flattered = run(noise[list(honest.last.columns)])
    scores = [evaluate(result, built_ins()).candidates[0].mean("roc_auc") for result in (honest, flattered)]
    assert scores[0] < 0.65 < 0.8 < scores[1]


@each_step
def test_the_order_of_a_recipe_files_keys_does_not_count(preparer):
    saved = fitted_recipe(run(FRAME[FRAME.columns[::-1]], preparer, target="left"), built_ins()).to_json()
    plain_order, sorted_keys = (Recipe(json.loads(json.dumps(saved, sort_keys=s))) for s in (False, True))
    pd.testing.assert_frame_equal(sorted_keys.apply(FRAME), plain_order.apply(FRAME), check_exact=True)


@pytest.mark.parametrize(
    ("method", "damage"),
    [
        ("one_hot", lambda fitted: fitted["state"]["columns"].pop("town")),
        ("one_hot", lambda fitted: fitted.pop("columns")),
        ("ordinal", lambda fitted: fitted["state"]["columns"]["town"]["labels"].append("Van")),
        ("pca", lambda fitted: fitted["state"]["columns"].pop("age")),
        ("pca", lambda fitted: fitted["state"]["columns"]["age"].update(sd=0)),
        ("pca", lambda fitted: fitted["state"]["columns"]["age"]["weights"].pop()),
        ("fill_predicted", lambda fitted: fitted["state"]["predictors"].pop()),
    ],
)
def test_damaged_fitted_numbers_are_refused(method, damage):
    saved = fitted_recipe(run(FRAME, STEPS[method], target="left"), built_ins()).to_json()
    damage(saved["steps"][0]["fitted"])
    with pytest.raises(Refusal, match="damaged"):
        Recipe(saved).apply(FRAME)


@pytest.mark.parametrize(
    ("trained", "later", "codes"),
    [
        (["01", "02", "x"], ["2", "1"], [1, 0]),
        (["1", "2", "3"], ["2.0", "unknown"], [1, None]),
        (["1.1", "1.10", "x"], ["1.10", "1.10"], [1, 1]),
    ],
)
def test_labels_that_look_like_numbers_keep_their_codes(trained, later, codes, balancer, tmp_path):
    old, new, out, recipe = (tmp_path / name for name in ("old.csv", "new.csv", "out.csv", "r.json"))
    pd.DataFrame({"c": trained * 4, "y": list("ab") * 6}).to_csv(old, index=False)
    pd.DataFrame({"c": later, "y": list("ab")}).to_csv(new, index=False)
    steps = ["--step", "fill_categories", "--step", "ordinal", "column=c", "--save-recipe", recipe]
    balancer("run", old, "-o", out, "--kind", "c=category", "--target", "y", *steps)
    balancer("apply", recipe, new, "-o", out)
    assert plain(pd.read_csv(out))["c"].tolist() == codes


def test_a_formula_on_the_target_or_an_empty_date_column_does_not_stop_applying():
    steps = (
        step("compute", name="left", formula='[left] = "gone"'),
        step("compute", formula="MONTH([joined])"),
    )
    applied = recipe_of(run(FRAME, *steps, target="left")).apply(
        FRAME.drop(columns="left").assign(joined=np.nan)
    )
    assert "left" not in applied
    assert applied["computed"].isna().all()
