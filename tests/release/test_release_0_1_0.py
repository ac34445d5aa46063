"""The commands of release 0.1.0 give the rows, recipes and JSON that they gave then."""

import json
import shlex
import shutil

import numpy as np
import pandas as pd
import pytest

from balancer_gui import Recipe
from tests.release.pinned import PLUGIN, RELEASE, assert_same_recipe, assert_same_rows, close_to, read_json

MANIFEST = read_json(RELEASE / "manifest.json")
CASES = MANIFEST["cases"]
OUTPUT_FLAGS = ("-o", "--test-output", "--save-recipe")
REAL_ROWS = len(pd.read_csv(RELEASE / "tables" / "trees.csv"))
PROSE = ("help", "method", "summary", "verdict")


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
    words = shlex.split(CASES[case][command])[1:]
    outputs = [words[at + 1] for at, word in enumerate(words) if word in OUTPUT_FLAGS]
    assert outputs
    for name in outputs:
        (desk / name).unlink()
    balancer(*words)
    for name in outputs:
        if name.endswith(".json"):
            assert_same_recipe(desk / name, RELEASE / name)
        elif case.startswith("corrected-"):
            assert_corrected_rows(
                desk / name, RELEASE / name, rounded_from=REAL_ROWS if "smote" in case else None
            )
        else:
            assert_same_rows((desk / name).read_text("utf-8"), RELEASE / name)


def assert_corrected_rows(path, pinned, rounded_from):
    """As pinned, but `visits` is still whole: SMOTE's rows are rounded, and no 5 is written as 5.0."""
    expected = pd.read_csv(pinned, dtype=str, keep_default_na=False)
    visits = pd.to_numeric(expected["visits"]).to_numpy(float, copy=True)
    if rounded_from is not None:
        visits[rounded_from:] = np.minimum(np.rint(visits[rounded_from:]), np.floor(np.nanmax(visits)))
    expected["visits"] = ["" if np.isnan(value) else f"{value:.15g}" for value in visits]
    expected.to_csv(corrected := path.with_name("corrected.csv"), index=False)
    assert_same_rows(path.read_text("utf-8"), corrected)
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
    # Corrected: a small table's folds are now drawn five times. The first draw is the one that it made.
    printed = balancer(*words, *(["--repeats", "1"] if words[0] == "evaluate" else [])).out
    assert_holds(json.loads(printed), read_json(RELEASE / name), name)


def assert_holds(new, old, where):
    """Keys, choices and named entries may be added, and sentences reworded."""
    key = where.rpartition("/")[2]
    if isinstance(old, dict):
        assert old.keys() <= new.keys(), where
        for name in old:
            assert_holds(new[name], old[name], f"{where}/{name}")
    elif key == "notes":
        assert isinstance(new, list), where
        assert all(isinstance(note, str) for note in new), where
        assert new or not old, where
    elif key in PROSE:
        assert isinstance(new, str), where
        assert new or not old, where
    elif key == "choices":
        assert set(old) <= set(new), where
    elif isinstance(old, list) and old and isinstance(old[0], dict):
        label = "id" if "id" in old[0] else "name"
        new, old = ({entry[label]: entry for entry in entries} for entries in (new, old))
        assert_holds(new, old, where)
        if key == "columns":
            assert list(new) == list(old), where
    else:
        assert new == (close_to(old) if isinstance(old, float) else old), where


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
