"""Tests where SMOTE and its variants put synthetic rows."""

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from tests.plugins.resamplers.samples import families
from tests.support import TWO_CLASSES, blobs, counts, exported, run, step, told


def test_the_two_class_example():
    table = exported(run(TWO_CLASSES, step("smote", amount="100%", k=2, placement="box", distance="raw")))
    assert table["LABEL"].value_counts().to_dict() == {"A": 12, "B": 16}
    real = table[(table["_origin"] == "real") & (table["LABEL"] == "B")]
    assert sorted(table["_parent_1"].dropna()) == real["_row"].tolist()
    made, first_parents, partners = families(table, ["X", "Y"])
    assert (
        (made >= np.minimum(first_parents, partners)) & (made <= np.maximum(first_parents, partners))
    ).all()
    second_nearest = np.sort(cdist(first_parents, real[["X", "Y"]]), axis=1)[:, 2]
    assert (np.linalg.norm(partners - first_parents, axis=1) <= second_nearest + 1e-9).all()


@given(
    st.sampled_from(["smote", "borderline_smote", "adasyn"]),
    st.sampled_from(["line", "box"]),
    st.lists(st.integers(2, 25), min_size=1, max_size=3),
    st.integers(1, 8),
    st.integers(0, 10**6),
)
def test_new_rows_lie_between_a_seed_and_one_of_its_nearest(method, placement, sizes, k, seed):
    frame = blobs([40, *sizes], 3, seed)
    frame["x2"] = (frame["x2"] * 30).round().astype(int)
    columns = ["x0", "x1", "x2"]
    table = exported(run(frame, step(method, k=k, placement=placement), seed=seed))
    assert set(table["label"].value_counts()) == {40}
    pd.testing.assert_frame_equal(table[frame.columns][: len(frame)], frame, check_exact=True)

    made, first_parents, partners = families(table, columns)
    assert (
        (made >= np.minimum(first_parents, partners)) & (made <= np.maximum(first_parents, partners))
    ).all()
    if placement == "line":
        steps = ((made - first_parents)[:, 0] / (partners - first_parents)[:, 0])[:, None]
        assert (
            np.abs(made - first_parents - steps * (partners - first_parents)) <= np.array([0, 0, 0.5]) + 1e-6
        ).all()

    points = frame[columns] / frame[columns].std()
    labels = frame["label"].to_numpy()
    apart = np.where(labels[:, None] == labels, cdist(points, points), np.inf)
    first, second = (table[name].dropna().to_numpy(int) - 1 for name in ("_parent_1", "_parent_2"))
    assert (labels[first] == table["label"][len(frame) :]).all()
    assert (labels[first] == labels[second]).all()
    assert (first != second).all()
    assert ((apart[first] < apart[first, second][:, None]).sum(axis=1) <= k).all()


def test_box_placement_leaves_the_segment():
    made, first_parents, partners = families(
        exported(run(blobs([200, 20]), step("smote", placement="box"))), ["x0", "x1"]
    )
    assert abs(np.corrcoef(((made - first_parents) / (partners - first_parents)).T)[0, 1]) < 0.25


def test_the_remainder_goes_to_distinct_parents():
    seeded = exported(run(blobs([47, 10]), step("smote")))["_parent_1"].value_counts()
    assert sorted(seeded) == [3] * 3 + [4] * 7


def test_min_max_then_smote_rounds_nothing():
    made, first_parents, partners = families(
        exported(run(TWO_CLASSES, step("min_max"), step("smote"))), ["X", "Y"]
    )
    assert len(made) == 4
    assert (made != np.rint(made))[first_parents != partners].all()
    along, towards = (made - first_parents).T, (partners - first_parents).T
    np.testing.assert_allclose(along[0] * towards[1], along[1] * towards[0], atol=1e-15)


def test_a_missing_value_in_the_parent_stays_and_one_in_the_partner_does_not_spread():
    frame = blobs([60, 8])
    frame.loc[frame.index[frame["label"] == "b"][::2], "x1"] = np.nan
    made, first_parents, partners = families(exported(run(frame, step("smote"))), ["x1"])
    np.testing.assert_array_equal(np.isnan(made), np.isnan(first_parents))
    assert np.isnan(partners).any()
    np.testing.assert_array_equal(made[np.isnan(partners)], first_parents[np.isnan(partners)])


def test_the_largest_numbers_do_not_overflow():
    frame = pd.DataFrame({"x": [0.5] * 20 + [-1.7e308, 1.7e308], "label": ["a"] * 20 + ["b"] * 2})
    result = run(frame, step("smote", distance="raw"))
    assert counts(result) == {"a": 20, "b": 20}
    assert exported(result)["x"][22:].nunique() == 18


def test_voting_takes_the_neighbours_commonest_category():
    frame = blobs([30, 6]).sort_values("label").assign(colour=["red"] * 35 + ["blue"])
    voted, copied = (
        exported(run(frame, step("smote", categories=c)))["colour"][36:] for c in ("vote", "copy")
    )
    assert ((voted == "blue").sum(), (copied == "blue").sum()) == (0, 4)


def test_a_lone_row_is_copied_and_steep_growth_is_noted():
    result = run(blobs([30, 1]), step("smote"))
    assert exported(result)["_origin"].value_counts().to_dict() == {"real": 31, "copy": 29}
    assert "'b' has only 1 row" in told(result)
    assert "more than 20 times" in told(result)
