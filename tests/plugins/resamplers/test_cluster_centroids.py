"""Tests which rows cluster centroids keeps."""

import numpy as np
import pandas as pd

from tests.plugins.resamplers.samples import kept, lumps, points
from tests.support import counts, exported, run, step


def test_cluster_centroids_keeps_the_middle_row_of_each_lump():
    frame = lumps(*(("a", 30, (50 * n, 50 * (n % 2)), 1) for n in range(4)), ("b", 4, (0, 20), 1))
    groups = points(frame)[:120].reshape(4, 30, 2)
    middles = np.square(groups - groups.mean(axis=1, keepdims=True)).sum(axis=2).argmin(axis=1)
    result = run(frame, step("cluster_centroids", distance="raw"))
    assert kept(result).tolist() == [*(middles + 30 * np.arange(4)), 120, 121, 122, 123]


def test_cluster_centroids_reaches_the_count_among_equal_rows():
    frame = pd.DataFrame({"x0": [0.5, 1.5, 2.5] * 20 + [9.5] * 10, "label": ["a"] * 60 + ["b"] * 10})
    result = run(frame, step("cluster_centroids"))
    assert counts(result) == {"a": 10, "b": 10}
    assert set(exported(result)["x0"]) == {0.5, 1.5, 2.5, 9.5}
