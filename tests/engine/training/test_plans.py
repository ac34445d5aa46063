"""Tests how one resampler takes the place of another."""

from balancer_gui.engine.training.plans import with_resampler
from tests.support import blobs, built_ins, run, step


def test_dropping_duplicates_stays_when_another_method_is_tried():
    recipe, catalogue = run(blobs([30, 10]), step("drop_duplicates"), step("smote")).recipe, built_ins()
    tried = with_resampler(recipe, catalogue, step("adasyn"))
    assert [one.method for one in tried.steps] == ["drop_duplicates", "adasyn"]
    assert with_resampler(recipe, catalogue, step("drop_duplicates")).steps == recipe.steps[:1]
