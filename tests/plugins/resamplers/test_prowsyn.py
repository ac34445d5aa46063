"""Tests how ProWSyn picks parents and partners by level."""

import numpy as np
import pandas as pd

from tests.plugins.resamplers.samples import parents
from tests.support import run, step


def test_prowsyn_picks_parents_by_proximity_level_and_stays_in_the_level():
    # The other class lies to the left, so each level is the next two rows.
    frame = pd.DataFrame(
        {"x0": [*(np.arange(12) + 0.5), *(-1 - np.arange(2000) / 7)], "label": ["b"] * 12 + ["a"] * 2000}
    )
    first_parents, partners = parents(run(frame, step("prowsyn", k=2, levels=4, theta=0.7)))
    levels = np.array([0, 0, 1, 1, 2, 2, 3, 3, 3, 3, 3, 3])
    weights = np.exp(-0.7 * levels)
    assert abs(np.bincount(first_parents) - 1988 * weights / weights.sum()).max() < 1
    assert (levels[first_parents] == levels[partners]).all()
    assert (first_parents != partners).all()
    assert set(partners[first_parents == 6]) == {7, 8, 9, 10, 11}
