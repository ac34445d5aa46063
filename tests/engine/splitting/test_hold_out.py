import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from balancer_gui import Refusal
from balancer_gui.engine.recipes.spec import HoldOut
from tests.support import GYM, blobs, exported, run, step, told


def held_counts(result):
    return result.last.test.class_counts(len(result.last.class_names)).tolist()


@given(
    st.lists(st.integers(5, 80), min_size=2, max_size=5),
    st.sampled_from([0.2, 0.25, 0.5]),
    st.integers(0, 99),
)
def test_each_class_gives_its_share_and_no_row_is_on_both_sides(sizes, share, seed):
    result = run(blobs(sizes), step("smote"), hold_out=HoldOut(share=share), seed=seed, target="label")
    last = result.last
    assert np.abs(np.array(held_counts(result)) - np.multiply(sizes, share)).max() <= 0.5
    assert sorted([*last.real.ids, *last.test.ids]) == list(range(sum(sizes)))
    assert not np.isin(last.lineage.parents(last.new.ids), last.test.ids).any()


def test_the_features_of_held_out_rows_change_nothing_else():
    frame = pd.read_csv(GYM).drop(columns=["member_id", "joined"])
    steps = [
        step(m) for m in ("fill_missing", "mean_variance", "smote", "enn", "supervised_binning", "robust")
    ]
    fixed = {"age": {"kind": "integer"}, "has_trainer": {"kind": "category"}, "months": {"kind": "integer"}}
    settings = {"hold_out": HoldOut(share=0.3), "target": "left", "columns": fixed}
    first = run(frame, *steps, **settings)
    held = first.last.test.ids
    frame.loc[held, ["age", "months", "spent", "visits_a_month", "distance_km"]] *= -1000
    frame.loc[held, "plan"] = "a new plan"
    frame.loc[held, "has_trainer"] = 1 - frame.loc[held, "has_trainer"]
    second = run(frame, *steps, **settings)
    pd.testing.assert_frame_equal(exported(first), exported(second), check_exact=True)
    assert [o.fitted.state for o in first.outcomes] == [o.fitted.state for o in second.outcomes]
    assert not np.array_equal(first.last.test.number_matrix(), second.last.test.number_matrix())


def test_test_rows_get_the_training_rows_numbers():
    frame = blobs([40, 20])
    last = run(frame, step("min_max"), hold_out=HoldOut(share=0.5)).last
    train = frame["x0"][last.real.ids]
    test = frame["x0"][last.test.ids]
    assert last.test.number_matrix()[:, 0] == pytest.approx(
        (test - train.min()) / (train.max() - train.min())
    )


@given(st.integers(0, 99))
def test_groups_stay_together_and_classes_stay_near_their_share(seed):
    frame = blobs([900, 100]).assign(patient_id=np.random.default_rng(1).integers(300, size=1000))
    result = run(frame, hold_out=HoldOut(), group="patient_id", seed=seed)
    train, test = (set(frame["patient_id"][block.ids]) for block in (result.last.real, result.last.test))
    assert not train & test
    assert held_counts(result) == [pytest.approx(180, abs=20), pytest.approx(20, abs=8)]


def test_a_class_of_one_row_stays_for_training_with_a_note():
    result = run(blobs([20, 1]), hold_out=HoldOut(share=0.6), target="label")
    assert held_counts(result) == [12, 0]
    assert "Class 'b' has no test rows" in told(result)


@pytest.mark.parametrize(
    ("group", "cause"), [("label", "is the target"), ("one", "too few groups"), ("x", "no column")]
)
def test_a_group_that_cannot_work_is_refused(group, cause):
    with pytest.raises(Refusal, match=cause):
        run(blobs([20, 10]).assign(one="same"), hold_out=HoldOut(), group=group, target="label")


@given(st.integers(0, 200))
def test_grouped_rows_never_split_and_every_class_keeps_a_training_row(seed):
    frame = blobs([80, 6, 3]).assign(patient_id=np.arange(89) // 4)
    frame.loc[frame["label"] == "b", "patient_id"] = frame.loc[frame["label"] == "c", "patient_id"].iloc[0]
    frame.loc[(frame.index % 5 == 0) & (frame["label"] == "a"), "label"] = None
    last = run(frame, hold_out=HoldOut(share=0.4), group="patient_id", seed=seed, target="label").last
    assert last.real_counts.all()
    assert not set(frame["patient_id"][last.real.ids]) & set(frame["patient_id"][last.test.ids])


@pytest.mark.parametrize(("share", "shown"), [(0.07, "7%"), (0.125, "12.5%"), (0.01234567, "1.234567%")])
def test_a_refusal_shows_the_share_exactly(share, shown):
    with pytest.raises(Refusal, match=f"a test set of {shown} "):
        run(blobs([2, 2]), hold_out=HoldOut(share=share), target="label")


def test_a_missed_share_is_shown_with_its_decimals():
    result = run(blobs([150, 50]), hold_out=HoldOut(share=0.0035), target="label")
    assert "has 0.5% of the rows, which is the closest possible to 0.35%." in told(result)
