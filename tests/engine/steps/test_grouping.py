"""Tests normalising within groups against pandas, and through every way of replaying it."""

import json

import numpy as np
import pandas as pd
import pytest

from balancer_gui import Recipe, Refusal
from balancer_gui.edits.model_ready import model_ready, obstacles
from balancer_gui.engine.output.save_recipe import fitted_recipe
from balancer_gui.engine.recipes.spec import HoldOut
from balancer_gui.view_data.fitted_table import fitted_table
from tests.support import answer, built_ins, exported, run, step, told

pytestmark = pytest.mark.filterwarnings("ignore::balancer_gui.BalancerWarning")

IN_PANDAS = {
    "fill_missing": lambda x, seen: x.fillna(seen.median()),
    "min_max": lambda x, seen: (x - seen.min()) / (seen.max() - seen.min()),
    "mean_variance": lambda x, seen: (x - seen.mean()) / seen.std(ddof=0),
    "robust": lambda x, seen: (x - seen.median()) / (seen.quantile(0.75) - seen.quantile(0.25)),
    "decimal_scaling": lambda x, seen: x / 10 ** (np.floor(np.log10(seen.abs().max())) + 1),
}


def regions(seed=0, rows=200):
    """Region 3 is constant, 4 is tiny, and some rows have no region."""
    rng = np.random.default_rng(seed)
    codes = np.append(rng.integers(4, size=rows - 3), [4, 4, 4])
    frame = pd.DataFrame(
        {
            "x": np.where(codes == 3, 7, rng.normal(5, 2, rows) * 10.0**codes).round(3),
            "region": [f"region {code}" for code in codes],
            "y": rng.choice(["a", "b"], rows, p=[0.7, 0.3]),
        }
    )
    return frame.mask(rng.random(frame.shape) < [0.15, 0.05, 0])


def recipe_of(result):
    result.require_complete()
    return Recipe(json.loads(json.dumps(fitted_recipe(result, built_ins()).to_json())))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("method", IN_PANDAS)
def test_gives_what_pandas_gives_and_falls_back_on_all_rows(method, seed):
    frame = regions(seed)
    result = run(frame, step(method, group="region"), target="y", hold_out=HoldOut())
    training = frame.iloc[result.last.real.ids]
    rule = IN_PANDAS[method]
    overall = rule(frame["x"], training["x"])
    wanted = overall.copy()
    for name, seen in training.dropna().groupby("region")["x"]:
        if len(seen) >= 5 and (method == "fill_missing" or seen.nunique() > 1):
            wanted = wanted.mask(frame["region"] == name, rule(frame["x"], seen))
    for rows in (result.last.real, result.last.test):
        np.testing.assert_allclose(rows.numbers["x"], wanted[rows.ids], atol=1e-12)
    recipe = recipe_of(result)
    np.testing.assert_allclose(recipe.apply(frame)["x"], wanted, atol=1e-12)
    np.testing.assert_allclose(recipe.apply(frame.assign(region="new"))["x"], overall, atol=1e-12)
    if (training["region"] == "region 4").any():
        assert "the figures of all rows are used for" in told(result)


@pytest.mark.parametrize("later", [(), (step("one_hot"),)], ids=["alone", "one_hot"])
def test_the_inverse_restores_the_values(later, balancer, tmp_path):
    frame = regions()
    result = run(frame, step("mean_variance", group="region"), *later, target="y")
    recipe_of(result).save(tmp_path / "recipe.json")
    exported(result, provenance=False).to_csv(tmp_path / "scaled.csv", index=False)
    balancer(
        "apply", tmp_path / "recipe.json", tmp_path / "scaled.csv", "--inverse", "-o", tmp_path / "back.csv"
    )
    np.testing.assert_allclose(pd.read_csv(tmp_path / "back.csv")["x"], frame["x"])


def test_a_numeric_group_is_left_alone_and_is_found_again_after_scaling():
    frame = regions().assign(region=lambda frame: frame["region"].str[-1].astype(float) * 1.1)
    result = run(frame, step("robust", group="region"), step("mean_variance"), target="y")
    assert result.outcomes[0].fitted.columns == ("x",)
    recipe = recipe_of(result)
    np.testing.assert_allclose(recipe.apply(recipe.apply(frame), inverse=True)["x"], frame["x"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": "y"}, "is the target"),
        ({"group": "copy"}, "repeats the target"),
        ({"group": "regoin"}, "Did you mean 'region'?"),
        ({"group": "x", "columns": ("x",)}, "is the group"),
    ],
)
def test_a_wrong_group_is_refused(options, message):
    copy = step("compute", name="copy", formula='[y] = "b"')
    outcome = run(regions(), copy, step("fill_missing", **options), target="y").outcomes[1]
    assert message in outcome.error.english


def test_another_file_needs_the_group_even_if_a_later_step_drops_it():
    steps = (step("min_max", group="region"), step("drop_columns", ("region",)))
    recipe = recipe_of(run(regions(), *steps, target="y"))
    with pytest.raises(Refusal, match="region"):
        recipe.apply(regions().drop(columns="region"))


def test_one_note_counts_the_filled_values_and_the_table_lists_the_groups():
    frame = regions()
    result = run(frame, step("fill_missing", group="region"), target="y")
    [note] = [note for note in result.notes if note.kind == "gaps_filled"]
    assert f"{frame['x'].isna().sum()} missing values were filled" in note.text
    rows = [list(map(str, row)) for row in fitted_table(result.outcomes[0].fitted, 10)]
    assert ["x, in group 'region 3'", "7"] in rows


def test_model_ready_keeps_an_unused_group_until_it_has_served_and_folds_can_fit_it():
    settings = {"target": "y", "columns": {"region": {"role": "carried"}}, "guess_group": False}
    recipe = model_ready(run(regions(), step("robust", group="region"), **settings), built_ins())
    result = run(regions(), *recipe.steps, **settings)
    result.require_complete()
    assert not obstacles(result)
    assert answer(result)["candidates"]
