"""Tests the limits and conditions by which rows are removed."""

import numpy as np
import pandas as pd
import pytest

from tests.plugins.preparers.samples import FRAME, after, same
from tests.support import run, step

NUMBERS = ["age", "visits", "spent"]


@pytest.mark.parametrize(("low", "high"), [(30, 60), (30, None), (None, 60)])
def test_typed_limits_take_the_place_of_learned_ones(low, high):
    same(
        after(step("clip", ("age", "spent"), low=low, high=high))[NUMBERS[::2]],
        FRAME[NUMBERS[::2]].clip(low, high),
    )
    kept = FRAME["age"].between(low or 0, high or 99)
    same(after(step("drop_outliers", ("age",), low=low, high=high)), FRAME[kept])


def test_a_32_bit_number_is_the_number_that_it_shows():
    frame = pd.DataFrame({"x": np.float32([0.1, 0.2, 0.05, 0.1]), "left": list("abab")})
    assert (
        after(step("remove_rows", where="[x] > 0.1"), frame=frame)["x"].tolist()
        == frame["x"][[0, 2, 3]].tolist()
    )
    assert run(frame, step("round")).outcomes[0].fitted.state.columns["x"].digits == 2
