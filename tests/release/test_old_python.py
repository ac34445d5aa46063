"""Scripts and plugins that were written for release 0.1.0 still work."""

import shutil
import sys
from types import ModuleType

import pandas as pd
import pytest

from balancer_gui import BalancerWarning, Recipe
from balancer_gui.api import check_method
from tests.release.pinned import PLUGIN, RELEASE, assert_same_recipe, assert_same_rows

PYTHON = RELEASE / "python"


def table(name):
    return pd.read_csv(RELEASE / "tables" / name, dtype={"id": str})


@pytest.fixture
def plugin(monkeypatch):
    module = ModuleType(PLUGIN.stem)
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(compile(PLUGIN.read_bytes(), PLUGIN, "exec"), vars(module))
    return module


def test_a_recipe_runs_on_a_frame_as_it_did(tmp_path):
    run = Recipe.load(PYTHON / "typed.json").run(table("trees.csv"), provenance=True)
    assert_same_rows(run.rows.to_csv(index=False), PYTHON / "rows.csv")
    assert_same_rows(run.test_rows.to_csv(index=False), PYTHON / "test.csv")
    assert {type(note) for note in run.notes} == {str}
    run.recipe.save(tmp_path / "fitted.json")
    assert_same_recipe(tmp_path / "fitted.json", PYTHON / "recipe.json")


@pytest.mark.filterwarnings("ignore::balancer_gui.BalancerWarning")
def test_a_fitted_recipe_loads_and_applies(tmp_path):
    recipe = Recipe.load(PYTHON / "recipe.json")
    with pytest.warns(BalancerWarning):
        applied = recipe.apply(table("next-month.csv"))
    assert_same_rows(applied.to_csv(index=False), PYTHON / "applied.csv")
    assert_same_rows(recipe.apply(applied, inverse=True).to_csv(index=False), PYTHON / "inverse.csv")
    recipe.save(tmp_path / "again.json")
    assert_same_recipe(tmp_path / "again.json", PYTHON / "recipe.json")


@pytest.mark.parametrize("name", ["SparseFirst", "Pareto", "SharedUnit"])
def test_the_plugin_passes_the_test_kit(name, plugin):
    check_method(getattr(plugin, name)())


def test_the_plugins_notes_reach_the_analyst_as_written(balancer, plugin_folder, tmp_path):
    shutil.copy(PLUGIN, plugin_folder)
    recipe = RELEASE / "cases" / "plugin" / "recipe.json"
    ran = balancer("run", RELEASE / "tables" / "trees.csv", "--recipe", recipe, "-o", tmp_path / "out.csv")
    assert "Sparse first gave {lost} " in ran.err
    assert "Pareto learned from 60 values." in ran.err
