"""Tests principal components against scikit-learn."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from tests.members import STEPS
from tests.plugins.preparers.samples import FRAME, after
from tests.support import blobs, exported, run, step, told


@pytest.mark.parametrize(("components", "rows"), [(0.95, 200), (0.5, 200), (3, 200), (3, 5)])
def test_components_are_scikit_learns(components, rows):
    frame = blobs([150, 50], columns=8, apart=4)[:rows]
    scores = StandardScaler().fit_transform(frame.drop(columns="label"))
    wanted = PCA(components, svd_solver="full").fit_transform(scores)
    got = after(step("pca", components=components), frame=frame, target="label")
    assert list(got) == [*(f"PC{n + 1}" for n in range(wanted.shape[1])), "label"]
    np.testing.assert_allclose(got.drop(columns="label"), wanted, atol=1e-9)


def test_a_row_with_a_missing_value_has_no_components():
    result = run(FRAME, STEPS["pca"], target="left")
    assert exported(result)["PC2"].isna().equals(FRAME["spent"].isna())
    assert f"{FRAME['spent'].isna().sum()} rows have a gap" in told(result)
