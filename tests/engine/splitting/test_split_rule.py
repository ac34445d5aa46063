"""The hold-out and the folds, forwards in time."""

import numpy as np
import pandas as pd
import pytest

from balancer_gui import Recipe, Refusal
from balancer_gui.engine.recipes.spec import HoldOut
from tests import simulated
from tests.support import blobs, evaluated, run, step, told

TABLE = simulated.drifting(np.random.default_rng(0), 600)
DAYS = pd.to_datetime(TABLE["day"])
SPELLINGS = {
    "text": TABLE["day"],
    "day first": DAYS.dt.strftime("%d/%m/%Y"),
    "named months": DAYS.dt.strftime("%d %b %Y"),
    "timestamps": DAYS + pd.to_timedelta(np.arange(600) % 24, "h"),
    "numbers": DAYS.dt.day_of_year / 7,
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_latest_rows_are_held_out_and_a_date_is_never_split(spelling):
    result = run(
        TABLE.assign(day=SPELLINGS[spelling]), step("smote"), hold_out=HoldOut(share=0.203), order_by="day"
    )
    assert DAYS[result.first.real.ids].max() < DAYS[result.first.test.ids].min()
    assert len(result.first.test) == 123


def test_in_order_holds_out_the_last_rows():
    assert run(TABLE, hold_out=HoldOut(), in_order=True).first.test.ids.tolist() == list(range(480, 600))


def test_folds_train_only_on_earlier_rows_even_if_a_step_drops_the_date():
    folds = evaluated(run(TABLE, step("drop_columns", ("day",)), order_by="day"), repeats=None).folds.usable
    assert [fold.trained.sum() // 10 for fold in folds] == [9, 20, 30, 39, 50]
    assert all(DAYS[fold.trained].max() < DAYS[fold.tested].min() for fold in folds)


def test_groups_and_time_together():
    frame = TABLE.assign(patient_id=(DAYS.dt.day_of_year + np.arange(600) % 3 * 4) // 5)
    result = run(frame, hold_out=HoldOut(), group="patient_id", order_by="day")
    assert not set(frame["patient_id"][result.first.real.ids]) & set(
        frame["patient_id"][result.first.test.ids]
    )
    assert "later than the first test row" in told(result)
    ids = result.first.real.ids
    assert frame["day"][ids].max() <= frame["day"][result.first.test.ids].min()
    for fold in evaluated(result).folds.usable:
        trained = frame.iloc[ids[fold.trained]]
        tested = frame.iloc[ids[fold.tested]]
        assert trained["day"].max() < tested["day"].min()
        assert not set(trained["patient_id"]) & set(tested["patient_id"])


def test_rows_with_no_date_are_never_tested():
    frame = TABLE.assign(day=TABLE["day"].where(np.arange(600) >= 7))
    result = run(frame, hold_out=HoldOut(), order_by="day")
    assert result.first.test.ids.min() >= 7
    assert "'day' is missing in 7 rows" in told(result)
    assert not any(fold.trained[:7].any() or fold.tested[:7].any() for fold in evaluated(result).folds.usable)


def test_a_stretch_of_time_with_one_class_is_left_out_with_a_warning():
    frame = blobs([500, 100])
    frame.loc[200:299, "label"] = "a"
    evaluation = evaluated(run(frame, in_order=True))
    assert len(evaluation.folds.usable) == 4
    assert [(note.kind, note.level) for note in evaluation.notes] == [("folds_left_out", "warning")]


@pytest.mark.parametrize(
    ("frame", "settings", "message"),
    [
        (
            TABLE.sort_values("label"),
            {"in_order": True},
            "too few parts of the file contain more than one class",
        ),
        (TABLE.sort_values("label"), {"in_order": True, "hold_out": HoldOut(share=0.5)}, "sorted by class"),
        (
            TABLE.assign(day="2020-01-01"),
            {"order_by": "day", "hold_out": HoldOut()},
            "all have the same time",
        ),
        (
            TABLE.assign(day=["north", "south"] * 300),
            {"order_by": "day"},
            "does not contain dates or numbers",
        ),
        (
            TABLE.assign(day=["01/02/2020", "03/04/2020"] * 300),
            {"order_by": "day"},
            "could have the day or the month first",
        ),
        (TABLE.assign(day=[[1], [2]] * 300), {"order_by": "day"}, "does not contain dates or numbers|lists"),
        (TABLE, {"order_by": "label"}, "is the target"),
        (TABLE, {"order_by": "dya"}, "Did you mean 'day'"),
    ],
)
def test_an_order_that_cannot_work_is_refused_with_its_cause(frame, settings, message):
    with pytest.raises(Refusal, match=message):
        evaluated(run(frame, target="label", **settings))


def test_the_order_is_saved_in_the_recipe(balancer, tmp_path):
    TABLE.to_csv(table := tmp_path / "t.csv", index=False)
    flags = ["-o", tmp_path / "o.csv", "--test-share", "0.2", "--test-output", tmp_path / "test.csv"]
    balancer("run", table, *flags, "--order-by", "day", "--save-recipe", saved := tmp_path / "r.json")
    held_out = pd.read_csv(tmp_path / "test.csv")["day"]
    assert held_out.min() > pd.read_csv(tmp_path / "o.csv")["day"].max()
    assert Recipe.load(saved).run(TABLE).test_rows["day"].tolist() == held_out.tolist()
