"""Tests one-hot flags under resampling, and the limit on their number."""

from balancer_gui.tables import limits
from tests.plugins.preparers.samples import FRAME, after
from tests.support import run, step


def test_filled_flags_still_move_together():
    steps = (step("one_hot"), step("fill_categories"), step("smote", categories="vote"))
    flags = after(*steps).filter(like="town_")
    assert set(flags.sum(axis=1, skipna=False)) == {0, 1}
    assert len(run(FRAME, *steps, target="left").last.resampler_input.rows.category_names) == 2


def test_too_many_flags_are_refused_before_any_is_made(monkeypatch):
    monkeypatch.setattr(limits, "RESULT_CELLS", 100 * len(FRAME))
    (outcome,) = run(FRAME, step("one_hot", ("id",), max_levels=200), target="left").outcomes
    assert "would make 200 dummy columns, but the table has room for only 93" in outcome.error.english
