"""No export, score or shared recipe gives away what it should not."""

import json
import re
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from balancer_gui import Recipe
from tests.support import blobs

FEATURES = ["age", "spent", "plan", "left"]


def texts(name, **options):
    return pd.read_csv(name, dtype=str, keep_default_na=False, **options)


def hidden_in(workbook, element):
    with ZipFile(workbook) as parts:
        sheet = parts.read("xl/worksheets/sheet1.xml").decode()
    return re.findall(rf'<{element}="(\d+)"[^>]* hidden="1"', sheet)


def roc_auc(ran):
    return json.loads(ran.out)["candidates"][0]["roc_auc"]


@pytest.mark.parametrize("method", ["smote", "adasyn", "random_over", "rose", "smote_enn"])
def test_carried_columns_are_left_out_of_both_files_when_there_are_new_rows(command, method):
    said = command(f"run members.csv --step {method} --test-share 0.2 -o o.csv --test-output t.csv").err
    assert list(texts("o.csv")) == list(texts("t.csv")) == FEATURES
    assert not texts("o.csv").eq("").any(axis=None)
    assert said.count("'member_id' and 'joined' are left out") == 1


def test_provenance_keeps_carried_columns_and_marks_the_new_rows(command):
    command("run members.csv --step smote --provenance -o o.csv")
    rows = texts("o.csv")
    assert (rows["member_id"] == "").sum() == 70
    assert ((rows["member_id"] == "") == (rows["_origin"] == "synthetic")).all()


def test_carried_columns_stay_when_no_row_is_new(command):
    command("run members.csv --step random_under -o o.csv")
    assert list(texts("o.csv")) == ["member_id", "joined", *FEATURES]


def test_a_recipe_that_runs_on_a_frame_leaves_them_out_too(command):
    command("run members.csv --step smote -o o.csv --save-recipe r.json")
    assert list(Recipe.load("r.json").run(pd.read_csv("members.csv")).rows) == FEATURES


def test_a_feature_that_would_be_empty_in_every_new_row_is_a_question(command):
    compute = "--step compute name=year formula=YEAR([joined])"
    said = command(f"run members.csv --step smote {compute} -o o.csv", status=1).err
    assert "Move this step before the balancing" in said
    assert not Path("o.csv").exists()
    command(f"run members.csv {compute} --step smote -o o.csv")
    assert pd.read_csv("o.csv")["year"].notna().all()


@pytest.mark.slow
def test_oversampled_noise_gets_no_scores_unless_overruled(command):
    command("run noise.csv --step smote -o balanced.csv")
    line = "evaluate balanced.csv --model trees --repeats 1 --json"
    refused = json.loads(command(line, status=1).out)
    assert [warning["kind"] for warning in refused["warnings"]] == ["already_balanced"]
    assert "candidates" not in refused
    assert roc_auc(command(f"{line} --allow already_balanced")) > 0.85


@pytest.mark.slow
@pytest.mark.parametrize("balancing", ["smote --provenance", "random_over --shuffle"])
def test_new_rows_that_can_be_told_are_left_out_of_the_scores(command, balancing):
    command(f"run noise.csv -o balanced.csv --step {balancing}")
    ran = command("evaluate balanced.csv --target y --model trees --repeats 1 --json")
    assert roc_auc(ran) < 0.65
    assert re.search("is already balanced|seems to be balanced already", ran.out)


def test_an_oversampled_table_is_not_split_into_training_and_test_rows(command):
    command("run noise.csv --step smote -o balanced.csv")
    said = command("run balanced.csv --test-share 0.2 -o o.csv --test-output t.csv", status=1).err
    assert "seems to be balanced already" in said
    assert not Path("t.csv").exists()


@pytest.mark.slow
def test_repeated_patients_are_scored_on_patients_that_the_model_has_not_seen(command):
    line = "evaluate repeated-patients.csv --model trees --repeats 1 --json"
    assert roc_auc(command(line)) == pytest.approx(0.5, abs=0.15)
    assert roc_auc(command(f"{line} --no-group")) > 0.9


def test_a_repeated_id_is_carried_and_stays_on_one_side_of_the_split(command):
    command("run repeated-patients.csv --test-share 0.25 -o o.csv --test-output t.csv")
    assert set(texts("o.csv")["patient"]).isdisjoint(texts("t.csv")["patient"])
    command("run repeated-patients.csv --model-ready -o o.csv")
    assert list(texts("o.csv")) == ["a", "b", "c", "status"]


@pytest.mark.parametrize("group", ["", "--group patient"])
def test_grouping_never_undoes_an_order_in_time(command, group):
    rows = pd.read_csv("repeated-patients.csv").sort_values("patient")
    days = np.arange(len(rows)) + np.random.default_rng(0).integers(0, 30, len(rows))
    rows.assign(day=np.datetime64("2024-01-01") + days).to_csv("dated.csv", index=False)
    command(f"run dated.csv --order-by day {group} --test-share 0.25 -o o.csv --test-output t.csv")
    assert texts("o.csv")["day"].max() <= texts("t.csv")["day"].min()


def test_a_few_patients_are_a_category_with_an_offer_to_keep_their_rows_together(command):
    pd.read_csv("repeated-patients.csv").query("patient < 'P020'").to_csv("few.csv", index=False)
    assert "--group patient" in command("run few.csv --step drop_columns column=patient -o o.csv").err


def test_real_rows_with_no_id_are_not_taken_for_synthetic_ones(command):
    rows = (
        blobs([480, 120])
        .sort_values("label")
        .assign(customer_id=[f"C{n:04}" for n in range(540)] + [""] * 60)
    )
    rows.to_csv("orders.csv", index=False)
    line = "run orders.csv --test-share 0.2 -o o.csv --test-output t.csv"
    assert "may be balanced already" in command(line, status=1).err
    command(f"{line} --allow already_balanced")
    assert len(texts("o.csv")) + len(texts("t.csv")) == 600


def test_a_column_of_under_thirty_codes_is_a_category(command):
    for count, role in [(29, "feature"), (30, "carried")]:
        codes = [f"S{row % count:03}" for row in range(300)]
        blobs([240, 60]).assign(store_id=codes).to_csv("stores.csv", index=False)
        assert json.loads(command("inspect stores.csv --json").out)["columns"][-1]["role"] == role


@pytest.mark.parametrize(("name", "separator"), [("o.csv", ","), ("o.tsv", "\t")])
def test_text_that_would_run_as_a_formula_is_guarded(command, name, separator):
    command(f"run formula-text.csv -o {name}")
    guarded = ["'=1+1", "'@SUM(1,2)", "'+1+2", "'-2+3", "fine"]
    assert texts(name, sep=separator)["note"].tolist() == 2 * guarded
    command(f"run formula-text.csv -o {name} --exact-text")
    assert texts(name, sep=separator).equals(texts("formula-text.csv"))


def test_harmless_text_is_not_guarded_but_a_header_is(command):
    harmless = ["-", "+1", "-3.5", "+90 532 123 45 67", "+1 (555) 010-0199", "a=b"]
    pd.DataFrame({"=name": harmless, "x": [-1.5, -2, 3, 4, 5, 6]}).to_csv("t.csv", index=False)
    command("run t.csv --no-target -o o.csv")
    assert texts("o.csv")["'=name"].tolist() == harmless
    assert pd.read_csv("o.csv")["x"].tolist() == [-1.5, -2, 3, 4, 5, 6]


@pytest.mark.parametrize("steps", ["", "--step min_max", "--step random_under"])
def test_a_hidden_column_stays_hidden(command, steps):
    command(f"run hidden-column.xlsx {steps} -o o.xlsx")
    assert "column 'salary'" in command("inspect o.xlsx").err
    assert hidden_in("o.xlsx", "col min") == ["2"]


def test_hidden_rows_stay_hidden(command):
    command("run hidden-column.xlsx -o o.xlsx")
    assert hidden_in("o.xlsx", "row r") == ["3", "4", "5"]


def test_shared_steps_hold_nothing_from_the_rows_and_give_the_same_result(command):
    steps = "--step quantile --step one_hot column=diagnosis"
    command(f"run salaries.csv {steps} -o o.csv --save-steps steps.json --save-recipe fitted.json")
    cells = set(texts("salaries.csv")[["email", "salary", "diagnosis"]].to_numpy().ravel())
    assert [cell for cell in cells if cell in Path("fitted.json").read_text()]
    assert [cell for cell in cells if cell in Path("steps.json").read_text()] == []
    command("run salaries.csv --recipe steps.json -o again.csv")
    assert texts("again.csv").equals(texts("o.csv"))
