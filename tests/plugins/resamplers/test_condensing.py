"""Tests that the rows which condensing keeps classify the others."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from tests.plugins.resamplers.samples import kept, points
from tests.support import (
    blobs,
    counts,
    run,
    step,
)


@pytest.mark.parametrize("sizes", [[1500, 100], [400, 30, 250, 300], [600, 2]], ids=str)
@pytest.mark.parametrize("seed", range(3))
def test_the_condensed_rows_classify_the_others(sizes, seed):
    frame = blobs(sizes, seed=seed, apart=4)
    stay = kept(run(frame, step("condensed_nn", distance="raw"), seed=seed))
    model = KNeighborsClassifier(1).fit(points(frame)[stay], frame["label"][stay])
    assert (model.predict(points(frame)) == frame["label"]).all()
    assert (frame["label"][stay] == "b").sum() == sizes[1]
    assert len(stay) - sizes[1] < 0.2 * (len(frame) - sizes[1])


def test_condensing_ends_quickly_on_equal_rows_of_both_classes():
    frame = pd.DataFrame({"x0": [0.5, 1.5] * 2000, "label": ["b", "b", *["a"] * 3998]})
    # The row that it starts with may lose its ties to the earlier 'b', and then a second like it stays.
    assert counts(run(frame, step("condensed_nn"))) in ({"a": 2, "b": 2}, {"a": 3, "b": 2})


@pytest.mark.parametrize("sizes", [[500, 60], [300, 30, 200]], ids=str)
@pytest.mark.parametrize("seed", range(4))
def test_one_sided_selection_removes_only_rows_that_the_rest_classify_or_that_touch_another_class(
    sizes, seed
):
    frame = blobs(sizes, seed=seed, apart=2)
    labels, stay = (
        frame["label"].to_numpy(),
        kept(run(frame, step("one_sided_selection", distance="raw"), seed=seed)),
    )
    gone, apart = np.setdiff1d(np.arange(len(frame)), stay), cdist(points(frame), points(frame))
    np.fill_diagonal(apart, np.inf)
    nearest_kept = stay[apart[:, stay].argmin(axis=1)]
    wrong = gone[labels[nearest_kept[gone]] != labels[gone]]
    for (
        row
    ) in wrong:  # It was in a Tomek link: it is nearer to some row of another class than any kept row is.
        assert ((labels != labels[row]) & (apart[row] <= apart[:, stay].min(axis=1))).any()
    assert 0 < len(wrong) < len(gone)
    assert "b" not in labels[gone]
