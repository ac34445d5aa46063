"""Which rows a step reaches, and where in the list it may change the classes."""

import numpy as np
import pandas as pd
import pytest

from balancer_gui import BalancerWarning, Recipe
from balancer_gui.engine.plugins.discovery import discover
from balancer_gui.engine.recipes.spec import HoldOut
from balancer_gui.evaluation.evaluate import evaluate
from balancer_gui.evaluation.evaluation_json import as_json
from balancer_gui.view_data.scatter.scene import SceneMaker, ViewSettings
from tests.support import blobs, counts, exported, run, step

PLUGIN = """
import numpy as np
from balancer_gui.api import Edit, NewColumn, Preparer, State, hookimpl

class Positive(Preparer):
    id, title, removes_rows = "positive", "Positive", True
    def transform(self, batch, state, context):
        return Edit(remove=batch.columns[0].numbers <= 0)

class Middle(State):
    middle: float

class UpperHalf(Preparer):
    id, title, removes_rows, learns = "upper_half", "Upper half", True, Middle
    def fit(self, batch, context):
        return Middle(middle=np.median(batch.columns[0].numbers))
    def transform(self, batch, state, context):
        return Edit(remove=batch.columns[0].numbers < state.middle)

class High(Preparer):
    id, title = "high", "High"
    def transform(self, batch, state, context):
        return Edit(add=[NewColumn("high", batch.columns[0].numbers > 1.5, role="target")])

@hookimpl
def balancer_preparers():
    return [Positive, UpperHalf, High]
"""
FRAME = blobs([300, 100])


@pytest.fixture
def catalogue(plugin_folder):
    (plugin_folder / "rows.py").write_text(PLUGIN)
    return discover(plugin_folder)


def fitted(*steps):
    return Recipe({"format_version": 2, "steps": [each.model_dump() for each in steps]}).run(FRAME).recipe


def test_the_hold_out_is_drawn_from_the_rows_that_the_head_leaves(catalogue):
    result = run(FRAME, step("positive", ("x0",)), catalogue=catalogue, hold_out=HoldOut())
    alone = run(FRAME[FRAME["x0"] > 0], hold_out=HoldOut())
    pd.testing.assert_frame_equal(exported(result, provenance=False), exported(alone, provenance=False))
    assert not result.resampled
    assert as_json(evaluate(result, catalogue)) == as_json(evaluate(alone, catalogue))


def test_a_later_filter_reaches_new_and_held_out_rows(catalogue):
    last = run(FRAME, step("smote"), step("positive", ("x0",)), catalogue=catalogue, hold_out=HoldOut()).last
    assert all(len(rows) and rows.numbers["x0"].min() > 0 for rows in (last.real, last.new, last.test))


def test_a_learned_filter_reaches_only_training_rows(catalogue):
    result = run(FRAME, step("upper_half", ("x0",)), catalogue=catalogue, hold_out=HoldOut())
    assert (len(result.last.real), len(result.last.test)) == (160, 80)
    assert result.resampled


def test_applying_removes_no_row_and_counts_those_outside_the_study(catalogue):
    recipe = fitted(step("positive", ("x0",)), step("upper_half", ("x1",)), step("min_max"))
    with pytest.warns(BalancerWarning) as warned:
        assert len(recipe.apply(FRAME)) == len(FRAME)
    assert f"This step would remove {(FRAME['x0'] <= 0).sum()} rows" in str(warned[-1].message)


@pytest.mark.parametrize(
    ("x0", "kind"),
    [(-1.5, "no_rows_left"), (np.where(FRAME["label"] == "a", 1.5, -1.5), "too_few_classes_left")],
)
def test_a_filter_must_leave_something_to_learn_from(catalogue, x0, kind):
    (outcome,) = run(FRAME.assign(x0=x0), step("positive", ("x0",)), catalogue=catalogue).outcomes
    assert outcome.refusal.kind == kind


def test_the_classes_change_only_at_the_head(catalogue):
    high = int((FRAME["x0"] > 1.5).sum())
    result = run(FRAME, step("high", ("x0",)), step("smote"), catalogue=catalogue)
    assert counts(result) == {"0": 400 - high, "1": 400 - high}
    assert result.last.columns["label"].role == "feature"
    before, _ = SceneMaker().make(result, ViewSettings()).pictures
    assert sorted(map(len, before.layers)) == [high, 400 - high]
    late = run(FRAME, step("min_max", ("x1",)), step("high", ("x0",)), catalogue=catalogue)
    assert "Move it to the top" in late.outcomes[1].error.english
    (move,) = late.outcomes[1].notes[0].remedies
    assert [moved.method for moved in move.edit(late.recipe).steps] == ["high", "min_max"]
