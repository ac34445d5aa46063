"""Tests which class the cleaning methods spare."""

from tests.support import blobs, run, step, told


def test_cleaning_equal_classes_says_which_is_spared():
    assert "Only the first, 'a', keeps all its rows" in told(run(blobs([30, 30]), step("tomek")))
