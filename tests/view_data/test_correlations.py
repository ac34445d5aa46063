"""Correlations agree with pandas."""

import numpy as np
import pytest

from balancer_gui.view_data.correlations import MOST_COLUMNS, correlations_of
from tests.support import blobs, exported, run, step


def test_before_and_after_agree_with_pandas_on_pairwise_complete_rows():
    frame = blobs([200, 40], columns=4)
    frame.loc[::7, "x0"] = np.nan
    frame.loc[::5, "x1"] = np.nan
    result = run(frame, step("random_over"), step("rename", names={"x2": "z"}), target="label")
    shown = correlations_of(result)
    before, after = shown.panels
    assert before.matrix == pytest.approx(frame.corr(numeric_only=True).to_numpy())
    assert after.matrix == pytest.approx(exported(result)[shown.columns].corr().to_numpy())
    assert after.heading.english == "After (400 rows)"
    assert shown.table()[2][2].english == f"{frame['x0'].corr(frame['x1']):.3f}"


def test_huge_tiny_infinite_and_constant_values():
    plain = blobs([60, 40], columns=3)
    plain.loc[3, "x2"] = np.nan
    frame = plain.assign(x0=plain["x0"] * 1e307, x1=plain["x1"] * 1e-300, x2=plain["x2"].fillna(np.inf))
    frame["same"] = np.where(frame.index == 3, 5, 0.1)
    (panel,) = correlations_of(run(frame, target="label")).panels
    assert panel.matrix[:3, :3] == pytest.approx(plain.corr(numeric_only=True).to_numpy())
    assert np.isnan(panel.matrix[2, 3])


def test_of_many_columns_the_strongest_pairs_are_shown():
    frame = blobs([150, 50], columns=60)
    frame["x57"] -= 5 * frame["x31"]
    shown = correlations_of(run(frame, target="label"))
    assert (shown.columns[:2], len(shown.columns)) == (["x31", "x57"], MOST_COLUMNS)
    assert "12 of the 60" in shown.caption.english


def test_one_column_has_no_correlations():
    assert correlations_of(run(blobs([20, 10], columns=1), target="label")).panels == []
