"""Recipe files open whole, or say why they cannot."""

import numpy as np
import pandas as pd
import pytest

from balancer_gui.engine.recipes.recipe_file import SavedRecipe
from tests.release.pinned import assert_same_recipe
from tests.support import DATA, GYM

FORMAT_1 = DATA / "recipe-format-1.json"
NUMERIC = ["age", "months", "visits_a_month", "distance_km", "spent"]


def test_a_recipe_keeps_kinds_and_roles_that_another_file_would_not_suggest(balancer, tmp_path):
    (tmp_path / "old.csv").write_text("calls,x,class\n0,1.5,a\n4,2.5,b\n1,3.5,a\n0,1,b\n9,2,a\n")
    (tmp_path / "new.csv").write_text("calls,x,class\n0,1,a\n1,2,b\n1,3,a\n0,4,b\n1,5,a\n")
    balancer(
        "run",
        tmp_path / "old.csv",
        "-o",
        tmp_path / "o.csv",
        "--step",
        "mean_variance",
        "--save-recipe",
        tmp_path / "r.json",
    )
    balancer("run", tmp_path / "new.csv", "-o", tmp_path / "o.csv", "--recipe", tmp_path / "r.json")
    written = pd.read_csv(tmp_path / "o.csv")[["calls", "x"]]
    assert np.allclose([written.mean(), written.std(ddof=0)], [[0, 0], [1, 1]])


def test_a_format_1_recipe_opens_whole_runs_and_applies(balancer, tmp_path):
    SavedRecipe.read(FORMAT_1).write(tmp_path / "again.json")
    assert_same_recipe(tmp_path / "again.json", FORMAT_1)
    # It was fitted when repairs cost a column its wholeness, and Tomek links saw SMOTE's fractions.
    unrounded = ("--kind", "age=number", "--kind", "visits_a_month=number")
    flags = ("--recipe", FORMAT_1, "--test-output", tmp_path / "test.parquet", *unrounded)
    balancer("run", GYM, "-o", tmp_path / "train.parquet", "--provenance", *flags)
    balancer("apply", FORMAT_1, GYM, "-o", tmp_path / "all.parquet")
    test, everyone = (pd.read_parquet(tmp_path / f"{name}.parquet") for name in ("test", "all"))
    assert np.allclose(everyone[NUMERIC].iloc[test["_row"] - 1], test[NUMERIC], atol=1e-6, equal_nan=True)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:200], "damaged at line"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: "[]", "not a Balancer recipe"),
        (lambda text: text.replace('"format_version": 3', '"format_version": 4'), "Update Balancer"),
        (lambda text: text.replace('"seed": 0', '"seed": "x"'), "seed cannot be x"),
        (
            lambda text: text.replace('"min_max"', '"their_method"'),
            "The method 'their_method' comes from the plugin 'built-in-normalisers'",
        ),
        (lambda text: '{"format_version": 2, "steps": [7]}', "The file is damaged"),
        (lambda text: '{"format_version": 1, "found": []}', "The file is damaged"),
        (lambda text: text.replace('"minimum"', '"least"'), "(min_max), are damaged"),
        (lambda text: text + " " * 2**26, "limit of 50 MB"),
    ],
)
def test_a_bad_recipe_says_why_and_is_left_as_it_is(fitted, tmp_path, damage, cause):
    apply = fitted("x\n10\n30\n", "--step", "min_max")
    (tmp_path / "r.json").write_text(damaged := damage((tmp_path / "r.json").read_text()))
    assert cause in apply("x\n1\n", status=1)[1]
    assert (tmp_path / "r.json").read_text() == damaged
    assert not (tmp_path / "a.csv").exists()


def test_a_recipe_resaved_by_notepad_still_opens(fitted, tmp_path):
    apply = fitted("yaş\n10\n30\n", "--step", "min_max")
    text = (tmp_path / "r.json").read_text("utf-8")
    for encoding in ("utf-8-sig", "utf-16"):
        (tmp_path / "r.json").write_text(text, encoding, newline="\r\n")
        assert apply("yaş\n20\n")[0] == "yaş\n0.5\n"
