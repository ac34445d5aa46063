"""Tests the marks of missing values against pandas, and their place before any fill."""

import pytest

from balancer_gui.edits.placement import position_for
from balancer_gui.edits.quick_edits import ColumnEdits
from tests.members import members
from tests.plugins.preparers.samples import FRAME, after, same
from tests.support import built_ins, run, step, told


@pytest.mark.parametrize("seed", range(3))
def test_it_marks_the_features_that_have_missing_values(seed):
    frame = members(seed)
    marks = frame.isna().loc[:, frame.isna().any()].astype(int).add_suffix("_missing")
    assert len(marks.columns) > 1
    same(after(step("mark_missing"), frame=frame), frame.join(marks))


def test_after_a_fill_it_is_refused():
    outcome = run(FRAME, step("fill_missing"), step("mark_missing"), target="left").outcomes[1]
    assert "Move this step before it" in outcome.error.english


def test_a_complete_table_gets_a_note_and_no_columns():
    result = run(FRAME.dropna(), step("mark_missing"), target="left")
    result.require_complete()
    assert list(result.last.columns) == list(FRAME)
    assert "adds no columns" in told(result)


def test_the_menus_put_it_before_the_fill():
    result = run(FRAME, step("fill_categories"), step("smote"), target="left")
    recipe = ColumnEdits(result, built_ins(), 2, ["town"]).with_missing_marked()
    assert [one.method for one in recipe.steps] == ["mark_missing", "fill_categories", "smote"]
    assert position_for(built_ins().entries["mark_missing"], result) == 0
