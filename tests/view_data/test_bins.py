import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from balancer_gui.view_data.bins import counts_in, edges_for, heights_of, transformed_edges
from balancer_gui.view_data.distributions import distributions_of
from tests.support import blobs, built_ins, run, step


@pytest.mark.parametrize(("unit", "start"), [(1, 0), (5, 100), (0.01, 0), (1 / 72, -3), (1, 1e9)])
def test_values_that_come_in_steps_fill_every_bin_alike(unit, start):
    values = start + unit * np.tile(np.arange(100), 30)
    assert len(set(counts_in(values, edges_for([values])))) == 1


@pytest.mark.parametrize("count", [7, 73, 211, 997, 5003])
def test_even_values_give_a_flat_top_to_the_end_despite_a_filled_missing_value(count):
    values = np.append(np.tile(np.arange(count), 50), [count / 2 + 0.37] * (count > 10))
    edges = edges_for([values])
    heights = heights_of(counts_in(values, edges), edges)
    assert np.ptp(heights) < 0.03 * heights.mean()


def test_a_logarithm_keeps_the_borders_and_shows_its_bell():
    values = np.random.default_rng(0).lognormal(size=20_000)
    before = edges_for([values])
    after = transformed_edges(before, values, np.log(values), [np.log(values)])
    assert np.abs(after - np.log(before[:4, None])).min(axis=1).max() < 1e-3
    counts = counts_in(np.log(values), after)
    middles = (after[1:] + after[:-1]) / 2
    bell = np.exp(-(middles**2) / 2) / np.sqrt(2 * np.pi) * len(values) * np.median(np.diff(after))
    assert np.abs(heights_of(counts, after) - bell).max() < 0.1 * bell.max()


def test_a_step_that_loses_the_order_gets_bins_of_its_own():
    values = np.random.default_rng(0).normal(size=2000)
    after = transformed_edges(edges_for([values]), values, values**2, [values**2])
    assert after == pytest.approx(edges_for([values**2]))


def test_new_rows_between_a_few_scaled_values_are_seen():
    frame = blobs([60, 20]).assign(flag=[0, 1, 2, 3] * 20)
    result = run(frame, step("min_max", ("flag",)), step("smote", k=19))
    new = distributions_of(result, None, "flag").histograms[1].series[-1]
    assert (new.part, np.count_nonzero(new.counts) > 4) == ("new", True)


@pytest.mark.parametrize("method", [entry.id for entry in built_ins().of_kind("normaliser")])
def test_every_row_is_in_a_bin_after_any_normaliser(method):
    frame = blobs([300, 60]).assign(x0=lambda frame: np.ceil(np.exp(frame["x0"])))
    shown = distributions_of(run(frame, step(method), step("random_over", smoothing=1.0)), None, "x0")
    for histogram, rows in zip(shown.histograms, (360, 600), strict=True):
        assert (np.diff(histogram.edges) > 0).all()
        assert sum(series.counts.sum() for series in histogram.series) == rows


@given(
    st.lists(st.floats(-1e200, 1e200) | st.integers(-5, 5).map(float), min_size=1, max_size=30),
    st.sampled_from([np.tanh, np.cbrt, np.sign, np.negative, lambda values: values * 1e-9 + 7]),
)
def test_bins_rise_and_hold_every_value(values, change):
    values = np.array(values)
    before = edges_for([values])
    for edges, own in (
        (before, values),
        (transformed_edges(before, values, change(values), [change(values)]), change(values)),
    ):
        assert (np.diff(edges) > 0).all()
        assert counts_in(own, edges).sum() == len(own)
