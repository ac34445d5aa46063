"""The commands of release 0.1.0 give the rows, recipes and JSON that they gave then."""

import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from balancer_gui import Recipe
from tests.release.pinned import (
    PLUGIN,
    RELEASE,
    assert_holds,
    assert_same_recipe,
    assert_same_rows,
    left_out_by,
    read_json,
    replay,
)

MANIFEST = read_json(RELEASE / "manifest.json")
CASES = MANIFEST["cases"]
# Three commands meet a default that has changed. With the changelog's upgrade step, they give the same rows.
for case, before, after in [
    ("random-under", "--step drop_duplicates", "--step drop_duplicates features_only=true"),
    ("scaled-then-smote", "--test-share", "--no-group --test-share"),
    ("flag-and-carried", "--step adasyn", "--allow empty_in_new_rows --step adasyn"),
]:
    CASES[case]["run"] = CASES[case]["run"].replace(before, after)
REAL_ROWS = len(pd.read_csv(RELEASE / "tables" / "trees.csv"))


@pytest.fixture
def desk(request, tmp_path, monkeypatch):
    """Commands run in a copy, so that none can write over what is pinned."""
    others = [case for case in CASES if case != request.node.callspec.params.get("case", case)]

    def ignore(folder, _names):
        return others if str(folder).endswith("cases") else []

    monkeypatch.chdir(shutil.copytree(RELEASE, tmp_path / "desk", ignore=ignore))
    return tmp_path / "desk"


@pytest.mark.parametrize(("case", "command"), [(case, name) for case in CASES for name in CASES[case]])
def test_a_command_writes_what_it_wrote(case, command, balancer, desk, plugin_folder):
    if case == "plugin":
        shutil.copy(PLUGIN, plugin_folder)
    left_out = left_out_by(CASES[case][command], read_json(RELEASE / "cases" / case / "recipe.json"))
    for name in replay(balancer, CASES[case][command]):
        if name.endswith(".json"):
            pinned = read_json(RELEASE / name)
            if "--recipe" not in CASES[case][command]:
                pinned["reading"]["code_page"] = None  # A code page is now saved only if it was needed.
            assert_same_recipe(desk / name, pinned)
        elif case.startswith("corrected-"):
            assert_corrected_rows(
                desk / name, RELEASE / name, left_out, rounded_from=REAL_ROWS if "smote" in case else None
            )
        elif name == "cases/flag-and-carried/applied.csv":
            assert_same_rows((desk / name).read_text("utf-8"), with_originals_in_table_order(RELEASE / name))
        else:
            assert_same_rows((desk / name).read_text("utf-8"), RELEASE / name, left_out=left_out)


def with_originals_in_table_order(pinned):
    """Release 0.1.0 ordered the original columns of `apply` by step. They follow the table, as in `run`."""
    rows = pd.read_csv(pinned, dtype=str, keep_default_na=False)
    originals = ["height_original", "netted_original", "cost_original"]
    rows[[*rows.columns.drop(originals), *originals]].to_csv("reordered.csv", index=False)
    return Path("reordered.csv")


def assert_corrected_rows(path, pinned, left_out, rounded_from):
    """As pinned, but `visits` is still whole: SMOTE's rows are rounded, and no 5 is written as 5.0."""
    expected = pd.read_csv(pinned, dtype=str, keep_default_na=False)
    visits = pd.to_numeric(expected["visits"]).to_numpy(float, copy=True)
    if rounded_from is not None:
        visits[rounded_from:] = np.minimum(np.rint(visits[rounded_from:]), np.floor(np.nanmax(visits)))
    expected["visits"] = ["" if np.isnan(value) else f"{value:.15g}" for value in visits]
    expected.to_csv(corrected := path.with_name("corrected.csv"), index=False)
    assert_same_rows(path.read_text("utf-8"), corrected, left_out=left_out)
    assert (
        pd.read_csv(path, dtype=str, keep_default_na=False)["visits"].tolist() == expected["visits"].tolist()
    )


@pytest.mark.parametrize("case", CASES)
def test_a_recipe_is_saved_again_as_it_was(case, tmp_path):
    pinned = RELEASE / "cases" / case / "recipe.json"
    Recipe.load(pinned).save(tmp_path / "again.json")
    assert_same_recipe(tmp_path / "again.json", pinned)


def test_the_cases_that_need_no_correction_cover_every_method():
    recipes = [RELEASE / "cases" / case / "recipe.json" for case in CASES if "corrected-" not in case]
    used = {step["method"] for recipe in recipes for step in read_json(recipe)["steps"] if step["enabled"]}
    assert used >= {method["id"] for method in read_json(RELEASE / "json" / "methods.json")}


@pytest.mark.parametrize("name", MANIFEST["json"])
def test_json_output_holds_its_old_keys_and_values(name, balancer, desk):
    words = shlex.split(MANIFEST["json"][name])[1:]
    # The changelog's upgrade steps: the folds are drawn once, and equal rows are not kept together.
    printed = balancer(*words, *(["--repeats", "1", "--no-group"] if words[0] == "evaluate" else [])).out
    assert_holds(json.loads(printed), read_json(RELEASE / name), name)


@pytest.mark.parametrize(
    "changed",
    [
        "id,n,x\n7,5,0.5\n",
        "id,n,x\n007,5.0,0.5\n",
        "id,n,x\n007,5,0.50001\n",
        "id,n,x\n007,5,\n",
        "id,x,n\n007,0.5,5\n",
        "id,n,x\n",
    ],
)
def test_the_comparison_sees_all_but_the_last_digits(changed, tmp_path):
    (pinned := tmp_path / "pinned.csv").write_text("id,n,x\n007,5,0.5\n")
    assert_same_rows("id,n,x\n007,5,0.5000000000001\n", pinned)
    with pytest.raises(AssertionError):
        assert_same_rows(changed, pinned)
