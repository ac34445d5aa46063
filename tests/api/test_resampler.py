"""`interpolate` uses the partners and step lengths that a plugin chooses, and `share_out` its weights."""

import numpy as np
import pandas as pd
import pytest

from balancer_gui.api import Context, interpolate, share_out
from balancer_gui.api.array_checks import MalformedResult
from tests.support import run

FRAME = {"x": [0.5, 2.5, 8.5, -3.5], "y": [10.5, np.nan, 30.5, 0.5], "label": list("aaab")}


@pytest.fixture
def rows():
    return run(pd.DataFrame(FRAME), target="label").first.resampler_input.rows


@pytest.mark.parametrize(
    ("gaps", "expected", "region"),
    [
        (0.25, [[2.5, 15.5], [7, 30.5]], "segment"),
        ([1, 0.5], [[8.5, 30.5], [5.5, 30.5]], "segment"),
        ([[0, 1], [1, 1]], [[0.5, 30.5], [2.5, 30.5]], "box"),
        ([-0.25, -1], [[-1.5, 5.5], [8.5, 30.5]], None),
    ],
)
def test_given_partners_and_step_lengths(rows, gaps, expected, region):
    made = interpolate(
        rows, Context().neighbours(rows, 1), np.array([0, 2]), Context(), partners=np.array([2, 1]), gaps=gaps
    )
    assert (made.numbers.tolist(), made.region) == (expected, region)
    assert made.parents.tolist() == [[0, 2], [2, 1]]


def test_parents_are_given_as_positions_among_the_neighbours(rows):
    near = Context().neighbours(rows, 1, of=np.array([2, 1]), among=np.array([0, 1, 2]))
    assert interpolate(rows, near, np.array([0]), Context(), partners=[0], gaps=0.5).numbers.tolist() == [
        [4.5, 20.5]
    ]
    assert interpolate(rows, near, np.array([0]), Context(), gaps=0.5).numbers.tolist() == [[5.5, 30.5]]


def test_a_drawn_step_goes_at_most_halfway_to_a_partner_of_another_class(rows):
    made = interpolate(
        rows, Context().neighbours(rows, 1), np.zeros(200, int), Context(), partners=np.full(200, 3)
    )
    assert -1.5 <= made.numbers[:, 0].min() < -1.4
    assert not made.labels.any()


@pytest.mark.parametrize(
    ("given", "fault"),
    [
        ({"partners": [4]}, "`partners` holds values outside"),
        ({"partners": [1, 2]}, "`partners` has the shape"),
        ({"partners": [1], "gaps": [0.1, 0.2]}, "`gaps` has the shape"),
        ({"partners": [1], "gaps": np.nan}, "`gaps` holds missing"),
    ],
)
def test_a_mistake_is_named(rows, given, fault):
    with pytest.raises(MalformedResult, match=fault):
        interpolate(rows, Context().neighbours(rows, 1), np.array([0]), Context(), **given)


def test_weights_are_shares_of_their_sum_which_must_not_be_zero():
    assert share_out(4, np.array([-1.0, -3.0]), Context().rng).tolist() == [0, 1, 1, 1]
    for weights in ([0.0, 0.0], [1.0, np.nan]):
        with pytest.raises(MalformedResult, match="add up to 0"):
            share_out(4, np.array(weights), Context().rng)
