"""Tests which rows count as duplicates."""

import numpy as np
import pandas as pd

from tests.support import exported, run, step


def test_drop_duplicates_keeps_the_first_and_compares_missing_values_and_classes():
    x = [1.5, np.nan, 1.5, np.nan, 1.5, 0.0, -0.0, np.inf, -np.inf, np.inf]
    frame = pd.DataFrame({"x": x, "label": list("aaaabbbaaa")})
    assert exported(run(frame, step("drop_duplicates")))["_row"].tolist() == [1, 2, 5, 6, 8, 9]
