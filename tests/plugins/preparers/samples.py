"""Holds the sample table for the preparers' tests, and runs steps on it."""

import pandas as pd

from tests.members import members
from tests.support import exported, run

FRAME = members()


def after(*steps, frame=FRAME, **settings):
    return exported(run(frame, *steps, **{"target": "left"} | settings), provenance=False)


def same(got, wanted):
    pd.testing.assert_frame_equal(got, wanted.reset_index(drop=True), check_dtype=False)
