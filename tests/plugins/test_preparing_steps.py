"""Each preparing step against pandas or scikit-learn, and what it says of bad input."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import StandardScaler

from balancer_gui.engine.recipes.spec import HoldOut
from balancer_gui.tables import limits
from tests.members import STEPS, members
from tests.support import blobs, counts, exported, run, step, told

FRAME = members()
NUMBERS = ["age", "visits", "spent"]


def after(*steps, frame=FRAME, **settings):
    return exported(run(frame, *steps, **{"target": "left"} | settings), provenance=False)


def same(got, wanted):
    pd.testing.assert_frame_equal(got, wanted.reset_index(drop=True), check_dtype=False)


def inside_fences(column):
    first, third = column.quantile([0.25, 0.75])
    return ~((column < first - 1.5 * (third - first)) | (column > third + 1.5 * (third - first)))


IN_PANDAS = {
    "drop_columns": lambda f: f.drop(columns=["id", "visits"]),
    "rename": lambda f: f.rename(columns={"age": "years", "left": "churn"}),
    "remove_rows": lambda f: f[~((f["age"] > 70) | (f["town"] == "Van"))],
    "drop_gaps": lambda f: f.dropna(),
    "recode": lambda f: f.replace({"town": {"Van": "east", "Kars": "east"}}),
    "compute": lambda f: f.assign(rate=(f["spent"] / f["visits"]).replace(np.inf, np.nan)),
    "make_target": lambda f: f.assign(old=(f["age"] > 60).astype(int)).drop(columns="age"),
    "drop_outliers": lambda f: f[f.groupby("left")["spent"].transform(inside_fences)],
    "fill_categories": lambda f: f.fillna({"town": f["town"].mode()[0]}),
    "ordinal": lambda f: f.assign(
        town=f["town"].map({"Bolu": 0, "Kars": 1, "Ordu": 2, "Van": 3}),
        left=f["left"].map({"gone": 0, "stays": 1}),
    ),
    "round": lambda f: f,
}


@pytest.mark.parametrize("method", IN_PANDAS)
def test_gives_what_pandas_gives(method):
    same(after(STEPS[method]), IN_PANDAS[method](FRAME))


def test_predictions_are_scikit_learns_and_other_cells_stay():
    gaps, others = FRAME["spent"].isna(), FRAME[["age", "visits"]]
    wanted = FRAME.copy()
    wanted.loc[gaps, "spent"] = (
        LinearRegression().fit(others[~gaps], FRAME["spent"][~gaps]).predict(others[gaps])
    )
    got = after(STEPS["fill_predicted"])
    np.testing.assert_allclose(got["spent"], wanted["spent"], rtol=1e-8)
    pd.testing.assert_frame_equal(got[~gaps], FRAME[~gaps], check_dtype=False, check_exact=True)


def test_a_column_that_is_the_sum_of_others_is_still_predicted():
    frame = FRAME.assign(both=FRAME["age"] + FRAME["visits"], same=7.5)
    np.testing.assert_allclose(
        after(STEPS["fill_predicted"], frame=frame)["spent"],
        after(STEPS["fill_predicted"])["spent"],
        rtol=1e-5,
    )


@pytest.mark.parametrize(("components", "rows"), [(0.95, 200), (0.5, 200), (3, 200), (3, 5)])
def test_components_are_scikit_learns(components, rows):
    frame = blobs([150, 50], columns=8, apart=4)[:rows]
    scores = StandardScaler().fit_transform(frame.drop(columns="label"))
    wanted = PCA(components, svd_solver="full").fit_transform(scores)
    got = after(step("pca", components=components), frame=frame, target="label")
    assert list(got) == [*(f"PC{n + 1}" for n in range(wanted.shape[1])), "label"]
    np.testing.assert_allclose(got.drop(columns="label"), wanted, atol=1e-9)


def test_a_row_with_a_gap_has_no_components():
    result = run(FRAME, STEPS["pca"], target="left")
    assert exported(result)["PC2"].isna().equals(FRAME["spent"].isna())
    assert f"{FRAME['spent'].isna().sum()} rows have a gap" in told(result)


def test_selection_drops_constants_then_copies_then_the_weak():
    frame = FRAME.assign(same=1.5, twin=-2 * FRAME["spent"] + 1)
    result = run(frame, step("select_features", keep=2, by="anova", max_correlation=0.99), target="left")
    verdicts = result.outcomes[0].fitted.state.columns
    assert list(result.last.columns) == ["id", "visits", "spent", "joined", "left"]
    assert (verdicts["same"].outcome, verdicts["twin"].outcome) == ("constant", "correlated")
    for name in ("age", "spent", "card"):
        rows = frame.dropna(subset=name)
        assert verdicts[name].score == pytest.approx(f_classif(rows[[name]], rows["left"])[0][0])


def test_mutual_information_finds_a_link_that_leaves_the_means_alone():
    frame = blobs([400, 400], columns=4, apart=0)
    frame["x2"] *= np.where(frame["label"] == "a", 1, 6)
    assert list(after(step("select_features", keep=1), frame=frame, target="label")) == ["x2", "label"]


def test_made_up_values_get_the_digits_of_the_real_ones():
    steps = (step("fill_missing", fill="mean"), step("smote"))
    before, rounded = after(*steps)["spent"], after(*steps, step("round"))["spent"]
    assert not before.equals(before.round(2))
    np.testing.assert_array_equal(rounded, before.round(2))


def test_rounding_takes_halves_away_from_zero():
    frame = pd.DataFrame({"x": [2.675, -0.125, 1234.5], "left": list("aab")})
    assert after(step("round", digits=2), frame=frame)["x"].tolist() == [2.68, -0.13, 1234.5]
    assert after(step("round", digits=-2), frame=frame)["x"].tolist() == [0, 0, 1200]


@pytest.mark.parametrize(("low", "high"), [(30, 60), (30, None), (None, 60)])
def test_typed_limits_take_the_place_of_learned_ones(low, high):
    same(
        after(step("clip", ("age", "spent"), low=low, high=high))[NUMBERS[::2]],
        FRAME[NUMBERS[::2]].clip(low, high),
    )
    kept = FRAME["age"].between(low or 0, high or 99)
    same(after(step("drop_outliers", ("age",), low=low, high=high)), FRAME[kept])


@pytest.mark.parametrize(
    ("cells", "labels", "wanted"),
    [
        ([1, 2, 3], {"2": 1}, [1, 1, 3]),
        ([1, 2, 3], {"2": "2.5"}, [1, 2.5, 3]),
        ([1, 2, 3], {"2": "007"}, ["1", "007", "3"]),
        ([1.0, 2.0, 2.5], {"2": "1"}, [1, 1, 2.5]),
        ([True, False, True], {"true": "false"}, [False] * 3),
        ([True, False, True], {"True": "yes"}, ["yes", "false", "yes"]),
        (["a", "b", "c"], {"a": "b", "b": "a", "c": ""}, ["b", "a", None]),
    ],
    ids=str,
)
def test_recoded_cells_keep_their_type_where_they_can(cells, labels, wanted):
    result = run(
        pd.DataFrame({"x": cells, "y": list("aab")}), step("recode", ("x",), labels=labels), target="y"
    )
    assert repr(result.last.columns["x"].untouched.values.to_pylist()) == repr(
        [float(one) for one in wanted] if 2.5 in wanted else wanted
    )


def test_merged_classes_are_the_ones_that_are_held_out_and_balanced():
    frame = blobs([80, 30, 4, 3, 3])
    merge = step("recode", ("label",), labels=dict.fromkeys("cde", "other"))
    result = run(frame, merge, step("smote"), hold_out=HoldOut())
    assert counts(result) == {"a": 64, "b": 64, "other": 64}
    assert result.last.test.class_counts(3).tolist() == [16, 6, 2]


def test_coding_the_target_leaves_the_classes_their_names():
    code = step("ordinal", ("left",), order=["stays", "gone"])
    result = run(FRAME, code, step("smote", amount={"gone": 200}), target="left")
    assert counts(result)["gone"] == 200 == exported(result)["left"].sum()


@pytest.mark.parametrize("between", [(), (step("min_max"),)], ids=["at once", "after scaling"])
def test_a_code_is_never_interpolated(between):
    table = exported(run(FRAME, step("ordinal", ("town",)), *between, step("smote"), target="left"))
    new, real = (set(rows["town"].dropna()) for _, rows in table.groupby(table["_origin"] == "real"))
    assert new == real
    assert len(real) == 4


def test_filled_flags_still_move_together():
    steps = (step("one_hot"), step("fill_categories"), step("smote", categories="vote"))
    flags = after(*steps).filter(like="town_")
    assert set(flags.sum(axis=1, skipna=False)) == {0, 1}
    assert len(run(FRAME, *steps, target="left").last.offer.rows.category_names) == 2


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (step("drop_columns", ("agee",)), "Did you mean 'age'?"),
        (step("compute", formula="[Agee] + 1"), "age"),
        (step("compute", formula="[age] +"), "formula"),
        (step("compute", name=" ", formula="1"), "name is empty"),
        (step("remove_rows", where="[age] > 0"), "no real row"),
        (step("remove_rows", where='[left] = "gone"'), "fewer than two classes"),
        (step("make_target", formula="[age] > 200"), "fewer than two classes"),
        (step("recode", ("left",), labels={"gone": "stays"}), "fewer than two classes"),
        (step("rename", names={"age": "town"}), "'town' is taken"),
        (step("rename", names="age=years"), "JSON mapping"),
        (step("ordinal", ("left",), order=["gone"]), "leaves out the class 'stays'"),
        (step("ordinal", ("town",), order=["Van", "Van"]), "each label once"),
        (step("pca", components=9), "at most 3 components"),
        (step("pca", components=1.5), "a whole number"),
        (step("pca", ("town",)), "holds text"),
        (step("clip", low=5, high=1), "below 'high'"),
    ],
    ids=lambda value: value.method if hasattr(value, "method") else "",
)
def test_bad_input_gets_a_message_and_loses_nothing(bad, message):
    (outcome,) = run(FRAME, bad, target="left").outcomes
    assert message in outcome.error.english
    assert outcome.after is outcome.before


@pytest.mark.parametrize(
    ("doubtful", "message"),
    [
        (
            step("recode", ("town",), labels={"bolu": "x"}),
            "No row has the label 'bolu' in 'town'. Did you mean 'Bolu'?",
        ),
        (
            step("ordinal", ("town",), order=["Van", "Bolu", "Ordu"]),
            f"{(FRAME['town'] == 'Kars').sum()} rows have",
        ),
        (step("remove_rows", where="[age] > 120"), "It removes no row"),
        (STEPS["compute"], f"{((FRAME['visits'] == 0) & FRAME['spent'].notna()).sum()} rows"),
        (STEPS["drop_outliers"], "By class: "),
    ],
    ids=lambda value: value.method if hasattr(value, "method") else "",
)
def test_nothing_is_silent(doubtful, message):
    assert message in told(run(FRAME, doubtful, target="left"))


def test_steps_read_as_sentences():
    old = (FRAME["age"] > 70).sum()
    steps = (
        step("remove_rows", where="[age] > 70"),
        STEPS["recode"],
        STEPS["drop_columns"].but(enabled=False),
    )
    result = run(FRAME, *steps, step("smote", amount={"gone": 500}), step("min_max"), target="left")
    assert [str(outcome.sentence) for outcome in result.outcomes] == [
        f"Remove {old} rows where age > 70",
        "Turn Van and Kars into east in town",
        "Drop id and visits",
        f"Add {500 - ((FRAME['age'] <= 70) & (FRAME['left'] == 'gone')).sum()} rows with SMOTE",
        "Scale all numeric features with Min-max",
    ]


def test_a_32_bit_number_is_the_number_that_it_shows():
    frame = pd.DataFrame({"x": np.float32([0.1, 0.2, 0.05, 0.1]), "left": list("abab")})
    assert (
        after(step("remove_rows", where="[x] > 0.1"), frame=frame)["x"].tolist()
        == frame["x"][[0, 2, 3]].tolist()
    )
    assert run(frame, step("round")).outcomes[0].fitted.state.columns["x"].digits == 2


def test_turkish_capitals_match_their_small_letters():
    frame = pd.DataFrame({"x": ["hayır", "evet", "İyi"], "left": list("aba")})
    found = after(step("compute", formula='OR([x] = "HAYIR", [x] = "iyi")'), frame=frame)
    assert found["computed"].tolist() == [1, 0, 1]


def test_too_many_flags_are_refused_before_any_is_made(monkeypatch):
    monkeypatch.setattr(limits, "RESULT_CELLS", 100 * len(FRAME))
    (outcome,) = run(FRAME, step("one_hot", ("id",), max_levels=200), target="left").outcomes
    assert "It would make 200 flags, and the limit on a table's size allows 93 here" in outcome.error.english
