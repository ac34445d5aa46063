"""Each guard, with the score that flatters and the one that is honest."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest

from balancer_gui import Refusal
from balancer_gui.diagnostics.guards import guards_of
from balancer_gui.engine.job import Job
from balancer_gui.engine.recipes.spec import HoldOut
from balancer_gui.evaluation.final_test import final_test
from tests import simulated
from tests.support import GYM, answer, blobs, built_ins, evaluated, exported, run, sheet_of, step

TABLE = blobs([900, 100], apart=1)
LEAKS = simulated.leaks(np.random.default_rng(0), (TABLE["label"] == "b").to_numpy())
TREES = {"model": "trees", "model_options": {"trees": 10}}


def warned(result):
    return [(note.kind, *note.columns) for note in guards_of(result, built_ins()).warnings]


def remedied(table, result, which=0):
    (warning,) = guards_of(result, built_ins()).warnings
    after = Job(sheet_of(table), built_ins()).run(warning.remedies[which].edit(result.recipe))
    after.require_complete()
    assert warned(after) == []
    return after


@pytest.mark.slow
@pytest.mark.parametrize("kind", LEAKS)
def test_a_planted_leak_is_caught_and_flatters_until_it_is_dropped(kind):
    frame = TABLE.assign(planted=LEAKS[kind])
    result = run(frame, target="label")
    assert warned(result) == [("leak", "planted")]
    flattered, honest = answer(result, **TREES), answer(remedied(frame, result), **TREES)
    assert flattered["verdict"].startswith("'planted' alone")
    assert flattered["none"]["pr_auc"] > 0.5
    assert honest["none"]["pr_auc"] < 0.33


def test_the_strongest_columns_are_named_and_asked_about():
    guards = guards_of(run(GYM), built_ins())
    assert guards.strongest[0][0] == "visits_a_month"
    assert "Are they all known before the outcome?" in str(guards.question)


@pytest.mark.slow
@pytest.mark.parametrize("ids", ["patient_id", "patient"])
def test_repeated_patients_flatter_noise_until_they_are_kept_together(ids):
    frame = simulated.patients(np.random.default_rng(0))
    if ids == "patient":
        frame = frame.assign(patient="P" + frame.pop("patient_id").astype(str))
    assert answer(run(frame, target="label"), **TREES)["none"]["pr_auc"] < 0.3
    result = run(frame, target="label", guess_group=False)
    assert warned(result) == [("repeated_entity", ids)]
    assert answer(result, **TREES)["none"]["pr_auc"] > 0.95
    assert answer(remedied(frame, result), **TREES)["none"]["pr_auc"] < 0.3


def test_postcodes_towns_and_unique_ids_are_no_repeated_entities():
    rows = np.arange(len(TABLE))
    towns = [f"{a}{b}ville" for a in "ABCDEFGH" for b in "aeiou"]
    frame = TABLE.assign(zip_code=10_000 + rows % 50, town=np.take(towns, rows % 40), customer_id=7 * rows)
    assert warned(run(frame, target="label")) == []


def test_drift_flatters_a_random_split_until_the_latest_rows_are_tested():
    frame = simulated.drifting(np.random.default_rng(0))
    result = run(frame, target="label")
    assert warned(result) == [("time", "day")]
    flattered = answer(result)["none"]["roc_auc"]
    by_time = evaluated(remedied(frame, result)).baseline
    assert flattered > 0.78
    assert by_time.mean("roc_auc") < flattered - 0.05
    latest = run(frame, order_by="day", hold_out=HoldOut())
    assert final_test(latest, built_ins(), evaluated(latest)).candidates[0].scores.means["roc_auc"] < 0.65


def test_dates_of_birth_and_times_of_day_give_no_warning_and_unclear_dates_offer_both_orders():
    rows = np.arange(len(TABLE))
    days = [f"{1 + n % 12:02}/{1 + n // 12 % 12:02}/2020" for n in rows]
    assert warned(run(TABLE.assign(birth_date=days, at=[f"{n % 24}:30" for n in rows]), target="label")) == []
    frame = TABLE.assign(day=days)
    assert [remedied(frame, run(frame, target="label"), at).recipe.choice("day").dates for at in (0, 1)] == [
        "day-first",
        "month-first",
    ]


@pytest.fixture(scope="module")
def balanced():
    frame = blobs([450, 50], columns=8, apart=0)
    frame.insert(0, "ticket", [f"T{n:04}" for n in range(len(frame))])
    return exported(run(frame, step("smote")))


def test_an_export_with_provenance_is_scored_on_its_real_rows(balanced):
    result = run(balanced.assign(_weight=balanced["label"].map({"a": 0.6, "b": 5.0})), hold_out=HoldOut())
    assert result.first.target.name == "label"
    assert (result.first.number_names, result.first.category_names) == (tuple(f"x{j}" for j in range(8)), ())
    assert warned(result) == [("already_balanced", "_origin")]
    assert result.first.test.ids.max() < 500
    assert (len(result.first.real), len(result.first.test)) == (400, 100)
    honest = answer(run(balanced), **TREES)
    assert honest["none"]["pr_auc_by_fold"] == answer(run(balanced[:500]), **TREES)["none"]["pr_auc_by_fold"]
    assert honest["none"]["roc_auc"] < 0.62


@pytest.mark.parametrize("shuffled", [False, True])
def test_an_export_without_provenance_is_scored_on_the_rows_that_have_an_id(balanced, shuffled):
    frame = balanced.iloc[:, :-4].sample(frac=1, random_state=0) if shuffled else balanced.iloc[:, :-4]
    result = run(frame)
    assert warned(result) == [("already_balanced", "ticket")]
    assert answer(result, **TREES)["none"]["roc_auc"] < 0.62
    assert answer(remedied(frame, result), **TREES)["none"]["roc_auc"] > 0.9


def test_ids_that_are_missing_at_the_end_in_every_class_are_no_sign_of_balancing():
    frame = TABLE.assign(ticket=[f"T{n:04}" if n < 950 else None for n in range(len(TABLE))])
    assert warned(run(frame, target="label")) == []


def test_a_measurement_is_said_once_and_made_into_classes(balancer, tmp_path):
    frame = TABLE.drop(columns="label").assign(price=(50 + 20 * TABLE["x0"] + 20 * TABLE["x1"]).round() / 4)
    result = run(frame, target="price")
    assert warned(result) == [("numeric_target", "price")]
    assert evaluated(remedied(frame, result)).class_names == ("0", "1")
    frame.to_csv(table := tmp_path / "t.csv", index=False)
    flags = ["--target", "price", "--step", "smote", "-o", tmp_path / "o.csv"]
    (warning,) = [
        line for line in balancer("run", table, *flags).err.splitlines() if line.startswith("warning")
    ]
    remedy = shlex.split(warning.partition("[Make two classes: ")[2][:-1])
    assert "warning" not in balancer("run", table, *remedy, *flags).err


def test_a_measurement_with_no_two_rows_alike_is_refused_as_one():
    with pytest.raises(Refusal, match="is a measurement"):
        evaluated(run(TABLE, target="x0"))
    with pytest.raises(Refusal, match=r"different numbers, but a target .* Turn the numbers into classes"):
        run(pd.concat([TABLE, blobs([5, 5], seed=1)]), target="x0")


def test_every_command_and_the_report_give_the_warnings(balancer, tmp_path, qapp):
    frame = simulated.drifting(np.random.default_rng(0), 300)
    frame.assign(copy=frame["label"] == "yes").to_csv(table := tmp_path / "t.csv", index=False)
    outputs = ["-o", tmp_path / "o.csv", "--report", tmp_path / "r.html"]
    for command in (["inspect"], ["run", *outputs], ["evaluate", "--repeats", "1"]):
        warnings = json.loads(balancer(command[0], table, "--target", "label", "--json", *command[1:]).out)[
            "warnings"
        ]
        assert [(one["kind"], one["column"]) for one in warnings] == [("leak", "copy"), ("time", "day")]
        assert "--order-by day" in warnings[1]["text"]
    assert "warning: 'copy' alone" in balancer("inspect", table, "--target", "label").err
    assert (tmp_path / "r.html").read_text("utf-8").partition("<h2>Methods")[0].count("Warning.") == 2


def test_a_code_that_tells_the_class_is_a_leak_though_it_repeats_like_an_id():
    codes = [f"D{n % 30 if label == 'a' else 30 + n % 5:02}" for n, label in enumerate(TABLE["label"])]
    frame = TABLE.assign(discharge=codes)
    assert run(frame, target="label").first.category_names == ()
    as_feature = {"target": "label", "columns": {"discharge": {"role": "feature"}}}
    assert warned(run(frame, **as_feature)) == [("leak", "discharge"), ("repeated_entity", "discharge")]
    assert warned(run(frame, **as_feature, group="discharge")) == [("leak", "discharge")]


def test_only_a_group_that_keeps_each_patient_whole_settles_the_warning():
    frame = simulated.patients(np.random.default_rng(0))
    frame = frame.assign(ward_id=np.arange(len(frame)) % 6, home=frame["patient_id"] // 3)
    for group, expected in (
        ("ward_id", [("repeated_entity", "patient_id")]),
        ("home", []),
        ("patient_id", []),
    ):
        assert warned(run(frame, target="label", group=group)) == expected


@pytest.mark.parametrize("name", ["patientid", "PatientNo", "mrn", "customer"])
def test_an_id_of_plain_numbers_is_known_by_its_name(name):
    frame = simulated.patients(np.random.default_rng(0)).rename(columns={"patient_id": name})
    result = run(frame, target="label")
    assert (result.split.group.name, result.split.group.role) == (name, "carried")


def test_dates_that_are_written_as_numbers_are_known_by_their_name():
    frame = TABLE.assign(order_date=20200101 + np.arange(len(TABLE)) % 28)
    remedied(frame, run(frame, target="label"))


def test_rows_that_a_second_balancing_left_with_no_origin_are_not_real():
    once = exported(run(TABLE))
    twice = exported(run(once, step("smote"))).iloc[:, :-4]
    result = run(twice)
    assert warned(result) == [("already_balanced", "_origin")]
    assert evaluated(result).baseline.confusion.sum(axis=1).tolist() == [900, 100]
