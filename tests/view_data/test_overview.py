import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from balancer_gui.messages import english
from balancer_gui.view_data.overview import column_profile
from balancer_gui.view_data.overview.class_strength import StrengthScorer, strength_word
from balancer_gui.view_data.overview.overview import Overview
from tests.support import GYM, blobs, run, step


def overview_of(*arguments, earlier=None, **settings):
    return Overview.start(run(*arguments, **settings).last, earlier).advance()


def captions(profile):
    return [english(caption) for part in profile.histogram for caption in part.captions]


def shares(profile):
    return np.hstack([part.shares for part in profile.histogram])


def classes_of(sizes):
    return np.random.default_rng(1).permutation(np.repeat(np.arange(len(sizes)), sizes))


def test_missing_and_distinct_values_are_those_of_the_real_training_rows():
    overview = overview_of(GYM, step("smote"), hold_out={"share": 0.25})
    assert len(overview.stage.new)
    assert len(overview.stage.test)
    frame = pd.read_csv(GYM).iloc[overview.stage.real.ids]
    assert {
        name: profile.missing for name, profile in overview.profiles.items()
    } == frame.isna().sum().to_dict()
    assert {
        name: profile.distinct for name, profile in overview.profiles.items()
    } == frame.nunique().to_dict()


def test_bars_are_shares_of_each_class():
    overview = overview_of(GYM)
    frame = pd.read_csv(GYM)
    plan = overview.profiles["plan"]
    target = frame[overview.stage.target.name].astype(str)
    expected = pd.crosstab(target, frame["plan"], normalize="index")
    assert shares(plan) == pytest.approx(expected.loc[list(overview.groups.names), captions(plan)].to_numpy())


def test_whole_numbers_get_a_bin_each_and_outliers_and_missing_values_their_own_bars():
    frame = blobs([900, 100]).assign(x=np.r_[-np.inf, 1e9, np.nan, np.arange(997) % 12])
    overview = overview_of(frame, target="label")
    profile = overview.profiles["x"]
    assert captions(profile) == ["lower", "0", "11", "higher", "missing"]
    assert profile.summary.english == "From -∞ to 1,000,000,000"
    assert shares(profile).sum(1) == pytest.approx(1)
    rare = frame["x"][frame["label"] == "b"]
    assert profile.histogram[1].shares[1] == pytest.approx([(rare == at).mean() for at in range(12)])


@pytest.mark.parametrize("target", [None, "one", "many"])
def test_awkward_columns_have_profiles(target):
    rows = np.arange(1500)
    frame = pd.DataFrame(
        {
            "empty": np.nan,
            "constant": 2.5,
            "huge": np.linspace(-1, 1, 1500) * 1.7e308,
            "infinite": np.where(rows % 2, np.inf, -np.inf),
            "long": 2**60 + rows,
            "id": [f"row {row}" for row in rows],
            "day": pd.date_range("2020-01-01", periods=1500, tz="Asia/Tokyo"),
            "spelled": pd.date_range("2020-01-01", periods=1500).strftime("%d/%m/%Y"),
            "one": "a",
            "many": [f"c{row % 300}" for row in rows],
        }
    )
    profiles = overview_of(frame, target=target, guess_target=False).profiles
    assert {name: profile.distinct for name, profile in profiles.items()} == frame.nunique().to_dict()
    assert captions(profiles["day"]) == captions(profiles["spelled"]) == ["2020-01-01", "2024-02-08"]
    assert [profiles[name].summary.english for name in ("empty", "constant")] == ["No values", "Always 2.5"]
    assert profiles["id"].strength == (0 if target == "many" else None)


def test_a_long_table_is_sampled_but_keeps_its_rare_class_and_exact_missing_values(monkeypatch):
    for name, value in {"_SAMPLE_ROWS": 400, "LONG_COLUMN": 1000, "MOST_COUNTED": 500}.items():
        monkeypatch.setattr(column_profile, name, value)
    frame = blobs([5000, 12], apart=9).assign(id=[f"r{row}" if row % 7 else None for row in range(5012)])
    profiles = overview_of(frame, target="label").profiles
    assert (profiles["id"].missing, profiles["id"].distinct) == (716, None)
    assert profiles["x0"].distinct == 5012
    assert profiles["x0"].strength > 0.9
    assert shares(profiles["label"]).sum(1) == pytest.approx([5000 / 5012, 12 / 5012])


def test_only_the_columns_that_a_step_changed_are_worked_out_again():
    result = run(
        blobs([60, 20]), step("min_max", ["x0"]), step("smote"), step("random_under"), target="label"
    )
    earlier = Overview.start(result.first).advance(seconds=-1)
    assert list(earlier.profiles) == ["x0"]
    earlier = earlier.advance()
    assert Overview.start(result.outcomes[1].after, earlier).profiles.keys() == {"x1", "label"}
    fewer = result.first.without_rows(np.arange(80) == 3, "a step")
    assert not Overview.start(fewer, earlier).profiles


@pytest.mark.parametrize("sizes", [[1000, 1000], [3000, 30], [900, 400, 40], [8] * 200])
def test_noise_tells_nothing_and_a_copy_tells_all(sizes):
    labels = classes_of(sizes)
    rng = np.random.default_rng(2)
    scorer = StrengthScorer(labels)
    rows = len(labels)
    assert scorer.of_numbers(rng.normal(size=rows)) < 0.1
    for count in (2, 30, 500):
        assert scorer.of_labels(rng.integers(count, size=rows)) < 0.1
    assert StrengthScorer(np.sort(labels)).of_labels(np.arange(rows)) == pytest.approx(0)
    assert scorer.of_labels(labels) == pytest.approx(1)
    assert scorer.of_numbers(labels * 0.5) == pytest.approx(1)


@pytest.mark.parametrize("apart", [0.5, 1, 3])
def test_the_strength_of_a_shift_is_near_its_auc(apart):
    labels = classes_of([18000, 2000])
    numbers = np.random.default_rng(2).normal(apart * labels)
    expected = 2 * roc_auc_score(labels, numbers) - 1
    assert StrengthScorer(labels).of_numbers(numbers) == pytest.approx(expected, abs=0.04)


def test_a_class_in_the_middle_and_informative_missing_values_are_found():
    numbers = np.random.default_rng(2).normal(size=2000)
    assert StrengthScorer((abs(numbers) < 0.1).astype(int)).of_numbers(numbers) > 0.9
    labels = classes_of([1970, 30])
    assert StrengthScorer(labels).of_numbers(np.where(labels, np.nan, numbers)) == pytest.approx(1)


def test_a_stage_with_no_real_rows_has_no_values():
    stage = run(GYM).last
    overview = Overview.start(stage.with_only(stage.real.emptied())).advance()
    assert {
        (profile.missing, profile.distinct, profile.strength) for profile in overview.profiles.values()
    } == {(0, 0, None)}


def test_predictive_strength_has_four_words():
    words = [strength_word(strength).english for strength in (0, 0.09, 0.1, 0.25, 0.5, 1)]
    assert words == ["none", "none", "weak", "moderate", "strong", "strong"]
