"""Tests join, summarise and history against plain pandas, and that they never look ahead."""

import math
from datetime import timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from balancer_plugins.preparers.combining import timeline
from tests.support import exported, run, step

SUMMARIES = ["count", "days_since", *(f"{name}:x" for name in ("sum", "mean", "min", "max"))]
SUMMARIES += ["distinct:tag", "latest:tag"]
START = pd.Timestamp("2024-03-25")
KEY_TYPES = {
    "integer": lambda keys: pd.array(keys, "Int64"),
    "float": lambda keys: pd.array(keys, "Float64"),
    "text": lambda keys: pd.array([None if key is None else str(key) for key in keys], "string"),
    "pointed": lambda keys: pd.array([None if key is None else f"{key}.0" for key in keys], "string"),
    "decimal": lambda keys: [None if key is None else Decimal(f"{key}.00") for key in keys],
}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(timeline, "BLOCK", 16)


def ran(frame, *steps, **others):
    return run(frame, *steps, others=others, guess_target=False)


def added(frame, *steps, **others):
    result = ran(frame, *steps, **others)
    result.require_complete()
    return exported(result, provenance=False).iloc[:, frame.shape[1] :]


def question(frame, *steps, **others):
    (note,) = [note for note in ran(frame, *steps, **others).notes if note.blocks]
    return note


def summarise(**options):
    return step("summarise", **{"table": "t", "key": ["k"]} | options)


def events(rng, count, first_key=5):
    """Return events with missing keys, times and values, and many ties in time."""
    keys = [None if key == 0 else first_key + int(key) for key in rng.integers(0, 6, count)]
    times = pd.Series(START + pd.to_timedelta(rng.integers(0, 48, count) * 6, "h"))
    return pd.DataFrame(
        {
            "k": pd.Series(keys, dtype=object),
            "shop": pd.Series(rng.choice(["north", "south"], count)).mask(rng.random(count) < 0.1),
            "at": times.mask(rng.random(count) < 0.1),
            "x": pd.Series(rng.normal(size=count).round(2) + 0.001).mask(rng.random(count) < 0.2),
            "tag": pd.Series(rng.choice(["red", "green", "blue"], count)).mask(rng.random(count) < 0.2),
        }
    )


def typed(frame, key_type="integer", zone=None):
    times = frame["at"] if zone is None else frame["at"].dt.tz_localize("UTC").dt.tz_convert(zone)
    return frame.assign(k=KEY_TYPES[key_type](frame["k"].tolist()), at=times)


def in_pandas(rows, other, key, days):
    other = other.dropna(subset=[*key, "at"]).sort_values("at", kind="stable")
    groups = dict(list(other.groupby(key)))
    answers = []
    for row in rows.to_dict("records"):
        past = groups.get(tuple(row[name] for name in key), other[:0])
        age = (row["at"] - past["at"]) / pd.Timedelta(days=1) if pd.notna(row["at"]) else past["x"] * np.nan
        past = past[(age > 0) & (age <= (days or np.inf))]
        tags = past["tag"].dropna()
        answers.append(
            [
                len(past) if pd.notna(row["at"]) else None,
                age[past.index].min(),
                past["x"].sum(min_count=1),
                *(past["x"].mean(), past["x"].min(), past["x"].max()),
                tags.nunique() if len(past) else None,
                tags.iloc[-1] if len(tags) else None,
            ]
        )
    return pd.DataFrame(answers)


def assert_same(got, wanted):
    numbers = [frame.iloc[:, :-1].astype(float).to_numpy() for frame in (got, wanted)]
    np.testing.assert_allclose(*numbers, rtol=1e-12, atol=1e-12)
    assert got.iloc[:, -1].fillna("").tolist() == wanted.iloc[:, -1].fillna("").tolist()


@pytest.mark.parametrize("seed", range(15), ids=lambda seed: f"{'zoned' if seed % 2 else 'plain'}-{seed}")
def test_summaries_agree_with_pandas(seed):
    rng = np.random.default_rng(seed)
    is_huge = seed % 5 == 4
    rows, other = (events(rng, count, 2**62 if is_huge else 5) for count in (30, 120))
    types = rng.choice([name for name in KEY_TYPES if not (is_huge and name == "float")], 2)
    zones = ["Europe/Berlin", timezone(timedelta(hours=-5))] if seed % 2 else [None, None]
    key = ["k", "shop"] if seed % 3 == 0 else ["k"]
    days = [None, 1, 3, 7][seed % 4]
    own, theirs = map(typed, (rows, other), types, zones)
    got = added(own, summarise(key=key, time="at", summaries=SUMMARIES, days=days), t=theirs)
    assert_same(got, in_pandas(rows, other, key, days))


@pytest.mark.parametrize("seed", range(6))
def test_history_agrees_with_pandas_however_the_rows_are_divided(seed):
    rows = events(np.random.default_rng(seed), 70)
    key = ["k", "shop"] if seed % 3 == 0 else ["k"]
    days = [None, 2][seed % 2]
    history = step("history", key=key, time="at", summaries=SUMMARIES, days=days)
    whole = added(typed(rows), history)
    assert_same(whole, in_pandas(rows, rows, key, days))
    for earlier in (rows[:40], rows[:55], rows):
        part = added(typed(rows[40:]), history, earlier=typed(earlier, "text"))
        pd.testing.assert_frame_equal(
            part, whole[40:].reset_index(drop=True), check_exact=True, check_dtype=False
        )


@pytest.mark.parametrize("seed", range(10))
def test_join_agrees_with_pandas(seed):
    rng = np.random.default_rng(seed)
    key = ["k", "shop"] if seed % 2 else ["k"]
    rows = events(rng, 40)[["k", "shop", "at"]]
    other = events(rng, 9).drop_duplicates(key)
    wanted = rows.merge(other.dropna(subset=key)[[*key, "x", "tag"]], how="left", on=key)
    own, theirs = map(typed, (rows, pd.concat([other, other[:3]])), rng.choice(list(KEY_TYPES), 2))
    got = added(own, step("join", table="t", key=key, take=["x", "tag"]), t=theirs)
    assert_same(got, wanted[["x", "tag"]])


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("method", ["summarise", "history"])
def test_no_later_or_unrelated_event_changes_a_row_in_its_last_bit(method, seed):
    rng = np.random.default_rng(seed)
    rows = events(rng, 120).dropna(subset="at").reset_index(drop=True)
    rows["x"] *= 10.0 ** rng.integers(-8, 8, len(rows))
    cut = rows["at"][rows["k"] == 7].quantile(0.7, interpolation="lower")
    days = [None, 2][seed % 2]
    is_watched = (rows["k"] == 7) & rows["at"].between(cut - pd.Timedelta(days=2), cut)
    is_free = (
        (rows["k"] != 7) | (rows["at"] >= cut) | (rows["at"] < cut - pd.Timedelta(days=2 + (days or 99)))
    )
    wild = rng.choice([np.inf, -np.inf, 1e300, 1e-310, np.nan, 0.1], len(rows))
    changed = rows.assign(x=rows["x"].mask(is_free, wild), tag=rows["tag"].mask(is_free, "new"))
    more = events(rng, 40).assign(at=lambda new: new["at"] + (cut - START), x=1e17 + 0.5)
    changed = pd.concat([changed, more], ignore_index=True)
    options = {"key": ["k"], "time": "at", "summaries": SUMMARIES, "days": days}

    def features(table):
        if method == "history":
            return added(typed(table), step("history", **options))[: len(rows)]
        return added(typed(rows), summarise(**options), t=typed(table))

    before, after = map(features, (rows, changed))
    assert is_watched.any()
    assert not after.equals(before)
    pd.testing.assert_frame_equal(after[is_watched], before[is_watched], check_exact=True, check_dtype=False)


def test_days_stored_as_midnights_stay_days_when_a_later_event_has_a_time():
    rows = pd.DataFrame({"k": [1], "at": pd.to_datetime(["2024-03-05 15:00"])})
    times = [*pd.date_range("2024-03-01", periods=5), pd.Timestamp("2024-03-09 10:30")]
    for count in (5, 6):
        other = pd.DataFrame({"k": 1, "at": times[:count]})
        assert added(rows, summarise(time="at"), t=other)["t_count"].tolist() == [4]


def test_sums_lose_no_digits_and_keep_infinities_to_their_windows():
    values = [1e18, 0.1, 0.2, -1e18, 5e-324, np.inf, 0.3, -np.inf, 0.7, 1e-200, 2.5, 1.5, 0.5]
    rows = pd.DataFrame({"k": 1, "at": START + pd.to_timedelta(range(len(values)), "D"), "x": values})
    got = added(rows, step("history", key=["k"], time="at", summaries=["sum:x"], days=4))["k_sum_x"]
    wanted = [np.nan, *(math.fsum(values[max(end - 4, 0) : end]) for end in range(1, 8)), np.nan, np.nan]
    np.testing.assert_allclose(got, [*wanted, -np.inf, -np.inf, 4.7], rtol=3e-16)


@pytest.mark.parametrize(
    ("own", "theirs", "options", "count", "days_since"),
    [
        ("2024-05-02", ["2024-05-01 18:00", "2024-05-02 00:00", "2024-05-02 09:00"], {}, 1, 0.25),
        ("2024-05-02 15:00", ["2024-05-01", "2024-05-02"], {}, 1, 1),
        ("2024-05-02 15:00", ["2024-05-01 00:00:00", "2024-05-02 00:00:00"], {}, 1, 1),
        ("2024-05-02 15:00", ["2024-05-02", "2024-05-02 00:00", "2024-05-02 09:00"], {}, 2, 0.25),
        ("2024-05-09 15:00", ["2024-05-01", "2024-05-02"], {"days": 7}, 1, 7),
        ("2024-05-02", ["2024-05-01T18:00-09:00", "2024-05-02T01:00+03:00"], {}, 1, 0.25),
        ("2024-05-02T12:00+02:00", ["2024-05-02T11:00Z", "2024-05-02T13:00+09:00"], {}, 1, 0.25),
        ("2024-05-02 12:00", ["2024-05-02T06:00-09:00"], {"time_zone": "local"}, 1, 0.25),
        ("2024-05-02 21:00", ["2024-05-02T06:00-09:00"], {"time_zone": "utc"}, 1, 0.25),
    ],
)
def test_only_what_is_known_to_be_earlier_counts(own, theirs, options, count, days_since):
    counting = summarise(time="at", summaries=["count", "days_since"], **options)
    got = added(pd.DataFrame({"k": [1], "at": own}), counting, t=pd.DataFrame({"k": 1, "at": theirs}))
    assert got.to_numpy().tolist() == [[count, days_since]]


ROWS = pd.DataFrame(
    {"k": [7, 8, 9], "at": ["2024-05-02 12:00", None, "2024-05-04 12:00"], "x": [0.5, 1.5, 2.5]}
)
DATED = pd.DataFrame({"k": [7, 7, 8], "on": ["2024-05-01", "2024-05-03", "2024-05-01"], "y": [1.5, 2.5, 4.5]})
JOIN = step("join", table="t", key=["k"])


@pytest.mark.parametrize(
    ("asking", "other", "kind", "outcomes"),
    [
        (summarise(), DATED, "time_needed", [[1, -1, 0], [2, 1, 0]]),
        (summarise(time="at"), DATED.assign(off="2024-06-01"), "other_time_needed", [[1, -1, 0], [0, -1, 0]]),
        (summarise(), pd.DataFrame({"k": ["007", "8"]}), "keys_similar", [[1, 1, 0], [0, 1, 0]]),
        (summarise(), pd.DataFrame({"k": ["7", "07"]}), "keys_similar", [[2, 0, 0], [1, 0, 0]]),
        (summarise(key=[]), DATED[["k"]], "no_key", [[2, 1, 0]]),
        (summarise(), pd.DataFrame({"k": [70, 80]}), "no_key_matches", [[0, 0, 0]]),
        (JOIN, DATED[["k", "y"]], "key_repeats", [[2, 1, 0]]),
        (
            summarise(time="at"),
            pd.DataFrame({"k": [7], "on": "2024-05-02T13:00+03:00"}),
            "time_zone_unknown",
            [[0, -1, 0], [1, -1, 0]],
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_doubt_is_a_question_and_each_answer_settles_it(asking, other, kind, outcomes):
    note = question(ROWS, asking, t=other)
    assert (note.kind, note.level) == (kind, "question")
    for remedy, counts in zip(note.remedies, outcomes, strict=True):
        recipe = remedy.edit(ran(ROWS, asking, t=other).recipe)
        result = run(ROWS, *recipe.steps, others={"t": other}, guess_target=False, allow=recipe.allow)
        result.require_complete()
        assert exported(result)["t_count"].fillna(-1).tolist() == counts


def test_a_row_in_both_tables_counts_once_however_its_last_digit_was_read():
    rows = pd.DataFrame({"k": 1, "at": ["2024-05-01"] * 3 + ["2024-05-02"], "x": [0.1, 0.1, 0.7, 0.2]})
    earlier = rows[:1].assign(x=np.nextafter(0.1, 1))
    got = added(rows, step("history", key=["k"], time="at", summaries=["count", "max:x"]), earlier=earlier)
    assert got.iloc[3].tolist() == [3, 0.7]


@pytest.mark.parametrize(("key", "counts"), [("C17", [1, 0]), ("DE", [1, 1])])
def test_na_is_a_missing_id_but_may_be_a_country(key, counts):
    rows = pd.DataFrame({"k": [key, "NA"]})
    assert added(rows, summarise(), t=rows)["t_count"].tolist() == counts


def test_history_asks_about_its_own_similar_keys():
    rows = pd.DataFrame({"k": ["ab1", "AB1", "c2", "d3", "e4"], "at": pd.date_range(START, periods=5)})
    history = step("history", key=["k"], time="at")
    assert "'ab1' and 'AB1'" in question(rows, history).text
    same = history.but(options={**history.options, "similar_keys": "same"})
    assert added(rows, same)["k_count"].tolist() == [0, 1, 0, 0, 0]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (summarise(table="u"), "needs the table 'u'"),
        (summarise(other_key=["K"]), "no column 'K'. Did you mean 'k'?"),
        (summarise(other_key=["k", "y"]), "1 column in this table, but 2"),
        (summarise(time="at", summaries=["median:y"]), "'median:y' is not a summary"),
        (summarise(time="at", summaries=["mean:on"]), "needs numbers"),
        (summarise(time="at", summaries=[]), "no summaries"),
        (summarise(time="x"), "does not contain dates"),
        (summarise(before="May"), "'May' is not a date"),
        (summarise(time="at", all_rows=True), "only one of these"),
        (summarise(all_rows=True, days=3), "needs a date for each row"),
        (summarise(key=["label"], other_key=["k"]), "as a key it would reveal the class"),
        (summarise(key=["big"], other_key=["k"], all_rows=True), "too long to be exact"),
        (step("history", key=["k"], time="at", summaries=["latest:label"]), "'label' is the target"),
        (step("history", key=["label"], time="at"), "'label' is the target"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_options_get_a_message_and_lose_nothing(bad, message):
    rows = ROWS.assign(label=["a", "b", "a"], big=2.0**60)
    (outcome,) = run(rows, bad, others={"t": DATED}, target="label").outcomes
    assert message in outcome.error.english
    assert outcome.after is outcome.before


def test_all_rows_include_undated_ones_and_a_fixed_date_does_not():
    other = pd.DataFrame({"k": 7, "on": ["2024-05-03", "2024-05-01", None], "y": [1.5, 2.5, 4.5]})
    for options, first in (({"all_rows": True}, [3, 1.5]), ({"before": "2024-05-03"}, [1, 2.5])):
        assert (
            added(ROWS, summarise(summaries=["count", "latest:y"], **options), t=other).iloc[0].tolist()
            == first
        )


def test_missing_dates_are_noted():
    notes = ran(ROWS, summarise(time="at"), t=DATED.assign(on=["2024-05-01", None, None])).notes
    texts = {note.kind: note.text for note in notes}
    assert "'at' has no date in 1 row" in texts["times_missing"]
    assert "2 rows have no date in 'on'" in texts["events_undated"]


@pytest.mark.parametrize(("day", "is_noted"), [("2024-01-01", True), ("2024-09-01", False)])
def test_a_date_that_lies_before_all_events_is_noted(day, is_noted):
    rows = pd.DataFrame({"k": range(120), "at": day, "x": 1.5})
    other = pd.DataFrame({"k": range(120), "on": "2024-05-01"})
    notes = ran(rows, summarise(time="at"), t=other).notes
    assert any(note.kind == "no_earlier_events" for note in notes) == is_noted


def test_names_are_plain_unless_they_are_taken():
    steps = [summarise(time="at", summaries=["count", "mean:y"], days=days) for days in (30, 90, None)]
    names = ["t_count", "t_mean_y", "t_count_90d", "t_mean_y_90d", "t_count_2", "t_mean_y_2"]
    assert list(added(ROWS, *steps, t=DATED)) == names


def test_joined_columns_keep_their_type_and_role():
    other = pd.DataFrame(
        {
            "k": range(40),
            "x": np.arange(40) % 7,
            "region": ["north", "south"] * 20,
            "manager_id": np.arange(40) + 2**60,
            "opened": ["01/02/2020", "25/02/2020"] * 20,
        }
    )
    result = ran(ROWS, JOIN, t=other)
    assert [(column.name, column.kind, column.role) for column in result.last.columns.values()][3:] == [
        ("t_x", "integer", "feature"),
        ("region", "category", "feature"),
        ("manager_id", "integer", "carried"),
        ("opened", "date", "carried"),
    ]
    assert list(map(str, exported(result).loc[1, ["manager_id", "opened"]])) == [str(2**60 + 8), "2020-02-01"]


def test_dates_as_keys_match_however_they_are_written():
    rows = pd.DataFrame({"k": ["13/05/2024", "14/05/2024"]})
    other = pd.DataFrame({"k": pd.to_datetime(["2024-05-14", "2024-05-13"]), "rain": [0.5, 1.5]})
    assert added(rows, JOIN, t=other)["rain"].tolist() == [1.5, 0.5]


@pytest.mark.parametrize("span", [10, 10**15, 2**61])
def test_the_packed_sort_is_the_stable_sort(span):
    numbers = np.random.default_rng(0).integers(-span, span, 2000).repeat(3)
    for values in (numbers, numbers // 10**6 * 10**6):
        assert timeline.sort_order(values).tolist() == np.argsort(values, kind="stable").tolist()
