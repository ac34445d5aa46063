"""Tests regression imputation against scikit-learn."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

from tests.members import STEPS
from tests.plugins.preparers.samples import FRAME, after


def test_predictions_are_scikit_learns_and_other_cells_stay():
    missing, others = FRAME["spent"].isna(), FRAME[["age", "visits"]]
    wanted = FRAME.copy()
    wanted.loc[missing, "spent"] = (
        LinearRegression().fit(others[~missing], FRAME["spent"][~missing]).predict(others[missing])
    )
    got = after(STEPS["fill_predicted"])
    np.testing.assert_allclose(got["spent"], wanted["spent"], rtol=1e-8)
    pd.testing.assert_frame_equal(got[~missing], FRAME[~missing], check_dtype=False, check_exact=True)


def test_a_column_that_is_the_sum_of_others_is_still_predicted():
    frame = FRAME.assign(both=FRAME["age"] + FRAME["visits"], same=7.5)
    np.testing.assert_allclose(
        after(STEPS["fill_predicted"], frame=frame)["spent"],
        after(STEPS["fill_predicted"])["spent"],
        rtol=1e-5,
    )
