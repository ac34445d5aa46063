"""Tests that instance hardness removes the hardest rows."""

from tests.plugins.resamplers.samples import kept, lumps
from tests.support import run, step


def test_the_hardest_rows_go():
    frame = lumps(("a", 8, (10, 10), 1), ("a", 200, (0, 0), 1), ("b", 60, (10, 10), 1))
    result = run(frame, step("instance_hardness", amount={"a": 200}, trees=30))
    assert kept(result).tolist() == list(range(8, 268))
