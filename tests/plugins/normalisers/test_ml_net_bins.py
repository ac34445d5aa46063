"""Tests binning with ML.NET's own borders."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from balancer_gui.api import Context
from balancer_plugins.normalisers.ml_net_bins import ml_net_cuts
from tests.support import DATA, built_ins, exported, run, step

CASES = json.loads((DATA / "mlnet-bins.json").read_bytes())


def binned(case, **changes):
    frame = pd.DataFrame({"x": case["input"], "label": "a"})
    return exported(run(frame, step("binning", ("x",), **case["options"] | changes)))["x"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_gives_what_ml_net_gave(case):
    np.testing.assert_allclose(binned(case), case["expected"], atol=1e-6)


def test_the_usual_borders_are_others():
    assert len(CASES) == 6
    assert not all(
        np.allclose(binned(case, mlnet_compatible=False), case["expected"], atol=1e-6) for case in CASES
    )


@given(st.lists(st.integers(1, 30), min_size=3, max_size=60), st.data())
def test_no_border_could_move_to_make_the_bins_more_even(counts, data):
    bins = data.draw(st.integers(2, len(counts) - 1))
    borders = [0, *(ml_net_cuts(np.array(counts), bins, Context()) + 1), len(counts)]
    assert len(borders) == bins + 1
    for start, place, end in zip(borders, borders[1:], borders[2:], strict=False):
        products = {at: sum(counts[start:at]) * sum(counts[at:end]) for at in range(start + 1, end)}
        assert products[place] == max(products.values())


def test_supervised_binning_has_no_such_option():
    assert "mlnet_compatible" not in [
        option.name for option in built_ins().entry("supervised_binning").options
    ]
