"""Tests NearMiss's note about a short shortlist."""

from tests.support import blobs, counts, run, step, told


def test_a_short_shortlist_is_told():
    result = run(blobs([100, 20], apart=8), step("near_miss", version=3, shortlist=1))
    assert counts(result)["a"] < 20
    assert "Increase the shortlist size" in told(result)
