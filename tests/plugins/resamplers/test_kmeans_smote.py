"""Tests in which clusters k-means SMOTE grows a class."""

import pytest
from scipy.spatial.distance import cdist

from tests.plugins.resamplers.samples import lumps, parents, points
from tests.support import blobs, counts, run, step, told


def test_kmeans_smote_grows_the_class_only_in_its_own_clusters_and_most_in_the_sparse_one():
    frame = lumps(
        ("b", 20, (30, 0), 0.5), ("b", 20, (0, 30), 1.5), ("b", 8, (0, 0), 1), ("a", 400, (0, 0), 1)
    )
    result = run(frame, step("kmeans_smote", clusters=3))
    first_parents, partners = parents(result)
    assert counts(result) == {"a": 400, "b": 400}
    assert set(first_parents // 20) == {0, 1}
    assert (first_parents // 20 == partners // 20).all()
    scaled = points(frame) / points(frame).std(axis=0)
    tight, sparse = (cdist(lump, lump).mean() ** 2 for lump in (scaled[:20], scaled[20:40]))
    assert (first_parents >= 20).mean() == pytest.approx(sparse / (tight + sparse), abs=0.03)


def test_kmeans_smote_says_when_few_rows_are_parents():
    frame = lumps(("b", 10, (30, 0), 1), ("b", 40, (0, 0), 1), ("a", 400, (0, 0), 1))
    assert "of the 50 real rows" in told(result := run(frame, step("kmeans_smote", clusters=4)))
    assert set(parents(result)[0]) == set(range(10))


def test_kmeans_smote_with_no_usable_cluster_is_smote():
    result = run(blobs([300, 12], apart=0), step("kmeans_smote"))
    assert counts(result) == {"a": 300, "b": 300}
    assert len(set(parents(result)[0])) == 12
    assert "No cluster has enough rows of class 'b', so ordinary SMOTE was used" in told(result)
