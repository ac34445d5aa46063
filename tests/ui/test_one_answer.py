"""Every way of using a recipe gives one answer: run, apply, streamed apply, DataFrames and the window."""

import io

import numpy as np
import pandas as pd
import pytest

from balancer_gui import Recipe
from balancer_gui.engine.job import Job
from balancer_gui.engine.recipes.recipe_file import SavedRecipe
from balancer_gui.engine.recipes.spec import HoldOut, RecipeSpec
from balancer_gui.ui.dialogs.export_dialog import ExportDialog
from tests.support import built_ins, sheet_of
from tests.tables.opening import small_parts

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::balancer_gui.BalancerWarning")]

ROWS = 240
CHOICES = [
    ("town", {"merges": {"van": "Van", "Bolu": "Ordu"}}),
    ("label", {"merges": {"Rare": "rare"}}),
    ("rooms", {"kind": "category"}),
    ("rooms", {"kind": "number"}),
    ("flag", {"kind": "integer"}),
    ("price", {"kind": "number"}),
    ("weight", {"decimal": ","}),
    ("score", {"role": "carried"}),
    ("town", {"role": "carried"}),
    ("rooms", {"missing": ["4"]}),
    ("price", {"missing": ["ask"]}),
]
NEEDED = {
    "rename": [{"names": {"age": "years", "label": "class"}}],
    "remove_rows": [{"where": "[age] > 55"}, {"where": '[town] = "Van"'}],
    "recode": [{"labels": {"Van": "east", "1": "2", "Rare": "rare"}}],
    "compute": [{"formula": "[age] / [rooms]"}, {"formula": 'IF(MONTH([day]) > 6, [town], "early")'}],
    "make_target": [{"formula": "[age] > 50"}],
}


def table(rng):
    """Missing values, strays and odd labels come only late, where a file's first part does not see them."""

    def late(values, odd, share=0.15):
        return np.where((np.arange(ROWS) > ROWS // 2) & (rng.random(ROWS) < share), odd, values.astype(str))

    return pd.DataFrame(
        {
            "id": [f"c{n // 3:03}" for n in range(ROWS)],
            "age": late(rng.integers(18, 60, ROWS) + 200 * (rng.random(ROWS) < 0.02), ""),
            "score": late(rng.lognormal(size=ROWS).round(4), ""),
            "town": late(rng.choice(["Van", "Bolu", "Ordu"], ROWS), rng.choice(["van", "", "Rize"], ROWS)),
            "rooms": rng.integers(1, 5, ROWS),
            "flag": late(rng.integers(0, 2, ROWS), ""),
            "price": late(rng.integers(100, 900, ROWS) / 4, "ask", 0.03),
            "weight": [f"{value:.2f}".replace(".", ",") for value in rng.uniform(1, 9, ROWS)],
            "day": np.datetime64("2021-01-01") + rng.integers(0, 700, ROWS),
            "label": late(rng.choice(["common", "rare"], ROWS, p=[0.8, 0.2]), "Rare", 0.1),
        }
    )


def random_recipe(path, rng):
    """Each step has random options and columns, and is kept if it can run."""
    catalogue = built_ins()
    job = Job(sheet_of(path), built_ins())
    splits = [{"hold_out": None}, {"hold_out": HoldOut(share=0.25)}, {"hold_out": HoldOut(), "group": "id"}]
    recipe = RecipeSpec(target="label", seed=int(rng.integers(99)), **splits[rng.integers(3)])
    for at in rng.choice(len(CHOICES), 5, replace=False):
        recipe = recipe.with_column(CHOICES[at][0], **CHOICES[at][1])
    by_purpose = {}
    for entry in catalogue.entries.values():
        by_purpose.setdefault(entry.method.purpose, []).append(entry)
    for _ in range(6):
        entries = list(by_purpose.values())[rng.integers(len(by_purpose))]
        entry = entries[rng.integers(len(entries))]
        options = {o.name: o.choices[rng.integers(len(o.choices))] for o in entry.options if o.choices}
        options |= rng.choice(NEEDED.get(entry.id, [{}]))
        names = entry.traits.choices(job.run(recipe).last) if entry.traits.picks_columns else []
        picked = tuple(map(str, rng.permutation(names)[: rng.integers(1, 4)])) if rng.random() < 0.75 else ()
        longer = recipe.with_step(entry.step(options, picked or None))
        if not any(note.blocks for note in job.run(longer).notes):
            recipe = longer
    return recipe


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def assert_same_cells(table, other):
    """A column with only whole floats is written with '.0', so a part of the rows may be spelled apart."""
    assert list(table) == list(other)
    for name in table:
        differ = table[name].to_numpy() != other[name].to_numpy()
        # Vectorised functions can also differ in the last digit between a batch's middle and its end.
        np.testing.assert_allclose(
            table[name][differ].astype(float), other[name][differ].astype(float), 1e-12
        )


@pytest.mark.parametrize("seeds", [range(6), pytest.param(range(6, 16), marks=pytest.mark.slow)], ids=str)
def test_one_recipe_gives_one_answer(seeds, analyst, balancer, tmp_path, monkeypatch):
    for seed in seeds:  # They share a window, which takes longer to start than a recipe to run.
        (folder := tmp_path / str(seed)).mkdir()
        with monkeypatch.context() as patch:
            assert_one_answer(seed, analyst, balancer, folder, patch)


def assert_one_answer(seed, analyst, balancer, tmp_path, monkeypatch):
    rng = np.random.default_rng(seed)
    source = tmp_path / "source.csv"
    table(rng).to_csv(source, index=False)
    recipe = random_recipe(source, rng)
    SavedRecipe.unfitted(recipe).write(unfitted := tmp_path / "unfitted.json")
    test_output = ["--test-output", tmp_path / "run-test.csv"] if recipe.hold_out else []
    flags = [
        "--recipe",
        unfitted,
        "--provenance",
        "--file-rows",
        "--save-recipe",
        fitted := tmp_path / "fitted.json",
    ]
    balancer("run", source, "-o", tmp_path / "run.csv", *flags, *test_output)
    files = ["run.csv", *(["run-test.csv"] if recipe.hold_out else [])]

    analyst.open(source)
    analyst.tab(analyst.space.checks)  # Painting the plots would take most of the time.
    analyst.will_choose(unfitted)
    analyst.menu("Open a recipe")
    analyst.press("Export…")
    dialog = analyst.dialog(ExportDialog)
    dialog.file.setText(str(tmp_path / "window.csv"))
    analyst.pick(dialog.decimal, "Point: 1.5")
    dialog.provenance.setChecked(True)
    dialog.shuffle.setChecked(False)
    analyst.click(dialog.export)
    for name in files:
        assert (tmp_path / name.replace("run", "window")).read_bytes() == (tmp_path / name).read_bytes()

    whole = balancer("apply", fitted, source, "-o", tmp_path / "whole.csv").err
    applied = read(tmp_path / "whole.csv")
    ran = pd.concat([read(tmp_path / name) for name in files])
    real = ran[ran["_origin"] == "real"]
    if any(step.method == "target_encode" for step in recipe.steps):  # Training rows get out-of-fold rates.
        real = read(tmp_path / files[-1]) if recipe.hold_out else real[:0]
    assert_same_cells(applied.iloc[real["_row"].astype(int) - 2], real.iloc[:, :-4])

    frame = pd.read_csv(source)
    if not recipe.choice("weight").decimal:  # A frame's text stays text, unless the recipe says otherwise.
        frame["weight"] = frame["weight"].str.replace(",", ".").map(float)
    assert_same_cells(read(io.StringIO(Recipe.load(fitted).apply(frame).to_csv(index=False))), applied)

    small_parts(monkeypatch, 2500)
    streamed = balancer("apply", fitted, source, "-o", tmp_path / "streamed.csv").err
    assert_same_cells(read(tmp_path / "streamed.csv"), applied)
    assert sorted(streamed.splitlines()[:-1]) == sorted(whole.splitlines()[:-1])
    assert recipe.steps
