"""Tests the preparers against pandas, and what they say about themselves and about bad input."""

import numpy as np
import pytest

from tests.members import STEPS
from tests.plugins.preparers.samples import FRAME, after, same
from tests.support import built_ins, run, step, told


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


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (step("drop_columns", ("agee",)), "Did you mean 'age'?"),
        (step("compute", formula="[Agee] + 1"), "age"),
        (step("compute", formula="[age] +"), "formula"),
        (step("compute", name=" ", formula="1"), "name is empty"),
        (step("remove_rows", where="[age] > 0"), "would remove all real rows"),
        (step("remove_rows", where='[left] = "gone"'), "fewer than two classes"),
        (step("make_target", formula="[age] > 200"), "fewer than two classes"),
        (step("recode", ("left",), labels={"gone": "stays"}), "fewer than two classes"),
        (step("rename", names={"age": "town"}), "'town' would be used twice"),
        (step("rename", names="age=years"), "JSON object"),
        (step("ordinal", ("left",), order=["gone"]), "does not include the class 'stays'. Add it"),
        (step("ordinal", ("left",), order=["x"]), "the classes 'gone' and 'stays'. Add them"),
        (step("ordinal", ("town",), order=["Van", "Van"]), "each category only once"),
        (step("pca", components=9), "at most 3 components"),
        (step("pca", components=1.5), "a whole number"),
        (step("pca", ("town",)), "contains text"),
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
            "The value 'bolu' was not found in 'town'. Did you mean 'Bolu'?",
        ),
        (
            step("ordinal", ("town",), order=["Van", "Bolu", "Ordu"]),
            f"{(FRAME['town'] == 'Kars').sum()} values became missing",
        ),
        (step("remove_rows", where="[age] > 120"), "does not remove any rows"),
        (STEPS["compute"], f"{((FRAME['visits'] == 0) & FRAME['spent'].notna()).sum()} rows"),
        (STEPS["drop_outliers"], "3 from class 'gone' and 1 from class 'stays'"),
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
        "Recode Van and Kars as east in 'town'",
        "Drop 'id' and 'visits'",
        f"SMOTE: add {500 - ((FRAME['age'] <= 70) & (FRAME['left'] == 'gone')).sum()} rows",
        "Min-max: 3 columns",
    ]


@pytest.mark.parametrize(
    ("method", "options", "expected"),
    [
        ("rename", {}, "Rename columns"),
        ("rename", {"names": {"a": "A"}}, "Rename a to A"),
        ("rename", {"names": {"a": "A", "b": "B"}}, "Rename a to A and b to B"),
        ("rename", {"names": {"a": "A", "b": "B", "c": "C"}}, "Rename a to A, b to B and 1 more"),
        ("recode", {}, "Recode values in x"),
        ("recode", {"labels": {"a": "A", "b": ""}}, "Recode a as A and b as a missing value in x"),
        ("recode", {"labels": {"a": "A", "b": "B", "c": "C"}}, "Recode a as A, b as B and 1 more in x"),
    ],
)
def test_a_sentence_spells_out_two_changes_and_counts_the_rest(method, options, expected):
    assert built_ins().entry(method).configured(options).sentence("x", "rows").english == expected
