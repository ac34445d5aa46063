"""Tests rounding to given decimals, and to those of the real rows."""

import numpy as np
import pandas as pd

from tests.plugins.preparers.samples import after
from tests.support import step


def test_made_up_values_get_the_digits_of_the_real_ones():
    steps = (step("fill_missing", fill="mean"), step("smote"))
    before, rounded = after(*steps)["spent"], after(*steps, step("round"))["spent"]
    assert not before.equals(before.round(2))
    np.testing.assert_array_equal(rounded, before.round(2))


def test_rounding_takes_halves_away_from_zero():
    frame = pd.DataFrame({"x": [2.675, -0.125, 1234.5], "left": list("aab")})
    assert after(step("round", digits=2), frame=frame)["x"].tolist() == [2.68, -0.13, 1234.5]
    assert after(step("round", digits=-2), frame=frame)["x"].tolist() == [0, 0, 1200]
