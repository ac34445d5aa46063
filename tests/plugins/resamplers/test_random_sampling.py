"""Tests the noise that ROSE and smoothed oversampling add."""

import numpy as np
import pytest

from tests.plugins.resamplers.samples import lumps, new_rows, points
from tests.support import (
    blobs,
    exported,
    run,
    step,
)


@pytest.mark.parametrize("smoothing", [1, 0.5])
def test_roses_noise_has_silvermans_spread(smoothing):
    frame = lumps(("a", 8000, (0, 0), (20, 200)), ("b", 50, (0, 0), (1, 10)))
    new = new_rows(run(frame, step("rose", **({} if smoothing == 1 else {"smoothing": smoothing}))))
    noise = points(new) - points(frame)[new["_parent_1"].to_numpy(int) - 1]
    expected = smoothing * 50 ** (-1 / 6) * points(frame)[8000:].std(axis=0)
    np.testing.assert_allclose(noise.std(axis=0), expected, rtol=0.03)
    assert (abs(noise.mean(axis=0)) < 0.05 * expected).all()


@pytest.mark.parametrize("smoothing", [0.2, 50])
def test_smoothed_copies_stay_possible(smoothing):
    frame = blobs([900, 100]).assign(age=np.arange(1000) % 70)
    table = exported(run(frame, step("random_over", smoothing=smoothing)))
    new = table[1000:]
    assert new["age"].isin(range(70)).all()
    assert new["x0"].between(frame["x0"].min(), frame["x0"].max()).all()
    noise = new["x0"].to_numpy() - frame["x0"].to_numpy()[new["_parent_1"].to_numpy(int) - 1]
    silverman = (4 / (5 * 100)) ** (1 / 7) * frame["x0"][frame["label"] == "b"].std()
    assert smoothing > 1 or noise.std() == pytest.approx(smoothing * silverman, rel=0.1)
