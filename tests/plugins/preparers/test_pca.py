"""Tests principal components against scikit-learn."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from balancer_gui.api import Batch, Context, Refusal
from balancer_plugins.preparers.pca import Components, Loadings, Pca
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
    assert f"{FRAME['spent'].isna().sum()} rows with missing values" in told(result)


@pytest.mark.parametrize(
    ("names", "wanted"), [("a", "the column 'a'. Add it"), ("ab", "the columns 'a' and 'b'. Add them")]
)
def test_absent_columns_are_named_in_the_singular_or_the_plural(names, wanted):
    state = Components(columns=dict.fromkeys(names, Loadings(mean=0, sd=1, weights=[1])), shares=[1])
    with pytest.raises(Refusal, match=wanted):
        Pca().transform(Batch(0, (), {}, None), state, Context())
