"""A new kind of step is one row in one table."""

import json
from dataclasses import replace

import pandas as pd

from balancer_gui.api import State
from balancer_gui.api.method import Method
from balancer_gui.engine.recipes.recipe_file import StoredFit
from balancer_gui.engine.steps.contract import Adapter, Fitted
from balancer_gui.engine.steps.step_kinds import STEP_KINDS, StepKind
from tests.support import TWO_CLASSES

PLUGIN = """
from balancer_gui.api import Purpose, hookimpl
from balancer_gui.engine.steps.step_kinds import STEP_KINDS


class Backwards(STEP_KINDS[-1].base):
    id = "backwards"
    title = "Backwards"
    purpose = Purpose.OTHER_PREPARER


@hookimpl
def balancer_sorters():
    return [Backwards]
"""


class Sorter(Method):
    pass


class SorterAdapter(Adapter):
    picks_columns = False

    def fit(self, stage, picked, context):
        return Fitted(columns=tuple(reversed(stage.columns)))

    def apply(self, fitted, stage, context):
        return replace(stage, columns={name: stage.columns[name] for name in fitted.columns})

    def stored(self, fitted):
        return StoredFit.of(State(), columns=fitted.columns)

    def restored(self, stored):
        return Fitted(columns=stored.columns)


def test_a_fourth_kind_is_listed_run_saved_applied_and_evaluated(balancer, plugin_folder, tmp_path):
    (plugin_folder / "sorters.py").write_text(PLUGIN)
    STEP_KINDS.append(StepKind("sorter", "balancer_sorters", Sorter, SorterAdapter))
    try:
        listed = json.loads(balancer("methods", "--json").out)
        steps = ["--step", "backwards", "--step", "smote"]
        recipe = tmp_path / "r.json"
        balancer("run", TWO_CLASSES, "-o", tmp_path / "run.csv", *steps, "--save-recipe", recipe)
        balancer("apply", recipe, TWO_CLASSES, "-o", tmp_path / "applied.csv")
        scores = json.loads(balancer("evaluate", TWO_CLASSES, *steps, "--json").out)
    finally:
        STEP_KINDS.pop()
    assert {method["id"]: method["kind"] for method in listed}["backwards"] == "sorter"
    for name in ("run.csv", "applied.csv"):
        assert list(pd.read_csv(tmp_path / name)) == list(pd.read_csv(TWO_CLASSES))[::-1]
    assert len(scores["candidates"]) == 4
