"""What the plots seem to say is so."""

import numpy as np
import pandas as pd
import pytest
from pyqtgraph import mkBrush, mkPen
from pyqtgraph.graphicsItems.ScatterPlotItem import renderSymbol
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest

from balancer_gui.ui.plots.marks import marker
from balancer_gui.ui.plots.svg_items import Curve
from balancer_gui.ui.theme import LIGHT
from balancer_gui.view_data.groups import Groups
from tests.support import GYM, blobs, real_table

pytestmark = pytest.mark.slow


def pixels(analyst, left, right, bottom, top):
    """The red, green and blue of that part of the last plot."""
    image = (
        analyst.space.scatter.figure.plots[1].grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    )
    grid = np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(float)
    first = analyst.pixel(left, top)
    last = analyst.pixel(right, bottom)
    return grid[first.y() : last.y(), first.x() : last.x()].reshape(-1, 3)


def inks(seen):
    """How much of the first and of the second class's colour it takes to make these pixels from white."""
    colours = 255.0 - np.array([QColor(name).getRgb()[:3] for name in LIGHT.classes[:2]])
    return np.linalg.lstsq(colours.T, (255 - seen).mean(axis=0))[0]


def open_frame(analyst, frame, tmp_path):
    frame.to_parquet(tmp_path / "t.parquet")
    analyst.open(tmp_path / "t.parquet")


def show(analyst, x, y):
    analyst.pick(analyst.space.scatter.x_axis, x)
    analyst.pick(analyst.space.scatter.y_axis, y)


@pytest.mark.parametrize("rows", [20_000, 300_000], ids=["markers", "density"])
@pytest.mark.parametrize("share", [0.028, 0.1, 0.43])
def test_a_class_has_its_share_of_the_ink(analyst, tmp_path, rows, share):
    x, y, lot = np.random.default_rng(0).random((3, rows))
    open_frame(analyst, pd.DataFrame({"x": x, "y": y, "label": np.where(lot < share, "b", "a")}), tmp_path)
    large, small = inks(pixels(analyst, 0, 1, 0, 1))
    assert small / (small + large) == pytest.approx(share, abs=0.03)


@pytest.mark.parametrize("size", [5, 7, 10])
@pytest.mark.parametrize("part", ["real", "new"])
def test_every_shape_takes_about_the_same_ink(qapp, part, size):
    groups = Groups(tuple("abcdefghij"), tuple(range(10)), 10)
    for group in range(10):
        style = marker(LIGHT, groups, group, part, size)
        image = renderSymbol(style["symbol"], style["size"], mkPen(style["pen"]), mkBrush(style["brush"]))
        ink = np.array(image.constBits())[3::4].sum() / 255
        assert ink == pytest.approx(np.pi * size**2 / 4, rel=0.2 if part == "new" else 0.1), style["symbol"]


def test_telcos_month_to_month_contracts_look_as_they_are(analyst):
    analyst.open(real_table("telco_churn.csv"))
    show(analyst, "Contract", "gender")
    stayed, left = inks(pixels(analyst, -0.35, 0.35, -0.33, 1.33))
    assert left / (left + stayed) == pytest.approx(0.43, abs=0.04)


@pytest.mark.parametrize("rows", [20_000, 100_000], ids=["markers", "density"])
def test_very_rare_rows_are_all_in_sight_and_the_caption_says_so(analyst, tmp_path, rows):
    frame = blobs([rows, 12], apart=0)
    open_frame(analyst, frame, tmp_path)
    show(analyst, "x0", "x1")
    image = analyst.space.scatter.figure.plots[1].grab().toImage()
    for x, y in frame[frame["label"] == "b"][["x0", "x1"]].to_numpy():
        near = [image.pixelColor(analyst.pixel(x, y) + QPoint(i, j)) for i in (-1, 0, 1) for j in (-1, 0, 1)]
        assert max(colour.red() - colour.blue() for colour in near) > 150
    assert "rare class 'b' is drawn on top" in analyst.space.scatter.caption.text()


@pytest.mark.parametrize("rows", [300, 30_000], ids=["markers", "density"])
def test_size_and_opacity_change_the_ink_and_are_remembered(start, tmp_path, rows):
    analyst = start()
    open_frame(analyst, blobs([rows, rows // 3]), tmp_path)
    display = analyst.space.scatter.display
    view = analyst.space.scatter.figure.plots[1].view
    ink = [inks(pixels(analyst, *view)).sum()]
    for slider, key in ((display.size_slider, Qt.Key.Key_End), (display.opacity_slider, Qt.Key.Key_Home)):
        QTest.keyClick(slider, key)
        analyst.settle()
        ink.append(inks(pixels(analyst, *view)).sum())
    assert ink[1] > 1.3 * ink[0]
    assert ink[2] < 0.7 * ink[1]
    analyst.window.close()
    assert start().space.scatter.display.markers == (2.5, 0.05)


@pytest.mark.parametrize("method", ["min_max", "z-score", "robust", "decimal_scaling"])
def test_a_scaler_keeps_the_bins_of_whole_numbers(analyst, tmp_path, method):
    months = np.tile(np.arange(73), 60)
    open_frame(analyst, pd.DataFrame({"tenure": months, "label": ["a", "a", "b"] * 1460}), tmp_path)
    analyst.add(method)
    before, after = analyst.tab(analyst.space.distributions).shown.histograms
    for earlier, later in zip(before.series, after.series, strict=True):
        assert earlier.counts.tolist() == later.counts.tolist()
    assert set(after.series[0].counts) == {40}

    analyst.add("random_over")
    analyst.hold_nothing_out()
    analyst.use_step_menu(1, "Show only")
    assert set(analyst.space.distributions.shown.histograms[1].series[0].counts) == {40}


def test_swamping_is_shown_while_both_plots_fill_their_room(analyst):
    analyst.press("Height and salary")
    scatter = analyst.space.scatter
    plots = analyst.space.scatter.figure.plots
    for index, plot in enumerate(plots):
        spans = np.ptp(analyst.points(index), axis=0) / np.diff(plot.box.viewRange()).ravel()
        assert (spans > 0.85).all()
        assert plot.box.width() > 0.75 * plot.width()
    before, after = (sorted(plot.spread_bars.spreads.values()) for plot in plots)
    assert before == pytest.approx(sorted(analyst.result.opened.real.number_matrix().std(axis=0)))
    assert after[1] < 2 * after[0]
    assert (
        f"larger scale ({before[1] / before[0]:,.0f}×). After, X and Y have similar scales."
        in scatter.caption.text()
    )

    scatter.display.equal_scales.click()
    analyst.settle()
    across, up = plots[0].box.viewPixelSize()
    assert across == pytest.approx(up, rel=0.02)
    assert plots[0].box.width() > 0.75 * plots[0].width()


def test_filling_gaps_leaves_the_picture_as_it_was(analyst):
    analyst.open(GYM)
    view = analyst.space.scatter.figure.plots[1].view
    analyst.add("impute")
    for plot in analyst.space.scatter.figure.plots:
        assert plot.view == pytest.approx(view)
        assert not plot.spread_bars.spreads


def test_with_no_steps_there_is_one_large_plot(analyst):
    analyst.open(GYM)
    for view in (analyst.space.scatter, analyst.space.distributions):
        first, last = analyst.tab(view).figure.plots
        assert not first.isVisible()
        assert last.width() > 0.95 * view.width()
        analyst.add("min_max")
        assert first.isVisible()
        assert first.width() == pytest.approx(last.width(), abs=1)
        analyst.menu("Undo")
        assert not first.isVisible()


def test_histograms_start_on_a_changed_column_and_a_dropped_one_has_no_after(analyst):
    analyst.open(GYM)
    analyst.use_context_menu("age", then=("Drop",))
    analyst.use_context_menu("spent", then=("Normalise", "Min-max"))
    view = analyst.tab(analyst.space.distributions)
    assert view.shown.column == "spent"
    analyst.pick(view.column, "age")
    assert [str(histogram.title) for histogram in view.shown.histograms] == [
        "Before (a step removes this column)"
    ]


def test_balanced_classes_have_histograms_of_one_size(analyst):
    analyst.open(GYM)
    analyst.add("smote")
    view = analyst.tab(analyst.space.distributions)
    analyst.pick(view.column, "distance_km")
    curves = [item.getData() for item in view.figure.plots[1].box.addedItems if isinstance(item, Curve)]
    small, large, grown = sorted(np.trapezoid(y, x) for x, y in curves)
    assert (large / small, grown / small) == pytest.approx((9, 9), rel=0.02)
