"""Tests that leaking columns are found, and followed through the steps."""

import numpy as np
import pytest

from balancer_gui.diagnostics.guards import guards_of
from balancer_gui.engine.recipes.spec import RecipeSpec
from balancer_gui.messages import Message
from tests import simulated
from tests.support import answer, blobs, built_ins, exported, real_table, run, step

TABLE = blobs([900, 100], apart=1)
LEAKS = simulated.leaks(np.random.default_rng(0), (TABLE["label"] == "b").to_numpy())


def warned(result):
    return [(note.kind, *note.columns) for note in guards_of(result, built_ins()).warnings]


REAL = [
    "pima.csv",
    "phoneme.csv",
    "mammography.csv",
    "oil_spill.csv",
    "ecoli.csv",
    "telco_churn.csv",
    "bank_additional.csv",
    "sick.arff",
]


@pytest.mark.parametrize("name", REAL)
def test_no_column_of_a_public_table_is_called_a_leak(name):
    assert warned(run(real_table(name))) == []


@pytest.mark.parametrize("name", ["pima.csv", "telco_churn.csv", "oil_spill.csv", "sick.arff"])
def test_leaks_are_caught_among_the_columns_of_a_public_table(name):
    result = run(real_table(name))
    frame, target = exported(result, provenance=False), result.first.target.name
    planted = simulated.leaks(
        np.random.default_rng(1), result.first.real.labels == result.first.counts.argmin()
    )
    if name == "oil_spill.csv":  # Of its 41 rare rows, two fifths are under the 20 that the rule asks for.
        planted = {kind: values for kind, values in planted.items() if "rare rows" not in kind}
    ((kind, *columns),) = warned(run(frame.assign(**planted), target=target))
    assert (kind, set(columns)) == ("leak", set(planted))


def test_noise_is_no_leak_with_few_rare_rows_or_many_classes():
    for sizes in ([200, 10], [200, 3], [40] * 12):
        assert warned(run(blobs(sizes, columns=300, apart=0), target="label")) == []


def test_a_leak_of_one_class_among_several_is_caught():
    frame = blobs([300, 200, 40], apart=0.5)
    (warning,) = guards_of(run(frame.assign(paid=(frame["label"] == "c") * 7.5)), built_ins()).warnings
    assert "predicts class 'c'" in warning.text


@pytest.mark.parametrize(
    ("steps", "leaking"),
    [
        ([step("smote"), step("one_hot"), step("pca")], "planted"),
        ([step("rename", names={"planted": "other"})], "other"),
        ([step("smote"), step("drop_columns", ("planted",))], None),
    ],
)
def test_a_leak_is_followed_through_the_steps(steps, leaking):
    result = run(TABLE.assign(planted=LEAKS["an exact copy"]), *steps, target="label")
    assert warned(result) == ([("leak", leaking)] if leaking else [])


def test_a_leak_that_a_later_step_makes_is_caught():
    frame = TABLE.assign(x1=TABLE["x0"] + 0.05 * (TABLE["label"] == "b"))
    steps = [step("fill_missing"), step("compute", name="gap", formula="[x1] - [x0]")]
    assert warned(run(frame, *steps, target="label")) == [("leak", "gap")]


def test_a_leak_that_was_mixed_into_other_columns_is_not_settled_by_dropping_it_afterwards():
    frame = TABLE.assign(planted=9 * LEAKS["a score made from the class"])
    result = run(frame, step("lp_norm"), step("drop_columns", ("planted",)), target="label")
    assert warned(result) == [("leak", "planted")]
    assert guards_of(result, built_ins()).warnings[0].flag == Message("Put it before the other steps")


@pytest.mark.slow
def test_a_variant_cannot_win_by_a_leak_that_the_recipe_drops():
    result = run(
        TABLE.assign(planted=LEAKS["an exact copy"]), step("drop_columns", ("planted",)), target="label"
    )
    found = answer(result, compare=True, variants={"Earlier": RecipeSpec(steps=[step("smote")])})
    assert found["verdict"].startswith(
        "Earlier is left out of the comparison because of possible data leakage: it uses 'planted'"
    )
    assert max(one["pr_auc"] for one in found["candidates"]) < 0.4
