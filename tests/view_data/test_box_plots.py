"""Box plots agree with numpy."""

import numpy as np
import pytest

from balancer_gui.view_data.box_plots import MOST_COLUMNS, MOST_OUTLIERS, box_plots_of
from tests.support import blobs, run, step


def test_boxes_of_the_real_rows_agree_with_numpy():
    frame = blobs([1500, 502]).assign(x0=lambda frame: np.exp(frame["x0"]))
    values = frame["x0"].to_numpy()
    shown = box_plots_of(run(frame, step("smote"), step("min_max"), target="label"))
    for panel, numbers in zip(shown.panels, (values, (values - values.min()) / np.ptp(values)), strict=True):
        first, median, third = np.quantile(numbers, [0.25, 0.5, 0.75])
        inside = numbers[
            (numbers >= first - 1.5 * (third - first)) & (numbers <= third + 1.5 * (third - first))
        ]
        box = panel.boxes[0]
        assert box.figures == pytest.approx((inside.min(), first, median, third, inside.max()))
        assert (box.count, box.outlier_count) == (2002, 2002 - len(inside))
        assert (len(box.outliers), box.outliers[-1]) == (MOST_OUTLIERS, pytest.approx(numbers.max()))


def test_of_many_columns_the_changed_ones_come_first():
    shown = box_plots_of(run(blobs([30, 20], columns=40), step("min_max", ("x33",)), target="label"))
    assert (shown.columns[:2], len(shown.columns)) == (["x33", "x0"], MOST_COLUMNS)
    assert "12 of the 40" in shown.caption.english


def test_huge_infinite_and_missing_values():
    frame = blobs([30, 10]).assign(x0=[-1.7e308, 1.7e308] * 20, x1=[0.1, np.inf, np.nan, 0.1] * 10)
    (panel,) = box_plots_of(run(frame, target="label")).panels
    huge, constant = panel.boxes
    assert huge.figures == (-1.7e308, -1.7e308, 0, 1.7e308, 1.7e308)
    assert (constant.count, set(constant.figures)) == (20, {0.1})
